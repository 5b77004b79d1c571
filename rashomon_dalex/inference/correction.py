"""The corrected profile. docs/bands.md has its equations and sources.

The outcome is regressed on a smooth curve of the variable, on what the held-out models say of the
other variables, and on the variable's expected value given them. That fit is then averaged as a
model's would be, and its errors follow by the delta method.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.inference.dependence import standardised
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.inference.regression import Regression
from rashomon_dalex.inference.sandwich import Sample
from rashomon_dalex.inference.smoothing import mean_of
from rashomon_dalex.inference.variable import Variable

TOWARDS_MEAN = 0.01
"""Keeps predicted probabilities of 0 and 1 finite as logits."""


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
        held_out = logit(
            (1 - TOWARDS_MEAN) * held_out.clip(0, 1) + TOWARDS_MEAN * sample.smoothed_mean
        )
    else:
        centre, scale = sample.y.mean(), sample.y.std() or 1.0
        sample, held_out = (
            replace(sample, y=(sample.y - centre) / scale),
            (held_out - centre) / scale,
        )
    used, (values, points) = variable.used, np.split(variable.values, [variable.n_rows])
    models_curve = np.average(held_out, axis=0, weights=sample.weights)
    scores = held_out - models_curve
    own_scores = _interpolated(scores[used], knots, values[:, None])[:, 0]
    start = mean_of(own_scores + np.interp(values, knots, models_curve), sample)
    of_rows, of_values = _adjustments(variable, expected)
    of_own, of_points = np.split(of_values, [len(values)])
    regression = Regression.of(sample[used], variable, own_scores, of_rows[used] * of_own, start)

    scores = scores @ _interpolated(np.eye(len(knots)), knots, points[None])
    curve, (calibration,), effects = np.split(regression.parameters, len(points) + np.arange(2))
    predictors = curve + (1 + calibration) * scores + (of_rows * effects) @ of_points.T
    curves = mean_of(predictors, sample)
    profile = averaging.profile(curves)

    slopes = curves * (1 - curves) if sample.is_probability else np.ones(curves.shape)
    changes = [
        averaging.by_point(slopes),
        averaging.profile(slopes * scores),
        averaging.by_product(slopes, of_rows, of_points),
    ]
    observed, borrowed, of_smoothing = regression.errors(scale * np.column_stack(changes).T)
    shared = np.zeros((2, *curves.shape))
    shared[0] = scale * averaging.errors(curves)
    shared[0, used] += observed
    shared[1, used] = borrowed

    gaps = [np.zeros(len(points))]
    for shift in regression.step_shifts[:, : len(points)]:
        if shift.any():
            gaps.append(scale * (averaging.profile(mean_of(predictors + shift, sample)) - profile))
    return Estimate(
        centre + scale * profile,
        shared.reshape(-1, len(points)),
        of_smoothing,
        below=-np.min(gaps, axis=0),
        above=np.max(gaps, axis=0),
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
            of_values += [ones, ones, ones, 2 * response / np.abs(response).max()]
    return (
        standardised(np.reshape(of_rows, (-1, len(expected))).T),
        np.reshape(of_values, (-1, len(ones))).T,
    )
