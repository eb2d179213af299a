"""LSTMs that take their steps a level at a time, over chains or trees of any shape, unpadded."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

State = tuple[Tensor, Tensor]  # hidden and cell, each [copies, n, hidden]


class LSTMCells(nn.Module):
    """`copies` independent LSTM cells (two for a BiLSTM), applied in one batched product."""

    def __init__(self, copies: int, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        # Gate order: input, forget, output, candidate.
        self.input_weight = nn.Parameter(torch.empty(copies, input_size, 4 * hidden_size))
        self.state_weight = nn.Parameter(torch.empty(copies, hidden_size, 4 * hidden_size))
        self.bias = nn.Parameter(torch.zeros(copies, 1, 4 * hidden_size))
        nn.init.normal_(self.input_weight, std=input_size**-0.5)
        nn.init.normal_(self.state_weight, std=0.5 * hidden_size**-0.5)

    def project(self, inputs: Tensor) -> Tensor:
        """[copies, n, input] -> [copies, n, 4 hidden]: the gates' part that needs no state."""
        return torch.baddbmm(self.bias, inputs, self.input_weight)

    def step(self, gates: Tensor, state: State | None) -> State:
        """One step from projected inputs; no state means zeros."""
        if state is not None:
            gates = torch.baddbmm(gates, state[0], self.state_weight)
        sigmoid_part, candidate = gates.split(3 * self.hidden_size, dim=-1)
        admit, keep, show = sigmoid_part.sigmoid().chunk(3, dim=-1)
        cell = admit * candidate.tanh()
        if state is not None:
            cell = torch.addcmul(cell, keep, state[1])
        return show * cell.tanh(), cell

    def forward(
        self,
        inputs: Tensor,
        level_sizes: Sequence[int],
        parents: Sequence[Tensor] | None = None,
        state: State | None = None,
    ) -> Tensor:
        """Hidden states [copies, n, hidden] for inputs [copies, n, input] sorted by level.

        `parents[k]` gives each row of level k its row in the level before. Without it, the levels
        are chains with the longest first, so that each row continues the same row.
        """
        outputs = []
        for level, gates in enumerate(self.project(inputs).split(list(level_sizes), dim=1)):
            if state is not None and parents is not None:
                rows = parents[level]
                state = state[0].index_select(1, rows), state[1].index_select(1, rows)
            elif state is not None and gates.shape[1] < state[0].shape[1]:
                state = state[0][:, : gates.shape[1]], state[1][:, : gates.shape[1]]
            state = self.step(gates, state)
            outputs.append(state[0])
        return torch.cat(outputs, dim=1)


class Chains:
    """How a BiLSTM reads sequences that lie end to end in one array of n elements."""

    def __init__(self, lengths: NDArray[np.int64]) -> None:
        self.longest_first = np.argsort(-lengths, kind="stable")
        offsets = np.cumsum(lengths) - lengths
        is_running = np.arange(lengths.max())[:, None] < lengths[self.longest_first]
        level, rank = np.nonzero(is_running)
        chain = self.longest_first[rank]
        self.level_sizes: list[int] = is_running.sum(axis=1).tolist()
        # [2, n]: the element that each row reads, going forwards and going backwards.
        self.elements = offsets[chain] + np.stack([level, lengths[chain] - 1 - level])
        # [2, n]: the row in which each element is read.
        self.rows = np.argsort(self.elements, axis=1)
        # [chains]: the row of each chain's last step, which is the same in both directions.
        self.last_rows = self.rows[0, offsets + lengths - 1]
