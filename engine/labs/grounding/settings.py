"""The training settings and the options of the lab's models."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from groundtree.engine.settings import (
    CORPUS,
    INSPECT,
    RARE,
    BatchSize,
    LearningRate,
    Shown,
    Steps,
    TrainingSettings,
    WeightDecay,
    file_meta,
)

# Generated data sets.
ENGLISH, POD_BAY, PROBES, SCENES, PAINTS = "english", "pod-bay", "probes", "scenes", "paints"

_Orders = Annotated[
    int,
    Meta(ge=1, le=100_000, description="Orders to generate, for the pod bay"),
    Shown("Orders to generate", acts=(CORPUS,)),
]
_Beam = Annotated[
    int, Meta(ge=1, le=2000, description="Partial forms kept at each size"), Shown(unit="forms")
]
_HeldOut = Annotated[
    float,
    Meta(ge=0, le=0.5, description="Share of a file's examples kept aside for validation"),
    Shown("Share held out", rare=True),
]


@dataclass(frozen=True)
class GrammarSettings:
    """A grammar is checked and stored, not learned."""

    sentences: Annotated[
        str,
        file_meta("A file of sentences with their truth values, to score it on"),
        Shown("Sentences to score it on", empty="none"),
    ] = ""


@dataclass(frozen=True)
class GrammarOptions:
    grammar: Annotated[
        str,
        file_meta("A file with a grammar, lexicon and world to use instead"),
        Shown("Grammar file", empty="the model's own"),
    ] = ""
    typed: Annotated[
        bool,
        Meta(description="Check the type of a term typed in; without, it may never reduce"),
        Shown("Check the types of terms", rare=True),
    ] = True


@dataclass(frozen=True)
class ParserSettings:
    BRIEF: ClassVar[dict[str, int]] = {"orders": 400}  # one pass over them all can take a minute

    supervision: Annotated[
        Literal["answers", "forms"],
        Meta(description="Learn from answers and outcomes alone, or from gold logical forms"),
        Shown("Learn from", words={"answers": "Answers alone", "forms": "Logical forms"}),
    ] = "answers"
    steps: Annotated[
        int, Meta(ge=1, le=1000, description="Passes over the examples"), Shown("Passes")
    ] = 8
    beam: _Beam = 40
    margin: Annotated[
        float, Meta(ge=0, le=1000, description="Update unless the right form wins by more"), RARE
    ] = 15.0
    spelling: Annotated[
        float,
        Meta(ge=0, le=1000, description="First weight of a word being spelled like a predicate"),
        Shown("Weight of like spelling", rare=True),
    ] = 10.0
    unconfirmed: Annotated[
        bool,
        Meta(description="Also learn from answers that a file marks as unconfirmed"),
        Shown("Use unconfirmed answers", rare=True),
    ] = False
    orders: _Orders = 2000
    held_out: _HeldOut = 0.0


@dataclass(frozen=True)
class TaskOptions:
    orders: _Orders = 300


@dataclass(frozen=True)
class ParserOptions(TaskOptions):
    beam: _Beam = 60
    weights: Annotated[
        Literal["trained", "untrained"],
        Meta(description="Where the updates on an inspected example start from"),
        Shown(
            "Updates start from",
            words={"trained": "Trained weights", "untrained": "Untrained weights"},
            acts=(INSPECT,),
        ),
    ] = "trained"
    gold_forms: Annotated[
        bool,
        Meta(description="Score a data set's own forms, which tests the executor"),
        Shown("Score the data's own forms", rare=True, acts=(CORPUS,)),
    ] = False


@dataclass(frozen=True)
class PolicySettings:
    steps: Annotated[
        int, Meta(ge=1, le=1000, description="Passes over the instructions"), Shown("Passes")
    ] = 8
    tries: Annotated[
        int,
        Meta(ge=1, le=1000, description="Most episodes on an instruction in one pass"),
        Shown("Tries at each order", rare=True),
    ] = 20
    learning_rate: Annotated[float, Meta(gt=0, le=10, description="AdaGrad's rate")] = 0.2
    orders: _Orders = 4000
    held_out: _HeldOut = 0.0


@dataclass(frozen=True)
class _SmallNetworkSettings(TrainingSettings):
    learning_rate: LearningRate = 0.03
    weight_decay: WeightDecay = 0.0
    precision: Annotated[
        Literal["fp32"],
        Meta(description="Always full precision"),
        Shown(words={"fp32": "32 bits (fp32)"}, rare=True),
    ] = "fp32"


@dataclass(frozen=True)
class SceneSettings(_SmallNetworkSettings):
    BRIEF: ClassVar[dict[str, int]] = {"scenes": 1500}

    steps: Annotated[
        int,
        Meta(ge=0, le=10**9, description="Weight updates; 0 makes 60 passes, or 2,500 updates"),
        Shown(empty="automatic"),
    ] = 0
    batch_size: BatchSize = 64
    supervision: Annotated[
        Literal["denotations", "labels"],
        Meta(description="Learn from denotations alone, or also from which words fit which things"),
        Shown(
            "Learn from", words={"denotations": "Denotations alone", "labels": "Word labels too"}
        ),
    ] = "denotations"
    relations: Annotated[
        bool, Meta(description="Let words be relations, too"), Shown("Words can be relations")
    ] = True
    penalty: Annotated[
        float,
        Meta(ge=0, le=1e6, description="L2 penalty on classifiers, against the summed loss"),
        Shown("L2 penalty", rare=True),
    ] = 0.05
    scenes: Annotated[
        int,
        Meta(ge=1, le=50_000, description="Scenes to render"),
        Shown("Scenes to render", acts=(CORPUS,)),
    ] = 4000


@dataclass(frozen=True)
class SceneOptions:
    scenes: Annotated[
        int,
        Meta(ge=1, le=50_000, description="Scenes to render and score"),
        Shown("Scenes to render", acts=(CORPUS,)),
    ] = 500


@dataclass(frozen=True)
class ColourSettings(_SmallNetworkSettings):
    steps: Steps = 400
    batch_size: BatchSize = 1024
    composition: Annotated[
        Literal["functions", "additive"],
        Meta(description="A modifier is an affine map of colours, or only ever adds one vector"),
        Shown("A modifier is", words={"functions": "An affine map", "additive": "An added vector"}),
    ] = "functions"
    penalty: Annotated[
        float,
        Meta(ge=0, le=1e6, description="L2 penalty on modifiers, against the summed loss"),
        Shown("L2 penalty", rare=True),
    ] = 2.0


@dataclass(frozen=True)
class ColourOptions:
    swatches: Annotated[
        int,
        Meta(ge=2, le=100, description="Colours to pick the named one from, for accuracy"),
        Shown("Pick the colour from", unit="swatches", acts=(CORPUS,)),
    ] = 5
