"""R's models and learners, which predict and train by calling back into R."""

import tempfile
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from r_bridge.callbacks import ask_r
from rashomon_dalex.errors import RashomonWarning


class RModel:
    """With `classes`, R has named its columns, so that they are matched by name, not by place."""

    def __init__(self, family: str, inputs: list[str], classes: list[str] | None) -> None:
        self.rashomon_family, self.feature_names_in_, self.classes_ = family, inputs, classes
        self._record: dict[str, Any] | None = None
        if classes:
            self.predict_proba = self.predict

    @classmethod
    def lent(cls, fields: dict[str, Any]) -> RModel:
        model = cls(fields["family"], fields["inputs"], fields["classes"])
        model._in_r = fields
        return model

    @cached_property
    def _in_r(self) -> dict[str, Any]:
        """The R functions `predict` and `write`. R reads a stored model when it is first needed."""
        assert self._record is not None
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.rds")
            file.write_bytes(self._record["rds"])
            opened = ask_r("read_model", str(file), self._record["versions"])
        for doubt in opened["doubts"]:
            warnings.warn(doubt, RashomonWarning, stacklevel=2)
        return opened

    def predict(self, frame: pd.DataFrame) -> Any:
        return self._in_r["predict"](frame)

    def __call__(self, frame: pd.DataFrame) -> Any:
        return np.ravel(self.predict(frame))

    def __reduce__(self) -> tuple[Any, ...]:
        return stored_model, (self._record or self._written(),)

    def _written(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.rds")
            return {
                "versions": self._in_r["write"](str(file)),
                "rds": file.read_bytes(),
                "family": self.rashomon_family,
                "inputs": self.feature_names_in_,
                "classes": self.classes_,
            }


def stored_model(record: dict[str, Any]) -> RModel:
    """Saved sets name this function and hold its plain record, so neither may change."""
    model = RModel(record["family"], record["inputs"], record["classes"])
    model._record = record
    return model


class RLearner:
    """A function learner for `rd.fit`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__name__, self._fit = fields["label"], fields["fit"]
        self.rashomon_parameters = fields["parameters"] or {}
        self.rashomon_count_seen = fields["count_seen"]

    def __call__(self, x: pd.DataFrame, y: pd.Series, sample_weight: Any = None) -> RModel:
        # rd.fit seeds numpy's generator for each fit.
        return self._fit(x, y, sample_weight, int(np.random.randint(2**31 - 1)))
