"""The structured perceptron: θ += Φ(x, y*) − Φ(x, ŷ), with its weights averaged over time."""

from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from groundtree.engine.labs.grounding.parsing.features import FLOATS, SPELLED, Sentence
from groundtree.engine.labs.grounding.parsing.parser import Candidate, Parser
from groundtree.engine.labs.grounding.parsing.search import search
from groundtree.engine.labs.grounding.weights import Weights, padded
from groundtree.engine.labs.grounding.worlds.base import Example

_FLOATING = -3.0  # at first, an entry would rather have a word than not


@dataclass(frozen=True)
class Lesson:
    """What one example teaches under the present weights."""

    ranked: list[Candidate]
    best_right: Candidate | None  # y*
    best_wrong: Candidate | None
    was_missed: bool = False  # whether the gold form fell off the beam, whatever its score

    @property
    def is_right(self) -> bool:
        return bool(self.ranked) and self.ranked[0] is self.best_right

    def update(self, parser: Parser, sentence: Sentence, margin: float) -> dict[int, int]:
        right, wrong = self.best_right, self.best_wrong
        if not right or not wrong or (right.score > wrong.score + margin and not self.was_missed):
            return {}
        change: Counter[int] = parser.counts(sentence, right)
        change.subtract(parser.counts(sentence, wrong))
        return {feature: count for feature, count in change.items() if count}


def lesson(
    parser: Parser, sentence: Sentence, example: Example, weights: Weights, beam: int
) -> Lesson:
    """With a gold form, only that is right. Otherwise any form is that has the right outcome."""
    ranked = search(parser, sentence, example.start, weights, beam)
    entries = parser.entries_of(example.form) if example.form else None

    def is_right(own: Candidate) -> bool:
        if example.form is None:
            return parser.outcome(own) == example.outcome
        return own.entries == entries and parser.form(sentence, own) == example.form

    right, wrong = (next(pick(is_right, ranked), None) for pick in (filter, filterfalse))
    if right or not entries:
        return Lesson(ranked, right, wrong)
    anchored = search(parser, sentence, example.start, weights, beam, entries)
    return Lesson(ranked, next(filter(is_right, anchored), None), wrong, was_missed=True)


def first_weights(parser: Parser, spelling: float) -> Weights:
    """All the prior knowledge of words that there is."""
    numbers = parser.features.array([SPELLED, FLOATS])
    weights = np.zeros(len(parser.features))
    weights[numbers] = spelling, _FLOATING
    return weights


def updated(weights: Weights, change: dict[int, int], times: float = 1) -> Weights:
    """In place, unless there are new features."""
    weights = padded(weights, max(change, default=0) + 1)
    weights[list(change)] += times * np.array(list(change.values()))
    return weights


@dataclass
class Perceptron:
    weights: Weights
    timed: Weights  # the sum of the updates, each times the number of examples seen before it
    seen: int = 0

    def learn(self, change: dict[int, int]) -> None:
        self.weights = updated(self.weights, change)
        self.timed = updated(self.timed, change, self.seen)
        self.seen += 1

    @property
    def average(self) -> Weights:
        size = max(len(self.weights), len(self.timed))
        now, timed = (padded(own, size)[:size] for own in (self.weights, self.timed))
        return now - timed / max(self.seen, 1)
