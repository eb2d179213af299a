"""What the lab's models share in scoring and in writing predictions."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from groundtree.engine.events import Output
from groundtree.engine.results import Column, Row

_ROWS_IN_EVENT = 2000


def correlation(first: ArrayLike, second: ArrayLike) -> float | None:
    """Pearson's r, if it is defined."""
    x, y = np.asarray(first, float), np.asarray(second, float)
    if len(x) < 3 or math.isclose(np.ptp(x), 0) or math.isclose(np.ptp(y), 0):
        return None
    return float(np.corrcoef(x, y)[0, 1])


def csv_lines(headings: Sequence[str], rows: Iterable[Row]) -> Iterator[Output]:
    columns, remaining = tuple(map(Column, headings)), iter(rows)
    yield Output.csv(columns, (), heading=True)
    while batch := tuple(islice(remaining, _ROWS_IN_EVENT)):
        yield Output.csv(columns, batch, heading=False)
