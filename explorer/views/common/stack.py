"""Draw the stack and the buffer as rows of chips, which wrap on paper and where there is room."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import StackAndBuffer, StackItem
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, Style
from groundtree.explorer.drawing.parts import leading, paint_lines
from groundtree.explorer.drawing.trees import link_of, links_within
from groundtree.explorer.views.base import View

_CHIP, _GAP, _BETWEEN, _COUNT, _AROUND = 23.0, 4.0, 6.0, 34.0, 12.0
_WORDS_IN_CHIP = 4  # on screen


class _Chip(NamedTuple):
    item: StackItem
    lines: list[str]
    rect: QRectF  # from the start of the stack or the buffer


def _style(item: StackItem) -> Style:
    return BOLD if item.kind == "open" else BODY


def _height(chips: Sequence[_Chip]) -> float:
    return max((chip.rect.bottom() for chip in chips), default=_CHIP)


class StackView(View[StackAndBuffer]):
    flows, natural_width, least_width = True, 480.0, 260.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.left = max(fonts.width(name, SMALL) for name in ("Stack", "Buffer")) + 12
        self.room, self.is_whole = width - self.left - 1, height is None
        self.chips: dict[StackItem, _Chip] = {}
        self.wraps, needed = True, 0.0
        for step in range(self.result.steps + 1):
            rows = (_height(self._flowed(items)) for items in self._state(step))
            needed = max(needed, sum(rows) + _BETWEEN + 2)
            if height and needed > height:
                self.wraps = False
                return QSizeF(width, 2 * _CHIP + _BETWEEN + 2)
        return QSizeF(width, needed)

    def _state(self, step: int) -> tuple[Sequence[StackItem], Sequence[StackItem]]:
        stack, consumed = self.result.states[step]
        return stack, [StackItem("word", at) for at in range(consumed, len(self.result.words))]

    def _chip(self, item: StackItem) -> _Chip:
        if item not in self.chips:
            result, style = self.result, _style(item)
            if self.is_whole:
                text = result.item_text(item, len(result.words))
                lines = fonts.wrap(text, self.room - _AROUND, style) or [""]
            else:
                lines = [fonts.elide(result.item_text(item, _WORDS_IN_CHIP), 0.6 * self.room)]
            width = max(fonts.width(line, style) for line in lines) + _AROUND
            rect = QRectF(0, 0, width, _CHIP + leading(style) * (len(lines) - 1))
            self.chips[item] = _Chip(item, lines, rect)
        return self.chips[item]

    def _flowed(self, items: Sequence[StackItem], x: float = 0) -> list[_Chip]:
        chips, y, bottom = list[_Chip](), 0.0, 0.0
        for item, lines, rect in map(self._chip, items):
            if self.wraps and x and x + rect.width() > self.room:
                x, y = 0, bottom + _GAP
            chips.append(_Chip(item, lines, rect.translated(x, y)))
            x, bottom = x + rect.width() + _GAP, max(bottom, y + rect.height())
        return chips

    def _fitting(self, items: Sequence[StackItem]) -> int:
        """Return how many of the first items are shown, leaving room to count the rest."""
        room = self.room
        for count, item in enumerate(() if self.wraps else items):
            room -= self._chip(item).rect.width() + _GAP
            if room < (_COUNT if count + 1 < len(items) else 0):
                return count
        return len(items)

    def paint(self, canvas: Canvas, step: int) -> None:
        (stack, buffer), soft = self._state(step), canvas.colors.soft
        hidden = len(stack) - self._fitting(stack[::-1])  # the top of the stack matters most
        upper = self._flowed(stack[hidden:], _COUNT if hidden else 0)
        self._paint_row(canvas, "Stack", upper, 1, unseen=False)
        if hidden:
            canvas.text(self.left, 1 + _CHIP / 2, f"+{hidden}", SMALL, soft)
        top, lower = 1 + _height(upper) + _BETWEEN, self._flowed(buffer[: self._fitting(buffer)])
        self._paint_row(canvas, "Buffer", lower, top, unseen=self.result.generative)
        if hidden := len(buffer) - len(lower):
            end = self.left + (lower[-1].rect.right() + 6 if lower else 0)
            canvas.text(end, top + _CHIP / 2, f"+{hidden}", SMALL, soft)
        for items, y in ((stack, 1), (buffer, top)):
            if not items:
                canvas.text(self.left, y + _CHIP / 2, "empty", SMALL, canvas.colors.faint)

    def _paint_row(
        self, canvas: Canvas, name: str, chips: list[_Chip], top: float, *, unseen: bool
    ) -> None:
        colors, tree = canvas.colors, self.result.tree
        canvas.text(0, top + _CHIP / 2, name, SMALL, colors.soft)
        for item, lines, place in chips:
            rect = place.translated(self.left, top)
            if item.kind == "close":
                canvas.box(rect, colors.wash)
            inside = [] if item.kind == "word" else links_within(tree.spans[item.position])
            canvas.spot(rect, self.result.item_text(item), link_of(tree, item), inside)
            is_open = item.kind == "open"
            edge = colors.accent if is_open else colors.faint
            canvas.box(rect, edge=edge, dashes=DASHED if unseen else ())
            color = colors.accent if is_open else colors.soft if unseen else colors.ink
            x, y = rect.left() + _AROUND / 2, rect.center().y()
            paint_lines(canvas, x, y, lines, _style(item), color)
