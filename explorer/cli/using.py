"""Define the commands that use a trained model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from groundtree.engine import catalog, hub, jobs, verbs
from groundtree.engine.errors import InputError
from groundtree.engine.events import Inspected
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Result, Table
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import fields
from groundtree.engine.tasks.versus.views import rival_views
from groundtree.engine.workspaces import workspace
from groundtree.engine.workspaces.inputs import check_not_input, inputs_of
from groundtree.engine.workspaces.inspecting import inspecting
from groundtree.engine.workspaces.style_file import style_from
from groundtree.explorer.cli.arguments import (
    Compare,
    Device,
    Gold,
    Input,
    Json,
    Model,
    Moves,
    Rank,
    Seed,
    Snapshot,
    Values,
    by_name,
)
from groundtree.explorer.cli.terminal import follow, print_json, print_report, say, shown
lazy from groundtree.explorer.export import Figure
lazy from groundtree.explorer.export.files import VIDEOS, exporting, format_of


def _named(model: str) -> str:
    if model in catalog.specs() and Run(Path(model)).exists:
        say(f"using the shipped {model}; write ./{model} for the folder of that name")
    return model


def _inspected(query: Query) -> Inspected:
    """Say how any file was read, and return what the model made of the input."""
    *_, found = shown(inspecting(query), "inspecting")
    assert isinstance(found, Inspected)
    return found


def models(model: Annotated[str, typer.Argument()] = "", as_json: Json = False) -> None:
    """List the models, or describe one with its views and settings. hf:NAME is a model too."""
    spec = catalog.find(model)[0] if model else None
    listed = [verbs.model_entry(spec)] if spec else verbs.models()
    about = [spec.citation] if spec else []
    if spec and (kind := catalog.pretrained_kind(spec)):
        kind.check(facts := hub.local_facts(spec.id) or hub.HubModel(spec.id).look_up())
        summary, *about = kind.card(facts)
        listed[0]["summary"] = summary.removesuffix(".")
    if as_json:
        print_json(listed)
        return
    names = "id", "lab", "summary"
    rows = tuple(tuple(entry[name] for name in names) for entry in listed)
    print(Table(tuple(map(Column, names)), rows).text())
    if spec:
        print("", *about, "", f"Views: {', '.join(view.name for view in spec.views)}", sep="\n")
        trained = {} if spec.is_pretrained else {"training setting": spec.settings}
        for heading, declared in ({"option": spec.options} | trained).items():
            rows = tuple((f.name, str(f.default), f.help) for f in fields(declared))
            print("\n" + Table(tuple(map(Column, (heading, "default", "meaning"))), rows).text())


def inspect(
    model: Model,
    text: Input,
    gold: Gold = "",
    moves: Moves = "",
    rank: Rank = 1,
    compare: Compare = "",
    snapshot: Snapshot = None,
    values: Values = None,
    as_json: Json = False,
) -> None:
    """Print what a model makes of one input."""
    made = tuple(moves.split())
    query = Query(_named(model), text, gold, made, rank - 1, compare, snapshot, by_name(values))
    found = _inspected(query)
    if as_json:
        print_json({name: result.json() for name, result in found.having().results.items()})
        return
    print(found.summary)
    views = *catalog.find(model)[0].views, *rival_views(query, found)
    printed = {view.name: view.title for view in views if view.printed}
    results = found.having(printed).results
    for name in filter(results.__contains__, printed):
        print(f"\n{printed[name]}\n{results[name].text()}")


def figure(
    model: Annotated[str, typer.Argument(help="A model's id, hf:NAME, a folder, or a workspace.")],
    output: Annotated[
        list[Path],
        typer.Option("-o", "--output", help=".pdf .svg .png .tex .csv .json .mrg .gif .mp4"),
    ],
    text: Annotated[str | None, typer.Argument(metavar="[INPUT]", help="For a model.")] = None,
    view: Annotated[list[str] | None, typer.Option(help="Repeat it for several panels.")] = None,
    step: Annotated[
        int | None, typer.Option(help="Position on the timeline; 0 is its start.")
    ] = None,
    each_step: Annotated[bool, typer.Option("--each-step", help="A PDF page a step.")] = False,
    filmstrip: Annotated[int, typer.Option(help="This many steps, side by side.")] = 0,
    width: Annotated[str, typer.Option(help="auto, column, page, slide, or as in 8.5cm.")] = "",
    style: Annotated[Path | None, typer.Option(metavar="FILE", help="In TOML or JSON.")] = None,
    font: Annotated[str, typer.Option(help="serif, sans, or an installed font.")] = "",
    dpi: Annotated[int, typer.Option(help="Resolution of a PNG.")] = 300,
    outline: Annotated[bool, typer.Option("--outline", help="Draw text as shapes.")] = False,
    refresh: Annotated[
        bool,
        typer.Option("--refresh", help="Ask the models again, ignoring a workspace's results."),
    ] = False,
    gold: Gold = "",
    moves: Moves = "",
    rank: Rank = 1,
    compare: Compare = "",
    snapshot: Snapshot = None,
    values: Values = None,
) -> None:
    """Export views of one input, or a workspace's figure. Each file's suffix picks its format."""
    suffixes = set(map(format_of, output))
    style_from(style or {})  # a slip in it is reported before any model is run
    if text is None:
        if model in catalog.specs() or hub.is_pretrained(model) or Path(model).is_dir():
            raise InputError(f"give {model} an INPUT; only a workspace needs none")
        if any((view, gold, moves, rank > 1, compare, snapshot, values, step is not None)):
            raise InputError("a workspace holds its own inputs, views and steps")
        drawn = Figure.composed(*_composed(Path(model).expanduser(), refresh))
        drawn = replace(drawn, inputs=(*drawn.inputs, model))
    else:
        made = tuple(moves.split())
        query = Query(_named(model), text, gold, made, rank - 1, compare, snapshot, by_name(values))
        is_stepped = bool(step is not None or each_step or filmstrip or suffixes & set(VIDEOS))
        drawn = Figure(_panels(query, view or (), is_stepped), step, inputs=inputs_of(query))
    drawn = replace(drawn, each_step=each_step, filmstrip=filmstrip, dpi=dpi, outline=outline)
    chosen = style_from(style or {}, over=style_from(drawn.style))
    chosen = style_from({"font": font} if font else {}, over=chosen)
    drawn = replace(drawn, style=chosen, inputs=(*drawn.inputs, str(style or "")))
    for path in output:
        check_not_input(path.expanduser(), drawn.inputs)  # before any of them is written
    for path in output:
        follow(
            exporting(replace(drawn, width=width or drawn.width), path.expanduser()), "exporting"
        )


def _composed(path: Path, refresh: bool) -> tuple[workspace.Composition, dict[str, Result]]:
    composition = workspace.figure_of(workspace.read(path))
    if not composition.panels:
        raise InputError(f"{path} holds no figure and no scene")
    composition.check_size()
    bare = [f"({letter})" for letter, panel in composition.lettered.items() if not panel.kept]
    if bare and not refresh and not workspace.is_tour(path):
        say(f"{path}: {', '.join(bare)} {workspace.NOT_KEPT}")
    report = follow(workspace.composing(composition.lettered, refresh), "composing")
    assert report
    if not report.results:
        raise InputError(f"{path}: no panel is left to draw")
    if left_out := [f"({at})" for at in composition.lettered if at not in report.results]:
        say(f"left out {', '.join(left_out)}; later panels take the letters")
    return composition, report.results


def _panels(query: Query, names: Sequence[str], is_stepped: bool) -> dict[str, Result]:
    spec = catalog.find(query.model)[0]
    if query.compare:  # a view that only the rival has can be asked for too
        spec = replace(spec, views=(*spec.views, *catalog.find(query.compare)[0].views))
    views, found = list(map(spec.view, names)), _inspected(query)
    suited = [name for name, result in found.results.items() if result.steps or not is_stepped]
    views = views or [spec.leading_view([*suited, *found.later])]
    found = found.having([view.name for view in views])
    for wanted in views:
        if wanted.name not in found.results:
            raise InputError(f"the view {wanted.name} needs {wanted.needs or 'a run of the model'}")
    return {wanted.title: found.results[wanted.name] for wanted in views}


def predict(
    model: Model,
    path: Annotated[str, typer.Argument(help="A file, a folder or a data set's name.")],
    values: Values = None,
    device: Device = "auto",
) -> None:
    """Print one output for each input: brackets for parsers, CSV otherwise."""
    follow(jobs.prediction(_named(model), path, by_name(values), device), "predicting")


def sample(
    model: Model,
    count: Annotated[int, typer.Option("-n", "--count", help="How many to draw.")] = 10,
    seed: Seed = 0,
    values: Values = None,
) -> None:
    """Draw from a generative model: for a parser, sentences with their trees."""
    follow(jobs.sampling(_named(model), count, by_name(values), seed), "sampling")


def evaluate(
    model: Model,
    data: Annotated[str | None, typer.Option(help="Default: the model's generated task.")] = None,
    seed: Seed = 0,
    values: Values = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score a model on a file, a folder or a named data set."""
    events = jobs.evaluation(_named(model), data, by_name(values), seed, device)
    print_report(follow(events, "evaluating"), as_json)
