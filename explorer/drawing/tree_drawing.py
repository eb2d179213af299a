"""Choose the layout of one tree, or of two over the same words, and paint any step of it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, Protocol

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF, QTransform

from groundtree.engine.results.style import printed_style, tree_style
from groundtree.engine.results.tree_nodes import Node, arrows_between
from groundtree.engine.results.tree_style import Layout
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, Point, Seek
from groundtree.explorer.drawing.key import Mark, draw_marked
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.drawing.sideways_trees import sideways
from groundtree.explorer.drawing.tree_arrows import Router, by_lane, draw_arrow
from groundtree.explorer.drawing.tree_shape import PADDING, STYLES, Shape, text_of, words_of
from groundtree.explorer.drawing.trees import links_within, word_link
from groundtree.explorer.drawing.upright_trees import aligned, straight

_EDGE = 1.5  # around the boxes, for their outlines
_LANE = 8.0  # for each arrow beside the words of a sideways tree

Ends = tuple[Node, Node]


def layouts() -> tuple[Layout, ...]:
    """Return the layouts to try, in order."""
    chosen = tree_style().layout
    return ("aligned", "straight", "sideways") if chosen == "auto" else (chosen,)


def must_rearrange(size: QSizeF, room: float) -> bool:
    """On screen, a tree keeps its shape and scrolls."""
    return printed_style.get() is not None and size.width() > room + 0.01


class _Sized(Protocol):
    @property
    def size(self) -> QSizeF: ...


def first_to_fit[Made: _Sized](drawings: Iterable[Made], room: float) -> Made:
    """Return the first that fits, or else the narrowest."""
    tried = []
    for drawing in drawings:
        if not must_rearrange(drawing.size, room):
            return drawing
        tried.append(drawing)
    return min(tried, key=lambda drawing: drawing.size.width())


class Arrow(NamedTuple):
    points: list[Point]
    source: Node
    target: Node


def _ends_line(node: Node) -> bool:
    """Return whether this is a word with nothing to its right in a sideways tree."""
    return node.kind == "word" and not (node.parent and node.parent.is_collapsed)


class TreeDrawing:
    """One tree, or two that share their words, which straight trees cannot."""

    def __init__(self, trees: Sequence[Sequence[Node]], layout: Layout, room: float) -> None:
        ends = [pair for nodes in trees for pair in arrows_between(nodes, tree_style())]
        room, in_lanes = room - 2 * _EDGE, []
        if layout == "sideways":
            in_lanes = [pair for pair in ends if all(map(_ends_line, pair))]
            self.shapes = sideways(trees, room - _LANE * (len(ends) + bool(ends)))
        else:
            self.shapes = list(map(straight, trees)) if layout == "straight" else aligned(trees)
        bounds = reduce(QRectF.united, (shape.bounds for shape in self.shapes))
        self.arrows = self._in_lanes(in_lanes, bounds.right())
        if curved := [pair for pair in ends if pair not in in_lanes]:
            spare = room - bounds.width() - _LANE * (len(in_lanes) + bool(in_lanes))
            self.arrows += self._curved(curved, bounds, spare / 2)
        for arrow in self.arrows:
            bounds |= QPolygonF([QPointF(*point) for point in arrow.points]).boundingRect()
        bounds.adjust(-_EDGE, -_EDGE, _EDGE, _EDGE)
        self.size = bounds.size()
        self.move(-bounds.left(), -bounds.top())

    def _in_lanes(self, ends: Sequence[Ends], right: float) -> list[Arrow]:
        boxes = self.shapes[0].boxes
        return [
            Arrow(by_lane(boxes[a], boxes[b], right + _LANE * lane), a, b)
            for lane, (a, b) in enumerate(ends, 2)
        ]

    def _curved(self, ends: Sequence[Ends], bounds: QRectF, spare: float) -> list[Arrow]:
        boxes = {node: box for shape in self.shapes for node, box in shape.boxes.items()}
        lines = [arrow.points for arrow in self.arrows]
        for shape in self.shapes:
            lines += (*shape.branches.values(), *shape.roofs.values())
        router = Router(bounds, max(spare, 0), boxes.values(), lines)
        return [Arrow(router.route(boxes[a], boxes[b]), a, b) for a, b in ends]

    def move(self, dx: float, dy: float) -> None:
        for shape in self.shapes:
            shape.transform(QTransform.fromTranslate(dx, dy))
        for arrow in self.arrows:
            arrow.points[:] = [(x + dx, y + dy) for x, y in arrow.points]

    def paint(
        self,
        canvas: Canvas,
        step: float,
        marks: Mapping[Node, Mark],
        read_as: Sequence[str],
        *,
        seeks: bool = False,
    ) -> None:
        """Paint what is there at `step`. Words that are yet to come are faint."""
        for shape in self.shapes:
            _paint_lines(canvas, shape, step, marks)
        for arrow in self.arrows:
            if max(arrow.source.opened, arrow.target.opened) <= step:
                draw_arrow(canvas, arrow.points)
        for shape in self.shapes:
            words = {word.index: text_of(word) for word in words_of(shape.nodes)}
            for node in shape.nodes:
                box, is_word = shape.boxes[node], node.kind == "word"
                is_there = shape.has_words if is_word else node.opened <= step
                if not is_there or not canvas.visible.intersects(box.adjusted(-3, -3, 3, 3)):
                    continue
                mark, action = marks.get(node, "plain"), Seek(node.closed) if seeks else None
                if is_word:
                    unknown = read_as[node.index]
                    mark = "faint" if node.opened > step else "unknown" if unknown else "plain"
                    canvas.spot(box, _word_tip(node, unknown), word_link(node.index), action=action)
                elif node.kind == "phrase":
                    tip = _phrase_tip(node, words)
                    canvas.spot(box, tip, node.span, links_within(node.span), action)
                canvas.part("node", node.name, box)
                _paint_label(canvas, node, box, shape.lines.get(node, [text_of(node)]), mark)


def _paint_lines(canvas: Canvas, shape: Shape, step: float, marks: Mapping[Node, Mark]) -> None:
    colors, left, right = canvas.colors, canvas.visible.left() - 3, canvas.visible.right() + 3
    plain, heavy, highlighted = [], [], []
    for node, points in shape.branches.items():
        ends = points[0][0], points[-1][0]
        if node.opened > step or max(ends) < left or min(ends) > right:
            continue
        is_heavy = bool(node.is_head and node.parent and node.parent.closed <= step)
        dashes = DASHED if marks.get(node) == "dashed" else ()
        if node.is_branch_highlighted:
            highlighted.append((points, colors.accent, 2.1 if is_heavy else 1.4, dashes))
        elif is_heavy:
            heavy.append((points, colors.ink, 2.1, dashes))
        else:
            plain.append((points, colors.soft, 0.9, dashes))
    for node, points in shape.roofs.items():
        if node.opened <= step and any(word.is_branch_highlighted for word in node.children):
            highlighted.append((points, colors.accent, 1.4, ()))
        elif node.opened <= step:
            plain.append((points, colors.soft, 0.9, ()))
    for points, *_ in highlighted:  # a halo tells it from a head's branch in greyscale
        canvas.line(points, mix(colors.accent, colors.paper, 0.78), 5.5)
    for line in (*plain, *heavy, *highlighted):
        canvas.line(*line)


def _paint_label(canvas: Canvas, node: Node, box: QRectF, lines: Sequence[str], mark: Mark) -> None:
    colors, style = canvas.colors, STYLES[node.kind]
    color = colors.soft if node.kind == "tag" else colors.ink
    if node.is_highlighted and mark != "faint":
        grown = 1.5 if mark in ("open", "dashed", "boxed", "filled") else -1
        canvas.box(box.adjusted(-grown, -grown, grown, grown), colors.wash, colors.accent, radius=0)
        color = colors.accent
    for row, line in enumerate(lines):
        x = box.left() + (fonts.width(line, style) + PADDING) / 2
        y = box.top() + box.height() * (row + 0.5) / len(lines)
        if mark == "plain":
            canvas.text(x, y, line, style, color, "center")
        else:
            draw_marked(canvas, x, y, line, style, mark)


def _word_tip(word: Node, read_as: str) -> str:
    unknown = f"\nUnknown to the model, which reads it as {read_as}" if read_as else ""
    return f"Word {word.index + 1}: {text_of(word)}{unknown}"


def _phrase_tip(phrase: Node, words: Mapping[int, str]) -> str:
    label, start, end = phrase.span
    own = [words[position] for position in range(start, end)]
    shown = own if len(own) <= 8 else [*own[:5], "…", *own[-2:]]
    tip = f"({label} {' '.join(shown)})\nWords {start + 1} to {end}"
    if not phrase.weights:
        return tip
    names = (own.text if own.kind == "phrase" else words[own.index] for own in phrase.children)
    weights = map("{} {:.2f}".format, names, phrase.weights, strict=False)
    return f"{tip}\nAttention: {', '.join(weights)}"
