"""The one training loop for supervised neural models.

All randomness in a step derives from the run's seed and the step's number, so a resumed run
continues exactly as the interrupted one would have.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Learned, Note, Progress
from groundtree.engine.runs import checkpoints
from groundtree.engine.runs.devices import autocast
from groundtree.engine.runs.folder import History, Run
from groundtree.engine.settings import TrainingSettings

CHECKPOINT_SECONDS = 20
_POINTS_ON_CURVE = 300


class Task(Protocol):
    """What a model brings to the loop."""

    @property
    def network(self) -> nn.Module: ...

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """For the batch of this step: the quantity to minimise, and the loss to report."""

    def validate(self) -> dict[str, float]:
        """Metrics named `dev_...`. The first, at its highest, picks the weights to keep."""


def make_optimizer(network: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    """A network's `paces` give parameters, by the start of their names, a share of the rate."""
    paces: dict[str, float] = getattr(network, "paces", {})
    groups: dict[float, list[nn.Parameter]] = defaultdict(list)
    for name, parameter in network.named_parameters():
        groups[next((paces[at] for at in paces if name.startswith(at)), 1.0)].append(parameter)
    return torch.optim.AdamW(
        [{"params": parameters, "pace": pace} for pace, parameters in groups.items()],
        settings.learning_rate,
        betas=(0.9, 0.98),
        weight_decay=settings.weight_decay,
        fused=True,
    )


def take_step(
    task: Task, optimizer: torch.optim.Optimizer, settings: TrainingSettings, seed: int, step: int
) -> Tensor:
    """Make update number `step`, counted from 1, and return its loss without waiting for it."""
    rng = np.random.default_rng([seed, step])
    device = next(task.network.parameters()).device
    # Seeding every kind of device records a traceback for each, which is slow.
    seeded = torch.default_generator if device.type == "cpu" else torch
    seeded.manual_seed(int(rng.integers(2**63)))
    warm_up = min(100, settings.steps / 10)
    share = min(step / warm_up, 1, 1.5 * (settings.steps - step + 1) / settings.steps)
    for group in optimizer.param_groups:
        group["lr"] = settings.learning_rate * share * group.get("pace", 1)
    task.network.train()
    with autocast(device, settings.precision):
        objective, loss = task.loss(step, rng)
    optimizer.zero_grad()
    objective.backward()
    nn.utils.clip_grad_norm_(task.network.parameters(), settings.clip, foreach=None)
    optimizer.step()
    return loss.detach()


def snapshot_steps(steps: int, count: int, power: float = 2) -> set[int]:
    """Closer together at the start, where a model changes fastest."""
    shares = np.linspace(0, 1, count + 1)[1:] ** power
    return {math.ceil(share * steps) for share in shares}


def restore(run: Run, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """From the run's checkpoint, or else its last snapshot. Return the number of steps done."""
    if run.checkpoint.exists():
        return checkpoints.load_checkpoint(run.checkpoint, network, optimizer)
    if step := max(run.snapshots(), default=0):
        checkpoints.load_weights(run.weights(step), network)
    return step


def _latest(history: History) -> str:
    values = {name: value for row in history for name, value in row.items()}
    shown = [name for name in values if name == "loss" or name.startswith("dev_")][:2]
    return ", ".join(f"{name} {values[name]:.3f}" for name in shown)


def fit(task: Task, settings: TrainingSettings, seed: int, run: Run) -> Iterator[Event]:
    """Train, or go on from the run's last checkpoint. Closing the iterator saves a checkpoint."""
    network = task.network
    optimizer = make_optimizer(network, settings)
    step = restore(run, network, optimizer)
    history = [row for row in run.history() if row["step"] <= step]
    saved_at = time.monotonic()
    began = saved_at - (history[-1]["seconds"] if history else 0)

    def save() -> float:
        run.write_history(history)
        checkpoints.save_checkpoint(run.checkpoint, network, optimizer, step)
        return time.monotonic()

    validating = snapshot_steps(settings.steps, settings.snapshots)
    interval = max(5, settings.steps // _POINTS_ON_CURVE)
    losses: list[Tensor] = []
    yield Learned(list(history), run.snapshots())
    if step:
        more = step < settings.steps
        yield Note(f"resuming after step {step}" if more else "this run is already finished")
    while step < settings.steps:
        step += 1
        losses.append(take_step(task, optimizer, settings, seed, step))
        events: list[Event] = []
        if step % interval == 0 or step in validating:
            row = {"step": step, "loss": torch.stack(losses).mean().item()}
            losses.clear()
            if not math.isfinite(row["loss"]):
                raise InputError(f"training diverged by step {step}; try a lower learning_rate")
            if step in validating:
                network.eval()
                metrics = task.validate()
                decisive = next(iter(metrics))
                checkpoints.save_weights(run.weights(step), network)
                if all(metrics[decisive] >= old.get(decisive, -math.inf) for old in history):
                    checkpoints.save_weights(run.weights(), network)
                row |= metrics
            history.append(row | {"seconds": round(time.monotonic() - began, 1)})
            if step in validating or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                saved_at = save()
            events.append(Learned(list(history), run.snapshots()))
        try:
            yield from events
            yield Progress(step, settings.steps, _latest(history))
        except GeneratorExit:
            save()
            raise
