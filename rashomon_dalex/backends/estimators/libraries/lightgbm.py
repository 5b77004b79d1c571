"""LightGBM's Booster and its scikit-learn estimators."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter, class_codes
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Formula

NEAR_ZERO = float(np.float32(1e-35))
"""LightGBM takes smaller numbers for 0."""
MISSING_BITS, ZERO_IS_MISSING, NAN_IS_MISSING = 0b1100, 0b0100, 0b1000
"""Of a split's `decision_type`."""
DECISIONS = re.compile(r"(?<=^decision_type=).*", re.MULTILINE)


class LibraryAdapter(EstimatorAdapter):
    on_one_core: ClassVar[dict[str, Any]] = {"n_jobs": 1}
    made_up_name = r"Column_\d+"

    @classmethod
    def members_of(cls, thing: Any) -> None:
        if type(thing).__name__ == "CVBooster":
            raise InputError("A CVBooster holds one model for each fold. Pass its .boosters.")

    @property
    def _booster(self) -> Any:
        return getattr(self.original, "booster_", self.original)

    @cached_property
    def _header(self) -> dict[str, Any]:
        return self._booster.dump_model(num_iteration=1)

    @property
    def _objective(self) -> str:
        return self._header.get("objective", "custom").split()[0]

    @property
    def task(self) -> str | None:
        is_amount = self._objective in ("poisson", "gamma", "tweedie")
        return "regression" if is_amount else super().task

    @property
    def classes(self) -> list[str] | None:
        if self._booster is self.original and self._objective.startswith(("binary", "multiclass")):
            return class_codes(max(2, self._header["num_class"]))
        return super().classes

    @property
    def predicts_probabilities(self) -> bool:
        return True

    def input_names(self) -> list[Hashable]:
        return self._booster.feature_name()

    def categorical_inputs(self) -> set[str]:
        return {name for name, seen in self._header["feature_infos"].items() if seen["values"]}

    def split_gains(self) -> Array:
        return self._booster.feature_importance("gain")

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        booster = self._booster
        # It matches the frame's category columns, in order, with those that it was trained on.
        as_category = [j for j in positions if isinstance(columns[j].dtype, pd.CategoricalDtype)]
        rewritten = _with_nan_for_zero(booster)
        return read_trees(
            lambda treelite: treelite.frontend.from_lightgbm(rewritten or booster),
            columns,
            positions,
            categories=dict(zip(as_category, booster.pandas_categorical or (), strict=False)),
            missing_range=rewritten and (-NEAR_ZERO, NEAR_ZERO),
        )


def _with_nan_for_zero(booster: Any) -> Any:
    """For `zero_as_missing`, the same trees with NaN as missing: treelite keeps only such splits'
    directions. None for other models."""

    def rewritten(line: re.Match[str]) -> str:
        return " ".join(
            str(kind ^ ZERO_IS_MISSING ^ NAN_IS_MISSING)
            if kind & MISSING_BITS == ZERO_IS_MISSING
            else str(kind)
            for kind in map(int, line[0].split())
        )

    text = booster.model_to_string()
    if (changed := DECISIONS.sub(rewritten, text)) == text:
        return None
    return type(booster)(model_str=re.sub(r"\ntree_sizes=.*", "", changed))
