"""The commands of `groundtree`, as plain functions.

`model` is a shipped model's id, a run folder, `hf:NAME` or a pretrained model's folder. Extra
keyword arguments are the model's options, or its settings for `train`. Bad input raises
`InputError`.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any

from groundtree.engine import catalog, hub, jobs
from groundtree.engine.comparing import comparing
from groundtree.engine.corpora.read_log import reports_reads
from groundtree.engine.corpora.staging import Staged, Wanted, staged
from groundtree.engine.errors import InputError
from groundtree.engine.events import (
    DataRead,
    Event,
    Inspected,
    Listed,
    Note,
    Output,
    Report,
)
from groundtree.engine.experiments import experimenting
from groundtree.engine.model import Query
from groundtree.engine.results import Result, Table
from groundtree.engine.results.base import Results
from groundtree.engine.tasks.classification.settings import ListingOptions
from groundtree.engine.tasks.parse_scoring.evaluation import scoring
from groundtree.engine.tasks.parse_scoring.search import COLUMNS, searching
from groundtree.engine.tasks.records import Predictions, Scores
from groundtree.engine.training.sweeps import Grid, Sweep, sweeping
from groundtree.engine.trees.tree import Tree

Listener = Callable[[Event], object]
Location = str | Path
Data = Location | Tree | Iterable[Any]  # or a list of sentences, trees or dicts, or a data frame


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


def _staged_for(model: Location, data: Data) -> AbstractContextManager[Staged]:
    lab = catalog.lab_of(spec := catalog.find(model)[0])
    wanted = Wanted(
        has_lines=lab.input_lines > 1,
        prefers_table=issubclass(spec.options, ListingOptions),
        prefers_trees=lab.scores_tree_files,
    )
    return staged(data, wanted)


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
    data: Data,
    *,
    device: str = "auto",
    listener: Listener | None = None,
    **options: Any,
) -> Predictions:
    """Return the lines that the command prints, which also give `records()`."""
    with hub.permitting(model, options), _staged_for(model, data) as given:
        events = given.naming_rows(jobs.prediction(model, given.name, options, device))
        return Predictions(_collect(events, Output, listener), given.frame)


def sample(model: Location, count: int = 10, *, seed: int = 0, **options: Any) -> list[str]:
    """Draw from a generative model. A parser gives trees with their words."""
    with hub.permitting(model):
        return _collect(jobs.sampling(model, count, options, seed), Output, None)[0].lines


def evaluate(
    model: Location,
    data: Data | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    listener: Listener | None = None,
    **options: Any,
) -> Scores:
    """Return metrics on `data`, or on the model's own generated task. Rates are between 0 and 1."""
    data = catalog.find(model)[0].default_data if data is None else data
    with hub.permitting(model, options), _staged_for(model, data) as given:
        events = given.naming_rows(jobs.evaluation(model, given.name, options, seed, device))
        return Scores(_collect(events, Report, listener)[-1])


def score(
    gold: Data, predicted: Data, *, listener: Listener | None = None, **options: Any
) -> Scores:
    """Return the bracket scores of any two treebanks over the same sentences."""
    with (
        staged(gold, Wanted("gold", needs_trees=True)) as golds,
        staged(predicted, Wanted("predicted", needs_trees=True, allows_gaps=True)) as parses,
    ):
        events = golds.naming_rows(parses.naming_rows(scoring(golds.name, parses.name, options)))
        return Scores(_collect(events, Report, listener)[-1])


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
    named = [data] if isinstance(data, Location) else data
    if hasattr(named, "columns") or not all(isinstance(name, str | PathLike) for name in named):
        raise InputError(
            "train takes only files and names, which a run needs to resume; save the data"
        )
    names = list(map(str, named))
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


def search(pattern: str, data: Data, *, listener: Listener | None = None) -> Table:
    """Return the phrases of a treebank that match a tree pattern, such as `NP < PP`."""
    with staged(data, Wanted(needs_trees=True)) as given:
        listings = _collect(given.naming_rows(searching(pattern, given.name)), Listed, listener)
    return Table(COLUMNS, tuple(row for listed in listings for row in listed.rows))
