"""One pass of each training method. They change their arrays in place and return the mean loss."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ids = NDArray[np.int32]


@njit(cache=True, fastmath=True)
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for d in range(len(first)):
        total += first[d] * second[d]
    return total


@njit(cache=True, fastmath=True)
def skip_gram_pass(
    vectors: Floats,  # [V, D]
    contexts: Floats,  # [V, D]
    tokens: Ids,  # [N]
    owners: Ids,  # [N]
    reaches: Ids,  # [N] the window around each token
    noise: Ids,  # random words, used in turn
    negatives: int,
    rates: tuple[float, float],  # at the start and the end of the pass
) -> float:
    change = np.zeros(vectors.shape[1], np.float32)
    loss, pairs, drawn = 0.0, 0, 0
    for at in range(len(tokens)):
        rate, vector = rates[0] + (rates[1] - rates[0]) * at / len(tokens), vectors[tokens[at]]
        for near in range(max(0, at - reaches[at]), min(len(tokens), at + reaches[at] + 1)):
            if near == at or owners[near] != owners[at]:
                continue
            change[:] = 0
            likelihood = 1.0
            for sample in range(negatives + 1):
                drawn = drawn + 1 if drawn + 1 < len(noise) else 0
                context = contexts[noise[drawn] if sample else tokens[near]]
                belief = 1 / (1 + math.exp(-min(max(float(_dot(vector, context)), -12.0), 12.0)))
                likelihood *= 1 - belief if sample else belief
                step = np.float32(rate * ((sample == 0) - belief))
                for d in range(len(change)):
                    change[d] += step * context[d]
                    context[d] += step * vector[d]
            vector += change
            loss, pairs = loss - math.log(likelihood), pairs + 1
    return loss / max(pairs, 1)


@njit(cache=True, fastmath=True, error_model="numpy")
def glove_pass(
    vectors: Floats,  # [2, V, D + 1] of words and of contexts, each with its bias last
    squares: Floats,  # the same shape: AdaGrad's sums of squared gradients
    words: Ids,  # [P]
    contexts: Ids,  # [P]
    counts: Floats,  # [P]
    cap: float,
    rate: np.float32,
) -> float:
    size, loss = vectors.shape[2] - 1, 0.0
    for at in range(len(counts)):
        word, context = vectors[0, words[at]], vectors[1, contexts[at]]
        own, other = squares[0, words[at]], squares[1, contexts[at]]
        error = _dot(word[:size], context[:size]) + word[size] + context[size] - np.log(counts[at])
        slope = np.float32(min(1.0, counts[at] / cap) ** 0.75 * error)
        loss += slope * error / 2
        for d in range(size):
            first, second = slope * context[d], slope * word[d]
            word[d] -= rate * first / np.sqrt(own[d])
            context[d] -= rate * second / np.sqrt(other[d])
            own[d] += first * first
            other[d] += second * second
        word[size] -= rate * slope / np.sqrt(own[size])
        context[size] -= rate * slope / np.sqrt(other[size])
        own[size] += slope * slope
        other[size] += slope * slope
    return loss / len(counts)


@njit(cache=True, fastmath=True, error_model="numpy")
def gibbs_pass(
    topics: Ids,  # [N] the topic of each token
    counts: Floats,  # [V, K] tokens of each word in each topic
    tokens: Ids,  # [N]
    starts: NDArray[np.int64],  # [documents + 1]
    chances: Floats,  # [N] uniform draws
    alpha: np.float32,
    beta: np.float32,
) -> float:
    """Collapsed Gibbs sampling. The loss is each word's surprisal given all the others' topics."""
    size = counts.shape[1]
    totals = counts.sum(axis=0) + np.float32(len(counts) * beta)
    local, weights, loss = np.zeros(size, np.float32), np.zeros(size, np.float32), 0.0
    for document in range(len(starts) - 1):
        start, end = starts[document], starts[document + 1]
        local[:] = 0
        for at in range(start, end):
            local[topics[at]] += 1
        for at in range(start, end):
            own, topic = counts[tokens[at]], topics[at]
            own[topic] -= 1
            local[topic] -= 1
            totals[topic] -= 1
            whole = np.float32(0)
            for k in range(size):
                weights[k] = (own[k] + beta) * (local[k] + alpha) / totals[k]
                whole += weights[k]
            loss -= math.log(whole / (end - start - 1 + size * alpha))
            topic, left = 0, chances[at] * whole - weights[0]
            while left > 0 and topic < size - 1:
                topic += 1
                left -= weights[topic]
            topics[at] = topic
            own[topic] += 1
            local[topic] += 1
            totals[topic] += 1
    return loss / len(tokens)
