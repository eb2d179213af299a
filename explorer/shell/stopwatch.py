"""Time a few steps of a training in a worker, so that its length can be estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QObject, QTimer, Signal

from groundtree.engine.catalog import ModelSpec
from groundtree.engine.events import Event, Report
from groundtree.engine.settings import as_dict
from groundtree.engine.training.timing import Pace, bearing_on_pace, timing
from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.jobs import Engine, Job

_PAUSE_MS = 1500  # so that neither passing through the page nor each edit starts a trial


@dataclass(frozen=True)
class Trial:
    spec: ModelSpec
    data: Sequence[str]
    settings: Any
    device: str

    @property
    def key(self) -> str:
        """Return what its pace depends on."""
        return repr((self.spec.id, self.data, bearing_on_pace(self.settings), self.device))


class Stopwatch(QObject):
    """This times trials in a worker, one at a time, and remembers their paces."""

    timed = Signal()
    failed = Signal(object)  # an Ended

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine, self.paces = engine, dict[str, Pace]()
        self.job: Job | None = None
        self._trial: Trial | None = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._start)

    def time(self, trial: Trial, *, at_once: bool = False) -> None:
        if not self._trial or self._trial.key != trial.key:
            self.stop()
            self._trial = trial
        if not self.job:
            self._pause.start(0 if at_once else _PAUSE_MS)

    def stop(self) -> None:
        self._pause.stop()
        job, self.job, self._trial = self.job, None, None
        if job:
            job.cancel()

    def _start(self) -> None:
        trial = self._trial
        assert trial
        arguments = trial.spec.id, trial.data, as_dict(trial.settings), trial.device
        self.job = job = Job(f"Timing {trial.spec.id}", timing, *arguments)
        job.received.connect(partial(self._receive, trial.key))
        job.ended.connect(partial(self._end, job))
        self.engine.training.submit(job)

    def _receive(self, key: str, event: Event) -> None:
        if isinstance(event, Report):
            self.paces[key] = Pace(**cast(dict[str, Any], event.metrics))

    def _end(self, job: Job, ended: Ended) -> None:
        if job is self.job:
            self.job = self._trial = None
            if ended.how == "done":
                self.timed.emit()
            else:
                self.failed.emit(ended)
