"""What tree learners choose among: a pyramid of merges, and a chart of spans."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.latent.results import Pyramid, SplitChart, phrase_text
from groundtree.engine.results import show_number
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Point, Seek, centred
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.latent.binary_trees import phrase_spot
from groundtree.explorer.views.latent.merges import force_merge
from groundtree.explorer.views.latent.tokens import WORD_ROW, Levels, TokenRow

_ROW, _FLATTEST_ROW, _TALLEST_ROW, _PITCH, _TIGHT = 18.0, 16.0, 27.0, 27.0, 14.0
_CELL = QSizeF(24, 15)
_STEM = 8.0  # between a chart's words and its first cells


class _Cell(NamedTuple):
    """A probability in per cent, on a background that is darker for a larger one."""

    rect: QRectF
    share: float
    is_highlighted: bool
    ring: str = ""

    @property
    def text(self) -> str:
        return f"{100 * self.share:.0f}"

    def widened(self) -> _Cell:
        """Return the cell with room for its number."""
        more = max(0, fonts.width(self.text, SMALL) + 4 - self.rect.width()) / 2
        return self._replace(rect=self.rect.adjusted(-more, 0, more, 0))

    def paint(self, canvas: Canvas, *, has_number: bool = True) -> None:
        colors, middle = canvas.colors, self.rect.center()
        fill = mix(colors.paper, colors.accent, 0.05 + 0.5 * self.share)
        radius = min(3, self.rect.width() / 5)
        canvas.box(self.rect, colors.lit if self.is_highlighted else fill, self.ring, radius=radius)
        if has_number:
            ink = colors.ink if self.share >= 0.005 else colors.faint
            canvas.text(middle.x(), middle.y(), self.text, SMALL, ink, "center")


def _cell_size(tokens: TokenRow, level: float) -> tuple[float, float]:
    width, height = tokens.point(tokens.pitch, level)
    return min(_CELL.width(), width - min(1, width / 10)), min(_CELL.height(), height - 1)


def _visible_rows(canvas: Canvas, rows: int, row: float) -> range:
    """Return the visible rows, counted from the bottom."""
    if canvas.printing:
        return range(rows)
    top, bottom = (int(y / row) for y in (canvas.visible.top(), canvas.visible.bottom()))
    return range(max(0, rows - 1 - bottom), min(rows, rows - top))


class PyramidView(View[Pyramid]):
    caption = "Each candidate's probability at each step, in per cent; the chosen one is ringed"

    def __init__(self, result: Pyramid) -> None:
        super().__init__(result)
        words, two_digits = result.tree.words, fonts.width("88", SMALL)
        self.tokens = TokenRow(words, [_PITCH] * len(words), max(_TIGHT, two_digits + 1.1))

    def layout(self, width: float, height: float | None) -> QSizeF:
        rows, tokens = self.result.steps + 1, self.tokens
        levels = Levels(rows, _CELL.width() / 2, _FLATTEST_ROW, _ROW, _TALLEST_ROW)
        self.row = tokens.fit(width, height, levels)
        self.cell = _cell_size(tokens, self.row)
        self.is_dense = self.cell[0] < fonts.width("88", SMALL)  # if so, few cells have a number
        self.height = rows * self.row + levels.margin * self.is_dense
        return tokens.size(self.height + tokens.depth)

    def paint(self, canvas: Canvas, step: int) -> None:
        pyramid, tree, tokens = self.result, self.result.tree, self.tokens
        edges, colors, thickness = tokens.edges, canvas.colors, min(4, self.row / 4)
        cells: list[_Cell] = []
        for level in _visible_rows(canvas, pyramid.steps + 1, self.row):
            if level > step:
                break
            y = self.height - (level + 0.5) * self.row
            if level == step < pyramid.steps and not canvas.printing:
                canvas.box(QRectF(0, y - self.row / 2, tokens.length, self.row), colors.wash)
            borders = [0, *sorted(gap + 1 for gap in tree.order[level:]), len(tree.words)]
            for start, end in pairwise(borders):
                if end - start > 1 and tokens.is_visible(canvas, start, end):
                    length = edges[end] - edges[start] - 6
                    bar = tokens.rect(edges[start] + 3, y - thickness / 2, length, thickness)
                    tip = phrase_text(tree.words, start, end)
                    phrase_spot(canvas, bar.adjusted(0, -5, 0, 5), tip, start, end, Seek(level))
                    canvas.box(bar, colors.faint, radius=thickness / 2)
            if level < pyramid.steps:
                cells += self._candidates(canvas, level, y)
        for cell in (cell for cell in cells if not cell.ring):
            cell.paint(canvas, has_number=not self.is_dense)
        for cell in (cell for cell in cells if cell.ring):
            wide = cell.widened()
            if self.is_dense:  # it grows over the later steps, at which its gap is closed
                wide.rect.moveRight(cell.rect.right())
            wide.paint(canvas)
        tokens.paint(canvas, self.height)

    def _candidates(self, canvas: Canvas, level: int, y: float) -> Iterator[_Cell]:
        pyramid, tree, colors = self.result, self.result.tree, canvas.colors
        candidates, probs = pyramid.level(level)
        spans, scores = pyramid.spans[candidates].tolist(), pyramid.scores[candidates].tolist()
        for (start, gap, end), score, p in zip(spans, scores, probs.tolist(), strict=True):
            if self.tokens.is_visible(canvas, gap, gap + 1):
                rect = centred(*self.tokens.point(self.tokens.edges[gap + 1], y), *self.cell)
                left = phrase_text(tree.words, start, gap + 1, 5)
                right = phrase_text(tree.words, gap + 1, end, 5)
                numbers = f"Score {show_number(score)}, p = {show_number(p)}"
                tip = f"{left} | {right}\n{numbers}\nClick to merge these at step {level + 1}"
                move = force_merge(tree, level, gap)
                is_highlighted = phrase_spot(canvas, rect, tip, start, end, move)
                ring = colors.user if level < tree.forced else colors.ink
                yield _Cell(rect, p, is_highlighted, ring if gap == tree.order[level] else "")

    def focus(self, step: int) -> QRectF:
        order = self.result.tree.order
        x = self.tokens.edges[order[step] + 1] if step < len(order) else 0
        y = self.height - (step + 1 if step < len(order) else 1) * self.row
        return QRectF(x - 60, y, 120, self.row + WORD_ROW)


class ChartView(View[SplitChart]):
    caption = "The weight of each span's best split, in per cent; the tree read off is ringed"

    def __init__(self, result: SplitChart) -> None:
        super().__init__(result)
        self.best, self.widest = set(result.best), fonts.width("100", SMALL) + 1
        count = len(result.words)
        self.numbered = TokenRow(result.words, [_PITCH] * count, self.widest + 1.1)
        self.dense = TokenRow(result.words, [_PITCH] * count, _TIGHT)

    def layout(self, width: float, height: float | None) -> QSizeF:
        """Where the numbers cannot all fit, shades stand for them, except in the tree read off."""
        rows = len(self.result.weights)
        levels = Levels(rows, _STEM + _CELL.width(), _FLATTEST_ROW, _ROW, _TALLEST_ROW)
        for tokens in (self.numbered, self.dense):
            self.tokens, self.row = tokens, tokens.fit(width, height, levels)
            self.cell = _cell_size(tokens, self.row)
            self.is_dense = self.cell[0] < self.widest
            if not self.is_dense:
                break
        edges = [tokens.edges[border] for border in self.result.borders]
        self.x = [(left + right) / 2 for left, right in pairwise(edges)]
        is_sideways = tokens.way == "sideways"
        self.stem = _STEM + is_sideways * _CELL.width() / 2
        self.height = rows * self.row + (levels.margin - 1 if is_sideways else _STEM)
        return tokens.size(self.height + tokens.depth + 1)

    def _point(self, start: int, end: int) -> Point:
        rise = 0 if end - start == 1 else self.stem + (end - start - 1.5) * self.row
        return self.tokens.point((self.x[start] + self.x[end - 1]) / 2, self.height - rise)

    def _cells(self, canvas: Canvas) -> Iterator[_Cell]:
        chart = self.result
        for level in _visible_rows(canvas, len(chart.weights), self.row):
            for start, share in enumerate(chart.weights[level].max(1).tolist()):
                end = start + level + 2
                rect = centred(*self._point(start, end), *self.cell)
                if rect.intersects(canvas.visible):
                    span = chart.borders[start], chart.borders[end]
                    is_highlighted = phrase_spot(canvas, rect, chart.describe(start, end), *span)
                    ring = canvas.colors.ink if (start, end) in self.best else ""
                    yield _Cell(rect, share, is_highlighted, ring)

    def _paint_branches(self, canvas: Canvas) -> None:
        for start, end in self.result.best:
            middle = self.result.splits(start, end)[0][0]
            points = self._point(start, middle), self._point(start, end), self._point(middle, end)
            canvas.line(points, canvas.colors.ink if self.is_dense else canvas.colors.soft, 1.1)

    def paint(self, canvas: Canvas, step: int) -> None:
        tokens, cells = self.tokens, list(self._cells(canvas))
        if self.is_dense:
            for cell in cells:
                cell.paint(canvas, has_number=False)
            cells = [cell.widened() for cell in cells if cell.ring]
        self._paint_branches(canvas)
        taken: list[QRectF] = []
        for cell in cells:
            if not any(map(cell.rect.intersects, taken)):
                cell.paint(canvas)
                taken += [cell.rect] if self.is_dense else []
        for start, end in pairwise(self.result.borders):
            if end - start > 1:
                ends = tokens.edges[start] + 3, tokens.edges[end] - 3
                canvas.line(
                    [tokens.point(x, self.height + 1) for x in ends], canvas.colors.user, 1.8
                )
        tokens.paint(canvas, self.height + 1)

    def focus(self, step: int) -> QRectF:
        return QRectF(0, self.height, 1, WORD_ROW)
