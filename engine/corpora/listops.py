"""ListOps (Nangia and Bowman 2018): nested operations on digits, like `[MAX 2 [MIN 4 7 ] 0 ]`."""

import random
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from groundtree.engine.errors import InputError, quote
from groundtree.engine.trees.binary import Order, order_of

GENERATED = "generated-listops"
CLOSE = "]"
DIGITS = tuple("0123456789")


def _median(values: list[int]) -> int:
    ranked = sorted(values)
    return (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) // 2


OPERATORS: dict[str, Callable[[list[int]], int]] = {
    "[MAX": max,
    "[MIN": min,
    "[MED": _median,
    "[SM": lambda values: sum(values) % 10,
}
TOKENS = (*DIGITS, *OPERATORS, CLOSE)

# As in the published set.
_LIST_SHARE, _FEWEST_ITEMS, _MOST_ITEMS, _DEEPEST = 0.25, 2, 5, 19
_PIECE = re.compile(r"\[\s*[^\W\d]*|[\]()]|[^\s,\[\]()]+")


@dataclass(frozen=True)
class Solution:
    value: int
    order: Order  # the published parse: each list takes in its items from the left
    depth: int
    lists: list[tuple[int, int]]  # where each starts and ends
    running: dict[tuple[int, int], int]  # the value so far of each phrase of that parse


def solve(tokens: Sequence[str]) -> Solution:
    """The tokens must be well formed, as `read_expression` and `generate` give them."""
    lists: list[tuple[int, list[int]]] = []  # the open ones: where each starts, and its values
    running: dict[tuple[int, int], int] = {}
    order, closed, depth, value = [], [], 0, 0
    for at, token in enumerate(tokens):
        if token in OPERATORS:
            lists.append((at, []))
            depth = max(depth, len(lists))
            continue
        if token == CLOSE:
            start = lists.pop()[0]
            value = running[start, at + 1] = running[start, at]
            order.append(at - 1)
            closed.append((start, at + 1))
        else:
            start, value = at, int(token)
        if lists:
            outer, values = lists[-1]
            values.append(value)
            running[outer, at + 1] = OPERATORS[tokens[outer]](values)
            order.append(start - 1)
    return Solution(value, tuple(order), depth, closed, running)


def read_expression(text: str, place: str = "") -> tuple[tuple[str, ...], Order | None]:
    """The tokens, and the parse if round brackets give a whole one. They are never tokens."""
    tokens: list[str] = []
    unclosed: list[re.Match[str]] = []
    rounds: list[tuple[re.Match[str], int]] = []
    spans: set[tuple[int, int]] = set()

    def fault(piece: re.Match[str], problem: str) -> InputError:
        near = text[max(0, piece.start() - 12) : piece.end() + 12].strip()
        where = f"character {piece.start() + 1}, in {quote(near)}"
        return InputError(f"{place}{': ' * bool(place)}{problem} ({where})")

    for piece in _PIECE.finditer(text):
        token = piece[0] if piece[0] in TOKENS else "".join(piece[0].upper().split())
        if token == "(":
            rounds.append((piece, len(tokens)))
            continue
        if token == ")":
            if not rounds:
                raise fault(piece, "this ) closes nothing")
            spans.add((rounds.pop()[1], len(tokens)))
            continue
        if token not in TOKENS:
            kind = "no operator" if token[0] == "[" else "neither a digit nor an operator"
            raise fault(piece, f"{quote(piece[0])} is {kind}; there are {', '.join(OPERATORS)}")
        if tokens and not unclosed:
            extra = "this ] closes nothing" if token == CLOSE else "the expression is already over"
            raise fault(piece, extra)
        if token in OPERATORS:
            unclosed.append(piece)
        elif token == CLOSE:
            if not unclosed:
                raise fault(piece, "this ] closes nothing")
            if tokens[-1] in OPERATORS:
                raise fault(unclosed[-1], f"this {tokens[-1]} has no items")
            unclosed.pop()
        tokens.append(token)
    for piece in unclosed[-1:] + [piece for piece, _ in rounds[-1:]]:
        raise fault(piece, f"this {piece[0]} is never closed")
    if not tokens:
        raise InputError(f"{place}{': ' * bool(place)}the expression is empty")
    is_whole = sum(end - start > 1 for start, end in spans) == len(tokens) - 1
    return tuple(tokens), order_of(spans, len(tokens)) if is_whole else None


def _draw(uniform: Callable[[], float], longest: int) -> tuple[str, ...] | None:
    operators = tuple(OPERATORS)
    tokens: list[str] = []
    wanted: list[int] = []  # items still to come in each open list
    promised = 1  # tokens that are already certain
    while wanted or not tokens:
        if wanted and not wanted[-1]:
            tokens.append(CLOSE)
            wanted.pop()
            continue
        if wanted:
            wanted[-1] -= 1
        if not tokens or (len(wanted) < _DEEPEST and uniform() < _LIST_SHARE):
            tokens.append(operators[int(uniform() * len(operators))])
            wanted.append(_FEWEST_ITEMS + int(uniform() * (_MOST_ITEMS - _FEWEST_ITEMS + 1)))
            if (promised := promised + wanted[-1] + 1) > longest:
                return None
        else:
            tokens.append(DIGITS[int(uniform() * len(DIGITS))])
    return tuple(tokens)


def generate(
    seed: int, longest: int, avoided: Container[tuple[str, ...]] = ()
) -> Iterator[tuple[str, ...]]:
    """Different expressions without end, drawn by the rule of the published set."""
    uniform, seen = random.Random(seed).random, set()
    while True:
        tokens = _draw(uniform, longest)
        if tokens and tokens not in seen and tokens not in avoided:
            seen.add(tokens)
            yield tokens
