"""Whether predictions follow the outcomes more closely than chance would have them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from rashomon_dalex.arrays import Array

FALSE_ALARM_RATE = 0.05
EXACT = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows with weights. Those of one unit may depend on each other; units do not."""

    weights: Array
    units: Array | None = None
    """Each row's unit, counted from 0 without gaps. None if each row is its own."""

    def mean(self, values: Array) -> Array:
        return self.weights @ values / self.weights.sum()

    def unit_sums(self, values: Array) -> Array:
        """Units x columns, from rows x columns."""
        if self.units is None:
            return values
        return np.column_stack([np.bincount(self.units, column) for column in values.T])

    def error_of_sum(self, terms: Array) -> Array:
        """The standard error of each column's weighted sum, for terms whose mean is 0."""
        return np.sqrt((self.unit_sums(self.weights[:, None] * terms) ** 2).sum(axis=0))

    @property
    def effective_size(self) -> float:
        """Kish's number of equally weighted, independent rows that hold as much information."""
        return float((self.weights.sum() / self.error_of_sum(np.ones((1, 1)))[0]) ** 2)


def critical_z(n_tries: int) -> float:
    """What the largest of so many z scores of noise exceeds at most at the false-alarm rate."""
    return float(-ndtri(FALSE_ALARM_RATE / n_tries))


def follows_outcomes(
    outcomes: Array, predicted: Array, sample: Sample, *, n_models: int, or_spread: bool = False
) -> bool:
    """Whether the best of `n_models` covaries with the outcomes beyond chance.

    Both arrays are rows x outputs. Values show a signal that lies in a few rows, and ranks one
    that outliers hide. With `or_spread`, as for a quantile, following the spread counts too.
    """

    def z_scores() -> Iterator[float]:
        yield covariance_z(outcomes, predicted, sample)
        ranks = rankdata(predicted, axis=0)
        yield covariance_z(rankdata(outcomes, axis=0), ranks, sample)
        if or_spread:
            spread = rankdata(np.abs(outcomes - np.median(outcomes, axis=0)), axis=0)
            yield abs(covariance_z(spread, ranks, sample))

    # On a handful of rows no z score is large, but chance never hits several numbers exactly.
    if (
        np.abs(outcomes - predicted).max() <= EXACT * np.ptp(outcomes)
        and len(np.unique(outcomes)) > 2
    ):
        return True
    limit = critical_z(n_models * (4 if or_spread else 2))
    return any(z > limit for z in z_scores())


def covariance_z(outcomes: Array, predicted: Array, sample: Sample) -> float:
    """Σ w (y − ȳ)·(p − p̄) over its standard error, which is the larger of two.

    One takes outcomes as unrelated to predictions, with one covariance between any two rows of a
    unit. The other is the sandwich estimate (HC3), which allows for a spread that varies with p.
    """
    if not (np.ptp(outcomes, axis=0).any() and np.ptp(predicted, axis=0).any()):
        return 0.0
    y, p = outcomes - sample.mean(outcomes), predicted - sample.mean(predicted)
    weights = sample.weights[:, None]
    weighted = weights * p
    total = (weighted * y).sum()

    variance = ((weights * y).T @ y / weights.sum() * (weighted.T @ weighted)).sum()
    if n_pairs := _over_pairs(np.ones_like(weights), sample).item():
        variance += max((_over_pairs(y, sample) / n_pairs * _over_pairs(weighted, sample)).sum(), 0)

    squares = sample.unit_sums((weighted * p).sum(axis=1, keepdims=True))
    residuals = y - total / squares.sum() * p
    products = sample.unit_sums((weighted * residuals).sum(axis=1, keepdims=True))
    # A unit with extreme predictions draws the fitted line to itself, which hides its residual.
    sandwich = float(np.linalg.norm(products / np.maximum(1 - squares / squares.sum(), 1e-9)))
    error = max(np.sqrt(variance), sandwich)
    return float(total / error) if error else 0.0


def _over_pairs(values: Array, sample: Sample) -> Array:
    """The sum of the outer products of different rows of the same unit."""
    sums = sample.unit_sums(values)
    return sums.T @ sums - values.T @ values
