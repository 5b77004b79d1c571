"""SHAP values of single rows."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, ResultData
from rashomon_dalex.results.facts import ShapFacts


class ContributionsData(ResultData):
    """Keys: `row`, `variable`, `value` (the row's value, as text), and any `class`.

    "estimates" also has `sign_agreement`, the share of members on the side of the mean, and
    `sampling_error`, the standard error that sampling the variables' orders leaves in the mean (0
    where it is exact). The table "predictions" has each member's `baseline` and `prediction` for
    each row; the contributions add up to their difference.
    """

    kind = "contributions"
    facts_type = ShapFacts
    facts: ShapFacts

    @property
    def result(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        names = {
            "row": "_ids_",
            "variable": "variable_name",
            "value": "variable_value",
            "class": "_class_",
            "estimate": "contribution",
            **RANGE_NAMES,
        }
        return table.assign(variable=self._names(table["variable"])).rename(columns=names)

    def summary_frame(self) -> pd.DataFrame:
        names = {"estimate": "contribution", **RANGE_NAMES}
        table = self.tables["estimates"].rename(columns=names)
        if self.facts.algorithm == "exact":
            table = table.drop(columns="sampling_error", errors="ignore")
        return self._indexed(table, self._keys("row", "variable", "class"))
