"""Lines over a pair of axes."""

from PySide6.QtCore import QPointF, QSizeF

from groundtree.engine.results import Curves, show_number
from groundtree.explorer.drawing.canvas import DASHED, Canvas, centred, pen
from groundtree.explorer.drawing.key import Entry, series_style
from groundtree.explorer.views.base import View

_MOST_DOTS = 40


def _range(values: list[float], margin: float) -> tuple[float, float]:
    low, high = min(values, default=0), max(values, default=1)
    extra = margin * (high - low) or 0.05 * abs(high) or 1
    return low - extra, high + extra


class CurvesView(View[Curves]):
    flows, natural_width = True, 360.0

    def __init__(self, result: Curves) -> None:
        super().__init__(result)
        self.key = [Entry(series.name, series.style) for series in result.series]

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.size = QSizeF(int(width), int(height or min(0.62 * width, 340)))
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        # pyqtgraph takes longer to import than the window takes to open.
        from groundtree.explorer.drawing.axes import paint_axes

        curves = self.result
        styles = [series_style(canvas, series.style) for series in curves.series]
        x_range = _range([x for series in curves.series for x in series.x], 0.02)
        y_range = _range([y for series in curves.series for y in series.y], 0.06)
        lines = [
            (series.x, series.y, pen(color, 1.6, dashes))
            for series, (color, dashes) in zip(curves.series, styles, strict=True)
        ]
        titles = curves.x_label, curves.y_label
        to_view = paint_axes(canvas, self.size, titles, (x_range, y_range), lines)
        if curves.mark is not None and not canvas.printing:
            ends = (to_view.map(QPointF(curves.mark, y)) for y in y_range)
            canvas.line([(end.x(), end.y()) for end in ends], canvas.colors.faint, 1, DASHED)
        for series, (color, _) in zip(curves.series, styles, strict=True):
            stride = max(1, len(series.x) // 100)
            for x, y in zip(series.x[::stride], series.y[::stride], strict=True):
                at = to_view.map(QPointF(x, y))
                tip = f"{series.name}\n{titles[0]}: {x:g}\n{titles[1]}: {show_number(y)}"
                is_lit = canvas.spot(centred(at.x(), at.y(), 12, 12), tip, (series.name, x))
                if is_lit or len(series.x) <= _MOST_DOTS:
                    canvas.dot((at.x(), at.y()), 2.4, color)
