"""Fit a table to a width. Text wraps, and on paper the last columns go on in a further block."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, QSizeF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import BODY, SMALL, SMALL_BOLD, Label, Style
from groundtree.explorer.drawing.grid import PADDING, ROW, Grid
from groundtree.explorer.drawing.parts import NARROW_COLUMN, leading

_NARROWEST_TEXT, _MORE_FOR_BARS, _WIDEST_LEAST = 70.0, 30.0, NARROW_COLUMN / 2
_BETWEEN_BLOCKS, _ROW_ON_PAPER, _TALLEST_ROW = 12.0, 19.0, 32.0
_MOST_SPARE = 70.0  # for a column on paper, beyond which the eye loses the row
_MOST_WRAPPED = 200  # rows; a longer table on screen has its text cut short, to stay fast


class Widths(NamedTuple):
    """The widths at which a column looks ever better."""

    least: float  # words break at their hyphens
    words: float  # words are whole
    cells: float  # cells are on one line
    heading: float  # and so is the heading


class TextColumn:
    """`extra` is room that the column needs beside its cells, as for bars."""

    def __init__(
        self, heading: str, cells: Sequence[str], *, is_numeric: bool, extra: float = 0
    ) -> None:
        self.heading, self.cells, self.is_numeric, self.extra = heading, cells, is_numeric, extra
        self.indent = 0.0

    def widths(self, style: Style) -> Widths:
        sizes = {cell: fonts.width(cell, style) for cell in set(self.cells)}
        cells = least = words = max(sizes.values(), default=0) + self.extra
        if self.extra:
            cells = words = least + _MORE_FOR_BARS
        elif not self.is_numeric:
            # Long text gets more room than its words need, or it would be a ribbon.
            least = words = min(cells, max(_NARROWEST_TEXT, cells / 4))
            if len(self.cells) <= _MOST_WRAPPED:
                least = max([least, *(_widest_part(cell, style) for cell in sizes)])
                words = max([least, *(fonts.widest_word(cell, style) for cell in sizes)])
        around, heading = PADDING + self.indent, fonts.width(self.heading, SMALL_BOLD)
        least = max(least, _widest_part(self.heading, SMALL_BOLD), heading / 4)
        least = min(least, _WIDEST_LEAST - around)
        words = max(least, words, fonts.widest_word(self.heading, SMALL_BOLD))
        levels = least, words, max(words, cells), max(words, cells, heading)
        return Widths(*(level + around for level in levels))


def _widest_part(text: str, style: Style) -> float:
    """Return the least room in which text wraps only between words and after hyphens."""
    parts = re.findall(r"[^-_/ ]+[-_/]?", Label.of(text))
    return max((fonts.width(Label(part, text), style) for part in parts), default=0)


def _filled(low: ArrayLike, high: ArrayLike, room: float) -> list[float]:
    """Widen columns from `low` towards `high` until the room is full, the narrowest first."""
    steps = np.union1d(low, high)
    totals = [np.clip(step, low, high).sum() for step in steps]
    widths: list[float] = np.clip([np.interp(room, totals, steps)], low, high).tolist()
    return widths


def _shared(columns: Sequence[Widths], room: float) -> list[float]:
    """Share out room by one level of `Widths` after another. Some may be left over."""
    for low, high in pairwise(zip(*columns, strict=True)):
        if sum(high) > room:
            return _filled(low, high, room)
    return [widths.heading for widths in columns]


def _split(least: Sequence[float], keys: int, room: float) -> list[list[int]]:
    """Return the columns of as few even blocks as fit. Each starts with the first `keys`."""
    while keys > 1 and sum(least[:keys]) + max(least[keys:], default=0) > room:
        keys -= 1
    blocks = [list(range(len(least)))]
    while len(blocks) < len(least) - keys and any(
        sum(least[column] for column in block) > room + 0.01 for block in blocks
    ):
        parts = np.array_split(np.arange(keys, len(least)), len(blocks) + 1)
        blocks = [[*range(keys), *part.tolist()] for part in parts]
    return blocks


class Block(NamedTuple):
    grid: Grid
    columns: list[int]
    wrapped: dict[tuple[int, int], list[str]]  # by row and column, the cells of several lines


class Tabular:
    """The first `keys` columns say what a row is about, so every block repeats them."""

    def __init__(self, columns: Sequence[TextColumn], keys: int = 1) -> None:
        self.columns, self.keys, self.count = columns, keys, len(columns[0].cells)
        # Text would otherwise run on from the numbers before it, which are set to the right.
        for before, column in pairwise(columns):
            column.indent = PADDING if before.is_numeric and not column.is_numeric else 0
        self.usual = [column.widths(BODY) for column in columns]
        self.least_width = sum(widths.words for widths in self.usual)
        self.natural_width = sum(widths.heading for widths in self.usual)

    @cached_property
    def _small(self) -> list[Widths]:
        return [column.widths(SMALL) for column in self.columns]

    def layout(self, width: float, height: float | None, bars: Sequence[int] = ()) -> QSizeF:
        """Spare room goes to the columns that have `bars`, or else to all."""
        self.style, needs, groups = BODY, self.usual, [list(range(len(self.columns)))]
        if height is None and sum(widths.cells for widths in needs) > width:
            self.style, needs = SMALL, self._small
            groups = _split([widths.least for widths in needs], self.keys, width)
        self.blocks, top = list[Block](), 0.0
        for columns in groups:
            widths = _shared([needs[column] for column in columns], width)
            if bars:
                high = [width if c in bars else own for c, own in zip(columns, widths, strict=True)]
                widths = _filled(widths, np.maximum(widths, high), width)
            else:
                spare = max(0, width - sum(widths)) / len(columns)
                widths = [own + (spare if height else min(spare, _MOST_SPARE)) for own in widths]
            self.blocks.append(block := self._block(columns, widths, needs, top, height))
            top += block.grid.size.height() + _BETWEEN_BLOCKS
        return QSizeF(max(b.grid.size.width() for b in self.blocks), top - _BETWEEN_BLOCKS)

    def _block(
        self,
        numbers: list[int],
        widths: list[float],
        needs: Sequence[Widths],
        top: float,
        height: float | None,
    ) -> Block:
        columns, lines = [self.columns[number] for number in numbers], [1] * self.count
        wrapped: dict[tuple[int, int], list[str]] = {}
        for number, column, width in zip(numbers, columns, widths, strict=True):
            if width >= needs[number].cells or (height and self.count > _MOST_WRAPPED):
                continue
            room = width - PADDING - column.indent
            for row, cell in enumerate(column.cells):
                if fonts.width(cell, self.style) > room + 0.5:
                    wrapped[row, number] = fonts.wrap(cell, room, self.style)
                    lines[row] = max(lines[row], len(wrapped[row, number]))

        def grid() -> Grid:
            heights = [self.pitch + leading(self.style) * (count - 1) for count in lines]
            headings, numeric = [c.heading for c in columns], [c.is_numeric for c in columns]
            return Grid(headings, widths, numeric, heights, [c.indent for c in columns], top)

        self.pitch = ROW if height else _ROW_ON_PAPER - (BODY.size - self.style.size)
        if height and 0 < self.count < height / ROW:
            spare = max(0, height - grid().size.height())
            self.pitch = min(ROW + spare // self.count, _TALLEST_ROW)
        return Block(grid(), numbers, wrapped)

    def visible_rows(self, canvas: Canvas) -> Iterator[tuple[Block, int, QRectF]]:
        for block in self.blocks:
            for row in block.grid.visible_rows(canvas):
                yield block, row, block.grid.row(row)

    def first_line(self, rect: QRectF) -> float:
        """Return the height of the first line of a row's text."""
        return rect.top() + self.pitch / 2

    def paint_cell(self, canvas: Canvas, block: Block, row: int, at: int) -> None:
        """`at` is the column's place in the block."""
        column, y = block.columns[at], self.first_line(block.grid.row(row))
        for line in block.wrapped.get((row, column), [self.columns[column].cells[row]]):
            block.grid.cell(canvas, y, at, line, self.style)
            y += leading(self.style)

    def paint_headings(self, canvas: Canvas) -> None:
        for block in self.blocks:
            block.grid.paint_heading(canvas)
