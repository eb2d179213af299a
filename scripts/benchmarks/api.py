"""Every model through the Python API, each in a process of its own. Times are CPU times."""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks import Measure, _workloads, cpu_seconds, in_own_process, peak_megabytes, report
from groundtree import engine
from groundtree.engine.events import Event, Progress


def _ignore(event: Event) -> None:
    pass


def _step_seconds(model: str, run: Path, settings: _workloads.Options) -> float:
    """The whole of training, for a model that has no steps."""
    times = [time.process_time()]

    def listener(event: Event) -> None:
        if isinstance(event, Progress) and event.total == settings.get("steps"):
            times.append(time.process_time())

    engine.train(model, run, listener=listener, **settings)
    gaps = [later - earlier for earlier, later in pairwise(times[1:])]
    return median(gaps) if gaps else time.process_time() - times[0]


def _drive(model: str, folder: Path) -> Iterator[Measure]:
    from groundtree.explorer.export import Figure, export

    spec, workload = next(each for each in _workloads.chosen() if each[0].id == model)
    first = workload.text(1, 0)
    yield "loading, with the first input", cpu_seconds(engine.inspect, model, first), "s"
    for size, text in _workloads.texts(workload, 1):
        found = {}
        taken = cpu_seconds(
            lambda text=text, found=found: found.update(engine.inspect(model, text))
        )
        yield f"an input, {size}", 1000 * taken, "ms"
        figure = Figure({"": found[spec.leading_view(found).name]})
        export(figure, folder / "warm.pdf")
        yield f"an export, {size}", 1000 * cpu_seconds(export, figure, folder / "a.pdf"), "ms"
    for size, (data, options) in _workloads.corpora(workload, folder):
        taken = cpu_seconds(engine.evaluate, model, data, listener=_ignore, **options)
        yield f"a corpus, {size}", taken, "s"
    for size, settings in _workloads.trainings(spec):
        try:
            yield (
                f"a training step, {size}",
                1000 * _step_seconds(model, folder / size, settings),
                "ms",
            )
        except engine.InputError as error:  # its usual data is not here
            print(f"{model} is not trained: {error}", file=sys.stderr)
    yield "peak memory", peak_megabytes(), "MB"


def measure() -> Iterator[Measure]:
    for spec, _ in _workloads.chosen():
        for what, value, unit in in_own_process(__name__, spec.id):
            yield f"{spec.id}: {what}", value, unit


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(_drive(sys.argv[1], Path(scratch)))
