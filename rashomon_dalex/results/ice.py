"""Curves of single rows."""

import pandas as pd

from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.curves import in_dalex_columns
from rashomon_dalex.results.facts import IceFacts


class IceData(ResultData):
    """Individual conditional expectation (ceteris paribus) curves.

    Keys: `row`, `variable`, `x`, `level`, and any `class`. The table "observed" has each row's own
    value of each variable, with the members' mean prediction there.
    """

    kind = "ice"
    facts_type = IceFacts
    facts: IceFacts

    @property
    def result(self) -> pd.DataFrame:
        return in_dalex_columns(self.tables["estimates"], self.facts.variables)

    @property
    def profiles(self) -> pd.DataFrame:
        """Each member's curves, in dalex's columns."""
        return in_dalex_columns(self.tables["models"], self.facts.variables)

    def summary_frame(self) -> pd.DataFrame:
        table, keys = self.tables["estimates"], self._keys("row", "variable", "class")
        curves = table.assign(width=table["members_high"] - table["members_low"]).groupby(
            keys, sort=False
        )
        spans = curves["estimate"].max() - curves["estimate"].min()
        summary = pd.DataFrame({"mean_width": curves["width"].mean(), "range": spans})
        return self._indexed(summary.reset_index(), keys)
