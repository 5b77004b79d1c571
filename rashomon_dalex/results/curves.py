"""What results on a grid share: dalex's columns, in which `_x_` holds numbers, levels and dates."""

from collections.abc import Hashable, Iterable
from datetime import timedelta, timezone, tzinfo
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import MS_PER_DAY
from rashomon_dalex.results.facts import VariableFacts

DALEX_NAMES = {
    "row": "_ids_",
    "group": "_groups_",
    "class": "_class_",
    "model": "_label_",
    "estimate": "_yhat_",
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
DIGITS = 4
ROUNDING = 1e-10


def variable_facts(
    name: Hashable, kind: str, *, ordered: bool = False, zone: tzinfo | None = None
) -> VariableFacts:
    given = int(name) if isinstance(name, int | np.integer) else str(name)
    return VariableFacts(given, kind, ordered, _zone_name(zone) if zone else None)


def _zone_name(zone: tzinfo) -> str:
    """A name that pandas reads again, which `str` is not for pytz's offsets or dateutil's zones."""
    name = getattr(zone, "_filename", str(zone)).rpartition("zoneinfo/")[2]
    try:
        pd.Timestamp(0, tz=name)
    except KeyError, ValueError:
        return str(timezone(zone.utcoffset(None) or timedelta(0)))
    return name


def as_dates(days: Any, variable: VariableFacts) -> Any:
    """The `x` of a date variable, which counts days since 1970."""
    dates = pd.to_datetime((pd.Series(days) * MS_PER_DAY).round(), unit="ms", utc=True)
    return dates.dt.tz_convert(variable.time_zone)


def grid_values(
    table: pd.DataFrame, variables: dict[str, VariableFacts], suffix: str = ""
) -> pd.Series:
    x, level = table[f"x{suffix}"], table[f"level{suffix}"]
    values = x if level.isna().all() else level.where(level.notna(), x)
    for text, variable in variables.items():
        if variable.kind == "date" and (rows := table[f"variable{suffix}"] == text).any():
            values = values.astype(object).mask(rows, as_dates(x[rows], variable).astype(object))
    return values


def in_dalex_columns(table: pd.DataFrame, variables: dict[str, VariableFacts]) -> pd.DataFrame:
    outer = "conf" if "conf_low" in table else "members"
    renamed = table.rename(
        columns=DALEX_NAMES | {f"{outer}_low": "_lower_", f"{outer}_high": "_upper_"}
    )
    for suffix in ("", "2") if "variable2" in table else ("",):
        names = {text: variable.name for text, variable in variables.items()}
        renamed[f"_vname{suffix}_"] = table[f"variable{suffix}"].map(names)
        renamed[f"_x{suffix}_"] = grid_values(table, variables, suffix)
    return renamed[[name for name in ORDER if name in renamed]]


def is_code(table: pd.DataFrame, variables: dict[str, VariableFacts]) -> pd.Series:
    """Which rows stand at a code such as −999, apart from their variable's curve."""
    found = pd.Series(False, table.index)
    for name, variable in variables.items():
        if variable.codes:
            found |= (table["variable"] == name) & table["x"].isin(variable.codes)
    return found


def is_flat(values: Array) -> bool:
    """Whether the values differ by no more than rounding errors."""
    return bool(np.ptp(values) <= ROUNDING * np.abs(values).max())


def value_text(value: Any, digits: int = DIGITS) -> str:
    """A value as short text. A time shows seconds at 5 `digits`, and milliseconds from 6 on."""
    if isinstance(value, str):
        return value
    if isinstance(value, pd.Timestamp):
        clock = value.tz_localize(None)
        unit = {DIGITS: "minutes", DIGITS + 1: "seconds"}.get(digits, "milliseconds")
        return str(clock.date()) if clock == clock.normalize() else clock.isoformat(" ", unit)
    whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e12 else 0
    return f"{value:z.{max(digits, whole_digits)}g}"


def grid_texts(values: Iterable[Any]) -> list[str]:
    """The values as texts, with digits enough to tell them apart."""
    values = list(values)
    for digits in range(DIGITS, 18):
        texts = [value_text(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def exact_texts(values: Iterable[Any]) -> list[str]:
    """Numbers or dates that the user chose, as texts that give the same values back."""

    def text(value: Any) -> str:
        if isinstance(value, pd.Timestamp):
            return value_text(value, DIGITS + (2 if value.microsecond else bool(value.second)))
        # A column of single precision holds 7.925 as 7.925000190734863.
        short = value_text(value, 6)
        is_short = abs(value) < 1e38 and float(np.float32(short)) == float(value)
        return short if is_short else value_text(value, 15)

    return [text(value) for value in values]
