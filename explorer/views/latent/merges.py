"""A binary tree that grows from its words, alone or above another."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.latent.results import MergeTree, TreePair
from groundtree.engine.trees.binary import spans_of
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Move, centred
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS
from groundtree.explorer.views.base import View
from groundtree.explorer.views.latent.tokens import WORD_ROW
from groundtree.explorer.views.latent.tree_group import TreeGroup

_NAME_COLUMN, _NAME_LINE, _MOST_NAME_LINES = 16.0, 13.0, 8


def force_merge(tree: MergeTree, step: int, gap: int) -> Move:
    return Move(tuple(tree.moves[earlier] for earlier in (*tree.order[:step], gap)))


def _offer_merges(canvas: Canvas, group: TreeGroup, step: int) -> None:
    """Draw a handle in every gap that is still open."""
    tree, tokens, y = group.above.tree, group.tokens, group.above.height + WORD_ROW / 2
    for gap in tree.order[step:] if tree.moves and not canvas.printing else ():
        if tokens.is_visible(canvas, gap, gap + 1):
            x, tip = tokens.edges[gap + 1], f"Click to merge here ({tree.moves[gap]})"
            rect = centred(x, y, 9, WORD_ROW - 4)
            canvas.spot(rect, tip, ("move", gap), action=force_merge(tree, step, gap))
            canvas.dot((x, y), 2, canvas.colors.accent)


def _key(group: TreeGroup) -> list[Entry]:
    phrases = (layout.prediction(node) for layout in group.layouts for node in layout.phrases)
    is_wrong = any(node.truth not in ("", node.mark) for node in phrases if node)
    entries, unknown = [Entry("read ≠ true", "boxed")] if is_wrong else [], group.above.tree.unknown
    has_unknown = unknown and any(unknown[word.index] for word in group.above.words)
    return [*entries, UNKNOWN_WORDS] if has_unknown else entries


class MergeTreeView(View[MergeTree]):
    def __init__(self, result: MergeTree) -> None:
        super().__init__(result)
        self.group = TreeGroup([result])
        self.key = _key(self.group)

    def layout(self, width: float, height: float | None) -> QSizeF:
        return self.group.layout(width, height)

    def paint(self, canvas: Canvas, step: int) -> None:
        self.group.paint(canvas, step)
        _offer_merges(canvas, self.group, step)

    def focus(self, step: int) -> QRectF:
        return self.group.focus(step)


class TreePairView(View[TreePair]):
    def __init__(self, result: TreePair) -> None:
        super().__init__(result)
        trees = result.above, result.below
        self.group = TreeGroup(trees)
        self.shared = set.intersection(*(spans_of(t.order, len(t.words)) for t in trees))
        self.caption, self.key = result.headline, _key(self.group)
        if len(self.shared) < len(result.above.order):
            self.caption += "; dashed phrases are in one tree only"

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The trees make way for names that take several lines on paper."""
        for lines in range(1, _MOST_NAME_LINES + 1):
            self.group.tokens.start = _NAME_COLUMN + (lines - 1) * _NAME_LINE
            size = self.group.layout(width, height)
            if all(len(name) <= lines for name, _ in self._names()):
                break
        return size

    def _names(self) -> Iterator[tuple[list[str], float]]:
        """Yield the lines of each tree's name, and the middle of that tree's side."""
        tokens, (above, below) = self.group.tokens, self.group.layouts
        sides = zip(
            self.result.names, (above, below), (0, above.height + tokens.depth / 2), strict=True
        )
        for name, layout, start in sides:
            room = layout.height + tokens.depth / 2
            short = fonts.elide(name, room - 4, SMALL, keep_end=True)
            yield (
                fonts.wrap(name, room - 4, SMALL) if tokens.on_paper else [short],
                start + room / 2,
            )

    def paint(self, canvas: Canvas, step: int) -> None:
        group = self.group
        group.paint(canvas, step, self.shared, Move(self.result.moves_below))
        _offer_merges(canvas, group, step)
        angle = 0 if group.tokens.way == "sideways" else 90
        for lines, middle in self._names():
            for row, line in enumerate(lines):
                x, y = group.tokens.point(7 + row * _NAME_LINE, middle)
                x, y = x - group.bounds.left(), y - group.bounds.top()
                canvas.text_upwards(x, y, line, SMALL, canvas.label_color, angle=angle)

    def focus(self, step: int) -> QRectF:
        return self.group.focus(step)
