"""Reading times beside surprisal: along a text, and as a fitted effect."""

from dataclasses import dataclass

from groundtree.engine.results.base import Column, Result, Table
from groundtree.engine.results.curves import Plot, Series


@dataclass(frozen=True)
class TimesAlongText(Result, tag="TimesAlongText"):
    """The x of each series is an index into `words`. A word without a value has no point."""

    words: tuple[str, ...]
    positions: tuple[int, ...]
    times: Series  # in milliseconds
    surprisals: tuple[Series, ...]
    caption: str = ""

    def table(self) -> Table:
        times = self.times
        values = {"reading time": (times.x, times.y)}
        if times.low:
            values |= {"low": (times.x, times.low), "high": (times.x, times.high)}
        values |= {f"{own.name} bits": (own.x, own.y) for own in self.surprisals}
        by_word = [dict(zip(x, y, strict=True)) for x, y in values.values()]
        rows = tuple(
            (position, word, *(own.get(at) for own in by_word))
            for at, (position, word) in enumerate(zip(self.positions, self.words, strict=True))
        )
        numbers = (Column(name, "number") for name in values)
        return Table((Column("position", "count"), Column("word"), *numbers), rows, self.caption)


class FittedLines(Plot, tag="FittedLines"):
    """A plot in which a series with a band is a fitted line, and one without is its data."""
