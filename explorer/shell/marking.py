"""Which spot the keyboard's mark goes to next."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from groundtree.explorer.drawing.canvas import Spot

_SIDEWAYS_COST = 3  # so that the mark keeps to its row or column


def _reading_order(spot: Spot) -> tuple[float, float, float, str]:
    return round(spot.rect.center().y()), spot.rect.center().x(), spot.rect.width(), spot.tip


def after(spots: Sequence[Spot], mark: Spot | None, way: int = 1) -> Spot | None:
    """The next in reading order, or with `way` −1 the previous. Without a mark, the first."""
    ordered = sorted(spots, key=_reading_order)[::way]
    if mark:
        own = _reading_order(mark)
        ordered = [
            spot
            for spot in ordered
            if (_reading_order(spot) > own if way > 0 else _reading_order(spot) < own)
        ]
    return next(iter(ordered), None)


def towards(spots: Sequence[Spot], mark: Spot, direction: QPointF) -> Spot | None:
    """The nearest in a direction, which is a unit vector."""
    costs = {}
    for at, spot in enumerate(spots):
        gap = spot.rect.center() - mark.rect.center()
        ahead = QPointF.dotProduct(gap, direction)
        if ahead > 0.5:
            costs[at] = ahead + _SIDEWAYS_COST * (gap - direction * ahead).manhattanLength()
    return spots[min(costs, key=costs.__getitem__)] if costs else None


def again(spots: Sequence[Spot], mark: Spot) -> Spot | None:
    """After a new painting: the same thing wherever it has gone, or else what is in its place."""

    def difference(spot: Spot) -> tuple[bool, float, bool]:
        gap = (spot.rect.center() - mark.rect.center()).manhattanLength()
        return mark.link is None or spot.link != mark.link, gap, spot.tip != mark.tip

    return min(spots, key=difference, default=None)
