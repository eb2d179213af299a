"""Pieces that several views are drawn with."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from groundtree.engine.results import show_number
from groundtree.engine.results.requests import Request
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Ask, Canvas, Link


def mix(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    ends = ((c.redF(), c.greenF(), c.blueF()) for c in map(QColor, (first, second)))
    red, green, blue = (a + share * (b - a) for a, b in zip(*ends, strict=True))
    return QColor.fromRgbF(red, green, blue).name()


def brief_number(value: float) -> str:
    """For where `show_number` has no room."""
    if 0 < abs(value) < 0.001:
        return f"{value:.0e}".replace("e-0", "e-").replace("-", "−")
    return show_number(value) if abs(value) < 100 else f"{value:.0f}".replace("-", "−")


def request_spot(
    canvas: Canvas,
    rect: QRectF,
    tip: str,
    link: Link,
    request: Request | None,
    also: Sequence[Link] = (),
) -> bool:
    if not request:
        return canvas.spot(rect, tip, link, also)
    action = Ask(request.text, step=request.step)
    return canvas.spot(rect, f"{tip}\nClick: {request.title}".strip(), link, also, action)


def paint_absence(canvas: Canvas, text: str, width: float) -> None:
    for row, line in enumerate(fonts.wrap(text, width - 8)):
        canvas.text(4, 11 + 18 * row, line, color=canvas.colors.soft)
