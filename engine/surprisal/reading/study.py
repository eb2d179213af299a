"""Fit the surprisal of several models to the same rows of a table of reading times."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundtree.engine.corpora.prose import sentence_ends
from groundtree.engine.corpora.reading_times import ReadingTimes
from groundtree.engine.corpora.word_order import Text
from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Event, Note, Progress
from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.measures import word_features
from groundtree.engine.surprisal.reading.options import ReadingOptions
from groundtree.engine.surprisal.reading.regression import Effect, Indices, Observations, lagged
from groundtree.engine.surprisal.statistics import Interval

_LEAST_CLUSTERS = 30  # with fewer sentences, words are the clusters
_FEW_WORDS = 200
_OUTLYING = 10  # times the median


class Passage(NamedTuple):
    """A sentence of a text."""

    text: Text
    number: int  # within it, from 1
    span: range  # among all words


@dataclass(frozen=True)
class Fit:
    surprisal: Floats  # of each word, and of those before it
    gains: Floats  # in log likelihood, of each observation when it is held out
    gain: Interval
    effect: Effect


@dataclass(frozen=True)
class Study:
    observations: Observations
    fits: dict[str, Fit]
    shuffled: Interval  # the gain from the first model's surprisals, dealt out to other words
    folds: int
    cluster: str  # "sentence" or "word"


def passages_in(data: ReadingTimes) -> list[Passage]:
    return [
        Passage(text, number, range(start + first, start + end))
        for text, start in zip(data.texts, data.starts, strict=True)
        for number, (first, end) in enumerate(pairwise([0, *sentence_ends(text.words)]), 1)
    ]


def kept_times(data: ReadingTimes, options: ReadingOptions) -> Generator[Event, None, Floats]:
    """Return each row's time, or NaN if it has none or is beyond the limits."""
    times = data.times()
    is_short, is_long = times < options.min_rt, times > (options.max_rt or np.inf)
    data.omit(f"under {options.min_rt:,} ms", is_short)
    data.omit(f"over {options.max_rt:,} ms", is_long)
    limit = _OUTLYING * np.nanmedian(times)
    if not options.max_rt and (count := int((times > limit).sum())):
        yield Note(
            f"the fit includes {counted(count, 'time')} over {limit:,.0f} ms, which is "
            f"{_OUTLYING} times the median; set max_rt to leave such outliers out"
        )
    return np.where(is_short | is_long, np.nan, times)


def _runs(data: ReadingTimes) -> Indices:
    """Number the stretches of text in which no word is missing."""
    is_first = np.zeros(len(data.words), bool)
    for text, start in zip(data.texts, data.starts, strict=True):
        is_first[[start + at for at in (0, *text.gaps)]] = True
    return np.cumsum(is_first)


def _clusters(data: ReadingTimes, words: Indices) -> tuple[Indices, str]:
    """Return each observation's sentence, or else its word. An item's versions share theirs."""
    numbers, sentences = dict[tuple[str, int], int](), np.zeros(len(data.words), np.intp)
    for text, number, span in passages_in(data):
        key = text.item or text.name, number
        sentences[span.start : span.stop] = numbers.setdefault(key, len(numbers))
    is_enough = len(np.unique(sentences[words])) >= _LEAST_CLUSTERS
    _, clusters = np.unique(sentences[words] if is_enough else words, return_inverse=True)
    return clusters, "sentence" if is_enough else "word"


def _check(data: ReadingTimes, observations: Observations, predictors: int) -> None:
    if (count := len(np.unique(observations.words))) < 2 * predictors:
        raise InputError(
            f"{data.source}: {counted(count, 'word')} can be fitted, and {predictors} predictors "
            f"need {2 * predictors}; give more text, or set a lower spillover"
        )
    pairs = np.unique(observations.participants + 1j * observations.times)
    if len(pairs) == len(np.unique(observations.participants)):
        raise InputError(f"{data.source}: no participant's times vary, so there is nothing to fit")


def fitting(
    data: ReadingTimes,
    times: Floats,
    surprisals: Mapping[str, Floats],
    options: ReadingOptions,
    seed: int,
) -> Generator[Event, None, Study]:
    """Fit each model's surprisal of each word to the times of the rows."""
    runs, spillover = _runs(data), options.spillover
    baseline = np.hstack([lagged(v, runs, spillover) for v in word_features(data.words).values()])
    added = [lagged(values, runs, spillover) for values in surprisals.values()]
    is_kept = ~np.isnan(times)
    for reason, predictors in (
        (
            f"within {counted(spillover, 'word')} of a start or gap",
            lagged(np.zeros(len(runs)), runs, spillover),
        ),
        ("at or just after punctuation alone", baseline),
        ("at or just after a word with no surprisal", np.hstack(added)),
    ):
        is_undefined = is_kept & ~np.isfinite(predictors).all(axis=1)[data.indices]
        data.omit(reason, is_undefined)
        is_kept &= ~is_undefined
    words = data.indices[is_kept]
    clusters, cluster = _clusters(data, words)
    observations = Observations(times[is_kept], words, data.participants[is_kept], clusters)
    _check(data, observations, baseline.shape[1] + spillover + 1)
    if len(fitted := np.unique(words)) < _FEW_WORDS:
        yield Note(f"only {len(fitted)} words are fitted, so the gain and the slope are rough")

    shuffled = added[0].copy()
    shuffled[fitted] = np.random.default_rng(seed).permutation(shuffled[fitted])
    designs = [baseline, *(np.hstack([baseline, own]) for own in (*added, shuffled))]
    count = min(options.folds, int(clusters.max()) + 1)
    folds, scores = observations.folds(count, seed), np.empty((len(designs), len(words)))
    for fold in range(count):
        for own, design in zip(scores, designs, strict=True):
            yield Progress(fold, count, "fitting")
            own[folds == fold] = observations.log_likelihoods(design, folds == fold)
    *gains, control = scores[1:] - scores[0]
    fits = {
        name: Fit(own, gain, observations.mean(gain), observations.effect(baseline, own))
        for name, own, gain in zip(surprisals, added, gains, strict=True)
    }
    return Study(observations, fits, observations.mean(control), count, cluster)
