"""Latent trees: classifiers that build a tree over their input, from three of the lectures."""

from dataclasses import replace
from typing import Any

from groundtree.engine.catalog import Deferred, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.latent import findings, settings, views
from groundtree.engine.labs.latent.examples import BY_TASK, EXPRESSIONS, SENTENCES, examples_of
from groundtree.engine.settings import with_defaults
from groundtree.engine.tasks.classification.settings import ClassifierOptions
from groundtree.engine.tasks.classification.views import CLASSIFIER_VIEWS
lazy from groundtree.engine.labs.latent.experiments.latent_grammar import latent_grammar
lazy from groundtree.engine.labs.latent.experiments.listops import listops_table
lazy from groundtree.engine.labs.latent.experiments.red_flags import red_flags
lazy from groundtree.engine.labs.latent.experiments.sentiment import sentiment_table
lazy from groundtree.engine.labs.latent.experiments.spinn_encoders import encoder_table
lazy from groundtree.engine.labs.latent.models.beam_tree import BeamTreeModel
lazy from groundtree.engine.labs.latent.models.cnn import CNNModel
lazy from groundtree.engine.labs.latent.models.lstm import LSTMModel
lazy from groundtree.engine.labs.latent.models.naive_bayes import NaiveBayesModel
lazy from groundtree.engine.labs.latent.models.rl_spinn import RLSPINNModel
lazy from groundtree.engine.labs.latent.models.soft_chart import SoftChartModel
lazy from groundtree.engine.labs.latent.models.spinn import SPINNModel
lazy from groundtree.engine.labs.latent.models.st_gumbel import STGumbelModel
lazy from groundtree.engine.labs.latent.models.svm import SVMModel
lazy from groundtree.engine.labs.latent.models.tree_lstm import TreeLSTMModel
lazy from groundtree.engine.labs.latent.models.word_average import WordAverageModel

_DEFAULTS = {"batch_size": 128, "learning_rate": 0.01}


def _spec(
    id: str,
    summary: str,
    citation: str,
    implementation: Deferred,
    kind: type,
    shown: tuple[ViewSpec, ...] = CLASSIFIER_VIEWS,
    *,
    title: str,
) -> ModelSpec:
    shared = ClassifierOptions, shown, EXPRESSIONS, "generated-listops"
    group = "Baselines without trees" if shown == CLASSIFIER_VIEWS else "Trees on ListOps"
    spec = ModelSpec(id, summary, citation, implementation, kind, *shared, examples_of=examples_of)
    return replace(spec, title=title, group=group)


def _on_task(spec: ModelSpec, ending: str, what: str, data: str, **defaults: Any) -> ModelSpec:
    """Return the same model, as shipped for a second task with settings that suit it."""
    return replace(
        spec,
        id=f"{spec.id}-{ending}",
        title=f"{spec.title} on {ending.upper()}",
        group="Trees on English",
        summary=f"The same model, trained for {what}",
        settings=with_defaults(spec.settings, vectors="glove", **defaults),
        default_data=data,
        examples=BY_TASK.get(defaults["task"], SENTENCES),
    )


_BEAM = _spec(
    "beam-tree",
    "Beam search over merges, taught by answers alone",
    "Ray Chowdhury and Caragea 2023, Efficient beam tree recursion",
    lambda: BeamTreeModel,
    with_defaults(settings.BeamTreeSettings, batch_size=128, learning_rate=0.003),
    views.BEAM,
    title="Beam tree",
)
_TREE = _spec(
    "tree-lstm",
    "Composes along parser, balanced or other given trees",
    "Tai, Socher and Manning 2015, Improved semantic representations from tree-structured LSTMs",
    lambda: TreeLSTMModel,
    with_defaults(settings.TreeLSTMSettings, **_DEFAULTS),
    views.TREE_LSTM,
    title="TreeLSTM",
)
_SPINN = _spec(
    "spinn",
    "A shift-reduce parser and a TreeLSTM, taught by parses",
    "Bowman et al. 2016, A fast unified model for parsing and sentence understanding",
    lambda: SPINNModel,
    with_defaults(settings.SPINNSettings, **_DEFAULTS),
    views.SHIFT_REDUCE,
    title="SPINN",
)
_RL_SPINN = _spec(
    "rl-spinn",
    "SPINN whose parser learns from reward, by REINFORCE",
    "Yogatama et al. 2017, Learning to compose words into sentences with reinforcement learning",
    lambda: RLSPINNModel,
    with_defaults(settings.RLSPINNSettings, **_DEFAULTS),
    views.SHIFT_REDUCE,
    title="RL-SPINN",
)
_GUMBEL = _spec(
    "st-gumbel",
    "Merges the best pair of neighbours at each level",
    "Choi, Yoo and Lee 2018, Learning to compose task-specific tree structures",
    lambda: STGumbelModel,
    with_defaults(settings.STGumbelSettings, **_DEFAULTS),
    views.GUMBEL,
    title="ST-Gumbel",
)
_CHART = _spec(
    "soft-chart",
    "A chart in which every span blends all its splits",
    "Maillard, Clark and Yogatama 2019, Jointly learning sentence embeddings and syntax",
    lambda: SoftChartModel,
    with_defaults(settings.SoftChartSettings, batch_size=64, learning_rate=0.01, longest=16),
    views.CHART,
    title="Soft chart",
)
_BASELINES = (
    _spec(
        "lstm-encoder",
        "Reads forwards, backwards or both ways",
        "Hochreiter and Schmidhuber 1997, Long short-term memory",
        lambda: LSTMModel,
        with_defaults(settings.LSTMSettings, **_DEFAULTS),
        title="LSTM encoder",
    ),
    _spec(
        "cnn-encoder",
        "Two convolutions and each feature's largest value",
        "Kim 2014, Convolutional neural networks for sentence classification",
        lambda: CNNModel,
        with_defaults(settings.EncoderSettings, batch_size=128),
        title="CNN encoder",
    ),
    _spec(
        "word-average",
        "A plain or weighted average of word vectors",
        "Arora, Liang and Ma 2017, A simple but tough-to-beat baseline for sentence embeddings",
        lambda: WordAverageModel,
        with_defaults(settings.WordAverageSettings, batch_size=128),
        title="Word average",
    ),
    _spec(
        "naive-bayes",
        "Counts the words of the input by label",
        "Wang and Manning 2012, Baselines and bigrams",
        lambda: NaiveBayesModel,
        settings.LinearSettings,
        title="Naive Bayes",
    ),
    _spec(
        "svm",
        "A support vector machine on the words of the input",
        "Wang and Manning 2012, Baselines and bigrams",
        lambda: SVMModel,
        settings.LinearSettings,
        title="Linear SVM",
    ),
)
_ON_ENGLISH: dict[str, Any] = {"dropout": 0.25, "learning_rate": 0.002}
_SENTIMENT = _ON_ENGLISH | {"task": "sst2", "vocabulary": 12_000}
_INFERENCE = _ON_ENGLISH | {"task": "nli", "vocabulary": 5000, "batch_size": 64}

LAB = Lab(
    id="latent",
    title="Latent trees",
    summary="Structure learned from a task",
    position=2,
    input_hint="Type an expression, a sentence, or premise | hypothesis, as the model's task is",
    data_hint="ListOps, SST, an inference set, a table of sentence and label, or a name: sst:dev",
    gold_hint="A tree such as ( ( A boy ) ( drags sleds ) ). Its words become the input.",
    signatures=(
        (r"(?i)\A(?:entailment|neutral|contradiction)\t\( ", "spinn-snli"),
        (r'(?i)(?:^|[\t,;])[ ("]*\[(?:MAX|MIN|MED|SM)[ ,()]+[\d\[]', "beam-tree"),
        (r"\A\s*\([0-4] \([0-4] (?:\([0-4] )*[^\s()]+\)", "beam-tree-sst"),
        (
            r'(?i)\b(?:sentence1|sentence_A|premise)"?[\t,;:].*\b(?:sentence2|sentence_B|hypothesis)\b',
            "spinn-snli",
        ),
        (r"(?i)\A(?=.*\b(?:sentence|text|review)\b)(?=.*\blabel\b)[^\n]*[\t,;]", "beam-tree-sst"),
    ),
    models=(
        *(_BEAM, _TREE, _SPINN, _RL_SPINN, _GUMBEL, _CHART),
        _on_task(_BEAM, "sst", "binary sentiment", "sst", **_SENTIMENT),
        _on_task(_TREE, "sst5", "five-way sentiment", "sst", **_SENTIMENT | {"task": "sst5"}),
        _on_task(_GUMBEL, "sst", "binary sentiment", "sst", **_SENTIMENT),
        _on_task(_SPINN, "snli", "inference", "snli:train", **_INFERENCE),
        *_BASELINES,
    ),
    strip_share=27,
    experiments=(
        Experiment(
            "listops",
            "ListOps: who finds the structure?",
            "Bowman's table, with the shipped models: accuracy on the published test file, by "
            "length and by depth, and how much of the true structure each model's trees hold. "
            "The quick version uses a few generated expressions instead.",
            lambda: listops_table,
            finding=findings.listops,
        ),
        Experiment(
            "sentiment",
            "Sentiment with and without syntax",
            "Blunsom's table. Every method is trained briefly on binary SST with its labelled "
            "phrases, from 50-dimensional GloVe vectors. Weights are chosen on a held-out part of "
            "the training set, and scored on the dev set.",
            lambda: sentiment_table,
            finding=findings.sentiment,
        ),
        Experiment(
            "spinn-encoders",
            "SPINN against other encoders",
            "Hill's table of sentence encoders for inference, with Bowman's two latent-tree "
            "learners. All are trained briefly and equally on SNLI's dev file, and scored on the "
            "first 1,024 training pairs. Needs snli, glove and ptb_sample.",
            lambda: encoder_table,
            finding=findings.spinn_encoders,
        ),
        Experiment(
            "red-flags",
            "Red flags: do the trees matter?",
            "Bowman found that a TreeLSTM does about as well at inference with balanced, random "
            "or left-branching trees as with a parser's. ListOps is the control, where they must "
            "matter. SNLI here is a small part: its dev file for training, and the first 1,024 "
            "training pairs for testing.",
            lambda: red_flags,
            finding=findings.red_flags,
        ),
        Experiment(
            "latent-grammar",
            "What grammar is learned?",
            "Five restarts each of RL-SPINN and ST-Gumbel, trained briefly on a part of MultiNLI. "
            "Do their trees agree with each other, with trivial trees, or with treebanks?",
            lambda: latent_grammar,
            finding=findings.latent_grammar,
        ),
    ),
)
