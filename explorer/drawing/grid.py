"""Draw rows under a heading, ruled like a table in a book. The heading stays in sight on screen."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QRectF, QSizeF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import BODY, SMALL_BOLD, Style
from groundtree.explorer.drawing.parts import leading

ROW, PADDING = 22.0, 10.0


class Grid:
    """`rows` is their number, or the height of each. With heights, the headings wrap too."""

    def __init__(
        self,
        headings: Sequence[str],
        widths: Sequence[float],
        numeric: Sequence[bool],
        rows: int | Sequence[float],
        indents: Sequence[float] = (),
        top: float = 0,
    ) -> None:
        self.headings, self.widths, self.numeric, self.top = headings, widths, numeric, top
        self.indents = indents or [0.0] * len(widths)
        self.lefts = [sum(widths[:column]) for column in range(len(widths))]
        self.heading_lines = [
            [heading] if isinstance(rows, int) else fonts.wrap(heading, self.room(at), SMALL_BOLD)
            for at, heading in enumerate(headings)
        ]
        more_lines = max([1, *map(len, self.heading_lines)]) - 1
        self.heading_height = ROW + leading(SMALL_BOLD) * more_lines
        heights = [ROW] * rows if isinstance(rows, int) else rows
        self.tops = list(accumulate(heights, initial=top + self.heading_height + 1))
        self.size = QSizeF(sum(widths), self.tops[-1] + 1 - top)

    def room(self, column: int) -> float:
        return self.widths[column] - PADDING - self.indents[column]

    def row(self, index: int) -> QRectF:
        top, bottom = self.tops[index : index + 2]
        return QRectF(0, top, self.size.width(), bottom - top)

    def visible_rows(self, canvas: Canvas) -> range:
        first = max(0, bisect(self.tops, canvas.visible.top()) - 1)
        return range(first, min(len(self.tops) - 1, bisect(self.tops, canvas.visible.bottom())))

    def cell(
        self,
        canvas: Canvas,
        y: float,
        column: int,
        text: str,
        style: Style = BODY,
        color: str = "",
        *,
        keep_end: bool = False,
    ) -> None:
        left, room = self.lefts[column] + PADDING / 2 + self.indents[column], self.room(column)
        text = fonts.elide(text, room, style, keep_end=keep_end)
        if self.numeric[column]:
            canvas.text(left + room, y, text, style, color, "right")
        else:
            canvas.text(left, y, text, style, color)

    def paint_heading(self, canvas: Canvas) -> None:
        """Paint the heading. Call this last, as it covers the rows that have scrolled under it."""
        colors, width, height = canvas.colors, self.size.width(), self.heading_height
        top = max(canvas.visible.top(), self.top)
        if top > self.top:
            canvas.box(QRectF(0, top - 1, width, height + 1), colors.paper, radius=0)
            canvas.spot(QRectF(0, top, width, height))
        color, bottom = colors.ink if canvas.printing else colors.soft, top + height
        for column, lines in enumerate(self.heading_lines):
            for above, line in reversed(list(enumerate(reversed(lines)))):
                y = bottom - ROW / 2 - above * leading(SMALL_BOLD)
                self.cell(canvas, y, column, line, SMALL_BOLD, color)
        rule = colors.ink if canvas.printing else colors.rule
        canvas.line([(0, bottom), (width, bottom)], rule, 0.6 if canvas.printing else 1)
        for y in (top + 0.6, top + self.size.height() - 0.6) if canvas.printing else ():
            canvas.line([(0, y), (width, y)], rule, 1.1)
