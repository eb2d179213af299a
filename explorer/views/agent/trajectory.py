"""The world from above, with the agent's path and field of view. Its objects can be moved."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainterPath, QPolygonF

from groundtree.engine.labs.agent.results import Trajectory
from groundtree.engine.results.requests import Request
from groundtree.engine.world.lexicon import SCALES
from groundtree.engine.world.scene import FIELD_OF_VIEW, Pose, Wall, referents
from groundtree.explorer.drawing.canvas import (
    DASHED,
    DOTTED,
    Canvas,
    Menu,
    Point,
    Spot,
    centred,
    ink,
)
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.parts import image_of
from groundtree.explorer.views.agent import editing
from groundtree.explorer.views.base import View

_EDGE, _RAYS = 3.0, 60
_ICON_BACKGROUND = "#cfd3d8"  # all 13 colours show against it


def _cast_ray(pose: Pose, heading: float, walls: Sequence[Wall]) -> Point:
    """Return where a ray from the eye first meets a wall."""
    x, z, lengths = math.sin(math.radians(heading)), math.cos(math.radians(heading)), []
    for left, near, right, far in walls:
        from_x, from_z, run_x, run_z = left - pose.x, near - pose.z, right - left, far - near
        determinant = x * run_z - z * run_x
        if determinant and -1e-6 <= (from_x * z - from_z * x) / determinant <= 1 + 1e-6:
            lengths.append((from_x * run_z - from_z * run_x) / determinant)
    length = min((length for length in lengths if length > 0), default=0)
    return pose.x + length * x, pose.z + length * z


def _tint(color: QColor, opacity: float) -> str:
    color.setAlphaF(opacity)
    return color.name(QColor.NameFormat.HexArgb)


class TrajectoryView(View[Trajectory]):
    flows, natural_width, least_width = True, 240.0, 110.0

    def __init__(self, result: Trajectory) -> None:
        super().__init__(result)
        self.script, self.room = result.script, result.script.scene.layout
        self.icons = [image_of(icon) for icon in result.icons]
        self.caption = "Dashed: the other agent" if result.rival else ""

    def layout(self, width: float, height: float | None) -> QSizeF:
        room = self.room
        across, down = width - 2 * _EDGE, (height or width) - 2 * _EDGE
        self.scale = max(min(across / room.width, down / room.depth), 4)
        height = height or room.depth * self.scale + 2 * _EDGE
        self.floor = centred(
            width / 2, height / 2, room.width * self.scale, room.depth * self.scale
        )
        return QSizeF(width, height)

    def at(self, x: float, z: float) -> Point:
        return self.floor.left() + x * self.scale, self.floor.bottom() - z * self.scale

    def _metres(self, point: QPointF) -> Point:
        x, z = point.x() - self.floor.left(), self.floor.bottom() - point.y()
        return x / self.scale, z / self.scale

    def _drop(self, index: int | None, point: QPointF) -> Request:
        if index is None:
            return editing.move_start(self.script, *self._metres(point))
        return editing.move(self.script, index, *self._metres(point))

    def _paint_rooms(self, canvas: Canvas, pose: Pose) -> None:
        room, colors = self.room, canvas.colors
        for half, paint in enumerate(room.floor_colours):
            left, top = self.at(0, (half + 1) * room.depth / 2)
            rect = QRectF(left, top, self.floor.width(), self.floor.height() / 2)
            fill = _tint(QColor(*paint).lighter(160), 0.3)
            if room.floors or not half:
                canvas.box(rect if room.floors else self.floor, fill, radius=0)
            if room.floors:
                y = rect.top() + 9 if half else rect.bottom() - 9
                canvas.text(left + 5, y, room.floors[half], SMALL, colors.soft)
        headings = (pose.heading + FIELD_OF_VIEW * (ray / _RAYS - 0.5) for ray in range(_RAYS + 1))
        corners = [pose[:2], *(_cast_ray(pose, heading, room.walls) for heading in headings)]
        visible = QPainterPath()
        visible.addPolygon(QPolygonF([QPointF(*self.at(*corner)) for corner in corners]))
        canvas.painter.fillPath(visible, ink(_tint(QColor(colors.accent), 0.17)))
        for wall in room.walls:
            canvas.line([self.at(*wall[:2]), self.at(*wall[2:])], colors.soft, 2)
        for x in range(1, round(2 * room.width)) if not canvas.printing else ():
            for z in range(1, round(2 * room.depth)):
                rect = centred(*self.at(x / 2, z / 2), self.scale / 2, self.scale / 2)
                menu = Menu(partial(editing.floor_menu, self.script, x / 2, z / 2))
                canvas.spots.append(
                    Spot(rect, f"x {x / 2:g}, z {z / 2:g}\nClick to add an object", action=menu)
                )

    def paint(self, canvas: Canvas, step: int) -> None:
        result, colors, pose = self.result, canvas.colors, self.result.poses[step]
        self._paint_rooms(canvas, pose)
        path = [self.at(point.x, point.z) for point in result.poses]
        other_path = [self.at(point.x, point.z) for point in result.rival]
        canvas.line(other_path[: step + 1], colors.missing, 1.6, DASHED)
        canvas.line(path[step:], colors.soft, 1.2, DOTTED)
        canvas.line(path[: step + 1], colors.accent, 2)
        canvas.line(path[: min(step, result.by_user) + 1], colors.user, 2.6)
        named = referents(self.script.words(step), self.script.scene)
        for index, thing in enumerate(self.script.scene.things):
            side = self.scale * (0.55 + 0.6 * SCALES[thing.size])
            rect = centred(*self.at(thing.x, thing.z), side, side)
            menu = Menu(partial(editing.thing_menu, self.script, index, step, result.steps))
            tip = f"{thing.name}\nDrag to move it; click to change it"
            canvas.spots.append(
                Spot(rect, tip, ("thing", index), (), menu, partial(self._drop, index))
            )
            fill = colors.lit if ("thing", index) in canvas.lit else _ICON_BACKGROUND
            canvas.box(rect, fill, radius=side / 2)
            canvas.image(
                rect.adjusted(side / 14, side / 14, -side / 14, -side / 14), self.icons[index]
            )
            for ring in (0, 1) if index in named else ():
                canvas.box(
                    rect.adjusted(-ring, -ring, ring, ring), edge=colors.ink, radius=side / 2 + ring
                )
        start = centred(*path[0], 16, 16)
        canvas.spots.append(
            Spot(start, "The start\nDrag to move it", drop=partial(self._drop, None))
        )
        canvas.box(centred(*path[0], 7, 7), colors.paper, colors.accent, radius=3.5)
        canvas.dot(path[step], 5.5, colors.paper)
        canvas.dot(path[step], 4.2, colors.accent)
