"""Where the table is among a file's cells: its header, its rows and its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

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
    plain_text,
    warn,
)
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.files.totals import check_last_label, check_no_totals
from rashomon_dalex.errors import InputError, listing, not_among
from rashomon_dalex.limits import MAX_COLUMNS, check_limit

HEAD_ROWS = 60
"""The rows in which the delimiter and the header are looked for."""
Row = tuple[int, Sequence[Any]]
"""A line number and its cells."""


def filled(cells: Sequence[Any]) -> list[int]:
    return [i for i, cell in enumerate(cells) if str(cell).strip()]


def cell_text(cell: Any) -> str:
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return str(int(cell) if whole else cell)


def check_row_width(n_filled: int) -> None:
    if n_filled > MAX_COLUMNS + 1:  # one cell may be a row label
        _check_width(n_filled)


def _check_width(n_columns: int) -> None:
    check_limit("Columns", n_columns, MAX_COLUMNS, "Pass the columns that matter.")


def find_header(rows: Iterable[Row], options: ReadOptions) -> tuple[int, list[str]]:
    """The line of the column names and the names, with "" for an unnamed column."""
    head, places = [], []
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        places.append(filled(row[1]))
        check_row_width(len(places[-1]))
    if len(head) < 2:
        raise InputError("The file needs a row of column names and at least one row of data.")
    usual = Counter(map(len, places[1:])).most_common(1)[0][0]
    wide = (i for i, at in enumerate(places[:-1]) if at[-1] > 0 and 2 * len(at) > usual)
    # With two columns, the header of a row-number column and one variable is half filled.
    top = 0 if options.skip_rows is not None or (places[0] == [1] and usual == 2) else next(wide, 0)
    line, cells = head[top]
    names = [plain_text(cell_text(cell)) for cell in cells]
    if top:
        title = " ".join(cell_text(cell) for cell in head[0][1]).strip()
        warn(
            f"The column names are taken from line {line}, and the text above ({title[:40]!r}) "
            "is left out. Pass --skip-rows to choose the line."
        )
    named = pa.array([name for name in names if name])
    _check_width(len(named))
    numeric = pc.match_substring_regex(named, NUMBER_LIKE).to_pylist()
    if options.skip_rows is None and 4 * sum(numeric) > len(numeric):
        raise InputError(
            f"Line {line} looks like data, not column names: {listing(names, 4)}. Add a header, "
            f"or pass --skip-rows with the number of lines above it ({line - 1} for this line)."
        )
    below = head[top + 1 :]
    if all(len(row) == len(names) + 1 for _, row in below):
        if not any(at[-1] == len(names) for at in places[top + 1 :]):
            return line, [*names, ""]
        # R's write.table leaves its row names, which are distinct, out of the header.
        labels = {row[0] for _, row in below if not re.fullmatch(r"-?\d*[.,]\d+", row[0])}
        if len(labels) == len(below):
            return line, ["", *names]
    return line, names


def typed_table(
    names: list[str], cells: list[pa.Array], lines: Any, options: ReadOptions, delimiter: str = ""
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
    for position, (name, text) in enumerate(zip(names, cells, strict=True), 1):
        text = clean(text if keep.all() else text.filter(keep), options.markers)
        if name not in ("", "Unnamed: 0"):
            columns.append(Column(name, text, lines))
        elif text.null_count < len(text):
            _check_row_labels(text, position, first=not columns)
    check_names([column.name for column in columns], options)
    check_last_label(columns[0])
    _check_one_header(columns)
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
    return table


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
    _check_width(len(names))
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
