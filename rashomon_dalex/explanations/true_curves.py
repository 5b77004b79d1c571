"""The total band and the corrected profile: statements about the true curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.averages import Averages, partial_dependence
from rashomon_dalex.explanations.cross_fitting import CrossFit, fold_scorers
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.inference import truth
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.dependence import Dependence, Predictors
from rashomon_dalex.inference.smoothing import Clustered
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer

FEWEST_SMOOTHED_VALUES = 6
FEWEST_ROWS = 20
JACKKNIFE_ROWS = 2_000


def check_possible(request: Request, type: str) -> None:
    what = "band='total'" if request.band.type == "total" else "estimator='corrected'"
    if type != "partial":
        raise InputError(f"{what} applies to type='partial' of single variables only.")
    if request.selection.pool.folds is None:
        raise InputError(
            f"{what} needs the members' cross-validation models, all on the same folds, and this "
            "set has none. Train with rashomon_dalex.automl, which keeps them."
        )
    if request.chosen.positions is None:
        raise InputError(f"{what} needs rows whose folds are known: data='all', 'train' or 'test'.")


def with_true_band(
    request: Request, query: Query, averages: Averages, kept: Array, bar: Any
) -> Array:
    """The estimate and the band's two ends x groups x grid points x outputs."""
    target, rows, groups = request.selection.dataset.target, query.rows, request.groups
    scorers = fold_scorers(request.selection)
    is_discrete = [
        column.is_categorical or len(np.unique(values[~np.isnan(values)])) < FEWEST_SMOOTHED_VALUES
        for column, values in zip(rows.columns, rows.x.T, strict=True)
    ]
    fit = CrossFit.of(request, scorers, query, bar)
    without_folds = (
        _without_folds(request, scorers, query, bar) if request.band.type == "total" else None
    )
    result = np.full((3, *averages.curves.shape[1:]), np.nan)
    for group, weights in enumerate(groups.weights(rows)):
        if not (members := weights > 0).any():
            continue
        predictors = Predictors(rows.x[members], is_discrete)
        sampled = members[kept] if members[kept].sum() > 1 else rows.row_weights[kept] > 0
        for number, (sweep, points) in enumerate(query.spans()):
            design = _Design.of(
                rows.x[:, sweep.position], members, sweep, is_discrete[sweep.position], predictors
            )
            for output in range(target.n_outputs)[target.shown]:
                ice = averages.ice[sampled][:, points, output]
                averaging = truth.of_averaging(ice, rows.row_weights[kept][sampled], members.sum())
                estimate = truth.Estimate(
                    np.full(len(sweep.grid), np.nan), np.zeros((1, len(sweep.grid)))
                )
                if design is not None:
                    at_rows = fit.curves_at_rows(number, group, output, weights)
                    averaging *= np.sqrt(design.effect(fit, at_rows, output, weights))
                    estimate = design.corrected(fit, at_rows, output, weights, averaging)
                if without_folds is not None:
                    of_members, of_folds = (
                        a[:, group, points, output] for a in (averages.curves, without_folds)
                    )
                    estimate = truth.total(of_members, of_folds, averaging, estimate)
                result[:, group, points, output] = estimate.curve, *estimate.limits(request.band)
    return np.clip(result, 0, 1) if target.classes else result


@dataclass(frozen=True, eq=False)
class _Design:
    """The rows that inform one variable's corrected curve, and the grid points that they reach."""

    used: Array
    reached: Array
    bases: list[Basis]
    dependence: Dependence

    @classmethod
    def of(
        cls, values: Array, members: Array, sweep: Sweep, is_discrete: bool, predictors: Predictors
    ) -> "_Design | None":
        used = members & (np.isin(values, sweep.grid) if is_discrete else ~np.isnan(values))
        values = values[used]
        if len(values) < FEWEST_ROWS:
            return None
        is_smooth = not is_discrete and len(np.unique(values)) >= FEWEST_SMOOTHED_VALUES
        in_range = (sweep.grid >= values.min()) & (sweep.grid <= values.max())
        reached = in_range if is_smooth else np.isin(sweep.grid, values)
        if not reached.any():
            return None
        bases = (Basis.splines if is_smooth else Basis.levels)(values, sweep.grid[reached])
        return cls(used, reached, bases, predictors.dependence(sweep.position, used[members]))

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
        found = truth.corrected(
            self.bases,
            at_rows[:, self.used] + residuals,
            fit.variances[self.used, output],
            weights[self.used],
            self.dependence,
            averaging[:, self.reached],
            clustered,
        )
        curve, factors = (
            np.full(len(self.reached), np.nan),
            np.zeros((len(found.factors), len(self.reached))),
        )
        curve[self.reached], factors[:, self.reached] = found.curve, found.factors
        return truth.Estimate(curve, factors)


def _without_folds(request: Request, scorers: list[Scorer], query: Query, bar: Any) -> Array:
    """Folds x groups x grid points x outputs. Only differences matter, so few rows are enough."""
    groups, step = request.groups, max(len(scorers) // 2, len(query.rows) // JACKKNIFE_ROWS)
    some = np.concatenate(
        [np.flatnonzero(weights)[::step] for weights in groups.weights(query.rows)]
    )
    query = Query(query.rows[some], query.sweeps)
    bar.total += len(scorers) * len(some)
    return np.array(
        [partial_dependence(s, query, groups, bar).curves.mean(axis=0) for s in scorers]
    )
