"""Two models' evaluations on one data set, as one listing and one report."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import batched

from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import DataRead, Event, Listed, Note, Progress, Report, Scored
from groundtree.engine.results import Column, Result, Row
from groundtree.engine.results.base import Cell
from groundtree.engine.tasks.streaming import ROWS_IN_EVENT
from groundtree.engine.tasks.versus.totals import joined, titled

type _Filled = tuple[Column, list[Cell]]


@dataclass
class _Evaluation:
    """What one model's evaluation has yielded so far."""

    name: str
    columns: tuple[Column, ...] = ()
    rows: list[Row] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    worst_first: int | None = None
    report: Report = field(default_factory=lambda: Report({}, "waiting…"))

    def take(self, event: Event) -> None:
        match event:
            case Listed():
                self.columns, self.worst_first = event.columns, event.worst_first
                self.rows += event.rows
                self.inputs += event.inputs
            case Scored():
                for position, row in event.rows.items():
                    self.rows[position] = row
            case Report():
                self.report = event

    def rows_for(self, inputs: list[str]) -> list[Row | None]:
        """Return the row of each input, if it has one. Repeated inputs are matched in order."""
        waiting = defaultdict[str, deque[Row]](deque)
        for text, row in zip(self.inputs, self.rows, strict=True):
            waiting[text].append(row)
        return [waiting[text].popleft() if waiting[text] else None for text in inputs]


def _report(own: _Evaluation, rival: _Evaluation) -> Report:
    headline = "\n".join(f"{each.name}: {each.report.headline}" for each in (own, rival))
    parts = defaultdict[str, dict[str, Result]](dict)
    for each in (own, rival):
        for title, result in each.report.results.items():
            parts[title][each.name] = result
    results = {title: joined(each, (own.name, rival.name)) for title, each in parts.items()}
    return Report(own.report.metrics, headline, results)


def _difference(ours: Cell, theirs: Cell) -> Cell:
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return round(ours - theirs, 6)
    return None


def _columns(
    own: _Evaluation, rival: _Evaluation, matched: list[Row | None]
) -> tuple[list[_Filled], int | None]:
    """Return the columns with their cells, and the one that holds the difference in score.

    A column is doubled if the models differ in it, or if it is their score.
    """
    theirs = {
        column: [row[at] if row else None for row in matched]
        for at, column in enumerate(rival.columns)
    }
    filled, difference = list[_Filled](), None
    for at, column in enumerate(own.columns):
        cells, others = [row[at] for row in own.rows], theirs.pop(column, None)
        triples = zip(cells, others or (), matched, strict=False)
        differs = column.name != "#" and any(row and a != b and a == a for a, b, row in triples)
        if others is None or not (differs or at == own.worst_first):
            filled.append((column, cells))
            continue
        filled += (titled(column, own.name), cells), (titled(column, rival.name), others)
        if difference is None and column.kind != "text" and own.worst_first in (at, None):
            difference = len(filled)
            gaps = list(map(_difference, cells, others, strict=True))
            filled.append((replace(column, name="difference"), gaps))
    # Columns that only the rival has are of no use behind the long ones of text.
    end = max((at + 1 for at, (column, _) in enumerate(filled) if column.kind != "text"), default=0)
    filled[end:end] = [(titled(column, rival.name), cells) for column, cells in theirs.items()]
    return filled, difference


def _listing(own: _Evaluation, rival: _Evaluation) -> Iterator[Event]:
    if "own" in (each.report.metrics.get("task") for each in (own, rival)):
        yield Note(
            "scores on a model's own task compare only within its kind; "
            "for models of two kinds, score on a probe or on relatedness"
        )
    matched = rival.rows_for(own.inputs)
    if (shared := len(matched) - matched.count(None)) < max(len(own.rows), len(rival.rows)):
        yield Note(
            f"{own.name} was scored on {counted(len(own.rows), 'row')} and {rival.name} on "
            f"{len(rival.rows):,}, with {shared:,} in common, so their totals are not of like data"
        )
    if not shared:
        return
    filled, difference = _columns(own, rival, matched)
    columns, cells = zip(*filled, strict=True)
    # Begin with the end at which the models disagree more.
    gaps = () if difference is None else cells[difference]
    is_falling = sum(gap for gap in gaps if isinstance(gap, int | float) and gap == gap) > 0
    rows = zip(zip(*cells, strict=True), own.inputs, strict=True)
    for chunk in batched(rows, ROWS_IN_EVENT, strict=False):
        listed, inputs = map(list, zip(*chunk, strict=True))
        yield Listed(columns, listed, inputs, difference, is_falling)


def scoring_both(
    names: tuple[str, str], events: Iterable[Event], rival_events: Iterable[Event]
) -> Iterator[Event]:
    """Pass on the model's evaluation, run the rival's, and list the rows again with both."""
    own, rival = map(_Evaluation, names)
    said = set[str]()
    for event in events:
        own.take(event)
        said |= {event.text} if isinstance(event, Note) else set()
        yield _report(own, rival) if isinstance(event, Report) else event
    rival.report = Report({}, "scoring…")
    yield _report(own, rival)
    try:
        for event in rival_events:
            rival.take(event)
            match event:
                case Report():
                    yield _report(own, rival)
                case Progress():
                    yield replace(event, text=event.text or rival.name)
                case Note(text) if text not in said:
                    yield event if isinstance(event, DataRead) else Note(f"{rival.name}: {text}")
    except InputError as error:
        rival.report = Report({}, f"not scored ({error})")
    else:
        yield from _listing(own, rival)
    yield _report(own, rival)
