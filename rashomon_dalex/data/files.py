"""Read a CSV, TSV, Excel or Parquet file into a data frame, or say what stands in the way."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from clevercsv import Detector
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rashomon_dalex.data.cells import (
    MISSING,
    NUMBER_LIKE,
    Column,
    as_text,
    clean,
    decimal_marks,
    mostly,
    warn,
)
from rashomon_dalex.errors import InputError, check_choice, check_count, listing, not_among

_HEAD = 60  # lines that the delimiter and the header are looked for in
_Row = tuple[int, Sequence[Any]]  # a line number and its cells


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is the command-line flag of the same name."""

    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    encoding: str = "utf-8"
    categorical: Sequence[str] = ()
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.delimiter is not None and not re.fullmatch(r"\\t|[\t !#-~]", self.delimiter):
            raise InputError(f"--delimiter must be one character or \\t, not {self.delimiter!r}.")
        if self.decimal is not None:
            check_choice("--decimal", self.decimal, [".", ","])
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(f"--date-format must look like %d/%m/%Y, not {self.date_format!r}.")
        if self.skip_rows is not None:
            check_count("--skip-rows", self.skip_rows, low=0)

    @property
    def markers(self) -> list[str]:
        return [word for word in (*MISSING, *self.missing) if word not in self.not_missing]


def read_table(path: Path, options: ReadOptions = ReadOptions()) -> pd.DataFrame:
    """The file's table. Raises InputError where the file has no reading, or more than one."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    suffix = path.suffix.lower()
    try:
        if suffix in (".parquet", ".pq"):
            return _read_parquet(data, options)
        if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
            return _read_excel(data, suffix, options)
        return _read_text(data, options)
    except (OSError, pa.ArrowException, CalamineError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Cannot read {path.name!r} as a {suffix} file: {reason}") from error


def _read_text(data: bytes, options: ReadOptions) -> pd.DataFrame:
    try:
        data = data.decode(options.encoding).removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file is not {options.encoding} text ({error}). "
            "Pass --encoding, such as cp1252 or utf-16."
        ) from error
    if b"\0" in data:
        raise InputError("The file has NUL bytes. If it is text, pass --encoding utf-16-le.")
    skip = options.skip_rows or 0
    sample = "".join(islice(filter(str.strip, islice(_lines(data), skip, None)), _HEAD))
    given = [options.delimiter.replace("\\t", "\t")] if options.delimiter else []
    found = Detector().detect(sample, delimiters=given or list(",;\t| ")) if sample else None
    delimiter = given[0] if given else (found and found.delimiter) or ","
    # R's write.table escapes a quote with a backslash.
    escape = "\\" if found and found.escapechar == "\\" and '\\"' in sample else None
    dialect = {"delimiter": delimiter, "escapechar": escape, "skipinitialspace": True}

    head = list(islice(_records(data, skip, dialect), _HEAD))
    line, names = _header(head, options)
    body = _plain_body(data, line, len(names), delimiter) if not escape else None
    if body is None:
        rows = list(_records(data, line, dialect))
        return _table(names, _transpose(rows, len(names)), [n for n, _ in rows], options, delimiter)
    return _table(names, body, line + 1 + np.arange(len(body[0])), options, delimiter)


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _records(data: bytes, skip: int, dialect: dict[str, Any]) -> Iterator[_Row]:
    """The rows with any content after `skip` lines, each with the number of its last line."""
    reader = csv.reader(islice(_lines(data), skip, None), **dialect)
    line = skip
    try:
        for cells in reader:
            start, line = line + 1, skip + reader.line_num
            if line > start and not reader.dialect.strict:
                # An unclosed quote swallows rows, which only a strict reading notices.
                rest = _records(data, start - 1, dialect | {"strict": True})
                yield from islice(rest, 1)
                warn(f"Lines {start} to {line} are one row, because a quoted cell spans them.")
                yield from rest
                return
            if any(map(str.strip, cells)):
                yield line, cells
    except csv.Error as error:
        raise InputError(
            f'The row on line {line + 1} has an unmatched quote ({error}). Write " in a cell as "".'
        ) from error


def _plain_body(data: bytes, skip: int, width: int, delimiter: str) -> list[pa.Array] | None:
    """The columns by the fast reader, or None unless each line is one row of `width` cells."""
    if (b"  " if delimiter == " " else delimiter.encode() + b' "') in data or b'\n "' in data:
        return None
    start = sum(len(line.encode()) for line in islice(_lines(data), skip))
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != data.count(b"\n", start) + (not data.endswith(b"\n")):
        return None
    return [column.combine_chunks() for column in table.columns]


def _filled(cells: Sequence[Any]) -> list[int]:
    return [i for i, cell in enumerate(cells) if str(cell).strip()]


def _header(head: list[_Row], options: ReadOptions) -> tuple[int, list[str]]:
    """The line of the column names and the names, with "" for an unnamed column."""
    if len(head) < 2:
        raise InputError("The file needs a row of column names and at least one row of data.")
    filled = [_filled(cells) for _, cells in head]
    usual = Counter(map(len, filled[1:])).most_common(1)[0][0]
    wide = (i for i, at in enumerate(filled[:-1]) if at[-1] > 0 and 2 * len(at) > usual)
    # With two columns, the header of a row-number column and one variable is half filled.
    top = 0 if options.skip_rows is not None or (filled[0] == [1] and usual == 2) else next(wide, 0)
    line, cells = head[top]
    names = [_cell_text(cell).strip() for cell in cells]
    if top:
        title = " ".join(_cell_text(cell) for cell in head[0][1]).strip()
        warn(
            f"The column names are taken from line {line}, and the text above ({title[:40]!r}) "
            "is left out. Pass --skip-rows to choose the line."
        )
    named = pa.array([name for name in names if name])
    numeric = pc.match_substring_regex(named, NUMBER_LIKE).to_pylist()
    if options.skip_rows is None and 4 * sum(numeric) > len(numeric):
        raise InputError(
            f"Line {line} looks like data, not column names: {listing(names, 4)}. Add a header, "
            f"or pass --skip-rows with the number of lines above it ({line - 1} for this line)."
        )
    below = head[top + 1 :]
    if all(len(row) == len(names) + 1 for _, row in below):
        if not any(at[-1] == len(names) for at in filled[top + 1 :]):
            return line, [*names, ""]
        # R's write.table leaves its row names, which are distinct, out of the header.
        labels = {row[0] for _, row in below if not re.fullmatch(r"-?\d*[.,]\d+", row[0])}
        if len(labels) == len(below):
            return line, ["", *names]
    return line, names


def _transpose(rows: list[_Row], width: int) -> list[pa.Array]:
    for line, cells in rows:
        if len(cells) < width or _filled(cells[width:]):
            raise InputError(
                f"Line {line} has {len(cells)} cells where the header has {width}: "
                f"{listing(cells, 4)}. Correct the line, or pass --delimiter or --skip-rows."
            )
    return [pa.array([cells[i] for _, cells in rows], pa.string()) for i in range(width)]


def _cell_text(cell: Any) -> str:
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return str(int(cell) if whole else cell)


def _read_excel(data: bytes, suffix: str, options: ReadOptions) -> pd.DataFrame:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if options.sheet is not None:
        check_choice("--sheet", options.sheet, book.sheet_names)
    wanted = book.sheet_names if options.sheet is None else [options.sheet]
    merged = suffix != ".ods"  # calamine cannot list the merged cells of these
    grids = {name: _grid(book.get_sheet_by_name(name, load_merged_cells=merged)) for name in wanted}
    used = [name for name in wanted if any(map(_filled, grids[name]))] or wanted[:1]
    if len(used) > 1:
        raise InputError(f"The workbook has the sheets {listing(used)}. Pass --sheet to pick one.")
    numbered = islice(enumerate(grids[used[0]], 1), options.skip_rows, None)
    rows: list[_Row] = [(line, cells) for line, cells in numbered if _filled(cells)]
    top, names = _header(rows[:_HEAD], options)
    rows = [row for row in rows if row[0] > top]
    columns = []
    for name, cells in zip(names, zip(*(cells for _, cells in rows), strict=True), strict=True):
        text = [_cell_text(cell) for cell in cells]
        if name not in options.categorical and mostly(pa.array(text), NUMBER_LIKE):
            # A number cell has no decimal mark to get wrong, so it is written without one.
            pairs = zip(cells, text, strict=True)
            text = [_without_mark(t) if isinstance(cell, float) else t for cell, t in pairs]
        columns.append(pa.array(text))
    return _table(names, columns, [line for line, _ in rows], options)


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        # A cell merged downwards shows its value for every row but stores it in the first.
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _without_mark(number: str) -> str:
    """`1.25` as `125e-2`."""
    mantissa, _, power = number.partition("e")
    whole, _, fraction = mantissa.partition(".")
    return f"{whole}{fraction}e{int(power or 0) - len(fraction)}" if fraction else number


def _table(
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
    _check_names([column.name for column in columns], options)
    _check_rows(columns)
    typed = [column for column in columns if column.name not in options.categorical]
    marks = [options.decimal] if options.decimal else decimal_marks(typed, delimiter)
    return pd.DataFrame(
        {
            column.name: as_text(column.text).astype("category")
            if column.name in options.categorical
            else column.convert(marks, options.date_format)
            for column in columns
        }
    )


def _check_rows(columns: list[Column]) -> None:
    """Stop at a row of totals or a second header, which would pass for an observation."""
    text, lines = columns[0].text, columns[0].lines
    last = text[-1].as_py() or ""
    once = pc.index(text, last).as_py() == len(text) - 1
    if once and re.fullmatch(r"(?i)(grand )?totals?:?", last):
        raise InputError(f"Line {lines[-1]} starts with {last!r}: remove the row of totals.")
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


def _check_names(names: list[str], options: ReadOptions) -> None:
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


def _read_parquet(data: bytes, options: ReadOptions) -> pd.DataFrame:
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
    names = [name for name in table.column_names if not name.startswith("__index_level_")]
    _check_names(names, options)
    # Parquet stores categories of numbers as plain numbers, and only pandas' note tells.
    notes = (table.schema.pandas_metadata or {}).get("columns", [])
    factors = {note["field_name"] for note in notes if note["pandas_type"] == "categorical"}
    return pd.DataFrame({n: _parquet_column(n, table[n], n in factors, options) for n in names})


def _parquet_column(name: str, values: Any, factor: bool, options: ReadOptions) -> pd.Series:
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
        return pc.cast(values, pa.timestamp("ns")).to_pandas()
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
