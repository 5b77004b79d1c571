"""scikit-learn's linear models and MLPs, with the steps before them folded into the first layer."""

from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.pipelines.feature_map import FeatureMap
from rashomon_dalex.backends.estimators.pipelines.steps import own_name
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.network import Network, Terms
from rashomon_dalex.scoring.query import MISSING

Layer = tuple[Array, Array]
"""Weights (inputs x units) and biases."""

LINEAR = (
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV"),
    *("Lars", "LassoLars", "BayesianRidge", "HuberRegressor", "QuantileRegressor", "SGDRegressor"),
)
LOGISTIC = ("LogisticRegression", "LogisticRegressionCV")
GENERALISED = ("PoissonRegressor", "GammaRegressor", "TweedieRegressor")
PERCEPTRONS = ("MLPRegressor", "MLPClassifier")
NETWORKS = (*LINEAR, *LOGISTIC, *GENERALISED, *PERCEPTRONS)
OUTPUTS: dict[str, links.Link] = {
    "identity": links.identity,
    "logistic": links.logistic,
    "softmax": links.softmax,
    "exp": np.exp,
}


def read_network(model: Any, received: FeatureMap) -> Network:
    if own_name(model) not in PERCEPTRONS:
        terms = _terms(np.atleast_2d(model.coef_).T, model.intercept_, received)
        return Network(terms=terms, link=_link(model))
    first, *others = _layers(model)
    return Network(
        terms=_terms(*first, received),
        layers=others,
        is_rectified=model.activation == "relu",
        link=OUTPUTS[model.out_activation_],
    )


def _link(model: Any) -> links.Link:
    if own_name(model) in LOGISTIC:
        return links.logistic if len(model.classes_) == 2 else links.softmax
    if own_name(model) == "TweedieRegressor":
        is_log = model.link == "log" or (model.link == "auto" and model.power > 0)
        return np.exp if is_log else links.identity
    return np.exp if own_name(model) in GENERALISED else links.identity


def _layers(model: Any) -> list[Layer]:
    """Layers with a rectifier or tanh between them, whatever the model's own activation."""
    layers = [
        (weights.astype(np.float64), biases.astype(np.float64))
        for weights, biases in zip(model.coefs_, model.intercepts_, strict=True)
    ]
    if model.activation == "identity":
        weights, biases = layers[0]
        for later, added in layers[1:]:
            weights, biases = weights @ later, biases @ later + added
        return [(weights, biases)]
    if model.activation == "logistic":  # which is (1 + tanh(x / 2)) / 2
        for k in range(len(layers) - 1):
            (weights, biases), (later, added) = layers[k : k + 2]
            layers[k : k + 2] = (weights / 2, biases / 2), (later / 2, added + later.sum(0) / 2)
    return layers


def _terms(weights: Array, biases: Any, received: FeatureMap) -> Terms:
    if weights.dtype == object:
        raise Unsupported("its coefficients are stored as a sparse matrix")
    weights = weights.astype(np.float64)
    shape = len(received.columns), weights.shape[1]
    bias = np.zeros(shape[1]) + biases
    terms = Terms(bias, np.zeros(shape), np.zeros(shape[0]), np.zeros(shape), {})
    for feature, j, values, to_units in zip(
        received.features, received.positions, received.by_slot, weights, strict=True
    ):
        # A feature that stays missing makes the model's own predict refuse the row.
        by_slot = np.nan_to_num(values.to_numpy(np.float64, na_value=np.nan))
        if received.columns[j].is_categorical:
            terms.by_slot[j] = terms.by_slot.get(j, 0) + np.outer(by_slot, to_units)
        else:
            at_zero = feature.of(np.zeros(1))
            terms.bias += at_zero * to_units
            terms.slopes[j] += feature.slope * to_units
            terms.if_missing[j] += (by_slot[MISSING] - at_zero) * to_units
    return terms
