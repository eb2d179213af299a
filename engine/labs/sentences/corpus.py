"""Sentences from whatever the user has: lines, a book, a treebank, or a table with labels."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from groundtree import assets
from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.labelled import Words, check_length, holds_labels, read_labelled
from groundtree.engine.corpora.relatedness import holds_relatedness, read_relatedness
from groundtree.engine.corpora.running_text import read_running_text
from groundtree.engine.corpora.tokenize import tokenize
from groundtree.engine.errors import InputError
from groundtree.engine.labs.sentences.settings import EVERYDAY

MOST_SENTENCES = 2_000_000
_ATTACHED = re.compile(r" (?=[.,;:!?%)]+(?: |$)|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[($]) ")
_QUOTED = re.compile(r'(["“]) ([^"“”]*?) (["”])')


@dataclass
class Corpus:
    sentences: list[Words] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # "" where there is none
    texts: list[str] = field(default_factory=list)  # the file or the story that each is from
    notes: list[str] = field(default_factory=list)

    def add(self, words: Words, place: str, text: str, label: str = "") -> None:
        if len(self.sentences) == MOST_SENTENCES:
            raise InputError(f"{place}: a corpus has at most {MOST_SENTENCES:,} sentences")
        self.sentences.append(check_length(words, place))
        self.places.append(place)
        self.labels.append(label)
        self.texts.append(text)


def spelled(words: Sequence[str]) -> str:
    """With punctuation back where people put it."""
    return _QUOTED.sub(r"\1\2\3", _ATTACHED.sub("", " ".join(words)))


def _everyday() -> Corpus:
    corpus, path = Corpus(), Path(assets.__file__).parent / f"{EVERYDAY}.toml"
    for topic, story in tomllib.loads(path.read_text("utf-8")).items():
        for number, line in enumerate(story.strip().split("\n"), 1):
            corpus.add(tuple(tokenize(line)), f"{topic}:{number}", topic, topic)
    return corpus


def read_corpus(name: str) -> Corpus:
    if name == EVERYDAY:
        return _everyday()
    corpus = Corpus()
    if name != toy_english.NAME and holds_relatedness(name):
        pairs = [(words, pair.place) for pair in read_relatedness(name) for words in pair.sentences]
    elif name != toy_english.NAME and holds_labels(name):
        found = read_labelled(name, needs_labels=False)
        corpus.notes = found.notes
        pairs = [
            (w, item.place) for item in found.items for w in item.sentences if item.sentences[1:]
        ]
        for item in found.items * (not pairs):
            corpus.add(item.sentences[0], item.place, name, item.label)
    else:
        return _running_text(name)
    for words, place in dict(pairs).items():  # a sentence may be in many pairs
        corpus.add(words, place, name)
    return corpus


def _running_text(name: str) -> Corpus:
    corpus = Corpus()
    paths = [] if name == toy_english.NAME else files_of(name)
    are_books = len(paths) > 1 and all(".txt" in p.suffixes or is_paperwork(p) for p in paths)
    for each in [str(p) for p in paths if not is_paperwork(p)] if are_books else [name]:
        bank = read_running_text(each)
        corpus.notes += [] if are_books else bank.notes
        for tree, place in zip(bank.trees, bank.places, strict=True):
            corpus.add(tree.plain_words, place, place.rpartition(":")[0])
    return corpus
