"""One lab: its modes, the choice of model, and the Details pane."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from groundtree.engine.catalog import Lab, find
from groundtree.engine.errors import InputError, describe
from groundtree.engine.model import Query
from groundtree.engine.results import Result, Table
from groundtree.engine.runs.workers import Ended
from groundtree.engine.settings import fields
from groundtree.explorer.export.figure import Figure
from groundtree.explorer.export.files import exporting
from groundtree.explorer.shell.corpus_page import CorpusPage
from groundtree.explorer.shell.details import Details
from groundtree.explorer.shell.experiments_page import ExperimentsPage
from groundtree.explorer.shell.export_dialog import ExportDialog
from groundtree.explorer.shell.input_bar import InputEditor
from groundtree.explorer.shell.inspect_page import InspectPage
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.page import Page
from groundtree.explorer.shell.panel import Panel
from groundtree.explorer.shell.train_page import TrainPage, runs_folder
from groundtree.explorer.shell.widgets import column, framed, label, row, tab_bar

MODES = ("Inspect", "Corpus", "Train", "Experiments")


def _model_box(name: str, characters: int) -> QComboBox:
    box = QComboBox(minimumContentsLength=characters, maxVisibleItems=24)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.view().setMinimumWidth(230)
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


class LabPage(QWidget):
    said = Signal(str)

    def __init__(self, lab: Lab, engine: Engine) -> None:
        super().__init__()
        self.lab, self.engine = lab, engine
        spec = lab.models[0]
        self.inspection = Inspection(engine.inspecting, spec, Query(spec.id, spec.examples[0].text))
        self.inspection.ask()  # first, so that the engine loads while the widgets are made

        self.modes, self.stack, self.details = tab_bar("modes"), QStackedWidget(), Details()
        self.models, self.rivals = _model_box("Model", 20), _model_box("Compare with", 11)
        self.rivals.addItem("nothing", "")
        for model in lab.models:
            self._offer(model.id, model.id)
        for path in sorted(runs_folder().glob("*/weights.safetensors")):
            if path.parent.name.rsplit("-", 2)[0] in (model.id for model in lab.models):
                self._offer(path.parent.name, str(path.parent))
        self.inspect = InspectPage(lab, self.inspection)
        self.corpus = CorpusPage(lab, self.inspection, engine.scoring)
        self.train = TrainPage(lab, self.inspection, engine)
        self.pages: list[Page] = [self.inspect, self.corpus, self.train]
        if lab.experiments:
            self.pages.append(ExperimentsPage(lab, engine.training))
        for mode, page in zip(MODES, self.pages, strict=False):
            self.modes.addTab(mode)
            self.stack.addWidget(page)
            page.entered.connect(self._enter)
            page.exporting.connect(self.export)
        for cursor in {page.shared for page in self.pages}:
            cursor.pointed.connect(self._show_numbers)

        self.choosers = framed(
            row(label("Model", "soft"), self.models, label("  Compare", "soft"), self.rivals)
        )
        self.editor = InputEditor(lab, self.inspection) if lab.input_lines > 1 else None
        body = row(*filter(None, [self.editor]), self.stack, grow=self.stack)
        work = column(row(self.modes, None, self.choosers), body, grow=body)
        layout = row(work, self.details, grow=work, gap=16)
        layout.setContentsMargins(14, 6, 10, 8)
        self.setLayout(layout)

        self.modes.currentChanged.connect(self._show_mode)
        self.models.activated.connect(lambda: self.choose_model(self.models.currentData()))
        self.rivals.activated.connect(
            lambda: self.inspection.ask(compare=self.rivals.currentData())
        )
        self.details.options.edited.connect(self._apply_options)
        for inspection in (self.inspection, self.train.preview):
            inspection.answered.connect(lambda: self._enter(self.panel))
        self.inspection.asked.connect(self._show_options)
        self.corpus.opened.connect(lambda: self.modes.setCurrentIndex(0))
        self.corpus.exporting_rows.connect(self._export_rows)
        self.train.usable.connect(self.choose_model)
        self.details.options.show_fields(fields(spec.options), {})
        self.details.show_card(spec, spec.shipped)
        self._enter(self.inspect.panels[0])

    @property
    def page(self) -> Page:
        return self.pages[self.modes.currentIndex()]

    def _offer(self, name: str, model: str) -> None:
        for box in (self.models, self.rivals):
            if box.findData(model) < 0:
                box.addItem(name, model)

    def choose_model(self, model: str) -> None:
        inspection = self.inspection
        try:
            spec, run = find(model)
            self.details.show_card(spec, run)
        except (InputError, OSError) as error:
            self.page.message.say(describe(error))
            self.models.setCurrentIndex(self.models.findData(inspection.query.model))
            return
        is_seed = run.path.name.startswith("seed-")
        self._offer(f"{run.path.parent.name}/" * is_seed + run.path.name, model)
        self.models.setCurrentIndex(self.models.findData(model))
        self.details.options.show_fields(fields(spec.options), inspection.query.options)
        changes = {"model": model, "options": self.details.options.changes()}
        if spec.examples != inspection.spec.examples:  # it takes another kind of input
            changes["text"] = spec.examples[0].text
        if not spec.compares_with(inspection.spec):
            changes["compare"] = ""
            self.rivals.setCurrentIndex(0)
        inspection.spec = spec
        inspection.ask(None, **changes)

    def _show_options(self) -> None:
        spec, query = self.inspection.spec, self.inspection.query
        self.details.options.show_fields(fields(spec.options), query.options)

    def _apply_options(self) -> None:
        if (options := self.details.options.changes()) != self.inspection.query.options:
            self.inspection.ask(options=options)

    def _show_mode(self, index: int) -> None:
        self.stack.setCurrentIndex(index)
        if self.editor:
            self.editor.setVisible(self.page is self.inspect)
        self.choosers.setEnabled(not isinstance(self.page, ExperimentsPage))
        self._enter(self.page.panels[0])

    def _enter(self, panel: Panel) -> None:
        self.panel = panel
        self.details.describe(panel.tab)

    def _show_numbers(self) -> None:
        spot = self.page.shared.spot
        views = [panel.view for panel in self.page.panels if panel.view]
        lines = [spot.tip, *(view.explain(spot.link) for view in views)] if spot else []
        self.details.show_numbers(list(filter(None, lines)))

    def export(self, panel: Panel | None = None) -> None:
        """Any of the page's results can be chosen; that of `panel` is, to begin with."""
        tabs = [tab for each in self.page.panels for tab in each.tabs]
        if results := {tab.title: tab.result for tab in tabs if tab.result}:
            title = (panel or self.page.panels[0]).tab.title
            self._open_dialog(results, title if title in results else next(iter(results)))

    def _export_rows(self, table: Table) -> None:
        self._open_dialog({"Rows": table}, "Rows")

    def _open_dialog(self, results: dict[str, Result], first: str) -> None:
        dialog = ExportDialog(self, results, first, self.page.shared.step)
        dialog.chosen.connect(self._write)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _write(self, figure: Figure, path: Path) -> None:
        job = Job(f"Exporting {path.name}", exporting, figure, path)
        job.ended.connect(partial(self._written, path, self.page))
        self.engine.exporting.submit(job)

    def _written(self, path: Path, page: Page, ended: Ended) -> None:
        if ended.how == "done":
            self.said.emit(f"Saved {path}")
        elif ended.message:
            page.message.say(f"Not exported: {ended.message}")
