"""Draw reading times over surprisal along a text, and the line that is fitted between them."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPolygonF, QTransform

from groundtree.engine.results import Series
from groundtree.engine.results.reading import FittedLines, TimesAlongText
from groundtree.engine.results.style import Range
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, centred, ink
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry, draw_marker, series_style
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.curves import PlotView
from groundtree.explorer.views.syntax.surprisal_plot import Plot, tick_text, ticks
from groundtree.explorer.views.syntax.word_axis import Band, Word, WordAxis

_TITLES = "time (ms)", "surprisal (bits)"
_AXIS_TITLE, _OVER_PLOT, _BETWEEN_BANDS, _SCROLL_BAR = 24.0, 9.0, 8.0, 14.0
_PRINTED_PLOT, _LOWEST_PLOT = 84.0, 56.0


def _paint_band(canvas: Canvas, low: Sequence[Point], high: Sequence[Point], color: str) -> None:
    tint = ink(color)
    tint.setAlphaF(0.16)
    canvas.painter.setPen(Qt.PenStyle.NoPen)
    canvas.painter.setBrush(tint)
    canvas.painter.drawPolygon(QPolygonF([QPointF(*point) for point in (*low, *high[::-1])]))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)


def _by_column(series: Series, values: Sequence[float]) -> dict[int, float]:
    return dict(zip(map(round, series.x), values, strict=True))


class TimesAlongTextView(View[TimesAlongText]):
    flows = stretches = True

    def __init__(self, result: TimesAlongText) -> None:
        super().__init__(result)
        times, surprisals, self.caption = result.times, result.surprisals, result.caption
        names = [own.name for own in surprisals]
        self.numbers = series_numbers(names, [own.style for own in surprisals])
        self.key = [Entry(n, at, "marked line") for n, at in zip(names, self.numbers, strict=True)]
        heights = *times.y, *times.low, *times.high
        low, high = max(min(heights, default=0), 0), max(heights, default=1)
        extra, bits = 0.06 * (high - low) or 1, [y for own in surprisals for y in own.y]
        self.limits: tuple[Range, Range] = (low - extra, high + extra), (0, 1.06 * max([1, *bits]))
        labels = (tick_text(tick) for limits in self.limits for tick in ticks(limits, 1000))
        left = _AXIS_TITLE + max(fonts.width(label, SMALL) for label in labels)
        self.axis = WordAxis([dict(enumerate(map(Word, result.words)))], left)
        self.least_width = self.axis.least_width
        self.natural_width = max(self.axis.level_width + 3 * len(result.words), 300)

    def layout(self, width: float, height: float | None) -> QSizeF:
        bands = self.axis.bands(width)
        right, plot = max(width, bands[0].edges[-1]), _PRINTED_PLOT
        if height:
            height -= sum(band.height + _BETWEEN_BANDS for band in bands) - _BETWEEN_BANDS
            plot = (height - _SCROLL_BAR * (right > width + 0.5)) / (2 * len(bands)) - _OVER_PLOT
        # A title is not broken, so a plot is at least as tall as its title is long.
        longest = max(fonts.width(title, SMALL) for title in _TITLES)
        self.pitch = max(_OVER_PLOT + max(plot, _LOWEST_PLOT), longest + 6)
        self.bands: list[tuple[Band, float]] = []  # with their tops
        top = 0.0
        for band in bands:
            self.bands.append((band, top))
            top += 2 * self.pitch + band.height + _BETWEEN_BANDS
        return QSizeF(right, top - _BETWEEN_BANDS)

    def _tooltip(self, column: int) -> str:
        result = self.result
        lines = [f"“{result.words[column]}”, word {result.positions[column]}"]
        for own in (result.times, *result.surprisals):
            if (value := _by_column(own, own.y).get(column)) is not None:
                amount = f"{value:.0f} ms" if own is result.times else f"{value:.2f} bits"
                lines.append(f"{own.name}: {amount}")
        return "\n".join(lines)

    def paint(self, canvas: Canvas, step: int) -> None:
        for band, top in self.bands:
            for column in band.columns:
                strip = band.strip(column, top, 2 * self.pitch)
                canvas.spot(strip, self._tooltip(column), ("timed word", column))
            left, right, plots = band.edges[0], band.edges[-1], []
            for number, (title, limits) in enumerate(zip(_TITLES, self.limits, strict=True)):
                cell = QRectF(left, top + number * self.pitch, right - left, self.pitch)
                plots.append(Plot(canvas, band, cell.adjusted(0, _OVER_PLOT, 0, -2), limits))
                plots[-1].paint_axes()
                canvas.text_upwards(6, cell.center().y() + 3, title, SMALL, canvas.label_color)
            self._paint_times(plots[0])
            for own, number in zip(self.result.surprisals, self.numbers, strict=True):
                plots[1].paint_line(_by_column(own, own.y), number, own.name)
            band.paint(canvas, top + 2 * self.pitch)

    def _paint_times(self, plot: Plot) -> None:
        times, area, (bottom, top) = self.result.times, plot.area, plot.limits

        def edge(values: Sequence[float]) -> list[Point]:
            return [
                (plot.band.x(at), area.bottom() - area.height() * (y - bottom) / (top - bottom))
                for at, value in _by_column(times, values).items()
                if at in plot.band.columns
                for y in [max(value, bottom)]
            ]

        if times.low:
            _paint_band(plot.canvas, edge(times.low), edge(times.high), plot.canvas.colors.soft)
        plot.paint_line(_by_column(times, times.y), None)


class FittedLinesView(PlotView[FittedLines]):
    def __init__(self, result: FittedLines) -> None:
        super().__init__(result)
        self.key = [entry._replace(sample="marked line") for entry in self.key]

    def paint_series(self, canvas: Canvas, to_view: QTransform) -> None:
        def points(series: Series, values: Sequence[float]) -> list[Point]:
            return [to_view.map(QPointF(*p)).toTuple() for p in zip(series.x, values, strict=True)]

        for series in sorted(self.drawn, key=lambda own: not own.low):  # the data lie on top
            color, dashes = series_style(canvas, series.style)
            if series is self.drawn[0]:  # several bands would muddy each other
                _paint_band(canvas, points(series, series.low), points(series, series.high), color)
            if series.low:
                canvas.line(points(series, series.y), color, 1.6, dashes)
                continue
            for index, point in enumerate(points(series, series.y)):
                self.spot(canvas, centred(*point, 9, 9), series, index)
                draw_marker(canvas, *point, series.style, 2.6)
