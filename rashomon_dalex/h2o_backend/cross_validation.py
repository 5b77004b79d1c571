"""The scores that H2O recorded while cross-validating."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.target import Target

RECORDED = {
    "rmse": "RMSE",
    "mse": "MSE",
    "mae": "mae",
    "r2": "r2",
    "auc": "AUC",
    "aucpr": "pr_auc",
    "logloss": "logloss",
}


class NotComparable(Exception):
    """The message says why."""


def cross_validation_scores(models: Sequence[Any], metric: str, target: Target) -> Array:
    scores, first_rows = [], None
    for model in models:
        recorded = model.description.output.get("cross_validation_metrics")
        if recorded is None:
            raise NotComparable(f"{model.label} was not cross-validated")
        recorded = recorded._metric_json
        other_class = metric == "aucpr" and not model.class_order[target.positive]
        if RECORDED.get(metric) not in recorded or other_class:
            raise NotComparable(f"H2O's cross-validation did not record this {metric}")
        rows = _rows(model, recorded)
        first_rows = first_rows or rows
        if not first_rows & rows:
            raise NotComparable(
                f"{model.label} and {models[0].label} were cross-validated on different rows"
            )
        first_rows |= rows
        scores.append(float(recorded[RECORDED[metric]]))
    return np.array(scores)


def _rows(model: Any, recorded: dict[str, Any]) -> set[Any]:
    """Marks of the rows: an ensemble's checksum is of its bases' predictions, so the frame's name
    counts too."""
    parameters = model.description.parameters
    frame = (parameters["training_frame"] or {}).get("name")
    weights = (parameters.get("weights_column") or {}).get("column_name")
    marks = [mark for mark in (frame, recorded["frame_checksum"]) if mark]
    return {(mark, recorded["nobs"], weights) for mark in marks}
