"""New values of some columns, drawn from their distribution given the other columns.

This is predictive mean matching (Little 1988). A row takes the values of donors of which the
other columns predict the same, so that any shape, spread, level or missing value carries over.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.dependence import Predictors, normal_scores
from rashomon_dalex.inference.support import is_continuous
from rashomon_dalex.inference.variable import Variable

MOST_DIMENSIONS = 4
JITTER = 1e-6
"""Rows of which the same is predicted are matched at random."""
SPREAD_WEIGHT = 0.5
NEAR_PER_DONOR, ROWS_PER_NEAR = 3, 20
"""Two rows that lend to each other err together, so donors are drawn from more neighbours."""


class Redrawing:
    def __init__(self, x: Array, is_categorical: list[bool], seed: int) -> None:
        self._x, self._rng = x, np.random.default_rng(seed)
        self._is_discrete = [
            kind or not is_continuous(values)
            for values, kind in zip(x.T, is_categorical, strict=True)
        ]
        self._predictors = Predictors(x, self._is_discrete)

    def draws(self, block: list[int], count: int) -> Iterator[Array]:
        """For each draw, all of `x` with the block's columns redrawn."""
        expected = {j: self._expected(j, block) for j in block}
        donors = self._nearest(np.hstack(list(expected.values())), count)
        drawn = {j: self._from_donors(j, donors, expected[j][:, 0]) for j in block}
        for number in range(count):
            x = self._x.copy()
            for j in block:
                x[:, j] = drawn[j][number]
            yield x

    def _expected(self, j: int, block: list[int]) -> Array:
        """What the columns outside the block say of this one. A number's place comes first."""
        values = self._x[:, j]
        present, parts = ~np.isnan(values), []
        if present.any():
            on_line = np.full(present.sum(), not self._is_discrete[j])
            parts.append(
                Variable(present, values[present], on_line).expected(self._predictors, block)
            )
            parts[0][:, 1:] *= 1 if self._is_discrete[j] else SPREAD_WEIGHT
        if not present.all():
            everywhere = np.ones(len(values), bool)
            parts.append(self._predictors.expected(block, 1.0 * present[:, None], everywhere))
        return np.hstack(parts)

    def _nearest(self, points: Array, count: int) -> Array:
        points = points - points.mean(axis=0)
        sizes, axes = np.linalg.eigh(points.T @ points)
        n_axes = np.clip((sizes > JITTER * len(points)).sum(), 1, MOST_DIMENSIONS)
        points = points @ axes[:, -n_axes:] + self._rng.normal(0, JITTER, (len(points), n_axes))
        n_near = max(count, min(NEAR_PER_DONOR * count, len(points) // ROWS_PER_NEAR))
        nearest = KDTree(points).query(points, n_near + 1)[1][:, 1:]  # the first is the row itself
        return self._rng.permuted(nearest, axis=1)[:, :count].T

    def _from_donors(self, j: int, donors: Array, places: Array) -> Array:
        """A number moves by the gap that is left between the row's and the donor's prediction."""
        values = self._x[:, j]
        if self._is_discrete[j]:
            return values[donors]
        present, scores = ~np.isnan(values), np.zeros(len(values))
        scores[present] = normal_scores(values[present])
        distinct, firsts = np.unique(values[present], return_index=True)
        steps = scores[present][firsts]
        moved = np.searchsorted((steps[1:] + steps[:-1]) / 2, places + (scores - places)[donors])
        return np.where(present[donors], distinct[moved], np.nan)
