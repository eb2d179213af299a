"""The commands of `groundtree`, as plain functions.

`model` is a shipped model's id, a run folder, `hf:NAME` or a pretrained model's folder. Extra
keyword arguments are the model's options, or its settings for `train`. Bad input raises
`InputError`.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from groundtree.engine import catalog, hub, jobs
from groundtree.engine.comparing import comparing
from groundtree.engine.corpora.read_log import reports_reads
from groundtree.engine.events import (
    DataRead,
    Event,
    Inspected,
    Listed,
    Metrics,
    Note,
    Output,
    Report,
)
from groundtree.engine.experiments import experimenting
from groundtree.engine.model import Query
from groundtree.engine.results import Result, Table
from groundtree.engine.results.base import Results
from groundtree.engine.tasks.parse_scoring.evaluation import scoring
from groundtree.engine.tasks.parse_scoring.search import COLUMNS, searching
from groundtree.engine.training.sweeps import Grid, Sweep, sweeping

Listener = Callable[[Event], object]
Location = str | Path


def _collect[Kind](
    events: Iterable[Event], kind: type[Kind], listener: Listener | None
) -> list[Kind]:
    collected: list[Kind] = []
    for event in events:
        if listener:
            listener(event)
        elif isinstance(event, Note) and event.text:
            is_routine = isinstance(event, DataRead) and not event.has_omissions
            level = logging.INFO if is_routine else logging.WARNING
            logging.getLogger("groundtree").log(level, event.text)
        if isinstance(event, kind):
            collected.append(event)
    return collected


def model_entry(spec: catalog.ModelSpec) -> dict[str, Any]:
    return {
        "id": spec.id,
        "lab": catalog.lab_of(spec).id,
        "trained": spec.is_pretrained or spec.shipped.exists,
        "example": spec.examples[0].text,
        "views": [view.name for view in spec.views if not view.needs],
        "summary": spec.summary,
        "citation": spec.citation,
    }


def models() -> list[dict[str, Any]]:
    return list(map(model_entry, catalog.specs().values()))


def inspect(
    model: Location,
    text: str,
    *,
    gold: str = "",
    moves: Sequence[str] = (),
    choice: int = 0,
    compare: Location = "",
    snapshot: int | None = None,
    **options: Any,
) -> dict[str, Result]:
    """Return one input's results, by the names of the model's views."""
    first, second = map(catalog.name_of, (model, compare))
    query = Query(first, text, gold, tuple(moves), choice, second, snapshot, options)
    with hub.permitting(model, compare, options):
        (found,) = _collect(reports_reads(jobs.inspection)(query), Inspected, None)
    return Results(found.results, found.summary)


def predict(
    model: Location,
    data: Location,
    *,
    device: str = "auto",
    listener: Listener | None = None,
    **options: Any,
) -> list[str]:
    """Return a line for each input in a file, a folder or a named data set."""
    with hub.permitting(model, options):
        outputs = _collect(jobs.prediction(model, str(data), options, device), Output, listener)
    return [line for output in outputs for line in output.lines]


def sample(model: Location, count: int = 10, *, seed: int = 0, **options: Any) -> list[str]:
    """Draw from a generative model. A parser gives trees with their words."""
    with hub.permitting(model):
        return _collect(jobs.sampling(model, count, options, seed), Output, None)[0].lines


def evaluate(
    model: Location,
    data: Location | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    listener: Listener | None = None,
    **options: Any,
) -> Metrics:
    """Return metrics on `data`, or on the model's own generated task. Rates are between 0 and 1."""
    events = jobs.evaluation(model, None if data is None else str(data), options, seed, device)
    with hub.permitting(model, options):
        return _collect(events, Report, listener)[-1].metrics


def score(
    gold: Location, predicted: Location, *, listener: Listener | None = None, **options: Any
) -> Metrics:
    """Return the bracket scores of any two treebanks over the same sentences."""
    return _collect(scoring(str(gold), str(predicted), options), Report, listener)[-1].metrics


def experiment(
    name: str,
    folder: Location | None = None,
    *,
    quick: bool = False,
    recorded: bool = False,
    cluster: str = "",
    device: str = "auto",
    listener: Listener | None = None,
) -> Report:
    """Run an experiment, or take its recorded result: a headline, metrics, tables and plots."""
    events = experimenting(
        name, quick, Path(folder) if folder else None, cluster, device, recorded=recorded
    )
    return _collect(events, Report, listener)[-1]


def train(
    model: Location,
    run: Location,
    data: Location | Sequence[Location] = (),
    *,
    seed: int | None = None,
    seeds: int | None = None,
    grid: Grid | None = None,
    cluster: str = "",
    jobs: int | None = None,
    device: str = "auto",
    listener: Listener | None = None,
    **settings: Any,
) -> Path:
    """Train into the folder `run`, or resume it. The folder can then be used as a model.

    With `seeds` or a `grid`, it holds a run for each, which `compare` sums up.
    """
    names = [str(data)] if isinstance(data, Location) else list(map(str, data))
    sweep = Sweep(
        catalog.name_of(model), Path(run).expanduser(), names, settings, seed, seeds, grid, device
    )
    with hub.permitting(settings, grid):
        _collect(sweeping(sweep, cluster, jobs), Report, listener)
    return Path(run)


def compare(
    *runs: Location,
    data: Location | None = None,
    metrics: Sequence[str] = (),
    device: str = "auto",
    listener: Listener | None = None,
    **options: Any,
) -> Report:
    """Return each group's scores and learning curves, as means over seeds with 95% intervals."""
    events = comparing(
        list(map(Path, runs)), None if data is None else str(data), metrics, options, device
    )
    with hub.permitting(options):
        return _collect(events, Report, listener)[-1]


def search(pattern: str, data: Location, *, listener: Listener | None = None) -> Table:
    """Return the phrases of a treebank that match a tree pattern, such as `NP < PP`."""
    listings = _collect(searching(pattern, str(data)), Listed, listener)
    return Table(COLUMNS, tuple(row for listed in listings for row in listed.rows))
