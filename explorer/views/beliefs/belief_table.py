"""Draw where each person will look for each thing, by each model and by the record."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import batched

from PySide6.QtCore import QRectF

from groundtree.engine.labs.beliefs.results import (
    REALITY,
    RECORD,
    UNKNOWN,
    Beliefs,
    probe_question,
)
from groundtree.engine.results import show_number
from groundtree.engine.results.requests import Request
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, centred
from groundtree.explorer.drawing.fonts import BOLD, SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Mark, draw_marked, marked_box
from groundtree.explorer.views.beliefs.stories import LEADING, ModelColors, widest

ROW = 22.0
_TITLE, _NO_IDEA = "Will look in", "no idea"
_DOT, _UNDER_BAND, _WIDEST_LABEL = 11.0, 6.0, 130.0


def draw_names(
    canvas: Canvas, names: Sequence[str], left: float, pitch: float, middle: float
) -> None:
    """Draw the headings of columns of people."""
    for column, name in enumerate(names):
        x = left + (column + 0.5) * pitch
        canvas.spot(centred(x, middle, pitch, ROW - 2), link=("person", name))
        canvas.text(x, middle, name, SMALL_BOLD, align="center")


class BeliefTable:
    """It has a column for each person, and breaks into bands if they do not fit side by side."""

    def __init__(
        self, beliefs: Beliefs, colors: ModelColors, ask: Callable[[str], Request]
    ) -> None:
        self.beliefs, self.colors, self.ask = beliefs, colors, ask
        self.names = (*beliefs.people, REALITY)
        self.sources = [*(model.places for model in beliefs.models), beliefs.places]
        places = {p for source in self.sources for rows in source for row in rows for p in row}
        answers = widest(places - {UNKNOWN} | {_NO_IDEA}, SMALL) + 16
        self.column = max(answers, widest(self.names, SMALL_BOLD) + 6)
        self.labels = [fonts.wrap(name, _WIDEST_LABEL, SMALL) for name in (*colors.names, RECORD)]
        self.things = widest(beliefs.things, BOLD) + 12
        labels = widest((line for lines in self.labels for line in lines), SMALL)
        self.label_width = max(self.things + _DOT + labels, fonts.width(_TITLE, SMALL_BOLD)) + 6
        self.heights = [ROW + LEADING * (len(lines[1:])) for lines in self.labels]
        self.band_height = ROW + len(beliefs.things) * sum(self.heights) + _UNDER_BAND

    def layout(self, width: float, left: float) -> float:
        """Put the columns between `left` and `width`, and return the height."""
        columns = range(len(self.names))
        fitting = max(int((width - left + 0.01) / self.column), 1)
        across = math.ceil(len(columns) / math.ceil(len(columns) / fitting))
        self.bands = list(batched(columns, across, strict=False))
        self.width, self.left, self.pitch = width, left, (width - left) / across
        return len(self.bands) * self.band_height

    def paint(self, canvas: Canvas, top: float, step: int) -> None:
        for band in self.bands:
            canvas.text(4, top + ROW / 2, _TITLE, SMALL_BOLD, canvas.colors.soft)
            draw_names(canvas, [self.names[c] for c in band], self.left, self.pitch, top + ROW / 2)
            canvas.line([(0, top + ROW), (self.width, top + ROW)], canvas.colors.rule)
            y = top + 1.5 * ROW + 2
            for thing, name in enumerate(self.beliefs.things):
                canvas.text(4, y, name, BOLD)
                for source, height in enumerate(self.heights):
                    self._paint_label(canvas, y, source)
                    for at, column in enumerate(band if step else ()):
                        cell = centred(self.left + (at + 0.5) * self.pitch, y, self.pitch, ROW)
                        self._paint_belief(canvas, cell, step, thing, source, column)
                    y += height
            top += self.band_height

    def _paint_label(self, canvas: Canvas, y: float, source: int) -> None:
        if source < len(self.beliefs.models):
            canvas.dot((self.things + 4, y), 3.5, self.colors.of(canvas, source))
            canvas.part("series", self.colors.names[source], centred(self.things + 4, y, 10, 10))
        for row, line in enumerate(self.labels[source]):
            canvas.text(self.things + _DOT, y + row * LEADING, line, SMALL, canvas.colors.soft)

    def _paint_belief(
        self, canvas: Canvas, cell: QRectF, step: int, thing: int, source: int, column: int
    ) -> None:
        beliefs, name = self.beliefs, self.names[column]
        model = beliefs.models[source] if source < len(beliefs.models) else None
        place = self.sources[source][step - 1][thing][column]
        recorded = beliefs.places[step - 1][thing][column]
        is_person = column < len(beliefs.people)
        question = probe_question(beliefs.things[thing], name if is_person else "")
        tip = f"{question}\n{model.model if model else RECORD}: {place}"
        if model:
            tip += f", p = {show_number(model.confidence[step - 1, thing, column])}"
            tip += f"\n{RECORD}: {recorded}"
        ask, also = replace(self.ask(question), step=step), [("person", name), ("place", place)]
        canvas.spot(cell, f"{tip}\nClick to ask this", (source, thing, column), also, ask)
        x, y = cell.center().x(), cell.center().y()
        shown = _NO_IDEA if place == UNKNOWN else place
        is_false = is_person and beliefs.is_false(place, step, thing)
        mark: Mark = "filled" if is_false else "faint" if place == UNKNOWN else "plain"
        draw_marked(canvas, x, y, shown, SMALL, mark)
        if place != recorded:
            around = marked_box(x, y, shown, SMALL).adjusted(-2.5, -2, 2.5, 2)
            canvas.box(around, edge=canvas.colors.missing, dashes=DASHED)
