"""Which of the cells below a header are the table's rows and columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rashomon_dalex.data.files.cells import (
    NUMBER_LIKE,
    Column,
    as_text,
    clean,
    decimal_marks,
    mostly,
    warn,
)
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.files.second_header import check_first_row_is_data
from rashomon_dalex.data.files.totals import check_last_label, check_no_totals
from rashomon_dalex.data.variable_labels import with_variable_labels
from rashomon_dalex.errors import InputError, listing, not_among
from rashomon_dalex.limits import MAX_COLUMNS, check_limit

HEAD_ROWS = 60
"""The rows in which the delimiter and the header are looked for."""
Row = tuple[int, Sequence[Any]]
"""A line number and its cells."""


class Header(NamedTuple):
    last_line: int
    """The data starts below it."""
    names: list[str]
    """With "" for an unnamed column."""
    labels: dict[str, str]


def filled(cells: Sequence[Any]) -> list[int]:
    return [i for i, cell in enumerate(cells) if str(cell).strip()]


def cell_text(cell: Any) -> str:
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return str(int(cell) if whole else cell)


def check_row_width(n_filled: int) -> None:
    if n_filled > MAX_COLUMNS + 1:  # one cell may be a row label
        check_width(n_filled)


def check_width(n_columns: int) -> None:
    check_limit("Columns", n_columns, MAX_COLUMNS, "Pass the columns that matter.")


def typed_table(
    header: Header, cells: list[pa.Array], lines: Any, options: ReadOptions, delimiter: str = ""
) -> pd.DataFrame:
    keep = np.zeros(len(lines), dtype=bool)
    for text in cells:
        if not keep.all():
            keep |= pc.not_equal(pc.utf8_trim_whitespace(text), "").to_numpy(False)
    rows, lines = np.flatnonzero(keep), np.asarray(lines)[keep]
    for gap in np.flatnonzero(np.diff(lines) > 1):
        if not any("\n" in text[rows[gap + 1]].as_py() for text in cells):
            warn(f"Empty rows are left out, the first on line {lines[gap] + 1}.")
            break
    columns: list[Column] = []
    for position, (name, text) in enumerate(zip(header.names, cells, strict=True), 1):
        text = clean(text if keep.all() else text.filter(keep), options.markers)
        if name not in ("", "Unnamed: 0"):
            columns.append(Column(name, text, lines))
        elif text.null_count < len(text):
            _check_row_labels(text, position, first=not columns)
    check_names([column.name for column in columns], options)
    check_last_label(columns[0])
    _check_one_header(columns)
    if options.header and options.header_rows is None:
        check_first_row_is_data(columns, options)
    for column in columns:
        column.check_no_errors()
    typed = [column for column in columns if column.name not in options.categorical]
    marks = [options.decimal] if options.decimal else decimal_marks(typed, delimiter)
    table = pd.DataFrame(
        {
            column.name: as_text(column.text).astype("category")
            if column.name in options.categorical
            else column.convert(marks, options)
            for column in columns
        }
    )
    check_no_totals(table, columns)
    return with_variable_labels(table, header.labels)


def _check_one_header(columns: list[Column]) -> None:
    text, lines = columns[0].text, columns[0].lines
    row = pc.index(text, columns[0].name).as_py()
    if row >= 0 and all(column.text[row].as_py() == column.name for column in columns):
        raise InputError(f"Line {lines[row]} repeats the column names. Remove it.")


def _check_row_labels(text: pa.Array, position: int, first: bool) -> None:
    """An unnamed column may be left out only if it labels the rows."""
    labels = as_text(text)
    whole = pc.all(pc.ascii_is_decimal(text), skip_nulls=False).as_py()
    if not first or not (whole or (labels.is_unique and not mostly(text, NUMBER_LIKE))):
        raise InputError(
            f"Column {position} has values ({listing(labels.dropna()[:3])}) but no name. "
            "Name it, or pass --skip-rows if the header is on another line."
        )
    counters = (pc.cast(np.arange(n, n + len(text)), pa.string()) for n in (0, 1))
    if not any(map(text.equals, counters)):
        warn(f"The unnamed first column ({listing(labels[:3])}) is left out as row labels.")


def check_names(names: list[str], options: ReadOptions) -> None:
    check_width(len(names))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one column is named {listing(repeated)}. Rename them.")
    if len(names) < 2:
        raise InputError(
            f"The file needs two columns or more, but its header reads as {names!r}. "
            "Pass --delimiter or --skip-rows if it has more."
        )
    for name in options.categorical:
        if name not in names:
            raise not_among("--categorical column", name, names)
