"""A `Column` as JSON and back. Records of format 1 lack the keys that are read with `get`."""

from base64 import b64decode, b64encode
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.data.columns import Column, Label
from rashomon_dalex.data.spelling import Spelling


def to_record(column: Column) -> dict[str, Any]:
    is_plain = all(isinstance(level, str | int | float) for level in column.levels)
    typed = None if is_plain else _as_parquet(column.levels)
    declared, spelling = getattr(column.dtype, "categories", None), column.spelling
    return {
        "name": column.name,
        "kind": column.kind,
        "dtype": str(column.dtype) if is_plain or typed or declared is not None else "object",
        "levels": column.levels if is_plain else column.texts,
        "typed_levels": typed,
        "codes": {level: level.code for level in column.levels if isinstance(level, Label)},
        "n_declared": None if declared is None else len(declared),
        "declared_dtype": _dtype_record(declared.dtype)
        if is_plain and declared is not None
        else None,
        "ordered": column.is_ordered,
        "label": column.label,
        "spelling": [_dtype_record(spelling.dtype), spelling.objects, spelling.missing],
    }


def from_record(record: dict[str, Any]) -> Column:
    codes = record.get("codes", {})
    levels = [
        Label.of(level, codes[level]) if level in codes else level for level in record["levels"]
    ]
    if typed := record.get("typed_levels"):
        levels = pd.read_parquet(BytesIO(b64decode(typed)))["level"].tolist()
    if record["n_declared"] is None:
        dtype = pd.api.types.pandas_dtype(record["dtype"])
    else:
        declared = pd.Index(levels[: record["n_declared"]], _dtype(record.get("declared_dtype")))
        dtype = pd.CategoricalDtype(declared, record["ordered"])
    held_as, *rest = record.get("spelling", [None])
    spelling = Spelling(_dtype(held_as), *rest)
    label = record.get("label")
    return Column(record["name"], record["kind"], dtype, tuple(levels), spelling, label)


def _as_parquet(levels: tuple[Any, ...]) -> str | None:
    """Levels that JSON lacks, such as dates and the intervals of `pd.cut`. None if types mix."""
    try:
        return b64encode(pd.DataFrame({"level": pd.Index(levels)}).to_parquet()).decode()
    except TypeError, ValueError, NotImplementedError:
        return None


def _dtype_record(dtype: Any) -> Any:
    """Its name, except where that would not bring it back."""
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow as pa

        return {"arrow": b64encode(pa.schema({"value": dtype.pyarrow_dtype}).serialize()).decode()}
    if isinstance(dtype, pd.StringDtype):
        return {"storage": dtype.storage, "is_nan": dtype.na_value is not pd.NA}
    return None if dtype is None else str(dtype)


def _dtype(record: Any) -> Any:
    if not isinstance(record, dict):
        return record and pd.api.types.pandas_dtype(record)
    if "arrow" in record:
        import pyarrow as pa

        return pd.ArrowDtype(pa.ipc.read_schema(pa.py_buffer(b64decode(record["arrow"]))).types[0])
    return pd.StringDtype(record["storage"], *[np.nan] * record["is_nan"])
