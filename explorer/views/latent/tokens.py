"""The row of tokens that a tree, pyramid or chart stands on, fitted to the room it gets.

What stands on it is placed along the row and across it, so that it can be laid on its side too.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, centred
from groundtree.explorer.drawing.fonts import BODY, SMALL, Style
from groundtree.explorer.drawing.key import draw_marked
from groundtree.explorer.drawing.trees import word_link

Way = Literal["level", "turned", "sideways"]

WORD_ROW = 22.0

_ROOMY_GAP, _TIGHT_GAP, _WIDEST_SPREAD = 9.0, 5.0, 1.7
_SMALLEST_ZOOM = 0.8
_LINE, _TIGHT_LINE, _PAGE, _LONGEST_ON_SCREEN = 17.0, 15.0, 850.0, 160.0


class Levels(NamedTuple):
    """How many levels stand on the tokens, and how far apart they may be."""

    number: int
    margin: float  # what is needed besides
    least: float
    usual: float
    most: float


class TokenRow:
    """Columns are `roomy` wide where there is room, and can be pressed to `tight`."""

    def __init__(
        self, words: Sequence[str], roomy: Sequence[float], tight: float, start: float = 0
    ) -> None:
        self.on_paper, self.tight, self.start = printed_style.get() is not None, tight, start
        longest = math.inf if self.on_paper else _LONGEST_ON_SCREEN
        self.words = [fonts.elide(word, longest) for word in words]
        self.roomy = [
            max(least, fonts.width(word) + _ROOMY_GAP)
            for word, least in zip(self.words, roomy, strict=True)
        ]
        self._set("level", self.roomy)

    def _set(self, way: Way, widths: Sequence[float], style: Style = BODY) -> None:
        self.way, self.style = way, style
        self.edges = list(accumulate(widths, initial=self.start))
        self.x = [edge + width / 2 for edge, width in zip(self.edges, widths, strict=False)]
        self.length, self.pitch = self.edges[-1], min(widths)
        longest = max(fonts.width(word, style) for word in self.words)
        self.depth = WORD_ROW if way == "level" else max(WORD_ROW, longest + 10)

    def _pressed(self, style: Style) -> list[float]:
        return [max(self.tight, fonts.width(word, style) + _TIGHT_GAP) for word in self.words]

    def _set_level(self, room: float, style: Style, spread: float = 1) -> None:
        pressed = self._pressed(style)
        slack = sum(self.roomy) * spread - sum(pressed)
        share = min(max((room - sum(pressed)) / slack, 0), 1) if slack > 0 else 0
        pairs = zip(pressed, self.roomy, strict=True)
        self._set("level", [a + share * (b * spread - a) for a, b in pairs], style)

    def fit(
        self,
        width: float,
        height: float | None,
        levels: Levels,
        ways: Sequence[Way] = ("level", "turned", "sideways"),
    ) -> float:
        """Take the first way that fits on paper, or else the last. Return the height of a level."""
        if not self.on_paper:
            return self._fill(width, height, levels)
        room, count = width - self.start, len(self.words)
        for way in ways:
            if way == "level":
                self._set_level(room, BODY if sum(self._pressed(BODY)) <= room else SMALL)
            elif way == "turned":
                self._set(way, [max(room / count, self.tight)] * count, SMALL)
            else:
                self._set(way, [min(max(_PAGE / count, _TIGHT_LINE), _LINE)] * count)
                spare = width - self.depth - levels.margin
                return min(max(spare / max(levels.number, 1), 1), levels.most)
            if self.length <= width + 0.01:
                break
        return levels.usual

    def _fill(self, width: float, height: float | None, levels: Levels) -> float:
        """Take the shape of a panel. Levels are flattened before the text has to shrink."""
        if not height:
            self._set_level(width - self.start, BODY)
            return levels.usual
        margin = levels.margin + WORD_ROW
        lowest = margin + levels.number * (levels.least + levels.usual) / 2
        zoom = max(1, min(width / (self.start + sum(self.roomy)), height / lowest))
        zoom = min(zoom, max(height / (margin + levels.number * levels.least), _SMALLEST_ZOOM))
        self._set_level(width / zoom - self.start, BODY, _WIDEST_SPREAD)
        level = (height / zoom - margin) / max(levels.number, 1)
        return min(max(level, levels.least), levels.most)

    def point(self, along: float, across: float) -> Point:
        return (across, along) if self.way == "sideways" else (along, across)

    def size(self, across: float) -> QSizeF:
        return QSizeF(*self.point(self.length, across))

    def rect(self, along: float, across: float, length: float, depth: float) -> QRectF:
        return QRectF(*self.point(along, across), *self.point(length, depth))

    def is_visible(self, canvas: Canvas, start: int, end: int) -> bool:
        left, right = canvas.visible.left() - 30, canvas.visible.right() + 30
        return self.on_paper or (self.edges[end] > left and self.edges[start] < right)

    def word_box(self, at: int, across: float, *, is_centred: bool = False) -> QRectF:
        """Return a word's place in a row that begins at `across`."""
        length, thickness = fonts.width(self.words[at], self.style) + 8, self.style.size + 5.0
        room = self.edges[at + 1] - self.edges[at] - 1
        if self.way == "level" or (self.way == "turned" and len(self.words[at]) == 1):
            middle = across + (self.depth if is_centred else WORD_ROW) / 2
            return centred(self.x[at], middle, min(length, room), thickness)
        thickness, inset = min(thickness, room), (self.depth - length) / 2 if is_centred else 1
        return self.rect(self.x[at] - thickness / 2, across + inset, thickness, length)

    def paint_word(
        self, canvas: Canvas, at: int, box: QRectF, tip: str = "", *, is_unknown: bool = False
    ) -> None:
        word = self.words[at]
        tip = f"Token {at + 1}: {word}" + "\nUnknown to the model" * is_unknown + tip
        canvas.spot(box, tip, word_link(at))
        canvas.painter.save()
        canvas.painter.translate(box.center())
        canvas.painter.rotate(-90 if self.way == "turned" and len(word) > 1 else 0)
        draw_marked(canvas, 0, 0, word, self.style, "unknown" if is_unknown else "plain")
        canvas.painter.restore()

    def paint(self, canvas: Canvas, across: float) -> None:
        for at in range(len(self.words)):
            if self.is_visible(canvas, at, at + 1):
                self.paint_word(canvas, at, self.word_box(at, across))
