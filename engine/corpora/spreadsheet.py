"""The one reader of CSV and TSV files, as spreadsheets really save them.

The header is found by its column names, which also tells the separator and where any title lines
end. Letter case, spaces and punctuation in those names do not matter.
"""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Literal

from groundtree.engine.corpora.text import format_suffix, opening, read_text
from groundtree.engine.errors import InputError, quote

Columns = Mapping[str, Sequence[str]]  # each column's name, with other names that it may go by

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
MAX_COLUMNS, _MOST_TITLE_LINES = 1000, 30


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


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _named(headings: list[str], columns: Columns) -> list[str]:
    """The headings, with those of known columns replaced by their names."""
    plain, names = list(map(heading_key, headings)), [heading.strip() for heading in headings]
    for name, others in columns.items():
        found = next((key for key in map(heading_key, (name, *others)) if key in plain), None)
        names = [name if key == found else old for key, old in zip(plain, names, strict=True)]
    return names


def _header(text: str, required: Columns) -> tuple[list[str], int, str]:
    """Of the likeliest header: the columns that it lacks, its line from 0, and its separator."""
    found = [
        ([name for name in required if name not in names], index, -len(cells), separator)
        for index, line in enumerate(text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES])
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
        for names in [_named(cells, required)]
    ]
    missing, index, _, separator = min(found, key=lambda each: (len(each[0]), each[1:]))
    return missing, index, separator


def unquoted(cell: str) -> str:
    """A spreadsheet puts quotes round a whole cell that holds a quote or a comma."""
    is_quoted = cell[:1] == '"' and re.fullmatch(r'"(?=.*[",].)(?:[^"]|"")*+"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def has_header(text: str, required: Columns) -> bool:
    return not _header(text, required)[0]


def has_columns(path: Path, required: Columns) -> bool:
    """Whether it is a table with these columns. Spreadsheets call one with tabs a .txt file."""
    missing, index, separator = _header(text := opening(path), required)
    is_tabbed = separator == "\t" and "\t" in text.split("\n")[index].strip()
    return not missing and (is_tabbed or format_suffix(path) in SUFFIXES)


def is_table(path: Path, required: Columns) -> bool:
    """Whether it is meant as such a table, even if its header is wrong."""
    return format_suffix(path) in SUFFIXES or has_columns(path, required)


def _records(
    text: str, source: str, start: int, separator: str, is_bare: bool
) -> Iterator[tuple[str, list[str]]]:
    """The place and the stripped cells of each row that is not empty, from line `start` on."""
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    lines = (found[0] for found in re.finditer(r".*\n?", text))  # not a copy of the whole text
    body, line = islice(lines, start, None), start + 1
    reader = csv.reader(
        body, delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting
    )
    try:
        for row in reader:
            if any(cells := [(unquoted(cell) if is_bare else cell).strip() for cell in row]):
                yield f"{source}:{line}", cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        too_long = f"a cell has over {csv.field_size_limit():,} characters, or " * (
            "limit" in str(error)
        )
        raise InputError(f"{source}:{line}: {too_long}a quotation mark is out of place") from None


def _row(
    place: str, cells: list[str], names: Sequence[str], least: int, separator: str
) -> SheetRow:
    if len(cells) < least or any(cells[len(names) :]):
        raise InputError(
            f"{place}: {len(cells)} cells where the table has {len(names)}"
            + f"; put quotes round text that holds {separator!r}" * (len(cells) > len(names))
        )
    return SheetRow(place, dict(zip(names, chain(cells, repeat("")), strict=False)))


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
    missing, start, separator = _header(text, required)
    header = f"{source}:{start + 1}"
    if missing:
        raise InputError(
            f"{header}: no column is called {' or '.join(missing)}; "
            f"the header must name {', '.join(required)}"
        )
    is_bare = bare_quotes and separator == "\t" and '"' not in text.split("\n", start + 1)[start]
    records = _records(text, source, start, separator, is_bare)
    _, headings = next(records)
    width = max(index for index, heading in enumerate(headings) if heading) + 1
    if width > MAX_COLUMNS:
        raise InputError(f"{header}: {width:,} columns are more than the {MAX_COLUMNS:,} allowed")
    columns, headings = {**required, **(optional or {})}, headings[:width]
    names = _named(headings, columns)
    if twice := [name for name in columns if names.count(name) > 1]:
        raise InputError(f"{header}: two columns are called {twice[0]}")
    for at, name in enumerate(names):  # other columns may share a heading, and all are kept
        names[at] = name + "_" * (headings[:at].count(name) if name else 0)
    least, blank, row = max(map(names.index, required)) + 1, dict.fromkeys(columns, ""), None
    for place, cells in records:
        if cells[:width] != headings:  # joined files repeat their header
            row = _row(place, cells, names, least, separator)
            yield SheetRow(place, blank | row.cells)
    if not row:
        raise InputError(f"{header}: there are no rows under the header")


def parse_headless(
    text: str, source: str, names: Sequence[str], first: re.Match[str]
) -> Iterator[SheetRow]:
    """A table without a header. `first` matches its first good row, with the separator as group 1.

    Lines above that which have as many cells are faulty rows, and the others are titles.
    """
    above, separator = text[: first.start()].split("\n"), first[1]
    last_cells = ("".join(line.split(separator)[len(names) - 1 :]).strip(' "') for line in above)
    start = next((at for at, cell in enumerate(last_cells) if cell), len(above) - 1)
    is_bare = separator == "\t" and not first[0].startswith('"')
    for place, cells in _records(text, source, start, separator, is_bare):
        yield _row(place, cells, names, len(names), separator)


def read_sheet(
    path: Path, required: Columns, optional: Columns | None = None
) -> Iterator[SheetRow]:
    return parse_sheet(read_text(path), str(path), required, optional)
