"""Inspect: one input, in linked panels on one timeline."""

from typing import get_args

from groundtree.engine.catalog import Lab, Slot
from groundtree.explorer.shell.input_bar import InputBar
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.page import Page
from groundtree.explorer.shell.panel import Panel, tabs_of
from groundtree.explorer.shell.timeline import Timeline
from groundtree.explorer.shell.widgets import Line, column, split


class Leading:
    """Keeps a panel on the main views, and turns to one that the user has just made possible."""

    def __init__(self, panel: Panel, inspection: Inspection) -> None:
        self.panel, self.inspection, self.had = panel, inspection, set[str]()

    def refresh(self) -> None:
        inspection, current = self.inspection, ""
        tabs = tabs_of(inspection, "main")
        if inspection.found:
            has = {tab.title for tab in tabs if tab.result}
            if has - self.had or self.panel.tab.title not in has:
                wanted = [
                    v.name for v in inspection.spec.views if v.title in (has - self.had or has)
                ]
                current = inspection.spec.leading_view(wanted).title
            self.had = has
        self.panel.show_tabs(tabs, current)


class InspectPage(Page):
    def __init__(self, lab: Lab, inspection: Inspection) -> None:
        super().__init__(inspection.cursor)
        self.inspection = inspection
        self.slots = {slot: self.new_panel() for slot in get_args(Slot)}
        main, strip, side, lower = self.slots.values()
        self.leading = Leading(main, inspection)
        self.input, self.summary, self.timeline = (
            InputBar(lab, inspection),
            Line(),
            Timeline(inspection),
        )
        left = split({main: 77, strip: 23}, across=False)
        self.right = split({side: 4, lower: 6}, across=False)
        panels = split({left: 68, self.right: 32}, across=True)
        strip.setMinimumHeight(104)
        parts = self.input, self.summary, self.message, panels, self.timeline
        self.setLayout(column(*parts, grow=panels))
        self.input.submitted.connect(main.stage.setFocus)
        inspection.answered.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        inspection = self.inspection
        self.summary.setText(inspection.found.summary if inspection.found else "")
        self.summary.setVisible(not inspection.problem)
        self.message.say(inspection.problem)
        self.leading.refresh()
        for slot, panel in self.slots.items():
            if slot != "main":
                panel.show_tabs(tabs_of(inspection, slot))
            if not self.is_grown:
                panel.setVisible(bool(panel.tabs))
        if not self.is_grown:
            self.right.setVisible(any(self.slots[slot].tabs for slot in ("side", "lower-side")))
