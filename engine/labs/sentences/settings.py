"""What can be set when training the lab's models, and when using them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.corpora.prose import Layout
from groundtree.engine.nn.settings import Dropout, StartFrom
from groundtree.engine.settings import CORPUS, LAYOUT, RARE, Shown, TrainingSettings, file_meta
from groundtree.engine.tasks.classification.settings import Dev, LabelNames

SHARED_VECTORS = "word-vectors"
_PRETRAINED = SHARED_VECTORS, "sentence-transformer"
EVERYDAY, SCENES, OBJECTS = "everyday", "generated-pictures", "generated-objects"

Vectors = Annotated[
    str,
    file_meta("A file of GloVe or word2vec vectors, or a run of word-vectors; never tuned"),
    Shown("Word vectors", rare=True),
]
TunedWords = Annotated[
    int,
    Meta(ge=0, le=200_000, description="Common words whose embeddings are tuned"),
    Shown("Words to tune", empty="none", rare=True),
]
Hidden = Annotated[
    int,
    Meta(ge=2, le=2048, description="Units in an LSTM, in each direction"),
    Shown("LSTM size", unit="units"),
]
Size = Annotated[int, Meta(ge=2, le=2048, description="Size of the vector"), Shown("Vector size")]
Scenes = Annotated[
    int,
    Meta(ge=2, le=100_000, description="Pictures to render, if generated"),
    Shown("Pictures to render"),
]
DevSize = Annotated[
    int,
    Meta(ge=1, le=100_000, description="Most examples held out to validate"),
    Shown("Validate on", unit="examples", rare=True),
]
Steps = Annotated[
    int,
    Meta(ge=1, le=100, description="Steps from one end of a path to the other"),
    Shown("Steps on the path", acts=("path",)),
]
Seed = Annotated[
    int,
    Meta(ge=0, le=2**32 - 1, description="The seed of the map and of samples"),
    Shown("Random seed", rare=True, acts=("map", "samples", "reconstruction", "story")),
]


@dataclass(frozen=True)
class WordTableSettings:
    vectors: Annotated[
        str, file_meta("A file of GloVe or word2vec vectors"), Shown("Word vectors")
    ] = "glove"
    words: Annotated[
        int,
        Meta(ge=2, le=400_000, description="Words to keep: the commonest in it and the data"),
        Shown("Words to keep"),
    ] = 25_000


@dataclass(frozen=True)
class SentenceTransformerSettings:
    encoder: Annotated[
        str,
        Meta(description="A sentence-transformer: a folder, or hf:NAME to fetch it"),
        Shown("Pretrained encoder"),
    ] = "hf:sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class SentenceEncoderSettings(TrainingSettings):
    word_size: Annotated[
        int,
        Meta(ge=2, le=2048, description="Size of a word's vector"),
        Shown("Word vector size", rare=True),
    ] = 64
    vectors: Vectors = SHARED_VECTORS
    vocabulary: TunedWords = 2000
    dev_size: DevSize = 1000
    layout: Annotated[Layout, LAYOUT] = "auto"


@dataclass(frozen=True)
class RecurrentSettings(SentenceEncoderSettings):
    reader: Hidden = 96
    dropout: Dropout = 0.0


@dataclass(frozen=True)
class EncoderDecoderSettings(RecurrentSettings):
    size: Size = 64
    writer: Annotated[
        int,
        Meta(ge=2, le=4096, description="Units in the decoder"),
        Shown("Decoder size", unit="units", rare=True),
    ] = 192


@dataclass(frozen=True)
class SkipThoughtSettings(EncoderDecoderSettings):
    longest: Annotated[
        int,
        Meta(ge=2, le=1000, description="In training, sentences are cut after so many words"),
        Shown("Longest sentence", unit="words", rare=True),
    ] = 24


@dataclass(frozen=True)
class AutoencoderSettings(EncoderDecoderSettings):
    longest: Annotated[
        int,
        Meta(ge=2, le=1000, description="Longer sentences are left out of its own task"),
        Shown("Longest sentence", unit="words", rare=True),
    ] = 14
    deletion: Annotated[
        float,
        Meta(ge=0, le=0.9, description="Probability that a word is deleted"),
        Shown("Chance of a deletion"),
    ] = 0.0
    swaps: Annotated[
        float,
        Meta(ge=0, le=1, description="Probability that two adjacent words are swapped"),
        Shown("Chance of a swap"),
    ] = 0.0
    word_dropout: Annotated[
        float,
        Meta(ge=0, le=1, description="Share of the words so far hidden from the decoder"),
        RARE,
    ] = 0.0


@dataclass(frozen=True)
class KLSettings:
    annealing: Annotated[
        float,
        Meta(ge=0, le=1, description="Share of the steps over which KL's weight rises to 1"),
        Shown("Share with KL annealing"),
    ] = 0.4
    free_bits: Annotated[
        float,
        Meta(ge=0, le=100, description="Nats of KL in each dimension that cost nothing"),
        Shown(unit="nats"),
    ] = 0.3


@dataclass(frozen=True)
class SentenceVAESettings(KLSettings, AutoencoderSettings):
    pass


@dataclass(frozen=True)
class DictRepSettings(RecurrentSettings):
    candidates: Annotated[
        int,
        Meta(ge=2, le=200_000, description="Scores rank the word among so many common ones"),
        Shown("Rank among", unit="words", rare=True),
    ] = 5000


@dataclass(frozen=True)
class CaptionRepSettings(RecurrentSettings):
    size: Size = 64
    image_encoder: Annotated[
        str,
        Meta(description="A pretrained one: a folder or hf:NAME. If empty, a small one is learned"),
        Shown(empty="a small one is learned", rare=True),
    ] = ""
    scenes: Scenes = 20_000


@dataclass(frozen=True)
class PairSettings(TrainingSettings):
    dev: Dev = ""
    dev_size: DevSize = 1000
    vocabulary: TunedWords = 200
    size: Hidden = 64
    vectors: Vectors = SHARED_VECTORS
    dropout: Dropout = 0.2
    start_from: StartFrom = ""
    labels: LabelNames = ""


@dataclass(frozen=True)
class PairAttentionSettings(PairSettings):
    hints: Annotated[
        bool,
        Meta(description="Whether a word is given its similarity to the other sentence's words"),
        Shown("Give word similarities"),
    ] = True


@dataclass(frozen=True)
class PairEncoderSettings(PairSettings):
    premise: Annotated[
        bool, Meta(description="Without it, only the hypothesis is read"), Shown("Read the premise")
    ] = True


@dataclass(frozen=True)
class ImageSettings(TrainingSettings):
    size: Size = 24
    noise: Annotated[
        float,
        Meta(ge=0.01, le=10, description="A pixel's standard deviation; more gives KL more weight"),
        Shown("Pixel noise", rare=True),
    ] = 0.1
    scenes: Scenes = 20_000
    dev_size: DevSize = 500


@dataclass(frozen=True)
class ImageVAESettings(KLSettings, ImageSettings):
    pass


@dataclass(frozen=True)
class EncoderOptions:
    corpus: Annotated[
        str,
        file_meta("A file of sentences to map and to find neighbours in"),
        Shown("Sentences to search", acts=("neighbours", "map")),
    ] = EVERYDAY
    search: Annotated[
        str,
        Meta(description="Words to mark on the map"),
        Shown("Words to mark", empty="none", acts=("map",)),
    ] = ""
    projection: Annotated[
        Literal["t-sne", "pca"],
        Meta(description="t-SNE keeps neighbours together; PCA keeps large distances"),
        Shown(words={"t-sne": "t-SNE", "pca": "PCA"}, acts=("map",)),
    ] = "t-sne"
    seed: Seed = 0
    beside: Annotated[
        str,
        Meta(description="Further encoders, between commas: ids or runs. auto picks shipped ones"),
        Shown(
            "Encoders beside it",
            words={"auto": "The usual ones", "": "None"},
            acts=("neighbours", "path", "samples"),
        ),
    ] = "auto"
    task: Annotated[
        Literal["auto", "own", "relatedness", "probe"],
        Meta(description="What to evaluate; auto goes by whether the data has scores or labels"),
        Shown(
            "Score on",
            words={
                "auto": "What suits the data",
                "own": "Its own task",
                "probe": "A probe for labels",
            },
            acts=(CORPUS,),
        ),
    ] = "auto"
    untrained: Annotated[
        bool,
        Meta(description="Use the same network with the weights that it began with"),
        Shown("Use untrained weights", when=lambda now: now.model not in _PRETRAINED),
    ] = False
    layout: Annotated[Layout, LAYOUT, Shown(acts=(CORPUS, "neighbours", "map"))] = "auto"


@dataclass(frozen=True)
class AutoencoderOptions(EncoderOptions):
    steps: Steps = 20


@dataclass(frozen=True)
class CaptionRepOptions(EncoderOptions):
    pictures: Annotated[
        str,
        file_meta("A file of COCO captions whose pictures to search, if not its own"),
        Shown("Pictures to search", empty="its own", acts=("pictures",)),
    ] = ""


@dataclass(frozen=True)
class ImageOptions:
    steps: Steps = 8
    seed: Annotated[Seed, Shown(acts=("samples",))] = 0
