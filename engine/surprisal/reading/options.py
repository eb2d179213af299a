"""The options for a table of reading times."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from groundtree.engine.settings import CORPUS, Shown

_OF_TIMES = CORPUS, "text", "fit", "gain"


@dataclass(frozen=True)
class ReadingOptions:
    spillover: Annotated[
        int,
        Meta(ge=0, le=5, description="Earlier words whose measures also predict a reading time"),
        Shown("Spillover", unit="words", empty="none", rare=True, acts=_OF_TIMES),
    ] = 2
    folds: Annotated[
        int,
        Meta(ge=2, le=100, description="Parts into which reading times are split, to test on each"),
        Shown("Folds of reading times", rare=True, acts=_OF_TIMES),
    ] = 10
    min_rt: Annotated[
        int,
        Meta(ge=0, le=10**6, description="Shorter reading times, in ms, are left out of the fit"),
        Shown("Shortest reading time", unit="ms", empty="no limit", rare=True, acts=_OF_TIMES),
    ] = 0
    max_rt: Annotated[
        int,
        Meta(ge=0, le=10**6, description="Longer reading times, in ms, are left out; 0 keeps all"),
        Shown("Longest reading time", unit="ms", empty="no limit", rare=True, acts=_OF_TIMES),
    ] = 0
    excerpt: Annotated[
        str,
        Meta(description="The words whose times are drawn: an item, or some of it, as in 3:40-65"),
        Shown("Excerpt", empty="the first words", rare=True, acts=(CORPUS, "text")),
    ] = ""
