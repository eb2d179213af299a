"""What can be set when training a parser, and when using one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.settings import TrainingSettings
from groundtree.engine.trees.options import MaxLength, ScoringOptions, SkipBroken

MAX_WORDS = 500

WordSize = Annotated[int, Meta(ge=4, le=2048, description="Size of word and phrase vectors")]
HiddenSize = Annotated[int, Meta(ge=4, le=2048, description="Size of the stack LSTM")]
Layers = Annotated[int, Meta(ge=1, le=4, description="Layers of the stack LSTM")]
Beam = Annotated[int, Meta(ge=1, le=2000, description="Hypotheses kept after each action")]
WordBeam = Annotated[int, Meta(ge=1, le=200, description="Hypotheses kept after each word")]


@dataclass(frozen=True)
class RnngSettings(TrainingSettings):
    word_size: WordSize = 128
    hidden_size: HiddenSize = 224
    layers: Layers = 2
    dropout: Annotated[float, Meta(ge=0, le=0.9, description="Share of units dropped")] = 0.3
    word_dropout: Annotated[
        float, Meta(ge=0, le=100, description="A word seen n times is hidden at rate a / (a + n)")
    ] = 1.0
    vocabulary: Annotated[
        int, Meta(ge=1, le=200_000, description="Most words to know; each must occur twice")
    ] = 7000
    max_length: MaxLength = 60
    dev: Annotated[
        str, Meta(description="Validation treebank; if empty, a part of the first one is held out")
    ] = ""
    dev_size: Annotated[
        int, Meta(ge=1, le=100_000, description="Most validation sentences to parse")
    ] = 200
    skip_broken: SkipBroken = False


@dataclass(frozen=True)
class DiscriminativeSettings(RnngSettings):
    hidden_size: HiddenSize = 160
    layers: Layers = 1
    encoder_size: Annotated[
        int, Meta(ge=4, le=2048, description="Size of each direction of the sentence's BiLSTM")
    ] = 160
    encoder_layers: Annotated[int, Meta(ge=1, le=4, description="Layers of that BiLSTM")] = 2


@dataclass(frozen=True)
class ParsingOptions(ScoringOptions):
    beam: Beam = 30
    word_beam: WordBeam = 6
    slack: Annotated[
        float, Meta(ge=0, le=1000, description="Nats by which a word may yet prove likelier")
    ] = 1.0
    tokenize: Annotated[
        Literal["auto", "yes", "no"],
        Meta(description="auto splits text unless its final punctuation already stands apart"),
    ] = "auto"


@dataclass(frozen=True)
class DiscriminativeOptions(ParsingOptions):
    beam: Beam = 10
    word_beam: WordBeam = 10
