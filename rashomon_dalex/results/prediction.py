"""The members' predictions."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, ResultData
from rashomon_dalex.results.facts import PredictionFacts


class PredictionData(ResultData):
    """Keys: `row`, and any `class`.

    For classes, "estimates" also has `label`, the class that the members' mean predicts, and
    `ambiguous`: whether the predicted class depends on the member.
    """

    kind = "prediction"
    facts_type = PredictionFacts
    facts: PredictionFacts

    @property
    def result(self) -> pd.DataFrame:
        names = {"row": "_ids_", "class": "_class_", "estimate": "prediction", **RANGE_NAMES}
        return self.tables["estimates"].rename(columns=names)

    @property
    def ambiguity(self) -> float | None:
        """The share of rows whose predicted class depends on the member; None for regression."""
        return self.facts.ambiguity

    def summary_frame(self) -> pd.DataFrame:
        names = {"estimate": "prediction", **RANGE_NAMES}
        return self.tables["estimates"].rename(columns=names).set_index(self._keys("row", "class"))
