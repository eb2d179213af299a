"""What any training of a network keeps in its run, so that it can stop and go on."""

import math
import time
from collections.abc import Callable, Iterator

import torch

from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Learned, Note
from groundtree.engine.runs import checkpoints
from groundtree.engine.runs.folder import Run

CHECKPOINT_SECONDS = 20


def finite(loss: float, step: int) -> float:
    if not math.isfinite(loss):
        raise InputError(f"training diverged by step {step}; try a lower learning_rate")
    return loss


class Ledger:
    """Making one restores the run's checkpoint, or else its last snapshot."""

    def __init__(self, run: Run, network: torch.nn.Module, optimizer: torch.optim.Optimizer):
        self.run, self.network, self.optimizer = run, network, optimizer
        self.step = max(run.snapshots(), default=0)
        if run.checkpoint.exists():
            self.step = checkpoints.load_checkpoint(run.checkpoint, network, optimizer)
        elif self.step:
            checkpoints.load_weights(run.weights(self.step), network)
        self.history = [row for row in run.history() if row["step"] <= self.step]
        self._saved_at = time.monotonic()
        self._began = self._saved_at - (self.history[-1]["seconds"] if self.history else 0)

    def _save(self) -> None:
        self.run.write_history(self.history)
        checkpoints.save_checkpoint(self.run.checkpoint, self.network, self.optimizer, self.step)
        self._saved_at = time.monotonic()

    def enter(self, row: dict[str, float], *, saves: bool) -> Learned:
        self.history.append(row | {"seconds": round(time.monotonic() - self._began, 1)})
        if saves or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._save()
        return Learned(list(self.history), self.run.snapshots())

    def through(self, steps: int, take: Callable[[int], Iterator[Event]]) -> Iterator[Event]:
        """`take` makes the step of that number before it yields. Closing saves a checkpoint."""
        yield Learned(list(self.history), self.run.snapshots())
        if self.step >= steps:
            yield Note("this run is already finished")
        elif self.step:
            yield Note(f"resuming after step {self.step}")
        try:
            while self.step < steps:
                self.step += 1
                yield from take(self.step)
        except GeneratorExit:
            self._save()
            raise
