"""Variable importance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rashomon_dalex.results.base import RANGE, RANGE_NAMES, ResultData, combine
from rashomon_dalex.results.facts import ImportanceFacts

FULL_MODEL, BASELINE = "_full_model_", "_baseline_"


class ImportanceData(ResultData):
    """Keys: `variable`, and `data` and `class` where they apply. Most important first.

    "estimates" also has `rank_low` and `rank_high`, the range of the members' ranks. Permutation
    importance has dalex's two extra rows, `_full_model_` and `_baseline_`. SHAP importance has the
    table "values": the members' mean SHAP value (`estimate`) for each `row` and `variable`, with
    the row's `x` or `level`.

    On held-out rows, permutation and conditional importance have `conf_low` and `conf_high`, the
    confidence limits of `estimate`; `p_value`, of the one-sided test that the loss rises; and
    `q_value`, which allows for the number of variables. The default type holds losses, and its
    table "increases" has the same for the rise in the loss.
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

    def as_increases(self) -> ImportanceData:
        """The default type as the rise in each member's loss, which summaries and figures show."""
        if self.facts.type != "variable_importance":
            return self
        table, values = self.tables["estimates"], self.member_values()
        keys, is_full = table[self._keys("variable", "data")], table["variable"] == FULL_MODEL
        source = pd.factorize(table["data"])[0] if "data" in table else np.zeros(len(table), int)
        tables = combine(keys, values - values[:, is_full][:, source], self.facts.labels, RANGE)
        tables["estimates"] = tables["estimates"].join(table[["rank_low", "rank_high"]])
        tables["estimates"] = self.tables.get("increases", tables["estimates"])
        measure = f"Increase in {self.facts.measure}"
        return ImportanceData(tables, replace(self.facts, type="difference", measure=measure))

    def summary_frame(self) -> pd.DataFrame:
        table = self.as_increases().tables["estimates"]
        table = table[~table["variable"].isin([FULL_MODEL, BASELINE])]
        table = table.astype({"rank_low": int, "rank_high": int})
        names = {"estimate": "importance", **RANGE_NAMES}
        return self._indexed(table.rename(columns=names), self._keys("variable", "data", "class"))
