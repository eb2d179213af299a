"""What `predict`, `evaluate` and `score` return: a list and a dictionary that also give records."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from groundtree.engine.corpora.python_values import Frame, is_bracketed, text_of
from groundtree.engine.corpora.treebank import parse_typed
from groundtree.engine.events import Output, Report
from groundtree.engine.results import Cell, Column, Table
from groundtree.engine.results.base import Record

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?")  # 007 is a name
_TEXTS = "word", "sentence", "text", "input", "read_as", "unknown", "tree", "cue"  # even "1984"
_RENAMED = "input_"  # before a given column's name, if the output has one of that name


def _key(heading: str) -> str:
    return heading.strip().casefold().removeprefix(_RENAMED)


def _as_given(cells: Sequence[Cell], given: Iterable[Any]) -> list[Any] | None:
    """Return the values of the data frame's column that these cells repeat, if they do."""
    values = {text_of(value).strip(): value for value in given} | {"": None}
    texts = [cell for cell in cells if isinstance(cell, str) and cell in values]
    return [values[text] for text in texts] if len(texts) == len(cells) else None


def _as_numbers(cells: Sequence[Cell]) -> list[Any] | None:
    """Return the numbers of a column that a file held as text, if it holds nothing else."""
    numbers = dict[Cell, Cell]()
    for cell in set(cells):
        if cell and isinstance(cell, str):
            if found := _NUMBER.fullmatch(cell):
                numbers[cell] = float(cell) if found[1] or found[2] else int(cell)
            elif cell != "NA":  # as R writes no value
                return None
    if not numbers:
        return None
    return [numbers.get(cell) if isinstance(cell, str) else cell for cell in cells]


def _table_of_lines(lines: list[str]) -> Table:
    if not all(map(is_bracketed, lines)):
        return Table((Column("output"),), tuple((line,) for line in lines))
    words = (parse_typed(line, "the output")[0].plain_words for line in lines)
    rows = zip(map(" ".join, words), lines, strict=True)
    return Table((Column("sentence"), Column("tree")), tuple(rows))


class Predictions(list[str]):
    """The lines that the command prints."""

    def __init__(self, outputs: Sequence[Output], given: Frame | None = None) -> None:
        super().__init__(line for output in outputs for line in output.lines)
        self._outputs, self._given = outputs, given or Frame([], [])

    def _typed(self, name: str, cells: Sequence[Cell]) -> Sequence[Any]:
        for at, heading in enumerate(self._given.headings):
            given = (row[at] for row in self._given.rows)
            if _key(heading) == _key(name) and (values := _as_given(cells, given)):
                return values
        return cells if _key(name) in _TEXTS else _as_numbers(cells) or cells

    def records(self) -> list[Record]:
        """Return a dictionary for each row, as `pandas.DataFrame` takes them."""
        tables = [output.table or _table_of_lines(output.lines) for output in self._outputs]
        if not (rows := [row for table in tables for row in table.rows]):
            return []
        columns = zip(tables[0].columns, zip(*rows, strict=True), strict=True)
        typed = (self._typed(column.name, cells) for column, cells in columns)
        return Table(tables[0].columns, tuple(zip(*typed, strict=True))).records()


class Scores(dict[str, Any]):
    """Metrics by name. `results` are the tables and plots that the command prints under them."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.metrics)
        self.headline, self.results = report.headline, report.results

    def records(self) -> list[Record]:
        return [dict(self)]
