"""All that a learner did, from which its state after any pair is quickly worked out.

A step is a number of pairs heard. A token is a position in `coded.utterances.items`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.labs.words.learning.coded import Coded, Ids, Ragged, offsets, spans
from groundtree.engine.labs.words.settings import Mechanism

Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Trace:
    coded: Coded
    mechanism: Mechanism
    smoothing: Doubles  # [T] λ
    denominators: Doubles  # [tokens] Σ assoc + βλ of the token's word, after its pair
    scores: Doubles  # [tokens] the cosine with its gold meaning then; NaN without one
    by_feature: Floats  # each pair's [words, features] alignments, end to end
    by_referent: Floats  # the same for [words, referents]; only for whole-object learners
    # The final associations, by word and then from the strongest down.
    final_words: Ids
    final_features: Ids
    final_strengths: Doubles

    @cached_property
    def pair_of(self) -> Ids:
        """[tokens]"""
        return np.repeat(np.arange(len(self.coded), dtype=np.int32), self.coded.utterances.lengths)

    @cached_property
    def occurrences(self) -> Ragged:
        """[words] their tokens, in order."""
        order = np.argsort(self.coded.utterances.items, kind="stable").astype(np.int32)
        return Ragged(order, offsets(self.coded.frequencies))

    @cached_property
    def _cell_starts(self) -> Ids:
        """[tokens + 1] where each token's row of `by_feature` starts."""
        return offsets(self.coded.seen.lengths[self.pair_of])

    def heard(self, word: int, step: int) -> Ids:
        tokens = self.occurrences[word]
        return tokens[: np.searchsorted(tokens, self.coded.utterances.starts[step])]

    def cells(self, tokens: Ids) -> tuple[Ids, Ids, Floats]:
        """What these tokens added: how many features each raised, which, and by how much."""
        starts = self._cell_starts[tokens]
        lengths = self._cell_starts[tokens + 1] - starts
        features = self.coded.seen.items[
            spans(self.coded.seen.starts[self.pair_of[tokens]], lengths)
        ]
        return lengths, features, self.by_feature[spans(starts, lengths)]

    def associations(self, tokens: Ids) -> Doubles:
        """[features] the sum of what these tokens added."""
        _, features, amounts = self.cells(tokens)
        return np.bincount(features, amounts, len(self.coded.features)).astype(float)

    def probabilities(self, associations: Doubles, last: Ids) -> Doubles:
        """P(f | w) from associations, given the last token of the word; -1 if it is unheard."""
        smoothed = (associations + self.smoothing[self.pair_of[last]]) / self.denominators[last]
        return np.where(last < 0, 1 / self.mechanism.beta, smoothed)

    @cached_property
    def last_tokens(self) -> Ids:
        """[words]"""
        return self.occurrences.items[self.occurrences.starts[1:] - 1]

    @cached_property
    def final_probabilities(self) -> Doubles:
        return self.probabilities(self.final_strengths, self.last_tokens[self.final_words])

    def strongest(self, word: int, count: int) -> slice:
        """Where the word's strongest final associations are."""
        start, end = np.searchsorted(self.final_words, [word, word + 1])
        return slice(start, min(end, start + count))

    def feature_alignments(self, pair: int) -> Floats:
        """[words, features]"""
        first, last = self.coded.utterances.starts[pair : pair + 2]
        cells = self.by_feature[self._cell_starts[first] : self._cell_starts[last]]
        return cells.reshape(last - first, len(self.coded.seen[pair]))

    @cached_property
    def _referent_starts(self) -> Ids:
        return offsets(self.coded.utterances.lengths * self.coded.scenes.lengths)

    def referent_alignments(self, pair: int) -> Floats:
        """[words, referents]. For a learner of single features, the mean over each referent's."""
        coded, scene = self.coded, self.coded.scenes[pair].tolist()
        shape = len(coded.utterances[pair]), len(scene)
        if len(self.by_referent):
            return self.by_referent[slice(*self._referent_starts[pair : pair + 2])].reshape(shape)
        column = {feature: at for at, feature in enumerate(coded.seen[pair].tolist())}
        shares = np.zeros((len(column), len(scene)), np.float32)
        for at, members in enumerate(coded.referents[referent].tolist() for referent in scene):
            shares[[column[feature] for feature in members], at] = 1 / len(members)
        return self.feature_alignments(pair) @ shares
