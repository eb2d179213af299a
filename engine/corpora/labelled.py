"""Sentences, or pairs of them, with a label each: ListOps, SST, inference sets and users' tables.

The format of a file is told by what is in it, as the published ones all end in .txt or .tsv.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice
from pathlib import Path
from sys import intern
from typing import Literal, NamedTuple

import msgspec

from groundtree.engine.corpora import listops
from groundtree.engine.corpora.brackets import parse_brackets
from groundtree.engine.corpora.datasets import files_of, is_paperwork, locate, only_file
from groundtree.engine.corpora.spreadsheet import SUFFIXES, Columns, parse_sheet, plain_name
from groundtree.engine.corpora.text import format_suffix, read_lines, read_text
from groundtree.engine.corpora.tokenize import split_sentences
from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.trees.binary import Order, order_of
from groundtree.engine.trees.tree import Tree, unescape

Kind = Literal["listops", "sentiment", "sentences", "pairs"]
Words = tuple[str, ...]

MAX_WORDS = 5000
SENTIMENTS = ("very negative", "negative", "neutral", "positive", "very positive")
_UNDECIDED = "-"  # SNLI's label where the annotators disagreed
_LABEL = ("gold_label", "entailment_judgment", "class", "category", "sentiment", "target", "value")
PAIR_COLUMNS = {"sentence1": ("premise", "sentence_A"), "sentence2": ("hypothesis", "sentence_B")}
_TEXTS: tuple[Columns, ...] = (
    PAIR_COLUMNS,
    {"sentence": ("text", "review", "phrase", "expression", "input", "source")},
)
_LINES_TO_HEADER = 30
# Pang and Lee's two sets have a file for each label, and TREC has a label before each question.
_LABEL_OF_FILE = {"rt-polarity.neg": "negative", "rt-polarity.pos": "positive"}
_LABEL_OF_FILE |= {"plot.tok.gt9.5000": "objective", "quote.tok.gt9.5000": "subjective"}
_QUESTION = re.compile(r"([A-Z]+):[a-z]+ (.+)")
_EXPRESSION = re.compile(r'(?:^|[\t,;|])[ ("]*\[ ?[A-Za-z]{2,6}[ ,()]+(?:\d[ ,)\]]|\[[A-Za-z ])')
_TITLE = re.compile(r'[^\d\["(][^\[\]]*|"[^\d\[(][^\[\]]*')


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
    solved = listops.solve(tokens)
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


class _Row(NamedTuple):
    texts: tuple[str, ...]
    label: str
    place: str
    parses: tuple[str, ...] = ()


def is_sentiment_tree(text: str) -> bool:
    return bool(re.match(r"\s*\([0-4]\s+\([0-4]\s", text))


def _label(text: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain_name(text))


def _is_parse(text: str) -> bool:
    return text.startswith("( ") and text.endswith(" )")


def _from_rows(rows: list[_Row]) -> Labelled:
    if len(rows[0].texts) == 1 and any(
        _EXPRESSION.search(row.texts[0]) for row in rows[:_LINES_TO_HEADER]
    ):
        items = []
        for (text,), label, place, _ in rows:
            if (label := _label(label)) and label not in listops.DIGITS:
                raise InputError(f"{place}: the label {quote(label)} is not a digit")
            item = expression_item(*listops.read_expression(text, place), place)
            items.append(item._replace(label=label))
        return Labelled("listops", items)
    if all(_is_parse(row.texts[0]) for row in rows[:5]):  # SICK's parsed files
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


class _Pair(msgspec.Struct):
    sentence1: str
    sentence2: str
    gold_label: str = ""
    sentence1_binary_parse: str = ""
    sentence2_binary_parse: str = ""


def _json_rows(path: Path) -> Iterator[_Row]:
    decoder = msgspec.json.Decoder(_Pair)
    for number, line in read_lines(path):
        if line.strip():
            try:
                first, second, label, *parses = msgspec.structs.astuple(decoder.decode(line))
            except msgspec.DecodeError as error:
                raise InputError(f"{path}:{number}: not a line of SNLI's form ({error})") from None
            yield _Row((first.strip(), second.strip()), label, f"{path}:{number}", tuple(parses))


def _sheet_rows(path: Path, columns: Columns) -> Iterator[_Row]:
    parses = {f"{name}_binary_parse": () for name in columns}
    for row in parse_sheet(
        read_text(path), str(path), columns, {"label": _LABEL, **parses}, bare_quotes=True
    ):
        texts, given = (tuple(row.cells[name] for name in names) for names in (columns, parses))
        yield _Row(texts, row.cells["label"], row.place, given)


def _expression_rows(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[_Row]:
    """Without a header. An expression may hold commas itself, so the label is split off an end."""
    for number, line in dropwhile(lambda entry: _TITLE.fullmatch(entry[1]), lines):
        text = line.replace('"', "").strip(" \t,;|")
        label = ""
        if first := re.fullmatch(r"([^\[(\t,;|]*?) *[\t,;|][\s,;|]*(.*)", text):
            label, text = first.groups()
        elif last := re.fullmatch(r"(.*[\])]) *[\t,;|][\s,;|]*(\w[\w.]*)", text):
            text, label = last.groups()
        yield _Row((text,), label, f"{path}:{number}")


def _bare_rows(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[_Row]:
    """Without a header: a sentence alone, or a label and then a sentence or two parses."""
    width = 0
    for number, line in lines:
        place, cells = f"{path}:{number}", [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) != (width := width or len(cells)):
            fault = "no label" if len(cells) < width else "more cells than the first"
            raise InputError(f"{place}: this row has {fault}; tabs should divide it into {width}")
        if width == 1:
            yield _Row((cells[0],), "", place)
        elif width == 2 or _is_parse(cells[1]):
            yield _Row(tuple(cells[1:3]), cells[0], place)
        else:
            raise InputError(f"{place}: the file needs a header, such as sentence and label")


def _file_label(path: Path) -> str:
    return _LABEL_OF_FILE.get(path.name.removesuffix(".gz"), "")


def _published_rows(path: Path) -> Iterator[_Row]:
    """These sets are published in Latin-1 and passed on in UTF-8, so a stray byte is no fault."""
    for number, line in enumerate(read_text(path, errors="replace").split("\n"), 1):
        place, question = f"{path}:{number}", _QUESTION.fullmatch(line := line.strip())
        if line and _file_label(path):
            yield _Row((line,), _file_label(path), place)
        elif question:
            yield _Row((question[2],), question[1], place)
        elif line:
            raise InputError(f"{place}: a line of TREC begins with a label such as NUM:date")


def _header_of(lines: list[str]) -> Columns | None:
    headings = [
        {re.sub(r"[\W_]", "", cell.casefold()) for cell in re.split(r"[,;|\t]", line)}
        for line in lines
    ]
    for cells in headings:
        for columns in _TEXTS:
            names = ({name, *others} for name, others in columns.items())
            if all(cells & {re.sub("_", "", name.lower()) for name in each} for each in names):
                return columns
    return None


def _read_file(path: Path) -> Labelled:
    if _file_label(path) or format_suffix(path) == ".label":
        return _from_rows(list(_published_rows(path)))
    filled = ((number, line) for number, line in read_lines(path) if line.strip(" \t,;"))
    opening = list(islice(filled, _LINES_TO_HEADER))
    lines = [line for _, line in opening]
    if not lines:
        raise InputError(f"{path}: the file is empty")
    if any(map(is_sentiment_tree, lines)):
        trees = parse_brackets(read_text(path), str(path))
        return Labelled("sentiment", [sentiment_item(tree, f"{path}:{n}") for n, tree in trees])
    if format_suffix(path) in (".json", ".jsonl") or lines[0].lstrip().startswith('{"'):
        return _from_rows(list(_json_rows(path)))
    holds_expressions = any(map(_EXPRESSION.search, lines))
    is_sheet = format_suffix(path) in SUFFIXES and not holds_expressions
    # Further down a file of plain sentences, one of them might be the word "text".
    columns = _header_of(lines if is_sheet or holds_expressions else lines[:1])
    if columns or is_sheet:
        return _from_rows(list(_sheet_rows(path, columns or _TEXTS[1])))
    rows = _expression_rows if holds_expressions else _bare_rows
    return _from_rows(list(rows(path, chain(opening, filled))))


def _paths(name: str) -> list[Path]:
    """A whole folder may well mix training and test data, so it is seldom read as one set."""
    if isinstance(part := locate(name), list):
        return part
    return list(filter(_file_label, files_of(name))) or [only_file(name)]


def holds_labels(name: str) -> bool:
    """Whether it is a table or a published set, as opposed to plain text or a treebank."""
    for path in [path for path in files_of(name) if not is_paperwork(path)][:1]:
        if _file_label(path) or format_suffix(path) in (*SUFFIXES, ".json", ".jsonl", ".label"):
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
