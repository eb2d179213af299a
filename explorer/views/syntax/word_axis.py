"""Set words along a plot's horizontal axis: level, else turned, else broken into bands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from PySide6.QtCore import QRectF

from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import BODY, SMALL, Style
from groundtree.explorer.drawing.key import Mark, draw_marked

_GAPS = {BODY.size: 9.0, SMALL.size: 5.0}  # between level words, by their size
_NARROWEST, _LEADING, _LONGEST_ON_SCREEN = 14.0, 7.0, 160.0
_TURNED_LINE = 11.5  # from one turned word to the next, across the writing
_LEAST_ON_PAPER = 120.0
_ANGLES = 45, 60, 90


class Word(NamedTuple):
    text: str
    mark: Mark = "plain"
    is_bold: bool = False

    def style(self, size: int) -> Style:
        size = SMALL.size if self.mark == "faint" else size
        return Style(size, self.is_bold, self.mark == "unknown")

    def width(self, size: int) -> float:
        return fonts.width(self.text, self.style(size))


Row = dict[int, Word]  # by column


@dataclass(frozen=True)
class Band:
    """Some of the columns, with a level row of words for each sentence or one turned row."""

    columns: range
    edges: list[float]
    rows: list[Row]
    size: int  # of the text
    angle: int = 0

    def x(self, column: int) -> float:
        """Return the middle of a column. Those of other bands lie beyond the ends."""
        inside = min(max(column, self.columns.start), self.columns.stop - 1)
        left, right = self.span(inside)
        return (left + right) / 2 + (column - inside) * (right - left)

    def span(self, column: int) -> tuple[float, float]:
        at = column - self.columns.start
        return self.edges[at], self.edges[at + 1]

    def strip(self, column: int, top: float, height: float) -> QRectF:
        left, right = self.span(column)
        return QRectF(left, top, right - left, height)

    @property
    def line(self) -> float:
        """The height of a row of level words."""
        return self.size + _LEADING

    @property
    def height(self) -> float:
        if not self.angle:
            return self.line * len(self.rows)
        longest = max(word.width(self.size) for word in self.rows[0].values())
        return max(self.line, longest * math.sin(math.radians(self.angle)) + 9)

    def paint(self, canvas: Canvas, top: float) -> None:
        left, right = canvas.visible.left() - 200, canvas.visible.right() + 200
        for number, row in enumerate(self.rows):
            y = top + number * self.line
            for column, word in row.items():
                x, style = self.x(column), word.style(self.size)
                if not left < x < right:
                    continue
                if self.angle and (len(word.text) > 1 or word.text.isalnum()):
                    color = canvas.colors.faint if word.mark == "faint" else ""
                    x += 2 * math.cos(math.radians(self.angle))
                    canvas.text_upwards(x, y + 5, word.text, style, color, "right", self.angle)
                else:  # turned punctuation would be hard to read
                    draw_marked(canvas, x, y + self.line / 2, word.text, style, word.mark)


class WordAxis:
    """Each row is a sentence. The columns start at `left`."""

    def __init__(self, rows: Sequence[Row], left: float) -> None:
        self.on_paper = printed_style.get() is not None
        self.rows = [{at: self._shortened(word) for at, word in row.items()} for row in rows]
        self.left, self.count = left, max((max(row, default=-1) for row in rows), default=-1) + 1
        self.widths = {
            size: [
                max(_NARROWEST, *(row[at].width(size) + gap for row in self.rows if at in row))
                for at in range(self.count)
            ]
            for size, gap in _GAPS.items()
        }
        self.level_width = left + sum(self.widths[BODY.size])
        # On screen, several sentences keep their own rows, where they can be chosen.
        may_turn = self.on_paper or len(rows) == 1
        columns = _TURNED_LINE * self.count if may_turn else sum(self.widths[SMALL.size])
        self.least_width = _LEAST_ON_PAPER if self.on_paper else math.ceil(left + columns + 0.1)

    def _shortened(self, word: Word) -> Word:
        if self.on_paper:
            return word
        return word._replace(text=fonts.elide(word.text, _LONGEST_ON_SCREEN))

    def bands(self, width: float) -> list[Band]:
        """Return as few bands as fit. On screen there is one, which may have to be scrolled."""
        room = width - self.left
        if not self.on_paper and width < self.least_width:
            return [self._level(range(self.count), room, BODY.size)]
        count = math.ceil(self.count / max(1, room // _TURNED_LINE))
        ends = (math.ceil(self.count * number / count) for number in range(count + 1))
        runs = [range(*pair) for pair in pairwise(ends)]
        for size, widths in self.widths.items():
            if all(sum(widths[run.start : run.stop]) <= room for run in runs):
                return [self._level(run, room, size) for run in runs]
        pitch = room / len(runs[0])
        rows = [{at: self._alternatives(at) for at in run} for run in runs]
        angle = next((a for a in _ANGLES if all(self._fits(row, pitch, a) for row in rows)), 90)
        edges = [self.left + place * pitch for place in range(len(runs[0]) + 1)]
        return [
            Band(run, edges[: len(run) + 1], [row], SMALL.size, angle)
            for run, row in zip(runs, rows, strict=True)
        ]

    def _level(self, columns: range, room: float, size: int) -> Band:
        widths = self.widths[size][columns.start : columns.stop]
        spare = max(0, room - sum(widths)) / len(widths)
        edges = list(accumulate((width + spare for width in widths), initial=self.left))
        rows = [{at: row[at] for at in columns if at in row} for row in self.rows]
        return Band(columns, edges, rows, size)

    def _alternatives(self, column: int) -> Word:
        """Return one label for the words of all sentences in a column, such as "are / is"."""
        words = [row[column] for row in self.rows if column in row]
        texts = dict.fromkeys(word.text for word in words)
        if len(texts) == 1:
            return words[0]
        return Word(" / ".join(texts), is_bold=any(word.is_bold for word in words))

    def _fits(self, row: Row, pitch: float, angle: int) -> bool:
        """Return whether turned words stay clear of each other and of the left edge."""
        turn = math.radians(angle)
        return pitch * math.sin(turn) >= _TURNED_LINE and all(
            word.width(SMALL.size) * math.cos(turn) + 2 <= self.left + (place + 0.5) * pitch
            for place, word in enumerate(row.values())
        )
