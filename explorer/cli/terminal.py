"""Print a job's events: results on standard output, and the rest on standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, cast

lazy from rich import console, progress

from groundtree.engine.events import Event, Metrics, Note, Output, Progress, Report
from groundtree.engine.results import Table

_QUIET_SECONDS = 15  # between two lines of progress in a log file


def say(text: str) -> None:
    print(text, file=sys.stderr)


def _with_bar(events: Iterable[Event], title: str) -> Iterator[Event]:
    columns = (
        *(progress.TextColumn("{task.description}", markup=False), progress.BarColumn()),
        *(progress.MofNCompleteColumn(), progress.TimeRemainingColumn()),
    )
    screen = console.Console(stderr=True)
    is_shared = sys.stdout.isatty()  # results then have to be printed above the bar
    with progress.Progress(
        *columns, console=screen, transient=True, redirect_stdout=is_shared
    ) as bar:
        task = bar.add_task(title, total=None)
        for event in events:
            if isinstance(event, Progress):
                label = event.text or event.unit or title
                bar.update(task, completed=event.done, total=event.total or None, description=label)
            yield event


def _with_lines(events: Iterable[Event], title: str) -> Iterator[Event]:
    said_at = time.monotonic()
    for event in events:
        if (
            isinstance(event, Progress)
            and event.total
            and time.monotonic() > said_at + _QUIET_SECONDS
        ):
            said_at = time.monotonic()
            say(f"{title} {event.done:,}/{event.total:,} {event.text or event.unit}".rstrip())
        yield event


def shown(events: Iterator[Event], title: str) -> Iterator[Event]:
    """Pass on a job's events, and show its progress, its notes and its output."""
    with closing(cast(Any, events)):
        for event in (_with_bar if sys.stderr.isatty() else _with_lines)(events, title):
            if isinstance(event, Note) and event.text:
                say(event.text)
            elif isinstance(event, Output):
                print("\n".join(event.lines), flush=True)
            yield event


def follow(events: Iterator[Event], title: str) -> Report | None:
    """Run a job to its end, and return its last report if it made any."""
    report = None
    for event in shown(events, title):
        report = event if isinstance(event, Report) else report
    return report


def metrics_text(metrics: Metrics) -> str:
    width = max(map(len, metrics), default=0)
    return "\n".join(
        f"{name:{width}}  {f'{value:.4f}' if isinstance(value, float) else value}"
        for name, value in metrics.items()
    )


def print_json(content: object) -> None:
    print(json.dumps(content, ensure_ascii=False))


def print_table(table: Table, as_json: bool) -> None:
    if as_json:
        names = [column.name for column in table.columns]
        print_json([dict(zip(names, row, strict=True)) for row in table.rows])
    else:
        print(table.text())


def print_report(report: Report | None, as_json: bool) -> None:
    assert report
    if as_json:
        print_json(report.metrics)
    else:
        tables = (f"{title}\n{result.text()}" for title, result in report.results.items())
        print(report.headline, metrics_text(report.metrics), *tables, sep="\n\n")
