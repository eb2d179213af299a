"""The one reader of CSV and TSV files, as spreadsheets really save them.

The header is found by its column names, which also tells the separator and where any title lines
end. Letter case, spaces and punctuation in those names do not matter.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from groundtree.engine.corpora.text import read_text
from groundtree.engine.errors import InputError, quote

Columns = Mapping[str, Sequence[str]]  # each column's name, with other names that it may go by

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30


def plain_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


@dataclass(frozen=True)
class SheetRow:
    place: str  # "file:line"
    cells: dict[str, str]  # stripped, by the names asked for; other columns by their own headings

    def text(self, column: str) -> str:
        """A cell that must not be empty."""
        if not self.cells[column]:
            raise InputError(f"{self.place}: the {column} is empty")
        return self.cells[column]

    def name(self, column: str) -> str:
        """A cell that is to be matched with others, however each was typed."""
        return plain_name(self.text(column))

    def number(self, column: str) -> float:
        """With a decimal point or a decimal comma, and perhaps in per cent."""
        cell = self.name(column)
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
            raise InputError(
                f"{self.place}: the comma in the {column} {quote(cell)} could mark thousands or "
                "decimals; write it without a thousands separator, or with a decimal point"
            )
        try:
            value = float(cell.replace(",", ".").replace("−", "-").removesuffix("%"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(
                f"{self.place}: the {column} {quote(self.cells[column])} is not a number"
            )
        return value / 100 if cell.endswith("%") else value


def _heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _named(headings: list[str], columns: Columns) -> list[str]:
    """The headings, with those of known columns replaced by their names."""
    plain, names = list(map(_heading, headings)), [heading.strip() for heading in headings]
    for name, others in columns.items():
        found = next((key for key in map(_heading, (name, *others)) if key in plain), None)
        names = [name if key == found else old for key, old in zip(plain, names, strict=True)]
    return names


def _header(lines: list[str], source: str, required: Columns) -> tuple[int, str]:
    """The header's index among the lines, and the separator."""
    found = [
        (-len(required.keys() & set(_named(cells, required))), index, -len(cells), separator)
        for index, line in enumerate(lines)
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
    ]
    _, index, _, separator = min(found)
    cells = next(csv.reader([lines[index][:10_000]], delimiter=separator, skipinitialspace=True))
    if missing := [name for name in required if name not in _named(cells, required)]:
        raise InputError(
            f"{source}:{index + 1}: no column is called {' or '.join(missing)}; "
            f"the header must name {', '.join(required)}"
        )
    return index, separator


def unquoted(cell: str) -> str:
    """A spreadsheet puts quotes round a whole cell that holds a quote or a comma."""
    is_quoted = cell[:1] == '"' and re.fullmatch(r'"(?=.*[",].)(?:[^"]|"")*+"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def has_header(text: str, required: Columns) -> bool:
    try:
        _header(text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES], "", required)
    except InputError:
        return False
    return True


def parse_sheet(
    text: str,
    source: str,
    required: Columns,
    optional: Columns | None = None,
    *,
    bare_quotes: bool = False,
) -> Iterator[SheetRow]:
    """The rows under the header, without empty ones. An absent optional column reads as empty.

    With `bare_quotes`, a quotation mark between tabs may be plain text, as in many corpora.
    """
    lines = text.split("\n", _MOST_TITLE_LINES)
    start, separator = _header(lines[:_MOST_TITLE_LINES], source, required)
    body = io.StringIO("\n".join(lines[start:]))
    is_bare = bare_quotes and separator == "\t" and '"' not in lines[start]
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    reader = csv.reader(
        body, delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting
    )
    columns, line, count = {**required, **(optional or {})}, start + 1, 0
    try:
        headings = [heading.strip() for heading in next(reader)]
        names = _named(headings, columns)
        if twice := [name for name in columns if names.count(name) > 1]:
            raise InputError(f"{source}:{line}: two columns are called {twice[0]}")
        for at, name in enumerate(names):  # other columns may share a heading, and all are kept
            names[at] = name + "_" * (headings[:at].count(name) if name else 0)
        width = max(index for index, name in enumerate(names) if name) + 1
        least = max(map(names.index, required)) + 1
        blank, line = dict.fromkeys([*columns, *names], ""), start + reader.line_num + 1
        for row in reader:
            cells = [(unquoted(cell) if is_bare else cell).strip() for cell in row]
            if any(cells) and cells != headings:  # joined files repeat their header
                if len(cells) < least or any(cells[width:]):
                    raise InputError(
                        f"{source}:{line}: {len(cells)} cells where the header has {width}"
                        + f"; put quotes round text that holds {separator!r}" * (len(cells) > width)
                    )
                count += 1
                yield SheetRow(f"{source}:{line}", blank | dict(zip(names, cells, strict=False)))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}:{line}: a quotation mark is out of place ({error})") from None
    if not count:
        raise InputError(f"{source}:{start + 1}: there are no rows under the header")


def read_sheet(
    path: Path, required: Columns, optional: Columns | None = None
) -> Iterator[SheetRow]:
    return parse_sheet(read_text(path), str(path), required, optional)
