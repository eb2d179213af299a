"""Number the series of a chart, so that a model has the same colour wherever it appears."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from groundtree.engine import catalog


@cache
def _model_numbers() -> dict[str, int]:
    return {
        spec.id: number
        for lab in catalog.labs()
        for number, spec in enumerate(lab.models, lab.first_color)
    }


def model_in(name: str) -> str:
    """Return the model that a series is named after, as in "rnng (beam 30)", or nothing."""
    first = name.removeprefix("2nd: ").partition(" ")[0].rstrip(",:")
    return first if first in _model_numbers() else ""


def series_numbers(names: Sequence[str], wished: Sequence[int] | None = None) -> list[int]:
    """Return a number for the colour, dashes and marker of each series of one chart.

    A model gets its own. Any other series gets the one that it wishes for, by default its position,
    unless a series of another name has that.
    """
    wishes = list(zip(names, range(len(names)) if wished is None else wished, strict=True))
    numbers: dict[str, int] = {}
    for name, wish in sorted(wishes, key=lambda pair: not model_in(pair[0])):
        number = _model_numbers().get(model_in(name), wish)
        if name and name not in numbers:
            taken = {*numbers.values()}
            numbers[name] = (
                next(n for n in count() if n not in taken) if number in taken else number
            )
    return [numbers.get(name, wish) for name, wish in wishes]
