"""A dialog lists the user's runs, to open, compare, resume, rename or delete them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QWidget

from groundtree.engine.comparing import comparing
from groundtree.engine.corpora.datasets import permanent_name
from groundtree.engine.errors import InputError, describe
from groundtree.engine.events import Event, Note, Report
from groundtree.engine.runs.folder import Run
from groundtree.engine.training.groups import (
    Group,
    groups_under,
    is_finished,
    is_training,
    listing,
    runs_folder,
)
from groundtree.engine.training.train import training
from groundtree.engine.training.workers import Ended
from groundtree.engine.workspaces.workspace import Panel
from groundtree.explorer.shell.export_dialog import export_from
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.widgets import (
    Listing,
    button,
    column,
    confirm,
    framed,
    padded,
    row,
    split,
    text_field,
)
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

_STATE = 3  # the column of the listing
_REFRESH_MS = 3000
_HINT = "Select runs and press Compare: scores and learning curves, as means over the seeds."


class RunsBrowser(QDialog):
    opened = Signal(str)

    def __init__(self, parent: QWidget, engine: Engine, document: WorkspaceDocument) -> None:
        super().__init__(parent)
        self.setWindowTitle("Runs")
        self.engine, self.folders, self.groups = engine, [runs_folder()], list[Group]()
        self.job: Job | None = None
        self._damaged: set[object] = set()  # the names of the runs that could not be read last time
        self.page, self.list = PanelPage(Cursor(), engine), Listing("Runs")
        self.panel, self.message = self.page.new_panel(), self.page.message
        self.panel.show_tabs([Tab("Comparison", None, absence=_HINT)])
        self.data = text_field("Data to score on, which adds self-F1; if empty, validation scores")
        self.buttons = {
            "Open": button("Open", self._open, "Use it as the model of its lab"),
            "Resume": button("Resume", self._guarded(self._resume), "Finish its stopped runs"),
            "Rename": button("Rename…", self._ask_name),
            "Delete": button("Delete…", self._ask_to_delete, "Move it to the rubbish bin"),
            "Compare": button("Compare", self.compare, kind="primary"),
        }
        add = button("Add a folder…", self._choose_folder, "Such as one from a server")
        tools = row(*self.buttons.values(), gap=6)
        tools.insertWidget(4, self.data, 1)
        tools.insertWidget(0, add)
        panels = split({framed(column(self.list), "card", 6): 2, self.panel: 3}, across=False)
        self.page.setLayout(column(tools, self.message, self.page.offer, panels, grow=panels))
        self.setLayout(padded(column(self.page), 14))
        self.resize(1060, 640)
        self.list.itemSelectionChanged.connect(self._show_buttons)
        self.list.itemActivated.connect(self._open)
        self.data.returnPressed.connect(self.compare)
        self.page.exporting.connect(
            lambda panel: export_from(
                self.page, panel, engine, lambda text: self.message.say(text, "soft"), document
            )
        )
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)

    @property
    def selected(self) -> list[Group]:
        return [self.groups[at] for at in self.list.selected]

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def refresh(self) -> None:
        chosen = {group.path for group in self.selected}
        found = {group.path: group for folder in self.folders for group in groups_under(folder)}
        table, before = listing(list(found.values())), self._damaged
        self._damaged = {row[0] for row in table.rows if row[_STATE] == "damaged"}
        # Windows refuses to read a file while training replaces it, so a run has to fail twice.
        if self._damaged - before and self.groups == list(found.values()):
            return
        self.groups = list(found.values())
        self.list.show_table(table, [path in chosen for path in found])
        self._show_buttons()
        if not self.groups:
            self.message.say("No runs yet. Train a model, or add a folder of runs.", "soft")

    def add(self, folder: Path) -> None:
        """Add a folder and select its runs."""
        if folder not in self.folders:
            self.folders.append(folder)
        self.message.say("" if groups_under(folder) else f"{folder} holds no runs")
        self.refresh()
        self.list.select([group.path.is_relative_to(folder) for group in self.groups])

    def _choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Add a folder of runs"):
            self.add(Path(path))

    def _show_buttons(self) -> None:
        count = len(self.selected)
        for name, each in self.buttons.items():
            each.setEnabled(count == 1 if name in ("Open", "Rename") else count > 0)

    def _guarded(self, action: Callable[[], object]) -> Callable[[], None]:
        def attempt() -> None:
            self.message.say("")
            try:
                action()
            except (InputError, OSError) as error:
                self.message.say(describe(error))
            self.refresh()

        return attempt

    def _open(self) -> None:
        self.opened.emit(str(self.selected[0].path))

    def _resume(self) -> None:
        runs = [(group, run) for group in self.selected for run in group.runs]
        stopped = [(g, run) for g, run in runs if not is_finished(run) and not is_training(run)]
        self._train(stopped)
        if not stopped:
            self.message.say(
                "None of these is stopped. To train one further, open it and raise its steps.",
                "soft",
            )

    def _train(self, runs: list[tuple[Group, Run]]) -> None:
        lacking: list[tuple[Group, Run]] = []
        retry = self._guarded(partial(self._train, lacking))

        def end(group: Group, run: Run, ended: Ended) -> None:
            if ended.missing:
                lacking.append((group, run))
            self.page.report(ended, retry, "Training")

        for group, run in runs:
            arguments = group.model, run.path, (), dict[str, str](), None, self.engine.device
            job = Job(f"Training {group.name}", training, *arguments)
            job.ended.connect(partial(end, group, run))
            self.engine.training.submit(job)

    def _ask_name(self) -> None:
        group, dialog = self.selected[0], QInputDialog(self)
        dialog.setLabelText("Name")
        dialog.setWindowTitle("Rename")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setTextValue(group.path.name)

        def rename() -> None:
            renamed = group.rename(dialog.textValue())
            self.folders = [renamed if each == group.path else each for each in self.folders]

        dialog.accepted.connect(self._guarded(rename))
        dialog.open()

    def _ask_to_delete(self) -> None:
        groups = self.selected

        def delete() -> None:
            for group in groups:
                group.check_idle()
                if not QFile(group.path).moveToTrash():
                    raise InputError(
                        f"{group.path} could not be moved to the rubbish bin, so it stays"
                    )

        count = sum(len(group.runs) for group in groups)
        question = f"Move {', '.join(g.name for g in groups)} ({count} in all) to the rubbish bin?"
        confirm(self, question, "Delete", self._guarded(delete))

    def compare(self) -> None:
        if self.selected:
            self._compare([group.path for group in self.selected], self.data.text().strip() or None)

    def _compare(self, paths: list[Path], data: str | None) -> None:
        notes: list[str] = []

        def receive(event: Event) -> None:
            if isinstance(event, Note):
                notes.append(event.text)
                self.message.say(" · ".join(notes), "soft")
            elif isinstance(event, Report):
                runs, named = tuple(map(str, paths)), data and permanent_name(data)
                self.panel.show_tabs(
                    [
                        Tab(title, result, source=Panel(title, title, runs=runs, data=named))
                        for title, result in event.results.items()
                    ]
                )

        if self.job:
            self.job.cancel()
        self.message.say("")
        self.page.offer.withdraw()
        self.panel.show_tabs([Tab("Comparison", None, absence="Comparing…")])
        self.job = Job("Comparing runs", comparing, paths, data, (), None, self.engine.device)
        self.job.received.connect(receive)
        self.job.ended.connect(partial(self._end, self.job, paths, data))
        self.engine.scoring.submit(self.job)

    def _end(self, job: Job, paths: list[Path], data: str | None, ended: Ended) -> None:
        def retry() -> None:
            if self.job is job:  # or a newer comparison has taken its place
                self._compare(paths, data)

        self.page.report(ended, retry, "The comparison")
        if ended.message:
            self.panel.show_tabs([Tab("Comparison", None, absence=_HINT)])
