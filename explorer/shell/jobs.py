"""Run the engine's jobs in worker processes, and receive their events on the window's thread."""

import os
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from groundtree.engine.corpora.published import Published
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, ModelFacts, Progress
from groundtree.engine.hub import HubModel, download_model, local_folder, looking_up
from groundtree.engine.training.workers import Ended, Work, Worker
lazy from groundtree.engine.corpora.downloads import download  # network code is slow to import

_GRACE_MS = 2500  # for a cancelled job to stop by itself, which keeps its process warm
_COLD_GRACE_MS = 15_000  # while it loads libraries, which the next job would have to load again


class Job(QObject):
    received = Signal(object)  # an Event; never once the job has been cancelled
    ended = Signal(object)  # an Ended, exactly once
    cancelled = Signal()

    def __init__(self, title: str, work: Work, *arguments: Any, inspects: str = "") -> None:
        """`inspects` is the id of a model that a process has to get ready the first time."""
        super().__init__()
        self.inspects = inspects
        self.title, self.work, self.arguments = title, work, arguments
        self.progress = Progress(0, 0, "waiting")
        self.is_cancelled = self.is_over = False
        self._samples: deque[tuple[float, int]] = deque(maxlen=200)  # (time, done)

    def cancel(self) -> None:
        if not self.is_cancelled and not self.is_over:
            self.is_cancelled = True
            self.cancelled.emit()

    def receive(self, event: Event | Ended) -> None:
        if isinstance(event, Ended):
            self.is_over = True
            self.ended.emit(Ended("cancelled") if self.is_cancelled else event)
        elif not self.is_cancelled:
            if isinstance(event, Progress):
                self.progress, now = event, time.monotonic()
                if event.total and (not self._samples or now > self._samples[-1][0] + 0.5):
                    self._samples.append((now, event.done))
            self.received.emit(event)

    @property
    def status(self) -> str:
        state = "stopping" if self.is_cancelled else self.progress.text
        return " · ".join(filter(None, (self.title, self.progress.count, state)))

    def seconds_left(self) -> float | None:
        if len(self._samples) < 3 or self._samples[-1][1] <= self._samples[0][1]:
            return None
        (began, first), (now, done) = self._samples[0], self._samples[-1]
        return (self.progress.total - done) * (now - began) / (done - first)


class _Lane(QObject):
    """A lane holds a worker and its job. A dead worker is replaced when there is work for it."""

    freed = Signal()
    _arrived = Signal(object)

    def __init__(self, background: bool) -> None:
        super().__init__()
        self.background = background
        self.worker: Worker | None = None
        self.job: Job | None = None
        self._ready_for: set[str] = set()
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._kill_timer = QTimer(self, singleShot=True)
        self._kill_timer.timeout.connect(self.kill)

    def start(self, job: Job) -> None:
        if not self.worker:
            self.worker, self._ready_for = Worker(self._arrived.emit, self.background), set()
        self.job, job.progress = job, Progress(0, 0, "starting")
        job.cancelled.connect(self._cancel)
        self.worker.start(job.work, *job.arguments)

    def _cancel(self) -> None:
        if self.worker and self.job:
            self.worker.cancel()
            is_warm = self.job.inspects in self._ready_for
            self._kill_timer.start(_GRACE_MS if is_warm else _COLD_GRACE_MS)

    def kill(self) -> None:
        if self.worker:
            self.worker.process.kill()

    def _receive(self, event: Event | Ended) -> None:
        job = self.job
        if job:
            self._ready_for.add(job.inspects)
        if isinstance(event, Ended):
            self._kill_timer.stop()
            self.job = None
            if event.how == "died" and self.worker:
                self.worker.close()
                self.worker = None
        if job:
            job.receive(event)
        if isinstance(event, Ended):
            self.freed.emit()


class Pool(QObject):
    submitted = Signal(object)

    def __init__(self, size: int, *, background: bool = True) -> None:
        super().__init__()
        self.lanes = [_Lane(background) for _ in range(size)]
        self._waiting: deque[Job] = deque()
        for lane in self.lanes:
            lane.freed.connect(self._dispatch)

    def submit(self, job: Job) -> Job:
        self._waiting.append(job)
        job.cancelled.connect(self._dispatch)
        self.submitted.emit(job)
        self._dispatch()
        return job

    def _dispatch(self) -> None:
        while job := next((job for job in self._waiting if job.is_cancelled), None):
            self._waiting.remove(job)
            job.receive(Ended("cancelled"))
        for lane in self.lanes:
            if self._waiting and not lane.job:
                lane.start(self._waiting.popleft())

    def close(self, timeout: float = 0, *, cancelling: bool = True) -> None:
        """Stop the workers. Each running job gets `timeout` seconds to end by itself."""
        self._waiting.clear()
        for lane in self.lanes:
            if worker := lane.worker:
                if cancelling:
                    worker.cancel()
                worker.close(timeout if lane.job else 0)
                lane.worker = lane.job = None


class Downloads(QObject):
    """This tracks downloads of data sets and models. Pages that want the same one share a job."""

    progressed = Signal()
    ended = Signal(str)  # what became of a download

    def __init__(self, pool: Pool, asking: Pool) -> None:
        super().__init__()
        self.pool, self.jobs = pool, dict[str, Job]()
        self.asking = asking
        # For each model that Hugging Face was asked about: the job, and then how it ended.
        self.answers: dict[str, Job | ModelFacts | Ended] = {}
        self._done = set[str]()

    def has(self, wanted: Published | HubModel) -> bool:
        """Return whether it is on this computer.

        A model in the cache can still lack its tokenizer, so only a download settles that.
        """
        return wanted.is_here if isinstance(wanted, Published) else wanted.name in self._done

    def look_up(self, model: HubModel) -> None:
        """Ask Hugging Face about a model. Call this only for one that the user has chosen."""
        if isinstance(self.answers.get(model.name), Job | ModelFacts):
            return

        def take(answer: Job | ModelFacts | Ended) -> None:
            if answer != Ended("done"):
                self.answers[model.name] = answer
                self.progressed.emit()

        take(job := Job(f"Looking up {model.name}", looking_up, model))
        job.received.connect(take)
        job.ended.connect(take)
        self.asking.submit(job)

    def look_up_absent(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(InputError):  # the request that has this name reports it
                if not local_folder(name):
                    self.look_up(HubModel(name))

    def start(self, wanted: Published | HubModel) -> Job:
        name = wanted.name
        if name not in self.jobs:
            work = download if isinstance(wanted, Published) else download_model
            self.jobs[name] = job = Job(f"Downloading {name}", work, wanted)
            job.received.connect(self.progressed)
            job.ended.connect(partial(self._end, name))
            self.pool.submit(job)
        return self.jobs[name]

    def _end(self, name: str, ended: Ended) -> None:
        del self.jobs[name]
        if ended.how == "done":
            self._done.add(name)
        outcome = "is ready" if ended.how == "done" else "was not downloaded"
        self.ended.emit(": ".join(filter(None, (f"{name} {outcome}", ended.message))))


class Engine(QObject):
    """The engine has separate pools, so that no kind of work ever waits for another."""

    device_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.device = "auto"  # for training, scoring and experiments
        self.inspecting = Pool(1, background=False)
        self.scoring = Pool(2)
        self.training = Pool(max(1, (os.cpu_count() or 1) // 2))
        self.exporting = Pool(1)
        self.downloading = Pool(1)
        self.asking = Pool(1)  # Hugging Face, about a model
        self.pools = (
            *(self.inspecting, self.scoring, self.training),
            *(self.exporting, self.downloading, self.asking),
        )
        self.downloads = Downloads(self.downloading, self.asking)

    def use_device(self, device: str) -> None:
        if device != self.device:
            self.device = device
            self.device_changed.emit()

    def close(self) -> None:
        self.inspecting.close()
        self.scoring.close()
        self.asking.close()
        self.downloading.close(_GRACE_MS / 1000)  # time to clear away half a download
        self.training.close(_GRACE_MS / 1000)  # time to save a checkpoint
        self.exporting.close(60, cancelling=False)  # the user has asked for that file
