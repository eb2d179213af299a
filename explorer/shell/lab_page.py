"""A lab's page holds its modes, the choice of model and the Details pane."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from groundtree.engine.catalog import Lab, ModelSpec, find, pretrained_kind, specs
from groundtree.engine.errors import InputError, describe
from groundtree.engine.hub import names_in
from groundtree.engine.model import Query
from groundtree.engine.results import Table
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import fields
from groundtree.engine.training.groups import groups_under, runs_folder
from groundtree.engine.workspaces.workspace import Scene
from groundtree.explorer.shell.corpus_page import CorpusPage
from groundtree.explorer.shell.details import Details
from groundtree.explorer.shell.experiments_page import ExperimentsPage
from groundtree.explorer.shell.export_dialog import export_from
from groundtree.explorer.shell.input_bar import InputEditor
from groundtree.explorer.shell.inspect_page import InspectPage
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.model_box import Entry, ModelBox
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import ResultPanel
from groundtree.explorer.shell.pretrained import QUESTIONS, pretrained_entries, pretrained_entry
from groundtree.explorer.shell.rows import Row
from groundtree.explorer.shell.train_page import TrainPage
from groundtree.explorer.shell.widgets import (
    column,
    field_in_focus,
    forget_typing,
    framed,
    label,
    row,
    tab_bar,
)
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

MODES = ("Inspect", "Corpus", "Train", "Experiments")


def _entries(lab: Lab) -> list[Entry]:
    entries, own = list(map(Entry.shipped, lab.models)), {spec.id: spec for spec in lab.models}
    for group in groups_under(runs_folder()):
        with suppress(InputError, OSError):  # the browser of runs says what is wrong with it
            if group.model in own:
                entries.append(Entry.run(str(group.runs[0].path), group.name, own[group.model]))
    return entries + (pretrained_entries(lab.pretrained) if lab.pretrained else [])


class LabPage(QWidget):
    said = Signal(str)
    adding = Signal(object)  # a ResultPanel, to the composed figure

    def __init__(self, lab: Lab, engine: Engine, document: WorkspaceDocument) -> None:
        super().__init__()
        self.lab, self.engine, self.document = lab, engine, document
        spec = lab.models[0]
        self.inspection = Inspection(engine.inspecting, spec, Query(spec.id, spec.examples[0].text))
        self.inspection.ask()  # first, so that the engine loads while the widgets are made

        self.modes, self.stack, self.details = tab_bar("modes"), QStackedWidget(), Details()
        self.models = ModelBox("Model", 18, entries := _entries(lab))
        self.comparisons = ModelBox("Compare with", 14, [Entry("", Row("nothing")), *entries])
        self.models.show_model(spec.id)
        self.comparisons.show_model("")
        self._options_shown: tuple[object, ...] = ()
        self.inspect = InspectPage(lab, self.inspection, engine)
        self.corpus = CorpusPage(lab, self.inspection, engine)
        self.train = TrainPage(lab, self.inspection, engine)
        self.pages: list[PanelPage] = [self.inspect, self.corpus, self.train]
        if lab.experiments:
            self.pages.append(ExperimentsPage(lab, engine))
        for mode, page in zip(MODES, self.pages, strict=False):
            self.modes.addTab(mode)
            self.stack.addWidget(page)
            page.entered.connect(self._enter)
            page.turned.connect(self._show_options)
            page.exporting.connect(self.export)
            page.adding.connect(self.adding)
        for cursor in {page.shared for page in self.pages}:
            cursor.pointed.connect(self._show_numbers)

        self.stack.setMinimumWidth(420)  # or a hidden page's width would be added to the editor's
        self.choosers = framed(
            row(label("Model", "soft"), self.models, label("  Compare", "soft"), self.comparisons)
        )
        self.editor = InputEditor(lab, self.inspection) if lab.input_lines > 1 else None
        body = row(*filter(None, [self.editor]), self.stack, grow=self.stack)
        work = column(row(self.modes, None, self.choosers), body, grow=body)
        layout = row(work, self.details, grow=work, gap=16)
        layout.setContentsMargins(14, 6, 10, 8)
        self.setLayout(layout)

        self.modes.currentChanged.connect(self._show_mode)
        self.models.activated.connect(lambda: self._take_choice(self.models, self.choose_model))
        self.comparisons.activated.connect(
            lambda: self._take_choice(self.comparisons, self.choose_rival)
        )
        engine.downloads.ended.connect(self._show_downloaded)
        self.details.options.edited.connect(self._apply_options)
        for inspection in (self.inspection, self.train.preview):
            inspection.answered.connect(lambda: self._enter(self.panel))
        self.inspection.asked.connect(self._show_options)
        self.inspection.asked.connect(self._show_comparison)
        self.corpus.opened.connect(lambda: self.modes.setCurrentIndex(0))
        self.corpus.exporting_rows.connect(self.export)
        self.train.usable.connect(self.choose_model)
        self.train.trained.connect(self._offer_trained)
        self._show_options()
        self.details.show_card(spec, spec.shipped)
        self._enter(self.inspect.panels[0])

    @property
    def page(self) -> PanelPage:
        return self.pages[self.modes.currentIndex()]

    @property
    def shows_query(self) -> bool:
        return not isinstance(self.page, ExperimentsPage)

    def _offer(self, entry: Entry) -> None:
        for box in (self.models, self.comparisons):
            box.offer(entry)

    def _offer_model(self, model: str, spec: ModelSpec | None) -> None:
        if spec and (kind := pretrained_kind(spec)):
            for box in (self.models, self.comparisons):
                box.revise(pretrained_entry(kind, model))
        else:
            self._offer(Entry.run(model, Run(Path(model)).label, spec))

    def _show_downloaded(self) -> None:
        for entry in pretrained_entries(self.lab.pretrained) if self.lab.pretrained else ():
            for box in (self.models, self.comparisons):
                box.revise(entry)
        if self.inspection.spec.is_pretrained:
            self._show_model(self.inspection.query.model)

    def _take_choice(self, box: ModelBox, use: Callable[[str], object]) -> None:
        chosen, query = box.currentData(), self.inspection.query
        if ask := QUESTIONS.get(chosen):
            box.show_model(query.model if box is self.models else query.compare)
            ask(self, use)
        else:
            use(chosen)

    def choose_rival(self, model: str) -> None:
        self.engine.downloads.look_up_absent(names_in(model))
        self.inspection.ask(compare=model)

    def _offer_trained(self, path: str) -> None:
        self._offer(Entry.run(path, Run(Path(path)).label, self.train.spec))

    def _show_model(self, model: str) -> ModelSpec | None:
        try:
            spec, run = find(model)
            self.details.show_card(spec, run)
        except (InputError, OSError) as error:
            self.page.message.say(describe(error))
            self.models.show_model(self.inspection.query.model)
            return None
        self._offer_model(model, spec)
        self.models.show_model(model)
        return spec

    def scene(self) -> Scene:
        return self.inspect.scene(self.lab.id)

    def show_scene(self, scene: Scene) -> None:
        """Show a scene. If its run is not on this machine, say so and keep the scene as it is."""
        self._take_model(scene.query.model)
        self.inspect.expect(scene)
        self.inspection.run_query(scene.query, scene.step, is_saved=True)

    def _take_model(self, model: str) -> None:
        self.inspection.spec = self._show_model(model) or self.inspection.spec

    def _show_comparison(self) -> None:
        query = self.inspection.query
        if spec := specs().get(query.compare):  # it may be another lab's
            self.comparisons.offer(Entry.shipped(spec))
        elif query.compare:
            with suppress(InputError, OSError):  # the inspection says what is wrong with it
                spec = find(query.compare)[0]
            self._offer_model(query.compare, spec)
        self.comparisons.show_model(query.compare)

    def travel(self, *, back: bool) -> None:
        """Undo the last change to the query, or redo the last that was undone."""
        inspection = self.inspection
        if self.shows_query and (state := inspection.history.travel(inspection.state, back=back)):
            self._take_model(state.query.model)
            inspection.restore(state)

    def choose_suitable_model(self, model: str) -> None:
        """Change to this model, unless the one in use takes the same kind of input."""
        if model and find(model)[0].examples[0] not in self.inspection.spec.examples:
            self.choose_model(model)

    def take_as_option(self, file: str) -> bool:
        """Show the file in Inspect, if the model has an option for that."""
        (option, view), query = self.lab.file_option, self.inspection.query
        if option not in (field.name for field in fields(self.inspection.spec.options)):
            return False
        self.modes.setCurrentIndex(0)
        query = replace(query, options={**query.options, option: file})
        self.show_scene(Scene(self.lab.id, query, views=(view,)))
        return True

    def choose_model(self, model: str) -> None:
        inspection = self.inspection
        if not (spec := self._show_model(model)):
            return
        self.engine.downloads.look_up_absent(names_in(model))
        self._show_options_of(spec)
        changes: dict[str, Any] = {"model": model, "options": self.details.options.changes()}
        if spec.examples != inspection.spec.examples:  # it takes another kind of input
            changes["text"] = spec.examples[0].text
        if not spec.compares_with(inspection.spec):
            changes["compare"] = ""
        inspection.spec = spec
        inspection.ask(None, **changes)

    def _show_options(self) -> None:
        self._show_options_of(self.inspection.spec)

    def _show_options_of(self, spec: ModelSpec) -> None:
        in_front = {panel.tab.title for panel in self.page.panels}
        views = tuple(view.name for view in spec.views if view.title in in_front)
        shown = spec, self.inspection.query.options, MODES[self.modes.currentIndex()], views
        if self.shows_query and shown != self._options_shown:  # or typing there would be lost
            self._options_shown = shown
            self.details.show_options(*shown)

    def _apply_options(self) -> None:
        if field := field_in_focus(self.details):
            forget_typing(field)
        if (options := self.details.options.changes()) != (before := self.inspection.query.options):
            # A name that was there before may have come from a workspace.
            self.engine.downloads.look_up_absent({*names_in(options)} - {*names_in(before)})
            self.inspection.ask(options=options)

    def _show_mode(self, index: int) -> None:
        self.stack.setCurrentIndex(index)
        if self.editor:
            self.editor.setVisible(self.page is self.inspect)
        for about_the_model in (self.choosers, self.details.model_part):
            about_the_model.setVisible(self.shows_query)
        self._show_options()
        if self.page is self.inspect and not self.modes.hasFocus():
            self.inspect.setFocus()  # or the input would take the timeline's keys
        self._enter(self.page.panels[0])

    def _enter(self, panel: ResultPanel) -> None:
        self.panel = panel if panel.tabs else self.page.panels[0]
        self.details.describe(self.panel.tab)

    def _show_numbers(self) -> None:
        spot = self.page.shared.spot
        views = [panel.view for panel in self.page.panels if panel.view]
        lines = [spot.tip, *(view.explain(spot.link) for view in views)] if spot else []
        self.details.show_numbers(list(filter(None, lines)))

    def export(self, what: ResultPanel | Table | None = None) -> None:
        in_focus = (panel for panel in self.page.panels if panel.viewport.hasFocus())
        if self.page is self.inspect and self.inspection.problem and not self.inspection.helpful:
            self.said.emit("Nothing to export: this input has no result")
        export_from(
            self.page, what or next(in_focus, None), self.engine, self.said.emit, self.document
        )
