"""Draw the visible part of a heat map as vector rectangles, and keep its labels in sight."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, qGray

from groundtree.engine.results import show_number
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Link, Spot
from groundtree.explorer.drawing.fonts import BODY, SMALL
from groundtree.explorer.drawing.palette import Palette
from groundtree.explorer.drawing.parts import (
    absence_height,
    leading,
    mix,
    paint_absence,
    paint_lines,
)
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.matrix_layout import Band, MatrixLayout

_NUMBERED, _BRIEFLY_NUMBERED = 40.0, 29.0  # a cell this wide shows its value
_ROOMY = 60.0  # and one this wide shows it larger
_SWATCH, _SWATCHES = 6.0, 9  # of the scale
_SHADES, _NARROWEST_RULED = 32, 6.0
_MOST_SPOTS = 5000  # with more cells in sight, blank ones do not answer to the pointer


@cache
def _shade(colors: Palette, level: int) -> str:
    blank = mix(colors.paper, colors.rule, 0.25)
    return mix(blank, colors.wrong if level < 0 else colors.accent, abs(level) / _SHADES)


@cache
def _ink(colors: Palette, level: int) -> str:
    """Return whichever of the theme's ink and paper differs more from the cell in lightness."""
    cell, ink, paper = map(_grey, (_shade(colors, level), colors.ink, colors.paper))
    if not level:
        return colors.soft
    return colors.ink if abs(ink - cell) > abs(paper - cell) else colors.paper


def _grey(color: str) -> int:
    return qGray(QColor(color).rgb())


def _in_sight(indices: range, start: float, end: float, side: float) -> range:
    return indices[int(max(0, start // side)) : int(max(0, end // side + 1))]


def _thinned(indices: range, step: int) -> range:
    """Return one in `step`, away from both ends so that its label has room."""
    return indices[step // 2 : len(indices) - step // 2 : step]


class MatrixView(View[Matrix]):
    flows = True

    def __init__(self, result: Matrix) -> None:
        super().__init__(result)
        self.caption, values = result.caption, np.nan_to_num(result.values)
        largest = float(np.abs(values).max(initial=0))
        self.limit = result.limit or largest or 1.0
        self.is_clipped = largest > 1.001 * self.limit
        self.is_signed, self.largest = bool((values < 0).any()), largest
        shares = np.clip(values / self.limit, -1, 1)
        self.lowest = -_SHADES if self.is_signed else 0
        if (style := printed_style.get()) and style.palette == "greyscale" and self.is_signed:
            shares, self.lowest = (shares + 1) / 2, 0  # no hue can show the sign
        self.levels = np.rint(_SHADES * shares).astype(int)
        self.places = places = MatrixLayout(result)
        self.least_width, self.natural_width = places.least_width, places.natural_width
        self.start = f"−{self.limit:.2g}" if self.is_signed else "0"
        self.end = f"≥ {self.limit:.2g}" if self.is_clipped else f"{self.limit:.2g}"

    def layout(self, width: float, height: float | None) -> QSizeF:
        matrix, places, self.width = self.result, self.places, width
        if not matrix.values.size:
            return QSizeF(width, absence_height(matrix.absence, width))
        scale = fonts.width(self.start, SMALL) + fonts.width(self.end, SMALL)
        scale += _SWATCH * _SWATCHES + 18
        self.title = fonts.wrap(matrix.quantity, width - scale, SMALL)
        self.title_width = max((fonts.width(line, SMALL) for line in self.title), default=0)
        self.top = 7 + leading(SMALL) * max(1, len(self.title))
        if height:
            size = places.on_screen(width, height, self.top)
        else:
            size = places.on_paper(width, self.top)
        steps = (matrix.row_kind, places.row_step), (matrix.column_kind, places.column_step)
        thinned = " and ".join(f"one {kind} in {step}" for kind, step in steps if step > 1)
        self.note = fonts.wrap(f"Labels name {thinned}" if thinned else "", width, SMALL)
        self.bottom = size.height() + (6 + leading(SMALL) * len(self.note) if self.note else 0)
        return QSizeF(max(size.width(), self.title_width + scale), self.bottom)

    def _links(self, row: int, column: int) -> tuple[Link, Link]:
        matrix = self.result
        return (matrix.row_kind, matrix.rows[row]), (matrix.column_kind, matrix.columns[column])

    def paint(self, canvas: Canvas, step: int) -> None:
        matrix, places, visible = self.result, self.places, canvas.visible
        if not matrix.values.size:
            paint_absence(canvas, matrix.absence, self.width)
            return
        for band in places.bands:
            rows, columns = range(len(matrix.rows)), band.columns
            if not canvas.printing:
                rows = _in_sight(
                    rows, visible.top(), visible.bottom() - band.top, places.cell_height
                )
                columns = _in_sight(
                    columns, visible.left(), visible.right() - places.left, places.cell_width
                )
            if rows and columns:
                self._paint_cells(canvas, band, rows, columns)
                self._paint_numbers(canvas, band, rows, columns)
                if not canvas.printing:
                    self._mark_cells(canvas, band, rows, columns)
                self._paint_row_labels(canvas, band, rows)
                self._paint_column_labels(canvas, band, columns)
        self._paint_scale(canvas, max(visible.left(), 0), max(visible.top(), 0) + self.top / 2 - 2)
        y = self.bottom - leading(SMALL) * len(self.note) / 2
        paint_lines(canvas, 0, y, self.note, SMALL, canvas.colors.soft)

    def _paint_cells(self, canvas: Canvas, band: Band, rows: range, columns: range) -> None:
        painter, colors = canvas.painter, canvas.colors
        levels = self.levels[rows.start : rows.stop, columns.start : columns.stop]
        area = self.places.cell(band, rows[0], columns[0]).united(
            self.places.cell(band, rows[-1], columns[-1])
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.fillRect(area, QColor(_shade(colors, 0)))
        for level in np.unique(levels[levels != 0]).tolist():
            places = np.argwhere(levels == level) + np.array([rows.start, columns.start])
            painter.setBrush(QColor(_shade(colors, level)))
            painter.drawRects(
                [self.places.cell(band, row, column) for row, column in places.tolist()]
            )
        is_ruled = min(self.places.cell_width, self.places.cell_height) >= _NARROWEST_RULED
        for row in rows[1:] if is_ruled else ():
            y = self.places.cell(band, row, 0).top()
            canvas.line([(area.left(), y), (area.right(), y)], colors.paper)
        for column in columns[1:] if is_ruled else ():
            x = self.places.cell(band, 0, column).left()
            canvas.line([(x, area.top()), (x, area.bottom())], colors.paper)
        painter.restore()

    def _paint_numbers(self, canvas: Canvas, band: Band, rows: range, columns: range) -> None:
        colors, is_brief = canvas.colors, self.places.cell_width < _NUMBERED
        if is_brief and (
            self.places.cell_width < _BRIEFLY_NUMBERED
            or self.is_signed
            or not 0.05 < self.limit < 9
        ):
            return
        decimals = 0 if self.largest >= 100 else 2 if is_brief or self.largest > 1.001 else 3
        style = ".0e" if 0 < self.largest < 0.001 else f"z.{decimals}f"
        is_roomy = self.places.cell_width >= _ROOMY and self.places.cell_height >= _ROOMY / 2
        font = BODY if is_roomy else SMALL
        for row in rows:
            for column in columns:
                if np.isfinite(value := float(self.result.values[row, column])):
                    middle = self.places.cell(band, row, column).center()
                    ink = _ink(colors, int(self.levels[row, column]))
                    number = format(value, style).replace("e-0", "e-").replace("-", "−")
                    canvas.text(middle.x(), middle.y(), number, font, ink, "center")

    def _mark_cells(self, canvas: Canvas, band: Band, rows: range, columns: range) -> None:
        matrix, window = self.result, np.s_[rows.start : rows.stop, columns.start : columns.stop]
        wanted = (self.levels[window] != 0) | (len(rows) * len(columns) <= _MOST_SPOTS)
        places = (np.argwhere(wanted) + np.array([rows.start, columns.start])).tolist()
        for (row, column), value in zip(
            places, matrix.values[window][wanted].tolist(), strict=True
        ):
            number = "undefined" if value != value else show_number(value)
            tip = f"{matrix.rows[row]}, {matrix.columns[column]}\n{matrix.quantity}: {number}"
            links, rect = self._links(row, column), self.places.cell(band, row, column)
            canvas.spots.append(Spot(rect, tip, links, links))
            if links in canvas.lit:
                canvas.box(rect, edge=canvas.colors.ink, radius=0)

    def _paint_row_labels(self, canvas: Canvas, band: Band, rows: range) -> None:
        """Paint the labels. They come last, to cover the cells that have scrolled under them."""
        matrix, places, colors, visible = self.result, self.places, canvas.colors, canvas.visible
        x, y = max(visible.left(), 0), max(visible.top(), 0)
        if x:
            canvas.box(QRectF(x - 1, y, places.left + 1, visible.height()), colors.paper, radius=0)
        for row in _thinned(rows, places.row_step):
            rect = QRectF(x, places.cell(band, row, 0).top(), places.left - 3, places.cell_height)
            if row == matrix.chosen and not canvas.printing:
                canvas.box(rect, colors.wash)
            request = matrix.requests[row] if matrix.requests else None
            canvas.spot(rect, matrix.rows[row], self._links(row, 0)[0], action=request)
            lines, middle = places.row_lines(row, is_whole=canvas.printing), rect.center().y()
            style = places.style_of(row, places.row_style)
            paint_lines(canvas, rect.right() - 3, middle, lines, style, align="right")
            if places.row_step > 1:
                canvas.line([(rect.right(), middle), (places.left, middle)], colors.soft, 0.6)

    def _paint_column_labels(self, canvas: Canvas, band: Band, columns: range) -> None:
        matrix, places, visible = self.result, self.places, canvas.visible
        x, y = max(visible.left(), 0), max(visible.top(), 0)
        if y:
            cover = QRectF(x, y - 1, visible.width(), band.top + 1)
            canvas.box(cover, canvas.colors.paper, radius=0)
            canvas.spot(cover)
        for column in _thinned(columns, places.column_step):
            left = places.cell(band, 0, column).left()
            rect = QRectF(left, y + band.top - band.heading, places.cell_width, band.heading - 2)
            if (middle := rect.center().x()) < x + places.left:
                continue
            canvas.spot(rect, matrix.columns[column], self._links(0, column)[1])
            lines = places.column_lines(column, is_whole=canvas.printing)
            if places.is_upright:
                for at, line in enumerate(lines):
                    across = middle + (at - (len(lines) - 1) / 2) * leading(SMALL)
                    canvas.text_upwards(across, rect.bottom() - 2, line, SMALL, align="left")
            else:
                above = rect.bottom() - 1 - leading(SMALL) * len(lines) / 2
                paint_lines(canvas, middle, above, lines, SMALL, align="center")
            if places.column_step > 1:
                canvas.line([(middle, band.top - 3), (middle, band.top)], canvas.colors.soft, 0.6)

    def _paint_scale(self, canvas: Canvas, x: float, y: float) -> None:
        soft = canvas.colors.soft
        paint_lines(canvas, x, y, self.title, SMALL, soft)
        x += self.title_width + 9
        canvas.text(x, y, self.start, SMALL, soft)
        x += fonts.width(self.start, SMALL) + 4
        for level in np.linspace(self.lowest, _SHADES, _SWATCHES).round().tolist():
            canvas.box(QRectF(x, y - 4, _SWATCH, 8), _shade(canvas.colors, int(level)), radius=0)
            x += _SWATCH
        canvas.text(x + 4, y, self.end, SMALL, soft)
