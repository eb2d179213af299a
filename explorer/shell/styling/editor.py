"""Hold the figure that is being edited, and undo changes to it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from groundtree.engine.errors import InputError, describe
from groundtree.engine.results.style import FigureStyle, PanelStyle
from groundtree.engine.results.tree_style import TreeStyle
from groundtree.engine.workspaces.style_file import style_from, write_style
from groundtree.engine.workspaces.workspace import Composition
from groundtree.explorer.export.figure import check_heights, with_panels
from groundtree.explorer.shell.history import History


class FigureEditor(QObject):
    """Panels are named by their letters on the page, which may leave some of them out."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, composition: Composition) -> None:
        super().__init__()
        self.composition, self.history = composition, History[Composition]()
        self.shown: dict[str, int] = {}  # for each letter, its position among the panels

    @property
    def style(self) -> FigureStyle:
        """Return the style of the page, with those of its panels."""
        panels = self.composition.panels
        return with_panels(self.composition.style, (panels[at].style for at in self.shown.values()))

    def panel(self, letter: str) -> PanelStyle:
        return self.composition.panels[self.shown[letter]].style

    def tree(self, letter: str) -> TreeStyle:
        """Return the style of a panel's trees, as they are drawn."""
        return self.style.for_panel(letter).tree or TreeStyle()

    def set(self, composition: Composition, *, is_keystroke: bool = False) -> None:
        if composition != self.composition:
            self.history.record(self.composition, is_keystroke=is_keystroke)
            self.composition = composition
            self.changed.emit()

    def start(self, composition: Composition) -> None:
        """Take another figure, whose past is not this one's."""
        self.composition, self.history = composition, History[Composition]()
        self.changed.emit()

    def travel(self, *, back: bool) -> None:
        if composition := self.history.travel(self.composition, back=back):
            self.composition = composition
            self.changed.emit()

    def restyle(self, style: FigureStyle) -> None:
        try:
            check_heights(style := style_from(style))
        except InputError as error:
            self.changed.emit()  # the controls go back to what holds
            self.refused.emit(str(error))
            return
        panels = list(self.composition.panels)
        for letter, at in self.shown.items():
            panels[at] = replace(panels[at], style=style.panels.get(letter, PanelStyle()))
        whole = structs.replace(style, panels={})
        self.set(replace(self.composition, panels=tuple(panels), style=whole))

    def edit(self, **changes: Any) -> None:
        self.restyle(structs.replace(self.style, **changes))

    def edit_panel(self, letter: str, **changes: Any) -> None:
        try:
            self.edit(
                panels=self.style.panels | {letter: structs.replace(self.panel(letter), **changes)}
            )
        except ValueError as error:
            self.refused.emit(str(error))

    def edit_tree(self, letter: str, **changes: Any) -> None:
        own = self.panel(letter).tree or TreeStyle()
        self.edit_panel(letter, tree=structs.replace(own, **changes))

    def load(self, path: Path) -> None:
        try:
            self.restyle(style_from(path, over=self.style))
        except (InputError, OSError) as error:
            self.refused.emit(describe(error))

    def save(self, path: Path) -> None:
        try:
            write_style(self.style, path)
        except (InputError, OSError) as error:
            self.refused.emit(describe(error))
