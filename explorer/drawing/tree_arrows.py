"""Find curves between the labels of a tree that keep clear of its other labels and branches."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from groundtree.explorer.drawing.canvas import Canvas, Point

_CELL, _MARGIN = 2.0, 70.0
_LABEL, _LINE, _OUTSIDE = (
    250.0,
    14.0,
    1000.0,
)  # the cost of a unit of length, which is 1 in the open
_STIFFNESS = 90.0  # the cost of bending, which keeps curves round
_REACHES = np.array([18.0, 28, 42, 62, 92, 135, 200, 300])
# Where a curve may meet a label's box, and what that costs: movement is drawn from below.
_PORTS = {
    (0, 1): 0, (-0.4, 1): 35, (0.4, 1): 35, (-1, 0): 45, (1, 0): 45,
    (-1, 0.7): 45, (1, 0.7): 45, (-1, -1): 80, (1, -1): 80, (0, -1): 80,
}  # fmt: skip
_HEAD, _BARB, _CORNER = 6.5, 2.6, 6.0

Array = NDArray[np.float64]


def _handles(box: QRectF) -> tuple[Array, Array, Array]:
    """Return every end that a curve may have at a box, with its control point and its cost."""
    sides = np.repeat(np.array(list(_PORTS), float), len(_REACHES), axis=0)
    ends = (box.center().x(), box.center().y()) + sides * (box.width() / 2, box.height() / 2)
    reaches = np.tile(_REACHES, len(_PORTS))[:, None]
    controls = ends + reaches * sides / np.linalg.norm(sides, axis=1, keepdims=True)
    return ends, controls, np.repeat(np.array(list(_PORTS.values()), float), len(_REACHES))


class Router:
    """The page is a grid of costs. Of many Bézier curves, an arrow takes the cheapest."""

    def __init__(
        self, bounds: QRectF, spare: float, labels: Iterable[QRectF], lines: Iterable[list[Point]]
    ) -> None:
        """Arrows stay within `spare` of the sides of `bounds`, as the width is limited."""
        side = min(spare, _MARGIN)
        area = bounds.adjusted(-side, -_MARGIN, side, _MARGIN)
        self.corner = np.array([area.left(), area.top()])
        self.costs = np.ones((math.ceil(area.width() / _CELL), math.ceil(area.height() / _CELL)))
        for points in lines:
            self._avoid(points)
        for box in labels:
            left, top = self._cells(np.array([box.left() + 1, box.top() + 1]))
            right, bottom = self._cells(np.array([box.right() - 1, box.bottom() - 1]))
            self.costs[left : right + 1, top : bottom + 1] = _LABEL
        self.costs[[0, -1]] = self.costs[:, [0, -1]] = _OUTSIDE

    def _cells(self, points: Array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        cells = ((points - self.corner) / _CELL).astype(np.intp)
        columns, rows = self.costs.shape
        return cells[..., 0].clip(0, columns - 1), cells[..., 1].clip(0, rows - 1)

    def _avoid(self, points: Sequence[Point]) -> None:
        along = [np.linspace(a, b, 2 + int(math.dist(a, b))) for a, b in pairwise(points)]
        around = np.array([(0, 0), (-2, 0), (2, 0), (0, -2), (0, 2), (-4, 0), (4, 0)])
        cells = self._cells(np.concatenate(along)[:, None] + around)
        self.costs[cells] = np.maximum(self.costs[cells], _LINE)

    def route(self, source: QRectF, target: QRectF) -> list[Point]:
        (starts, outs, start_costs), (ends, ins, end_costs) = _handles(source), _handles(target)
        distance = (source.center() - target.center()).manhattanLength()
        t = np.linspace(0, 1, min(60 + int(distance / 4), 240))[:, None]
        # A curve is the sum of a part that depends on its start and a part on its end.
        firsts = (1 - t) ** 3 * starts[:, None] + 3 * (1 - t) ** 2 * t * outs[:, None]
        lasts = 3 * (1 - t) * t**2 * ins[:, None] + t**3 * ends[:, None]
        totals = start_costs[:, None] + end_costs
        for row, first in enumerate(firsts):
            curves = first + lasts
            steps = np.diff(curves, axis=1)
            lengths = np.hypot(steps[..., 0], steps[..., 1])
            totals[row] += (lengths * self.costs[self._cells(curves[:, 1:] - steps / 2)]).sum(1)
            turns = np.diff(np.unwrap(np.arctan2(steps[..., 1], steps[..., 0])))
            totals[row] += _STIFFNESS * (turns**2 / (lengths[:, 1:] + 0.01)).sum(1)
        best_start, best_end = np.unravel_index(totals.argmin(), totals.shape)
        points = [(x, y) for x, y in (firsts[best_start] + lasts[best_end]).tolist()]
        self._avoid(points)
        return points


def by_lane(source: QRectF, target: QRectF, lane: float) -> list[Point]:
    """Return a squared arrow that goes right to `lane`, along it, and back."""
    start, end = source.center().y(), target.center().y()
    down, corner = math.copysign(_CORNER, end - start), lane - _CORNER
    arc = [(math.sin(angle), 1 - math.cos(angle)) for angle in np.linspace(0, math.pi / 2, 8)]
    return [
        (source.right(), start),
        *((corner + _CORNER * dx, start + down * dy) for dx, dy in arc),
        *((corner + _CORNER * dx, end - down * dy) for dx, dy in reversed(arc)),
        (target.right(), end),
    ]


def draw_arrow(canvas: Canvas, points: Sequence[Point]) -> None:
    x, y = tip = points[-1]
    back = next((at for at in reversed(points) if math.dist(at, tip) >= _HEAD), points[0])
    angle = math.atan2(back[1] - y, back[0] - x)
    dx, dy = math.cos(angle), math.sin(angle)
    barbs = [(x + _HEAD * dx + side * dy, y + _HEAD * dy - side * dx) for side in (-_BARB, _BARB)]
    canvas.line(points, canvas.colors.accent, 1.2)
    canvas.line([barbs[0], tip, barbs[1]], canvas.colors.accent, 1.2)
