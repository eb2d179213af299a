"""Sentences, or pairs of them, with labels: ListOps, SST, inference sets and users' tables."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from sys import intern
from typing import Literal, NamedTuple

from groundtree.engine.corpora import listops
from groundtree.engine.corpora.brackets import parse_brackets
from groundtree.engine.corpora.datasets import files_of, is_paperwork, locate, only_file
from groundtree.engine.corpora.labelled_rows import EXPRESSION, Row, file_label, is_parse, read_rows
from groundtree.engine.corpora.spreadsheet import SUFFIXES, plain_name
from groundtree.engine.corpora.text import format_suffix, opening, read_lines, read_text
from groundtree.engine.corpora.tokenize import split_sentences
from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.trees.binary import Order, order_of
from groundtree.engine.trees.tree import Tree, unescape

Kind = Literal["listops", "sentiment", "sentences", "pairs"]
Words = tuple[str, ...]

MAX_WORDS = 5000
SENTIMENTS = ("very negative", "negative", "neutral", "positive", "very positive")
_UNDECIDED = "-"  # SNLI's label where the annotators disagreed


class Item(NamedTuple):
    sentences: tuple[Words, ...]  # one, or a premise and a hypothesis
    label: str  # "" if the file gives none
    orders: tuple[Order, ...] | None = None  # a binary parse of each
    place: str = ""
    phrases: tuple[tuple[int, int, str], ...] = ()  # labelled spans: start, end and label


@dataclass
class Labelled:
    kind: Kind
    items: list[Item]
    notes: list[str] = field(default_factory=list)


def check_length(words: Words, place: str) -> Words:
    if len(words) > MAX_WORDS:
        raise InputError(f"{place}: {len(words):,} tokens are more than the {MAX_WORDS:,} allowed")
    return words


def expression_item(tokens: Words, order: Order | None, place: str) -> Item:
    solved = listops.solve(check_length(tokens, place))
    return Item((tokens,), str(solved.value), (order or solved.order,), place)


def parse_of(tree: Tree) -> Order:
    return order_of((span[1:] for span in tree.spans), len(tree.words))


def sentiment_item(tree: Tree, place: str) -> Item:
    """SST has a number from 0 to 4 where a treebank has a tag or a category."""
    parts = [(tag, at, at + 1) for at, tag in enumerate(tree.tags)] + list(tree.spans[::-1])
    if wrong := [label for label, _, _ in parts if label not in ("0", "1", "2", "3", "4")]:
        raise InputError(f"{place}: a sentiment tree's labels are 0 to 4, not {quote(wrong[-1])}")
    phrases = tuple((start, end, SENTIMENTS[int(n)]) for n, start, end in parts)
    return Item((tree.plain_words,), phrases[-1][2], (parse_of(tree),), place, phrases)


def binary_parse(text: str, place: str) -> tuple[Words, Order]:
    """`( ( Two women ) ( are here ) )`, as the inference sets write it."""
    words: list[str] = []
    spans, starts = [], []
    for piece in text.split(" "):
        if piece == "(":
            starts.append(len(words))
        elif piece != ")":
            words += [intern(unescape(piece))] * bool(piece)
        elif starts and starts[-1] < len(words):
            spans.append((starts.pop(), len(words)))
        else:
            raise InputError(f"{place}: a ) in the parse {quote(text)} closes nothing")
    if starts or not words:
        raise InputError(f"{place}: a ( in the parse {quote(text)} is never closed")
    return tuple(words), order_of(spans, len(words))


def is_sentiment_tree(text: str) -> bool:
    return bool(re.match(r"\s*\([0-4]\s+\([0-4]\s", text))


def _label(text: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain_name(text))


def _from_rows(rows: list[Row]) -> Labelled:
    # Where "good" is a label, "good." is the same one; alone, it may be an abbreviation.
    dotted = {f"{_label(label)}." for label in {row.label for row in rows} if label}
    rows = [r._replace(label=r.label[:-1]) if r.label.lower() in dotted else r for r in rows]
    if len(rows[0].texts) == 1 and any(EXPRESSION.search(row.texts[0]) for row in rows[:30]):
        items = []
        for (text,), label, place, _ in rows:
            if (label := _label(label)) and label not in listops.DIGITS:
                raise InputError(f"{place}: the label {quote(label)} is not a digit")
            item = expression_item(*listops.read_expression(text, place), place)
            items.append(item._replace(label=label))
        return Labelled("listops", items)
    if all(is_parse(row.texts[0]) for row in rows[:5]):  # SICK's parsed files
        rows = [row._replace(parses=row.texts) for row in rows]
    unparsed = [text for row in rows if not (row.parses and all(row.parses)) for text in row.texts]
    split, items = iter(split_sentences(unparsed, "auto")), []
    for texts, label, place, parses in rows:
        if not all(texts):
            raise InputError(f"{place}: a sentence is missing")
        if parses and all(parses):
            sentences, orders = zip(*(binary_parse(parse, place) for parse in parses), strict=True)
            items.append(Item(sentences, _label(label), orders, place))
        else:
            sentences = tuple(tuple(map(intern, words)) for words in islice(split, len(texts)))
            items.append(Item(sentences, _label(label), None, place))
    return Labelled("pairs" if len(rows[0].texts) == 2 else "sentences", items)


def _read_file(path: Path) -> Labelled:
    if any(map(is_sentiment_tree, opening(path).split("\n"))):
        trees = parse_brackets(read_text(path), str(path))
        return Labelled("sentiment", [sentiment_item(tree, f"{path}:{n}") for n, tree in trees])
    if not (rows := list(read_rows(path))):
        raise InputError(f"{path}: the file is empty")
    return _from_rows(rows)


def _paths(name: str) -> list[Path]:
    """A whole folder may well mix training and test data, so it is seldom read as one set."""
    if isinstance(part := locate(name), list):
        return part
    return list(filter(file_label, files_of(name))) or [only_file(name)]


def holds_labels(name: str) -> bool:
    """Whether it is a table or a published set, as opposed to plain text or a treebank."""
    for path in [path for path in files_of(name) if not is_paperwork(path)][:1]:
        if file_label(path) or format_suffix(path) in (*SUFFIXES, ".json", ".jsonl", ".label"):
            return True
        lines = [line.strip() for _, line in islice(read_lines(path), 5) if line.strip()]
        return all("\t" in line or is_sentiment_tree(line) for line in lines)
    return False


def read_labelled(name: str, *, needs_labels: bool = True) -> Labelled:
    """Pairs on which the annotators disagreed are left out if labels are needed, with a note."""
    found, *others = map(_read_file, _paths(name))
    found.items += (item for other in others for item in other.items)
    # A lost quotation mark can make one sentence of hundreds of rows, even in published copies.
    if too_long := [item for item in found.items if max(map(len, item.sentences)) > MAX_WORDS]:
        if len(too_long) == len(found.items):
            check_length(max(too_long[0].sentences, key=len), too_long[0].place)
        places = dict.fromkeys(item.place for item in too_long)
        found.items = [item for item in found.items if item.place not in places]
        found.notes.append(f"left out, with more than {MAX_WORDS:,} tokens: {some([*places])}")
    if needs_labels and (bare := next((item for item in found.items if not item.label), None)):
        raise InputError(f"{bare.place}: this row has no label")
    if needs_labels and found.kind == "pairs":
        kept = [item for item in found.items if item.label != _UNDECIDED]
        if not kept:
            raise InputError(f"{name}: no pair has an agreed label")
        if left_out := len(found.items) - len(kept):
            found.notes.append(f"{name}: left out {left_out:,} pairs that have no agreed label")
        found.items = kept
    return found
