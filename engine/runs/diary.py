"""A run's history and snapshots, for every kind of learner. It needs no torch."""

import math
import time
from collections.abc import Iterator

import numpy as np

from groundtree.engine.events import Event, Learned, Note
from groundtree.engine.runs.arrays import save_arrays
from groundtree.engine.runs.folder import History, Run


def snapshot_steps(steps: int, count: int, power: float = 2) -> set[int]:
    """Closer together at the start, where a model changes fastest."""
    shares = np.linspace(0, 1, count + 1)[1:] ** power
    return {math.ceil(share * steps) for share in shares}


class Diary:
    """It goes on after `step`, and forgets any later rows that a stopped run left."""

    def __init__(self, run: Run, step: int) -> None:
        self.run, self.step = run, step
        self.history = [row for row in run.history() if row["step"] <= step]
        self._began = time.monotonic() - (self.history[-1]["seconds"] if self.history else 0)

    @property
    def learned(self) -> Learned:
        return Learned(list(self.history), self.run.snapshots())

    def opening(self, steps: int) -> Iterator[Event]:
        yield self.learned
        if self.step >= steps:
            yield Note("this run is already finished")
        elif self.step:
            yield Note(f"resuming after step {self.step}")

    def add(self, row: dict[str, float]) -> None:
        self.history.append(row | {"seconds": round(time.monotonic() - self._began, 1)})

    def write(self) -> None:
        self.run.write_history(self.history)


def finish_without_weights(run: Run, history: History) -> Learned:
    """For a model that only stores its data. Empty weights mark the run as usable."""
    run.write_history(history)
    for path in (run.weights(int(history[-1]["step"])), run.weights()):
        save_arrays(path, {})
    return Learned(history, run.snapshots())
