"""The Corpus page scores a whole data set, worst first, and breaks down its errors."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu

from groundtree.engine import jobs
from groundtree.engine.catalog import Lab
from groundtree.engine.errors import counted
from groundtree.engine.events import DataRead, Event, Listed, Note, Report, Scored
from groundtree.engine.model import Query
from groundtree.engine.settings import fields
from groundtree.engine.tasks.parse_scoring.evaluation import scoring
from groundtree.engine.tasks.parse_scoring.options import FileScoringOptions
from groundtree.engine.tasks.parse_scoring.search import searching
from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.columns_dialog import ReadLogBar, renamed
from groundtree.explorer.shell.corpus_table import CorpusTable
from groundtree.explorer.shell.inspect_page import MainPanel
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.notes import Notes
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.widgets import (
    IconButton,
    button,
    column,
    framed,
    label,
    row,
    set_tip,
    split,
    text_field,
)

_READING = "Reading the data…"
_ABOUT_TOTALS = "Totals over the items scored so far."
_NO_TOTALS = "No row is scored yet."
_ABOUT_PATTERNS = (
    "Lists the phrases that match, in place of scores. A < B: A is the parent of B. A << B: its "
    "ancestor. A $ B: its sister. A . B: just before it. ! negates, and /^VB/ is a regex."
)


class CorpusPage(PanelPage):
    opened = Signal()  # a row wants the Inspect page
    exporting_rows = Signal(object)

    def __init__(self, lab: Lab, inspection: Inspection, engine: Engine) -> None:
        super().__init__(inspection.cursor, engine)
        self.inspection = inspection
        self.job: Job | None = None
        self._asked: tuple[Any, ...] = ()
        self._is_scored = False
        self.read_log, self.notes = ReadLogBar(), Notes()
        self.read_log.chosen.connect(self._choose_columns)
        self._source = self._predictions = self._pattern = ""
        self._examples = inspection.spec.examples

        self.data, self.predicted = text_field(lab.data_hint), text_field("Another parser's trees")
        self.predicted.setClearButtonEnabled(True)
        browse, menu = button("Open", None, kind="menu"), QMenu(self)
        menu.addAction("A file…", self.choose_file)
        menu.addAction("A folder…", self.choose_folder)
        browse.setMenu(menu)
        score = button("Score", self.score, kind="primary")
        self.pattern = text_field("Tree pattern: NP < PP")
        self.pattern.setClearButtonEnabled(True)
        set_tip(self.pattern, _ABOUT_PATTERNS)
        self.pattern.returnPressed.connect(self.score)
        top = row(self.data, self.predicted, self.pattern, browse, score)
        top.setStretchFactor(self.pattern, 3)
        top.setStretchFactor(self.data, 5)
        top.setStretchFactor(self.predicted, 3)
        if lab.scores_tree_files:
            menu.addAction(
                "Another parser's trees, to score in place of the model's…", self._choose_predicted
            )
        else:
            self.predicted.hide()
            self.pattern.hide()
        self.data.returnPressed.connect(self.score)
        self.predicted.returnPressed.connect(self.score)

        self.headline, self.table = label(kind="title", wraps=True), CorpusTable()
        self.search, self.count = text_field("Search"), label(kind="soft")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self.table.search)
        self.table.chosen.connect(lambda text: inspection.ask(text=text))
        self.table.activated.connect(self.opened)
        self.table.refreshed.connect(self._count_rows)
        save = IconButton("export", "Export these rows", self._export_rows)
        tools = row(self.search, self.count, save, grow=self.search)
        listing = framed(column(tools, self.table, gap=4), "card", margin=6)

        self.main, self.totals = MainPanel(self.new_panel(), inspection), self.new_panel()
        lower = split({self.main.panel: 60, self.totals: 40}, across=True)
        body = split({listing: 42, lower: 58}, across=False)
        status = self.headline, self.read_log, self.notes, self.message, self.offer
        self.setLayout(column(top, *status, body, grow=body))
        inspection.answered.connect(self._show_row)
        inspection.asked.connect(self._keep_current)
        engine.device_changed.connect(self._move_to_device)

    def showEvent(self, event: QShowEvent) -> None:
        self.inspection.seek(self.inspection.steps)  # there is no timeline here
        self._show_row()
        self._keep_current()

    def _show_row(self) -> None:
        if self.isVisible():
            self.main.refresh()
            self.explain(self.inspection, self.main.panel)

    def _count_rows(self) -> None:
        shown, every = len(self.table.content.order), len(self.table.inputs)
        rows = counted(every, "row")
        self.count.setText(rows if shown == every else f"{shown:,} of {rows}")

    def _export_rows(self) -> None:
        if self.table.inputs:
            self.exporting_rows.emit(self.table.as_result())

    def choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open data")[0]:
            self.open(path)

    def choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a folder of data"):
            self.open(path)

    def _choose_predicted(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open predicted trees")[0]:
            self.predicted.setText(path)
            self.score()

    def _choose_columns(self, file: str, name: str) -> None:
        if renamed([self.data.text().strip()], file, name):
            self.data.setText(name)
            self.score()
        else:
            self.message.say(f"Enter {name} in the option that names this file.", "soft")

    def open(self, data: str) -> None:
        self.data.setText(data)
        self.predicted.clear()
        self.pattern.clear()
        self.score()

    def score(self) -> None:
        self._source, self._predictions = self.data.text().strip(), self.predicted.text().strip()
        self._pattern = self.pattern.text().strip()
        self._start(self._request())

    def _request(self) -> tuple[Any, ...]:
        query, data = self.inspection.query, self._source or self.inspection.spec.default_data
        if self._pattern:
            return searching, self._pattern, data
        if self._predictions:
            known = {field.name for field in fields(FileScoringOptions)}
            options = {name: value for name, value in query.options.items() if name in known}
            return scoring, data, self._predictions, options
        if query.compare:
            models = Query(query.model, "", compare=query.compare, options=query.options)
            return jobs.evaluation_of_both, models, data, 0
        return jobs.evaluation, query.model, data, query.options, 0

    def _keep_current(self) -> None:
        """Score again if the models or the options on show have changed."""
        if self._examples != self.inspection.spec.examples:  # it takes another kind of data
            self._examples, self._source = self.inspection.spec.examples, ""
        if self.isVisible() and self._request() != self._asked:
            self._start(self._request())

    def _move_to_device(self) -> None:
        """Restart unfinished scoring. Finished scores are the same on any device."""
        if not self._is_scored:
            self._asked = ()
            self._keep_current()

    def _retry(self, request: tuple[Any, ...]) -> None:
        self.inspection.retry()
        if request == self._asked:
            self._start(request)

    def _start(self, request: tuple[Any, ...]) -> None:
        data = self._source or self.inspection.spec.default_data
        self.data.setText(data)
        device = [] if request[0] in (searching, scoring) else [self.engine.device]
        older, self.job = self.job, Job(f"Scoring {Path(data).name}", *request, *device)
        if older:
            older.cancel()
        self._asked, self._is_scored = request, False
        self.read_log.clear()
        self.notes.clear()
        self.table.clear()
        self.count.clear()
        self.message.say("")
        self.offer.withdraw()
        self.headline.setText(_READING)
        self.totals.show_tabs(
            [Tab(tab.title, None, absence=_NO_TOTALS) for tab in self.totals.tabs]
            or [Tab("Totals", None, absence=_NO_TOTALS)]
        )
        self.job.received.connect(self._receive)
        self.job.ended.connect(self._end)
        self.engine.scoring.submit(self.job)

    def _receive(self, event: Event) -> None:
        match event:
            case Listed() | Scored():
                self.table.take(event)
                self.headline.setText(self.headline.text().replace(_READING, "Scoring…"))
            case DataRead():
                self.read_log.take(event)
            case Note(text):
                self.notes.add(text)
            case Report(_, headline, results):
                self.headline.setText(f"So far: {headline}")
                self.totals.show_tabs(
                    [Tab(title, result, _ABOUT_TOTALS) for title, result in results.items()]
                )
                if not self.maximized:
                    self.totals.setHidden(not results)

    def _end(self, ended: Ended) -> None:
        if not self.job or not self.job.is_over:
            return  # a newer request has taken its place
        self.table.refresh()
        is_partial = "So far" in self.headline.text()
        headline = self.headline.text().removeprefix("So far: ")
        if ended.how == "done":
            self._is_scored = True
            self.headline.setText(headline)
            self.table.fit_columns(hiding=True)
            if (
                self.table.content.order
                and not self.table.currentIndex().isValid()
                and self._source
                and self.isVisible()
            ):
                self.table.selectRow(0)
        else:
            self.headline.setText(f"Stopped early: {headline}" if is_partial else "Not scored")
        self.report(ended, partial(self._retry, self._asked), "Scoring")
