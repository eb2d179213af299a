"""The settings and options that all classifiers have."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.settings import CORPUS, INSPECT, Shown, TrainingSettings, file_meta

Task = Annotated[
    Literal["auto", "listops", "sst2", "sst5", "nli", "labels"],
    Meta(description="auto goes by the data; sst2 and sst5 are binary and five-way sentiment"),
    Shown(
        words={
            "auto": "As the data suggests",
            "listops": "ListOps",
            "sst2": "Binary sentiment",
            "sst5": "Five-way sentiment",
            "nli": "Inference",
            "labels": "The file's labels",
        },
        rare=True,
    ),
]
Longest = Annotated[
    int,
    Meta(ge=8, le=2000, description="Tokens in the longest generated expression, at the end"),
    Shown("Longest expression", unit="tokens", rare=True),
]
Dev = Annotated[
    str,
    Meta(description="Validation data; if empty, a part of the training data is held out"),
    Shown("Validation data", empty="held out", rare=True),
]
LabelNames = Annotated[
    str,
    Meta(
        description="What a file's labels mean, as in 1=negative,2=positive; 3= leaves out the 3s"
    ),
    Shown("Meaning of labels", empty="as in the file", rare=True, acts=(CORPUS,)),
]


@dataclass(frozen=True)
class TaskSettings:
    task: Task = "auto"
    dev: Dev = ""
    dev_size: Annotated[
        int,
        Meta(ge=1, le=100_000, description="Most validation examples"),
        Shown("Validate on", unit="examples", rare=True),
    ] = 1000
    phrases: Annotated[
        bool,
        Meta(description="Whether SST's labelled phrases are examples too"),
        Shown("Learn from SST's phrases too", rare=True),
    ] = True
    longest: Longest = 30
    exclude: Annotated[
        str,
        file_meta("A file of ListOps expressions that are never to be generated"),
        Shown("Expressions to exclude", empty="none", rare=True),
    ] = ""
    vocabulary: Annotated[
        int,
        Meta(ge=1, le=500_000, description="Most words to know"),
        Shown(unit="words", rare=True),
    ] = 20_000
    labels: LabelNames = ""


@dataclass(frozen=True)
class ClassifierSettings(TaskSettings, TrainingSettings):
    """The settings of a neural classifier extend these with its sizes."""


@dataclass(frozen=True)
class ListingOptions:
    max_length: Annotated[
        int,
        Meta(ge=0, le=100_000, description="Leave out longer inputs; 0 keeps all"),
        Shown("Longest input", unit="tokens", empty="no limit", acts=(CORPUS,)),
    ] = 0
    labels: LabelNames = ""


@dataclass(frozen=True)
class ClassifierOptions(ListingOptions):
    side: Annotated[
        Literal["hypothesis", "premise"],
        Meta(description="Which sentence of a pair to draw"),
        Shown("Sentence to draw", acts=(INSPECT,), when=lambda now: "|" in now.example),
    ] = "hypothesis"
