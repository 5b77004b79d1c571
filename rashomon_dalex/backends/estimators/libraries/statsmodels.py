"""statsmodels' fitted results."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter, class_codes
from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError

CONSTANTS = ("const", "Intercept")
AMOUNTS = {"CountModel", "Poisson", "NegativeBinomial", "Gamma", "InverseGaussian", "Tweedie"}
VARIABLE = r"""Q\(\s*["'](.+?)["']\s*\)|`(.+?)`|(?<![\w.])([^\W\d]\w*)\b(?!\s*(?:\(|=[^=]))"""
"""Quoted, in backticks, or a name that is no attribute, function or keyword."""
TEXT = r"""["'][^"']*["']"""


class LibraryAdapter(EstimatorAdapter):
    made_up_name = r"x\d+"

    @property
    def is_fitted(self) -> bool:
        return hasattr(self.original, "model")

    @property
    def _model(self) -> Any:
        return self.original.model

    @property
    def _kinds(self) -> set[str]:
        """The classes of the model and of its family."""
        parts = self._model, getattr(self._model, "family", None)
        return {kind.__name__ for part in parts for kind in type(part).__mro__}

    @property
    def _terms(self) -> str | None:
        formula = getattr(self._model, "formula", None)
        return None if formula is None else str(formula).split("~", 1)[-1]

    @property
    def family(self) -> str:
        return super().family.removesuffix("Wrapper")

    @property
    def task(self) -> str | None:
        if self._kinds & AMOUNTS:
            return "regression"
        return "classification" if self._kinds & {"MultinomialModel", "OrderedModel"} else None

    @property
    def classes(self) -> list[str] | None:
        model = self._model
        if "OrderedModel" in self._kinds:
            return [level_text(label) for label in model.labels]
        if "MultinomialModel" in self._kinds:
            return [_class_name(name) for _, name in sorted(model._ynames_map.items())]
        if not self._kinds & {"BinaryModel", "Binomial"}:
            return None
        names = model.endog_names
        if isinstance(names, list) and all(name.endswith("]") for name in names):
            return [_class_name(name) for name in names[::-1]]  # it predicts the first level
        return class_codes(2)

    @property
    def predicts_probabilities(self) -> bool:
        return True

    def input_names(self) -> list[Hashable] | None:
        if (names := self._predictors) is None:
            return None
        return list(dict.fromkeys([*names, *(name for name, _ in self._offsets.values())]))

    def takes_width(self, n_columns: int) -> bool:
        """With or without a column for the constant."""
        return super().takes_width(n_columns) or n_columns == len(self._exog_names)

    def categorical_inputs(self) -> set[str]:
        found = re.findall(rf"\bC\(\s*(?:{VARIABLE})\s*[,)]", self._terms or "")
        return set(map("".join, found))

    def unexplained_inputs(self) -> dict[str, str]:
        return {
            str(name): f"it is an {role}, which keeps each row's own value"
            for role, (name, _) in self._offsets.items()
            if name not in (self._predictors or ())
        }

    def check(self, label: str, *, has_classes: bool) -> None:
        if has_classes and self._offsets and self._kinds & AMOUNTS:
            raise InputError(
                f"{label} predicts expected counts, not probabilities. Pass task='regression'."
            )

    def predict(self, frame: Any) -> Any:
        offsets = {}
        for role, (name, is_logged) in self._offsets.items():
            values = frame[name].to_numpy(np.float64, na_value=np.nan)
            offsets[role] = np.log(values) if is_logged else values
        if self._terms is not None:
            return self.original.predict(frame, **offsets)
        exog = frame.to_numpy(np.float64, na_value=np.nan)
        for j, name in enumerate(self._exog_names):
            if name in CONSTANTS and exog.shape[1] < len(self._exog_names):
                exog = np.insert(exog, j, 1.0, axis=1)
        return self.original.predict(exog)

    @property
    def _exog_names(self) -> list[Hashable]:
        """Without the names of further parameters, such as a dispersion or thresholds."""
        model = self._model
        if isinstance(given := model.data.orig_exog, pd.DataFrame):
            return list(given.columns)
        return list(model.exog_names or ())[: None if model.exog is None else model.exog.shape[1]]

    @cached_property
    def _predictors(self) -> list[Hashable] | None:
        if self._terms is None:
            return [name for name in self._exog_names if name not in CONSTANTS] or None
        frame = getattr(self._model.data, "frame", None)
        if frame is None or re.search(r"(?<![\w)])\.(?!\w)", self._terms):  # "." is every column
            return None
        named = set(map("".join, re.findall(f"{VARIABLE}|{TEXT}", self._terms)))
        return [name for name in frame if name in named]

    @cached_property
    def _offsets(self) -> dict[str, tuple[Hashable, bool]]:
        """For "offset" and "exposure": the column behind it, and whether to take its logarithm."""
        found = {}
        for role in ("offset", "exposure"):
            values = getattr(self._model, role, None)
            if values is not None and np.any(values):
                found[role] = self._column_behind(role, np.asarray(values, dtype=np.float64))
        return found

    def _column_behind(self, role: str, values: Array) -> tuple[Hashable, bool]:
        """A model keeps the values alone, and those of an exposure as logarithms."""
        data = self._model.data
        frame = pd.DataFrame(getattr(data, "frame", None)).select_dtypes("number")
        if len(frame) > values.size and frame.index.is_unique:  # incomplete rows were dropped
            frame = frame.reindex(data.row_labels)
        for name in frame if len(frame) == values.size else ():
            column = frame[name].to_numpy(np.float64, na_value=np.nan)
            if role == "offset" and np.allclose(column, values, rtol=1e-6, atol=0):
                return name, False
            if (column > 0).all() and np.allclose(np.log(column), values, rtol=1e-6, atol=1e-9):
                return name, role == "offset"
        raise self._no_column_for(role)

    def _no_column_for(self, role: str) -> InputError:
        return InputError(
            f"{self.family} was fitted with an {role}, and does not say which column holds it. "
            f"Fit it by formula on a frame with the {role} as a column, or wrap it in a "
            f"dalex.Explainer with predict_function=lambda m, d: m.predict(..., {role}=d[...])."
        )


def _class_name(name: Any) -> str:
    """From "y[mild]", as a formula names a level, or from "1.0"."""
    text = re.sub(r"^[^\[]+\[(.*)\]$", r"\1", str(name))
    return re.sub(r"^(-?\d+)\.0$", r"\1", text)
