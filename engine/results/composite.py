"""Results made of other results: one for each step of a timeline, or several side by side."""

from dataclasses import dataclass, replace
from typing import Any

from groundtree.engine.errors import InputError
from groundtree.engine.results.base import Column, Result, Table
from groundtree.engine.results.frames import Excerpt, Frames

_MOST_STEPS_IN_TABLE = 5000


@dataclass(frozen=True, eq=False)
class Film(Result, tag="Film"):
    """A result for each step. As text, JSON or LaTeX, a film is its last frame."""

    frames: tuple[Result, ...] | Frames
    typical: int | None = None  # a step whose frame needs much room; larger ones are shrunk to it
    narration: tuple[str, ...] = ()  # for each step, unless the frames give their own
    is_cumulative: bool = False  # whether the last frame sums the others up, and is all of the CSV

    @property
    def steps(self) -> int:
        return len(self.frames) - 1

    def frame(self, step: int) -> Result:
        return self.frames[step]

    def narrate(self, step: int) -> str:
        if self.narration:
            return self.narration[step]
        return self.frames.narrate(step) if isinstance(self.frames, Frames) else ""

    def abridged(self, step: int | None) -> Film:
        """Return the film whole or, if it is too long for a table, with what this step needs."""
        if self.steps <= _MOST_STEPS_IN_TABLE:
            return self
        kept = sorted({at for at in (step, self.typical, self.steps) if at is not None})
        excerpt = Excerpt(
            {at: self.frame(at) for at in kept}, {at: self.narrate(at) for at in kept}
        )
        return replace(self, frames=excerpt, narration=())

    def table(self) -> Table:
        last = self.frame(self.steps).table()
        if self.is_cumulative:
            return last
        if self.steps > _MOST_STEPS_IN_TABLE:
            raise InputError(
                f"a CSV file holds at most {_MOST_STEPS_IN_TABLE:,} steps, and this timeline has "
                f"{self.steps:,}; shorten the input, or use `groundtree predict`"
            )
        steps = range(self.steps + 1)
        rows = tuple((step, *row) for step in steps for row in self.frame(step).table().rows)
        return Table((Column("step", "count"), *last.columns), rows)

    def text(self) -> str:
        return self.frame(self.steps).text()

    def latex(self) -> str:
        return self.frame(self.steps).latex()

    def json(self) -> dict[str, Any]:
        return self.frame(self.steps).json() | {"step": self.steps}


@dataclass(frozen=True, eq=False)
class SideBySide(Result, tag="SideBySide"):
    """Results by their titles, on one timeline. A shorter one stays at its last step."""

    parts: dict[str, Result]
    caption: str = ""
    wraps: bool = False  # into several rows, rather than shrink them much
    rival: str = ""  # the title of a second model's part, in which the user cannot take over

    @property
    def steps(self) -> int:
        return max((part.steps for part in self.parts.values()), default=0)

    def narrate(self, step: int) -> str:
        """Describe the step by the first part that lasts so long, which is named if it must be."""
        for index, (title, part) in enumerate(self.parts.items()):
            if step <= part.steps:
                said = part.narrate(step)
                return f"{title}: {said}" if said and (index or title == self.rival) else said
        return ""

    def table(self) -> Table:
        """Return the parts' rows one after another, under the columns that any of them has."""
        columns, rows = dict[tuple[str, int], Column](), []
        for title, part in self.parts.items():
            table = part.table()
            names = [column.name for column in table.columns]
            keys = [(name, names[:at].count(name)) for at, name in enumerate(names)]
            columns |= zip(keys, table.columns, strict=True)
            rows += [(title, dict(zip(keys, row, strict=True))) for row in table.rows]
        source = Column("model" if ("source", 0) in columns else "source")
        filled = tuple((title, *map(cells.get, columns)) for title, cells in rows)
        return Table((source, *columns.values()), filled)

    def brackets(self) -> str:
        return "".join(part.brackets() for part in self.parts.values() if self.rival)

    def latex(self) -> str:
        """Return one table or, for two models' trees, the source of each."""
        if self.brackets():
            return "\\quad\n".join(part.latex() for part in self.parts.values())
        return super().latex()

    def text(self) -> str:
        return "\n\n".join(f"{title}\n{part.text()}" for title, part in self.parts.items())

    def json(self) -> dict[str, Any]:
        parts = {title: part.json() for title, part in self.parts.items()}
        return {"type": self.type_tag, "parts": parts, "caption": self.caption}


def own_part(result: Result) -> Result | None:
    """Return the result without the rival's, which is set beside it in a comparison."""
    if not (isinstance(result, SideBySide) and result.rival):
        return result
    return next((part for title, part in result.parts.items() if title != result.rival), None)


@dataclass(frozen=True, eq=False)
class FilmsSideBySide(Frames, tag="FilmsSideBySide"):
    """The frames of films of one length, by the films' titles."""

    films: dict[str, Film]

    def __len__(self) -> int:
        return len(next(iter(self.films.values())).frames)

    def __getitem__(self, step: int) -> SideBySide:
        return SideBySide({title: film.frame(step) for title, film in self.films.items()})
