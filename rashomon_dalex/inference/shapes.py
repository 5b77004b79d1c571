"""The average of a curve over its possible shapes: flat, straight or bent, with a step or none.

One chosen shape would claim to know, say, that the curve is straight. The coefficients here have
independent errors of variance 1, so each shape's marginal likelihood has a closed form.
"""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.steps import Steps

N_SLOPES, N_BENDS = 6, 24
FLAT, STRAIGHT, BENT = 0.2, 0.2, 0.6
STEP_ODDS = 0.25
N_DRAWS = 256


@dataclass(frozen=True, eq=False)
class StepSums:
    """Sums over the rows, weighted by their precisions."""

    steps: Steps
    with_terms: Array
    """Steps x terms."""
    squares: Array
    with_outcomes: Array
    """Curves x steps."""
    total_precision: float


@dataclass(frozen=True, eq=False)
class Average:
    curves: Array
    kept: Array
    """The share of each coefficient that is kept."""
    shape_errors: Array
    """Factors of the error of the shape and of the step."""
    evidence: float
    """The log marginal likelihood, against that of the free terms alone."""


def average(
    coefficients: Array, to_grid: Array, roughness: Array, signal: float, sums: StepSums
) -> Average:
    """The last terms have a `roughness`, the one before them is the slope, and the rest are free.

    `coefficients` is curves x terms, and the mean curve decides. `signal` is the largest sum of
    squares that the data leave room for.
    """
    variances, prior = _priors(roughness, signal)
    n_free, mean = len(to_grid) - variances.shape[1], coefficients.mean(axis=0)
    shrunk = variances / (1 + variances)
    evidence = np.log(prior) + (shrunk * mean[n_free:] ** 2 - np.log1p(variances)).sum(axis=1) / 2
    kept = np.pad(shrunk, ((0, 0), (n_free, 0)), constant_values=1)

    of_height = signal / sums.total_precision
    information = np.maximum(sums.squares - kept @ sums.with_terms.T**2, 0) + 1 / of_height
    scores = sums.with_outcomes.mean(axis=0) - (kept * mean) @ sums.with_terms.T
    gains = (scores**2 / information - np.log(information * of_height)) / 2
    gains += np.log(STEP_ODDS * sums.steps.prior)
    evidence = evidence[:, None] + np.pad(gains, ((0, 0), (0, 1)))
    (shapes, chosen), in_all = _spread_evenly(evidence)

    has_step = chosen < gains.shape[1]
    kept, shapes, chosen = kept[shapes], shapes[has_step], chosen[has_step]
    absorbed, information = kept[has_step] * sums.with_terms[chosen], information[shapes, chosen]
    sizes = (sums.with_outcomes[:, chosen] - coefficients @ absorbed.T) / information
    heights, of_side = sums.steps.on_grid(chosen)
    steps, size = heights - absorbed @ to_grid, sizes.mean(axis=0)[:, None]
    drawn = (kept * mean) @ to_grid
    drawn[has_step] += size * steps
    shape_errors = [
        drawn - drawn.mean(axis=0),
        steps / np.sqrt(information)[:, None],
        size * of_side,
    ]
    curves = (coefficients * kept.mean(axis=0)) @ to_grid + sizes @ steps / N_DRAWS
    return Average(curves, kept.mean(axis=0), np.vstack(shape_errors) / np.sqrt(N_DRAWS), in_all)


def _priors(roughness: Array, signal: float) -> tuple[Array, Array]:
    """Shapes x the prior variances of the slope and the bends, and each shape's probability."""
    of_bends = 1 / np.maximum(roughness, 1e-14 * roughness[-1])
    of_bends /= of_bends.sum()
    slopes, slope_prior = _sizes(10 * signal, signal, N_SLOPES)
    bends, bend_prior = _sizes(max(10 * signal, 100 / of_bends[-1]), signal, N_BENDS)
    slope, bend = np.tile(slopes, N_BENDS + 1), np.repeat([0, *bends], N_SLOPES)
    variances = np.column_stack([slope, np.outer(bend, of_bends)])
    prior = np.outer([STRAIGHT, *BENT * bend_prior], slope_prior).ravel()
    return np.pad(variances, ((0, 1), (0, 0))), np.append(prior, FLAT)


def _sizes(largest: float, signal: float, count: int) -> tuple[Array, Array]:
    """From the size of the noise upwards: even on a log scale, and thinning out past `signal`."""
    sizes = np.geomspace(1, largest, count)
    prior = 1 / np.sqrt(1 + sizes / signal)
    return sizes, prior / prior.sum()


def _spread_evenly(evidence: Array) -> tuple[tuple[Array, ...], float]:
    """Equally likely cells, at evenly spaced quantiles of the posterior, and the total evidence."""
    running = np.cumsum(np.exp(evidence.T - evidence.max()))
    cells = np.searchsorted(running, running[-1] * (np.arange(N_DRAWS) + 0.5) / N_DRAWS)
    return np.unravel_index(cells, evidence.shape, "F"), evidence.max() + np.log(running[-1])
