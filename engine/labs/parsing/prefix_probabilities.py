"""Prefix probabilities from the generative RNNG's beam (Hale, Dyer, Kuncoro and Brennan 2018).

The probability of the words so far is the sum over the parses that the beam holds after the last
of them, and a word's probability is the ratio of two such sums.
"""

from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
import torch

from groundtree.engine.labs.parsing.beam_search import Beams, Floats, Parse, search_by_word
from groundtree.engine.labs.parsing.data import Words
from groundtree.engine.labs.parsing.settings import ParsingOptions
from groundtree.engine.labs.parsing.stacks import Stacks
from groundtree.engine.labs.parsing.transition_parser import TransitionParser
from groundtree.engine.labs.parsing.transitions import NT, REDUCE, WORD, Ints
from groundtree.engine.surprisal.language import END, Analysis, Measures, Trace, bits, entropy_of
from groundtree.engine.surprisal.prefixes import PrefixTree, prefix_batches
from groundtree.engine.trees.tree import escape

_MOST_ACTIONS_AHEAD = 60
_HYPOTHESES_IN_BATCH, _PREFIXES_IN_BATCH, _PREFIXES_AT_ONCE = 6000, 500, 32


def _node_counts(actions: Sequence[int], words: int) -> Measures:
    """Count the phrases that a parse opens before each word, and closes after it."""
    taken = np.array(actions)
    before = np.cumsum(taken == WORD)
    opened, closed = before[taken >= NT], before[taken == REDUCE] - 1
    return {
        name: np.bincount(positions, minlength=words + 1).astype(float)
        for name, positions in (("nodes_opened", opened), ("nodes_closed", closed))
    }


def _measures(stacks: Stacks, beams: list[Beams], parses: list[list[Parse]]) -> list[Measures]:
    """Return each sentence's measures, with no cost for spelling."""
    prefixes, structures = np.full((2, len(parses), len(beams) + 1), -np.inf)
    for position, beam in enumerate(beams):
        sentence = stacks.nodes["sentence"][beam.nodes]
        np.logaddexp.at(prefixes[:, position], sentence, beam.scores)
        np.logaddexp.at(structures[:, position], sentence, beam.structure)
    efforts, found = np.stack([beam.effort for beam in beams], axis=1), []
    for at, (length, complete) in enumerate(zip(stacks.lengths, parses, strict=True)):
        prefix, structure = prefixes[at, : length + 2], structures[at, : length + 2]
        prefix[-1] = structure[-1] = np.logaddexp.reduce([parse.log_prob for parse in complete])
        own = {
            "log_prob": np.diff(prefix),
            "syntactic_surprisal": bits(structure[1:] - prefix[:-1]),  # Roark et al. 2009
            "effort": np.append(efforts[at, 1 : length + 1], np.nan),
        }
        found.append(own | _node_counts(complete[0].actions, length))
    return found


def _entropies(stacks: Stacks, beams: list[Beams], paths: list[Ints], width: int) -> list[Floats]:
    """Return the entropy before each token and the end, working it out once for each prefix."""
    distinct: dict[int, tuple[Ints, Floats]] = {}
    for position, beam in enumerate(beams):
        sentence = stacks.nodes["sentence"][beam.nodes]
        for own in np.unique(sentence):
            is_own = sentence == own
            distinct.setdefault(paths[own][position], (beam.nodes[is_own], beam.scores[is_own]))
    entropies = np.zeros(len(distinct))
    for chunk in batched(distinct, _PREFIXES_AT_ONCE, strict=False):
        entropies[list(chunk)] = entropy_of(
            _next_word_probs(stacks, [distinct[n] for n in chunk], width)
        )
        stacks.keep_only(np.zeros(0, dtype=np.int64))
    return [entropies[path] for path in paths]


def word_measures(
    parser: TransitionParser, sentences: Sequence[Words], options: ParsingOptions, *, entropy: bool
) -> Iterator[dict[int, Measures]]:
    encoded = list(map(parser.encode, sentences))
    most = max(1, _HYPOTHESES_IN_BATCH // options.beam)
    for indices in prefix_batches(encoded, _PREFIXES_IN_BATCH, most):
        ids = [encoded[index] for index in indices]
        stacks, beams, parses = search_by_word(parser.network, ids, options)
        found = _measures(stacks, beams, parses)
        spellings = parser.spelling_log_probs([sentences[index] for index in indices])
        for own, spelling in zip(found, spellings, strict=True):
            own["log_prob"] += spelling
        if entropy:
            paths = PrefixTree([[-1, *own] for own in ids]).paths
            for own, values in zip(
                found, _entropies(stacks, beams, paths, options.beam), strict=True
            ):
                own["entropy"] = values
        yield dict(zip(indices, found, strict=True))


@torch.inference_mode()
def _next_word_probs(stacks: Stacks, beams: list[tuple[Ints, Floats]], width: int) -> Floats:
    """Return the probability [beams, V + 1] of every token, and of the end, after each beam.

    Paths with a probability below 0.1 / `width` are pruned, so a little is missing from the sum.
    """
    network, embeddings = stacks.network, stacks.encoding.embeddings
    probs = torch.zeros(len(beams), len(embeddings) + 1)
    nodes = np.concatenate([own for own, _ in beams])
    owner = np.repeat(np.arange(len(beams)), [len(own) for own, _ in beams])
    mass = np.concatenate([np.exp(s - np.logaddexp.reduce(s)) for _, s in beams])
    for _ in range(_MOST_ACTIONS_AHEAD):
        summary, log_probs = stacks.predict(nodes)
        after = mass[:, None] * log_probs.exp().cpu().numpy()
        after[after < 0.1 / width] = 0
        rows = np.flatnonzero(after[:, WORD])
        if len(rows):
            words = network.word_logits(network.rows(summary, rows), embeddings).softmax(dim=1)
            weights = np.zeros((len(beams), len(rows)), dtype=np.float32)
            weights[owner[rows], range(len(rows))] = after[rows, WORD]
            probs[:, :-1] += torch.from_numpy(weights) @ words.cpu()
        after[:, WORD] = 0
        if not after.any():
            break
        row, action = np.nonzero(after)
        nodes, mass, owner = stacks.advance(nodes[row], action), after[row, action], owner[row]
        ends = stacks.nodes["unclosed"][nodes] == 0
        np.add.at(probs[:, -1].numpy(), owner[ends], mass[ends])
        if not len(nodes := nodes[~ends]):
            break
        mass, owner = mass[~ends], owner[~ends]
    return probs.double().numpy()


def _brackets(actions: Sequence[int], labels: Sequence[str], words: Words) -> str:
    upcoming, pieces = map(escape, words), []
    for action in actions:
        if action >= NT:
            pieces.append(f" ({labels[action - NT]}")
        else:
            pieces.append(f" {next(upcoming)}" if action == WORD else ")")
    return "".join(pieces)[1:]


def trace(parser: TransitionParser, words: Words, options: ParsingOptions) -> Trace:
    stacks, beams, parses = search_by_word(parser.network, [parser.encode(words)], options)
    (spelling,) = parser.spelling_log_probs([words])
    hypotheses = [
        list(map(Parse, map(stacks.history, beam.nodes), beam.scores.tolist(), strict=True))
        for beam in beams
    ]
    analyses = [
        [
            Analysis(
                _brackets(actions, parser.inventory.labels, words),
                log_prob + spelling[: actions.count(WORD)].sum(),
                next(rank for rank, (old, _) in enumerate(before) if actions[: len(old)] == old),
            )
            for actions, log_prob in after
        ]
        for before, after in zip(hypotheses, [*hypotheses[1:], parses[0]], strict=True)
    ]
    (measures,) = _measures(stacks, beams, parses)
    log_probs, outcomes = measures.pop("log_prob") + spelling, (*parser.vocabulary.tokens, END)
    expected = _next_word_probs(stacks, [(beam.nodes, beam.scores) for beam in beams], options.beam)
    return Trace(log_probs, outcomes, expected, analyses, measures=measures)
