"""Gather what the rows of a table with a word a row say about its texts, readers and times."""

import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from operator import itemgetter

from groundtree.engine.corpora.read_log import log_choice, log_omitted
from groundtree.engine.corpora.reading_columns import NO_VALUE, WordTable
from groundtree.engine.corpora.spreadsheet import SheetRow
from groundtree.engine.corpora.stimuli import words_in
from groundtree.engine.corpora.stimulus_sheets import column_named
from groundtree.engine.corpora.totals import Record, without_totals
from groundtree.engine.corpora.word_order import Arrangement, Entry, arrange
from groundtree.engine.errors import InputError, located, quote

MAX_ROWS = 3_000_000

_PARTS = "experiment", "expt", "part", "lang", "language"  # in each, items may count from 1 again


def headings_of(table: WordTable) -> list[str]:
    headings = table.headings
    while not (headings[-1] or table.raw.sheet or len(headings) - 1 in table.roles.values()):
        headings.pop()
    return headings


def full_records(table: WordTable, repeated: list[str]) -> Iterator[Record]:
    """Yield rows as wide as the header, without those that repeat it, as in joined files."""
    headings = headings_of(table)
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


def _whole_number(cell: str, role: str, place: str) -> int:
    if (number := SheetRow(place, {role: cell}).number(role)) % 1:
        raise InputError(f"{place}: the {role} {quote(cell)} is not a whole number")
    return int(number)


class WordReader:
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
            unicodedata.normalize("NFKC", " ".join(cells[at] for at in self.items)) or file,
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
        text_of = itemgetter(-1, *self.items + self.versions)
        said_by = itemgetter(word, *self._filling("position") + self.sentence)
        known, counts = dict[object, Entry | None](), Counter[object]()
        repeated, above, filled = list[str](), [""] * len(self.headings), dict[str, None]()
        is_counted, last = "position" not in self.roles, deque[Record](maxlen=2)
        for place, cells in full_records(table, repeated):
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
            last.append((place, cells))
            self.participants.append(who)
            self.times.append("" if time is None else cells[time])
            if len(self.places) > MAX_ROWS:
                raise InputError(f"{place}: more than {MAX_ROWS:,} rows; split the table by item")
        self._drop_total(last)
        log_omitted(table.path, "repeating the header", repeated)
        if filled:
            log_choice(table.path, f"empty cells under {', '.join(filled)} take the value above")

    def _drop_total(self, last: Sequence[Record]) -> None:
        """Take the last row for no word if it looks like a total, and no text leads up to it."""
        totals, records = list[str](), [(place, cells[:-1]) for place, cells in last]
        list(without_totals(records, [], totals))
        if not (last and (entry := self.entries[-1]) and totals[-1:] == self.places[-1:]):
            return
        before = entry.item, entry.position - 1
        follows = any((own.item, own.position) == before for own in self.first_places)
        if self.first_places[entry] == totals[-1] and not (follows and "position" in self.roles):
            self.entries[-1] = None
            del self.first_places[entry]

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
