"""Show a view's caption and legend, which stay in place while the view scrolls."""

import math

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.shell import theme

MARGIN = 6


class KeyStrip(QWidget):
    resized = Signal()
    is_inline = False  # the viewport paints it, right under a view that leaves room

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.resize(0, 0)
        self.show_key(None)

    def show_key(self, key: Key | None, scale: float = 1) -> None:
        """Ask for the height. Taking it at once would count it twice, here and in the viewport."""
        self.key, self.scale = key, scale
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, math.ceil(self.key.height * self.scale) if self.key else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().height() != event.oldSize().height():
            self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_inline:
            self.paint_on(self, 0)

    def paint_on(self, widget: QWidget, top: float) -> None:
        if self.key:
            with QPainter(widget) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(MARGIN, top)
                painter.scale(self.scale, self.scale)
                self.key.paint(Canvas(painter, theme.colors(), QRectF(self.rect())))
