"""Define the commands that train, and that sum up runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from groundtree.engine import catalog
from groundtree.engine.comparing import comparing
from groundtree.engine.experiments import experimenting, file_stem, mark_written
from groundtree.engine.results import Column, Table
from groundtree.engine.training.groups import find_groups, groups_under, listing, runs_folder
from groundtree.engine.training.presets import Preset, with_preset
from groundtree.engine.training.sweeps import Sweep, read_grid
from groundtree.explorer.cli.arguments import Cluster, Device, Json, Model, Values, by_name
from groundtree.explorer.cli.terminal import follow, print_report, print_table
lazy from groundtree.explorer.export import Figure, export


def train(
    model: Model,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="RUN", help="The run's folder.")
    ],
    data: Annotated[list[str] | None, typer.Option(help="Repeat it to mix data sets.")] = None,
    values: Values = None,
    preset: Annotated[
        Preset, typer.Option(help="A minute's training, the defaults, or the shipped run's recipe.")
    ] = "default",
    seed: Annotated[int | None, typer.Option(help="Default: 1.")] = None,
    seeds: Annotated[int | None, typer.Option(help="This many runs, as RUN/seed-1 and on.")] = None,
    grid: Annotated[
        list[str] | None, typer.Option(metavar="K=V,V", help="A group for each combination.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("--jobs", help="Runs at once. Default: one for each core.")
    ] = None,
    cluster: Cluster = "",
    device: Device = "auto",
) -> None:
    """Train a model into a new folder, or resume the runs that are there."""
    chosen = by_name(values), seed, seeds, read_grid(grid or ())
    sweep = Sweep(model, output.expanduser(), data or (), *chosen, device)
    follow(with_preset(preset, sweep, cluster, count), "training")
    print(*sweep.runs(), sep="\n")


def runs(
    folders: Annotated[list[Path] | None, typer.Argument(help="Default: the app's own.")] = None,
    as_json: Json = False,
) -> None:
    """List the runs under some folders, with how far each has come."""
    print_table(listing(find_groups(folders) if folders else groups_under(runs_folder())), as_json)


def compare(
    folders: Annotated[list[Path], typer.Argument(help="Runs, groups or grids.")],
    data: Annotated[str | None, typer.Option(help="Default: what training validated on.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="Repeat it to choose columns.")] = None,
    output: Annotated[
        list[Path] | None, typer.Option("-o", "--output", help="The table as .tex, .csv or .pdf.")
    ] = None,
    curves: Annotated[Path | None, typer.Option(help="A figure of the learning curves.")] = None,
    values: Values = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Set groups of runs side by side: means over their seeds, with 95% intervals."""
    report = follow(comparing(folders, data, metric or (), by_name(values), device), "comparing")
    assert report
    (title, scores), *plots = report.results.items()
    print(json.dumps(report.metrics) if as_json else scores.text())
    if output or curves:
        for path in output or ():
            export(Figure({title: scores}), path)
        if curves:
            export(Figure(dict(plots)), curves)


def experiment(
    name: Annotated[str, typer.Argument(help="Without one, they are listed.")] = "",
    quick: Annotated[bool, typer.Option("--quick", help="A small version, to try it out.")] = False,
    recorded: Annotated[bool, typer.Option("--recorded", help="Show the shipped result.")] = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FOLDER", help="For data and figures.")
    ] = None,
    cluster: Cluster = "",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """List the lectures' experiments, or run one."""
    if not name:
        rows = tuple((e.id, lab.id, e.title) for lab in catalog.labs() for e in lab.experiments)
        print_table(Table(tuple(map(Column, ("id", "lab", "title"))), rows), as_json)
        return
    folder = output and output.expanduser()
    report = follow(experimenting(name, quick, folder, cluster, device, recorded=recorded), name)
    print_report(report, as_json)
    if report and folder:
        for title, result in report.results.items():
            export(Figure({title: result}), path := folder / f"{file_stem(title)}.pdf")
            mark_written(path)
