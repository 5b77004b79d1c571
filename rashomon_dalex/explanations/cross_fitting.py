"""What models say about rows that they never saw: fold models of theirs, members of test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.averages import partial_dependence
from rashomon_dalex.explanations.grids import Grid, GridRule
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer

WHERE_ROWS_ARE = GridRule(points=101, splits={}, type="quantiles", trim=0)
FEWEST_REPRESENTATIVES = 2


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and for each the models that never saw it."""

    used_rows: UsedRows
    members: Scorer
    fold_scorers: list[Scorer]
    parts: Array
    """Each row's fold or, for a test row, the number of folds."""

    @classmethod
    def of(cls, request: Request) -> "HeldOut":
        selection, used_rows, folds = (
            request.selection,
            request.used_rows,
            request.selection.pool.folds,
        )
        if folds is None:
            test = UsedRows.of(selection, "test", len(used_rows.rows), request.band.random_state)
            return cls(test, selection.scorer, [], np.zeros(len(test.rows), int))
        members, n_folds = selection.scorer, folds.max() + 1
        members = representatives(members) if request.band.type == "total" else members
        parts = np.append(folds, np.full(len(selection.dataset.test), n_folds))
        return cls(used_rows, members, fold_scorers(members, n_folds), parts[used_rows.positions])


def representatives(scorer: Scorer) -> Scorer:
    """A third of the members, spread over the ranking.

    Reading fold models is most of a first call's time, and a band's width hardly depends on how
    many there are. An ensemble would bring all its base models with it.
    """
    scorer.engines()
    singles = [m for m in scorer.models if not (m.formula and m.formula.bases)] or scorer.models
    count = min(len(singles), max(FEWEST_REPRESENTATIVES, len(scorer.models) // 3))
    places = ((np.arange(count) + 0.5) * len(singles) / count).astype(int)
    return replace(scorer, models=[singles[i] for i in places])


def fold_scorers(scorer: Scorer, n_folds: int) -> list[Scorer]:
    """For each fold, the models as they were trained without it."""
    scorer.engines()  # ensembles pass their formulas on to their fold models
    return [
        replace(scorer, models=[model.without_fold(fold) for model in scorer.models])
        for fold in range(n_folds)
    ]


def _where_rows_are(rows: Rows, asked: Grid) -> Sweep:
    column, values = rows.columns[asked.position], rows.x[:, asked.position]
    distinct, counts = np.unique(
        values[~np.isnan(values) & ~asked.is_code(values)], return_counts=True
    )
    if column.is_categorical or len(distinct) == 0:
        return Sweep(asked.position, np.sort(asked.grid))
    dense = WHERE_ROWS_ARE.numeric_grid(distinct, counts, column)
    return Sweep(asked.position, np.union1d(dense, asked.codes))


@dataclass(frozen=True, eq=False)
class CrossFit:
    query: Query
    """The held-out rows, with grids that are dense where the rows are."""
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
    def of(cls, request: Request, held_out: HeldOut, grids: Sequence[Grid], bar: Any) -> "CrossFit":
        rows, groups, dataset = held_out.used_rows.rows, request.groups, request.selection.dataset
        target, n_members = dataset.target, len(held_out.members.models)
        assert rows.y is not None
        sweeps = tuple(_where_rows_are(rows, grid) for grid in grids)
        predictions, parts = np.empty((n_members, len(rows), target.n_outputs)), []
        bar.total += len(rows)
        for part, scorer in enumerate([*held_out.fold_scorers, held_out.members]):
            which = np.flatnonzero(held_out.parts == part)
            if len(which):
                averages = partial_dependence(scorer, Query(rows[which], sweeps), groups, bar)
                parts.append((which, averages.curves))
                predictions[:, which] = scorer.predict(rows[which])
        residuals, mean = target.outcomes(rows.y) - predictions, predictions.mean(axis=0)
        variances = residuals.mean(axis=0) ** 2
        if target.classes:  # where a class is rare, residuals alone would suggest certainty
            variances = (variances + mean * (1 - mean)) / 2
        units = None if dataset.units is None else dataset.units[held_out.used_rows.positions]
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
