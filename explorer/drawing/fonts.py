"""Measure text in the font of the screen or of the figure being exported.

Fonts are unhinted, so that text measures the same on any device and at any zoom. All text passes
through here, so this is also where a figure's style rewrites it.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from groundtree import assets
from groundtree.engine.errors import InputError, quote
from groundtree.engine.results.style import printed_style, rewritten

FOLDER = Path(assets.__file__).parent / "fonts"
BUNDLED = {"sans": "Inter", "serif": "TeX Gyre Termes"}
FAMILIES = ("Inter", "Noto Sans Math")  # the screen's, and the fallbacks of any other


class Style(NamedTuple):
    size: int = 13  # in the units of a view, which are pixels at 100% zoom
    bold: bool = False
    italic: bool = False


BODY, BOLD = Style(), Style(bold=True)
SMALL, SMALL_BOLD = Style(11), Style(11, bold=True)  # nothing is smaller, or it would not print


class Label(str):
    """Text that the style has had its say on, or a line of it. `source` is the whole original."""

    source: str

    def __new__(cls, text: str, source: str) -> Self:
        label = super().__new__(cls, text)
        label.source = source
        return label

    @classmethod
    def of(cls, text: str) -> Label:
        return text if isinstance(text, Label) else cls(rewritten(text), text)


@cache
def _install() -> None:
    for path in sorted(FOLDER.glob("*.[ot]tf")):
        QFontDatabase.addApplicationFont(str(path))


def installed() -> list[str]:
    _install()
    return [name for name in QFontDatabase.families() if QFontDatabase.isScalable(name)]


@cache
def family_named(name: str) -> str:
    wanted = BUNDLED.get(name.lower(), name).lower()
    # Qt adds the foundry, as in "Inter [rsms]", where two fonts share a name.
    for known in (each.partition(" [")[0] for each in installed()):
        if known.lower() == wanted:
            return known
    raise InputError(f"no font is called {quote(name)}; choose serif, sans or an installed one")


def family() -> str:
    style = printed_style.get()
    return family_named(style.font) if style and style.font else FAMILIES[0]


@cache
def _font(name: str, style: Style) -> QFont:
    _install()
    made = QFont(list(dict.fromkeys([name, *FAMILIES])))
    made.setPixelSize(style.size)
    bold = QFont.Weight.DemiBold if name == FAMILIES[0] else QFont.Weight.Bold
    made.setWeight(bold if style.bold else QFont.Weight.Normal)
    made.setItalic(style.italic)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Alternate glyphs and ligatures stand for no character, which garbles text copied from a PDF.
    for feature in ("calt", "liga"):
        made.setFeature(QFont.Tag(feature), 0)
    return made


def font(style: Style = BODY) -> QFont:
    return _font(family(), style)


@cache
def _metrics(name: str, style: Style) -> QFontMetricsF:
    return QFontMetricsF(_font(name, style))


@cache
def _cap_share(name: str) -> float:
    return _metrics(name, Style(1000)).capHeight() / 1000  # Qt rounds it at a small size


def cap_height(style: Style) -> float:
    return _cap_share(family()) * style.size


@lru_cache(maxsize=20_000)
def _width(text: str, name: str, style: Style) -> float:
    return _metrics(name, style).horizontalAdvance(text)


def width(text: str, style: Style = BODY) -> float:
    if printed_style.get() is None:
        return _width(text, FAMILIES[0], style)
    return _width(str(Label.of(text)), family(), style)


def elide(text: str, room: float, style: Style = BODY, *, keep_end: bool = False) -> str:
    """Cut text short to fit. A view must lay itself out so that this never happens on paper."""
    if width(text, style) <= room + 0.5:
        return text
    label = Label.of(text)
    mode = Qt.TextElideMode.ElideLeft if keep_end else Qt.TextElideMode.ElideRight
    return Label(_metrics(family(), style).elidedText(str(label), mode, room), label.source)


def wrap(text: str, room: float, style: Style = BODY) -> list[str]:
    """Break text into lines: between words, else after a hyphen or the like, else anywhere."""
    label, name = Label.of(text), family()

    def fits(line: str) -> bool:
        return _width(line, name, style) <= room + 0.5

    lines: list[str] = []
    for word in re.findall(r"[\S\u00a0]+", label):
        parts = [word] if fits(word) else re.findall(r"[^-_/,]*[-_/,]|[^-_/,]+", word)
        space = " "
        for piece in (piece for part in parts for piece in ([part] if fits(part) else part)):
            if lines and fits(lines[-1] + space + piece):
                lines[-1] += space + piece
            else:
                lines.append(piece)
            space = ""
    return [Label(line, label.source) for line in lines]


def widest_word(text: str, style: Style = BODY) -> float:
    """Return the least room in which the text wraps with no word broken."""
    return max((_width(word, family(), style) for word in Label.of(text).split()), default=0)
