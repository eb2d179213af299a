"""These settings say how stories are generated, and how the models train on them."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from groundtree.engine.settings import (
    CORPUS,
    RARE,
    LearningRate,
    Precision,
    Shown,
    Steps,
    TrainingSettings,
    WeightDecay,
)

GENERATED = "false-belief"
MAX_PEOPLE, MAX_THINGS = 20, 20

Plot = Literal["mixed", "free", "lecture", "belief-action", "action-belief", "action-belief-action"]
PlotSetting = Annotated[
    Plot,
    Meta(description="Generated stories: lecture is its three templates"),
    Shown(
        "Plot of generated stories",
        words={
            "lecture": "The lecture's three",
            "belief-action": "Belief → action",
            "action-belief": "Action → belief",
            "action-belief-action": "Action → belief → action",
        },
        acts=(CORPUS,),
    ),
]
StoryCount = Annotated[
    int,
    Meta(ge=1, le=200_000, description="Generated stories: how many"),
    Shown("Stories to generate", acts=(CORPUS,)),
]
Size = Annotated[
    int, Meta(ge=4, le=512, description="Size of word and memory vectors"), Shown("Vector size")
]
NovelShare = Annotated[
    float,
    Meta(ge=0, le=1, description="Generated stories: share of made-up nouns"),
    Shown("Share of made-up nouns", rare=True, acts=(CORPUS,)),
]


@dataclass(frozen=True)
class StoryOptions:
    stories: StoryCount = 2000
    plot: PlotSetting = "mixed"
    characters: Annotated[
        int,
        Meta(ge=2, le=12, description="Generated stories: people (in training, at most)"),
        Shown("People in each", acts=(CORPUS,)),
    ] = 3
    rooms: Annotated[
        int,
        Meta(ge=1, le=8, description="Generated stories: most rooms"),
        Shown("Most rooms", rare=True, acts=(CORPUS,)),
    ] = 3
    objects: Annotated[
        int,
        Meta(ge=1, le=8, description="Generated stories: most objects"),
        Shown("Most objects", rare=True, acts=(CORPUS,)),
    ] = 2
    events: Annotated[
        int,
        Meta(ge=2, le=200, description="Generated stories: most events after the opening"),
        Shown("Most events", rare=True, acts=(CORPUS,)),
    ] = 10
    distractors: Annotated[
        float,
        Meta(ge=0, le=1, description="Generated stories: chance of one after a sentence"),
        Shown("Chance of a distractor", rare=True, acts=(CORPUS,)),
    ] = 0.1
    novel_words: NovelShare = 0.0
    wording: Annotated[
        Literal["varied", "plain"],
        Meta(description="Generated stories: plain has the lecture's phrasing and few words"),
        Shown(rare=True, acts=(CORPUS,)),
    ] = "varied"


@dataclass(frozen=True)
class StorySettings(StoryOptions, TrainingSettings):
    stories: StoryCount = 8000
    precision: Precision = "fp32"
    dev: Annotated[
        str,
        Meta(description="Validation stories; if empty, a tenth of the data is held out"),
        Shown("Validation stories", empty="held out", rare=True),
    ] = ""


@dataclass(frozen=True)
class MemorySettings(StorySettings):
    """The defaults are the paper's, for a thousand bAbI examples, where restarts matter most."""

    # With as many stories as one likes, a single wider network learns more and sooner.
    ON_DEFAULT_DATA: ClassVar[dict[str, float]] = {
        "steps": 7000,
        "stories": 30_000,
        "size": 64,
        "restarts": 1,
        "learning_rate": 0.005,
        "linear_start": 0.03,
        "time_noise": 0.1,
    }
    BRIEF: ClassVar[dict[str, int]] = {"stories": 8000}

    steps: Steps = 3200
    learning_rate: LearningRate = 0.008
    weight_decay: WeightDecay = 0.1
    size: Size = 20
    hops: Annotated[int, Meta(ge=1, le=8, description="Times that the memory is read")] = 3
    ages: Annotated[
        int,
        Meta(ge=1, le=600, description="Time vectors; still older sentences share the last"),
        Shown("Time vectors", rare=True),
    ] = 50
    position_encoding: Annotated[
        bool, Meta(description="Weight words by their position; otherwise, a bag of words"), RARE
    ] = True
    linear_start: Annotated[
        float,
        Meta(ge=0, le=0.9, description="Share of training without the attention's softmax"),
        Shown("Share with linear start", rare=True),
    ] = 0.35
    time_noise: Annotated[
        float, Meta(ge=0, le=1, description="Chance of an empty memory after a sentence"), RARE
    ] = 0.2
    restarts: Annotated[
        int, Meta(ge=1, le=32, description="Networks trained at once; validation picks one")
    ] = 10


@dataclass(frozen=True)
class TrackerSettings(StorySettings):
    steps: Steps = 2000
    learning_rate: LearningRate = 0.008
    weight_decay: WeightDecay = 0.01
    novel_words: NovelShare = 0.15
    size: Size = 32
    half_open: Annotated[
        float,
        Meta(ge=0, le=0.9, description="Share of training before the gates start to learn"),
        Shown("Share before gates learn", rare=True),
    ] = 0.1
