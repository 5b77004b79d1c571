"""Gaussian kernel models: a weighted sum of bumps, each around one centre."""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import Query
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
                at_grid = np.exp(-squared_distances(self.centres[j], self.functions[j](sweep.grid)))
                raw[:, span] = np.tensordot(others, at_grid[:, :, None] * self.weights[:, None], 1)
        return raw + self.intercept


def squared_distances(points: Array, centres: Array) -> Array:
    """Points x centres, as one product: |p|² − 2 p·c + |c|²."""
    left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
    right = np.column_stack([-2 * centres, np.ones(len(centres)), (centres**2).sum(axis=1)])
    return left @ right.T
