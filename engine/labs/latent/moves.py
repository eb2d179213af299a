"""The user's moves, and the model's own at each step."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.errors import InputError, quote
from groundtree.engine.results import Choices
from groundtree.engine.trees.binary import Order, reductions

GOLD = "gold"  # stands for all the moves that build the gold tree
TRANSITIONS = ("SHIFT", "REDUCE")
_OBJECTIONS = ("", "the buffer is empty", "the stack holds fewer than two items")


def merge_names(words: Words) -> tuple[str, ...]:
    return tuple(f"{at}: {words[at - 1]} · {words[at]}" for at in range(1, len(words)))


def moves_for(order: Order, words: Words, is_shift_reduce: bool) -> tuple[str, ...]:
    if is_shift_reduce:
        return tuple(TRANSITIONS[is_reduce] for is_reduce in reductions(order, len(words)))
    names = merge_names(words)
    return tuple(names[gap] for gap in order)


def read_merges(moves: Sequence[str], length: int) -> Order:
    """A move is the number of the token after which to merge."""
    gaps: dict[int, None] = {}
    for number, move in enumerate(moves, 1):
        found = re.fullmatch(r"([0-9]{1,6})(:.*)?", move)
        if not found or not 1 <= int(found[1]) < length:
            raise InputError(
                f"move {number}, {quote(move)}, is not a number from 1 to {length - 1}; "
                "a move names the token after which to merge"
            )
        if (gap := int(found[1]) - 1) in gaps:
            raise InputError(f"move {number}: tokens {gap + 1} and {gap + 2} are already merged")
        gaps[gap] = None
    return tuple(gaps)


def _objections(reduced: NDArray[np.bool_], length: int) -> NDArray[np.int8]:
    """[steps, 2]: before each transition, which of `_OBJECTIONS` forbids SHIFT and REDUCE."""
    merged = np.cumsum(reduced, dtype=np.int64) - reduced.astype(np.int64)
    shifted = np.arange(len(reduced)) - merged
    return np.stack([shifted >= length, 2 * (shifted - merged < 2)], 1).astype(np.int8)


def read_transitions(moves: Sequence[str], length: int) -> tuple[int, ...]:
    for number, move in enumerate(moves, 1):
        if move.upper() not in TRANSITIONS:
            raise InputError(f"move {number}, {quote(move)}, is neither SHIFT nor REDUCE")
    made = tuple(TRANSITIONS.index(move.upper()) for move in moves)
    objections = _objections(np.array(made, bool), length)
    for step, kind in enumerate(made):
        if reason := _OBJECTIONS[objections[step, kind]]:
            raise InputError(f"move {step + 1}, {TRANSITIONS[kind]}, is illegal: {reason}")
    return made


def transition_choices(reduced: NDArray[np.bool_], leanings: NDArray[np.float32]) -> Choices:
    objections = _objections(reduced, (len(reduced) + 1) // 2)
    chances = np.where(objections.any(1), reduced, leanings).astype(np.float32)
    taken = tuple(reduced.astype(int).tolist())
    return Choices(TRANSITIONS, np.stack([1 - chances, chances], 1), taken, objections, _OBJECTIONS)


def merge_choices(words: Words, order: Order, probabilities: NDArray[np.float32]) -> Choices:
    """`probabilities` is [steps, gaps]."""
    is_closed = np.argsort(order) < np.arange(len(order))[:, None]
    reasons = "", "these two are already merged"
    return Choices(merge_names(words), probabilities, order, is_closed.astype(np.int8), reasons)
