"""Find the columns of a table with a word a row, and tell it from stimuli and from word lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from groundtree.engine.corpora.headers import Columns, heading_key, role_named
from groundtree.engine.corpora.raw_table import RawTable, candidate_tables
from groundtree.engine.corpora.spreadsheet import is_meant_as_table
from groundtree.engine.corpora.stimulus_sheets import CONDITION, ITEM, is_sheet
from groundtree.engine.corpora.table_path import choices_of, split_table_name
from groundtree.engine.corpora.text import TableText, opening, read_text
from groundtree.engine.corpora.totals import Record


def _names(text: str) -> tuple[str, ...]:
    return tuple(map(str.strip, text.split(",")))


# The likeliest heading comes first. They are those of Natural Stories, Provo, Dundee, MECO and
# GECO, and of what Ibex, Maze, Linger and EyeLink write.
ROLES: Columns = {
    "word": _names("words, each word, token, word form, word text, ia label, ia, segment, chunk"),
    "item": (
        *_names("story, story id, text id, text number, passage, passage id, article, article id"),
        *_names("document, document id, doc id, paragraph, paragraph id"),
        *ITEM,
        *_names("item num, text, group, trial id, trial, trial number, trial index"),
    ),
    "position": (
        *_names("zone, word position, word number, word num, word no, word nr, word index"),
        *_names("word idx, word pos, wpos, wnum, word id within trial, ia id, ia num"),
        *_names("word in sentence number, word in sentence, token position, token number"),
        *_names("token index, pos"),
    ),
    "participant": (
        *_names("participant id, subject, subject id, subj, subj id, uniform id, sub id, reader"),
        *_names("reader id, worker id, pp nr, pp, md5, MD5 hash of participant's IP address"),
        "recording session label",
    ),
    "rt": (
        *_names("reading time, reading times, rt ms, reading time ms, reaction time"),
        *_names("response time, mean item rt, mean rt, mean reading time, gaze duration, gaze"),
        *_names("gd, word gaze duration, ia first run dwell time, first run dur, first pass dur"),
        *_names("first pass, first pass time, fprt, total reading time, word total reading time"),
        *_names("total time, trt, ia dwell time, dur, fdur, first fixation duration, ffd"),
        *_names("duration, time ms, ms"),
    ),
    "condition": (*CONDITION[1:], "type", "version"),
    "sentence": (
        *_names("sentence id, sentence number, sentence no, sent id, sent num, sent"),
        "sentence or sentence md5",
    ),
}
WORD: Columns = {"word": ROLES["word"]}
NO_VALUE = frozenset(("", ".", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"))

_TEXTS = "sentence", "stimulus", "sent", "text", "content", "sentences"  # of a sheet of stimuli
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_ROWS_TRIED = 20_000


@dataclass(frozen=True)
class WordTable:
    """A file, with the column that fills each role."""

    path: Path
    raw: RawTable
    roles: dict[str, int]

    @property
    def headings(self) -> list[str]:
        header = self.raw.header
        return header.column_names() if header.is_data else list(header.line.cells)

    def records(self) -> Iterator[Record]:
        """Yield the rows under the header.

        They do not pass through `parse_sheet`, to which a word such as "mean" can be a total.
        """
        header, line = self.raw.header, self.raw.header.line
        top = self.raw.text.split("\n", line.index + 1)[line.index]
        is_bare = line.separator == "\t" and '"' not in top
        file = split_table_name(str(self.path))[0]
        records = self.raw.records(file, line.index, line.separator, is_bare)
        return islice(records, not header.is_data, None)

    def first_cells(self, at: int) -> list[str]:
        """Return a column's values in the first few rows."""
        top = self.raw.header.line
        rows = (
            line.cells
            for line in self.raw.lines
            if line.separator == top.separator and line.index > top.index
        )
        return [row[at] for row in rows if at < len(row) and row[at].casefold() not in NO_VALUE]

    def headed(self, names: Sequence[str]) -> list[int]:
        keys = list(map(heading_key, self.headings))
        return [keys.index(key) for key in map(heading_key, names) if key in keys]

    def holds_numbers(self, at: int) -> bool:
        cells = self.first_cells(at)
        return 2 * sum(bool(_NUMBER.match(cell)) for cell in cells) >= len(cells)

    def holds_phrases(self, at: int) -> bool:
        cells = self.first_cells(at)
        return 2 * sum(len(cell.split()) > 2 for cell in cells) > len(cells)


def word_table(path: Path, text: str) -> WordTable:
    """Give each role that the user has not assigned to the likeliest column that is left."""
    raw = candidate_tables(text, WORD, ROLES)[0]
    table, candidates = WordTable(path, raw, {}), dict(raw.header.candidates)
    assigned = {role_named(role, ROLES) for role, _ in raw.roles}
    for role in {"position", "rt"} - assigned:  # a pos may be a part of speech
        candidates[role] = list(filter(table.holds_numbers, candidates[role]))
    if not assigned & {"word", "position"}:
        if len(areas := table.headed(["ia label", "ia id"])) == 2:  # Provo's own lack first words
            candidates |= {"word": areas[:1], "position": areas[1:]}
        elif not candidates["word"] and candidates["position"] and candidates["rt"]:
            texts = (at for at in table.headed(_TEXTS) if not table.holds_numbers(at))
            candidates["word"] = [at for at in texts if not table.holds_phrases(at)]
    for role in ROLES:
        if free := [at for at in candidates[role] if at not in table.roles.values()]:
            table.roles[role] = free[0]
    return table


def with_roles(table: WordTable) -> TableText:
    """Return the text with our choice of columns assigned, for `parse_sheet` to check and log."""
    raw, given = table.raw, {role_named(role, ROLES): column for role, column in table.raw.roles}
    chosen = {role: table.headings[table.roles[role]] for role in table.roles}
    roles = dict.fromkeys(ROLES.keys() - WORD.keys(), "") | chosen | given
    ordered = tuple((role, roles[role]) for role in (*ROLES, *given) if role in roles)
    sheets = raw.text.sheets if isinstance(raw.text, TableText) else ()
    return TableText(raw.text, tuple(dict(ordered).items()), sheets, raw.workbook)


def _spells_out(table: WordTable, at: int) -> bool:
    """Return whether most words of a column's sentences have rows, and not just their targets."""
    whole, word = word_table(table.path, read_text(table.path)), table.roles["word"]
    rows = (cells for _, cells in islice(whole.records(), _ROWS_TRIED))
    pairs = {(row[at], row[word]) for row in rows if len(row) > max(at, word)}
    sentences = {sentence for sentence, _ in pairs}
    share = sum(len(each.split()) for _, each in pairs) / sum(len(s.split()) for s in sentences)
    return share > 0.5 or len(pairs) > 4 * len(sentences)


def _is_running(table: WordTable) -> bool:
    """Return whether the first rows look like a text in its order, and not like a list."""
    words = table.first_cells(table.roles["word"])
    if any(word.rstrip("\"'”’").endswith((".", ",", "?", "!")) for word in words):
        return True
    item = table.roles.get("item", table.roles.get("sentence"))
    return item is not None and len(set(words)) >= 3 * len(set(table.first_cells(item)))


def is_word_table(path: Path) -> bool:
    table = word_table(path, text := opening(path))
    roles, assigned = table.roles, {role_named(role, ROLES) for role, _ in choices_of(path)[1]}
    if assigned & {"word", "position", "rt"}:
        return True
    if not (is_meant_as_table(path) or table.raw.header.line.separator == "\t"):
        return False
    if "word" not in roles:  # so that the reader asks for that column
        return "position" in roles and "rt" in roles and not is_sheet(text)
    if "position" not in roles and "rt" not in roles:
        return False
    if is_sheet(text):
        if not (texts := table.headed(_TEXTS)):
            return False
        if sentences := list(filter(table.holds_phrases, texts)):
            return _spells_out(table, sentences[0])
    is_placed = "position" in roles and not roles.keys().isdisjoint({"item", "sentence", "rt"})
    return is_placed or _is_running(table)
