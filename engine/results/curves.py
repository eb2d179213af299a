"""Named series over one pair of axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from groundtree.engine.results.base import Column, Result, Table


@dataclass(frozen=True)
class Series:
    name: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    style: int  # a number for its colour and dashes, to be kept the same from plot to plot


@dataclass(frozen=True)
class Curves(Result):
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    mark: float | None = None  # the x that is on show elsewhere

    def table(self) -> Table:
        columns = Column("series"), Column(self.x_label, "number"), Column(self.y_label, "number")
        rows = ((s.name, x, y) for s in self.series for x, y in zip(s.x, s.y, strict=True))
        return Table(columns, tuple(rows))


def learning_curves(
    history: Sequence[Mapping[str, float]], mark: int | None = None
) -> dict[str, Curves]:
    """A plot for each metric of a run, with `name` and `dev_name` on the same axes."""
    plots: dict[str, list[Series]] = {}
    for name in dict.fromkeys(name for row in history for name in row):
        if name not in ("step", "seconds"):
            x, y = zip(*((row["step"], row[name]) for row in history if name in row), strict=True)
            part, style = ("dev", 1) if name.startswith("dev_") else ("train", 0)
            plots.setdefault(name.removeprefix("dev_"), []).append(Series(part, x, y, style))
    return {
        name: Curves("step", name.replace("f1", "F1").replace("_", " "), tuple(series), mark)
        for name, series in plots.items()
    }
