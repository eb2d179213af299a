"""Results made of other results: one for each step of a timeline, or several side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from groundtree.engine.errors import InputError
from groundtree.engine.results.base import Column, Result, Table

_MOST_STEPS_IN_TABLE = 5000


@dataclass(frozen=True, eq=False)
class Film(Result):
    """Frames are made when they are looked at, in the window's process. So the functions must
    pickle, be quick, and import nothing slow. As text, JSON or LaTeX, a film is its last frame."""

    frame: Callable[[int], Result]
    length: int  # the last step
    typical: int | None = None  # a step whose frame needs much room; larger ones are shrunk to it
    narrator: Callable[[int], str] | None = None
    is_cumulative: bool = False  # whether the last frame sums the others up, and is all of the CSV

    @property
    def steps(self) -> int:
        return self.length

    def narrate(self, step: int) -> str:
        return self.narrator(step) if self.narrator else ""

    def table(self) -> Table:
        last = self.frame(self.length).table()
        if self.is_cumulative:
            return last
        if self.length > _MOST_STEPS_IN_TABLE:
            raise InputError(
                f"a CSV file holds at most {_MOST_STEPS_IN_TABLE:,} steps, and this timeline has "
                f"{self.length:,}; shorten the input, or use `groundtree predict`"
            )
        steps = range(self.length + 1)
        rows = tuple((step, *row) for step in steps for row in self.frame(step).table().rows)
        return Table((Column("step", "count"), *last.columns), rows)

    def text(self) -> str:
        return self.frame(self.length).text()

    def latex(self) -> str:
        return self.frame(self.length).latex()

    def json(self) -> dict[str, Any]:
        return self.frame(self.length).json() | {"step": self.length}


@dataclass(frozen=True, eq=False)
class SideBySide(Result):
    """Results of one kind, by their titles."""

    parts: dict[str, Result]
    caption: str = ""
    wraps: bool = False  # into several rows, rather than shrink them much

    def table(self) -> Table:
        tables = {title: part.table() for title, part in self.parts.items()}
        rows = tuple((title, *row) for title, table in tables.items() for row in table.rows)
        return Table((Column("source"), *next(iter(tables.values())).columns), rows)

    def text(self) -> str:
        return "\n\n".join(f"{title}\n{part.text()}" for title, part in self.parts.items())

    def json(self) -> dict[str, Any]:
        parts = {title: part.json() for title, part in self.parts.items()}
        return {"type": "SideBySide", "parts": parts, "caption": self.caption}
