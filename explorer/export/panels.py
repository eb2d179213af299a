"""Lay out one panel of a page, with its title, legend and note. Lengths are in points."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPolygonF

from groundtree.engine.results import Result
from groundtree.engine.results.style import FigureStyle, printed_style
from groundtree.explorer.drawing.canvas import Canvas, Part
from groundtree.explorer.drawing.fonts import SMALL_BOLD, Label
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.drawing.palette import GREYSCALE, LIGHT, Palette
from groundtree.explorer.drawing.series import model_in
from groundtree.explorer.export.figure import points_in
from groundtree.explorer.views import View, view_of
from groundtree.explorer.views.common.composite import natural_width

_BESIDE_LEGEND, _LEGEND_SHARE = 8, 0.4  # a gap in the units of views, and a share of the width
_UNDER_CAPTION = 260  # the least width that a caption is wrapped to


@dataclass(frozen=True)
class Block:
    """A view or a key, at a scale in points per unit."""

    content: View[Any] | Key
    size: QSizeF  # in its own units
    scale: float
    corner: QPointF

    @property
    def bottom(self) -> float:
        return self.corner.y() + self.size.height() * self.scale


def _palette(view: View[Any], style: FigureStyle) -> Palette:
    colors = GREYSCALE if style.palette == "greyscale" else LIGHT
    chosen = {
        number: color
        for name, number in view.series.items()
        if (color := style.colors.get(name) or style.colors.get(model_in(name)))
    }
    numbers = range(max([len(colors.series) - 1, *chosen]) + 1)
    return replace(colors, series=tuple(chosen.get(n, colors.category(n)) for n in numbers))


class PrintedPanel:
    """`unit` is the scale that text is meant to have, and `least` the scale it may shrink to."""

    def __init__(
        self, result: Result, style: FigureStyle, step: int | None, unit: float, least: float
    ) -> None:
        self.style, self.step, self.unit, self.least = style, step, unit, least
        with printed_style.set(style):
            self.view = view = view_of(result)
            own = natural_width(view)
            self.entries = [
                entry
                for entry in view.key
                if (style.notes if entry.mark == "faint" else style.legend != "none")
                and Label.of(entry.text)
            ]
            beside = [entry for entry in self.entries if entry.mark != "faint"]
            self._beside = beside if style.legend == "right" else []
            self._legend_width = Key.widest(beside) + _BESIDE_LEGEND if self._beside else 0
        self.caption = view.caption if style.notes else ""
        self.colors, self._own_width = _palette(view, style), own
        self.blocks: list[Block] = []
        self.width, self.scale = 0.0, unit

    @property
    def natural_width(self) -> float:
        own = self._own_width + self._legend_width
        return self.unit * (max(own, _UNDER_CAPTION) if self.caption or self.entries else own)

    @property
    def least_width(self) -> float:
        """Return the width in a filmstrip, where text is smaller and spare room goes."""
        shrunk = self.natural_width * self.least / self.unit
        return min(shrunk, self.view.least_width * self.unit) if self.view.flows else shrunk

    @property
    def height(self) -> float:
        return max((block.bottom for block in self.blocks), default=0)

    def _add_key(self, key: Key, gap: float = 0) -> None:
        size = QSizeF(self.width / self.unit, key.height + gap)
        self.blocks.append(Block(key, size, self.unit, QPointF(0, self.height)))

    def _view_block(self, width: float) -> Block:
        """Let the text get a little smaller before the view has to rearrange itself."""
        view, scale = self.view, min(self.unit, max(width / self._own_width, self.least))
        tall = self.style.height and view.stretches
        height = points_in(self.style.height or "", "height") / scale if tall else None
        size = view.layout(max(width / scale, view.least_width if view.flows else 0), height)
        self.scale = min(scale if view.flows else self.unit, width / size.width())
        corner = QPointF((width - size.width() * self.scale) / 2, self.height)
        return Block(view, size, self.scale, corner)

    def arrange(self, heading: str, width: float) -> None:
        self.width, self.blocks, room = width, [], width / self.unit
        aside = min(self._legend_width, _LEGEND_SHARE * room)
        under = [entry for entry in self.entries if entry not in self._beside]
        with printed_style.set(self.style):
            if heading:
                self._add_key(Key(heading, (), room, SMALL_BOLD), 2)
            if self.style.legend == "above":
                self._add_key(Key("", [e for e in under if e.mark != "faint"], room))
                under = [entry for entry in under if entry.mark == "faint"]
            self.blocks.append(view := self._view_block(width - aside * self.unit))
            if self._beside:
                key = Key("", self._beside, aside - _BESIDE_LEGEND, is_column=True)
                corner = QPointF((room - aside + _BESIDE_LEGEND) * self.unit, view.corner.y())
                self.blocks.append(Block(key, QSizeF(aside, key.height), self.unit, corner))
            self._add_key(Key(self.caption, under, room))

    def paint(self, painter: QPainter, step: int, *, outlined: bool) -> list[Part]:
        step = min(step if self.step is None else max(0, self.step), self.view.result.steps)
        area = painter.transform().map(QPolygonF(QRectF(0, 0, self.width, self.height)))
        parts = [Part("panel", "", area)]
        with printed_style.set(self.style):
            for block in self.blocks:
                painter.save()
                painter.translate(block.corner)
                painter.scale(block.scale, block.scale)
                whole = QRectF(QPointF(), block.size)
                canvas = Canvas(
                    painter, self.colors, whole, printing=True, outlined=outlined, parts=parts
                )
                if isinstance(block.content, Key):
                    block.content.paint(canvas)
                else:
                    block.content.paint(canvas, step)
                painter.restore()
        return parts
