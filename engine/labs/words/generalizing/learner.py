"""Generalizing a word from a few examples (Nematzadeh, Grant and Stevenson 2015).

Features compete only inside their group G: P(f | w) = (assoc + γ) / (Σ_G assoc + kγ), where γ grows
with the number of distinct features of G that have been met with the word.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from groundtree.engine.labs.words.settings import GeneralizerOptions

Level = Literal["superordinate", "basic-level", "subordinate", "instance"]
LEVELS: tuple[Level, ...] = get_args(Level)

_PRIORS = {"equal": (0.5, 0.5, 0.5, 0.5), "graded": (0.2, 0.5, 1.0, 1.2)}  # γ⁰ at each level


class Group(NamedTuple):
    name: str
    level: Level


Feature = tuple[Group, str]
Thing = Sequence[Feature]


class Generalizer:
    def __init__(self, examples: Iterable[Thing], options: GeneralizerOptions) -> None:
        self.options = options
        self.counts: dict[Group, Counter[str]] = defaultdict(Counter)
        for example in examples:
            for group, feature in example:
                self.counts[group][feature] += 1

    def gamma(self, group: Group) -> float:
        prior = self.options.scale * _PRIORS[self.options.prior][LEVELS.index(group.level)]
        return prior * math.pow(max(1, len(self.counts[group])), self.options.exponent)

    def probability(self, group: Group, feature: str) -> float:
        counts, gamma = self.counts[group], self.gamma(group)
        return (counts[feature] + gamma) / (counts.total() + self.options.group_size * gamma)

    def log_extension(self, thing: Thing) -> float:
        """The log probability that the word applies to it."""
        return sum(math.log(self.probability(*feature)) for feature in thing)

    def generalization(self, matches: Sequence[Sequence[Thing]]) -> list[float]:
        """The mean extension to each set of things, relative to the first set's."""
        logs = [list(map(self.log_extension, things)) for things in matches]
        means = [sum(math.exp(log - logs[0][0]) for log in own) / len(own) for own in logs]
        return [mean / means[0] for mean in means]
