"""A table with the picture that its numbers come from."""

from dataclasses import dataclass

from groundtree.engine.results.base import Result, Table


@dataclass(frozen=True, eq=False)
class Explained(Result, tag="Explained"):
    """As text, CSV or LaTeX it is the table alone. The timeline is the picture's."""

    summary: Table
    picture: Result

    @property
    def steps(self) -> int:
        return self.picture.steps

    def narrate(self, step: int) -> str:
        return self.picture.narrate(step)

    def table(self) -> Table:
        return self.summary
