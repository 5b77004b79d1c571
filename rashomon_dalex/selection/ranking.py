"""Rank models on held-out rows, refusing those whose predictions mean something else."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.interface import NoRecordedScores
from rashomon_dalex.backends.registry import backend
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError
from rashomon_dalex.inference.chance import Sample, follows_outcomes
from rashomon_dalex.inference.influence import Units
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection import calibration
from rashomon_dalex.selection.class_matching import match_classes
from rashomon_dalex.selection.cluster_scores import cluster_can_score, cluster_scores
from rashomon_dalex.selection.metrics import METRICS, Metric
from rashomon_dalex.selection.null_model import learnt_in_cross_validation, null_prediction
from rashomon_dalex.selection.pool import TIE, Entry, Pool, scorer_of

NEEDS_TEST = (
    "Models are ranked on rows that they were not trained on, and {why}. Pass such rows as "
    'test=frame or test=(X, y), or say test="own" if the Explainers\' own data are held out.'
)
INVERTED_Z = 3
FAR_OFF_SDS = 3
CALIBRATION_TRAINING_ROWS = 10_000


def rank(
    models: Sequence[Model],
    dataset: Dataset,
    metric: Metric,
    *,
    check_calibration: bool = True,
    **details: Any,
) -> Pool:
    """Best first. With `check_calibration`, models that are grossly off are excluded, and last."""
    for model in models:
        match_classes(model, dataset)
    checks_calibration = check_calibration and calibration.applies(dataset, metric)
    if is_on_test := len(dataset.test) > 0:
        scores, predictions = _on_test_rows(models, dataset, metric)
        rows, sample = _counted(dataset, np.arange(dataset.n_train, len(dataset.rows)))
        if len(rows) < len(dataset.test):
            predictions = predictions[:, dataset.test.row_weights > 0]
    else:
        scores = _cross_validated(models, dataset, metric)
        if checks_calibration:  # a wrong mean shows on training rows too
            some = sample_positions(dataset.n_train, CALIBRATION_TRAINING_ROWS, 0)
            rows, sample = _counted(dataset, some)
            predictions = scorer_of(models, dataset, in_process=False).predict(rows)

    faults = {}
    if checks_calibration:
        fault_of = calibration.Calibration(dataset, rows, sample, metric).fault
        found = zip(models, map(fault_of, predictions), strict=True)
        faults = {model.label: fault for model, fault in found if fault}
    excluded, miscalibrated = calibration.split_faults(faults, len(models))
    losses = -scores if metric.higher_is_better else scores
    order = np.lexsort((losses, np.array([model.label in excluded for model in models])))

    best, null = order[0], null_score(dataset, metric)
    gain = (-null if metric.higher_is_better else null) - losses[best]
    covariance = None
    if is_on_test and not metric.is_custom:
        codes = np.arange(len(rows)) if sample.units is None else sample.units
        values = metric.row_scores(dataset.target, rows, predictions[order])
        held_share = len(dataset.test) / dataset.partition("test").n_rows
        covariance = Units(sample.weights, codes).covariance(values) * held_share
        covariance = covariance if np.isfinite(covariance).all() else None
    if is_on_test:
        has_learnt = follows_outcomes(
            _outcomes(dataset, rows),
            predictions[best],
            sample,
            n_models=len(models),
            or_spread=metric.is_custom and not dataset.target.classes,
        )
    else:
        rows, sample = _counted(dataset, np.arange(dataset.n_train))
        has_learnt = learnt_in_cross_validation(
            models[best], dataset, _outcomes(dataset, rows), sample, n_models=len(models)
        )
    ranked = {
        Entry(models[i].label, models[i].model_id, models[i].family): models[i] for i in order
    }
    return Pool(
        dataset,
        list(ranked),
        partial(_among, ranked),
        scores[order],
        metric,
        null,
        "test" if is_on_test else "cross-validation",
        excluded=excluded,
        miscalibrated=miscalibrated,
        beats_null=bool(gain > TIE * abs(null)) and has_learnt,
        score_covariance=covariance,
        **details,
    )


def _among(models: Mapping[Entry, Model], entries: Sequence[Entry]) -> list[Model]:
    return [models[entry] for entry in entries]


def _counted(dataset: Dataset, positions: Array) -> tuple[Rows, Sample]:
    """Those of the rows at `positions` that have a weight above 0. They keep their order."""
    positions = positions[dataset.rows.row_weights[positions] > 0]
    rows, units = dataset.rows[positions], dataset.units
    codes = None if units is None else np.unique(units[positions], return_inverse=True)[1]
    return rows, Sample(rows.row_weights, codes)


def _outcomes(dataset: Dataset, rows: Rows) -> Array:
    assert rows.y is not None
    return dataset.target.outcomes(rows.y).astype(float)


def null_score(dataset: Dataset, metric: Metric) -> float:
    """The score of always predicting the training rows' mean or class shares."""
    target, constant = dataset.target, null_prediction(dataset)
    part = dataset.partition("test" if len(dataset.test) else "train")
    if part.frame is not None:
        return float(_on_cluster([constant], part, target, metric)[0])
    predictions = np.tile(constant, (1, part.n_rows, 1))
    return float(metric.defined_scores(target, part.rows, predictions)[0])


def _on_test_rows(models: Sequence[Model], dataset: Dataset, metric: Metric) -> tuple[Array, Array]:
    """The scores on all test rows, and the predictions for those that Python holds."""
    part, target = dataset.partition("test"), dataset.target
    predictions = scorer_of(models, dataset, in_process=False).predict(part.rows)
    for model, predicted in zip(models, predictions, strict=True):
        if not model.is_meaning_known:
            check_meaning(model, predicted, part.rows, target)
    if part.frame is not None:
        return _on_cluster(models, part, target, metric), predictions
    return metric.defined_scores(target, part.rows, predictions), predictions


def _on_cluster(
    predictors: Sequence[Any], part: Partition, target: Target, metric: Metric
) -> Array:
    if not cluster_can_score(predictors, part, [metric]):
        raise InputError(
            f"The {part.n_rows:,} test rows stay on the cluster, which can score only its own "
            "models, by a named metric. Pass test= as a pandas frame."
        )
    scores = cluster_scores(predictors, part, target, [metric])[:, 0]
    return metric.defined(scores, target, part.n_rows)


def _cross_validated(models: Sequence[Model], dataset: Dataset, metric: Metric) -> Array:
    scores = np.empty(len(models))
    try:
        if metric.is_custom:
            raise NoRecordedScores("no cross-validation used your function")
        for name in dict.fromkeys(model.backend for model in models):
            own = [i for i, model in enumerate(models) if model.backend == name]
            group = [models[i] for i in own]
            scores[own] = backend(name).recorded_scores(group, metric.name, dataset.target)
        if not all(model.is_meaning_known for model in models):
            raise NoRecordedScores("only such rows can confirm which class is 1")
    except NoRecordedScores as why:
        raise InputError(NEEDS_TEST.format(why=why)) from None
    return scores


def check_meaning(model: Model, predicted: Array, rows: Rows, target: Target) -> None:
    assert rows.y is not None
    label = model.label
    y, y_hat = target.observed(rows.y), predicted[:, target.main_output]
    if not target.classes:
        if abs(y_hat.mean() - y.mean()) > FAR_OFF_SDS * y.std() > 0:
            raise InputError(
                f"{label} predicts on another scale: its mean is {y_hat.mean():.4g} where "
                f"{target.name!r} has {y.mean():.4g}. "
                "Give it a predict_function that transforms back."
            )
        return
    if predicted.min() < 0 or predicted.max() > 1:
        raise InputError(
            f"{label} predicts on another scale, from {predicted.min():.3g} to "
            f"{predicted.max():.3g}, not {target.response}. Give it a predict_function that "
            "returns that probability, or pass task='regression'."
        )
    is_labels = np.isin(predicted, (0, 1)).all()
    if is_labels and model.has_finer_probabilities(rows):
        raise InputError(
            f"{label} predicts on another scale: labels, not {target.response}. "
            "Let its predict_function use predict_proba."
        )
    n_positive, n_negative = y.sum(), len(y) - y.sum()
    if n_positive and n_negative:
        auc = METRICS["auc"].function(y, y_hat, np.ones(len(y)))  # type: ignore[misc]
        if auc < 0.5 - INVERTED_Z * np.sqrt((len(y) + 1) / (12 * n_positive * n_negative)):
            raise InputError(
                f"{label} predicts the other class: as {target.response} its AUC is {auc:.2f}. "
                "Change its predict_function, or name its class in positive_class=."
            )
