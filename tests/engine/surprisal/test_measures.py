"""The measures beside surprisal, and the sharing of prefixes, against plain versions."""

import csv
import random

import numpy as np
import pytest
from scipy.stats import entropy

from groundtree import engine
from groundtree.engine.corpora.prose import sentence_ends
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.labs.parsing.stacks import Stacks
from groundtree.engine.surprisal.language import load_language_model, score
from groundtree.engine.surprisal.measures import token_measures, word_features
from groundtree.engine.surprisal.options import Search
from groundtree.engine.surprisal.prefixes import PrefixTree, prefix_batches

SHIPPED = ["ngram", "lstm-lm", "rnng", "transformer-lm"]
SEARCH = Search(beam=20, word_beam=4)
TEXTS = ["The old dog", "The old dogs bark.", "A zorb left.", "The old dog barks.", "The old dog"]


def predicted(model, text, tmp_path, **options):
    (path := tmp_path / "a.csv").write_text(f"sentence\n{text}\n")
    return list(csv.DictReader(engine.predict(model, path, **options)))


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_has_each_prefix_once_and_batches_keep_to_their_size(seed):
    rng = random.Random(seed)
    rows = [rng.choices(range(3), k=rng.randint(1, 9)) for _ in range(60)]
    tree = PrefixTree(rows)
    assert len(tree) == len({tuple(row[: n + 1]) for row in rows for n in range(len(row))})
    for row, path in zip(rows, tree.paths, strict=True):
        assert tree.tokens[tree.ancestry()[path[-1]]].tolist() == row
    batches = list(prefix_batches(rows, 20))
    assert sorted(at for batch in batches for at in batch) == list(range(60))
    assert max(len(PrefixTree([rows[at] for at in batch])) for batch in batches) <= 20


@pytest.mark.parametrize("name", SHIPPED)
def test_sentences_that_share_prefixes_measure_as_they_do_alone(name):
    model, sentences = load_language_model(name), list(map(Sentence.of, TEXTS))
    batches = token_measures(model, sentences, SEARCH, ["entropy"])
    together = {at: own for batch in batches for at, own in batch.items()}
    for at, sentence in enumerate(sentences):
        alone = model.trace(sentence, SEARCH)
        wanted = {"log_prob": alone.log_probs, "entropy": entropy(alone.expected, base=2, axis=1)}
        for measure, values in (wanted | alone.measures).items():
            assert together[at][measure] == pytest.approx(values, abs=2e-3, nan_ok=True), measure


def test_the_rnng_searches_a_shared_prefix_once(monkeypatch):
    model, advance, counts = load_language_model("rnng"), Stacks.advance, []
    monkeypatch.setattr(Stacks, "advance", lambda *a: counts.append(len(a[1])) or advance(*a))
    start = "The keys to the old cabinet by the door"
    score(model, [Sentence.of(f"{start} are")], SEARCH)
    one = sum(counts)
    score(model, [Sentence.of(f"{start} {verb}") for verb in ("are", "is", "was", "were")], SEARCH)
    assert sum(counts) - one < 2 * one


def test_the_rnngs_columns_follow_its_parse(tmp_path):
    text = "The children said that the old man found a house ."
    rows = predicted("rnng", text, tmp_path)
    spans = engine.inspect("rnng", text)["tree"].tree.spans
    for at, row in enumerate(rows):
        assert int(row["nodes_opened"]) == sum(span.start == at for span in spans)
        assert int(row["nodes_closed"]) == sum(span.end == at + 1 for span in spans)
        assert 0 <= float(row["syntactic_surprisal"]) <= float(row["surprisal"])
        assert int(row["effort"]) > 0
    wide = predicted("rnng", text, tmp_path, beam=100, word_beam=10, measures="effort")
    assert sum(int(row["effort"]) for row in wide) > sum(int(row["effort"]) for row in rows)


def test_a_word_has_the_entropy_before_it_and_the_reduction_across_it(tmp_path):
    words, tokens = (
        predicted("lstm-lm", "She doesn't want to go.", tmp_path, rows=rows)
        for rows in ("words", "tokens")
    )
    before = [float(row["entropy"]) for row in tokens]  # She does n't want to go .
    assert [float(row["entropy"]) for row in words] == [before[at] for at in (0, 1, 3, 4, 5)]
    for row, (start, end) in zip(words, [(0, 1), (1, 3), (3, 4), (4, 5)], strict=False):
        wanted = max(before[start] - before[end], 0)
        assert float(row["entropy_reduction"]) == pytest.approx(wanted, abs=2e-4)
    assert "effort" not in words[0] and words[1]["length"] == "7"
    assert list(predicted("lstm-lm", "Go.", tmp_path, measures="none")[0])[-1] == "read_as"
    for names, message in (("entorpy", "no measure is called"), ("effort", "a measure of rnng")):
        with pytest.raises(engine.InputError, match=message):
            predicted("lstm-lm", "Go.", tmp_path, measures=names)


def test_frequency_ignores_case_and_punctuation():
    found = word_features(["the", "“The,", "cabinet", "xqzzyv", "—", "cafe\u0301"])
    the, quoted, cabinet, junk, dash, _ = found["log_frequency"]
    assert the == quoted > cabinet > junk > 0 and np.isnan(dash)
    assert the == pytest.approx(np.log10(0.055e9), abs=0.1)  # about one word in eighteen
    assert found["length"][-1] == 4


def test_sentences_end_at_their_marks_and_not_at_abbreviations():
    words = [
        "Mr.",
        "Lee",
        "left.",
        "'Why?'",
        "she",
        "said.",
        "'Go!'",
        "He",
        "went",
        "(at",
        "3.5",
        "mph).",
        "The",
        "end",
    ]
    assert sentence_ends(words) == [3, 6, 7, 12, 14]
