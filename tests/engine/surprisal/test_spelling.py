"""Under an open vocabulary, the probabilities of all strings sum to one."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from groundtree import engine
from groundtree.engine.corpora.morphology import part_of, stem_of
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.surprisal.language import bits, load_language_model, score
from groundtree.engine.surprisal.spelling import SpellingModel

ROOTS = "<unk-9>", "<unk-Xx>", "<unk-x>", "<unk>"
LANGUAGE_MODELS = ["ngram", "lstm-lm", "rnng", "transformer-lm"]


def test_the_strings_of_each_token_sum_to_one():
    """By enumeration, in a world of four characters, where a word may begin with a capital."""
    classes = (*ROOTS, "<unk-x-a>", "<unk-x-+a>", "<unk-Xx-7>", "<unk-9-a>")
    words = "a", "+", "a+", "+a", "Aa", "7", "7a", "a7", "++", "aa", "7+", "77"
    vocabulary = Vocabulary(classes, words, capital_rate=0.7)
    model = SpellingModel(vocabulary, code_points=4)
    # No known word has a "b".
    strings = [
        first + "".join(rest)
        for size in range(7)
        for rest in itertools.product("ab7+", repeat=size)
        for first in "abAB7+"
    ]
    for before in ([], ["a"]):
        sentences = [[*before, string] for string in strings]
        by_length = np.zeros((len(vocabulary.tokens), 8))
        for words, row in zip(sentences, model.log_probs(sentences), strict=True):
            by_length[vocabulary.encode(words)[-1], len(words[-1])] += math.exp(row[-2])
        of_classes, of_words = np.split(by_length, [len(classes)])
        assert of_words.sum(axis=1) == pytest.approx(1)
        # Longer strings have the rest, which falls geometrically with their length.
        ratio = of_classes[:, 7] / of_classes[:, 6]
        rest = of_classes[:, 7] * ratio / (1 - ratio)
        assert of_classes.sum(axis=1) + rest == pytest.approx(1, abs=0.005)


def test_spellings_are_drawn_at_the_rates_that_they_are_scored_with():
    vocabulary = Vocabulary((*ROOTS, "<unk-x-a>"), ("a", "b", "ab", "ba", "bb", "bab"), 0.7)
    model, rng = SpellingModel(vocabulary), np.random.default_rng(0)
    drawn = Counter(model.spell([5, 4], rng) for _ in range(400))
    assert {words[0] for words in drawn} == {"a", "A"}
    assert all(vocabulary.encode(words) == [5, 4] for words in drawn)
    sentences, counts = zip(*drawn.most_common(4), strict=True)
    probs = np.exp([row.sum() for row in model.log_probs(sentences)])
    assert np.array(counts) / sum(counts) == pytest.approx(probs / probs.sum(), abs=0.08)


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("barks", "bark"),
        ("Barks", "bark"),
        ("BARK", "bark"),
        ("baking", "bake"),
        ("stopped", "stop"),
        ("copies", "copy"),
        ("wolves", "wolf"),
        ("bark", None),
        ("s", None),
    ],
)
def test_stems(word, stem):
    assert stem_of(word, {"bark", "bake", "stop", "copy", "wolf"}) == stem


def test_a_compound_is_known_by_its_longest_part():
    assert part_of("photocopying", {"photo", "copying", "ing"}) == "copying"
    assert part_of("zorb", {"orb"}) is None


@pytest.mark.parametrize("name", LANGUAGE_MODELS)
def test_rare_words_cost_less_than_junk_and_any_string_has_a_probability(name):
    words = "photocopying", "xqzjvbwkqing", "日本語", "😀", "ß", "<unk>", "a" * 2000
    rows = score(load_language_model(name), [Sentence.joining(("He", "was", w)) for w in words])
    rare, junk, *others = (bits(row)[2] for row in rows)
    assert 15 < rare < junk - 30
    assert all(15 < cost < math.inf for cost in others)


@pytest.mark.parametrize("name", ["lstm-lm", "rnng", "transformer-lm"])
def test_an_unknown_word_is_read_with_its_stem(name):
    """The two nouns are of one class, so that only their stems can tell them apart."""
    model = load_language_model(name)
    drinks, tools = (Sentence.of(f"The {x} were drunk.") for x in ("sherries", "machineries"))
    assert model.vocabulary.encode(drinks.tokens) == model.vocabulary.encode(tools.tokens)
    first, second = score(model, [drinks, tools])
    assert abs(first[2:] - second[2:]).sum() > 0.01


def test_samples_spell_their_unknown_words():
    sentences = engine.sample("lstm-lm", 60, seed=0)
    vocabulary = load_language_model("lstm-lm").vocabulary
    assert any(any(vocabulary.stand_ins(sentence.split())) for sentence in sentences)
    assert not any("<unk" in sentence for sentence in sentences)
