"""A viewport paints a view and answers the pointer.

The keyboard has a pointer of its own, the mark, which goes from spot to spot.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QMenu

from groundtree.explorer.drawing.canvas import Canvas, Menu, Spot, pen
from groundtree.explorer.shell import marking, theme
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.key_strip import MARGIN
from groundtree.explorer.shell.zoom_area import ZoomArea
from groundtree.explorer.views import View

_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}
_TIMELINE_KEYS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End
_DIRECTIONS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
_READING_KEYS = {Qt.Key.Key_Period: 1, Qt.Key.Key_Comma: -1}
_DRAG_STEP = 10  # pixels for each press of a key
_AROUND_MARK = 60  # pixels kept in sight, so that its neighbours are painted and can be reached
_MAX_NEAR = 200
_Reason = Qt.FocusReason
_BY_KEYBOARD = _Reason.TabFocusReason, _Reason.BacktabFocusReason, _Reason.ShortcutFocusReason
_TEMPORARY = _Reason.PopupFocusReason, _Reason.ActiveWindowFocusReason


class Viewport(ZoomArea):
    focused = Signal(bool)  # the keyboard has brought the focus here, or it has gone

    def __init__(self, cursor: Cursor) -> None:
        super().__init__(cursor)
        self.spots: list[Spot] = []
        self.mark: Spot | None = None
        self._pressed_at = self._dragged_to = QPointF()
        self._dragged: Spot | None = None  # what is being dragged
        self.viewport().setMouseTracking(True)
        cursor.pointed.connect(self.viewport().update)

    def show_view(self, view: View[Any] | None) -> None:
        self.spots, self._dragged = [], None
        super().show_view(view)

    def spot_at(self, position: QPointF) -> Spot | None:
        point = (position - self.origin()) / self.scale
        near = self.view.spots_near(point, self.scale, 1) if self.view else []
        return next((s for s in (*reversed(self.spots), *near) if s.rect.contains(point)), None)

    def _markable(self) -> list[Spot]:
        """Return the spots that the mark can visit, without those that only cover others."""
        middle = (QRectF(self.viewport().rect()).center() - self.origin()) / self.scale
        point = self.mark.rect.center() if self.mark else middle
        near = self.view.spots_near(point, self.scale, _MAX_NEAR) if self.view else []
        return [s for s in (*self.spots, *near) if s.tip or s.link is not None or s.action]

    def _set_mark(self, spot: Spot | None) -> None:
        self.mark, self._dragged = spot, None
        self.shared.point(spot)
        self.viewport().update()

    def _move_mark(self, choose: Callable[[list[Spot]], Spot | None], onwards: QPointF) -> None:
        """Move the mark, scrolling until a spot is found, as only visible parts have spots."""
        bars, step = (self.horizontalScrollBar(), self.verticalScrollBar()), _AROUND_MARK
        mark, scrolled = self.mark, None
        while scrolled != (scrolled := [bar.value() for bar in bars]):
            self.viewport().repaint()
            self.mark = mark
            if spot := choose(self._markable()):
                self._set_mark(spot)
                margin = step / self.scale
                self._reveal(spot.rect.adjusted(-margin, -margin, margin, margin))
                return
            self._scroll(onwards * step)

    def _paint_mark(self, canvas: Canvas) -> None:
        old, self.mark = self.mark, self.mark and marking.same_spot(self._markable(), self.mark)
        if old and self.mark:
            if not self.shared.spot or (old.tip, old.link) != (self.mark.tip, self.mark.link):
                self.shared.point(self.mark)
            canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
            for color, width in ((canvas.colors.paper, 4), (canvas.colors.ink, 2)):
                canvas.painter.setPen(pen(color, width / self.scale))
                canvas.painter.drawRoundedRect(self.mark.rect, 3, 3)

    def _trigger(self, spot: Spot, position: QPointF) -> None:
        if isinstance(spot.action, Menu):
            menu = self._filled(QMenu(self), spot.action)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.viewport().mapToGlobal(position).toPoint())
        elif spot.action:
            self.shared.acted.emit(spot.action)

    def _drop(self) -> None:
        held, self._dragged = self._dragged, None
        if held and held.drop:
            offset = (self._dragged_to - self._pressed_at) / self.scale
            self.shared.acted.emit(held.drop(held.rect.center() + offset))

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
            canvas.zoom = self.scale / self.lettering
            self.view.paint(canvas, self.step)
            self.spots = canvas.spots
            self._paint_mark(canvas)
            if self._dragged:
                offset = (self._dragged_to - self._pressed_at) / self.scale
                canvas.box(self._dragged.rect.translated(offset), edge=canvas.colors.user)
        if self.key.is_inline:
            self.key.paint_on(self.viewport(), self.extent.height() * self.scale + 2 * MARGIN)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_to = event.position()
        self.mark = None
        spot, is_left = self.spot_at(event.position()), event.button() == Qt.MouseButton.LeftButton
        self._dragged = spot if spot and spot.drop and is_left else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            if self._dragged:
                self.viewport().update()
            else:
                self._scroll(self._dragged_to - event.position())
            self._dragged_to = event.position()
            return
        self.mark = None
        self.shared.point(spot := self.spot_at(event.position()))
        hand = spot and (spot.action is not None or spot.drop)
        shape = Qt.CursorShape.PointingHandCursor if hand else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = (event.position() - self._pressed_at).manhattanLength() < 5
        spot = self.spot_at(event.position())
        self.viewport().update()
        if not is_click:
            self._dragged_to = event.position()
            self._drop()
        elif event.button() == Qt.MouseButton.LeftButton and spot:
            self._dragged = None
            self._trigger(spot, event.position())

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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._mark_with(event):
            return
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

    def _mark_with(self, event: QKeyEvent) -> bool:
        """Handle a key of the mark, and return whether it was one."""
        key, held, mark = event.key(), event.modifiers(), self.mark
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        is_arrow = key in _DIRECTIONS and held & Qt.KeyboardModifier.ControlModifier
        if key in _READING_KEYS or (not mark and (is_enter or is_arrow)):
            way = _READING_KEYS.get(Qt.Key(key), 1)
            self._move_mark(partial(marking.next_spot, mark=mark, way=way), QPointF(0, way))
        elif not mark:
            return False
        elif is_arrow and held & Qt.KeyboardModifier.ShiftModifier:
            if mark.drop and not self._dragged:
                self._dragged, self._dragged_to = mark, self._pressed_at
            self._dragged_to = self._dragged_to + _DIRECTIONS[Qt.Key(key)] * _DRAG_STEP
            self.viewport().update()
        elif is_arrow:
            direction = _DIRECTIONS[Qt.Key(key)]
            self._move_mark(
                partial(marking.nearest_spot, mark=mark, direction=direction), direction
            )
        elif is_enter and self._dragged:
            self._drop()
        elif is_enter:
            self._trigger(mark, self.origin() + mark.rect.center() * self.scale)
        elif key == Qt.Key.Key_Escape:
            self._set_mark(None)
        else:
            return False
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in _BY_KEYBOARD:
            self.focused.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in _TEMPORARY:
            self.focused.emit(False)
            if self.mark:
                self._set_mark(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.shared.point(None)
        return super().viewportEvent(event)
