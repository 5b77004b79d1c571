"""The scores that H2O recorded while cross-validating."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.interface import NoRecordedScores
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


def cross_validation_scores(models: Sequence[Any], metric: str, target: Target) -> Array:
    scores, outlines, seen = [], [], set[Any]()
    for model in models:
        recorded = model.description.output.get("cross_validation_metrics")
        if recorded is None:
            raise NoRecordedScores(f"{model.label} was not cross-validated")
        if model.description.is_fractional:
            raise NoRecordedScores(
                f"H2O scored the shares of {model.label} as if they were classes"
            )
        if model.is_calibrated():
            raise NoRecordedScores(f"H2O cross-validated {model.label} before its calibration")
        recorded = recorded._metric_json
        other_class = metric == "aucpr" and not model.class_order[target.positive]
        if RECORDED.get(metric) not in recorded or other_class:
            raise NoRecordedScores(f"H2O's cross-validation did not record this {metric}")
        marks = _marks(model, recorded)
        # The row count and the target's variance are left even when the training frame is gone.
        outlines.append((recorded["nobs"], float(recorded["MSE"]) / (1 - float(recorded["r2"]))))
        if (marks and seen and not marks & seen) or not np.allclose(
            outlines[0], outlines[-1], 1e-6, 0
        ):
            raise NoRecordedScores(
                f"{model.label} and {models[0].label} were cross-validated on different rows"
            )
        seen |= marks
        scores.append(float(recorded[RECORDED[metric]]))
    return np.array(scores)


def _marks(model: Any, recorded: dict[str, Any]) -> set[Any]:
    """The training frame's name and checksum. An ensemble's checksum is of other columns."""
    frame = (model.description.parameters["training_frame"] or {}).get("name")
    checksum = model.description.algo != "stackedensemble" and recorded["frame_checksum"]
    return {mark for mark in (frame, checksum) if mark}
