"""Errors that allow for uneven noise, weights and clusters: the sandwich estimate, as factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse

from rashomon_dalex.arrays import Array

BORROWED_ROWS = 10
LARGEST_LEVERAGE = 0.5


@dataclass(frozen=True, eq=False)
class Sample:
    """Outcomes of rows. Rows of one unit may err together, and units are independent."""

    y: Array
    weights: Array
    units: Array
    """Each row's, counted from 0."""
    is_probability: bool

    def __getitem__(self, which: Array) -> Sample:
        return Sample(self.y[which], self.weights[which], self.units[which], self.is_probability)

    @cached_property
    def unit_sizes(self) -> Array:
        return np.bincount(self.units)

    @property
    def smoothed_mean(self) -> float:
        """Of a class: never 0 or 1."""
        return float((self.y.sum() + 0.5) / (len(self.y) + 1))

    def variances(self, means: Array) -> Array:
        """What each outcome's variance would be, if its mean were all that mattered."""
        if self.is_probability:
            return means * (1 - means)
        return np.full(len(means), np.average((self.y - means) ** 2, weights=self.weights**2))

    def design_effect(self, columns: Array, residuals: Array) -> float:
        """How many times clusters raise the variance of sums of column x weighted residual."""
        errors = self.weights * residuals
        of_rows = errors**2 @ (columns**2).sum(axis=1)
        of_units = (sums_by(self.units, errors, columns) ** 2).sum()
        return max(1.0, of_units / of_rows) if of_rows else 1.0

    def error_scales(self, means: Array, whitened: Array) -> tuple[Array, Array]:
        """Each row's weighted error as observed, and the part that `variances` stands in for.

        The squares of a row of `whitened` add up to its leverage. A residual is too small by its
        unit's leverage (Bell and McCaffrey 2002). Where few rows decide, or a class is rare, the
        residuals alone could suggest certainty, so rows without a cluster borrow a variance.
        """
        sizes = self.unit_sizes[self.units]
        leverages = (sums_by(self.units, sizes**-0.5, whitened) ** 2).sum(axis=1)[self.units]
        borrowed = 1 - 1 / (1 + BORROWED_ROWS * leverages)
        borrowed = np.maximum(borrowed, self.is_probability / 2) * (sizes == 1)
        residuals = (self.y - means) / (1 - np.minimum(leverages, LARGEST_LEVERAGE))
        return (
            self.weights * residuals * np.sqrt(1 - borrowed),
            self.weights * np.sqrt(borrowed * self.variances(means) / (1 - leverages.mean())),
        )


def sums_by(labels: Array, weights: Array, columns: Array, count: int | None = None) -> Array:
    """For each label from 0 on, the weighted sum of its rows of `columns`."""
    shape = (labels.max() + 1 if count is None else count, len(labels))
    return scipy.sparse.csc_array((weights, labels, np.arange(len(labels) + 1)), shape) @ columns
