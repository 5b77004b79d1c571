"""Estimates of the true curves, at the grid values that the rows inform."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import ModelError
from rashomon_dalex.explanations.cross_fitting import held_out_curves, held_out_for
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.local_effects import accumulation
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference import support
from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.inference.basis import spread_knots
from rashomon_dalex.inference.correction import corrected
from rashomon_dalex.inference.dependence import Predictors
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.inference.sandwich import Sample, sums_by
from rashomon_dalex.scoring.query import Sweep
from rashomon_dalex.selection.held_out import HeldOut
from rashomon_dalex.selection.pool import Selection

MOST_POINTS = 501
N_KNOTS = 16
"""The held-out models only have to show how rows' curves differ, so few values are enough."""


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
        held_out = held_out_for(selection, used_rows, few_members=few_members)
        by_group = [_Group(held_out, w, grids, target) for w in groups.weights(held_out.rows)]
        sweeps = [knots(held_out, grid) for grid in grids]
        for number, curves in enumerate(held_out_curves(held_out, sweeps, bar)):
            for place, group in enumerate(by_group):
                estimates, reasons = group.estimates(
                    grids[number], sweeps[number], curves, accumulated
                )
                for output, estimate in estimates.items():
                    yield TrueCurve(place, number, output, estimate, [r or None for r in reasons])
    except ModelError as error:
        raise NoConfidenceBand(str(error).rstrip(".")) from error


def knots(held_out: HeldOut, grid: Grid) -> Sweep:
    """The values at which the held-out models are asked."""
    values = held_out.rows.x[:, grid.position]
    values = values[~np.isnan(values) & ~grid.is_code(values)]
    if held_out.rows.columns[grid.position].is_categorical or not support.is_continuous(values):
        return Sweep(grid.position, np.sort(grid.grid))
    return Sweep(grid.position, np.union1d(spread_knots(values, N_KNOTS), grid.codes))


class _Group:
    """The held-out rows of one group."""

    def __init__(
        self, held_out: HeldOut, weights: Array, grids: Sequence[Grid], target: Target
    ) -> None:
        self.which, self.grids, self.target = np.flatnonzero(weights), grids, target
        self.rows, self.units = held_out.rows[self.which], held_out.codes[self.which]
        self.weights = weights[self.which] / weights.max(initial=1e-300)
        self.n_held_out = len(weights)

    @cached_property
    def predictors(self) -> Predictors:
        x = self.rows.x.copy()
        for grid in self.grids:
            x[grid.is_code(x[:, grid.position]), grid.position] = np.nan
        is_discrete = [
            column.is_categorical or not support.is_continuous(values)
            for column, values in zip(self.rows.columns, x.T, strict=True)
        ]
        return Predictors(x, is_discrete)

    def estimates(
        self, grid: Grid, knots: Sweep, curves: Array, accumulated: bool
    ) -> tuple[dict[int, Estimate], Array]:
        """By output, and for each grid value any reason why they have none."""
        position, target = grid.position, self.target
        outputs = range(target.n_outputs)[target.shown]
        variable, reasons = support.informed(
            self.rows.x[:, position],
            self.units,
            grid.grid,
            grid.codes,
            is_categorical=self.rows.columns[position].is_categorical,
        )
        fitted, averaging = reasons == "", None
        if variable is not None and accumulated:
            averaging = accumulation(self.rows, self.weights, Sweep(position, grid.grid[fitted]))
        elif variable is not None:
            averaging = Averaging.partial(self.weights, fitted.sum())
        if variable is None or averaging is None:
            reasons[fitted] = support.TOO_FEW_ROWS
            nothing = Estimate.of(np.full(len(fitted), np.nan), np.empty((0, len(fitted))))
            return dict.fromkeys(outputs, nothing), reasons

        expected = variable.expected(self.predictors, position)
        reasons[fitted] = support.determined(variable, expected)
        assert self.rows.y is not None
        outcomes, estimates = target.outcomes(self.rows.y).astype(float), {}
        for output in outputs:
            sample = Sample(outcomes[:, output], self.weights, self.units, bool(target.classes))
            held_out = curves[self.which, :, output]
            found = corrected(sample, variable, expected, knots.grid, held_out, averaging)
            found = replace(found, shared=self._by_source(found.shared)).placed(fitted)
            estimates[output] = replace(
                found,
                curve=np.where(reasons == "", found.curve, np.nan),
                is_probability=sample.is_probability and not accumulated,  # ALE can pass 0 or 1
            )
        return estimates, reasons

    def _by_source(self, errors: Array) -> Array:
        """All groups list the same sources of error: each unit, and then each held-out row."""
        sources = np.append(self.units, self.n_held_out + self.which)
        return sums_by(sources, np.ones(len(sources)), errors, 2 * self.n_held_out)
