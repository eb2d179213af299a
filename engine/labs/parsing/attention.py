"""Gated-attention composition (Kuncoro, Ballesteros, Kong, Dyer, Neubig and Smith 2017).

A phrase is a weighted mean of its children, mixed by a gate with a vector for its label. The child
with most weight is what the model takes for the head.

The published query also holds the parser's state. This one does not, so that all phrases of one
height can be composed at once; a child's key is told its place among its sisters instead.
"""

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.labs.parsing.schedule import Ints

_PLACES = 4  # told apart from either end of a phrase


class GatedAttention(nn.Module):
    def __init__(self, labels: int, size: int) -> None:
        super().__init__()
        self.queries = nn.Parameter(torch.randn(labels, size) * 0.1)
        self.places = nn.Parameter(torch.zeros(labels, _PLACES**2))
        self.label_vectors = nn.Parameter(torch.randn(labels, size) * 0.3)
        self.label_gates = nn.Parameter(torch.full((labels, size), -1.0))
        self.gate = nn.Linear(size, size, bias=False)

    def forward(self, children: Tensor, widths: Ints, labels: Ints) -> tuple[Tensor, Tensor]:
        """Phrases [p, d] and the weights [c] of their children [c, d], which lie end to end."""
        owner = np.repeat(np.arange(len(widths)), widths)
        before = np.arange(len(owner)) - (np.cumsum(widths) - widths)[owner]
        after = widths[owner] - 1 - before
        place = np.minimum(before, _PLACES - 1) * _PLACES + np.minimum(after, _PLACES - 1)
        owners, own_labels, places, phrase_labels = (
            torch.from_numpy(index).to(children.device)
            for index in (owner, labels[owner], labels[owner] * _PLACES**2 + place, labels)
        )
        logits = (children * self.queries.index_select(0, own_labels)).sum(dim=1)
        # A softmax within each phrase; the bound keeps it finite without finding each maximum.
        weights = (logits + self.places.take(places)).float().clamp(-40, 40).exp()
        weights = weights / weights.new_zeros(len(widths)).index_add(0, owners, weights)[owners]
        mean = weights.new_zeros(len(widths), children.shape[1])
        mean = mean.index_add(0, owners, weights[:, None] * children)
        gate = (self.gate(mean) + self.label_gates.index_select(0, phrase_labels)).sigmoid()
        return mean.lerp(self.label_vectors.index_select(0, phrase_labels), gate), weights
