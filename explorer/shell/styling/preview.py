"""Show a page as it will be printed, and say which part of it the pointer is on."""

import math
import re

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from groundtree.explorer.drawing.canvas import Part, pen
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.export.page import Page

_MOST_PIXELS = 16_000_000
_REACH = 2  # points around a part that count as on it
_FIRST = "node", "text", "series", "y axis", "x axis", "panel"  # where several parts overlap
_NUMBER = re.compile(r"[−\d.,e+]+")

Pointed = tuple[str, Part]  # with its panel's letter


def _bounds(part: Part) -> QRectF:
    return part.outline.boundingRect().adjusted(-_REACH, -_REACH, _REACH, _REACH)


class Preview(QWidget):
    clicked = Signal(str, object)  # a panel's letter and a Part
    right_clicked = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.page: Page | None = None
        self.per_point, self._picture = 1.0, QImage()
        self._parts: dict[str, list[Part]] = {}
        self._pointed: Pointed | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Preview")

    def show_page(self, page: Page | None, per_point: float = 1, step: int | None = None) -> None:
        """Paint the page once, so that following the pointer costs nothing."""
        self.page, self._pointed, self._parts = page, None, {}
        if not page:
            self.setFixedSize(QSize(0, 0))
            return
        density, area = self.devicePixelRatioF(), page.size.width() * page.size.height()
        self.per_point = min(per_point, math.sqrt(_MOST_PIXELS / area) / density)
        size = (page.size * self.per_point * density).toSize().expandedTo(QSize(1, 1))
        self._picture = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        self._picture.fill(LIGHT.paper)
        with QPainter(self._picture) as painter:
            page.paint(painter, self.per_point * density, step)
        self._picture.setDevicePixelRatio(density)
        self._parts = page.parts if step is None else page.parts_at(step)
        self.setFixedSize((page.size * self.per_point).toSize())
        self.update()

    def rect_of(self, part: Part) -> QRect:
        bounds = _bounds(part)
        return QRectF(bounds.topLeft() * self.per_point, bounds.size() * self.per_point).toRect()

    def parts_at(self, position: QPointF) -> list[Pointed]:
        point = position / self.per_point
        found = [
            (letter, part)
            for letter, parts in self._parts.items()
            for part in parts
            if _bounds(part).contains(point)
        ]
        if any(part.kind.endswith("axis") for _, part in found):  # its numbers are the axis
            found = [(at, part) for at, part in found if not _NUMBER.fullmatch(part.text)]

        def rank(pointed: Pointed) -> tuple[int, float]:
            part = pointed[1]
            return _FIRST.index(part.kind), (_bounds(part).center() - point).manhattanLength()

        return sorted(found, key=rank)

    def _point(self, pointed: Pointed | None) -> None:
        pointed = None if pointed and pointed[1].kind == "panel" else pointed
        if pointed != self._pointed:
            self._pointed = pointed
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if pointed else shapes.ArrowCursor)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(next(iter(self.parts_at(event.position())), None))

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if found := self.parts_at(event.position()):
            is_right = event.button() == Qt.MouseButton.RightButton
            (self.right_clicked if is_right else self.clicked).emit(*found[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._picture)
            if self._pointed:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(pen(LIGHT.accent, 1.2))
                painter.drawRoundedRect(self.rect_of(self._pointed[1]), 3, 3)
