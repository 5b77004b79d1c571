"""Predictions set against the target on the cluster. Only sums come to Python."""

import contextlib
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest
from rashomon_dalex.backends.h2o.frames import computed, fetched
from rashomon_dalex.backends.h2o.large_frames import LargeFrame
from rashomon_dalex.backends.h2o.model import H2OModel
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.target import Target

BINS_PER_LOGIT = 10_000
LARGEST_LOGIT = 40


class Outcomes:
    """Predictions are expressions, one for each of the target's outputs."""

    def __init__(self, part: Partition, target: Target) -> None:
        frame, name = part.frame, part.full_frame.target_name if part.full_frame else None
        assert isinstance(frame, LargeFrame) and name is not None
        self._target = target
        # With the target among them, H2O would attach metrics to the user's model.
        self._predictors = LargeFrame.made(frame.columns(*map(str, part.rows.names)))
        self._encoded = LargeFrame.made(frame.encoded_target(name, target))
        self._y = self._encoded.key
        self._weights = (
            self.constant(np.ones(1))[0]
            if part.weights_name is None
            else frame.columns(str(part.weights_name))
        )

    def constant(self, outputs: Array) -> list[str]:
        return [f"(+ (* {self._y} 0) {value!r})" for value in outputs.tolist()]

    @contextlib.contextmanager
    def predicted(self, model: H2OModel) -> Iterator[list[str]]:
        with model.predictions(self._predictors.key) as outputs:
            order = model.class_order
            if self._target.task == "binary":
                yield outputs if order[self._target.positive] else [f"(- 1 {outputs[0]})"]
            else:
                yield [outputs[k] for k in order] or outputs

    def binned(self, predictions: list[str]) -> tuple[Array, Array, Array]:
        """Of two classes: the class, mean prediction and weight of rows that are all but tied."""
        (p,), w = predictions, self._weights
        logit = f"(log (/ {p} (- 1 {p})))"
        too_far, end = f"(> (abs {logit}) {LARGEST_LOGIT})", f"(* {LARGEST_LOGIT} (sign {logit}))"
        bounded = f"(ifelse {too_far} {end} {logit})"
        table = f"(cbind (floor (* {BINS_PER_LOGIT} {bounded})) {self._y} {w} (* {w} {p}))"
        with computed(table) as key:
            sums = fetched(f'(GB {key} [0 1] "sum" 2 "all" "sum" 3 "all")').to_numpy(float)
        bins, y, weights, weighted = sums[sums[:, 2] != 0].T
        # Both classes of a bin must get one prediction, or the classes would order themselves.
        of_rows = np.unique(bins, return_inverse=True)[1]
        return y, (np.bincount(of_rows, weighted) / np.bincount(of_rows, weights))[of_rows], weights

    def of_numbers(self, predictions: list[str], smallest: float) -> dict[str, Any]:
        y, error = self._y, f"(- {self._y} {predictions[0]})"
        rate = f"(ifelse (< {predictions[0]} {smallest!r}) {smallest!r} {predictions[0]})"
        deviance = f"(- (* {y} (log (/ (+ {y} (== {y} 0)) {rate}))) (- {y} {rate}))"
        mse = self._mean(f"(^ {error} 2)")
        variance = self._mean(f"(^ (- {self._y} {self._mean(self._y)!r}) 2)")
        return {
            "rmse": np.sqrt(mse),
            "mse": mse,
            "mae": self._mean(f"(abs {error})"),
            "r2": 1 - mse / variance if variance else np.nan,
            "poisson_deviance": np.nan if self._mean(f"(< {y} 0)") else 2 * self._mean(deviance),
        }

    def of_classes(self, predictions: list[str], smallest: float) -> dict[str, Any]:
        terms = (f"(* (== {self._y} {k}) {p})" for k, p in enumerate(predictions))
        likeliest = f"(which.max (cbind {' '.join(predictions)}) True 1)"
        with computed(reduce("(+ {} {})".format, terms)) as p:
            logloss = -self._mean(f"(log (ifelse (< {p} {smallest!r}) {smallest!r} {p}))")
        squares = (f"(^ (- (== {self._y} {k}) {p}) 2)" for k, p in enumerate(predictions))
        return {
            "logloss": logloss,
            "accuracy": self._mean(f"(== {self._y} {likeliest})"),
            "brier": self._mean(reduce("(+ {} {})".format, squares)),
        }

    def _mean(self, values: str) -> float:
        ratio = f"(/ (sum (* {self._weights} {values})) (sum {self._weights}))"
        return float(rest.post("/99/Rapids", ast=ratio)["scalar"])
