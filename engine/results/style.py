"""How a figure looks, as plain data. It is the same in a style file, a workspace and Python."""

import re
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs, to_builtins

from groundtree.engine.results.tree_style import TreeStyle

Color = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
Range = tuple[float, float]
Name = Annotated[str, Meta(min_length=1)]
Palette = Literal["color", "greyscale"]
Legend = Literal["below", "above", "right", "none"]


class PanelStyle(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """What can be set for one panel. A field that is left as it is follows the figure's."""

    labels: dict[Name, str] = {}  # a whole text, and what to write in its place
    height: str | None = None  # of a plot, such as "4cm"
    legend: Legend | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    tree: TreeStyle | None = None

    def __post_init__(self) -> None:
        for low, high in filter(None, (self.x_range, self.y_range)):
            if not -1e15 < low < high < 1e15 or high - low < 1e-9 * max(abs(high), 1e-6):
                raise ValueError("a range is two numbers, the lower one first")

    @property
    def named(self) -> list[str]:
        """Return the texts and nodes that should be in sight. An empty label removes its text."""
        labels = (text for text, label in self.labels.items() if label)
        return [*labels, *(self.tree.named if self.tree else ())]


class FigureStyle(PanelStyle, frozen=True, kw_only=True):
    font: str | None = None  # "serif", "sans" or an installed family; by default the venue's
    text_size: Annotated[float, Meta(ge=4, le=72)] | None = None  # in points, of ordinary text
    palette: Palette = "color"
    colors: dict[Name, Color] = {}  # by the name of a series or a model
    line_weight: Annotated[float, Meta(ge=0.2, le=5)] = 1  # a factor for every line
    titles: bool = True
    notes: bool = True
    names: dict[Name, str] = {}  # a word, such as a model's id, to replace inside any text
    panels: dict[Annotated[str, Meta(pattern="^[a-z]$")], PanelStyle] = {}  # by letter

    def for_panel(self, letter: str) -> FigureStyle:
        """Return the style with that panel's own choices laid over the figure's."""
        own = self.panels.get(letter, PanelStyle())
        given = {name: value for name, value in structs.asdict(own).items() if value is not None}
        if self.tree and own.tree:
            given["tree"] = structs.replace(self.tree, **to_builtins(own.tree))
        return structs.replace(self, **given | {"labels": self.labels | own.labels})

    def unmatched(self, drawn: Mapping[str, set[str]]) -> list[str]:
        """Return what this names that is not among the parts drawn, which are given by panel."""
        everywhere = set[str]().union(*drawn.values())
        missing = [name for name in self.named if name not in everywhere]
        missing += (
            word
            for word in (*self.names, *self.colors)
            if not any(word in name for name in everywhere)
        )
        for letter, panel in self.panels.items():
            if letter not in drawn:
                missing.append(f"panel ({letter})")
            missing += (name for name in panel.named if name not in drawn.get(letter, [name]))
        return missing

    def rewritten(self, text: str) -> str:
        if text in self.labels:
            return self.labels[text]
        if not self.names:
            return text
        # A hyphen joins the parts of a name, so "rnng" leaves "rnng-disc" alone.
        names = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        return re.sub(rf"(?<![\w-])({names})(?![\w-])", lambda name: self.names[name[0]], text)


# The style of the panel that is being exported, or None on screen. Every view and every text
# format obeys it, a plug-in's too, without having to pass it on.
printed_style = ContextVar[FigureStyle | None]("printed_style", default=None)


def rewritten(text: str) -> str:
    return style.rewritten(text) if (style := printed_style.get()) else text


def tree_style() -> TreeStyle:
    return (style.tree if (style := printed_style.get()) else None) or TreeStyle()
