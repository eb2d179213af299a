"""A binary tree over a row of words.

Each node stands over the gap that it closes, so no two nodes can collide, however deep the tree.
"""

import math
from collections.abc import Container, Sequence
from itertools import pairwise

from PySide6.QtCore import QRectF

from groundtree.engine.labs.latent.results import MergeTree, NodePrediction, phrase_text
from groundtree.engine.results import show_number
from groundtree.engine.results.tree_nodes import Node
from groundtree.engine.trees.tree import NO_LABEL, Span
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Action, Canvas, Point, Seek, centred
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.trees import links_within
from groundtree.explorer.views.latent.tokens import TokenRow

LEVEL = 20.0

_NODE, _ROOF_LEVELS = 16.0, 2
_MOST_HIGHLIGHTED = 200


def _node_text(prediction: NodePrediction) -> str:
    is_wrong = prediction.truth not in ("", prediction.mark)
    sign = "≠" if prediction.mark.isalnum() and prediction.truth.isalnum() else " ≠ "
    return f"{prediction.mark}{sign}{prediction.truth}" if is_wrong else prediction.mark


def _node_width(prediction: NodePrediction | None) -> float:
    return max(_NODE, fonts.width(_node_text(prediction), SMALL_BOLD) + 7) if prediction else 0


def _fill(canvas: Canvas, prediction: NodePrediction) -> str:
    colors = canvas.colors
    return mix(colors.paper, colors.series[prediction.tone < 0], 0.45 * prediction.tone**2)


def _describe(prediction: NodePrediction | None) -> str:
    if not prediction:
        return ""
    if prediction.probability is None:
        return f"\nIn truth: {prediction.label}"
    truth = f"; in truth {prediction.truth}" if prediction.truth else ""
    return f"\nRead as {prediction.label} (p = {show_number(prediction.probability)}){truth}"


def phrase_spot(
    canvas: Canvas, rect: QRectF, tip: str, start: int, end: int, action: Action | None = None
) -> bool:
    span = Span(NO_LABEL, start, end)
    return canvas.spot(
        rect, tip, span, links_within(span) if end - start < _MOST_HIGHLIGHTED else (), action
    )


def _highlight(canvas: Canvas, rect: QRectF) -> None:
    canvas.box(rect, canvas.colors.wash, canvas.colors.accent, radius=0)


class TreeLayout:
    """The nodes that a style shows of a tree, which stands on its words or hangs from them."""

    tokens: TokenRow

    def __init__(self, tree: MergeTree, nodes: Sequence[Node], *, hangs: bool = False) -> None:
        self.tree, self.hangs = tree, hangs
        self.words = [node for node in nodes if node.kind == "word"]
        self.first = self.words[0].index
        by_span = {node.span[1:]: node for node in nodes if node.kind == "phrase"}
        spans = ((at, (merge.start, merge.end)) for at, merge in enumerate(tree.merges))
        # Each has the number of its merge, so children come before their parents.
        self.phrases = {by_span[span]: at for at, span in spans if span in by_span}
        self.widths = {node: _node_width(self.prediction(node)) for node in self.phrases}
        self.widest = max([_NODE, *self.widths.values()])
        self.margin = LEVEL + self.widest - _NODE / 2 + 2  # the most height that one level takes
        self.heights = dict.fromkeys(self.words, 0)
        for node in self.phrases:
            below = max(self.heights[child] for child in node.children)
            self.heights[node] = _ROOF_LEVELS if node.is_collapsed else below + 1
        self.levels = max(1, *self.heights.values())

    def prediction(self, phrase: Node) -> NodePrediction | None:
        return self.tree.prediction(self.tree.merges[self.phrases[phrase]])

    def _along(self, node: Node) -> float:
        tokens, start, end = self.tokens, node.span.start - self.first, node.span.end - self.first
        if node.kind == "word" or node.is_collapsed:
            return (tokens.x[start] + tokens.x[end - 1]) / 2
        return tokens.edges[node.children[0].span.end - self.first]

    def _point(self, along: float, rise: float) -> Point:
        return self.tokens.point(along, self.base + (rise if self.hangs else -rise))

    def arrange(self, tokens: TokenRow, level: float, top: float = 0) -> None:
        """Place the nodes, in the room from `top` to `top + self.height` across the words."""
        self.tokens, half = tokens, (self.widest if tokens.way == "sideways" else _NODE) / 2
        lowest = LEVEL + half - _NODE / 2
        self.height = lowest + (self.levels - 1) * level + half + 2
        self.base = top if self.hangs else top + self.height
        self.points = {
            node: self._point(self._along(node), height and lowest + (height - 1) * level)
            for node, height in self.heights.items()
        }

    def is_crowded(self) -> bool:
        """Return whether any labelled node touches the next one along the words."""
        nodes = sorted((self.points[node], width) for node, width in self.widths.items() if width)
        # A node is a pill: a line of its width less its height, thickened by half its height.
        return any(
            math.hypot(max(0, b[0] - a[0] - (wide + other) / 2 + _NODE), b[1] - a[1]) < _NODE
            for (a, wide), (b, other) in pairwise(nodes)
        )

    def box(self, phrase: Node) -> QRectF:
        return centred(*self.points[phrase], self.widths[phrase] or _NODE, _NODE)

    def line(self, phrase: Node) -> list[Point]:
        """Return the two branches of a phrase, or its triangle."""
        top, ends = self.points[phrase], (phrase.children[0], phrase.children[-1])
        if not phrase.is_collapsed:
            return [self.points[ends[0]], top, self.points[ends[1]]]
        edges = self.tokens.edges
        left, right = edges[phrase.span.start - self.first], edges[phrase.span.end - self.first]
        return [top, self._point(left + 3, 0), self._point(right - 3, 0), top]

    def merges_done(self, step: int) -> int:
        tree = self.tree
        return sum(at <= step for at in tree.made_at) if tree.made_at else len(tree.order)

    def paint_words(self, canvas: Canvas, boxes: Sequence[QRectF]) -> None:
        tree = self.tree
        for at, (word, box) in enumerate(zip(self.words, boxes, strict=True)):
            if self.tokens.is_visible(canvas, at, at + 1):
                prediction = tree.readings[word.index]
                if word.is_highlighted:
                    _highlight(canvas, box)
                elif prediction:
                    canvas.box(box, _fill(canvas, prediction))
                canvas.part("node", word.name, box)
                is_unknown = bool(tree.unknown and tree.unknown[word.index])
                self.tokens.paint_word(
                    canvas, at, box, _describe(prediction), is_unknown=is_unknown
                )

    def paint(
        self,
        canvas: Canvas,
        step: int,
        shared: Container[tuple[int, int]] | None = None,
        action: Action | None = None,
    ) -> None:
        """Phrases that are not `shared` with another tree are dashed."""
        tree, colors, done = self.tree, canvas.colors, self.merges_done(step)
        visible = {
            node: number
            for node, number in self.phrases.items()
            if number < done and self.tokens.is_visible(canvas, node.span.start, node.span.end)
        }
        for node, number in visible.items():
            is_unshared = shared is not None and node.span[1:] not in shared
            color = colors.user if number < tree.forced else colors.soft
            width = 1.8 if number < tree.forced else 0.9 if is_unshared or shared is None else 1.3
            dashes = DASHED if is_unshared else ()
            canvas.line(self.line(node), color, width, dashes)
            for child in (child for child in node.children if child.is_branch_highlighted):
                branch = [self.points[node], self.points[child]]
                points = self.line(node) if node.is_collapsed else branch
                canvas.line(points, mix(colors.accent, colors.paper, 0.78), 5.5)
                canvas.line(points, colors.accent, 1.4, dashes)
        for node, number in visible.items():
            if canvas.printing or canvas.visible.intersects(self.box(node)):
                made_at = tree.made_at[number] if tree.made_at else None
                seek = None if made_at is None else Seek(made_at)
                self._node(canvas, node, made_at == step != tree.steps, action or seek)

    def _node(self, canvas: Canvas, node: Node, is_newest: bool, action: Action | None) -> None:
        colors, prediction = canvas.colors, self.prediction(node)
        at, rect, (_, start, end) = self.points[node], self.box(node), node.span
        tip = phrase_text(self.tree.words, start, end) + _describe(prediction)
        is_lit = phrase_spot(canvas, rect, tip, start, end, action)
        canvas.part("node", node.name, rect)
        if node.is_highlighted:
            grown = 1.5 if prediction else -3
            _highlight(canvas, rect.adjusted(-grown, -grown, grown, grown))
        if not prediction:
            canvas.dot(at, 2, colors.soft)
            return
        is_confident = prediction.probability is None or prediction.probability > 0.6
        is_wrong = _node_text(prediction) != prediction.mark
        ink = colors.wrong if is_wrong else colors.ink if is_confident else colors.faint
        edge = colors.accent if is_newest else ink if prediction.truth else colors.rule
        fill = colors.wash if is_newest else _fill(canvas, prediction)
        if not node.is_highlighted:
            canvas.box(rect, colors.lit if is_lit else fill, edge, radius=_NODE / 2)
        style = SMALL_BOLD if is_confident else SMALL
        canvas.text(*at, _node_text(prediction), style, ink, "center")
