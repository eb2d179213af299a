"""A recursive network on trees that are known beforehand."""

from itertools import chain

import numpy as np
from torch import Tensor

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Ids, Sentences
from groundtree.engine.labs.latent.encoders.cells import Cell
from groundtree.engine.labs.latent.encoders.tape import Tape
from groundtree.engine.trees.binary import Order, merges


def grow(cell: Cell, tape: Tape, nodes: Ids, children: Ids, heights: Ids) -> None:
    """Write nodes [M] from their children [M, 2]: all those of one height at once."""
    ranked = np.argsort(heights, kind="stable")
    for level in np.split(ranked, np.flatnonzero(np.diff(heights[ranked])) + 1):
        if len(level):
            tape.write(nodes[level], cell(tape.read(children[level])))


def compose(cell: Cell, leaves: Tensor, order: Order | list[int]) -> Tape:
    """A forest over the leaves, with its nodes numbered as in `Merge`."""
    made = np.fromiter(chain.from_iterable(merges(order, len(leaves))), np.int64).reshape(-1, 6)
    tape = Tape(leaves, 2 * len(leaves))
    grow(cell, tape, len(leaves) + made[:, 0], made[:, 3:5], made[:, 5])
    return tape


class GivenTree(Encoder):
    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self.cell = cell

    def forward(self, sentences: Sentences) -> Encoding:
        assert sentences.orders is not None
        forced, words = sentences.forced, len(sentences.vectors)
        orders = sentences.orders
        if forced:
            orders = [tuple(dict.fromkeys(forced + orders[0]))]
        placed = list(zip(sentences.starts.tolist(), orders, strict=True))
        gaps = [start + gap for start, order in placed for gap in order]
        tape = compose(self.cell, self.cell.leaves(sentences.vectors), gaps)
        roots = np.array([start + (words + order[-1] if order else 0) for start, order in placed])
        nodes = self.cell.output(tape.values) if sentences.traced else None
        return Encoding(self.cell.output(tape.read(roots)), orders, nodes)
