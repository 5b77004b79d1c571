"""Tables to H2O and back, with every type, level and digit stated rather than guessed."""

import contextlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest, transport
from rashomon_dalex.errors import InputError, ServerError
from rashomon_dalex.limits import MAX_ROWS, check_limit

MANTISSA_BITS = 53
ROWS_PER_CHUNK = 20_000
TEXT_TYPES = ("enum", "string", "uuid")


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    values: Array
    levels: Sequence[str] | None = None
    """For a categorical field, the names of the codes in `values`."""


@contextlib.contextmanager
def uploaded(fields: Sequence[Field]) -> Iterator[str]:
    """The key of a frame that exists within the block.

    H2O's parsers change the last digits of most doubles, in Parquet too, and sort levels. They
    keep integers, so fractions travel as mantissa and exponent and categories as codes.
    """
    parts: list[Array] = []
    with rest.temporary_key() as raw, rest.temporary_key() as key:

        def sent(arrays: Sequence[Array]) -> str:
            parts.extend(arrays)
            return f"(cols_py {raw} [{len(parts) - len(arrays)}:{len(arrays)}])"

        pieces, order = [], []
        if numeric := [field for field in fields if field.levels is None]:
            fractions, exponents = zip(*(np.frexp(field.values) for field in numeric), strict=True)
            mantissa = sent([fraction * 2.0**MANTISSA_BITS for fraction in fractions])
            exponent = sent([(e - MANTISSA_BITS).astype(np.float64) for e in exponents])
            pieces.append(f"(* {mantissa} (^ 2 {exponent}))")
            order += numeric
        for field in fields:
            if field.levels is not None:
                present = np.unique(field.values[~np.isnan(field.values)]).astype(int)
                pieces.append(as_factor(sent([field.values]), [field.levels[k] for k in present]))
                order.append(field)
        _parse_integers(parts, raw)
        joined = f"(cols_py (cbind {' '.join(pieces)}) {[order.index(f) for f in fields]})"
        rest.assign(key, named(joined, [field.name for field in fields]))
        yield key


def as_factor(codes: str, levels: Sequence[str]) -> str:
    """`levels` names the codes that occur, in ascending order."""
    return f"(setDomain (as.factor {codes}) False {rest.literal(levels)})" if levels else codes


def named(columns: str, names: Sequence[str]) -> str:
    return f"(colnames= {columns} [0:{len(names)}] {rest.literal(names)})"


@contextlib.contextmanager
def computed(expression: str) -> Iterator[str]:
    """The key of a frame that holds a Rapids expression's value within the block."""
    with rest.temporary_key() as key:
        rest.assign(key, expression)
        yield key


def _parse_integers(parts: list[Array], key: str) -> None:
    names = [f"c{j}" for j in range(len(parts))]
    arrays = [pa.array(part, from_pandas=True).cast(pa.int64(), safe=False) for part in parts]
    file = io.BytesIO()
    table = pa.table(arrays, names)
    pyarrow.parquet.write_table(table, file, ROWS_PER_CHUNK, compression="none")
    with rest.temporary_key() as source:
        rest.create("/3/PostFile.bin", params={"destination_frame": source}, data=file.getvalue())
        settings = {
            "source_frames": rest.literal([source]),
            "destination_frame": key,
            "parse_type": "PARQUET",
            "number_columns": len(names),
            "column_names": rest.literal(names),
            "column_types": rest.literal(["Numeric"] * len(names)),
            # Row groups become H2O's chunks, its unit of parallel work.
            "chunk_size": max(file.tell() * ROWS_PER_CHUNK // len(table), 2**16),
            "check_header": 1,
            "delete_on_done": True,
            "blocking": True,
        }
        rest.create("/3/Parse", data=settings)


def download(key: str, types: dict[str, Any] | None = None) -> pa.Table:
    text = transport.send(
        "GET", "/3/DownloadDataset", params={"frame_id": key, "escape_quotes": True}
    )
    return pyarrow.csv.read_csv(
        io.BytesIO(text),
        pyarrow.csv.ReadOptions(
            column_names=list(types or ()), skip_rows_after_names=bool(types), use_threads=False
        ),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def download_numbers(key: str, which: Sequence[int] | None = None) -> Array:
    table = download(key)
    columns = table.columns if which is None else [table.column(k) for k in which]
    return np.column_stack([column.cast(pa.float64(), safe=False).to_numpy() for column in columns])


def described(key: str) -> Any:
    """A frame's size, and its columns' types, levels and ranges."""
    try:
        # H2OFrame.levels() leaves out the empty level.
        return rest.get(f"/3/Frames/{rest.in_path(key)}/light", row_count=0)["frames"][0]
    except transport.Refused:
        raise InputError(f"The frame {key} is no longer on the H2O cluster.") from None


def to_pandas(key: str) -> pd.DataFrame:
    """An H2OFrame with its levels in their order, and its times as dates."""
    frame = described(key)
    check_limit("Rows", frame["rows"], MAX_ROWS, "Pass a sample.")
    columns = {column["label"]: column for column in frame["columns"]}
    types = {
        n: pa.string() if c["type"] in TEXT_TYPES else pa.float64() for n, c in columns.items()
    }
    table = download(key, types)
    if len(table) != frame["rows"]:  # H2O ends a download that fails as if it were complete
        raise ServerError(f"H2O sent {len(table):,} of the {frame['rows']:,} rows of {key}.")
    return pd.DataFrame({n: typed(table[n].to_pandas(), c) for n, c in columns.items()})


def typed(values: pd.Series, column: dict[str, Any]) -> pd.Series:
    if column["type"] == "enum":
        return pd.Series(pd.Categorical(values, column["domain"]))
    if column["type"] == "time":
        return pd.to_datetime(values, unit="ms")
    is_whole = column["type"] == "int" and np.isfinite(values).all()
    return values.astype(np.int64) if is_whole else values


def fetched(expression: str) -> pd.DataFrame:
    with computed(expression) as key:
        return to_pandas(key)
