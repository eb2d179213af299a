"""Two models' results for one input, with each view showing both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from groundtree.engine import catalog
from groundtree.engine.events import Inspected
from groundtree.engine.model import Query
from groundtree.engine.results import Result
from groundtree.engine.results.composite import SideBySide

type _Maker = Callable[[], Result]


def names_of(query: Query) -> tuple[str, str]:
    """Return short titles that tell the model and its rival apart."""
    own, other = Path(query.model), Path(query.compare)
    first, second = own.name, other.name
    if first == second and own != other:  # such as seed-0 of two groups
        first, second = (Path(*path.parts[-2:]).as_posix() for path in (own, other))
    if query.snapshot is not None:
        first += f" at step {query.snapshot:,}"
    return first, f"{second} (2nd)" if second == first else second


def rival_views(query: Query, found: Inspected) -> list[catalog.ViewSpec]:
    """Return the views among the results that only the rival has."""
    if not query.compare:
        return []
    own = {view.name for view in catalog.find(query.model)[0].views}
    added = {*found.results, *found.later} - own
    views = catalog.find(query.compare)[0].views
    return [replace(view, leads=False) for view in views if view.name in added]


def _makers(found: Inspected) -> dict[str, _Maker]:
    return {name: partial(found.results.__getitem__, name) for name in found.results} | found.later


def _side_by_side(makers: dict[str, _Maker], rival: str) -> SideBySide:
    return SideBySide({title: make() for title, make in makers.items()}, rival=rival)


def beside(own: Inspected, rival: Inspected, query: Query) -> Inspected:
    """Set each of the rival's results beside the model's, except in its `joint` views."""
    names = names_of(query)
    ours, theirs = _makers(own), _makers(rival)
    ours_for = {other: name for name, other in own.counterparts.items() if other not in ours}
    results, later = dict(own.results), dict(own.later)
    for view, make in theirs.items():
        if (name := ours_for.get(view, view)) in own.joint:
            continue
        first, second = names
        if name != view:
            second += f" ({catalog.find(query.compare)[0].view(view).title.lower()})"
        parts = ({first: ours[name]} if name in ours else {}) | {second: make}
        if name in own.later or view in rival.later:
            results.pop(name, None)
            later[name] = partial(_side_by_side, parts, second)
        else:
            results[name] = _side_by_side(parts, second)
    return replace(own, results=results, later=later, rival_verdict=rival.verdict)
