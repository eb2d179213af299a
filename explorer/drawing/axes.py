"""Paint a pyqtgraph plot into any canvas, at any resolution."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QTransform

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Align, Canvas
from groundtree.explorer.drawing.fonts import SMALL

_TICK_GAP, _TICK_ROW, _OVERHANG = 7, 20, 16

Range = tuple[float, float]


class _Axis(pg.AxisItem):  # type: ignore[misc]
    canvas: Canvas
    counts = False  # if so, ticks stand at whole numbers only

    def boundingRect(self) -> QRectF:
        """Widen the bounds, as pyqtgraph leaves out the end labels that reach beyond them."""
        rect: QRectF = super().boundingRect()
        return rect.adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)
        return [(max(gap // 1, 1) if self.counts else gap, start) for gap, start in levels]

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Paint directly. pyqtgraph's cached picture has the wrong size on other devices."""
        painter.setFont(fonts.font(SMALL))
        (_, start, end), ticks, labels = self.generateDrawSpecs(painter)
        colors = self.canvas.colors
        for _, near, far in ticks:
            self.canvas.line([near.toTuple(), far.toTuple()], colors.rule, 0.6)
        self.canvas.line([start.toTuple(), end.toTuple()], colors.soft, 0.9)
        for rect, _, text in labels:
            x = rect.right() if self.orientation == "left" else rect.center().x()
            align: Align = "right" if self.orientation == "left" else "center"
            y = rect.center().y() + (3 if self.orientation == "bottom" else 0)
            self.canvas.text(x, y, text.replace("-", "−"), SMALL, self.canvas.label_color, align)


class _Curve(pg.PlotCurveItem):  # type: ignore[misc]
    stroke: QPen

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Stroke in the view's units, as cosmetic pens would not scale with the page."""
        to_view = self.sceneTransform()
        painter.setTransform(to_view.inverted()[0], combine=True)
        painter.strokePath(to_view.map(self.getPath()), self.stroke)


@cache
def _plot() -> Any:
    """Return the hidden plot that all views share, as making one takes longer than a frame."""
    axes = {side: _Axis(side, maxTickLength=0) for side in ("left", "bottom")}
    plot = pg.PlotWidget(background=None, axisItems=axes, enableMenu=False)
    plot.hideButtons()
    plot.showGrid(x=True, y=True)
    for axis in axes.values():
        axis.setStyle(maxTickLevel=0, hideOverlappingLabels=False)
        axis.enableAutoSIPrefix(False)
        axis.setZValue(-1000)  # the grid lies under the curves
        axis.setTickDensity(1.3)
    return plot


def _room_for_ticks(axis: _Axis, span: Range, height: float) -> int:
    spacing, values = axis.tickValues(*span, height)[0]
    widths = (fonts.width(text, SMALL) for text in axis.tickStrings(values, 1, spacing))
    return round(max(widths, default=0)) + _TICK_GAP + 2


def paint_axes(
    canvas: Canvas,
    rect: QRectF,
    ranges: tuple[Range, Range],
    curves: Sequence[tuple[Sequence[float], Sequence[float], QPen]] = (),
    *,
    x_ticks: bool = True,
    x_counts: bool = False,
) -> QTransform:
    """Paint axes, their numbers and curves in `rect`. The transform maps (x, y) to the view."""
    plot, rect = _plot(), QRectF(rect.toRect())
    left, bottom = map(plot.getAxis, ("left", "bottom"))
    plot.clear()
    for axis in (left, bottom):
        axis.canvas = canvas
        axis.setStyle(tickFont=fonts.font(SMALL))
    below = _TICK_ROW if x_ticks else 1
    bottom.counts = x_counts
    bottom.setHeight(below)
    bottom.setTicks(None if x_ticks else [[]])
    left.setWidth(_room_for_ticks(left, ranges[1], rect.height() - below))
    # The margins let the numbers at the ends of the axes reach beyond the rectangle.
    plot.plotItem.layout.setContentsMargins(*[_OVERHANG] * 4)
    whole = rect.adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)
    plot.resize(whole.size().toSize())
    plot.resizeEvent(None)  # a hidden widget is sent none
    plot.plotItem.layout.activate()
    for x, y, stroke in curves:
        plot.addItem(curve := _Curve(list(x), list(y)))
        curve.stroke = stroke
    plot.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
    plot.scene().prepareForPaint()
    plot.scene().render(canvas.painter, whole, QRectF(QPointF(), whole.size()))
    to_scene: QTransform = plot.getViewBox().childGroup.sceneTransform()
    return to_scene * QTransform.fromTranslate(whole.left(), whole.top())
