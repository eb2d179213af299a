"""The rewriting step at hand, and the definitions that meanings come from."""

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.grounding.results import FormulaList, Rewrite, Rewriting
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Choose
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL_BOLD
from groundtree.explorer.views.base import View
from groundtree.explorer.views.grounding.formulas import TextRun, formula_lines, wrap_formula

_SIGN = 26.0


class RewritingView(View[Rewriting]):
    flows, natural_width = True, 480.0

    def _pieces(self, rewrite: Rewrite) -> list[TextRun]:
        """The parts of the term before are 0 to 2, and the term after is part 3."""
        before = wrap_formula(rewrite.before, self.max_width)
        lines = before[-1].line + 1
        after = wrap_formula([rewrite.after], self.max_width)
        return before + [TextRun(piece.text, piece.x, piece.line + lines, 3) for piece in after]

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.max_width = width - _SIGN - 4
        rewrites = self.result.rewrites
        note = "The words have their meanings from the lexicon."
        self.note = fonts.wrap(note if rewrites else "Nothing is left to reduce.", width - 8)
        self.rules = [fonts.wrap(rewrite.rule, width - 8, SMALL_BOLD) for rewrite in rewrites]
        steps = zip(self.rules, map(self._pieces, rewrites), strict=True)
        lines = (len(rule) + pieces[-1].line + 1 for rule, pieces in steps)
        return QSizeF(width, 19 * max(len(self.note), 1, *lines))

    def paint(self, canvas: Canvas, step: int) -> None:
        colors = canvas.colors
        if not step:
            for row, words in enumerate(self.note):
                canvas.text(4, 9 + 19 * row, words, BODY, colors.soft)
            return
        for row, words in enumerate(rule := self.rules[step - 1]):
            canvas.text(4, 9 + 19 * row, words, SMALL_BOLD, colors.soft)
        pieces, top = self._pieces(self.result.rewrites[step - 1]), 9 + 19 * len(rule)
        for text, x, line, part in pieces:
            y = top + 19 * line
            if part == 1:
                canvas.box(QRectF(_SIGN + x, y - 9, fonts.width(text), 18), colors.wash, radius=3)
            canvas.text(_SIGN + x, y, text, BODY, colors.accent if part == 1 else colors.ink)
        result_line = next(piece.line for piece in pieces if piece.part == 3)
        canvas.text(4, top + 19 * result_line, "⇒", BODY, colors.soft)


class FormulaListView(View[FormulaList]):
    flows, natural_width = True, 340.0

    def layout(self, width: float, height: float | None) -> QSizeF:
        """A formula stands beside a short name, or wherever it fits on one line; else under it."""
        self.rows: list[tuple[QRectF, list[str], float, list[str]]] = []
        top = 0.0
        for name, formula in self.result.lines:
            left = max(fonts.width(name, BOLD) + 12, 0 if self.result.requests else 52)
            is_beside = left < width / 4 or left + fonts.width(formula) < width
            left = left if is_beside else 16
            names = fonts.wrap(name, width - 8, BOLD)
            lines = [""] * (0 if is_beside else len(names)) + formula_lines(formula, width - left)
            rect = QRectF(0, top, width, 18 * max(len(lines), 1) + 3)
            self.rows.append((rect, names, left, lines))
            top = self.rows[-1][0].bottom()
        return QSizeF(width, max(top, 21))

    def paint(self, canvas: Canvas, step: int) -> None:
        listing = self.result
        for i, (rect, names, left, lines) in enumerate(self.rows):
            if not rect.intersects(canvas.visible):
                continue
            name, link = listing.lines[i][0], (listing.headings, i)
            if i == listing.chosen:
                canvas.box(rect, canvas.colors.wash)
            if listing.requests:
                canvas.spot(rect, name, link, action=listing.requests[i])
            elif listing.chosen is not None:
                canvas.spot(rect, "Click to show this one", link, action=Choose(i))
            for row, line in enumerate(names):
                canvas.text(4, rect.top() + 10 + 18 * row, line, BOLD)
            for row, line in enumerate(lines):
                canvas.text(left, rect.top() + 10 + 18 * row, line)
