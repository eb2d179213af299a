"""Means and rates with their 95% intervals."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtr, stdtrit

from groundtree.engine.results.estimates import Estimate
from groundtree.engine.results.findings import wilson

TIE = 1e-4  # bits; sentences that a model cannot tell apart differ by rounding alone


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


class Contrast(NamedTuple):
    """An estimate with its 95% interval and its two-sided test against zero, where it has them."""

    n: int
    mean: float
    low: float | None = None
    high: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None


def sum_of_means(samples: Sequence[Sequence[float]]) -> Contrast:
    """Test the sum of independent samples' means: by Student's t for one, and Welch's for more."""
    sizes = np.array(list(map(len, samples)))
    n, mean = int(sizes.sum()), float(sum(map(np.mean, samples)))
    if sizes.min() < 2:
        return Contrast(n, mean)
    variances = np.array([np.var(sample, ddof=1) for sample in samples]) / sizes
    if (error := float(variances.sum() ** 0.5)) < TIE / 10:  # a test would be one of rounding
        mean = mean if abs(mean) > TIE else 0.0
        return Contrast(n, mean, mean, mean)
    welch = float(error**4 / (variances**2 / (sizes - 1)).sum())
    df, t = n - 1 if len(samples) == 1 else welch, mean / error
    half, p = float(stdtrit(df, 0.975)) * error, float(2 * stdtr(df, -abs(t)))
    return Contrast(n, mean, mean - half, mean + half, t, round(df, 1), p)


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
