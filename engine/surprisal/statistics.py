"""Means and rates with their 95% intervals."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from groundtree.engine.results.estimates import Estimate
from groundtree.engine.results.findings import wilson


class Interval(NamedTuple):
    """A mean and its 95% interval, which has no width for a single observation."""

    mean: float
    low: float
    high: float
    n: int


def mean_of(values: Sequence[float], correction: float = 1) -> Interval:
    """Return the mean with Student's t interval, whose width is multiplied by `correction`."""
    mean, margin, n = Estimate.of(values)
    half = correction * (margin or 0)
    return Interval(mean, mean - half, mean + half, n)


def rate_of(outcomes: Sequence[bool]) -> Interval:
    """Return the proportion with Wilson's interval."""
    rate, n = float(np.mean(outcomes)), len(outcomes)
    return Interval(rate, *wilson(rate, n), n)


def by_item[Key: Hashable](
    observations: Iterable[tuple[Key, str, float]],
) -> dict[Key, dict[str, float]]:
    """Return each item's mean in each condition, from (condition, item, value), less NaN."""
    cells: dict[Key, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for condition, item, value in observations:
        if value == value:
            cells[condition][item].append(value)
    return {
        condition: {item: sum(values) / len(values) for item, values in items.items()}
        for condition, items in cells.items()
    }


def is_crossed[Key: Hashable](cells: Mapping[Key, Mapping[str, float]]) -> bool:
    """Return whether there are several conditions, and every item is in all of them."""
    return len(cells) > 1 and len({frozenset(items) for items in cells.values()}) == 1


def means_of[Key: Hashable](
    cells: Mapping[Key, Mapping[str, float]], within: bool
) -> dict[Key, Interval]:
    """Return each condition's mean, with Cousineau-Morey intervals if `within` and crossed."""
    if not (within and is_crossed(cells)):
        return {condition: mean_of(list(items.values())) for condition, items in cells.items()}
    items = list(next(iter(cells.values())))
    table = np.array([[values[item] for item in items] for values in cells.values()])
    centred = table - table.mean(axis=0) + table.mean()
    correction = (len(cells) / (len(cells) - 1)) ** 0.5
    return {key: mean_of(row, correction) for key, row in zip(cells, centred.tolist(), strict=True)}
