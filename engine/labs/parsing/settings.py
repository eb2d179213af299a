"""The settings for training a parser, and the options for using one."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from groundtree.engine.corpora.prose import Layout
from groundtree.engine.nn.settings import (
    Dropout,
    EncoderLayers,
    EncoderPace,
    FrozenLayers,
    Shares,
    SoftmaxSamples,
    StartFrom,
)
from groundtree.engine.settings import CORPUS, LAYOUT, RARE, Shown, Situation, TrainingSettings
from groundtree.engine.surprisal.options import Beside, DesignOptions, Grouping, Regions
from groundtree.engine.tasks.parse_scoring.options import MaxLength, ScoringOptions, SkipBroken

MAX_WORDS = 500


def _searches(now: Situation) -> bool:
    """A parser that samples its trees has no use for a beam."""
    return now.values.get("samples", "0") == "0"


WordSize = Annotated[
    int,
    Meta(ge=4, le=2048, description="Size of word and phrase vectors"),
    Shown("Word vector size", rare=True),
]
HiddenSize = Annotated[int, Meta(ge=4, le=2048, description="Size of the stack LSTM")]
Layers = Annotated[int, Meta(ge=1, le=4, description="Layers of the stack LSTM")]
Beam = Annotated[
    int,
    Meta(ge=1, le=2000, description="Hypotheses kept after each action"),
    Shown(unit="parses", when=_searches),
]
WordBeam = Annotated[
    int,
    Meta(ge=1, le=200, description="Hypotheses kept after each word"),
    Shown(unit="parses", when=_searches),
]


@dataclass(frozen=True)
class TreebankSettings(TrainingSettings):
    max_length: MaxLength = 60
    shares: Shares = ""
    styles: Annotated[
        str,
        Meta(description="Treebanks with one number share a style, as in 1,1,2; none if empty"),
        Shown("Styles of the treebanks", empty="none", rare=True),
    ] = ""
    dev: Annotated[
        str,
        Meta(description="Validation treebank; if empty, a part of the first one is held out"),
        Shown("Validation treebank", empty="held out", rare=True),
    ] = ""
    dev_size: Annotated[
        int,
        Meta(ge=1, le=100_000, description="Most validation sentences to parse"),
        Shown("Validate on", unit="sentences", rare=True),
    ] = 200
    skip_broken: SkipBroken = False
    start_from: StartFrom = ""


@dataclass(frozen=True)
class SpanParserSettings(TreebankSettings):
    steps: Annotated[int, Meta(ge=1, le=10**9, description="Number of weight updates")] = 1700
    batch_size: Annotated[
        int, Meta(ge=1, le=4096, description="Examples in an update"), Shown(unit="examples")
    ] = 14
    learning_rate: Annotated[
        float, Meta(gt=0, le=1, description="AdamW's peak rate; it warms up, then falls to zero")
    ] = 0.002
    snapshots: Annotated[
        int, Meta(ge=1, le=200, description="Times to validate and keep the weights"), RARE
    ] = 4
    encoder: Annotated[
        str,
        Meta(description="A Hugging Face encoder: a folder, or hf:NAME to download it"),
        Shown("Pretrained encoder"),
    ] = "hf:sentence-transformers/all-MiniLM-L12-v2"
    encoder_layers: EncoderLayers = 8
    frozen_layers: FrozenLayers = 2
    encoder_pace: EncoderPace = 0.1
    hidden_size: Annotated[int, Meta(ge=4, le=2048, description="Size of span vectors")] = 192
    dropout: Dropout = 0.15


@dataclass(frozen=True)
class RNNGSettings(TreebankSettings):
    SIZES: ClassVar[tuple[str, ...]] = ("word_size", "hidden_size", "layers")  # from `start_from`

    word_size: WordSize = 128
    hidden_size: HiddenSize = 224
    layers: Layers = 2
    dropout: Dropout = 0.3
    word_dropout: Annotated[
        float,
        Meta(ge=0, le=100, description="A word seen n times is hidden at rate a / (a + n)"),
        RARE,
    ] = 1.0
    vocabulary: Annotated[
        int,
        Meta(ge=1, le=200_000, description="Most words to know; each must occur twice"),
        Shown(unit="words", rare=True),
    ] = 7000
    word_choice: Annotated[
        Literal["frequent", "widespread"],
        Meta(description="widespread picks the same words as the language models of Syntax tests"),
        Shown(
            "Words to know",
            words={"frequent": "The most frequent", "widespread": "The most widespread"},
            rare=True,
        ),
    ] = "frequent"
    composition: Annotated[
        Literal["bilstm", "attention"],
        Meta(description="How children make a phrase; gated attention shows each phrase's head"),
        Shown(words={"bilstm": "BiLSTM", "attention": "Gated attention"}),
    ] = "bilstm"


@dataclass(frozen=True)
class GenerativeRNNGSettings(RNNGSettings):
    softmax_samples: SoftmaxSamples = 0


@dataclass(frozen=True)
class DiscriminativeRNNGSettings(RNNGSettings):
    SIZES = (*RNNGSettings.SIZES, "encoder_size", "encoder_layers")

    hidden_size: HiddenSize = 160
    layers: Layers = 1
    encoder_size: Annotated[
        int,
        Meta(ge=4, le=2048, description="Size of each direction of the sentence's BiLSTM"),
        RARE,
    ] = 160
    encoder_layers: Annotated[int, Meta(ge=1, le=4, description="Layers of that BiLSTM"), RARE] = 2


@dataclass(frozen=True)
class InputOptions(ScoringOptions):
    tokenize: Annotated[
        Literal["auto", "yes", "no"],
        Meta(description="auto splits a sentence unless its punctuation already stands apart"),
        Shown(
            "Split into tokens",
            words={"auto": "Automatically", "yes": "Always", "no": "At spaces only"},
            rare=True,
        ),
    ] = "auto"
    layout: Annotated[Layout, LAYOUT, Shown(acts=(CORPUS,))] = "auto"


@dataclass(frozen=True)
class ParsingOptions(InputOptions):
    beam: Beam = 30
    word_beam: WordBeam = 10
    slack: Annotated[
        float,
        Meta(ge=0, le=1000, description="Nats by which a word may yet prove likelier"),
        Shown("Search slack", unit="nats", rare=True, when=_searches),
    ] = 0.0
    heads: Annotated[
        bool,
        Meta(description="Draw a heavy branch to each phrase's head, if the model has heads"),
        Shown("Mark each phrase's head", acts=("tree",)),
    ] = True


@dataclass(frozen=True)
class GenerativeOptions(DesignOptions, ParsingOptions):
    """The generative parser is a language model too, and reads stimuli as the others do."""

    beside: Annotated[Beside, Shown(rare=True, acts=(CORPUS,))] = "auto"
    region: Annotated[Regions, RARE] = ""
    by: Annotated[Grouping, RARE] = ""


@dataclass(frozen=True)
class DiscriminativeOptions(ParsingOptions):
    beam: Beam = 10
    samples: Annotated[
        int,
        Meta(ge=0, le=10_000, description="Trees to draw for the reranker; 0 uses the beam"),
        Shown("Trees to rerank", empty="none", rare=True),
    ] = 0
    reranker: Annotated[
        str,
        Meta(description="The generative model or run that picks among those trees"),
        Shown(rare=True, when=lambda now: not _searches(now)),
    ] = "rnng"
