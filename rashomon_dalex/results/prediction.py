"""The members' predictions."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, Result


class RashomonPrediction(Result):
    """Keys: `row`, and any `class`.

    For classes, "estimates" also has `label`, the class that the members' mean predicts, and
    `ambiguous`: whether the predicted class depends on the member.
    """

    kind = "prediction"

    @property
    def result(self) -> pd.DataFrame:
        names = {"row": "_ids_", "class": "_class_", "estimate": "prediction", **RANGE_NAMES}
        return self.tables["estimates"].rename(columns=names)

    @property
    def ambiguity(self) -> float | None:
        """The share of rows whose predicted class depends on the member; None for regression."""
        return self.info["ambiguity"]

    @property
    def title(self) -> str:
        return f"Predictions: {self.info['response']}"

    def _summary(self) -> pd.DataFrame:
        names = {"estimate": "prediction", **RANGE_NAMES}
        return self.tables["estimates"].rename(columns=names).set_index(self._parts("row", "class"))

    def _header(self) -> list[str]:
        if self.ambiguity is None:
            return super()._header()
        return [
            *super()._header(),
            f"The predicted class depends on the member in {self.ambiguity:.1%} of the rows.",
        ]
