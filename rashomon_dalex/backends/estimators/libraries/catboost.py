"""CatBoost's models."""

from collections.abc import Hashable
from typing import Any

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.data.columns import level_text


class LibraryAdapter(EstimatorAdapter):
    made_up_name = r"\d+"

    @property
    def is_fitted(self) -> bool:
        return self.original.is_fitted()

    @property
    def _loss(self) -> str:
        return self.original.get_all_params().get("loss_function", "").partition(":")[0]

    @property
    def task(self) -> str | None:
        return "regression" if self._loss in ("Poisson", "Tweedie") else super().task

    @property
    def classes(self) -> list[str] | None:
        return [level_text(name) for name in self.original.classes_] or None

    @property
    def predicts_probabilities(self) -> bool:
        return True

    def input_names(self) -> list[Hashable]:
        return self.original.feature_names_

    def categorical_inputs(self) -> set[str]:
        return {self.original.feature_names_[j] for j in self.original.get_cat_feature_indices()}

    def predict(self, frame: Any) -> Any:
        if frame.shape[1] == len(names := self.input_names()):
            frame = frame.set_axis(names, axis=1)  # it checks even the names that it made up
        if self.classes or self._loss == "CrossEntropy":
            probabilities = self.original.predict(frame, prediction_type="Probability")
            return probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
        return self.original.predict(frame)

    def split_gains(self) -> Array:
        """CatBoost records no gains. This sums the squares that each split explains instead."""
        return self.original.get_feature_importance(type="PredictionValuesChange")
