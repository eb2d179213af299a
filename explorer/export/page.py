"""Arrange a figure's panels on a page. Lengths here are in points."""

import math
from itertools import pairwise
from string import ascii_lowercase

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.results import narration
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Part
from groundtree.explorer.drawing.fonts import BODY, SMALL, SMALL_BOLD, Label
from groundtree.explorer.drawing.key import Key
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.export.figure import POINTS_IN, Figure, Placement
from groundtree.explorer.export.panels import PrintedPanel

_MARGIN, _GAP = 2.0, 10.0
_ROW_GAP = 10  # in the units of views
_SHRINK = (7 / SMALL.size) / (9 / BODY.size)  # takes the small text of a 9 pt figure to 7 pt
_LONGEST_SIDE = 14_400.0  # that PDF viewers open
_WIDEST_STRIP = 720.0


class Page:
    def __init__(self, figure: Figure, *, narrated: bool = False) -> None:
        """Every position of the timeline takes the same room. `narrated` says which is shown."""
        self.figure, self.narrated = figure, narrated or bool(figure.filmstrip)
        self.style = style = figure.whole_style
        self.placements = figure.placements or tuple(map(Placement, figure.panels))
        self.least_scale = figure.least_text / SMALL.size
        self.unit = max(figure.text_size / BODY.size, self.least_scale)
        least = max(self.unit * (1 if style.text_size else _SHRINK), self.least_scale)
        self.panels = [
            PrintedPanel(result, style.for_panel(letter), placement.step, self.unit, least)
            for letter, result, placement in zip(
                figure.letters, figure.panels.values(), self.placements, strict=True
            )
        ]
        with printed_style.set(style):
            lines = map(self._narration, range(figure.steps + 1) if self.narrated else ())
            self._said = max(lines, key=lambda line: fonts.width(line, SMALL_BOLD), default="")
            said = min(fonts.width(self._said, SMALL_BOLD), 240) * self.unit
        starts = [at for at, own in enumerate(self.placements) if not (at and own.beside)]
        rows_wanted = [range(*ends) for ends in pairwise([*starts, len(self.panels)])]
        widths = (sum(self.panels[at].natural_width + _GAP for at in row) for row in rows_wanted)
        wanted = max(max(widths) - _GAP, said)

        frames = min(figure.filmstrip, figure.steps) or 1
        self.positions = [math.ceil(figure.steps * k / frames) for k in range(1, frames + 1)]
        room = (figure.points or _WIDEST_STRIP) - 2 * _MARGIN
        smallest = max(*(panel.least_width for panel in self.panels), said)
        self.columns = max(1, min(frames, int((room + _GAP) / (smallest + _GAP))))
        rows = math.ceil(frames / self.columns)
        self.columns = math.ceil(frames / rows)
        cell = (room + _GAP) / self.columns - _GAP
        if not figure.points:
            cell = min(cell, wanted) if self.columns > 1 else wanted

        self.rows = [own for row in rows_wanted for own in self._fitted(row, cell)]
        heights = [max(self.panels[at].height for at in row) for row in self.rows]
        with printed_style.set(style):
            longest = Key(self._said, (), cell / self.unit, SMALL_BOLD)
        self._top = (longest.height + 2) * self.unit if self.narrated else 0
        height = self._top + sum(heights) + _ROW_GAP * self.unit * (len(heights) - 1)
        self.cell = QSizeF(cell + _GAP, height + _GAP)
        edges = 2 * _MARGIN - _GAP
        size = QSizeF(self.columns * self.cell.width() + edges, rows * self.cell.height() + edges)
        self.shrink = min(1, _LONGEST_SIDE / max(size.width(), size.height()))
        self.size = size * self.shrink
        self.smallest = math.inf  # of all the text that has been painted, in points
        self.parts = self.parts_at(None)
        self._check_text()

    def parts_at(self, step: int | None) -> dict[str, list[Part]]:
        """Paint nowhere, to learn what is drawn, where and how large."""
        nowhere = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(nowhere) as painter:
            return self.paint(painter, 1, step)

    def _check_text(self) -> None:
        for letter, placement in zip(self.figure.letters, self.placements, strict=True):
            sizes = (part.size for part in self.parts[letter] if part.kind == "text")
            if (points := min(sizes, default=math.inf)) < self.figure.least_text - 0.01:
                name = f"({letter}) " * (len(self.panels) > 1) + placement.title
                raise InputError(
                    f"{name.strip() or 'the figure'} would have text of {points:.1f} pt, under the "
                    f"least of {self.figure.least_text:g} pt; choose a greater width or a shorter "
                    "input"
                )

    def _narration(self, step: int) -> str:
        said = narration(self.figure.panels.values(), step)
        return f"Step {step}: {said}" if said else f"Step {step}"

    def _heading(self, number: int) -> str:
        if len(self.panels) == 1:
            return ""
        title, style = self.placements[number].title, self.panels[number].style
        letter = "" if self.narrated else f"({ascii_lowercase[number % 26]})"
        return Label(f"{letter} {style.rewritten(title) if style.titles else ''}".strip(), title)

    def _fitted(self, numbers: range, width: float) -> list[range]:
        """Fit panels in one row by their shares of the width, or in more if text gets too small."""
        panels = [self.panels[number] for number in numbers]
        share = (width - _GAP * (len(panels) - 1)) / sum(own.natural_width for own in panels)
        for number, panel in zip(numbers, panels, strict=True):
            panel.arrange(self._heading(number), max(1, panel.natural_width * share))
        if len(panels) == 1 or min(panel.scale for panel in panels) >= self.least_scale:
            return [numbers]
        half = (len(panels) + 1) // 2
        return self._fitted(numbers[:half], width) + self._fitted(numbers[half:], width)

    def describe(self) -> str:
        width, height = (side / POINTS_IN["cm"] for side in (self.size.width(), self.size.height()))
        text = f", smallest text {self.smallest:.1f} pt" if self.smallest < math.inf else ""
        advice = ", too small to print: choose a greater width" if self.smallest < 5 else ""
        return f"{width:.1f} × {height:.1f} cm{text}{advice}"

    def unmatched(self) -> str:
        """Say what the style names in vain, which is most likely a slip."""
        missing = self.style.unmatched(
            {letter: {part.name for part in parts} for letter, parts in self.parts.items()}
        )
        return f"the style names what is not drawn: {some([*map(quote, missing)])}" * bool(missing)

    def paint(
        self, painter: QPainter, per_point: float, step: int | None = None
    ) -> dict[str, list[Part]]:
        """Paint onto a device with `per_point` pixels to the point. Return each panel's parts."""
        if step is None:
            step = self.figure.steps if self.figure.step is None else self.figure.step
        parts = {letter: list[Part]() for letter in self.figure.letters}
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(per_point, per_point)
        point = painter.transform().m11()
        painter.fillRect(QRectF(QPointF(), self.size), LIGHT.paper)
        painter.scale(self.shrink, self.shrink)
        for frame, position in enumerate(self.positions if self.figure.filmstrip else [step]):
            row, column = divmod(frame, self.columns)
            painter.save()
            painter.translate(column * self.cell.width(), row * self.cell.height())
            painter.translate(_MARGIN, _MARGIN)
            self._paint_frame(painter, position, parts)
            painter.restore()
        painter.restore()
        sizes = (part.size for own in parts.values() for part in own if part.kind == "text")
        self.smallest = min(self.smallest, min(sizes, default=math.inf) / point)
        return parts

    def _paint_narration(self, painter: QPainter, step: int, parts: list[Part]) -> None:
        painter.save()
        painter.scale(self.unit, self.unit)
        colors, outlined = self.panels[0].colors, self.figure.outline
        canvas = Canvas(painter, colors, QRectF(), printing=True, outlined=outlined, parts=parts)
        with printed_style.set(self.style):
            room = (self.cell.width() - _GAP) / self.unit
            Key(self._narration(step), (), room, SMALL_BOLD).paint(canvas)
        painter.restore()

    def _paint_frame(self, painter: QPainter, step: int, parts: dict[str, list[Part]]) -> None:
        letters, y = self.figure.letters, self._top
        if self.narrated:
            self._paint_narration(painter, step, parts[letters[0]])
        for row in self.rows:
            x = 0.0
            for number in row:
                panel = self.panels[number]
                painter.save()
                painter.translate(x, y)
                parts[letters[number]] += panel.paint(painter, step, outlined=self.figure.outline)
                painter.restore()
                x += panel.width + _GAP
            y += max(self.panels[number].height for number in row) + _ROW_GAP * self.unit
