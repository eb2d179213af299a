"""A binary tree over a row of words.

Each node stands over the gap that it closes, so no two nodes can collide, however deep the tree.
"""

import math
from collections.abc import Container, Sequence
from itertools import pairwise

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.latent.results import MergeTree, NodePrediction, phrase_text
from groundtree.engine.results import show_number
from groundtree.engine.results.style import tree_style
from groundtree.engine.trees.binary import Merge
from groundtree.engine.trees.tree import NO_LABEL, Span
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Action, Canvas, Point, Seek, centred
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.trees import links_within
from groundtree.explorer.views.latent.tokens import Levels, TokenRow, Way

_NODE, _ROOMY, _TIGHT = 16.0, 24.0, 14.0
_LEVEL, _FLATTEST_LEVEL, _STEEPEST_LEVEL, _TALLEST = 20.0, 9.0, 32.0, 200.0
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


def tokens_under(trees: Sequence[MergeTree], start: float = 0) -> TokenRow:
    """Return the words, spaced so that the nodes of all the trees fit over the gaps."""
    words = trees[0].words
    widths = [_ROOMY] * len(words)
    for tree in trees:
        nodes = [0, *map(_node_width, tree.readings[len(words) :]), 0]
        widths = [max(w, (nodes[at] + nodes[at + 1]) / 2 + 2) for at, w in enumerate(widths)]
    widest = max(
        _node_width(node) for tree in trees for node in (None, *tree.readings[len(words) :])
    )
    # Nodes of one height are at least two words apart.
    return TokenRow(words, widths, max(_TIGHT, widest / 2), start)


class TreeLayout:
    """The positions of a tree's nodes: along the words, and up or down from them."""

    def __init__(self, tree: MergeTree, tokens: TokenRow) -> None:
        self.tree, self.tokens = tree, tokens
        self.levels = max((merge.height for merge in tree.merges), default=1)
        self.widest = max(_NODE, *map(_node_width, tree.readings[len(tree.words) :]), 0)
        self.arrange(_LEVEL)

    def arrange(self, level: float) -> None:
        tree, tokens = self.tree, self.tokens
        half = (self.widest if tokens.way == "sideways" else _NODE) / 2
        self.points: list[Point] = [(x, 0.0) for x in tokens.x] * 2
        for merge in tree.merges:
            height = (merge.height - 1) * level + _LEVEL + half - _NODE / 2
            self.points[len(tree.words) + merge.gap] = tokens.edges[merge.gap + 1], height
        self.height = max(height for _, height in self.points) + half + 2

    def is_crowded(self) -> bool:
        """Return whether any node touches that of the next gap."""
        first = len(self.tree.words)
        nodes = zip(self.points[first:], map(_node_width, self.tree.readings[first:]), strict=False)
        # A node is a pill: a line of its width less its height, thickened by half its height.
        return any(
            math.hypot(max(0, b[0] - a[0] - (wide + other) / 2 + _NODE), b[1] - a[1]) < _NODE
            for (a, wide), (b, other) in pairwise(nodes)
            if wide and other
        )

    def paint_words(self, canvas: Canvas, across: float, *, is_centred: bool = False) -> None:
        tree, tokens = self.tree, self.tokens
        for at, prediction in enumerate(tree.readings[: len(tree.words)]):
            if tokens.is_visible(canvas, at, at + 1):
                box = tokens.word_box(at, across, is_centred=is_centred)
                if prediction:
                    canvas.box(box, _fill(canvas, prediction))
                is_unknown = bool(tree.unknown and tree.unknown[at])
                tokens.paint_word(canvas, at, box, _describe(prediction), is_unknown=is_unknown)

    def merges_done(self, step: int) -> int:
        tree = self.tree
        return sum(at <= step for at in tree.made_at) if tree.made_at else len(tree.order)

    def paint(
        self,
        canvas: Canvas,
        base: float,
        step: int,
        *,
        downwards: bool = False,
        shared: Container[tuple[int, int]] | None = None,
        action: Action | None = None,
    ) -> None:
        """Phrases that are not `shared` with another tree are dashed."""
        tree, colors = self.tree, canvas.colors

        def at(node: int) -> Point:
            x, height = self.points[node]
            return self.tokens.point(x, base + (height if downwards else -height))

        visible_merges = [
            (number, merge)
            for number, merge in enumerate(tree.merges[: self.merges_done(step)])
            if self.tokens.is_visible(canvas, merge.start, merge.end)
        ]
        for number, merge in visible_merges:
            is_unshared = shared is not None and (merge.start, merge.end) not in shared
            color = colors.user if number < tree.forced else colors.soft
            points = at(merge.left), at(len(tree.words) + merge.gap), at(merge.right)
            width = 1.8 if number < tree.forced else 0.9 if is_unshared or shared is None else 1.3
            canvas.line(points, color, width, DASHED if is_unshared else ())
        for number, merge in visible_merges:
            if self.tokens.is_visible(canvas, merge.gap, merge.gap + 1):
                made_at = tree.made_at[number] if tree.made_at else None
                is_newest = made_at == step != tree.steps
                seek = None if made_at is None else Seek(made_at)
                point = at(len(tree.words) + merge.gap)
                self._node(canvas, merge, point, is_newest, action or seek)

    def _node(
        self, canvas: Canvas, merge: Merge, at: Point, is_newest: bool, action: Action | None
    ) -> None:
        colors, prediction = canvas.colors, self.tree.prediction(merge)
        rect = centred(*at, _node_width(prediction) or _NODE, _NODE)
        tip = phrase_text(self.tree.words, merge.start, merge.end) + _describe(prediction)
        is_highlighted = phrase_spot(canvas, rect, tip, merge.start, merge.end, action)
        if not prediction:
            canvas.dot(at, 2, colors.soft)
            return
        is_confident = prediction.probability is None or prediction.probability > 0.6
        is_wrong = _node_text(prediction) != prediction.mark
        ink = colors.wrong if is_wrong else colors.ink if is_confident else colors.faint
        edge = colors.accent if is_newest else ink if prediction.truth else colors.rule
        fill = colors.wash if is_newest else _fill(canvas, prediction)
        canvas.box(rect, colors.lit if is_highlighted else fill, edge, radius=_NODE / 2)
        style = SMALL_BOLD if is_confident else SMALL
        canvas.text(*at, _node_text(prediction), style, ink, "center")


def _ways(words: Sequence[str]) -> Sequence[Way]:
    """Words read better on their own lines than turned, but a formula has few to turn."""
    is_formula = 2 * sum(len(word) == 1 for word in words) > len(words)
    match tree_style().layout:
        case "sideways":
            return ["sideways"]
        case "auto":
            return ["level", "turned", "sideways"] if is_formula else ["level", "sideways"]
    return ["level", "turned"]


def fit_trees(trees: Sequence[TreeLayout], width: float, height: float | None) -> QSizeF:
    """Arrange trees over one row of words, and return the size of them all."""
    tokens, count = trees[0].tokens, sum(tree.levels - 1 for tree in trees)
    usual = max(_FLATTEST_LEVEL, min(_LEVEL, _TALLEST * len(trees) / max(count, 1)))
    margin = sum(_LEVEL + 2 + tree.widest - _NODE / 2 for tree in trees)
    levels = Levels(count, margin, _FLATTEST_LEVEL, usual, _STEEPEST_LEVEL)
    level = tokens.fit(width, height, levels, _ways(tokens.words))
    for tree in trees:
        tree.arrange(level)
        if tokens.way != "sideways" and level < _NODE and tree.is_crowded():
            tree.arrange(_NODE)
    return tokens.size(sum(tree.height for tree in trees) + tokens.depth)
