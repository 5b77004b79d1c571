"""scikit-learn's estimators, Pipelines and searches."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.libraries import KNOWN, adapter_for
from rashomon_dalex.backends.estimators.pipelines.feature_map import FeatureMap
from rashomon_dalex.backends.estimators.pipelines.forests import read_forest
from rashomon_dalex.backends.estimators.pipelines.networks import NETWORKS, read_network
from rashomon_dalex.backends.estimators.pipelines.steps import (
    Features,
    features_after,
    flattened,
    own_name,
)
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.backends.interface import libraries_of
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Formula, Unsupported

TREES = ("DecisionTree", "ExtraTree", "RandomForest", "GradientBoosting", "HistGradientBoosting")


class LibraryAdapter(EstimatorAdapter):
    @classmethod
    def members_of(cls, thing: Any) -> None:
        if any(kind.__name__ == "BaseSearchCV" for kind in type(thing).__mro__):
            winner = ", or pass search.best_estimator_ for the winner alone"
            raise InputError(
                f"A {type(thing).__name__} does not keep its candidates as fitted models. "
                "Use rd.fit(search, data, y) to train and compare them all"
                f"{winner if hasattr(thing, 'best_estimator_') else ''}."
            )

    @property
    def _steps(self) -> list[Any]:
        """A model that is no Pipeline is its own only step."""
        return flattened(self.original) or [self.original]

    @property
    def _first_step(self) -> Any:
        """The part that receives the user's frame."""
        if own_name(self.original) == "TransformedTargetRegressor":
            return getattr(self.original, "regressor_", self.original)
        return self._steps[0]

    @property
    def family(self) -> str:
        last = getattr(self.original, "_final_estimator", None)
        return type(self.original).__name__ if last is None else adapter_for(last).family

    @property
    def classes(self) -> list[str] | None:
        last = self._steps[-1]
        return super().classes if last is self.original else adapter_for(last).classes

    @property
    def trains_on_class_codes(self) -> bool:
        last = getattr(self.original, "_final_estimator", None)
        return last is not None and adapter_for(last).trains_on_class_codes

    def input_names(self) -> list[Hashable] | None:
        first = self._first_step
        return super().input_names() if first is self.original else adapter_for(first).input_names()

    @property
    def may_lack_names(self) -> bool:
        first = self._first_step
        return first is not self.original and adapter_for(first).may_lack_names

    def categorical_inputs(self) -> set[str]:
        if len(self._steps) == 1 and self._steps[0] is not self.original:
            return adapter_for(self._steps[0]).categorical_inputs()
        names = self.input_names()
        return {str(names[f.source]) for f in self._features() if names and f.is_coded}

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        *steps, last = self._steps
        name = own_name(last)
        if name in NETWORKS:
            return read_network(last, FeatureMap.measure(steps, last, columns, positions))
        if isinstance(adapter_for(last), LibraryAdapter) and not name.startswith(TREES):
            raise Unsupported(f"the engine does not read {type(last).__name__}")
        if steps:
            received = FeatureMap.measure(steps, last, columns, positions)
            return read_forest(adapter_for(last), received)
        if last is not self.original:
            return adapter_for(last).read(columns, positions)
        return read_trees(
            lambda treelite: treelite.sklearn.import_model(_as_ensemble(last)),
            columns,
            positions,
            rounds_inputs=not name.startswith("Hist"),
            takes_category_codes=False,
        )

    def split_gains(self) -> Array | None:
        *steps, last = self._steps
        if last is self.original:
            is_binned = own_name(last).startswith("HistGradientBoosting")
            return _histogram_gains(last) if is_binned else super().split_gains()
        gains = adapter_for(last).split_gains()
        if gains is None or not steps:
            return gains
        sources = [feature.source for feature in self._features()]
        if len(sources) != len(gains):
            return None
        return np.bincount(sources, gains, minlength=steps[0].n_features_in_)

    def _features(self) -> Features:
        """What the last step receives. Empty if that cannot be traced to single inputs."""
        steps = self._steps[:-1]
        if not steps or not all(hasattr(step, "n_features_in_") for step in steps):
            return []
        try:
            return features_after(steps, steps[0].n_features_in_)
        except Unsupported:
            return []


def is_fitted(model: Any) -> bool:
    """For any library's estimators with scikit-learn's interface."""
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    last = (flattened(model) or [model])[-1]
    try:
        # A user's own class need not mark itself as fitted.
        if libraries_of(last)[0] in KNOWN and "sklearn" in libraries_of(last):
            check_is_fitted(last)
    except NotFittedError:
        return False
    return True


def _as_ensemble(model: Any) -> Any:
    """treelite reads a single tree only as a forest of one."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    if not hasattr(model, "tree_"):
        return model
    forest = (RandomForestClassifier if hasattr(model, "classes_") else RandomForestRegressor)(1)
    forest.estimators_, forest.n_classes_ = [model], getattr(model, "n_classes_", None)
    forest.n_features_in_, forest.n_outputs_ = model.n_features_in_, model.n_outputs_
    return forest


def _histogram_gains(model: Any) -> Array:
    nodes = np.concatenate([tree.nodes for trees in model._predictors for tree in trees])
    splits = nodes[nodes["is_leaf"] == 0]
    inputs = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:  # its trees count the categorical inputs first
        inputs = np.argsort(~model.is_categorical_, kind="stable")
    return np.bincount(inputs[splits["feature_idx"]], splits["gain"], minlength=len(inputs))
