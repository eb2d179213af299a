"""Tie predictions to the items that they are about: a suite's own, or the user's for a sheet."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from groundtree.engine.corpora.headers import heading_key
from groundtree.engine.corpora.read_log import log_choice, log_omitted
from groundtree.engine.corpora.spreadsheet import plain_name
from groundtree.engine.corpora.stimuli import Stimuli, Stimulus, Suite
from groundtree.engine.corpora.table_path import split_table_name
from groundtree.engine.errors import InputError, located, quote
from groundtree.engine.surprisal.design import Design, levels
from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.suites.formulas import (
    WHOLE,
    Formula,
    Junction,
    Reference,
    Values,
    parse_formula,
    references_in,
)
from groundtree.engine.surprisal.suites.paper import JUDGED_BY_FIRST

ITEM_MARK = "#"  # between a file and one of its items, in an input

_METRICS: dict[str, Callable[[Floats], float]] = {
    **dict.fromkeys(("sum", "all"), np.sum),
    **{"mean": np.mean, "median": np.median, "range": np.ptp, "max": np.max, "min": np.min},
}
_MAX_FORMULAS, _MOST_NAMED, _QUOTED = 100, 12, 60


@dataclass(frozen=True, eq=False)
class Prediction:
    """What should hold of every item of a suite or a sheet."""

    formulas: tuple[Formula, ...]
    counted: int  # how many of them, from the first, an item must meet
    metric: str  # how a region's tokens make one number

    @cached_property
    def references(self) -> list[Reference]:
        return references_in(*self.formulas)

    def holds(self, values: Values) -> bool:
        return Junction(True, self.formulas[: self.counted]).holds(values)


@dataclass(frozen=True, eq=False)
class Item:
    data: str  # the name that reads it
    label: str
    group: str  # its suite
    prediction: Prediction
    stimuli: dict[int, Stimulus]  # by their positions in the design
    conditions: dict[str, list[int]]  # several in one condition are averaged

    @property
    def input(self) -> str:
        return f"{self.data}{ITEM_MARK}{self.label}"

    def spans(self, reference: Reference, at: int) -> list[list[int]]:
        """Return the positions of a stimulus's tokens in each region referred to."""
        spans = defaultdict[str, list[int]](list)
        for region, _, positions in self.stimuli[at].words():
            if reference.region in (WHOLE, region.name):
                spans[region.name] += positions
        return list(spans.values())

    @cached_property
    def tokens(self) -> dict[Reference, dict[int, list[list[int]]]]:
        return {
            each: {at: self.spans(each, at) for at in self.conditions[each.condition]}
            for each in self.prediction.references
        }

    def values(self, bits: Mapping[int, Floats]) -> Values:
        """Return each region's surprisal, from each stimulus's. An empty region has none."""
        metric = _METRICS[self.prediction.metric]

        def total(at: int, spans: list[list[int]]) -> float:
            defined = (own[own == own] for own in (bits[at][span] for span in spans))
            return float(sum(metric(own) for own in defined if own.size))

        return {
            each: fmean(total(at, spans) for at, spans in rows.items())
            for each, rows in self.tokens.items()
        }

    def lack(self) -> str:
        """Return what the prediction needs and the item does not have, if anything."""
        for region, condition in self.prediction.references:
            if condition not in self.conditions:
                return f"condition {quote(condition)}"
            for at in self.conditions[condition]:
                if region not in (WHOLE, *(each.name for each in self.stimuli[at].regions)):
                    return f"region {region} in {quote(condition)}"
        return ""


def _named(kind: str, name: str, known: Sequence[str], aliases: Sequence[tuple[str, str]]) -> str:
    """Return the one that is meant. Case and punctuation count only if they tell two apart."""
    for key in (str, plain_name, heading_key):
        for names in (zip(known, known, strict=True), aliases):
            if len(found := {own for alias, own in names if key(alias) == key(name) != ""}) == 1:
                return found.pop()
    listed = "; ".join(known[:_MOST_NAMED]) + "; …" * (len(known) > _MOST_NAMED)
    raise InputError(f"no {kind} is called {quote(name)}; the data has {listed or 'none'}")


def _prediction(
    texts: Sequence[str], design: Design, rows: Sequence[int], suite: Suite | None
) -> Prediction:
    conditions = levels(filter(None, (design.conditions[at] for at in rows)))
    regions = levels(r.name for at in rows for r in design.stimuli[at].regions if r.name)
    aliases = [(title, number) for number, title in suite.regions.items()] if suite else []
    for position, name in enumerate(regions, 1):
        aliases.append((f"region {name}" if name.isdecimal() else str(position), name))

    def resolve(named: Reference) -> Reference:
        region = (
            WHOLE if named.region == WHOLE else _named("region", named.region, regions, aliases)
        )
        return Reference(region, _named("condition", named.condition, conditions, ()))

    if len(texts) > _MAX_FORMULAS:
        raise InputError(f"there are more than {_MAX_FORMULAS} predictions")
    if (metric := suite.metric if suite else "sum") not in _METRICS:
        raise InputError(f"the metric {quote(metric)} is none of {', '.join(_METRICS)}")
    formulas = []
    for text in texts:
        with located(f"prediction {quote(text, _QUOTED)}"):
            formulas.append(parse_formula(text, resolve))
            if not references_in(formulas[-1]):
                raise InputError("it names no region, such as (5;%condition%)")
    is_first_only = suite and suite.name in JUDGED_BY_FIRST
    return Prediction(tuple(formulas), 1 if is_first_only else len(formulas), metric)


def _grouped[Key](rows: Iterable[int], key: Callable[[int], Key]) -> dict[Key, list[int]]:
    groups = defaultdict[Key, list[int]](list)
    for at in rows:
        groups[key(at)].append(at)
    return dict(groups)


def _item(
    design: Design, rows: list[int], data: str, label: str, group: str, prediction: Prediction
) -> Item:
    conditions = _grouped(rows, design.conditions.__getitem__)
    return Item(data, label, group, prediction, {at: design.stimuli[at] for at in rows}, conditions)


def _suite_items(stimuli: Stimuli, design: Design, typed: str) -> list[Item]:
    items, idle, partial = list[Item](), list[str](), list[str]()
    every = range(len(design.stimuli))
    for name, rows in _grouped(every, lambda at: design.stimuli[at].cells["suite"]).items():
        suite = stimuli.suites[name]
        if not (texts := [typed] if typed else suite.formulas):
            idle.append(name)
            continue
        with located(str(suite.path)):
            prediction = _prediction(texts, design, rows, suite)
        partial += [name] * (prediction.counted < len(texts))
        for label, own in _grouped(rows, lambda at: design.stimuli[at].cells["item"]).items():
            items.append(item := _item(design, own, str(suite.path), label, name, prediction))
            if lack := item.lack():
                needing = quote(" ".join(texts), _QUOTED)
                raise InputError(f"{suite.path}: item {label} has no {lack}, for {needing}")
    if partial:
        names = " and ".join(partial)
        log_choice(stimuli.source, f"only the first prediction of {names} counts, as in the paper")
    log_omitted(stimuli.source, "of the suites, with no prediction", idle if items else ())
    return items


def _sheet_items(stimuli: Stimuli, design: Design, typed: str) -> list[Item]:
    """An item that is in several groups is judged in each."""
    source, every = stimuli.source, range(len(design.stimuli))
    if not design.factors:
        advice = "name their columns, as in --set condition=verb,cue"
        raise InputError(f"{source}: a prediction needs conditions; {advice}")
    prediction = _prediction([typed], design, every, None)
    data = source if Path(split_table_name(source)[0]).is_file() else f"{source}/"
    units = _grouped(every, lambda at: (design.items[at], design.groups[at]))
    is_repeated = len(units) > len(design.members)
    items = []
    for (_, group), rows in units.items():
        label = design.labels[rows[0]] + (f", {group}" if is_repeated else "")
        items.append(_item(design, rows, data, label, group, prediction))
    if not (whole := [item for item in items if not item.lack()]):
        raise InputError(
            f"{source}: no item has all that the prediction needs; the first has no "
            f"{items[0].lack()}. An item's sentences must share a value in the column item"
        )
    lacking = (next(iter(item.stimuli.values())).place for item in items if item.lack())
    log_omitted(source, "of the items, as they lack what the prediction names", lacking)
    return whole


def predicted_items(stimuli: Stimuli, design: Design, typed: str) -> list[Item]:
    """Return the items that something is predicted of. A `typed` formula replaces a suite's."""
    if stimuli.suites:
        return _suite_items(stimuli, design, typed.strip())
    return _sheet_items(stimuli, design, typed) if typed.strip() else []


def regions_named(items: Sequence[Item]) -> list[str]:
    """Return the regions that the first item is judged by, or none for whole sentences."""
    prediction = items[0].prediction
    names = levels(
        each.region for each in references_in(*prediction.formulas[: prediction.counted])
    )
    return [] if WHOLE in names else names


def tokens_needed(items: Sequence[Item]) -> dict[int, int]:
    """Return how many tokens the predictions need, from the start of each stimulus."""
    needed = defaultdict[int, int](int)
    for item in items:
        for rows in item.tokens.values():
            for at, spans in rows.items():
                needed[at] = max([needed[at], *(span[-1] + 1 for span in spans if span)])
    return dict(needed)
