"""The steps that a curve may take: jumps, and rises too steep for a spline."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rashomon_dalex.arrays import Array

MOST_BINS = 500
FEWEST_ROWS_BESIDE, SMALLEST_SHARE_BESIDE = 10, 0.02
RISES = (0.005, 0.015, 0.045)
"""The scales of logistic steps, as shares of the rows. Without them a rise passes for a jump."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Candidates that go from 0 to 1, and are constant within bins of neighbouring values."""

    bins: Array
    """Each row's bin."""
    positions: Array
    """Where the grid points lie among the bins."""
    heights: Array
    """Steps x bins."""
    prior: Array

    @classmethod
    def among(cls, values: Array, grid: Array) -> "Steps":
        ordered, n = np.sort(values), len(values)
        centres = np.unique(ordered[np.linspace(0, n - 1, MOST_BINS).astype(int)])
        bins = np.searchsorted((centres[:-1] + centres[1:]) / 2, values, side="right")
        shares = np.bincount(bins, minlength=len(centres)) / n
        below, margin = shares.cumsum(), max(FEWEST_ROWS_BESIDE / n, SMALLEST_SHARE_BESIDE)
        places = below[(below >= margin) & (below <= 1 - margin)]
        middles = below - shares / 2
        jumps = (middles > places[:, None]).astype(float)
        rises = [expit((middles - np.arange(margin, 1 - margin, s)[:, None]) / s) for s in RISES]
        kinds = zip([jumps, *rises], [1 / 2] + [1 / 2 / len(RISES)] * len(RISES), strict=True)
        prior = [np.full(len(kind), share / max(len(kind), 1)) for kind, share in kinds]
        positions = np.interp(grid, centres, np.arange(len(centres)))
        return cls(bins, positions, np.vstack([jumps, *rises]), np.concatenate(prior))

    def on_grid(self, chosen: Array) -> tuple[Array, Array]:
        """The steps' heights, and their doubt where no row tells on which side a point lies."""
        heights, share = self.heights[chosen], self.positions % 1
        left, right = (heights[:, f(self.positions).astype(int)] for f in (np.floor, np.ceil))
        return left + share * (right - left), (right - left) * np.sqrt(share * (1 - share))
