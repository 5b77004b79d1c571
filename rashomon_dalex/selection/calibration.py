"""Models whose predictions are grossly off, although they may order the rows well.

AUC sees only that order, but a profile averages the predictions themselves.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.inference.chance import Sample
from rashomon_dalex.selection.metrics import METRICS, POISSON, Metric
from rashomon_dalex.selection.null_model import null_prediction

BEYOND_CHANCE_Z = 3
OVERSTATED_ODDS = 1.5
GROSS_GAP = 0.1
OVERCONFIDENT_SLOPE = 0.9
OVERCONFIDENT_GAP = 0.2
GROSS_SLOPE = 3
FEWEST_EVENTS = 10
GROSS_SDS = 0.2
SEE_THE_MEAN = [METRICS[name] for name in ("rmse", "mse", "r2", POISSON)]


@dataclass(frozen=True)
class Fault:
    reason: str
    excludes: bool


def applies(dataset: Dataset, metric: Metric) -> bool:
    return bool(dataset.target.classes) or metric not in SEE_THE_MEAN


def split_faults(
    faults: Mapping[str, Fault], n_models: int
) -> tuple[dict[str, str], dict[str, str]]:
    """The reasons of the excluded models, and of those that are off but stay.

    If that left no model, all stay: there is nothing better to explain than the models as they are.
    """
    excluded = {label: fault.reason for label, fault in faults.items() if fault.excludes}
    if len(excluded) == n_models:
        excluded = {}
    return excluded, {label: f.reason for label, f in faults.items() if label not in excluded}


class Calibration:
    """Sets predictions against the outcomes of `rows`."""

    def __init__(self, dataset: Dataset, rows: Rows, sample: Sample, metric: Metric) -> None:
        assert rows.y is not None
        self._target, self._rows, self._sample, self._metric = dataset.target, rows, sample, metric
        self._are_held_out = len(dataset.test) > 0
        self._outcomes = self._target.outcomes(rows.y).astype(float)
        self._observed = sample.mean(self._outcomes)
        self._deviations = self._outcomes - self._observed
        self._sd = np.sqrt(sample.mean(self._deviations**2))
        # A model's mean is itself an estimate, from the training rows.
        n_train = dataset.partition("train").n_rows
        self._with_training_noise = math.sqrt(1 + len(rows) / n_train) if n_train else 1.0
        learnt = null_prediction(dataset)
        self._plausible = np.minimum(learnt, self._observed), np.maximum(learnt, self._observed)

    def fault(self, predicted: Array) -> Fault | None:
        """Of one model's rows x outputs."""
        mean = self._sample.mean(predicted)
        centred = predicted - mean
        spread = self._sample.mean(centred**2).sum()
        covariance = self._sample.mean(centred * self._deviations).sum()
        # Of the outcomes on the predictions: 1 if calibrated, and less if overconfident.
        slope = covariance / spread if np.ptp(predicted, axis=0).any() else 1.0
        return self._wrong_mean(predicted, mean, slope) or self._too_flat(centred, slope)

    def _wrong_mean(self, predicted: Array, mean: Array, slope: float) -> Fault | None:
        is_off = self._is_gross(mean, self._observed, slope)
        if not is_off.any():
            return None
        residuals = self._deviations - (predicted - mean)
        error = self._sample.error_of_sum(residuals) / self._sample.weights.sum()
        error *= self._with_training_noise
        is_off &= np.abs(mean - self._observed) > BEYOND_CHANCE_Z * error
        if not is_off.any():
            return None
        # A model that matches its training rows is not at fault if the test rows differ from them.
        is_at_fault = is_off & self._is_gross(mean, np.clip(mean, *self._plausible), slope)
        k = int((is_at_fault if is_at_fault.any() else is_off).argmax())
        return Fault(
            f"its mean {self._output_name(k)} is {mean[k]:.3g} "
            f"where the rows have {self._observed[k]:.3g}",
            bool(is_at_fault.any()) and self._must_match_the_mean(predicted, mean),
        )

    def _is_gross(self, mean: Array, reference: Array, slope: float) -> Array:
        if not self._target.classes:
            return np.abs(mean - reference) > GROSS_SDS * self._sd
        # The rarer of a class and its complement, so that the positive class does not matter.
        said, share = (np.where(reference <= 0.5, p, 1 - p) for p in (mean, reference))
        is_overstated = said * (1 - share) > OVERSTATED_ODDS * share * (1 - said)
        # Ordinary boosters overfit, and so understate the rarer class.
        allowed = OVERCONFIDENT_GAP if slope < OVERCONFIDENT_SLOPE else GROSS_GAP
        return (is_overstated & (share > 0)) | (said - share > GROSS_GAP) | (share - said > allowed)

    def _must_match_the_mean(self, predicted: Array, mean: Array) -> bool:
        """A loss that a shift changes has chosen its own level, such as the median for MAE."""
        if self._target.classes:
            return True
        both = np.stack([predicted, predicted - mean + self._observed])
        as_is, shifted = self._metric.scores(self._target, self._rows, both)
        return math.isclose(as_is, shifted, rel_tol=1e-6, abs_tol=1e-12)

    def _too_flat(self, p: Array, slope: float) -> Fault | None:
        """Probabilities squeezed together. `p` is centred."""
        if not (self._target.classes and self._are_held_out and slope > GROSS_SLOPE):
            return None
        if len(p) - self._n_of_likeliest_class() < FEWEST_EVENTS:
            return None
        spread = (self._sample.weights @ p**2).sum()
        terms = (p * (self._deviations - slope * p)).sum(axis=1, keepdims=True)
        # A few rows may all agree by chance, which the first of these errors would not show.
        error = max(
            self._sample.error_of_sum(terms)[0],
            float(np.linalg.norm(self._sd * self._sample.error_of_sum(p))),
        )
        if slope - BEYOND_CHANCE_Z * error / spread <= GROSS_SLOPE:
            return None
        return Fault(
            f"its probabilities span only 1/{slope:.0f} of the differences in the rows", True
        )

    def _n_of_likeliest_class(self) -> int:
        assert self._rows.y is not None
        return int(np.bincount(self._rows.y.astype(int)).max())

    def _output_name(self, k: int) -> str:
        target = self._target
        if not target.classes:
            return "prediction"
        shown = k if target.task == "multiclass" else target.positive
        return f"P({target.name} = {target.classes[shown]})"
