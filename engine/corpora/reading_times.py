"""Read a table of reading times, with a word a row, in any order and with or without readers."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.read_log import log_choice, log_count, log_omitted
from groundtree.engine.corpora.reading_columns import (
    NO_VALUE,
    ROLES,
    WORD,
    WordTable,
    is_word_table,
    with_roles,
    word_table,
)
from groundtree.engine.corpora.spreadsheet import (
    SheetRow,
    is_meant_as_table,
    parse_sheet,
    plain_name,
)
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.corpora.word_order import Text
from groundtree.engine.corpora.word_rows import WordReader, full_records, headings_of
from groundtree.engine.errors import InputError, counted, some

_MOST_SECONDS = 3  # a median time below this is not in milliseconds
_MOST_CODES = 10  # negative numbers that may stand for no time


@dataclass(frozen=True)
class ReadingTimes:
    source: str
    tables: list[WordTable]
    texts: list[Text]
    places: list[str]  # this and the rest have an entry for each row
    indices: NDArray[np.intp]  # of its word among `words`, or -1 if it has none
    participants: NDArray[np.intp]
    time_cells: list[str]

    @cached_property
    def words(self) -> list[str]:
        return [word for text in self.texts for word in text.words]

    @cached_property
    def starts(self) -> list[int]:
        """The index of each text's first word."""
        return [0, *accumulate(len(text.words) for text in self.texts)][:-1]

    @property
    def headings(self) -> list[str]:
        return headings_of(self.tables[0])

    def rows(self) -> Iterator[list[str]]:
        """Yield the cells of each row, which are too many to keep."""
        return (cells for table in self.tables for _, cells in full_records(table, []))

    def omit(self, reason: str, is_omitted: NDArray[np.bool_]) -> None:
        log_omitted(self.source, reason, (self.places[at] for at in np.flatnonzero(is_omitted)))

    def times(self) -> NDArray[np.float64]:
        """Return each row's time in milliseconds, or NaN. Those without one are logged."""
        if "rt" not in (table := self.tables[0]).roles:
            raise InputError(
                f"{self.source}: no column holds reading times, so only predict can read it; "
                f"if one of {some(self.headings)} does, add :rt=HEADING to the file's name"
            )
        numbers = dict[str, float]()
        for cell, place, index in zip(self.time_cells, self.places, self.indices, strict=True):
            if cell not in numbers and index >= 0 and cell.casefold() not in NO_VALUE:
                numbers[cell] = SheetRow(place, {"time": cell}).number("time")
        if sum(number < 0 for number in numbers.values()) > _MOST_CODES:
            raise InputError(
                f"{self.source}: many times under {table.headings[table.roles['rt']]} are negative,"
                " as residuals are; name a column of raw times, by adding :rt=HEADING to the name"
            )
        times = np.array([numbers.get(cell, math.nan) for cell in self.time_cells])
        has_word = self.indices >= 0
        self.omit("with no time", has_word & np.isnan(times))
        self.omit("with a time of 0 or less", has_word & (times <= 0))
        if not (is_timed := has_word & (times > 0)).any():
            raise InputError(f"{self.source}: no word has a reading time")
        if np.median(times[is_timed]) < _MOST_SECONDS:
            log_choice(self.source, "times are taken as seconds")
            times *= 1000
        return np.where(is_timed, times, np.nan)


def _files(name: str) -> list[Path]:
    paths = files_of(name)
    if len(paths) == 1:
        return paths
    tables = (path for path in paths if is_meant_as_table(path) or format_suffix(path) == ".tok")
    return [path for path in tables if not is_paperwork(path)]


def holds_reading_times(name: str) -> bool:
    """Return whether it names a table with a word a row, or a folder of them."""
    with suppress(InputError):  # generated data has no file, and other readers explain the rest
        return bool(paths := _files(name)) and all(map(is_word_table, paths))
    return False


def _tables(name: str) -> list[WordTable]:
    tables = [word_table(path, read_text(path)) for path in _files(name)]
    timed = [table for table in tables if "rt" in table.roles] or tables
    untimed = [table.path.name for table in tables if table not in timed]
    log_omitted(timed[0].path, "of the folder's files, with no times", untimed)
    for table in timed:
        # The first row is enough to have the header checked, logged and previewed.
        next(parse_sheet(with_roles(table), str(table.path), WORD, ROLES, bare_quotes=True))
        if table.headings != timed[0].headings:
            raise InputError(
                f"{timed[0].path} and {table.path.name} have different columns; name one of them"
            )
    return timed


def _log_oddities(data: ReadingTimes) -> None:
    gaps, ends = list[str](), {text.positions[-1] for text in data.texts}
    for text in data.texts:
        # Positions may run on from one text to the next.
        is_late = text.positions[0] > 1 and text.positions[0] - 1 not in ends
        for at in chain([0] * is_late, text.gaps):
            gaps.append(f"{text.positions[at]}{f' of item {text.name}' * bool(text.name)}")
    if gaps:
        log_choice(data.source, f"the text lacks words before position {some(gaps)}")
    if phrases := sum(" " in word for word in data.words):
        log_choice(
            data.source, f"measures are summed in {counted(phrases, 'cell')} of several words"
        )
    data.omit("with no word or position", data.indices < 0)
    pairs = (data.participants * len(data.words) + data.indices)[data.indices >= 0]
    if again := len(pairs) - len(np.unique(pairs)):
        whose = "participant" if "participant" in data.tables[0].roles else "table"
        log_choice(data.source, f"{counted(again, 'row')} of words that the {whose} already has")


def read_reading_times(
    name: str, item: Sequence[str] = (), condition: Sequence[str] = ()
) -> ReadingTimes:
    """Read a file or a folder. `item` and `condition` name several columns that make one."""
    tables = _tables(name)
    reader = WordReader(tables[0], item, condition)
    for table in tables:
        reader.read(table, table.path.name if len(tables) > 1 else "")
    texts, indices, *_ = reader.arranged()
    typed = {who for who, entry in zip(reader.participants, reader.entries, strict=True) if entry}
    names = {who: plain_name(unicodedata.normalize("NFKC", who)) for who in typed}
    numbers = {name: at for at, name in enumerate(sorted(set(names.values())))}
    by_typed = {who: numbers[name] for who, name in names.items()}
    data = ReadingTimes(
        reader.source,
        tables,
        texts,
        reader.places,
        np.array([indices[entry] if entry else -1 for entry in reader.entries]),
        np.array([by_typed.get(who, 0) for who in reader.participants]),
        reader.times,
    )
    log_count(data.source, len(data.places), "row")
    log_count(data.source, len(data.words), "word")
    log_count(data.source, len(texts), "text")
    if len(numbers) > 1:
        log_count(
            data.source, len(numbers), "participant" if "participant" in reader.roles else "file"
        )
    _log_oddities(data)
    return data
