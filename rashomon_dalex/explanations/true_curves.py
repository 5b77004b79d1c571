"""Estimates of the true curves, at the grid values that the rows inform."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import ModelError
from rashomon_dalex.explanations.cross_fitting import HeldOut
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.local_effects import accumulation
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.inference.basis import spread_knots
from rashomon_dalex.inference.correction import corrected
from rashomon_dalex.inference.dependence import Predictors
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.inference.sandwich import Sample, sums_by
from rashomon_dalex.inference.variable import Variable
from rashomon_dalex.scoring.query import Sweep
from rashomon_dalex.selection.pool import Selection

FEWEST_SMOOTHED_VALUES = 6
FEWEST_ROWS, FEWEST_UNITS, FEWEST_UNITS_OF_LEVEL = 20, 10, 5
FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS = 0.1, 4
"""How far from the nearest row a grid value is still informed; the larger of the two counts."""
LEAST_UNEXPLAINED = 0.01
MOST_POINTS = 501
N_KNOTS = 16
"""The held-out models only have to show how rows' curves differ, so few values are enough."""

TOO_FEW_ROWS = (
    f"too few rows; it needs {FEWEST_ROWS} held-out ones that have the variable, "
    f"of {FEWEST_UNITS} independent units"
)
RARE_LEVEL = f"fewer than {FEWEST_UNITS_OF_LEVEL} independent held-out rows have this value"
NO_ROWS_NEAR = "no held-out rows lie on both sides near this value"
DETERMINED = "the other variables all but determine this one, so no rows differ in it alone"


class NoConfidenceBand(Exception):
    """The message says why."""


@dataclass(frozen=True, eq=False)
class TrueCurve:
    group: int
    number: int
    """The grid's place among those that were asked for."""
    output: int
    estimate: Estimate
    reasons: list[str | None]
    """For each grid value, why the estimate is NaN there."""


def true_curves(
    selection: Selection,
    used_rows: UsedRows,
    groups: Groups,
    grids: Sequence[Grid],
    bar: Any,
    *,
    accumulated: bool = False,
    few_members: bool = False,
) -> Iterator[TrueCurve]:
    """Of partial dependence or ALE, for each grid, group and shown output."""
    if not len(selection.dataset.test):
        raise NoConfidenceBand("it needs rows that the models were not trained on")
    if max(len(grid.grid) for grid in grids) > MOST_POINTS:
        raise NoConfidenceBand(f"it takes grids of up to {MOST_POINTS} values")
    target = selection.dataset.target
    try:
        held_out = HeldOut.of(selection, used_rows, few_members=few_members)
        measured = _Measured.of(held_out, grids)
        by_group = [_Group(measured, weights) for weights in groups.weights(held_out.rows)]
        sweeps = [measured.knots(grid) for grid in grids]
        for number, curves in enumerate(held_out.curves(sweeps, bar)):
            for place, group in enumerate(by_group):
                plan = group.plan(grids[number], accumulated)
                for output in range(target.n_outputs)[target.shown]:
                    sample = group.sample(
                        target.outcomes(held_out.rows.y)[:, output], bool(target.classes)
                    )
                    estimate = plan.estimate(sample, sweeps[number].grid, curves[..., output])
                    yield TrueCurve(
                        place, number, output, estimate, [r or None for r in plan.reasons]
                    )
    except ModelError as error:
        raise NoConfidenceBand(str(error).rstrip(".")) from error


@dataclass(frozen=True, eq=False)
class _Measured:
    held_out: HeldOut
    x: Array
    """The rows' values, with NaN for codes such as −999."""
    is_discrete: list[bool]

    @classmethod
    def of(cls, held_out: HeldOut, grids: Sequence[Grid]) -> "_Measured":
        x = held_out.rows.x.copy()
        for grid in grids:
            x[grid.is_code(x[:, grid.position]), grid.position] = np.nan
        is_discrete = [
            column.is_categorical or len(_distinct(values)) < FEWEST_SMOOTHED_VALUES
            for column, values in zip(held_out.rows.columns, x.T, strict=True)
        ]
        return cls(held_out, x, is_discrete)

    def knots(self, grid: Grid) -> Sweep:
        if self.is_discrete[grid.position]:
            return Sweep(grid.position, np.sort(grid.grid))
        knots = spread_knots(_distinct(self.x[:, grid.position]), N_KNOTS)
        return Sweep(grid.position, np.union1d(knots, grid.codes))


class _Group:
    """The held-out rows of one group."""

    def __init__(self, measured: _Measured, weights: Array) -> None:
        self.measured, self.which = measured, np.flatnonzero(weights)
        self.rows: Rows = measured.held_out.rows[self.which]
        self.units = measured.held_out.units[self.which]
        self.weights = weights[self.which] / weights.max(initial=1e-300)
        self._predictors: Predictors | None = None

    def sample(self, outcomes: Array, is_probability: bool) -> Sample:
        return Sample(outcomes[self.which].astype(float), self.weights, self.units, is_probability)

    def plan(self, grid: Grid, accumulated: bool) -> "_Plan":
        values, points = self.rows.x[:, grid.position], grid.grid
        line = self.measured.x[self.which, grid.position]
        is_smooth = not self.measured.is_discrete[grid.position]
        is_smooth &= len(_distinct(line)) >= FEWEST_SMOOTHED_VALUES
        reasons = np.full(len(points), "", object)
        is_level = grid.is_code(points) | (not is_smooth)
        for k in np.flatnonzero(is_level):
            if len(np.unique(self.units[values == points[k]])) < FEWEST_UNITS_OF_LEVEL:
                reasons[k] = RARE_LEVEL
        if is_smooth:
            reasons[~is_level & ~_among(points, line[~np.isnan(line)])] = NO_ROWS_NEAR
        on_line = is_smooth & ~np.isnan(line)
        used = on_line | np.isin(values, points[is_level & (reasons == "")])
        if (n_counted := (on_line if is_smooth else used)).sum() < FEWEST_ROWS or len(
            np.unique(self.units[n_counted])
        ) < FEWEST_UNITS:
            reasons[:] = TOO_FEW_ROWS
        if not (known := (reasons == "")).any():
            return _Plan(self, reasons, known)

        variable = Variable(
            used, np.append(values[used], points[known]), np.append(on_line[used], ~is_level[known])
        )
        if self._predictors is None:
            self._predictors = Predictors(self.measured.x[self.which], self.measured.is_discrete)
        expected = variable.expected(self._predictors, grid.position)
        is_determined = variable.unexplained(expected) < LEAST_UNEXPLAINED
        reasons[np.flatnonzero(known)[is_determined]] = DETERMINED
        averaging: Averaging | None = Averaging.partial(self.weights, known.sum())
        if accumulated:
            averaging = accumulation(self.rows, self.weights, Sweep(grid.position, points[known]))
        if averaging is None:
            reasons[known] = TOO_FEW_ROWS
            return _Plan(self, reasons, known)
        return _Plan(self, reasons, known, (variable, expected, averaging))


@dataclass(frozen=True, eq=False)
class _Plan:
    """What one variable's curves share, whatever the output."""

    group: _Group
    reasons: Array
    fitted: Array
    """The mask of the grid values that `ingredients` covers."""
    ingredients: tuple[Variable, Array, Averaging] | None = None

    def estimate(self, sample: Sample, knots: Array, curves: Array) -> Estimate:
        unknown = np.where(self.reasons == "", 0.0, np.nan)
        if self.ingredients is None:
            return Estimate.of(unknown, np.empty((0, len(unknown))))
        variable, expected, averaging = self.ingredients
        which, units = self.group.which, self.group.measured.held_out.units
        found = corrected(sample, variable, expected, knots, curves[which], averaging)
        # All estimates list the same sources: each unit, and then each row.
        sources = np.append(units[which], len(units) + which)
        shared = sums_by(sources, np.ones(len(sources)), found.shared, 2 * len(units))
        on_grid = replace(found, shared=shared).placed(self.fitted)
        return replace(on_grid, curve=on_grid.curve + unknown)


def _distinct(values: Array) -> Array:
    return np.unique(values[~np.isnan(values)])


def _among(points: Array, values: Array) -> Array:
    """Which points lie within the values' range, and not in a wide gap between them."""
    values = np.sort(values)
    above = np.searchsorted(values, points).clip(1, len(values) - 1)
    distances = np.minimum(points - values[above - 1], values[above] - points)
    widest = max(FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS / len(values)) * np.ptp(values)
    return (distances >= 0) & (distances <= widest)
