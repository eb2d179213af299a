"""Undo and redo act on text that is being typed, or else on the query of the lab on show."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QWidget

from groundtree.explorer.shell.widgets import field_in_focus
from groundtree.explorer.shell.window import Window

_UNDO, _REDO = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


class Undoing(QObject):
    """A text field would keep the keys even with nothing to undo, so they all come here."""

    def __init__(self, window: Window, menu: QMenu) -> None:
        super().__init__(window)
        self.window = window
        self.undo, self.redo = menu.addAction("Undo"), menu.addAction("Redo")
        for action, keys in ((self.undo, _UNDO), (self.redo, _REDO)):
            action.setShortcuts(keys)
            action.triggered.connect(partial(self._travel, action))
        menu.aboutToShow.connect(self._name_actions)
        menu.aboutToHide.connect(self._reset_actions)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused and focused.window() is self.window:
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        return event.matches(_UNDO) or event.matches(_REDO)

    def _typed_in(self, *, back: bool) -> QLineEdit | None:
        """Return the field in focus, if it has typing of its own to undo or redo."""
        if not (field := field_in_focus(self.window)):
            return None
        has_own = field.isUndoAvailable() if back else field.isRedoAvailable()
        return field if has_own else None

    def _travel(self, action: QAction, _: bool = False) -> None:
        back = action is self.undo
        if field := self._typed_in(back=back):
            (field.undo if back else field.redo)()
        else:
            self.window.lab.travel(back=back)

    def _name_actions(self) -> None:
        for action, verb in ((self.undo, "Undo"), (self.redo, "Redo")):
            back, lab = action is self.undo, self.window.lab
            state = lab.inspection.history.peek(back=back) if lab.shows_query else None
            typed = self._typed_in(back=back)
            what = "typing" if typed else state.difference(lab.inspection.query) if state else ""
            action.setText(f"{verb} {what}".strip())
            action.setEnabled(bool(typed or state))

    def _reset_actions(self) -> None:
        """The keys must work whatever has changed since the menu was last open."""
        for action, verb in ((self.undo, "Undo"), (self.redo, "Redo")):
            action.setText(verb)
            action.setEnabled(True)
