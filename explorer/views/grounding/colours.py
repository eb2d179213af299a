"""Colours as swatches, and modifiers as moves in two planes of CIELAB."""

import math
from collections.abc import Callable
from itertools import batched, pairwise

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.grounding.results import ColourMoves, Swatch, Swatches
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, Point, centred
from groundtree.explorer.drawing.fonts import BODY, SMALL, SMALL_BOLD
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import paint_arrowhead

_LEFT, _BOTTOM, _TOP, _GAP = 42.0, 34.0, 20.0, 14.0
_LEAST_SIDE, _STACKED_ON_PAPER = 125.0, 190.0


def _tip(swatch: Swatch) -> str:
    return "{}\n{}\nL* {:.0f}, a* {:.0f}, b* {:.0f}".format(swatch.name, swatch.hex, *swatch.lab)


class SwatchesView(View[Swatches]):
    flows = True

    def __init__(self, result: Swatches) -> None:
        super().__init__(result)
        names = (swatch.name for row in result.rows for swatch in row)
        self.least_cell = min(max(map(fonts.widest_word, names)) + 14, self.least_width)
        self.count = max(map(len, result.rows))
        self.natural_width = min(self.count * max(self.least_cell, 110), 640)

    def layout(self, width: float, height: float | None) -> QSizeF:
        """A row that is too long for its names goes on in the next line."""
        bands = math.ceil(self.count / max(int(width / self.least_cell), 1))
        across = math.ceil(self.count / bands)
        self.cell_width = width / across
        self.rows = [
            [(i, swatch, fonts.wrap(swatch.name, self.cell_width - 12)) for i, swatch in band]
            for row in self.result.rows
            for band in batched(enumerate(row), across, strict=False)
        ]
        least = 16 * max(1, *(len(lines) for row in self.rows for *_, lines in row)) + 8
        wanted = height / len(self.rows) if height else 26 + 24 / len(self.rows)
        self.cell_height = max(min(wanted, 90), least)
        return QSizeF(width, self.cell_height * len(self.rows))

    def paint(self, canvas: Canvas, step: int) -> None:
        marked, width, height = self.result.marked, self.cell_width, self.cell_height
        for row, swatches in enumerate(self.rows):
            for column, (i, swatch, lines) in enumerate(swatches):
                cell = QRectF(column * width, row * height, width, height)
                canvas.spot(cell, _tip(swatch), ("colour", swatch.name), action=swatch.request)
                if i == marked and not canvas.printing:
                    canvas.box(cell.adjusted(1, 1, -1, -1), edge=canvas.colors.ink, radius=6)
                inset = 2 if marked is None else 4
                canvas.box(cell.adjusted(inset, inset, -inset, -inset), swatch.hex)
                ink = "#000000" if swatch.lab[0] > 55 else "#ffffff"
                for line, text in enumerate(lines):
                    y = cell.center().y() + 16 * (line - (len(lines) - 1) / 2)
                    canvas.text(cell.center().x(), y, text, BODY, ink, "center")


class _Plane:
    """Two coordinates of colours, with ticks on the left and at the bottom."""

    def __init__(
        self,
        title: str,
        names: tuple[str, str],
        ticks: tuple[range, range],
        project: Callable[..., Point],
    ) -> None:
        self.title, self.names, self.ticks, self.project = title, names, ticks, project
        self.area = QRectF()

    def place(self, x: float, y: float) -> Point:
        across, up = (
            min(max((value - ticks[0]) / (ticks[-1] - ticks[0]), 0), 1)
            for value, ticks in zip((x, y), self.ticks, strict=True)
        )
        area = self.area
        return area.left() + across * area.width(), area.bottom() - up * area.height()

    def point_of(self, swatch: Swatch) -> Point:
        return self.place(*self.project(*swatch.lab))

    def paint(self, canvas: Canvas) -> None:
        area, colors = self.area, canvas.colors
        canvas.text(area.left(), area.top() - 11, self.title, SMALL_BOLD)
        for tick in self.ticks[0]:
            x, text = self.place(tick, 0)[0], str(tick).replace("-", "−")
            canvas.line([(x, area.top()), (x, area.bottom())], colors.rule, 0.7)
            canvas.text(x, area.bottom() + 10, text, SMALL, colors.soft, "center")
        for tick in self.ticks[1]:
            y, text = self.place(0, tick)[1], str(tick).replace("-", "−")
            canvas.line([(area.left(), y), (area.right(), y)], colors.rule, 0.7)
            canvas.text(area.left() - 4, y, text, SMALL, colors.soft, "right")
        canvas.text(
            area.center().x(), area.bottom() + 25, self.names[0], SMALL, colors.soft, "center"
        )
        canvas.text_upwards(area.left() - 35, area.center().y(), self.names[1], SMALL, colors.soft)


def _paint_arrow(
    canvas: Canvas, start: Point, end: Point, width: float, color: str, gap: float
) -> None:
    """Paint an arrow that stops `gap` short of its end, where a dot is."""
    if (length := math.dist(start, end)) > gap + 3:
        angle = math.atan2(end[1] - start[1], end[0] - start[0])
        tip, neck = (
            (start[0] + distance * math.cos(angle), start[1] + distance * math.sin(angle))
            for distance in (length - gap, length - gap - 3)
        )
        canvas.line([start, neck], color, width)
        paint_arrowhead(canvas, tip, angle, 3 + 3 * width, color)


class ColourMovesView(View[ColourMoves]):
    flows, natural_width, least_width = True, 500.0, 200.0

    def __init__(self, result: ColourMoves) -> None:
        super().__init__(result)
        hues, ticks = range(-100, 101, 50), (range(0, 121, 30), range(0, 101, 25))
        hue_axes, title = ("a*: green to red", "b*: blue to yellow"), "Lightness and strength"
        self.planes = (
            _Plane("Hue", hue_axes, (hues, hues), lambda _, a, b: (a, b)),
            _Plane(title, ("chroma", "L*"), ticks, lambda light, a, b: (math.hypot(a, b), light)),
        )

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The planes stand side by side, or one above the other if they would be too small."""
        around = QSizeF(_LEFT + _GAP, _TOP + _BOTTOM)

        def side_for(across: int) -> float:
            tall = height * across / 2 - around.height() if height else math.inf
            return min(width / across - around.width(), tall)

        is_narrow = width / 2 - around.width() < _LEAST_SIDE
        across = 1 if is_narrow or (height and side_for(1) > side_for(2)) else 2
        side = max(side_for(across), _LEAST_SIDE)
        side = min(side, _STACKED_ON_PAPER) if across == 1 and not height else side
        cell = around + QSizeF(side, side)
        left = max(width - across * cell.width(), 0) / 2 + _LEFT
        tall = cell.height() * 2 / across
        spare = max((height or 0) - tall, 0)
        for i, plane in enumerate(self.planes):
            row, column = divmod(i, across)
            top = spare / 2 + _TOP + row * cell.height()
            plane.area = QRectF(left + column * cell.width(), top, side, side)
        return QSizeF(max(width, across * cell.width()), tall + spare)

    def paint(self, canvas: Canvas, step: int) -> None:
        moves, colors = self.result, canvas.colors
        path = moves.path[: step + 1]
        for plane in self.planes:
            plane.paint(canvas)
            for before, after in moves.fields[step - 1] if step else ():
                start, end = plane.point_of(before), plane.point_of(after)
                _paint_arrow(canvas, start, end, 0.8, colors.faint, 4)
                self._paint_dot(canvas, start, before, 2.5)
                self._paint_dot(canvas, end, after, 4)
            if moves.target:
                target = plane.point_of(moves.target)
                canvas.box(centred(*target, 22, 22), edge=colors.missing, dashes=DASHED)
                self._paint_dot(canvas, target, moves.target, 7)
            for start, end in pairwise(map(plane.point_of, path)):
                _paint_arrow(canvas, start, end, 1.8, colors.ink, 9)
            for swatch in path:
                canvas.dot(plane.point_of(swatch), 9, colors.ink)
                self._paint_dot(canvas, plane.point_of(swatch), swatch, 8)
        self._paint_names(canvas, path)

    def _paint_names(self, canvas: Canvas, path: tuple[Swatch, ...]) -> None:
        """Label the dots of the second plane, from the last, leaving out any that would collide."""
        plane = self.planes[1]
        taken = [centred(*plane.point_of(swatch), 18, 18) for swatch in path]
        bounds = plane.area.adjusted(-2, -9, 12, 2)
        for i in reversed(range(len(path))):
            text = ("+ " if i else "") + path[i].name.split()[0]
            (x, y), label_width = plane.point_of(path[i]), fonts.width(text, SMALL_BOLD) + 6
            shifts = (label_width / 2 + 11, 0), (-label_width / 2 - 11, 0), (0, 18), (0, -18)
            for rect in (centred(x + across, y + down, label_width, 15) for across, down in shifts):
                if bounds.contains(rect) and not any(map(rect.intersects, taken)):
                    canvas.box(rect, canvas.colors.paper)
                    centre = rect.center()
                    canvas.text(centre.x(), centre.y(), text, SMALL_BOLD, align="center")
                    taken.append(rect)
                    break

    @staticmethod
    def _paint_dot(canvas: Canvas, centre: Point, swatch: Swatch, radius: float) -> None:
        rect = centred(*centre, 2 * radius + 6, 2 * radius + 6)
        canvas.spot(rect, _tip(swatch), ("colour", swatch.name), action=swatch.request)
        canvas.dot(centre, radius, swatch.hex)
