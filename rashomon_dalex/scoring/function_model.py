"""Any model with a predict function."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.errors import ModelError
from rashomon_dalex.scoring.model import Formula, Model, Unsupported
from rashomon_dalex.scoring.treelite_reader import read_trees


class FunctionModel(Model):
    def __init__(
        self,
        original: Any,
        columns: Schema,
        *,
        function: Callable[[Any, Any], Any],
        names: Sequence[Hashable],
        family: str,
        n_outputs: int,
        is_custom: bool,
    ) -> None:
        """`names` are the columns that `function` takes, in its order."""
        known = [column.name for column in columns]
        super().__init__(original, columns, [known.index(name) for name in names], family, family)
        self.function = function
        self.n_outputs = n_outputs
        self.is_custom = is_custom

    @classmethod
    def predict_together(cls, models: Sequence["FunctionModel"], rows: Rows) -> list[Array]:
        return [model._predict(rows) for model in models]

    def has_finer_probabilities(self, rows: Rows) -> bool:
        """Whether the model itself gives probabilities other than 0 and 1."""
        try:
            return not np.isin(self.original.predict_proba(self._frame(rows)), (0, 1)).all()
        except Exception:  # it has none, or takes other input than its predict function does
            return False

    def _frame(self, rows: Rows) -> Any:
        columns = tuple(rows.columns[j] for j in self.positions)
        return Rows(columns, rows.x[:, self.positions]).to_frame()

    def _predict(self, rows: Rows) -> Array:
        frame = self._frame(rows)
        try:
            predictions = np.asarray(self.function(self.original, frame), dtype=np.float64)
        except Exception as error:
            raise ModelError(f"{self.label} failed to predict: {error}") from error
        if predictions.size != len(rows) * self.n_outputs:
            raise ModelError(
                f"{self.label} gave predictions of shape {predictions.shape} for {len(rows)} rows; "
                f"{self.n_outputs} per row were expected."
            )
        return predictions.reshape(len(rows), self.n_outputs)

    def read(self, sample: Rows) -> Formula:
        if self.is_custom:
            raise Unsupported("it has a custom predict function")
        return read_trees(self.original, self.columns, self.positions)

    def split_importance(self) -> dict[Hashable, float] | None:
        importances = getattr(self.original, "feature_importances_", None)
        if importances is None or len(importances) != len(self.positions):
            return None
        return {
            self.columns[j].name: float(v) for j, v in zip(self.positions, importances, strict=True)
        }
