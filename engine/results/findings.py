"""Read scores from an experiment's results, and put them in one chart and one sentence.

Whatever reads a part that is absent raises `LookupError`. A result from a quick run or an earlier
release may lack one, and is then shown without a finding.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from groundtree.engine.results.base import Result, Table
from groundtree.engine.results.curves import Plot, Series
from groundtree.engine.results.dots import Dots

WILSON = "Lines are 95% Wilson intervals."


class Finding(NamedTuple):
    sentence: str
    title: str  # of the chart; that of a recorded result, if the chart is that result
    chart: Plot


def wilson(rate: float, n: int) -> tuple[float, float]:
    """Return the ends of a proportion's 95% interval."""
    z = 1.959964
    centre, denominator = rate + z * z / (2 * n), 1 + z * z / n
    half = z * (rate * (1 - rate) / n + z * z / (4 * n * n)) ** 0.5
    return max(0, (centre - half) / denominator), min(1, (centre + half) / denominator)


@dataclass(frozen=True)
class Score:
    """A number in the unit that it is shown in, with the ends of its interval if it has one."""

    name: str
    value: float
    ends: tuple[float, float] | None = None
    unit: str = ""
    decimals: int = 2

    def __str__(self) -> str:
        return f"{self.value:z,.{self.decimals}f}{self.unit}".replace("-", "−")

    @property
    def cited(self) -> str:
        return f"{self.name} ({self})"

    def called(self, name: str) -> Score:
        return replace(self, name=name)

    def within(self, margin: float) -> Score:
        return replace(self, ends=(self.value - margin, self.value + margin))

    def out_of(self, n: float) -> Score:
        """Return a percentage with the interval that this many trials give it."""
        low, high = wilson(self.value / 100, round(n))
        return replace(self, ends=(100 * low, 100 * high))

    def sign(self, other: Score) -> int:
        """Return 1 if higher and −1 if lower, or 0 if they overlap or would be written alike."""
        (low, high), (its_low, its_high) = (s.ends or (s.value, s.value) for s in (self, other))
        return 0 if str(self) == str(other) else (low > its_high) - (high < its_low)

    def word(self, other: Score, higher: str, lower: str, level: str) -> str:
        return (level, higher, lower)[self.sign(other)]

    def versus(self, other: Score, higher: str = "beats", lower: str = "trails") -> str:
        """Return a clause such as "a (9) beats b (7)"."""
        return (
            f"{self.cited} {self.word(other, higher, lower, 'cannot be told from')} {other.cited}"
        )


class Scores(dict[str, Score]):
    @property
    def highest(self) -> Score:
        return self.ranked[0]

    @property
    def lowest(self) -> Score:
        return self.ranked[-1]

    @property
    def ranked(self) -> list[Score]:
        return sorted(self.values(), key=lambda score: -score.value)

    @property
    def span(self) -> str:
        low, high = str(self.lowest), str(self.highest)
        return low if low == high else f"{low} to {high}"

    def only(self, *names: str) -> Scores:
        """Return those of the names that there are."""
        return Scores({name: self[name] for name in names if name in self})

    def without(self, *names: str) -> Scores:
        return self.only(*(name for name in self if name not in names))

    def containing(self, text: str) -> Scores:
        return self.only(*(name for name in self if text in name))

    def out_of(self, n: float | Scores) -> Scores:
        trials = {name: n[name].value if isinstance(n, Scores) else n for name in self}
        return Scores({name: score.out_of(trials[name]) for name, score in self.items()})

    def within(self, margins: float | Scores) -> Scores:
        half = {n: margins[n].value if isinstance(margins, Scores) else margins for n in self}
        return Scores({name: score.within(half[name]) for name, score in self.items()})


def part[Kind: Result](results: Mapping[str, Result], title: str, kind: type[Kind]) -> Kind:
    if not isinstance(result := results[title], kind):
        raise KeyError(title)
    return result


def count(metrics: Mapping[str, object], name: str = "n") -> int:
    if not isinstance(value := metrics[name], int) or value < 1:
        raise KeyError(name)
    return value


def column(table: Table, heading: str, decimals: int | None = None) -> Scores:
    """Return a column's numbers by the first cells of their rows, with rates in per cent."""
    at = {each.name: at for at, each in enumerate(table.columns)}[heading]
    scale, unit, usual = (100, "%", 1) if table.columns[at].kind == "rate" else (1, "", 2)
    return Scores(
        {
            str(row[0]): Score(
                str(row[0]), scale * cell, None, unit, usual if decimals is None else decimals
            )
            for row in table.rows
            if isinstance(cell := row[at], int | float)
        }
    )


def heights(plot: Plot, x: float | str, *, is_rate: bool = False, decimals: int = 0) -> Scores:
    """Return the series' scores at a place on the x axis. Rates become percentages."""
    place = {name: at for at, name in enumerate(plot.x_names)}[x] if isinstance(x, str) else x
    scale, unit = 100 if is_rate else 1, "%" if is_rate or plot.y_label.endswith("%") else ""
    scores = Scores()
    for series in (series for series in plot.series if place in series.x):
        at = series.x.index(place)
        ends = (scale * series.low[at], scale * series.high[at]) if series.low else None
        scores[series.name] = Score(series.name, scale * series.y[at], ends, unit, decimals)
    return scores


def chart(
    series: Mapping[str, Scores],
    category: str,
    measure: str,
    caption: str = "",
    kind: type[Plot] = Dots,
) -> Plot:
    """Return a plot over the names that the first series has."""
    names, made = tuple(next(iter(series.values()))), []
    for style, (name, scores) in enumerate(series.items()):
        if own := scores.only(*names):
            x, y = tuple(float(names.index(n)) for n in own), tuple(s.value for s in own.values())
            ends = [score.ends for score in own.values() if score.ends]
            low, high = zip(*ends, strict=True) if len(ends) == len(own) else ((), ())
            made.append(Series(name, x, y, style, low, high))
    return kind(category, measure, tuple(made), caption=caption.strip(), x_names=names)


def listed(*parts: str) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
