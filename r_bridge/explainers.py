"""R's DALEX explainers as dalex Explainers that predict by calling back into R."""

from collections.abc import Callable
from typing import Any

import dalex
import numpy as np
import pandas as pd


class RModel:
    def __init__(self, predict: Callable[[pd.DataFrame], Any], family: str) -> None:
        self.predict = predict
        self.rashomon_family = family


class RClassifier(RModel):
    """A model whose columns R has named, so that classes are matched by name and not by place."""

    def __init__(self, predict: Callable[..., Any], family: str, classes: list[str]) -> None:
        super().__init__(predict, family)
        self.predict_proba = predict
        self.classes_ = classes


class RExplainer(dalex.Explainer):
    """Skips dalex's constructor, which refuses a factor as y and predicts every row."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.label, self.data, self.y_hat = fields["label"], fields["data"], None
        self.y = None if fields["y"] is None else fields["y"].iloc[:, 0].set_axis(self.data.index)
        self.weights = None if fields["weights"] is None else fields["weights"].to_numpy()[:, 0]
        self.model: RModel
        if fields["classes"] is None:
            self.model = RModel(fields["predict"], fields["family"])
            self.predict_function: Any = _one_column
        else:
            self.model = RClassifier(fields["predict"], fields["family"], fields["classes"])
            self.predict_function = None


def _one_column(model: RModel, frame: pd.DataFrame) -> Any:
    return np.ravel(model.predict(frame))
