"""Show a form for any settings dataclass: what applies just now, with the rare part folded away.

The engine checks its values, as it does those of `--set`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFileDialog, QScrollArea, QSizePolicy, QWidget

from groundtree.engine.settings import Field, Situation
from groundtree.explorer.shell.field_editors import (
    Editor,
    NumberBox,
    TickBox,
    as_text,
    editor_for,
)
from groundtree.explorer.shell.widgets import IconButton, button, column, label, row, set_tip

_NUMBER_WIDTH = 88  # at least


class _Entry(QWidget):
    """A setting's label and control, with a remark for when it is set but has no effect."""

    def __init__(self, field: Field, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        name = label(field.label, "" if isinstance(editor, TickBox) else "soft", wraps=True)
        name.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.remark = label("↑ Set, but has no effect here", "soft", wraps=True)
        editor.setAccessibleName(field.label)
        editor.setMinimumHeight(24)
        set_tip(self, f"{field.description} (--set {field.name})")
        if isinstance(editor, TickBox):
            layout = row(editor, name, grow=name, gap=0)
        elif isinstance(editor, NumberBox):
            layout = row(name, editor, grow=name, gap=6)
        elif field.is_file:
            browse = IconButton("open", "Open a file…", partial(self._browse, field))
            layout = column(name, row(editor, browse, grow=editor, gap=0), gap=2)
        else:
            layout = column(name, editor, gap=2)
        self.setLayout(column(layout, self.remark, gap=2))

    def _browse(self, field: Field) -> None:
        if path := QFileDialog.getOpenFileName(self, field.label)[0]:
            self.editor.set_value(path)
            self.editor.edited.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.editor, TickBox):  # its label stands apart, so that it can wrap
            self.editor.click()


class Form(QScrollArea):
    """Hidden settings keep their values, and one that differs from its default is never hidden.

    An option whose default is None stands for the value used in training.
    """

    edited = Signal()
    rebuilt = Signal()  # its height may have changed

    def __init__(self, noun: str = "options") -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.fields: list[Field] = []
        self.editors: dict[str, Editor] = {}
        self._noun, self._entries = noun, dict[str, _Entry]()
        self._situation: Situation | None = None
        self._is_unfolded = False
        self._build()

    def show_fields(
        self, fields: list[Field], values: Mapping[str, Any], situation: Situation | None = None
    ) -> None:
        """Without a situation, a setting is hidden only if the others leave it no effect."""
        if fields != self.fields:
            self.fields = fields
            self._build()
        self._situation = situation
        for field in fields:
            self.editors[field.name].set_value(as_text(values.get(field.name, field.default)))
        self._show_relevant()

    def _build(self) -> None:
        self.editors = {field.name: editor_for(field) for field in self.fields}
        self._entries = {f.name: _Entry(f, self.editors[f.name]) for f in self.fields}
        self.more = button("", self._fold, kind="quiet")
        self.more.setStyleSheet("padding: 2px 0; text-align: left")
        self._nothing = label("None for this view.", "soft", wraps=True)
        usual, rare = (
            [self._entries[field.name] for field in self.fields if field.shown.rare == is_rare]
            for is_rare in (False, True)
        )
        layout = column(self._nothing, *usual, self.more, *rare, None, gap=6)
        layout.setContentsMargins(0, 2, 4, 2)
        (body := QWidget()).setLayout(layout)
        body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(body)
        body.setAutoFillBackground(False)
        for editor in self.editors.values():
            editor.edited.connect(self._show_relevant)
            editor.edited.connect(self.edited)

    def _fold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._show_relevant()

    def _applies(self, field: Field, values: Mapping[str, str]) -> bool:
        if self._situation:
            return field.shown.applies(replace(self._situation, values=values))
        return not field.shown.when or field.shown.when(Situation(values=values))

    def _show_relevant(self) -> None:
        changed, folded, can_fold = self.changes(), 0, False
        values = {name: editor.value() for name, editor in self.editors.items()}
        for field in self.fields:
            entry, applies = self._entries[field.name], self._applies(field, values)
            # One that has just been put back to its default must not vanish under the hand.
            stays = field.name in changed or (applies and entry.editor.hasFocus())
            is_foldable = applies and field.shown.rare and not stays
            is_folded = is_foldable and not self._is_unfolded
            folded, can_fold = folded + is_folded, can_fold or is_foldable
            entry.setVisible(stays or (applies and not is_folded))
            entry.remark.setVisible(not applies)
        self.more.setText(f"▸ More {self._noun} ({folded})" if folded else f"▾ Fewer {self._noun}")
        self.more.setVisible(can_fold)
        self._nothing.setVisible(not can_fold and not self.on_show())
        self._align_numbers()

    def _align_numbers(self) -> None:
        boxes = [x for name in self.on_show() if isinstance(x := self.editors[name], NumberBox)]
        width = max([_NUMBER_WIDTH, *(box.width_wanted() for box in boxes)])
        for box in boxes:
            box.setFixedWidth(width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.widget() and event.type() == QEvent.Type.LayoutRequest:
            self.rebuilt.emit()
        return super().eventFilter(watched, event)

    def on_show(self) -> list[str]:
        return [name for name, entry in self._entries.items() if not entry.isHidden()]

    def height_for(self, width: int) -> int:
        body = self.widget()
        assert body
        return max(body.heightForWidth(width), 0) or body.sizeHint().height()

    def values(self) -> dict[str, Any]:
        return {
            name: editor.isChecked() if isinstance(editor, TickBox) else editor.value()
            for name, editor in self.editors.items()
        }

    def changes(self) -> dict[str, Any]:
        """Return only the values that differ from the defaults."""
        values = self.values()
        return {
            f.name: values[f.name] for f in self.fields if str(values[f.name]) != as_text(f.default)
        }
