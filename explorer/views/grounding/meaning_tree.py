"""A tree of meanings. On paper that is too narrow for it, it becomes an indented outline."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.grounding.results import MeaningTree
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Align, Canvas, Point, Seek
from groundtree.explorer.drawing.fonts import BOLD, SMALL, Style
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import formula_lines

_LINE, _ACROSS, _DOWN, _INSET, _SPACE = 16.0, 8.0, 13.0, 5.0, 5.0
_LEAF, _INNER = 135.0, 330.0  # the widest that a meaning may be
_NARROWINGS = 1, 0.8, 0.62  # of those widths
_INDENT, _INDENTED_SHARE = 16.0, 0.4
_WORD, _MEANING = Style(13, bold=True, italic=True), Style(12)


class MeaningTreeView(View[MeaningTree]):
    def __init__(self, result: MeaningTree) -> None:
        super().__init__(result)
        self.children: list[list[int]] = [[] for _ in result.constituents]
        for i, node in enumerate(result.constituents):
            if node.parent is not None:
                self.children[node.parent].append(i)

    def layout(self, width: float, height: float | None) -> QSizeF:
        """Wrap the meanings further only if that lets the tree be a good deal larger."""
        if height is not None:

            def zoom(narrowing: float) -> float:
                size = self._as_tree(narrowing)
                return min(width / size.width(), height / size.height()) * math.pow(narrowing, 0.4)

            return self._as_tree(max(_NARROWINGS, key=zoom))
        fitting = (size for size in map(self._as_tree, _NARROWINGS) if size.width() <= width)
        return next(fitting, None) or self._as_outline(width)

    def _heading(self, index: int) -> list[tuple[str, Style]]:
        """Return the first line of a node. In an outline, its words are on that line too."""
        node = self.result.constituents[index]
        heading = [(node.label, BOLD), (node.type, SMALL)] if node.label else []
        return [*heading, (node.words, _WORD)] if self.is_outline and node.words else heading

    def _heading_width(self, index: int) -> float:
        return sum(fonts.width(*part) + _SPACE for part in self._heading(index)) - _SPACE

    def _box(self, index: int) -> QRectF:
        words, lines = self.result.constituents[index].words, self.lines[index]
        widths = (fonts.width(line, _MEANING) for line in lines)
        width = max(self._heading_width(index), fonts.width(words, _WORD), *widths)
        rows = bool(self._heading(index)) + bool(words and not self.is_outline) + len(lines)
        return QRectF(0, 0, width + 2 * _INSET, _LINE * rows + 4)

    def _size(self) -> QSizeF:
        right, bottom = max(b.right() for b in self.boxes), max(b.bottom() for b in self.boxes)
        return QSizeF(right + _ACROSS / 2, bottom + 1)

    def _as_tree(self, narrowing: float) -> QSizeF:
        self.is_outline, nodes = False, self.result.constituents
        self.lines = [
            formula_lines(node.meaning, narrowing * (_LEAF if node.words else _INNER), _MEANING)
            for node in nodes
        ]
        self.boxes = list(map(self._box, range(len(nodes))))
        self.spans = [box.width() + _ACROSS for box in self.boxes]
        for i in reversed(range(len(nodes))):
            self.spans[i] = max(self.spans[i], sum(self.spans[c] for c in self.children[i]))
        self._place(0, 0, 1)
        return self._size()

    def _place(self, index: int, left: float, top: float) -> None:
        box, children, span = self.boxes[index], self.children[index], self.spans[index]
        x = left + (span - sum(self.spans[child] for child in children)) / 2
        for child in children:
            self._place(child, x, top + box.height() + _DOWN)
            x += self.spans[child]
        ends = [self.boxes[child].center().x() for child in children] or [left + span / 2]
        slack = (span - box.width() - _ACROSS) / 2
        shift = max(-slack, min((ends[0] + ends[-1]) / 2 - left - span / 2, slack))
        box.moveTo(left + (span - box.width()) / 2 + shift, top)

    def _as_outline(self, width: float) -> QSizeF:
        self.is_outline, nodes = True, self.result.constituents
        depths = list(map(self.result.depth, range(len(nodes))))
        self.indent = min(_INDENT, _INDENTED_SHARE * width / max(*depths, 1))
        self.lines, self.boxes, top = [], [], 1.0
        for i, (node, depth) in enumerate(zip(nodes, depths, strict=True)):
            left = 1 + depth * self.indent
            room = width - left - 2 * _INSET - _ACROSS / 2 - 1
            self.lines.append(formula_lines(node.meaning, room, _MEANING))
            self.boxes.append(self._box(i).translated(left, top))
            top = self.boxes[-1].bottom() + 1
        return self._size()

    def focus(self, step: int) -> QRectF | None:
        return self.boxes[self.result.working[step - 1]] if step else None

    def _branch(self, parent: QRectF, child: QRectF) -> list[Point]:
        if not self.is_outline:
            return [(parent.center().x(), parent.bottom()), (child.center().x(), child.top())]
        x, y = parent.left() + min(self.indent / 2, 8), child.top() + 2 + _LINE / 2
        return [(x, parent.bottom()), (x, y), (child.left() + 2, y)]

    def paint(self, canvas: Canvas, step: int) -> None:
        tree, colors = self.result, canvas.colors
        for i, (node, box) in enumerate(zip(tree.constituents, self.boxes, strict=True)):
            color = colors.soft if i in tree.working[:step] else colors.rule
            for child in self.children[i]:
                canvas.line(self._branch(box, self.boxes[child]), color)
            # On paper, the finished tree has no step at hand.
            is_finished = canvas.printing and step == tree.steps
            if step and tree.working[step - 1] == i and not is_finished:
                canvas.box(box, colors.wash, colors.accent)
            tip = f"{node.label}, of type {node.type}\n{node.meaning}" if node.label else node.words
            canvas.spot(box, tip, ("constituent", i), action=Seek(node.ready))
            self._paint_node(canvas, i, node.ready <= step)

    def _paint_node(self, canvas: Canvas, index: int, is_ready: bool) -> None:
        box, words, colors = self.boxes[index], self.result.constituents[index].words, canvas.colors
        ink, soft = (colors.ink, colors.soft) if is_ready else (colors.faint, colors.faint)
        align: Align = "left" if self.is_outline else "center"
        x, y = (
            box.left() + _INSET if self.is_outline else box.center().x(),
            box.top() + 2 + _LINE / 2,
        )
        left = x if self.is_outline else x - self._heading_width(index) / 2
        for text, style in (heading := self._heading(index)):
            canvas.text(left, y, text, style, {BOLD: ink, SMALL: soft, _WORD: colors.accent}[style])
            left += fonts.width(text, style) + _SPACE
        y += _LINE * bool(heading)
        if words and not self.is_outline:
            canvas.text(x, y, words, _WORD, colors.accent, align)
            y += _LINE
        for row, line in enumerate(self.lines[index] if is_ready else ["…"]):
            canvas.text(x, y + row * _LINE, line, _MEANING, ink, align)
