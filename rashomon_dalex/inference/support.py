"""Which values of a variable the rows inform, and why they do not inform the others."""

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.variable import Variable

FEWEST_SMOOTHED_VALUES = 6
FEWEST_ROWS, FEWEST_UNITS, FEWEST_UNITS_OF_LEVEL = 20, 10, 5
FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS = 0.1, 4
"""How far from the nearest row a grid value is still informed; the larger of the two counts."""
LEAST_UNEXPLAINED = 0.01

TOO_FEW_ROWS = (
    f"too few rows; it needs {FEWEST_ROWS} held-out ones that have the variable, "
    f"from {FEWEST_UNITS} independent units"
)
RARE_LEVEL = f"fewer than {FEWEST_UNITS_OF_LEVEL} independent held-out rows have the value"
NO_ROWS_NEAR = "the value lies beyond the held-out rows, or in a wide gap between them"
DETERMINED = "the other variables all but determine this one, so no rows differ in it alone"


def is_continuous(values: Array) -> bool:
    return len(np.unique(values[~np.isnan(values)])) >= FEWEST_SMOOTHED_VALUES


def informed(
    values: Array, units: Array, points: Array, codes: Array, *, is_categorical: bool
) -> tuple[Variable | None, Array]:
    """The variable at the points that its rows inform, and each point's reason or else ""."""
    on_line = ~np.isnan(values) & ~np.isin(values, codes)
    on_line &= not is_categorical and is_continuous(values[on_line])
    is_level = np.isin(points, codes) | ~on_line.any()
    reasons = np.full(len(points), "", object)
    for k in np.flatnonzero(is_level):
        if len(np.unique(units[values == points[k]])) < FEWEST_UNITS_OF_LEVEL:
            reasons[k] = RARE_LEVEL
    if on_line.any():
        reasons[~is_level & ~_among(points, values[on_line])] = NO_ROWS_NEAR
    used = on_line | np.isin(values, points[is_level & (reasons == "")])
    counted = units[on_line if on_line.any() else used]
    if len(counted) < FEWEST_ROWS or len(np.unique(counted)) < FEWEST_UNITS:
        reasons[:] = TOO_FEW_ROWS
    if not (known := reasons == "").any():
        return None, reasons
    all_values = np.append(values[used], points[known])
    return Variable(used, all_values, np.append(on_line[used], ~is_level[known])), reasons


def determined(variable: Variable, expected: Array) -> Array:
    """For each of the variable's points, that reason or else ""."""
    return np.where(variable.unexplained(expected) < LEAST_UNEXPLAINED, DETERMINED, "")


def _among(points: Array, values: Array) -> Array:
    """Which points lie within the values' range, and not in a wide gap between them."""
    values = np.sort(values)
    above = np.searchsorted(values, points).clip(1, len(values) - 1)
    distances = np.minimum(points - values[above - 1], values[above] - points)
    widest = max(FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS / len(values)) * np.ptp(values)
    return (distances >= 0) & (distances <= widest)
