"""Draw a tree that grows along the timeline."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import ParseTree
from groundtree.engine.results.style import tree_style
from groundtree.engine.results.tree_nodes import Node, styled
from groundtree.explorer.drawing.canvas import Canvas, centred
from groundtree.explorer.drawing.key import Mark
from groundtree.explorer.drawing.tree_drawing import (
    TreeDrawing,
    first_to_fit,
    layouts,
    must_rearrange,
)
from groundtree.explorer.drawing.tree_shape import words_of
from groundtree.explorer.drawing.trees import HEADS, UNKNOWN_WORDS
from groundtree.explorer.drawing.upright_trees import LEVEL
from groundtree.explorer.views.base import View


class TreeView(View[ParseTree]):
    def __init__(self, result: ParseTree) -> None:
        super().__init__(result)
        [self.nodes] = styled([result.tree], tree_style(), result.attention)
        self.drawing = self.natural = TreeDrawing([self.nodes], layouts()[0], math.inf)
        self.newest = {
            step: node
            for node in self.nodes
            if node.kind != "tag"
            for step in (node.opened, node.closed)
            if step < result.steps
        }
        self.key = [HEADS] if any(node.is_head and node.has_branch for node in self.nodes) else []
        if any(result.read_as[word.index] for word in words_of(self.nodes)):
            self.key = [*self.key, UNKNOWN_WORDS]

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.drawing = self.natural
        if must_rearrange(self.natural.size, width):
            drawings = (TreeDrawing([self.nodes], layout, width) for layout in layouts())
            self.drawing = first_to_fit(drawings, width)
        return QSizeF(self.drawing.size)

    def paint(self, canvas: Canvas, step: int) -> None:
        if step in self.newest:
            canvas.box(self.drawing.shapes[0].boxes[self.newest[step]], canvas.colors.wash)
        marks: dict[Node, Mark] = {n: "open" for n in self.nodes if n.opened <= step < n.closed}
        self.drawing.paint(canvas, step, marks, self.result.read_as, seeks=True)

    def focus(self, step: int) -> QRectF:
        node = self.newest.get(step) or (words_of(self.nodes) if step else self.nodes)[0]
        middle = self.drawing.shapes[0].boxes[node].center()
        return centred(middle.x(), middle.y(), 120, 2 * LEVEL)
