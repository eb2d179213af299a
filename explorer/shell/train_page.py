"""The Train page shows settings, live curves, and the input redrawn as the model learns."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSlider

from groundtree.engine.catalog import Lab, ModelSpec, find, lab_of
from groundtree.engine.errors import InputError, describe
from groundtree.engine.events import DataRead, Event, Learned, Note
from groundtree.engine.results.curves import learning_curves
from groundtree.engine.runs.folder import Run
from groundtree.engine.training.groups import runs_folder
from groundtree.engine.training.sweeps import sweeping
from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.columns_dialog import ReadLogBar, renamed
from groundtree.explorer.shell.data_offer import Retry
from groundtree.explorer.shell.input_bar import InputBar
from groundtree.explorer.shell.inspect_page import MainPanel
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.notes import Notes
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.train_setup import TrainSetup
from groundtree.explorer.shell.widgets import (
    ElidedLabel,
    Message,
    button,
    column,
    framed,
    label,
    row,
    split,
)

_ABOUT_CURVES = "Dev is data held out from training. A vertical line marks the snapshot on show."

JobArguments = dict[Run, tuple[Any, ...]]  # the arguments of each run's `Job`


class TrainPage(PanelPage):
    """The page shows one run: the chosen model's, or the one that has just been started."""

    usable = Signal(str)  # the user wants this run as the model
    trained = Signal(str)  # the run on show has its first weights

    def __init__(self, lab: Lab, inspection: Inspection, engine: Engine) -> None:
        self.preview = Inspection(engine.inspecting, inspection.spec, inspection.query)
        super().__init__(self.preview.cursor, engine)
        self.inspection = inspection
        self.spec, self.run = inspection.spec, inspection.spec.shipped
        self.learned = Learned([], [])
        self.jobs: dict[Run, Job] = {}
        self._sweep_jobs: list[Job] = []  # those that were started with the run on show
        self._model = ""
        self.read_log, self.notes = ReadLogBar(), Notes()
        self.read_log.chosen.connect(self._choose_columns)

        self.setup = setup = TrainSetup(lab, self.spec, engine)
        self.data, self.form, self.sources = setup.data, setup.form, setup.sources
        self._is_start_waiting = False  # for the timing that chooses the steps of one minute
        setup.timed.connect(self._start_if_waiting)
        setup.failed.connect(self._fail_to_time)
        self.use = button(
            "Use this run",
            lambda: self.usable.emit(str(self.run.path)),
            "Make it the model of Inspect and Corpus",
        )
        self.start = button("Train a new run", self._start_new, kind="primary")
        self.resume = button(
            "Resume", self._resume, "Go on from the last checkpoint; steps may be raised"
        )
        self.stop = button("Stop", self._stop, "It can be resumed later")
        actions = row(self.start, self.resume, self.stop, grow=self.start)
        card = framed(column(setup, actions, self.use, grow=setup), "card", margin=10)
        card.setFixedWidth(268)

        self.main = MainPanel(self.new_panel(), self.preview)
        self.plots = self.new_panel(), self.new_panel()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.snapshot = label(kind="title")
        self.place, self.untrainable = ElidedLabel(), Message()
        self.slider.setAccessibleName("Training snapshot")
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._show_snapshot)
        self.snapshot.setMinimumWidth(90)
        curves = split(dict.fromkeys(self.plots, 1), across=True)
        panels = split({curves: 45, self.main.panel: 55}, across=False)
        history = row(label("Snapshot", "soft"), self.slider, self.snapshot, grow=self.slider)
        right = column(panels, history, grow=panels)
        body = row(card, right, grow=right)
        status = self.untrainable, self.place, self.read_log, self.notes, self.message, self.offer
        self.setLayout(column(InputBar(lab, inspection), *status, body, grow=body))
        self.playback = QTimer(self)  # loops a preview that happens in real time
        self.playback.timeout.connect(self._advance)
        self.preview.answered.connect(self._show_preview)
        inspection.asked.connect(self._keep_current)

    def showEvent(self, event: QShowEvent) -> None:
        self._keep_current()

    def _choose_columns(self, file: str, name: str) -> None:
        """Use the chosen name wherever the data, or a setting such as `dev`, names the file."""
        if names := renamed(self.setup.data_names(), file, name):
            self.data.setText("; ".join(names))
        values = self.form.values()
        changes = {key: name for key, old in values.items() if renamed([str(old)], file, name)}
        self.form.show_fields(self.form.fields, values | changes)
        advice = "A new run will read" if names or changes else "To use these columns, enter"
        self.message.say(f"{advice} {name}", "soft")

    def _keep_current(self) -> None:
        if not self.isVisible():
            return
        if self._model != (model := self.inspection.query.model):
            self._model = model
            try:
                spec, run = find(model)
                if is_pretrained := spec.is_pretrained:
                    spec, run = find(lab_of(spec).models[0].id)
                if run != self.run or not self.form.fields:
                    self._open_run(spec, run)
                note = f"{model} is pretrained and is used as it is, so this page shows {spec.id}"
                self.untrainable.say(note if is_pretrained else "", "soft")
            except (InputError, OSError) as error:
                self.message.say(describe(error))
        self._show_buttons()
        self._show_snapshot()

    def _open_run(self, spec: ModelSpec, run: Run) -> None:
        """Show a run. One of the user's fills in the form, so that it can be resumed or varied."""
        self._is_start_waiting = False
        self.setup.show_model(spec, None if run == spec.shipped else run.record())
        self._show_run(spec, run, Learned(run.history(), run.snapshots()))

    def _show_run(self, spec: ModelSpec, run: Run, learned: Learned) -> None:
        self.spec = self.preview.spec = spec
        self.run = run
        self.read_log.clear()
        self.notes.clear()
        self.message.say("")
        shipped = (
            f"{spec.id} comes untrained"
            if spec.unshipped
            else f"How the shipped {spec.id} was trained"
        )
        self.place.setText(shipped if run == spec.shipped else str(run.path))
        self._show_history(learned, jump=True)
        self._show_buttons()

    def _show_buttons(self) -> None:
        is_running = self.run in self.jobs
        self.stop.setVisible(is_running)
        self.resume.setVisible(not is_running and self.run != self.spec.shipped and self.run.exists)
        is_in_use = self.run == self.spec.shipped or str(self.run.path) == self._model
        self.use.setVisible(not is_in_use and self._has_weights())
        self.start.setText("Timing first…" if self._is_start_waiting else "Train a new run")

    def _start_if_waiting(self) -> None:
        if self._is_start_waiting:
            self._start_new()

    def _fail_to_time(self, ended: Ended) -> None:
        if self._is_start_waiting:
            self._is_start_waiting = False
            self._show_buttons()
            if not self.offer.present(ended.missing, self._start_new, "Training"):
                self.message.say(ended.message)

    def _start_new(self) -> None:
        self._is_start_waiting = self.setup.is_fitting
        self._show_buttons()
        if self._is_start_waiting:
            self.setup.hurry()
            return
        name = f"{self.spec.id}-{time.strftime('%Y%m%d-%H%M%S')}"
        folder = runs_folder() / name
        if not folder.exists() and not any(run.path.is_relative_to(folder) for run in self.jobs):
            self._train(folder, is_new=True)

    def _resume(self) -> None:
        self._train(self.run.path, is_new=False)

    def _stop(self) -> None:
        shown = self.jobs[self.run]
        for job in self._sweep_jobs if shown in self._sweep_jobs else [shown]:
            job.cancel()

    def _train(self, folder: Path, *, is_new: bool) -> None:
        try:
            sweep, cluster = self.setup.sweep(folder, is_new=is_new)
            tasks = sweep.runs()
        except InputError as error:
            self.message.say(str(error))
            return
        job_arguments: JobArguments
        if cluster:
            title = f"Training {folder.name} on {cluster}"
            job_arguments = {Run(next(iter(tasks))): (title, sweeping, sweep, cluster)}
        else:
            job_arguments = {
                Run(path): (f"Training {path.relative_to(folder.parent)}", work, *arguments)
                for path, (work, arguments) in tasks.items()
            }
        self._submit(self.spec, job_arguments, is_on_cluster=bool(cluster))

    def _submit(self, spec: ModelSpec, job_arguments: JobArguments, *, is_on_cluster: bool) -> None:
        jobs = {run: Job(*order) for run, order in job_arguments.items() if run not in self.jobs}
        if not jobs:
            return
        lacking: JobArguments = {}  # the runs to start again once their data has come
        retry = partial(self._submit, spec, lacking, is_on_cluster=is_on_cluster)

        def end(run: Run, ended: Ended) -> None:
            if ended.missing:
                lacking[run] = job_arguments[run]
            self._end(run, ended, retry)

        self.setup.pause()
        self.jobs |= jobs
        self._sweep_jobs, first = list(jobs.values()), next(iter(jobs))
        self.offer.withdraw()
        if spec == self.spec:  # another model may have been chosen during a download
            self._show_run(spec, first, self.learned if first == self.run else Learned([], []))
        for run, job in jobs.items():
            job.received.connect(
                partial(self._receive_from_cluster if is_on_cluster else self._receive, run)
            )
            job.ended.connect(partial(end, run))
            self.engine.training.submit(job)

    def _receive_from_cluster(self, run: Run, event: Event) -> None:
        """Read the curves from the shared disk, as a cluster's events cover all runs together."""
        if isinstance(event, Note):
            self._receive(run, event)
            return
        with suppress(PermissionError):  # Windows refuses a file while it is being replaced
            if (learned := Learned(run.history(), run.snapshots())) != self.learned:
                self._receive(run, learned)

    def _receive(self, run: Run, event: Event) -> None:
        if run == self.run and isinstance(event, DataRead):
            self.read_log.take(event)
        elif run == self.run and isinstance(event, Note):
            self.notes.add(event.text)
        elif run == self.run and isinstance(event, Learned):
            is_first = event.snapshots and not self.learned.snapshots
            self._show_history(event, jump=self.slider.value() == self.slider.maximum())
            if is_first:
                self._show_buttons()
                self.trained.emit(str(run.path))

    def _end(self, run: Run, ended: Ended, retry: Retry) -> None:
        self.jobs = {each: job for each, job in self.jobs.items() if not job.is_over}
        self._show_buttons()
        if not self.offer.present(ended.missing, retry, "Training") and ended.message:
            message = ended.message if run == self.run else f"{run.path.name}: {ended.message}"
            if ended.how == "died" and run.exists:
                message += "; Resume goes on from the last checkpoint"
            self.message.say(message)
        if run == self.run and self.inspection.query.model == str(run.path):
            self.inspection.ask()  # the best weights have changed since it last ran

    def _show_history(self, learned: Learned, *, jump: bool) -> None:
        self.learned = learned
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(len(learned.snapshots) - 1, 0))
        if jump:
            self.slider.setValue(self.slider.maximum())
        self.slider.blockSignals(False)
        self.slider.setEnabled(len(learned.snapshots) > 1)
        self._show_snapshot()

    def _has_weights(self) -> bool:
        return bool(self.learned.snapshots) or self.run.weights().exists()

    def _show_snapshot(self) -> None:
        snapshots, is_shipped = self.learned.snapshots, self.run == self.spec.shipped
        step = snapshots[self.slider.value()] if snapshots else None
        self.snapshot.setText(
            f"step {step:,}" if step else "as shipped" if is_shipped else "none yet"
        )
        curves = learning_curves(self.learned.history, step).values()
        tabs = [Tab(c.y_label[0].upper() + c.y_label[1:], c, _ABOUT_CURVES) for c in curves]
        waiting = [Tab("Validation", None, absence="This fills in as training goes on.")]
        self.plots[0].show_tabs(tabs[:1] or [replace(waiting[0], title="Loss")])
        self.plots[1].show_tabs(tabs[1:] or waiting)

        model = self.spec.id if is_shipped else str(self.run.path)
        query = replace(self.inspection.query, model=model, snapshot=step, moves=(), choice=0)
        if not self._has_weights():
            absence = "The input is drawn here once the run has its first snapshot."
            self.main.panel.show_tabs([Tab("Snapshot", None, absence=absence)])
        elif self.isVisible() and (query != self.preview.query or not self.preview.job):
            self.preview.run_query(query)

    def _advance(self) -> None:
        if self.isVisible():
            self.preview.seek((self.preview.cursor.step + 1) % (self.preview.steps + 1))

    def _show_preview(self) -> None:
        self.playback.stop()
        if not self._has_weights():
            return  # the answer is from the run that was on show before
        if (choices := self.preview.choices) and choices.seconds_a_step:
            self.playback.start(round(1000 * choices.seconds_a_step))
        self.main.refresh()
        self.explain(self.preview, self.main.panel)
