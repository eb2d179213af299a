"""The widget that shows a view: it scrolls, zooms, follows the timeline and answers the pointer."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QMenu, QWidget

from groundtree.explorer.drawing.canvas import Canvas, Menu, Spot
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.views import View

_MARGIN = 6
_LARGEST_FIT, _SMALLEST_FIT = 1.6, 0.66
_READABLE = 0.9  # the zoom at which a view too large to fit is scrolled through
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}
_TIMELINE_KEYS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End


class Stage(QAbstractScrollArea):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__()
        self.shared = cursor
        self.view: View[Any] | None = None
        self.spots: list[Spot] = []
        self.zoom: float | None = None  # the user's; without one, the view is fitted
        self.scale, self.extent = 1.0, QSizeF()
        self._pressed_at = self._dragged_to = QPointF()
        self._held: Spot | None = None  # what is being dragged
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.horizontalScrollBar().setSingleStep(22)
        self.verticalScrollBar().setSingleStep(22)
        cursor.stepped.connect(self.follow)
        cursor.pointed.connect(self.viewport().update)

    @property
    def step(self) -> int:
        return min(self.shared.step, self.view.result.steps) if self.view else 0

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 40)

    def show_view(self, view: View[Any] | None) -> None:
        if not (view and self.view and view.scene and view.scene == self.view.scene):
            self.zoom = None
        self.view, self.spots, self._held = view, [], None
        self.arrange()
        self.follow()

    def arrange(self) -> None:
        if not self.view:
            return
        # The room never depends on the scroll bars, or they could come and go for ever.
        room = QSizeF(self.size()) - QSizeF(2 * _MARGIN, 2 * _MARGIN)
        if self.view.flows:
            self.scale = self.zoom or theme.magnification()
            room /= self.scale
            self.extent = self.view.layout(room.width(), max(room.height(), 1))
            if self.extent.height() > room.height():
                bar = self.verticalScrollBar().sizeHint().width() / self.scale
                self.extent = self.view.layout(room.width() - bar, max(room.height(), 1))
        else:
            self.extent = self.view.layout(room.width(), room.height())
            fit = min(room.width() / self.extent.width(), room.height() / self.extent.height())
            largest = _LARGEST_FIT * theme.magnification()
            self.scale = self.zoom or (min(fit, largest) if fit >= _SMALLEST_FIT else _READABLE)
        full, seen = self.extent * self.scale + QSizeF(2 * _MARGIN, 2 * _MARGIN), self.viewport()
        for bar_of, length, shown, most in (
            (self.horizontalScrollBar(), full.width(), seen.width(), self.width()),
            (self.verticalScrollBar(), full.height(), seen.height(), self.height()),
        ):
            bar_of.setRange(0, round(length - shown) if length > most + 0.5 else 0)
            bar_of.setPageStep(shown)
        self.viewport().update()

    def origin(self) -> QPointF:
        """Where the view's corner is. A view of fixed shape is centred."""
        spare = (QSizeF(self.viewport().size()) - self.extent * self.scale) / 2
        if self.view and self.view.flows:
            spare = QSizeF()
        return QPointF(
            max(_MARGIN, spare.width()) - self.horizontalScrollBar().value(),
            max(_MARGIN, spare.height()) - self.verticalScrollBar().value(),
        )

    def follow(self) -> None:
        """Scroll as little as possible to show what happens at this step."""
        if self.view and (focus := self.view.focus(self.step)) is not None:
            corner, size = self.origin() + focus.topLeft() * self.scale, focus.size() * self.scale
            for bar, start, length, room in (
                (self.horizontalScrollBar(), corner.x(), size.width(), self.viewport().width()),
                (self.verticalScrollBar(), corner.y(), size.height(), self.viewport().height()),
            ):
                centring = start + (length - room) / 2
                least = min(start, 0) + max(start + length - room, 0)
                bar.setValue(bar.value() + round(centring if length > room else least))
        self.viewport().update()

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

    def spot_at(self, position: QPointF) -> Spot | None:
        point = (position - self.origin()) / self.scale
        marked = next((spot for spot in reversed(self.spots) if spot.rect.contains(point)), None)
        return marked or (self.view.spot_near(point, self.scale) if self.view else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self.follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.view:
            return
        origin = self.origin()
        visible = QRectF(-origin / self.scale, QSizeF(self.viewport().size()) / self.scale)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(origin)
            painter.scale(self.scale, self.scale)
            canvas = Canvas(painter, theme.colors(), visible, self.shared.lit)
            canvas.zoom = self.scale / theme.magnification()
            self.view.paint(canvas, self.step)
            if self._held:
                carried = (self._dragged_to - self._pressed_at) / self.scale
                canvas.box(self._held.rect.translated(carried), edge=canvas.colors.user)
        self.spots = canvas.spots

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_to = event.position()
        spot, is_left = self.spot_at(event.position()), event.button() == Qt.MouseButton.LeftButton
        self._held = spot if spot and spot.drop and is_left else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            if self._held:
                self.viewport().update()
            else:
                self._scroll(self._dragged_to - event.position())
            self._dragged_to = event.position()
            return
        self.shared.point(spot := self.spot_at(event.position()))
        hand = spot and (spot.action is not None or spot.drop)
        shape = Qt.CursorShape.PointingHandCursor if hand else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = (event.position() - self._pressed_at).manhattanLength() < 5
        spot = self.spot_at(event.position())
        held, self._held = self._held, None
        self.viewport().update()
        if held and held.drop and not is_click:
            carried = (event.position() - self._pressed_at) / self.scale
            self.shared.acted.emit(held.drop(held.rect.center() + carried))
        elif is_click and event.button() == Qt.MouseButton.LeftButton and spot and spot.action:
            if isinstance(spot.action, Menu):
                menu = self._filled(QMenu(self), spot.action)
                menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                menu.popup(event.globalPosition().toPoint())
            else:
                self.shared.acted.emit(spot.action)

    def _filled(self, menu: QMenu, offer: Menu) -> QMenu:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        for label, action in offer.items().items():
            if isinstance(action, Menu):
                self._filled(menu.addMenu(label.replace("&", "&&")), action)
            else:
                menu.addAction(label.replace("&", "&&"), partial(self.shared.acted.emit, action))
        return menu

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if not self.spot_at(event.position()):
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())
        elif self.verticalScrollBar().maximum() or event.angleDelta().x():
            super().wheelEvent(event)
        else:
            self._scroll(QPointF(-event.angleDelta().y() / 2, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[Qt.Key(event.key())], QRectF(self.viewport().rect()).center())
        elif event.key() == Qt.Key.Key_0:
            self.fit()
        elif (
            event.key() in _TIMELINE_KEYS
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.shared.point(None)
        return super().viewportEvent(event)


class KeyStrip(QWidget):
    """A view's caption and legend, which stay in place while the view scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self.show_view(None)

    def show_view(self, view: View[Any] | None) -> None:
        self.view = view
        caption, entries = (view.caption, view.key) if view else ("", ())
        self.scale = theme.magnification()
        self.key = Key(caption, entries, (self.width() - 2 * _MARGIN) / self.scale)
        self.setFixedHeight(round(self.key.height * self.scale))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_view(self.view)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(_MARGIN, 0)
            painter.scale(self.scale, self.scale)
            self.key.paint(Canvas(painter, theme.colors(), QRectF(self.rect())))
