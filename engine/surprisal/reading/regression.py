"""Linear models of reading times, compared by their likelihood on held-out words.

The gain in log likelihood is the psychometric predictive power of Goodkind and Bicknell (2018):

    time = the participant's intercept + Σ over lags of (length, log frequency[, surprisal]) + noise

Axes: N observations, W words, P predictors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.stats import norm
lazy from statsmodels.regression.linear_model import OLS

from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.statistics import Interval

Indices = NDArray[np.intp]


def lagged(values: Floats, runs: Indices, spillover: int) -> Floats:
    """Return [W, 1 + spillover]: each word's value and those before it, or NaN across `runs`."""
    found = np.full((len(values), spillover + 1), np.nan)
    for lag in range(spillover + 1):
        at = np.arange(lag, len(values))
        found[at, lag] = np.where(runs[at] == runs[at - lag], values[at - lag], np.nan)
    return found


def means_by(groups: Indices, values: Floats, count: int) -> Floats:
    """Return each group's mean, or NaN if it has no member."""
    with np.errstate(invalid="ignore"):
        means: Floats = np.bincount(groups, values, count) / np.bincount(groups, minlength=count)
    return means


def _interval(fit: Any, weights: Sequence[float] | Floats) -> Interval:
    test = fit.t_test(np.array([weights]))
    low, high = test.conf_int()[0].tolist()
    return Interval(test.effect.item(), low, high, int(fit.nobs))


@dataclass(frozen=True)
class Effect:
    """The slopes of the last predictors, in a fit to all observations."""

    by_lag: list[Interval]
    total: Interval
    residuals: Floats  # [N]


@dataclass(frozen=True)
class Observations:
    times: Floats
    words: Indices
    participants: Indices
    clusters: Indices  # numbered from 0; each stays in one fold, and counts once in an interval

    def folds(self, count: int, seed: int) -> Indices:
        order = np.random.default_rng(seed).permutation(int(self.clusters.max()) + 1)
        return order[self.clusters] % count

    def _centred(self, predictors: Floats, is_fitted: NDArray[np.bool_]) -> Floats:
        """Return [N, 1 + P]: the times and predictors, less each participant's fitted means.

        That gives the slopes that a dummy for each participant would, without the memory.
        """
        columns = np.vstack([self.times, predictors.T[:, self.words]])
        fitted, count = self.participants[is_fitted], int(self.participants.max()) + 1
        for column in columns:
            own = column[is_fitted]
            means = np.nan_to_num(means_by(fitted, own, count), nan=own.mean())
            column -= means[self.participants]
        return columns.T

    def log_likelihoods(self, predictors: Floats, is_held_out: NDArray[np.bool_]) -> Floats:
        """Fit predictors [W, P] to the others, and return the density of those held out."""
        centred = self._centred(predictors, ~is_held_out)
        train, test = centred[~is_held_out], centred[is_held_out]
        fit = OLS(train[:, 0], train[:, 1:], hasconst=False).fit()
        noise = np.sqrt(fit.ssr / fit.nobs)
        densities: Floats = norm.logpdf(test[:, 0], fit.predict(test[:, 1:]), noise)
        return densities

    def _clustered(self, values: Floats, predictors: Floats) -> Any:
        return OLS(values, predictors, hasconst=False).fit(
            cov_type="cluster", cov_kwds={"groups": self.clusters}, use_t=True
        )

    def mean(self, values: Floats) -> Interval:
        return _interval(self._clustered(values, np.ones((len(values), 1))), [1])

    def effect(self, baseline: Floats, added: Floats) -> Effect:
        centred = self._centred(np.hstack([baseline, added]), np.ones(len(self.times), bool))
        fit = self._clustered(centred[:, 0], centred[:, 1:])
        weights = np.eye(centred.shape[1] - 1)[baseline.shape[1] :]
        by_lag = [_interval(fit, row) for row in weights]
        return Effect(by_lag, _interval(fit, weights.sum(axis=0)), fit.resid)
