"""The columns on which a curve of one variable is fitted."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg

from rashomon_dalex.arrays import Array

JITTER = 1e-9
SPLINE_TERMS = 25


@dataclass(frozen=True, eq=False)
class Basis:
    values: Array
    grid: Array
    at_rows: Array
    at_grid: Array
    penalty: Array | None
    """None for levels."""
    n_covariates: int = 0

    @classmethod
    def splines(cls, values: Array, grid: Array) -> list["Basis"]:
        """On the variable's own scale, and on one that draws long tails in as a logarithm does."""
        low, middle, high = np.quantile(np.unique(values), [0.25, 0.5, 0.75])
        drawn_in = (np.arcsinh(2 * (x - middle) / (high - low)) for x in (values, grid))
        return [cls._spline(values, grid), cls._spline(*drawn_in)]

    @classmethod
    def _spline(cls, values: Array, grid: Array) -> "Basis":
        """statsmodels' cubic B-splines and curvature penalty. `grid` lies within `values`."""
        from statsmodels.gam.smooth_basis import UnivariateBSplines

        distinct, of_rows = np.unique(values, return_inverse=True)
        distinct, grid = ((x - distinct[0]) / np.ptp(distinct) for x in (distinct, grid))
        terms = min(SPLINE_TERMS, len(distinct))
        spline = UnivariateBSplines(distinct, terms, include_intercept=True)
        at_grid = spline.transform(grid.clip(0, 1))
        return cls(distinct[of_rows], grid, spline.basis[of_rows], at_grid, spline.cov_der2)

    @classmethod
    def levels(cls, values: Array, grid: Array) -> list["Basis"]:
        found, of_rows = np.unique(values, return_inverse=True)
        at_grid = (grid[:, None] == found).astype(float)
        return [cls(values, grid, np.eye(len(found))[of_rows], at_grid, None)]

    def adjusted_for(self, covariates: Array) -> "Basis":
        """With unpenalised covariates, held at their means on the grid."""
        k = covariates.shape[1]
        return replace(
            self,
            at_rows=np.hstack([self.at_rows, covariates - covariates.mean(axis=0)]),
            at_grid=np.pad(self.at_grid, ((0, 0), (0, k))),
            penalty=None if self.penalty is None else np.pad(self.penalty, (0, k)),
            n_covariates=k,
        )

    def independent_terms(self, precisions: Array) -> tuple[Array, Array]:
        """The bends' roughness, and terms whose coefficients have independent errors of size 1.

        A spline's terms are its level, the covariates, its slope, and then ever rougher bends.
        """
        weighted = self.at_rows * precisions[:, None]
        information = self.at_rows.T @ weighted
        diagonal = information.diagonal()
        information += JITTER * np.diag(diagonal + JITTER * diagonal.mean())
        if self.penalty is None:
            return np.empty(0), scipy.linalg.eigh(0 * information, information)[1]
        roughness, terms = scipy.linalg.eigh(self.penalty, information)
        covariates = self.at_rows[:, len(terms) - self.n_covariates :]
        in_order = np.column_stack([np.ones(len(covariates)), covariates, self.values])
        k = in_order.shape[1]
        terms[:, :k] = terms[:, :k] @ np.linalg.qr(terms[:, :k].T @ (weighted.T @ in_order))[0]
        return roughness[k:], terms
