"""Delimited text."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from rashomon_dalex.data.files.cells import warn
from rashomon_dalex.data.files.layout import HEAD_ROWS, Row, filled, find_header, typed_table
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.limits import MAX_ROWS, check_limit

_SAMPLE_CHARACTERS = 100_000
_BLOCK_CHARACTERS = 2**22


def read_text(file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
    remedy = "Pass --encoding, such as cp1252 or utf-16."
    try:
        text = io.TextIOWrapper(file, options.encoding, newline="")
    except LookupError:
        raise InputError(f"Unknown encoding {options.encoding!r}. {remedy}") from None
    try:
        with text:
            return _read(text, options)
    except UnicodeError as error:
        raise InputError(f"The file is not {options.encoding} text. {remedy}") from error


def _read(text: TextIO, options: ReadOptions) -> pd.DataFrame:
    dialect = _dialect(text, options)
    delimiter = dialect["delimiter"]
    line, names = find_header(_records(text, options.skip_rows or 0, dialect), options)
    _check_length(_below(text, line))
    data = _below(text, line).read().encode()
    _check_no_nul(b"\0" in data)
    body = None if dialect["escapechar"] else _plain_body(data, len(names), delimiter)
    if body is not None:
        return typed_table(names, body, line + 1 + np.arange(len(body[0])), options, delimiter)
    rows = list(_records(text, line, dialect))
    lines = [line for line, _ in rows]
    return typed_table(names, _transpose(rows, len(names)), lines, options, delimiter)


def _dialect(text: TextIO, options: ReadOptions) -> dict[str, Any]:
    sample = ""
    for line in islice(filter(str.strip, islice(_lines(text), options.skip_rows, None)), HEAD_ROWS):
        sample += line[:_SAMPLE_CHARACTERS]
        if len(sample) >= _SAMPLE_CHARACTERS:
            break
    _check_no_nul("\0" in sample)
    given = [options.delimiter.replace("\\t", "\t")] if options.delimiter else []
    found = Detector().detect(sample, delimiters=given or list(",;\t| ")) if sample else None
    delimiter = given[0] if given else (found and found.delimiter) or ","
    # R's write.table escapes a quote with a backslash.
    escape = "\\" if found and found.escapechar == "\\" and '\\"' in sample else None
    return {"delimiter": delimiter, "escapechar": escape, "skipinitialspace": True}


def _check_no_nul(has_nul: bool) -> None:
    if has_nul:
        raise InputError("The file has NUL bytes. If it is text, pass --encoding utf-16-le.")


def _check_length(body: TextIO) -> None:
    """Count lines a block at a time, and stop as soon as they are too many."""
    feeds = returns = 0
    while block := body.read(_BLOCK_CHARACTERS):
        feeds, returns = feeds + block.count("\n"), returns + block.count("\r")
        check_limit("Rows counted so far", max(feeds, returns), MAX_ROWS, "Pass a sample.")


def _lines(text: TextIO) -> Iterator[str]:
    text.seek(0)
    return chain([text.readline().removeprefix("\ufeff")], text)


def _below(text: TextIO, line: int) -> TextIO:
    text.seek(0)
    for _ in range(line):
        text.readline()
    return text


def _records(text: TextIO, skip: int, dialect: dict[str, Any]) -> Iterator[Row]:
    """The rows with any content after `skip` lines, each with the number of its last line."""
    reader = csv.reader(islice(_lines(text), skip, None), **dialect)
    line = skip
    try:
        for cells in reader:
            start, line = line + 1, skip + reader.line_num
            if line > start and not reader.dialect.strict:
                # An unclosed quote swallows rows, which only a strict reading notices.
                rest = _records(text, start - 1, dialect | {"strict": True})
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


def _plain_body(data: bytes, width: int, delimiter: str) -> list[pa.Array] | None:
    """The columns by the fast reader, or None unless each line is one row of `width` cells."""
    spaced = (b"  " if delimiter == " " else delimiter.encode() + b' "', b'\n "')
    if data.startswith(b' "') or any(spelling in data for spelling in spaced):
        return None
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != data.count(b"\n") + (not data.endswith(b"\n")):
        return None
    return [column.combine_chunks() for column in table.columns]


def _transpose(rows: list[Row], width: int) -> list[pa.Array]:
    for line, cells in rows:
        if len(cells) < width or filled(cells[width:]):
            raise InputError(
                f"Line {line} has {len(cells)} cells where the header has {width}: "
                f"{listing(cells, 4)}. Correct the line, or pass --delimiter or --skip-rows."
            )
    return [pa.array([cells[i] for _, cells in rows], pa.string()) for i in range(width)]
