"""Draw a ranked list of labelled bars, for the several views that have one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Action, Canvas, Link, centred
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, Style
from groundtree.explorer.drawing.parts import leading, paint_lines, show_share, wrap_within

BAR_PITCH = 13.0  # between the bars of one row
_MARGIN = 4.0


class Bar(NamedTuple):
    share: float  # of the full length
    color: str
    number: str = ""  # written at the right; beside a label, it defaults to the share


@dataclass(frozen=True)
class RankedRow:
    """A row has a label and stacked bars. `tip`, `link` and `action` are those of its spot."""

    label: str
    bars: Sequence[Bar]
    tip: str
    link: Link
    action: Action | None = None
    style: Style = BODY
    key: str = ""  # the key that chooses the row, drawn in the indent
    is_ticked: bool = False  # likewise
    disabled: str = ""  # if given, the row is faint and says this in place of bars


def paint_bar(
    canvas: Canvas, left: float, y: float, length: float, color: str, thickness: float = 10
) -> None:
    rect = QRectF(left, y - thickness / 2, max(1, length), thickness)
    canvas.box(rect, color, radius=0 if canvas.printing else 1.5)


def label_room(bars_from: float, indent: float = 0) -> float:
    return bars_from - indent - _MARGIN - 6


def _label_lines(row: RankedRow, room: float, height: float) -> list[str]:
    return wrap_within(row.label, room, row.style, max(1, int(height // leading(row.style))))


def paint_ranked_bars(
    canvas: Canvas,
    first: QRectF,
    rows: Iterable[RankedRow],
    bars_from: float | None,
    *,
    indent: float = 0,
    number_style: Style | None = None,
    decimals: int = 3,
) -> None:
    """Paint the rows from the rectangle `first` downwards, with their numbers at the right.

    Labels start at `indent` and bars at `bars_from`. If that is None, bars lie behind the labels.
    A label wraps into as many lines as the height of a row holds.
    """
    colors = canvas.colors
    for index, row in enumerate(rows):
        rect = first.translated(0, index * first.height())
        if not rect.intersects(canvas.visible):
            continue
        canvas.spot(rect, row.tip, row.link, action=row.action)
        if bars_from is None:
            _paint_overlaid(canvas, rect, row)
            continue
        left, right, y = rect.left(), rect.right() - _MARGIN, rect.center().y()
        label = _label_lines(row, label_room(bars_from, indent), rect.height())
        color = colors.faint if row.disabled else colors.ink
        paint_lines(canvas, left + indent + _MARGIN, y, label, row.style, color)
        if row.disabled:
            canvas.text(right, y, row.disabled, SMALL, color, "right")
            continue
        if row.key:
            canvas.box(centred(left + 12, y, 17, 17), edge=colors.rule)
            canvas.text(left + 12, y, row.key, SMALL, colors.soft, "center")
        if row.is_ticked:
            canvas.text(left + 2, y, "✓", BOLD)
        style = number_style or row.style
        length = right - left - bars_from - fonts.width(" <0." + "0" * decimals, style)
        for place, bar in enumerate(row.bars):
            middle = y + (place - (len(row.bars) - 1) / 2) * BAR_PITCH
            paint_bar(canvas, left + bars_from, middle, bar.share * length, bar.color)
            number = bar.number or show_share(bar.share, decimals)
            canvas.text(right, middle, number, style, align="right")


def _paint_overlaid(canvas: Canvas, rect: QRectF, row: RankedRow) -> None:
    y, number = rect.center().y(), " ".join(bar.number for bar in row.bars)
    for bar in row.bars:
        canvas.box(rect.adjusted(0, 2, (bar.share - 1) * rect.width(), -2), bar.color, radius=1.5)
    label = _label_lines(row, rect.width() - fonts.width(number, SMALL) - 5, rect.height())
    paint_lines(canvas, rect.left() + 2, y, label, row.style)
    canvas.text(rect.right(), y, number, SMALL, canvas.colors.soft, "right")
