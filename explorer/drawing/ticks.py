"""Choose round numbers for an axis that is drawn without pyqtgraph."""

import math


def round_ticks(low: float, high: float, least_gap: float) -> list[float]:
    """Return the multiples within the limits of the smallest 1, 2 or 5 × 10ⁿ that is gap enough."""
    power = 10 ** math.floor(math.log10(least_gap))
    gap = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_gap)
    return [n * gap for n in range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1)]
