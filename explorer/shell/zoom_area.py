"""Place a view in a scroll area: fit it, zoom it, and keep the present step in sight."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from groundtree.explorer.shell import theme
from groundtree.explorer.shell.fitting import Fitting
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.key_strip import MARGIN, KeyStrip
from groundtree.explorer.views import View

_MARGINS = QSizeF(2 * MARGIN, 2 * MARGIN)


class ZoomArea(QAbstractScrollArea):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__()
        self.shared, self.key = cursor, KeyStrip()  # the panel puts it under the viewport
        self.view: View[Any] | None = None
        self.zoom: float | None = None  # the user's; without one, the view is fitted
        self.scale, self.extent = 1.0, QSizeF()
        self.lettering = 1.0  # the scale of text that keeps its size under a zoom
        self._fittings: dict[tuple[float, ...], Fitting] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.horizontalScrollBar().setSingleStep(22)
        self.verticalScrollBar().setSingleStep(22)
        cursor.stepped.connect(self.follow)
        self.key.resized.connect(self._rearrange)

    @property
    def step(self) -> int:
        return min(self.shared.step, self.view.result.steps) if self.view else 0

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 40)

    def show_view(self, view: View[Any] | None) -> None:
        if not (view and self.view and view.scene and view.scene == self.view.scene):
            self.zoom = None
        self.view, self._fittings = view, {}
        self.key.show_key(None)
        self._rearrange()

    def _rearrange(self) -> None:
        self.arrange()
        self.follow()

    def _fitting(self, view: View[Any]) -> Fitting:
        # The room depends on neither the key nor the scroll bars, or they could change for ever.
        room = QSizeF(self.width(), self.height() + self.key.height()) - _MARGINS
        given = room.width(), room.height(), theme.magnification()
        if given not in self._fittings:
            self._fittings[given] = Fitting(view, room, theme.magnification())
        return self._fittings[given]

    def arrange(self) -> None:
        if not (view := self.view):
            return
        fitting = self._fitting(view)
        self.scale, self.lettering = self.zoom or fitting.scale, fitting.lettering
        self.key.show_key(fitting.key(fitting.scale), fitting.key_scale(fitting.scale))
        whole = fitting.above_key(fitting.scale)
        room = whole / self.scale if view.flows else whole
        self.extent = view.layout(room.width(), room.height())
        if view.flows and self.extent.height() > room.height() + 0.01:
            bar = self.verticalScrollBar().sizeHint().width() / self.scale
            self.extent = view.layout(room.width() - bar, room.height())
        drawn, seen = self.extent * self.scale, self.viewport()
        self.key.is_inline = view.flows and drawn.height() + self.key.height() < whole.height()
        for bar_of, length, shown, most in (
            (self.horizontalScrollBar(), drawn.width(), seen.width(), whole.width()),
            (self.verticalScrollBar(), drawn.height(), seen.height(), whole.height()),
        ):
            bar_of.setRange(0, round(length + 2 * MARGIN - shown) if length > most + 0.5 else 0)
            bar_of.setPageStep(shown)
        self.viewport().update()

    def origin(self) -> QPointF:
        """Return where the view's corner is. A view of fixed shape is centred."""
        spare = (QSizeF(self.viewport().size()) - self.extent * self.scale) / 2
        if self.view and self.view.flows:
            spare = QSizeF()
        return QPointF(
            max(MARGIN, spare.width()) - self.horizontalScrollBar().value(),
            max(MARGIN, spare.height()) - self.verticalScrollBar().value(),
        )

    def follow(self) -> None:
        if self.view and (focus := self.view.focus(self.step)) is not None:
            self._reveal(focus)
        self.viewport().update()

    def _reveal(self, rect: QRectF) -> None:
        """Scroll as little as possible to show this part of the view."""
        corner, size = self.origin() + rect.topLeft() * self.scale, rect.size() * self.scale
        for bar, start, length, room in (
            (self.horizontalScrollBar(), corner.x(), size.width(), self.viewport().width()),
            (self.verticalScrollBar(), corner.y(), size.height(), self.viewport().height()),
        ):
            centring = start + (length - room) / 2
            least = min(start, 0) + max(start + length - room, 0)
            bar.setValue(bar.value() + round(centring if length > room else least))

    def zoom_by(self, factor: float, around: QPointF) -> None:
        held = (around - self.origin()) / self.scale
        if self.view:
            least = 0.6 if self.view.flows else 0.03
            self.zoom = min(max(self.scale * factor, least), self.view.largest_zoom)
        self.arrange()
        self._scroll(self.origin() + held * self.scale - around)

    def fit(self) -> None:
        self.zoom = None
        self.show_view(self.view)

    def _scroll(self, by: QPointF) -> None:
        for bar, distance in (
            (self.horizontalScrollBar(), by.x()),
            (self.verticalScrollBar(), by.y()),
        ):
            bar.setValue(bar.value() + round(distance))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rearrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())
        elif self.verticalScrollBar().maximum() or event.angleDelta().x():
            super().wheelEvent(event)
        else:
            self._scroll(QPointF(-event.angleDelta().y() / 2, 0))
