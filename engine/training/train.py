"""Starting a run, or resuming one, without ever mixing two experiments in one folder."""

import json
import platform
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from groundtree.engine import catalog, hub
from groundtree.engine.corpora.datasets import permanent_name
from groundtree.engine.corpora.read_log import reports_reads
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Learned, Note, Progress
from groundtree.engine.files import DRAFT_SUFFIX
from groundtree.engine.model import Trainer, implementation
from groundtree.engine.runs.folder import FORMAT, Data, Record, Run
from groundtree.engine.settings import as_dict, build, check_seed
from groundtree.engine.training import dependencies
from groundtree.engine.training.fingerprints import (
    FOLDER,
    copy_fingerprints,
    given_fingerprints,
    write_fingerprints,
)
from groundtree.engine.training.groups import is_finished
from groundtree.engine.training.metrics_log import FINISHED, CannotResumeError
from groundtree.engine.training.sources import (
    START_FROM,
    changed_settings,
    content_hash,
    file_settings,
    has_same_data,
    is_read_differently,
    with_earlier_sizes,
)

DEFAULT_SEED = 1


def _refuse_changes(run: Run, old: Record, new: Record) -> None:
    """Refuse any change to a run but a greater number of steps."""
    changes = [
        f"{name}={old.settings[name]}" + (" (as it was)" if name in old.files else "")
        for name in changed_settings(old, new)
        if not (name == "steps" and new.settings[name] > old.settings[name])
    ]
    if old.seed != new.seed:
        changes.append(f"seed {old.seed}")
    if [data.sha256 for data in old.data] != [data.sha256 for data in new.data] and not changes:
        changes.append("other data (" + ", ".join(data.name for data in old.data) + ", as it was)")
    if changes:
        raise InputError(f"{run.path} was started with {', '.join(changes)}; choose a new folder")


def _refuse_other_seeds(run: Run, new: Record) -> None:
    """Refuse a new seed whose data or files differ from its group's."""
    for path in run.path.parent.glob("seed-*/run.json") if run.path.match("seed-*") else ():
        other = Run(path.parent).record()
        files = [name for name in changed_settings(other, new) if name in other.files | new.files]
        if files or not has_same_data(other, new):
            what = f"another {files[0]} file" if files else "other data"
            raise InputError(f"{path.parent} was trained with {what}; choose a new folder")


def _save_record(run: Run, record: Record, data: Sequence[Data], earlier: Run | None) -> None:
    run.write("run.json", record)
    for each in data:
        if (fingerprints := given_fingerprints(each)) is not None:
            write_fingerprints(run.path / FOLDER, each, fingerprints)
    if earlier:
        copy_fingerprints(earlier, run.path / FOLDER)


def _refuse_other_symbols(run: Run, trainer: Trainer) -> None:
    """Refuse to resume if the trainer would write other symbols than the weights fit."""
    with tempfile.TemporaryDirectory() as folder:
        next(trainer.fit(Run(Path(folder))), None)
        for path in Path(folder).glob("*.json"):
            own = run.path / path.name
            if own.exists() and json.loads(own.read_bytes()) != json.loads(path.read_bytes()):
                raise InputError(
                    f"{run.path} was started by a release that read its data with other symbols "
                    f"({own.name}); finish it with that release, or choose a new folder"
                )


def _previous(run: Run, spec: catalog.ModelSpec) -> Record | None:
    if run.path.resolve() == spec.shipped.path.resolve() and run.exists:
        raise InputError(f"{run.path} is the shipped model; choose a new folder")
    if run.exists:
        if (record := run.record()).model != spec.id:
            raise InputError(f"{run.path} is a run of {record.model}; choose a new folder")
        return record
    if run.path.exists() and (not run.path.is_dir() or any(run.path.glob("[!.]*"))):
        raise InputError(f"{run.path} exists and is not a run; choose a new or empty folder")
    return None


def suited_defaults(spec: catalog.ModelSpec, data: Sequence[str]) -> dict[str, Any]:
    """Return the defaults that differ on the model's own data: its settings' `ON_DEFAULT_DATA`."""
    is_default = list(data) in ([], [spec.default_data])
    return dict(getattr(spec.settings, "ON_DEFAULT_DATA", {})) if is_default else {}


@reports_reads
def training(
    model: str | Path,
    folder: Path,
    data: Sequence[str],
    values: Mapping[str, Any],
    seed: int | None,
    device: str,
) -> Iterator[Event]:
    """Train a run.

    What is not given comes from the run being resumed, or else from the defaults.
    """
    (spec, _), run = catalog.find(model), Run(folder.expanduser())
    old = _previous(run, spec)
    unset = old.settings if old else suited_defaults(spec, data)
    settings: object = build(spec.settings, {**unset, **values})
    settings = with_earlier_sizes(settings, old)
    seed = check_seed(seed if seed is not None else old.seed if old else DEFAULT_SEED)
    names = list(data) or ([entry.name for entry in old.data] if old else [spec.default_data])

    yield Progress(0, 0, "reading the data")
    # A new run's defaults are ours, but a resumed run's settings may be someone else's.
    with dependencies.resumed.set(run), hub.permitting(None if old else spec.settings()):
        trainer = implementation(spec).trainer(settings, names, seed, device)
    yield from map(Note, trainer.notes)
    named = file_settings(settings)
    files = {name: digest for name, value in named.items() if (digest := content_hash(value))}
    earlier = catalog.find(named[START_FROM])[1] if START_FROM in named and not old else None
    earlier_data = earlier.record().data + earlier.record().earlier_data if earlier else []
    if old and START_FROM in old.files and old.settings[START_FROM] == named.get(START_FROM):
        files[START_FROM] = old.files[START_FROM]  # that run may have been trained further since
    record = Record(
        FORMAT,
        spec.id,
        as_dict(settings) | named,
        seed,
        [Data(permanent_name(each.name), each.size, each.sha256) for each in trainer.records],
        trainer.device,
        {"python": platform.python_version()}
        | {package: version(package) for package in ("groundtree", "numpy", "torch")},
        (old.files if old else {}) | files,
        old.earlier_data if old else earlier_data,
    )
    if not old:
        _refuse_other_seeds(run, record)
    run.path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run.lock).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{run.path} is being trained by another process") from None
    with lock:
        if old := _previous(run, spec):
            if is_read_differently(run, record):
                _refuse_other_symbols(run, trainer)
                old = replace(old, data=record.data)
                yield Note("a few examples are now read differently than when this run began")
            _refuse_changes(run, old, record)
        for draft in run.path.rglob(f".*{DRAFT_SUFFIX}"):  # left by a process that was killed
            draft.unlink()
        _save_record(run, record, trainer.records, earlier)
        if old and "steps" in record.settings and is_finished(run):
            yield Learned(run.history(), run.snapshots())
            yield Note(FINISHED)
            return
        try:
            yield from trainer.fit(run)
        except CannotResumeError:
            run.write("run.json", old or record)  # so that a finished run stays finished
            raise
