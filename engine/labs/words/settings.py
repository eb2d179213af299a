"""These are the settings for training the Words lab's models, and the options for using them."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from msgspec import Meta

from groundtree.engine.settings import CORPUS, INSPECT, RARE, Shown, file_meta

GENERATED = "child-like"  # the generated corpus, which also has a lexicon and associations
TAXONOMY = "everyday-things"
NELSON = "usf_norms"
MAX_PAIRS = 250_000

Bias = Literal[
    "none", "mutual-exclusivity", "whole-object", "referent-competition", "word-competition"
]
Cosine = Literal["authors", "plain"]

_Positive = Annotated[float, Meta(ge=1e-12, le=1e9)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Exponent = Annotated[float, Meta(ge=0, le=4)]

_BIAS = Meta(description="How words are aligned. Both kinds of competition are over whole objects")
_COSINE = Meta(
    description="For whole objects: the cosine of the authors' program, or the plain one"
)
_BIAS_SHOWN = Shown(words={"none": "No bias"})
_COSINE_SHOWN = Shown(words={"authors": "The authors' program's"}, rare=True)
_BETA = Meta(description="β, the number of features that the learner expects there to be")
_ALPHA = Meta(description="α, the number of unheard words that compete for a feature")
_EPSILON = Meta(description="ε, which smooths the alignments of mutual exclusivity")
_RATE = Meta(description="c in λ = 1 / (1 + t^c); a smaller one models a late talker")
_SMOOTHING = Meta(description="A constant λ in place of that; 0 for none")


@dataclass(frozen=True)
class InputSettings:
    """These settings say how a corpus becomes utterance-scene pairs."""

    lexicon: Annotated[
        str,
        file_meta("A file of gold meanings; if empty, the corpus's own"),
        Shown("Gold meanings", empty="the corpus's own", rare=True),
    ] = ""
    scenes: Annotated[
        Literal["given", "sampled", "full"],
        Meta(description="The corpus's own, or a referent for each word with some or all features"),
        Shown(
            words={
                "given": "The corpus's own",
                "sampled": "Some features of each",
                "full": "All features of each",
            },
            rare=True,
        ),
    ] = "given"
    uncertainty: Annotated[
        int,
        Meta(ge=0, le=10, description="Add the referents of this many following utterances"),
        Shown("Extra scenes", empty="none", rare=True),
    ] = 0
    noise: Annotated[
        float,
        Meta(ge=0, le=1, description="The chance that a referent is missing from its scene"),
        Shown("Chance of a missing referent", rare=True),
    ] = 0.0


@dataclass(frozen=True)
class Mechanism:
    """The learner's alignment mechanism and parameters default to those of the authors' program."""

    bias: Annotated[Bias, _BIAS, _BIAS_SHOWN] = "mutual-exclusivity"
    cosine: Annotated[Cosine, _COSINE, _COSINE_SHOWN] = "authors"
    beta: Annotated[_Positive, _BETA, Shown("Features expected, β", rare=True)] = 10_000.0
    alpha: Annotated[_Positive, _ALPHA, Shown("Unheard words, α", rare=True)] = 20.0
    epsilon: Annotated[_Positive, _EPSILON, Shown("Smoothing, ε", rare=True)] = 0.01
    rate: Annotated[_Exponent, _RATE, Shown("Learning rate, c", rare=True)] = 1.0
    smoothing: Annotated[_Share, _SMOOTHING, Shown("Constant λ", rare=True)] = 0.0


@dataclass(frozen=True)
class LearnerSettings(InputSettings, Mechanism):
    steps: Annotated[
        int,
        Meta(ge=1, le=MAX_PAIRS, description="Most utterance-scene pairs to hear"),
        Shown("Most pairs to hear"),
    ] = 10_000


@dataclass(frozen=True)
class _LeadingOptions:
    """This class exists only so that its fields come first in the form."""

    bias: Annotated[Literal["as-trained", Bias], _BIAS, _BIAS_SHOWN] = "as-trained"
    versus: Annotated[
        Literal["nobody", Bias],
        Meta(description="The bias of a second learner, on the same input"),
        Shown(
            "Second learner's bias",
            words={"nobody": "No second learner", "none": "No bias"},
            acts=(INSPECT,),
        ),
    ] = "nobody"
    pairs: Annotated[
        int,
        Meta(ge=0, le=MAX_PAIRS, description="Pairs to hear; 0 is all, or 10,000 generated ones"),
        Shown("Pairs to hear", empty="all"),
    ] = 0


@dataclass(frozen=True)
class LearnerOptions(InputSettings, _LeadingOptions):
    threshold: Annotated[
        float,
        Meta(gt=0, le=1, description="θ, the score at which a word counts as learned"),
        Shown("Learned at score θ", acts=(CORPUS,)),
    ] = 0.7
    rows: Annotated[
        int,
        Meta(ge=1, le=500, description="Most words in the Lexicon view"),
        Shown("Most words", rare=True, acts=("lexicon",)),
    ] = 200
    columns: Annotated[
        int,
        Meta(ge=1, le=1000, description="Most features in that view"),
        Shown("Most features", rare=True, acts=("lexicon",)),
    ] = 500
    cosine: Annotated[Literal["as-trained", Cosine], _COSINE, _COSINE_SHOWN] = "as-trained"
    beta: Annotated[_Positive | None, _BETA, Shown("Features expected, β", rare=True)] = None
    alpha: Annotated[_Positive | None, _ALPHA, Shown("Unheard words, α", rare=True)] = None
    epsilon: Annotated[_Positive | None, _EPSILON, Shown("Smoothing, ε", rare=True)] = None
    rate: Annotated[_Exponent | None, _RATE, Shown("Learning rate, c", rare=True)] = None
    smoothing: Annotated[_Share | None, _SMOOTHING, Shown("Constant λ", rare=True)] = None

    def mechanism(self, trained: Mechanism) -> Mechanism:
        """Return these options' parameters, with the trained value for any that is not set."""

        def value(name: str) -> Any:
            chosen = getattr(self, name)
            return getattr(trained, name) if chosen in (None, "as-trained") else chosen

        return Mechanism(*(value(field.name) for field in fields(Mechanism)))


@dataclass(frozen=True)
class GeneralizerSettings:
    steps: Annotated[
        int,
        Meta(ge=1, le=100, description="Examples of one kind to plot generalization over"),
        Shown("Examples to plot"),
    ] = 8


@dataclass(frozen=True)
class GeneralizerOptions:
    prior: Annotated[
        Literal["equal", "graded"],
        Meta(description="γ⁰ is 0.5 at every level, or rises from 0.2 to 1.2 towards the instance"),
        Shown("Prior, γ⁰", words={"equal": "Equal at all levels", "graded": "Graded by level"}),
    ] = "equal"
    scale: Annotated[
        float,
        Meta(ge=1e-6, le=1e6, description="A factor on every γ⁰"),
        Shown("Factor on γ⁰", rare=True),
    ] = 1.0
    exponent: Annotated[
        float,
        Meta(ge=0, le=10, description="p, the power of type frequency; 0 counts tokens only"),
        Shown("Power of type frequency, p"),
    ] = 2.0
    group_size: Annotated[
        int,
        Meta(ge=1, le=10**6, description="k, the number of features expected in a group"),
        Shown("Group size, k", rare=True),
    ] = 100
    taxonomy: Annotated[
        str,
        file_meta("A file with the columns superordinate, basic and subordinate"),
        Shown("Taxonomy file", empty="the model's own", rare=True),
    ] = ""


_Epochs = Annotated[int, Meta(ge=1, le=10_000, description="Passes over the text"), Shown("Passes")]
_LearningRate = Annotated[float, Meta(gt=0, le=1, description="The size of the first updates")]


@dataclass(frozen=True)
class AssociationSettings:
    vocabulary: Annotated[
        int,
        Meta(ge=2, le=60_000, description="Most words to know; each must occur twice"),
        Shown(unit="words"),
    ] = 8000
    function_words: Annotated[
        bool,
        Meta(description="Keep English function words such as the, of and she"),
        Shown("Keep function words"),
    ] = False
    documents: Annotated[
        Literal["auto", "lines", "paragraphs"],
        Meta(description="What a document is; auto takes lines if a file has no empty ones"),
        Shown(
            "A document is",
            words={"auto": "Chosen automatically", "lines": "A line", "paragraphs": "A paragraph"},
            rare=True,
        ),
    ] = "auto"
    steps: _Epochs = 1


@dataclass(frozen=True)
class WindowSettings(AssociationSettings):
    window: Annotated[
        int,
        Meta(ge=1, le=50, description="Words on each side that count as context"),
        Shown(unit="words"),
    ] = 5


@dataclass(frozen=True)
class CooccurrenceSettings(WindowSettings):
    steps: Annotated[
        int,
        Meta(ge=1, le=100, description="Parts to count the text in"),
        Shown("Parts to count in", rare=True),
    ] = 8
    most_pairs: Annotated[
        int,
        Meta(ge=1, le=10**8, description="Most word pairs to keep; the rarest are dropped"),
        RARE,
    ] = 300_000


@dataclass(frozen=True)
class VectorSettings(WindowSettings):
    size: Annotated[
        int, Meta(ge=2, le=1000, description="Dimensions of a word's vector"), Shown("Vector size")
    ] = 64


@dataclass(frozen=True)
class SkipGramSettings(VectorSettings):
    steps: _Epochs = 15
    negatives: Annotated[
        int,
        Meta(ge=1, le=50, description="Random words to tell each neighbour from"),
        Shown("Negative samples"),
    ] = 5
    subsampling: Annotated[
        float,
        Meta(gt=0, le=1, description="Words with a larger share of the text are thinned out"),
        RARE,
    ] = 0.001
    learning_rate: _LearningRate = 0.025


@dataclass(frozen=True)
class GloVeSettings(VectorSettings):
    steps: _Epochs = 30
    count_cap: Annotated[
        float, Meta(gt=0, le=1e9, description="The count at which a pair has its full weight"), RARE
    ] = 10.0
    learning_rate: _LearningRate = 0.05


@dataclass(frozen=True)
class LDASettings(AssociationSettings):
    steps: _Epochs = 120
    topics: Annotated[int, Meta(ge=2, le=2000, description="Number of topics")] = 200
    alpha: Annotated[
        float,
        Meta(ge=1e-6, le=100, description="Prior count of a topic in a document"),
        Shown("Topic prior, α"),
    ] = 0.05
    beta: Annotated[
        float,
        Meta(ge=1e-6, le=100, description="Prior count of a word in a topic"),
        Shown("Word prior, β"),
    ] = 0.01


@dataclass(frozen=True)
class AssociationOptions:
    norms: Annotated[
        str,
        file_meta("A file or folder of human norms: cue, target and strength"),
        Shown("Human norms", empty="none", acts=(INSPECT,)),
    ] = NELSON
    associates: Annotated[
        int,
        Meta(ge=1, le=30, description="Associates to show for a word"),
        Shown("Associates to show", acts=("graph", "associates")),
    ] = 7


@dataclass(frozen=True)
class VectorOptions(AssociationOptions):
    vectors: Annotated[
        str,
        file_meta("A file of GloVe or word2vec vectors to use instead of the model's"),
        Shown("Word vectors", empty="the model's own", rare=True),
    ] = ""
    most_words: Annotated[
        int,
        Meta(ge=2, le=1_000_000, description="Words to read from the top of that file"),
        Shown("Words to read", rare=True, when=lambda now: bool(now.values["vectors"])),
    ] = 100_000
