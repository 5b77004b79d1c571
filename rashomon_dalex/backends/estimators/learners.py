"""What `rd.fit` trains: estimators, functions, and the candidates of a search."""

import contextlib
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.libraries import adapter_class, adapter_for
from rashomon_dalex.backends.interface import distinct_labels
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError

TASKS = {"classifier": "classification", "regressor": "regression"}


class FunctionLearner:
    """The user's function `(X, y) -> model`.

    A candidate of another library's search, such as R's, has two attributes: the dict
    `rashomon_parameters`, and `rashomon_count_seen(train, test)`, which takes two `(X, y)` pairs
    and says how many of the test rows that search saw.
    """

    is_thread_safe = False
    """It may draw from numpy's global generator, or call into R."""
    task: str | None = None
    trains_on_class_codes = False

    def __init__(self, function: Any) -> None:
        self._function = function
        self.count_seen = getattr(function, "rashomon_count_seen", None)

    def fit(self, x: pd.DataFrame, y: pd.Series, weights: Array | None, seed: int) -> Any:
        if (
            weights is not None
            and "sample_weight" not in inspect.signature(self._function).parameters
        ):
            raise InputError("with weights, a function must take sample_weight=")
        with _global_seed(seed):
            return self._function(x, y, **({} if weights is None else {"sample_weight": weights}))


class EstimatorLearner:
    """An estimator with scikit-learn's interface. Only clones of it are fitted."""

    is_thread_safe = True
    count_seen = None

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        self.trains_on_class_codes = adapter_for(estimator).trains_on_class_codes
        kind = (
            get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
        )
        self.task = TASKS.get(str(kind))

    def fit(self, x: pd.DataFrame, y: pd.Series, weights: Array | None, seed: int) -> Any:
        estimator = clone(self._estimator)
        parameters = estimator.get_params()
        for name, value in parameters.items():
            owner, _, own = name.rpartition("__")
            # The fits run side by side, so each gets one core.
            on_one_core = adapter_class(parameters.get(owner, estimator)).on_one_core
            if value is None and own in (defaults := {"random_state": seed, **on_one_core}):
                estimator.set_params(**{name: defaults[own]})
        options = {} if weights is None else {_weights_argument(estimator): weights}
        estimator.fit(x, y.astype(object) if y.dtype == "category" else y, **options)
        return estimator


Learner = FunctionLearner | EstimatorLearner


@dataclass(frozen=True)
class Learners:
    by_label: dict[str, Learner]
    searches: list[Any]
    """The fitted searches whose candidates are among them."""
    parameters: dict[str, dict[str, Any]]
    """By label, what tells a search's candidate from the others."""

    @classmethod
    def of(cls, given: Any) -> Learners:
        if isinstance(given, Mapping):
            named: list[tuple[str | None, Any]] = [(str(k), one) for k, one in given.items()]
        else:
            named = [(None, one) for one in (given if isinstance(given, list | tuple) else [given])]
        found = [entry for label, one in named for entry in _expanded(label, one)]
        if not found:
            raise InputError("learners is empty.")
        labels, learners, parameters = zip(*found, strict=True)
        distinct = distinct_labels(labels)
        return cls(
            dict(zip(distinct, learners, strict=True)),
            [one for _, one in named if _is_fitted_search(one)],
            {label: own for label, own in zip(distinct, parameters, strict=True) if own},
        )


def fitted(
    learner: Learner, x: pd.DataFrame, y: Array, weights: Array | None, target: Target, seed: int
) -> EstimatorAdapter:
    """`y` is encoded. The learner gets it as the user spelled it."""
    if learner.task not in (None, "classification" if target.classes else "regression"):
        raise InputError(f"it is for {learner.task}, and {target.name!r} is not; see task=")
    values = spelled(y, target, as_codes=learner.trains_on_class_codes)
    return adapter_for(learner.fit(x, values, weights, seed))


def spelled(y: Array, target: Target, *, as_codes: bool = False) -> pd.Series:
    values: Any = y
    if target.classes:
        codes = y.astype(np.int64)
        values = codes if as_codes else _class_values(target).take(codes)
    return pd.Series(values, name=target.name)


def _class_values(target: Target) -> Any:
    if set(target.classes) == {"False", "True"}:
        return np.array(target.classes) == "True"
    if all(name.lstrip("-").isdigit() and name == str(int(name)) for name in target.classes):
        return np.array(list(map(int, target.classes)))
    return pd.Categorical(target.classes, target.classes)


def _is_fitted_search(thing: Any) -> bool:
    return hasattr(thing, "cv_results_") and hasattr(thing, "estimator")


def _expanded(label: str | None, thing: Any) -> Iterator[tuple[str, Learner, dict[str, Any]]]:
    if _is_fitted_search(thing):
        name = label or adapter_for(thing.estimator).label
        for number, parameters in enumerate(_candidates(thing), 1):
            estimator = clone(thing.estimator).set_params(**clone(parameters, safe=False))
            yield f"{name}_{number}", EstimatorLearner(estimator), parameters
    elif inspect.isclass(thing):
        raise InputError(f"{thing.__name__} is a class. Pass an estimator: {thing.__name__}().")
    elif hasattr(thing, "fit") and hasattr(thing, "get_params"):
        yield label or adapter_for(thing).label, EstimatorLearner(thing), {}
    elif callable(thing):
        name = getattr(thing, "__name__", "function").replace("<lambda>", "function")
        yield label or name, FunctionLearner(thing), getattr(thing, "rashomon_parameters", {})
    else:
        raise InputError(
            f"{label or type(thing).__name__} cannot be trained: a learner is an estimator with "
            "scikit-learn's interface, a function (X, y) -> model, or a fitted search. "
            "Models that are fitted already go to RashomonSet."
        )


def _candidates(search: Any) -> list[dict[str, Any]]:
    """A halving search lists a candidate once a round. Each gets the last round's resource."""
    results = getattr(search, "all_cv_results_", search.cv_results_)  # from scikit-learn 1.10 on
    listed, resource = results["params"], getattr(search, "resource", None)
    distinct: dict[str, dict[str, Any]] = {}
    for parameters in listed:
        full = parameters | ({resource: listed[-1][resource]} if resource in parameters else {})
        distinct.setdefault(repr(sorted(full.items())), full)
    return list(distinct.values())


def _weights_argument(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weights_argument(last)}"
    return "sample_weight"


@contextlib.contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
