"""The language models, against plain versions and against the laws of probability."""

import csv
import math

import numpy as np
import pytest
import torch

import tiny_transformers
from groundtree import engine
from groundtree.engine import jobs
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.model import Query
from groundtree.engine.surprisal.language import load_language_model, score
from groundtree.engine.surprisal.options import Search
from groundtree.engine.surprisal.spelling import spelling_model

SHIPPED = ["ngram", "lstm-lm", "rnng", "transformer-lm"]


@pytest.mark.parametrize("name", SHIPPED)
def test_next_word_probabilities_sum_to_one_and_are_those_that_are_scored(name):
    model, sentence = load_language_model(name), Sentence.of("The zorbs didn't leave.")
    search = Search(beam=500, word_beam=50)
    trace, (scored,) = model.trace(sentence, search), score(model, [sentence], search)
    # The RNNG's sum is over the trees that the search follows, so it lacks a little.
    lack = 0.05 if name == "rnng" else 1e-6
    assert ((1 - lack < trace.expected.sum(axis=1)) & (trace.expected.sum(axis=1) < 1.00001)).all()
    ids = [*model.vocabulary.encode(sentence.tokens), -1]
    picked = trace.expected[range(len(ids)), ids]
    (spelling,) = spelling_model(model.vocabulary).log_probs([sentence.tokens])
    assert spelling[1] < -5
    assert np.log(picked) + spelling == pytest.approx(scored, abs=0.35 if name == "rnng" else 1e-4)
    assert trace.log_probs == pytest.approx(scored, abs=1e-4)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_word_is_scored_without_looking_ahead_or_at_other_sentences(name):
    model = load_language_model(name)
    texts = "The dog barks.", "The dog barks at the old man.", "No."
    together = score(model, list(map(Sentence.of, texts)))
    assert together[0][:3] == pytest.approx(together[1][:3], abs=1e-3)
    assert together[2] == pytest.approx(score(model, [Sentence.of("No.")])[0], abs=1e-3)


def test_the_shipped_models_share_a_vocabulary_and_beat_word_frequencies():
    assert len({load_language_model(name).vocabulary for name in SHIPPED}) == 1
    sentences = list(map(Sentence.of, engine.models()[0]["example"].split(" / ")))
    counted = load_language_model("ngram")
    ids = counted.vocabulary.encode(sentences[0].tokens)
    for name in SHIPPED:
        found = score(load_language_model(name), sentences)[0]
        assert found.sum() > counted.counts.unigram_log_probs(ids).sum() + 10


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("ngram", {}),
        ("lstm-lm", {"steps": 120, "word_size": 16, "hidden_size": 32, "snapshots": 1}),
        ("lstm-lm", {"steps": 120, "hidden_size": 32, "snapshots": 1, "softmax_samples": 10}),
        ("transformer-lm", {"steps": 150, "word_size": 16, "hidden_size": 32, "snapshots": 1}),
    ],
)
def test_a_fresh_run_beats_a_unigram_model(model, settings, tmp_path):
    run = engine.train(model, tmp_path / "run", "toy-english", **settings)
    unigram = engine.train("ngram", tmp_path / "unigram", "toy-english", order=1)
    own, baseline = (engine.evaluate(x, "toy-english", seed=5) for x in (run, unigram))
    assert own["perplexity"] < 0.7 * baseline["perplexity"]


@pytest.mark.parametrize("name", ["lstm-lm", "transformer-lm"])
def test_samples_follow_the_seed(name):
    assert engine.sample(name, 4, seed=1) == engine.sample(name, 4, seed=1)
    assert len({*engine.sample(name, 4, seed=1), *engine.sample(name, 4, seed=2)}) == 8


def test_bits_a_word_stand_beside_a_pretrained_models(tmp_path):
    tiny_transformers.build(tmp_path / "tiny", "causal")
    (text := tmp_path / "a.txt").write_text("The dogs cannot bark.\nThe zorb.\n")
    options = {"beside": str(tmp_path / "tiny")}
    metrics = engine.evaluate("ngram", text, **options)
    rows = list(csv.DictReader(engine.predict("ngram", text, rows="tokens", **options)))
    for model, name in (("ngram", "bits_per_word"), ("tiny", "tiny_bits_per_word")):
        mean = np.mean([float(row["surprisal"]) for row in rows if row["model"] == model])
        assert metrics[name] == pytest.approx(mean, abs=1e-3)
    assert metrics["tiny_perplexity"] is None  # which would lack the ends of sentences


def test_the_pieces_of_a_pretrained_model_are_summed_to_words(tmp_path):
    network, pieces = tiny_transformers.build(tmp_path / "tiny", "causal")
    ids = [pieces[x] for x in ["[CLS]", "the", "dog", "##s", "can", "##not", "bark", "."]]
    with torch.no_grad():
        expected = network(torch.tensor([ids])).logits[0].log_softmax(dim=1)
    bits = (-expected[range(7), ids[1:]] / math.log(2)).tolist()
    (tmp_path / "a.txt").write_text("The dogs cannot bark.\nThe dog.\n")
    lines = engine.predict("ngram", tmp_path / "a.txt", beside=str(tmp_path / "tiny"))
    found = [float(line.split(",")[4]) for line in lines if line.startswith("1,tiny,")]
    assert found == pytest.approx(
        [bits[0], sum(bits[1:3]), sum(bits[3:5]), sum(bits[5:])], abs=1e-3
    )
    shown = engine.inspect("ngram", "The dog.", beside=str(tmp_path / "tiny"))["surprisal"]
    assert shown.tracks[1].bits[0][-1] is None  # the end is undefined, not zero
    trace = load_language_model(str(tmp_path / "tiny")).trace(Sentence.of("The dog."), Search())
    assert trace.expected.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ", {}, "the sentence is empty"),
        ("word " * 501, {}, "limit of 500 words"),
        ("[a/b] [c/d] [e/f] [g/h]", {}, "more than 8 sentences"),
        ("A dog.", {"beside": "gpt2"}, "write hf:NAME"),
        ("A dog.", {"beside": "rnng-disc"}, "not a language model"),
        ("A dog.", {"units": "5000"}, "units cannot be '5000'"),
        ("absent.csv", {}, "no such file"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_typed_input(text, options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.inspect("lstm-lm", text, **options)


def test_the_views_of_a_sentence_agree():
    results = engine.inspect("lstm-lm", "The [old /]zorb left.", choice=1)
    shown, parses = results["surprisal"], results["parses"]
    assert [own[:-1] for own in shown.sentences] == [
        ("The", "old", "zorb", "left", "."),
        ("The", "zorb", "left", "."),
    ]
    assert shown.steps == parses.steps == results["next"].steps == 5
    assert all(track.stand_ins[1][1] for track in shown.tracks)
    assert results["units"].columns[1] == "zorb (unknown)"
    for before, beam in zip(parses.beams, parses.beams[1:], strict=False):
        assert sum(reading.share for reading in beam) == pytest.approx(1)
        assert all(each.brackets.startswith(before[each.parent].brackets) for each in beam)


def test_the_window_first_gets_the_quick_models_with_their_final_numbers():
    early, whole = jobs.inspection_on_screen(Query("ngram", "The dog [barks/bark].", choice=1))
    first, last = (found.results["surprisal"].tracks for found in (early, whole))
    assert [track.model for track in last] == SHIPPED
    assert first == tuple(track for track in last if track.model != "rnng")


@pytest.mark.parametrize("name", ["lstm-lm", "transformer-lm"])
def test_a_run_that_starts_from_another_keeps_its_words_and_its_scores(name, tmp_path):
    run = engine.train(name, tmp_path / "run", start_from=name, steps=1, learning_rate=1e-9)
    sentence = [Sentence.of("The photographers left Nairobi.")]  # none of it is in the new data
    before, after = (score(load_language_model(str(own)), sentence)[0] for own in (name, run))
    assert after == pytest.approx(before, abs=0.05)
    with pytest.raises(engine.InputError, match=f"must be a trained {name}"):
        engine.train(name, tmp_path / "other", start_from="ngram")
