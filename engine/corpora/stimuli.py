"""A stimulus is a sentence in regions, with its item, condition and the user's columns."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from groundtree.engine.corpora import agreement_pairs, toy_english
from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.spacing import join_as_written
from groundtree.engine.corpora.table_path import choices_of
from groundtree.engine.corpora.text import format_suffix, opening
from groundtree.engine.corpora.tokenize import tokenize
from groundtree.engine.errors import InputError
from groundtree.engine.normalization import normalize_text

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".tab", ".text")
MAX_TOKENS = 500
GOOD, BAD = "grammatical", "ungrammatical"
CRITICAL = "critical"

JUDGEMENT_MARK = re.compile(r"""^\s*(?:[*?#%]+\s*(?=["'“‘(]?[^\W\d])|[*?]+\s*(?=\d))""")
_SUITE_KEY = re.compile(r'"(?:region_meta|condition_name|item_number)"|"predictions".*"formula"')


class Sentence(NamedTuple):
    text: str  # as typed; without its spaces, it is the tokens end to end
    tokens: tuple[str, ...]

    @staticmethod
    def of(text: str, *, tokenizing: bool = True) -> Sentence:
        text = " ".join(words_in(text))
        return Sentence(text, tuple(tokenize(text) if tokenizing else text.split()))

    @staticmethod
    def joining(tokens: Sequence[str]) -> Sentence:
        return Sentence(" ".join(tokens), tuple(tokens))

    def beginning(self, count: int) -> Sentence:
        """Return so many tokens, and any more up to a space, as that ends a word for any model."""
        words, ends = self.text.split(" "), list(accumulate(map(letters_in, self.tokens)))
        for kept, letters in enumerate(accumulate(map(letters_in, words)), 1):
            if letters in ends[max(count, 1) - 1 :]:
                return Sentence(" ".join(words[:kept]), self.tokens[: bisect_right(ends, letters)])
        return self


def words_in(text: str) -> tuple[str, ...]:
    """Return the words between spaces, as typed. An invisible character alone is no word."""
    return tuple(filter(normalize_text, text.split()))


@lru_cache(2**16)  # called for every word and token
def letters_in(text: str) -> int:
    """Return the length in normal form and without spaces, by which tokens are found in text."""
    return len("".join(normalize_text(text).split()))


class Region(NamedTuple):
    name: str
    words: tuple[str, ...]  # as typed, between spaces
    cells: Mapping[str, str]  # the row of the file that it came from


@dataclass(frozen=True)
class Stimulus:
    place: str  # "file:line"
    regions: tuple[Region, ...]
    sentence: Sentence

    @staticmethod
    def of(
        place: str, regions: Iterable[Region], *, tokenizing: bool = True, is_whole: bool = False
    ) -> Stimulus:
        """Join regions. `is_whole` says that they were cut from a sentence at its own spaces."""
        regions = tuple(regions)
        parts = [" ".join(region.words) for region in regions]
        text = " ".join(parts) if is_whole or len(parts) == 1 else join_as_written(parts)
        sentence = Sentence.of(text[: 100 * MAX_TOKENS], tokenizing=tokenizing)
        if not tokenizing:  # the edge of a region still ends a token
            sentence = sentence._replace(tokens=tuple(" ".join(parts).split()))
        if not sentence.tokens:
            raise InputError(f"{place}: the sentence is empty")
        if len(sentence.tokens) > MAX_TOKENS or len(text) > 100 * MAX_TOKENS:
            raise InputError(
                f"{place}: the sentence is longer than the limit of {MAX_TOKENS} words"
            )
        return Stimulus(place, regions, sentence)

    @property
    def cells(self) -> Mapping[str, str]:
        return self.regions[0].cells

    def words(self) -> list[tuple[Region, str, range]]:
        """Return each typed word with its region and the positions of the tokens it begins."""
        typed = [(region, word) for region in self.regions for word in region.words]
        starts = list(accumulate(map(letters_in, self.sentence.tokens[:-1]), initial=0))
        edges = accumulate((letters_in(word) for _, word in typed), initial=0)
        spans = pairwise(bisect_left(starts, edge) for edge in edges)
        return [(*each, range(*span)) for each, span in zip(typed, spans, strict=True)]


@dataclass(frozen=True)
class Suite:
    """What a SyntaxGym suite says of its stimuli, which have its name in their column `suite`."""

    name: str
    path: Path
    metric: str
    formulas: tuple[str, ...]
    regions: dict[str, str]  # their titles, by number


@dataclass
class Stimuli:
    rows: list[Stimulus] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    source: str = ""  # the file, or the name of a set of files
    suites: dict[str, Suite] = field(default_factory=dict)

    @property
    def text_columns(self) -> set[str]:
        """Return the columns that hold the first stimulus's words."""
        regions = self.rows[0].regions
        texts = {region.words for region in regions if region.words}
        return {
            "sentence",
            *(k for r in regions for k, v in r.cells.items() if words_in(v) in texts),
        }

    @property
    def columns(self) -> list[str]:
        """Return the columns in the order of the file, but with the sentence last."""
        names = dict.fromkeys(name for row in self.rows for name in row.cells)
        return sorted(names, key=lambda name: name == "sentence")


def suite_files(name: str) -> list[Path]:
    """Return the SyntaxGym suites that it names. Any JSON file is taken for one if it is alone."""
    if name in (agreement_pairs.NAME, toy_english.NAME):
        return []
    paths = [path for path in files_of(name) if not is_paperwork(path)]
    found = [path for path in paths if format_suffix(path) == ".json"]
    return [path for path in found if len(paths) == 1 or _SUITE_KEY.search(opening(path))]


def holds_stimuli(name: str) -> bool:
    """Return whether it names suites or tables of stimuli, and not mostly trees or plain text."""
    if name in (agreement_pairs.NAME, toy_english.NAME):
        return name == agreement_pairs.NAME
    paths = [path for path in files_of(name) if not is_paperwork(path)]
    tables = [path for path in paths if format_suffix(path) in SUFFIXES or choices_of(path)[1]]
    return 3 * len(tables) >= max(len(paths), 1) or bool(suite_files(name))
