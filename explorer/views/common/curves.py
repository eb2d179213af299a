"""Draw lines, scatters and bars over a pair of axes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPolygonF, QTransform

from groundtree.engine.results import Curves, Points, Series, show_number
from groundtree.engine.results.curves import Means, Plot
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, centred, ink, pen
from groundtree.explorer.drawing.category_names import LEADING, CategoryNames
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry, Sample, draw_bar, draw_marker, series_style
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.views.base import View

# pyqtgraph takes longer to import than the window takes to open.
lazy from groundtree.explorer.drawing.axes import paint_axes

_MOST_DOTS, _MOST_SPOTS = 40, 2000
Y_TITLE = LEADING + 3  # the width that a title of one line takes

_TOP, _NUMBERS, _NUMBER_ROW = 6, 30, 20
_LEAST_HEIGHT, _MOST_PRINTED_HEIGHT = 50, 260  # of the area that holds the data


def _range(values: Sequence[float], margin: float) -> tuple[float, float]:
    low, high = min(values, default=0), max(values, default=1)
    extra = margin * (high - low) or 0.05 * abs(high) or 1
    return low - extra, high + extra


def _room_for(lines: Sequence[str]) -> int:
    return LEADING * len(lines) + 3 if lines else 0


class PlotView[Kind: Plot](View[Kind]):
    flows = stretches = True
    natural_width, least_width = 360.0, 130.0
    has_lines = has_means = False
    # Among small multiples, only the outer plots repeat what all share.
    labels_x = labels_y = True

    def __init__(self, result: Kind) -> None:
        super().__init__(result)
        self.caption = result.caption
        numbers = series_numbers([s.name for s in result.series], [s.style for s in result.series])
        self.drawn = [replace(s, style=n) for s, n in zip(result.series, numbers, strict=True)]
        sample: Sample = "line" if self.has_lines else "bar" if result.x_names else "marker"
        is_marked = self.has_lines and all(len(s.x) <= _MOST_DOTS for s in result.series)
        sample = "marked line" if self.has_means or is_marked else sample
        self.key = list(dict.fromkeys(Entry(s.name, s.style, sample) for s in self.drawn if s.name))
        heights = [y for s in result.series for y in (*s.y, *s.low, *s.high)]
        xs = {x for series in result.series for x in series.x}
        self.x_range, self.counts = _range(list(xs), 0.03), all(x % 1 == 0 for x in xs)
        spanned = result.spanned if isinstance(result, Means) else ()
        self.y_range = _range(spanned or heights, 0.06)
        if count := len(result.x_names):
            self.x_range = -0.5, count - 0.5
            widest = max(fonts.widest_word(name, SMALL) for name in result.x_names)
            self.natural_width = min(max(360.0, 60 + max(widest + 6, 58) * count), 720.0)
            self.least_width = max(self.least_width, 60 + LEADING * count)
        if sample == "bar":  # a bar's length means nothing unless it starts from zero
            low, high = _range([0, *heights], 0.06)
            self.y_range = low if min(heights, default=0) < 0 else 0, high
        if style := printed_style.get():
            self.y_range = style.y_range or self.y_range
            self.x_range = self.x_range if count else style.x_range or self.x_range

    def frame_height(self, width: float) -> float:
        """Lay out the labels under the plot, and return the height of all but the data's area."""
        plot, self.right = self.result, 2 if self.result.x_names else 14
        left = _NUMBERS + Y_TITLE * self.labels_y
        self.names = CategoryNames(plot.x_names, width - left - self.right, _NUMBERS)
        self.x_title = fonts.wrap(plot.x_label, width - left, SMALL) if self.labels_x else []
        names = self.names.height if self.labels_x else _TOP
        self.below = _room_for(self.x_title) + (names if plot.x_names else 0)
        return _TOP + self.below + (0 if plot.x_names else _NUMBER_ROW)

    def layout(self, width: float, height: float | None) -> QSizeF:
        frame = self.frame_height(width)
        usual = min(max(0.52 * width, 110), _MOST_PRINTED_HEIGHT)
        data = max(height - frame if height else usual, _LEAST_HEIGHT)
        self.y_title = fonts.wrap(self.result.y_label, data + _TOP, SMALL) if self.labels_y else []
        self.size = QSizeF(int(width), int(data + frame))
        return self.size

    def _paint_labels(self, canvas: Canvas, area: QRectF) -> None:
        color, (width, height) = canvas.label_color, self.size.toTuple()
        canvas.part("y axis", "", QRectF(0, area.top(), area.left(), area.height()))
        if not self.result.x_names:
            canvas.part("x axis", "", QRectF(area.left(), area.bottom(), area.width(), _NUMBER_ROW))
        elif self.labels_x:
            self.names.paint(canvas, area)
        for row, line in enumerate(reversed(self.x_title)):
            half = fonts.width(line, SMALL) / 2
            x, y = min(area.center().x(), width - half), height - (row + 0.5) * LEADING - 1
            canvas.text(x, y, line, SMALL, color, "center")
        for row, line in enumerate(self.y_title):
            y = max(area.center().y(), fonts.width(line, SMALL) / 2)
            canvas.text_upwards((row + 0.5) * LEADING, y, line, SMALL, color)

    def paint(self, canvas: Canvas, step: int) -> None:
        plot, lines = self.result, []
        for series in self.drawn if self.has_lines else ():
            color, dashes = series_style(canvas, series.style)
            lines.append((series.x, series.y, pen(color, 1.6, dashes)))
        rect = QRectF(QPointF(), self.size)
        rect.adjust(_room_for(self.y_title), _TOP, -self.right, -self.below)
        ranges = self.x_range, self.y_range
        to_view = paint_axes(
            canvas, rect, ranges, lines, x_ticks=not plot.x_names, x_counts=self.counts
        )
        area = to_view.mapRect(QRectF(*map(QPointF, self.x_range, self.y_range, strict=True)))
        self._paint_labels(canvas, area)
        if plot.mark is not None and not canvas.printing:
            x = to_view.map(QPointF(plot.mark, 0)).x()
            canvas.line([(x, area.top()), (x, area.bottom())], canvas.colors.faint, 1, DASHED)
        canvas.painter.save()
        if (style := printed_style.get()) and (style.x_range or style.y_range):
            canvas.painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        self.paint_series(canvas, to_view)
        canvas.painter.restore()

    @abstractmethod
    def paint_series(self, canvas: Canvas, to_view: QTransform) -> None: ...

    def spot(self, canvas: Canvas, rect: QRectF, series: Series, index: int) -> bool:
        plot, x = self.result, series.x[index]
        x_text = plot.x_names[round(x)] if plot.x_names else f"{x:g}"
        lines = [series.name, *series.names[index : index + 1], f"{plot.x_label or 'x'}: {x_text}"]
        lines.append(f"{plot.y_label}: {show_number(series.y[index])}")
        if series.low:
            lines.append(
                f"from {show_number(series.low[index])} to {show_number(series.high[index])}"
            )
        canvas.part("series", series.name, rect)
        return canvas.spot(rect, "\n".join(filter(None, lines)), (series.name, x, series.y[index]))


class CurvesView(PlotView[Curves]):
    has_lines = True

    def paint_series(self, canvas: Canvas, to_view: QTransform) -> None:
        for series in self.drawn:
            if series.low:
                edge = zip(series.x + series.x[::-1], series.low + series.high[::-1], strict=True)
                tint = ink(series_style(canvas, series.style)[0])
                tint.setAlphaF(0.16)
                canvas.painter.setPen(QColor("transparent"))
                canvas.painter.setBrush(tint)
                canvas.painter.drawPolygon(to_view.map(QPolygonF([QPointF(*p) for p in edge])))
            for index in range(0, len(series.x), max(1, len(series.x) // 100)):
                point = to_view.map(QPointF(series.x[index], series.y[index]))
                is_lit = self.spot(canvas, centred(point.x(), point.y(), 12, 12), series, index)
                if is_lit or len(series.x) <= _MOST_DOTS:
                    draw_marker(canvas, point.x(), point.y(), series.style)


class PointsView(PlotView[Points]):
    def paint_series(self, canvas: Canvas, to_view: QTransform) -> None:
        for number, series in enumerate(self.drawn):
            for index, (x, y) in enumerate(zip(series.x, series.y, strict=True)):
                if self.result.x_names:
                    self._paint_bar(canvas, to_view, number, index)
                    continue
                point = to_view.map(QPointF(x, y))
                if len(series.x) <= _MOST_SPOTS:
                    self.spot(canvas, centred(point.x(), point.y(), 9, 9), series, index)
                size = 2.6 if len(series.x) <= 5 * _MOST_DOTS else 1.4
                draw_marker(canvas, point.x(), point.y(), series.style, size)

    def _paint_bar(self, canvas: Canvas, to_view: QTransform, number: int, index: int) -> None:
        series, width = self.drawn[number], 0.76 / len(self.result.series)
        left = series.x[index] - 0.38 + number * width
        bar = to_view.mapRect(QRectF(left, 0, width, series.y[index]).normalized())
        self.spot(canvas, bar.adjusted(0, -6, 0, 0), series, index)
        draw_bar(canvas, bar.adjusted(0.7, 0, -0.7, 0), series.style)
        if series.low:
            ends = (to_view.map(QPointF(0, y[index])).y() for y in (series.low, series.high))
            canvas.line([(bar.center().x(), y) for y in ends], canvas.colors.ink, 1.2)


class MeansView(PlotView[Means]):
    has_means = True

    def paint_series(self, canvas: Canvas, to_view: QTransform) -> None:
        spacing = min(8, 0.5 * to_view.m11() / max(len(self.drawn), 1))  # no bar hides another
        for number, series in enumerate(self.drawn):
            color, dashes = series_style(canvas, series.style)
            shift = (number - (len(self.drawn) - 1) / 2) * spacing
            xs = [to_view.map(QPointF(x, 0)).x() + shift for x in series.x]
            ys, lows, highs = (
                [to_view.map(QPointF(0, y)).y() for y in values]
                for values in (series.y, series.low or series.y, series.high or series.y)
            )
            for index, (x, y) in enumerate(zip(xs, ys, strict=True)):
                self.spot(canvas, centred(x, y, 12, 12), series, index)
            canvas.line(zip(xs, ys, strict=True), color, 1.3, dashes)
            for x, y, low, high in zip(xs, ys, lows, highs, strict=True):
                canvas.line([(x, low), (x, high)], color, 1.2)
                for end in (low, high) if low != high else ():
                    canvas.line([(x - 2.5, end), (x + 2.5, end)], color, 1.2)
                draw_marker(canvas, x, y, series.style, 3)
