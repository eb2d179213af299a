"""Draw a story's sentences and models as the views of the Beliefs lab show them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from groundtree.engine.labs.beliefs.results import StoryText
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import DOTTED, Canvas
from groundtree.explorer.drawing.fonts import Label, Style
from groundtree.explorer.drawing.series import series_numbers

LEADING = 14.0  # between the lines of one sentence or label


class ModelColors:
    """The colour of each model in a view, which is the one that it has in every chart."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.numbers = series_numbers(self.names)
        self.series = dict(zip(self.names, self.numbers, strict=True))

    def of(self, canvas: Canvas, index: int) -> str:
        return canvas.colors.category(self.numbers[index])


def draw_sentence(
    canvas: Canvas,
    left: float,
    y: float,
    lines: Sequence[str],
    story: StoryText,
    style: Style,
    color: str = "",
) -> None:
    """Draw lines from `y` down, with the words that the model does not know in dotted italics."""
    for line in map(Label.of, lines):
        x, pieces = left, re.split(r"(\w+(?:['’-]\w+)*)", line)
        for is_unknown, run in groupby(pieces, lambda piece: piece.lower() in story.unknown):
            text = Label("".join(run), line.source)
            font = Style(style.size, italic=True) if is_unknown else style
            canvas.text(x, y, text, font, color)
            start, x, below = x, x + fonts.width(text, font), y + style.size / 2 + 2
            if is_unknown:
                canvas.line([(start, below), (x, below)], canvas.colors.soft, 1.2, DOTTED)
        y += LEADING


def widest(texts: Iterable[str], style: Style) -> float:
    return max((fonts.width(text, style) for text in texts), default=0)


def widest_word(texts: Iterable[str], style: Style) -> float:
    return max((fonts.widest_word(text, style) for text in texts), default=0)
