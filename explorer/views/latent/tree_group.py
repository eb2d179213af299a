"""Fit a binary tree, or two that share their words, to the room there is, with their arrows."""

from collections.abc import Container, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF

from groundtree.engine.labs.latent.results import MergeTree, styled_nodes
from groundtree.engine.results.style import tree_style
from groundtree.engine.results.tree_nodes import Node, arrows_between
from groundtree.explorer.drawing.canvas import Action, Canvas, Point
from groundtree.explorer.drawing.tree_arrows import Router, draw_arrow
from groundtree.explorer.views.latent.binary_trees import LEVEL, TreeLayout
from groundtree.explorer.views.latent.tokens import Levels, TokenRow, Way

_ROOMY, _TIGHT = 24.0, 14.0
_FLATTEST_LEVEL, _CLEAR_LEVEL, _STEEPEST_LEVEL, _TALLEST = 9.0, 16.0, 32.0, 200.0
_BESIDE_WORDS = 30.0  # for arrows, in a sideways tree


def _ways(words: Sequence[str]) -> Sequence[Way]:
    """Words read better on their own lines than turned, but a formula has few to turn."""
    is_formula = 2 * sum(len(word) == 1 for word in words) > len(words)
    match tree_style().layout:
        case "sideways":
            return ["sideways"]
        case "auto":
            return ["level", "turned", "sideways"] if is_formula else ["level", "sideways"]
    return ["level", "turned"]


def _tokens_under(layouts: Sequence[TreeLayout]) -> TokenRow:
    """Return the words, spaced so that the nodes of all the trees fit over the gaps."""
    words = [layouts[0].tree.words[word.index] for word in layouts[0].words]
    widths = [_ROOMY] * len(words)
    for layout in layouts:
        nodes = [0.0] * (len(words) + 1)  # the width of what stands before each word
        for node, width in layout.widths.items():
            nodes[node.children[0].span.end - layout.first] = width
        widths = [max(w, (nodes[at] + nodes[at + 1]) / 2 + 2) for at, w in enumerate(widths)]
    # Nodes of one height are at least two words apart.
    return TokenRow(words, widths, max(_TIGHT, *(layout.widest / 2 for layout in layouts)))


class TreeGroup:
    """The first tree stands on the words, and a second one hangs from them."""

    def __init__(self, trees: Sequence[MergeTree]) -> None:
        self.layouts = [
            TreeLayout(tree, nodes, hangs=bool(at))
            for at, (tree, nodes) in enumerate(zip(trees, styled_nodes(trees), strict=True))
        ]
        self.above, self.tokens = self.layouts[0], _tokens_under(self.layouts)
        self.ends = [
            (layout, *ends)
            for layout in self.layouts
            for ends in arrows_between([*self.above.words, *layout.phrases], tree_style())
            if layout is self.above or any(node.kind == "phrase" for node in ends)
        ]
        self.arrows: list[list[Point]] = []

    def layout(self, width: float, height: float | None) -> QSizeF:
        tokens, count = self.tokens, sum(layout.levels - 1 for layout in self.layouts)
        usual = max(_FLATTEST_LEVEL, min(LEVEL, _TALLEST * len(self.layouts) / max(count, 1)))
        margin = sum(layout.margin for layout in self.layouts) + _BESIDE_WORDS * bool(self.ends)
        levels = Levels(count, margin, _FLATTEST_LEVEL, usual, _STEEPEST_LEVEL)
        level, top = tokens.fit(width, height, levels, _ways(tokens.words)), 0.0
        for layout in self.layouts:
            layout.arrange(tokens, level, top)
            if tokens.way != "sideways" and level < _CLEAR_LEVEL and layout.is_crowded():
                layout.arrange(tokens, _CLEAR_LEVEL, top)
            top += layout.height + (0 if layout.hangs else tokens.depth)
        self.word_boxes = [
            tokens.word_box(at, self.above.height, is_centred=len(self.layouts) > 1)
            for at in range(len(tokens.words))
        ]
        self.bounds = QRectF(QPointF(), tokens.size(top))
        if self.ends:
            self._route_arrows(width - self.bounds.width())
        return self.bounds.size()

    def _route_arrows(self, spare: float) -> None:
        boxes: dict[Node, QRectF] = dict(zip(self.above.words, self.word_boxes, strict=True))
        boxes |= {node: layout.box(node) for layout in self.layouts for node in layout.phrases}
        lines = (layout.line(node) for layout in self.layouts for node in layout.phrases)
        # The words of a sideways tree have all the spare room on their side.
        aside = min(max(spare, 0), _BESIDE_WORDS) if self.tokens.way == "sideways" else 0
        area = self.bounds.adjusted(0, 0, aside, 0)
        router = Router(area, max(spare - aside, 0) / 2, boxes.values(), lines)
        self.arrows = [router.route(boxes[a], boxes[b]) for _, a, b in self.ends]
        for points in self.arrows:
            self.bounds |= (
                QPolygonF([QPointF(*p) for p in points]).boundingRect().adjusted(0, -2, 0, 2)
            )

    def paint(
        self,
        canvas: Canvas,
        step: int,
        shared: Container[tuple[int, int]] | None = None,
        action_below: Action | None = None,
    ) -> None:
        canvas.painter.save()
        canvas.painter.translate(-self.bounds.topLeft())
        for layout in self.layouts:
            layout.paint(canvas, step, shared, action_below if layout.hangs else None)
        self.above.paint_words(canvas, self.word_boxes)
        for (layout, *ends), points in zip(self.ends, self.arrows, strict=True):
            if all(layout.phrases.get(node, -1) < layout.merges_done(step) for node in ends):
                draw_arrow(canvas, points)
        canvas.painter.restore()

    def focus(self, step: int) -> QRectF:
        above, done = self.above, self.above.merges_done(step)
        is_growing = done > 0 and step < above.tree.steps
        x, y = above.points[list(above.phrases)[done - 1] if is_growing else above.words[0]]
        return QRectF(x - 60, y - 20, 120, 60)
