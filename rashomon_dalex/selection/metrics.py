"""Scores of predictions against the target, with observation weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import xlogy

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.inference import pseudo_values
from rashomon_dalex.selection.user_loss import UserLoss

SMALLEST_PROBABILITY = 1e-15
POISSON = "poisson_deviance"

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


def _is_right(y: Array, y_hat: Array) -> Array:
    return 1.0 * (predicted_class(y_hat, per_class=y_hat.ndim == 2) == y)


def _log_losses(y: Array, y_hat: Array) -> Array:
    of_truth = y_hat[np.arange(len(y)), y] if y_hat.ndim == 2 else np.where(y, y_hat, 1 - y_hat)
    return -np.log(np.maximum(of_truth, SMALLEST_PROBABILITY))


def _squared_errors(y: Array, y_hat: Array) -> Array:
    """Of three or more classes, summed over them."""
    if y_hat.ndim == 2:
        return (((y[:, None] == np.arange(y_hat.shape[1])) - y_hat) ** 2).sum(axis=1)
    return (y - y_hat) ** 2


def _poisson_deviances(y: Array, y_hat: Array) -> Array:
    y_hat = np.maximum(y_hat, SMALLEST_PROBABILITY)
    return 2 * (xlogy(y, y / y_hat) - y + y_hat)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    function: Score | None
    """None for a user's loss function in a loaded set, as functions are not stored."""
    by_row: Score | None = None
    """Gives a value for each row, whose mean is the score and has its sampling error."""
    higher_is_better: bool = False
    is_share: bool = False
    """It lies between 0 and 1."""

    @classmethod
    def of_mean(
        cls, name: str, title: str, of_rows: Callable[..., Array], **traits: bool
    ) -> Metric:
        def mean(y: Array, y_hat: Array, weights: Array) -> float:
            return np.average(of_rows(y, y_hat), weights=weights)

        return cls(name, title, mean, lambda y, y_hat, _: of_rows(y, y_hat), **traits)

    def scores(self, target: Target, rows: Rows, predictions: Array) -> Array:
        """One score per model, from models x rows x outputs."""
        return self._each(self.function, target, rows, predictions)

    def row_scores(self, target: Target, rows: Rows, predictions: Array) -> Array:
        """Models x rows of `by_row`. A user's function gives each row the whole score."""
        if self.by_row is None:
            return self.scores(target, rows, predictions)[:, None].repeat(len(rows), axis=1)
        return self._each(self.by_row, target, rows, predictions)

    def _each(
        self, function: Score | None, target: Target, rows: Rows, predictions: Array
    ) -> Array:
        assert rows.y is not None
        if function is None:
            raise InputError(f"The loss {self.name} was not saved. Pass it as loss_function=.")
        y = rows.y.astype(np.int64)
        if target.task != "multiclass":
            y, predictions = target.observed(rows.y), predictions[..., 0]
        weights = rows.row_weights
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.array([function(y, y_hat, weights) for y_hat in predictions], float)

    def defined_scores(self, target: Target, rows: Rows, predictions: Array) -> Array:
        return self.defined(self.scores(target, rows, predictions), target, len(rows))

    def defined(self, scores: Array, target: Target, n_rows: int) -> Array:
        if not np.isfinite(scores).all():
            doubt = "negative values" if self.name == POISSON else "more than one value"
            raise InputError(
                f"{self.title} is undefined on these {n_rows:,} rows. "
                + f"Do they hold {doubt} of {target.name!r}?"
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


def _rmse(y: Array, y_hat: Array, weights: Array) -> float:
    return np.sqrt(_mse(y, y_hat, weights))


_SHARE = {"higher_is_better": True, "is_share": True}
METRICS = {
    metric.name: metric
    for metric in [
        Metric("rmse", "RMSE", _rmse, pseudo_values.of_rmse),
        Metric.of_mean("mse", "MSE", _squared_errors),
        Metric.of_mean("mae", "MAE", lambda y, y_hat: np.abs(y - y_hat)),
        Metric("r2", "R²", _r2, pseudo_values.of_r2, higher_is_better=True),
        Metric.of_mean(POISSON, "Poisson deviance", _poisson_deviances),
        Metric("auc", "AUC", _auc, pseudo_values.of_auc, **_SHARE),
        Metric("aucpr", "AUCPR", _average_precision, pseudo_values.of_average_precision, **_SHARE),
        Metric.of_mean("accuracy", "accuracy", _is_right, **_SHARE),
        Metric.of_mean("logloss", "log loss", _log_losses),
        Metric.of_mean("brier", "Brier score", _squared_errors),
    ]
}
TASK_METRICS = {
    "regression": ["rmse", "mse", "mae", "r2", POISSON],
    "binary": ["auc", "aucpr", "accuracy", "logloss", "rmse", "mse", "mae", "r2", "brier"],
    "multiclass": ["logloss", "accuracy", "brier"],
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
