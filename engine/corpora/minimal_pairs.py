"""Read stimuli from spreadsheets, suites, plain text, trees and the published minimal pairs."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from groundtree.engine.corpora import agreement_pairs, toy_english
from groundtree.engine.corpora.datasets import files_of, is_paperwork, locate
from groundtree.engine.corpora.headers import Columns
from groundtree.engine.corpora.prose import Layout
from groundtree.engine.corpora.read_log import log_choice, log_count, log_omitted
from groundtree.engine.corpora.regions import around
from groundtree.engine.corpora.running_text import read_running_text
from groundtree.engine.corpora.sentences import is_plain_text, sentences_in_file
from groundtree.engine.corpora.spacing import join_as_written
from groundtree.engine.corpora.spreadsheet import has_header, parse_sheet
from groundtree.engine.corpora.stimuli import (
    BAD,
    GOOD,
    MAX_TOKENS,
    SUFFIXES,
    Region,
    Sentence,
    Stimuli,
    Stimulus,
    holds_stimuli,
    suite_files,
    words_in,
)
from groundtree.engine.corpora.stimulus_sheets import is_sheet, parse_stimuli
from groundtree.engine.corpora.suites import read_suites
from groundtree.engine.corpora.text import format_suffix, opening, read_text
from groundtree.engine.errors import InputError, quote

MAX_STIMULI = 1_000_000

_GULORDAVA: Columns = dict.fromkeys(("form", "class", "type", "prefix", "n_attr"), ())


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _stem(path: Path) -> str:
    return path.name.split(".")[0]


def _whole(place: str, text: str, cells: dict[str, str]) -> Stimulus:
    return Stimulus.of(place, [Region("", words_in(text), cells | {"sentence": text})])


def _at_verb(place: str, start: str, verb: str, rest: str, cells: dict[str, str]) -> Stimulus:
    """Make the verb the critical region, and capitalise the sentence as the models expect."""
    text, before = f"{start[:1].upper()}{start[1:]} {verb} {rest}".strip(), len(words_in(start))
    regions = around(words_in(text), range(before, before + 1), cells | {"sentence": text})
    return Stimulus.of(place, regions, is_whole=True)


def _generated(seed: int) -> Iterator[Stimulus]:
    for item, (attractors, start, *verbs, rest) in enumerate(
        agreement_pairs.generate(200, seed), 1
    ):
        for condition, verb in zip((GOOD, BAD), verbs, strict=True):
            cells = {"item": str(item), "condition": condition, "attractors": str(attractors)}
            yield _at_verb(f"{agreement_pairs.NAME}:{item}", start, verb, rest, cells)


def _blimp(text: str, path: Path) -> Iterator[Stimulus]:
    for number, line in _lines(text):
        try:
            pair = json.loads(line)
            sentences = {GOOD: pair["sentence_good"].strip(), BAD: pair["sentence_bad"].strip()}
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            wanted = "a JSON object with sentence_good and sentence_bad, as in BLiMP"
            raise InputError(f"{path}:{number}: expected {wanted}") from None
        paradigm = str(pair.get("UID", _stem(path)))
        cells = {"paradigm": paradigm, "phenomenon": str(pair.get("linguistics_term", paradigm))}
        for condition, sentence in sentences.items():
            own = {"item": f"{paradigm}:{number}", "condition": condition} | cells
            yield _whole(f"{path.name}:{number}", sentence, own)


def _is_marvin_linzen(text: str) -> bool:
    return bool(re.match(r"\s*(sing|plur|past|future)\w*\t[^\t\n]+\t", text))


def _marvin_linzen(text: str, path: Path) -> Iterator[Stimulus]:
    """Read Marvin and Linzen's pairs. Of an NPI's three sentences, the first and last are used."""
    for number, line in _lines(text):
        case, *sentences = map(str.strip, line.strip().split("\t"))
        if len(sentences) not in (2, 3) or not all(sentences):
            raise InputError(f"{path}:{number}: expected a case, then two or three sentences")
        for condition, words in ((GOOD, sentences[0]), (BAD, sentences[-1])):
            cells = {"item": f"{_stem(path)}:{number}", "condition": condition}
            cells |= {"paradigm": _stem(path), "case": case}
            stop = "" if words.endswith((".", "?", "!")) else "."
            yield _whole(f"{path.name}:{number}", f"{words[:1].upper()}{words[1:]}{stop}", cells)


def _gulordava(text: str, path: Path) -> Iterator[Stimulus]:
    """Read Gulordava's pairs: a correct and a wrong form after one prefix, on neighbouring rows."""
    item, prefix, seen = 0, "", set[str]()
    for row in parse_sheet(text, str(path), _GULORDAVA):
        if not (condition := {"correct": GOOD, "wrong": BAD}.get(row.name("class"))):
            cell = quote(row.cells["class"])
            raise InputError(f"{row.place}: the class is {cell}; it must be correct or wrong")
        if row.text("prefix") != prefix or condition in seen:
            item, prefix, seen = item + 1, row.text("prefix"), set()
        seen.add(condition)
        cells = {"item": str(item), "condition": condition, "type": row.text("type")}
        cells["attractors"] = row.text("n_attr")
        yield _at_verb(row.place, row.text("prefix"), row.text("form"), "", cells)


def _linzen(text: str, path: Path) -> Iterator[Stimulus]:
    """Read Linzen's `X.text`. `X.gold` has each verb's position, both forms and the attractors."""
    golds = [each for each in path.parent.iterdir() if each.name.startswith(f"{_stem(path)}.gold")]
    if not golds:
        raise InputError(f"{path}: its verbs should be in {_stem(path)}.gold, which is missing")
    lines, answers = list(_lines(text)), list(_lines(read_text(golds[0])))
    if len(lines) != len(answers):
        raise InputError(
            f"{path} has {len(lines):,} lines, but {golds[0].name} has {len(answers):,}"
        )
    for (number, line), (at, answer) in zip(lines, answers, strict=True):
        words = line.strip().removesuffix("<eos>").split()
        gold = re.fullmatch(r"([0-9]{1,4})\s+(\S+)\s+(\S+)\s+([0-9]+)", answer.strip())
        if not gold or int(gold[1]) >= len(words):
            raise InputError(
                f"{golds[0]}:{at}: expected a position, two verbs and a count; "
                "of Gulordava's set, name the .tab file"
            )
        start, rest = " ".join(words[: int(gold[1])]), " ".join(words[int(gold[1]) + 1 :])
        for condition, verb in ((GOOD, gold[2]), (BAD, gold[3])):
            cells = {"item": str(number), "condition": condition, "attractors": gold[4]}
            yield _at_verb(f"{path.name}:{number}", start, verb, rest, cells)


def _read_file(path: Path, tokenizing: bool, region_columns: Sequence[str]) -> list[Stimulus]:
    text, suffix = read_text(path), format_suffix(path)
    if suffix == ".jsonl":
        rows, layout = _blimp(text, path), "BLiMP's"
    elif suffix == ".text":
        rows, layout = _linzen(text, path), "Linzen's"
    elif has_header(text, _GULORDAVA):
        return list(_gulordava(text, path))
    elif not is_sheet(text) and _is_marvin_linzen(text):
        rows, layout = _marvin_linzen(text, path), "Marvin and Linzen's"
    else:
        return parse_stimuli(text, path, tokenizing=tokenizing, region_columns=region_columns)
    found = list(rows)
    log_count(path, len(found) // 2, "pair")
    log_choice(path, f"in {layout} format")
    return found


def _from_tokens(place: str, words: tuple[str, ...]) -> Stimulus:
    if len(words) > MAX_TOKENS:
        advice = "put one sentence on each line, or set max_length to leave long ones out"
        raise InputError(f"{place}: this sentence has more than {MAX_TOKENS} words; {advice}")
    return Stimulus(place, (Region("", words, {}),), Sentence(join_as_written(words), words))


def _from_text(name: str, tokenizing: bool, layout: Layout, most: int, seed: int) -> Stimuli:
    """Read text or trees.

    A line that is a sentence keeps its text as typed. Prose and trees have only tokens.
    """
    rows, too_long = list[Stimulus](), list[str]()
    if path := _text_file(name):
        found = Stimuli(rows, source=str(path))
        lines = set(map(str.strip, read_text(path).split("\n")))
        for place, text, words in sentences_in_file(path, "yes" if tokenizing else "no", layout):
            if len(words_in(text)) > most:
                too_long.append(place)
            elif text in lines:
                regions = [Region("", words_in(text), {})]
                rows.append(Stimulus.of(place, regions, tokenizing=tokenizing))
            else:
                rows.append(_from_tokens(place, words))
    else:
        bank = read_running_text(name, "auto" if tokenizing else "no", layout=layout, seed=seed)
        found = Stimuli(rows, bank.notes, name)
        for place, tree in zip(bank.places, bank.trees, strict=True):
            if len(tree.words) > most:
                too_long.append(place)
            else:
                rows.append(_from_tokens(place, tree.plain_words))
    if too_long and not rows:
        raise InputError(f"{name}: no sentence is within max_length ({most} words)")
    log_omitted(found.source, f"of more than {most} words", too_long)
    return found


def _text_file(name: str) -> Path | None:
    is_file = name != toy_english.NAME and is_plain_text(name) and len(files_of(name)) == 1
    return files_of(name)[0] if is_file else None


def _is_tabbed_table(name: str, region_columns: Sequence[str]) -> bool:
    """Return whether it is a .txt file with tabs, which is how spreadsheets save such a table."""
    path = _text_file(name)
    if not path or "\t" not in (text := opening(path)):
        return False
    return bool(region_columns) or is_sheet(text) or _is_marvin_linzen(text)


def _from_tables(name: str, tokenizing: bool, region_columns: Sequence[str]) -> Stimuli:
    folder, paths = locate(name), files_of(name)
    if isinstance(folder, Path) and folder.is_dir():
        tables = [path for path in paths if format_suffix(path) in SUFFIXES] or paths
        tables = [path for path in tables if path.parent == folder] or tables
        # Gulordava's items are published twice, and the table says more.
        sheets = {_stem(path) for path in tables if format_suffix(path) == ".tab"}
        tables = [p for p in tables if format_suffix(p) != ".text" or _stem(p) not in sheets]
        stems = set(map(_stem, tables))
        others = [p.name for p in paths if _stem(p) not in stems and not is_paperwork(p)]
        log_omitted(folder, "of its files, as no tables of stimuli", others)
        paths = tables
    found = Stimuli(source=str(paths[0] if len(paths) == 1 else Path(name)))
    for path in paths:
        found.rows += _read_file(path, tokenizing, region_columns)
        if len(found.rows) > MAX_STIMULI:
            raise InputError(f"{name} holds more than {MAX_STIMULI:,} sentences; split it")
    return found


def read_stimuli(
    name: str,
    *,
    tokenizing: bool = True,
    max_length: int = 0,
    seed: int = 0,
    layout: Layout = "auto",
    region_columns: Sequence[str] = (),
) -> Stimuli:
    """Read stimuli.

    `max_length` applies only to text and trees, so that a design stays complete.
    """
    if name == agreement_pairs.NAME:
        found = Stimuli(list(_generated(seed)), source=name)
        log_choice(name, "synthetic, made from templates")
    elif suite_files(name):
        found = read_suites(name, tokenizing=tokenizing)
    elif holds_stimuli(name) or _is_tabbed_table(name, region_columns):
        found = _from_tables(name, tokenizing, region_columns)
    else:
        found = _from_text(name, tokenizing, layout, max_length or 10**9, seed)
    if not found.rows:
        raise InputError("; ".join([f"{name}: no sentences found", *found.notes[-1:]]))
    return found
