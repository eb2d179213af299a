"""A workspace: what is on show, bookmarks and a composed figure, in one JSON file.

Scenes hold queries, so opening one runs its model again. The figure's panels keep their results
too. Runs are named by their paths from the file, which lets a folder of both move elsewhere.
"""

import os
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import msgspec

from groundtree import assets
from groundtree.engine import catalog
from groundtree.engine.comparing import comparing
from groundtree.engine.corpora.text import decoded
from groundtree.engine.errors import InputError, located, quote
from groundtree.engine.events import Event, Inspected, Note, Progress, Report
from groundtree.engine.experiments import read_outcome
from groundtree.engine.files import write_file
from groundtree.engine.model import Query
from groundtree.engine.results import Result
from groundtree.engine.results.composite import Film
from groundtree.engine.results.style import FigureStyle, PanelStyle
from groundtree.engine.workspaces import codec
from groundtree.engine.workspaces.inputs import inputs_of
from groundtree.engine.workspaces.inspecting import Outdated, inspecting, missing_step

FORMAT = 3
SUFFIX = ".groundtree"
TOURS = Path(assets.__file__).parent / "tours"
MAX_BYTES, MAX_PANELS = 64 * 2**20, 26
MAX_KEPT_BYTES = 40 * 2**20  # of all panels' results, which take a third more in the file
NOT_KEPT = "saved without results, and the models may have changed since"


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
    kept: bytes = field(default=b"", repr=False)  # its result, encoded; format 1 has none
    style: PanelStyle = field(default_factory=PanelStyle)

    @property
    def source(self) -> Panel:
        """Return only what says where the result comes from."""
        return Panel("", self.result, self.query, None, self.experiment, self.runs, self.data)

    def keeping(self, result: Result) -> Panel:
        """Return the panel with this result, at the nearest step that the result has."""
        step = self.step and max(0, min(self.step, result.steps))
        needed = result.abridged(step) if isinstance(result, Film) else result
        return replace(self, step=step, kept=codec.encode(needed))

    @property
    def inputs(self) -> tuple[str, ...]:
        asked = inputs_of(self.query) if self.query else ()
        return *asked, self.experiment, *self.runs, self.data or ""


@dataclass(frozen=True)
class Composition:
    panels: tuple[Panel, ...] = ()
    width: str = "page"
    least_text: float = 5.0  # in points
    style: FigureStyle = field(default_factory=FigureStyle)  # of every export; panels hold theirs

    @property
    def lettered(self) -> dict[str, Panel]:
        return dict(zip(ascii_lowercase, self.panels, strict=False))

    def check_size(self) -> None:
        if len(self.panels) > MAX_PANELS:
            raise InputError(f"a figure has at most {MAX_PANELS} panels")
        if sum(len(panel.kept) for panel in self.panels) > MAX_KEPT_BYTES:
            raise InputError(f"a figure's results take at most {MAX_KEPT_BYTES >> 20} MB in all")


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
    shown: Panel | None = None  # the main panel on show, if no figure is composed
    restyled: tuple[Panel, ...] = ()  # the sources and styles of panels edited for an export

    def style_of(self, panel: Panel) -> PanelStyle:
        """Return the edits that were made when this result was exported."""
        return next(
            (own.style for own in self.restyled if own.source == panel.source), PanelStyle()
        )

    def restyling(self, panel: Panel, style: PanelStyle) -> Workspace:
        others = tuple(own for own in self.restyled if own.source != panel.source)
        edited = (replace(panel.source, style=style),) if style != PanelStyle() else ()
        return replace(self, restyled=others + edited)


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
        shown=workspace.shown and panel(workspace.shown),
        restyled=tuple(map(panel, workspace.restyled)),
    )


def save(workspace: Workspace, path: Path) -> None:
    folder = path.absolute().parent

    def relative(name: str) -> str:
        if not Path(name).is_absolute() or Path(name).drive != folder.drive:
            return name
        return "./" + Path(os.path.relpath(name, folder)).as_posix()

    compact = msgspec.json.encode(_with_paths(replace(workspace, format=FORMAT), relative))
    if len(content := msgspec.json.format(compact, indent=1) + b"\n") > MAX_BYTES:
        raise InputError(f"{path}: a workspace is at most {MAX_BYTES >> 20} MB")
    write_file(path, content)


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


def is_tour(path: Path) -> bool:
    return path.resolve().parent == TOURS.resolve()


def figure_of(workspace: Workspace) -> Composition:
    """Return the composed figure or, without one, the main panel that was on show."""
    if workspace.figure.panels or not workspace.scenes:
        return workspace.figure
    if not (panel := workspace.shown):
        scene = workspace.scenes[0]
        view = catalog.find(scene.query.model)[0].leading_view(scene.views)
        panel = Panel(view.title, view.name, scene.query, scene.step)
    panel = replace(panel, style=workspace.style_of(panel))
    return replace(workspace.figure, panels=(panel,), width="auto")


def _results(panel: Panel) -> Iterator[Event]:
    """Yield the events of the panel's source, with a `Report` last."""
    if panel.query:
        for event in inspecting(panel.query, is_saved=True):
            yield (
                Report({}, "", event.having([panel.result]).results)
                if isinstance(event, Inspected)
                else event
            )
    elif panel.runs:
        yield from comparing(list(map(Path, panel.runs)), panel.data)
    else:
        known = catalog.experiments().get(panel.experiment)
        if not (outcome := read_outcome(known.recorded if known else Path(panel.experiment))):
            raise InputError(f"there is no experiment's result at {quote(panel.experiment, 200)}")
        yield outcome.report


def _asked(letter: str, panel: Panel) -> Generator[Event, None, Result | None]:
    """Return the panel's result from its source, and say what no longer applies."""
    found = dict[str, Result]()
    for event in _results(panel):
        if isinstance(event, Note) and event.text:
            yield replace(event, text=f"panel ({letter}): {event.text}")
        else:
            found = event.results if isinstance(event, Report) else found
            yield Progress(0, 0, panel.title)
    if not (result := found.get(panel.result)):
        yield Outdated(f"panel ({letter}): there is no longer a view {quote(panel.result)} of this")
    elif text := missing_step(panel.step, result.steps):
        yield Outdated(f"panel ({letter}): {text}")
    return result


def composing(panels: Mapping[str, Panel], refresh: bool = False) -> Iterator[Event]:
    """Report the panels' results by their letters: those that they keep, unless `refresh`.

    A panel that fails does not stop the others. The first failure is raised after the report.
    """
    results, failures = dict[str, Result](), list[InputError]()
    for number, (letter, panel) in enumerate(panels.items()):
        yield Progress(number, len(panels), panel.title)
        try:
            with located(f"panel ({letter})"):
                if panel.kept and not refresh:
                    results[letter] = codec.decode(panel.kept)
                elif result := (yield from _asked(letter, panel)):
                    results[letter] = result
        except InputError as error:
            failures.append(error)
    yield Report({}, "", results)
    if failures:
        raise failures[0]
