"""R's DALEX explainers as dalex Explainers that predict by calling back into R."""

import operator
from typing import Any

import dalex


class RExplainer(dalex.Explainer):
    """Skips dalex's constructor, which refuses a factor as y and predicts every row."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.label, self.data, self.y_hat = fields["label"], fields["data"], None
        self.y = None if fields["y"] is None else fields["y"].iloc[:, 0].set_axis(self.data.index)
        self.weights = None if fields["weights"] is None else fields["weights"].to_numpy()[:, 0]
        self.model = fields["model"]
        self.predict_function = None if self.model.classes_ else operator.call
