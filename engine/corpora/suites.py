"""Read test suites in SyntaxGym's JSON format, from a file or a folder."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.read_log import log_count, log_omitted
from groundtree.engine.corpora.stimuli import (
    Region,
    Stimuli,
    Stimulus,
    Suite,
    suite_files,
    words_in,
)
from groundtree.engine.corpora.text import read_text
from groundtree.engine.errors import InputError, quote

PUBLISHED = Path("published", "accuracy_by_suite.csv")  # beside the suites

_MAX_BYTES, _MAX_SENTENCES, _MAX_REGIONS = 32 * 2**20, 200_000, 200


class _Region(msgspec.Struct):
    region_number: int
    content: str | int | None = ""


class _Condition(msgspec.Struct):
    condition_name: str
    regions: list[_Region]


class _Item(msgspec.Struct):
    conditions: list[_Condition]
    item_number: int | str | None = None


class _Meta(msgspec.Struct):
    name: str = ""
    metric: str = "sum"


class _Prediction(msgspec.Struct):
    formula: str


class _File(msgspec.Struct):
    items: list[dict[str, Any]]
    meta: _Meta = msgspec.field(default_factory=_Meta)
    region_meta: dict[int, str] = {}
    predictions: list[_Prediction | str] = []


def _converted[Kind](content: object, kind: type[Kind], fault: str) -> Kind:
    try:
        return msgspec.convert(content, kind, strict=False, str_keys=True)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{fault}: {error}") from None


def _decoded(path: Path) -> _File:
    if path.stat().st_size > _MAX_BYTES or len(text := read_text(path)) > _MAX_BYTES:
        raise InputError(f"{path}: a suite may have {_MAX_BYTES >> 20} MB at most; split it")
    try:
        content = json.loads(text)
        json.dumps(content, ensure_ascii=False).encode()  # an escape can give half a character
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError, ValueError:
        fault = "it nests too deeply, or has a broken character or number"
        raise InputError(f"{path}: not a SyntaxGym suite: {fault}") from None
    return _converted(content, _File, f"{path}: not a SyntaxGym suite")


def _stimulus(suite: Suite, item: str, condition: _Condition, tokenizing: bool) -> Stimulus:
    """Join the words as a writer would. A region that the condition leaves out is empty."""
    place, name = f"{suite.path}:item {item.replace(':', ' ')}", condition.condition_name
    texts = {
        str(each.region_number): "" if each.content is None else str(each.content)
        for each in condition.regions
    }
    if len(texts) < len(condition.regions):
        raise InputError(f"{place}: two regions of {quote(name)} have the same number")
    if len(numbers := sorted({*suite.regions, *texts}, key=int)) > _MAX_REGIONS:
        raise InputError(f"{place}: there are more than {_MAX_REGIONS} regions")
    cells = {"suite": suite.name, "item": item, "condition": name}
    regions = tuple(
        Region(
            number,
            words_in(texts.get(number, "")),
            cells | {"region": number, "region_name": suite.regions.get(number, "")},
        )
        for number in numbers
    )
    # Some suites set punctuation off by spaces inside a region too.
    words = [Region("", (word,), {}) for region in regions for word in region.words]
    return replace(Stimulus.of(place, words, tokenizing=tokenizing), regions=regions)


def _stimuli(suite: Suite, items: list[dict[str, Any]], tokenizing: bool) -> Iterator[Stimulus]:
    seen = set[str]()
    for position, fields in enumerate(items, 1):
        number = str(position if (given := fields.get("item_number")) is None else given)
        place = f"{suite.path}: item {quote(number)}"
        conditions = _converted(fields, _Item, place).conditions
        if number in seen:
            raise InputError(f"{place} occurs twice")
        seen.add(number)
        if not conditions or len({each.condition_name for each in conditions}) < len(conditions):
            raise InputError(f"{place} needs conditions, each with a name of its own")
        yield from (_stimulus(suite, number, each, tokenizing) for each in conditions)


def read_suites(name: str, *, tokenizing: bool = True) -> Stimuli:
    paths = suite_files(name)
    found = Stimuli(source=str(paths[0] if len(paths) == 1 else paths[0].parent))
    for path in paths:
        content = _decoded(path)
        if not content.items:
            raise InputError(f"{path}: the suite has no items")
        # A copy that was edited often keeps the name inside it.
        names = content.meta.name.strip(), path.name.split(".")[0], str(path)
        own = next(each for each in names if each and each not in found.suites)
        formulas = (each if isinstance(each, str) else each.formula for each in content.predictions)
        regions = {str(number): title for number, title in content.region_meta.items()}
        found.suites[own] = Suite(own, path, content.meta.metric, tuple(formulas), regions)
        for stimulus in _stimuli(found.suites[own], content.items, tokenizing):
            found.rows.append(stimulus)
            if len(found.rows) > _MAX_SENTENCES:
                raise InputError(f"{name} holds more than {_MAX_SENTENCES:,} sentences; split it")
    log_count(found.source, len(paths), "SyntaxGym suite")
    log_count(found.source, len(found.rows), "sentence")
    read = {*paths, *(path.parent / PUBLISHED for path in paths)}
    others = (path.name for path in files_of(name) if not (path in read or is_paperwork(path)))
    log_omitted(found.source, "of its files, as no suites", others)
    return found
