"""`predict`: the members' predictions, and where they decide differently."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.explanations.context import describe, with_classes
from rashomon_dalex.explanations.used_rows import single_rows
from rashomon_dalex.limits import check_result_size
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.facts import PredictionFacts
from rashomon_dalex.results.prediction import PredictionData
from rashomon_dalex.selection.metrics import predicted_class
from rashomon_dalex.selection.pool import Selection


def prediction(selection: Selection, data: Any) -> PredictionData:
    used_rows, ids = single_rows(selection, data)
    scorer, target = selection.scorer, selection.dataset.target
    n_classes = len(target.classes) if target.task == "multiclass" else 0
    check_result_size(len(scorer.models), len(ids), 1, n_classes, "Take fewer rows at a time.")
    predictions = scorer.predict(used_rows.rows)
    keys = with_classes(pd.DataFrame({"row": ids}), selection)
    tables = combine(
        keys, predictions[..., target.shown].reshape(len(predictions), -1), scorer.labels, RANGE
    )
    ambiguity = None
    if target.classes:
        per_class, classes = target.task == "multiclass", np.array(target.classes, dtype=object)
        if not per_class:
            predictions, classes = (
                predictions[..., 0],
                classes[[1 - target.positive, target.positive]],
            )
        votes = predicted_class(predictions, per_class=per_class)
        ambiguous = (votes != votes[0]).any(axis=0)
        labels = classes[predicted_class(predictions.mean(axis=0), per_class=per_class)]
        tables["estimates"]["label"] = np.repeat(labels, len(keys) // len(ids))
        tables["estimates"]["ambiguous"] = np.repeat(ambiguous, len(keys) // len(ids))
        ambiguity = float(ambiguous.mean())
    return PredictionData(
        tables, describe(PredictionFacts, selection, [used_rows], [], ambiguity=ambiguity)
    )
