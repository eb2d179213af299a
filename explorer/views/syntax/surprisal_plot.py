"""Draw one plot of surprisal over a band of words: its ticks, lines and differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QRectF

from groundtree.engine.results.style import Range
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DOTTED, Canvas, Point, centred
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import draw_marker, series_style
from groundtree.explorer.drawing.ticks import round_ticks
from groundtree.explorer.views.syntax.word_axis import Band

Line = dict[int, float]  # bits by column

_BETWEEN_TICKS, _MOST_TICKS = 17.0, 7
_NOTABLE = 0.5  # bits between two sentences, from which the difference is written out


def ticks(limits: Range, height: float) -> list[float]:
    """Return round numbers within the limits, far enough apart on an axis of this height."""
    low, high = sorted(limits)
    least = (high - low) * max(min(_BETWEEN_TICKS / height, 0.5), 1 / _MOST_TICKS)
    return round_ticks(low, high, least)


def tick_text(tick: float) -> str:
    return f"{tick:g}".replace("-", "−")


def _clipped(points: Sequence[Point], area: QRectF) -> list[list[Point]]:
    """Return the pieces of a line that lie in the area (after Liang and Barsky)."""
    pieces: list[list[Point]] = []
    sides = (area.left(), area.right()), (area.top(), area.bottom())
    for start, end in pairwise(points):
        enters, leaves = 0.0, 1.0
        for a, b, (low, high) in zip(start, end, sides, strict=True):
            if a != b:
                near, far = sorted(((low - a) / (b - a), (high - a) / (b - a)))
                enters, leaves = max(enters, near), min(leaves, far)
            elif not low <= a <= high:
                leaves = 0
        if enters < leaves:
            first, last = (
                ((1 - t) * start[0] + t * end[0], (1 - t) * start[1] + t * end[1])
                for t in (enters, leaves)
            )
            if not pieces or pieces[-1][-1] != first:
                pieces.append([first])
            pieces[-1].append(last)
    return pieces


@dataclass(frozen=True)
class Plot:
    canvas: Canvas
    band: Band
    area: QRectF
    limits: Range

    @property
    def left(self) -> float:
        """Where ticks and names stand. They stay in sight while a long sentence is scrolled."""
        return self.area.left() + max(self.canvas.visible.left() - 14, 0)

    @property
    def _inside(self) -> QRectF:
        return self.area.adjusted(0, -0.01, 0, 0.01)  # a value at a limit counts as inside

    def _y(self, bits: float) -> float:
        low, high = self.limits
        return self.area.bottom() - self.area.height() * (bits - low) / (high - low)

    def _points(self, line: Line) -> list[Point]:
        return [(self.band.x(column), self._y(bits)) for column, bits in line.items()]

    def _across(self, y: float) -> list[Point]:
        return [(self.area.left(), y), (self.area.right(), y)]

    def paint_axes(self) -> None:
        canvas, area, colors = self.canvas, self.area, self.canvas.colors
        for tick in ticks(self.limits, area.height()):
            canvas.line(self._across(self._y(tick)), colors.rule, 0.6)
            canvas.text(
                self.left - 5, self._y(tick), tick_text(tick), SMALL, canvas.label_color, "right"
            )
        canvas.line(self._across(area.bottom()), colors.soft, 0.9)
        for x in map(self.band.x, self.band.columns):
            canvas.line([(x, area.bottom()), (x, area.bottom() + 2.5)], colors.soft, 0.7)
        canvas.part("y axis", "", QRectF(14, area.top(), area.left() - 14, area.height()))

    def paint_chance(self, bits: float) -> None:
        if self.area.top() <= self._y(bits) <= self.area.bottom():
            self.canvas.line(self._across(self._y(bits)), self.canvas.colors.faint, 1, DOTTED)

    def paint_line(
        self, line: Line, series: int | None, name: str = "", marked_from: int = 0
    ) -> None:
        """A line of no series is the part that all sentences share."""
        canvas = self.canvas
        color, dashes = (canvas.colors.soft, ()) if series is None else series_style(canvas, series)
        points = self._points(line)
        for piece in _clipped(points, self._inside):
            canvas.line(piece, color, 1.5, dashes)
        size = min(2.8, 0.2 * self.area.width() / len(self.band.columns))
        for column, point in zip(line, points, strict=True):
            if column < marked_from or not self._inside.contains(*point):
                continue
            if series is None:
                canvas.dot(point, size, color)
            else:
                draw_marker(canvas, *point, series, size)
                canvas.part("series", name, centred(*point, 8, 8))

    def paint_differences(self, first: Line, second: Line) -> None:
        """Write each by its points, off the lines if it can be. The largest go first."""
        left, right = self.canvas.visible.left() - 40, self.canvas.visible.right() + 40
        visible = (at for at in self.band.columns if left < self.band.x(at) < right)
        shared = (at for at in visible if at in first and at in second)
        differences = {at: second[at] - first[at] for at in shared}
        room, taken = self.area.adjusted(0, -2, 0, 0), list[QRectF]()
        for column in sorted(differences, key=lambda at: -abs(differences[at])):
            upper, lower = sorted((self._y(first[column]), self._y(second[column])))
            if abs(differences[column]) < _NOTABLE:
                break
            text = f"{differences[column]:+.1f}".replace("-", "−")
            half = fonts.width(text, SMALL) / 2 + 1
            x = min(max(self.band.x(column), room.left() + half), room.right() - half - 0.01)
            places = (centred(x, y, 2 * half, 10) for y in (upper - 10, lower + 10, upper - 19))
            free = [b for b in places if room.contains(b) and not any(map(b.intersects, taken))]
            if free:
                near = range(column - 2, column + 3)
                lines = [
                    self._points({at: x[at] for at in near if at in x}) for x in (first, second)
                ]
                taken.append(box := min(free, key=lambda b: any(_clipped(n, b) for n in lines)))
                self.canvas.backing(box)
                self.canvas.text(x, box.center().y(), text, SMALL, align="center")
