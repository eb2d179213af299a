"""Put labels beside the points of a map, so that none covers another."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QRectF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, centred
from groundtree.explorer.drawing.fonts import Style
from groundtree.explorer.drawing.parts import leading, paint_lines

_LONGEST, _LONGEST_ON_PAPER = 210.0, 150.0
_RING, _FARTHEST = 9.0, 200.0  # between the places that are tried, and the last of them
_WAYS = [(math.cos(n * math.tau / 16), math.sin(n * math.tau / 16)) for n in range(16)]


def label_lines(text: str, style: Style, *, is_whole: bool) -> list[str]:
    if is_whole:
        return fonts.wrap(text, _LONGEST_ON_PAPER, style)
    return [fonts.elide(text, _LONGEST, style)]


def _shifts(across: float, down: float, gap: float, *, is_needed: bool) -> Iterator[Point]:
    """Yield places, nearest first, for a label that reaches so far from its own middle."""
    if not gap:
        yield 0, 0
    yield from ((across + gap, 0), (-across - gap, 0), (0, -down - gap), (0, down + gap))
    while is_needed and (gap := gap + _RING) < _FARTHEST:
        yield from ((x * (across + gap), y * (down + gap)) for x, y in _WAYS)


class LabelPlacer:
    """Lengths are in pixels. A bold label moves away until it has room; another is left out."""

    def __init__(self, canvas: Canvas, area: QRectF) -> None:
        self.canvas, self.area, self.taken = canvas, area, list[QRectF]()

    def put(self, x: float, y: float, text: str, style: Style, color: str, gap: float) -> None:
        lines = label_lines(text, style, is_whole=self.canvas.printing)
        if not lines or not self.area.contains(x, y):
            return
        width = max(fonts.width(line, style) for line in lines) + 4
        height = leading(style) * len(lines) + 1
        for across, down in _shifts(width / 2, height / 2, gap, is_needed=style.bold):
            rect = centred(x + across, y + down, width, height)
            if self.area.contains(rect) and not any(map(rect.intersects, self.taken)):
                self.taken.append(rect)
                end = min(max(x, rect.left()), rect.right()), min(max(y, rect.top()), rect.bottom())
                if gap and math.dist((x, y), end) > gap + 2:
                    self.canvas.line([(x, y), end], color, 0.6)
                self.canvas.backing(rect)
                paint_lines(self.canvas, x + across, y + down, lines, style, color, "center")
                return
