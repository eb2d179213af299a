"""Show a card that shows one of several results, with its tabs and its export button."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QCursor, QGuiApplication
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QStackedWidget

from groundtree.engine.catalog import ViewSpec
from groundtree.engine.errors import InputError
from groundtree.engine.results import Result
from groundtree.engine.tasks.versus.views import rival_views
from groundtree.engine.workspaces.workspace import Panel
from groundtree.explorer.shell.inspection import Cursor, Inspection
from groundtree.explorer.shell.keys import with_native_keys
from groundtree.explorer.shell.viewport import Viewport
from groundtree.explorer.shell.widgets import IconButton, column, label, row, styled, tab_bar
from groundtree.explorer.views import View, view_of


@dataclass(frozen=True)
class Tab:
    title: str
    result: Result | None
    description: str = ""
    absence: str = ""  # said in place of a result
    source: Panel | None = None  # how a workspace makes the result again
    earlier: Result | None = None  # of an earlier query; it is shown dimmed, and never used


def _tab(inspection: Inspection, view: ViewSpec, keeps_last: bool) -> Tab:
    source = Panel(view.title, view.name, inspection.query)
    tab = Tab(view.title, inspection.results.get(view.name), view.description, source=source)
    if inspection.found:
        return replace(tab, absence=f"This needs {view.needs or 'a run of the model'}.")
    if not inspection.problem:
        return replace(tab, absence="Loading the model…")
    if keeps_last and view.name in inspection.helpful:  # a refused query cannot make it again
        return replace(tab, result=inspection.helpful[view.name], source=None)
    if keeps_last and (last := inspection.last) and view in last.spec.views:
        tab = replace(tab, earlier=last.found.results.get(view.name))
    return replace(tab, absence="Nothing to show.")


def tabs_of(inspection: Inspection, slot: str, *, keeps_last: bool = False) -> list[Tab]:
    """Return a slot's tabs. After a refusal they can keep the last result, and what would help."""
    found = inspection.found
    views = *inspection.spec.views, *(rival_views(inspection.query, found) if found else ())
    tabs = ((view, _tab(inspection, view, keeps_last)) for view in views if view.slot == slot)
    return [tab for view, tab in tabs if tab.result or tab.earlier or not view.is_rare]


class ResultPanel(QFrame):
    entered = Signal(object)  # itself: the pointer or focus has come, or its tab has changed
    turned = Signal()  # another tab is in front
    exporting = Signal(object)
    maximizing = Signal(object)
    refused = Signal(str)
    adding = Signal(object)  # to the composed figure
    _pointer_at_focus: ClassVar[QPoint | None] = None

    def __init__(self, cursor: Cursor) -> None:
        super().__init__()
        self.tabs: Sequence[Tab] = ()
        self.bar, self.viewport = tab_bar(), Viewport(cursor)
        self.absence = label(kind="soft", wraps=True)
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.absence.setMargin(10)
        hint = with_native_keys("Export (Ctrl+E)")
        self.export = IconButton("export", hint, lambda: self.exporting.emit(self))
        self.grow = IconButton(
            "grow", "Fill the page, or go back", lambda: self.maximizing.emit(self)
        )
        self.outdated = label("Earlier", "badge")
        self.outdated.setToolTip("This is the last result, not one for the present input")
        self.outdated.hide()
        self._front = ""
        heading = row(self.bar, None, self.outdated, self.export, self.grow, gap=0)
        heading.setAlignment(self.outdated, Qt.AlignmentFlag.AlignVCenter)
        heading.setContentsMargins(6, 0, 0, 0)
        self._body = QStackedWidget()  # a bare QStackedLayout would flash them up as windows
        self._body.addWidget(self.absence)
        self._body.addWidget(self.viewport)
        self._veil = styled(QFrame(), "veil")
        self._veil.hide()
        veiled = QGridLayout()
        veiled.addLayout(column(self._body, self.viewport.key, grow=self._body, gap=0), 0, 0)
        veiled.addWidget(self._veil, 0, 0)
        layout = column(heading, veiled, grow=veiled, gap=0)
        layout.setContentsMargins(4, 2, 4, 4)
        styled(self, "card").setLayout(layout)
        self.bar.currentChanged.connect(self._choose)
        self.viewport.focused.connect(self._show_focus)

    @property
    def tab(self) -> Tab:
        return self.tabs[self.bar.currentIndex()] if self.tabs else Tab("", None)

    @property
    def view(self) -> View[Any] | None:
        return self.viewport.view

    def show_tabs(self, tabs: Sequence[Tab], current: str = "") -> None:
        """Replace the tabs. The tab on show stays, unless another is named."""
        titles, current = [tab.title for tab in tabs], current or self.tab.title
        self.bar.blockSignals(True)
        if titles != [tab.title for tab in self.tabs]:
            while self.bar.count():
                self.bar.removeTab(0)
            for title in titles:
                self.bar.addTab(title.replace("&", "&&"))
        self.tabs = tabs
        self.bar.setCurrentIndex(titles.index(current) if current in titles else 0)
        self.bar.blockSignals(False)
        self._show_current()

    def _choose(self) -> None:
        self._show_current()
        self.entered.emit(self)

    def _show_current(self) -> None:
        tab = self.tab
        result = tab.earlier if tab.result is None else tab.result
        view = None if result is None else view_of(result)
        self.absence.setText(tab.absence)
        self.export.setEnabled(tab.result is not None)
        self.viewport.setAccessibleName(tab.title)
        self.viewport.show_view(view)
        self._body.setCurrentWidget(self.viewport if view else self.absence)
        self._dim(tab.earlier is not None)
        if self._front != tab.title:
            self._front = tab.title
            self.turned.emit()

    def _dim(self, is_dimmed: bool) -> None:
        self.outdated.setVisible(is_dimmed)
        self.export.setHidden(is_dimmed)
        self.viewport.setEnabled(not is_dimmed)
        self._veil.setVisible(is_dimmed)
        self._veil.raise_()

    def _show_focus(self, has_it: bool) -> None:
        styled(self, "card in focus" if has_it else "card")
        if has_it:
            ResultPanel._pointer_at_focus = QCursor.pos()
            self.entered.emit(self)

    def turn_to(self, title: str) -> None:
        self.show_tabs(self.tabs, title)

    def turn_tab(self, by: int) -> None:
        if self.tabs:
            self.bar.setCurrentIndex((self.bar.currentIndex() + by) % len(self.tabs))

    def enterEvent(self, event: QEvent) -> None:
        """A panel that moves under a resting pointer must not take the keys from the focus."""
        if QCursor.pos() != ResultPanel._pointer_at_focus:
            self.entered.emit(self)

    def shown(self) -> tuple[Panel, Result] | None:
        """Return the source of the tab in front, at the step on show, and its result."""
        source, result, step = self.tab.source, self.tab.result, self.viewport.step
        if not source or not result:
            return None
        return replace(source, step=step if step < result.steps else None), result

    def context_menu(self) -> QMenu:
        menu, result = QMenu(self), self.tab.result
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if result is not None:
            menu.addAction("Export…", lambda: self.exporting.emit(self))
            if self.tab.source:
                menu.addAction("Add to the figure", lambda: self.adding.emit(self))
            copies = {"LaTeX": result.latex, "CSV": result.csv}
            copies |= {"brackets": result.brackets} if result.brackets() else {}
            for name, text in copies.items():
                menu.addAction(f"Copy as {name}", partial(self._copy, text))
            menu.addAction("Fit (0)", self.viewport.fit)
        return menu

    def _copy(self, text: Callable[[], str]) -> None:
        try:
            QGuiApplication.clipboard().setText(text())
        except InputError as error:
            self.refused.emit(f"Not copied: {error}")

    def show_menu(self) -> None:
        self.context_menu().popup(self.mapToGlobal(self.rect().center()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.context_menu().popup(event.globalPos())
