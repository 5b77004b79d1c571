"""The total band and the corrected profile: statements about the true curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import sample_positions
from rashomon_dalex.errors import ModelError
from rashomon_dalex.explanations.averages import Averages, partial_dependence
from rashomon_dalex.explanations.cross_fitting import CrossFit, HeldOut
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.inference import truth
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.dependence import Dependence, Predictors
from rashomon_dalex.inference.smoothing import Clustered
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.scorer import Scorer

FEWEST_SMOOTHED_VALUES = 6
FEWEST_ROWS = 20
FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS = 0.1, 4
"""How far from the nearest row a grid value is still informed; the larger of the two counts."""
JACKKNIFE_SHARE, FEWEST_JACKKNIFE_ROWS = 0.1, 50


class NoConfidenceBand(Exception):
    """The message says why."""


def confidence_band(
    request: Request, grids: Sequence[Grid], averages: Averages, kept: Array, bar: Any
) -> Array:
    """The estimate and the band's two ends, then the same of the centred curve.

    Each is groups x grid points x outputs. The ends are NaN where no rows inform them.
    """
    target, groups = request.selection.dataset.target, request.groups
    query, is_total = Query(request.used_rows.rows, tuple(grids)), request.band.type == "total"
    try:
        held_out = HeldOut.of(request)
        fit = CrossFit.of(request, held_out, grids, bar)
        without_folds = _without_folds(request, held_out.fold_scorers * is_total, query, bar)
    except ModelError as error:
        raise NoConfidenceBand(str(error).rstrip(".")) from error
    rows, averaged = fit.query.rows, request.used_rows.rows[kept]
    measured = rows.x.copy()
    for grid in grids:
        measured[grid.is_code(measured[:, grid.position]), grid.position] = np.nan
    is_discrete = [
        column.is_categorical or len(np.unique(values[~np.isnan(values)])) < FEWEST_SMOOTHED_VALUES
        for column, values in zip(rows.columns, measured.T, strict=True)
    ]
    result = np.full((6, *averages.curves.shape[1:]), np.nan)
    if is_total:
        result[0] = averages.curves.mean(axis=0)
    for group, weights in enumerate(groups.weights(rows)):
        if not (in_group := weights > 0).any():
            continue
        predictors = Predictors(measured[in_group], is_discrete)
        sampled = groups.holds(averaged)[group]
        sampled = sampled if sampled.sum() > 1 else np.ones(len(averaged), bool)
        for number, (grid, (_, points)) in enumerate(zip(grids, query.spans(), strict=True)):
            values, on_line = rows.x[:, grid.position], ~grid.is_code(grid.grid)
            designs = _Design.all_of(values, in_group, grid, is_discrete[grid.position], predictors)
            for output in range(target.n_outputs)[target.shown] if designs else ():
                at_rows = fit.curves_at_rows(number, group, output, weights)
                averaging = truth.of_averaging(
                    averages.ice[sampled][:, points, output],
                    averaged.row_weights[sampled],
                    in_group.sum(),
                ) * np.sqrt(designs[0].effect(fit, at_rows, output, weights))
                found = [d.corrected(fit, at_rows, output, weights, averaging) for d in designs]
                corrected = truth.Estimate.pieced_together([d.reached for d in designs], found)
                both = [corrected, corrected.centred(on_line)]
                if is_total:
                    of_members, of_folds = (
                        a[:, group, points, output] for a in (averages.curves, without_folds)
                    )
                    both = truth.total_and_centred(
                        of_members, of_folds, averaging, corrected, on_line
                    )
                result[:, group, points, output] = [
                    part for one in both for part in (one.curve, *one.limits(request.band))
                ]
    if np.isnan(result[1]).all():
        raise NoConfidenceBand(
            f"too few rows; a curve needs {FEWEST_ROWS} held-out ones that have its variable"
        )
    if target.classes:
        result[:3] = np.clip(result[:3], 0, 1)
    return result


@dataclass(frozen=True, eq=False)
class _Design:
    """The rows that inform one variable's corrected curve, and the grid points that they reach."""

    used: Array
    reached: Array
    bases: list[Basis]
    dependence: Dependence

    @classmethod
    def all_of(
        cls, values: Array, in_group: Array, grid: Grid, is_discrete: bool, predictors: Predictors
    ) -> list["_Design"]:
        """One for the variable's measurements and one for its codes, if they have rows enough."""
        designs, points = [], grid.grid
        line = points[~grid.is_code(points)]
        used = np.isin(values, line) if is_discrete else ~np.isnan(values) & ~grid.is_code(values)
        if len(own := values[used := used & in_group]) >= FEWEST_ROWS:
            is_smooth = not is_discrete and len(np.unique(own)) >= FEWEST_SMOOTHED_VALUES
            if (reached := _among(points, own) if is_smooth else np.isin(points, own)).any():
                bases = (Basis.splines if is_smooth else Basis.levels)(own, points[reached])
                dependence = predictors.dependence(grid.position, used[in_group])
                designs.append(cls(used, reached, bases, dependence))
        used = in_group & grid.is_code(values) & np.isin(values, points)
        if len(own := values[used]) >= FEWEST_ROWS:
            reached = np.isin(points, own)
            independent = Dependence(np.ones(len(own)), np.empty((len(own), 0)))
            designs.append(cls(used, reached, Basis.levels(own, points[reached]), independent))
        return designs

    def effect(self, fit: CrossFit, at_rows: Array, output: int, weights: Array) -> float:
        """The design effect of averaging, from what the other variables add to each prediction."""
        if fit.units is None:
            return 1.0
        of_others = (fit.predictions[:, output] - at_rows.mean(axis=0))[self.used]
        return truth.design_effect(of_others, weights[self.used], fit.units[self.used])

    def corrected(
        self, fit: CrossFit, at_rows: Array, output: int, weights: Array, averaging: Array
    ) -> truth.Estimate:
        residuals, clustered = fit.residuals[:, self.used, output], None
        if fit.units is not None:
            clustered = Clustered(fit.units[self.used], residuals.mean(axis=0))
        return truth.corrected(
            self.bases,
            at_rows[:, self.used] + residuals,
            fit.variances[self.used, output],
            weights[self.used],
            self.dependence,
            averaging[:, self.reached],
            clustered,
        )


def _among(points: Array, values: Array) -> Array:
    """Which points lie within the values' range, and not in a wide gap between them."""
    values = np.sort(values)
    above = np.searchsorted(values, points).clip(1, len(values) - 1)
    distances = np.minimum(points - values[above - 1], values[above] - points)
    widest = max(FARTHEST_SHARE, FARTHEST_IN_MEAN_GAPS / len(values)) * np.ptp(values)
    return (distances >= 0) & (distances <= widest)


def _without_folds(request: Request, scorers: list[Scorer], query: Query, bar: Any) -> Array:
    """Folds x groups x grid points x outputs. Only differences matter, so few rows are enough."""
    groups = request.groups
    some = np.concatenate(
        [
            own[
                sample_positions(
                    len(own), max(FEWEST_JACKKNIFE_ROWS, int(JACKKNIFE_SHARE * len(own))), 0
                )
            ]
            for own in map(np.flatnonzero, groups.weights(query.rows))
        ]
    )
    query = Query(query.rows[some], query.sweeps)
    bar.total += len(scorers) * len(some)
    curves = [partial_dependence(s, query, groups, bar).curves.mean(axis=0) for s in scorers]
    return np.reshape(
        curves, (-1, len(groups), query.width, request.selection.scorer.target.n_outputs)
    )
