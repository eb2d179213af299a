"""The Experiments page shows what each experiment found, and runs it again."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from groundtree.engine.catalog import Experiment, Lab
from groundtree.engine.corpora.published import DataOmitted
from groundtree.engine.errors import InputError, describe
from groundtree.engine.events import Event, Note, Report
from groundtree.engine.experiments import RECORD, experimenting, read_outcome
from groundtree.engine.files import home_folder
from groundtree.engine.training.workers import Ended
from groundtree.engine.workspaces.workspace import Panel
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.notes import Notes
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.widgets import ElidedLabel, button, column, label, row, set_tip

_SENTENCE_SIZE = 18  # pixels, before magnification


def results_folder() -> Path:
    return home_folder() / "experiments"


class ExperimentsPage(PanelPage):
    def __init__(self, lab: Lab, engine: Engine) -> None:
        super().__init__(Cursor(), engine)
        self.lab = lab
        self.jobs: dict[str, Job] = {}
        self.which, self.version = QComboBox(), QComboBox(minimumContentsLength=17)
        self.which.setAccessibleName("Experiment")
        self.which.setMinimumWidth(200)
        self.version.setAccessibleName("Result")
        self.which.addItems([experiment.title for experiment in lab.experiments])
        self.quick = button(
            "Quick run",
            lambda: self._start(self.experiment.id, True),
            "A small version, to try it out",
        )
        self.again = button(
            "Run again", lambda: self._start(self.experiment.id, False), kind="primary"
        )
        top = row(self.which, self.version, self.quick, self.again, grow=self.which)
        self.headline = label(kind="title", wraps=True)
        self.panel, self.provenance, self.notes = self.new_panel(), ElidedLabel(), Notes()
        parts = top, self.headline, self.notes, self.message, self.offer, self.panel
        self.setLayout(column(*parts, self.provenance, grow=self.panel))
        self.which.currentIndexChanged.connect(lambda: self._list_versions())
        self.version.activated.connect(self._show)

    @property
    def experiment(self) -> Experiment:
        return self.lab.experiments[self.which.currentIndex()]

    def _size_sentence(self) -> None:
        """Keep the sentence larger than other text, also when presenting."""
        size = round(_SENTENCE_SIZE * theme.magnification())
        self.headline.setStyleSheet(f"font-size: {size}px")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self._size_sentence()

    def showEvent(self, event: QShowEvent) -> None:
        self._size_sentence()
        if not self.version.count():
            self._list_versions()

    def _list_versions(self, current: Path | None = None) -> None:
        """List the recorded result, then the user's own, newest first."""
        self.version.clear()
        self.version.addItem("as recorded", str(self.experiment.recorded))
        for path in sorted((results_folder() / self.experiment.id).glob(f"*/{RECORD}"))[::-1]:
            self.version.addItem(path.parent.name, str(path.parent))
        self.version.setCurrentIndex(max(0, self.version.findData(str(current))))
        self._show()

    def _show(self) -> None:
        about = self.experiment.description
        set_tip(self.which, about)
        self.notes.clear()
        self.message.say("")
        self._show_buttons()
        try:
            outcome = read_outcome(Path(self.version.currentData()))
        except (InputError, OSError) as error:
            outcome = None
            self.message.say(describe(error))
        report = outcome.report if outcome else Report({}, "")
        self.headline.setText(report.headline)
        self.provenance.setText(outcome.provenance if outcome else "")
        source = self.version.currentData() if self.version.currentIndex() else self.experiment.id
        tabs = [
            Tab(title, result, about, source=Panel(title, title, experiment=source))
            for title, result in report.results.items()
        ]
        tabs = tabs or [Tab("Result", None, about, "Run it to see its result.")]
        self.panel.show_tabs(tabs, tabs[0].title)
        self.entered.emit(self.panel)

    def _show_buttons(self) -> None:
        for each in (self.quick, self.again):
            each.setEnabled(self.experiment.id not in self.jobs)

    def _start(self, name: str, quick: bool) -> None:
        if name in self.jobs:
            return  # it was started by hand while its data was on the way
        stamp = time.strftime("%Y%m%d-%H%M%S")
        folder = results_folder() / name / (f"{stamp}-quick" if quick else stamp)
        arguments = name, quick, folder, "", self.engine.device
        self.jobs[name] = job = Job(f"Experiment {name}", experimenting, *arguments)
        job.received.connect(partial(self._receive, notes := list[Note]()))
        job.ended.connect(partial(self._end, name, quick, folder, notes))
        self.offer.withdraw()
        self._show_buttons()
        self.engine.training.submit(job)

    @staticmethod
    def _receive(notes: list[Note], event: Event) -> None:
        if isinstance(event, Note):
            notes.append(event)

    def _end(self, name: str, quick: bool, folder: Path, notes: list[Note], ended: Ended) -> None:
        del self.jobs[name]
        self._show_buttons()
        retry = partial(self._start, name, quick)
        if ended.how == "done" and name == self.experiment.id:
            self._list_versions(folder)
            self.notes.add(f"Saved in {folder}", *(note.text for note in notes))
            absent = [n for note in notes if isinstance(note, DataOmitted) for n in note.names]
            self.offer.present(absent, retry, f"The experiment {name}", is_optional=True)
        elif self.offer.present(ended.missing, retry, f"The experiment {name}"):
            self.message.say("")
        elif ended.message:
            self.message.say(f"{name}: {ended.message}")
