"""The lab's inputs: `[where] text => right answer`, of which only the text is needed."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from groundtree.engine.corpora.spreadsheet import SUFFIXES, SheetRow, read_sheet
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.errors import InputError, quote

MAX_WORDS = 60
_OPTIONAL = {"start": ("scene", "where"), "right answer": ("gold", "answer", "outcome")}


class Typed(NamedTuple):
    start: str
    text: str
    gold: str | None = None  # empty is an answer too: nothing

    def __str__(self) -> str:
        answer = "" if self.gold is None else f" => {self.gold or 'nothing'}"
        return f"[{self.start}] " * bool(self.start) + self.text + answer


def read_input(text: str, gold: str = "") -> Typed:
    text, arrow, written = " ".join(text.replace("⇒", "=>").split()).partition("=>")
    start, rest = "", text
    if text.startswith("["):
        start, bracket, rest = text[1:].partition("]")
        if not bracket:
            raise InputError(f"{quote(text)} lacks the ] that closes its [")
    right = (gold or written).strip()
    if arrow and not right:
        raise InputError("write the right answer after =>, or “nothing”")
    known = None if not right else "" if right.lower() == "nothing" else right
    return Typed(start.strip(), rest.strip(), known)


def split_words(text: str) -> list[str]:
    """In lower case. Of punctuation, only breaks inside the text are kept, as commas."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'").rstrip(" .?!,;:")
    words = re.findall(r"'?[^\W_]+|[,;:.?!]", re.sub(r"\b(st|mt|ft)\.", r"\1", plain))
    return ["," if word in ",;:.?!" else word for word in words]


def words_of(text: str) -> list[str]:
    words = split_words(text)
    if not any(word != "," for word in words):
        raise InputError("there are no words to read")
    if len(words) > MAX_WORDS:
        raise InputError(f"{quote(text)} has {len(words)} words; the most is {MAX_WORDS}")
    return words


def stem(word: str) -> str:
    """Crude, but the same for `city` and `cities`, or `close`, `closes` and `closing`."""
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^su])s$", "", word)
    return re.sub(r"(?<=\w{3})(ing|ed|e)$", "", word) if word != "thing" else word


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file and line before the message of any bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: " * bool(place) + str(error)) from None


def read_typed(path: Path) -> list[tuple[str, Typed]]:
    """A text file of inputs, one on each line, with their places. `#` begins a line of comment."""
    if format_suffix(path) in SUFFIXES:
        rows = read_sheet(path, {"text": ("input", "sentence", "question")}, _OPTIONAL)
        return [(row.place, _typed_row(row)) for row in rows]
    found = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if (line := line.strip().lstrip("\ufeff")) and not line.startswith("#"):
            with located(place := f"{path}:{number}"):
                found.append((place, read_input(line)))
    if not found:
        raise InputError(f"{path}: the file is empty")
    return found


def _typed_row(row: SheetRow) -> Typed:
    text = row.text("text")
    with located(row.place):
        typed = read_input(text, row.cells["right answer"])
    return typed._replace(start=row.cells["start"] or typed.start)
