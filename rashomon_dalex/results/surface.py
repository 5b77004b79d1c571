"""Partial dependence on two variables at once."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from rashomon_dalex.inference.bands import share_inside
from rashomon_dalex.results.base import STATISTICS, ResultData, combine
from rashomon_dalex.results.curves import grid_texts, in_dalex_columns, is_flat
from rashomon_dalex.results.facts import ProfileFacts


class SurfaceData(ResultData):
    """Keys: `variable`, `x`, `level`, `variable2`, `x2`, `level2`, and any `group` and `class`.

    "estimates" also has `spread`, the largest less the smallest member.
    """

    kind = "surface"
    facts_type = ProfileFacts
    facts: ProfileFacts

    @property
    def result(self) -> pd.DataFrame:
        table = self.tables["estimates"]
        return in_dalex_columns(table, self.facts.variables).assign(_spread_=table["spread"])

    @property
    def profiles(self) -> pd.DataFrame:
        """Each member's surface, in dalex's columns."""
        return in_dalex_columns(self.tables["models"].assign(row=0), self.facts.variables)

    def interaction_only(self) -> Self:
        """Each member's surface less its mean along either variable, over the grid.

        What is left is 0 everywhere if the two variables' effects simply add up.
        """
        table = self.tables["estimates"]
        keys = table.drop(columns=[*STATISTICS, "spread"], errors="ignore")
        panel = self._keys("variable", "variable2", "group", "class")
        values = pd.DataFrame(self.member_values().T)
        for axis in (["x", "level"], ["x2", "level2"]):
            lines = keys.groupby([*panel, *axis], dropna=False, sort=False).ngroup().to_numpy()
            values -= values.groupby(lines).transform("mean")
        left = values.to_numpy().T
        tables = combine(keys, left, self.facts.labels, self.facts.band.rule)
        tables["estimates"]["spread"] = np.ptp(left, axis=0)
        return type(self)(tables, replace(self.facts, is_interaction_only=True))

    def summary_frame(self) -> pd.DataFrame:
        keys, result = self._keys("variable", "variable2", "group", "class"), self.result
        lines = []
        for key, cells in self.tables["estimates"].groupby(keys, sort=False):
            at = cells["spread"].argmax()
            widest = ", ".join(grid_texts(result[x][cells.index])[at] for x in ("_x_", "_x2_"))
            lines.append(
                {
                    **dict(zip(keys, key, strict=True)),
                    "mean_width": (cells["members_high"] - cells["members_low"]).mean(),
                    "coverage_rate": share_inside(
                        *cells[["best", "members_low", "members_high"]].to_numpy().T
                    ),
                    "range": np.ptp(cells["estimate"]),
                    "max_spread": cells["spread"].max(),
                    "differ_most": None if is_flat(cells["spread"].to_numpy()) else widest,
                }
            )
        return self._indexed(pd.DataFrame(lines), keys)
