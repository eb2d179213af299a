"""Lay out a tree as an outline: the root at the left, and the words down a column."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform

from groundtree.engine.results.tree_nodes import Node
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.tree_shape import (
    IN_ROOF,
    PADDING,
    Shape,
    follows_in_roof,
    width_of,
    words_of,
)

_ROW, _BRANCH, _ROOF = 19.0, 8.0, 22.0
_INDENTS = math.inf, 20.0, 14.0, 10.0, 7.0, 5.0, 3.5
_CRAMPED = 10.0  # an indent under this is worse than more rows
_NARROW = 120.0  # a column in which a triangle's words wrap, and at need any word


class _Outline(NamedTuple):
    """A phrase shares a row with its first child where there is room. Others are indented."""

    indent: float
    lefts: dict[Node, float]  # of the phrases
    lifts: dict[Node, int]  # by how many rows each is above its first word
    tags: float  # the width of their column
    width: float  # up to the words


def _indented(nodes: Sequence[Node], indent: float, room: float) -> _Outline:
    phrases = [node for node in nodes if node.kind == "phrase"]
    tags = max((width_of(node) for node in nodes if node.kind == "tag"), default=0)
    own = {n: width_of(n) + max(_BRANCH + tags, _ROOF * n.is_collapsed) for n in phrases}
    steps = {node: min(indent, width_of(node) + _BRANCH) for node in phrases}
    least: dict[Node, float] = {}  # the width of a subtree with every phrase on a row of its own
    for node in reversed(phrases):
        below = (steps[node] + least[child] for child in node.children if child in least)
        least[node] = max(own[node], *below, 0)
    lefts = {node: 0.0 for node in phrases if not node.parent}
    is_broken: dict[Node, bool] = {}
    for node in phrases:
        lefts |= {child: lefts[node] + steps[node] for child in node.children if child in least}
        first, beside = node.children[0], lefts[node] + width_of(node) + _BRANCH
        is_broken[node] = first in least and beside + least[first] > room
        if first in least and not is_broken[node]:
            lefts[first] = beside
    lifts: dict[Node, int] = {}
    for node in reversed(phrases):
        lifts[node] = lifts.get(node.children[0], 0) + is_broken[node]
    width = max((lefts[node] + own[node] for node in phrases), default=tags)
    return _Outline(indent, lefts, lifts, tags, width)


def _best_outline(nodes: Sequence[Node], room: float) -> _Outline:
    def cost(outline: _Outline) -> tuple[float, ...]:
        rows = sum(lift for node, lift in outline.lifts.items() if _starts_row(node))
        return max(outline.width, room), max(0, _CRAMPED - outline.indent), rows

    return min((_indented(nodes, indent, room) for indent in _INDENTS), key=cost)


def _starts_row(node: Node) -> bool:
    return not node.parent or node.parent.children[0] is not node


def _lines(trees: Sequence[Sequence[Node]], longest: float) -> list[dict[int, list[str]]]:
    """Return the words of each line by their positions, in pieces of at most `longest`."""
    lines: list[dict[int, list[str]]] = []
    used = 0.0
    for same in zip(*map(words_of, trees), strict=True):
        word, width = same[0], width_of(same[0]) + IN_ROOF
        if used + width > _NARROW or not all(map(follows_in_roof, same)):
            lines.append({})
            used = 0
        lines[-1][word.index] = fonts.wrap(word.text, longest) if width > longest else [word.text]
        used += width
    return lines


def _piece_width(pieces: Sequence[str]) -> float:
    return max(map(fonts.width, pieces), default=0) + PADDING


def _line_width(line: dict[int, list[str]]) -> float:
    return sum(_piece_width(pieces) + IN_ROOF for pieces in line.values()) - IN_ROOF


def _add_phrase(shape: Shape, node: Node, outline: _Outline, words_left: float) -> None:
    left, width = words_left - outline.width + outline.lefts[node], width_of(node)
    first, last = shape.boxes[node.children[0]], shape.boxes[node.children[-1]]
    if node.is_collapsed:
        y, tip = (first.top() + last.bottom()) / 2, words_left - _ROOF + 2
        base = [(words_left, first.top() + 2), (words_left, last.bottom() - 2)]
        shape.roofs[node] = [(left + width, y), (tip, y), *base, (tip, y)]
        shape.place(node, left + width / 2, y)
        return
    is_broken = outline.lifts[node] > outline.lifts.get(node.children[0], 0)
    y, stem = first.center().y() - _ROW * is_broken, left + min(width, outline.indent) / 2
    shape.place(node, left + width / 2, y)
    for child in node.children:
        box = shape.boxes[child]
        end = box.left(), box.center().y()
        if child is node.children[0] and not is_broken:
            shape.branches[child] = [(left + width, y), end]
        else:
            shape.branches[child] = [(stem, shape.boxes[node].bottom()), (stem, end[1]), end]


def sideways(trees: Sequence[Sequence[Node]], room: float) -> list[Shape]:
    """Lay out a tree in `room`, if it can be. A second is mirrored beyond the same words."""
    for longest in (math.inf, _NARROW):
        lines = _lines(trees, longest)
        column = max(map(_line_width, lines))
        outlines = [_best_outline(nodes, (room - column) / len(trees)) for nodes in trees]
        if column + sum(outline.width for outline in outlines) <= room:
            break
    lifts: dict[int, int] = {}
    for outline in outlines:
        for node, lift in outline.lifts.items():
            lifts[node.span.start] = max(lift, lifts.get(node.span.start, 0))
    words: dict[int, tuple[QRectF, list[str]]] = {}
    y = 0.0
    for line in lines:  # the column is centred on 0
        x = -(_line_width(line) if len(trees) > 1 else column) / 2
        y += _ROW * lifts.get(next(iter(line)), 0)
        height = _ROW * max(1, *map(len, line.values()))
        for index, pieces in line.items():
            words[index] = QRectF(x, y + 0.5, _piece_width(pieces), height - 1), pieces
            x += _piece_width(pieces) + IN_ROOF
        y += height

    shapes = [Shape(nodes, has_words=not side) for side, nodes in enumerate(trees)]
    for shape, outline in zip(shapes, outlines, strict=True):
        for node in reversed(shape.nodes):
            if node.kind == "word":
                shape.boxes[node], shape.lines[node] = words[node.index]
            elif node.kind == "tag":
                middle = words[node.index][0].center().y()
                shape.place(node, -(column + width_of(node)) / 2, middle)
            else:
                _add_phrase(shape, node, outline, -column / 2)
        if not shape.has_words:
            shape.transform(QTransform.fromScale(-1, 1))
            shape.boxes |= {word: words[word.index][0] for word in words_of(shape.nodes)}
    return shapes
