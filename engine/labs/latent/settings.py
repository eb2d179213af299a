"""The settings of the lab's models."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.settings import Shown, file_meta
from groundtree.engine.tasks.classification.settings import ClassifierSettings, TaskSettings

CellKind = Annotated[
    Literal["lstm", "gated"],
    Meta(description="What composes two phrases: a TreeLSTM, or a gated recursive cell"),
    Shown("Composition", words={"lstm": "TreeLSTM", "gated": "Gated recursive cell"}),
]
Trees = Annotated[
    Literal["parser", "balanced", "random", "left", "right"],
    Meta(description="The trees to follow; parser means those that come with the data"),
    Shown(words={"parser": "The data's own", "left": "Left-branching", "right": "Right-branching"}),
]


@dataclass(frozen=True)
class LinearSettings(TaskSettings):
    bigrams: Annotated[
        bool, Meta(description="Whether pairs of neighbours count too"), Shown("Count bigrams too")
    ] = False
    smoothing: Annotated[
        float, Meta(gt=0, le=1e6, description="Added to naive Bayes's counts; the SVM's 1 / C")
    ] = 1.0


@dataclass(frozen=True)
class EncoderSettings(ClassifierSettings):
    size: Annotated[
        int, Meta(ge=4, le=2048, description="Size of phrase vectors"), Shown("Phrase vector size")
    ] = 64
    word_size: Annotated[
        int,
        Meta(ge=1, le=2048, description="Size of word vectors, unless a file gives them"),
        Shown("Word vector size", rare=True),
    ] = 32
    vectors: Annotated[
        str,
        file_meta("A file of GloVe or word2vec vectors to start from"),
        Shown("Word vectors to start from", empty="random", rare=True),
    ] = ""
    dropout: Annotated[float, Meta(ge=0, le=0.9, description="Share of units dropped")] = 0.0


@dataclass(frozen=True)
class TreeLSTMSettings(EncoderSettings):
    trees: Trees = "parser"
    cell: CellKind = "lstm"


@dataclass(frozen=True)
class ShiftReduceSettings(EncoderSettings):
    tracker: Annotated[
        int,
        Meta(ge=2, le=1024, description="Size of the tracking LSTM"),
        Shown("Tracker size", rare=True),
    ] = 32


@dataclass(frozen=True)
class SPINNSettings(ShiftReduceSettings):
    variant: Annotated[
        Literal["full", "pi", "pi-nt"],
        Meta(
            description="full learns to parse; pi needs parsed input; pi-nt has no tracker either"
        ),
        Shown(
            words={
                "full": "Learns to parse",
                "pi": "Parsed input (PI)",
                "pi-nt": "No tracker (PI-NT)",
            }
        ),
    ] = "full"


@dataclass(frozen=True)
class RLSPINNSettings(ShiftReduceSettings):
    syntax: Annotated[
        Literal["latent", "semi-supervised", "supervised"],
        Meta(description="The policy learns from reward, from parses first, or from parses alone"),
        Shown("Syntax is", words={"semi-supervised": "Semi-supervised"}),
    ] = "latent"
    supervised_share: Annotated[
        float,
        Meta(ge=0, le=1, description="Share of the steps with parses, if semi-supervised"),
        Shown("Share with parses", when=lambda now: now.values["syntax"] == "semi-supervised"),
    ] = 0.3
    reward_weight: Annotated[
        float,
        Meta(ge=0, le=100, description="Weight of REINFORCE beside the task's loss"),
        Shown("Weight of REINFORCE", rare=True),
    ] = 0.1


@dataclass(frozen=True)
class STGumbelSettings(EncoderSettings):
    cell: CellKind = "lstm"
    temperature: Annotated[
        float, Meta(ge=0.01, le=100, description="Of the softmax that the gradient goes through")
    ] = 1.0


@dataclass(frozen=True)
class SoftChartSettings(EncoderSettings):
    temperature: Annotated[
        float, Meta(ge=0.001, le=100, description="Of the softmax over splits, at the end")
    ] = 0.05
    widest: Annotated[
        int,
        Meta(ge=2, le=100, description="A phrase of more tokens must start at the first"),
        Shown("Widest phrase", unit="tokens", rare=True),
    ] = 20


@dataclass(frozen=True)
class BeamTreeSettings(EncoderSettings):
    cell: CellKind = "gated"
    beam: Annotated[
        int, Meta(ge=1, le=32, description="Trees kept at each step"), Shown(unit="trees")
    ] = 5


@dataclass(frozen=True)
class LSTMSettings(EncoderSettings):
    direction: Annotated[
        Literal["left-to-right", "right-to-left", "bidirectional"],
        Meta(description="The order of reading"),
    ] = "left-to-right"


@dataclass(frozen=True)
class WordAverageSettings(EncoderSettings):
    weighting: Annotated[
        Literal["plain", "inverse-frequency"],
        Meta(description="inverse-frequency weighs a word by a / (a + p), as Arora et al. do"),
    ] = "plain"
