"""A control for each kind of setting. Each holds its value as the text that `--set` takes."""

import math
import re

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from groundtree.engine.settings import Field
from groundtree.explorer.shell import theme

_AS_TRAINED = "as trained"
_LARGEST = 1e18
_ARROWS = 16  # the width that they take in a spin box
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)")  # any other comma is a decimal point


def as_text(value: object) -> str:
    return "" if value is None else str(value)


def _singular(unit: str) -> str:
    return re.sub(r"(?<=ch)es$|s$", "", unit)


class NumberBox(QLineEdit):
    """A spin box with a unit, and with words for 0 or for no value.

    Qt's own hold neither an absent value, nor both 10⁻¹² and 10⁹.
    """

    edited = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field, self._value = field, ""
        self.setTextMargins(-2, 0, _ARROWS - 7, 0)
        self.setMouseTracking(True)
        self.editingFinished.connect(lambda: self._take(self.value()))

    def value(self) -> str:
        """Return what is typed, if it makes sense. No text means no limit, or else the default."""
        text, field = self.text().strip(), self.field
        if text == self._worded(self._value):
            return self._value
        if match := _NUMBER.match(text.replace(",", "" if _GROUPED.match(text) else ".")):
            return self._bounded(float(match[0]))
        if text not in ("", field.shown.empty, _AS_TRAINED):
            return self._value
        return "0" if field.shown.empty and field.default is not None else as_text(field.default)

    def set_value(self, value: str) -> None:
        if value != self._value or not self.isModified():
            self._value = value
            self.setText(self._worded(value))
            self.setCursorPosition(0)

    def _worded(self, value: str) -> str:
        shown = self.field.shown
        if not _NUMBER.fullmatch(value):
            return value or shown.empty or _AS_TRAINED
        if not (number := float(value)) and shown.empty:
            return shown.empty
        digits = f"{number:,.0f}" if number.is_integer() else f"{number:.10g}"
        return f"{digits} {_singular(shown.unit) if number == 1 else shown.unit}".strip()

    def width_wanted(self) -> int:
        return self.fontMetrics().horizontalAdvance(self._worded(self._value)) + _ARROWS + 14

    def _bounded(self, number: float) -> str:
        field = self.field
        number = min(number, _LARGEST if field.maximum is None else field.maximum)
        number = max(number, -_LARGEST if field.minimum is None else field.minimum)
        number = round(number) if field.number is int else float(number)
        return str(field.default if number == field.default else number)

    def _take(self, value: str) -> None:
        is_new = value != self._value
        self.setModified(False)
        self.set_value(value)
        if is_new:
            self.edited.emit()

    def step(self, direction: int) -> None:
        """Step by a size that suits the number, as it may be 0.001 or 100,000."""
        number = float(value) if _NUMBER.fullmatch(value := self.value()) else 0
        # The size is that of the side towards which it steps, so that 0.1 goes down to 0.09.
        power = math.floor(math.log10(abs(number) * (1 + direction * 1e-6))) if number else -1
        size = 10.0 ** (max(power - 1, 0) if self.field.number is int or power > 0 else power)
        self._take(self._bounded(float(f"{number + direction * size:.10g}") if value else 1))

    def _is_on_arrows(self, event: QMouseEvent) -> bool:
        return event.position().x() > self.width() - _ARROWS - 2

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.step(1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_on_arrows(event):
            self.step(1 if event.position().y() < self.height() / 2 else -1)
        else:
            super().mousePressEvent(event)
            if self.text() == self.field.shown.empty or not self._value:
                self.selectAll()  # so that typing replaces the words

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_on_arrows(event):
            self.mousePressEvent(event)
        else:
            self.selectAll()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.ArrowCursor if self._is_on_arrows(event) else shapes.IBeamCursor)
        if not self._is_on_arrows(event):
            super().mouseMoveEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        x, y = self.width() - _ARROWS / 2 - 2, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colors().soft), 1.2))
            for side in (-1, 1):
                points = (x - 3, y + 2.5 * side), (x, y + 5.5 * side), (x + 3, y + 2.5 * side)
                painter.drawPolyline([QPointF(*point) for point in points])


class ChoiceBox(QComboBox):
    """The choices in plain words. For free text they are suggestions, and it can be typed in."""

    edited = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__(editable=not field.choices, minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for choice in map(str, field.choices or field.shown.words):
            plain = choice.replace("-", " ").capitalize()
            self.addItem(field.shown.words.get(choice, plain), choice)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self.activated.connect(self.edited)
        if line := self.lineEdit():
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            self.setCompleter(None)  # type: ignore[arg-type]
            line.editingFinished.connect(self.edited)

    def value(self) -> str:
        at = self.findText(text := self.currentText().strip())
        return self.itemData(at) if at >= 0 else text

    def set_value(self, value: str) -> None:
        if (at := self.findData(value)) >= 0:
            self.setCurrentIndex(at)
        elif not self.isEditable():
            self.setCurrentIndex(0)
        self.setEditText(self.itemText(at) if at >= 0 else value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # it scrolls the form, and must not change whatever passes under it


class TextBox(QLineEdit):
    edited = Signal()

    def __init__(self, field: Field) -> None:
        hint = field.shown.empty or (_AS_TRAINED if field.default is None else "")
        super().__init__(placeholderText=hint)
        self.editingFinished.connect(self.edited)

    def value(self) -> str:
        return self.text().strip()

    def set_value(self, value: str) -> None:
        self.setText(value)
        self.setCursorPosition(0)


class TickBox(QCheckBox):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self.edited)

    def value(self) -> str:
        return str(self.isChecked())

    def set_value(self, value: str) -> None:
        self.setChecked(value.lower() in ("true", "1"))


type Editor = NumberBox | ChoiceBox | TextBox | TickBox


def editor_for(field: Field) -> Editor:
    if isinstance(field.default, bool):
        return TickBox()
    if field.choices or field.shown.words:
        return ChoiceBox(field)
    return NumberBox(field) if field.number else TextBox(field)
