"""XGBoost's Booster and its scikit-learn estimators."""

import json
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter, class_codes
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring.forest import threshold_on_doubles
from rashomon_dalex.scoring.model import Formula, Unsupported


class LibraryAdapter(EstimatorAdapter):
    made_up_name = r"f\d+"

    @property
    def _is_native(self) -> bool:
        return not hasattr(self.original, "get_booster")

    @property
    def _booster(self) -> Any:
        return self.original if self._is_native else self.original.get_booster()

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return json.loads(self._booster.save_config())["learner"]

    @property
    def _objective(self) -> str:
        return self._settings["objective"]["name"]

    @property
    def _used_trees(self) -> Any:
        """After early stopping, an estimator predicts with its best round, a Booster with all."""
        if self._settings["gradient_booster"]["name"] == "gblinear":
            return None
        best = None if self._is_native else getattr(self._booster, "best_iteration", None)
        return self._booster if best is None else self._booster[: best + 1]

    @property
    def task(self) -> str | None:
        if self._objective in ("count:poisson", "reg:gamma", "reg:tweedie"):
            return "regression"
        may_fit_shares = self._is_native and self._objective.startswith("binary:")
        return None if may_fit_shares else super().task

    @property
    def classes(self) -> list[str] | None:
        if self._is_native and self._objective.startswith(("binary:", "multi:")):
            return class_codes(max(2, int(self._settings["learner_model_param"]["num_class"])))
        return super().classes

    @property
    def predicts_probabilities(self) -> bool:
        return not self._is_native or self._objective not in ("multi:softmax", "binary:hinge")

    @property
    def trains_on_class_codes(self) -> bool:
        return True

    def input_names(self) -> list[Hashable]:
        booster = self._booster
        return booster.feature_names or [f"f{j}" for j in range(booster.num_features())]

    def categorical_inputs(self) -> set[str]:
        kinds = zip(self.input_names(), self._booster.feature_types or (), strict=False)
        return {str(name) for name, kind in kinds if kind == "c"}

    def predict(self, frame: Any) -> Any:
        from xgboost import DMatrix

        if not self._is_native:
            return super().predict(frame)
        kinds = self.original.feature_types
        return self.original.predict(DMatrix(frame, feature_types=kinds, enable_categorical=True))

    def split_gains(self) -> Array | None:
        if (trees := self._used_trees) is None:
            return None
        gains = trees.get_score(importance_type="total_gain")
        return np.array([gains.get(name, 0.0) for name in self.input_names()])

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        if (trees := self._used_trees) is None:
            raise Unsupported("it is XGBoost's linear booster")
        known = zip(positions, self._categories(), strict=False)
        return read_trees(
            lambda treelite: treelite.frontend.from_xgboost_json(_without_levels(trees)),
            columns,
            positions,
            rounds_inputs=True,
            float32=True,
            categories={j: levels.to_pylist() for j, (_, levels) in known if levels is not None},
            missing_range=_rounding_to(getattr(self.original, "missing", None)),
            categories_go_missing=True,
        )

    def _categories(self) -> list[tuple[str, Any]]:
        """Each input's levels in training, which XGBoost records from version 3.1 on."""
        if not (self.categorical_inputs() and hasattr(self._booster, "get_categories")):
            return []
        categories = self._booster.get_categories(export_to_arrow=True)
        return [] if categories.empty() else categories.to_arrow()


def _without_levels(booster: Any) -> str:
    """The model as JSON, without the names of its levels, for which treelite would refuse it."""
    text = booster.save_raw("json").decode()
    if "c" not in (booster.feature_types or ()):
        return text
    return json.dumps(json.loads(text, object_hook=lambda d: {k: d[k] for k in d if k != "cats"}))


def _rounding_to(value: float | None) -> tuple[float, float] | None:
    """The least and the greatest double that are `value` in float32."""
    if value is None or np.isnan(value):
        return None
    rounded = np.array([np.float32(value)], dtype=np.float64)
    least, above = (threshold_on_doubles(rounded, strict=s, float32=True)[0] for s in (False, True))
    return least, np.nextafter(above, -np.inf)
