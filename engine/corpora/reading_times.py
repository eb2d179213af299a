"""Read a table of reading times, with a word a row, in any order and with or without readers."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from operator import itemgetter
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
from groundtree.engine.corpora.spreadsheet import SheetRow, is_meant_as_table, parse_sheet
from groundtree.engine.corpora.stimuli import words_in
from groundtree.engine.corpora.stimulus_sheets import column_named
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.corpora.totals import Record
from groundtree.engine.corpora.word_order import Arrangement, Entry, Text, arrange
from groundtree.engine.errors import InputError, counted, located, quote, some

MAX_ROWS = 3_000_000

_PARTS = "experiment", "expt", "part", "lang", "language"  # in each, items may count from 1 again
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
        return _headings(self.tables[0])

    def rows(self) -> Iterator[list[str]]:
        """Yield the cells of each row, which are too many to keep."""
        return (cells for table in self.tables for _, cells in _records(table, []))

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


def _headings(table: WordTable) -> list[str]:
    headings = table.headings
    while not (headings[-1] or table.raw.sheet or len(headings) - 1 in table.roles.values()):
        headings.pop()
    return headings


def _records(table: WordTable, repeated: list[str]) -> Iterator[Record]:
    """Yield rows as wide as the header, without those that repeat it, as in joined files."""
    headings = _headings(table)
    width, needed = len(headings), max(table.roles.values())
    for place, cells in table.records():
        if len(cells) != width:
            # A workbook stores no empty cells at the end of a row, and a remark has one cell.
            if any(cells[width:]) or (1 < len(cells) <= needed and not table.raw.sheet):
                raise InputError(
                    f"{place}: {len(cells)} cells where the table has {width}; a word that holds "
                    f"{table.raw.header.line.separator!r} needs quotes, and a column a heading"
                )
            cells[width:] = [""] * (width - len(cells))
        if cells == headings:
            repeated.append(place)
        else:
            yield place, cells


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


def _whole_number(cell: str, role: str, place: str) -> int:
    if (number := SheetRow(place, {role: cell}).number(role)) % 1:
        raise InputError(f"{place}: the {role} {quote(cell)} is not a whole number")
    return int(number)


class _Reader:
    """It gathers what each row says, and keeps each distinct saying once."""

    def __init__(self, table: WordTable, item: Sequence[str], condition: Sequence[str]) -> None:
        self.source, self.roles, self.headings = str(table.path), table.roles, table.headings
        with located(self.source):
            self.items = self._named(item) or self._filling("item")
            conditions = self._named(condition) or self._filling("condition")
        sentence = self._filling("sentence")
        # Numbered sentences are the parts of an item. Otherwise each is a text of its own.
        is_numbered = self.items and all(map(table.holds_numbers, sentence))
        self.sentence = sentence if is_numbered else []
        parts = [at for at in table.headed(_PARTS) if at not in self.items]
        self.versions = [*conditions, *parts[:2], *(() if is_numbered else sentence)]
        self.merged = [*self._filling("participant"), *self.items, *conditions]
        self.places, self.times = list[str](), list[str]()
        self.entries, self.participants = list[Entry | None](), list[str]()
        self.first_places = dict[Entry, str]()

    def _filling(self, role: str) -> list[int]:
        return [self.roles[role]] if role in self.roles else []

    def _named(self, names: Sequence[str]) -> list[int]:
        return [self.headings.index(column_named(self.headings, name)) for name in names]

    def _entry(self, place: str, cells: Sequence[str], file: str, count: int) -> Entry | None:
        def number(role: str, columns: Sequence[int], otherwise: int) -> int:
            return _whole_number(cells[columns[0]], role, place) if columns else otherwise

        word, position = " ".join(words_in(cells[self.roles["word"]])), self._filling("position")
        if not word or any(cells[at].casefold() in NO_VALUE for at in position):
            return None
        has_sentence = all(cells[at].isdecimal() for at in self.sentence)
        entry = Entry(
            " ".join(cells[at] for at in self.items) or file,
            tuple(cells[at] for at in self.versions),
            number("sentence", self.sentence, 0) if has_sentence else 0,
            number("position", position, count),
            word,
        )
        self.first_places.setdefault(entry, place)
        return entry

    def read(self, table: WordTable, file: str) -> None:
        """`file` stands in for an item or a participant that no column gives."""
        word, participant, time = map(self.roles.get, ("word", "participant", "rt"))
        text_of = itemgetter(*self.items, *self.versions, -1)
        said_by = itemgetter(word, *self._filling("position"), *self.sentence)
        known, counts = dict[object, Entry | None](), Counter[object]()
        repeated, above, filled = list[str](), [""] * len(self.headings), dict[str, None]()
        is_counted = "position" not in self.roles
        for place, cells in _records(table, repeated):
            if "" in cells:
                filled |= dict.fromkeys(self._unmerge(cells, above))
            above, who = cells, file if participant is None else cells[participant]
            cells.append(file)
            text, count = text_of(cells), 0
            if is_counted:
                counts[who, text] = count = counts[who, text] + 1
            if (key := (text, said_by(cells), count)) not in known:
                known[key] = self._entry(place, cells, file, count)
            self.entries.append(known[key])
            self.places.append(place)
            self.participants.append(who)
            self.times.append("" if time is None else cells[time])
            if len(self.places) > MAX_ROWS:
                raise InputError(f"{place}: more than {MAX_ROWS:,} rows; split the table by item")
        log_omitted(table.path, "repeating the header", repeated)
        if filled:
            log_choice(table.path, f"empty cells under {', '.join(filled)} take the value above")

    def _unmerge(self, cells: list[str], above: Sequence[str]) -> Iterator[str]:
        """Fill in what merged cells leave empty, and yield those columns' headings."""
        for at in self.merged:
            if cells[at] and cells[at] != above[at] and at in self.items:
                break  # a new item may have no condition
            if not cells[at] and above[at]:
                cells[at] = above[at]
                yield self.headings[at]

    def arranged(self) -> Arrangement:
        if not self.first_places:
            raise InputError(f"{self.source}: no row has both a word and its position")
        advice = "if they are different texts, name the columns that say so: --set condition=A,B"
        if "position" not in self.roles:
            log_choice(self.source, "words are in the order of the rows, as none has a position")
            advice = "if rows are missing or out of order, the table needs a column of positions"
        found = arrange(self.first_places, advice)
        if found.versions:
            names = " and ".join(self.headings[self.versions[at]] for at in found.versions)
            log_choice(self.source, f"a text for each {names}")
        if found.by_sentence:
            log_choice(self.source, "positions count within sentences")
        return found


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
    reader = _Reader(tables[0], item, condition)
    for table in tables:
        reader.read(table, table.path.name if len(tables) > 1 else "")
    texts, indices, *_ = reader.arranged()
    numbers = {who: at for at, who in enumerate(sorted(set(reader.participants)))}
    data = ReadingTimes(
        reader.source,
        tables,
        texts,
        reader.places,
        np.array([indices[entry] if entry else -1 for entry in reader.entries]),
        np.array([numbers[who] for who in reader.participants]),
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
