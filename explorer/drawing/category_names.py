"""Name the categories along an axis: level and wrapped if they fit, and otherwise turned."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import SMALL

LEADING = 13

_GAP, _MOST_LEVEL_LINES = 5, 4
_LONGEST_TURNED = 90  # a longer name is wrapped, if the next one leaves room for that


class CategoryNames:
    def __init__(self, names: Sequence[str], width: float, spare_left: float) -> None:
        pitch = width / max(len(names), 1)
        self.angle = 0
        self.lines = [fonts.wrap(name, pitch - _GAP, SMALL) for name in names]
        count = max(map(len, self.lines), default=0)
        self.height = LEADING * count + _GAP
        is_broken = any(fonts.widest_word(name, SMALL) > pitch - _GAP + 0.5 for name in names)
        if is_broken or count > _MOST_LEVEL_LINES:
            self._turn(names, pitch, spare_left)

    def _turn(self, names: Sequence[str], pitch: float, spare_left: float) -> None:
        for self.angle in (45, 60, 90):
            sine, cosine = (of(math.radians(self.angle)) for of in (math.sin, math.cos))
            most = int(pitch * sine // LEADING)
            wrapped = (
                fonts.wrap(name, max(_LONGEST_TURNED, fonts.widest_word(name, SMALL)), SMALL)
                for name in names
            )
            self.lines = [
                lines if len(lines) <= most else fonts.wrap(name, math.inf, SMALL)
                for name, lines in zip(names, wrapped, strict=True)
            ]
            lengths = [max((fonts.width(x, SMALL) for x in own), default=0) for own in self.lines]
            thickness = LEADING * max(map(len, self.lines))
            self.height = math.ceil(max(lengths) * sine + thickness * cosine + _GAP + 2)
            reaches = (own * cosine - (at + 0.5) * pitch for at, own in enumerate(lengths))
            if most and max(reaches) <= spare_left - thickness * sine / 2:
                return

    def paint(self, canvas: Canvas, area: QRectF) -> None:
        """Paint the names under the area that holds the data."""
        color = canvas.label_color
        for at, lines in enumerate(self.lines):
            x = area.left() + (at + 0.5) * area.width() / len(self.lines)
            for row, line in enumerate(lines):
                if self.angle:
                    aside = (row - (len(lines) - 1) / 2) * LEADING
                    turned = (
                        x + aside / math.sin(math.radians(self.angle)),
                        area.bottom() + _GAP + 2,
                    )
                    canvas.text_upwards(*turned, line, SMALL, color, "right", self.angle)
                else:
                    y = area.bottom() + _GAP + (row + 0.5) * LEADING
                    canvas.text(x, y, line, SMALL, color, "center")
