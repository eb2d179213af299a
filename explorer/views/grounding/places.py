"""A room of doors and devices, and a map of corridors with a walk through it."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.grounding.results import Corridors, Fixture, Room
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, Point, centred
from groundtree.explorer.drawing.fonts import BODY, SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import paint_arrowhead, paint_offer

# These stand for the colours of things, so they are the same in both themes.
_PAINTS = {"red": "#d6483b", "blue": "#3b7dd8", "green": "#3aa55c", "": "#8d95a1"}
_FLOORS = {
    **{"blue": "#6fa3e8", "brick": "#d0705e", "concrete": "#b4b9c0", "flower": "#efa6cb"},
    **{"grass": "#7cc47f", "gravel": "#5c6068", "wood": "#b58a55", "yellow": "#e6cf52"},
}
_GLOW, _BREAD, _FILLING, _COFFEE = "#f2c230", "#d9a85f", "#5fae57", "#7a4b2a"
_LABELS = 27.0


def _paint_door(canvas: Canvas, fixture: Fixture, area: QRectF) -> None:
    height = area.height() * (0.68 if fixture.is_small else 1)
    widest = area.width() * (0.6 if fixture.is_small else 0.84)
    width = min(height * (0.66 if fixture.colour else 1.3), widest)
    frame = QRectF(area.center().x() - width / 2, area.bottom() - height, width, height)
    leaf = width * (0.13 if fixture.is_on else 0.5) - 0.7
    color = _PAINTS.get(fixture.colour, _PAINTS[""])
    for left in (frame.left(), frame.right() - leaf):
        canvas.box(QRectF(left, frame.top(), leaf, height), color, radius=0)
    canvas.box(frame, edge=canvas.colors.soft, radius=1)


def _paint_device(canvas: Canvas, fixture: Fixture, area: QRectF) -> None:
    """Paint a lamp that is lit when the thing is on."""
    (x, y), radius = (area.center().x(), area.center().y()), min(area.width(), area.height()) / 2
    fill = _GLOW if fixture.is_on else canvas.colors.paper
    canvas.box(centred(x, y, radius, radius), fill, canvas.colors.soft, radius=radius / 2)
    for ray in range(8 if fixture.is_on else 0):
        across, down = math.cos(ray * math.pi / 4) * radius, math.sin(ray * math.pi / 4) * radius
        canvas.line([(x + r * across, y + r * down) for r in (0.68, 0.92)], _GLOW, 1.8)


def _paint_food(canvas: Canvas, fixture: Fixture, area: QRectF) -> None:
    """Paint a plate, which is empty until the thing is made."""
    x, unit = area.center().x(), min(area.width(), area.height()) / 10
    y = area.center().y() + 3 * unit
    canvas.line([(x - 4.5 * unit, y), (x + 4.5 * unit, y)], canvas.colors.soft, 2)
    if fixture.is_on and fixture.name == "coffee":
        canvas.box(centred(x + 2.4 * unit, y - 3 * unit, 2.6 * unit, 2.6 * unit), edge=_COFFEE)
        canvas.box(centred(x - 0.3 * unit, y - 2.9 * unit, 4.6 * unit, 5 * unit), _COFFEE, radius=3)
    elif fixture.is_on:
        for layer, color in enumerate((_BREAD, _FILLING, _BREAD)):
            rect = centred(x, y - (1.2 + 1.5 * layer) * unit, (7 + layer % 2) * unit, 1.5 * unit)
            canvas.box(rect, color, radius=2)


class RoomView(View[Room]):
    flows, natural_width, least_width = True, 300.0, 250.0

    def __init__(self, result: Room) -> None:
        super().__init__(result)
        self.key = [Entry("asked for", "dashed")] if any(f.wanted for f in result.fixtures) else []
        rows: dict[tuple[bool, bool], list[Fixture]] = {}
        for fixture in result.fixtures:
            rows.setdefault((bool(fixture.colour), fixture.look == "door"), []).append(fixture)
        self.rows = list(rows.values())

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.top = 14.0 if height else 0.0
        self.row_height = max(min(((height or 228) - self.top) / len(self.rows), 130), 60)
        self.width = max(width, self.least_width)
        has_room = self.row_height > 90 and all(
            fonts.width(fixture.name) + 12 < self._pitch(row)
            for row in self.rows
            for fixture in row
        )
        self.style = BODY if has_room else SMALL
        return QSizeF(self.width, self.top + self.row_height * len(self.rows))

    def _pitch(self, fixtures: list[Fixture]) -> float:
        return min(self.width / len(fixtures), 1.7 * self.row_height)

    def paint(self, canvas: Canvas, step: int) -> None:
        paint_offer(canvas, self.result.offer, self.width, 6)
        for row, fixtures in enumerate(self.rows):
            width = self._pitch(fixtures)
            left, top = (self.width - width * len(fixtures)) / 2, self.top + row * self.row_height
            for i, fixture in enumerate(fixtures):
                cell = QRectF(left + i * width, top, width, self.row_height)
                self._paint_fixture(canvas, fixture, cell.adjusted(1, 1, -1, -1))

    def _paint_fixture(self, canvas: Canvas, fixture: Fixture, cell: QRectF) -> None:
        colors, x = canvas.colors, cell.center().x()
        if fixture.changed or fixture.wanted:
            edge = colors.missing if fixture.wanted else ""
            canvas.box(cell, colors.wash if fixture.changed else "", edge, DASHED)
        looks = f", {fixture.size} and {fixture.colour}," if fixture.colour else ""
        tip = f"{fixture.name}{looks} is {fixture.condition}"
        canvas.spot(cell, tip, ("fixture", fixture.name))
        painters = {"door": _paint_door, "device": _paint_device, "food": _paint_food}
        painters[fixture.look](canvas, fixture, cell.adjusted(2, 5, -2, -_LABELS - 2))
        canvas.text(x, cell.bottom() - 21, fixture.name, self.style, align="center")
        emphasis = (SMALL_BOLD, colors.accent) if fixture.changed else (SMALL, colors.soft)
        canvas.text(x, cell.bottom() - 8, fixture.condition, *emphasis, "center")
        for i, rank in enumerate(fixture.changed[-3:]):
            middle = cell.right() - 9, cell.top() + 9 + 15 * i
            canvas.dot(middle, 7, colors.accent)
            canvas.text(*middle, str(rank), SMALL_BOLD, colors.paper, "center")


class CorridorsView(View[Corridors]):
    flows, natural_width = True, 300.0

    def __init__(self, result: Corridors) -> None:
        super().__init__(result)
        xs, ys = [spot[0] for spot in result.spots], [spot[1] for spot in result.spots]
        self.area = QRectF(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        items = sorted({spot[2] for spot in result.spots} - {""})
        self.caption = ", ".join(f"{item[0].upper()}={item}" for item in items)
        self.key = [Entry("goal", "dashed")] if result.goal else []

    def layout(self, width: float, height: float | None) -> QSizeF:
        across, down = self.area.width() + 1, self.area.height() + 1
        self.unit = max(min(width / across, (height or 300) / down, 64), 16)
        self.size = QSizeF(max(width, across * self.unit), down * self.unit)
        return self.size

    def _point(self, x: float, y: float, heading: int = 0, share: float = 0) -> Point:
        """Return the point that lies a share of a hall's length along the heading from x, y."""
        angle = math.radians(heading)
        x, y = x + share * math.sin(angle), y - share * math.cos(angle)
        left = self.size.width() / 2 + (x - self.area.center().x()) * self.unit
        return left, (y - self.area.top() + 0.5) * self.unit

    def paint(self, canvas: Canvas, step: int) -> None:
        walk, colors, unit = self.result, canvas.colors, self.unit
        for *ends, floor, pictures in walk.halls:
            x, y, to_x, to_y = map(int, ends)
            width, height = (0.34 + 0.66 * abs(gap) for gap in (to_x - x, to_y - y))
            middle = self._point((x + to_x) / 2, (y + to_y) / 2)
            rect = centred(*middle, width * unit, height * unit)
            canvas.spot(rect, f"floor: {floor}\npictures: {pictures}", ("floor", floor))
            canvas.box(rect, _FLOORS.get(floor, colors.rule), radius=0)
        canvas.line([self._point(x, y) for x, y, _ in walk.trail], colors.ink, max(2, unit / 14))
        visited, radius = {pose[:2] for pose in walk.trail}, min(max(0.24 * unit, 6), 11)
        for x, y, item, request in walk.spots:
            size = 2 * radius if item else 0.34 * unit + 1
            rect = centred(*self._point(x, y), size, size)
            canvas.spot(rect.adjusted(-3, -3, 3, 3), f"{x},{y} {item}", (x, y), action=request)
            fill = mix(colors.paper, colors.accent, 0.3) if (x, y) in visited else colors.paper
            canvas.box(rect, fill, colors.soft, radius=size / 2)
            canvas.text(*self._point(x, y), item[:1].upper(), SMALL_BOLD, align="center")
        if walk.goal:
            rect = centred(*self._point(*walk.goal[:2]), 0.8 * unit, 0.8 * unit)
            canvas.box(rect, edge=colors.missing, dashes=DASHED)
            self._paint_heading(canvas, walk.goal, 0.75, colors.missing)
        self._paint_heading(canvas, walk.trail[0], 0.74, colors.faint)
        self._paint_heading(canvas, walk.trail[-1], 0.74, colors.ink)

    def _paint_heading(
        self, canvas: Canvas, pose: tuple[int, int, int], share: float, color: str
    ) -> None:
        """Paint an arrowhead with a rim, so that it stands out from any floor."""
        angle, size = math.radians(pose[2] - 90), max(0.46 * self.unit, 11)
        rim = self._point(*pose, share + 3 / self.unit)
        paint_arrowhead(canvas, rim, angle, size + 5, canvas.colors.paper)
        paint_arrowhead(canvas, self._point(*pose, share), angle, size, color)
