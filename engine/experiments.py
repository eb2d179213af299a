"""Running an experiment, and keeping its result with all that is needed to repeat it."""

import hashlib
import os
import platform
import re
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from groundtree.engine import catalog
from groundtree.engine.errors import InputError, some
from groundtree.engine.events import Event, Metrics, Note, Output, Report
from groundtree.engine.files import write_file
from groundtree.engine.results import Curves, Points, Result, Table
from groundtree.engine.results.base import show_duration
from groundtree.engine.results.curves import Means
from groundtree.engine.training.executors import Task, choose_executor, together
lazy from groundtree.engine.training import devices

FORMAT = 1
RECORD = "experiment.json"
_WRITTEN = ".written.sha256"  # the hashes of the files that were made from the record

_KINDS: dict[str, type[Result]] = {kind.__name__: kind for kind in (Table, Curves, Points, Means)}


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
        """Return the report, led by the experiment's finding if the record has all its parts."""
        results = {
            title: msgspec.convert(fields, _KINDS[fields["type"]])
            for title, fields in self.results.items()
        }
        report = Report(self.metrics, self.headline, results)
        known = catalog.experiments().get(self.experiment)
        if known and known.finding:
            with suppress(LookupError, ValueError, ZeroDivisionError):  # a part is absent or empty
                sentence, title, chart = known.finding(report)
                return Report(self.metrics, sentence, {title: chart} | results)
        return report

    @property
    def provenance(self) -> str:
        return f"“{self.command}” took {show_duration(self.seconds)} on {self.hardware}"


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


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _written(folder: Path) -> list[str]:
    return (folder / _WRITTEN).read_text().split() if (folder / _WRITTEN).exists() else []


def mark_written(path: Path) -> None:
    """Note that a file was made from its folder's result, so that a later run may replace it."""
    digests = {*_written(path.parent), _digest(path.read_bytes())}
    write_file(path.parent / _WRITTEN, "\n".join(sorted(digests)))


def _prepare(folder: Path, name: str, quick: bool, recorded: Outcome | None) -> None:
    """Refuse a folder in which anything could be replaced that this command does not make again."""
    if (old := read_outcome(folder)) and old.experiment != name:
        raise InputError(f"{folder} holds the results of {old.experiment}; choose a new folder")
    if old and "--quick" not in old.command.split():
        is_other = msgspec.json.encode(old) != msgspec.json.encode(recorded)
        if is_other if recorded else quick:
            raise InputError(f"{folder} holds the result of a full run; choose a new folder")
    tables = [result.csv().encode() for result in old.report.results.values()] if old else []
    own = {*_written(folder), *map(_digest, tables)}
    paths = (path for path in sorted(folder.glob("*")) if path.suffix.lower() in (".csv", ".pdf"))
    if others := [path.name for path in paths if _digest(path.read_bytes()) not in own]:
        raise InputError(
            f"{folder} holds other CSV or PDF files, or edited ones ({some(others)}); "
            "choose a new or empty folder"
        )
    folder.mkdir(parents=True, exist_ok=True)


def _run(
    experiment: catalog.Experiment, quick: bool, device: str
) -> Generator[Event, None, Outcome]:
    chosen = str(devices.choose_device(device))
    began, report = time.monotonic(), None
    with devices.default_device.set(chosen):
        for event in catalog.resolve(experiment.implementation)(quick):
            if isinstance(event, Report):
                report = event
            else:
                yield event
    assert report, "an experiment must end with a report"
    command = f"groundtree experiment {experiment.id}"
    if quick:
        command += " --quick"
    if device != "auto":
        command += f" --device {device}"
    return Outcome(
        FORMAT,
        experiment.id,
        command,
        _processor() if chosen == "cpu" else f"{_processor()}, {devices.display_name(chosen)}",
        {package: version(package) for package in ("groundtree", "numpy", "torch")},
        round(time.monotonic() - began, 1),
        report.headline,
        report.metrics,
        {title: result.json() for title, result in report.results.items()},
    )


def _reporting(name: str, quick: bool, device: str) -> Iterator[Event]:
    """Run on a cluster's worker and send the outcome back, as it may not see the user's folders."""
    outcome = yield from _run(catalog.experiment(name), quick, device)
    yield Output([msgspec.json.encode(outcome).decode()])


def _run_on(cluster: str, name: str, quick: bool, device: str) -> Generator[Event, None, Outcome]:
    for event in together(
        choose_executor(cluster), {name: Task(_reporting, (name, quick, device))}
    ):
        if isinstance(event, Output):
            outcome = msgspec.json.decode(event.lines[0], type=Outcome)
        else:
            yield event
    return outcome


def experimenting(
    name: str,
    quick: bool,
    folder: Path | None,
    cluster: str = "",
    device: str = "auto",
    *,
    recorded: bool = False,
) -> Iterator[Event]:
    """Run it, or take its `recorded` result. The `Report` comes last, once `folder` holds it."""
    experiment = catalog.experiment(name)
    shipped = read_outcome(experiment.recorded) if recorded else None
    if recorded and not shipped:
        raise InputError(f"{name} has no recorded result")
    if folder:
        _prepare(folder, name, quick, shipped)
    running = _run_on(cluster, name, quick, device) if cluster else _run(experiment, quick, device)
    outcome = shipped or (yield from running)
    if recorded:
        yield Note(outcome.provenance)
    report = outcome.report
    if folder:
        write_file(folder / RECORD, msgspec.json.encode(outcome) + b"\n")
        for title, result in report.results.items():
            write_file(path := folder / f"{file_stem(title)}.csv", result.csv())
            mark_written(path)
    yield report
