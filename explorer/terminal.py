"""A job's events in a terminal: results on standard output, the rest on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, cast

from groundtree.engine.events import Event, Metrics, Note, Output, Progress, Report

_QUIET_SECONDS = 15  # between two lines of progress in a log file


def say(text: str) -> None:
    print(text, file=sys.stderr)


def _with_bar(events: Iterable[Event], title: str) -> Iterator[Event]:
    from rich import console, progress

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
                label = event.text or title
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
            say(f"{title} {event.done:,}/{event.total:,} {event.text}".rstrip())
        yield event


def follow(events: Iterator[Event], title: str) -> Report | None:
    """Run a job to its end, and return its last report if it made any."""
    report = None
    with closing(cast(Any, events)):
        for event in (_with_bar if sys.stderr.isatty() else _with_lines)(events, title):
            if isinstance(event, Note):
                say(event.text)
            elif isinstance(event, Output):
                print("\n".join(event.lines), flush=True)
            elif isinstance(event, Report):
                report = event
    return report


def metrics_text(metrics: Metrics) -> str:
    width = max(map(len, metrics), default=0)
    return "\n".join(
        f"{name:{width}}  {f'{value:.4f}' if isinstance(value, float) else value}"
        for name, value in metrics.items()
    )
