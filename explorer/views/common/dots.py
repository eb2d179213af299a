"""Draw a dot plot: names down the side, and scores with their intervals along one axis."""

from itertools import accumulate

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import Series, show_number
from groundtree.engine.results.dots import Dots
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, centred
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry, draw_marker, series_style
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.drawing.ticks import round_ticks
from groundtree.explorer.views.base import View

_LINE, _TICKS, _GAP, _RIGHT = 13, 18, 8, 12
_NAMES_SHARE = 0.5  # of the width, at most
_TICK_ROOM, _MOST_TICKS = 28, 12


def _ticks(low: float, high: float, most: float) -> list[float]:
    return round_ticks(low, high, (high - low) / min(max(most, 2), _MOST_TICKS))


class DotsView(View[Dots]):
    flows = stretches = True
    natural_width = 380.0

    def __init__(self, result: Dots) -> None:
        super().__init__(result)
        self.caption, names = result.caption, [series.name for series in result.series]
        self.numbers = series_numbers(names, [series.style for series in result.series])
        self.key = [Entry(n, at, "marker") for n, at in zip(names, self.numbers, strict=True) if n]
        values = [y for series in result.series for y in (*series.y, *series.low, *series.high)]
        values += [] if result.mark is None else [result.mark]
        low, high = min(values, default=0), max(values, default=1)
        extra, style = 0.06 * (high - low) or 1, printed_style.get()
        self.range = (style and style.x_range) or (low - extra, high + extra)
        # Series share a line unless an interval could hide another.
        self.spread = 5 if sum(bool(series.low) for series in result.series) > 1 else 0

    def layout(self, width: float, height: float | None) -> QSizeF:
        names = self.result.x_names
        self.names = [fonts.wrap(name, _NAMES_SHARE * width - _GAP, SMALL) for name in names]
        widths = (fonts.width(line, SMALL) for lines in self.names for line in lines)
        left = max(widths, default=0) + _GAP + 2
        self.title = fonts.wrap(self.result.y_label, width - left - _RIGHT, SMALL)
        below, dots = _TICKS + _LINE * len(self.title) + 2, self.spread * len(self.numbers)
        rows = [max(_LINE * len(lines), dots) + 2 for lines in self.names]
        usual = min(12, 40 / max(len(rows), 1) + 1)
        extra = max(0, height - below - sum(rows)) / max(len(rows), 1) if height else usual
        self.edges = list(accumulate((row + extra for row in rows), initial=0.0))
        self.area = QRectF(left, 0, width - left - _RIGHT, self.edges[-1])
        return QSizeF(width, self.edges[-1] + below)

    def _x(self, value: float) -> float:
        low, high = self.range
        share = min(max((value - low) / (high - low), 0), 1)
        return self.area.left() + share * self.area.width()

    def _middle(self, row: int) -> float:
        return (self.edges[row] + self.edges[row + 1]) / 2

    def paint(self, canvas: Canvas, step: int) -> None:
        area, colors = self.area, canvas.colors
        for row, lines in enumerate(self.names):
            if row % 2 == 0:
                top, bottom = self.edges[row : row + 2]
                band = QRectF(0, top, area.right(), bottom - top)
                canvas.box(band, mix(colors.rule, colors.paper, 0.7), radius=0)
            for at, line in enumerate(lines):
                y = self._middle(row) + _LINE * (at - (len(lines) - 1) / 2)
                canvas.text(area.left() - _GAP, y, line, SMALL, align="right")
        self._paint_axis(canvas)
        # The first series is the experiment's own, so it lies on top.
        for place, series in reversed(list(enumerate(self.result.series))):
            self._paint_series(canvas, series, place)

    def _paint_axis(self, canvas: Canvas) -> None:
        area, colors, foot = self.area, canvas.colors, self.area.bottom()
        for tick in _ticks(min(self.range), max(self.range), area.width() / _TICK_ROOM):
            x, text = self._x(tick), f"{round(tick, 9):zg}".replace("-", "−")
            canvas.line([(x, 0), (x, foot)], colors.rule, 0.6)
            canvas.text(x, foot + 10, text, SMALL, canvas.label_color, "center")
        if (mark := self.result.mark) is not None and min(self.range) <= mark <= max(self.range):
            canvas.line([(self._x(mark), 0), (self._x(mark), foot)], colors.soft, 0.9)
        canvas.line([(area.left(), foot), (area.right(), foot)], colors.soft, 0.9)
        canvas.part("x axis", "", QRectF(area.left(), foot, area.width(), _TICKS))
        for at, line in enumerate(self.title):
            y = foot + _TICKS + _LINE * (at + 0.5)
            canvas.text(area.center().x(), y, line, SMALL, canvas.label_color, "center")

    def _paint_series(self, canvas: Canvas, series: Series, place: int) -> None:
        plot, number = self.result, self.numbers[place]
        shift = self.spread * (place - (len(self.numbers) - 1) / 2)
        size = 4 if self.area.height() > 28 * len(self.names) and not self.spread else 3
        for at, (row, value) in enumerate(zip(map(round, series.x), series.y, strict=True)):
            x, y = self._x(value), self._middle(row) + shift
            tip = [series.name, plot.x_names[row], f"{plot.y_label}: {show_number(value)}"]
            if series.low:
                ends = series.low[at], series.high[at]
                tip.append(f"from {show_number(ends[0])} to {show_number(ends[1])}")
                line = [(self._x(end), y) for end in ends]
                canvas.line(line, series_style(canvas, number)[0], 1.3)
            if min(self.range) <= value <= max(self.range):
                link = series.name, row, value
                canvas.spot(centred(x, y, 12, 12), "\n".join(filter(None, tip)), link)
                draw_marker(canvas, x, y, number, size)
