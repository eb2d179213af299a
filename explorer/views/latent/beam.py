"""Draw a beam of forests, each as its words in nested boxes."""

import math
from bisect import bisect_right
from itertools import pairwise

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from groundtree.engine.labs.latent.results import BeamSteps, phrase_text
from groundtree.engine.trees.binary import Merge, Order, merges
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, ink, pen
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD, Style
from groundtree.explorer.drawing.parts import mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.latent.binary_trees import phrase_spot
from groundtree.explorer.views.latent.tokens import TokenRow

_SHARES, _PITCH, _WORD_GAP, _BETWEEN_BANDS = 32.0, 21.0, 12.0, 9.0
_ROW, _TALLEST_ROW, _BETWEEN_ROWS, _RADIUS = 21.0, 30.0, 3.0, 4.0


def _outline(rect: QRectF, *, is_begun: bool, is_ended: bool) -> tuple[QPainterPath, QPainterPath]:
    """Return a box's area and its edge, which is open where the phrase goes on in another band."""
    area, edge = QPainterPath(), QPainterPath()
    left, right = rect.left() + _RADIUS * is_begun, rect.right() - _RADIUS * is_ended
    for y in (rect.top(), rect.bottom()):
        edge.moveTo(left, y)
        edge.lineTo(right, y)
    area.moveTo(left, rect.top())
    sides = (
        (right, rect.right(), rect.top(), rect.bottom(), is_ended),
        (left, rect.left(), rect.bottom(), rect.top(), is_begun),
    )
    for x, outer, first, last, is_closed in sides:
        area.lineTo(x, first)
        edge.moveTo(x, first)
        for path in (area, edge) if is_closed else (area,):
            path.quadTo(outer, first, outer, (first + last) / 2)
            path.quadTo(outer, last, x, last)
    return area, edge


class BeamView(View[BeamSteps]):
    """A long input is broken into bands, each with a row for every forest."""

    flows = True

    def __init__(self, result: BeamSteps) -> None:
        super().__init__(result)
        widths = [max(_PITCH, fonts.width(word, SMALL_BOLD) + _WORD_GAP) for word in result.words]
        self.tokens, self.forests = TokenRow(result.words, widths, 0), result.parents.shape[1]
        self.natural_width = min(_SHARES + self.tokens.length + 1, 700)
        self.least_width = _SHARES + max(self.tokens.roomy) + 1

    def _breaks(self, room: float) -> list[int]:
        edges, breaks = self.tokens.edges, [0]
        while breaks[-1] < len(edges) - 1:
            breaks.append(max(breaks[-1] + 1, bisect_right(edges, edges[breaks[-1]] + room) - 1))
        return breaks

    def layout(self, width: float, height: float | None) -> QSizeF:
        """On screen, bands must all be in sight, or else there is one that scrolls."""
        edges, breaks = self.tokens.edges, self._breaks(width - _SHARES - 1)
        shorter = (self._breaks((width - _SHARES - 1) * share / 20) for share in range(10, 20))
        breaks = next((even for even in shorter if len(even) == len(breaks)), breaks)
        least = self.forests * _ROW + _BETWEEN_BANDS
        if height and not self.tokens.on_paper and (len(breaks) - 1) * least > height:
            breaks = self._breaks(math.inf)
        self.bands, self.row = [range(*ends) for ends in pairwise(breaks)], _ROW
        if height:
            room = (height + _BETWEEN_BANDS) / len(self.bands) - _BETWEEN_BANDS
            self.row = min(max(room / self.forests, _ROW - 4), _TALLEST_ROW)
        self.band_height = self.forests * self.row + _BETWEEN_BANDS
        longest = max(edges[band.stop] - edges[band.start] for band in self.bands)
        whole = max(width, _SHARES + longest + 1)
        return QSizeF(whole, len(self.bands) * self.band_height - _BETWEEN_BANDS)

    def paint(self, canvas: Canvas, step: int) -> None:
        beam = self.result
        for rank, (order, share) in enumerate(beam.hypotheses(step)):
            style = SMALL_BOLD if not step or rank == beam.path[step - 1] else SMALL
            for number, band in enumerate(self.bands):
                y = number * self.band_height + (rank + 0.5) * self.row
                canvas.text(_SHARES - 5, y, f"{share:.2f}", style, align="right")
                self._paint_forest(canvas, band, y, order, style)

    def _paint_forest(
        self, canvas: Canvas, band: range, y: float, order: Order, style: Style
    ) -> None:
        words, edges = self.tokens.words, self.tokens.edges
        shift, depths = _SHARES - edges[band.start], [0] * len(words)
        seen = canvas.visible.left() - shift - 160, canvas.visible.right() - shift + 160
        for merge in reversed(merges(order, len(words))):
            depth = depths[merge.gap]
            depths[merge.start : merge.end - 1] = [depth + 1] * (merge.end - merge.start - 1)
            left, right = edges[max(merge.start, band.start)], edges[min(merge.end, band.stop)]
            if max(left, seen[0]) < min(right, seen[1]):
                height = self.row - _BETWEEN_ROWS
                rect = QRectF(left + shift, y - height / 2, right - left, height)
                self._paint_phrase(canvas, band, rect, merge, depth, merge.gap == order[-1])
        for at in band:
            if seen[0] < (x := self.tokens.x[at]) < seen[1]:
                canvas.text(x + shift, y, words[at], style, align="center")

    def _paint_phrase(
        self, canvas: Canvas, band: range, rect: QRectF, merge: Merge, depth: int, is_newest: bool
    ) -> None:
        colors, inset = canvas.colors, 1 + min(depth, 3)
        is_begun, is_ended = merge.start >= band.start, merge.end <= band.stop
        rim = min(depth, 3) * (self.row - 14) / 10
        rect.adjust(inset * is_begun, rim, -inset * is_ended, -rim)
        tip = phrase_text(self.result.words, merge.start, merge.end)
        is_highlighted = phrase_spot(canvas, rect, tip, merge.start, merge.end)
        fill = mix(colors.paper, colors.accent, min(0.035 * (depth + 1), 0.24))
        area, edge = _outline(rect, is_begun=is_begun, is_ended=is_ended)
        canvas.painter.fillPath(area, ink(colors.lit if is_highlighted else fill))
        stroke = pen(colors.accent, 1.3) if is_newest else pen(mix(fill, colors.soft, 0.7), 0.5)
        canvas.painter.strokePath(edge, stroke)

    def focus(self, step: int) -> QRectF | None:
        if len(self.bands) > 1:
            return None
        beam = self.result
        gap = beam.gaps[step - 1, beam.path[step - 1]] if 0 < step < beam.steps else 0
        return QRectF(self.tokens.edges[gap], 0, 120, self.row)
