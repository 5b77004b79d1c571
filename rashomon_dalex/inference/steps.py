"""The steps that a curve may take: jumps, and rises too steep for a spline."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.sandwich import sums_by

MOST_BINS = 400
FEWEST_ROWS_BESIDE, SMALLEST_SHARE_BESIDE = 10, 0.02
RISES = (0.015, 0.045)
"""The scales of logistic steps, as shares of the rows. Without them a rise passes for a jump."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Candidates that go from 0 to 1, and are constant within bins of neighbouring values."""

    bins: Array
    """Each row's bin. The last bin holds what is not on the line, and there a step is 0."""
    positions: Array
    """Where the grid points lie among the bins."""
    heights: Array
    """Steps x bins."""
    prior: Array

    @classmethod
    def among(cls, values: Array, on_line: Array, n_rows: int) -> Steps:
        """`values` and the mask `on_line` are of the rows, and then of the grid points."""
        ordered = np.sort(values[:n_rows][on_line[:n_rows]])
        centres = np.unique(ordered[np.linspace(0, len(ordered) - 1, MOST_BINS).astype(int)])
        places = np.interp(values, centres, np.arange(len(centres)))
        places = np.where(on_line, places, len(centres))
        bins = np.round(places[:n_rows]).astype(int)
        shares = np.bincount(bins, minlength=len(centres))[: len(centres)] / len(ordered)
        below, margin = (
            shares.cumsum(),
            max(FEWEST_ROWS_BESIDE / len(ordered), SMALLEST_SHARE_BESIDE),
        )
        middles = below - shares / 2
        jumps = (middles > below[(below >= margin) & (below <= 1 - margin), None]).astype(float)
        rises = [expit((middles - np.arange(margin, 1 - margin, s)[:, None]) / s) for s in RISES]
        kinds = zip([jumps, *rises], [1 / 2] + [1 / 2 / len(RISES)] * len(RISES), strict=True)
        prior = [np.full(len(kind), share / max(len(kind), 1)) for kind, share in kinds]
        heights = np.pad(np.vstack([jumps, *rises]), ((0, 0), (0, 1)))
        return cls(bins, places[n_rows:], heights, np.concatenate(prior))

    def sums(self, weights: Array, columns: Array) -> Array:
        """Steps x columns: the sums over the rows of height x weight x column."""
        return self.heights @ sums_by(self.bins, weights, columns, self.heights.shape[1])

    def sums_of_squares(self, weights: Array) -> Array:
        return self.heights**2 @ np.bincount(self.bins, weights, self.heights.shape[1])

    def beside_grid(self, chosen: Array) -> list[Array]:
        """The heights in the bins left and right of each grid point: no row tells which holds."""
        heights = self.heights[chosen]
        return [heights[:, side(self.positions).astype(int)] for side in (np.floor, np.ceil)]

    def columns(self, chosen: list[int]) -> Array:
        """Rows, and then grid points, x the chosen steps."""
        left, right = self.beside_grid(np.array(chosen, int))
        on_grid = left + self.positions % 1 * (right - left)
        return np.hstack([self.heights[chosen][:, self.bins], on_grid]).T
