"""A user's function as a loss, checked on the first rows that it scores."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError

ROUNDING = 1e-12


class UserLoss:
    def __init__(self, function: Callable[..., Any], *, weighted: bool) -> None:
        self.name = getattr(function, "__name__", "loss").replace("<lambda>", "loss")
        if weighted and "sample_weight" not in inspect.signature(function).parameters:
            raise InputError(
                f"With weights, the loss function {self.name} must take sample_weight=."
            )
        self._function, self._weighted, self._is_checked = function, weighted, False

    def __call__(self, y: Array, y_hat: Array, weights: Array) -> float:
        if not self._is_checked and np.ptp(y):
            self._check_direction(y, y_hat, weights)
            self._is_checked = True
        return self._loss(y, y_hat, weights)

    def _loss(self, y: Array, y_hat: Array, weights: Array) -> float:
        # Copies, as a function that works in place would change the set's own rows.
        named = {"sample_weight": weights.copy()} if self._weighted else {}
        try:
            return float(np.asarray(self._function(y.copy(), y_hat.copy(), **named)).item())
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The loss function {self.name} must take the observed values and the predicted "
                f"values or probabilities, and return one number. It failed with: {error}"
            ) from error

    def _check_direction(self, y: Array, like: Array, weights: Array) -> None:
        if like.ndim == 2:
            perfect = np.eye(like.shape[1])[y]
            opposite = (1 - perfect) / (like.shape[1] - 1)
        else:
            perfect, opposite = y, y.min() + y.max() - y
        mean = np.average(perfect, axis=0, weights=weights)
        # Neither is exact: a logarithm of 0, or a correlation with a constant, is undefined.
        good = self._loss(y, perfect + 1e-6 * (mean - perfect), weights)
        null = self._loss(y, mean + 1e-3 * (opposite - mean), weights)
        if good - null > ROUNDING * np.abs(y).max():
            raise InputError(
                f"A loss must fall as a model improves, but {self.name} gives perfect predictions "
                f"{good:.3g} and a model with no predictors {null:.3g}. Pass the name of a metric, "
                'such as "r2" or "auc", or a function that returns 1 minus this score.'
            )
