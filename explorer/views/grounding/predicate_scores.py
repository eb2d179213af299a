"""A picture of things, with each word's score for each of them in a column underneath."""

import math
from collections.abc import Sequence
from itertools import batched

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QImage

from groundtree.engine.labs.grounding.results import PredicateScores, PredicateStep
from groundtree.engine.results import show_number
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DASHED, Canvas, Seek, centred, pen
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.drawing.parts import image_of, mix
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import paint_offer

_NAME_LINE, _LABEL_LINE, _LEAST_COLUMN = 13.0, 15.0, 34.0
_DENOTED, _LANDMARK = "#0a84d0", "#ffffff"  # on the picture, which is the same in both themes


class PredicateScoresView(View[PredicateScores]):
    flows, natural_width = True, 480.0
    key = (Entry("still denoted", "open"),)

    def __init__(self, result: PredicateScores) -> None:
        super().__init__(result)
        self.image = None if result.picture is None else image_of(result.picture)
        predicates = [applied.predicate for applied in result.narrowings]
        self.longest = min(max((fonts.width(p, BOLD) for p in predicates), default=0) + 12, 170)
        word = max((fonts.widest_word(p, BOLD) for p in predicates), default=0)
        self.least_label = min(word + 12, 110)
        self.least_width = self.least_label + _LEAST_COLUMN
        self.natural_width = max(self.natural_width, self.longest + 62 * len(result.things))

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The columns break into bands if they do not fit side by side."""
        things, self.width = self.result.things, max(width, self.least_width)
        wanted = self.width - _LEAST_COLUMN * len(things)
        self.label_width = max(min(self.longest, wanted), self.least_label)
        room = self.width - self.label_width
        bands = math.ceil(len(things) / int(room / _LEAST_COLUMN + 0.01))
        across = math.ceil(len(things) / bands)
        self.bands = list(batched(range(len(things)), across, strict=False))
        self.column_width = room / across
        self.columns = [
            self.label_width + (i % across + 0.5) * self.column_width for i in range(len(things))
        ]
        self.boxes: list[QRectF] = []
        self.picture = QRectF()
        if self.image:
            self._place_picture(self.image)
        word = max(fonts.widest_word(thing, SMALL) for thing in things)
        self.is_turned = word > self.column_width - 2
        length = max(word, 70) if self.is_turned else self.column_width - 2
        self.names = [fonts.wrap(thing, length, SMALL) for thing in things]
        if self.is_turned and max(map(len, self.names)) * _NAME_LINE > self.column_width:
            self.names = [[thing] for thing in things]
        longest = max(fonts.width(line, SMALL) for lines in self.names for line in lines)
        self.heading = 10 + (longest if self.is_turned else _NAME_LINE * max(map(len, self.names)))
        self.top = self.picture.height() + self.heading
        self.labels = [
            fonts.wrap(applied.predicate, self.label_width - 8, BOLD)
            for applied in self.result.narrowings
        ]
        rows, least = max(self.result.steps, 2), 6 + _LABEL_LINE * max([1, *map(len, self.labels)])
        spare = ((height or 0) - self.picture.height()) / len(self.bands) - self.heading
        self.row = max(min(spare / rows, 32), least)
        self.band_height = self.heading + self.row * rows
        return QSizeF(self.width, self.picture.height() + self.band_height * len(self.bands))

    def _place_picture(self, image: QImage) -> None:
        """Each column stands under its thing, unless that would leave the words no room."""
        scale = self.width / image.width()
        self.picture = QRectF(0, 0, self.width, scale * image.height())
        self.boxes = [
            QRectF(scale * left, scale * top, scale * (right - left), scale * (bottom - top))
            for left, top, right, bottom in self.result.boxes
        ]
        pitch, columns, x = min(self.column_width, 52), [], -math.inf
        first = self.label_width + pitch / 2
        for box in self.boxes:
            columns.append(x := max(box.center().x(), first, x + pitch))
        is_near = columns[0] - self.boxes[0].center().x() < 38
        if is_near and x + pitch / 2 <= self.width + 0.01:
            self.columns, self.column_width = columns, pitch

    def focus(self, step: int) -> QRectF | None:
        return QRectF(0, self.top + self.row * (step - 1), 1, self.row) if step else None

    def paint(self, canvas: Canvas, step: int) -> None:
        scores, colors = self.result, canvas.colors
        current = scores.narrowings[step - 1] if step else None
        if self.image:
            canvas.image(self.picture, self.image)
            paint_offer(canvas, scores.offer, max(self.label_width - 4, 80), self.top - 11)
        for i, box in enumerate(self.boxes):
            frame = box.adjusted(-3, -3, 3, 3).intersected(self.picture)
            self._paint_box(canvas, i, frame, current)
        for number, band in enumerate(self.bands):
            top = self.top + number * self.band_height
            for i in band:
                self._paint_name(canvas, self.names[i], self.columns[i], top)
            for row in range(len(scores.narrowings)):
                self._paint_row(canvas, row, band, top, step)
        if not scores.narrowings:
            canvas.text(4, self.top + self.row, "No word rules anything out.", BODY, colors.soft)

    def _paint_name(self, canvas: Canvas, lines: list[str], x: float, bottom: float) -> None:
        soft = canvas.colors.soft
        for row, line in enumerate(lines):
            if self.is_turned:
                shift = (row - (len(lines) - 1) / 2) * _NAME_LINE
                canvas.text_upwards(x + shift, bottom - 4, line, SMALL, soft, "left")
            else:
                y = bottom - 10 - (len(lines) - 1 - row) * _NAME_LINE
                canvas.text(x, y, line, SMALL, soft, "center")

    def _paint_box(
        self, canvas: Canvas, index: int, box: QRectF, current: PredicateStep | None
    ) -> None:
        canvas.spot(box, f"thing {index + 1}", None, [("thing", index)])
        is_kept, is_lit = not current or index in current.kept, ("thing", index) in canvas.lit
        if is_kept or is_lit or (current and index in current.landmarks):
            color = canvas.colors.lit if is_lit else _DENOTED if is_kept else _LANDMARK
            canvas.painter.setPen(pen(color, 2.5 if is_kept else 1.6, () if is_kept else DASHED))
            canvas.painter.drawRoundedRect(box, 4, 4)
        corner = max(box.left(), 8), max(box.top(), 8)
        canvas.dot(corner, 7.5, _DENOTED if is_kept else "#5b6472")
        canvas.text(*corner, str(index + 1), SMALL_BOLD, "#ffffff", "center")

    def _paint_row(
        self, canvas: Canvas, row: int, band: Sequence[int], top: float, step: int
    ) -> None:
        applied, colors, is_done = self.result.narrowings[row], canvas.colors, row < step
        rect = QRectF(0, top + row * self.row, self.width, self.row)
        canvas.spot(rect, applied.predicate, ("word", applied.word), action=Seek(row + 1))
        y, style = rect.center().y(), BOLD if row == step - 1 else BODY
        for number, line in enumerate(lines := self.labels[row]):
            middle = y + (number - (len(lines) - 1) / 2) * _LABEL_LINE
            canvas.text(3, middle, line, style, colors.ink if is_done else colors.faint)
        for i in band:
            x, score = self.columns[i], applied.scores[i]
            cell = centred(x, y, min(self.column_width - 4, 46), min(self.row, 32) - 4)
            is_kept = is_done and i in applied.kept
            tip = f"{applied.predicate} on {self.result.things[i]}: {show_number(score)}"
            canvas.spot(cell, tip, ("word", applied.word), [("thing", i)], Seek(row + 1))
            fill = mix(colors.window, colors.accent, 0.3 * score if is_done else 0)
            canvas.box(cell, fill, colors.accent if is_kept else "")
            color = colors.ink if is_done and score > 0.5 else colors.faint
            canvas.text(x, y, f"{score:.2f}", SMALL_BOLD if is_kept else SMALL, color, "center")
