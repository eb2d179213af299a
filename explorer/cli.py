"""The `groundtree` command. Each subcommand imports only what it needs."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from groundtree.engine import catalog, jobs, verbs, workspace
from groundtree.engine.corpora.datasets import data_folder
from groundtree.engine.errors import InputError, describe, is_foreseen, quote
from groundtree.engine.events import Event, Inspected, Note, Report
from groundtree.engine.experiments import experimenting, file_stem
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Result, Table
from groundtree.engine.runs.comparing import comparing
from groundtree.engine.runs.folder import Run
from groundtree.engine.runs.groups import find_groups, groups_under, listing, runs_folder
from groundtree.engine.runs.sweeps import Sweep, read_grid, sweeping
from groundtree.engine.settings import fields
from groundtree.engine.trees.files import scoring
from groundtree.explorer.terminal import follow, metrics_text, say

app = typer.Typer(
    add_completion=False,
    context_settings={"max_content_width": 100},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[str, typer.Argument(help="A shipped model's id, or a run folder.")]
Input = Annotated[str, typer.Argument(metavar="INPUT", help="One input, such as a sentence.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Values = Annotated[
    list[str] | None, typer.Option("--set", metavar="K=V", help="See `groundtree models MODEL`.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Seed = Annotated[int, typer.Option(help="Decides everything that is random.")]
Gold = Annotated[str, typer.Option(help="The right answer; for a parser, a tree in brackets.")]
Moves = Annotated[str, typer.Option(help="Take over: the first moves, such as 'NT(S) NT(VP)'.")]
Rank = Annotated[
    int, typer.Option(min=1, help="Show the model's second best, third best and so on.")
]
Compare = Annotated[str, typer.Option(metavar="MODEL", help="A second model to compare with.")]
Cluster = Annotated[str, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Snapshot = Annotated[int | None, typer.Option(help="Use the weights kept at this training step.")]


def _values(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--set takes NAME=VALUE, not {quote(pair)}")
    return dict(pair.split("=", 1) for pair in pairs or ())


def _print_json(content: object) -> None:
    print(json.dumps(content, ensure_ascii=False))


def _print_table(table: Table, as_json: bool) -> None:
    if as_json:
        names = [column.name for column in table.columns]
        _print_json([dict(zip(names, row, strict=True)) for row in table.rows])
    else:
        print(table.text())


def _print_report(report: Report | None, as_json: bool) -> None:
    assert report
    if as_json:
        _print_json(report.metrics)
    else:
        tables = (f"{title}\n{result.text()}" for title, result in report.results.items())
        print(report.headline, metrics_text(report.metrics), *tables, sep="\n\n")


def _named(model: str) -> str:
    if model in catalog.specs() and Run(Path(model)).exists:
        say(f"using the shipped {model}; write ./{model} for the folder of that name")
    return model


def _inspected(query: Query) -> Inspected:
    return next(jobs.inspection(query))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"groundtree {metadata.version('groundtree')}")
        raise typer.Exit


@app.callback()
def _help(
    version: Annotated[bool, typer.Option("--version", callback=_print_version)] = False,
) -> None:
    """Explore models that learn the structure of language and tie it to a world.

    `groundtree [FILE]` opens the app. None of the commands below needs a display.
    """


@app.command()
def models(model: Annotated[str, typer.Argument()] = "", as_json: Json = False) -> None:
    """List the models, or describe one with its views and settings."""
    spec = catalog.find(model)[0] if model else None
    listed = [entry for entry in verbs.models() if not spec or entry["id"] == spec.id]
    if as_json:
        _print_json(listed)
        return
    names = "id", "lab", "summary"
    rows = tuple(tuple(entry[name] for name in names) for entry in listed)
    print(Table(tuple(map(Column, names)), rows).text())
    if spec:
        print(f"\n{spec.citation}\n\nViews: {', '.join(view.name for view in spec.views)}")
        for heading, kind in (("option", spec.options), ("training setting", spec.settings)):
            rows = tuple((f.name, str(f.default), f.help) for f in fields(kind))
            print("\n" + Table(tuple(map(Column, (heading, "default", "meaning"))), rows).text())


@app.command()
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
    found = _inspected(
        Query(_named(model), text, gold, made, rank - 1, compare, snapshot, _values(values))
    )
    if as_json:
        _print_json({name: result.json() for name, result in found.results.items()})
        return
    print(found.summary)
    for view in catalog.find(model)[0].views:
        if view.printed and view.name in found.results:
            print(f"\n{view.title}\n{found.results[view.name].text()}")


@app.command()
def figure(
    model: Annotated[str, typer.Argument(help="A model's id, a run folder, or a workspace.")],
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
    dpi: Annotated[int, typer.Option(help="Resolution of a PNG.")] = 300,
    outline: Annotated[bool, typer.Option("--outline", help="Draw text as shapes.")] = False,
    gold: Gold = "",
    moves: Moves = "",
    rank: Rank = 1,
    compare: Compare = "",
    snapshot: Snapshot = None,
    values: Values = None,
) -> None:
    """Export views of one input, or a workspace's figure. Each file's suffix picks its format."""
    from groundtree.explorer.export import Figure
    from groundtree.explorer.export.files import FILMS, exporting, format_of

    suffixes = set(map(format_of, output))
    if text is None:
        if model in catalog.specs() or Path(model).is_dir():
            raise InputError(f"give {model} an INPUT; only a workspace needs none")
        if any((view, gold, moves, rank > 1, compare, snapshot, values, step is not None)):
            raise InputError("a workspace holds its own inputs, views and steps")
        composition = workspace.figure_of(workspace.read(Path(model).expanduser()))
        report = follow(workspace.composing(composition.panels), "composing")
        assert report
        drawn = Figure.composed(composition, report.results)
    else:
        made = tuple(moves.split())
        query = Query(_named(model), text, gold, made, rank - 1, compare, snapshot, _values(values))
        is_stepped = bool(step is not None or each_step or filmstrip or suffixes & set(FILMS))
        drawn = Figure(_panels(query, view or (), is_stepped), step)
    drawn = replace(drawn, each_step=each_step, filmstrip=filmstrip, dpi=dpi, outline=outline)
    for path in output:
        follow(
            exporting(replace(drawn, width=width or drawn.width), path.expanduser()), "exporting"
        )


def _panels(query: Query, names: Sequence[str], is_stepped: bool) -> dict[str, Result]:
    spec = catalog.find(query.model)[0]
    views, found = list(map(spec.view, names)), _inspected(query)
    suited = [name for name, result in found.results.items() if result.steps or not is_stepped]
    views = views or [spec.leading_view(suited)]
    for wanted in views:
        if wanted.name not in found.results:
            raise InputError(f"the view {wanted.name} needs {wanted.needs or 'a run of the model'}")
    return {wanted.title: found.results[wanted.name] for wanted in views}


@app.command()
def predict(
    model: Model,
    path: Annotated[str, typer.Argument(help="A file, a folder or a data set's name.")],
    values: Values = None,
    device: Device = "auto",
) -> None:
    """Print one output for each input: brackets for parsers, CSV otherwise."""
    follow(jobs.prediction(_named(model), path, _values(values), device), "predicting")


@app.command()
def sample(
    model: Model,
    count: Annotated[int, typer.Option("-n", "--count", help="How many to draw.")] = 10,
    seed: Seed = 0,
    values: Values = None,
) -> None:
    """Draw from a generative model: for a parser, sentences with their trees."""
    follow(jobs.sampling(_named(model), count, _values(values), seed), "sampling")


@app.command()
def evaluate(
    model: Model,
    data: Annotated[str | None, typer.Option(help="Default: the model's generated task.")] = None,
    seed: Seed = 0,
    values: Values = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score a model on a file, a folder or a named data set."""
    events = jobs.evaluation(_named(model), data, _values(values), seed, device)
    _print_report(follow(events, "evaluating"), as_json)


@app.command()
def score(
    gold: str,
    predicted: str,
    protocol: Annotated[str, typer.Option(help="evalb, induction or latent-tree.")] = "evalb",
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="K=V", help="max_length, count_root or skip_broken."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score the brackets of one tree file against another's."""
    events = scoring(gold, predicted, {"protocol": protocol} | _values(values))
    _print_report(follow(events, "scoring"), as_json)


@app.command()
def train(
    model: Model,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="RUN", help="The run's folder.")
    ],
    data: Annotated[list[str] | None, typer.Option(help="Repeat it to mix data sets.")] = None,
    values: Values = None,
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
    chosen = _values(values), seed, seeds, read_grid(grid or ())
    sweep = Sweep(model, output.expanduser(), data or (), *chosen, device)
    follow(sweeping(sweep, cluster, count), "training")
    print(*sweep.runs(), sep="\n")


@app.command()
def runs(
    folders: Annotated[list[Path] | None, typer.Argument(help="Default: the app's own.")] = None,
    as_json: Json = False,
) -> None:
    """List the runs under some folders, with how far each has come."""
    _print_table(listing(find_groups(folders) if folders else groups_under(runs_folder())), as_json)


@app.command()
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
    report = follow(comparing(folders, data, metric or (), _values(values), device), "comparing")
    assert report
    (title, scores), *plots = report.results.items()
    print(json.dumps(report.metrics) if as_json else scores.text())
    if output or curves:
        from groundtree.explorer.export import Figure, export

        for path in output or ():
            export(Figure({title: scores}), path)
        if curves:
            export(Figure(dict(plots)), curves)


@app.command()
def search(
    pattern: Annotated[str, typer.Argument(help="As in TGrep2 and Tregex, such as 'NP < PP'.")],
    path: Annotated[str, typer.Argument(help="A treebank: a file, a folder or a name.")],
) -> None:
    """Print the phrases of a treebank that match a tree pattern, as CSV."""

    def tell(event: Event) -> None:
        if isinstance(event, Note | Report):
            say(event.text if isinstance(event, Note) else event.headline)

    print(verbs.search(pattern, path, listener=tell).csv(), end="")


@app.command()
def data(
    name: Annotated[str, typer.Argument(help="Without one, they are listed.")] = "",
    as_json: Json = False,
) -> None:
    """List the public data sets with their licences, or download one from its publisher."""
    from groundtree.engine.corpora import downloads, published

    if name:
        follow(downloads.downloading(name), name)
    else:
        say(f"the data folder is {data_folder()}")
        _print_table(published.listing(), as_json)


@app.command()
def experiment(
    name: Annotated[str, typer.Argument(help="Without one, they are listed.")] = "",
    quick: Annotated[bool, typer.Option("--quick", help="A small version, to try it out.")] = False,
    recorded: Annotated[bool, typer.Option("--recorded", help="Show the shipped result.")] = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FOLDER", help="For data and figures.")
    ] = None,
    cluster: Cluster = "",
    as_json: Json = False,
) -> None:
    """List the lectures' experiments, or run one."""
    if not name:
        rows = tuple((e.id, lab.id, e.title) for lab in catalog.labs() for e in lab.experiments)
        _print_table(Table(tuple(map(Column, ("id", "lab", "title"))), rows), as_json)
        return
    folder = output and output.expanduser()
    report = follow(experimenting(name, quick, folder, cluster, recorded=recorded), name)
    _print_report(report, as_json)
    if report and folder:
        from groundtree.explorer.export import Figure, export

        for title, result in report.results.items():
            export(Figure({title: result}), folder / f"{file_stem(title)}.pdf")


def _is_command_line(arguments: list[str]) -> bool:
    """As opposed to nothing, or one thing to open in the app."""
    commands = {
        command.callback.__name__ for command in app.registered_commands if command.callback
    }
    if len(arguments) != 1:
        return bool(arguments)
    return arguments[0] in commands or arguments[0].startswith("-")


def run(arguments: list[str]) -> int:
    try:
        if _is_command_line(arguments):
            # Small recurrent networks get slower, not faster, on very many threads.
            os.environ.setdefault("OMP_NUM_THREADS", str(min(4, os.cpu_count() or 1)))
            return app(arguments, prog_name="groundtree", standalone_mode=False) or 0
        from groundtree.explorer.shell.launch import launch

        return launch(*arguments)
    except BrokenPipeError:  # as with `| head`
        return 0
    except typer.TyperException as error:
        message = error.format_message()
    except Exception as error:
        if not is_foreseen(error):
            raise
        message = describe(error)
    say("groundtree: " + " ".join(message.splitlines()))
    return 2


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    gc.freeze()  # or leaving would first search all of torch's objects for cycles
    sys.exit(status)
