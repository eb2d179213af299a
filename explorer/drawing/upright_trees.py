"""Lay out trees with the root on top: over a row of words, or as textbooks do."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest

from PySide6.QtGui import QTransform

from groundtree.engine.results.tree_nodes import Node
from groundtree.explorer.drawing.tree_shape import (
    IN_ROOF,
    Shape,
    follows_in_roof,
    width_of,
    words_of,
)

LEVEL = 33.0
_HALF_LABEL, _TAG_ROW, _WORD_ROW = 9.5, 14.0, 20.0
_LEVELS_IN_SIGHT = 11  # in a taller tree, a shallow phrase would be out of sight of its words
_STRAIGHT_LEVEL, _UNDER_TAG = 36.0, 17.0
_GAPS = {"word": 2, "tag": -2, "phrase": 5}  # around a label's box, over a row of words

Contour = list[tuple[float, float]]  # a subtree's left and right: at its label, under it, and so on


def _columns(trees: Sequence[Sequence[Node]]) -> dict[int, tuple[float, float]]:
    """Return the left and right of each word's column, so that all labels fit over them."""
    sides = {same[0].index: same for same in zip(*map(words_of, trees), strict=True)}
    gaps = {at: IN_ROOF - _GAPS["word"] for at in sides if all(map(follows_in_roof, sides[at]))}
    widths = dict.fromkeys(sides, 0.0)
    for nodes in trees:
        for node in reversed(nodes):
            own = range(node.span.start, node.span.end)
            room = sum(widths[at] for at in own) + sum(gaps.get(at, 0) for at in own[1:])
            if (shortfall := width_of(node) + _GAPS[node.kind] - room) > 0:
                for at in own:
                    widths[at] += shortfall / len(own)
    rights = accumulate(width + gaps.get(at, 0) for at, width in widths.items())
    return {at: (right - widths[at], right) for at, right in zip(widths, rights, strict=True)}


def _levels(nodes: Sequence[Node], *, low: bool) -> dict[Node, int]:
    """Sisters stand level, unless phrases are to be `low`: as near their words as they can."""
    levels: dict[Node, int] = {}
    for node in nodes:
        if node.kind == "phrase":
            levels[node] = levels[node.parent] + 1 if node.parent else 0
    deepest = max(levels.values(), default=0)
    if low or deepest >= _LEVELS_IN_SIGHT:
        for node in reversed(levels):
            levels[node] = min(levels.get(child, deepest + 1) for child in node.children) - 1
    return levels


def _over_row(
    nodes: Sequence[Node], columns: dict[int, tuple[float, float]], *, low: bool
) -> Shape:
    """The words are at height 0."""
    shape, levels = Shape(nodes), _levels(nodes, low=low)
    leaves = -_WORD_ROW / 2 - 1 - (_TAG_ROW - 1) * any(node.kind == "tag" for node in nodes)
    root = leaves - (max(levels.values(), default=0) + 1) * LEVEL + _HALF_LABEL
    for node in reversed(nodes):
        left, right = columns[node.span.start][0], columns[node.span.end - 1][1]
        x = (left + right) / 2
        if node.kind != "phrase":
            shape.place(node, x, 0 if node.kind == "word" else leaves + _TAG_ROW / 2)
            continue
        y, half = root + levels[node] * LEVEL, width_of(node) / 2
        if node.is_collapsed:
            shape.place(node, x, y)
            shape.add_roof(node, -_WORD_ROW / 2 - 1)
            continue
        xs = [shape.boxes[child].center().x() for child in node.children]
        x = min(max((xs[0] + xs[-1]) / 2, left + half), right - half)
        shape.place(node, x, y)
        for child, to in zip(node.children, xs, strict=True):
            end = shape.boxes[child].center().y() - _HALF_LABEL if child in levels else leaves
            bend = y + LEVEL - _HALF_LABEL
            shape.branches[child] = [(x, y + _HALF_LABEL), (to, bend), (to, end)]
    return shape


def aligned(trees: Sequence[Sequence[Node]]) -> list[Shape]:
    """Lay out a tree over a row of words. A second tree hangs from the same row."""
    columns = _columns(trees)
    shapes = [_over_row(nodes, columns, low=len(trees) > 1) for nodes in trees]
    for shape in shapes[1:]:
        shape.has_words = False
        shape.transform(QTransform.fromScale(1, -1))
    return shapes


def _packed(contours: Sequence[Contour]) -> list[float]:
    """Return the places of subtrees when each is pushed against those to its left."""
    places: list[float] = []
    edge: list[float] = []
    for contour in contours:
        x = max((at - left for at, (left, _) in zip(edge, contour, strict=False)), default=0)
        edge[: len(contour)] = [x + right for _, right in contour]
        places.append(x)
    return places


def _joined(contours: Sequence[Contour]) -> tuple[list[float], Contour]:
    """Centre subtrees on 0. Packing from both sides spreads small ones evenly between large."""
    mirrored = [[(-right, -left) for left, right in contour] for contour in reversed(contours)]
    both = zip(_packed(contours), reversed(_packed(mirrored)), strict=True)
    places = [(from_left - from_right) / 2 for from_left, from_right in both]
    places = [x - (places[0] + places[-1]) / 2 for x in places]
    rows = (
        [(x + left, x + right) for x, (left, right) in zip(places, row, strict=True)]
        for row in zip_longest(*contours, fillvalue=(math.inf, -math.inf))
    )
    return places, [(min(left for left, _ in row), max(right for _, right in row)) for row in rows]


def straight(nodes: Sequence[Node]) -> Shape:
    """Lay out a tree with straight branches, and subtrees as close as their outlines allow."""
    offsets: dict[Node, float] = {}  # from the parent
    contours: dict[Node, Contour] = {}
    for node in reversed(nodes):
        below = [contours.pop(child) for child in node.children]
        if node.is_collapsed:
            widths = [width_of(word) + IN_ROOF for word in node.children]
            edges = list(accumulate(widths, initial=-sum(widths) / 2))
            places = [(left + right) / 2 for left, right in pairwise(edges)]
            under = [(edges[0] - 4, edges[-1] + 4)] * 2
        elif node.kind == "phrase":
            places, under = _joined(below)
            under.insert(0, (places[0] - 2, places[-1] + 2))
        elif below:  # a word is among the branches under its tag, and no label is right under it
            [[(left, right)]] = below
            places, under = [0.0], [(left, right), (0.7 * left, 0.7 * right)]
        else:
            places, under = [], []
        offsets.update(zip(node.children, places, strict=True))
        half = width_of(node) / 2 + 1
        contours[node] = [(-half, half), *under]
    roots = [node for node in nodes if not node.parent]
    offsets.update(zip(roots, _joined([contours[root] for root in roots])[0], strict=True))

    shape = Shape(nodes)
    for node in nodes:
        if not node.parent:
            shape.place(node, offsets[node], 0)
            continue
        above = shape.boxes[node.parent].center()
        x = above.x() + offsets[node]
        y = above.y() + (_UNDER_TAG if node.parent.kind == "tag" else _STRAIGHT_LEVEL)
        shape.place(node, x, y)
        if node.has_branch:
            shape.branches[node] = [(above.x(), above.y() + _HALF_LABEL), (x, y - _HALF_LABEL)]
    for node in nodes:
        if node.is_collapsed:
            shape.add_roof(node, shape.boxes[node.children[0]].top() - 1)
    return shape
