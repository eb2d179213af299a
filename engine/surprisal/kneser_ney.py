"""Interpolated, modified Kneser-Ney smoothing, for n-grams of words or of characters.

Kneser and Ney (1995), with the three discounts an order of Chen and Goodman (1998):

    P(w | h) = (c(h w) - D(c(h w))) / c(h) + backoff(h) P(w | h without its first token)

Below the highest order, c counts the distinct tokens that precede an n-gram, unless the n-gram
begins a sentence. Ours can prune rare n-grams, and their probability then goes to backoff(h).

Token V is the boundary, before a sentence and after it. The n-grams of one order are a sorted array
of keys: the row of the first n - 1 tokens in the order below, times V + 1, plus the last token.
"""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.errors import InputError
from groundtree.engine.runs.arrays import load_arrays, save_arrays

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_MAX_BYTES = 2**31  # of one table, unpacked


def _flatten(sentences: Sequence[Sequence[int]], boundary: int) -> tuple[Ints, Ints]:
    """Return all tokens end to end, and the position of each in its sentence."""
    tokens = np.array([token for ids in sentences for token in (boundary, *ids, boundary)])
    sizes = np.array([len(ids) + 2 for ids in sentences])
    return tokens, np.arange(len(tokens)) - np.repeat(sizes.cumsum() - sizes, sizes)


def _discounts(counts: Ints) -> Floats:
    """Return D for counts of 0, 1, 2 and more; half the count if the text is too small."""
    n = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if n.all():
        discounts = np.arange(1, 4) - np.arange(2, 5) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    return np.array([0, 0.5, 1, 1.5])


def _compress(values: Ints) -> NDArray[np.uint8]:
    """Compress a byte position at a time, as the high bytes are nearly all zeros."""
    planes = values.astype("<u8").view(np.uint8).reshape(-1, 8).T
    return np.frombuffer(lzma.compress(planes.tobytes(), preset=3), np.uint8)


def _decompress(packed: NDArray[np.uint8]) -> Ints:
    planes = lzma.LZMADecompressor().decompress(packed.tobytes(), _MAX_BYTES)
    return np.frombuffer(planes, np.uint8).reshape(8, -1).T.copy().view("<i8")[:, 0]


@dataclass
class NgramTable:
    keys: Ints
    counts: Ints  # of distinct tokens before the n-gram; of occurrences, if none can precede it
    totals: Ints  # for each context, the sum of its counts before pruning
    discounts: Floats

    def prepare(self, width: int) -> None:
        """Give the order below what discounting and pruning remove, so that sums stay at one."""
        contexts = self.keys // width
        kept = self.counts - self.discounts[self.counts.clip(max=3)]
        discounted = kept / self.totals[contexts].clip(min=1)
        backoff = 1 - np.bincount(contexts, discounted, len(self.totals))
        # The entry added to each table serves row -1.
        self.discounted, self.backoff = np.append(discounted, 0), np.append(backoff, 1)

    def rows(self, keys: Ints) -> Ints:
        """Return the row of each key, or -1 if it is absent."""
        if not len(self.keys):
            return np.full_like(keys, -1)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, rows, -1)


class KneserNey:
    def __init__(self, frequencies: Ints, orders: list[NgramTable]) -> None:
        self.frequencies, self.orders, self.width = frequencies, orders, len(frequencies)
        for order in orders:
            order.prepare(self.width)

    @staticmethod
    def count(
        sentences: Sequence[Sequence[int]], size: int, order: int, min_count: int
    ) -> KneserNey:
        """Count over V = `size` tokens. N-grams with n > 2 must occur `min_count` times."""
        tokens, positions = _flatten(sentences, size)
        width, frequencies = size + 1, np.bincount(tokens[positions > 0], minlength=size + 1)
        rows, keys, raw, counts = tokens, [np.arange(width)], [frequencies], []
        is_initial = np.zeros(width, dtype=bool)  # whether the n-gram begins its sentence
        for n in range(2, order + 1):
            ends = np.flatnonzero(positions >= n - 1)
            ngrams, first, inverse, occurrences = np.unique(
                rows[ends - 1] * width + tokens[ends], True, True, True
            )
            preceding = np.bincount(rows[ends[first]], minlength=len(is_initial))
            counts.append(np.where(is_initial, raw[-1], preceding))
            rows, is_initial = np.full_like(tokens, -1), positions[ends[first]] == n - 1
            rows[ends] = inverse
            keys, raw = [*keys, ngrams], [*raw, occurrences]
        orders, was_kept = [], np.ones(1, dtype=bool)
        counts.append(raw[-1])
        for n, (ngrams, occurrences, adjusted) in enumerate(zip(keys, raw, counts, strict=True), 1):
            contexts, is_kept = ngrams // width, occurrences >= (min_count if n > 2 else 0)
            totals = np.bincount(contexts, adjusted, len(was_kept)).astype(np.int64)
            totals[np.bincount(contexts[is_kept], minlength=len(totals)) == 0] = 0  # never needed
            renumbered = (was_kept.cumsum() - 1)[contexts] * width + ngrams % width
            table = renumbered[is_kept], adjusted[is_kept], totals[was_kept]
            orders.append(NgramTable(*table, _discounts(adjusted)))
            was_kept = is_kept
        return KneserNey(frequencies, orders)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[np.generic]] = {"frequencies": _compress(self.frequencies)}
        arrays["discounts"] = np.stack([order.discounts for order in self.orders])
        for n, order in enumerate(self.orders, 1):
            contexts, last = np.divmod(order.keys, self.width)
            is_first = np.diff(contexts, prepend=-1) > 0
            tables = {
                "followers": np.bincount(contexts, minlength=len(order.totals)),
                "gaps": np.where(is_first, last, np.diff(last, prepend=0)),
                "counts": order.counts,
                "pruned": order.totals - np.bincount(contexts, order.counts, len(order.totals)),
            }
            arrays |= {f"{name}.{n}": _compress(table) for name, table in tables.items()}
        save_arrays(path, arrays)

    @staticmethod
    def load(path: Path, size: int) -> KneserNey:
        arrays, orders = load_arrays(path, ("frequencies", "discounts")), []
        try:
            for n, discounts in enumerate(arrays["discounts"], 1):
                names = "followers", "gaps", "counts", "pruned"
                followers, gaps, counts, pruned = (_decompress(arrays[f"{x}.{n}"]) for x in names)
                if followers.sum() != len(gaps):
                    raise ValueError
                contexts = np.repeat(np.arange(len(followers)), followers)
                summed = np.concatenate([[0], gaps.cumsum()])
                last = summed[1:] - summed[followers.cumsum() - followers][contexts]
                totals = pruned + np.bincount(contexts, counts, len(pruned)).astype(np.int64)
                orders.append(NgramTable(contexts * (size + 1) + last, counts, totals, discounts))
            return KneserNey(_decompress(arrays["frequencies"]).reshape(size + 1), orders)
        except KeyError, ValueError, IndexError, lzma.LZMAError:
            raise InputError(f"{path} is damaged, or does not fit its vocabulary") from None

    def _contexts(self, tokens: Ints, positions: Ints) -> list[Ints]:
        """Return, for each order, the row of each token's context, or -1 if it is unseen."""
        contexts = [np.zeros_like(tokens)]
        for order in self.orders[:-1]:
            rows = order.rows(contexts[-1] * self.width + tokens)
            contexts.append(np.where(positions > 0, np.roll(rows, 1), -1))
        return contexts

    def _probabilities(self, contexts: Sequence[Ints], tokens: Ints) -> Floats:
        """Return P(token | context), with the two broadcast against each other."""
        probs = np.full(np.broadcast_shapes(contexts[0].shape, tokens.shape), 1 / self.width)
        for order, context in zip(self.orders, contexts, strict=True):
            rows = order.rows(context * self.width + tokens)
            probs = order.discounted[rows] + order.backoff[context] * probs
        return probs

    def log_probs(self, sentences: Sequence[Sequence[int]], *, ends: bool = False) -> list[Floats]:
        """Return the log probabilities of each sentence's tokens and of its end.

        With `ends`, they are those of ending instead, at each of these positions.
        """
        tokens, positions = _flatten(sentences, self.width - 1)
        outcomes = np.array(self.width - 1) if ends else tokens
        log_probs = np.log(self._probabilities(self._contexts(tokens, positions), outcomes))
        return [row[1:] for row in np.split(log_probs, np.flatnonzero(positions == 0)[1:])]

    def next_probs(self, sentence: Sequence[int]) -> Floats:
        """Return [n + 1, V + 1]: the distribution at each token's position, and at the end."""
        contexts = self._contexts(*_flatten([sentence], self.width - 1))
        probs = np.full((len(sentence) + 1, self.width), 1 / self.width)
        for order, context in zip(self.orders, contexts, strict=True):
            probs *= order.backoff[context[1:], None]
            # The keys are sorted, so the n-grams of one context lie together.
            bounds = np.searchsorted(order.keys, (context[1:, None] + [0, 1]) * self.width)
            for row, (first, end) in zip(probs, bounds, strict=True):
                row[order.keys[first:end] % self.width] += order.discounted[first:end]
        return probs

    def unigram_log_probs(self, sentence: Sequence[int]) -> Floats:
        """Return log relative frequencies, with add-one smoothing."""
        smoothed = self.frequencies + 1
        log_probs: Floats = np.log(smoothed[list(sentence)] / smoothed.sum())
        return log_probs
