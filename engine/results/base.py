"""What all results share: their own text formats, with the user's text kept as text."""

import csv
import io
import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from groundtree.engine.results.style import rewritten
from groundtree.engine.results.tags import Tagged

Cell = str | int | float | None
Row = tuple[Cell, ...]
Record = dict[str, Any]

_FORMULA = re.compile(r"\s*[=+@-]+\s*[^\s=+@-]")
_SIGNED = re.compile(r"[-+](\d+[.,]?\d*|\.\d+)")
_TEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"−": "$-$", "≤": r"$\leq$", "₂": "$_2$", "±": r"$\pm$", "\u00a0": "~"}
)


def tex(text: str) -> str:
    # At the start of a table row, a bare * would be read as part of the line break before it.
    return re.sub(r"^\*", "{*}", text.translate(_TEX))


def show_number(value: float, decimals: int | None = None) -> str:
    usual = 3 if abs(value) <= 1 else 2
    style = ".1e" if 0 < abs(value) < 0.001 else f".{usual if decimals is None else decimals}f"
    return format(value, style).replace("e-0", "e-").replace("-", "−")


def show_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def show_size(size: int) -> str:
    """Format bytes in powers of a thousand, as Hugging Face does."""
    if size >= 10**9:
        return f"{size / 10**9:.1f} GB"
    return f"{size / 10**6:.0f} MB" if size >= 10**7 else f"{size / 1000:,.0f} kB"


def decimals_for(cells: Iterable[Cell]) -> int:
    """Return the number of decimals for values that are shown together."""
    sizes = [abs(cell) for cell in cells if cell and not isinstance(cell, str) and cell == cell]
    return 3 if max(sizes, default=0) <= 1 or min(sizes) < 0.1 else 2


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["text", "count", "number", "rate"] = "text"

    @staticmethod
    def rates(*names: str) -> tuple[Column, ...]:
        return tuple(Column(name, "rate") for name in names)

    def show(self, value: Cell, decimals: int | None = None) -> str:
        """Format a cell for people: a rate in per cent, and an undefined value as nothing."""
        if value is None or isinstance(value, str):
            return value or ""
        if self.kind == "rate":
            return f"{100 * value:.1f}"
        if self.kind == "count":
            return f"{value:,}"
        return show_number(value, decimals)

    def show_all(self, cells: Sequence[Cell]) -> list[str]:
        """Format cells with the same decimals, less any that are all zero in large numbers."""
        if self.kind != "number":
            return list(map(self.show, cells))
        numbers = [cell for cell in cells if isinstance(cell, int | float) and cell == cell]
        decimals, is_large = decimals_for(numbers), any(abs(number) > 100 for number in numbers)
        while is_large and decimals and all(round(x, decimals - 1) == x for x in numbers):
            decimals -= 1
        return [self.show(cell, decimals) for cell in cells]

    @property
    def heading(self) -> str:
        return f"{self.name} %" if self.kind == "rate" else self.name


def _inert(cell: Cell) -> Cell:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _recorded(cell: Any) -> Any:
    """Return Python's own number in place of NumPy's, and None for an empty or undefined cell."""
    if cell == "" or cell != cell:
        return None
    return cell.item() if hasattr(cell, "item") else cell


class Result(Tagged, ABC):
    @abstractmethod
    def table(self) -> Table:
        """Return the numbers behind the picture, one observation a row."""

    @property
    def steps(self) -> int:
        """Return the last position of the timeline, or 0 if the result does not change with it."""
        return 0

    def narrate(self, step: int) -> str:
        """Describe what happened on the way to this position of the timeline."""
        return ""

    def brackets(self) -> str:
        """Return Penn Treebank notation, or nothing if the result holds no tree."""
        return ""

    def records(self) -> list[Record]:
        """Return a dictionary for each row of the table, as `pandas.DataFrame` takes them."""
        table, names = self.table(), list[str]()
        for name in (column.name for column in table.columns):
            while name in names:
                name += "_"
            names.append(name)
        return [dict(zip(names, map(_recorded, row), strict=True)) for row in table.rows]

    def csv(self) -> str:
        table, text = self.table(), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(column.name for column in table.columns)
        writer.writerows(map(_inert, row) for row in table.rows)
        return text.getvalue()

    def latex(self) -> str:
        """Return a booktabs table."""
        table = self.table()
        alignment = "".join("l" if column.kind == "text" else "r" for column in table.columns)
        cells = ((tex(rewritten(cell)) for cell in row) for row in table.shown())
        heading, *rows = (" & ".join(row) + r" \\" for row in cells)
        lines = [r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"]
        return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *lines, "\\end{tabular}\n"])

    def text(self) -> str:
        """Return plain text for a terminal."""
        table = self.table()
        rows = table.shown()
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join(
                cell.ljust(width) if column.kind == "text" else cell.rjust(width)
                for cell, width, column in zip(row, widths, table.columns, strict=True)
            ).rstrip()
            for row in rows
        )

    def json(self) -> dict[str, Any]:
        fields = msgspec.to_builtins(self, enc_hook=lambda array: array.tolist())
        return {"type": self.type_tag, **fields}

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return Results({"": self})._repr_mimebundle_()


class Results(dict[str, Result]):
    """Results by name, which a notebook shows as pictures."""

    def __init__(self, results: Mapping[str, Result], headline: str = "") -> None:
        super().__init__(results)
        self.headline = headline

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # The drawing code is found by name, so that only a notebook ever loads Qt.
        draw = pkgutil.resolve_name("groundtree.explorer.export.notebook:html_of")
        texts = (f"{name}\n{result.text()}".strip() for name, result in self.items())
        text = "\n\n".join(filter(None, [self.headline, *texts]))
        return {"text/html": draw(self, self.headline), "text/plain": text}


def narration(results: Iterable[Result], step: int) -> str:
    """Describe the step by the last result that can, as the later ones are more detailed."""
    said = [result.narrate(step) for result in results if step <= result.steps]
    return next(filter(None, reversed(said)), "")


@dataclass(frozen=True)
class Table(Result, tag="Table"):
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    caption: str = ""
    chosen: int | None = None  # if given, the rows are alternatives and this one is on show
    bars: int | None = None  # a column of rates to draw as bars as well

    def table(self) -> Table:
        return self

    def shown(self) -> list[list[str]]:
        """Return the headings, and then each row, as text."""
        columns = map(Column.show_all, self.columns, zip(*self.rows, strict=True), strict=False)
        body = map(list, zip(*columns, strict=True))
        return [[column.heading for column in self.columns], *body]
