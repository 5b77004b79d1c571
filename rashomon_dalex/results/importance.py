"""Variable importance."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, ResultData
from rashomon_dalex.results.facts import ImportanceFacts

FULL_MODEL, BASELINE = "_full_model_", "_baseline_"


class ImportanceData(ResultData):
    """Keys: `variable`, and `data` and `class` where they apply. Most important first.

    "estimates" also has `rank_low` and `rank_high`, the range of the members' ranks. Permutation
    importance has dalex's two extra rows, `_full_model_` and `_baseline_`. SHAP importance has the
    table "values": the members' mean SHAP value (`estimate`) for each `row` and `variable`, with
    the row's `x` or `level`.
    """

    kind = "importance"
    facts_type = ImportanceFacts
    facts: ImportanceFacts

    @property
    def result(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        names = {"estimate": "dropout_loss", "class": "_class_", **RANGE_NAMES}
        return table.assign(variable=self._names(table["variable"])).rename(columns=names)

    @property
    def unshuffled_losses(self) -> list[float]:
        """The members' mean `_full_model_`, for each source of rows."""
        table = self.tables["estimates"]
        return table.loc[table["variable"] == FULL_MODEL, "estimate"].tolist()

    def summary_frame(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        table = table[~table["variable"].isin([FULL_MODEL, BASELINE])]
        table = table.astype({"rank_low": int, "rank_high": int})
        names = {"estimate": "importance", **RANGE_NAMES}
        return self._indexed(table.rename(columns=names), self._keys("variable", "data", "class"))
