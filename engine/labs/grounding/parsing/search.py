"""Beam search over forms, an entry at a time, executing each as it grows."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from groundtree.engine.labs.grounding.parsing.features import Sentence
from groundtree.engine.labs.grounding.parsing.parser import Candidate, Parser
from groundtree.engine.labs.grounding.weights import Weights, padded
from groundtree.engine.labs.grounding.worlds.base import State

_MOST_ENTRIES = 14
_PATIENCE = 3  # sizes without a better partial form, after which the search ends
_CLAIM = 0.5

Beam = list[tuple[Candidate, int]]  # candidates that differ only in their anchors share a number


class _Scorer:
    """θ, summed over the features of one sentence."""

    def __init__(self, parser: Parser, sentence: Sentence, weights: Weights) -> None:
        self.weights = weights = padded(weights, len(parser.features))
        templates, self.places = parser.templates, np.arange(len(sentence.tokens) + 1)
        anchors = np.where(sentence.allowed, weights[sentence.anchors].sum(-1), -np.inf)
        # A partial form is charged part of the best score that each of its words could earn, or
        # the beam would fill with forms that grab words early. The charge is refunded at the end.
        claims = np.append(anchors[:, :-1].max(0).clip(0) * _CLAIM, 0)
        self.refund = cache(lambda used: float(claims @ (used >> self.places & 1)))
        self.anchors, self.jumps = anchors - claims, weights[sentence.jumps].sum(-1)
        self.pairs, self.sides = weights[templates.pairs].sum(-1), weights[templates.sides]
        self.last = weights[templates.last].sum(-1).tolist()
        self.effect = cache(lambda *step: self._weigh(templates.effect(*step)))
        self.closing = cache(lambda traits: self._weigh(parser.closing(sentence, traits)))

    def _weigh(self, numbers: Sequence[int]) -> float:
        """Some of these features are named only now, and have no weight yet."""
        return float(sum(self.weights[number] for number in numbers if number < len(self.weights)))

    def best_steps(
        self, beam: Sequence[Candidate], options: Sequence[Sequence[int]], count: int
    ) -> Iterator[tuple[float, int, int, int]]:
        """Scores, each with a candidate's index, one of its options, and a place for that."""
        places, floating = self.places, self.places[-1]
        # P pairs of a candidate and an entry, each at N + 1 places.
        parents = np.repeat(range(len(beam)), list(map(len, options)))
        entries = np.hstack(options)
        facts = [(own.entry, own.last_place, own.used, own.stage) for own in beam]
        earlier, lasts, used, stages = np.array(facts).T
        going = self.jumps[stages, lasts] + np.array([[own.score] for own in beam])  # [B, N + 1]
        going[used[:, None] >> places & 1 == 1] = -np.inf
        scores = going[parents] + self.anchors[entries]
        scores += self.pairs[earlier[parents], entries, None]
        froms, sides = lasts[parents, None], self.sides[entries]
        turning = np.where(places[:-1] > froms, sides[:, 1:], sides[:, :1])
        scores[:, :-1] += turning * (froms < floating)
        flat = scores.ravel()
        top = (
            np.argpartition(-flat, count - 1)[:count] if count < len(flat) else np.arange(len(flat))
        )
        top = top[np.argsort(-flat[top], kind="stable")]
        top = top[np.isfinite(flat[top])]
        pair, place = np.divmod(top, len(places))
        columns = flat[top], parents[pair], entries[pair], place
        return zip(*(own.tolist() for own in columns), strict=True)


def _grown(
    parser: Parser,
    sentence: Sentence,
    scorer: _Scorer,
    beam: Beam,
    width: int,
    forced: Sequence[int],
) -> Beam:
    """Up to twice `width` ways to add an entry, the best first. A form has two anchorings at most,
    unless it is `forced`."""
    candidates, floating = [own for own, _ in beam], len(sentence.tokens)
    options = [forced or parser.options(own) for own in candidates]
    grown: Beam = []
    tallies: dict[tuple[int, int], list[int]] = {}  # a new form's number, and its anchorings so far
    for score, at, entry, place in scorer.best_steps(candidates, options, 8 * width):
        parent, form = beam[at]
        tally = tallies.setdefault((form, entry), [len(tallies), 0])
        tally[1] += 1
        if tally[1] > 2 and not forced:
            continue
        given = parser.term(sentence, entry, place) if parent.value is None else parent.value
        if done := parser.advance(parent.state, given, entry):
            score += scorer.effect(entry, done[2], floats := place == floating)
            last, used = (parent.last_place, 0) if floats else (place, 1 << place)
            child = Candidate(score, parent, entry, place, last, parent.used | used, *done)
            grown.append((child, tally[0]))
        if len(grown) == 2 * width:
            break
    return sorted(grown, key=lambda each: -each[0].score)


def search(
    parser: Parser,
    sentence: Sentence,
    start: State,
    weights: Weights,
    width: int,
    forced: Sequence[int] = (),
) -> list[Candidate]:
    """Whole forms, the best first. With `forced`, only ways to anchor those entries."""
    world, scorer, floating = parser.world, _Scorer(parser, sentence, weights), len(sentence.tokens)
    root = Candidate(0, None, len(parser.entries), floating, floating, 0, start, None, "")
    beam: Beam = [(root, 0)]
    found, best, stale = [root], -math.inf, 0
    for size in range(len(forced) or min(_MOST_ENTRIES, floating + 3)):
        grown = _grown(parser, sentence, scorer, beam, width, forced[size : size + 1])
        found = ([] if forced else found) + [own for own, _ in grown]
        if not (beam := grown[:width]):
            break
        top = max(own.score + scorer.refund(own.used) for own, _ in beam)
        best, stale = (top, 0) if top > best else (best, stale + 1)
        if stale == _PATIENCE and not forced:
            break

    def closed(own: Candidate) -> Candidate:
        ending = scorer.last[own.entry] + scorer.closing(world.traits(start, parser.end(own)))
        return Candidate(own.score + ending + scorer.refund(own.used), *own[1:])

    whole = (closed(own) for own in found if (own.value is None) == world.has_actions)
    return sorted(whole, key=lambda own: -own.score)
