"""Scores of predictions against the target, with observation weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.selection.user_loss import UserLoss

SMALLEST_PROBABILITY = 1e-15

Score = Callable[[Array, Array, Array], Any]
"""Takes the target, one model's predictions and the weights."""


def _mse(y: Array, y_hat: Array, weights: Array) -> float:
    return np.average((y - y_hat) ** 2, weights=weights)


def _r2(y: Array, y_hat: Array, weights: Array) -> float:
    return 1 - _mse(y, y_hat, weights) / _mse(y, np.average(y, weights=weights), weights)


def _counts_above(y: Array, y_hat: Array, weights: Array) -> tuple[Array, Array]:
    """The weight of positive and of negative rows at or above each distinct prediction."""
    order = np.argsort(-y_hat)
    last_of_tie = np.append(np.diff(y_hat[order]) != 0, True)
    positive, negative = (np.cumsum((side * weights)[order])[last_of_tie] for side in (y, 1 - y))
    return np.append(0, positive), np.append(0, negative)


def _auc(y: Array, y_hat: Array, weights: Array) -> float:
    positive, negative = _counts_above(y, y_hat, weights)
    return np.trapezoid(positive, negative) / (positive[-1] * negative[-1])


def _average_precision(y: Array, y_hat: Array, weights: Array) -> float:
    positive, negative = _counts_above(y, y_hat, weights)
    precision = positive / np.maximum(positive + negative, np.finfo(float).tiny)
    return np.diff(positive) @ precision[1:] / positive[-1]


def predicted_class(y_hat: Array, *, per_class: bool) -> Array:
    return y_hat.argmax(axis=-1) if per_class else (y_hat >= 0.5).astype(np.int64)


def _accuracy(y: Array, y_hat: Array, weights: Array) -> float:
    return np.average(predicted_class(y_hat, per_class=y_hat.ndim == 2) == y, weights=weights)


def _logloss(y: Array, y_hat: Array, weights: Array) -> float:
    of_truth = y_hat[np.arange(len(y)), y] if y_hat.ndim == 2 else np.where(y, y_hat, 1 - y_hat)
    return -np.average(np.log(np.maximum(of_truth, SMALLEST_PROBABILITY)), weights=weights)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    function: Score | None
    """None for a user's loss function in a loaded set, as functions are not stored."""
    higher_is_better: bool = False

    def scores(self, target: Target, rows: Rows, predictions: Array) -> Array:
        """One score per model, from models x rows x outputs."""
        assert rows.y is not None
        if self.function is None:
            raise InputError(f"The loss {self.name} was not saved. Pass it as loss_function=.")
        y = rows.y.astype(np.int64)
        if target.task != "multiclass":
            y, predictions = target.observed(rows.y), predictions[..., 0]
        weights = rows.row_weights
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.array([self.function(y, y_hat, weights) for y_hat in predictions], float)

    def defined_scores(self, target: Target, rows: Rows, predictions: Array) -> Array:
        return self.defined(self.scores(target, rows, predictions), target, len(rows))

    def defined(self, scores: Array, target: Target, n_rows: int) -> Array:
        if not np.isfinite(scores).all():
            raise InputError(
                f"{self.title} is undefined on these {n_rows:,} rows. "
                f"Do they hold more than one value of {target.name!r}?"
            )
        return scores

    def __reduce_ex__(self, protocol: Any) -> Any:
        return super().__reduce_ex__(protocol) if self.is_custom else (_named, (self.name,))

    @property
    def is_custom(self) -> bool:
        """A user's function, which may bear the name of one of `METRICS`."""
        return self is not METRICS.get(self.name)

    def as_loss(self, scores: Array) -> Array:
        return 1 - scores if self.higher_is_better else scores

    @property
    def loss_title(self) -> str:
        return f"1 − {self.title}" if self.higher_is_better else self.title


METRICS = {
    metric.name: metric
    for metric in [
        Metric("rmse", "RMSE", lambda y, y_hat, weights: np.sqrt(_mse(y, y_hat, weights))),
        Metric("mse", "MSE", _mse),
        Metric("mae", "MAE", lambda y, y_hat, w: np.average(np.abs(y - y_hat), weights=w)),
        Metric("r2", "R²", _r2, higher_is_better=True),
        Metric("auc", "AUC", _auc, higher_is_better=True),
        Metric("aucpr", "AUCPR", _average_precision, higher_is_better=True),
        Metric("accuracy", "accuracy", _accuracy, higher_is_better=True),
        Metric("logloss", "log loss", _logloss),
    ]
}
TASK_METRICS = {
    "regression": ["rmse", "mse", "mae", "r2"],
    "binary": ["auc", "aucpr", "accuracy", "logloss", "rmse", "mse", "mae", "r2"],
    "multiclass": ["logloss", "accuracy"],
}
"""The default comes first."""


def _named(name: str) -> Metric:
    return METRICS[name]


def choose_metric(metric: Any, target: Target, *, weighted: bool) -> Metric:
    if not callable(metric):
        name = TASK_METRICS[target.task][0] if metric is None else str(metric).lower()
        check_choice(f"{target.task} metric", name, TASK_METRICS[target.task])
        return METRICS[name]
    loss = UserLoss(metric, weighted=weighted)
    return Metric(loss.name, loss.name, loss)
