"""Penalised regression, averaged over how much to penalise."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from rashomon_dalex.arrays import Array

N_PENALTIES = 60
JITTER = 1e-9
SPLINE_TERMS = 25


@dataclass(frozen=True, eq=False)
class Basis:
    at_rows: Array
    at_grid: Array
    penalty: Array
    n_free: int
    """The dimension of the penalty's null space."""

    @classmethod
    def spline(cls, values: Array, grid: Array) -> "Basis":
        """statsmodels' cubic B-splines and curvature penalty. `grid` lies within `values`."""
        from statsmodels.gam.smooth_basis import UnivariateBSplines

        distinct, of_rows = np.unique(values, return_inverse=True)
        low, width = distinct[0], np.ptp(distinct)
        terms = min(SPLINE_TERMS, len(distinct))
        spline = UnivariateBSplines((distinct - low) / width, terms, include_intercept=True)
        return cls(
            spline.basis[of_rows], spline.transform((grid - low) / width), spline.cov_der2, 2
        )

    @classmethod
    def levels(cls, values: Array, grid: Array) -> "Basis":
        found, of_rows = np.unique(values, return_inverse=True)
        at_grid = (grid[:, None] == found).astype(float)
        return cls(np.eye(len(found))[of_rows], at_grid, np.zeros((len(found),) * 2), len(found))

    def adjusted_for(self, covariates: Array) -> "Basis":
        """With unpenalised covariates, held at their means on the grid."""
        k = covariates.shape[1]
        return Basis(
            np.hstack([self.at_rows, covariates - covariates.mean(axis=0)]),
            np.pad(self.at_grid, ((0, 0), (0, k))),
            np.pad(self.penalty, (0, k)),
            self.n_free + k,
        )


@dataclass(frozen=True, eq=False)
class Clustered:
    """Rows whose errors go together within units."""

    units: Array
    errors: Array

    def sums(self, influences: Array) -> Array:
        """Each unit's total of its rows' influences times their errors."""
        of_rows = np.unique(self.units, return_inverse=True)[1]
        sums = np.zeros((of_rows.max() + 1, influences.shape[1]))
        np.add.at(sums, of_rows, influences * self.errors[:, None])
        return sums


def smooth(
    basis: Basis, outcomes: Array, precisions: Array, clustered: Clustered | None = None
) -> tuple[Array, Array]:
    """The fitted curve of each row of `outcomes`, and factors of the covariance of their mean.

    The penalty is averaged over its marginal likelihood, with a flat prior on the size of the
    penalised terms. One chosen penalty would often claim to know that the curve is straight.
    With `clustered`, the noise is a sandwich estimate over the units.
    """
    weighted = basis.at_rows * precisions[:, None]
    information = basis.at_rows.T @ weighted
    information += JITTER * np.diag(information.diagonal() + JITTER * information.diagonal().mean())
    roughness, vectors = scipy.linalg.eigh(basis.penalty, information)
    level = outcomes.mean()  # keeps the jitter from shrinking a large mean
    coefficients, to_grid = (outcomes - level) @ weighted @ vectors, (basis.at_grid @ vectors).T
    kept, between_penalties = _shrinkage(roughness, basis.n_free, coefficients.mean(axis=0))
    noise = np.diag(kept)
    if clustered is not None:
        noise = np.asarray(np.linalg.qr(clustered.sums(weighted @ vectors), mode="r")) * kept
    bias = np.diag(np.sqrt(kept * np.maximum(1 - kept, 0)))
    factors = np.vstack([noise, bias, between_penalties]) @ to_grid
    return level + (coefficients * kept) @ to_grid, factors


def _shrinkage(roughness: Array, n_free: int, mean: Array) -> tuple[Array, Array]:
    """The share of each coefficient that is kept, and factors of the doubt about that share."""
    if n_free == len(roughness):
        return np.ones(n_free), np.empty((0, n_free))
    penalised = np.maximum(roughness[n_free:], 1e-14 * roughness[-1])
    roughness = np.append(np.zeros(n_free), penalised)
    penalties = np.geomspace(0.01 / penalised[-1], 100 / penalised[0], N_PENALTIES)[:, None]
    kept = 1 / (1 + penalties * roughness)
    removed = (penalties * roughness * kept)[:, n_free:]
    evidence = (np.log(removed) - removed * mean[n_free:] ** 2).sum(axis=1) / 2
    evidence -= np.log(penalties[:, 0]) / 2
    shares = np.exp(evidence - evidence.max())
    shares /= shares.sum()
    on_average = shares @ kept
    return on_average, np.sqrt(shares)[:, None] * (kept - on_average) * mean
