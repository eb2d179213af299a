"""Candidate forms by score, and words with what they were taken to mean."""

from itertools import pairwise

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.grounding.results import FormRanking, Gloss, RankedForm
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DOTTED, Align, Canvas, Choose
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, SMALL_BOLD
from groundtree.explorer.drawing.grid import PADDING, ROW, Grid
from groundtree.explorer.drawing.key import Mark, draw_marked
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import formula_lines

_HEADINGS = "", "#", "score", "form", "outcome", ""
_NUMERIC = False, True, True, False, False, False
_RANK, _SCORE, _STATUS, _ARROW, _BOTH_COLUMNS = 20.0, 46.0, 60.0, 18.0, 280.0
_LINE, _NOTE, _NOTE_WIDTH = 16.0, 15.0, 220.0
_MARKS: dict[str, Mark] = {"right": "open", "spurious": "dashed", "wrong": "faint"}
_TIPS = {
    "right": "It has the right outcome.",
    "spurious": "Spurious: the right outcome, from another form than the one meant.",
    "wrong": "Its outcome is wrong.",
}


def _outcome_lines(text: str, room: float, *, is_whole: bool) -> list[str]:
    """On screen, an outcome gets two lines, as pointing at it shows the rest."""
    lines = fonts.wrap(text if is_whole else text[:200], room) or [""]
    if is_whole or len(lines) <= 2:
        return lines
    return [lines[0], fonts.elide(" ".join(lines[1:]), room)]


class FormRankingView(View[FormRanking]):
    flows, least_width = True, 260.0

    def __init__(self, result: FormRanking) -> None:
        super().__init__(result)
        has_gold = result.rows[0].standing != "unknown"
        self.caption = "ŷ is the prediction"
        if has_gold:
            self.caption += ", and y* the best that is right"
        form = max(fonts.width(row.form, BOLD) for row in result.rows) + PADDING
        self.outcome = min(max(fonts.width(row.outcome) for row in result.rows), 220) + PADDING
        role = max(fonts.width(row.role, BOLD) for row in result.rows) + 6
        rank = fonts.width(str(max(row.rank for row in result.rows)), SMALL) + PADDING + 2
        self.fixed = [role, max(rank, _RANK), _SCORE, _STATUS if has_gold else 0]
        self.natural_width = sum(self.fixed) + min(form, 460) + max(self.outcome, 70)
        self.unwrapped = self.natural_width
        if not printed_style.get():  # on screen, wrapped forms make way for larger text
            self.natural_width = min(self.unwrapped, sum(self.fixed) + _BOTH_COLUMNS + 60)

    def layout(self, width: float, height: float | None) -> QSizeF:
        """The forms wrap if they must. If they would be cramped, each outcome goes underneath."""
        rows, width = self.result.rows, max(width, self.least_width)
        room = width - sum(self.fixed)
        self.is_stacked = room < _BOTH_COLUMNS and width < self.unwrapped
        if self.is_stacked:
            form_width = room + self.fixed[3]
            forms = [formula_lines(row.form, form_width - PADDING, BOLD) for row in rows]
            outcome_width = room - _ARROW
            self.grid = Grid(_HEADINGS[:4], [*self.fixed[:3], form_width], _NUMERIC[:4], 0)
        else:
            limit = max(room - self.outcome, 0.65 * room) - PADDING
            forms = [formula_lines(row.form, limit, BOLD) for row in rows]
            form_width = max(fonts.width(line, BOLD) for lines in forms for line in lines) + PADDING
            outcome_width = room - form_width
            widths = [*self.fixed[:3], form_width, outcome_width, self.fixed[3]]
            self.grid = Grid(_HEADINGS, widths, _NUMERIC, 0)
        self.rows, self.lines = list[QRectF](), list[tuple[list[str], list[str]]]()
        top = ROW + 1
        for row, form in zip(rows, forms, strict=True):
            outcome = _outcome_lines(row.outcome, outcome_width - PADDING, is_whole=height is None)
            self.lines.append((form, outcome))
            count = len(form) + len(outcome) if self.is_stacked else max(len(form), len(outcome))
            self.rows.append(QRectF(0, top, width, ROW + _LINE * (count - 1)))
            top = self.rows[-1].bottom()
        self.grid.size.setHeight(top + 1)
        return self.grid.size

    def paint(self, canvas: Canvas, step: int) -> None:
        rows = self.result.rows
        for index, (row, rect) in enumerate(zip(rows, self.rows, strict=True)):
            self._paint_row(canvas, row, index, rect)
            if index and rows[index - 1].rank + 1 < row.rank:  # some are left out here
                ends = (0, rect.top()), (rect.right(), rect.top())
                canvas.line(ends, canvas.colors.faint, 0.8, DOTTED)
        self.grid.paint_heading(canvas)

    def _paint_row(self, canvas: Canvas, row: RankedForm, index: int, rect: QRectF) -> None:
        colors, grid, y = canvas.colors, self.grid, rect.top() + ROW / 2
        if row.rank == self.result.chosen:
            canvas.box(rect, colors.wash)
        rank = f"Rank {row.rank} of {self.result.total:,}. {_TIPS.get(row.standing, '')}"
        tip = f"{row.form}\n⇒ {fonts.elide(row.outcome, 1500)}\n{rank}\nClick to execute it"
        canvas.spot(rect, tip, ("candidate", row.rank), action=Choose(row.rank - 1))
        is_mistake = row.rank == 1 and row.standing == "wrong"
        canvas.text(3, y, row.role, BOLD, colors.wrong if is_mistake else colors.accent)
        grid.cell(canvas, y, 1, str(row.rank), SMALL, colors.soft)
        grid.cell(canvas, y, 2, f"{row.score:.1f}".replace("-", "−"))
        form, outcome = self.lines[index]
        for i, line in enumerate(form):
            grid.cell(canvas, y + i * _LINE, 3, line, BOLD if row.role else BODY)
        x = grid.lefts[3 if self.is_stacked else 4] + PADDING / 2
        if self.is_stacked:
            y += len(form) * _LINE
            canvas.text(x, y, "⇒", BODY, colors.soft)
            x += _ARROW
        for i, line in enumerate(outcome):
            canvas.text(x, y + i * _LINE, line, BODY, colors.soft)
        if mark := _MARKS.get(row.standing):
            x = rect.right() - _STATUS / 2
            draw_marked(canvas, x, y, row.standing, SMALL, "boxed" if is_mistake else mark)


class GlossView(View[Gloss]):
    flows, natural_width = True, 480.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        """Words are kept with their note, and a phrase is kept whole if it fits on a line."""
        gloss, count = self.result, len(self.result.words)
        note_height = _NOTE + 3 if gloss.breaks or any(gloss.notes) else 0
        self.word_boxes: list[QRectF] = []
        self.notes: list[tuple[QRectF, list[str]]] = []
        x = top = bottom = 0.0
        for start, end in pairwise([*(gloss.breaks or range(count)), count]):
            widths = [fonts.width(word, BOLD) + 6 for word in gloss.words[start:end]]
            room = min(max(sum(widths), _NOTE_WIDTH), width) - 6
            lines = formula_lines(gloss.notes[start], room, SMALL_BOLD)
            note_width = max((fonts.width(line, SMALL_BOLD) + 8 for line in lines), default=0)
            group_width = max(sum(widths), note_width)
            if x and x + group_width > width:
                x, top = 0, bottom
            left = x
            for box_width in widths if gloss.breaks else [group_width]:
                if x > left and x + box_width > width:
                    x, top = 0, top + 22
                self.word_boxes.append(QRectF(x, top, box_width, 21))
                x += box_width
            self.notes.append((QRectF(left, top + 23, group_width, _NOTE), lines))
            bottom = max(bottom, top + 22 + note_height + _NOTE * len(lines[1:]))
            x = max(x, left + note_width) + (12 if gloss.breaks else 0)
        self.top, self.lines = bottom, formula_lines(gloss.line, width - 8)
        return QSizeF(width, self.top + 18 * len(self.lines))

    def paint(self, canvas: Canvas, step: int) -> None:
        gloss, colors = self.result, canvas.colors
        for i, (word, rect) in enumerate(zip(gloss.words, self.word_boxes, strict=True)):
            if is_marked := i in gloss.marked:
                canvas.box(rect.adjusted(-0.3, 0, 0.3, 0), colors.wash, radius=0)
                ends = (rect.left(), rect.bottom()), (rect.right(), rect.bottom())
                canvas.line(ends, colors.accent, 2)
            canvas.spot(rect, f"{word}\n{gloss.notes[i]}".strip(), ("word", i))
            mark: Mark = "unknown" if i in gloss.unknown else "plain"
            style = BOLD if is_marked else BODY
            draw_marked(canvas, rect.center().x(), rect.center().y(), word, style, mark)
        for rect, lines in self.notes:
            align: Align = "left" if gloss.breaks else "center"
            x = rect.left() + 3 if gloss.breaks else rect.center().x()
            for row, line in enumerate(lines):
                y = rect.center().y() + row * _NOTE
                canvas.text(x, y, line, SMALL_BOLD, colors.accent, align)
        for row, line in enumerate(self.lines):
            canvas.text(3, self.top + 9 + 18 * row, line)
