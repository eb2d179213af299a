"""Choose the scale at which a view and its key fill a panel.

A view is enlarged as far as it fits without scrolling or losing text, up to a limit that grows
with the panel. A view's size holds for every step, so the scale stays put along a timeline.
"""

import math
from bisect import bisect_left
from functools import cached_property
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from groundtree.explorer.drawing.canvas import Canvas, Part
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.views import View

_PLAIN_SIDE = 300  # pixels; a square panel of this side, or one of its area, enlarges nothing
_LARGEST, _LARGEST_FIXED = 4.0, 1.6  # in any panel, and for a fixed shape in a small one
_LETTERING = 0.5  # the power of the limit that is right for the text of a plot or key
_RUNG = 1.04  # scales are powers of this, so that a small edit seldom moves them
_SMALLEST = 0.66
_READABLE = 0.9  # the zoom at which a view too large to fit is scrolled through


class Fitting:
    """`room` is for the view and its key together. `usual` is the scale of the window's text."""

    def __init__(self, view: View[Any], room: QSizeF, usual: float) -> None:
        self.view, self.room, self.usual = view, room.expandedTo(QSizeF(1, 1)), usual
        side = math.sqrt(self.room.width() * self.room.height())
        by_area = min(side / _PLAIN_SIDE, _LARGEST)
        self.largest = max(by_area, usual if view.flows else usual * _LARGEST_FIXED)
        self.lettering = max(by_area**_LETTERING, usual)
        self.scale = self._flowing_scale() if view.flows else self._fixed_scale()

    def key_scale(self, scale: float) -> float:
        return min(max(scale, 1), self.lettering)

    def key(self, scale: float) -> Key:
        return Key(self.view.caption, self.view.key, self.room.width() / self.key_scale(scale))

    def above_key(self, scale: float) -> QSizeF:
        """Return the pixels that the key leaves to a view at this scale."""
        taken = math.ceil(self.key(scale).height * self.key_scale(scale))
        return QSizeF(self.room.width(), max(self.room.height() - taken, 1))

    def _fixed_scale(self) -> float:
        def fit(key_at: float) -> float:
            room = self.above_key(key_at)
            size = self.view.layout(room.width(), room.height()).expandedTo(QSizeF(1, 1))
            return min(room.width() / size.width(), room.height() / size.height(), self.largest)

        first = fit(1)
        scale = min(first, fit(first)) if first > 1 else first
        return scale if scale >= _SMALLEST else _READABLE

    def _flowing_scale(self) -> float:
        if self.largest == 1 or self._size(1) is None:
            return self.usual
        rungs = (_RUNG**power for power in range(1, int(math.log(self.largest, _RUNG)) + 1))
        scales = sorted({1.0, self.usual, *rungs})
        return scales[bisect_left(scales, True, 1, key=lambda scale: not self._suits(scale)) - 1]

    def _size(self, scale: float) -> QSizeF | None:
        """Lay the view out for this scale, and return its size unless it would scroll."""
        room = self.above_key(scale) / scale
        size = self.view.layout(room.width(), room.height())
        fits = size.width() <= room.width() + 0.01 and size.height() <= room.height() + 0.01
        return size if fits else None

    def _suits(self, scale: float) -> bool:
        view, width = self.view, self.room.width() / scale
        plain, least_height = self._plain_texts, self._height_with_lettering
        if width < view.least_width or (size := self._size(scale)) is None:
            return False
        # A view that gives up height, as a plot does, fills the panel already.
        if scale > self.lettering and size.height() < least_height - 0.01:
            return False
        texts = self._texts(size)
        if width < view.natural_width and scale > self.usual:
            return texts == plain
        return "".join(texts).count("…") <= "".join(plain).count("…")

    @cached_property
    def _plain_texts(self) -> list[str]:
        return self._texts(self._size(1) or self.room)

    @cached_property
    def _height_with_lettering(self) -> float:
        return (self._size(self.lettering) or self.room).height()

    def _texts(self, size: QSizeF) -> list[str]:
        """Return the lines of text that the view draws at its last step, as it is laid out."""
        parts: list[Part] = []
        nowhere = QImage(1, 1, QImage.Format.Format_RGB32)
        with QPainter(nowhere) as painter:
            canvas = Canvas(painter, LIGHT, QRectF(QPointF(), size), parts=parts)
            self.view.paint(canvas, self.view.result.steps)
        return [part.text for part in parts if part.kind == "text"]
