"""SPINN (Bowman et al. 2016): a shift-reduce parser and a TreeLSTM that share their states."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Ids, Sentences
from groundtree.engine.labs.latent.encoders.cells import TreeLSTMCell
from groundtree.engine.labs.latent.encoders.tape import Tape
from groundtree.engine.trees.binary import reductions

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Transitions:
    """Of a lone sentence, for each of its 2n − 1 steps."""

    reduced: Flags
    leanings: NDArray[np.float32]  # the policy's probability of REDUCE, legal or not


class _Stacks:
    """Only numbers of nodes move. Node 2T is the zero vector under a stack and after a buffer."""

    def __init__(self, sentences: Sentences) -> None:
        self.words, shape = len(sentences.ids), (len(sentences.lengths), sentences.lengths[0] + 2)
        self.nodes, self.firsts = np.full(shape, 2 * self.words), np.zeros(shape, np.int64)
        self.top = np.ones(shape[0], np.int64)
        self.next, self.ends = sentences.starts.copy(), sentences.starts + sentences.lengths

    def seen(self, rows: Ids) -> Ids:
        """[A, 3]: the second and first of each stack, and the first of its buffer."""
        top, upcoming = self.top[rows], self.next[rows]
        buffer = np.where(upcoming < self.ends[rows], upcoming, 2 * self.words)
        return np.stack([self.nodes[rows, top - 1], self.nodes[rows, top], buffer], 1)

    def legal(self, active: int) -> tuple[Flags, Flags]:
        return self.next[:active] < self.ends[:active], self.top[:active] > 2

    def shift(self, rows: Ids) -> None:
        self.top[rows] += 1
        self.nodes[rows, self.top[rows]] = self.firsts[rows, self.top[rows]] = self.next[rows]
        self.next[rows] += 1

    def reduce(self, rows: Ids) -> Ids:
        made: Ids = self.words + self.firsts[rows, self.top[rows]] - 1
        self.top[rows] -= 1
        self.nodes[rows, self.top[rows]] = made
        return made


class Spinn(Encoder):
    """It follows the sentences' trees if it is given any, and its own policy if not."""

    def __init__(self, embedding: int, size: int, tracker: int) -> None:
        super().__init__()
        self.cell = TreeLSTMCell(embedding, size, tracker)
        self.tracker = nn.LSTMCell(3 * size, tracker)
        self.policy = nn.Linear(tracker, 1)

    def forward(self, sentences: Sentences) -> Encoding:
        lengths, stacks, leaves = sentences.lengths, _Stacks(sentences), sentences.vectors
        tape = Tape(self.cell.leaves(leaves), 2 * len(leaves) + 1)
        tape.values[-1] = 0
        shape = len(lengths), 2 * lengths[0] - 1
        reduced, is_free = np.zeros(shape, bool), np.zeros(shape, bool)
        made = np.zeros(shape, np.int64)
        for row, order in enumerate(sentences.orders or ()):
            reduced[row, : 2 * lengths[row] - 1] = reductions(order, lengths[row])
        forced, follows = sentences.forced, sentences.orders is not None
        follows &= list(forced) == reduced[0, : len(forced)].tolist()
        reduced[0, : len(forced)] = forced
        hidden = memory = tape.values.new_zeros(shape[0], self.tracker.hidden_size)
        tracked = []
        for step in range(shape[1]):
            active = int((2 * lengths - 1 > step).sum())
            if active < len(hidden):
                hidden, memory = hidden[:active], memory[:active]
            seen = stacks.seen(np.arange(active))
            states = self.cell.output(tape.read(seen)).flatten(1)
            hidden, memory = self.tracker(states, (hidden, memory))
            tracked.append(hidden)
            can_shift, can_reduce = stacks.legal(active)
            is_free[:active, step] = can_shift & can_reduce
            if not follows and step >= len(forced):
                reduced[:active, step] = can_reduce & (~can_shift | self._wants_to_reduce(hidden))
            stacks.shift(np.flatnonzero(~reduced[:active, step]))
            if len(rows := np.flatnonzero(reduced[:active, step])):
                made[rows, step] = nodes = stacks.reduce(rows)
                context = hidden.index_select(0, tape.index(rows))
                tape.write(nodes, self.cell(tape.read(seen[rows, :2]), context))

        steps, rows = np.nonzero(np.arange(shape[1])[:, None] < 2 * lengths - 1)
        logits = self.policy(torch.cat(tracked))[:, 0].float()
        signs, counted = tape.index(2 * reduced[rows, steps] - 1), tape.index(is_free[rows, steps])
        each = nn.functional.logsigmoid(logits * signs) * counted
        log_probs = each.new_zeros(shape[0]).index_add(0, tape.index(rows), each)
        vectors = self.cell.output(tape.read(stacks.nodes[:, 2]))
        if self.training:
            return Encoding(vectors, log_probs=log_probs)
        gaps = made - len(leaves) - sentences.starts[:, None]
        orders = [tuple(row[kept].tolist()) for row, kept in zip(gaps, reduced, strict=True)]
        trace = Transitions(reduced[0], logits.sigmoid().detach().cpu().numpy())
        return Encoding(vectors, orders, self.cell.output(tape.values), log_probs, trace)

    @torch.no_grad()
    def _wants_to_reduce(self, hidden: Tensor) -> Flags:
        chances = self.policy(hidden)[:, 0].float().sigmoid().cpu()
        wants: Flags = (chances > (torch.rand_like(chances) if self.training else 0.5)).numpy()
        return wants
