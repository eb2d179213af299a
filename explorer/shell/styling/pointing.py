"""Turn clicks on the preview into edits of the style."""

import re
from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import QColorDialog, QLineEdit, QMenu

from groundtree.engine.results.style import Legend, PanelStyle
from groundtree.engine.results.tree_style import Layout, is_phrase
from groundtree.explorer.drawing.canvas import Part
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.drawing.series import model_in
from groundtree.explorer.shell.styling.editor import FigureEditor
from groundtree.explorer.shell.styling.preview import Preview

_LEAST_FIELD, _FIELD_HEIGHT = 170, 28
_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
_RANGE = re.compile(rf"{_NUMBER}(?:\s*(?:to|\.\.|[,;–-])\s*|\s+){_NUMBER}")
_SWATCHES = dict(
    zip(
        ("Blue", "Vermilion", "Green", "Pink", "Orange", "Sky blue", "Grey", "Black"),
        (*LIGHT.series[:7], "#000000"),
        strict=True,
    )
)


def _toggled[Item](items: tuple[Item, ...], item: Item) -> tuple[Item, ...]:
    return tuple(own for own in items if own != item) if item in items else (*items, item)


def _with(table: dict[str, str], name: str, value: str | None) -> dict[str, str]:
    others = {key: own for key, own in table.items() if key != name}
    return others if value is None or value == name else others | {name: value}


class _Field(QLineEdit):
    """A field over the preview. It keeps Enter and Escape, which would close the dialog."""

    def __init__(self, preview: Preview) -> None:
        super().__init__(preview)
        self.use: Callable[[str], object] | None = None
        self.setMaxLength(2**31 - 1)
        self.editingFinished.connect(self.finish)
        self.hide()

    def ask(self, over: QRect, text: str, hint: str, use: Callable[[str], object]) -> None:
        self.finish()
        room = self.parentWidget().rect()  # type: ignore[union-attr]
        width = min(max(over.width() + 40, _LEAST_FIELD), room.width())
        left = max(0, min(over.left() - 6, room.width() - width))
        top = max(0, min(over.center().y() - _FIELD_HEIGHT // 2, room.height() - _FIELD_HEIGHT))
        self.setGeometry(left, top, width, _FIELD_HEIGHT)
        self.use = use
        self.setText(text)
        self.setPlaceholderText(hint)
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self) -> None:
        use, self.use = self.use, None
        self.hide()
        if use:
            use(self.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.use = None if event.key() == Qt.Key.Key_Escape else self.use
            self.finish()
        else:
            super().keyPressEvent(event)


class Pointing(QObject):
    said = Signal(str)

    def __init__(self, preview: Preview, editor: FigureEditor) -> None:
        super().__init__(preview)
        self.preview, self.editor = preview, editor
        self.field, self.menu = _Field(preview), QMenu(preview)
        self._arrow_from: tuple[str, str] | None = None  # a panel's letter and a node
        preview.clicked.connect(self._click)
        preview.right_clicked.connect(self._offer_for_panel)

    def _click(self, letter: str, part: Part) -> None:
        start, self._arrow_from = self._arrow_from, None
        self.field.finish()
        if start:
            self.said.emit("")
            if part.kind == "node" and start[0] == letter and start[1] != part.name:
                arrows = _toggled(self.editor.tree(letter).arrows, (start[1], part.name))
                self.editor.edit_tree(letter, arrows=arrows)
        elif part.kind == "node":
            self._offer_for_node(letter, part)
        elif part.kind == "series" and part.name:
            self._offer_colors(part.name)
        elif part.kind == "text":
            self._rewrite(letter, part)
        elif part.kind.endswith("axis"):
            self._ask_range(letter, part)

    def _rewrite(self, letter: str, part: Part) -> None:
        editor, source = self.editor, part.name
        old = editor.style.for_panel(letter).rewritten(source)

        def use(text: str) -> None:
            if text == old:
                return
            if model_in(source) == source and text:  # a model is renamed wherever it stands
                editor.edit(names=_with(editor.style.names, source, text))
            else:
                editor.edit_panel(letter, labels=editor.panel(letter).labels | {source: text})

        self.field.ask(self.preview.rect_of(part), old, "Leave empty to remove it", use)

    def _ask_range(self, letter: str, part: Part) -> None:
        name = f"{part.kind[0]}_range"

        def use(text: str) -> None:
            ends = _RANGE.fullmatch(text.replace("−", "-"))
            if text and not ends:
                self.editor.refused.emit("a range is two numbers, as in 0 to 20")
            else:
                self.editor.edit_panel(letter, **{name: ends and tuple(map(float, ends.groups()))})

        old = getattr(self.editor.style.for_panel(letter), name)
        text = "{:g} to {:g}".format(*old) if old else ""
        self.field.ask(self.preview.rect_of(part), text, "A range, as in 0 to 20", use)

    def _fresh_menu(self) -> QMenu:
        self.menu.deleteLater()
        self.menu = QMenu(self.preview)
        return self.menu

    @staticmethod
    def _add(menu: QMenu, text: str, act: Callable[[], object], is_on: bool | None = None) -> None:
        action = menu.addAction(text.replace("&", "&&"), act)
        action.setCheckable(is_on is not None)
        action.setChecked(bool(is_on))

    def _offer_colors(self, series: str) -> None:
        menu, name = self._fresh_menu(), model_in(series) or series

        def use(color: str | None) -> None:
            self.editor.edit(colors=_with(self.editor.style.colors, name, color))

        def ask() -> None:
            dialog = QColorDialog(self.preview)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(lambda color: use(color.name()))
            dialog.open()

        for title, color in _SWATCHES.items():
            (swatch := QPixmap(14, 14)).fill(QColor(color))
            menu.addAction(QIcon(swatch), title, partial(use, color))
        menu.addAction("Another colour…", ask)
        menu.addAction("The usual colour", partial(use, None))
        menu.popup(QCursor.pos())

    def _offer_for_node(self, letter: str, part: Part) -> None:
        menu, tree, node = self._fresh_menu(), self.editor.tree(letter), part.name
        edit = partial(self.editor.edit_tree, letter)
        lists = {"highlight": "Highlight", "branches": "Highlight the branch above"}
        lists |= {"collapse": "Collapse into a triangle"} if is_phrase(node) else {}
        for name, title in lists.items():
            nodes = getattr(tree, name)
            self._add(menu, title, partial(edit, **{name: _toggled(nodes, node)}), node in nodes)
        if is_phrase(node):
            is_root = tree.root == node
            self._add(menu, "Crop to this", partial(edit, root="" if is_root else node), is_root)
        self._add(menu, "Draw an arrow from here", partial(self._start_arrow, letter, node))
        for arrow in (arrow for arrow in tree.arrows if node in arrow):
            remove = partial(edit, arrows=_toggled(tree.arrows, arrow))
            self._add(menu, "Remove the arrow from {} to {}".format(*arrow), remove)
        under = self.preview.parts_at(self.preview.rect_of(part).center().toPointF())
        if text := next((own for _, own in under if own.kind == "text"), None):
            self._add(menu, f"Rewrite every “{text.text}”…", partial(self._rewrite, letter, text))
        menu.popup(QCursor.pos())

    def _start_arrow(self, letter: str, node: str) -> None:
        self._arrow_from = letter, node
        self.said.emit(f"Click the node that the arrow from {node} points to.")

    def _offer_for_panel(self, letter: str, part: Part) -> None:
        menu, editor = self._fresh_menu(), self.editor
        edit, style = partial(editor.edit_panel, letter), editor.style.for_panel(letter)
        rect, hint = self.preview.rect_of(part), "A height, as in 4cm"
        self._add(
            menu,
            "Plot height…",
            lambda: self.field.ask(
                rect, style.height or "", hint, lambda to: edit(height=to or None)
            ),
        )
        legends = menu.addMenu("Legend")
        for place in get_args(Legend):
            is_on = place == (style.legend or "below")
            self._add(legends, place, partial(edit, legend=place), is_on)
        if self.preview.page and any(own.kind == "node" for own in self.preview.page.parts[letter]):
            layouts = menu.addMenu("Tree layout")
            for layout in get_args(Layout):
                choose = partial(editor.edit_tree, letter, layout=layout)
                self._add(layouts, layout, choose, layout == editor.tree(letter).layout)
        labels = editor.panel(letter).labels
        for source in labels:
            restore = partial(edit, labels=_with(labels, source, None))
            self._add(menu, f"Restore “{source[:40]}”", restore)
        cleared = editor.style.panels | {letter: PanelStyle()}
        self._add(menu, "Clear this panel's edits", partial(editor.edit, panels=cleared))
        menu.popup(QCursor.pos())
