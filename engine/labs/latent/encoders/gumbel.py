"""The straight-through Gumbel TreeLSTM (Choi, Yoo and Lee 2018).

As published, every level composes all neighbouring pairs anew, and mixes three vectors at each
place by masks that are exactly 0 or 1. Here each candidate is composed once. The gradient is still
the published one: the masks' share of it is added level by level, from values that are at hand.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Sentences
from groundtree.engine.labs.latent.encoders.cells import Cell
from groundtree.engine.labs.latent.encoders.search import CLOSED, Search, Step, node_vectors, search
from groundtree.engine.labs.latent.encoders.tape import Tape

_Weighed = tuple[Tensor, Tensor, Tensor]  # of some candidates: their states, scores and slopes


@dataclass(frozen=True)
class _Candidates:
    """Of N nodes, the last C are candidates; the others are words."""

    children: Tensor  # [N, 2]
    states: Tensor  # [N, state]
    slopes: Tensor  # [C, 2, state]: how a candidate's score changes with its children
    gradients: Tensor  # [N, state]: the tape's
    score_gradients: Tensor  # [C], summed over the levels
    temperature: float

    def pass_back(self, step: Step) -> None:
        """What the masks of one level receive, and hand on to the scores and the children."""
        assert step.waiting is not None and step.noisy is not None
        device = self.states.device
        waiting = torch.from_numpy(step.waiting[:, 0]).to(device)
        rows, columns = (waiting != CLOSED).nonzero(as_tuple=True)
        nodes = waiting[rows, columns]
        children = self.children[nodes]
        side = (columns - torch.from_numpy(step.columns).to(device)[rows, 0]).sign()
        mixed = torch.stack([children[:, 0], nodes, children[:, 1]], 1)
        arriving = self.gradients.index_select(0, mixed.gather(1, side[:, None] + 1)[:, 0])
        states = self.states.index_select(0, mixed.flatten()).view(len(nodes), 3, -1)
        products = self.states.new_zeros(*waiting.shape, 3)
        products[rows, columns] = states.mul_(arriving[:, None]).sum(2)
        left, own, right = products.unbind(2)
        # Choosing one place later turns a right neighbour into a left one. The softmax ignores
        # what all places share, so sums from the start can stand for sums to the end.
        by_place = own - left + (left - right).cumsum(1)
        soft = (torch.from_numpy(step.noisy[:, 0]).to(device) / self.temperature).softmax(1)
        by_score = soft * (by_place - (soft * by_place).sum(1, keepdim=True)) / self.temperature
        by_score, numbers = by_score[rows, columns], nodes - (len(self.states) - len(self.slopes))
        self.score_gradients.index_add_(0, numbers, by_score)
        handed = self.slopes.index_select(0, numbers).mul_(by_score[:, None, None])
        self.gradients.index_add_(0, children.flatten(), handed.flatten(0, 1))


class _Level(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, token: Tensor, candidates: _Candidates, step: Step) -> Tensor:
        context.kept = candidates, step
        return token.new_empty(0)

    @staticmethod
    def backward(context: Any, token: Tensor) -> tuple[Tensor, None, None]:
        candidates, step = context.kept
        candidates.pass_back(step)
        return token, None, None


class _Scores(torch.autograd.Function):
    """Before the first level, so that the scores' gradients are complete when it is reached."""

    @staticmethod
    def forward(
        context: Any, token: Tensor, kept: tuple[Tensor, Tensor], *weights: Tensor
    ) -> Tensor:
        context.kept = kept, weights
        return token.new_empty(0)

    @staticmethod
    def backward(context: Any, token: Tensor) -> tuple[Tensor | None, ...]:
        (scores, gradients), weights = context.kept
        return token, None, *torch.autograd.grad(scores, weights, gradients, allow_unused=True)


class GumbelTree(Encoder):
    def __init__(self, cell: Cell, size: int, temperature: float) -> None:
        super().__init__()
        self.cell, self.temperature = cell, temperature
        self.query = nn.Linear(size, 1, bias=False)

    def _weigh(self, children: Tensor) -> tuple[Tensor, Tensor]:
        states = self.cell(children)
        return states, self.query(self.cell.output(states))[:, 0].float()

    def forward(self, sentences: Sentences) -> Encoding:
        leaves, weighed = self.cell.leaves(sentences.vectors), list[_Weighed]()

        def score(children: Tensor) -> Tensor:
            if not self.training:
                return self._weigh(children)[1]
            with torch.enable_grad():
                states, scores = self._weigh(children.requires_grad_())
                (slopes,) = torch.autograd.grad(scores.sum(), children, retain_graph=True)
            weighed.append((states.detach().float(), scores, slopes))
            return scores.detach()

        found = search(self.cell, score, leaves, sentences, 1, self.training)
        if self.training:
            return Encoding(
                self.cell.output(self._again(found, leaves, weighed).read(found.roots[:, 0]))
            )
        vectors = self.cell.output(found.nodes.tape.read(found.roots[:, 0]))
        nodes = node_vectors(found, 0) if sentences.traced else None
        return Encoding(vectors, found.orders(sentences.lengths), nodes, trace=found)

    def _again(self, found: Search, leaves: Tensor, weighed: list[_Weighed]) -> Tape:
        nodes, words = found.nodes, len(leaves)
        tape = Tape(leaves, nodes.count)
        if not found.steps:
            return tape
        states, scores, slopes = zip(*weighed, strict=True)
        candidates = _Candidates(
            tape.index(nodes.children[: nodes.count]).view(-1, 2),
            torch.cat([tape.values[:words], *states]),
            torch.cat(slopes),
            tape.gradients,
            tape.values.new_zeros(nodes.count - words),
            self.temperature,
        )
        kept = torch.cat(scores), candidates.score_gradients
        tape.token = _Scores.apply(tape.token, kept, *self.parameters())
        for step in found.steps:
            assert step.waiting is not None
            made = step.waiting[np.arange(len(step.columns)), 0, step.columns[:, 0]]
            tape.write(made, self.cell(tape.read(nodes.children[made])))
            tape.token = _Level.apply(tape.token, candidates, step)
        return tape
