"""What models say about rows that they never saw: fold models of theirs, members of test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.averages import mean_ice
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.selection.pool import Selection

FEWEST_REPRESENTATIVES = 2
MOST_ROWS = 100_000
VALUES_PER_PASS = 20_000_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and for each the models that never saw it."""

    rows: Rows
    units: Array
    """Each row's, counted from 0."""
    scorers: list[Scorer]
    parts: Array
    """Each row's place in `scorers`."""

    @classmethod
    def of(cls, selection: Selection, used_rows: UsedRows, *, few_members: bool) -> "HeldOut":
        """`used_rows` are among the set's own. Without folds, as many test rows stand in."""
        folds, scorer, dataset = selection.pool.folds, selection.scorer, selection.dataset
        size = min(len(used_rows.rows), MOST_ROWS)
        if folds is None or size < len(used_rows.rows):
            used_rows = UsedRows.of(
                selection, "test" if folds is None else used_rows.source, size, 0
            )
        positions = used_rows.positions
        assert positions is not None
        units = positions if dataset.units is None else dataset.units[positions]
        units = np.unique(units, return_inverse=True)[1]
        if folds is None:
            return cls(used_rows.rows, units, [scorer], np.zeros(len(units), int))
        scorer, n_folds = representatives(scorer) if few_members else scorer, folds.max() + 1
        parts = np.append(folds, np.full(len(dataset.test), n_folds))[positions]
        return cls(used_rows.rows, units, [*fold_scorers(scorer, n_folds), scorer], parts)

    def curves(self, sweeps: Sequence[Sweep], bar: Any) -> Iterator[Array]:
        """For one sweep after another, the models' mean: rows x grid points x outputs."""
        n_outputs = self.scorers[0].target.n_outputs
        widest = max(len(sweep.grid) for sweep in sweeps)
        step = max(1, VALUES_PER_PASS // (len(self.rows) * widest * n_outputs))
        bar.total += len(self.rows)
        for start in range(0, len(sweeps), step):
            query = Query(self.rows, tuple(sweeps[start : start + step]))
            curves = np.empty((len(self.rows), query.width, n_outputs))
            for part in np.unique(self.parts):
                which = np.flatnonzero(self.parts == part)
                curves[which] = mean_ice(self.scorers[part], query, which)
            for _, points in query.spans():
                yield curves[:, points]
                bar.update(len(self.rows) / len(sweeps))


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
