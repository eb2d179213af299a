"""Show the input, the examples, and the right answer if the user has one."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QDialog, QMenu, QPlainTextEdit, QPushButton, QWidget

from groundtree.engine.catalog import Lab
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.widgets import (
    button,
    column,
    forget_typing,
    label,
    padded,
    row,
    text_field,
)

_EDITOR_WIDTH = 236


class GoldDialog(QDialog):
    def __init__(self, parent: QWidget, hint: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gold")
        self.editor = QPlainTextEdit(text, tabChangesFocus=True)
        self.editor.selectAll()
        self.use = button("Use as gold", self.accept, kind="primary")
        buttons = row(None, button("Cancel", self.reject), self.use)
        layout = column(label(hint, "soft", wraps=True), self.editor, buttons)
        self.setLayout(padded(layout, 14))
        self.resize(640, 320)


def _examples_button(inspection: Inspection, use: Callable[[str], object]) -> QPushButton:
    def list_examples() -> None:
        menu.clear()
        for example in inspection.spec.examples:
            menu.addAction(example.title, partial(use, example.text))

    made = button("Examples", None, kind="menu")
    made.setMenu(menu := QMenu(made))
    menu.aboutToShow.connect(list_examples)
    return made


class InputEditor(QWidget):
    """This editor takes an input of many lines, which is answered as it is typed."""

    def __init__(self, lab: Lab, inspection: Inspection) -> None:
        super().__init__()
        self.inspection = inspection
        self.field = QPlainTextEdit(inspection.query.text, tabChangesFocus=True)
        self.field.setPlaceholderText(lab.input_hint)
        self.field.setAccessibleName(lab.input_hint)
        examples = _examples_button(inspection, lambda text: inspection.ask(text=text))
        self.setLayout(column(examples, self.field))
        self.setFixedWidth(_EDITOR_WIDTH)
        self.field.textChanged.connect(self._ask)
        inspection.asked.connect(self._show_query)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:  # as when presenting begins or ends
            self.setFixedWidth(round(_EDITOR_WIDTH * theme.magnification()))

    def _ask(self) -> None:
        text, before = self.field.toPlainText(), self.inspection.query.text
        if text != before:
            self.inspection.ask(text=text, is_keystroke=abs(len(text) - len(before)) == 1)

    def _show_query(self) -> None:
        """Show the query, with the cursor where it first differs from what was there."""
        if (text := self.inspection.query.text) != (before := self.field.toPlainText()):
            self.field.blockSignals(True)
            self.field.selectAll()
            self.field.insertPlainText(text)
            same = takewhile(lambda pair: pair[0] == pair[1], zip(text, before, strict=False))
            cursor = self.field.textCursor()
            cursor.setPosition(sum(1 + (ord(own) > 0xFFFF) for own, _ in same))  # in UTF-16
            self.field.setTextCursor(cursor)
            self.field.blockSignals(False)


class InputBar(QWidget):
    submitted = Signal()

    def __init__(self, lab: Lab, inspection: Inspection) -> None:
        super().__init__()
        self.lab, self.inspection = lab, inspection
        self.field = text_field(lab.input_hint)
        self.field.returnPressed.connect(self._submit)
        examples = _examples_button(inspection, self._ask)
        self.gold = button(
            "Gold…", self.edit_gold, "Paste the right answer, or correct the model's"
        )
        self.setLayout(row(self.field, examples, self.gold, grow=self.field))
        self.gold.setVisible(bool(lab.gold_hint))
        if lab.input_lines > 1:
            self.hide()  # an `InputEditor` stands beside the page instead
        self._shown = self._asked = ""
        inspection.asked.connect(self._show_query)
        inspection.answered.connect(self._show_answered)
        self._show_query()

    def _show(self, text: str) -> None:
        self._shown = text
        if self.field.text() != text:
            self.field.setText(text)
            self.field.setCursorPosition(0)

    def _show_query(self) -> None:
        if self.inspection.query.text != self._asked:
            self._asked = self.inspection.query.text
            self._show(self._asked)

    def _show_answered(self) -> None:
        """Show the input without any gold answer that came with it, unless it is being edited."""
        if self.inspection.found and self.field.text() == self._shown:
            self._show(self.inspection.found.text)

    def _submit(self) -> None:
        is_same = self.field.text() == self._shown
        self._ask(self.inspection.query.text if is_same else self.field.text())

    def _ask(self, text: str) -> None:
        self._show(text)
        forget_typing(self.field)
        self.inspection.ask(text=text)
        self.submitted.emit()

    def edit_gold(self) -> None:
        """Open the editor, on the last attempt if that was refused, so a typo loses nothing."""
        found = self.inspection.found
        text = (found.gold or found.answer) if found else self.inspection.query.text
        dialog = GoldDialog(self, self.lab.gold_hint, text)
        dialog.accepted.connect(lambda: self._ask(dialog.editor.toPlainText()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
