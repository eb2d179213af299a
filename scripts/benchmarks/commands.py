"""Every model through the command line, from start to end. Times are CPU times."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import Measure, _workloads, megabytes


def _run(*arguments: object) -> tuple[float, float] | None:
    """Seconds and peak megabytes; nothing if it was refused, as when its data is not here."""
    line = [sys.executable, "-m", "groundtree.explorer", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as said:
        child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=said)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            said.seek(0)
            print(said.read().strip(), file=sys.stderr)
            return None
    return usage.ru_utime + usage.ru_stime, megabytes(usage)


def _set(values: _workloads.Options) -> list[str]:
    return [f"--set={name}={value}" for name, value in values.items()]


def measure() -> Iterator[Measure]:
    for command in ("--help", "models"):
        yield f"groundtree {command}", median(_run(command)[0] for _ in range(5)), "s"
    for spec, workload in _workloads.chosen():
        with tempfile.TemporaryDirectory() as scratch:
            folder, model, runs = Path(scratch), spec.id, {}
            for size, text in _workloads.texts(workload, 1):
                runs[f"inspect, {size}"] = _run("inspect", model, text)
                runs[f"figure, {size}"] = _run("figure", model, text, "-o", folder / "a.pdf")
            for size, (data, options) in _workloads.corpora(workload, folder):
                given = ["--data", data] * bool(data)
                runs[f"evaluate, {size}"] = _run("evaluate", model, *given, *_set(options))
            for size, settings in _workloads.trainings(spec):
                runs[f"train briefly, {size}"] = _run(
                    "train", model, *_set(settings), "-o", folder / size
                )
        yield from ((f"{model}: {what}", own[0], "s") for what, own in runs.items() if own)
        yield f"{model}: peak memory", max(own[1] for own in runs.values() if own), "MB"
