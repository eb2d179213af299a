"""The beam-tree encoder (Ray Chowdhury and Caragea 2023).

Several whole trees are built, and their roots are averaged by their probabilities. The parser thus
learns from how finished trees differ, where the other learners see one tree or a blur of all.
"""

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Sentences
from groundtree.engine.labs.latent.encoders.cells import Cell
from groundtree.engine.labs.latent.encoders.given import grow
from groundtree.engine.labs.latent.encoders.search import CLOSED, Search, node_vectors, search
from groundtree.engine.labs.latent.encoders.tape import Tape

_SCORER_SIZE = 64


class BeamTree(Encoder):
    def __init__(self, cell: Cell, size: int, width: int) -> None:
        super().__init__()
        # The scorer reads only some dimensions, which leaves the rest free for the task.
        self.cell, self.width, self.read = cell, width, max(1, size * 3 // 8)
        self.scorer = nn.Sequential(
            nn.Linear(2 * self.read, _SCORER_SIZE), nn.ReLU(), nn.Linear(_SCORER_SIZE, 1)
        )

    def score(self, children: Tensor) -> Tensor:
        scores: Tensor = self.scorer(children[:, :, : self.read].flatten(1))[:, 0]
        return scores

    def forward(self, sentences: Sentences) -> Encoding:
        leaves = self.cell.leaves(sentences.vectors)
        found = search(self.cell, self.score, leaves, sentences, self.width, self.training)
        tape, totals = found.nodes.tape, torch.from_numpy(found.totals).to(leaves.device)
        if self.training:
            tape, totals = self._again(found, leaves, totals)
        roots = self.cell.output(tape.read(found.roots))
        vectors = (totals.softmax(1)[:, :, None] * roots).sum(1)
        if self.training:
            return Encoding(vectors)
        nodes = node_vectors(found, 0) if sentences.traced else None
        return Encoding(vectors, found.orders(sentences.lengths), nodes, trace=found)

    def _again(self, found: Search, leaves: Tensor, totals: Tensor) -> tuple[Tape, Tensor]:
        """The surviving trees and their log-probabilities [B, K], this time with gradients."""
        nodes, width = found.nodes, self.width
        tape = Tape(leaves, nodes.count)
        if not found.steps:
            return tape, totals
        choices = []
        for step, places in zip(found.steps, found.paths, strict=True):
            assert step.waiting is not None
            rows = np.arange(len(places))[:, None]
            faced = step.waiting[rows, step.parents[rows, places]].reshape(places.size, -1)
            choices.append((faced, step.columns[rows, places].ravel(), np.arange(places.size)))
        waiting, columns, owners = map(np.concatenate, zip(*choices, strict=True))
        made = np.unique(waiting[np.arange(len(waiting)), columns])
        grow(self.cell, tape, made, nodes.children[made], nodes.heights[made])
        is_met = np.zeros(nodes.count + 1, bool)
        is_met[waiting], is_met[CLOSED] = True, False
        met = np.flatnonzero(is_met)
        scores = totals.new_full((nodes.count + 1,), -torch.inf)
        scores[tape.index(met)] = self.score(tape.read(nodes.children[met])).float()
        logits = scores.index_select(0, tape.index(waiting % len(scores))).view(waiting.shape)
        costs = nn.functional.cross_entropy(logits, tape.index(columns), reduction="none")
        sums = totals.new_zeros(totals.numel()).index_add(0, tape.index(owners), costs)
        return tape, totals.where(totals.isinf(), -sums.view(-1, width))
