"""Inspecting as a job, which says how files were read and can adapt a query that was saved."""

from bisect import bisect_left
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from groundtree.engine import catalog, jobs
from groundtree.engine.corpora.read_log import reports_reads
from groundtree.engine.errors import InputError, MissingData, Refusal
from groundtree.engine.events import Event, Helpful, Note
from groundtree.engine.model import Query


@dataclass(frozen=True)
class Outdated(Note):
    """Something that was saved no longer applies. If it was part of a query, this is the rest."""

    query: Query | None = None


def _objection(query: Query) -> str:
    try:
        jobs.inspected(query)
    except MissingData:
        raise
    except InputError as error:
        return str(error)
    return ""


def _adapting(query: Query) -> Generator[Outdated, None, Query]:
    """Drop the snapshot, moves or rank that the model refuses, one at a time."""
    run = catalog.find(query.model)[1]
    if query.snapshot is not None and not run.weights(query.snapshot).exists():
        text = f"the snapshot at step {query.snapshot} is gone, so the final weights are used"
        yield Outdated(text, query := replace(query, snapshot=None))
    best = replace(query, choice=0)
    if (moves := query.moves) and (objection := _objection(best)):
        jobs.inspected(replace(best, moves=()))  # if this fails too, the moves are not at fault
        kept = bisect_left(
            range(1, len(moves)),
            True,
            key=lambda count: bool(_objection(replace(best, moves=moves[:count]))),
        )
        text = f"{kept} of the {len(moves)} saved moves still apply ({objection})"
        yield Outdated(text, query := replace(query, moves=moves[:kept]))
    if query.choice and _objection(query):
        jobs.inspected(best := replace(query, choice=0))
        text = f"there is no longer an answer of rank {query.choice + 1}, so the best is shown"
        yield Outdated(text, query := best)
    return query


def missing_step(step: int | None, steps: int) -> str:
    """Return what to say of a saved step that the timeline no longer has."""
    if step is None or 0 <= step <= steps:
        return ""
    return f"there is no longer a step {step:,}, so step {max(0, min(step, steps)):,} is shown"


@reports_reads
def inspecting(query: Query, *, is_saved: bool = False) -> Iterator[Event]:
    """End with what the model made of the input, less the results that are slow to make."""
    yield from jobs.downloads(query.model, query.compare, options=query.options)
    if is_saved:
        query = yield from _adapting(query)
    yield jobs.inspected(query)


@reports_reads
def inspecting_on_screen(query: Query, is_saved: bool) -> Iterator[Event]:
    try:
        if is_saved:
            query = yield from _adapting(query)
        yield from jobs.inspection_on_screen(query)
    except Refusal as refusal:
        if refusal.helpful:
            yield Helpful(refusal.helpful)
        raise
