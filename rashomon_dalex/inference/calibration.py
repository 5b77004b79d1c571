"""How outcomes follow predictions: in bins, and along a line."""

import numpy as np
from scipy.special import stdtr

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.glm import Glm, log_odds
from rashomon_dalex.inference.influence import Influence, Units

PERFECT = {"intercept": 0.0, "slope": 1.0}
FEWEST_UNITS_OF_BIN = 5


def bins_of(predicted: Array, weights: Array, count: int) -> Array:
    """From 0 on, of about equal weight. Equal predictions share a bin, so there may be fewer."""
    inner = np.arange(1, count) / count
    edges = np.quantile(predicted, inner, weights=weights, method="inverted_cdf")
    return np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]


def bin_means(bins: Array, weights: Array, values: Array) -> Array:
    return np.bincount(bins, weights * values) / np.bincount(bins, weights)


def bin_limits(
    observed: Array, predicted: Array, units: Units, level: float, *, is_probability: bool
) -> tuple[float, float]:
    """For the mean outcome of the rows of one bin."""
    if units.codes.max() + 1 < FEWEST_UNITS_OF_BIN:
        return np.nan, np.nan
    mean, residuals = np.array([observed @ units.shares]), observed - predicted
    if is_probability:
        found = Influence.of(mean, units.terms(observed), units)
        low, high = found.share_limits(level, units.effective_count)
    else:
        low, high = Influence.of(mean, units.terms(residuals), units).limits(level)
    return low.item(), high.item()


def calibration_line(
    observed: Array, predicted: Array, units: Units, *, is_probability: bool
) -> Influence:
    """The intercept with the slope held at 1, and then the slope (Van Calster et al. 2019).

    Probabilities are on the log-odds scale. A value is NaN where the rows do not determine it.
    """
    score = log_odds(predicted[:, None]) if is_probability else predicted[:, None]
    ones, outcomes = np.ones((len(score), 1, 1)), observed[:, None]
    estimates, terms = np.full(2, np.nan), np.zeros((2, len(score)))
    if not np.ptp(observed):
        return Influence.of(estimates, terms, units)
    fit = Glm.fit(ones, outcomes, units.weights, on_log_odds=is_probability, offset=score)
    estimates[0], terms[0] = fit.coefficients[0], fit.influences()[0]
    if np.ptp(score) > 1e-9 * np.abs(score).max() and not (
        is_probability and _separates(score, observed)
    ):
        spread = score.std()
        design = np.concatenate([ones, (score - score.mean())[..., None] / spread], axis=2)
        fit = Glm.fit(design, outcomes, units.weights, on_log_odds=is_probability)
        estimates[1], terms[1] = fit.coefficients[1] / spread, fit.influences()[1] / spread
    return Influence.of(estimates, terms, units)


def p_values(line: Influence) -> Array:
    """Two-sided, against `PERFECT`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.abs(line.estimates - list(PERFECT.values())) / line.std_errors
    return 2 * stdtr(line.degrees, -t)


def _separates(score: Array, observed: Array) -> bool:
    events, others = score[observed == 1], score[observed == 0]
    return bool(events.min() >= others.max() or others.min() >= events.max())
