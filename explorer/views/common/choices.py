"""Draw the distribution over the next move, as bars that can be clicked to take over."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import Choices, show_number
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Move, Seek
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL
from groundtree.explorer.drawing.parts import leading
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.ranked_bars import (
    Bar,
    RankedRow,
    label_room,
    paint_ranked_bars,
)

_ROW, _KEY = 22.0, 24.0
_ROWS_ON_PAPER = 6


class ChoicesView(View[Choices]):
    flows, natural_width = True, 260.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        moves = self.result.moves
        self.width = width
        self.rows = len(moves) if height else min(len(moves), _ROWS_ON_PAPER)
        self.indent = _KEY if self.result.keys and height else 0
        longest = max(fonts.width(move, BOLD) for move in moves)
        self.bars_from = self.indent + min(longest + 14, max(0.42 * width, width - 112))
        room = label_room(self.bars_from, self.indent)
        lines = 1 if height else max(len(fonts.wrap(move, room, BOLD)) for move in moves)
        self.row_height = _ROW + leading(BOLD) * (lines - 1)
        return QSizeF(width, _ROW + self.rows * self.row_height)

    def paint(self, canvas: Canvas, step: int) -> None:
        choices, top = self.result, 0.0
        if step == choices.steps:
            step, top = step - 1, _ROW
            self._paint_end(canvas)
        ranked, taken = choices.ranked(step)[: self.rows], choices.taken[step]
        if choices.keys and self.rows == len(choices.moves):
            ranked.sort()  # like the keys, they keep their places
        if taken not in ranked:
            ranked[-1] = taken
        rows = (self._row(canvas, step, move) for move in ranked)
        first = QRectF(0, top, self.width, self.row_height)
        paint_ranked_bars(canvas, first, rows, self.bars_from, indent=self.indent)

    def _paint_end(self, canvas: Canvas) -> None:
        """Say that the last move is shown, as none is left."""
        canvas.text(4, _ROW / 2, "The last move", SMALL, canvas.colors.soft)
        if not canvas.printing:
            width = fonts.width("Go to the first", SMALL) + 8
            rect = QRectF(self.width - width, 0, width, _ROW)
            canvas.spot(rect, link="restart", action=Seek(0))
            canvas.text(rect.left() + 4, _ROW / 2, "Go to the first", SMALL, canvas.colors.accent)

    def _row(self, canvas: Canvas, step: int, move: int) -> RankedRow:
        choices, link = self.result, ("move", move)
        name, probability = choices.moves[move], float(choices.probabilities[step, move])
        is_taken = move == choices.taken[step]
        style = BOLD if is_taken else BODY
        if objection := choices.objection(step, move):
            tip = f"{name} is illegal here: {objection}"
            return RankedRow(name, (), tip, link, style=style, disabled="illegal")
        bar = Bar(probability, canvas.colors.accent if is_taken else canvas.colors.faint)
        tip = f"{name}, p = {show_number(probability)}\nClick to make this move"
        action, key = Move((*choices.moves_until(step), name)), choices.keys[move : move + 1]
        return RankedRow(name, [bar], tip, link, action, style, key if self.indent else "")
