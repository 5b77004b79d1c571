"""Which input each feature of a Pipeline comes from, and by what arithmetic.

Only scikit-learn's own classes are followed. No number of probe rows could show that another
step, or a subclass, treats each column by itself for every value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Unsupported

SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")
Operation = tuple[np.ufunc, float]


@dataclass(frozen=True)
class Feature:
    source: int
    """The position of the Pipeline's input from which it comes."""
    operations: tuple[Operation, ...] = ()
    """What is done to a number that is present, in the steps' order so that it rounds alike."""
    bent_by: str | None = None
    """The first step that does more to a number than shift and scale it."""
    is_coded: bool = False
    """An encoder takes the input's values as categories."""
    is_sparse: bool = False
    """It is held in a sparse matrix."""

    def then(self, operations: Sequence[Operation]) -> Feature:
        return replace(self, operations=(*self.operations, *operations))

    def bent(self, step: Any) -> Feature:
        return replace(self, bent_by=self.bent_by or type(step).__name__)

    def of(self, numbers: Array) -> Array:
        for operation, operand in self.operations:
            numbers = operation(numbers, operand)
        return numbers

    @property
    def slope(self) -> float:
        factors = tuple(o for o in self.operations if o[0] in (np.multiply, np.divide))
        return float(Feature(self.source, factors).of(np.ones(1))[0])


Features = list[Feature]


def own_name(step: Any) -> str:
    """The name of its class if that is scikit-learn's own and unaltered, else ""."""
    is_altered = {"transform", "predict", "predict_proba"} & set(getattr(step, "__dict__", ()))
    is_own = type(step).__module__.startswith("sklearn.") and not is_altered
    return type(step).__name__ if is_own else ""


def flattened(model: Any) -> list[Any]:
    """The steps that do something, from within any nested Pipelines and fitted searches."""
    if own_name(model) == "Pipeline":
        return [inner for _, step in model.steps for inner in flattened(step)]
    if own_name(model) in SEARCHES and hasattr(model, "best_estimator_"):
        return flattened(model.best_estimator_)
    return [] if model is None or isinstance(model, str) else [model]


def features_after(steps: Sequence[Any], n_inputs: int) -> Features:
    """Raises `Unsupported` unless each feature is sure to depend on one input alone."""
    return _through(steps, [Feature(source) for source in range(n_inputs)])


def _through(steps: Sequence[Any], features: Features) -> Features:
    for step in steps:
        if own_name(step) not in RULES:
            raise Unsupported(
                f"its step {type(step).__name__} is not known to treat each column by itself"
            )
        if getattr(step, "n_features_in_", len(features)) != len(features):
            raise Unsupported(f"its step {own_name(step)} was fitted on other columns")
        features = RULES[own_name(step)](step, features)
    return features


def _side_by_side(step: Any, features: Features) -> Features:
    if step.transformer_weights:
        raise Unsupported(f"its step {own_name(step)} has transformer_weights")
    if own_name(step) == "FeatureUnion":
        parts = [(part, features) for _, part in step.transformer_list]
    else:
        taken = step._transformer_to_input_indices
        parts = [(part, [features[k] for k in taken[name]]) for name, part, _ in step.transformers_]
    joined = [
        feature
        for part, inputs in parts
        if inputs and part != "drop"
        for feature in _through(flattened(part), inputs)
    ]
    return _held(joined, getattr(step, "sparse_output_", any(f.is_sparse for f in joined)))


def _held(features: Features, is_sparse: bool) -> Features:
    return [replace(feature, is_sparse=is_sparse) for feature in features]


def _scaled(step: Any, features: Features) -> Features:
    operations: list[tuple[np.ufunc, Any]]
    match own_name(step):
        case "StandardScaler":
            centre = step.mean_ if step.with_mean else None
            operations = [(np.subtract, centre), (np.divide, step.scale_)]
        case "RobustScaler":
            operations = [(np.subtract, step.center_), (np.divide, step.scale_)]
        case "MinMaxScaler":
            operations = [(np.multiply, step.scale_), (np.add, step.min_)]
        case _:
            operations = [(np.divide, step.scale_)]
    if getattr(step, "clip", False):
        return _bent(step, features)
    if features[0].is_sparse and step.scale_ is not None:  # which rounds unlike a division
        operations = [(np.multiply, 1 / step.scale_)]
    return [
        feature.then([(operation, float(by[k])) for operation, by in operations if by is not None])
        for k, feature in enumerate(features)
    ]


def _imputed(step: Any, features: Features) -> Features:
    is_kept = pd.notna(step.statistics_) | step.keep_empty_features
    kept = [features[k] for k in np.flatnonzero(is_kept)]
    flags = _flagged(step.indicator_, features) if step.add_indicator else []
    return kept + flags if pd.isna(step.missing_values) else _bent(step, kept + flags)


def _flagged(step: Any, features: Features) -> Features:
    flags = [replace(features[k], operations=((np.multiply, 0.0),)) for k in step.features_]
    return flags if pd.isna(step.missing_values) else _bent(step, flags)


def _coded(step: Any, features: Features) -> Features:
    coded = [replace(f, is_coded=f.is_coded or not (f.operations or f.bent_by)) for f in features]
    if own_name(step) == "OneHotEncoder":
        return _held(_bent(step, coded, step._n_features_outs), step.sparse_output)
    return _spread_evenly(step, coded)


def _binned(step: Any, features: Features) -> Features:
    return _bent(step, features, 1 if step.encode == "ordinal" else step.n_bins_)


def _spread_evenly(step: Any, features: Features) -> Features:
    return _bent(step, features, len(step.get_feature_names_out()) // len(features))


def _bent(step: Any, features: Features, widths: Any = 1) -> Features:
    return [features[k].bent(step) for k in np.repeat(np.arange(len(features)), widths)]


def _by_function(step: Any, features: Features) -> Features:
    if step.func is None:
        return features
    if isinstance(step.func, np.ufunc) and step.func.signature is None and not step.kw_args:
        return _bent(step, features)
    raise Unsupported("its step FunctionTransformer is not known to treat each column by itself")


def _selected(step: Any, features: Features) -> Features:
    return [features[k] for k in step.get_support(indices=True)]


RULES: dict[str, Callable[[Any, Features], Features]] = {
    **dict.fromkeys(["ColumnTransformer", "FeatureUnion"], _side_by_side),
    **dict.fromkeys(["StandardScaler", "RobustScaler", "MinMaxScaler", "MaxAbsScaler"], _scaled),
    **dict.fromkeys(["OneHotEncoder", "OrdinalEncoder", "TargetEncoder"], _coded),
    **dict.fromkeys(["PowerTransformer", "QuantileTransformer", "Binarizer"], _bent),
    **dict.fromkeys(
        ["VarianceThreshold", "SelectKBest", "SelectPercentile", "SelectFromModel", "RFE", "RFECV"],
        _selected,
    ),
    "SimpleImputer": _imputed,
    "MissingIndicator": _flagged,
    "KBinsDiscretizer": _binned,
    "SplineTransformer": _spread_evenly,
    "FunctionTransformer": _by_function,
}
