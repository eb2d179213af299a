"""The first-person view, with an overlay and with the agent's own input beside it."""

import math
import zlib
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QImage

from groundtree.engine.labs.agent.results import FirstPersonFrames, Overlay
from groundtree.engine.results import show_number
from groundtree.engine.results.requests import Request
from groundtree.engine.world.lexicon import format_words
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Link, Menu, Spot, centred
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, SMALL_BOLD
from groundtree.explorer.drawing.parts import image_of
from groundtree.explorer.views.agent import editing
from groundtree.explorer.views.base import View

_HEADING, _LEADING, _COLUMN, _GAP, _ROW = 24.0, 15.0, 126.0, 14.0, 21.0
_MASK_OPACITY = 115  # where the weight is zero
_NAMES = {"attention": "whole instruction", "saliency": "gradient saliency", "none": "nothing"}


def smoothed(overlay: Overlay, step: int, side: int) -> NDArray[np.float64]:
    """Return the weights, spread by Gaussians over [side, side] pixels and scaled to peak at 1."""
    weights, pixels = overlay.weights[step], np.arange(side)[:, None] + 0.5

    def gaussians(start: int, count: int) -> NDArray[np.float64]:
        centres = start + overlay.cell * (np.arange(count) + 0.5)
        return np.asarray(np.exp(-(((pixels - centres) / (overlay.cell + 1)) ** 2) / 2))

    down, across = gaussians(overlay.top, len(weights)), gaussians(overlay.left, weights.shape[1])
    density: NDArray[np.float64] = down @ weights @ across.T
    return density / max(float(density.max()), 1e-30)


class FirstPersonView(View[FirstPersonFrames]):
    flows, natural_width, least_width = True, 330.0, 110.0

    def __init__(self, result: FirstPersonFrames) -> None:
        super().__init__(result)
        self.side, self._step = result.inputs.shape[1], 0

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.has_column = height is not None
        column_width = self.column_width = _COLUMN + _GAP if self.has_column else 0
        self.style = BOLD if self.has_column else SMALL
        script = self.result.script
        said = {script.words(step) for step in range(self.result.steps + 1)}
        heading, lines = _HEADING, 0
        # A taller heading narrows the picture, which may in turn wrap the heading further.
        while heading != (heading := _HEADING + _LEADING * max(lines - 1, 0)) or not lines:
            side = max(min(width - column_width, (height or math.inf) - heading), 60)
            self.picture = QRectF(max(width - column_width - side, 0) / 2, heading, side, side)
            lines = max(lines, *(len(self._heading(words)) for words in said))
        return QSizeF(width, heading + side)

    def _heading(self, words: tuple[str, ...]) -> list[str]:
        room = self.picture.width() + self.column_width
        return fonts.wrap(f"“{format_words(words)}”", room, self.style)

    def _place(self, left: float, top: float, width: float, height: float) -> QRectF:
        scale = self.picture.width() / self.side
        inside = QRectF(left * scale, top * scale, width * scale, height * scale)
        return inside.translated(self.picture.topLeft())

    def paint(self, canvas: Canvas, step: int) -> None:
        result, picture, self._step = self.result, self.picture, step
        pointed = (name for name in (*result.overlays, "none") if ("overlay", name) in canvas.lit)
        shown = next(pointed, result.shown)
        for row, line in enumerate(self._heading(result.script.words(step))):
            canvas.text(picture.left(), 11 + _LEADING * row, line, self.style)
        pixels = zlib.decompress(result.frames[step])
        side = math.isqrt(len(pixels) // 3)
        canvas.image(picture, QImage(pixels, side, side, 3 * side, QImage.Format.Format_RGB888))
        if shown in result.overlays:
            self._paint_overlay(canvas, result.overlays[shown], step)
        for index, thing in enumerate(result.script.scene.things):
            box = self._place(*result.boxes[step, index].tolist())
            menu = Menu(partial(editing.thing_menu, result.script, index, step, result.steps))
            canvas.spots.append(
                Spot(box, f"{thing.name}\nClick to change it", ("thing", index), (), menu)
            )
            if ("thing", index) in canvas.lit and box.width():
                canvas.box(box, edge="white")
        # Enlarged here, because viewers of PDF and SVG would blur its pixels.
        input_image = image_of(result.inputs[step].repeat(3, 0).repeat(3, 1))
        if self.has_column:
            self._paint_column(canvas, input_image, shown)
        else:
            inset = self._place(0.735 * self.side, 0.015 * self.side, self.side / 4, self.side / 4)
            canvas.image(inset, input_image)
            canvas.box(inset, edge="white", radius=0)
            if shown in result.overlays:
                label = shown if shown in _NAMES else f"attention for “{shown}”"
                for row, line in enumerate(
                    reversed(fonts.wrap(label, picture.width() - 10, SMALL))
                ):
                    y = picture.bottom() - 10 - 13 * row
                    canvas.text(picture.left() + 5, y, line, SMALL, "white")

    def _paint_overlay(self, canvas: Canvas, overlay: Overlay, step: int) -> None:
        """Darken the rest of the picture, so that the attended colours stay true."""
        mask = np.zeros((self.side, self.side, 4), np.uint8)
        mask[..., 3] = _MASK_OPACITY * (1 - smoothed(overlay, step, self.side))
        canvas.image(self.picture, image_of(mask))
        row, column = divmod(int(overlay.weights[step].argmax()), overlay.weights.shape[2])
        peak = self._place(*overlay.centre(row, column), 0, 0)
        radius = max(4, self.picture.width() / 45)
        for color, size in (("black", radius + 1), ("white", radius)):
            canvas.box(centred(peak.x(), peak.y(), 2 * size, 2 * size), edge=color, radius=size)

    def _paint_column(self, canvas: Canvas, input_image: QImage, shown: str) -> None:
        result, colors, left = self.result, canvas.colors, self.picture.right() + _GAP
        top = self.picture.top()
        names = list(dict.fromkeys([*_NAMES, *result.overlays]))
        spare = self.picture.height() - _ROW * (len(names) + 2) - 6
        side = min(_COLUMN, max(spare, min(42, self.picture.height() - _ROW)))
        canvas.image(QRectF(left, top, side, side), input_image)
        canvas.text(
            left, top + side + 11, f"its input, {self.side}×{self.side}", SMALL, colors.soft
        )
        y = top + side + _ROW + 16
        for row, name in enumerate(["", *names]):
            rect = QRectF(left - 4, y + (row - 0.5) * _ROW, _COLUMN + 4, _ROW)
            if rect.bottom() > self.picture.bottom() + 1:
                break
            if not name:
                canvas.text(left, y, "Overlay", SMALL_BOLD, colors.soft)
                continue
            if name == result.shown:
                canvas.box(rect, colors.wash)
            choose = Request("", options=(("overlay", name),), step=self._step)
            canvas.spot(rect, "Click to keep this overlay", ("overlay", name), action=choose)
            label, style = _NAMES.get(name, f"“{name}”"), BOLD if name == shown else BODY
            canvas.text(left, rect.center().y(), label, style)

    def explain(self, link: Link) -> str:
        result = self.result
        for index, (left, top, width, height) in enumerate(result.boxes[self._step].tolist()):
            if link == ("thing", index) and width:
                overlay = result.overlays["attention"]
                share = sum(
                    float(weight)
                    for (row, column), weight in np.ndenumerate(overlay.weights[self._step])
                    if QRectF(left, top, width, height).intersects(
                        centred(*overlay.centre(row, column), overlay.cell, overlay.cell)
                    )
                )
                return f"Attention on the cells that it reaches: {show_number(share)}"
        return ""
