"""The batched networks and the search, against versions that take one action at a time."""

import math
import random
from collections import Counter

import numpy as np
import pytest
import torch

from groundtree.engine.corpora.treebank import parse_typed
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.labs.parsing import prefix_probabilities
from groundtree.engine.labs.parsing.ancestral_sampling import draw_samples
from groundtree.engine.labs.parsing.beam_search import beam_search
from groundtree.engine.labs.parsing.data import RNNGInventory
from groundtree.engine.labs.parsing.importance_sampling import importance_samples, log_marginal
from groundtree.engine.labs.parsing.models.discriminative_rnng import DiscriminativeRNNG
from groundtree.engine.labs.parsing.models.rnng import RNNG
from groundtree.engine.labs.parsing.schedule import DerivationIndex, Schedule
from groundtree.engine.labs.parsing.settings import (
    DiscriminativeRNNGSettings,
    ParsingOptions,
    RNNGSettings,
)
from groundtree.engine.labs.parsing.transition_parser import TransitionParser
from groundtree.engine.labs.parsing.transitions import NT, REDUCE, WORD, actions_of
from random_trees import bracketed

LABELS = ("NP", "VP")
NETWORKS = {RNNGSettings: RNNG, DiscriminativeRNNGSettings: DiscriminativeRNNG}
BOTH = pytest.mark.parametrize("kind", [RNNGSettings, DiscriminativeRNNGSettings])


CLOSED = Vocabulary(("<unk>",), ("a", "b"))
OPEN = Vocabulary(
    ("<unk-9>", "<unk-Xx>", "<unk-x-ks>", "<unk-x-s>", "<unk-x>", "<unk>"),
    (",", "bark", "barks", "walk"),
    capital_rate=0.9,
)
# Each word's token and stems, and its classes.
PIECES = {
    ",": ([","], ["<unk>"]),
    "bark": (["bark"], ["<unk-x>"]),
    "barks": (["barks", "bark"], ["<unk-x-ks>", "<unk-x-s>", "<unk-x>"]),
    "walk": (["walk"], ["<unk-x>"]),
    "walks": (["<unk-x-ks>", "walk"], ["<unk-x-ks>", "<unk-x-s>", "<unk-x>"]),
    "BARKS": (["<unk-Xx>", "barks", "bark"], ["<unk-Xx>"]),
    "<unk-x-ks>": (["<unk-x-ks>"], ["<unk-x-ks>", "<unk-x-s>", "<unk-x>"]),
    "<unk-x-s>": (["<unk-x-s>"], ["<unk-x-s>", "<unk-x>"]),
    "a": (["a"], ["<unk>"]),
    "b": (["b"], ["<unk>"]),
    "c": (["<unk>"], ["<unk>"]),
}
WORDS = {CLOSED: ["a", "b", "c"], OPEN: [",", ",", "bark", "barks", "walks", "BARKS"]}


def parser_of(kind, vocabulary=CLOSED, **settings):
    torch.manual_seed(0)
    inventory = RNNGInventory(vocabulary, LABELS, ("T",), 1)
    parser = TransitionParser(
        NETWORKS[kind](kind(word_size=6, hidden_size=7, layers=2, **settings), inventory).eval()
    )
    for parameter in parser.network.parameters():  # biases begin at zero, which would hide mistakes
        parameter.data += 0.2 * torch.randn_like(parameter)
    return parser


def lstm(cells, copy, vector, state):
    hidden, cell = state or (torch.zeros(cells.hidden_size),) * 2
    gates = vector @ cells.input_weight[copy] + hidden @ cells.state_weight[copy]
    input_gate, forget_gate, output_gate, candidate = (gates + cells.bias[copy, 0]).chunk(4)
    cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
    return output_gate.sigmoid() * cell.tanh(), cell


def along(cells, copy, vectors):
    state = None
    return [(state := lstm(cells, copy, vector, state))[0] for vector in vectors]


def plain_embedding(net, word):
    words, classes = PIECES.get(word, ([word], [word]))
    index = net.vocabulary.tokens.index
    return sum(net.word_vectors[index(x)] for x in words) + sum(
        net.class_vectors[index(x)] for x in classes
    )


def plain_phrase(net, label, label_item, children, commas):
    if not (attention := net.attention):
        ends = (
            along(net.composer, 0, [label_item, *children])[-1],
            along(net.composer, 1, [label_item, *children[::-1]])[-1],
        )
        return net.composer_output(torch.cat(ends)).tanh()
    places = [4 * min(at, 3) + min(len(children) - 1 - at, 3) for at in range(len(children))]
    is_comma = torch.tensor([any(child is comma for comma in commas) for child in children])
    children = torch.stack(children)
    logits = children @ attention.queries[label] + attention.places[label, places]
    mean = logits.masked_fill(is_comma & ~is_comma.all(), -math.inf).softmax(0) @ children
    gate = (attention.gate(mean) + attention.label_gates[label]).sigmoid()
    return gate * attention.label_vectors[label] + (1 - gate) * mean


def plain_log_prob(net, words, actions):
    """The whole stack is read again before every action."""
    embeddings = torch.stack([plain_embedding(net, token) for token in net.vocabulary.tokens])
    items = encoded = [plain_embedding(net, word) for word in words]
    tokens = [net.vocabulary.tokens.index(PIECES[word][0][0]) for word in words]
    if not net.generative:
        for layer in net.encoder:
            forward, backward = along(layer, 0, encoded), along(layer, 1, encoded[::-1])[::-1]
            encoded = list(map(torch.cat, zip(forward, backward, strict=True)))
        items = [net.word_item(torch.cat(pair)).tanh() for pair in zip(encoded, items, strict=True)]
        zero = torch.zeros_like(forward[0])
        sides = zip([zero, *forward], [*backward, zero], strict=True)
        gaps = [net.gap_output(torch.cat(side)).chunk(2) for side in sides]

    commas = [item for item, word in zip(items, words, strict=True) if word == ","]
    stack, unclosed, consumed, total, previous = [], [], 0, 0, None
    for action in actions:
        states = stack
        for layer in net.stack:
            states = along(layer, 0, states)
        summary = net.summary(states[-1] if stack else torch.zeros(7)) + net.styles[0]
        if not net.generative:
            summary = summary + gaps[consumed][0] + gaps[unclosed[-1][1] if unclosed else 0][1]
        summary = summary.relu()
        more = net.generative or consumed < len(tokens)
        may_end = net.generative or len(unclosed) > 1 or consumed == len(tokens)
        allowed = [bool(unclosed) and more, bool(unclosed) and previous < NT and may_end]
        allowed = torch.tensor(allowed + [more] * len(LABELS))
        total += net.action_output(summary).masked_fill(~allowed, -math.inf).log_softmax(0)[action]
        if action == WORD:
            if net.generative:
                logits = embeddings @ net.word_query(summary) + net.word_bias
                total += logits.log_softmax(0)[tokens[consumed]]
            stack, consumed = [*stack, items[consumed]], consumed + 1
        elif action == REDUCE:
            at, _, opened = unclosed.pop()
            label, children = stack[at], stack[at + 1 :]
            stack = [*stack[:at], plain_phrase(net, opened, label, children, commas)]
        else:
            unclosed.append((len(stack), consumed, action - NT))
            stack = [*stack, net.label_items[action - NT]]
        previous = action
    return total


@BOTH
@pytest.mark.parametrize("composition", ["bilstm", "attention"])
@pytest.mark.parametrize("vocabulary", WORDS, ids=["closed", "open"])
def test_batches_match_the_plain_version_in_loss_and_gradients(kind, composition, vocabulary):
    parser, rng = parser_of(kind, vocabulary, composition=composition), random.Random(1)
    net, leaves = parser.network, [f"(T {word})" for word in WORDS[vocabulary]]
    texts = (bracketed(rng, rng.choices(leaves, k=n), LABELS) for n in (1, 7, 3, 9))
    trees = [parse_typed(text, "test")[0] for text in texts]
    derivations = [actions_of(tree, {"NP": 0, "VP": 1}) for tree in trees]
    ids = [parser.encode(tree.words) for tree in trees]
    schedule = Schedule(list(map(DerivationIndex.of, derivations)), len(LABELS))
    batched = net(schedule, np.concatenate(ids), np.zeros(4, np.int64)).total(schedule.actions)
    plain = sum(plain_log_prob(net, t.words, d) for t, d in zip(trees, derivations, strict=True))
    torch.testing.assert_close(batched, plain)
    used = [value for name, value in net.named_parameters() if not name.startswith("tag_")]
    gradients = (torch.autograd.grad(total, used) for total in (batched, plain))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def derivations(words, phrases, unclosed=0, done=()):
    """Every derivation of so many words with so many phrases at most."""
    if done and not unclosed:
        if not words:
            yield list(done)
        return
    if words and phrases:
        for label in range(len(LABELS)):
            yield from derivations(words, phrases - 1, unclosed + 1, (*done, NT + label))
    if words and unclosed:
        yield from derivations(words - 1, phrases, unclosed, (*done, WORD))
    if unclosed and done[-1] < NT:
        yield from derivations(words, phrases, unclosed - 1, (*done, REDUCE))


def log_probs(parser, words, candidates):
    scores = parser.score([words] * len(candidates), candidates)
    ends = np.cumsum([len(actions) for actions in candidates])[:-1]
    totals = [
        part.sum() for part in np.split(scores.taken(np.concatenate(candidates)).numpy(), ends)
    ]
    return totals + (
        0 if scores.words is None else scores.words.view(-1, len(words)).sum(1).numpy()
    ) * np.ones(1)


@BOTH
@pytest.mark.parametrize("forced", [[], [NT + 1, NT, WORD, REDUCE]])
@pytest.mark.parametrize("vocabulary", WORDS, ids=["closed", "open"])
def test_a_wide_beam_finds_what_enumeration_finds(kind, forced, vocabulary, monkeypatch):
    # The classes are never among the frequent tokens, so the bound is not exact.
    monkeypatch.setattr("groundtree.engine.labs.parsing.beam_search._FREQUENT", 2)
    parser = parser_of(
        kind, vocabulary, composition="attention" if vocabulary is OPEN else "bilstm"
    )
    words = ("walks", ",", "barks") if vocabulary is OPEN else ("a", "b", "a")
    every = [actions for actions in derivations(3, 5) if actions[: len(forced)] == forced]
    totals = log_probs(parser, words, every)
    best = np.argsort(-totals)[:5]
    options = ParsingOptions(beam=500, word_beam=200, slack=1000)
    (found,) = beam_search(parser.network, [parser.encode(words)], options, forced)
    assert [parse.actions for parse in found[:5]] == [every[index] for index in best]
    if not forced:
        assert [parse.log_prob for parse in found[:5]] == pytest.approx(totals[best], abs=1e-4)


@BOTH
def test_sentences_in_a_batch_do_not_affect_each_other(kind):
    network, sentences = parser_of(kind).network, [[1, 2, 0, 1, 1], [2], [0, 1, 2]]
    options = ParsingOptions(beam=8, word_beam=3)
    together = [found[0].actions for found in beam_search(network, sentences, options)]
    assert together == [beam_search(network, [one], options)[0][0].actions for one in sentences]


def test_samples_come_at_the_rates_that_the_model_gives_them():
    parser = parser_of(RNNGSettings)
    samples = draw_samples(parser.network, 1500, max_words=1, seed=0)
    counts = Counter((tuple(actions), tuple(tokens)) for actions, tokens in samples)
    keys, seen = zip(*counts.most_common(4), strict=True)
    tokens = parser.vocabulary.tokens
    model = np.exp([log_probs(parser, (tokens[t[0]],), [list(a)])[0] for a, t in keys])
    assert np.array(seen) / sum(seen) == pytest.approx(model / model.sum(), abs=0.05)


@pytest.fixture(scope="module")
def marginal():
    """A model that seldom opens a phrase, so that enumeration misses next to nothing."""
    parser, words = parser_of(RNNGSettings, composition="attention"), ("a", "b", "a")
    parser.network.action_output.bias.data[NT:] -= 3
    every = list(derivations(3, 5))
    totals = log_probs(parser, words, every)
    assert parser.log_probs([words] * len(every), every) == pytest.approx(totals, abs=1e-4)
    return parser, words, np.logaddexp.reduce(totals), every[totals.argmax()]


def test_wider_beams_approach_the_enumerated_marginal(marginal):
    parser, words, exact, _ = marginal
    searches = (ParsingOptions(beam=2 * size, word_beam=size, slack=1000) for size in (1, 6, 200))
    gaps = [
        exact
        - next(prefix_probabilities.word_measures(parser, [words], s, entropy=False))[0][
            "log_prob"
        ].sum()
        for s in searches
    ]
    assert gaps[0] > gaps[1] > gaps[2] == pytest.approx(0, abs=0.01)
    expected = prefix_probabilities.trace(
        parser, words, ParsingOptions(beam=2000, word_beam=20)
    ).expected
    assert expected.sum(axis=1) == pytest.approx(1, abs=0.01)


def test_more_samples_approach_the_enumerated_marginal_and_hold_the_best_tree(marginal):
    parser, words, exact, best = marginal
    proposer = parser_of(DiscriminativeRNNGSettings)
    proposer.network.action_output.bias.data[NT:] -= 2.5
    errors = []
    for count in (5, 5000):
        found = importance_samples(proposer, parser, [words] * 4, count, seed=0)
        assert all(sum(s.draws for s in samples) == count for samples in found)
        errors.append(np.mean([abs(log_marginal(samples) - exact) for samples in found]))
    assert errors[0] > 0.05 > errors[1]
    assert found[0][0].actions == best
