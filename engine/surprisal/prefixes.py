"""The prefixes that sentences share, so that a model need read each of them only once."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class PrefixTree:
    """A node for each distinct prefix. They are numbered as they are met, parents first."""

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        nodes: dict[tuple[int, int], int] = {}  # by their parent and their last token
        self.paths: list[Ints] = []  # for each sequence, the node after each of its tokens
        for sequence in sequences:
            path = [-1]
            for token in sequence:
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            self.paths.append(np.array(path[1:], dtype=np.int64))
        self.parents, self.tokens = np.array(list(nodes), dtype=np.int64).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self.tokens)

    def ancestry(self) -> NDArray[np.bool_]:
        """Return [nodes, nodes]: whether the second is the first or comes before it."""
        is_before = np.eye(len(self), dtype=bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                is_before[node] |= is_before[parent]
        return is_before


def prefix_batches(
    sequences: Sequence[Sequence[int]], most_nodes: int, most_sequences: int = 10**9
) -> Iterator[list[int]]:
    """Yield positions in batches that share much. A longer sequence is a batch by itself."""
    batch, nodes = list[int](), 0
    for at in sorted(range(len(sequences)), key=lambda at: list(sequences[at])):
        own, before = sequences[at], sequences[batch[-1]] if batch else ()
        shared = sum(takewhile(bool, map(eq, own, before, strict=False)))
        if batch and (nodes + len(own) - shared > most_nodes or len(batch) == most_sequences):
            yield batch
            batch, nodes, shared = [], 0, 0
        batch.append(at)
        nodes += len(own) - shared
    if batch:
        yield batch
