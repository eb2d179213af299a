"""The incremental cross-situational learner.

A word's meaning is P(f | w) = (assoc(w, f) + λ) / (Σ assoc(w, ·) + βλ). Only associations that were
ever raised are stored, with their sum and their sum of squares, so a pair costs the same however
much has been learned.
"""

import math
from typing import get_args

import numpy as np
from numba import njit
from numpy.typing import NDArray

from groundtree.engine.errors import InputError
from groundtree.engine.labs.words.learning.coded import Coded
from groundtree.engine.labs.words.learning.trace import Doubles, Floats, Trace
from groundtree.engine.labs.words.settings import Bias, Mechanism

MAX_CELLS = 40_000_000  # alignments of a word with a feature that a timeline can hold

_NONE, _EXCLUSIVITY, _WHOLE, _REFERENTS_COMPETE, _WORDS_COMPETE = range(5)  # as in `Bias`

Rows = tuple[NDArray[np.int32], NDArray[np.int64]]


@njit(cache=True)
def _row(rows: Rows, at: int) -> NDArray[np.int32]:
    return rows[0][rows[1][at] : rows[1][at + 1]]


@njit(cache=True, error_model="numpy")
def _learn(
    utterances: Rows,
    scenes: Rows,
    seen: Rows,
    referents: Rows,
    gold: Rows,
    gold_weights: Doubles,
    smoothing: Doubles,  # [T] λ
    feature_count: int,
    bias: int,
    plain_cosine: bool,
    constants: tuple[float, float, float],
    by_feature: Floats,  # filled with each pair's [words, features], unless it is empty
    by_referent: Floats,  # the same for [words, referents]
) -> tuple[Doubles, Doubles, NDArray[np.int64], Doubles]:
    """Each token's denominator and score after its pair, then the associations' keys and values."""
    beta, alpha, epsilon = constants
    word_count = len(gold[1]) - 1
    association = {-1: 0.0}  # by word * feature_count + feature
    totals, squares, lambdas = np.zeros(word_count), np.zeros(word_count), np.ones(word_count)
    on_gold, weight_of = np.zeros(word_count), np.zeros(feature_count)
    known, column = np.zeros(word_count, np.int64), np.zeros(feature_count, np.int64)
    denominators, scores = np.zeros(len(utterances[0])), np.full(len(utterances[0]), np.nan)
    features_so_far = cell = referent_cell = 0

    for t in range(len(smoothing)):
        words, scene, features = _row(utterances, t), _row(scenes, t), _row(seen, t)
        old = np.empty((len(words), len(features)))
        aligned, whole = np.zeros_like(old), np.zeros((len(words), len(scene)))
        rivals = np.zeros(len(features))
        for j, f in enumerate(features):
            column[f], features_so_far = j, max(features_so_far, f + 1)
        for i, w in enumerate(words):
            for j, f in enumerate(features):
                old[i, j] = association.get(w * feature_count + f, 0.0)
                aligned[i, j] = (old[i, j] + lambdas[w]) / (totals[w] + beta * lambdas[w])
                rivals[j] += aligned[i, j]

        if bias == _EXCLUSIVITY:
            for i in range(len(words)):
                for j in range(len(features)):
                    aligned[i, j] = (aligned[i, j] + epsilon) / (rivals[j] + alpha * epsilon)
        elif bias != _NONE:
            of_word, of_referent = np.zeros(len(words)), np.zeros(len(scene))
            for i, w in enumerate(words):
                unseen = lambdas[w]
                norm = math.sqrt(squares[w] + 2 * unseen * totals[w] + beta * unseen**2)
                for k, referent in enumerate(scene):
                    members, dot, rest = _row(referents, referent), 0.0, beta - known[w]
                    for f in members:
                        dot += old[i, column[f]] + unseen
                        rest -= f >= known[w]
                    # The authors' program gives 1/β to each feature that neither side has met.
                    rest = 0.0 if plain_cosine else max(rest, 0.0)
                    size = math.sqrt(len(members) + rest / beta**2)
                    whole[i, k] = (dot + rest * unseen / beta) / (norm * size)
                    of_word[i] += whole[i, k]
                    of_referent[k] += whole[i, k]
            aligned[:] = 0
            for i in range(len(words)):
                for k, referent in enumerate(scene):
                    if bias != _WHOLE:
                        whole[i, k] /= of_word[i] if bias == _REFERENTS_COMPETE else of_referent[k]
                    for f in _row(referents, referent):
                        aligned[i, column[f]] = max(aligned[i, column[f]], whole[i, k])
                    if len(by_referent):
                        by_referent[referent_cell] = whole[i, k]
                        referent_cell += 1

        for i, w in enumerate(words):
            gold_sum = gold_squares = 0.0
            for at in range(gold[1][w], gold[1][w + 1]):
                weight_of[gold[0][at]] = gold_weights[at]
                gold_sum += gold_weights[at]
                gold_squares += gold_weights[at] ** 2
            for j, f in enumerate(features):
                association[w * feature_count + f] = old[i, j] + aligned[i, j]
                totals[w] += aligned[i, j]
                squares[w] += aligned[i, j] * (2 * old[i, j] + aligned[i, j])
                on_gold[w] += aligned[i, j] * weight_of[f]
                if len(by_feature):
                    by_feature[cell] = aligned[i, j]
                    cell += 1
            for f in _row(gold, w):
                weight_of[f] = 0
            unseen, token = smoothing[t], utterances[1][t] + i
            lambdas[w], known[w] = unseen, features_so_far
            denominators[token] = totals[w] + beta * unseen
            if gold_sum:
                own_squares = squares[w] + 2 * unseen * totals[w] + beta * unseen**2
                dot = on_gold[w] + unseen * gold_sum
                scores[token] = dot / math.sqrt(own_squares * gold_squares)

    del association[-1]  # it was only there to give the dictionary its type
    keys, values = np.empty(len(association), np.int64), np.empty(len(association))
    for at, (key, value) in enumerate(association.items()):
        keys[at], values[at] = key, value
    return denominators, scores, keys, values


def learn(coded: Coded, mechanism: Mechanism, *, timeline: bool = False) -> Trace:
    """With `timeline`, every alignment is kept, so that any earlier state can be shown."""
    if (met := coded.seen.items.max(initial=-1) + 1) > mechanism.beta:
        raise InputError(f"the scenes have {met:,} features, so beta must be at least that")
    lengths, bias = coded.utterances.lengths, get_args(Bias).index(mechanism.bias)
    cells = int(lengths @ coded.seen.lengths) * timeline
    if cells > MAX_CELLS:
        raise InputError(
            f"a timeline holds {MAX_CELLS:,} alignments, and this has {cells:,}; set pairs lower"
        )
    by_feature = np.zeros(cells, np.float32)
    by_referent = np.zeros(lengths @ coded.scenes.lengths * timeline * (bias >= _WHOLE), np.float32)
    smoothing = 1 / (1 + np.arange(1.0, len(coded) + 1) ** mechanism.rate)
    if mechanism.smoothing:
        smoothing[:] = mechanism.smoothing
    denominators, scores, keys, values = _learn(
        *(coded.utterances.arrays, coded.scenes.arrays, coded.seen.arrays, coded.referents.arrays),
        *(coded.gold.arrays, coded.gold_weights, smoothing, len(coded.features)),
        *(bias, mechanism.cosine == "plain"),
        (float(mechanism.beta), float(mechanism.alpha), float(mechanism.epsilon)),
        *(by_feature, by_referent),
    )
    order = np.lexsort((-values, keys // max(len(coded.features), 1)))
    words, features = np.divmod(keys[order], max(len(coded.features), 1))
    return Trace(
        *(coded, mechanism, smoothing, denominators, scores, by_feature, by_referent),
        *(words, features, values[order]),
    )
