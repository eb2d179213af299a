"""Draw what several models expected in place of a word, in a column each."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.syntax.results import Expectation, Expectations
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD, Style
from groundtree.explorer.drawing.key import Entry, series_style
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.ranked_bars import Bar, RankedRow, paint_ranked_bars

_ROW, _TALLEST_ROW, _NAME_LINE = 17.0, 30.0, 13.0
_GAP, _NARROWEST = 7.0, 76.0


def _per_cent(probability: float) -> str:
    if probability < 0.0005:
        return "<0.1"
    return f"{100 * probability:.{0 if probability >= 0.0095 else 1}f}"


def _row(expected: Expectation, style: int, tint: str, *, is_actual: bool = False) -> RankedRow:
    word, probability = expected.word, expected.probability
    is_class = word.startswith("<unk")
    label = "…" + "".join(word.strip("<>").split("-")[2:]) if is_class else word
    font = Style(12, bold=is_actual, italic=is_class)
    if probability is None:
        return RankedRow(label, (), f"{word}: undefined", (style, word), style=font)
    bar = Bar(probability, tint, _per_cent(probability))
    return RankedRow(label, [bar], f"{word}: {probability:.2%}", (style, word), style=font)


def _row_width(row: RankedRow) -> float:
    return fonts.width(row.label, row.style) + sum(fonts.width(x.number, SMALL) for x in row.bars)


class ExpectationsView(View[Expectations]):
    """On paper, the columns take as many rows as they need for every word to be whole."""

    flows, caption = True, "Per cent"

    def __init__(self, result: Expectations) -> None:
        super().__init__(result)
        self.numbers = series_numbers(result.models, result.styles)
        self.rows = max(len(column) for columns in result.expected for column in columns)
        self.on_paper, count = printed_style.get() is not None, len(result.models)
        self.narrowest = self._widest_row() if self.on_paper else _NARROWEST
        self.least_width = self.narrowest * (1 if self.on_paper else count)
        self.natural_width = max(max(110, self.narrowest + _GAP) * count, 240)
        words = (x.word for columns in result.expected for column in columns for x in column)
        if any(word.startswith("<unk") for word in words):
            self.key = [Entry("…ing: any unknown word in -ing", "faint")]

    @property
    def series(self) -> dict[str, int]:
        return dict(zip(self.result.models, self.numbers, strict=True))

    def _widest_row(self) -> float:
        rows = (
            _row(expected, 0, "", is_actual=expected is column[-1])
            for columns in self.result.expected
            for column in columns
            for expected in column
        )
        names = (fonts.widest_word(name, SMALL_BOLD) + 2 for name in self.result.models)
        return max(max(map(_row_width, rows)) + 8, *names)

    def layout(self, width: float, height: float | None) -> QSizeF:
        width, models = max(width, self.least_width), self.result.models
        most = (width + _GAP) // (self.narrowest + _GAP) if self.on_paper else len(models)
        tiers = math.ceil(len(models) / max(1, most))
        self.across = math.ceil(len(models) / tiers)
        self.pitch = (width + _GAP) / self.across
        room = self.pitch - _GAP - 2
        self.names = [
            fonts.wrap(name, room, SMALL_BOLD)
            if self.on_paper
            else [fonts.elide(name, room, SMALL_BOLD)]
            for name in models
        ]
        self.heading = _NAME_LINE * max(map(len, self.names)) + 7
        self.row = _ROW
        if height:
            self.row = min(max((height - self.heading - 6) / self.rows, _ROW), _TALLEST_ROW)
        self.tier_height = self.heading + self.rows * self.row + 6 + _GAP
        return QSizeF(width, tiers * self.tier_height - _GAP)

    def paint(self, canvas: Canvas, step: int) -> None:
        width = self.pitch - _GAP
        for number, (*likeliest, actual) in enumerate(self.result.expected[max(step - 1, 0)]):
            tier, column = divmod(number, self.across)
            left, top = column * self.pitch, tier * self.tier_height + self.heading
            series = self.numbers[number]
            color = series_style(canvas, series)[0]
            for above, line in enumerate(reversed(self.names[number])):
                canvas.text(left + 2, top - 11 - above * _NAME_LINE, line, SMALL_BOLD)
            canvas.line([(left, top - 1), (left + width, top - 1)], color, 1.5)
            canvas.part("series", self.result.models[number], QRectF(left, top - 4, width, 6))
            tint = mix(canvas.colors.paper, color, 0.3)
            rows = [_row(expected, series, tint) for expected in likeliest]
            paint_ranked_bars(canvas, QRectF(left, top + 1, width, self.row), rows, None)
            top += (self.rows - 1) * self.row + 5
            canvas.line([(left, top - 2), (left + width, top - 2)], canvas.colors.rule)
            rows = [_row(actual, series, tint, is_actual=True)]
            paint_ranked_bars(canvas, QRectF(left, top, width, self.row), rows, None)
