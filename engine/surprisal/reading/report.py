"""The metrics, plots and table of a fit to reading times."""

from collections.abc import Mapping, Sequence

import numpy as np

from groundtree.engine.errors import counted
from groundtree.engine.events import Metrics, Report
from groundtree.engine.results import Column, Result, Row, Series, Table
from groundtree.engine.results.curves import Means
from groundtree.engine.results.dots import Dots
from groundtree.engine.results.reading import FittedLines
from groundtree.engine.surprisal.reading.regression import Indices, means_by
from groundtree.engine.surprisal.reading.study import Fit, Study
from groundtree.engine.surprisal.statistics import Interval

GAIN = "gain in log likelihood (nats an observation)"

_MOST_BINS, _WORDS_IN_BIN = 10, 8


def _series(name: str, x: Sequence[float], values: Sequence[Interval], style: int) -> Series:
    y, low, high, _ = zip(*values, strict=True)
    return Series(name, tuple(map(float, x)), y, style, low, high)


def _line_and_bins(name: str, fit: Fit, words: Indices, style: int) -> tuple[Series, Series]:
    """Return the total effect, and the partial residuals in bins of surprisal, summed over lags."""
    bits, total = fit.surprisal[words], fit.effect.total
    count = min(_MOST_BINS, max(2, len(np.unique(words)) // _WORDS_IN_BIN))
    edges = np.quantile(bits[:, 0], np.linspace(0, 1, count + 1)[1:-1])
    bins = np.searchsorted(edges, bits).T
    x = means_by(bins[0], bits[:, 0], count)
    y = total.mean * x + sum(means_by(own, fit.effect.residuals, count) for own in bins)
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    along = 0.0, float(x.max(initial=bits.mean()))
    line = [Interval(at * total.mean, at * total.low, at * total.high, total.n) for at in along]
    points = Series(name, tuple(x.tolist()), tuple(y.tolist()), style, names=("bin",) * len(x))
    return _series(name, along, line, style), points


def _intervals(study: Study) -> str:
    return f"95% intervals, clustered by {study.cluster}"


def fitted_effect(study: Study, styles: Mapping[str, int]) -> FittedLines:
    series = (
        own
        for name, fit in study.fits.items()
        for own in _line_and_bins(name, fit, study.observations.words, styles[name])
    )
    caption = (
        "The time that a word's surprisal adds, with any spillover, beyond length and frequency. "
        f"Points are partial residuals in bins of equal count. The band is the "
        f"95% interval of the slope of {next(iter(study.fits))}, clustered by {study.cluster}."
    )
    return FittedLines("surprisal (bits)", "slowdown (ms)", tuple(series), caption=caption)


def spillover(study: Study, styles: Mapping[str, int]) -> Means:
    lags = range(len(next(iter(study.fits.values())).effect.by_lag))
    return Means(
        "where the time is measured",
        "slowdown (ms a bit)",
        tuple(_series(n, lags, fit.effect.by_lag, styles[n]) for n, fit in study.fits.items()),
        caption=f"The slope of each word's surprisal. Lines are {_intervals(study)}.",
        x_names=tuple(f"{counted(lag, 'word')} later" if lag else "the word" for lag in lags),
    )


def _method(study: Study) -> str:
    return (
        f"Over a baseline of length and log frequency, in {study.folds}-fold cross-validation on "
        f"the same {len(study.observations.times):,} observations."
    )


def gains(study: Study) -> Dots:
    first = next(iter(study.fits))
    rows = {name: fit.gain for name, fit in study.fits.items()}
    rows[f"{first}, shuffled"] = study.shuffled
    series = _series("", range(len(rows)), list(rows.values()), 0)
    caption = f"{_method(study)} Lines are {_intervals(study)}."
    return Dots("model", GAIN, (series,), caption=caption, x_names=tuple(rows))


def _leads(study: Study) -> dict[str, Interval]:
    """Return each further model's gain less the first's, paired by observation."""
    (_, first), *others = study.fits.items()
    return {name: study.observations.mean(fit.gains - first.gains) for name, fit in others}


def comparison(study: Study) -> Table:
    first, leads = next(iter(study.fits)), _leads(study)
    rows = list[Row]()
    for name, fit in study.fits.items():
        rows += [(name, "gain", *fit.gain[:3]), (name, "ms a bit", *fit.effect.total[:3])]
        rows += [(name, f"gain over {first}", *leads[name][:3])] if name in leads else []
    rows.append((first, "gain if shuffled", *study.shuffled[:3]))
    numbers = (Column(name, "number") for name in ("value", "low", "high"))
    caption = f"Gains are in nats an observation. {_method(study)} {_intervals(study)}."
    return Table((Column("model"), Column("measure"), *numbers), tuple(rows), caption)


def _flat(name: str, value: Interval) -> Metrics:
    return {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}


def metrics_of(study: Study) -> Metrics:
    observations, first = study.observations, next(iter(study.fits))
    metrics: Metrics = {
        "model": first,
        "n": len(observations.times),
        "words": len(np.unique(observations.words)),
        "participants": len(np.unique(observations.participants)),
        "folds": study.folds,
    }
    for name, fit in study.fits.items():
        own = _flat("delta_log_likelihood", fit.gain) | _flat("ms_per_bit", fit.effect.total)
        own |= {f"ms_per_bit_lag{lag}": slope.mean for lag, slope in enumerate(fit.effect.by_lag)}
        metrics |= {key if name == first else f"{name}_{key}": v for key, v in own.items()}
    return metrics | _flat("shuffled_delta_log_likelihood", study.shuffled)


def report(study: Study, styles: Mapping[str, int], along: Result) -> Report:
    name, fit = next(iter(study.fits.items()))
    gain, low, high = (f"{value:z.4f}".replace("-", "−") for value in fit.gain[:3])
    slope = f"{fit.effect.total.mean:z.1f}".replace("-", "−")
    results = {"Along the text": along, "Fitted effect": fitted_effect(study, styles)}
    results |= {"Gain": gains(study), "Models": comparison(study)}
    if len(fit.effect.by_lag) > 1:
        results["Spillover"] = spillover(study, styles)
    headline = (
        f"{name} gains {gain} nats an observation (95% interval {low} to {high}) over length and "
        f"frequency, at {slope} ms a bit, on {fit.gain.n:,} reading times"
    )
    return Report(metrics_of(study), headline, results)
