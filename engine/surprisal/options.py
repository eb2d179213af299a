"""The options for scoring text."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from msgspec import Meta

from groundtree.engine.corpora.prose import Layout
from groundtree.engine.settings import CORPUS, LAYOUT, Shown, Situation
from groundtree.engine.surprisal.reading.options import ReadingOptions
from groundtree.engine.tasks.parse_scoring.options import MaxLength

_OF_FILES = (
    CORPUS,
    "conditions",
    "regions",
    "pairs",
    "effects",
    "suites",
)  # where a file of stimuli is summarised


def _may_parse(now: Situation) -> bool:
    """The RNNG joins in by itself only in Inspect."""
    return now.mode != CORPUS or now.values["beside"] not in ("auto", "none")


def _scores_words(now: Situation) -> bool:
    """In the Parsing lab, other models stand beside the RNNG only in Corpus."""
    return now.model != "rnng" or now.mode == CORPUS


Beside = Annotated[
    str,
    Meta(
        description="Further models, between commas: ids, folders or hf:NAME. auto is the "
        "shipped ones for a shipped model's typed input, and otherwise none"
    ),
    Shown("Models beside it", words={"auto": "The usual ones", "none": "None"}),
]
Regions = Annotated[
    str,
    Meta(description="Regions to compare, between commas; all is the whole sentence"),
    Shown("Regions to compare", empty="automatic", acts=_OF_FILES),
]
Grouping = Annotated[
    str,
    Meta(description="A column by which to break the results down"),
    Shown("Break down by column", empty="automatic", acts=_OF_FILES),
]


@dataclass(frozen=True)
class Search:
    """The widths of a beam search. They have no effect on a model without trees."""

    beam: Annotated[
        int,
        Meta(ge=1, le=2000, description="Parses that rnng keeps after each action"),
        Shown("RNNG's beam", unit="parses", rare=True, when=_may_parse),
    ] = 100
    word_beam: Annotated[
        int,
        Meta(ge=1, le=200, description="Parses that rnng keeps after each word"),
        Shown("RNNG's word beam", unit="parses", rare=True, when=_may_parse),
    ] = 10


@dataclass(frozen=True)
class DesignOptions(ReadingOptions):
    """Options for reading and summarising a file of stimuli."""

    beside: Beside = "auto"
    item: Annotated[
        str,
        Meta(description="The column of items, or several that name one, between commas"),
        Shown("Column of items", empty="automatic", rare=True, acts=_OF_FILES),
    ] = ""
    condition: Annotated[
        str,
        Meta(description="The column of conditions, or several to cross, between commas"),
        Shown("Column of conditions", empty="automatic", rare=True, acts=_OF_FILES),
    ] = ""
    region: Regions = ""
    region_columns: Annotated[
        str,
        Meta(description="Columns that hold the regions, between commas"),
        Shown("Columns of regions", empty="automatic", rare=True, acts=_OF_FILES),
    ] = ""
    by: Grouping = ""
    intervals: Annotated[
        Literal["within", "between"],
        Meta(description="within removes each item's mean, where items have every condition"),
        Shown(
            words={"within": "Within items", "between": "Between items"}, rare=True, acts=_OF_FILES
        ),
    ] = "within"
    items: Annotated[
        int,
        Meta(ge=0, le=10**9, description="Evaluate a sample of so many a group; 0 takes all"),
        Shown("Sample of each group", unit="items", empty="all items", rare=True, acts=_OF_FILES),
    ] = 0
    rows: Annotated[
        Literal["words", "tokens"],
        Meta(description="Words are as typed, between spaces; tokens split off n't and commas"),
        Shown(acts=("predict",)),  # that command, which the window does not have
    ] = "words"
    measures: Annotated[
        str,
        Meta(description="Columns to add to surprisal, between commas; or all, or none"),
        Shown(acts=("predict",)),
    ] = "all"
    prediction: Annotated[
        str,
        Meta(description="What should hold of each item, as in (5;%ambiguous%) > (5;%plain%)"),
        Shown(empty="none", rare=True, acts=_OF_FILES),
    ] = ""
    word_boundary: Annotated[
        Literal["corrected", "plain"],
        Meta(description="plain sums a pretrained model's pieces, with the space before the word"),
        Shown(
            "Pretrained models' spaces",
            words={"corrected": "End a word", "plain": "Begin a word"},
            rare=True,
            when=_scores_words,
        ),
    ] = "corrected"
    start_mark: Annotated[
        Literal["auto", "yes", "no"],
        Meta(description="Before a pretrained model's text. auto has none in SyntaxGym's suites"),
        Shown("Pretrained models' start mark", rare=True, when=_scores_words),
    ] = "auto"
    precision: Annotated[
        Literal["auto", "full", "half"],
        Meta(description="Of a pretrained model. auto is half if it has over a billion weights"),
        Shown("Pretrained models' precision", rare=True, when=_scores_words),
    ] = "auto"


def design_of(options: DesignOptions) -> dict[str, Any]:
    """Return the design options that differ from their defaults."""
    values = ((field, getattr(options, field.name)) for field in fields(DesignOptions))
    return {field.name: value for field, value in values if value != field.default}


@dataclass(frozen=True)
class SurprisalOptions(Search, DesignOptions):
    units: Annotated[
        str,
        Meta(description="LSTM units to show, such as 3,17; if empty, those that vary most"),
        Shown("LSTM units", empty="those that vary most", acts=("units",)),
    ] = ""
    max_length: Annotated[MaxLength, Shown(acts=_OF_FILES)] = 0
    layout: Annotated[Layout, LAYOUT] = "auto"
    tokenize: Annotated[
        Literal["auto", "no"],
        Meta(description="no takes what stands between spaces as a token"),
        Shown(
            "Split into tokens", words={"auto": "Automatically", "no": "At spaces only"}, rare=True
        ),
    ] = "auto"
