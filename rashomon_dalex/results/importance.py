"""Variable importance."""

import pandas as pd

from rashomon_dalex.results.base import RANGE_NAMES, Result
from rashomon_dalex.results.curves import value_text

FULL_MODEL, BASELINE = "_full_model_", "_baseline_"


class RashomonImportance(Result):
    """Keys: `variable`, and `data` and `class` where they apply. Most important first.

    "estimates" also has `rank_low` and `rank_high`, the range of the members' ranks. Permutation
    importance has dalex's two extra rows, `_full_model_` and `_baseline_`. SHAP importance has the
    table "values": the members' mean SHAP value (`estimate`) for each `row` and `variable`, with
    the row's `x` or `level`.
    """

    kind = "importance"

    @property
    def result(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        names = {"estimate": "dropout_loss", "class": "_class_", **RANGE_NAMES}
        return table.assign(variable=self._names(table["variable"])).rename(columns=names)

    @property
    def title(self) -> str:
        return f"Variable importance: {self.info['measure']}"

    def _summary(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        table = table[~table["variable"].isin([FULL_MODEL, BASELINE])]
        table = table.astype({"rank_low": int, "rank_high": int})
        names = {"estimate": "importance", **RANGE_NAMES}
        return self._indexed(table.rename(columns=names), self._parts("variable", "data", "class"))

    def _header(self) -> list[str]:
        table = self.tables["estimates"]
        if self.info["type"] != "variable_importance":
            return super()._header()
        losses = table.loc[table["variable"] == FULL_MODEL, "estimate"]
        return [
            *super()._header(),
            "Loss with nothing shuffled: " + "; ".join(map(value_text, losses)),
        ]
