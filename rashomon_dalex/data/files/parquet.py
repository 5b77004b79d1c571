"""Parquet files, whose columns keep their stored types."""

import json
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from rashomon_dalex.data.files.cells import NUMBER_LIKE, as_text, mostly, warn
from rashomon_dalex.data.files.layout import check_names
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.variable_labels import ATTRS_KEY, with_variable_labels
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.limits import MAX_ROWS, check_limit


def read_parquet(file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
    if options.missing:
        warn(f"--missing does not apply to a Parquet file, where {listing(options.missing)} stays.")
    try:
        table = _checked_table(pyarrow.parquet.ParquetFile(file), options)
    except pa.ArrowInvalid as error:
        raise OSError(error) from error
    # Parquet stores categories of numbers as plain numbers, and only pandas' note tells.
    notes = (table.schema.pandas_metadata or {}).get("columns", [])
    factors = {note["field_name"] for note in notes if note["pandas_type"] == "categorical"}
    columns = {}
    for name in table.column_names:
        try:
            columns[name] = _column(name, table[name], name in factors, options)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"Column {name!r} cannot be read: {error}.") from error
    attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return with_variable_labels(pd.DataFrame(columns), attrs.get(ATTRS_KEY, {}))


def _checked_table(file: pyarrow.parquet.ParquetFile, options: ReadOptions) -> pa.Table:
    names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    check_names(names, options)
    check_limit("Rows", file.metadata.num_rows, MAX_ROWS, "Pass a sample.")
    return file.read().select(names)


def _column(name: str, values: Any, factor: bool, options: ReadOptions) -> pd.Series:
    kind, types = values.type, pa.types
    if types.is_nested(kind):
        raise InputError(f"Column {name!r} holds {kind} values, not single values. Remove it.")
    if types.is_dictionary(kind):
        return values.to_pandas()
    if name in options.categorical:
        return as_text(pc.cast(values, pa.string())).astype("category")
    if factor:
        return values.to_pandas().astype("category")
    if types.is_integer(kind):
        return pc.cast(values, pa.float64() if values.null_count else pa.int64()).to_pandas()
    if types.is_floating(kind) or types.is_null(kind):
        return pc.cast(values, pa.float64()).to_pandas()
    if types.is_decimal(kind):  # through text, because the direct cast can be a digit off
        return pc.cast(pc.cast(values, pa.string()), pa.float64()).to_pandas()
    if types.is_timestamp(kind) or types.is_date(kind):
        return pc.cast(values, pa.timestamp("ns", getattr(kind, "tz", None))).to_pandas()
    if types.is_boolean(kind):
        text = pc.if_else(values, "True", "False")
        return as_text(text) if values.null_count else values.to_pandas()
    if types.is_duration(kind):
        raise InputError(f"Column {name!r} holds durations. Store them as numbers.")
    text = pc.cast(values, pa.string())
    if mostly(text, NUMBER_LIKE):
        warn(
            f"Column {name!r} looks numeric but is stored as text, so it is read as text. "
            f"Store it as numbers, or pass --categorical {name!r} to confirm."
        )
    return as_text(text)
