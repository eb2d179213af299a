"""Where the labels, branches and triangles of one tree are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF, QTransform

from groundtree.engine.results.style import printed_style
from groundtree.engine.results.tree_nodes import Node
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Point, centred
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL

STYLES = {"phrase": BOLD, "tag": SMALL, "word": BODY}
PADDING = 8  # by which a label's box is wider than its text
IN_ROOF = -4.0  # the gap between boxes that leaves an ordinary space between words
_LONGEST_WORD = 300.0  # on screen


def text_of(node: Node) -> str:
    return node.text if printed_style.get() else fonts.elide(node.text, _LONGEST_WORD)


def width_of(node: Node) -> float:
    return fonts.width(text_of(node), STYLES[node.kind]) + PADDING


def words_of(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.kind == "word"]


def follows_in_roof(word: Node) -> bool:
    """Return whether a word is under the same triangle as the word before it."""
    return bool(word.parent and word.parent.is_collapsed and word.parent.children[0] is not word)


@dataclass
class Shape:
    """Every part keeps its place at every step."""

    nodes: Sequence[Node]
    has_words: bool = True  # the second of two trees may share those of the first
    boxes: dict[Node, QRectF] = field(default_factory=dict)
    branches: dict[Node, list[Point]] = field(default_factory=dict)  # above each node
    roofs: dict[Node, list[Point]] = field(default_factory=dict)
    lines: dict[Node, list[str]] = field(default_factory=dict)  # of a word that had to be broken

    def place(self, node: Node, x: float, y: float) -> None:
        self.boxes[node] = centred(x, y, width_of(node), STYLES[node.kind].size + 5)

    def add_roof(self, phrase: Node, base: float) -> None:
        """Draw a triangle from an upright phrase down to the height `base`."""
        label, inset = self.boxes[phrase], PADDING / 2 - 1
        apex = label.center().x(), label.bottom()
        left, right = self.boxes[phrase.children[0]].left(), self.boxes[phrase.children[-1]].right()
        self.roofs[phrase] = [apex, (left + inset, base), (right - inset, base), apex]

    def transform(self, by: QTransform) -> None:
        self.boxes = {node: by.mapRect(box) for node, box in self.boxes.items()}
        for lines in (self.branches, self.roofs):
            for node, points in lines.items():
                moved = (by.map(QPointF(*point)) for point in points)
                lines[node] = [(point.x(), point.y()) for point in moved]

    @property
    def bounds(self) -> QRectF:
        corners = (at for box in self.boxes.values() for at in (box.topLeft(), box.bottomRight()))
        return QPolygonF(list(corners)).boundingRect()
