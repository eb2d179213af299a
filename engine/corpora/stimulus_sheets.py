"""Stimuli from a spreadsheet: a row for each sentence, for each region, or for each pair."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from groundtree.engine.corpora.spreadsheet import (
    Columns,
    SheetRow,
    has_header,
    heading_key,
    parse_sheet,
)
from groundtree.engine.corpora.stimuli import (
    BAD,
    CRITICAL,
    GOOD,
    Region,
    Stimuli,
    Stimulus,
    words_in,
)
from groundtree.engine.errors import InputError, some

ITEM = ("item", "item id", "item number", "item no", "pair", "pair id", "set")
CONDITION = ("condition", "cond", "condition name")

_REGION = ("region", "region number", "region name")
_MARKING = ("critical", "critical word", "critical region", "target", "target word", "region")
_PAIR: Columns = {
    GOOD: ("sentence good", "good", "good sentence", "acceptable"),
    BAD: ("sentence bad", "bad", "bad sentence", "unacceptable"),
}
_WIDE: Columns = {"region1": ("r1",), "region2": ("r2",)}
_OTHERWISE_NAMED: Columns = {"sentence": ("stimulus", "sent", "text", "content", "sentences")}
# In this order, so that a title such as "Sentences" is not taken for the header.
_LAYOUTS: tuple[Columns, ...] = ({"sentence": ()}, _PAIR, _WIDE, _OTHERWISE_NAMED)
_JUDGEMENT = re.compile(r"^\s*[*?#%]+\s*(?=\w)")

Row = tuple[str, dict[str, str]]  # its place and its cells


def column_among(columns: Sequence[str], names: Sequence[str]) -> str:
    """The first of `names` that a column has, whatever its spaces and punctuation; else ""."""
    plain = {heading_key(column): column for column in reversed(columns)}
    return next((plain[key] for key in map(heading_key, names) if key in plain), "")


def _lowered(row: SheetRow) -> Row:
    """Headings are put in lower case, so that the output is the same however they were typed."""
    cells: dict[str, str] = {}
    for heading, cell in row.cells.items():
        name = heading.lower()
        while name in cells:
            name += "_"
        cells[name] = cell
    return row.place, cells


def _bare(word: str) -> str:
    return re.sub(r"^\W+|(?<=\w)\W+$", "", word).casefold()


def _marked(words: Sequence[str], mark: str) -> list[range]:
    """The places that a cell could mean: a position from 1, such as 5 or 5-6, or the words."""
    if numbers := re.fullmatch(r"([0-9]{1,4})(?:\s*[-–:]\s*([0-9]{1,4}))?", mark):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        return [range(first - 1, last)] * (1 <= first <= last <= len(words))
    wanted, bare = list(map(_bare, words_in(mark))), list(map(_bare, words))
    starts = (at for at in range(len(words)) if wanted and bare[at : at + len(wanted)] == wanted)
    return [range(at, at + len(wanted)) for at in starts]


def around(words: tuple[str, ...], critical: range, cells: Mapping[str, str]) -> list[Region]:
    parts = words[: critical.start], words[critical.start : critical.stop], words[critical.stop :]
    named = zip(("before", CRITICAL, "after"), parts, strict=True)
    return [Region(name, part, cells) for name, part in named]


def _regions_of(text: str, cells: Mapping[str, str]) -> list[Region]:
    """Bars in a sentence divide it into regions, which are numbered."""
    parts = _JUDGEMENT.sub("", text).split("|")
    names = map(str, range(1, len(parts) + 1)) if len(parts) > 1 else [""]
    return [Region(name, words_in(part), cells) for name, part in zip(names, parts, strict=True)]


def _by_region(rows: list[Row]) -> list[list[Row]] | None:
    """The rows of each sentence, if every row holds one region of an item in a condition."""
    columns = list(rows[0][1])
    item, condition, region = (column_among(columns, names) for names in (ITEM, CONDITION, _REGION))
    if not (item and region):
        return None
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for place, cells in rows:
        groups[cells[item], cells.get(condition, "")].append((place, cells))
    inner = [cells["sentence"] for group in groups.values() for _, cells in group[:-1]]
    if 2 * sum(text.endswith((".", "?", "!")) for text in inner) >= len(inner):
        return None
    for group in groups.values():
        labels = [cells[region] for _, cells in group]
        if len(set(labels)) < len(labels):
            return None
        if all(label.isdecimal() and len(label) < 9 for label in labels):
            group.sort(key=lambda row: int(row[1][region]))
    return list(groups.values())


def _sentences(
    rows: list[Row], source: str, notes: list[str]
) -> Iterator[tuple[str, list[Region]]]:
    columns = list(rows[0][1])
    if groups := _by_region(rows):
        notes.append(f"{source}: each row is a region; an item's rows make a sentence a condition")
        region = column_among(columns, _REGION)
        for group in groups:
            yield group[0][0], [Region(c[region], words_in(c["sentence"]), c) for _, c in group]
        return
    split = [_regions_of(cells["sentence"], cells) for _, cells in rows]
    if (marking := column_among(columns, _MARKING)) and all(len(own) == 1 for own in split):
        found = [_marked(own.words, own.cells[marking]) for (own,) in split]
        if lost := [place for (place, _), own in zip(rows, found, strict=True) if not own]:
            notes.append(f"{marking} is not used as a region: it names no words at {some(lost)}")
        else:
            split = [
                around(own.words, at[0], own.cells) for (own,), at in zip(split, found, strict=True)
            ]
            if twice := [place for (place, _), own in zip(rows, found, strict=True) if own[1:]]:
                notes.append(f"{marking} occurs twice, and the first is taken, at {some(twice)}")
    yield from zip((place for place, _ in rows), split, strict=True)


def _pairs(rows: list[Row]) -> Iterator[tuple[str, list[Region]]]:
    for number, (place, cells) in enumerate(rows, 1):
        others = {name: cell for name, cell in cells.items() if name not in _PAIR}
        item = {} if column_among(list(others), ITEM) else {"item": str(number)}
        others = {"group" if name in CONDITION else name: cell for name, cell in others.items()}
        for condition in _PAIR:
            own = item | others | {"condition": condition, "sentence": cells[condition]}
            yield place, _regions_of(cells[condition], own)


def _wide(rows: list[Row]) -> Iterator[tuple[str, list[Region]]]:
    matches = (re.fullmatch(r"r(?:egion)?[\W_]*([0-9]{1,4})", name) for name in rows[0][1])
    numbered = sorted((int(match[1]), match[0]) for match in matches if match)
    for place, cells in rows:
        yield place, [Region(str(at), words_in(cells[name]), cells) for at, name in numbered]


def is_sheet(text: str) -> bool:
    return any(has_header(text, columns) for columns in _LAYOUTS)


def parse_stimuli(text: str, path: Path, *, tokenizing: bool = True) -> Stimuli:
    source, notes = str(path), list[str]()
    layout = next((each for each in _LAYOUTS if has_header(text, each)), _LAYOUTS[0])
    try:
        rows = list(map(_lowered, parse_sheet(text, source, layout)))
    except InputError as error:
        others = "; or else good and bad, or region1, region2 and so on" * (not is_sheet(text))
        raise InputError(f"{error}{others}") from None
    if not any(cells.get("") for _, cells in rows):  # an empty column without a heading
        rows = [(place, {k: v for k, v in cells.items() if k}) for place, cells in rows]
    texts = (cells.get(name, "") for _, cells in rows for name in ("sentence", *_PAIR))
    if any(map(_JUDGEMENT.match, texts)):
        notes.append(f"{path.name}: marks such as * before a sentence are not scored")
    found = (
        _sentences(rows, path.name, notes)
        if "sentence" in layout
        else (_pairs if layout is _PAIR else _wide)(rows)
    )
    return Stimuli([Stimulus.of(*each, tokenizing=tokenizing) for each in found], notes)
