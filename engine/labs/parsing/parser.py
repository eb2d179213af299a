"""A network with its symbols: words in, trees and probabilities out."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from groundtree.engine.labs.parsing.network import DiscriminativeRnng, Inventory, Rnng, Scores
from groundtree.engine.labs.parsing.schedule import Plan, Schedule
from groundtree.engine.labs.parsing.search import beam_search
from groundtree.engine.labs.parsing.settings import (
    DiscriminativeSettings,
    ParsingOptions,
    RnngSettings,
)
from groundtree.engine.trees.transitions import tree_of
from groundtree.engine.trees.tree import Tree

Sentence = tuple[str, ...]

_HYPOTHESES_IN_BATCH = 1000
_WORDS_IN_BATCH = 1500


class Parser:
    def __init__(self, settings: RnngSettings, inventory: Inventory) -> None:
        self.inventory, self.vocabulary = inventory, inventory.vocabulary
        self.network = (
            DiscriminativeRnng(settings, inventory)
            if isinstance(settings, DiscriminativeSettings)
            else Rnng(settings, inventory)
        ).eval()

    @torch.inference_mode()
    def score(self, sentences: Sequence[Sentence], derivations: Sequence[Sequence[int]]) -> Scores:
        schedule = Schedule(list(map(Plan.of, derivations)), len(self.inventory.labels))
        tokens = np.concatenate([self.vocabulary.encode(sentence) for sentence in sentences])
        return self.network.forward(schedule, tokens, np.zeros(len(sentences), dtype=np.int64))

    def trees(
        self, sentences: Sequence[Sentence], derivations: Sequence[Sequence[int]], scores: Scores
    ) -> list[Tree]:
        """The trees that the derivations build, with the tags that the model reads off them."""
        tags = (self.inventory.tags[index] for index in scores.tags.argmax(dim=1).tolist())
        return [
            tree_of(actions, self.inventory.labels, words, [next(tags) for _ in words])
            for words, actions in zip(sentences, derivations, strict=True)
        ]

    def parse(
        self, sentences: Sequence[Sentence], options: ParsingOptions
    ) -> Iterator[dict[int, Tree]]:
        """The best tree of each sentence, by its position, a batch of similar lengths at a time."""
        waiting = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        while waiting:
            longest = len(sentences[waiting[-1]])
            size = max(1, min(_HYPOTHESES_IN_BATCH // options.beam, _WORDS_IN_BATCH // longest))
            waiting, indices = waiting[:-size], waiting[-size:]
            batch = [sentences[index] for index in indices]
            found = beam_search(self.network, list(map(self.vocabulary.encode, batch)), options)
            best = [parses[0].actions for parses in found]
            yield dict(zip(indices, self.trees(batch, best, self.score(batch, best)), strict=True))
