"""From what the user calls the data to a world and examples in it. The format decides the world."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from groundtree.engine.corpora import geoquery, sail
from groundtree.engine.corpora.datasets import data_folder, files_of
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.errors import InputError, located, quote
from groundtree.engine.labs.grounding.inputs import read_typed, words_of
from groundtree.engine.labs.grounding.settings import POD_BAY, PROBES
from groundtree.engine.labs.grounding.worlds import orders
from groundtree.engine.labs.grounding.worlds.base import Example, World
from groundtree.engine.labs.grounding.worlds.geography import Geography, answer_of
from groundtree.engine.labs.grounding.worlds.pod_bay import PodBay
from groundtree.engine.labs.grounding.worlds.routes import Routes
from groundtree.engine.runs.folder import Data, Run

WORLD = "world.json"
UNCONFIRMED = "unconfirmed"  # the kind of a question whose answer may be wrong
_WORLDS: dict[str, type[World]] = {kind.name: kind for kind in (PodBay, Geography, Routes)}
_FORMATS = {".jsonl": Geography.name, ".json": Geography.name, ".settrc": Routes.name}


@dataclass(frozen=True)
class Stored:
    """A run keeps its database or its maps, so that it needs no data to be used."""

    world: str
    files: dict[str, str]


@lru_cache(maxsize=8)
def _world(name: str, files: tuple[tuple[str, str], ...]) -> World:
    return _WORLDS[name](dict(files))


def pod_bay() -> PodBay:
    world = _world(PodBay.name, ())
    assert isinstance(world, PodBay)
    return world


def store_world(run: Run, world: World) -> None:
    run.write(WORLD, Stored(world.name, world.files))


def stored_world(run: Run) -> World:
    stored = run.read(WORLD, Stored)
    is_bare = stored.world != PodBay.name and not stored.files
    if is_bare or stored.world not in _WORLDS:
        raise InputError(f"{run.path / WORLD}: damaged (it holds no world)")
    return _world(stored.world, tuple(stored.files.items()))


def _files(name: str) -> list[Path]:
    """`sail:grid` is one map's instructions, and `sail:not-grid` those of the other maps."""
    base, _, part = name.rpartition(":")
    if Path(base).name != Routes.name or Path(name).exists():
        paths = files_of(name)
        return [path for path in paths if format_suffix(path) in _FORMATS] or paths
    maps = {path.name.split(".")[0]: path for path in _files(base)}
    if (named := part.removeprefix("not-")) not in maps:
        raise InputError(f"{base} has no map {quote(named)}; it has {', '.join(maps)}")
    return [path for own, path in maps.items() if (own == named) == (part == named)]


def _world_of(path: Path, own: World | None) -> World:
    """What lies beside the file comes first, then the model's own, then the named data set."""
    if format_suffix(path) == ".xml":
        raise InputError(f"{path}: questions go in a .jsonl file, and routes in a .settrc file")
    if not (name := _FORMATS.get(format_suffix(path))):
        return own or pod_bay()
    pattern = f"{geoquery.DATABASE}*" if name == Geography.name else "map-*.xml*"
    beside = sorted(path.parent.glob(pattern))
    if not beside and own and own.name == name:
        return own
    if not (found := beside or sorted((data_folder() / name).glob(pattern))):
        raise InputError(f"{path}: needs {pattern[:-1]} beside it, or in {data_folder() / name}")
    if name == Geography.name:
        geoquery.parse_facts(text := read_text(found[0]), str(found[0]))  # to name it in errors
        return _world(name, ((geoquery.DATABASE, text),))
    return _world(name, tuple((p.name.removesuffix(".gz"), read_text(p)) for p in found))


def _read(path: Path, world: World, forms: bool) -> Iterator[Example]:
    if isinstance(world, Routes) and format_suffix(path) in _FORMATS:
        for each in sail.read_instructions(path):
            with located(each.place):
                start, end = (world.pose(each.map, stance) for stance in (each.start, each.end))
            goal, follows = world.outcome(end), not each.opens_paragraph
            yield Example(each.text, start, goal, None, each.map, each.place, follows)
    elif format_suffix(path) in _FORMATS:
        for asked in geoquery.read_questions(path, forms=forms):
            with located(asked.place):
                form = world.read_form(asked.form) if asked.form else None
            answer = None if asked.answer is None else answer_of(asked.answer)
            kind = "" if asked.is_confirmed else UNCONFIRMED
            yield Example(asked.text, None, answer, form, kind, asked.place)
    else:
        for place, typed in read_typed(path):
            with located(place):
                yield replace(world.example(typed), place=place)


@dataclass
class Task:
    world: World
    examples: list[Example] = field(default_factory=list)
    records: list[Data] = field(default_factory=list)


def read_task(
    names: Sequence[str], size: int, seed: object, *, forms: bool, own: World | None = None
) -> Task:
    """`size` and `seed` are for generated data; `own` is the world of a trained model. Without
    `forms`, the examples have none."""
    task: Task | None = None
    for name in names:
        paths = [] if name in (POD_BAY, PROBES) else _files(name)
        if not paths and name not in (POD_BAY, PROBES):
            raise InputError(f"{name} holds no files")
        worlds = [_world_of(path, own) for path in paths] or [pod_bay()]
        task = task or Task(worlds[0])
        if own and own.name != task.world.name:
            raise InputError(
                f"{name} is about the world {task.world.name}, but this model was trained on "
                f"{own.name}; choose data of that kind, or train a model on this"
            )
        if any(world is not task.world for world in worlds):
            raise InputError(f"{name}: all the data must be about one world")
        found = [example for path in paths for example in _read(path, task.world, forms)]
        if name == POD_BAY:
            found = orders.generate(pod_bay(), size, seed)
        elif name == PROBES:
            found = orders.probes(pod_bay(), max(size // len(orders.KINDS), 1), seed)
        for example in found:
            with located(example.place):
                words_of(example.text)
        found = found if forms else [replace(example, form=None) for example in found]
        task.records.append(Data.of(name, [f"{task.world.typed(e)} {e.kind}" for e in found]))
        task.examples += found
    assert task
    return task
