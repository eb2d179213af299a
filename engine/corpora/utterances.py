"""Utterance-scene pairs and gold lexicons, in the formats that word-learning research uses."""

import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from groundtree.engine.corpora import spreadsheet
from groundtree.engine.corpora.text import read_lines, read_text
from groundtree.engine.errors import InputError, quote

Meaning = dict[str, float]  # a weight for each feature

_WORD = re.compile(r"([\w\u0300-\u036f\u0900-\u0dff]+(?:['+-]\w+)*)(:[A-Z]+\b)?")
_RULE = re.compile(r"\d*-+")  # between two pairs
_WEIGHT = re.compile(r"\s*-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_LIST = re.compile(r"[,;|:]")
PAIR_COLUMNS = {
    "utterance": ("utt", "sentence", "words", "text"),
    "scene": ("objects.present", "objects", "referents", "features"),
}
_LEXICON_COLUMNS = {"word": (), "feature": ("object", "referent")}
_ABSENT = ("NA", "N/A")  # how R and spreadsheets write an empty cell


class Referent(NamedTuple):
    name: str
    features: tuple[str, ...] = ()  # without any, they are to be looked up by the name


class Pair(NamedTuple):
    words: tuple[str, ...]  # each may end in a part of speech, as in dog:N
    scene: tuple[Referent, ...] | None  # a transcript has none


@lru_cache(maxsize=100_000)
def untagged(word: str) -> str:
    return re.sub(r"(?<=.):[A-Z]+$", "", word)


@dataclass(frozen=True)
class Lexicon:
    meanings: dict[str, Meaning] = field(default_factory=dict)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        nouns_first = sorted(self.meanings, key=lambda word: not word.endswith(":N"))
        return {untagged(word): word for word in reversed(nouns_first)}

    @cached_property
    def features(self) -> set[str]:
        return {feature for meaning in self.meanings.values() for feature in meaning}

    def entry(self, word: str) -> str:
        """The word as it is listed, perhaps under another tag; itself if it is not listed."""
        return word if word in self.meanings else self._by_spelling.get(untagged(word), word)


@lru_cache(maxsize=100_000)
def _lower_case(word: str) -> str:
    return untagged(word).lower() + word[len(untagged(word)) :]


def split_words(text: str) -> tuple[str, ...]:
    """In lower case and without punctuation."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return tuple(word.lower() + tag for word, tag in _WORD.findall(text))


def split_scene(text: str, *, is_listed: bool = False) -> tuple[Referent, ...]:
    """`dog ball`; or as a list, whose names may have spaces: `toy car, whisk: tool metal`."""
    text = "" if text.strip() in _ABSENT else spreadsheet.plain_name(text)
    referents = []
    for part in re.split(r"[,;|]", text) if is_listed or _LIST.search(text) else text.split():
        name, _, features = (each.strip() for each in part.partition(":"))
        if name or features:
            referents.append(Referent(name or features, (*features.split(),)))
    return tuple(referents)


def read_sheet_pairs(path: Path) -> Iterator[Pair]:
    """If any scene is a list, all are, so that `toy car` on its own is one thing too."""
    rows = spreadsheet.read_sheet(path, PAIR_COLUMNS)
    cells = [(row.cells["utterance"], row.cells["scene"]) for row in rows]
    is_listed = any(_LIST.search(scene) for _, scene in cells)
    for utterance, scene in cells:
        yield Pair(split_words(utterance), split_scene(scene, is_listed=is_listed))


def read_parallel_pairs(words: Path, objects: Path) -> Iterator[Pair]:
    """Line n of one file is said in the presence of line n of the other."""
    said, seen = (read_text(path).removesuffix("\n").split("\n") for path in (words, objects))
    if len(said) != len(seen):
        shorter, longer = (words, objects) if len(said) < len(seen) else (objects, words)
        line = min(len(said), len(seen)) + 1
        raise InputError(f"{longer}:{line}: {shorter.name} has no line to go with this one")
    for utterance, scene in zip(said, seen, strict=True):
        yield Pair(split_words(utterance), split_scene(scene))


def read_flat_pairs(path: Path) -> Iterator[Pair]:
    """Fazly et al.'s format. Its scenes have no boundaries, so each is one unnamed referent."""
    words: tuple[str, ...] | None = None
    opened = 0
    for number, line in read_lines(path):
        key, _, rest = line.strip().partition(":")
        wanted = "SENTENCE" if words is None else "SEM_REP"
        if key.upper() == wanted and words is None:
            words, opened = tuple(map(_lower_case, rest.split())), number
        elif key.upper() == wanted and words is not None:
            listed = filter(None, map(str.strip, rest.lower().split(",")))
            features = dict.fromkeys(
                map(sys.intern, listed)
            )  # a long corpus repeats a few thousand
            yield Pair(words, (Referent("", tuple(features)),) if features else ())
            words = None
        elif line.strip() and not (words is None and _RULE.fullmatch(key)):
            advice = "; a spreadsheet's name must end in .csv" * (not opened)
            raise InputError(f"{path}:{number}: expected {wanted}:, not {quote(line)}{advice}")
    if words is not None:
        raise InputError(f"{path}:{opened}: this SENTENCE has no SEM_REP")


def _weighted(text: str, place: str) -> Iterator[tuple[str, float]]:
    for entry in filter(None, map(str.strip, text.split(","))):
        feature, _, weight = entry.rpartition(":")
        if not feature or not _WEIGHT.fullmatch(weight):
            raise InputError(f"{place}: expected feature:weight, not {quote(entry)}")
        yield feature.strip(), float(weight)


def _entries(path: Path) -> Iterator[tuple[str, str, list[tuple[str, float]]]]:
    """Places, words and their weighted features."""
    if spreadsheet.is_table(path, _LEXICON_COLUMNS):
        optional = {"weight": ("probability", "prob", "p"), "tag": ("pos", "part of speech")}
        rows = list(spreadsheet.read_sheet(path, _LEXICON_COLUMNS, optional))
        is_weighted = any(row.cells["weight"] for row in rows)
        for row in rows:
            tag = row.cells["tag"].upper()
            word = "_".join(split_words(row.text("word"))) + f":{tag}" * bool(tag)
            weight = row.number("weight") if is_weighted else 1.0
            yield row.place, word, [(row.name("feature"), weight)]
        return
    has_weights = None
    for number, line in read_lines(path):
        if parts := line.split(maxsplit=1):
            place, rest = f"{path}:{number}", "".join(parts[1:]).strip().lower()
            has_weights = ":" in rest if has_weights is None else has_weights
            if not rest or (not has_weights and re.search(r"[\s:,]", rest)):
                wanted = "feature:weight,…" if has_weights is not False else "one object"
                raise InputError(f"{place}: expected a word and then {wanted}, not {quote(line)}")
            yield (
                place,
                _lower_case(parts[0]),
                list(_weighted(rest, place)) if has_weights else [(rest, 1.0)],
            )


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word feature:weight,…` or of `word object`, or a spreadsheet."""
    meanings: dict[str, Meaning] = {}
    for place, word, weights in _entries(path):
        for feature, weight in weights:
            if not 0 <= weight < math.inf:
                raise InputError(f"{place}: the weight of {quote(feature)} cannot be {weight}")
        meanings.setdefault(word, {}).update(weights)
    if not meanings:
        raise InputError(f"{path}:1: the lexicon is empty")
    return Lexicon(meanings)
