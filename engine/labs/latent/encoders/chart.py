"""The soft chart of Maillard, Clark and Yogatama (2019): a span is a blend of all its splits.

A whole chart takes cubic time. To keep it linear, a span of more than `widest` tokens must start
at the first token and end in a part of at most that width; shorter sentences are not affected.
"""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Ids, Sentences
from groundtree.engine.labs.latent.encoders.cells import TreeLSTMCell
from groundtree.engine.labs.latent.encoders.given import compose
from groundtree.engine.labs.latent.encoders.tape import Tape
from groundtree.engine.trees.binary import Order


@dataclass(frozen=True)
class Chart:
    """B sentences' spans, numbered width by width."""

    lengths: Ids
    widest: int
    offsets: Ids  # [longest + 1, B]: the number of a sentence's first span of each width
    weights: list[NDArray[np.float32]]  # by width − 2: [spans, splits], for right parts of 1, 2, …

    @staticmethod
    def counts(lengths: Ids, widest: int) -> Ids:
        widths = np.arange(lengths[0] + 1)[:, None]
        counts: Ids = (lengths - widths + 1).clip(0, np.where(widths > widest, 1, lengths[0]))
        counts[0] = 0
        return counts

    def splits(self, sentence: int, start: int, end: int) -> NDArray[np.float32]:
        first = self.offsets[end - start, sentence] - self.offsets[end - start, 0]
        return self.weights[end - start - 2][first + start, :]

    def best(self, sentence: int) -> list[tuple[int, int, int]]:
        """Start, gap and end of each phrase, by the weightiest splits from the top down."""
        phrases, pending = [], [(0, int(self.lengths[sentence]))]
        while pending:
            start, end = pending.pop()
            if end - start > 1:
                middle = end - 1 - int(self.splits(sentence, start, end).argmax())
                phrases.append((start, middle - 1, end))
                pending += (start, middle), (middle, end)
        return phrases[::-1]


@dataclass(frozen=True)
class ChartTrace:
    chart: Chart
    borders: list[int]  # of its units, which are words unless the user has merged some


class SoftChart(Encoder):
    def __init__(self, embedding: int, size: int, widest: int) -> None:
        super().__init__()
        self.cell, self.widest = TreeLSTMCell(embedding, size), widest
        self.query = nn.Parameter(torch.randn(size) / size**0.5)
        self.temperature = nn.Buffer(torch.ones(()))  # training lowers it

    def _parts(self, states: Tensor) -> Tensor:
        """[2M, 6·size]: what each span gives to the gates as a left and as a right child."""
        gates, (hidden, memory) = self.cell.gates, states.chunk(2, 1)
        as_left, as_right = gates.weight.chunk(2, 1)
        left, right = nn.functional.linear(hidden, as_left, gates.bias), hidden @ as_right.T
        return torch.cat([left, memory, right, memory], 1).view(2 * len(states), -1)

    def _fill(self, leaves: Tensor, lengths: Ids) -> tuple[Chart, Tensor]:
        counts, size = Chart.counts(lengths, self.widest), self.cell.size
        offsets = (np.cumsum(counts) - counts.ravel()).reshape(counts.shape)
        chart, states = Chart(lengths, self.widest, offsets, []), [leaves]
        tape = Tape(self._parts(leaves), 2 * int(counts.sum()))
        query = nn.functional.normalize(self.query, dim=0) / self.temperature
        for width in range(2, lengths[0] + 1):
            owners = np.repeat(np.arange(len(lengths)), counts[width])[:, None]
            spans = offsets[width, 0] + np.arange(len(owners))[:, None]
            starts = spans - offsets[width, owners]
            right_widths = np.arange(1, min(width - 1, self.widest) + 1)
            lefts = offsets[width - right_widths, owners] + starts
            rights = offsets[right_widths, owners] + starts + width - right_widths
            left_gates, left_memory = tape.read(2 * lefts).split(5 * size, 2)
            right_gates, right_memory = tape.read(2 * rights + 1).split(5 * size, 2)
            splits = self.cell.activate(left_gates + right_gates, left_memory, right_memory)
            hidden = self.cell.output(splits)
            weights = (hidden @ query / (hidden.norm(dim=2) + 1e-6)).float().softmax(1)
            states.append((weights[:, :, None] * splits).sum(1))
            tape.write((2 * spans + (0, 1)).ravel(), self._parts(states[-1]))
            if not self.training:
                chart.weights.append(weights.detach().cpu().numpy())
        return chart, self.cell.output(torch.cat(states))

    def forward(self, sentences: Sentences) -> Encoding:
        leaves, lengths = self.cell.leaves(sentences.vectors), sentences.lengths
        forced, words = sentences.forced, len(leaves)
        borders = [0, *(gap + 1 for gap in sorted({*range(lengths[0])} - {*forced}))]
        merged = compose(self.cell, leaves, forced).values if sentences.traced else leaves
        if forced:
            tops = {bisect_right(borders, gap) - 1: words + gap for gap in forced}
            leaves = merged[[tops.get(unit, start) for unit, start in enumerate(borders[:-1])]]
            lengths = np.array([len(leaves)])
        chart, states = self._fill(leaves, lengths)
        roots = chart.offsets[lengths, np.arange(len(lengths))]
        vectors = states[torch.from_numpy(roots).to(states.device)]
        if self.training:
            return Encoding(vectors)
        orders: list[Order] = [
            (*forced, *(borders[gap + 1] - 1 for _, gap, _ in chart.best(sentence)))
            for sentence in range(len(lengths))
        ]
        if not sentences.traced:
            return Encoding(vectors, orders)
        nodes = self.cell.output(merged).clone()
        for start, gap, end in chart.best(0):
            nodes[words + borders[gap + 1] - 1] = states[chart.offsets[end - start, 0] + start]
        return Encoding(vectors, orders, nodes, trace=ChartTrace(chart, borders))
