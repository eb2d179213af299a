"""Draw a grid of histograms. On paper, the columns that do not fit go on underneath."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results.bars import Histogram, Histograms
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.parts import even_bands, leading, paint_lines
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.views.base import View

_BETWEEN = 22.0  # histograms, so that their ticks stay apart
_AXIS, _COUNT, _LEAST_HEIGHT, _LEAST_WIDTH, _LONGEST_LABEL = 18.0, 17.0, 46.0, 100.0, 90.0


class _Place(NamedTuple):
    left: float
    top: float  # of its first histogram, under the title
    title: list[str]


class HistogramsView(View[Histograms]):
    flows, least_width = True, 260.0

    def __init__(self, result: Histograms) -> None:
        super().__init__(result)
        self.caption = result.caption
        self.labels = {c.row: fonts.wrap(c.row, _LONGEST_LABEL, SMALL) for c in result.cells}
        self.rows = list(self.labels)
        self.columns = list(dict.fromkeys(cell.column for cell in result.cells))
        self.numbers = dict(zip(self.columns, series_numbers(self.columns), strict=True))
        lines = (line for label in self.labels.values() for line in label)
        self.left = max((fonts.width(line, SMALL) for line in lines), default=0) + 12

    @property
    def series(self) -> dict[str, int]:
        return self.numbers

    def layout(self, width: float, height: float | None) -> QSizeF:
        count, room = len(self.columns), width - self.left
        bands = even_bands(count, count if height else int(room // _LEAST_WIDTH))
        self.cell_width = room / len(bands[0])
        titles = [fonts.wrap(name, self.cell_width - 8, SMALL_BOLD) for name in self.columns]
        heading = 7 + leading(SMALL_BOLD) * max(map(len, titles))
        self.x_label = fonts.wrap(self.result.x_label, room - _BETWEEN, SMALL)
        under = 3 + leading(SMALL) * len(self.x_label)
        self.cell_height = max(
            ((height or 0) - heading - _AXIS - under) / len(self.rows),
            _LEAST_HEIGHT if height else _LEAST_HEIGHT + 8,
            _COUNT + leading(SMALL) * max(map(len, self.labels.values())),
        )
        pitch = heading + self.cell_height * len(self.rows) + _AXIS
        self.places = {
            self.columns[column]: _Place(
                self.left + at * self.cell_width, number * pitch + heading, titles[column]
            )
            for number, band in enumerate(bands)
            for at, column in enumerate(band)
        }
        self.size = QSizeF(width, len(bands) * pitch + under)
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        width, height = self.cell_width - _BETWEEN, self.cell_height
        for left, top, title in self.places.values():
            y = top - 3 - leading(SMALL_BOLD) * len(title) / 2
            paint_lines(canvas, left + width / 2, y, title, SMALL_BOLD, align="center")
            self._paint_ticks(canvas, left, top + height * len(self.rows) + 9, width)
            for index, label in enumerate(self.labels.values() if left == self.left else ()):
                paint_lines(canvas, 0, top + (index + 0.5) * height + _COUNT / 2, label, SMALL)
        x = (self.left + self.size.width() - _BETWEEN) / 2
        y = self.size.height() - 2 - leading(SMALL) * len(self.x_label) / 2
        paint_lines(canvas, x, y, self.x_label, SMALL, canvas.colors.soft, "center")
        for cell in self.result.cells:
            left, top, _ = self.places[cell.column]
            top += self.rows.index(cell.row) * height + _COUNT
            self._paint_cell(canvas, cell, QRectF(left, top, width, height - _COUNT))

    def _paint_ticks(self, canvas: Canvas, left: float, y: float, width: float) -> None:
        low, high = self.result.x_range
        ticks = {n / 4: f"{low + n / 4 * (high - low):g}" for n in range(5)}
        is_crowded = max(fonts.width(tick, SMALL) for tick in ticks.values()) + 6 > width / 4
        for share, tick in list(ticks.items())[:: 2 if is_crowded else 1]:
            canvas.text(left + share * width, y, tick, SMALL, canvas.colors.soft, "center")

    def _paint_cell(self, canvas: Canvas, cell: Histogram, area: QRectF) -> None:
        colors, width = canvas.colors, area.width() / len(cell.counts)
        color = colors.category(self.numbers[cell.column])
        canvas.part("series", cell.column, area)
        for index, count in enumerate(cell.counts):
            if count:
                rect = QRectF(area.left() + index * width, area.top(), width, area.height())
                low, high = self.result.edges(cell, index)
                tip = f"{cell.column}, {cell.row}\n{count:,} from {low:g} to {high:g}"
                request = cell.requests[index] if cell.requests else None
                canvas.spot(rect, tip, (cell.row, cell.column, index), action=request)
                rect.setTop(area.bottom() - max(1.2, area.height() * count / max(cell.counts)))
                fill = colors.ink if index == cell.chosen else color
                canvas.box(rect.adjusted(0.6, 0, -0.6, 0), fill, radius=0)
        canvas.line([(area.left(), area.bottom()), (area.right(), area.bottom())], colors.soft, 0.8)
        canvas.text(area.left(), area.top() - 6, f"n = {sum(cell.counts):,}", SMALL, colors.soft)
