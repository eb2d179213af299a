"""Define small widgets and layout helpers that every page uses."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from PySide6.QtCore import QByteArray, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from groundtree.engine.results import Table
from groundtree.explorer.drawing import fonts
from groundtree.explorer.shell import theme

GAP = 8

Part = QWidget | QLayout | None  # None is a space that stretches

_ICONS = {  # paths on a 16 × 16 grid
    "first": "M4 3.500v9M12 3.500 6.500 8l5.500 4.500z",
    "back": "M10 3.500 5.500 8l4.500 4.500",
    "play": "M5 3l8 5-8 5z",
    "pause": "M5.500 3.500v9M10.500 3.500v9",
    "forward": "M6 3.500 10.500 8 6 12.500",
    "last": "M12 3.500v9M4 3.500 9.500 8 4 12.500z",
    "export": "M8 2.500V10M5 7l3 3 3-3M3 11v2.500h10V11",
    "grow": "M9.500 3H13v3.500M6.500 13H3V9.500M13 3 9.500 6.500M3 13l3.500-3.500",
    "shrink": "M13 6.500H9.500V3M3 9.500h3.500V13M13 3 9.500 6.500M3 13l3.500-3.500",
    "open": "M2.500 12.500v-9h4L8 5h5.500v7.500h-11",
    "close": "M4.500 4.500l7 7M11.500 4.500l-7 7",
}


def styled[Widget: QWidget](widget: Widget, kind: str) -> Widget:
    """Apply the rule for `kind` in the theme's style sheet."""
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")


def write(painter: QPainter, rect: QRect, text: str, style: fonts.Style, color: str) -> int:
    """Paint a line of text, magnified as the theme is and elided to fit. Return its width."""
    painter.save()
    painter.setFont(fonts.font(theme.magnified(style)))
    painter.setPen(QColor(color))
    metrics = painter.fontMetrics()
    shown = metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
    painter.restore()
    return metrics.horizontalAdvance(shown)


def paint_icon(painter: QPainter, rect: QRectF, path: str, stroke: str, fill: str) -> None:
    """Paint an SVG path that was drawn on a 16 × 16 grid."""
    drawing = (
        f'<svg viewBox="0 0 16 16"><path d="{path}" fill="{fill}" stroke="{stroke}" '
        'stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    QSvgRenderer(QByteArray(drawing.encode())).render(painter, rect)


def field_in_focus(within: QWidget) -> QLineEdit | None:
    if not (focused := within.window().focusWidget()) or not within.isAncestorOf(focused):
        return None
    if isinstance(focused, QAbstractSpinBox | QComboBox):
        return focused.findChild(QLineEdit)
    return focused if isinstance(focused, QLineEdit) else None


def forget_typing(field: QLineEdit) -> None:
    """Empty the field's own undo, once its text is part of a query and so of the lab's history."""
    position = field.cursorPosition()
    field.setText(field.text())
    field.setCursorPosition(position)


def label(text: str = "", kind: str = "", *, wraps: bool = False) -> QLabel:
    """Return a label of plain text, whatever the user's input looks like."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    if wraps:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setMinimumWidth(1)  # or one long word would widen the window
    return styled(made, kind)


class ElidedLabel(QLabel):
    """This label elides one line of plain text if need be, and shows it whole in its tooltip."""

    most_lines = 1  # it takes more only where its neighbours give it the height

    def __init__(self, kind: str = "soft") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        styled(self, kind)

    def setText(self, text: str) -> None:
        super().setText(text)
        set_tip(self, text)

    def lines(self, width: int, most: int) -> list[str]:
        """Return the text broken at spaces. The last of `most` lines takes all that is left."""
        lines, measure = [""], self.fontMetrics().horizontalAdvance
        for word in self.text().split(" "):
            if len(lines) < most and lines[-1] and measure(lines[-1] + word) > width:
                lines.append("")
            lines[-1] += f"{word} "
        return [line.removesuffix(" ") for line in lines]

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = "\n".join(
            self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
            for line in self.lines(self.width(), self.most_lines)
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class Message(QLabel):
    """This label says what went wrong or was left out. It is hidden while it is empty."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, kind: Literal["soft", "error"] = "error") -> None:
        self.setText(text if len(text) < 600 else text[:600] + "…")
        set_tip(self, text[:5000] if len(text) >= 600 else "")
        styled(self, kind).setVisible(bool(text))


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.glyph = icon
        self.setToolTip(name)
        self.setAccessibleName(name)
        self.setFixedSize(QSize(26, 26))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: action())

    def set_glyph(self, icon: str) -> None:
        self.glyph = icon
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        color = theme.colors().soft if self.isEnabled() else theme.colors().rule
        path = _ICONS[self.glyph]
        with QPainter(self) as painter:
            paint_icon(painter, QRectF(5, 5, 16, 16), path, color, color if "z" in path else "none")


def button(
    text: str, action: Callable[[], object] | None, tip: str = "", kind: str = ""
) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that a click leaves the keys to the timeline
    made.setToolTip(tip)
    if action:
        made.clicked.connect(lambda: action())
    return styled(made, kind)


def text_field(hint: str) -> QLineEdit:
    made = QLineEdit(placeholderText=hint, maxLength=2**31 - 1)  # the default cuts text silently
    made.setAccessibleName(hint)
    return made


def combo_box(name: str, characters: int, items: Iterable[str] = ()) -> QComboBox:
    """Return a box that is wide enough for `characters`, however long its items are."""
    box = QComboBox(minimumContentsLength=characters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    box.addItems(list(items))
    return box


def tab_bar(kind: str = "") -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=True)
    bar.setElideMode(Qt.TextElideMode.ElideNone)
    return styled(bar, kind)


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], grow: Part, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, part is grow)
        else:
            box.addWidget(part, part is grow)
    return box


def row(*parts: Part, grow: Part = None, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, grow, gap)


def column(*parts: Part, grow: Part = None, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, grow, gap)


def padded(layout: QLayout, margin: int) -> QLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    return layout


def framed(layout: QLayout, kind: str = "", margin: int = 0) -> QFrame:
    frame = QFrame()
    frame.setLayout(padded(layout, margin))
    return styled(frame, kind)


def split(shares: dict[QWidget, int], *, across: bool) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    splitter.setHandleWidth(GAP)
    splitter.setChildrenCollapsible(False)
    for widget in shares:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * share for share in shares.values()])
    return splitter


def confirm(parent: QWidget, question: str, verb: str, action: Callable[[], object]) -> None:
    box = QMessageBox(QMessageBox.Icon.Question, "Groundtree", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: action())
    box.open()


class Listing(QTreeWidget):
    """A listing is a short table whose rows can be selected."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAccessibleName(name)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._shown: list[list[str]] = []

    @property
    def selected(self) -> list[int]:
        return sorted(map(self.indexOfTopLevelItem, self.selectedItems()))

    def show_table(self, table: Table, chosen: Sequence[bool]) -> None:
        if (shown := table.shown()) != self._shown:
            self._shown, (headings, *rows) = shown, shown
            self.clear()
            self.setHeaderLabels(headings)
            self.addTopLevelItems(list(map(QTreeWidgetItem, rows)))
            for at in range(len(headings) - 1):
                self.resizeColumnToContents(at)
                self.setColumnWidth(at, min(self.columnWidth(at) + 14, 330))
            self.select(chosen)

    def select(self, chosen: Sequence[bool]) -> None:
        for at, is_chosen in enumerate(chosen):
            if item := self.topLevelItem(at):
                item.setSelected(is_chosen)
