"""Show the choices that hold for a whole figure."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, get_args

from msgspec import structs
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QWidget

from groundtree.engine.results.style import FigureStyle, Legend, Palette
from groundtree.engine.results.tree_style import Layout, TreeStyle
from groundtree.explorer.drawing import fonts
from groundtree.explorer.shell.file_dialog import ask_where
from groundtree.explorer.shell.styling.editor import FigureEditor
from groundtree.explorer.shell.widgets import button, column, combo_box, label, row

_AUTO = "auto"
_HINT = (
    "Click a text in the preview to rewrite it, a series for its colour, an axis for its range, "
    "or a node of a tree. Right-click a panel for its own height and legend."
)
_TITLES = {
    "font": "Font",
    "text_size": "Text size, pt",
    "height": "Plot height",
    "palette": "Palette",
    "line_weight": "Line weight",
    "legend": "Legend",
    "layout": "Tree layout",
}
_TYPED = {
    "text_size": (_AUTO, "8", "9", "10", "11", "14", "18"),
    "height": (_AUTO, "3cm", "4cm", "5cm", "7cm"),
    "line_weight": ("0.7", "1", "1.5", "2"),
}
_SWITCHES = {
    "titles": "Titles of panels",
    "notes": "Notes under panels",
    "tags": "Tags in trees",
    "heads": "Heavy branches to heads",
}
_OF_TREES = TreeStyle.__struct_fields__


class StyleControls(QWidget):
    def __init__(self, editor: FigureEditor) -> None:
        super().__init__()
        self.editor = editor
        choices = _TYPED | {
            "font": (_AUTO, *fonts.BUNDLED, *fonts.installed()),
            "palette": get_args(Palette),
            "legend": get_args(Legend),
            "layout": get_args(Layout),
        }
        self.boxes = {name: combo_box(title, 7, choices[name]) for name, title in _TITLES.items()}
        self.switches = {name: QCheckBox(title) for name, title in _SWITCHES.items()}
        form = QFormLayout()
        form.setVerticalSpacing(4)
        for name, box in self.boxes.items():
            form.addRow(label(_TITLES[name], "soft"), box)
            box.setEditable(name in _TYPED)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.activated.connect(partial(self._choose, name))
            if field := box.lineEdit():
                box.setCompleter(None)  # type: ignore[arg-type]  # or "1" would become "10"
                field.editingFinished.connect(partial(self._choose, name))
        self.boxes["font"].view().setMinimumWidth(220)
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, name))
        self.undo, self.redo = (
            button(text, partial(editor.travel, back=text == "Undo")) for text in ("Undo", "Redo")
        )
        for keys, pressed in (
            (QKeySequence.StandardKey.Undo, self.undo),
            (QKeySequence.StandardKey.Redo, self.redo),
        ):
            QShortcut(keys, self).activated.connect(pressed.click)
        self.reset = button("Reset", lambda: editor.restyle(FigureStyle()))
        files = row(
            button("Load style…", self._load, "Take the choices of a style file"),
            button("Save style…", self._save, "Write a file for groundtree figure --style"),
        )
        self.setLayout(
            column(
                *(label("STYLE", "heading"), form),
                *self.switches.values(),
                *(label(_HINT, "soft", wraps=True), None),
                *(row(self.undo, self.redo, self.reset), files),
            )
        )
        self.setFixedWidth(216)
        editor.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        style = self.editor.composition.style
        values = structs.asdict(style) | structs.asdict(style.tree or TreeStyle())
        for name, box in self.boxes.items():
            value = values[name] or ("below" if name == "legend" else _AUTO)
            text = value if isinstance(value, str) else f"{value:g}"
            if not box.isEditable() and box.findText(text) < 0:
                box.addItem(text)  # a font that this computer lacks
            box.setCurrentText(text)
        for name, switch in self.switches.items():
            switch.setChecked(values[name])
        self.undo.setEnabled(bool(self.editor.history.past))
        self.redo.setEnabled(bool(self.editor.history.future))

    def _set(self, name: str, value: Any) -> None:
        if name in _OF_TREES:
            tree = structs.replace(self.editor.style.tree or TreeStyle(), **{name: value})
            self.editor.edit(tree=None if tree == TreeStyle() else tree)
        else:
            self.editor.edit(**{name: value})

    def _switch(self, name: str, _: bool = False) -> None:
        self._set(name, self.switches[name].isChecked())

    def _choose(self, name: str, _: int = 0) -> None:
        text = self.boxes[name].currentText().strip()
        value: Any = text
        if name != "layout" and text in ("", _AUTO):
            value = getattr(FigureStyle(), name)
        elif name in ("text_size", "line_weight"):
            with suppress(ValueError):  # the style says what it takes instead
                value = float(text.replace(",", "."))
        self._set(name, value)

    def _load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load", "", "Styles (*.toml *.json)")[0]:
            self.editor.load(Path(name))

    def _save(self) -> None:
        ask_where(self, "style", [".json"], self.editor.save)
