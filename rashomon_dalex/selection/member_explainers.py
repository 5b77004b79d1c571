"""Members as dalex Explainers that predict through the scoring seam."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import plain
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import as_frame
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.scorer import Scorer


@dataclass(frozen=True)
class Predict:
    """A predict function for one model. A class, as dalex pickles and copies its Explainers."""

    scorer: Scorer

    def __call__(self, _model: Any, data: Any) -> Array:
        model, target = self.scorer.models[0], self.scorer.target
        columns = [model.columns[j] for j in model.positions]
        frame = as_frame(data, [column.name for column in columns])
        used = Rows.encode(frame, tuple(columns))
        rows = Rows(model.columns, np.zeros((len(frame), len(model.columns))))
        rows.x[:, model.positions] = used.x
        for j, column in zip(model.positions, used.columns, strict=True):
            rows = rows.with_column(j, column)
        return self.scorer.predict(rows)[0, :, target.main_output]

    def residuals(self, model: Any, data: Any, y: Array) -> Array:
        return y - self(model, data)

    def __repr__(self) -> str:
        return f"<{self.scorer.target.response} of {self.scorer.labels[0]}>"


def explainer(scorer: Scorer, dataset: Dataset) -> Any:
    """The Explainer of a scorer's only model. It holds the test rows, where there are any."""
    import dalex

    model, predict = scorer.models[0], Predict(scorer)
    if model.given_explainer is not None and model.takes_users_frames:
        ready_made = copy.copy(model.given_explainer)
        ready_made.label = model.label
        has_columns = dataset.target.task == "multiclass" or model.function_gives_all_classes
        if has_columns or scorer.engines()[0][0] == "in-process":
            ready_made.predict_function = predict
        return ready_made
    rows = dataset.test if len(dataset.test) else dataset.train
    assert rows.y is not None
    frame = rows.to_frame().iloc[:, model.positions].copy()
    for name, values in frame.items():  # dalex computes with numpy's dtypes
        is_text = values.dtype != object and pd.api.types.is_string_dtype(values.dtype)
        frame[name] = values.astype(object) if is_text else plain(values)
    if not model.takes_users_frames:
        # dalex would profile True and False as numbers, at 0.01, 0.02 and so on.
        for column in rows.columns:
            if column.is_categorical and column.name in frame:
                values = frame[column.name]
                is_category = isinstance(values.dtype, pd.CategoricalDtype)
                frame[column.name] = values if is_category else values.astype(object)
    return dalex.Explainer(
        model.for_explainer(),
        frame,
        dataset.target.observed(rows.y),
        predict_function=predict,
        residual_function=predict.residuals,
        weights=rows.weights,
        label=model.label,
        model_type="classification" if dataset.target.classes else "regression",
        verbose=False,
    )
