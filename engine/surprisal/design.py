"""The design of a set of stimuli: its items, conditions, groups and minimal pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

from groundtree.engine.corpora.judgements import VERDICTS
from groundtree.engine.corpora.read_log import log_choice, log_omitted
from groundtree.engine.corpora.spreadsheet import plain_name
from groundtree.engine.corpora.stimuli import CRITICAL, Stimuli, Stimulus
from groundtree.engine.corpora.stimulus_sheets import CONDITION, ITEM, column_among, column_named
from groundtree.engine.errors import InputError, counted, quote
from groundtree.engine.surprisal.items import numbers_restart
from groundtree.engine.surprisal.options import DesignOptions

_GROUPS = ("suite", "type", "attractors", "phenomenon", "paradigm", "group")
_AMBIGUOUS_CONDITIONS = ("0", "1", "yes", "no", "true", "false")  # these say nothing of grammar
_GRAMMATICALITY = ("grammatical", "grammaticality", "acceptable")
_NO_LEVEL = "–"


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def levels(values: Iterable[str]) -> list[str]:
    """Return the distinct values in the order of the file, or sorted if all are counts."""
    distinct = list(dict.fromkeys(values))
    return (
        sorted(distinct, key=lambda x: (len(x), x))
        if all(map(str.isdecimal, distinct))
        else distinct
    )


def _is_merged(cells: Sequence[str]) -> bool:
    """Return whether each value stands once above empty cells, as merged cells are saved."""
    filled = list(filter(None, cells))
    is_sparse = bool(cells[0]) and 1 < len(filled) <= len(cells) / 2
    return is_sparse and all(a != b for a, b in pairwise(filled))


def _level_key(cell: str) -> str:
    """Return a key that ignores letter case, and under which 1, 1. and 1.0 are equal."""
    return plain_name(cell).removesuffix(".0").removesuffix(".") or cell


def _column_levels(stimuli: Stimuli, column: str, *, quietly: bool = False) -> list[str]:
    """Return a column's level for each stimulus, as it is first spelled."""
    cells = [row.cells.get(column, "") for row in stimuli.rows]
    if _is_merged(cells):
        for at in range(1, len(cells)):
            cells[at] = cells[at] or cells[at - 1]
        if not quietly:
            log_choice(stimuli.source, f"an empty {column} is the one above, as in merged cells")
    first: dict[str, str] = {}
    spellings = {cell: first.setdefault(_level_key(cell), cell) for cell in dict.fromkeys(cells)}
    return [spellings[cell] for cell in cells]


def _items(stimuli: Stimuli, columns: Sequence[str]) -> list[str]:
    """Return each stimulus's item, with its file. A stimulus without an item stands alone."""
    rows = zip(stimuli.rows, *(_column_levels(stimuli, name) for name in columns), strict=True)
    return [
        repr((row.place.rpartition(":")[0], *cells)) if cells and cells[-1] else row.place
        for row, *cells in rows
    ]


def _labels(stimuli: Stimuli, columns: Sequence[str], items: Sequence[str]) -> list[str]:
    """Return a short name for each stimulus's item, with its file only if that is needed."""
    rows = zip(stimuli.rows, *(_column_levels(stimuli, name) for name in columns), strict=True)
    named = [(Path(row.place).name, ", ".join(cells)) for row, *cells in rows]
    if len({label for _, label in named}) == len(set(items)):
        return [label for _, label in named]
    return [f"{place.rpartition(':')[0]}, {label}" if label else place for place, label in named]


def _item_columns(
    stimuli: Stimuli, factors: list[str], by: str, conditions: list[str]
) -> list[str]:
    """Return the column of items, after any column in whose groups the numbers start again."""
    if not (item := column_among(stimuli.columns, ITEM)):
        return []
    items, texts = _items(stimuli, [item]), [row.sentence.text for row in stimuli.rows]
    candidates = [by, *factors] if len(factors) > 1 else [by]
    if len(set(zip(items, conditions, strict=True))) < len(items):
        candidates += [name for name in stimuli.columns if name not in factors]
    for name in filter(None, dict.fromkeys(candidates)):
        groups = _column_levels(stimuli, name, quietly=True)
        is_grouping = name == by or len(set(groups)) <= max(2, len(set(items)), len(items) // 8)
        if (
            is_grouping
            and name not in stimuli.text_columns
            and numbers_restart(items, groups, texts)
        ):
            log_choice(
                stimuli.source,
                f"item numbers start again in each {name}, as their sentences are unrelated "
                f"(item={item} joins them)",
            )
            return [name, item]
    return [item]


def _compared_regions(rows: Sequence[Stimulus], option: str) -> list[str]:
    names = levels(region.name for row in rows for region in row.regions if region.name)
    if option.strip().lower() == "all":
        return []
    if not (requested := comma_separated(option)):
        return [name for name in names if name.lower() == CRITICAL]
    for name in requested:
        if not column_among(names, [name]):
            known = ", ".join(names) or "none"
            raise InputError(f"no region is called {quote(name)}; the data has {known}")
    return [name if name in names else column_among(names, [name]) for name in requested]


@lru_cache(1024)
def _is_grammatical(cell: str, condition: str) -> bool | None:
    name = _level_key(condition)
    return VERDICTS.get(
        _level_key(cell), None if name in _AMBIGUOUS_CONDITIONS else VERDICTS.get(name)
    )


@dataclass(frozen=True)
class Design:
    """The role of each stimulus. Each list down to `is_grammatical` has an entry for each one."""

    stimuli: list[Stimulus]
    items: list[str]  # its own place, if it has no item
    labels: list[str]  # of those items, for people
    conditions: list[str]  # all "" if the data has none
    groups: list[str]
    is_grammatical: list[bool | None]  # None if the data does not say
    by: str  # the column of the groups
    compared: list[str]  # the regions whose surprisal is compared; none for whole sentences
    is_split: bool  # whether the user asked for the groups, which then get a plot of regions each
    factors: list[str]  # the columns of the conditions
    cells: dict[str, tuple[str, ...]]  # each condition's levels of those

    @staticmethod
    def of(stimuli: Stimuli, options: DesignOptions) -> Design:
        """Find the design, and log the columns that it took."""
        columns, rows = stimuli.columns, stimuli.rows
        label_column = column_among(columns, _GRAMMATICALITY)
        factors = [column_named(columns, name) for name in comma_separated(options.condition)]
        if not factors and (default := column_among(columns, CONDITION) or label_column):
            factors = [default]
        by = column_named(columns, options.by) if options.by else column_among(columns, _GROUPS)
        by = "" if by in factors else by
        crossed = zip(rows, *(_column_levels(stimuli, name) for name in factors), strict=True)
        cells = [tuple(cell or _NO_LEVEL for cell in own) for _, *own in crossed]
        conditions = list(map(", ".join, cells))
        item_columns = [column_named(columns, name) for name in comma_separated(options.item)]
        item_columns = item_columns or _item_columns(stimuli, factors, by, conditions)
        labels = (row.cells.get(label_column, "") for row in rows)
        design = Design(
            rows,
            items := _items(stimuli, item_columns),
            _labels(stimuli, item_columns, items),
            conditions,
            _column_levels(stimuli, by),
            list(map(_is_grammatical, labels, conditions, strict=True)),
            by,
            _compared_regions(rows, options.region),
            is_split=bool(options.by),
            factors=factors,
            cells=dict(zip(conditions, cells, strict=True)),
        )
        if columns and not stimuli.suites:
            log_choice(stimuli.source, design._describe(item_columns, factors))
        return design

    def _describe(self, item_columns: Sequence[str], factors: Sequence[str]) -> str:
        roles = (
            ("item", len(self.members), item_columns),
            ("condition", len(set(self.conditions)), factors),
            *([("group", len(set(self.groups)), [self.by])] if self.by else []),
        )
        return ", ".join(
            f"{counted(count, unit)} from column {' × '.join(columns)}"
            if columns
            else f"no {unit} column"
            for unit, count, columns in roles
        )

    def log_irregular(self, source: str) -> None:
        """Log the stimuli that a summary leaves out or averages."""
        places = [row.place for row in self.stimuli]
        lacking = {at for at in range(len(places)) if not self.has_compared_region(at)}
        reason = f"with no words in region {' or '.join(self.compared)}"
        log_omitted(source, reason, (places[at] for at in sorted(lacking)))
        if self.pairs or {True, False} <= set(self.is_grammatical):
            unpaired = set(range(len(places))).difference(lacking, *self.pairs)
            reason = "from the pairs, with no partner or no clear one"
            log_omitted(source, reason, (places[at] for at in sorted(unpaired)))
        cells = list(zip(self.items, self.groups, self.conditions, strict=True))
        counts = Counter(cells)
        repeated = [at for at, cell in enumerate(cells) if counts[cell] > 1]
        if repeated and any(self.conditions):
            log_choice(
                source,
                f"{len(repeated):,} rows share an item and a condition, and are averaged in means "
                f"(the first is {Path(places[repeated[0]]).name})",
            )

    def has_compared_region(self, at: int) -> bool:
        regions = self.stimuli[at].regions
        return not self.compared or any(r.words for r in regions if r.name in self.compared)

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Return the positions of each item's stimuli."""
        indices = defaultdict(list)
        for index, item in enumerate(self.items):
            indices[item].append(index)
        return indices

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Return the positions of each (grammatical, ungrammatical) pair of an item and group.

        Where an item has as many of one as of the other, they are paired in order.
        """
        pairs: list[tuple[int, int]] = []
        for members in self.members.values():
            for group in levels(self.groups[at] for at in members):
                in_group = [at for at in members if self.groups[at] == group]
                good = [at for at in in_group if self.is_grammatical[at]]
                bad = [at for at in in_group if self.is_grammatical[at] is False]
                if len(good) == 1:
                    pairs += ((good[0], at) for at in bad)
                elif len(good) == len(bad):
                    pairs += zip(good, bad, strict=True)
        return [pair for pair in pairs if all(map(self.has_compared_region, pair))]

    def sample(self, count: int, seed: int) -> Design:
        """Return the design of `count` random items from each group."""
        by_group = defaultdict(list)
        for item, members in self.members.items():
            by_group[self.groups[members[0]]].append(item)
        rng = random.Random(seed)
        samples = (rng.sample(items, min(count, len(items))) for items in by_group.values())
        kept = sorted(at for items in samples for item in items for at in self.members[item])
        lists = "stimuli", "items", "labels", "conditions", "groups", "is_grammatical"
        return replace(self, **{name: [getattr(self, name)[at] for at in kept] for name in lists})  # type: ignore[arg-type]
