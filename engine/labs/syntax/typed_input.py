"""The sentences that a user types: one, several between slashes, or one with alternatives."""

import re
from itertools import islice, product

from groundtree.engine.corpora.spacing import join_as_written
from groundtree.engine.corpora.stimuli import JUDGEMENT_MARK, Region, Sentence, Stimulus, words_in
from groundtree.engine.errors import InputError

_MAX_SENTENCES = 8

_ALTERNATIVES = re.compile(r"\[([^\[\]/]*(?:/[^\[\]/]*)+)\]")
_SEPARATOR = re.compile(r"\s/\s(?![^\[]*\])")
_MAX_CHARACTERS = 30_000


def _expand_alternatives(text: str) -> list[str]:
    parts = _ALTERNATIVES.split(text)
    choices = (part.split("/") if at % 2 else [part] for at, part in enumerate(parts))
    return ["".join(chosen) for chosen in islice(product(*choices), _MAX_SENTENCES + 1)]


def _lines(text: str, tokenizing: bool) -> list[str]:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"the input is longer than {_MAX_CHARACTERS:,} characters; use a file")
    lines = text.split("\n")
    if len(lines) == 1:
        parts = _SEPARATOR.split(text)
        marked = (sentence.split("|") for part in parts for sentence in _expand_alternatives(part))
        join = join_as_written if tokenizing else " ".join
        lines = [join(map(str.strip, regions)) for regions in marked]
    return [line for line in lines if line.strip()] or [""]


def starred(text: str) -> list[bool]:
    """Return whether each typed sentence is marked as ungrammatical."""
    marks = map(JUDGEMENT_MARK.match, _lines(text, tokenizing=True))
    return [bool(mark and "*" in mark[0]) for mark in marks]


def typed_sentences(text: str, *, tokenizing: bool = True) -> list[Sentence]:
    """Parse typed input. Several lines are a sentence each, and a leading * is not scored."""
    lines = [JUDGEMENT_MARK.sub("", line) for line in _lines(text, tokenizing)]
    if len(lines) > _MAX_SENTENCES:
        raise InputError(f"more than {_MAX_SENTENCES} sentences; put them in a file, for Corpus")
    regions = ([Region("", words_in(line), {})] for line in lines)
    return [Stimulus.of("input", region, tokenizing=tokenizing).sentence for region in regions]


def as_typed(text: str) -> str:
    """Return the sentences on one line, with slashes between them."""
    return " / ".join(line for line in text.split("\n") if line.strip())
