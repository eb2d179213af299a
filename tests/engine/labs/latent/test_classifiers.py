import csv
import math
import random

import pytest

from groundtree import engine
from groundtree.engine import catalog
from groundtree.engine.corpora import listops
from groundtree.engine.errors import InputError
from groundtree.engine.labs.latent import LAB
from groundtree.engine.tasks.classification.data import TrainingData, generated
from groundtree.engine.tasks.classification.settings import TaskSettings
from groundtree.engine.trees.binary import spans_of

EXPRESSION = "[MAX 2 [SM 8 5 [MIN 6 1 ] ] [MED 0 9 3 ] ]"
ON_LISTOPS = [spec.id for spec in LAB.models if spec.default_data == listops.GENERATED]
TINY = {"size": 12, "batch_size": 16, "snapshots": 2, "learning_rate": 0.02}


def probabilities(results):
    return {row.label: row.values[0] for row in results["prediction"].rows}


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    """Sentiment trees whose one loaded word decides their label."""
    rng, lines = random.Random(0), []
    for _ in range(150):
        label, word = rng.choice([(4, "superb"), (3, "fine"), (1, "dull"), (0, "awful")])
        first, second = rng.sample(["the", "film", "plot", "was", "so", "very", "is", "a"], 2)
        lines.append(f"({label} (2 {first}) ({label} (2 {second}) ({label} {word})))")
    (path := tmp_path_factory.mktemp("data") / "reviews.txt").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("model", ON_LISTOPS)
def test_every_shipped_model_beats_the_majority_label(model):
    metrics = engine.evaluate(model, seed=3, max_length=16)
    assert metrics["accuracy"] > metrics["majority_accuracy"] + 0.05


@pytest.mark.parametrize("model", ["beam-tree", "tree-lstm"])
def test_listops_is_solved_beyond_the_lengths_of_training(model, tmp_path):
    long = [item for item in generated(5, 1500, 200) if len(item.sentences[0]) > 50][:100]
    (path := tmp_path / "long.tsv").write_text(
        "\n".join(f"{item.label}\t{' '.join(item.sentences[0])}" for item in long)
    )
    metrics = engine.evaluate(model, path)
    assert metrics["accuracy"] > 0.93
    assert metrics["list_recall"] > 0.99


@pytest.mark.parametrize(
    ("model", "least"),
    [
        ("beam-tree-sst", 0.8),
        ("st-gumbel-sst", 0.8),
        ("tree-lstm-sst5", 0.42),
        ("spinn-snli", 0.55),
    ],
)
def test_the_models_for_english_on_data_that_they_never_saw(data, model, least):
    assert engine.evaluate(model, max_length=25)["accuracy"] > least


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        *((model, {}) for model in ON_LISTOPS),
        *(("tree-lstm", {"trees": trees}) for trees in ("balanced", "random", "left", "right")),
        *(("spinn", {"variant": variant}) for variant in ("pi", "pi-nt")),
        *(("rl-spinn", {"syntax": syntax}) for syntax in ("supervised", "semi-supervised")),
        ("lstm-encoder", {"direction": "bidirectional"}),
        ("word-average", {"weighting": "inverse-frequency"}),
    ],
)
def test_every_encoder_learns_sentiment(model, settings, reviews, tmp_path):
    is_neural = model not in ("naive-bayes", "svm")
    run = engine.train(
        model, tmp_path / "run", reviews, **settings, **(TINY | {"steps": 50}) if is_neural else {}
    )
    assert engine.evaluate(run, reviews)["accuracy"] > 0.9
    assert probabilities(engine.inspect(run, "(2 (2 so) (2 superb))"))["positive"] > 0.5
    assert catalog.find(run)[0].examples != catalog.find(model)[0].examples


@pytest.mark.parametrize("model", ["beam-tree", "tree-lstm", "soft-chart", "svm"])
def test_a_table_of_pairs_with_the_user_s_own_labels(model, tmp_path):
    rows = [
        ("We left.", f"{name} {word}.", label)
        for name in "ABCDEF"
        for word, label in (("ran", "=Go"), ("sat", "stay"))
    ]
    (path := tmp_path / "own.csv").write_text(
        "premise,hypothesis,label\n" + "\n".join(map(",".join, rows))
    )
    run = engine.train(
        model, tmp_path / "run", path, **(TINY | {"steps": 40}) if model != "svm" else {}
    )
    predicted = list(csv.DictReader(engine.predict(run, path)))
    assert [row["prediction"] for row in predicted] == ["'=go", "stay"] * 6
    assert probabilities(engine.inspect(run, "We left. | A sat.", side="premise"))["stay"] > 0.5
    with pytest.raises(InputError, match="a premise and a hypothesis"):
        engine.inspect(run, "We left.")


def test_a_resumed_run_is_the_uninterrupted_one(tmp_path):
    class Stop(Exception):
        pass

    def stop(event):
        if getattr(event, "done", 0) == 7:
            raise Stop

    settings = TINY | {"steps": 12, "dev_size": 10}
    whole = engine.train("beam-tree", tmp_path / "whole", **settings)
    with pytest.raises(Stop):
        engine.train("beam-tree", tmp_path / "parts", listener=stop, **settings)
    parts = engine.train("beam-tree", tmp_path / "parts")
    name = "snapshots/step-12.safetensors"
    assert (whole / name).read_bytes() == (parts / name).read_bytes()


def test_held_out_and_excluded_examples_are_not_trained_on(reviews, tmp_path):
    found = TrainingData.read([str(reviews)], TaskSettings())
    assert found.dev
    assert {item.sentences for item in found.dev}.isdisjoint(i.sentences for i in found.items)
    unwanted = [item.sentences[0] for item in generated(1, 200, 8)]
    (tmp_path / "test.txt").write_text("\n".join(map(" ".join, unwanted)))
    avoided = TrainingData.read(
        [listops.GENERATED], TaskSettings(exclude=str(tmp_path / "test.txt"))
    ).avoided
    assert {item.sentences[0] for item in generated(1, 200, 8, avoided)}.isdisjoint(unwanted)


def test_the_beam_tree_never_sees_a_parse():
    tokens = EXPRESSION.split()
    right_branching = (
        " ".join(f"( {token}" for token in tokens[:-1]) + " ]" + " )" * (len(tokens) - 1)
    )
    plain, parsed = (engine.inspect("beam-tree", text) for text in (EXPRESSION, right_branching))
    assert (plain["tree"], probabilities(plain)) == (parsed["tree"], probabilities(parsed))
    assert plain["gold"].below.order != parsed["gold"].below.order


@pytest.mark.parametrize("model", ["beam-tree", "st-gumbel", "rl-spinn", "soft-chart", "tree-lstm"])
def test_a_whole_tree_can_be_forced(model):
    results = engine.inspect(model, EXPRESSION, moves=["gold"])
    assert results["gold"].headline.startswith("F1 100.0")
    assert all(row.before is not None for row in results["prediction"].rows)
    assert results["next"].moves_until(results["next"].steps) == results["gold"].moves_below


def test_a_bad_merge_spoils_the_answer():
    own, spoiled = (
        engine.inspect("tree-lstm", "[SM 8 [MAX 1 5 ] 3 ]", moves=m) for m in ([], ["2", "6", "3"])
    )
    assert (1, 3) in spans_of(spoiled["tree"].order, 8)
    assert probabilities(own)["6"] > 0.9 > probabilities(spoiled)["6"]


def test_a_baseline_stands_beside_another():
    rows = engine.inspect("svm", EXPRESSION, compare="naive-bayes")["prediction"].rows
    assert {row.label: row.values[1] for row in rows} == probabilities(
        engine.inspect("naive-bayes", EXPRESSION)
    )


def test_the_views_of_a_beam_agree():
    results = engine.inspect("beam-tree", EXPRESSION, choice=2, compare="rl-spinn")
    tree, beam = results["tree"].parts["beam-tree"], results["beam"]
    assert beam.hypotheses(beam.steps)[2] == (
        tree.order,
        pytest.approx(results["trees"].rows[2][1]),
    )
    chosen = [row[5] for row in results["pyramid"].table().rows if row[6]]
    assert sum(map(math.log, chosen)) == pytest.approx(beam.log_probs[-1, 2], abs=1e-3)
    assert results["versus"].below.order == engine.inspect("rl-spinn", EXPRESSION)["tree"].order


@pytest.mark.parametrize("model", ON_LISTOPS[:7])
@pytest.mark.parametrize("text", ["7", "[SM " * 330 + "1 " + "2 ] " * 330])
def test_the_shortest_and_a_very_deep_expression(model, text):
    results = engine.inspect(model, text)
    assert sum(probabilities(results).values()) == pytest.approx(1, abs=1e-4)
    assert "tree" not in results or len(results["tree"].order) == len(text.split()) - 1


@pytest.mark.parametrize(
    ("model", "question", "message"),
    [
        ("beam-tree", {"moves": ["16"]}, "not a number from 1 to 15"),
        ("beam-tree", {"moves": ["2", "2"]}, "already merged"),
        ("beam-tree", {"choice": 5}, "no tree of rank 6"),
        ("spinn", {"moves": ["shift", "reduce"]}, "move 2, REDUCE, is illegal"),
        ("svm", {"moves": ["1"]}, "builds no tree"),
    ],
)
def test_bad_moves(model, question, message):
    with pytest.raises(InputError, match=message):
        engine.inspect(model, EXPRESSION, **question)


def test_data_of_another_task_is_refused(reviews):
    with pytest.raises(
        InputError, match="holds single sentences, but this model's task is listops"
    ):
        engine.evaluate("beam-tree", reviews)


@pytest.mark.parametrize("name", [experiment.id for experiment in LAB.experiments])
def test_the_experiments_run(data, name):
    report = engine.experiment(name, quick=True)
    assert report.results.keys() == engine.experiment(name, recorded=True).results.keys()
    assert all(0 <= value <= 1 for key, value in report.metrics.items() if key != "n")
