"""How single rows' curves become a profile. Both kinds are linear in those curves."""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array


@dataclass(frozen=True, eq=False)
class Averaging:
    """Of curves (rows x points): the sum over the parts of matrix @ their weighted column sums."""

    parts: list[tuple[Array, Array]]
    """Weights (rows x points), and a matrix (points x points)."""

    @classmethod
    def partial(cls, weights: Array, n_points: int) -> Averaging:
        shares = np.broadcast_to(weights[:, None] / weights.sum(), (len(weights), n_points))
        return cls([(shares, np.eye(n_points))])

    @classmethod
    def accumulated(cls, order: Array, in_steps: Array, at_points: Array) -> Averaging:
        """Apley and Zhu's local effects along the points in `order`, at the rows' mean outcome.

        `in_steps` (rows x steps) weighs the rows for each step from one point to the next, and
        `at_points` (rows x points in that order) shares each row's weight among its nearest points.
        """
        in_steps, at_points = in_steps / in_steps.sum(axis=0), at_points / at_points.sum()
        running = np.tri(len(order), len(order) - 1, -1)
        running -= at_points.sum(axis=0) @ running
        at_end, at_start = ((0, 0), (1, 0)), ((0, 0), (0, 1))
        parts = [
            (np.pad(in_steps, at_end), np.pad(running, at_end)),
            (np.pad(in_steps, at_start), -np.pad(running, at_start)),
            (at_points, np.ones((len(order), len(order)))),
        ]
        back = np.argsort(order)
        return cls([(weights[:, back], matrix[np.ix_(back, back)]) for weights, matrix in parts])

    def profile(self, curves: Array) -> Array:
        return np.sum([m @ np.einsum("ij,ij->j", w, curves) for w, m in self.parts], axis=0)

    def errors(self, curves: Array) -> Array:
        """Rows x points: what each row adds to the error of averaging over a sample."""
        gaps = curves - self.profile(curves)
        first, *others = ((weights * gaps) @ matrix.T for weights, matrix in self.parts)
        return sum(others, first)

    def by_point(self, slopes: Array) -> Array:
        """Points x points: the change as all rows' curves move by their `slopes` at one point."""
        return np.sum([m * np.einsum("ij,ij->j", w, slopes) for w, m in self.parts], axis=0)

    def by_product(self, slopes: Array, of_rows: Array, of_points: Array) -> Array:
        """Points x columns: the change as they move by slope x a row's x a point's column."""
        return np.sum([m @ ((w * slopes).T @ of_rows * of_points) for w, m in self.parts], axis=0)
