"""Draw a derivation's actions, each after its state: whole on paper, and as fits on screen."""

import math
from functools import cached_property

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.results import Derivation, show_number
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Link, Seek
from groundtree.explorer.drawing.fonts import BODY, BOLD, SMALL, Style
from groundtree.explorer.drawing.grid import PADDING, ROW, Grid
from groundtree.explorer.drawing.parts import leading, within_column
from groundtree.explorer.drawing.trees import link_of
from groundtree.explorer.views.base import View

_NUMBER, _PROBABILITY, _WIDEST_ACTION, _WIDEST_STATE = 42.0, 58.0, 190.0, 760.0
_ROOM_FOR_STACK, _ROOM_FOR_BUFFER = 130.0, 280.0
_BOTH = "stack, then buffer (in italics)"  # in one column, where two would be ribbons
_AROUND = 5.0  # the text of a row on paper

Lines = list[tuple[str, Style]]


class DerivationView(View[Derivation]):
    flows = True

    def __init__(self, result: Derivation) -> None:
        super().__init__(result)
        self.links = [link_of(result.state.tree, visit) for visit in result.state.tree.walk()]
        widest = max(fonts.width(action, BOLD) for action in result.actions)
        self.actions_width = min(widest + PADDING, _WIDEST_ACTION)
        self.fixed_width = _NUMBER + self.actions_width + _PROBABILITY
        self.buffer_width = fonts.width(result.state.buffer_text(0)) + 2 * PADDING
        self.caption = "* Moves made by the user" if result.forced else ""
        self.least_width = within_column(400)

    @cached_property
    def natural_width(self) -> float:  # type: ignore[override]
        widest = 0.0
        for step in range(self.result.steps):
            widest = max(widest, fonts.width(self.result.state.stack_text(step)) + 2 * PADDING)
            if widest > _WIDEST_STATE:
                break
        state = min(widest + self.buffer_width, _WIDEST_STATE)
        return self.fixed_width + max(state, _ROOM_FOR_BUFFER)

    def layout(self, width: float, height: float | None) -> QSizeF:
        rows: int | list[float] = self.result.steps
        self.whole: list[list[Lines]] = []  # the cells of each row, on paper
        if height:
            columns = self._columns_on_screen(width)
        else:
            self.style = BODY if width >= self.natural_width else SMALL
            columns = self._columns_on_paper(width)
            self.whole = [
                [self._wrapped(name, index, room - PADDING) for name, room in columns.items()]
                for index in range(self.result.steps)
            ]
            rows = [_AROUND + leading(self.style) * max(map(len, row)) for row in self.whole]
        numeric = [name in ("#", "p") for name in columns]
        self.grid = Grid(list(columns), list(columns.values()), numeric, rows)
        return self.grid.size

    def _columns_on_screen(self, width: float) -> dict[str, float]:
        spare = width - self.fixed_width
        columns = {"#": _NUMBER}
        if spare >= _ROOM_FOR_BUFFER:
            buffer = min(self.buffer_width, 0.42 * spare)
            columns |= {"stack": spare - buffer, "buffer": buffer}
        elif spare >= _ROOM_FOR_STACK:
            columns["stack"] = spare
        action = width - sum(columns.values()) - _PROBABILITY
        return columns | {"action": action, "p": _PROBABILITY}

    def _columns_on_paper(self, width: float) -> dict[str, float]:
        def needed(name: str) -> float:
            style = self.style._replace(bold=name == "action")
            cells = (name, *(self._cell(name, index) for index in range(self.result.steps)))
            return max(fonts.width(cell, style) for cell in cells) + PADDING + 1

        number, action, probability = needed("#"), min(needed("action"), width / 3), needed("p")
        spare = width - number - action - probability
        buffer = min(needed("buffer"), 0.42 * spare)
        is_wide = spare >= _ROOM_FOR_BUFFER or needed("stack") + needed("buffer") < 2 * spare
        state = {"stack": spare - buffer, "buffer": buffer} if is_wide else {_BOTH: spare}
        return {"#": number, **state, "action": action, "p": probability}

    def _wrapped(self, column: str, index: int, room: float) -> Lines:
        style, parts = self.style, {column: self.style}
        if column == _BOTH:
            parts = {"stack": style, "buffer": style._replace(italic=True)}
        return [
            (line, own)
            for name, own in parts.items()
            # Any action may be the present one, which is bold.
            for line in fonts.wrap(
                self._cell(name, index), room, own._replace(bold=name == "action")
            )
        ]

    def paint(self, canvas: Canvas, step: int) -> None:
        result, grid, colors = self.result, self.grid, canvas.colors
        for index in grid.visible_rows(canvas):
            if index >= step and canvas.printing:  # a slide should not give away the next move
                break
            rect, is_forced = grid.row(index), index < result.forced
            is_current = index == step - 1 and not (canvas.printing and step == result.steps)
            if is_current:
                canvas.box(rect, colors.wash)
            canvas.spot(rect, link=self.links[index], action=Seek(index + 1))
            color = colors.faint if index >= step else colors.user if is_forced else colors.ink
            for column, name in enumerate(grid.headings):
                shade = colors.faint if name == "#" and not is_forced else color
                if self.whole:
                    lines = self.whole[index][column]
                    y = rect.top() + (_AROUND + leading(self.style)) / 2
                else:
                    lines, y = [(self._cell(name, index), BODY)], rect.center().y()
                for text, style in lines:
                    own = style._replace(bold=is_current and name == "action")
                    grid.cell(canvas, y, column, text, own, shade, keep_end=name == "stack")
                    y += leading(style)
        grid.paint_heading(canvas)

    def _cell(self, column: str, index: int) -> str:
        match column:
            case "#":
                return f"*{index + 1}" if index < self.result.forced else str(index + 1)
            case "stack":
                return self.result.state.stack_text(index, is_brief=not printed_style.get())
            case "buffer":
                return self.result.state.buffer_text(index)
            case "action":
                return self.result.actions[index]
        return show_number(self.result.probability(index))

    def focus(self, step: int) -> QRectF:
        return self.grid.row(0).translated(0, (step - 1) * ROW).adjusted(0, -2 * ROW, 0, ROW)

    @cached_property
    def _explanations(self) -> dict[Link, list[str]]:
        result, lines = self.result, dict[Link, list[str]]()
        for index, link in enumerate(self.links):
            line = f"Step {index + 1}: {result.narrate(index + 1)}"
            if (word := result.word_log_probs[index]) is not None:
                action = show_number(math.exp(result.action_log_probs[index]))
                line += f" ({action} for GEN × {show_number(math.exp(word))} for the word)"
            lines.setdefault(link, []).append(line)
        return lines

    def explain(self, link: Link) -> str:
        return "\n".join(self._explanations.get(link, ()))
