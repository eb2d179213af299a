"""Define what to export, as plain data."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

from msgspec import structs

from groundtree.engine.errors import InputError, quote
from groundtree.engine.results import Result
from groundtree.engine.results.style import FigureStyle, PanelStyle
from groundtree.engine.workspaces.style_file import StyleSource, style_from
from groundtree.engine.workspaces.workspace import Composition

POINTS_IN = {"pt": 1.0, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0}


class Venue(NamedTuple):
    width: str
    font: str
    text_size: float = 9


VENUES = {
    "column": Venue("7.7cm", "serif"),  # this and the next are the ACL's
    "page": Venue("16cm", "serif"),
    "slide": Venue("25.4cm", "sans", 18),
    "cogsci": Venue("3.375in", "serif"),
    "icml": Venue("3.25in", "serif"),
    "nature": Venue("89mm", "sans"),
    "neurips": Venue("5.5in", "serif"),
}


def points_in(length: str, what: str, least_inches: float = 0.5, names: str = "") -> float:
    match = re.fullmatch(r"(\d+(?:\.\d*)?) *(pt|mm|cm|in)", length.strip().lower())
    if not match or not 72 * least_inches <= float(match[1]) * POINTS_IN[match[2]] <= 7200:
        raise InputError(
            f"the {what} cannot be {quote(length)}: choose {names}"
            f"a length from {least_inches:g}in to 100in, such as 8.5cm"
        )
    return float(match[1]) * POINTS_IN[match[2]]


def check_heights(style: FigureStyle) -> None:
    for own in (style, *style.panels.values()):
        if own.height:
            points_in(own.height, "height")


def with_panels(style: FigureStyle, panels: Iterable[PanelStyle]) -> FigureStyle:
    lettered = zip(ascii_lowercase, panels, strict=False)
    return structs.replace(style, panels={at: own for at, own in lettered if own != PanelStyle()})


@dataclass(frozen=True)
class Placement:
    """A placement gives the title, step and position of one panel in a composed figure."""

    title: str
    step: int | None = None
    beside: bool = False  # the panel before it, if their text stays large enough


@dataclass(frozen=True)
class Figure:
    panels: Mapping[str, Result]  # by title, from top to bottom
    step: int | None = None  # the position on the timeline; its end if not given
    each_step: bool = False  # a PDF page for every position
    filmstrip: int = 0  # this many evenly spaced positions, side by side
    width: str = "auto"  # "auto", one of VENUES, or a length such as "8.5cm"
    dpi: int = 300  # of a PNG
    outline: bool = False  # text as shapes, for programs that ignore embedded fonts
    placements: tuple[Placement, ...] = ()  # for each panel, if they are composed
    least_text: float = 0  # in points; a figure with smaller text is refused
    inputs: tuple[str, ...] = ()  # texts that may name the files it was made from, to spare them
    style: StyleSource = field(default_factory=FigureStyle)  # or its file, or a dictionary

    @staticmethod
    def composed(composition: Composition, results: Mapping[str, Result]) -> Figure:
        """Return a figure of the panels that have results, which are keyed by their letters."""
        panels = {at: panel for at, panel in composition.lettered.items() if at in results}
        placements = tuple(Placement(p.title, p.step, p.beside) for p in panels.values())
        inputs = tuple(text for panel in composition.panels for text in panel.inputs)
        width, least = composition.width, composition.least_text
        ordered = {letter: results[letter] for letter in panels}
        style = with_panels(composition.style, (panel.style for panel in panels.values()))
        return Figure(
            ordered,
            width=width,
            placements=placements,
            least_text=least,
            inputs=inputs,
            style=style,
        )

    def __post_init__(self) -> None:
        object.__setattr__(self, "style", style := style_from(self.style))
        check_heights(style)
        if not self.panels:
            raise InputError("choose at least one panel")
        if self.step is not None and not 0 <= self.step <= self.steps:
            raise InputError(
                f"there is no step {self.step}: the timeline runs from 0 to {self.steps}"
                if self.steps
                else "this view has no steps"
            )
        if (self.step is not None) + self.each_step + bool(self.filmstrip) > 1:
            raise InputError("choose one of a step, each step and a filmstrip")
        if (self.each_step or self.filmstrip) and not self.steps:
            raise InputError("this view has no steps")
        if not 0 <= self.filmstrip <= 100:
            raise InputError("a filmstrip has between 1 and 100 frames")
        if not 0 <= self.least_text <= 30:
            raise InputError("the smallest text must be between 0 and 30 points")
        if not 30 <= self.dpi <= 2400:
            raise InputError("dpi must be between 30 and 2400")

    @property
    def steps(self) -> int:
        return max(result.steps for result in self.panels.values())

    @property
    def letters(self) -> list[str]:
        """Return the names of the panels in a style. After z come aa, bb and so on."""
        return [ascii_lowercase[n % 26] * (1 + n // 26) for n in range(len(self.panels))]

    @property
    def venue(self) -> Venue:
        return VENUES.get(self.width.strip().lower(), Venue(self.width, "sans"))

    @property
    def whole_style(self) -> FigureStyle:
        """Return the style, with the venue's font unless it names one."""
        assert isinstance(self.style, FigureStyle)
        return structs.replace(self.style, font=self.style.font or self.venue.font)

    @property
    def text_size(self) -> float:
        return self.whole_style.text_size or self.venue.text_size

    @property
    def points(self) -> float | None:
        """Return the width, unless it is left to the content."""
        if self.width.strip().lower() == "auto":
            return None
        return points_in(self.venue.width, "width", 1, f"auto, {', '.join(VENUES)}, or ")
