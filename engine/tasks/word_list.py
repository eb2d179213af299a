"""A vocabulary as a table, to show beside a refusal."""

from collections.abc import Iterable
from itertools import batched

from groundtree.engine.results import Column, Table

_ACROSS = 3


def word_list(words: Iterable[str], caption: str) -> Table:
    """Return the words in alphabetical order, a few on each line."""
    rows = tuple((", ".join(line),) for line in batched(sorted(words), _ACROSS, strict=False))
    return Table((Column("words"),), rows, caption)
