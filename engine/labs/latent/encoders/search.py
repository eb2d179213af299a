"""Easy-first beam search: at each step, merge one pair of neighbouring phrases.

A node is a pair of nodes. It is scored when the two first stand side by side, and composed when it
is first chosen; every hypothesis that meets it again reuses both. A hypothesis is just the node
that waits at each gap. Nothing here has gradients: training goes over the surviving nodes again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundtree.engine.labs.latent.encoders.base import Ids, Sentences
from groundtree.engine.labs.latent.encoders.cells import Cell
from groundtree.engine.labs.latent.encoders.tape import Tape
from groundtree.engine.trees.binary import Order

CLOSED = -1  # waits at a gap that is closed, or outside the sentence; its score is −∞

Floats = NDArray[np.float32]
Scorer = Callable[[Tensor], Tensor]  # children [M, 2, state] to scores [M]


class Nodes:
    """The words come first. Columns count a sentence's gaps from 1, so that 0 is outside it."""

    def __init__(self, cell: Cell, scorer: Scorer, leaves: Tensor, places: Ids, most: int) -> None:
        self.cell, self.scorer, self.words = cell, scorer, len(leaves)
        self.tape = Tape(leaves, most)
        self.children = np.zeros((most, 2), np.int64)
        self.sides = np.zeros((most, 2), np.int64)  # the columns of the gaps before and after
        self.sides[: self.words] = places[:, None] + (0, 1)
        self.heights = np.zeros(most, np.int64)  # 0 for a pair that is not composed
        self.scores = np.full(most, -np.inf, np.float32)
        self._known: dict[int, int] = {}

    @property
    def count(self) -> int:
        return self.words + len(self._known)

    def pair(self, left: Ids, right: Ids) -> Ids:
        known, first = self._known, self.count
        keys = (left * len(self.scores) + right).tolist()
        nodes = self.words + np.array([known.setdefault(key, len(known)) for key in keys], np.int64)
        self.children[nodes, 0], self.children[nodes, 1] = left, right
        self.sides[nodes, 0], self.sides[nodes, 1] = self.sides[left, 0], self.sides[right, 1]
        if self.count > first:
            scores = self.scorer(self.tape.read(self.children[first : self.count]))
            self.scores[first : self.count] = scores.float().cpu().numpy()
        return nodes

    def compose(self, nodes: Ids) -> None:
        if len(new := np.unique(nodes[self.heights[nodes] == 0])):
            self.heights[new] = self.heights[self.children[new]].max(1) + 1
            self.tape.write(new, self.cell(self.tape.read(self.children[new])))


@dataclass(frozen=True)
class Step:
    """The A sentences that are not finished, with K hypotheses each, over C columns."""

    parents: Ids  # [A, K]: the hypothesis that each grew from
    columns: Ids  # [A, K]: the gap that it closed
    totals: Floats  # [A, K]: its log-probability; −∞ where there are fewer than K
    waiting: Ids | None  # [A, K, C], before the step
    noisy: Floats | None  # [A, K, C]: what the choice was made by, if that was random


@dataclass(frozen=True)
class Search:
    nodes: Nodes
    steps: list[Step]
    roots: Ids  # [B, K]
    totals: Floats  # [B, K]

    @cached_property
    def paths(self) -> list[Ids]:
        """For each step, [A, K]: the place that each final hypothesis had after it."""
        count, width = self.roots.shape
        rows, places = np.arange(count)[:, None], np.tile(np.arange(width), (count, 1))
        paths = []
        for step in reversed(self.steps):
            paths.append(here := places[: len(step.parents)].copy())
            places[: len(here)] = step.parents[rows[: len(here)], here]
        return paths[::-1]

    @cached_property
    def _gaps(self) -> Ids:
        """[steps, B, K]"""
        gaps = np.zeros((len(self.steps), *self.roots.shape), np.int64)
        rows = np.arange(len(self.roots))[:, None]
        for at, (step, places) in enumerate(zip(self.steps, self.paths, strict=True)):
            gaps[at, : len(places)] = step.columns[rows[: len(places)], places]
        return gaps - 1

    def orders(self, lengths: Ids, rank: int = 0) -> list[Order]:
        gaps = self._gaps[:, :, rank].T.tolist()
        return [tuple(row[: n - 1]) for row, n in zip(gaps, lengths.tolist(), strict=True)]


def _distinct_best(keys: Tensor, marks: Callable[[Ids], Ids], width: int) -> tuple[Ids, Ids]:
    """The best of keys [A, N] with different marks, and which of them are to be filled in."""
    values, indices = keys.topk(min(width * width, keys.shape[1]))
    best, spare = indices.numpy(), np.isinf(values.numpy())
    if width > 1:
        found = marks(best)
        spare |= (found[:, :, None] == found[:, None]).argmax(2) < np.arange(best.shape[1])
        rows, kept = np.arange(len(best))[:, None], np.argsort(spare, 1, kind="stable")[:, :width]
        best, spare = best[rows, kept], spare[rows, kept]
    return np.where(spare, best[:, :1], best), spare


@torch.no_grad()
def search(
    cell: Cell, scorer: Scorer, leaves: Tensor, sentences: Sentences, width: int, is_random: bool
) -> Search:
    """Orders of merges that make the same forest count once, so the beam holds different trees."""
    lengths, starts, words = sentences.lengths, sentences.starts, len(leaves)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(words) - starts[owners]
    nodes = Nodes(cell, scorer, leaves.detach(), places, 2 * (width + 1) * words + 1)
    waiting = np.full((len(lengths), width, lengths[0] + 1), CLOSED)
    later = np.flatnonzero(places)
    waiting[owners[later], :, places[later]] = nodes.pair(later - 1, later)[:, None]
    totals = np.full((len(lengths), width), -np.inf, np.float32)
    totals[:, 0] = 0
    roots = np.repeat(starts[:, None], width, 1)
    # A forest is told by the sum of a random number for each of its nodes.
    tokens = np.random.default_rng(0).integers(2**63, size=len(nodes.scores))
    forests, steps = np.zeros_like(roots), []
    for step in range(lengths[0] - 1):
        active = int((lengths > step + 1).sum())
        before, rows = waiting[:active], np.arange(active)[:, None]
        reached = torch.from_numpy(nodes.scores[before]).log_softmax(2)
        keys = reached.add_(torch.from_numpy(totals[:active, :, None]))
        if is_random:
            keys = reached - torch.rand_like(reached).clamp_(min=1e-9).log_().neg_().log_()
        if step < len(sentences.forced):
            keys = keys.where(torch.arange(keys.shape[2]) == sentences.forced[step] + 1, -torch.inf)

        def marks(best: Ids, before: Ids = before, rows: Ids = rows, old: Ids = forests) -> Ids:
            parents, columns = np.divmod(best, before.shape[2])
            found: Ids = old[rows, parents] + tokens[before[rows, parents, columns]]
            return found

        best, spare = _distinct_best(keys.flatten(1), marks, width)
        parents, columns = np.divmod(best, before.shape[2])
        forests, waiting = marks(best), before[rows, parents]
        totals[:active] = np.where(spare, -np.inf, reached.numpy()[rows, parents, columns])
        roots[:active] = made = before[rows, parents, columns]
        nodes.compose(made.ravel())
        _close(nodes, waiting.reshape(active * width, -1), made.ravel(), columns.ravel())
        kept = before if is_random or sentences.traced else None
        noisy = keys.numpy() if is_random else None
        steps.append(Step(parents, columns, totals[:active].copy(), kept, noisy))
    return Search(nodes, steps, roots, totals)


def _close(nodes: Nodes, waiting: Ids, made: Ids, columns: Ids) -> None:
    """Only the two gaps beside a new phrase change."""
    rows = np.arange(len(made))
    waiting[rows, columns] = CLOSED
    beside = waiting[rows[:, None], nodes.sides[made]]
    row, side = np.nonzero(beside != CLOSED)
    neighbour, new = nodes.children[beside[row, side], side], made[row]
    paired = nodes.pair(np.where(side, new, neighbour), np.where(side, neighbour, new))
    waiting[row, nodes.sides[new, side]] = paired


def node_vectors(found: Search, rank: int) -> Tensor:
    """[2n, size] for a lone sentence: its words, then the phrase at each gap of one tree."""
    nodes, pending = found.nodes, [int(found.roots[0, rank])]
    rows = np.tile(np.arange(nodes.words), 2)
    while pending:
        if (node := pending.pop()) >= nodes.words:
            left, right = nodes.children[node].tolist()
            rows[nodes.words + nodes.sides[left, 1] - 1] = node
            pending += left, right
    return nodes.cell.output(nodes.tape.read(rows))
