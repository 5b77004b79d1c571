"""An adapted model behind the scoring seam."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter, class_codes, find_inputs
from rashomon_dalex.backends.estimators.libraries import adapter_for
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, ModelError, listing
from rashomon_dalex.scoring.model import Formula, Model

NAMING_ROWS = 20
SAME_TRUTH = {"0": "False", "1": "True", "False": "0", "True": "1"}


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
    ) -> EstimatorModel:
        target, names = dataset.target, dataset.rows.names
        adapter.check(label, has_classes=bool(target.classes))
        positions = [names.index(name) for name in inputs]
        model = cls(adapter, dataset.columns, positions, target.n_outputs, of_folds)
        model.label = label
        if target.classes:
            model._order_classes(dataset)
        return model

    @classmethod
    def predict_together(cls, models: Sequence[EstimatorModel], rows: Rows) -> list[Array]:
        return [model._predict(rows) for model in models]

    def read(self, sample: Rows) -> Formula:
        return self.adapter.read(self.columns, self.positions)

    def has_finer_probabilities(self, rows: Rows) -> bool:
        try:
            return not np.isin(self.original.predict_proba(self._frame(rows)), (0, 1)).all()
        except Exception:  # it has none, or takes other input than its predict function does
            return False

    def split_importance(self) -> dict[Hashable, float] | None:
        names: list[Any] = [self.columns[j].name for j in self.positions]
        adapter = self.adapter
        if self.function:  # it may give the model other columns, or in another order
            adapter = adapter_for(self.original)
        if (gains := adapter.split_gains()) is None:
            return None
        if self.function and (own := adapter.input_names()) and not adapter.may_lack_names:
            names = find_inputs(own, names)
        if None in names or len(gains) != len(names):
            return None
        return dict(zip(names, map(float, gains), strict=True))

    def _order_classes(self, dataset: Dataset) -> None:
        theirs, target = self.adapter.classes, dataset.target
        gives_one_class = target.task == "binary" and target.classes != ("0", "1")
        if self.function:
            some = (dataset.test if len(dataset.test) else dataset.train)[:NAMING_ROWS]
            predictions = self._own_predictions(some)
            theirs = _named_classes(predictions, target)
            self.function_gives_all_classes = predictions.shape[1:] == (len(target.classes),)
            gives_one_class = target.task == "binary" and not self.function_gives_all_classes
        if theirs:
            self.class_order, self.is_class_order_guessed = _class_order(self.label, theirs, target)
        elif gives_one_class:
            # Nothing says which class it predicts. Ranking checks that it is the positive one.
            self.class_order = [int(k == target.positive) for k in range(2)]
        else:
            self.class_order = list(range(len(target.classes)))
            self.is_class_order_guessed = target.task == "multiclass" or bool(self.function)

    def _without_fold(self, fold: int) -> Model:
        return EstimatorModel(self.of_folds[fold], self.columns, self.positions, self.n_outputs)

    def _frame(self, rows: Rows) -> pd.DataFrame:
        columns = tuple(rows.columns[j] for j in self.positions)
        return Rows(columns, rows.x[:, self.positions]).to_frame()

    def _own_predictions(self, rows: Rows) -> Any:
        frame = self._frame(rows)
        try:
            predictions = self.adapter.predict(frame)
            if isinstance(predictions, pd.DataFrame):
                return predictions.astype(np.float64)
            return np.asarray(predictions, dtype=np.float64)
        except Exception as error:
            raise ModelError(f"{self.label} failed to predict: {error}") from error

    def _predict(self, rows: Rows) -> Array:
        predictions = np.asarray(self._own_predictions(rows))
        if len(self.class_order) == 2 and predictions.shape == (len(rows), 2):
            predictions = predictions[:, 1]
        if predictions.size != len(rows) * self.n_outputs:
            raise ModelError(
                f"{self.label} gave predictions of shape {predictions.shape} for {len(rows)} rows; "
                f"{self.n_outputs} per row were expected."
            )
        return predictions.reshape(len(rows), self.n_outputs)


def _named_classes(predictions: Any, target: Target) -> list[str] | None:
    """The classes, if a predict function returns a frame with a column named after each."""
    columns = getattr(predictions, "columns", None)
    if columns is None or isinstance(columns, pd.RangeIndex):
        return None
    names = [level_text(name) for name in columns]
    return names if sorted(names) == sorted(target.classes) else None


def _class_order(label: str, theirs: list[str], target: Target) -> tuple[list[int], bool]:
    """For each of the target's classes, its place among the model's; and if that is a guess."""
    ours, codes = list(target.classes), class_codes(len(target.classes))
    for spelled in (theirs, [SAME_TRUTH.get(name, name) for name in theirs]):
        if sorted(spelled) == sorted(ours):
            return [spelled.index(name) for name in ours], False
    # Either side may hold the classes as 0, 1, ..., as XGBoost and dalex require.
    if len(theirs) == len(ours) and set(codes) in (set(theirs), set(ours)):
        return list(range(len(ours))), True
    raise InputError(f"{label} predicts the classes {listing(theirs)}, not {listing(ours)}.")
