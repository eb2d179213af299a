"""The rows of a file of labelled sentences, whichever way it lays them out.

The format of a file is told by what is in it, as the published ones all end in .txt or .tsv.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from groundtree.engine.corpora.plain_text import refuse_other_data
from groundtree.engine.corpora.spreadsheet import (
    SUFFIXES,
    Columns,
    has_columns,
    has_header,
    parse_sheet,
    unquoted,
)
from groundtree.engine.corpora.text import (
    filled_lines,
    format_suffix,
    opening,
    read_lines,
    read_text,
)
from groundtree.engine.errors import InputError

_LABEL = ("gold_label", "entailment_judgment", "class", "category", "sentiment", "target", "value")
PAIR_COLUMNS = {"sentence1": ("premise", "sentence_A"), "sentence2": ("hypothesis", "sentence_B")}
_TEXTS: tuple[Columns, ...] = (
    PAIR_COLUMNS,
    {"sentence": ("text", "review", "phrase", "expression", "input", "source")},
)
_LONGEST_LABEL = 3  # words
# Pang and Lee's two sets have a file for each label, and TREC has a label before each question.
_LABEL_OF_FILE = {"rt-polarity.neg": "negative", "rt-polarity.pos": "positive"}
_LABEL_OF_FILE |= {"plot.tok.gt9.5000": "objective", "quote.tok.gt9.5000": "subjective"}
_QUESTION = re.compile(r"([A-Z]+):[a-z]+ (.+)")
EXPRESSION = re.compile(r'(?m)(?:^|[\t,;|])[ ("]*\[ ?[A-Za-z]{2,6}[ ,()]+(?:\d[ ,)\]]|\[[A-Za-z ])')
_TITLE = re.compile(r'[^\d\["(][^\[\]]*|"[^\d\[(][^\[\]]*')


class Row(NamedTuple):
    texts: tuple[str, ...]
    label: str
    place: str
    parses: tuple[str, ...] = ()


def is_parse(text: str) -> bool:
    return text.startswith("( ") and text.endswith(" )")


class _Pair(msgspec.Struct):
    sentence1: str
    sentence2: str
    gold_label: str = ""
    sentence1_binary_parse: str = ""
    sentence2_binary_parse: str = ""


def _json_rows(path: Path) -> Iterator[Row]:
    decoder = msgspec.json.Decoder(_Pair)
    for place, line in filled_lines(path):
        try:
            first, second, label, *parses = msgspec.structs.astuple(decoder.decode(line))
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{place}: not a line of SNLI's form ({error})") from None
        yield Row((first.strip(), second.strip()), label, place, tuple(parses))


def _sheet_rows(path: Path, columns: Columns) -> Iterator[Row]:
    parses = {f"{name}_binary_parse": () for name in columns}
    for row in parse_sheet(
        read_text(path), str(path), columns, {"label": _LABEL, **parses}, bare_quotes=True
    ):
        texts, given = (tuple(row.cells[name] for name in names) for names in (columns, parses))
        yield Row(texts, row.cells["label"], row.place, given)


def _filled(path: Path) -> Iterator[tuple[str, str]]:
    """Tabs at the start of a line are kept: they stand for empty cells."""
    return ((f"{path}:{n}", line.rstrip()) for n, line in read_lines(path) if line.strip(" \t,;"))


def _expression_rows(path: Path) -> Iterator[Row]:
    """Without a header. An expression may hold commas itself, so the label is split off an end."""
    for place, line in dropwhile(lambda entry: _TITLE.fullmatch(entry[1]), _filled(path)):
        text, label = line.replace('"', "").strip(" \t,;|"), ""
        if first := re.fullmatch(r"([^\[(\t,;|]*+)[\t,;|][\s,;|]*+(.*)", text):
            label, text = first.groups()
        elif last := re.fullmatch(r"(.*[\])]) *[\t,;|][\s,;|]*(\w[\w.]*)", text):
            text, label = last.groups()
        yield Row((text,), label, place)


def _cells(line: str) -> list[str]:
    """Quotation marks round a line on its own are the writer's, and not a spreadsheet's."""
    if re.fullmatch(r'"[^\t]*"(?:\t"[^\t]*")+', line):
        return [cell.replace('""', '"').strip() for cell in line[1:-1].split('"\t"')]
    cells = [cell.strip() for cell in line.split("\t")]
    return list(map(unquoted, cells)) if cells[1:] else cells


def _bare_rows(path: Path) -> Iterator[Row]:
    """Without a header: a sentence alone, a sentence and its label in either order, or a label
    and two parses."""
    rows = {place: _cells(line) for place, line in _filled(path)}
    refuse_other_data(path, "sentences, with or without labels")
    width = len(next(iter(rows.values()), ()))
    for place, cells in rows.items():
        if len(cells) != width:
            fault = "no label" if len(cells) < width else "more cells than the first"
            raise InputError(f"{place}: this row has {fault}; tabs should divide it into {width}")
    words = [sum(len(cells[at].split()) for cells in rows.values()) for at in range(min(width, 2))]
    for place, cells in rows.items():
        if width == 1:
            yield Row((cells[0],), "", place)
        elif is_parse(cells[1]):
            yield Row(tuple(cells[1:3]), cells[0], place)
        elif width == 2 and min(words) <= _LONGEST_LABEL * len(rows):
            label, sentence = cells if words[0] <= words[1] else cells[::-1]
            yield Row((sentence,), label, place)
        else:
            raise InputError(f"{place}: the file needs a header, such as sentence and label")


def file_label(path: Path) -> str:
    return _LABEL_OF_FILE.get(path.name.removesuffix(".gz"), "")


def _published_rows(path: Path) -> Iterator[Row]:
    label = file_label(path)
    text = read_text(path) if label else read_text(path, errors="replace")  # TREC has a stray byte
    for number, line in enumerate(text.split("\n"), 1):
        place, question = f"{path}:{number}", _QUESTION.fullmatch(line := line.strip())
        if line and label:
            yield Row((line,), label, place)
        elif question:
            yield Row((question[2],), question[1], place)
        elif line:
            raise InputError(f"{place}: a line of TREC begins with a label such as NUM:date")


def read_rows(path: Path) -> Iterator[Row]:
    text, suffix = opening(path).lstrip(" \t,;\n"), format_suffix(path)
    if file_label(path) or suffix == ".label":
        return _published_rows(path)
    if suffix in (".json", ".jsonl") or text.startswith('{"'):
        return _json_rows(path)
    holds_expressions = bool(EXPRESSION.search(text))
    # Further down a file of plain sentences, one of them might be the word "text".
    top = text if suffix in SUFFIXES or holds_expressions else text.partition("\n")[0]
    for columns in _TEXTS:
        if has_header(top, columns) or has_columns(path, {**columns, "label": _LABEL}):
            return _sheet_rows(path, columns)
    if holds_expressions:
        return _expression_rows(path)
    return _sheet_rows(path, _TEXTS[1]) if suffix in SUFFIXES and text else _bare_rows(path)
