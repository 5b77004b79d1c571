"""Numbers that no line may join: the two values of a flag, and codes such as −999."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.results.curves import grid_texts, grid_values, is_code

CODES_PANEL = "{} (values apart)"


def points_as_levels(
    tables: dict[str, pd.DataFrame], info: dict[str, Any]
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """The tables and facts for drawing, in which such numbers are levels.

    A variable's codes become a variable of their own, whose `of` names the first.
    """
    variables, drawn = info["variables"], {}
    for name, facts in variables.items():
        as_levels = facts | {"kind": "categorical", "codes": [], "two_valued": False}
        drawn[name] = as_levels if facts.get("two_valued") else facts
        if facts.get("codes"):
            panel = CODES_PANEL.format(name)
            drawn[name] = drawn[name] | {"codes": []}
            drawn[panel] = as_levels | {"name": panel, "of": name}
    if drawn == variables:
        return tables, info
    flags = [name for name, facts in variables.items() if facts.get("two_valued")]

    def converted(table: pd.DataFrame) -> pd.DataFrame:
        if not {"x", "level"} <= set(table):
            return table
        apart = is_code(table, variables)
        is_point = (apart | table["variable"].isin(flags)) & table["x"].notna()
        levels = table["level"].astype(object)
        for _, rows in table[is_point].groupby("variable"):
            levels[rows.index] = grid_texts(grid_values(rows, variables))
        names = table["variable"].mask(apart, table["variable"][apart].map(CODES_PANEL.format))
        return table.assign(variable=names, x=table["x"].mask(is_point, np.nan), level=levels)

    return {name: converted(table) for name, table in tables.items()}, info | {"variables": drawn}
