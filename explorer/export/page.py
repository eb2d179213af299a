"""Arranging a figure's panels on a page. Lengths here are in points."""

import math
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from groundtree.engine.results import narration
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import BODY, SMALL_BOLD
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.export.figure import POINTS_IN, Figure
from groundtree.explorer.views import View, view_of

_MARGIN, _GAP = 2.0, 10.0
_TEXT, _SLIDE_TEXT, _LEAST_TEXT = 9.0, 18.0, 7.0
_LONGEST_SIDE = 14_400.0  # that PDF viewers open
_WIDEST_STRIP = 720.0


@dataclass(frozen=True)
class _Block:
    """A view, or a line of captions, with the points that one of its units takes."""

    content: View[Any] | Key
    size: QSizeF  # in its own units
    scale: float

    @property
    def height(self) -> float:
        return self.size.height() * self.scale


def _wanted_width(view: View[Any]) -> float:
    own = view.natural_width if view.flows else view.layout(0, None).width()
    return max(own, 260) if view.caption or view.key else own


def _least_width(view: View[Any]) -> float:
    """In a filmstrip, text gets smaller, and a view that flows gives up its spare room."""
    shrunk = _wanted_width(view) * _LEAST_TEXT / _TEXT
    return min(shrunk, view.least_width) if view.flows else shrunk


class Page:
    def __init__(self, figure: Figure, *, narrated: bool = False) -> None:
        """Every position of the timeline takes the same room. `narrated` says which is shown."""
        self.figure, self.narrated = figure, narrated or bool(figure.filmstrip)
        views = {title: view_of(result) for title, result in figure.panels.items()}
        self.unit = (_SLIDE_TEXT if figure.width == "slide" else _TEXT) / BODY.size
        lines = map(self._narration, range(figure.steps + 1) if self.narrated else ())
        said = min(max((fonts.width(line, SMALL_BOLD) for line in lines), default=0), 240)
        wanted = max(*map(_wanted_width, views.values()), said) * self.unit

        frames = min(figure.filmstrip, figure.steps) or 1
        self.positions = [math.ceil(figure.steps * k / frames) for k in range(1, frames + 1)]
        room = (figure.points or _WIDEST_STRIP) - 2 * _MARGIN
        smallest = max(*map(_least_width, views.values()), said) * self.unit
        self.columns = max(1, min(frames, int((room + _GAP) / (smallest + _GAP))))
        rows = math.ceil(frames / self.columns)
        self.columns = math.ceil(frames / rows)
        cell = (room + _GAP) / self.columns - _GAP
        if not figure.points:
            cell = min(cell, wanted) if self.columns > 1 else wanted

        self.blocks = self._stack(views, cell)
        height = sum(block.height for block in self.blocks) + self._line_height
        self.cell = QSizeF(cell + _GAP, height + _GAP)
        edges = 2 * _MARGIN - _GAP
        size = QSizeF(self.columns * self.cell.width() + edges, rows * self.cell.height() + edges)
        self.shrink = min(1, _LONGEST_SIDE / max(size.width(), size.height()))
        self.size = size * self.shrink

    @property
    def _line_height(self) -> float:
        return 22 * self.unit * self.narrated

    def _narration(self, step: int) -> str:
        said = narration(self.figure.panels.values(), step)
        return f"Step {step}" + f": {said}" * bool(said)

    def _stack(self, views: dict[str, View[Any]], width: float) -> list[_Block]:
        def words(key: Key, gap: float = 0) -> _Block:
            return _Block(key, QSizeF(width / self.unit, key.height + gap), self.unit)

        blocks = []
        for number, (title, view) in enumerate(views.items()):
            if len(views) > 1:
                heading = title if self.narrated else f"({ascii_lowercase[number % 26]}) {title}"
                blocks.append(words(Key(heading, (), width / self.unit), 2))
            scale = self.unit
            if view.flows:  # text gets a little smaller before anything is cut short
                scale = max(min(scale, width / view.natural_width), scale * _LEAST_TEXT / _TEXT)
            size = view.layout(max(width / scale, view.least_width), None)
            blocks.append(_Block(view, size, min(scale, width / size.width())))
            is_last = number == len(views) - 1
            blocks.append(
                words(Key(view.caption, view.key, width / self.unit), 0 if is_last else 10)
            )
        return blocks

    @property
    def text_points(self) -> float:
        """The size of ordinary text in the panel that had to shrink most."""
        return BODY.size * self.shrink * min(block.scale for block in self.blocks)

    def describe(self) -> str:
        width, height = (side / POINTS_IN["cm"] for side in (self.size.width(), self.size.height()))
        advice = ", too small to print: choose a greater width" * (self.text_points < 5)
        return f"{width:.1f} × {height:.1f} cm, text {self.text_points:.1f} pt{advice}"

    def paint(self, painter: QPainter, per_point: float, step: int | None = None) -> None:
        """Onto a device with `per_point` of its pixels to the point."""
        if step is None:
            step = self.figure.steps if self.figure.step is None else self.figure.step
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(per_point, per_point)
        painter.fillRect(QRectF(QPointF(), self.size), LIGHT.paper)
        painter.scale(self.shrink, self.shrink)
        for frame, position in enumerate(self.positions if self.figure.filmstrip else [step]):
            row, column = divmod(frame, self.columns)
            corner = QPointF(column * self.cell.width(), row * self.cell.height())
            self._paint_frame(painter, corner + QPointF(_MARGIN, _MARGIN), position)
        painter.restore()

    def _paint_frame(self, painter: QPainter, corner: QPointF, step: int) -> None:
        width, blocks = self.cell.width() - _GAP, self.blocks
        if self.narrated:
            line = Key(self._narration(step), (), math.inf)
            size = QSizeF(width / self.unit, self._line_height / self.unit)
            blocks = [_Block(line, size, self.unit), *blocks]
        y = corner.y()
        for block in blocks:
            painter.save()
            painter.translate(corner.x() + (width - block.size.width() * block.scale) / 2, y)
            painter.scale(block.scale, block.scale)
            whole = QRectF(QPointF(), block.size)
            canvas = Canvas(painter, LIGHT, whole, printing=True, outlined=self.figure.outline)
            if isinstance(block.content, Key):
                block.content.paint(canvas)
            else:
                block.content.paint(canvas, min(step, block.content.result.steps))
            painter.restore()
            y += block.height
