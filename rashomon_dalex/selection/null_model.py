"""The model with no predictors, and whether the best model has learnt more than it."""

import numpy as np
from scipy.special import entr

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.registry import backend
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.inference.chance import Sample, critical_z
from rashomon_dalex.scoring.model import Model

FOLDS_INFLATION = 2
"""Each fold trains the others' models, which up to doubles the variance of a pooled score."""


def null_prediction(dataset: Dataset) -> Array:
    """The training rows' mean or class shares."""
    rows = dataset.train if dataset.n_train else dataset.test
    assert rows.y is not None
    return np.average(dataset.target.outcomes(rows.y), axis=0, weights=rows.weights)


def learnt_in_cross_validation(
    model: Model, dataset: Dataset, outcomes: Array, sample: Sample, *, n_models: int
) -> bool:
    """As `follows_outcomes`, from the scores that a model recorded without its predictions.

    For noise, n R² and twice the gain in log-likelihood are at most the square of a z score,
    whatever the predictions are, and AUC has the variance of Mann and Whitney's statistic.
    """

    def recorded(name: str) -> float:
        return float(backend(model.backend).recorded_scores([model], name, dataset.target)[0])

    n = (
        sample.effective_size
        * dataset.partition("train").n_rows
        / dataset.n_train
        / FOLDS_INFLATION
    )
    shares = sample.mean(outcomes)
    if dataset.target.task == "regression":
        squares = [n * recorded("r2")]
    elif dataset.target.task == "multiclass":
        squares = [2 * n * (entr(shares).sum() - recorded("logloss"))]
    else:
        above_half = max(recorded("auc") - 0.5, 0)
        squares = [n * recorded("r2"), 12 * n * shares[0] * (1 - shares[0]) * above_half**2]
    return bool(max(squares) > critical_z(n_models * len(squares)) ** 2)
