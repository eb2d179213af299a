"""Size a graph's nodes, and find the least room in which none of them touch."""

import math
from collections.abc import Iterator
from itertools import combinations

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import show_number
from groundtree.engine.results.graph import Graph
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import centred
from groundtree.explorer.drawing.fonts import BODY, SMALL, Style
from groundtree.explorer.drawing.parts import leading

_LONGEST, _SHORTEST = 150.0, 40.0  # room for a label


class GraphLayout:
    """Labels wrap at `longest`. A graph that `is_turned` has its rows as columns."""

    def __init__(
        self, graph: Graph, style: Style = BODY, longest: float = _LONGEST, is_turned: bool = False
    ) -> None:
        self.graph, self.style, bold = graph, style, style._replace(bold=True)
        self.points = [(n.y, n.x) if is_turned else (n.x, n.y) for n in graph.nodes]
        self.lines = [
            fonts.wrap(n.label, max(longest, min(fonts.widest_word(n.label, bold), _LONGEST)), bold)
            for n in graph.nodes
        ]
        self.heights = [3 + leading(style) * max(1, len(lines)) for lines in self.lines]
        widths = [
            10 + max((fonts.width(line, bold) for line in lines), default=0) for lines in self.lines
        ]
        xs, levels = [x for x, _ in self.points], {y for _, y in self.points}
        self.is_sideways = is_turned or 1 < len(set(xs)) < len(levels)
        if any(node.value is not None for node in graph.nodes):  # their bars are to one scale
            widths = [max(widths) + fonts.width("0.00", SMALL) + 4] * len(widths)
        elif self.is_sideways:
            widest = {x: width for width, x in sorted(zip(widths, xs, strict=True))}
            widths = [widest[x] for x in xs]
        self.widths = widths
        numbers = (fonts.width(show_number(edge.weight or 0), SMALL) for edge in graph.edges)
        self.arrow = max(numbers, default=0) + (20 if style == BODY else 9)
        self._measure(46.0 if len(levels) > 1 else 0.0)

    def _measure(self, down: float) -> None:
        is_directed, branch = self.graph.is_directed, 24 if self.style == BODY else 14
        gap = self.arrow + branch if is_directed else branch if self.is_sideways else 4
        across, nodes = 0.0, list(zip(self.points, self.widths, self.heights, strict=True))
        for ((x, y), width, height), ((x2, y2), width2, height2) in combinations(nodes, 2):
            if x != x2 and (y == y2 or self.is_sideways):
                across = max(across, ((width + width2) / 2 + gap) / abs(x - x2))
            elif x == x2 and y != y2:
                apart = (height + height2) / 2 + (26 if is_directed else 1.5)
                down = max(down, apart / abs(y - y2))
        # Each side needs room only for what reaches beyond it.
        self.left = 1 + max([0, *(width / 2 - x * across for (x, _), width, _ in nodes)])
        self.right = 1 + max([0, *(width / 2 - (1 - x) * across for (x, _), width, _ in nodes)])
        self.inset = max(self.heights, default=0) / 2 + (12 if is_directed else 1)
        self.least = QSizeF(self.left + across + self.right, down + 2 * self.inset)

    def boxes(self, size: QSizeF) -> list[QRectF]:
        across, down = size.width() - self.left - self.right, size.height() - 2 * self.inset
        return [
            centred(self.left + x * across, self.inset + y * down, width, height)
            for (x, y), width, height in zip(self.points, self.widths, self.heights, strict=True)
        ]


def tighter_layouts(usual: GraphLayout) -> Iterator[GraphLayout]:
    """Yield ever narrower layouts: with small text, with wrapped labels, and turned."""
    yield usual
    for is_turned in (False,) if usual.is_sideways else (False, True):
        for longest in (_LONGEST, math.sqrt(_LONGEST * _SHORTEST), _SHORTEST):
            yield GraphLayout(usual.graph, SMALL, longest, is_turned)
