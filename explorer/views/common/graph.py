"""Draw a graph of labelled boxes that fills its panel, with edges as thick as their weights."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainterPath, QPen, QPolygonF

from groundtree.engine.results import show_number
from groundtree.engine.results.graph import Edge, Graph, Node
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, centred, ink, pen
from groundtree.explorer.drawing.fonts import BODY, SMALL
from groundtree.explorer.drawing.parts import absence_height, mix, paint_absence, paint_lines
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.graph_layout import GraphLayout, tighter_layouts

_APART = 3.5  # each of two opposite arrows, from the line between their nodes


def _exit_point(box: QRectF, line: QLineF) -> QPointF:
    """Return the point where a line from the middle of the box is clear of it."""
    across, down = box.width() / 2 + 3, box.height() / 2 + 3
    return line.pointAt(1 / max(abs(line.dx()) / across, abs(line.dy()) / down, 2))


class GraphView(View[Graph]):
    flows = True

    def __init__(self, result: Graph) -> None:
        super().__init__(result)
        self.caption = result.caption
        self.heaviest = max((edge.weight or 0 for edge in result.edges), default=0) or 1
        self.joined = {(edge.source, edge.target) for edge in result.edges}
        usual = GraphLayout(result)
        self.layouts = list(tighter_layouts(usual)) if printed_style.get() else [usual]
        least = min(each.least.width() for each in self.layouts)
        self.least_width = least if result.nodes else 120
        self.natural_width = max(usual.least.width() + 20, 190 if usual.is_sideways else 240)

    def layout(self, width: float, height: float | None) -> QSizeF:
        graph, room = self.result, max(width, self.least_width)
        self.places = places = next(each for each in self.layouts if each.least.width() <= room)
        offers = [fonts.width(offer.title) + 16 for offer in graph.offers]
        self.offers_width = max(offers, default=0) if height and not places.is_sideways else 0
        size = QSizeF(width - self.offers_width, height or (130 if graph.is_directed else 90))
        size = size.expandedTo(places.least)
        if not graph.nodes:
            size.setHeight(max(size.height(), absence_height(graph.absence, size.width())))
        self.boxes, self.size = places.boxes(size), size + QSizeF(self.offers_width, 0)
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        graph = self.result
        if not graph.nodes:
            paint_absence(canvas, graph.absence, self.size.width() - self.offers_width)
        for edge in sorted(graph.edges, key=lambda edge: edge.weight or 0):
            (self._paint_arrow if graph.is_directed else self._paint_edge)(canvas, edge)
        for node, box, lines in zip(graph.nodes, self.boxes, self.places.lines, strict=True):
            self._paint_node(canvas, node, box, lines)
        for row, offer in enumerate(() if canvas.printing else graph.offers):
            left = self.size.width() - self.offers_width if self.offers_width else 0
            rect = QRectF(left, 22 * row, fonts.width(offer.title) + 12, 20)
            canvas.spot(rect, "", ("offer", offer.title), action=offer)
            canvas.text(left + 6, rect.center().y(), offer.title, BODY, canvas.colors.accent)

    def _stroke(self, canvas: Canvas, edge: Edge) -> tuple[str, float]:
        colors = canvas.colors
        if edge.weight is None:
            return colors.faint, 1
        share = edge.weight / self.heaviest
        if self.result.is_directed:  # an arrow must stay visible, however weak
            return colors.accent, 0.6 + 2.4 * math.sqrt(share)
        return mix(colors.rule, colors.accent, share), 0.6 + 2.4 * share

    @staticmethod
    def _paint_branch(canvas: Canvas, box: QRectF, end: QPointF, stroke: QPen) -> None:
        path = QPainterPath(start := QPointF(box.right(), box.center().y()))
        bend = QPointF((end.x() - start.x()) / 2, 0)
        path.cubicTo(start + bend, end - bend, end)
        canvas.painter.strokePath(path, stroke)

    def _paint_edge(self, canvas: Canvas, edge: Edge) -> None:
        first, second = self.boxes[edge.source], self.boxes[edge.target]
        color, width = self._stroke(canvas, edge)
        if self.places.is_sideways:
            end = QPointF(second.left(), second.center().y())
            self._paint_branch(canvas, first, end, pen(color, width))
        else:
            ends = (first.center().x(), first.bottom()), (second.center().x(), second.top())
            canvas.line(ends, color, width)

    def _paint_arrow(self, canvas: Canvas, edge: Edge) -> None:
        first, second = self.boxes[edge.source], self.boxes[edge.target]
        if self.places.is_sideways and first.center().x() != second.center().x():
            # A plain branch, then a level arrow, which leaves room for its number.
            left, right = sorted((first, second), key=QRectF.x)
            near = QPointF(right.left() - 3, right.center().y())
            far = near - QPointF(self.places.arrow - 3, 0)
            self._paint_branch(canvas, left, far - QPointF(3, 0), pen(canvas.colors.faint, 0.8))
            start, end = (far, near) if first is left else (near, far)
        else:
            start = _exit_point(first, QLineF(first.center(), second.center()))
            end = _exit_point(second, QLineF(second.center(), first.center()))
        unit = QLineF(start, end).unitVector()
        along, normal = QPointF(unit.dx(), unit.dy()), QPointF(unit.dy(), -unit.dx())
        shift = normal * _APART if (edge.target, edge.source) in self.joined else QPointF()
        start, end, (color, width) = start + shift, end + shift, self._stroke(canvas, edge)
        neck, wing = end - along * (5 + width), normal * (2 + width / 2)
        canvas.line([(start.x(), start.y()), (neck.x(), neck.y())], color, width)
        canvas.painter.setPen(Qt.PenStyle.NoPen)
        canvas.painter.setBrush(ink(color))
        canvas.painter.drawPolygon(QPolygonF([end, neck + wing, neck - wing]))
        if edge.weight is not None:
            number = show_number(edge.weight)
            half = fonts.width(number, SMALL) / 2
            middle = (start + end) / 2 + normal * (4 + half * abs(normal.x()) + 5 * abs(normal.y()))
            name = " → ".join(self.result.nodes[node].label for node in (edge.source, edge.target))
            tip = f"{name}\n{self.result.quantity}: {number}\n{edge.tip}"
            canvas.spot(
                centred(middle.x(), middle.y(), 2 * half + 4, 13), tip.strip(), ("edge", name)
            )
            canvas.text(middle.x(), middle.y(), number, SMALL, canvas.colors.soft, "center")

    def _paint_node(self, canvas: Canvas, node: Node, box: QRectF, lines: list[str]) -> None:
        colors, y = canvas.colors, box.center().y()
        canvas.box(box, colors.wash if node.is_chosen and node.value is None else colors.paper)
        is_lit = canvas.spot(
            box, node.tip or node.label, (node.kind, node.label), action=node.request
        )
        style = self.places.style._replace(bold=node.is_chosen)
        if node.value is None:
            paint_lines(canvas, box.center().x(), y, lines, style, align="center")
        else:
            bar = QRectF(box.topLeft(), QSizeF(node.value * box.width(), box.height()))
            behind = colors.lit if is_lit else colors.paper
            canvas.box(bar, mix(behind, colors.accent, 0.35), radius=3)
            paint_lines(canvas, box.left() + 5, y, lines, style)
            canvas.text(box.right() - 4, y, f"{node.value:.2f}", SMALL, align="right")
        canvas.box(box, edge=colors.accent if node.is_chosen else colors.rule)
