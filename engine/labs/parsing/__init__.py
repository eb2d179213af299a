"""Parsing: the recurrent neural network grammars of Blunsom's lecture, and a chart parser."""

from groundtree.engine.catalog import Example, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.corpora import conllu
from groundtree.engine.corpora.treebank import SUFFIXES
from groundtree.engine.labs.parsing import findings
from groundtree.engine.labs.parsing.settings import (
    DiscriminativeOptions,
    DiscriminativeRNNGSettings,
    GenerativeOptions,
    GenerativeRNNGSettings,
    InputOptions,
    SpanParserSettings,
)
lazy from groundtree.engine.labs.parsing.experiments import parsing_table
lazy from groundtree.engine.labs.parsing.models.discriminative_rnng import DiscriminativeRNNGModel
lazy from groundtree.engine.labs.parsing.models.rnng import RNNGModel
lazy from groundtree.engine.labs.parsing.models.span_parser import SpanParserModel

_VIEWS = (
    ViewSpec(
        "tree",
        "Tree",
        "main",
        "The parse, growing one action at a time. Phrases that are still open are boxed. The "
        "small tags are read off the model's states; they are no part of the tree's probability. "
        "A heavy branch leads to the child that has most of a phrase's attention: its head.",
    ),
    ViewSpec(
        "gold",
        "Against gold",
        "main",
        "The parse above the words and the gold tree below them. A missing bracket is in the gold "
        "tree only. An extra one is in the parse only; it is crossing if it also cuts through a "
        "gold phrase.",
        needs="a gold tree: paste one with Gold (--gold), or pick a sentence in Corpus",
    ),
    ViewSpec(
        "versus",
        "Against a model",
        "main",
        "This model's parse above the words and the other model's below, scored as if the other "
        "were gold.",
        needs="a second parser: choose one under Compare (--compare)",
    ),
    ViewSpec(
        "stack",
        "Stack and buffer",
        "strip",
        "NT pushes an open phrase, GEN or SHIFT pushes the next word, and REDUCE composes an open "
        "phrase and everything above it into one item. The generative model never sees the "
        "buffer: it has to predict each word.",
        printed=False,
    ),
    ViewSpec(
        "next",
        "Next action",
        "side",
        "The model's probabilities for the action to come, with the one taken in bold. Click a "
        "legal action to take over: the model completes the parse from there.",
        printed=False,
    ),
    ViewSpec(
        "beam",
        "Beam",
        "side",
        "The complete parses that the search found, best first, with their natural log "
        "probabilities and their shares of the beam's total. Click one to step through it.",
    ),
    ViewSpec(
        "derivation",
        "Derivation",
        "lower-side",
        "The actions with their probabilities; that of GEN includes the word's. Click a row to go "
        "there. Given room, the panel shows the stack and the buffer before each action too.",
    ),
)

_CHART_VIEWS = (
    _VIEWS[0],
    ViewSpec(
        "chart",
        "Chart",
        "main",
        "For each first word and last word, the probability that the span is a phrase.",
    ),
    *(view for view in _VIEWS if view.name in ("gold", "versus")),
    ViewSpec(
        "spans",
        "Spans",
        "side",
        "The spans that may be phrases, with the labels of those that the tree keeps.",
    ),
)

_EXAMPLES = (
    Example("A clause in a clause", "The children said that the old man found a house."),
    Example("From the lecture", "The happy students applaud."),
    Example("Two attachments", "She saw the man with a telescope."),
    Example("Agreement at a distance", "The keys to the cabinet are on the table."),
    Example("Auxiliary fronting", "Is the man who is tall happy?"),
    Example("Garden path", "The horse raced past the barn fell."),
    Example("Unknown words", "The slithy toves were gimbling in the wabe."),
    Example(
        "With a gold tree (model-labelled)",
        "(S (NP (PRP We)) (VP (VBD ate) (NP (NP (DT the) (NN soup)) (PP (IN from) (NP (DT the) "
        "(NN market)))) (PP (IN with) (NP (DT a) (NN spoon)))) (. .))",
    ),
)

_CITATION = "Dyer, Kuncoro, Ballesteros and Smith 2016, Recurrent neural network grammars"

LAB = Lab(
    id="parsing",
    title="Parsing",
    summary="Trees, action by action",
    position=1,
    input_hint="Type a sentence, or paste a bracketed tree",
    data_hint="A treebank: a file, a folder or a name such as gum:dev",
    gold_hint="A tree in brackets, on one line or many. Its words become the sentence.",
    scores_tree_files=True,
    suffixes=(*SUFFIXES, conllu.SUFFIX),
    signatures=((r"\A\s*(?:\((?:ROOT|TOP|S)?\s*\([A-Z]|#\d+:\S*\[\d+\] )", ""),),
    models=(
        ModelSpec(
            "rnng",
            "A joint model of words and trees, parsed with a beam",
            _CITATION,
            lambda: RNNGModel,
            GenerativeRNNGSettings,
            GenerativeOptions,
            _VIEWS,
            _EXAMPLES,
            default_data="toy-english",
            samples=True,
            title="Generative RNNG",
            group="Action by action",
        ),
        ModelSpec(
            "rnng-disc",
            "Reads the whole sentence, then predicts its tree",
            _CITATION,
            lambda: DiscriminativeRNNGModel,
            DiscriminativeRNNGSettings,
            DiscriminativeOptions,
            _VIEWS,
            _EXAMPLES,
            default_data="toy-english",
            title="Discriminative RNNG",
            group="Action by action",
        ),
        ModelSpec(
            "span-parser",
            "On a pretrained encoder: most accurate, yours to train",
            "Kitaev and Klein 2018, Constituency parsing with a self-attentive encoder",
            lambda: SpanParserModel,
            SpanParserSettings,
            InputOptions,
            _CHART_VIEWS,
            _EXAMPLES,
            default_data="toy-english",
            unshipped="train it (on the Train page, or with "
            "`groundtree train span-parser --data TREEBANK -o RUN`, which downloads its encoder), "
            "and use the run in its place",
            title="Chart parser",
            group="Span by span",
        ),
    ),
    experiments=(
        Experiment(
            "parsing",
            "Discriminative and generative parsing",
            "Does a model of the words parse better than one that only reads them? The shipped "
            "parsers on GUM's test documents: each with its own beam search, and the generative "
            "one choosing among the other's samples, as in the lecture. Needs gum.",
            lambda: parsing_table,
            finding=findings.parsing,
        ),
    ),
)
