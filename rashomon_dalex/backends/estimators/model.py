"""An adapted model behind the scoring seam."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, ModelError, listing
from rashomon_dalex.scoring.model import Formula, Model


class EstimatorModel(Model):
    backend = "estimators"
    takes_users_frames = True

    def __init__(
        self,
        adapter: EstimatorAdapter,
        columns: Schema,
        positions: list[int],
        n_outputs: int,
        of_folds: Sequence[EstimatorAdapter] = (),
    ) -> None:
        """`of_folds` are the same learner, trained without each fold."""
        super().__init__(adapter.original, columns, positions, adapter.family, adapter.family)
        self.adapter, self.n_outputs, self.of_folds = adapter, n_outputs, of_folds
        self.function, self.is_meaning_known = adapter.function, False

    @classmethod
    def bound(
        cls,
        label: str,
        adapter: EstimatorAdapter,
        inputs: Sequence[Hashable],
        dataset: Dataset,
        of_folds: Sequence[EstimatorAdapter] = (),
    ) -> "EstimatorModel":
        target, names = dataset.target, dataset.rows.names
        adapter.check(label, has_classes=bool(target.classes))
        positions = [names.index(name) for name in inputs]
        model = cls(adapter, dataset.columns, positions, target.n_outputs, of_folds)
        model.label, model.class_order = label, _class_order(label, adapter, target)
        return model

    @classmethod
    def predict_together(cls, models: Sequence["EstimatorModel"], rows: Rows) -> list[Array]:
        return [model._predict(rows) for model in models]

    def read(self, sample: Rows) -> Formula:
        return self.adapter.read(self.columns, self.positions)

    def has_finer_probabilities(self, rows: Rows) -> bool:
        try:
            return not np.isin(self.original.predict_proba(self._frame(rows)), (0, 1)).all()
        except Exception:  # it has none, or takes other input than its predict function does
            return False

    def split_importance(self) -> dict[Hashable, float] | None:
        gains = self.adapter.split_gains()
        if gains is None or len(gains) != len(self.positions):
            return None
        return {self.columns[j].name: float(v) for j, v in zip(self.positions, gains, strict=True)}

    def _without_fold(self, fold: int) -> Model:
        return EstimatorModel(self.of_folds[fold], self.columns, self.positions, self.n_outputs)

    def _frame(self, rows: Rows) -> pd.DataFrame:
        columns = tuple(rows.columns[j] for j in self.positions)
        return Rows(columns, rows.x[:, self.positions]).to_frame()

    def _predict(self, rows: Rows) -> Array:
        frame = self._frame(rows)
        try:
            predictions = np.asarray(self.adapter.predict(frame), dtype=np.float64)
        except Exception as error:
            raise ModelError(f"{self.label} failed to predict: {error}") from error
        if predictions.size != len(rows) * self.n_outputs:
            raise ModelError(
                f"{self.label} gave predictions of shape {predictions.shape} for {len(rows)} rows; "
                f"{self.n_outputs} per row were expected."
            )
        return predictions.reshape(len(rows), self.n_outputs)


def _class_order(label: str, adapter: EstimatorAdapter, target: Target) -> list[int]:
    """For each of the target's classes, its place among the model's."""
    ours, theirs = target.classes, None if adapter.function else adapter.classes
    in_order = list(range(len(ours)))
    if not (ours and theirs):
        if target.task == "binary" and (adapter.function or ours != ("0", "1")):
            # Nothing says which class it predicts. Ranking checks that it is the positive one.
            return [int(k == target.positive) for k in in_order]
        return in_order
    if sorted(theirs) == sorted(ours):
        return [theirs.index(name) for name in ours]
    # Either side may hold the classes as 0, 1, ..., as XGBoost and dalex require.
    if len(theirs) == len(ours) and list(map(str, in_order)) in (theirs, list(ours)):
        return in_order
    raise InputError(f"{label} predicts the classes {listing(theirs)}, not {listing(ours)}.")
