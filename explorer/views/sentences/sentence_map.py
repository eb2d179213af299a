"""The view of a map of sentences. Zooming spreads the points; marks and text keep their size."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from groundtree.engine.labs.sentences.results import SentenceMap
from groundtree.engine.results.requests import Request
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, Spot, centred, pen
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Entry, draw_marker
from groundtree.explorer.drawing.parts import leading, mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.sentences.map_labels import LabelPlacer, label_lines

_MARGIN, _REACH = 14.0, 7.0
_ON_PAPER, _SHAPE = 480.0, 0.75  # its natural width, and its height as a share of its width
# With more lines than these, typed sentences are numbered on a printed map and listed under it.
_MOST_LINES, _MOST_EACH = 9, 3
_FEW, _SOME, _MANY = 60, 600, 4000  # points in sight: few are all named, and many are plain pixels
_MOST_NAMED = 14  # of those that a search finds
_MOST_STRETCH = 1.7

Rows = NDArray[np.int64]


class SentenceMapView(View[SentenceMap]):
    largest_zoom, stretches = 60.0, True

    def __init__(self, result: SentenceMap) -> None:
        super().__init__(result)
        self.caption, self.scene = result.caption, result.identity
        self.members = [np.flatnonzero(result.groups == n) for n in range(len(result.labels) or 1)]
        self.medians = np.array([np.median(result.points[rows], 0) for rows in self.members])
        self.low = result.points.min(0)
        self.extent = np.maximum(result.points.max(0) - self.low, 1e-6)
        if (style := printed_style.get()) and style.palette == "greyscale":
            self.key = [Entry(name, number, "marker") for name, number in self.series.items()]
        typed = result.texts[result.count :] if style else ()
        lines = [len(label_lines(text, SMALL_BOLD, is_whole=True)) for text in typed]
        self.listed = typed if sum(lines) > _MOST_LINES or max([0, *lines]) > _MOST_EACH else ()

    @property
    def series(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.result.labels)}

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The axes have no units, so one may be stretched somewhat to fill the panel."""
        width = _ON_PAPER if width == np.inf else width
        self.size = size = QSizeF(width, height or _SHAPE * min(width, _ON_PAPER))
        self.legend = [
            ("" if at else str(number), line)
            for number, text in enumerate(self.listed, 1)
            for at, line in enumerate(fonts.wrap(text, width - 2 * _MARGIN, SMALL))
        ]
        room = np.maximum(np.array(size.toTuple()) - 2 * _MARGIN, 1)
        scales = np.minimum(room / self.extent, _MOST_STRETCH * (room / self.extent).min())
        corner = _MARGIN + (room - scales * self.extent) / 2
        self.points, self.centres = (
            (corner + (points - self.low) * scales).astype(np.float32)
            for points in (self.result.points, self.medians)
        )
        return size + QSizeF(0, leading(SMALL) * len(self.legend))

    def _spot(self, n: int, zoom: float) -> Spot:
        result, (x, y) = self.result, self.points[n].tolist()
        text, rect = result.texts[n], centred(x, y, 2 * _REACH / zoom, 2 * _REACH / zoom)
        if n >= result.count:
            return Spot(rect, text, ("sentence", text))
        label = f"\n{result.labels[result.groups[n]]}" if result.labels else ""
        ask = Request("inspect it", text.replace("|", "/"))
        return Spot(rect, f"{text}{label}\nClick: {ask.title}", ("sentence", text), action=ask)

    def spots_near(self, point: QPointF, zoom: float, count: int) -> list[Spot]:
        gaps = np.abs(self.points - np.array(point.toTuple(), np.float32))
        gaps = np.maximum(gaps[:, 0], gaps[:, 1])
        nearest = np.argpartition(gaps, min(count, len(gaps)) - 1)[:count]
        return [self._spot(n, zoom) for n in nearest.tolist()]

    def paint(self, canvas: Canvas, step: int) -> None:
        result, zoom, painter = self.result, canvas.zoom, canvas.painter
        seen = QRectF(QPointF(), self.size) if canvas.printing else canvas.visible
        area = QRectF(seen.topLeft() * zoom, seen.size() * zoom)
        x, y = np.ascontiguousarray(self.points.T * np.float32(zoom))
        visible = (x > area.left()) & (x < area.right()) & (y > area.top()) & (y < area.bottom())
        count = int(visible.sum())

        def dots(rows: Rows, color: str, size: float, opacity: float = 1) -> None:
            rows, stroke = rows[visible[rows]], pen(color, size)
            stroke.setCapStyle(Qt.PenCapStyle.RoundCap if size > 2 else Qt.PenCapStyle.SquareCap)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, size > 2)
            painter.setPen(stroke)
            painter.setOpacity(opacity)
            painter.drawPointsNp(x[rows], y[rows])
            painter.setOpacity(1)

        painter.save()
        painter.scale(1 / zoom, 1 / zoom)
        size = (4 if canvas.printing else 5) if count <= _SOME else 3 if count <= _MANY else 1
        for group, rows in enumerate(self.members):
            color = canvas.colors.category(group) if result.labels else canvas.colors.accent
            if canvas.colors.is_grey and count <= _SOME:  # shapes tell similar greys apart
                for n in rows.tolist():
                    draw_marker(canvas, float(x[n]), float(y[n]), group, size / 2)
            else:
                dots(rows, color, size, 0.25 if len(result.found) else 0.75)
        dots(result.found, canvas.colors.ink, size + (len(result.found) <= _MANY))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        named = result.found[visible[result.found]][:_MOST_NAMED]
        others = named if count > _FEW else np.flatnonzero(visible)
        self._paint_marks(canvas, LabelPlacer(canvas, area), others.tolist())
        painter.restore()
        for row, (number, line) in enumerate(self.legend):
            middle = self.size.height() + (row + 0.5) * leading(SMALL)
            canvas.text(2 * _MARGIN - 6, middle, number, SMALL_BOLD, align="right")
            canvas.text(2 * _MARGIN, middle, line, SMALL)

    def _paint_marks(self, canvas: Canvas, labels: LabelPlacer, others: list[int]) -> None:
        result, colors = self.result, canvas.colors
        typed = range(result.count, len(result.texts))
        lit = [n for n in (*typed, *result.near) if ("sentence", result.texts[n]) in canvas.lit]
        if texts := [link[1] for link in canvas.lit if isinstance(link, tuple) and link[1:]]:
            lit = lit or [result.texts.index(text) for text in texts if text in result.texts]
        places: dict[int, Point] = {
            n: (self.points[n] * canvas.zoom).tolist()
            for n in (*typed, *result.near, *lit, *others)
        }
        for n in result.near:
            labels.taken.append(rect := centred(*places[n], 9, 9))
            canvas.box(rect, edge=colors.ink, radius=4.5)
        for n in typed:
            labels.taken.append(rect := centred(*places[n], 8, 8))
            canvas.box(rect, colors.ink, colors.paper, radius=0)
        for n in lit:
            canvas.box(centred(*places[n], 13, 13), colors.lit, colors.ink, radius=6.5)
        for n in dict.fromkeys((*lit, *typed)):
            name = str(n - result.count + 1) if self.listed else result.texts[n]
            labels.put(*places[n], name, SMALL_BOLD, colors.ink, 6)
        for group, name in enumerate(result.labels):
            x, y = (self.centres[group] * canvas.zoom).tolist()
            color = mix(colors.category(group), colors.ink, 0.3)
            labels.put(x, y, name, SMALL_BOLD, color, 0)
        for n in (n for n in others if n < result.count and n not in lit):
            labels.put(*places[n], result.texts[n], SMALL, colors.soft, 5)
