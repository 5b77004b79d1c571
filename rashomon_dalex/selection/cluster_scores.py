"""Models' scores on rows that stay on a cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.registry import backend
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.metrics import SMALLEST_PROBABILITY, Metric


def cluster_can_score(
    predictors: Sequence[Any], partition: Partition, metrics: Sequence[Metric]
) -> bool:
    if partition.frame is None or any(metric.is_custom for metric in metrics):
        return False
    return all(p.backend == partition.frame.backend for p in predictors if isinstance(p, Model))


def cluster_scores(
    predictors: Sequence[Any], part: Partition, target: Target, metrics: Sequence[Metric]
) -> Array:
    """Predictors x metrics. A predictor is a model, or an array of constant outputs."""
    assert part.frame is not None
    outcomes = backend(part.frame.backend).cluster_outcomes(part, target)

    def scores(predictions: list[str]) -> list[float]:
        if target.task == "binary":
            y, y_hat, weights = outcomes.binned(predictions)
            rows = Rows((), np.empty((len(y), 0)), y, weights)
            return [metric.scores(target, rows, y_hat[None, :, None])[0] for metric in metrics]
        if target.classes:
            found = outcomes.of_classes(predictions, SMALLEST_PROBABILITY)
        else:
            found = outcomes.of_numbers(predictions, SMALLEST_PROBABILITY)
        return [found[metric.name] for metric in metrics]

    table = []
    for predictor in predictors:
        if isinstance(predictor, np.ndarray):
            table.append(scores(outcomes.constant(predictor)))
        else:
            with outcomes.predicted(predictor) as predictions:
                table.append(scores(predictions))
    return np.array(table)
