"""Ready-made settings for training: a minute's worth, the defaults, or the shipped run's recipe.

A preset only chooses values. The run records them like any others, and so can be repeated exactly.
"""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from groundtree.engine import catalog, hub
from groundtree.engine.corpora.datasets import locate
from groundtree.engine.corpora.published import published
from groundtree.engine.errors import InputError, MissingData
from groundtree.engine.events import Event, Note
from groundtree.engine.runs.folder import Record, Run
from groundtree.engine.settings import as_dict, build
from groundtree.engine.training.sources import file_settings
from groundtree.engine.training.sweeps import Sweep, sweeping
from groundtree.engine.training.timing import measuring, roughly
from groundtree.engine.training.train import suited_defaults

Preset = Literal["minute", "default", "full"]

MINUTE = 50  # seconds of training; starting up and timing take the rest
_BRIEF = {"snapshots": 4, "dev_size": 100}  # or validation would leave little time to learn
_FOR_EACH_DATA_SET = "shares", "styles"


def brief_values(spec: catalog.ModelSpec, data: Sequence[str]) -> dict[str, Any]:
    """Return the settings of a minute's training, all but the number of steps.

    A class of settings lists in `BRIEF` any others that must be smaller, such as data to generate.
    """
    defaults = as_dict(spec.settings()) | (suited := suited_defaults(spec, data))
    fewer = {name: min(most, defaults[name]) for name, most in _BRIEF.items() if name in defaults}
    return suited | fewer | dict(getattr(spec.settings, "BRIEF", {}))


def recipe(spec: catalog.ModelSpec) -> Record:
    if not spec.shipped.exists:
        raise InputError(f"{spec.id} comes untrained, so it has no full recipe")
    return spec.shipped.record()


def lacking(spec: catalog.ModelSpec, data: Sequence[str], settings: Any) -> dict[str, bool]:
    """Return the data and runs that a training needs and lacks, and which can be downloaded."""
    absent = {}
    for name in (*data, *file_settings(settings).values()):
        try:
            if name != spec.default_data and name not in catalog.specs():
                base = name.partition(":")[0]  # only its reader knows the parts of a published set
                locate(base if base in published() else name)
        except InputError as error:
            absent[name] = isinstance(error, MissingData)
    return absent


def describe_lacking(absent: Mapping[str, bool]) -> str:
    public = ", ".join(name for name, is_public in absent.items() if is_public)
    others = ", ".join(name for name, is_public in absent.items() if not is_public)
    sentences = (
        others and f"It needs {others}, which is not on this computer (see the model card).",
        public and f"It needs {public}, which you can download.",
    )
    return " ".join(filter(None, sentences))


def _given(sweep: Sweep, values: Mapping[str, Any]) -> Sweep:
    """Add values to a request, except for those that it sets itself."""
    unset = {name: value for name, value in values.items() if name not in (sweep.grid or {})}
    return replace(sweep, values={**unset, **sweep.values})


def _in_full(spec: catalog.ModelSpec, sweep: Sweep) -> Sweep:
    record = recipe(spec)
    data, values = sweep.data or [each.name for each in record.data], record.settings
    if len(data) != len(record.data):
        values = {name: value for name, value in values.items() if name not in _FOR_EACH_DATA_SET}
    seed = record.seed if sweep.seed is None else sweep.seed
    full = _given(replace(sweep, data=data, seed=seed), values)
    absent = lacking(spec, () if sweep.data else data, build(spec.settings, full.values))
    if unobtainable := [name for name, is_public in absent.items() if not is_public]:
        raise InputError(
            f"the full recipe of {spec.id} needs {', '.join(unobtainable)}, which is not on this "
            "computer (see the model's card); name your own with --data or --set"
        )
    return full


def _in_a_minute(spec: catalog.ModelSpec, sweep: Sweep) -> Generator[Event, None, Sweep]:
    if "steps" in (*sweep.values, *(sweep.grid or ())):
        raise InputError("the preset minute chooses the number of steps, so leave steps unset")
    if begun := next(sweep.folder.rglob("run.json"), None):  # a new timing would differ a little
        return _given(sweep, Run(begun.parent).record().settings)
    data = sweep.data or [spec.default_data]
    sweep = _given(sweep, brief_values(spec, data))
    first = {name: values[0] for name, values in (sweep.grid or {}).items()}
    settings: Any = build(spec.settings, {**sweep.values, **first})
    if not hasattr(settings, "steps"):
        return sweep
    with hub.permitting(spec.settings()):
        pace = yield from measuring(spec, data, settings, sweep.device)
    steps = pace.steps_within(MINUTE, settings)
    duration = roughly(pace.seconds(replace(settings, steps=steps)))
    yield Note(f"training with steps={steps}, which should take {duration}")
    return replace(sweep, values={**sweep.values, "steps": steps})


def with_preset(
    preset: Preset, sweep: Sweep, cluster: str = "", jobs: int | None = None
) -> Iterator[Event]:
    """Train a sweep's runs, with the preset's values for whatever the sweep leaves unset."""
    spec = catalog.trainable(sweep.model)
    if preset == "full":
        sweep = _in_full(spec, sweep)
    elif preset == "minute":
        sweep = yield from _in_a_minute(spec, sweep)
    yield from sweeping(sweep, cluster, jobs)
