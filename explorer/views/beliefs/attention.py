"""Draw the attention at each hop, over a story's sentences and over the memories."""

from itertools import accumulate

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, qGray

from groundtree.engine.labs.beliefs.results import StoryAttention
from groundtree.engine.results import show_number
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Link, Seek
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.beliefs.stories import (
    LEADING,
    ModelColors,
    draw_sentence,
    widest,
    widest_word,
)

_ROW, _NUMBER, _CELL, _GAP, _LONGEST_WORD = 18.0, 20.0, 23.0, 6.0, 110.0


class StoryAttentionView(View[StoryAttention]):
    flows = True

    def __init__(self, result: StoryAttention) -> None:
        super().__init__(result)
        self.hops = [
            (nth, hop)
            for nth, model in enumerate(result.models)
            for hop in range(model.sentences.shape[1])
        ]
        self.cells = _CELL * len(self.hops) + _GAP * (len(result.models) - 1)
        self.owners = result.owners if len(result.owners) > 1 else ()
        texts = (*result.story.sentences, *self.owners, "Sentence")
        beside = self.cells + _NUMBER + 6
        self.least_width = beside + min(widest_word(texts, SMALL), _LONGEST_WORD)
        self.natural_width = beside + min(widest(texts, SMALL), 320) + 2
        self.colors = ModelColors(model.model for model in result.models)
        if len(result.models) > 1:
            self.key = [Entry(name, number, "bar") for name, number in self.series.items()]

    @property
    def series(self) -> dict[str, int]:
        return self.colors.series

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width = max(width, self.least_width)
        self.left = self.width - self.cells

        def wrapped(texts: tuple[str, ...]) -> list[list[str]]:
            return [fonts.wrap(text, self.left - _NUMBER - 6, SMALL) for text in texts]

        self.lines = [fonts.wrap("Sentence, by hop", self.left - 4, SMALL_BOLD)]
        self.lines += wrapped(self.result.story.sentences)
        if self.owners:
            self.lines += fonts.wrap("Memory of", self.left - 4, SMALL_BOLD), *wrapped(self.owners)
        heights = (_ROW + LEADING * len(lines[1:]) for lines in self.lines)
        self.tops = list(accumulate(heights, initial=0.0))
        return QSizeF(self.width, self.tops[-1] + 2)

    def _row(self, row: int) -> QRectF:
        return QRectF(0, self.tops[row], self.width, self.tops[row + 1] - self.tops[row])

    def _cell(self, row: int, column: int) -> QRectF:
        left = self.left + column * _CELL + _GAP * self.hops[column][0]
        rect = QRectF(left, self.tops[row], _CELL, self._row(row).height())
        return rect.adjusted(0.5, 0.5, -0.5, -0.5)

    def focus(self, step: int) -> QRectF | None:
        attended = int(self.result.models[0].sentences[step - 1, -1].argmax()) if step else 0
        return self._row(attended + 1).adjusted(0, -_ROW, 0, _ROW)

    def explain(self, link: Link) -> str:
        match link:
            case ("sentence", int(index)) if index < self.result.steps:
                return "\n".join(
                    f"Attention of {model.model} at the end: "
                    + ", ".join(map(show_number, model.sentences[-1, :, index].tolist()))
                    for model in self.result.models
                )
        return ""

    def _paint_heading(self, canvas: Canvas, row: int) -> None:
        for number, line in enumerate(self.lines[row]):
            y = self.tops[row] + _ROW / 2 + number * LEADING
            canvas.text(2, y, line, SMALL_BOLD, canvas.colors.soft)
        y = self.tops[row + 1] - _ROW / 2
        for column, (nth, hop) in enumerate(self.hops):
            x, color = self._cell(row, column).center().x(), self.colors.of(canvas, nth)
            canvas.text(x, y, str(hop + 1), SMALL_BOLD, color, "center")

    def _paint_cell(self, canvas: Canvas, row: int, column: int, weight: float, link: Link) -> None:
        (nth, hop), rect, colors = self.hops[column], self._cell(row, column), canvas.colors
        tip = f"{self.result.models[nth].model}, hop {hop + 1}: {show_number(weight)}"
        canvas.spot(rect, tip, (id(self), row, column), [link])
        fill = mix(colors.window, self.colors.of(canvas, nth), min(weight, 1))
        canvas.box(rect, fill, radius=2)
        if weight >= 0.005:
            digits = "1" if weight >= 0.995 else f"{weight:.2f}"[1:]
            ink = "#000000" if qGray(QColor(fill).rgb()) > 125 else "#ffffff"
            canvas.text(rect.center().x(), rect.center().y(), digits, SMALL, ink, "center")

    def paint(self, canvas: Canvas, step: int) -> None:
        result, colors = self.result, canvas.colors
        self._paint_heading(canvas, 0)
        for index, sentence in enumerate(result.story.sentences):
            if not (rect := self._row(index + 1)).intersects(canvas.visible):
                continue
            link, y = ("sentence", index), rect.top() + _ROW / 2
            canvas.spot(rect, sentence, link, action=Seek(index + 1))
            canvas.text(_NUMBER - 5, y, str(index + 1), SMALL, colors.faint, "right")
            color = colors.ink if index < step else colors.faint
            draw_sentence(canvas, _NUMBER, y, self.lines[index + 1], result.story, SMALL, color)
            for column, (nth, hop) in enumerate(self.hops if index < step else ()):
                weight = float(result.models[nth].sentences[step - 1, hop, index])
                self._paint_cell(canvas, index + 1, column, weight, link)
        if self.owners:
            self._paint_heading(canvas, result.steps + 1)
        for row, owner in enumerate(self.owners, result.steps + 2):
            canvas.spot(self._row(row), link=("person", owner))
            for number, line in enumerate(self.lines[row]):
                canvas.text(_NUMBER, self.tops[row] + _ROW / 2 + number * LEADING, line, SMALL)
            for column, (nth, hop) in enumerate(self.hops if step else ()):
                if (share := result.on_memory(result.models[nth], step, hop, owner)) is not None:
                    self._paint_cell(canvas, row, column, share, ("person", owner))
