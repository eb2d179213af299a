"""Put the words of a table back into their texts, whatever the order of its rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from groundtree.engine.errors import InputError, quote
from groundtree.engine.normalization import normalize_text


class Entry(NamedTuple):
    """What a row says about the text. The rows of all participants for a word say the same."""

    item: str
    versions: tuple[str, ...]  # cells that may tell apart several texts of one item
    sentence: int  # its number in the item, or 0
    position: int
    word: str


@dataclass(frozen=True)
class Text:
    item: str
    name: str  # the item, and its version if it has several
    words: tuple[str, ...]  # each is a cell, which may hold several
    positions: tuple[int, ...]
    gaps: tuple[int, ...]  # the indices of the words that follow missing ones


class Arrangement(NamedTuple):
    texts: list[Text]
    indices: dict[Entry, int]  # among the words of all texts, end to end
    versions: tuple[int, ...]  # those that were needed
    by_sentence: bool  # whether positions start again in each sentence


_Slots = dict[tuple[int, int], list[Entry]]  # by sentence and position
_Grouping = dict[tuple[str, ...], _Slots]  # by item and version


def _group(entries: Iterable[Entry], versions: Sequence[int], by_sentence: bool) -> _Grouping:
    groups: _Grouping = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        key = entry.item, *(entry.versions[at] for at in versions)
        groups[key][entry.sentence * by_sentence, entry.position].append(entry)
    return groups


def _conflicts(groups: _Grouping) -> Iterator[tuple[Entry, Entry]]:
    return (
        (first, other)
        for slots in groups.values()
        for first, *others in slots.values()
        for other in others
        if normalize_text(other.word) != normalize_text(first.word)
    )


def _gaps(slots: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    return tuple(
        at
        for at, ((sentence, position), (following, its_position)) in enumerate(pairwise(slots), 1)
        if (following, its_position) != (sentence, position + 1)
        and not (following == sentence + 1 and its_position <= 1)
    )


def _is_mostly_whole(groups: _Grouping) -> bool:
    """Return whether few words are missing. A column that varies by word tears texts apart."""
    gaps = sum(len(_gaps(sorted(slots))) for slots in groups.values())
    return 5 * (gaps + len(groups)) <= 2 * sum(map(len, groups.values()))


def _natural(key: Sequence[str]) -> list[str]:
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in key]


def _arranged(groups: _Grouping, versions: tuple[int, ...], by_sentence: bool) -> Arrangement:
    texts, indices, count = list[Text](), dict[Entry, int](), 0
    starts = dict[tuple[tuple[str, ...], tuple[int, ...]], int]()
    for key in sorted(groups, key=_natural):
        slots = dict(sorted(groups[key].items()))
        words, gaps = tuple(own[0].word for own in slots.values()), _gaps(slots)
        if (words, gaps) not in starts:  # a text under two names is one, and in one fold
            starts[words, gaps], count = count, count + len(words)
            positions = tuple(position for _, position in slots)
            texts.append(Text(key[0], " ".join(filter(None, key)), words, positions, gaps))
        for at, own in enumerate(slots.values(), starts[words, gaps]):
            indices |= dict.fromkeys(own, at)
    return Arrangement(texts, indices, versions, by_sentence)


def arrange(places: Mapping[Entry, str], advice: str) -> Arrangement:
    """Group by item and, only where words would share a position, by the fewest further cells."""
    count = len(next(iter(places)).versions)
    has_sentences = len({entry.sentence for entry in places}) > 1
    for size in range(count + 1):
        for versions in combinations(range(count), size):
            for by_sentence in (False, True) if has_sentences else (False,):
                groups = _group(places, versions, by_sentence)
                if not any(_conflicts(groups)) and (not versions or _is_mostly_whole(groups)):
                    return _arranged(groups, versions, by_sentence)
    first, other = next(_conflicts(groups), None) or next(_conflicts(_group(places, (), False)))
    of_item = f" of item {quote(first.item)}" if first.item else ""
    raise InputError(
        f"{places[other]}: word {other.position}{of_item} is {quote(other.word)}, but "
        f"{quote(first.word)} at {places[first]}; {advice}"
    )
