"""Views of the agent's value estimates and of the words that it predicts."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.agent.results import ValueEstimates, WordPredictions
from groundtree.engine.results import show_number
from groundtree.engine.results.requests import Request
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DOTTED, Canvas, Seek
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.ranked_bars import Bar, RankedRow, paint_ranked_bars

_ROW, _WORDS = 22.0, 96.0
_AXIS, _READOUT = 22.0, 92.0


class ValueEstimatesView(View[ValueEstimates]):
    flows, natural_width = True, 300.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.plot = QRectF(_AXIS, 7, width - _AXIS - _READOUT, (height or 76) - 14)
        return QSizeF(width, height or 76)

    def paint(self, canvas: Canvas, step: int) -> None:
        result, plot, colors = self.result, self.plot, canvas.colors
        values = (*result.values, result.reward)
        low, pitch = (-1 if min(values) < -0.05 else 0), plot.width() / result.steps

        def at(position: int, height: float) -> tuple[float, float]:
            share = (min(max(height, low - 0.05), 1.05) - low) / (1 - low)
            return plot.left() + position * pitch, plot.bottom() - share * plot.height()

        for position, height in enumerate(values):
            rect = QRectF(at(position, 0)[0] - pitch / 2, plot.top(), pitch, plot.height())
            name = "reward" if position == result.steps else "value"
            tip = f"Step {position}: {name} {show_number(height)}"
            canvas.spot(rect & plot, tip, ("position", position), action=Seek(position))
        for level in range(low, 2):
            canvas.line([at(0, level), at(result.steps, level)], colors.rule)
            label = str(level).replace("-", "−")
            canvas.text(_AXIS - 8, at(0, level)[1], label, SMALL, colors.soft, "right")
        points = [at(position, height) for position, height in enumerate(values)]
        canvas.line(points[step:], colors.faint, 1.4, DOTTED)
        canvas.line(points[: step + 1], colors.accent, 1.8)
        x, y = points[-1]
        color = colors.user if result.reward > 0 else colors.wrong
        canvas.box(QRectF(x - 4, y - 4, 8, 8), color, radius=0)
        readout = f"reward {result.reward}"
        if step < result.steps:
            canvas.dot(points[step], 3.5, colors.accent)
            readout = f"value {values[step]:.2f}"
        canvas.text(plot.right() + 16, plot.center().y(), readout.replace("-", "−"), BODY)


class WordPredictionsView(View[WordPredictions]):
    flows, natural_width = True, 240.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width, self.rows = width, max(1, int(height / _ROW)) if height else 5
        return QSizeF(width, self.rows * _ROW)

    def paint(self, canvas: Canvas, step: int) -> None:
        instruction, colors, rows = self.result.script.words(step), canvas.colors, []
        for word, probability in self.result.likeliest(step, self.rows):
            color, style = (colors.accent, BOLD) if word in instruction else (colors.faint, BODY)
            link, tip = ("overlay", word), f"{word}, p = {show_number(probability)}"
            request = Request("see where it finds this word", None, step, (link,))
            rows.append(RankedRow(word, [Bar(probability, color)], tip, link, request, style))
        left = max(_WORDS, *(fonts.width(row.label, BOLD) + 12 for row in rows))
        paint_ranked_bars(canvas, QRectF(0, 0, self.width, _ROW), rows, left)
