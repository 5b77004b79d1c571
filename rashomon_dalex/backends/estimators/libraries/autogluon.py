"""AutoGluon's TabularPredictor, which is a collection of models."""

from collections.abc import Hashable, Mapping
from copy import copy
from typing import Any

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError


class LibraryAdapter(EstimatorAdapter):
    """Adapts a copy of the predictor that predicts with one of its models."""

    @classmethod
    def members_of(cls, thing: Any) -> Mapping[str, Any] | None:
        if hasattr(thing, "rashomon_model"):
            return None
        if not (hasattr(thing, "model_names") and thing.is_fit):
            raise InputError("Of AutoGluon's objects, pass a fitted TabularPredictor.")
        if thing.problem_type == "quantile":
            raise InputError(
                "This TabularPredictor gives several quantiles. Wrap it in a dalex.Explainer "
                "whose predict_function returns one."
            )
        return {name: _with_one_model(thing, name) for name in thing.model_names(can_infer=True)}

    @property
    def _name(self) -> str:
        return getattr(self.original, "rashomon_model", None) or self.original.model_best

    @property
    def identity(self) -> Hashable:
        return self.original.path, self._name

    @property
    def label(self) -> str:
        return self._name

    @property
    def family(self) -> str:
        kind = self.original._trainer.get_model_attribute(self._name, "type_inner")
        if self._name.startswith("WeightedEnsemble"):
            return "WeightedEnsemble"
        return kind.__name__.removesuffix("Model")

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    @property
    def classes(self) -> list[str] | None:
        labels = self.original.class_labels
        return None if labels is None else [level_text(label) for label in labels]

    def input_names(self) -> list[Hashable]:
        return self.original.features()

    def target_name(self) -> str:
        return self.original.label

    def predict(self, frame: Any) -> Any:
        if not self.classes:
            return self.original.predict(frame, model=self._name)
        return self.original.predict_proba(frame, model=self._name)[self.original.class_labels]


def _with_one_model(predictor: Any, name: str) -> Any:
    """A copy with that model and its bases in memory, so that its pickle needs no folder."""
    member = copy(predictor)
    member._learner = copy(predictor._learner)
    member._trainer = member._learner.trainer = trainer = copy(predictor._trainer)
    needed = trainer.get_minimum_model_set(name)
    trainer.models = {n: model for n, model in trainer.models.items() if n in needed}
    try:
        trainer.persist([name], with_ancestors=True, max_memory=None)
    except FileNotFoundError as error:
        raise InputError(
            f"AutoGluon reads {name} from {predictor.path}, where it is gone. "
            "Open the predictor from its present folder with TabularPredictor.load."
        ) from error
    member.rashomon_model = trainer.model_best = name
    return member
