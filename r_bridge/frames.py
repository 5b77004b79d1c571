"""pandas columns and frames as R vectors and data frames, and back."""

from typing import Any

import numpy as np
import pandas as pd

from r_bridge.wire import NA_DOUBLE, NA_INTEGER, Type, Vector, strings
from rashomon_dalex.data.columns import Label, level_text
from rashomon_dalex.data.variable_labels import with_variable_labels
from rashomon_dalex.errors import InputError

LARGEST_EXACT_DOUBLE = 2**53
SECONDS_PER_DAY = 86_400
NUMBERS = ("floating", "mixed-integer-float", "decimal")
DATES = ("datetime64", "datetime", "date")


def encode_frame(frame: pd.DataFrame) -> Vector:
    """An index becomes row names where R allows that, and leading columns otherwise."""
    index = frame.index
    fits = index.is_unique and index.inferred_type in ("integer", "string", "empty")
    if any(name is not None for name in index.names) or not fits:
        frame = frame.reset_index(allow_duplicates=True)
    if frame.index.equals(pd.RangeIndex(len(frame))):
        row_names = Vector(Type.INTEGER, [NA_INTEGER, -len(frame)] if len(frame) else [])
    else:
        row_names = encode_column(frame.index.to_series())
        if row_names.type == Type.DOUBLE:
            row_names = strings(*map(str, frame.index))
    attributes = {
        "names": strings(*map(str, frame.columns)),
        "class": strings("data.frame"),
        "row.names": row_names,
    }
    return Vector(Type.LIST, [encode_column(column) for _, column in frame.items()], attributes)


def encode_column(values: pd.Series) -> Vector:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _factor(values)
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in ("string", "empty") or (values.dtype == object and values.isna().all()):
        return Vector(Type.CHARACTER, values.to_numpy(dtype=object, na_value=None))
    if kind == "boolean":
        return Vector(Type.LOGICAL, _with_na(values))
    if kind == "integer":
        largest = max(abs(int(end)) for end in (values.min(), values.max(), 0) if pd.notna(end))
        if largest < -NA_INTEGER:
            return Vector(Type.INTEGER, _with_na(values))
        if largest > LARGEST_EXACT_DOUBLE:
            raise InputError(
                f"Column {values.name!r} holds {largest}, which R would round. Make it text."
            )
    if kind == "integer" or kind in NUMBERS:
        return _doubles(values.to_numpy(dtype=np.float64, na_value=np.nan))
    if kind in DATES:
        return _dates(pd.DatetimeIndex(values))
    if kind in ("timedelta64", "timedelta"):
        seconds = pd.TimedeltaIndex(values).total_seconds().to_numpy()
        return _doubles(seconds, {"class": strings("difftime"), "units": strings("secs")})
    raise InputError(
        f"Column {values.name!r} holds {kind} values, but an R column has one type. "
        "For a result, convert the result itself or its to_frame()."
    )


def _with_na(values: pd.Series) -> Any:
    known = values.notna().to_numpy()
    codes = np.full(len(values), NA_INTEGER, dtype=np.int32)
    codes[known] = values[known].to_numpy(dtype=np.int32)
    return codes


def _doubles(numbers: Any, attributes: dict[str, Vector] | None = None) -> Vector:
    return Vector(Type.DOUBLE, np.where(np.isnan(numbers), NA_DOUBLE, numbers), attributes or {})


def _factor(values: pd.Series) -> Vector:
    levels = [level_text(level) for level in values.cat.categories]
    if len(set(levels)) < len(levels):
        raise InputError(f"Column {values.name!r} has categories that are the same as text.")
    codes = values.cat.codes.to_numpy(dtype=np.int32)
    classes = strings("ordered", "factor") if values.cat.ordered else strings("factor")
    attributes = {"levels": strings(*levels), "class": classes}
    return Vector(Type.INTEGER, np.where(codes < 0, NA_INTEGER, codes + 1), attributes)


def _dates(dates: pd.DatetimeIndex) -> Vector:
    seconds = np.where(dates.isna(), np.nan, dates.as_unit("us").asi8 / 1e6)
    if dates.tz is None and not np.nansum(seconds % SECONDS_PER_DAY):
        return _doubles(seconds / SECONDS_PER_DAY, {"class": strings("Date")})
    # R reads a fixed offset such as "UTC+02:00" with the opposite sign, so only names pass.
    zone = getattr(dates.tz, "key", None) or getattr(dates.tz, "zone", None) or "UTC"
    attributes = {"class": strings("POSIXct", "POSIXt"), "tzone": strings(zone)}
    if dates.tz is None:
        attributes["naive"] = Vector(Type.LOGICAL, [1])
    return _doubles(seconds, attributes)


def decode_frame(frame: Vector, first_row: int) -> pd.DataFrame:
    """`frame` is from `plain_frame` in R. Rows without names count from `first_row`."""
    columns = {j: decode_column(column) for j, column in enumerate(frame.data)}
    if "row_names" in frame.attributes:
        index = pd.Index(decode_column(frame.attributes["row_names"]))
    else:
        index = pd.RangeIndex(first_row, first_row + int(frame.attributes["n_rows"].data[0]))
    decoded = pd.DataFrame(columns, index, copy=False)
    decoded.columns = pd.Index(frame.texts("names"), dtype=object)
    labels = zip(decoded.columns, frame.texts("variable_labels"), strict=False)
    return with_variable_labels(decoded, dict(labels))


def decode_column(column: Vector) -> Any:
    """A numpy or pandas array, from what `plain_column` in R made."""
    data, classes = column.data, column.texts("class")
    if column.type == Type.CHARACTER:
        return np.array(data, dtype=object)
    if "integer64" in classes:
        return _masked(data.view(np.int64).copy(), data.view(np.int64) == -(2**63))
    if column.type == Type.DOUBLE:
        return _decode_doubles(column)
    missing = data == NA_INTEGER
    if "distinct" in column.attributes:
        return np.array([None, *column.texts("distinct")], dtype=object)[data]
    if "factor" in classes:
        codes = np.where(missing, 0, data) - 1
        names = column.texts("levels")
        if "codes" in column.attributes:
            names = list(
                map(
                    Label.of,
                    names,
                    decode_column(column.attributes["codes"]).tolist(),
                    strict=False,
                )
            )
        levels = pd.Index(names, dtype=object)
        return pd.Categorical.from_codes(codes, levels, ordered="ordered" in classes)
    return _masked(data.astype(bool if column.type == Type.LOGICAL else np.int64), missing)


def _masked(values: Any, missing: Any) -> Any:
    if not missing.any():
        return values
    array = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return array(values, missing)


def _decode_doubles(column: Vector) -> Any:
    numbers, classes = column.data.copy(), column.texts("class")
    numbers[np.isnan(numbers)] = np.nan  # R's NA is a signalling NaN, on which numpy warns
    if not classes:
        return numbers
    seconds = numbers * SECONDS_PER_DAY if "Date" in classes else numbers
    spans = np.round(seconds * 1e6).astype("timedelta64[us]")
    if "difftime" in classes:
        return spans
    dates = pd.array(spans.view("datetime64[us]"))
    if "Date" in classes or "naive" in column.attributes:
        return dates
    return dates.tz_localize("UTC").tz_convert(column.texts("tzone")[0])
