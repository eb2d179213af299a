"""Draw the caption and legend under a view, and the marks that the legend explains."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF

from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, DOTTED, Canvas, Dashes, centred
from groundtree.explorer.drawing.fonts import SMALL, Label, Style
from groundtree.explorer.drawing.parts import mix

# Marks differ in shape as well as in colour, so that they can be told apart in greyscale.
Mark = Literal["plain", "faint", "open", "dashed", "boxed", "filled", "unknown"]
Sample = Literal["line", "marked line", "marker", "bar"]

_LINE, _LEADING, _SAMPLE, _GAP = 20, 15, 26, 14
_SERIES_DASHES: tuple[Dashes, ...] = ((), (4, 2), (1, 1.5), (6, 2, 1, 2))


class Entry(NamedTuple):
    """`text` is drawn with the mark itself, or after a piece of the series with that number."""

    text: str
    mark: Mark | int
    sample: Sample = "line"  # of the series


def series_style(canvas: Canvas, number: int) -> tuple[str, Dashes]:
    return canvas.colors.category(number), _SERIES_DASHES[number % len(_SERIES_DASHES)]


def draw_marker(canvas: Canvas, x: float, y: float, number: int, size: float = 2.4) -> None:
    """Draw the marker of a series: round, square, hollow round or hollow square."""
    color, is_hollow = series_style(canvas, number)[0], number % 4 >= 2
    rect, radius = centred(x, y, 2 * size, 2 * size), 0 if number % 2 else size
    fill, edge = (canvas.colors.paper, color) if is_hollow else (color, "")
    canvas.box(rect, fill, edge, radius=radius)


def draw_bar(canvas: Canvas, rect: QRectF, number: int) -> None:
    """Draw a bar. Every other series is pale, as neighbouring hues can be the same grey."""
    color = series_style(canvas, number)[0]
    canvas.box(rect, mix(color, canvas.colors.paper, 0.7 * (number % 2)), color, radius=0)


def marked_box(x: float, y: float, text: str, style: Style) -> QRectF:
    return centred(x, y, fonts.width(text, style) + 8, style.size + 5)


def draw_marked(canvas: Canvas, x: float, y: float, text: str, style: Style, mark: Mark) -> None:
    colors, rect = canvas.colors, marked_box(x, y, text, style)
    edges = {"open": colors.accent, "dashed": colors.missing, "boxed": colors.wrong}
    color = (edges | {"faint": colors.faint, "filled": colors.paper}).get(mark, colors.ink)
    if mark == "filled":
        canvas.box(rect, colors.wrong, colors.wrong)
    elif mark in edges:
        canvas.box(rect, edge=color, dashes=DASHED if mark == "dashed" else ())
    elif mark == "unknown":
        style, below = Style(style.size, italic=True), rect.bottom() - 0.5
        canvas.line([(rect.left() + 3, below), (rect.right() - 3, below)], colors.soft, 1.2, DOTTED)
    canvas.text(x, y, text, style, color, "center")


class Key:
    """A key is a legend above a caption, wrapped to `width`. They share a line if they fit."""

    def __init__(
        self,
        caption: str,
        entries: Sequence[Entry],
        width: float,
        style: Style = SMALL,
        *,
        is_column: bool = False,
    ) -> None:
        label = Label.of(caption)
        self.style = style
        self.lines = fonts.wrap(Label(label.replace("† ", "†\u00a0"), label.source), width, style)
        start = fonts.width(label, style) + _GAP if label else 0
        shares_line = start + sum(_width(entry) + _GAP for entry in entries) - _GAP <= width
        x, y, bottom = start if shares_line else 0, 0, 0
        self.places: list[tuple[Entry, list[str], float, float]] = []
        for entry in entries:
            if x and (is_column or x + _width(entry) > width):
                x, y = 0, bottom
            lines = fonts.wrap(entry.text, width - _sample_width(entry), SMALL)
            self.places.append((entry, lines, x, y))
            x, bottom = x + _width(entry) + _GAP, y + _height(lines)
        self.top = 0 if shares_line else bottom  # of the caption
        self.height = max(self.top + _height(self.lines), bottom)

    @staticmethod
    def widest(entries: Sequence[Entry]) -> float:
        return max(map(_width, entries), default=0)

    def paint(self, canvas: Canvas) -> None:
        for row, line in enumerate(self.lines):
            canvas.text(0, self.top + _LINE / 2 + 1 + row * _LEADING, line, self.style)
        for entry, lines, x, top in self.places:
            middles = (top + _LINE / 2 + 1 + row * _LEADING for row in range(len(lines)))
            for line, y in zip(lines, middles, strict=True):
                if isinstance(entry.mark, int):
                    canvas.text(x + _SAMPLE, y, line, SMALL)
                else:
                    middle = x + (fonts.width(line, SMALL) + _sample_width(entry)) / 2
                    draw_marked(canvas, middle, y, line, SMALL, entry.mark)
            if isinstance(entry.mark, int):
                canvas.part("series", entry.text, QRectF(x, top, _SAMPLE, _LINE))
                _draw_sample(canvas, x, top + _LINE / 2 + 1, entry.mark, entry.sample)


def _sample_width(entry: Entry) -> float:
    return _SAMPLE if isinstance(entry.mark, int) else 9


def _width(entry: Entry) -> float:
    return fonts.width(entry.text, SMALL) + _sample_width(entry)


def _height(lines: Sequence[str]) -> int:
    return _LINE + _LEADING * (len(lines) - 1) if lines else 0


def _draw_sample(canvas: Canvas, x: float, y: float, number: int, sample: Sample) -> None:
    if sample == "bar":
        draw_bar(canvas, centred(x + 13, y, 14, 9), number)
    elif sample == "marker":
        draw_marker(canvas, x + 15, y, number, 3)
    else:
        color, dashes = series_style(canvas, number)
        canvas.line([(x, y), (x + _SAMPLE - 6, y)], color, 1.8, dashes)
        if sample == "marked line":
            draw_marker(canvas, x + _SAMPLE / 2 - 3, y, number)
