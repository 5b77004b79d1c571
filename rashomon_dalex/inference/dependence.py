"""How one variable depends on the others, by a linear model of normal scores and indicators."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from rashomon_dalex.arrays import Array

MOST_INDICATORS = 30
MOST_INDICES = 2
LARGEST_RATIO = 10
SMALLEST_PROPENSITY = 0.02
SMALLEST_SPREAD = 0.05


@dataclass(frozen=True, eq=False)
class Dependence:
    ratios: Array
    """Each row's density ratio: how common its value is overall, over given its other values."""
    indices: Array
    """Rows x a few summaries of the other variables that carry the dependence."""


class Predictors:
    def __init__(self, x: Array, is_discrete: list[bool]) -> None:
        self._x, self._is_discrete = x, is_discrete
        blocks = [
            _coded(values, discrete) for values, discrete in zip(x.T, is_discrete, strict=True)
        ]
        self._owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        coded = np.hstack(blocks)
        spread = coded.std(axis=0)
        self._coded = (coded - coded.mean(axis=0)) / np.where(spread > 0, spread, 1)
        self._gram = self._coded.T @ self._coded + np.eye(len(spread))

    def dependence(self, position: int, used: Array) -> Dependence:
        """For the rows in the mask `used`, none of which lacks the variable."""
        values, others = self._x[:, position], self._owners != position
        if self._is_discrete[position]:
            own = (values[:, None] == np.unique(values[used])).astype(float)
        else:
            own = _coded(values, False)
        centred = own - own.mean(axis=0)
        slopes = np.zeros((len(others), own.shape[1]))
        slopes[others] = np.linalg.solve(
            self._gram[np.ix_(others, others)], (self._coded.T @ centred)[others]
        )
        expected = self._coded @ slopes
        # Keep only the part of the fit that chance would not give.
        by_chance = (
            (centred - expected).var(axis=0) * others.sum() / max(len(own) - others.sum(), 1)
        )
        expected *= np.clip(1 - by_chance / np.maximum(expected.var(axis=0), 1e-300), 0, 1)

        if self._is_discrete[position]:
            overall = own.mean(axis=0)
            given_others = np.maximum(overall + expected, np.minimum(SMALLEST_PROPENSITY, overall))
            ratios = (own * overall / given_others).sum(axis=1)
        else:
            spread = max(float((centred - expected)[used].std()), SMALLEST_SPREAD)
            exponent = (((centred - expected) / spread) ** 2 - centred**2)[:, 0] / 2
            ratios = spread * np.exp(np.minimum(exponent, 50))
        axes, sizes, _ = np.linalg.svd(
            expected[used] - expected[used].mean(axis=0), full_matrices=False
        )
        indices = axes[:, sizes > 1e-6][:, :MOST_INDICES] * np.sqrt(used.sum())
        return Dependence(np.minimum(ratios[used], LARGEST_RATIO), np.hstack([indices, indices**2]))


def _coded(values: Array, is_discrete: bool) -> Array:
    present = ~np.isnan(values)
    if is_discrete:
        levels, counts = np.unique(values[present], return_counts=True)
        return (values[:, None] == levels[np.argsort(-counts)[:MOST_INDICATORS]]).astype(float)
    scores = np.zeros(len(values))
    scores[present] = ndtri((rankdata(values[present]) - 0.5) / max(present.sum(), 1))
    return scores[:, None]
