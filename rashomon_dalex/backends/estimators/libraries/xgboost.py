"""XGBoost's Booster and its scikit-learn estimators."""

from collections.abc import Hashable
from typing import Any

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring.model import Formula


class LibraryAdapter(EstimatorAdapter):
    @property
    def _is_native(self) -> bool:
        return not hasattr(self.original, "get_booster")

    @property
    def trains_on_class_codes(self) -> bool:
        return True

    def input_names(self) -> list[Hashable] | None:
        return self.original.feature_names if self._is_native else super().input_names()

    def predict(self, frame: Any) -> Any:
        from xgboost import DMatrix

        return self.original.predict(DMatrix(frame)) if self._is_native else super().predict(frame)

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        booster = self.original
        if not self._is_native:
            booster = booster.get_booster()
            stopped_at = getattr(booster, "best_iteration", None)
            booster = booster if stopped_at is None else booster[: stopped_at + 1]
        return read_trees(
            lambda treelite: treelite.frontend.from_xgboost(booster),
            columns,
            positions,
            rounds_inputs=True,
            float32=True,
        )
