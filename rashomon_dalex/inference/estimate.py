"""An estimate of several quantities of the population, with its errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc, expit, logit, ndtr, ndtri

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.bands import Band

SCALES = ["difference", "ratio", "odds_ratio"]
FLAT_ODDS = 4
NEGLIGIBLE_VARIANCE = 1e-10
"""As a share of the largest."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """`shared` and `own` are independent sources of normal error x points."""

    curve: Array
    """NaN where nothing is known."""
    shared: Array
    """The errors that come from the rows. Estimates from the same rows list them alike."""
    own: Array
    below: Array
    """How much lower each point would be under another plausible step. Limits add this in full."""
    above: Array
    is_probability: bool = False

    @classmethod
    def of(cls, curve: Array, errors: Array) -> Estimate:
        """With `errors` of its own alone."""
        return cls(curve, errors[:0], errors, np.zeros(len(curve)), np.zeros(len(curve)))

    @classmethod
    def joined(cls, parts: Sequence[Estimate]) -> Estimate:
        """The points of one part after another, with the covariance between the parts."""
        n_sources = max(len(part.shared) for part in parts)
        return cls(
            np.concatenate([part.curve for part in parts]),
            np.hstack([np.pad(p.shared, ((0, n_sources - len(p.shared)), (0, 0))) for p in parts]),
            block_diag(*(part.own for part in parts)),
            np.concatenate([part.below for part in parts]),
            np.concatenate([part.above for part in parts]),
            parts[0].is_probability,
        )

    @cached_property
    def covariance(self) -> Array:
        covariance = self.shared.T @ self.shared + self.own.T @ self.own
        unknown = np.isnan(self.curve)
        return np.where(unknown | unknown[:, None], np.nan, covariance)

    @property
    def std_error(self) -> Array:
        return np.sqrt(self.covariance.diagonal())

    @property
    def p_values(self) -> Array:
        """Two-sided, against 0. One is under 1 - level exactly where the limits exclude 0."""
        gaps = np.maximum(np.maximum(self.curve - self.below, -self.curve - self.above), 0)
        with np.errstate(invalid="ignore", divide="ignore"):
            return 2 * ndtr(-np.where(gaps == 0, 0, gaps / self.std_error))

    def compressed(self) -> Estimate:
        """With no more sources of error than points, and no tie to other estimates."""
        varies, standardised = self.std_error > 0, self._standardised_errors()
        errors = np.zeros((len(standardised), len(varies)))
        errors[:, varies] = standardised * self.std_error[varies]
        return replace(self, shared=errors[:0], own=errors)

    def placed(self, where: Array) -> Estimate:
        """At the points of the mask `where`, among others that are unknown."""
        if where.all():
            return self
        placed = self.mapped(np.eye(len(where))[:, where])
        curve = np.where(where, placed.curve, np.nan)
        return replace(placed, curve=curve, is_probability=self.is_probability)

    def mapped(self, matrix: Array) -> Estimate:
        """Of `matrix @ curve`. A row that gives weight to an unknown point is unknown."""
        unknown = np.isnan(self.curve)
        curve, below, above = (
            np.where(unknown, 0, a) for a in (self.curve, self.below, self.above)
        )
        adds, takes = np.maximum(matrix, 0), np.maximum(-matrix, 0)
        return Estimate(
            np.where((matrix[:, unknown] != 0).any(axis=1), np.nan, matrix @ curve),
            self.shared @ matrix.T,
            self.own @ matrix.T,
            adds @ below + takes @ above,
            adds @ above + takes @ below,
        )

    def on_scale(self, scale: str) -> Estimate:
        """Of the values whose differences give that scale, by the delta method."""
        if scale == "difference":
            return replace(self, is_probability=False)
        with np.errstate(invalid="ignore", divide="ignore"):
            curve, low, high = (
                linked(self.curve + shift, scale) for shift in (0, -self.below, self.above)
            )
            slope = 1 / (self.curve if scale == "ratio" else self.curve * (1 - self.curve))
            exists = np.isfinite(low + high)
            slope, below, above = (
                np.where(exists, a, 0) for a in (slope, curve - low, high - curve)
            )
        curve = np.where(exists, curve, np.nan)
        return Estimate(curve, self.shared * slope, self.own * slope, below, above)

    def limits(self, band: Band) -> tuple[Array, Array]:
        if self.is_probability:
            low, high = self.on_scale("odds_ratio").limits(band)
            return expit(low), expit(high)
        multiple = ndtri((1 + band.level) / 2)
        if band.simultaneous and (errors := self._standardised_errors()).size:
            draws = np.random.default_rng(band.random_state).normal(size=(band.B, len(errors)))
            multiple = max(multiple, np.quantile(np.abs(draws @ errors).max(axis=1), band.level))
        margin = multiple * self.std_error
        return self.curve - self.below - margin, self.curve + self.above + margin

    def p_flat(self) -> float:
        """Of the test that all known points are equal, by their standardised gaps to their mean."""
        curve = self.on_scale("odds_ratio") if self.is_probability else self
        known = np.eye(len(curve.curve))[~np.isnan(curve.curve)]
        if len(known) < 2:
            return np.nan
        gaps = curve.mapped(known - curve._precision_shares() @ known)
        if not (errors := gaps._standardised_errors()).size:
            return np.nan
        varies = gaps.std_error > 0
        statistic = ((gaps.curve[varies] / gaps.std_error[varies]) ** 2).sum()
        return _chi_square_sum_tail(statistic, (errors**2).sum(axis=1))

    def towards_flat(self) -> Array:
        """The mean of the curve and a flat line, weighted by the evidence against flatness.

        That evidence is the Bayes factor exp(z² / 2), with z the normal score of `p_flat`.
        """
        if np.isnan(p_flat := self.p_flat()):
            return self.curve
        level = self._precision_shares() @ self.curve[~np.isnan(self.curve)]
        return level + (self.curve - level) / (
            1 + FLAT_ODDS * np.exp(-(ndtri(p_flat / 2) ** 2) / 2)
        )

    def _precision_shares(self) -> Array:
        """Of the known points. No single one takes nearly all."""
        variances = self.std_error[~np.isnan(self.curve)] ** 2
        precisions = 1 / (variances + 0.1 * np.median(variances) + 1e-300)
        return precisions / precisions.sum()

    def _standardised_errors(self) -> Array:
        """Factors of the correlation between the points that have an error."""
        varies = self.std_error > 0
        errors = self.std_error[varies]
        return covariance_factors(
            self.covariance[np.ix_(varies, varies)] / np.outer(errors, errors)
        )


def _chi_square_sum_tail(statistic: float, weights: Array) -> float:
    """For a weighted sum of chi-squares, from the one chi-square that has its first moments."""
    first, second, third = ((weights**k).sum() for k in (1, 2, 3))
    if statistic < first:  # a match of three moments is closer in the tail, but has a floor
        return float(chdtrc(first**2 / second, statistic * first / second))
    degrees = second**3 / third**2
    return float(chdtrc(degrees, (statistic - first) * second / third + degrees))


def linked(values: Array, scale: str) -> Array:
    """The values whose differences give that scale, once `unlinked`."""
    return {"difference": np.asarray, "ratio": np.log, "odds_ratio": logit}[scale](values)


def unlinked(differences: Array, scale: str) -> Array:
    return differences if scale == "difference" else np.exp(differences)


def covariance_factors(covariance: Array) -> Array:
    """Orthogonal rows, such that `factors.T @ factors` is the covariance."""
    variances, axes = np.linalg.eigh(covariance)
    matters = variances > NEGLIGIBLE_VARIANCE * variances.max(initial=0)
    return (axes[:, matters] * np.sqrt(variances[matters])).T[::-1]
