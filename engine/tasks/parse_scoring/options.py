"""Define the options for scoring trees."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.settings import CORPUS, Shown

MaxLength = Annotated[
    int,
    Meta(ge=0, le=20_000, description="Leave out sentences with more words; 0 keeps all"),
    Shown("Longest sentence", unit="words", empty="no limit", acts=(CORPUS,)),
]
SkipBroken = Annotated[
    bool,
    Meta(description="Leave out files that hold a broken tree, naming each of them"),
    Shown("Skip files with broken trees", rare=True, acts=(CORPUS,)),
]


@dataclass(frozen=True)
class ScoringOptions:
    protocol: Annotated[
        Literal["evalb", "induction", "latent-tree"],
        Meta(description="How brackets are scored"),
        Shown(
            "Scoring",
            words={
                "evalb": "Labelled (EVALB)",
                "induction": "Grammar induction",
                "latent-tree": "Latent trees",
            },
            acts=(CORPUS, "gold", "versus"),
        ),
    ] = "evalb"
    max_length: MaxLength = 0
    skip_broken: SkipBroken = False


@dataclass(frozen=True)
class FileScoringOptions(ScoringOptions):
    count_root: Annotated[
        bool,
        Meta(description="Score ROOT and unlabelled outer brackets too, as EVALB does"),
        Shown("Count the root bracket", rare=True),
    ] = False
