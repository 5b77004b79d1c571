"""Polars and Arrow frames and columns, as pandas holds them."""

from typing import Any

import pandas as pd

from rashomon_dalex.errors import InputError


def as_pandas(data: Any) -> Any:
    """Anything from another library comes back as it is."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if not libraries & {"polars", "pyarrow"}:
        return data
    if hasattr(data, "collect"):
        raise InputError("A polars LazyFrame holds no rows yet. Pass its .collect().")
    if not hasattr(data, "to_pandas"):
        return data
    converted = data.to_pandas(date_as_object=False)
    if "polars" not in libraries:
        return converted
    if isinstance(converted, pd.Series):
        return _with_own_levels(converted).rename(data.name or None)
    for name in converted.select_dtypes("category"):
        converted[name] = _with_own_levels(converted[name])
    return converted


def _with_own_levels(values: pd.Series) -> pd.Series:
    """Only an Enum has an order. A Categorical lists levels as polars met them, in any column."""
    if not isinstance(values.dtype, pd.CategoricalDtype) or values.cat.ordered:
        return values
    return values.cat.set_categories(sorted(values.dropna().unique()))
