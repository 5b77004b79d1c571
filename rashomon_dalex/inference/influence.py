"""Intervals and tests for statistics whose error is a sum of one term for each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.sandwich import sums_by

FEWEST_UNITS, FEWEST_EVENTS = 10, 5
FITTED_PARAMETERS = 20
"""About how many a model spends on one variable. Their noise is a share 20 / (20 + z²) of it."""
SOLVING_STEPS = 30


@dataclass(frozen=True, eq=False)
class Units:
    """Rows with weights. Those of one unit may depend on each other; units do not."""

    weights: Array
    codes: Array
    """Each row's unit, counted from 0 without gaps."""
    n_events: float = np.inf
    """Of classes: how many units have a row outside the largest one."""

    @cached_property
    def shares(self) -> Array:
        return self.weights / self.weights.sum()

    @cached_property
    def effective_count(self) -> float:
        """Kish's number of equally weighted units that hold as much information."""
        return float(1 / (np.bincount(self.codes, self.shares) ** 2).sum())

    @property
    def degrees(self) -> float:
        """Of freedom, for Student's t."""
        return max(min(self.effective_count, self.n_events) - 1, 1)

    def student(self, level: float) -> float:
        """The factor on a variance that widens normal limits to Student's."""
        tail = (1 + level) / 2
        return float((stdtrit(self.degrees, tail) / ndtri(tail)) ** 2)

    def covariance(self, values: Array) -> Array:
        """Of the weighted means of statistics x rows."""
        sums = self.sums(self.terms(values))
        return sums.T @ sums

    def terms(self, values: Array) -> Array:
        """Each row's part in the error of the weighted mean along the last axis."""
        return self.shares * (values - (values @ self.shares)[..., None])

    def sums(self, terms: Array) -> Array:
        """Units x statistics, from statistics x rows, scaled to undo the bias of few units."""
        count = self.effective_count
        scale = np.sqrt(count / max(count - 1, 1e-9))
        return sums_by(self.codes, np.full(len(self.codes), scale), np.atleast_2d(terms).T)


@dataclass(frozen=True, eq=False)
class Influence:
    """Estimates, with the standard error and skewness that their rows' terms give."""

    estimates: Array
    std_errors: Array
    skewness: Array
    degrees: float
    cross_fitted: float = 0.0
    """The share of the rows that train each other's models.

    What those models fit to noise counts twice in the variance, as it ties the folds together.
    That is all of the variance where the true value is 0, and little of it far from 0.
    """

    @classmethod
    def of(cls, estimates: Array, terms: Array, units: Units, cross_fitted: float = 0) -> Influence:
        """`terms` is estimates x rows."""
        sums = units.sums(terms)
        errors = np.linalg.norm(sums, axis=0)
        skewness = ((sums / np.where(errors > 0, errors, 1)) ** 3).sum(axis=0)
        return cls(estimates, errors, skewness, units.degrees, cross_fitted)

    def limits(self, level: float) -> tuple[Array, Array]:
        """Student's, with the side of a long tail widened by its Cornish-Fisher term."""
        t, ends = self._quantile(level), []
        errors = np.where(self.std_errors > 0, self.std_errors, 1)
        for side in (-1, 1):
            margin = (
                t + np.maximum(side * self.skewness, 0) * (2 * t**2 + 1) / 6
            ) * self.std_errors
            end = np.zeros(len(margin))
            for _ in range(SOLVING_STEPS):  # the variance depends on the value that is tested
                noise = FITTED_PARAMETERS / (FITTED_PARAMETERS + np.maximum(end / errors, 0) ** 2)
                end = self.estimates + side * margin * np.sqrt(1 + self.cross_fitted * noise)
            ends.append(end)
        return ends[0], ends[1]

    def share_limits(self, level: float, fewest: Array | float) -> tuple[Array, Array]:
        """Wilson's, for values from 0 to 1. Where no row differs, `fewest` rows are assumed."""
        share, t = np.clip(self.estimates, 0, 1), self._quantile(level)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = np.where(
                self.std_errors > 1e-12, share * (1 - share) / self.std_errors**2, fewest
            )
            pull = t**2 / size
            centre, margin = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
            return ((centre - margin) / (1 + pull)).clip(0, share), (
                (centre + margin) / (1 + pull)
            ).clip(share, 1)

    @property
    def p_above_zero(self) -> Array:
        """One-sided. It is under (1 - level) / 2 exactly where the lower limit is above 0."""
        errors = np.where(self.std_errors > 0, self.std_errors, np.inf)
        skew = np.maximum(-self.skewness, 0)
        z = self.estimates / errors / np.sqrt(1 + self.cross_fitted) - skew / 6
        t = 2 * z / (1 + np.sqrt(1 + 4 * skew / 3 * np.maximum(z, 0)))
        return np.where(self.std_errors == 0, 1.0, stdtr(self.degrees, -t))

    def _quantile(self, level: float) -> float:
        return float(stdtrit(self.degrees, (1 + level) / 2))


def q_values(p_values: Array, n_tests: int | None = None) -> Array:
    """Benjamini and Hochberg's. Of `n_tests`, those that were not made count as p = 1."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    scaled = p_values[order] * (n_tests or len(order)) / np.arange(1, len(order) + 1)
    found = np.full(len(p_values), np.nan)
    found[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return found
