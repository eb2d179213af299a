"""What long jobs yield as they go. All are plain data, so they can cross between processes."""

from collections.abc import Callable, Container, Generator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from groundtree.engine.results import Choices, Column, Result, Row, Table
from groundtree.engine.results.base import Record, Results, show_size
from groundtree.engine.results.composite import own_part

Metrics = dict[str, float | int | str | None]


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    text: str = ""
    unit: str = ""  # of the two numbers, unless they count items

    @property
    def count(self) -> str:
        return f"{self.done:,} of {self.total:,} {self.unit}".rstrip() if self.total else ""


@dataclass(frozen=True)
class Note:
    """A message that the user should see, such as that input was left out."""

    text: str


@dataclass(frozen=True)
class SheetPreview:
    """The first rows of a table, and the part that each column was given."""

    path: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    roles: tuple[tuple[str, str], ...]  # each role that the reader knows, with its heading or ""
    sheet: str = ""  # of a workbook
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class DataRead(Note):
    """A note on how a file was read: its size, the reader's choices, and what was left out."""

    has_omissions: bool = False
    preview: SheetPreview | None = None


@dataclass(frozen=True)
class Output:
    """Lines of predictions, in the order of the inputs."""

    lines: list[str]
    table: Table | None = field(default=None, repr=False, compare=False)  # if they are CSV

    @staticmethod
    def csv(columns: tuple[Column, ...], rows: tuple[Row, ...], *, heading: bool) -> Output:
        table = Table(columns, rows)
        return Output(table.csv().splitlines()[not heading :], table)


SURE = 2 / 3  # the probability at which an answer is twice as likely as all others together
Status = Literal["right", "wrong", "unsure", "plain"]


@dataclass(frozen=True)
class Verdict:
    """A model's answer in a few words, and how it stands."""

    text: str
    status: Status
    detail: str = ""  # such as its probability, or the right answer

    @staticmethod
    def of(
        text: str, is_right: bool | None = None, right: str = "", probability: float | None = None
    ) -> Verdict:
        """Judge an answer, by the right one if that is known, and by the model's probability.

        A right answer that is little more than a guess counts as unsure.
        """
        status: Status = "plain" if is_right is None else "right" if is_right else "wrong"
        facts = [f"should be {right}"] if status == "wrong" and right else []
        if probability is not None:
            facts.append(f"p = {probability:.2f}")
            if probability < SURE and status != "wrong":
                status, facts = "unsure", ["right, but only just", *facts] if is_right else facts
        return Verdict(text, status, " · ".join(facts))


@dataclass(frozen=True)
class Helpful:
    """Views that do not depend on the input, sent before it is refused."""

    results: dict[str, Result]  # by the names of the model's views


@dataclass(frozen=True)
class Inspected:
    """The results of running a model on one input."""

    results: dict[str, Result]  # by the names of the model's views
    summary: str
    text: str  # the input alone, without any gold answer that came with it
    gold: str = ""  # that answer
    answer: str = ""  # the model's own, in the same notation
    opens_at: int | None = None  # on the timeline; its end if not given
    later: dict[str, Callable[[], Result]] = field(default_factory=dict)  # results slow to make
    verdict: Verdict | None = None
    rival_verdict: Verdict | None = None  # of the model compared with
    # With a rival, each view shows both models' results side by side, with these exceptions.
    joint: tuple[str, ...] = ()  # views that hold the rival already, or are alike for all models
    counterparts: dict[str, str] = field(default_factory=dict)  # a view's name in another model

    @property
    def choices(self) -> Choices | None:
        """Return the first model's moves, if the user can take over."""
        return next(
            (r for r in map(own_part, self.results.values()) if isinstance(r, Choices)), None
        )

    def having(self, names: Container[str] | None = None) -> Inspected:
        """Return plain data with the named slow results computed, or with all of them."""
        made = {name: make() for name, make in self.later.items() if names is None or name in names}
        return replace(self, results=self.results | made, later={})


@dataclass(frozen=True)
class Learned:
    """A run's history so far, and the steps at which its weights were kept."""

    history: list[dict[str, float]]
    snapshots: list[int]


@dataclass(frozen=True)
class Listed:
    """More items of a data set, each with the input that inspects it.

    With other columns than before, the listing starts again from its first item.
    """

    columns: tuple[Column, ...]
    rows: list[Row]
    inputs: list[str]
    worst_first: int | None = None  # the column whose lowest values are the worst items
    is_falling: bool = False  # whether that column's highest values come first instead


@dataclass(frozen=True)
class Scored:
    """New rows for items listed earlier, by their position in the listing."""

    rows: dict[int, Row]


@dataclass(frozen=True)
class Report:
    """Totals over the items scored so far. The last report of a job is the final one."""

    metrics: Metrics
    headline: str
    results: dict[str, Result] = field(default_factory=dict)

    def records(self) -> list[Record]:
        """Return the metrics as the one row of a table."""
        return [dict(self.metrics)]

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return Results(self.results, self.headline)._repr_mimebundle_()


@dataclass(frozen=True)
class Devices:
    """The devices that work, best first and with their display names, and why others do not."""

    names: dict[str, str]
    problems: list[str]


@dataclass(frozen=True)
class ModelFacts:
    """A pretrained model, as its folder or Hugging Face describes it."""

    name: str
    architecture: str  # the name of its class, if that is stated
    files: dict[str, int]  # those that are needed, with their sizes in bytes
    licence: str = ""
    folder: str = ""  # if it is on this computer

    @property
    def size(self) -> int:
        return sum(self.files.values())

    @property
    def brief(self) -> str:
        facts = show_size(self.size), self.architecture, self.licence and f"licence {self.licence}"
        return ", ".join(filter(None, facts))


Event = (
    Progress | Note | Output | Inspected | Helpful | Learned | Listed | Scored | Report | Devices
) | ModelFacts


def run_to_end[Value](job: Generator[Any, None, Value]) -> Value:
    """Run a job without listening to its events, and return its value."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            value: Value = end.value
            return value
