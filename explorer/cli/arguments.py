"""Define arguments that several commands take."""

from typing import Annotated

import typer

from groundtree.engine.errors import InputError, quote

Model = Annotated[
    str, typer.Argument(help="A shipped model's id, hf:NAME, or a run's or model's folder.")
]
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


def by_name(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--set takes NAME=VALUE, not {quote(pair)}")
    return dict(pair.split("=", 1) for pair in pairs or ())
