"""Draw two trees on one row or column of words, or else one above the other."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import Comparison
from groundtree.engine.results.style import printed_style, tree_style
from groundtree.engine.results.tree_nodes import Node, arrows_between, styled
from groundtree.engine.results.tree_style import Layout
from groundtree.engine.trees.scoring import BracketStatus
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Align, Canvas, Link
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry, Mark
from groundtree.explorer.drawing.tree_drawing import (
    TreeDrawing,
    first_to_fit,
    layouts,
    must_rearrange,
)
from groundtree.explorer.drawing.tree_shape import words_of
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS
from groundtree.explorer.views.base import View

_MARKS: dict[BracketStatus, Mark] = {
    BracketStatus.MATCHING: "plain",
    BracketStatus.MISSING: "dashed",
    BracketStatus.EXTRA: "boxed",
    BracketStatus.CROSSING: "filled",
    BracketStatus.IGNORED: "faint",
}
_LEADING, _GAP = 14.0, 6.0
_NAME_ROOM = 120.0  # that a long name may have, however small its tree

Trees = Sequence[Sequence[Node]]


class _Name(NamedTuple):
    """A line of a tree's name."""

    text: str
    x: float
    y: float
    align: Align
    angle: float = 0


class _Pair(NamedTuple):
    drawings: list[TreeDrawing]
    names: list[_Name]
    size: QSizeF


def _about_row(trees: Trees, names: Sequence[str], room: float) -> _Pair:
    """The first tree is above the words and the second below, with their names up the side."""
    drawing = TreeDrawing(trees, "aligned", room - _LEADING - _GAP)
    lines = []
    for name, shape in zip(names, drawing.shapes, strict=True):
        length, y = shape.bounds.height() - 12, shape.bounds.center().y()
        y += -8 if shape.has_words else 8
        own = fonts.wrap(name, length - 8, SMALL)
        if not printed_style.get():
            own = [fonts.elide(name, length, SMALL)]
        lines += [
            _Name(text, (at + 0.5) * _LEADING, y, "center", 90) for at, text in enumerate(own)
        ]
    left = max((line.x for line in lines), default=0) + _LEADING / 2 + _GAP
    drawing.move(left, 0)
    return _Pair([drawing], lines, drawing.size + QSizeF(left, 0))


def _heading(name: str, room: float, x: float, top: float, align: Align) -> list[_Name]:
    lines = fonts.wrap(name, room, SMALL)
    return [_Name(text, x, top + (at + 0.5) * _LEADING, align) for at, text in enumerate(lines)]


def _name_room(names: Sequence[str]) -> float:
    return min(max(fonts.width(name, SMALL) for name in names), _NAME_ROOM)


def _about_column(trees: Trees, names: Sequence[str], room: float) -> _Pair:
    """The first tree is left of the words and the second right, each under its name."""
    drawing = TreeDrawing(trees, "sideways", room)
    width = max(drawing.size.width(), 2 * (_name_room(names) + _GAP))
    left = _heading(names[0], width / 2 - _GAP, 4, 0, "left")
    right = _heading(names[1], width / 2 - _GAP, width - 4, 0, "right")
    top = max(len(left), len(right)) * _LEADING + 2
    drawing.move((width - drawing.size.width()) / 2, top)
    return _Pair([drawing], left + right, QSizeF(width, top + drawing.size.height()))


def _stacked(trees: Trees, names: Sequence[str], layout: Layout, room: float) -> _Pair:
    drawings = [TreeDrawing([nodes], layout, room) for nodes in trees]
    width = max(_name_room(names), *(drawing.size.width() for drawing in drawings))
    lines, y = [], 0.0
    for name, drawing in zip(names, drawings, strict=True):
        lines += (heading := _heading(name, width, 0, y, "left"))
        y += len(heading) * _LEADING
        drawing.move(0 if layout == "sideways" else (width - drawing.size.width()) / 2, y)
        y += drawing.size.height() + _GAP
    return _Pair(drawings, lines, QSizeF(width, y - _GAP))


class ComparisonView(View[Comparison]):
    def __init__(self, result: Comparison) -> None:
        super().__init__(result)
        self.trees = styled([result.predicted, result.gold], tree_style())
        self.marks = {
            node: _MARKS[statuses[node.index]]
            for nodes, (_, _, statuses) in zip(self.trees, result.sides, strict=True)
            for node in nodes
            if node.kind == "phrase"
        }
        self.pair = self.natural = next(self._arrangements(math.inf))
        self.caption = result.headline[0].upper() + result.headline[1:]
        drawn = set(self.marks.values())
        self.key = [Entry(str(status), mark) for status, mark in _MARKS.items() if mark in drawn]
        if any(result.read_as[word.index] for word in words_of(self.trees[0])):
            self.key = [*self.key, UNKNOWN_WORDS]

    def _arrangements(self, room: float) -> Iterator[_Pair]:
        trees, names = self.trees, self.result.names
        arrows = (arrow for nodes in trees for arrow in arrows_between(nodes, tree_style()))
        # Between two trees, there would be no way out for a word's arrow.
        shares = not any(node.kind == "word" for arrow in arrows for node in arrow)
        for layout in layouts():
            if shares and layout == "aligned":
                yield _about_row(trees, names, room)
                continue
            if shares and layout == "sideways":
                yield _about_column(trees, names, room)
            yield _stacked(trees, names, layout, room)

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.pair = self.natural
        if must_rearrange(self.natural.size, width):
            self.pair = first_to_fit(self._arrangements(width), width)
        return QSizeF(self.pair.size)

    def paint(self, canvas: Canvas, step: int) -> None:
        for drawing in self.pair.drawings:
            drawing.paint(canvas, math.inf, self.marks, self.result.read_as)
        for text, x, y, align, angle in self.pair.names:
            canvas.text_upwards(x, y, text, SMALL, canvas.colors.soft, align, angle)

    def focus(self, step: int) -> QRectF:
        words = self.pair.drawings[0].shapes[0].boxes[self.trees[0][-1]]
        return QRectF(0, words.center().y() - 2000, 1, 4000)  # centred on the words

    def explain(self, link: Link) -> str:
        return "\n".join(
            f"In {name}: {status}"
            for name, tree, statuses in self.result.sides
            for span, status in zip(tree.spans, statuses, strict=True)
            if span == link
        )
