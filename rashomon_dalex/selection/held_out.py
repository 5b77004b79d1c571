"""What models say about rows that they never saw: fold models of theirs, members of test rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows, distinct_rows
from rashomon_dalex.inference.influence import Units
from rashomon_dalex.scoring.scorer import VALUES_PER_BATCH, Scorer

MOST_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and for each the models that never saw it."""

    rows: Rows
    codes: Array
    """Each row's unit, counted from 0."""
    scorers: list[Scorer]
    """Those of each fold, and last the models themselves."""
    parts: Array
    """Each row's place in `scorers`."""

    @classmethod
    def at(cls, dataset: Dataset, positions: Array, scorer: Scorer, folds: Array | None) -> HeldOut:
        """The set's own rows at `positions`. Without `folds`, the models themselves score all."""
        rows, codes = dataset.rows[positions], unit_codes(dataset, positions)
        if folds is None:
            return cls(rows, codes, [scorer], np.zeros(len(rows), int))
        n_folds = folds.max() + 1
        parts = np.append(folds, np.full(len(dataset.test), n_folds))[positions]
        return cls(rows, codes, [*fold_scorers(scorer, n_folds), scorer], parts)

    @cached_property
    def units(self) -> Units:
        return units_of(self.rows, self.codes, has_classes=bool(self.scorers[0].target.classes))

    @property
    def cross_fitted(self) -> float:
        """The share of the rows that fold models score."""
        return float(self.units.shares @ (self.parts < len(self.scorers) - 1))

    def by_scorer(self) -> Iterator[tuple[Scorer, Array]]:
        """Each with the places of its rows."""
        for part in np.unique(self.parts):
            yield self.scorers[part], np.flatnonzero(self.parts == part)

    def predict(self) -> Array:
        """Models x rows x outputs."""
        return next(self.predict_each([self.rows.x]))

    def predict_each(self, tables: Iterable[Array]) -> Iterator[Array]:
        """`predict` for each changed copy of the rows. Small ones are scored together."""
        n_models, n_outputs = len(self.scorers[0].models), self.scorers[0].target.n_outputs
        per_table = len(self.rows) * (len(self.rows.columns) + n_models * n_outputs)
        waiting = iter(tables)
        while batch := list(islice(waiting, max(1, VALUES_PER_BATCH // per_table))):
            found = np.empty((n_models, len(batch), len(self.rows), n_outputs))
            for scorer, which in self.by_scorer():
                # A column of few values gives a row the same value in many copies.
                copies = np.concatenate([x[which] for x in batch])
                firsts, kinds = distinct_rows(copies)
                predictions = scorer.predict(self.rows.with_x(copies[firsts]))
                found[:, :, which] = predictions[:, kinds.reshape(len(batch), -1)]
            yield from found.swapaxes(0, 1)


def unit_codes(dataset: Dataset, positions: Array) -> Array:
    units = positions if dataset.units is None else dataset.units[positions]
    return np.unique(units, return_inverse=True)[1]


def units_of(rows: Rows, codes: Array, *, has_classes: bool) -> Units:
    if not has_classes or rows.y is None:
        return Units(rows.row_weights, codes)
    classes = rows.y.astype(int)
    return Units(
        rows.row_weights, codes, len(np.unique(codes[classes != np.bincount(classes).argmax()]))
    )


def fold_scorers(scorer: Scorer, n_folds: int) -> list[Scorer]:
    """For each fold, the models as they were trained without it."""
    scorer.engines()  # ensembles pass their formulas on to their fold models
    return [
        replace(scorer, models=[model.without_fold(fold) for model in scorer.models])
        for fold in range(n_folds)
    ]
