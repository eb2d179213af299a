"""Everything the engine can be asked to do, as generators of events.

The app runs these in worker processes; `verbs` runs them to the end for scripts and the terminal.
"""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from groundtree.engine import catalog, hub
from groundtree.engine.corpora.read_log import reports_reads
from groundtree.engine.errors import InputError, MissingData
from groundtree.engine.events import Event, Inspected, Note, Output
from groundtree.engine.model import Query, load
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import build, check_seed, fields
from groundtree.engine.tasks.versus.scores import scoring_both
from groundtree.engine.tasks.versus.views import beside, names_of
from groundtree.engine.training.overlap import fresh_seed, held_out_part, reporting_overlap
lazy from groundtree.engine.training.devices import list_devices

MAX_SAMPLES = 1_000_000
_UNUSED_SEED = 2**32  # beyond any that a user can give


def _options(model: str | Path, values: Mapping[str, Any]) -> Any:
    return build(catalog.find(model)[0].options, values)


def downloads(*models: str | Path, options: Mapping[str, Any]) -> Iterator[Event]:
    """Fetch the pretrained models that the user has just named, before anything waits for them."""
    kinds = {
        str(model): catalog.pretrained_kind(catalog.find(model)[0]) for model in models if model
    }
    for name in hub.names_in(*(name for name in kinds if name.startswith(hub.HUB)), options):
        if name in hub.permitted.get() and not hub.local_folder(name):
            facts = (model := hub.HubModel(name)).look_up()
            if kind := kinds.get(name):
                kind.check(facts)
            yield from hub.download_model(model, facts)


def _rival_query(query: Query) -> Query:
    """Return the same input for the second model, with those options that it has too."""
    own, other = catalog.find(query.model)[0], catalog.find(query.compare)[0]
    if not own.compares_with(other):
        raise InputError(f"{own.id} and {other.id} are of different kinds and do not compare")
    known = {field.name for field in fields(other.options)}
    shared = {name: value for name, value in query.options.items() if name in known}
    return Query(query.compare, query.text, query.gold, options=shared)


def inspected(query: Query) -> Inspected:
    """Inspect one input, leaving out the results that are slow to compute."""
    options = _options(query.model, query.options)
    model = load(query.model, snapshot=query.snapshot)
    if not query.compare:
        return model.inspect(query, options, None)
    rival_query = _rival_query(query)
    try:
        rival = inspected(rival_query)
    except MissingData:
        raise
    except InputError as error:
        # The rival is blamed only for what the first model accepts, and its views would not help.
        model.inspect(replace(query, compare=""), options, None)
        name, reason = names_of(query)[1], str(error)
        raise InputError(reason if name in reason else f"{name}: {reason}") from None
    return beside(model.inspect(query, options, rival), rival, query)


def inspection(query: Query) -> Iterator[Event]:
    yield from downloads(query.model, query.compare, options=query.options)
    yield inspected(query).having()


def inspection_on_screen(query: Query) -> Iterator[Event]:
    options = _options(query.model, query.options)
    if early := load(query.model, snapshot=query.snapshot).preview(query, options):
        yield early
    yield from inspection(query)


@reports_reads
def prediction(
    model: str | Path, data: str, options: Mapping[str, Any], device: str
) -> Iterator[Event]:
    chosen = _options(model, options)
    yield from downloads(model, options=options)
    yield from load(model, device).predict(data, chosen)


def _unseen(runs: list[Run], named: str, seed: int) -> Generator[Note, None, tuple[str, int]]:
    """Return the part of the data, and the seed, that none of the runs was trained on."""
    data, seed = named, check_seed(seed)
    for run in runs:
        data = held_out_part(run, data)
        seed = fresh_seed(run, data, seed)
    if data != named:
        yield Note(f"scoring {data}, as the model was trained on another part of {named}")
    # A model may avoid its own seed by itself, and would then get other items than its rival.
    if len(runs) > 1 and len({run.exists and run.record().seed == seed for run in runs}) > 1:
        seed = _UNUSED_SEED
    return data, seed


def _scoring(
    model: str | Path, data: str, options: Mapping[str, Any], seed: int, device: str
) -> Iterator[Event]:
    chosen = _options(model, options)
    yield from downloads(model, options=options)
    events = load(model, device).evaluate(data, chosen, seed)
    yield from reporting_overlap(events, catalog.find(model)[1], data)


@reports_reads
def evaluation(
    model: str | Path, data: str | None, options: Mapping[str, Any], seed: int, device: str
) -> Iterator[Event]:
    spec, run = catalog.find(model)
    data, seed = yield from _unseen([run], spec.default_data if data is None else data, seed)
    yield from _scoring(model, data, options, seed, device)


@reports_reads
def evaluation_of_both(query: Query, data: str, seed: int, device: str) -> Iterator[Event]:
    """Score the query's two models on the same items."""
    queries = query, _rival_query(query)
    data, seed = yield from _unseen([catalog.find(each.model)[1] for each in queries], data, seed)
    own, rival = (_scoring(each.model, data, each.options, seed, device) for each in queries)
    yield from scoring_both(names_of(query), own, rival)


def sampling(
    model: str | Path, count: int, options: Mapping[str, Any], seed: int
) -> Iterator[Event]:
    spec, _ = catalog.find(model)
    if not spec.samples:
        able = ", ".join(other.id for other in catalog.specs().values() if other.samples)
        raise InputError(f"{spec.id} is not a generative model; these are: {able}")
    if not 1 <= count <= MAX_SAMPLES:
        raise InputError(f"the number of samples must be between 1 and {MAX_SAMPLES:,}")
    chosen = _options(model, options)
    yield from downloads(model, options={})
    yield Output(load(model).sample(count, chosen, check_seed(seed)))


def devices() -> Iterator[Event]:
    """List the devices for the window, which never imports torch."""
    yield list_devices()
