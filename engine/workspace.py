"""A workspace: what is on show, bookmarks and a composed figure, in one small JSON file.

It holds questions and no answers, so opening it runs the models again. Runs are named by their
paths from the file, which lets a folder of both move to another machine.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from groundtree import assets
from groundtree.engine import catalog, jobs
from groundtree.engine.corpora.text import decoded
from groundtree.engine.errors import InputError, located, quote
from groundtree.engine.events import Event, Progress, Report
from groundtree.engine.experiments import read_outcome
from groundtree.engine.files import write_file
from groundtree.engine.model import Query
from groundtree.engine.results import Result
from groundtree.engine.runs.comparing import comparing

FORMAT = 1
SUFFIX = ".groundtree"
TOURS = Path(assets.__file__).parent / "tours"
MAX_BYTES, MAX_PANELS = 16 * 2**20, 26


@dataclass(frozen=True)
class Scene:
    """One lab's Inspect page."""

    lab: str
    query: Query
    step: int | None = None  # the model's own choice if not given
    views: tuple[str, ...] = ()  # the tabs in front
    grown: str = ""  # the slot that fills the page
    splits: tuple[tuple[int, ...], ...] = ()  # the sizes of the panels


@dataclass(frozen=True)
class Bookmark:
    title: str
    scene: Scene
    note: str = ""


@dataclass(frozen=True)
class Panel:
    """A result of a query, of an experiment, or of a comparison of runs."""

    title: str
    result: str  # its name among the others from that source
    query: Query | None = None
    step: int | None = None
    experiment: str = ""  # an id, or the folder of the user's own run of it
    runs: tuple[str, ...] = ()
    data: str | None = None  # that the runs are scored on
    beside: bool = False  # the panel before it, rather than under it


@dataclass(frozen=True)
class Composition:
    panels: tuple[Panel, ...] = ()
    width: str = "page"
    least_text: float = 5.0  # in points


@dataclass(frozen=True)
class Workspace:
    format: int = FORMAT
    title: str = ""
    scenes: tuple[Scene, ...] = ()  # of the labs that were visited; the first is on show
    mode: str = "Inspect"
    bookmarks: tuple[Bookmark, ...] = ()
    figure: Composition = field(default_factory=Composition)
    bookmark: int = 0  # the one that was reached
    is_unsaved: bool = False  # in a spare copy: whether it holds work that no other file does


def _with_paths(workspace: Workspace, moved: Callable[[str], str]) -> Workspace:
    def query(old: Query) -> Query:
        return replace(old, model=moved(old.model), compare=moved(old.compare))

    def scene(old: Scene) -> Scene:
        return replace(old, query=query(old.query))

    def panel(old: Panel) -> Panel:
        paths = {"experiment": moved(old.experiment), "data": old.data and moved(old.data)}
        asked = old.query and query(old.query)
        return replace(old, query=asked, runs=tuple(map(moved, old.runs)), **paths)  # type: ignore[arg-type]

    return replace(
        workspace,
        scenes=tuple(map(scene, workspace.scenes)),
        bookmarks=tuple(replace(each, scene=scene(each.scene)) for each in workspace.bookmarks),
        figure=replace(workspace.figure, panels=tuple(map(panel, workspace.figure.panels))),
    )


def save(workspace: Workspace, path: Path) -> None:
    folder = path.absolute().parent

    def relative(name: str) -> str:
        if not Path(name).is_absolute() or Path(name).drive != folder.drive:
            return name
        return "./" + Path(os.path.relpath(name, folder)).as_posix()

    content = msgspec.json.encode(_with_paths(workspace, relative))
    write_file(path, msgspec.json.format(content, indent=1) + b"\n")


def read(path: Path) -> Workspace:
    with decoded(path, "strict") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a workspace is at most {MAX_BYTES >> 20} MB")
    try:
        version = msgspec.json.decode(content, type=dict[str, Any]).get("format")
        if not isinstance(version, int) or version < 1:
            raise InputError(f"{path} is not a workspace: it states no format")
        if version > FORMAT:
            raise InputError(f"{path} was saved by a newer Groundtree (format {version})")
        workspace = msgspec.json.decode(content, type=Workspace)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not a workspace ({error})") from None

    def absolute(name: str) -> str:
        return os.path.normpath(path.absolute().parent / name) if name.startswith("./") else name

    return _with_paths(workspace, absolute)


def figure_of(workspace: Workspace) -> Composition:
    """The composed figure; without one, the main panel that was on show."""
    if workspace.figure.panels or not workspace.scenes:
        return workspace.figure
    scene = workspace.scenes[0]
    spec = catalog.find(scene.query.model)[0]
    view = spec.leading_view(scene.views)
    panel = Panel(view.title, view.name, scene.query, scene.step)
    return replace(workspace.figure, panels=(panel,), width="auto")


def _results(panel: Panel) -> Iterator[Event]:
    """Its source's events, with a `Report` last."""
    if panel.query:
        yield Report({}, "", next(jobs.inspection(panel.query)).results)
    elif panel.runs:
        yield from comparing(list(map(Path, panel.runs)), panel.data)
    else:
        known = catalog.experiments().get(panel.experiment)
        if not (outcome := read_outcome(known.recorded if known else Path(panel.experiment))):
            raise InputError(f"there is no experiment's result at {quote(panel.experiment, 200)}")
        yield outcome.report


def composing(panels: tuple[Panel, ...]) -> Iterator[Event]:
    """It ends with a report that holds each panel's result, by its letter."""
    if not 1 <= len(panels) <= MAX_PANELS:
        raise InputError(f"a figure has between 1 and {MAX_PANELS} panels, not {len(panels)}")
    results: dict[str, Result] = {}
    for number, panel in enumerate(panels):
        letter, found = chr(ord("a") + number), dict[str, Result]()
        with located(f"panel ({letter})"):
            for event in _results(panel):
                found = event.results if isinstance(event, Report) else found
                yield Progress(number, len(panels), panel.title)
            if panel.result not in found:
                raise InputError(f"there is no {quote(panel.result)} for this input")
        results[letter] = found[panel.result]
    yield Report({}, "", results)
