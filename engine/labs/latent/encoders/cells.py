"""Two ways to make a phrase's state from its children's."""

import torch
from torch import Tensor, nn


class Cell(nn.Module):
    """Called on children [M, 2, state], it gives their parents [M, state]."""

    def leaves(self, vectors: Tensor) -> Tensor:
        raise NotImplementedError

    def output(self, states: Tensor) -> Tensor:
        """The part of a state that others may see: [..., size]."""
        raise NotImplementedError


class TreeLSTMCell(Cell):
    """The binary TreeLSTM of Tai et al. (2015). A state is the hidden vector, then the memory."""

    def __init__(self, embedding: int, size: int, context: int = 0) -> None:
        super().__init__()
        self.size = size
        self.leaf = nn.Linear(embedding, 2 * size)
        self.gates = nn.Linear(2 * size + context, 5 * size)
        nn.init.xavier_uniform_(self.gates.weight, gain=2)
        nn.init.ones_(self.gates.bias[: 2 * size])  # remember at first

    def leaves(self, vectors: Tensor) -> Tensor:
        states: Tensor = self.leaf(vectors)
        return states

    def output(self, states: Tensor) -> Tensor:
        return states[..., : self.size]

    def activate(self, gates: Tensor, left_memory: Tensor, right_memory: Tensor) -> Tensor:
        # tanh(x) is 2·sigmoid(2x) − 1, so one pass over contiguous numbers serves all five.
        keep_left, keep_right, admit, show, news = gates.sigmoid().split(self.size, -1)
        memory = torch.addcmul(keep_left * left_memory, keep_right, right_memory)
        memory = torch.addcmul(memory, admit, news - 0.5, value=2)
        return torch.cat([show * memory.tanh(), memory], -1)

    def forward(self, children: Tensor, *context: Tensor) -> Tensor:
        left, left_memory, right, right_memory = children.flatten(1).split(self.size, 1)
        gates = self.gates(torch.cat([left, right, *context], 1))
        return self.activate(gates, left_memory, right_memory)


class GatedCell(Cell):
    """The gated recursive cell of Shen et al. (2019): two layers, then layer normalisation."""

    def __init__(self, embedding: int, size: int) -> None:
        super().__init__()
        self.leaf = nn.Linear(embedding, size)
        self.hidden = nn.Linear(2 * size, 4 * size)
        self.gates = nn.Linear(4 * size, 3 * size)
        self.news = nn.Linear(4 * size, size)
        self.norm = nn.LayerNorm(size)

    def leaves(self, vectors: Tensor) -> Tensor:
        states: Tensor = self.norm(self.leaf(vectors))
        return states

    def output(self, states: Tensor) -> Tensor:
        return states

    def forward(self, children: Tensor) -> Tensor:
        left, right = children.unbind(1)
        hidden = self.hidden(children.flatten(1)).relu_()
        keep_left, keep_right, admit = self.gates(hidden).sigmoid_().chunk(3, 1)
        mixed = torch.addcmul(keep_left * left, keep_right, right)
        parents: Tensor = self.norm(torch.addcmul(mixed, admit, self.news(hidden)))
        return parents


CELLS = {"lstm": TreeLSTMCell, "gated": GatedCell}
