"""The columns on which a curve of one variable is fitted."""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array

SPLINE_PIECES = 30


@dataclass(frozen=True, eq=False)
class Basis:
    """Both have a line for each row of the data, and then one for each grid point."""

    free: Array
    """A slope, and an indicator for each level."""
    bends: Array
    """The squares of their coefficients add up to the integral of the squared second derivative."""

    @classmethod
    def choices(cls, values: Array, on_line: Array, n_rows: int) -> list[Basis]:
        """Values outside the mask `on_line` are levels.

        The others get a spline on their own scale, or on one that draws long tails in.
        """
        levels = (values[:, None] == np.unique(values[~on_line])).astype(float)
        if not on_line.any():
            return [cls(levels, levels[:, :0])]
        observed = values[:n_rows][on_line[:n_rows]]
        low, middle, high = np.quantile(np.unique(observed), [0.25, 0.5, 0.75])
        own_scale = np.where(on_line, 2 * (values - middle) / (high - low), 0)
        bases = []
        for x in (own_scale, np.arcsinh(own_scale)):
            at_rows = x[:n_rows][on_line[:n_rows]]
            slope = (x - at_rows.mean()) / at_rows.std()
            bends = _quadratic_pieces(x, spread_knots(at_rows, SPLINE_PIECES + 1))
            bases.append(cls(np.column_stack([slope, levels]), bends))
        return bases


def spread_knots(values: Array, count: int) -> Array:
    """From the least value to the greatest, evenly spaced in the mean of place and rank."""
    distinct = np.unique(values)
    scale = np.linspace(0, 1, len(distinct)) + (distinct - distinct[0]) / np.ptp(distinct)
    return np.unique(np.interp(np.linspace(0, 2, count), scale, distinct))


def _quadratic_pieces(x: Array, knots: Array) -> Array:
    """Each column bends evenly between two neighbouring knots, and is straight elsewhere."""
    widths, past = np.diff(knots), x[:, None] - knots[:-1]
    within = past.clip(0, widths)
    pieces = within * (past - within / 2) / np.sqrt(widths)
    # Flat on the side of the middle: a far tail's straight part would swamp the others in rounding.
    is_left = knots[1:] <= 0
    pieces[:, is_left] -= ((past - widths / 2) * np.sqrt(widths))[:, is_left]
    return pieces
