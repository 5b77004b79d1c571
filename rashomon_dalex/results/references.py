"""The value of a variable that its curve is compared with."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import MS_PER_DAY, level_text
from rashomon_dalex.errors import InputError, not_among
from rashomon_dalex.results.curves import as_dates, value_text
from rashomon_dalex.results.facts import VariableFacts

WIDEST_INTERPOLATED = 0.0501
"""As a share of the grid's range. Over wider steps a straight line is no stand-in for a curve."""


def reference_text(value: Any, variable: VariableFacts) -> str:
    if variable.kind == "categorical":
        return level_text(value)
    x = _place(value, variable)
    return value_text(as_dates([x], variable)[0] if variable.kind == "date" else x, 12)


def reference_weights(curve: pd.DataFrame, value: Any, variable: VariableFacts) -> Array:
    """The weights of the curve's points that give its height at `value`."""
    if variable.kind == "categorical":
        levels = curve["level"].tolist()
        if level_text(value) not in levels:
            raise not_among(f"reference level of {variable.name!r}", level_text(value), levels)
        return (curve["level"] == level_text(value)).to_numpy(float)
    x, place = curve["x"].to_numpy(), _place(value, variable)
    if (is_exact := np.isclose(x, place, rtol=1e-12, atol=0)).any():
        return np.eye(len(x))[is_exact.argmax()]
    line = np.flatnonzero(~np.isin(x, variable.codes))
    k = int(np.searchsorted(x[line], place))
    if not 0 < k < len(line) or (gap := x[line[k]] - x[line[k - 1]]) > WIDEST_INTERPOLATED * np.ptp(
        x[line]
    ):
        raise InputError(
            f"The reference {reference_text(value, variable)} of {variable.name!r} lies beyond its "
            "curve, or between distant grid values. Choose another, or put it in variable_splits."
        )
    weights, share = np.zeros(len(x)), (place - x[line[k - 1]]) / gap
    weights[line[[k - 1, k]]] = 1 - share, share
    return weights


def _place(value: Any, variable: VariableFacts) -> float:
    try:
        if variable.kind != "date":
            return float(value)
        date = pd.Timestamp(value)
        date = date if date.tz else date.tz_localize(variable.time_zone or "UTC")
        return float(date.timestamp() * 1000 / MS_PER_DAY)
    except TypeError, ValueError:
        wanted = "a date" if variable.kind == "date" else "a number"
        raise InputError(
            f"The reference of {variable.name!r} must be {wanted}, not {value!r}."
        ) from None
