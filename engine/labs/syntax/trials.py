"""Training a small network inside an experiment, where no run is kept."""

from collections.abc import Iterator

from groundtree.engine.events import Event, Progress
from groundtree.engine.runs import loop
from groundtree.engine.settings import TrainingSettings


def practising(
    task: loop.Task, settings: TrainingSettings, seed: int, title: str
) -> Iterator[Event]:
    optimizer = loop.make_optimizer(task.network, settings)
    for step in range(1, settings.steps + 1):
        loop.take_step(task, optimizer, settings, seed, step)
        yield Progress(step, settings.steps, title)
    task.network.eval()
