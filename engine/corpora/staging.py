"""Hand a script's list or data frame to any reader, as a temporary file that no message names."""

import csv
import io
import re
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import accumulate
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any

from groundtree.engine.corpora.brackets import parse_brackets
from groundtree.engine.corpora.plain_text import refuse_other_data
from groundtree.engine.corpora.python_values import Frame, contents, is_bracketed, text_of
from groundtree.engine.corpora.treebank import holds_trees
from groundtree.engine.errors import InputError, MissingData, quote
from groundtree.engine.events import DataRead, Event

_FAILED_PARSE = "(())"
_LINE_NUMBERS = re.compile(r"\(line(s?) (\d+(?:, \d+)*)")  # as the log of reads gives them
_ASSIGNING = r'; assign (?:one|a column), as in "[^"]*{stem}[^"]*"'


@dataclass(frozen=True)
class Wanted:
    """What the model or the command makes of its data."""

    name: str = "the data"  # in messages
    has_lines: bool = False  # whether the line breaks within one input matter
    prefers_table: bool = False  # as its reader would search plain lines for a header and labels
    prefers_trees: bool = False  # to the other columns of a table
    needs_trees: bool = False
    allows_gaps: bool = False  # where a parser failed


@dataclass(frozen=True)
class Staged:
    name: str  # by which a reader finds the data
    title: str = ""  # what messages call it, if it is a temporary file
    starts: Sequence[int] = ()  # the line on which each row begins
    frame: Frame | None = field(default=None, repr=False)

    def _row_at(self, line: str) -> int:
        return bisect_right(self.starts, int(line))

    def _place(self, found: re.Match[str]) -> str:
        if not (row := self._row_at(found[1] or "0")):
            return self.title
        return f"row {row}" if self.title == Wanted.name else f"row {row} of {self.title}"

    def _renamed(self, value: Any) -> Any:
        path = Path(self.name)
        if isinstance(value, str) and path.stem in value:
            advised = re.sub(_ASSIGNING.format(stem=path.stem), "; rename a column", value)
            file = rf"(?:{re.escape(self.name)}|{path.stem}(?:\{path.suffix})?)(?::(\d+)(?::\d+)?)?"
            return re.sub(file, self._place, advised)
        if type(value) in (list, tuple):
            return type(value)(map(self._renamed, value))
        if type(value) is dict:
            return {self._renamed(key): self._renamed(own) for key, own in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            given = (each.name for each in fields(value) if each.init)
            return replace(value, **{name: self._renamed(getattr(value, name)) for name in given})
        return value

    def _in_rows(self, found: re.Match[str]) -> str:
        return f"(row{found[1]} {', '.join(str(self._row_at(n)) for n in found[2].split(', '))}"

    def naming_rows(self, events: Iterable[Event]) -> Iterator[Event]:
        """Pass on a job's events and errors, with rows in place of the file and its lines."""
        stem = Path(self.name).stem
        try:
            for event in events:
                if not self.title or stem not in repr(event):
                    yield event
                elif isinstance(event, DataRead):
                    text = _LINE_NUMBERS.sub(self._in_rows, event.text)
                    yield self._renamed(replace(event, text=text))
                else:
                    yield self._renamed(event)
        except InputError as error:
            if not self.title or isinstance(error, MissingData):
                raise
            raise InputError(self._renamed(str(error))) from None


def _write(path: Path, wanted: Wanted, rows: Sequence[str], header: str = "") -> Staged:
    path.write_text(header + "".join(rows), "utf-8", "surrogatepass", newline="\n")
    lengths = (row.count("\n") for row in rows[:-1])
    return Staged(str(path), wanted.name, list(accumulate(lengths, initial=header.count("\n") + 1)))


def _csv_row(cells: Iterable[object]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(
        map(text_of, cells)
    )
    return text.getvalue()


def _stage_table(path: Path, wanted: Wanted, frame: Frame) -> Staged:
    rows, header = list(map(_csv_row, frame.rows)), _csv_row(frame.headings)
    return replace(_write(path.with_suffix(".csv"), wanted, rows, header), frame=frame)


def _stage_trees(path: Path, wanted: Wanted, texts: list[str]) -> Staged:
    """Check each tree by itself, or a missing bracket would be blamed on another row."""
    lines = [" ".join(text.split()) or _FAILED_PARSE for text in texts]
    staged = _write(path.with_suffix(".mrg"), wanted, [f"{line}\n" for line in lines])
    for number, line in enumerate(lines, 1):
        place = f"row {number} of {wanted.name}"
        if not line.startswith("("):
            if wanted.allows_gaps:  # the reader knows the words by which parsers report failure
                continue
            raise InputError(f"{place}: {quote(line)} is not a tree in brackets")
        try:
            count = len(list(parse_brackets(line, place)))
        except InputError as error:
            raise InputError(re.sub(rf"^{place}(?::\d+)+", place, str(error))) from None
        if count != 1:
            raise InputError(f"{place}: expected one tree, but found {count}")
    return staged


def _looks_like_other_data(path: Path) -> bool:
    try:
        refuse_other_data(path, "text")
    except InputError:
        return True
    return holds_trees(path)


def _stage_texts(path: Path, wanted: Wanted, texts: list[str]) -> Staged:
    """Write a paragraph for each input, so that none is joined to the next as prose."""
    parts = (text.splitlines() if wanted.has_lines else [text] for text in texts)
    lines = ["\n".join(filter(None, (" ".join(own.split()) for own in part))) for part in parts]
    if not wanted.prefers_table:
        staged = _write(path.with_suffix(".txt"), wanted, [f"{line}\n\n" for line in lines])
        if wanted.has_lines or not _looks_like_other_data(Path(staged.name)):
            return staged
    # Beside its place, no sentence looks like a header or a total.
    rows = [(line, f"row {number}") for number, line in enumerate(lines, 1)]
    return _stage_table(path, wanted, Frame(["sentence", "place"], list(rows)))


def _tree_column(frame: Frame, wanted: Wanted) -> list[str] | None:
    """Return a table's column of trees, if that is what it is given for."""
    if not (wanted.prefers_trees or wanted.needs_trees or len(frame.headings) == 1):
        return None
    columns = (list(map(text_of, column)) for column in zip(*frame.rows, strict=True))
    trees = [own for own in columns if 2 * sum(map(is_bracketed, own)) > sum(map(bool, own))]
    if len(trees) > 1 or (wanted.needs_trees and not trees):
        raise InputError(f"{wanted.name} has {len(trees)} columns of trees; give one such column")
    return trees[0] if trees else None


def _stage(path: Path, wanted: Wanted, found: Frame | list[str]) -> Staged:
    if isinstance(found, Frame):
        if not (trees := _tree_column(found, wanted)):
            return _stage_table(path, wanted, found)
        found = trees
    for number, text in enumerate(found, 1):
        if not (text.strip() or wanted.allows_gaps):
            raise InputError(f"row {number} of {wanted.name} is empty")
    are_trees = wanted.needs_trees or any(map(is_bracketed, found))
    return (_stage_trees if are_trees else _stage_texts)(path, wanted, found)


@contextmanager
def staged(data: object, wanted: Wanted) -> Iterator[Staged]:
    """Give the data a name for as long as the block lasts. A string or a path is its own."""
    if isinstance(data, str | PathLike):
        yield Staged(str(data))
        return
    found = contents(data, wanted.name)
    with tempfile.TemporaryDirectory() as folder:
        yield _stage(Path(folder, f"data{token_hex(8)}"), wanted, found)
