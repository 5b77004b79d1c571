"""What results on a grid share: dalex's columns, in which `_x_` holds numbers, levels and dates."""

from typing import Any

import pandas as pd

from rashomon_dalex.data.columns import MS_PER_DAY

DALEX_NAMES = {
    "row": "_ids_",
    "group": "_groups_",
    "class": "_class_",
    "model": "_label_",
    "estimate": "_yhat_",
    "conf_low": "_lower_",
    "conf_high": "_upper_",
    "best": "_best_",
}
ORDER = [
    "_vname_",
    "_label_",
    "_x_",
    "_vname2_",
    "_x2_",
    "_yhat_",
    "_lower_",
    "_upper_",
    "_best_",
    "_ids_",
    "_groups_",
    "_class_",
]


def as_dates(days: Any, variable: dict[str, Any]) -> Any:
    """The `x` of a date variable, which counts days since 1970."""
    dates = pd.to_datetime((pd.Series(days) * MS_PER_DAY).round(), unit="ms", utc=True)
    return dates.dt.tz_convert(variable["time_zone"])


def grid_values(table: pd.DataFrame, variables: dict[str, Any], suffix: str = "") -> pd.Series:
    x, level = table[f"x{suffix}"], table[f"level{suffix}"]
    values = x if level.isna().all() else level.where(level.notna(), x)
    for text, variable in variables.items():
        if variable["kind"] == "date" and (rows := table[f"variable{suffix}"] == text).any():
            values = values.astype(object).mask(rows, as_dates(x[rows], variable).astype(object))
    return values


def in_dalex_columns(table: pd.DataFrame, variables: dict[str, Any]) -> pd.DataFrame:
    renamed = table.rename(columns=DALEX_NAMES)
    for suffix in ("", "2") if "variable2" in table else ("",):
        names = {text: variable["name"] for text, variable in variables.items()}
        renamed[f"_vname{suffix}_"] = table[f"variable{suffix}"].map(names)
        renamed[f"_x{suffix}_"] = grid_values(table, variables, suffix)
    return renamed[[name for name in ORDER if name in renamed]]


def value_text(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d" if value == value.normalize() else "%Y-%m-%d %H:%M")
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
