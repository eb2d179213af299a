"""Logical forms over several lines, and the small marks that the views of meaning share."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPolygonF

from groundtree.engine.results.requests import Request
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, ink
from groundtree.explorer.drawing.fonts import BODY, SMALL, Label, Style

# After connectives, after binders, and after brackets or spaces.
_BREAKS = r"(?<=[∧∨→;] )|(?<=\), )", r"(?<=\.)", r"(?<=\w\()|(?<= )"


class TextRun(NamedTuple):
    text: Label
    x: float
    line: int
    part: int


def _runs(label: Label, max_width: float, style: Style, level: int = 0) -> Iterator[str]:
    """Split a formula at the best of `_BREAKS` that is enough, and else anywhere."""
    for run in re.split(_BREAKS[level], label):
        piece = Label(run, label.source)
        if fonts.width(Label(run.rstrip(), label.source), style) <= max_width:
            yield run
        elif level + 1 < len(_BREAKS):
            yield from _runs(piece, max_width, style, level + 1)
        else:
            yield from fonts.wrap(piece, max_width, style)
            yield run[len(run.rstrip()) :]


def wrap_formula(parts: Sequence[str], max_width: float, style: Style = BODY) -> list[TextRun]:
    """Set the parts of a formula one after another, over as many lines as they need."""
    pieces, x, line = list[TextRun](), 0.0, 0
    for part, label in enumerate(map(Label.of, parts)):
        for run in filter(None, _runs(label, max_width, style)):
            length = fonts.width(Label(run.rstrip(), label.source), style)
            if x and length and x + length > max_width:
                x, line = 0, line + 1
            if pieces and pieces[-1][2:] == (line, part):
                pieces[-1] = pieces[-1]._replace(text=Label(pieces[-1].text + run, label.source))
            else:
                pieces.append(TextRun(Label(run, label.source), x, line, part))
            x = pieces[-1].x + fonts.width(pieces[-1].text, style)
    return pieces


def formula_lines(text: str, max_width: float, style: Style = BODY) -> list[str]:
    pieces = wrap_formula([text], max_width, style)
    return [Label(piece.text.rstrip(), piece.text.source) for piece in pieces]


def paint_arrowhead(canvas: Canvas, tip: Point, angle: float, size: float, color: str) -> None:
    """The head points along `angle`, which is in radians."""
    corners = (
        QPointF(tip[0] - size * math.cos(angle + side), tip[1] - size * math.sin(angle + side))
        for side in (-0.45, 0.45)
    )
    canvas.painter.setPen(Qt.PenStyle.NoPen)
    canvas.painter.setBrush(ink(color))
    canvas.painter.drawPolygon(QPolygonF([QPointF(*tip), *corners]))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)


def paint_offer(canvas: Canvas, offer: Request | None, right: float, middle: float) -> None:
    """Paint a link, which is left out on paper."""
    if offer and not canvas.printing:
        width = fonts.width(offer.title, SMALL) + 8
        canvas.spot(QRectF(right - width, middle - 9, width, 18), "", "offer", action=offer)
        canvas.text(right - 4, middle, offer.title, SMALL, canvas.colors.accent, "right")
