"""These views show other views: a film's frame, or several results side by side."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

from groundtree.engine.results.composite import Film, SideBySide
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Action, Canvas, Choose, Link, Move, Spot
from groundtree.explorer.drawing.fonts import BOLD, SMALL_BOLD
from groundtree.explorer.views import View, view_of
from groundtree.explorer.views.common.curves import Y_TITLE, PlotView

_TITLE_LINE, _GAP, _PLOT_GAP = 16.0, 18.0, 8.0
_MOST_ACROSS = 3  # that a figure of its natural width has
_NARROW_PLOT, _LOW_PLOT = 190.0, 130.0
_SQUEEZED = 0.75  # of its natural width, the least that a flowing view gets beside another
_SMALLEST, _LARGEST = 0.66, 1.6  # of a part's scale on screen


def natural_width(view: View[Any]) -> float:
    return view.natural_width if view.flows else view.layout(math.inf, None).width()


def paint_inside(
    canvas: Canvas, view: View[Any], step: int, size: QSizeF, corner: QPointF, scale: float
) -> None:
    """Paint a view that has been laid out at `size`, and take over its spots."""
    outwards = QTransform().translate(corner.x(), corner.y()).scale(scale, scale)
    inwards = outwards.inverted()[0]

    def outer(spot: Spot) -> Spot:
        def dropping(drop: Callable[[QPointF], Action]) -> Callable[[QPointF], Action]:
            return lambda point: drop(inwards.map(point))

        drop = dropping(spot.drop) if spot.drop else None
        return replace(spot, rect=outwards.mapRect(spot.rect), drop=drop)

    visible = inwards.mapRect(canvas.visible).intersected(QRectF(QPointF(), size))
    if visible.isEmpty():
        return
    inner = replace(canvas, visible=visible, spots=[])
    canvas.painter.save()
    canvas.painter.setTransform(outwards, combine=True)
    view.paint(inner, min(step, view.result.steps))
    canvas.painter.restore()
    canvas.spots += inner.spots if outwards.isIdentity() else map(outer, inner.spots)


class FilmView(View[Film]):
    flows = True

    def __init__(self, result: Film) -> None:
        super().__init__(result)
        steps = {result.steps, result.steps if result.typical is None else result.typical}
        self.samples = [view_of(result.frame(step)) for step in sorted(steps)]
        self.step, self.view = result.steps, self.samples[-1]
        self.caption, self.key = self.view.caption, self.view.key
        self.natural_width = max(map(natural_width, self.samples))
        self.least_width = max(view.least_width for view in self.samples)
        self.stretches = self.view.stretches

    @property
    def series(self) -> dict[str, int]:
        return self.samples[-1].series

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.room, self.size = (width, height), QSizeF(width, 0)
        for view in self.samples:
            self.size = self.size.expandedTo(view.layout(width, height))
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        if step != self.step:
            self.step, self.view = step, view_of(self.result.frame(step))
        size = self.view.layout(*self.room)
        # A frame may be taller than the samples. On screen it has the rest of the panel.
        height = max(self.size.height(), self.room[1] or 0)
        scale = min(1, self.size.width() / size.width(), height / size.height())
        paint_inside(canvas, self.view, self.view.result.steps, size, QPointF(), scale)

    def explain(self, link: Link) -> str:
        return self.view.explain(link)


def _width_beside_others(view: View[Any]) -> float:
    if isinstance(view, PlotView):
        return max(_NARROW_PLOT, view.least_width)
    return (
        max(view.least_width, _SQUEEZED * view.natural_width) if view.flows else natural_width(view)
    )


class SideBySideView(View[SideBySide]):
    """Small multiples, in as many columns as there is room for."""

    flows = True

    def __init__(self, result: SideBySide) -> None:
        super().__init__(result)
        self.views = views = list(map(view_of, result.parts.values()))
        self.plots = [view for view in views if isinstance(view, PlotView)]
        self.plots *= len(self.plots) == len(views)
        captions = {title: view.caption for title, view in zip(result.parts, views, strict=True)}
        if len(set(captions.values())) == 1:
            self.caption = result.caption or views[0].caption
        else:
            said = (f"{title}: {text.rstrip('.')}." for title, text in captions.items() if text)
            self.caption = result.caption or " ".join(said)
        self.key = list(dict.fromkeys(entry for view in views for entry in view.key))
        self.title_style = BOLD if printed_style.get() is None else SMALL_BOLD
        self.gap = _PLOT_GAP if self.plots else _GAP
        self.cell_needed = max(map(_width_beside_others, views))
        widest = max(map(natural_width, views))
        self.natural_width = min(len(views), _MOST_ACROSS) * (widest + self.gap) - self.gap
        self.least_width = max(view.least_width for view in views)
        self.stretches = all(view.stretches for view in views)

    @property
    def series(self) -> dict[str, int]:
        return {name: number for view in self.views for name, number in view.series.items()}

    def _share_axes(self, columns: int) -> None:
        for at, plot in enumerate(self.plots):
            left, under = self.plots[at - 1].result, self.plots[at + columns :][:1]
            own = plot.result.x_label, plot.result.x_names
            plot.labels_y = not at % columns or left.y_label != plot.result.y_label
            is_shared = any((p.result.x_label, p.result.x_names) == own for p in under)
            plot.labels_x = not is_shared or printed_style.get() is None  # a screen may scroll

    def _heights(
        self, rows: list[range], cells: list[float], spare: float | None
    ) -> list[float | None]:
        """Divide the spare height, so that plots have data areas of one height."""
        frames = [plot.frame_height(cell) for plot, cell in zip(self.plots, cells, strict=False)]
        frames, cell = frames or [0.0] * len(cells), cells[-1]
        by_row = [max(frames[at] for at in row) for row in rows]
        if spare is None:
            data = min(0.52 * cell, 200) if len(rows) == 1 else min(0.36 * cell, 150)
            return [max(data, 110) + frame if self.plots else None for frame in frames]
        return [max((spare - sum(by_row)) / len(rows), 1) + frame for frame in frames]

    def _arrange(self, columns: int, width: float, height: float | None) -> float:
        """Place the parts, and return how well they fit: 1 if none is squeezed or out of sight."""
        count, is_screen = len(self.views), printed_style.get() is None
        rows = [range(at, min(at + columns, count)) for at in range(0, count, columns)]
        self._share_axes(columns)
        # The first column has the room for the title that the others do without.
        extra = Y_TITLE * (columns > 1 and bool(self.plots) and not self.plots[1].labels_y)
        usual = (width - extra + self.gap) / columns - self.gap
        cells = [usual + extra * (not at % columns) for at in range(count)]
        self.titles = [fonts.wrap(title, usual, self.title_style) for title in self.result.parts]
        above = [max(len(self.titles[at]) for at in row) * _TITLE_LINE + 4 for row in rows]
        spare = height and height - sum(above) - self.gap * (len(rows) - 1)
        heights, fits, top = self._heights(rows, cells, spare), [usual / self.cell_needed], 0.0
        self.places: list[tuple[QPointF, float, QSizeF, float]] = []
        for row, title in zip(rows, above, strict=True):
            left = lowest = 0.0
            for at in row:
                view, cell, room = self.views[at], cells[at], heights[at]
                size = view.layout(max(cell, view.least_width) if view.flows else cell, room)
                scale = min(1 if view.flows or not is_screen else _LARGEST, cell / size.width())
                if room and is_screen:
                    fit = room / max(size.height(), _LOW_PLOT * view.stretches)
                    fits.append(min(scale, fit))
                    scale = min(scale, max(fit, _SMALLEST)) if not view.flows else scale
                self.places.append((QPointF(left, top), title, size, scale))
                left, lowest = left + cell + self.gap, max(lowest, size.height() * scale)
            top += title + lowest + self.gap
        self.size = QSizeF(width, top - self.gap)
        return min(fits)

    def layout(self, width: float, height: float | None) -> QSizeF:
        count = len(self.views)
        room = width + self.gap - Y_TITLE * bool(self.plots)
        most = max(1, min(count, int(room // (self.cell_needed + self.gap))))
        columns = math.ceil(count / math.ceil(count / most))
        if height and printed_style.get() is None:
            options = sorted({math.ceil(count / rows) for rows in range(1, count + 1)})
            fit, best = max((min(self._arrange(n, width, height), _LARGEST), n) for n in options)
            # If they must be scrolled through, two parts are still best seen side by side.
            narrowest = self.least_width * _SMALLEST + self.gap
            columns = (
                best if fit >= _SMALLEST else 2 if count == 2 <= width / narrowest else columns
            )
        self._arrange(columns, width, height)
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        for name, view, lines, (corner, title, size, scale) in zip(
            self.result.parts, self.views, self.titles, self.places, strict=True
        ):
            for row, line in enumerate(lines):
                canvas.text(
                    corner.x(), corner.y() + (row + 0.5) * _TITLE_LINE, line, self.title_style
                )
            shown = step if self.result.steps else view.result.steps
            first = len(canvas.spots)
            paint_inside(canvas, view, shown, size, corner + QPointF(0, title), scale)
            if name == self.result.rival:  # moves and choices would act on the other model
                canvas.spots[first:] = (
                    replace(spot, action=None) if isinstance(spot.action, Move | Choose) else spot
                    for spot in canvas.spots[first:]
                )

    def focus(self, step: int) -> QRectF | None:
        first, (corner, title, _, scale) = self.views[0], self.places[0]
        if not self.result.steps or (rect := first.focus(min(step, first.result.steps))) is None:
            return None
        return QRectF(corner + QPointF(0, title) + rect.topLeft() * scale, rect.size() * scale)

    def explain(self, link: Link) -> str:
        said = zip(self.result.parts, (view.explain(link) for view in self.views), strict=True)
        return "\n".join(f"{title}: {text}" for title, text in said if text)
