"""Gaussian kernel models: a weighted sum of bumps, each around one centre."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import Crossing, Query, Sweep
from rashomon_dalex.scoring.splines import Basis


@dataclass(eq=False, kw_only=True)
class Radial(Formula):
    """A bump is a product over the columns, so a sweep is one product of two matrices."""

    intercept: Array
    functions: dict[int, Basis]
    """Each used column's coordinates."""
    centres: dict[int, Array]
    """For each used column, centres x its coordinates."""
    weights: Array
    """Centres x outputs."""
    _at_grids: WeakKeyDictionary[Sweep, Array] = field(default_factory=WeakKeyDictionary)
    """Kept while a sweep lasts, as a wide table comes in many small blocks of rows."""

    def raw(self, query: Query, answers: Answers) -> Array:
        x = query.rows.x
        points = {j: basis(x[:, j]) for j, basis in self.functions.items()}
        distances = squared_distances(
            np.hstack(list(points.values())), np.hstack([self.centres[j] for j in points])
        )
        own = np.exp(-distances) @ self.weights
        raw = np.repeat(own[:, None], query.width, axis=1)
        for sweep, span in query.spans():
            if (j := sweep.position) in points:
                others = np.exp(
                    np.minimum(squared_distances(points[j], self.centres[j]) - distances, 0)
                )
                raw[:, span] = (others @ self._at_grid(sweep)).reshape(len(x), len(sweep.grid), -1)
        raw += self.intercept
        return raw

    def raw_crossed(self, query: Crossing, answers: Answers) -> Array:
        def distances(x: Array, j: int) -> Array:
            return squared_distances(self.functions[j](x[:, j]), self.centres[j])

        own = {j: distances(query.rows.x, j) for j in self.functions}
        crossed = {j for block in query.blocks for j in block} & own.keys()
        of_donors = {j: distances(query.donors.x, j) for j in crossed}
        total, parts = sum(own.values()), []
        for block in query.blocks:
            used, none = (
                crossed.intersection(block),
                np.zeros((len(query.donors), len(self.weights))),
            )
            others = np.exp(np.minimum(sum(own[j] for j in used) - total, 0))
            bumps = np.exp(-sum((of_donors[j] for j in used), none))
            parts.append(np.tensordot(others, bumps[:, :, None] * self.weights, (1, 1)))
        return np.concatenate(parts, axis=1) + self.intercept

    def _at_grid(self, sweep: Sweep) -> Array:
        """Centres x (grid points and outputs): the swept column's factor, times the weights."""
        if sweep not in self._at_grids:
            j = sweep.position
            bumps = np.exp(-squared_distances(self.centres[j], self.functions[j](sweep.grid)))
            weighted = bumps[:, :, None] * self.weights[:, None]
            self._at_grids[sweep] = weighted.reshape(len(bumps), -1)
        return self._at_grids[sweep]


def squared_distances(points: Array, centres: Array) -> Array:
    """Points x centres, as one product: |p|² − 2 p·c + |c|²."""
    left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
    right = np.column_stack([-2 * centres, np.ones(len(centres)), (centres**2).sum(axis=1)])
    return left @ right.T
