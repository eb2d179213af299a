"""What every encoder takes and gives. B sentences have T words in all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from groundtree.engine.trees.binary import Order

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Sentences:
    """End to end and longest first, so that those still being read are always the first ones."""

    ids: Tensor  # [T]
    vectors: Tensor  # [T, embedding]
    lengths: Ids  # [B]
    orders: list[Order] | None  # trees that the encoder is to follow
    forced: tuple[int, ...] = ()  # the first moves for a lone sentence, as its encoder counts them
    traced: bool = False  # whether to keep what the views need

    @cached_property
    def starts(self) -> Ids:
        return np.cumsum(self.lengths) - self.lengths


@dataclass(frozen=True)
class Encoding:
    vectors: Tensor  # [B, size]
    orders: list[Order] | None = None  # the trees, unless there are none or this is training
    nodes: Tensor | None = None  # [2T, size] if traced: the words, then the phrase at each gap
    log_probs: Tensor | None = None  # [B]: of a policy's moves
    trace: object = None


class Encoder(nn.Module):
    def forward(self, sentences: Sentences) -> Encoding:
        raise NotImplementedError
