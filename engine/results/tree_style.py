"""How a figure draws its trees, as plain data.

A phrase is named by its label and its first and last words, counted from 1 in the whole sentence:
"NP 1-2". A word is "saw 3", and its tag "VBD 3". A second node of the same name is "NP 1-2 #2".
"""

import re
from itertools import chain
from typing import Literal, get_args

from msgspec import Struct

from groundtree.engine.errors import quote

Layout = Literal["auto", "aligned", "straight", "sideways"]

_NAME = re.compile(
    r"(.+ )?(?P<first>[1-9][0-9]{0,8})(-(?P<last>[1-9][0-9]{0,8}))?( #[1-9][0-9]*)?", re.DOTALL
)


def is_phrase(name: str) -> bool:
    """Return whether this names a phrase, and not a word or a tag."""
    return bool((parts := _NAME.fullmatch(name)) and parts["last"])


class TreeStyle(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A name that a tree does not have is ignored."""

    layout: Layout = "auto"  # the first of the others that fits
    tags: bool = True
    heads: bool = True  # heavy branches, where a model has attention
    root: str = ""  # the phrase to crop to
    highlight: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()  # the branch above each of these nodes is highlighted
    collapse: tuple[str, ...] = ()  # phrases to draw as triangles
    arrows: tuple[tuple[str, str], ...] = ()  # from one node to another

    def __post_init__(self) -> None:
        if self.layout not in get_args(Layout):
            raise ValueError(f"a tree's layout is one of {', '.join(get_args(Layout))}")
        for arrow in self.arrows:
            if isinstance(arrow, str) or len(arrow) != 2 or arrow[0] == arrow[1]:
                raise ValueError('an arrow joins two nodes, as in ["NP 4-4", "what 1"]')
        for name in self.named:
            parts = _NAME.fullmatch(name)
            if not parts or int(parts["first"]) > int(parts["last"] or parts["first"]):
                raise ValueError(
                    f"{quote(name)} is not a node's name; write a phrase as 'NP 1-2', with its "
                    "first and last words counted from 1, and a word as 'saw 3'"
                )
        for name in filter(None, (self.root, *self.collapse)):
            if not is_phrase(name):
                raise ValueError(
                    f"{quote(name)} is a word, and only a phrase such as 'NP 1-2' can be "
                    "collapsed or be the root"
                )

    @property
    def named(self) -> list[str]:
        """Return the nodes that this names, as `Canvas.part` is given them."""
        root = [self.root] if self.root else []
        names = chain(root, self.highlight, self.branches, self.collapse, *self.arrows)
        return list(dict.fromkeys(names))
