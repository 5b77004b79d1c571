"""The corrected profile. docs/bands.md has its equations and sources.

The outcome is regressed on a smooth curve of the variable, on what the held-out models say of the
other variables, and on the variable's expected value given them. That fit is then averaged as a
model's would be.
"""

import numpy as np
from scipy.special import logit, softmax

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.dependence import (
    standardised,
)
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.inference.sandwich import Sample
from rashomon_dalex.inference.smoothing import Design, Posterior, fit, mean_of
from rashomon_dalex.inference.step_search import Stepped, StepSearch
from rashomon_dalex.inference.steps import Steps
from rashomon_dalex.inference.variable import Variable

WIDE_SD, WIDE_LOGIT_SD = 10.0, 2.5
"""Of the priors of the slope and of each level: in the outcome's SDs, or in logits."""
ADJUSTMENT_SD = 0.4
"""In the residuals' SDs, or in logits. It matters only where the rows hardly overlap."""
CALIBRATION_SD = 0.5
"""Of the slope of the models' predictions, around 1."""
TOWARDS_MEAN = 0.01
"""Keeps predicted probabilities of 0 and 1 finite as logits."""
SMALLEST_SHARE = 0.02


def corrected(
    sample: Sample,
    variable: Variable,
    expected: Array,
    knots: Array,
    held_out: Array,
    averaging: Averaging,
) -> Estimate:
    """`held_out` has each row's curve at the `knots`, by models that never saw the row.

    The estimate has two shared errors for each row: first all those that add up within a unit.
    """
    centre, scale = 0.0, 1.0
    if sample.is_probability:
        mean = (sample.y.sum() + 0.5) / (len(sample.y) + 1)
        held_out = logit(held_out.clip(0, 1) * (1 - TOWARDS_MEAN) + TOWARDS_MEAN * mean)
    else:
        centre, scale = sample.y.mean(), sample.y.std() or 1.0
        sample = Sample((sample.y - centre) / scale, sample.weights, sample.units, False)
        held_out = (held_out - centre) / scale
    used, n_rows, own_sample = variable.used, variable.n_rows, sample[variable.used]
    at_rows, points = np.split(variable.values, [n_rows])
    models_curve = np.average(held_out, axis=0, weights=sample.weights)
    of_others = held_out - models_curve
    at_own_value = _interpolated(of_others[used], knots, at_rows[:, None])[:, 0]
    at_points = of_others @ _interpolated(np.eye(len(knots)), knots, points[None])
    predictions = mean_of(at_own_value + np.interp(at_rows, knots, models_curve), own_sample)

    of_rows, of_values = _adjustments(variable, expected)
    wide = WIDE_LOGIT_SD if sample.is_probability else WIDE_SD
    noise = 1.0 if sample.is_probability else min(max((own_sample.y - predictions).std(), 1e-5), 1)
    covariates = np.column_stack([at_own_value, of_rows[used] * of_values[:n_rows]])
    prior_sds = np.append(CALIBRATION_SD, np.full(of_rows.shape[1], ADJUSTMENT_SD * noise))
    designs = [
        _design(basis, covariates, prior_sds, wide, at_own_value)
        for basis in Basis.choices(variable.values, variable.on_line, n_rows)
    ]
    shares, fits = _fits(designs, variable, own_sample, predictions)
    reported, least, most = (
        shares @ np.array(parts)
        for parts in zip(*((f.posterior.reported, f.least, f.most) for f in fits), strict=True)
    )

    curve, (calibration,), adjustments = np.split(reported, [len(points), len(points) + 1])
    of_points = of_values[n_rows:]
    predictors = curve + (1 + calibration) * at_points + (of_rows * adjustments) @ of_points.T
    curves = mean_of(predictors, sample)
    slopes = curves * (1 - curves) if sample.is_probability else np.ones(curves.shape)
    gradient = (
        scale
        * np.column_stack(
            [
                averaging.by_point(slopes),
                averaging.profile(slopes * at_points),
                averaging.by_product(slopes, of_rows, of_points),
            ]
        ).T
    )
    profile = averaging.profile(curves)
    below, above = np.zeros((2, len(points)))
    if (least < most).any():
        for other in (least, most):
            moved = mean_of(predictors + (other - reported)[: len(points)], sample)
            gaps = scale * (averaging.profile(moved) - profile)
            below, above = np.maximum(below, -gaps), np.maximum(above, gaps)

    main = fits[int(shares.argmax())].posterior
    observed, borrowed = own_sample.error_scales(mean_of(main.predictor, sample), main.whitened())
    influences = sum(
        f.posterior.influences(s * gradient) for s, f in zip(shares, fits, strict=True)
    )
    of_sampling, of_borrowing = scale * averaging.errors(curves), np.zeros(curves.shape)
    of_sampling[used] += observed[:, None] * influences
    of_borrowing[used] = borrowed[:, None] * influences
    own = [
        np.sqrt(share)
        * np.vstack([f.posterior.smoothing_errors(), f.posterior.reported - reported])
        for share, f in zip(shares, fits, strict=True)
    ]
    return Estimate(
        centre + scale * profile,
        np.vstack([of_sampling, of_borrowing]),
        np.vstack(own) @ gradient,
        below,
        above,
        sample.is_probability and len(averaging.parts) == 1,  # local effects can add up past 1
    )


def _interpolated(curves: Array, knots: Array, at: Array) -> Array:
    """Each row's curve at its own values `at`, or at the same ones for all."""
    places = np.interp(at, knots, np.arange(len(knots)))
    left, right = (
        np.take_along_axis(curves, side(places).astype(int), axis=1) for side in (np.floor, np.ceil)
    )
    return left + places % 1 * (right - left)


def _adjustments(variable: Variable, expected: Array) -> tuple[Array, Array]:
    """Covariates, as products of a column of all rows and a column of `variable.values`.

    They are each expected response, two hinges of it, and its product with the response itself,
    which lets the variable act differently where it tends to be high.
    """
    of_rows, of_values, ones = [], [], np.ones(len(variable.values))
    for index, response in zip(expected.T, variable.responses.T, strict=True):
        if index.std() > 1e-8:
            low, high = np.quantile(index, [1 / 3, 2 / 3])
            of_rows += [index, np.minimum(index, low), np.maximum(index, high), index]
            of_values += [ones, ones, ones, response / np.abs(response).max() * 2]
    return (
        standardised(np.reshape(of_rows, (-1, len(expected))).T),
        np.reshape(of_values, (-1, len(ones))).T,
    )


def _design(
    basis: Basis, covariates: Array, prior_sds: Array, wide: float, offset: Array
) -> Design:
    """It reports the curve at the points, and then the covariates' coefficients."""
    k, n_points = covariates.shape[1], len(basis.free) - len(covariates)
    of_curve = np.column_stack([np.ones(len(basis.free)), basis.free])
    free = [
        np.pad(of_curve, ((0, k), (0, 0))),
        np.vstack([covariates, np.zeros((n_points, k)), np.eye(k)]),
    ]
    prior_sds = np.concatenate([[WIDE_SD], np.full(basis.free.shape[1], wide), prior_sds])
    return Design(np.hstack(free), prior_sds, np.pad(basis.bends, ((0, k), (0, 0))), offset)


def _fits(
    designs: list[Design], variable: Variable, sample: Sample, predictions: Array
) -> tuple[Array, list[Stepped]]:
    """Each design's fit, and how much it counts."""
    effect = sample.design_effect(variable.bins(), sample.y - predictions)
    start = predictions
    if sample.is_probability:  # away from 0 and 1, where Newton's method would overshoot
        start = (3 * predictions + sample.y + (sample.y.sum() + 0.5) / (len(sample.y) + 1)) / 5
    if not variable.on_line.any():
        levels = fit(designs[0], sample, start, effect)
        return np.ones(1), [Stepped(levels, levels.reported, levels.reported)]
    steps, fits = Steps.among(variable.values, variable.on_line, variable.n_rows), []
    for design in designs:
        smooth = fit(design, sample, start, effect)
        start = mean_of(smooth.predictor, sample)
        fits.append(StepSearch(design, steps, sample, effect, 1.0).run(smooth))
    common = fits[-1].posterior.working
    shares = softmax([Posterior(f.posterior.design, common).evidence for f in fits])
    counts = shares > SMALLEST_SHARE
    return shares[counts] / shares[counts].sum(), [
        f for f, c in zip(fits, counts, strict=True) if c
    ]
