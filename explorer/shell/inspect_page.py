"""The Inspect page shows one input in linked panels on one timeline."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QEvent

from groundtree.engine.catalog import Lab, Slot, specs
from groundtree.engine.errors import quote
from groundtree.engine.model import Query
from groundtree.engine.results import Result
from groundtree.engine.runs.folder import Run
from groundtree.engine.workspaces.workspace import Panel, Scene
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.answer_bar import AnswerBar
from groundtree.explorer.shell.input_bar import InputBar
from groundtree.explorer.shell.inspection import Answered, Inspection
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import ResultPanel, tabs_of
from groundtree.explorer.shell.timeline import Timeline
from groundtree.explorer.shell.widgets import ElidedLabel, Message, column, split

_LEAST_STRIP = 104


def _name(model: str) -> str:
    spec = specs().get(model)
    return spec.title or spec.id if spec else Run(Path(model)).label


def _about_dimmed(last: Answered, query: Query) -> str:
    """Return which query the dimmed panels belong to."""
    text = " ".join(last.found.text.split())
    text = text if len(text) <= 50 else f"{text[:50].rsplit(' ', 1)[0]}…"
    model = "" if last.query.model == query.model else f" of {_name(last.query.model)}"
    if replace(last.query, model=query.model) != query and last.query.text == query.text:
        return f"Dimmed: the result{model} before this change."
    return f"Dimmed: the earlier result{model}, for “{text}”."


class MainPanel:
    """This keeps a panel on the main views, and turns to one that has just become available."""

    def __init__(self, panel: ResultPanel, inspection: Inspection) -> None:
        self.panel, self.inspection, self.had = panel, inspection, set[str]()

    def refresh(self, *, keeps_last: bool = False) -> None:
        inspection, current = self.inspection, ""
        tabs = tabs_of(inspection, "main", keeps_last=keeps_last)
        if inspection.found:
            has = {tab.title for tab in tabs if tab.result}
            new = {v.title for v in inspection.spec.views if v.leads} & has - self.had
            if new or self.panel.tab.title not in has:
                wanted = [v.name for v in inspection.spec.views if v.title in (new or has)]
                current = inspection.spec.leading_view(wanted).title
            self.had = has
        self.panel.show_tabs(tabs, current)


class InspectPage(PanelPage):
    def __init__(self, lab: Lab, inspection: Inspection, engine: Engine) -> None:
        super().__init__(inspection.cursor, engine)
        self.inspection = inspection
        self._wanted: Scene | None = None
        self.slots = {slot: self.new_panel() for slot in get_args(Slot)}
        main, strip, side, lower = self.slots.values()
        self.main = MainPanel(main, inspection)
        self.input = InputBar(lab, inspection)
        self.answer, self.dimmed = AnswerBar(), ElidedLabel()
        self.summary = self.answer.summary
        self._typed: Query | None = None  # the last query that came from the input bar
        self._covered: dict[ResultPanel, str] = {}  # tabs that helpful ones have come in front of
        self.timeline = Timeline(inspection)
        left = split({main: 100 - lab.strip_share, strip: lab.strip_share}, across=False)
        self.right = split({side: 4, lower: 6}, across=False)
        panels = split({left: 66, self.right: 34}, across=True)
        self._size_strip()
        self.splitters = left, self.right, panels
        self.notes = Message()
        refusal = column(self.message, self.offer, self.dimmed, gap=2)
        status = self.answer, self.notes, refusal
        self.setLayout(column(self.input, *status, panels, self.timeline, grow=panels))
        self.input.submitted.connect(self._leave_input)
        inspection.answered.connect(self.refresh)
        self.refresh()

    def _size_strip(self) -> None:
        self.slots["strip"].setMinimumHeight(round(_LEAST_STRIP * theme.magnification()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:  # as when presenting begins or ends
            self._size_strip()

    def scene(self, lab: str) -> Scene:
        inspection = self.inspection
        if self._wanted:
            return self._wanted
        views = tuple(panel.tab.source.result for panel in self.panels if panel.tab.source)
        grown = next((slot for slot, panel in self.slots.items() if panel is self.maximized), "")
        step = inspection.cursor.step if inspection.found and not inspection.is_busy else None
        splits = tuple(tuple(splitter.sizes()) for splitter in self.splitters)
        return Scene(lab, inspection.query, step, views, grown, splits)

    def main_result(self) -> tuple[Panel, Result] | None:
        """Return the main panel as it is on show, unless a newer result is awaited."""
        is_current = self.inspection.found and not self.inspection.is_busy
        return self.slots["main"].shown() if is_current else None

    def expect(self, scene: Scene) -> None:
        """Arrange the panels as in this scene once its query is answered."""
        self._wanted = scene
        if self.maximized:
            self.toggle_maximized(self.maximized)

    def _arrange(self, scene: Scene) -> None:
        for splitter, sizes in zip(self.splitters, scene.splits, strict=False):
            if len(sizes) == splitter.count() and all(0 < size < 10**6 for size in sizes):
                splitter.setSizes([100 * size for size in sizes])  # as shares of any screen
        for slot, panel in self.slots.items():
            for tab in panel.tabs:
                if tab.source and tab.source.result in scene.views:
                    panel.turn_to(tab.title)
            if slot == scene.grown and panel.tabs:
                self.toggle_maximized(panel)

    def _leave_input(self) -> None:
        """Give the keys to the timeline."""
        self._typed, viewport = self.inspection.query, self.slots["main"].viewport
        (viewport if viewport.isEnabled() and viewport.isVisible() else self).setFocus()

    def _keep_focus(self) -> None:
        """Take the focus from a panel that is to be dimmed, to the input if that was refused."""
        if self.hasFocus() or any(panel.viewport.hasFocus() for panel in self.panels):
            was_typed = self.inspection.query is self._typed and not self.inspection.missing
            (self.input.field if was_typed else self).setFocus()

    def _show_panels(self) -> None:
        """Bring helpful tabs to the front after a refusal, and then those that they covered."""
        inspection = self.inspection
        views = {view.name: view for view in inspection.spec.views}
        helpful = [views[name] for name in inspection.helpful if name in views]  # the best first
        for slot, panel in self.slots.items():
            if inspection.found and panel in self._covered:
                panel.turn_to(self._covered.pop(panel))
            if slot == "main":
                self.main.refresh(keeps_last=True)
            else:
                panel.show_tabs(tabs_of(inspection, slot, keeps_last=True))
            own = [view.title for view in helpful if view.slot == slot]
            if own and not (panel in self._covered and panel.tab.title in own):
                self._covered.setdefault(panel, panel.tab.title)
                panel.turn_to(own[0])
            if not self.maximized:
                panel.setVisible(bool(panel.tabs))
        if not self.maximized:
            self.right.setVisible(any(self.slots[slot].tabs for slot in ("side", "lower-side")))
        is_dimmed = any(tab.earlier is not None for panel in self.panels for tab in panel.tabs)
        last = inspection.last if is_dimmed else None
        self.dimmed.setText(_about_dimmed(last, inspection.query) if last else "")
        self.dimmed.setVisible(is_dimmed)

    def refresh(self) -> None:
        inspection, query = self.inspection, self.inspection.query
        self.answer.show_answer(inspection.found, _name(query.model), _name(query.compare))
        self.answer.setVisible(not inspection.problem)
        if inspection.problem:
            self._keep_focus()
        if self.offer.present(inspection.missing, inspection.retry, "This input"):
            self.message.say("")
        else:
            self.offer.withdraw()
            self.message.say(inspection.problem)
        self._show_panels()
        scene, self._wanted = self._wanted, None
        if scene and inspection.is_restoring(scene.query):
            if inspection.missing:
                self._wanted = scene  # it is arranged once its data has come
            else:
                self._arrange(scene)
                known = {view.name for view in inspection.spec.views}
                gone = (name for name in scene.views if name not in known and inspection.found)
                inspection.notes += (f"there is no longer a view {quote(own)}" for own in gone)
        self.notes.say("\n".join(inspection.messages), "soft")
