"""Running an experiment, and keeping its result with all that is needed to repeat it."""

import os
import pkgutil
import platform
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from groundtree.engine import catalog
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Metrics, Report
from groundtree.engine.files import write_file
from groundtree.engine.results import Curves, Points, Result, Table

FORMAT = 1
RECORD = "experiment.json"

_KINDS: dict[str, type[Result]] = {kind.__name__: kind for kind in (Table, Curves, Points)}


@dataclass(frozen=True)
class Outcome:
    format: int
    experiment: str
    command: str
    hardware: str
    versions: dict[str, str]
    seconds: float
    headline: str
    metrics: Metrics
    results: dict[str, dict[str, Any]]  # as `Result.json` gives them

    @property
    def report(self) -> Report:
        results = {
            title: msgspec.convert(fields, _KINDS[fields["type"]])
            for title, fields in self.results.items()
        }
        return Report(self.metrics, self.headline, results)

    @property
    def provenance(self) -> str:
        taken = f"{self.seconds:.0f} s" if self.seconds < 90 else f"{self.seconds / 60:.0f} min"
        return f"{self.command} took {taken} on {self.hardware}"


def read_outcome(folder: Path) -> Outcome | None:
    if not (path := folder / RECORD).exists():
        return None
    try:
        outcome = msgspec.json.decode(path.read_bytes(), type=Outcome)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: damaged ({error})") from None
    if outcome.format > FORMAT:
        raise InputError(f"{path} was saved by a newer Groundtree (format {outcome.format})")
    return outcome


def _hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"


def _save(outcome: Outcome, report: Report, folder: Path) -> None:
    for title, result in report.results.items():
        name = "-".join(re.findall(r"\w+", title.lower()))
        write_file(folder / f"{name}.csv", result.csv())
    write_file(folder / RECORD, msgspec.json.encode(outcome) + b"\n")


def experimenting(name: str, quick: bool, folder: Path | None) -> Iterator[Event]:
    """Its last event is the `Report`, which is saved in `folder` if there is one."""
    experiment = catalog.experiment(name)
    if folder:
        if (old := read_outcome(folder)) and old.experiment != name:
            raise InputError(f"{folder} holds the results of {old.experiment}; choose a new folder")
        if not old and any(folder.glob("*.csv")):
            raise InputError(f"{folder} holds other CSV files; choose a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
    began, report = time.monotonic(), None
    for event in pkgutil.resolve_name(experiment.implementation)(quick):
        if isinstance(event, Report):
            report = event
        else:
            yield event
    assert report, "an experiment must end with a report"
    if folder:
        outcome = Outcome(
            FORMAT,
            name,
            f"groundtree experiment {name}" + " --quick" * quick,
            _hardware(),
            {package: version(package) for package in ("groundtree", "numpy", "torch")},
            round(time.monotonic() - began, 1),
            report.headline,
            report.metrics,
            {title: result.json() for title, result in report.results.items()},
        )
        _save(outcome, report, folder)
    yield report
