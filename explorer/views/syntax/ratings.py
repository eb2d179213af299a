"""Draw sentences with their ratings, and under each word its effect on the rating."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.syntax.results import Ratings
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, centred
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL
from groundtree.explorer.drawing.key import Mark, draw_marked
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS
from groundtree.explorer.views.base import View

_GAUGE, _LEFT, _LINE, _BETWEEN = 76.0, 92.0, 40.0, 10.0
_FULL_COLOR, _NOTABLE = 0.5, 0.005  # effects
_GAUGE_LINE, _BESIDE_BAR, _WIDE, _LONGEST_ON_SCREEN = 20.0, 38.0, 440.0, 190.0


def _effect_text(effect: float) -> str:
    return f"{effect:+.2f}".replace("-", "−") if abs(effect) >= _NOTABLE else ""


class RatingsView(View[Ratings]):
    """A sentence's gauge stands beside it or, where the words would have to wrap, above it."""

    flows = True
    caption = "Under a word: the rating, less the rating with that word hidden"

    def __init__(self, result: Ratings) -> None:
        super().__init__(result)
        longest = math.inf if printed_style.get() else _LONGEST_ON_SCREEN
        self.words = [[fonts.elide(x, longest) for x in own.tokens] for own in result.sentences]
        narrowest = fonts.width(_effect_text(0.88), SMALL) + 4
        self.widths = [[max(fonts.width(x) + 9, narrowest) for x in own] for own in self.words]
        self.least_width = max(_GAUGE + 2 * _BESIDE_BAR, *map(max, self.widths))
        self.one_line = _LEFT + max(map(sum, self.widths))
        self.natural_width = min(max(self.one_line + 1, 300), 640)
        self.key = [UNKNOWN_WORDS] if any(any(s.stand_ins) for s in result.sentences) else []

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.cells: list[list[QRectF]] = []
        self.is_beside = width >= min(self.one_line, _WIDE)
        self.above = 0 if self.is_beside else _GAUGE_LINE
        top, start = _BETWEEN / 2, _LEFT if self.is_beside else 0
        for widths in self.widths:
            self.cells.append([])
            left, top = start, top + self.above
            for cell_width in widths:
                if left > start and left + cell_width > width:
                    left, top = start, top + _LINE
                self.cells[-1].append(QRectF(left, top, cell_width, _LINE))
                left += cell_width
            top += _LINE + _BETWEEN
        self.size = QSizeF(width, top - _BETWEEN / 2)
        return self.size

    def _paint_gauge(self, canvas: Canvas, rating: float, top: float) -> None:
        colors, is_good = canvas.colors, rating >= 0.5
        color, verdict = (colors.accent, "good") if is_good else (colors.wrong, "bad")
        if self.is_beside:
            x, y = 0.0, top + 29.5
            canvas.text(0, top + 12, f"{rating:.2f}", BOLD)
            canvas.text(_GAUGE, top + 12, verdict, SMALL, color, "right")
        else:
            x, y = _BESIDE_BAR, top + 8
            canvas.text(1, y, f"{rating:.2f}", BOLD)
            canvas.text(x + _GAUGE + 7, y, verdict, SMALL, color)
        canvas.box(QRectF(x, y - 3.5, _GAUGE, 7), colors.rule, radius=1.5)
        canvas.box(QRectF(x, y - 3.5, max(1, _GAUGE * rating), 7), color, radius=1.5)
        canvas.line([(x + _GAUGE / 2, y - 6.5), (x + _GAUGE / 2, y + 6.5)], colors.ink, 0.9)

    def paint(self, canvas: Canvas, step: int) -> None:
        colors = canvas.colors
        for number, (sentence, cells) in enumerate(
            zip(self.result.sentences, self.cells, strict=True)
        ):
            top = cells[0].top() - self.above
            if number:
                y = top - _BETWEEN / 2
                canvas.line([(0, y), (self.size.width(), y)], colors.rule, 0.6)
            self._paint_gauge(canvas, sentence.rating, top)
            for at, (cell, effect) in enumerate(zip(cells, sentence.effects, strict=True)):
                x, y, unknown_class = cell.center().x(), cell.top() + 12, sentence.stand_ins[at]
                masked = sentence.rating - effect
                tip = f"With “{sentence.tokens[at]}” hidden, the rating is {masked:.3f}"
                if unknown_class:
                    tip += f"\nUnknown to the model, which reads it as {unknown_class}"
                canvas.spot(cell, tip, ("token", number, at))
                hue = colors.accent if effect > 0 else colors.wrong
                tint = mix(colors.paper, hue, 0.55 * min(1, abs(effect) / _FULL_COLOR))
                canvas.box(centred(x, y, cell.width() - 2, 22), tint)
                mark: Mark = "unknown" if unknown_class else "plain"
                draw_marked(canvas, x, y, self.words[number][at], BODY, mark)
                canvas.text(x, y + 19, _effect_text(effect), SMALL, colors.soft, "center")
