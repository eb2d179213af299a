"""Draw a column for each person: where they believe things are, and what is in their memory."""

from itertools import accumulate, compress

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.beliefs.results import Beliefs
from groundtree.engine.results.requests import Request
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Link, Seek, centred
from groundtree.explorer.drawing.fonts import BOLD, SMALL, SMALL_BOLD, Style
from groundtree.explorer.drawing.key import Entry
from groundtree.explorer.views.base import View
from groundtree.explorer.views.beliefs.belief_table import ROW, BeliefTable, draw_names
from groundtree.explorer.views.beliefs.stories import (
    LEADING,
    ModelColors,
    draw_sentence,
    widest,
    widest_word,
)

_NUMBER, _DELETE = 22.0, 16.0
_TEXT, _OBSERVER = Style(12), "Observer"
_LEAST_TEXT, _MOST_TEXT, _WIDEST_COLUMN = 150.0, 380.0, 120.0


class BeliefsView(View[Beliefs]):
    """The memories stand under the beliefs if there is room, and else close up, on their own."""

    flows = True

    def __init__(self, result: Beliefs) -> None:
        super().__init__(result)
        self.colors = ModelColors(model.model for model in result.models)
        self.table = table = BeliefTable(result, self.colors, self._ask)
        self.owners, sentences = (*result.people, _OBSERVER), result.story.sentences
        first, *others = result.models
        self.title = "Memory" if others else f"Memory: {first.memory}"
        self.longest_name = widest(self.owners, SMALL_BOLD)
        self.column = max(table.column, self.longest_name + 6)
        self.ring = 5.8 if others else 7.0  # its radius
        self.rings = (2 * self.ring + 1) * len(result.models) + 6
        word = min(widest_word(sentences, _TEXT), _LEAST_TEXT) + _NUMBER + _DELETE
        self.least_left = max(_LEAST_TEXT, word, table.label_width)
        self.wanted_left = max(
            min(widest(sentences, _TEXT) + _NUMBER + _DELETE, _MOST_TEXT), self.least_left
        )
        count = len(self.owners)
        self.least_width = max(word + self.rings * count, table.label_width + table.column)
        self.natural_width = self.wanted_left + self.column * count
        self.caption = "Ring: saw it, by the record. Dot: the model holds it."
        if result.story.unread:
            self.caption += " The record cannot read those marked ?"
        self.key = [Entry("false belief", "filled"), Entry("not as the record", "dashed")]
        if result.story.unknown:
            self.key = [*self.key, Entry("unknown word", "unknown")]

    @property
    def series(self) -> dict[str, int]:
        return self.colors.series

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width = width = max(width, self.least_width)
        count = len(self.owners)
        is_aligned = width >= self.least_left + self.column * count
        least = self.column if is_aligned else self.rings
        most = max(least, _WIDEST_COLUMN) if is_aligned else least + 12
        self.pitch = min(max((width - self.wanted_left) / count, least), most)
        self.left = width - self.pitch * count
        self.memory_top = self.table.layout(
            width, self.left if is_aligned else self.table.label_width
        )
        self.is_turned = self.pitch < self.longest_name + 4
        self.titles = fonts.wrap(self.title, self.left - 8, SMALL_BOLD)
        heading = ROW + LEADING * (len(self.titles) - 1)
        heading = max(heading, self.longest_name + 8 if self.is_turned else 0)
        self.story_top = self.memory_top + heading
        story = self.result.story
        room = self.left - _NUMBER - (_DELETE if height or story.unread else 4)
        self.lines = [fonts.wrap(sentence, room, _TEXT) for sentence in story.sentences]
        heights = (ROW + LEADING * len(lines[1:]) for lines in self.lines)
        self.tops = list(accumulate(heights, initial=self.story_top))
        # The beliefs stay in sight while the story scrolls, if that leaves room for the story.
        self.is_pinned = height is not None and self.story_top + 3 * ROW < height
        return QSizeF(width, self.tops[-1] + 2)

    def _row(self, index: int) -> QRectF:
        return QRectF(0, self.tops[index], self.width, self.tops[index + 1] - self.tops[index])

    def _x(self, column: int) -> float:
        return self.left + (column + 0.5) * self.pitch

    def focus(self, step: int) -> QRectF | None:
        if not (self.is_pinned and self.result.steps):
            return None
        row = self._row(max(step - 1, 0))  # with room above it for the pinned beliefs
        return QRectF(0, row.top() - self.story_top, 1, self.story_top + row.height())

    def explain(self, link: Link) -> str:
        beliefs = self.result
        match link:
            case ("sentence", int(index)) if index < beliefs.steps:
                witnesses = ", ".join(compress(beliefs.people, beliefs.witnessed[index]))
                text = f"Seen, by the record, by {witnesses or 'nobody'}"
                if index in beliefs.story.unread:
                    text += "\nThe record cannot read this sentence."
                return text
        return ""

    def _ask(self, question: str, without: int | None = None) -> Request:
        kept = (text for i, text in enumerate(self.result.story.sentences) if i != without)
        return Request("", "\n".join([*kept, question]))

    def paint(self, canvas: Canvas, step: int) -> None:
        for index in range(self.result.steps):
            if self._row(index).intersects(canvas.visible):
                self._paint_sentence(canvas, index, step)
        top = max(canvas.visible.top(), 0) if self.is_pinned else 0
        if top:
            covered = QRectF(0, top - 1, self.width, self.story_top + 1)
            canvas.box(covered, canvas.colors.paper, radius=0)
            canvas.spot(covered)
        self.table.paint(canvas, top, step)
        self._paint_heading(canvas, top + self.story_top)

    def _paint_heading(self, canvas: Canvas, bottom: float) -> None:
        y = bottom - ROW / 2
        kinds = [f"Memory of {model.model}: {model.memory}" for model in self.result.models]
        canvas.spot(QRectF(0, bottom - ROW, self.left, ROW), "\n".join(kinds))
        for row, line in enumerate(reversed(self.titles)):
            canvas.text(4, y - row * LEADING, line, SMALL_BOLD, canvas.colors.soft)
        if self.is_turned:
            for column, name in enumerate(self.owners):
                x, length = self._x(column), self.longest_name
                rect = centred(x, bottom - 4 - length / 2, self.pitch, length + 4)
                canvas.spot(rect, link=("person", name))
                canvas.text_upwards(x, bottom - 4, name, SMALL_BOLD, align="left")
        else:
            draw_names(canvas, self.owners, self.left, self.pitch, y)
        canvas.line([(0, bottom), (self.width, bottom)], canvas.colors.rule)

    def _paint_sentence(self, canvas: Canvas, index: int, step: int) -> None:
        beliefs, colors, rect = self.result, canvas.colors, self._row(index)
        sentence, y = beliefs.story.sentences[index], rect.top() + ROW / 2
        if index == step - 1 and (step < beliefs.steps or not canvas.printing):
            canvas.box(rect, colors.wash)
        is_lit = canvas.spot(rect, sentence, ("sentence", index), action=Seek(index + 1))
        canvas.text(_NUMBER - 6, y, str(index + 1), SMALL, colors.faint, "right")
        is_unread = index in beliefs.story.unread
        color = colors.ink if index < step else colors.faint
        draw_sentence(canvas, _NUMBER, y, self.lines[index], beliefs.story, _TEXT, color)
        cross = centred(self.left - _DELETE / 2, y, _DELETE, ROW)
        if not canvas.printing and beliefs.steps > 1:
            delete = self._ask(beliefs.story.question, without=index)
            canvas.spot(cross, "Click to delete this sentence", ("sentence", index), action=delete)
        if is_lit and beliefs.steps > 1:
            canvas.text(cross.center().x(), y, "×", BOLD, colors.wrong, "center")
        elif is_unread:
            canvas.text(cross.center().x(), y, "?", SMALL_BOLD, colors.missing, "center")
        for column in range(len(self.owners) if index < step else 0):
            for nth in range(len(beliefs.models)):
                self._paint_memory(canvas, index, column, nth)

    def _paint_memory(self, canvas: Canvas, index: int, column: int, nth: int) -> None:
        beliefs, model = self.result, self.result.models[nth]
        x = self._x(column) + (nth - (len(beliefs.models) - 1) / 2) * (2 * self.ring + 1)
        y, held = self.tops[index] + ROW / 2, float(model.held[index, column])
        ring, is_person = centred(x, y, 2 * self.ring, 2 * self.ring), column < len(beliefs.people)
        owner = beliefs.people[column] if is_person else "the observer"
        tip = f"{beliefs.story.sentences[index]}\nIn the memory of {owner}: {held:.2f}"
        tip += f" ({model.model}, {model.memory})"
        canvas.spot(ring, tip, (model.model, index, owner), [("sentence", index)], Seek(index + 1))
        if is_person and beliefs.witnessed[index, column]:
            canvas.box(ring, edge=canvas.colors.soft, radius=self.ring)
        if held > 0.02:
            canvas.dot((x, y), 0.69 * self.ring * held**0.5, self.colors.of(canvas, nth))
