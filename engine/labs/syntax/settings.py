"""The training settings and the options of the lab's models."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from groundtree.engine.corpora.prose import Layout
from groundtree.engine.nn.settings import (
    Dropout,
    EncoderPace,
    FrozenLayers,
    Shares,
    SoftmaxSamples,
    StartFrom,
)
from groundtree.engine.settings import LAYOUT, RARE, LearningRate, Shown, TrainingSettings
from groundtree.engine.tasks.parse_scoring.options import MaxLength, SkipBroken


@dataclass(frozen=True)
class LanguageModelSettings:
    vocabulary: Annotated[
        int,
        Meta(ge=1, le=200_000, description="Most words to know; each must occur twice"),
        Shown(unit="words"),
    ] = 10_000
    max_length: MaxLength = 60
    dev: Annotated[
        str,
        Meta(description="Validation text; if empty, a part of the first data set is held out"),
        Shown("Validation text", empty="held out", rare=True),
    ] = ""
    dev_size: Annotated[
        int,
        Meta(ge=1, le=100_000, description="Most validation sentences to score"),
        Shown("Validate on", unit="sentences", rare=True),
    ] = 500
    skip_broken: SkipBroken = False
    layout: Annotated[Layout, LAYOUT] = "auto"


@dataclass(frozen=True)
class NgramSettings(LanguageModelSettings):
    order: Annotated[
        int,
        Meta(ge=1, le=8, description="Words in the longest n-gram"),
        Shown("Longest n-gram", unit="words"),
    ] = 5
    least_count: Annotated[
        int,
        Meta(ge=1, le=100, description="Rarer n-grams of three or more words are pruned"),
        Shown("Least count to keep"),
    ] = 1


@dataclass(frozen=True)
class NeuralLMSettings(LanguageModelSettings, TrainingSettings):
    SIZES: ClassVar[tuple[str, ...]] = ("word_size", "hidden_size", "layers")  # from `start_from`

    start_from: StartFrom = ""
    shares: Shares = ""
    word_size: Annotated[
        int,
        Meta(ge=4, le=2048, description="Size of word vectors"),
        Shown("Word vector size", rare=True),
    ] = 128
    dropout: Dropout = 0.1
    softmax_samples: SoftmaxSamples = 0


@dataclass(frozen=True)
class LSTMLMSettings(NeuralLMSettings):
    hidden_size: Annotated[int, Meta(ge=4, le=4096, description="Size of the LSTM")] = 384
    layers: Annotated[int, Meta(ge=1, le=4, description="Layers of the LSTM")] = 1


@dataclass(frozen=True)
class TransformerLMSettings(NeuralLMSettings):
    SIZES = (*NeuralLMSettings.SIZES, "heads", "feedforward_size")

    learning_rate: LearningRate = 0.002
    hidden_size: Annotated[
        int,
        Meta(ge=4, le=4096, description="Size of the residual stream; twice the heads divide it"),
    ] = 128
    layers: Annotated[int, Meta(ge=1, le=24, description="Layers of the transformer")] = 2
    heads: Annotated[
        int,
        Meta(ge=1, le=64, description="Attention heads in each layer"),
        Shown("Attention heads"),
    ] = 4
    feedforward_size: Annotated[
        int,
        Meta(ge=4, le=16384, description="Size of each feed-forward block's hidden layer"),
        Shown("Feed-forward size", rare=True),
    ] = 512


@dataclass(frozen=True)
class AcceptabilitySettings(TrainingSettings):
    """The data decides the task: judgements are matched, and plain text is told from fakes."""

    steps: Annotated[int, Meta(ge=1, le=10**9, description="Number of weight updates")] = 600
    learning_rate: Annotated[
        float, Meta(gt=0, le=1, description="AdamW's peak rate; it warms up, then falls to zero")
    ] = 0.002
    snapshots: Annotated[
        int, Meta(ge=1, le=200, description="Times to validate and keep the weights"), RARE
    ] = 5
    encoder: Annotated[
        str,
        Meta(description="lstm, bag (of words), a Hugging Face encoder's folder, or hf:NAME"),
        Shown(words={"lstm": "BiLSTM", "bag": "Bag of words"}),
    ] = "lstm"
    start_from: StartFrom = ""
    fakes: Annotated[
        Literal["all", "both", "permuted", "sampled"],
        Meta(description="For plain text. all adds sentences with one word edited to both"),
        Shown(
            "Fake sentences", words={"all": "All kinds", "both": "Permuted and sampled"}, rare=True
        ),
    ] = "all"
    with_scores: Annotated[
        bool,
        Meta(description="Mix language_model's unsupervised scores into the rating"),
        Shown("Mix in unsupervised scores", rare=True),
    ] = False
    language_model: Annotated[
        str, Meta(description="The lstm-lm that gives the vocabulary, word vectors and fakes"), RARE
    ] = "lstm-lm"
    word_size: Annotated[
        int,
        Meta(ge=4, le=2048, description="Size of word vectors"),
        Shown("Word vector size", rare=True),
    ] = 80
    hidden_size: Annotated[
        int, Meta(ge=4, le=2048, description="Size of each direction of the BiLSTM")
    ] = 128
    layers: Annotated[int, Meta(ge=1, le=4, description="Layers of the BiLSTM")] = 2
    classifier_size: Annotated[
        int, Meta(ge=1, le=2048, description="Size of the classifier's hidden layer"), RARE
    ] = 64
    dropout: Dropout = 0.1
    encoder_pace: EncoderPace = 0.04
    frozen_layers: FrozenLayers = 3
    shares: Shares = ""
    max_length: Annotated[
        int,
        Meta(ge=0, le=500, description="Leave out longer sentences of plain text; 0 keeps all"),
        Shown("Longest sentence", unit="words", empty="no limit", rare=True),
    ] = 18
    dev_size: Annotated[
        int,
        Meta(ge=1, le=5000, description="Most sentences of the first data set to hold out"),
        Shown("Validate on", unit="sentences", rare=True),
    ] = 850

    @property
    def is_pretrained(self) -> bool:
        return self.encoder not in ("lstm", "bag")


@dataclass(frozen=True)
class AcceptabilityOptions:
    language_model: Annotated[
        str,
        Meta(description="For the unsupervised scores: an id, a folder or hf:NAME"),
        Shown(acts=("scores",)),
    ] = "lstm-lm"
