"""The view of columns of sentences. Along a path, the current sentence is highlighted."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.sentences.results import SentenceLine, SentenceLists
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Seek
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, SMALL_BOLD, Label
from groundtree.explorer.drawing.parts import leading, paint_lines, within_column, wrap_within
from groundtree.explorer.views.base import View

_TITLE, _ROW, _PADDING, _GAP = 20.0, 16.0, 4.0, 14.0
_NARROWEST_TEXT, _MOST_PADDING = 110.0, 14.0
_MOST_ROWS = 4  # of one sentence on screen; the rest is shown on hover


class _PlacedLine(NamedTuple):
    line: SentenceLine
    rect: QRectF
    rows: list[str]
    previous: set[str] | None  # the words of the line above, if changes are shown


def _mark(line: SentenceLine) -> str:
    return line.mark if isinstance(line.mark, str) else f"{line.mark:.2f}".replace("-", "−")


def _word_form(word: str) -> str:
    return word.strip(".,;:!?\"'").lower()


def _words(row: str) -> list[Label]:
    label = Label.of(row)
    return [Label(word, label.source) for word in label.split()]


class SentenceListsView(View[SentenceLists]):
    flows = True

    def __init__(self, result: SentenceLists) -> None:
        super().__init__(result)
        lines = [line for column in result.lists.values() for line in column]
        self.caption = result.caption
        self.mark_width = max((fonts.width(_mark(line), SMALL) for line in lines), default=0) + 11
        # A panel enlarges text only while lines keep this length, so it is shorter on screen.
        usual = 260 if printed_style.get() else 170
        longest = min(max((fonts.width(line.text, BOLD) for line in lines), default=0), usual)
        self.natural_width = len(result.lists) * (self.mark_width + longest + _GAP + 4) - _GAP
        self.least_width = within_column(len(result.lists) * (self.mark_width + _NARROWEST_TEXT))

    def layout(self, width: float, height: float | None) -> QSizeF:
        """On paper, lists that do not fit side by side go on underneath, in equal numbers."""
        count = len(self.result.lists)
        fitting = (width + _GAP) // (self.mark_width + _NARROWEST_TEXT + _GAP)
        divisors = (n for n in range(1, count + 1) if count % n == 0 and n <= fitting)
        across = count if height else max(divisors, default=1)
        self.column_width, self.padding = (width + _GAP) / across - _GAP, _PADDING
        bottom = self._place(across, is_whole=not height)
        longest = max(map(len, self.result.lists.values()))
        if height and longest and (spare := (height - bottom) // longest) > 0:
            self.padding = min(_PADDING + spare, _MOST_PADDING)
            bottom = self._place(across, is_whole=False)
        return QSizeF(width, bottom)

    def _place(self, across: int, *, is_whole: bool) -> float:
        """Place every title and line, and return where the lowest ends."""
        lists, style = self.result.lists, BOLD if self.result.shows_changes else BODY
        titles = [fonts.wrap(title, self.column_width - 3, SMALL_BOLD) for title in lists]
        self.top = _TITLE + leading(SMALL_BOLD) * (max(map(len, titles)) - 1) if any(titles) else 0
        room, top, bottom = self.column_width - self.mark_width - 2, 0.0, -_GAP
        self.placed, self.titles = list[_PlacedLine](), list[tuple[QRectF, list[str]]]()
        for number, (title, lines) in enumerate(zip(titles, lists.values(), strict=True)):
            if not number % across:
                top = bottom + _GAP
            x, y, previous = number % across * (self.column_width + _GAP), top + self.top + 1, None
            self.titles.append((QRectF(x, top, self.column_width, self.top), title))
            for line in lines:
                if is_whole:
                    rows = fonts.wrap(line.text, room, style) or [""]
                else:
                    rows = wrap_within(line.text[:1000], room, style, _MOST_ROWS) or [""]
                rect = QRectF(x, y, self.column_width, len(rows) * _ROW + self.padding)
                self.placed.append(_PlacedLine(line, rect, rows, previous))
                y = rect.bottom()
                if self.result.shows_changes:
                    previous = {_word_form(word) for word in Label.of(line.text).split()}
            bottom = max(bottom, y)
        return bottom + 2

    def _current(self, step: int) -> list[_PlacedLine]:
        return [
            p for p in self.placed if p.line.steps and p.line.steps[0] <= step <= p.line.steps[1]
        ]

    def focus(self, step: int) -> QRectF | None:
        return next((p.rect.adjusted(0, -self.top, 0, 0) for p in self._current(step)), None)

    def paint(self, canvas: Canvas, step: int) -> None:
        colors = canvas.colors
        for placed in () if canvas.printing else self._current(step):
            canvas.box(placed.rect, colors.wash)
        for placed in self.placed:
            if placed.rect.intersects(canvas.visible):
                self._paint_line(canvas, placed)
        top = max(canvas.visible.top(), 0)
        for place, title in self.titles if self.top else ():
            rect = place.translated(0, top)
            if top:  # over the lines that have scrolled under it
                canvas.box(rect.adjusted(0, -1, 0, 0), colors.paper, radius=0)
                canvas.spot(rect)
            paint_lines(canvas, rect.left() + 3, rect.center().y(), title, SMALL_BOLD)
            rule = (colors.ink, 0.6) if canvas.printing else (colors.rule, 1)
            canvas.line([rect.bottomLeft().toTuple(), rect.bottomRight().toTuple()], *rule)

    def _paint_line(self, canvas: Canvas, placed: _PlacedLine) -> None:
        line, rect, rows, previous = placed
        tip, link = f"{line.text}\n{self.result.mark}: {_mark(line)}", ("sentence", line.text)
        canvas.spot(rect, tip, link, action=Seek(line.steps[0]) if line.steps else line.request)
        y = rect.top() + (self.padding + _ROW) / 2
        canvas.text(rect.left() + 3, y, _mark(line), SMALL, canvas.colors.soft)
        for n, row in enumerate(rows):
            x = rect.left() + self.mark_width
            for piece in [row] if previous is None else _words(row):
                style = BODY if previous is None or _word_form(piece) in previous else BOLD
                canvas.text(x, y + n * _ROW, piece, style)
                x += fonts.width(piece, style) + fonts.width(" ", style)
