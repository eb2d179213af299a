"""Small operations. Torch's own dropout and softmax loss take a tenth of a small model's time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def on_device(array: NDArray[Any], of: Tensor) -> Tensor:
    """Copy the array to the device of `of`, without waiting for a GPU to finish its work."""
    # CUDA has read the array when the call returns, so it may change afterwards. MPS has not.
    return torch.from_numpy(array).to(of.device, non_blocking=of.is_cuda)


def dropout(values: Tensor, rate: float) -> Tensor:
    """Apply dropout. Random numbers are the slow part, so each 64-bit draw serves four units."""
    if not rate:
        return values
    draws = torch.empty(values.numel() // 4 + 1, dtype=torch.int64, device=values.device)
    units = draws.random_(-(2**63), None).view(torch.int16)[: values.numel()].view(values.shape)
    return values * (units >= round(65536 * rate) - 32768).to(values.dtype).div_(1 - rate)


class _GatherLogProbs(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, picks: Tensor) -> Tensor:
        log_probs = torch.log_softmax(logits, dim=1, out=logits.detach())
        context.save_for_backward(log_probs, picks)
        return log_probs.gather(1, picks)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        log_probs, picks = context.saved_tensors
        return log_probs.exp_().mul_(-gradient).scatter_add_(1, picks, gradient), None


def gather_log_probs(logits: Tensor, picks: Tensor) -> Tensor:
    """Return the log probabilities [n] of picks [n]. It overwrites logits [n, V]."""
    picked: Tensor = _GatherLogProbs.apply(logits, picks[:, None])
    return picked[:, 0].float()


def entropy_bits(log_probs: Tensor) -> Tensor:
    """Return the entropy [n] of distributions that are given as log probabilities [n, V]."""
    nats: Tensor = -torch.linalg.vecdot(log_probs.exp(), log_probs.clamp(min=-1e4))
    return nats / math.log(2)


def pad_stack(arrays: Sequence[np.typing.ArrayLike], fill: float = 0) -> Tensor:
    """Stack arrays of different shapes, padding them along every axis."""
    parts = [np.asarray(array) for array in arrays]
    whole = np.full((len(parts), *np.max([part.shape for part in parts], 0)), fill, parts[0].dtype)
    for at, part in enumerate(parts):
        whole[at][tuple(map(slice, part.shape))] = part
    return torch.from_numpy(whole)
