"""Draw columns of bars with their numbers."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import show_number
from groundtree.engine.results.bars import Bars
from groundtree.engine.results.base import decimals_for
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.grid import PADDING
from groundtree.explorer.drawing.parts import (
    absence_height,
    paint_absence,
    show_share,
    within_column,
)
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.drawing.tabular import Tabular, TextColumn
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.ranked_bars import paint_bar

_SHORTEST_BAR, _USUAL_COLUMN, _LONGEST_LABEL = 24.0, 110.0, 200.0


def _numbers(values: list[float | None]) -> list[str]:
    """Format the values in one notation, which is the scientific if all of them are small."""
    sizes, decimals = [value for value in values if value], decimals_for(values)
    if sizes and max(sizes) < 0.005 and min(sizes) < 0.001:
        return [f"{value or 0:.1e}".replace("e-0", "e−").replace("e-", "e−") for value in values]
    return [show_share(value or 0, decimals) for value in values]


class BarsView(View[Bars]):
    flows = True

    def __init__(self, result: Bars) -> None:
        super().__init__(result)
        self.caption, count = result.caption, len(result.series)
        self.colors = series_numbers(result.series)
        columns = [[row.values[index] for row in result.rows] for index in range(count)]
        self.shown = list(map(_numbers, columns))
        numbers = (fonts.width(number, SMALL) for column in self.shown for number in column)
        self.number = max(numbers, default=0) + 4
        labels = TextColumn(result.kind, [row.label for row in result.rows], is_numeric=False)
        extra = self.number + _SHORTEST_BAR
        bars = (TextColumn(name, (), is_numeric=False, extra=extra) for name in result.series)
        self.tabular = Tabular([labels, *bars])
        self.least_width = within_column(self.tabular.least_width)
        usual = min(self.tabular.usual[0].heading, _LONGEST_LABEL) + _USUAL_COLUMN * count
        self.natural_width = max(usual, self.tabular.least_width, 240)
        if count > 1 and not result.shares_scale:
            self.caption = ". ".join(filter(None, [self.caption, "Each column has its own scale"]))
        largest = [max(filter(None, column), default=0) for column in columns]
        largest[0] = max([largest[0], *(row.before or 0 for row in result.rows)])
        self.largest = [max(largest)] * count if result.shares_scale else largest

    @property
    def series(self) -> dict[str, int]:
        return dict(zip(self.result.series, self.colors, strict=True))

    def layout(self, width: float, height: float | None) -> QSizeF:
        bars, self.width = self.result, width
        if not bars.rows:
            return QSizeF(width, absence_height(bars.absence, width))
        size = self.tabular.layout(width, height, range(1, len(bars.series) + 1))
        # Bars on one scale need equal room.
        narrowest = min(min(block.grid.widths[1:]) for block in self.tabular.blocks)
        self.length = narrowest - self.number - PADDING
        return size

    def paint(self, canvas: Canvas, step: int) -> None:
        bars, tabular = self.result, self.tabular
        if not bars.rows:
            paint_absence(canvas, bars.absence, self.width)
            return
        for block, index, rect in tabular.visible_rows(canvas):
            row = bars.rows[index]
            named = zip((*bars.series, "before"), (*row.values, row.before), strict=True)
            numbers = [f"{name}: {show_number(x)}" for name, x in named if x is not None]
            tip = "\n".join([row.label, *numbers, row.tip]).strip()
            canvas.spot(rect, tip, (bars.kind, row.label), action=row.request)
            tabular.paint_cell(canvas, block, index, 0)
            for column, left in zip(block.columns[1:], block.grid.lefts[1:], strict=True):
                y = tabular.first_line(rect)
                self._paint_bar(canvas, index, column - 1, left + PADDING / 2, y)
        tabular.paint_headings(canvas)

    def _paint_bar(self, canvas: Canvas, index: int, series: int, left: float, y: float) -> None:
        row = self.result.rows[index]
        if (value := row.values[series]) is None:
            canvas.text(left, y, "–", SMALL, canvas.colors.faint)
            return
        left += self.number
        canvas.text(left - 4, y, self.shown[series][index], SMALL, align="right")
        unit, half = self.length / (self.largest[series] or 1), max(5, self.tabular.pitch / 2 - 6)
        color = canvas.colors.category(self.colors[series])
        paint_bar(canvas, left, y, value * unit, color, 2 * half)
        bar = QRectF(left, y - half, value * unit, 2 * half)
        canvas.part("series", self.result.series[series], bar)
        if series == 0 and row.before is not None:
            x = left + row.before * unit
            canvas.line([(x, y - half - 2), (x, y + half + 2)], canvas.colors.ink, 1.2)
