"""A binary tree that grows from its words, alone or above another."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.latent.results import MergeTree, TreePair
from groundtree.engine.trees.binary import spans_of
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Move, centred
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS
from groundtree.explorer.views.base import View
from groundtree.explorer.views.latent.binary_trees import TreeLayout, fit_trees, tokens_under
from groundtree.explorer.views.latent.tokens import WORD_ROW, TokenRow

_NAME_COLUMN, _NAME_LINE, _MOST_NAME_LINES = 16.0, 13.0, 8


def force_merge(tree: MergeTree, step: int, gap: int) -> Move:
    return Move(tuple(tree.moves[earlier] for earlier in (*tree.order[:step], gap)))


def _offer_merges(canvas: Canvas, tree: MergeTree, tokens: TokenRow, y: float, step: int) -> None:
    """Draw a handle in every gap that is still open."""
    for gap in tree.order[step:] if tree.moves and not canvas.printing else ():
        if tokens.is_visible(canvas, gap, gap + 1):
            x, tip = tokens.edges[gap + 1], f"Click to merge here ({tree.moves[gap]})"
            rect = centred(x, y, 9, WORD_ROW - 4)
            canvas.spot(rect, tip, ("move", gap), action=force_merge(tree, step, gap))
            canvas.dot((x, y), 2, canvas.colors.accent)


def _key(*trees: MergeTree) -> list[Entry]:
    phrases = [node for tree in trees for node in tree.readings[len(tree.words) :] if node]
    is_wrong = any(node.truth not in ("", node.mark) for node in phrases)
    entries = [Entry("read ≠ true", "boxed")] if is_wrong else []
    return [*entries, UNKNOWN_WORDS] if any(trees[0].unknown) else entries


def _focus(layout: TreeLayout, step: int, base: float) -> QRectF:
    tree, merges_done = layout.tree, layout.merges_done(step)
    is_growing = merges_done > 0 and step < tree.steps
    x, height = layout.points[len(tree.words) + tree.order[merges_done - 1] if is_growing else 0]
    return QRectF(x - 60, base - height - 20, 120, 60)


class MergeTreeView(View[MergeTree]):
    def __init__(self, result: MergeTree) -> None:
        super().__init__(result)
        self.tokens = tokens_under([result])
        self.tree_layout, self.key = TreeLayout(result, self.tokens), _key(result)

    def layout(self, width: float, height: float | None) -> QSizeF:
        return fit_trees([self.tree_layout], width, height)

    def paint(self, canvas: Canvas, step: int) -> None:
        base = self.tree_layout.height
        self.tree_layout.paint(canvas, base, step)
        self.tree_layout.paint_words(canvas, base)
        _offer_merges(canvas, self.result, self.tokens, base + WORD_ROW / 2, step)

    def focus(self, step: int) -> QRectF:
        return _focus(self.tree_layout, step, self.tree_layout.height)


class TreePairView(View[TreePair]):
    def __init__(self, result: TreePair) -> None:
        super().__init__(result)
        trees = result.above, result.below
        self.tokens = tokens_under(trees, _NAME_COLUMN)
        self.above, self.below = (TreeLayout(tree, self.tokens) for tree in trees)
        self.shared = set.intersection(*(spans_of(t.order, len(t.words)) for t in trees))
        self.caption, self.key = result.headline, _key(*trees)
        if len(self.shared) < len(result.above.order):
            self.caption += "; dashed phrases are in one tree only"

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The trees make way for names that take several lines on paper."""
        for lines in range(1, _MOST_NAME_LINES + 1):
            self.tokens.start = _NAME_COLUMN + (lines - 1) * _NAME_LINE
            size = fit_trees([self.above, self.below], width, height)
            sides = zip(self.result.names, self._sides(), strict=True)
            needed = max(len(fonts.wrap(name, end - start, SMALL)) for name, (start, end) in sides)
            if needed <= lines or not self.tokens.on_paper:
                break
        return size

    def _sides(self) -> list[tuple[float, float]]:
        """Return where each tree begins and ends, with its half of the words."""
        middle = self.above.height + self.tokens.depth / 2
        return [(0, middle - 2), (middle + 2, middle + self.tokens.depth / 2 + self.below.height)]

    def paint(self, canvas: Canvas, step: int) -> None:
        pair, base = self.result, self.above.height
        self.above.paint(canvas, base, step, shared=self.shared)
        under, move = base + self.tokens.depth, Move(pair.moves_below)
        self.below.paint(canvas, under, 0, downwards=True, shared=self.shared, action=move)
        self.above.paint_words(canvas, base, is_centred=True)
        _offer_merges(canvas, pair.above, self.tokens, base + WORD_ROW / 2, step)
        for name, (start, end) in zip(pair.names, self._sides(), strict=True):
            if not canvas.printing:
                name = fonts.elide(name, end - start, SMALL, keep_end=True)
            lines = fonts.wrap(name, end - start, SMALL)
            angle = 0 if self.tokens.way == "sideways" else 90
            for row, line in enumerate(lines):
                x, y = self.tokens.point(7 + row * _NAME_LINE, (start + end) / 2)
                canvas.text_upwards(x, y, line, SMALL, canvas.label_color, angle=angle)

    def focus(self, step: int) -> QRectF:
        return _focus(self.above, step, self.above.height)
