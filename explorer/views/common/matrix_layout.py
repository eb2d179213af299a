"""Place a heat map's cells and labels. On paper, one that is too wide breaks into bands."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results.matrix import Matrix
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.fonts import BODY, SMALL, Style
from groundtree.explorer.drawing.parts import even_bands, leading, within_column, wrap_within

_LEAST, _LEAST_ON_PAPER, _ON_PAPER, _NUMBERED = 14.0, 12.0, 22.0, 46.0  # sides of a cell
_WIDEST_ON_PAPER, _WIDEST, _TALLEST = 68.0, 140.0, 72.0
_LONGEST_ROW_LABEL, _LONGEST_COLUMN_LABEL, _BESIDE_LABEL = 142.0, 100.0, 9.0
_BETWEEN_BANDS, _TALLEST_BANDS, _TALLEST_OVERVIEW = 10.0, 2200.0, 400.0


class Band(NamedTuple):
    columns: range
    top: float  # of its cells
    heading: float  # the height of the labels above them


class MatrixLayout:
    """A matrix too large even for bands is drawn small, and only one label in so many is kept."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, count = matrix, len(matrix.columns)
        self.widest = self._widest_row(BODY)
        self.longest = max((fonts.width(name, SMALL) for name in matrix.columns), default=0)
        least = max(200, min(self.widest, _LONGEST_ROW_LABEL) + count * _LEAST)
        self.least_width = within_column(least)
        self.natural_width = max(least, least + count * 16 if count <= 18 else 0)
        if count <= 9:  # room for whole labels, and for level ones if they are short
            is_short = self.longest + 6 <= _WIDEST_ON_PAPER
            cell = max(_NUMBERED, self.longest + 6) if is_short else _NUMBERED
            self.natural_width = max(200, min(self.widest, 2 * _LONGEST_ROW_LABEL) + count * cell)
        self.row_step = self.column_step = 1  # from one label to the next

    def _widest_row(self, style: Style) -> float:
        rows = range(len(self.matrix.rows))
        widths = (fonts.width(self.matrix.rows[row], self.style_of(row, style)) for row in rows)
        return max(widths, default=0) + _BESIDE_LABEL

    def style_of(self, row: int, style: Style) -> Style:
        return style._replace(bold=row == self.matrix.chosen)

    def on_screen(self, width: float, height: float, top: float) -> QSizeF:
        rows, columns = self.matrix.values.shape
        self.left = min(self.widest, max(_LONGEST_ROW_LABEL, width - _NUMBERED * columns))
        self.cell_width = min(max((width - self.left) / columns, _LEAST), _WIDEST)
        self.is_upright = self.longest + 4 > self.cell_width
        heading = 6 + (min(self.longest, _LONGEST_COLUMN_LABEL) if self.is_upright else 14)
        self.cell_height = min(max((height - top - heading) / rows, _LEAST), _TALLEST)
        self.row_style = BODY if self.cell_height >= 16 else SMALL
        self.bands = [Band(range(columns), top + heading, heading)]
        return self._size()

    def on_paper(self, width: float, top: float) -> QSizeF:
        rows, columns = self.matrix.values.shape
        self.row_step = self.column_step = 1
        self.row_style = BODY if self.widest + columns * _ON_PAPER <= width else SMALL
        room = max(min(_LONGEST_ROW_LABEL, 0.4 * width), width - _NUMBERED * columns)
        self.left = min(self._widest_row(self.row_style), room)
        room = width - self.left
        bands = even_bands(columns, int(room // _LEAST_ON_PAPER))
        self.cell_width = min(room / len(bands[0]), _WIDEST_ON_PAPER)
        lines = max(len(self.row_lines(row)) for row in range(rows))
        self.cell_height = max(min(self.cell_width, _ON_PAPER), lines * leading(self.row_style) + 1)
        size = self._stacked(bands, top)
        if len(bands) > 1 and size.height() > _TALLEST_BANDS:
            labelled, self.cell_width = self.cell_height, room / columns
            self.cell_height = min(labelled, max(self.cell_width, _TALLEST_OVERVIEW / rows))
            self.row_step = math.ceil(labelled / self.cell_height)
            self.column_step = math.ceil(_LEAST_ON_PAPER / self.cell_width)
            size = self._stacked([range(columns)], top)
        return size

    def _stacked(self, bands: list[range], top: float) -> QSizeF:
        names, self.bands = self.matrix.columns, []
        word = max(fonts.widest_word(name, SMALL) for name in names)
        self.is_upright = word + 4 > self.cell_width
        for band in bands:
            labels = [self.column_lines(column) for column in band]
            if self.is_upright:
                lengths = (fonts.width(line, SMALL) for lines in labels for line in lines)
                heading = 6 + max(lengths, default=0)
            else:
                heading = 5 + leading(SMALL) * max(map(len, labels))
            self.bands.append(Band(band, top + heading, heading))
            top += heading + len(self.matrix.rows) * self.cell_height + _BETWEEN_BANDS
        return self._size()

    def _size(self) -> QSizeF:
        right = self.left + len(self.bands[0].columns) * self.cell_width
        return QSizeF(right, self.bands[-1].top + len(self.matrix.rows) * self.cell_height)

    def cell(self, band: Band, row: int, column: int) -> QRectF:
        x = self.left + (column - band.columns.start) * self.cell_width
        return QRectF(x, band.top + row * self.cell_height, self.cell_width, self.cell_height)

    def row_lines(self, row: int, *, is_whole: bool = True) -> list[str]:
        name, style = self.matrix.rows[row], self.style_of(row, self.row_style)
        room = self.left - _BESIDE_LABEL
        if is_whole:
            return fonts.wrap(name, room, style)
        return wrap_within(name, room, style, max(1, int(self.cell_height // leading(style))))

    def column_lines(self, column: int, *, is_whole: bool = True) -> list[str]:
        """Return a label's lines. Upright, it has no more than lie side by side in its column."""
        name, most = self.matrix.columns[column], max(1, int(self.cell_width // leading(SMALL)))
        if not self.is_upright:
            return fonts.wrap(name, self.cell_width - 4, SMALL)
        if not is_whole:
            return wrap_within(name, _LONGEST_COLUMN_LABEL, SMALL, most)
        room = max(_LONGEST_COLUMN_LABEL, fonts.widest_word(name, SMALL))
        while len(lines := fonts.wrap(name, room, SMALL)) > most:
            room *= 1.15
        return lines
