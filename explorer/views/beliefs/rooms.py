"""Draw a plan of the rooms, with the people and the containers in them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.beliefs.results import RoomPlan
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.views.base import View
from groundtree.explorer.views.beliefs.stories import widest

_TITLE, _NAME, _PAD, _GAP = 18.0, 16.0, 6.0, 6.0
_FIGURE, _TALLEST = 23.0, 3.2  # the height of a person, and how many times that it may become
_OUTSIDE = ""


class _Room(NamedTuple):
    rect: QRectF
    lines: list[list[float]]  # the widths of its containers and then its people, line by line


def _wrapped(widths: Sequence[float], room: float) -> list[list[float]]:
    lines: list[list[float]] = [[]]
    for width in widths:
        if lines[-1] and sum(lines[-1]) + width > room + 0.01:
            lines.append([])
        lines[-1].append(width)
    return lines


class RoomPlanView(View[RoomPlan]):
    """The rooms keep their sizes throughout if there is space, and otherwise fit who is in them."""

    flows = True

    def __init__(self, result: RoomPlan) -> None:
        super().__init__(result)
        self.rooms = (*result.rooms, _OUTSIDE)
        self.person = max(widest(result.people, SMALL_BOLD), 28) + _GAP
        self.boxes = [
            max(widest((name, *self._contents(index)), SMALL_BOLD) + 8, 30) + _GAP
            for index, (name, _) in enumerate(result.containers)
        ]
        self.titles = {room: fonts.width(room or "outside", SMALL) + _GAP for room in self.rooms}
        self.least_width = max(self.person, *self.boxes, *self.titles.values()) + 2 * _PAD + 2
        widths = [self._width(room, result.whereabouts) for room in self.rooms]
        # On screen, the rooms may go under one another to make way for larger figures.
        self.natural_width = min(sum(widths) if printed_style.get() else max(widths), 640) + 2

    def _things(self, container: int, held: tuple[int | None, ...]) -> list[str]:
        pairs = zip(self.result.things, held, strict=True)
        return [thing for thing, index in pairs if index == container]

    def _contents(self, container: int) -> set[str]:
        return {", ".join(self._things(container, held)) for held in set(self.result.contents)}

    def _boxes_in(self, room: str) -> list[int]:
        return [index for index, (_, where) in enumerate(self.result.containers) if where == room]

    def _slots(self, room: str, snapshots: Iterable[tuple[str, ...]]) -> list[float]:
        people = max(rooms.count(room) for rooms in snapshots)
        return [self.boxes[index] for index in self._boxes_in(room)] + [self.person] * people

    def _width(self, room: str, snapshots: Iterable[tuple[str, ...]]) -> float:
        """Return the width that a room needs on one line, with the gap after it."""
        return max(sum(self._slots(room, snapshots)), self.titles[room]) + _PAD + _GAP

    def _arrange(self, snapshots: Sequence[tuple[str, ...]], figure: float) -> dict[str, _Room]:
        """Put the rooms in rows that span the width, with space for everyone in the snapshots."""
        span, names = self.width - 2 + _GAP, iter(self.rooms)
        rooms, y = dict[str, _Room](), 1.0
        widths = [self._width(room, snapshots) for room in self.rooms]
        if self.is_tall:
            widths[-1] = span  # outside is then under the rooms
        for row in _wrapped(widths, span):
            x, placed = 1.0, list[tuple[str, float, list[list[float]]]]()
            for width, room in zip((w * span / sum(row) - _GAP for w in row), names, strict=False):
                placed.append((room, width, _wrapped(self._slots(room, snapshots), width - _PAD)))
            height = _TITLE + max(len(lines) for *_, lines in placed) * (figure + _NAME + 3)
            for room, width, lines in placed:
                rooms[room], x = _Room(QRectF(x, y, width, height), lines), x + width + _GAP
            y += height + _GAP
        return rooms

    def _places(self, snapshot: tuple[str, ...]) -> dict[str, _Room]:
        return self._arrange(self.kept or [snapshot], self.figure)

    def _height(self, figure: float) -> float:
        plans = [self.kept] if self.kept else [[row] for row in set(self.result.whereabouts)]
        return max(self._arrange(plan, figure)[_OUTSIDE].rect.bottom() for plan in plans) + 1

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width, self.kept = max(width, self.least_width), list(set(self.result.whereabouts))
        self.is_tall = height is not None and height > 0.4 * self.width
        if self._height(_FIGURE) > (height or 3 * (_TITLE + _FIGURE + _NAME)):
            self.kept, self.is_tall = [], False
        least = self._height(_FIGURE)
        lines = self._height(_FIGURE + 1) - least
        self.figure = _FIGURE + min(max((height or 0) - least, 0) / lines, (_TALLEST - 1) * _FIGURE)
        return QSizeF(self.width, self._height(self.figure))

    def focus(self, step: int) -> QRectF | None:
        snapshot, actors = self.result.whereabouts[step], self.result.actors[step]
        pairs = zip(self.result.people, snapshot, strict=True)
        return next((self._places(snapshot)[r].rect for who, r in pairs if who in actors), None)

    def _cells(self, room: _Room) -> Iterator[QRectF]:
        """Yield the place of each container and person, spread over the room's width."""
        rect, pitch = room.rect, self.figure + _NAME + 3
        stretch = (rect.width() - _PAD) / max(1, *map(sum, room.lines))
        for number, line in enumerate(room.lines):
            x, y = rect.left() + _PAD / 2, rect.top() + _TITLE + number * pitch
            for width in line:
                yield QRectF(x + _GAP / 2, y, width * stretch - _GAP, self.figure + _NAME)
                x += width * stretch

    def paint(self, canvas: Canvas, step: int) -> None:
        plan, colors = self.result, canvas.colors
        for name, room in self._places(plan.whereabouts[step]).items():
            rect, cells = room.rect, self._cells(room)
            canvas.box(rect, colors.window if name else "", colors.faint, () if name else DASHED)
            canvas.text(rect.left() + _PAD, rect.top() + 10, name or "outside", SMALL, colors.soft)
            for index in self._boxes_in(name):
                self._paint_container(canvas, next(cells), index, step)
            for person, where in zip(plan.people, plan.whereabouts[step], strict=True):
                if where == name:
                    self._paint_person(canvas, next(cells), person, step)

    def _paint_container(self, canvas: Canvas, rect: QRectF, index: int, step: int) -> None:
        name, colors, x = self.result.containers[index][0], canvas.colors, rect.center().x()
        things = self._things(index, self.result.contents[step])
        canvas.spot(rect, f"In the {name}: {', '.join(things) or 'nothing'}", ("place", name))
        height = max(19, 0.65 * self.figure)
        width = min(rect.width(), max(self.boxes[index] - _GAP, 1.5 * height))
        box = QRectF(x - width / 2, rect.bottom() - _NAME - height, width, height)
        canvas.box(box, colors.paper, colors.soft, radius=2)
        color = colors.accent if set(things) & set(self.result.actors[step]) else colors.ink
        canvas.text(x, box.center().y(), ", ".join(things), SMALL_BOLD, color, "center")
        canvas.text(x, rect.bottom() - 7, name, SMALL, align="center")

    def _paint_person(self, canvas: Canvas, rect: QRectF, person: str, step: int) -> None:
        colors, x, feet = canvas.colors, rect.center().x(), rect.bottom() - _NAME
        canvas.spot(rect, link=("person", person))
        color = colors.accent if person in self.result.actors[step] else colors.soft
        size = min(self.figure, 1.5 * rect.width())
        canvas.dot((x, feet - 0.76 * size), 0.18 * size, color)
        body = QRectF(x - 0.28 * size, feet - 0.52 * size, 0.56 * size, 0.52 * size)
        canvas.box(body, color, radius=0.2 * size)
        canvas.text(x, rect.bottom() - 7, person, SMALL_BOLD, align="center")
