"""Weighted regression on one variable: a penalised spline, or a mean for each level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.special import softmax

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference import shapes
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.steps import Steps


@dataclass(frozen=True, eq=False)
class Clustered:
    """Rows whose errors go together within units."""

    units: Array
    errors: Array

    def sums(self, influences: Array) -> Array:
        """Each unit's total of its rows' influences times their errors."""
        of_rows = np.unique(self.units, return_inverse=True)[1]
        return _sums_by(of_rows, self.errors, influences)

    def effect(self, influences: Array) -> float:
        """How many times the variance of those totals exceeds that of independent rows."""
        of_rows = self.errors**2 @ (influences**2).sum(axis=1)
        return max(1.0, float((self.sums(influences) ** 2).sum() / of_rows)) if of_rows else 1.0


def smooth(
    bases: Sequence[Basis], outcomes: Array, precisions: Array, clustered: Clustered | None = None
) -> tuple[Array, Array]:
    """The fitted curve of each row of `outcomes`, and factors of the covariance of their mean.

    The bases count by their marginal likelihoods. With `clustered`, the noise is a sandwich
    estimate over the units.
    """
    first, level = bases[0], outcomes.mean()  # keeps the jitter from shrinking a large mean
    if clustered is not None:  # or what a unit's rows share would pass for bends and steps
        precisions = precisions / clustered.effect(first.at_rows * precisions[:, None])
    steps = None if first.penalty is None else Steps.among(first.values, first.grid)
    fits = [_fit(basis, steps, outcomes - level, precisions, clustered) for basis in bases]
    curves, factors, evidence = zip(*fits, strict=True)
    shares = softmax(evidence)
    mean = np.tensordot(shares, curves, 1)
    return level + mean, np.vstack(
        [
            np.sqrt(share) * np.vstack([errors, (own - mean).mean(axis=0)])
            for share, own, errors in zip(shares, curves, factors, strict=True)
        ]
    )


def _fit(
    basis: Basis,
    steps: Steps | None,
    outcomes: Array,
    precisions: Array,
    clustered: Clustered | None,
) -> tuple[Array, Array, float]:
    roughness, terms = basis.independent_terms(precisions)
    at_rows, to_grid = basis.at_rows @ terms, (basis.at_grid @ terms).T
    coefficients = (outcomes * precisions) @ at_rows
    if steps is None:
        fit = shapes.Average(coefficients @ to_grid, np.ones(len(to_grid)), to_grid[:0], 0)
    else:
        signal = max(float(precisions @ outcomes.mean(axis=0) ** 2), 1)
        sums = _step_sums(steps, at_rows, outcomes, precisions)
        fit = shapes.average(coefficients, to_grid, roughness, signal, sums)
    noise = np.diag(fit.kept)
    if clustered is not None:
        of_units = clustered.sums(at_rows * precisions[:, None])
        noise = np.asarray(np.linalg.qr(of_units, mode="r")) * fit.kept
    bias = np.diag(np.sqrt(fit.kept * np.maximum(1 - fit.kept, 0)))
    return fit.curves, np.vstack([noise @ to_grid, bias @ to_grid, fit.shape_errors]), fit.evidence


def _step_sums(steps: Steps, at_rows: Array, outcomes: Array, precisions: Array) -> shapes.StepSums:
    terms, totals, weights = (
        _sums_by(steps.bins, precisions, columns)
        for columns in (at_rows, outcomes.T, np.ones(len(at_rows)))
    )
    heights = steps.heights
    return shapes.StepSums(
        steps, heights @ terms, heights**2 @ weights, (heights @ totals).T, weights.sum()
    )


def _sums_by(labels: Array, weights: Array, columns: Array) -> Array:
    return scipy.sparse.csr_array((weights, (labels, np.arange(len(labels))))) @ columns
