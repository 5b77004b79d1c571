"""Everything that users pass as `models`, as a list of one kind."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.backends.estimators.adapter import (
    FunctionAdapter,
    columns_for,
)
from rashomon_dalex.backends.interface import Adapter, distinct_labels, libraries_of
from rashomon_dalex.backends.registry import backend_of
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.member_explainers import Predict

OTHER_DISTRIBUTION = 0.5
"""A Kolmogorov-Smirnov distance that two samples of one target do not reach."""


@dataclass(frozen=True)
class Candidate:
    label: str
    adapter: Adapter
    explainer: Any = None

    def inputs(self, available: list[Hashable], target: Hashable) -> list[Hashable]:
        """Its columns: by the model's own account, else its Explainer's, else all."""
        has_data = self.explainer is not None and self.explainer.data is not None
        explained = list(self.explainer.data.columns) if has_data else []
        # PyCaret lists its target among its inputs, and predicts an Explainer's rows without it.
        spare = [target] if has_data and target not in [*explained, *available] else []
        found = columns_for(self.label, self.adapter, [*available, *spare], explained or available)
        return [name for name in found if name not in spare]

    def categorical(self, inputs: list[Hashable]) -> list[Hashable]:
        """Those of its `inputs` that it treats as categories, whatever it calls them."""
        own, names = self.adapter.categorical_inputs(), self.adapter.input_names() or inputs
        return [column for name, column in zip(names, inputs, strict=False) if str(name) in own]


def gather(models: Any) -> tuple[list[Candidate], list[str]]:
    """The distinct models with distinct labels, and a note on any that were given twice."""
    found: dict[Hashable, Candidate] = {}
    notes = []
    for candidate in _candidates(models, None):
        first = found.setdefault(candidate.adapter.identity, candidate)
        if first is not candidate:
            notes.append(f"{first.label} was given again as {candidate.label}, and counts once.")
    if not found:
        raise InputError("models is empty.")
    labels = distinct_labels([candidate.label for candidate in found.values()])
    return [replace(c, label=label) for c, label in zip(found.values(), labels, strict=True)], notes


def _candidates(thing: Any, label: str | None) -> Iterator[Candidate]:
    if "dalex" in libraries_of(thing):
        yield Candidate(label or thing.label, _explainers_adapter(thing), thing)
        return
    backend = backend_of(thing)
    members = thing if isinstance(thing, Mapping | list | tuple) else backend.members_of(thing)
    if members is None:
        adapter = backend.adapt(thing)
        yield Candidate(label or adapter.label, adapter)
    elif isinstance(members, Mapping):
        for name, member in members.items():
            yield from _candidates(member, str(name))
    else:
        for member in members:
            yield from _candidates(member, None)


def _explainers_adapter(explainer: Any) -> Adapter:
    """dalex's own predict functions give way to the library's adapter, which knows more."""
    function = explainer.predict_function
    if isinstance(function, Predict):
        function = function.scorer.models[0].function
    elif getattr(function, "__module__", "").startswith("dalex."):
        function = None
    if function is None:
        return backend_of(explainer.model).adapt(explainer.model)
    return FunctionAdapter(explainer.model, function)


def check_explainer(candidate: Candidate, model: Model, dataset: Dataset) -> None:
    """Refuse a ready-made Explainer that predicts another class or scale than the set shows."""
    target, explainer = dataset.target, candidate.explainer
    if target.task == "binary" and not model.function_gives_all_classes:
        function = explainer.predict_function
        if isinstance(function, Predict):
            own = function.scorer.models[0].class_order
            predicts_second = not own or bool(own[function.scorer.target.positive])
        else:
            predicts_second = True
        if bool(model.class_order[target.positive]) != predicts_second:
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
