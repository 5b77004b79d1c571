"""Curves of single rows."""

from typing import Self

import pandas as pd

from rashomon_dalex.results.base import Result
from rashomon_dalex.results.curves import in_dalex_columns
from rashomon_dalex.results.points import points_as_levels


class RashomonIce(Result):
    """Individual conditional expectation (ceteris paribus) curves.

    Keys: `row`, `variable`, `x`, `level`, and any `class`. The table "observed" has each row's own
    value of each variable, with the members' mean prediction there.
    """

    kind = "ice"

    @property
    def result(self) -> pd.DataFrame:
        return in_dalex_columns(self.tables["estimates"], self.info["variables"])

    @property
    def profiles(self) -> pd.DataFrame:
        """Each member's curves, in dalex's columns."""
        return in_dalex_columns(self.tables["models"], self.info["variables"])

    @property
    def title(self) -> str:
        curves = "Centred curves" if self.info["center"] else "Curves"
        return f"{curves} of single rows: {self.info['response']}"

    def for_drawing(self) -> Self:
        return type(self)(*points_as_levels(self.tables, self.info))

    def _summary(self) -> pd.DataFrame:
        table, keys = self.tables["estimates"], self._parts("row", "variable", "class")
        curves = table.assign(width=table["members_high"] - table["members_low"]).groupby(
            keys, sort=False
        )
        spans = curves["estimate"].max() - curves["estimate"].min()
        summary = pd.DataFrame({"mean_width": curves["width"].mean(), "range": spans})
        return self._indexed(summary.reset_index(), keys)
