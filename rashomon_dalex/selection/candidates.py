"""Everything that users pass as `models`, as a list of one kind."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rashomon_dalex.data.columns import level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.scoring.function_model import FunctionModel
from rashomon_dalex.selection.explainers import Predict

OTHER_DISTRIBUTION = 0.5
"""A Kolmogorov-Smirnov distance that two samples of one target do not reach."""


def is_from(package: str, thing: Any) -> bool:
    """Tells an object's library without the seconds it takes to import that library."""
    return any(kind.__module__.split(".")[0] == package for kind in type(thing).__mro__)


@dataclass
class Candidate:
    label: str
    original: Any
    explainer: Any = None
    function: Callable[[Any, Any], Any] | None = None
    """The Explainer's predict function, unless it is dalex's default or our own."""

    @property
    def is_h2o(self) -> bool:
        return is_from("h2o", self.original) and self.function is None

    @property
    def classes(self) -> list[str] | None:
        classes = None if self.is_h2o else getattr(self.original, "classes_", None)
        return None if classes is None else [level_text(name) for name in classes]

    def input_names(self, available: list[Hashable]) -> list[Hashable]:
        """The columns that a model of another library than H2O takes."""
        if self.explainer is not None and self.explainer.data is not None:
            return list(self.explainer.data.columns)
        if self.function is not None:
            return available  # a predict function may rename or derive the model's own columns
        for attribute in ("feature_names_in_", "feature_names"):
            names = getattr(self.original, attribute, None)
            if names is not None and not is_from("lightgbm", self.original):
                return list(names)
        return available


def gather(models: Any) -> list[Candidate]:
    if is_from("h2o", models):
        from rashomon_dalex.h2o_backend.inputs import models_of

        models = models_of(models)
    if isinstance(models, Mapping):
        candidates = [_candidate(model, str(label)) for label, model in models.items()]
    else:
        listed = models if isinstance(models, list | tuple) else [models]
        candidates = [_candidate(model, None) for model in listed]
    if not candidates:
        raise InputError("models is empty.")
    repeats, taken = Counter(c.label for c in candidates), {c.label for c in candidates}
    for candidate in candidates:
        if repeats[candidate.label] > 1:
            numbered = (f"{candidate.label}_{k}" for k in range(1, 2 * len(candidates) + 1))
            candidate.label = next(label for label in numbered if label not in taken)
            taken.add(candidate.label)
    return candidates


def _candidate(model: Any, label: str | None) -> Candidate:
    if is_from("dalex", model):
        function = model.predict_function
        if isinstance(function, Predict):
            inner = function.scorer.models[0]
            function = (
                inner.function if isinstance(inner, FunctionModel) and inner.is_custom else None
            )
        elif getattr(function, "__module__", "").startswith("dalex."):
            function = None
        return Candidate(label or model.label, model.model, model, function)
    if is_from("h2o", model):
        from rashomon_dalex.h2o_backend.inputs import short_label, task_of

        task_of(model)
        return Candidate(label or short_label(model.model_id), model)
    if not hasattr(model, "predict") and not hasattr(model, "predict_proba"):
        raise InputError(
            f"{label or type(model).__name__} has no predict method. "
            "Wrap it in a dalex.Explainer with a predict_function."
        )
    return Candidate(label or _family(model), model)


def _family(model: Any) -> str:
    return type(getattr(model, "_final_estimator", model)).__name__.removesuffix("Wrapper")


def function_model(candidate: Candidate, dataset: Dataset, names: list[Hashable]) -> FunctionModel:
    original, target = candidate.original, dataset.target
    model = FunctionModel(
        original,
        dataset.columns,
        function=candidate.function or _default_function(candidate, target),
        names=names,
        family=getattr(original, "rashomon_family", None) or _family(original),
        n_outputs=target.n_outputs,
        is_custom=candidate.function is not None,
    )
    model.class_order = list(range(len(target.classes)))
    if candidate.function is None and candidate.classes and target.classes:
        model.class_order = _class_order(candidate.label, candidate.classes, target.classes)
    elif target.task == "binary" and (candidate.function or target.classes != ("0", "1")):
        # Nothing says which class the function predicts. Ranking checks it is the positive one.
        model.class_order = [int(k == target.positive) for k in range(2)]
    return model


def _default_function(candidate: Candidate, target: Target) -> Callable[[Any, Any], Any]:
    from dalex._explainer.yhat import get_predict_function_and_model_type

    original, is_multiclass = candidate.original, target.task == "multiclass"
    if not hasattr(original, "predict_proba") and target.classes and candidate.classes:
        raise InputError(f"{candidate.label} predicts labels only: it has no predict_proba.")
    if is_multiclass and hasattr(original, "predict_proba"):
        return _all_probabilities
    kind = f"{type(original).__module__}.{type(original).__name__}"
    return get_predict_function_and_model_type(original, kind)[0]


def check_explainer(candidate: Candidate, class_order: list[int], dataset: Dataset) -> None:
    """Refuse a ready-made Explainer that predicts another class or scale than the set shows."""
    target, explainer = dataset.target, candidate.explainer
    if target.task == "binary":
        function = explainer.predict_function
        if isinstance(function, Predict):
            own = function.scorer.models[0].class_order
            predicts_second = not own or bool(own[function.scorer.target.positive])
        else:
            predicts_second = True
        if bool(class_order[target.positive]) != predicts_second:
            other = target.classes[1 - target.positive]
            raise InputError(
                f"The Explainer {candidate.label} predicts the other class, {other!r}, not "
                f"{target.response}. Pass positive_class={other!r}, or the bare model."
            )
    elif not target.classes and explainer.y is not None:
        from scipy.stats import ks_2samp

        theirs, ours = np.asarray(explainer.y, dtype=float), dataset.rows.y
        test = ks_2samp(theirs, ours, nan_policy="omit", method="asymp")
        if test.statistic > OTHER_DISTRIBUTION and test.pvalue < 1e-6:
            raise InputError(
                f"The Explainer {candidate.label} is on another scale: its y has a median of "
                f"{np.nanmedian(theirs):.4g} where {target.name!r} has {np.median(ours):.4g}. "  # type: ignore[arg-type]
                "Give it that y, and a predict_function that transforms back."
            )


def _all_probabilities(model: Any, frame: Any) -> Any:
    return model.predict_proba(frame)


def _class_order(label: str, theirs: list[str], ours: tuple[str, ...]) -> list[int]:
    if sorted(theirs) == sorted(ours):
        return [theirs.index(name) for name in ours]
    # Either side may hold the classes as 0, 1, ..., as XGBoost and dalex require.
    codes = [str(code) for code in range(len(ours))]
    if len(theirs) == len(ours) and codes in (theirs, list(ours)):
        return list(range(len(ours)))
    raise InputError(f"{label} predicts the classes {listing(theirs)}, not {listing(ours)}.")
