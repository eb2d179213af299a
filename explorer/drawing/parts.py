"""Provide pieces that several views are drawn with."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Align, Canvas
from groundtree.explorer.drawing.fonts import BODY, Label, Style

NARROW_COLUMN = 300.0  # a width that a column of any venue has


def within_column(width: float) -> float:
    """Return the least width of a view that, on paper, breaks into bands rather than shrink."""
    return min(width, NARROW_COLUMN) if printed_style.get() else width


def even_bands(count: int, most: int) -> list[range]:
    """Divide things into as few bands of at `most` so many as can be, of about equal length."""
    size = math.ceil(count / math.ceil(count / max(1, most)))
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def leading(style: Style) -> float:
    """Return the distance between the lines of one text."""
    return style.size + 2


def wrap_within(text: str, room: float, style: Style, most: int) -> list[str]:
    """Wrap text into at most so many lines, of which the last is cut short if it must be."""
    if fonts.width(text, style) <= room + 0.5:
        return [text]
    lines = fonts.wrap(text, room, style)
    if len(lines) <= most:
        return lines
    rest = Label(" ".join(lines[most - 1 :]), Label.of(text).source) if most > 1 else text
    return [*lines[: most - 1], fonts.elide(rest, room, style)]


def paint_lines(
    canvas: Canvas,
    x: float,
    middle: float,
    lines: Sequence[str],
    style: Style = BODY,
    color: str = "",
    align: Align = "left",
) -> None:
    """Paint the lines of one text, which together are centred on the height `middle`."""
    for row, line in enumerate(lines):
        y = middle + (row - (len(lines) - 1) / 2) * leading(style)
        canvas.text(x, y, line, style, color, align)


def mix(first: str, second: str, share: float) -> str:
    """Return the colour that lies `share` of the way from the first to the second."""
    ends = ((c.redF(), c.greenF(), c.blueF()) for c in map(QColor, (first, second)))
    red, green, blue = (a + share * (b - a) for a, b in zip(*ends, strict=True))
    return QColor.fromRgbF(red, green, blue).name()


def show_share(value: float, decimals: int = 3) -> str:
    """Format a share for a bar's label. A tiny one is shown as a bound, such as <0.001."""
    least = 10.0**-decimals
    return f"<{least:.{decimals}f}" if 0 < value < least / 2 else f"{value:.{decimals}f}"


def absence_height(text: str, width: float) -> float:
    return 4 + 18 * len(fonts.wrap(text, width - 8))


def paint_absence(canvas: Canvas, text: str, width: float) -> None:
    for row, line in enumerate(fonts.wrap(text, width - 8)):
        canvas.text(4, 11 + 18 * row, line, color=canvas.colors.soft)


def image_of(pixels: NDArray[np.uint8]) -> QImage:
    """Convert pixels of shape [H, W, 3] or [H, W, 4] to an image."""
    height, width, channels = pixels.shape
    form = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.tobytes(), width, height, width * channels, form).copy()
