"""Draw the likeliest answers to a question, with the right one where it is known."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.beliefs.results import RankedAnswers
from groundtree.engine.results import show_number
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.views.base import View
from groundtree.explorer.views.beliefs.stories import LEADING, ModelColors, draw_sentence, widest
from groundtree.explorer.views.common.ranked_bars import (
    BAR_PITCH,
    Bar,
    RankedRow,
    paint_ranked_bars,
)

_TICK, _MOST_ROWS, _ROWS_ON_PAPER = 12.0, 5, 4


class RankedAnswersView(View[RankedAnswers]):
    flows = True

    def __init__(self, result: RankedAnswers) -> None:
        super().__init__(result)
        self.row = 7 + BAR_PITCH * len(result.models)
        self.note = f"✓ right, {result.right_by}" if result.right[-1] else result.right_by
        self.colors = ModelColors(model.model for model in result.models)
        words = (word for model in result.models for word in model.words)
        self.left = _TICK + widest([*words, *result.right], BOLD) + 12
        self.least_width = self.left + 75
        self.natural_width = max(self.least_width, 260)
        if printed_style.get():  # on screen, the other panels tell the colours of the models
            self.key = [Entry(name, number, "bar") for name, number in self.series.items()]

    @property
    def series(self) -> dict[str, int]:
        return self.colors.series

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width = max(width, self.least_width)
        self.lines = fonts.wrap(self.result.story.question, self.width - 4, SMALL)
        self.notes = fonts.wrap(self.note, self.width - 4, SMALL)
        self.top = LEADING * len(self.lines) + 5
        other_height = self.top + LEADING * len(self.notes) + 4
        fitting = _ROWS_ON_PAPER if height is None else int((height - other_height) / self.row)
        self.rows = min(max(fitting, 2), _MOST_ROWS)
        return QSizeF(self.width, other_height + self.rows * self.row)

    def paint(self, canvas: Canvas, step: int) -> None:
        answers, colors = self.result, canvas.colors
        draw_sentence(canvas, 2, LEADING / 2 + 1, self.lines, answers.story, SMALL)
        if not step:
            canvas.text(2, self.top + self.row / 2, "Nothing is told yet.", BODY, colors.soft)
            return
        rows = (self._row(canvas, step, word) for word in answers.likeliest(step, self.rows))
        first = QRectF(0, self.top, self.width, self.row)
        paint_ranked_bars(
            canvas, first, rows, self.left, indent=_TICK, number_style=SMALL, decimals=2
        )
        for number, line in enumerate(self.notes):
            y = self.top + self.rows * self.row + (number + 0.5) * LEADING + 3
            canvas.text(2, y, line, SMALL, colors.soft)

    def _row(self, canvas: Canvas, step: int, word: str) -> RankedRow:
        bars, tips = [], []
        for index, model in enumerate(self.result.models):
            probability = model.probability(step, word)
            bars.append(Bar(probability, self.colors.of(canvas, index)))
            tips.append(f"{model.model}: {word}, p = {show_number(probability)}")
        is_right = word == self.result.right[step - 1]
        style, tip = BOLD if is_right else BODY, "\n".join(tips)
        return RankedRow(word, bars, tip, ("place", word), style=style, is_ticked=is_right)
