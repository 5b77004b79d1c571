"""What models say about rows that they never saw: fold models of theirs, members of test rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.explanations.averages import partial_dependence
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.selection.pool import Selection

WHERE_ROWS_ARE = GridRule(points=101, splits={}, type="quantiles", trim=0)


def fold_scorers(selection: Selection) -> list[Scorer]:
    """For each fold, the members as they were trained without it."""
    from rashomon_dalex.h2o_backend.fold_models import without_fold

    assert selection.pool.folds is not None
    scorer = selection.scorer
    scorer.engines()  # ensembles pass their formulas on to their fold models
    members: Any = scorer.models
    return [
        replace(scorer, models=[without_fold(model, fold) for model in members])
        for fold in range(selection.pool.folds.max() + 1)
    ]


@dataclass(frozen=True, eq=False)
class CrossFit:
    query: Query
    """The chosen rows, with grids that are dense where the rows are."""
    parts: list[tuple[Array, Array]]
    """For each fold and the test rows: the rows, and members x groups x points x outputs."""
    predictions: Array
    """Rows x outputs: the members' mean."""
    residuals: Array
    """Members x rows x outputs."""
    variances: Array
    """Rows x outputs: a rough estimate of each residual's variance."""
    units: Array | None

    @classmethod
    def of(cls, request: Request, scorers: list[Scorer], asked: Query, bar: Any) -> "CrossFit":
        selection, rows, groups = request.selection, asked.rows, request.groups
        dataset, target = selection.dataset, selection.dataset.target
        assert selection.pool.folds is not None and rows.y is not None
        dense, _ = WHERE_ROWS_ARE.sweeps(dataset, rows, [sweep.position for sweep in asked.sweeps])
        sweeps = tuple(
            Sweep(own.position, np.sort(own.grid))
            if rows.columns[own.position].is_categorical
            else new
            for own, new in zip(asked.sweeps, dense, strict=True)
        )
        part_of_row = np.append(selection.pool.folds, np.full(len(dataset.test), len(scorers)))
        predictions, parts = np.empty((len(selection.members), len(rows), target.n_outputs)), []
        bar.total += len(rows)
        for part, scorer in enumerate([*scorers, selection.scorer]):
            which = np.flatnonzero(part_of_row[request.chosen.positions] == part)
            if len(which):
                averages = partial_dependence(scorer, Query(rows[which], sweeps), groups, bar)
                parts.append((which, averages.curves))
                predictions[:, which] = scorer.predict(rows[which])
        residuals, mean = target.outcomes(rows.y) - predictions, predictions.mean(axis=0)
        variances = residuals.mean(axis=0) ** 2
        if target.classes:  # where a class is rare, residuals alone would suggest certainty
            variances = (variances + mean * (1 - mean)) / 2
        units = None if dataset.units is None else dataset.units[request.chosen.positions]
        return cls(Query(rows, sweeps), parts, mean, residuals, variances, units)

    def curves_at_rows(self, number: int, group: int, output: int, weights: Array) -> Array:
        """Members x rows: the held-out curve of sweep `number` at each row's own value.

        Each part's curve is an average over few rows, so all are moved to their common level.
        """
        sweep, points = list(self.query.spans())[number]
        values = self.query.rows.x[:, sweep.position]
        at_rows, level = np.zeros(self.residuals.shape[:2]), np.zeros((len(self.residuals), 1))
        for which, all_curves in self.parts:
            if weights[which].any():
                curves = all_curves[:, group, points, output]
                own_level = curves.mean(axis=1, keepdims=True)
                level += own_level * weights[which].sum() / weights.sum()
                at_rows[:, which] = [
                    np.interp(values[which], sweep.grid, c) for c in curves - own_level
                ]
        return at_rows + level
