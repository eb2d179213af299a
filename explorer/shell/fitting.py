"""Choose the scale at which a view and its key fill a panel.

A view is enlarged as far as it fits without scrolling or losing text, up to a limit that grows
with the panel. A view's size holds for every step, so the scale stays put along a timeline.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from groundtree.explorer.drawing.canvas import Canvas, Part
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.views import View

_PLAIN_SIDE = 260  # pixels; a square panel of this side, or one of its area, enlarges nothing
_LARGEST = 4.0
_FIXED = 1.4  # a fixed shape may grow by this much more, as it cannot spread out instead
_LETTERING = 0.45  # the power of the limit that is right for the text of a plot or key
_RUNG = 1.04  # scales are powers of this, so that a small edit seldom moves them
_SQUEEZES = 0.96, 0.92, 0.88  # in a small panel, for a view that would only just scroll
_SMALLEST = 0.66
_READABLE = 0.9  # the zoom at which a view too large to fit is scrolled through


def _while(holds: Callable[[float], bool], scales: list[float]) -> list[float]:
    """Return the first scale, and those after it until the condition fails."""
    return scales[: bisect_left(scales, True, 1, key=lambda scale: not holds(scale))]


class Fitting:
    """`room` is for the view and its key together. `usual` is the scale of the window's text."""

    def __init__(self, view: View[Any], room: QSizeF, usual: float) -> None:
        self.view, self.room, self.usual = view, room.expandedTo(QSizeF(1, 1)), usual
        side = math.sqrt(self.room.width() * self.room.height())
        by_area = min(side / _PLAIN_SIDE, _LARGEST)
        self.largest = max(by_area, usual) * (1 if view.flows else _FIXED)
        self.lettering = max(by_area**_LETTERING, usual)
        self.scale = self._flowing_scale() if view.flows else self._fixed_scale()

    def key_scale(self, scale: float) -> float:
        return min(max(scale, 1 if self.view.flows else self.usual), self.lettering)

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
        if self._scrolls(self._size(1), 1):
            squeezes = _SQUEEZES if self.largest == self.usual else ()
            return next((s for s in squeezes if not self._scrolls(self._size(s), s)), self.usual)
        rungs = (_RUNG**power for power in range(1, int(math.log(self.largest, _RUNG)) + 1))
        scales = _while(self._fits, sorted({1.0, self.usual, *rungs}))
        # Looking at the text takes a paint, so it comes last, and is mostly done once.
        if len(scales) > 1 and not self._keeps_text(scales[-1]):
            scales = _while(self._keeps_text, scales[:-1])
        return scales[-1]

    def _size(self, scale: float) -> QSizeF:
        room = self.above_key(scale) / scale
        return self.view.layout(room.width(), room.height())

    def _scrolls(self, size: QSizeF, scale: float) -> bool:
        spare = self.above_key(scale) / scale - size
        return min(spare.width(), spare.height()) < -0.01

    def _fits(self, scale: float) -> bool:
        if self.room.width() / scale < self.view.least_width:
            return False
        size = self._size(scale)
        # A view that gives up height, as a plot does, fills the panel already.
        gives_way = scale > self.lettering and size.height() < self._lettered_height - 0.01
        return not (gives_way or self._scrolls(size, scale))

    def _keeps_text(self, scale: float) -> bool:
        """Nothing more may be cut short. In less than its natural width, nothing may even wrap."""
        texts = self._texts(scale)
        if scale > self.usual and self.room.width() / scale < self.view.natural_width:
            return texts == self._plain_texts
        cuts = "".join(texts).count("…")
        return not cuts or cuts <= "".join(self._plain_texts).count("…")

    @cached_property
    def _plain_texts(self) -> list[str]:
        return self._texts(1)

    @cached_property
    def _lettered_height(self) -> float:
        return self._size(self.lettering).height()

    def _texts(self, scale: float) -> list[str]:
        """Return the lines of text that the view draws at its last step."""
        parts: list[Part] = []
        whole = QRectF(QPointF(), self._size(scale))
        nowhere = QImage(1, 1, QImage.Format.Format_RGB32)
        with QPainter(nowhere) as painter:
            self.view.paint(Canvas(painter, LIGHT, whole, parts=parts), self.view.result.steps)
        return [part.text for part in parts if part.kind == "text"]
