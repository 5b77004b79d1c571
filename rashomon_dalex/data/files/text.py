"""Delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from rashomon_dalex.data.files.cells import warn
from rashomon_dalex.data.files.header import find_header
from rashomon_dalex.data.files.layout import HEAD_ROWS, Row, filled, typed_table
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.limits import MAX_LINE_CHARACTERS, MAX_ROWS, check_limit

_SAMPLE_CHARACTERS = 100_000
_BLOCK_CHARACTERS = 2**22


def read_text(file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
    encoding, remedy = options.encoding or "utf-8", "Pass --encoding, such as cp1252 or utf-16."
    try:
        text = io.TextIOWrapper(file, encoding, newline="")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. {remedy}") from None
    try:
        with text:
            return _read(text, options)
    except UnicodeError as error:
        raise InputError(
            f"The file is not {encoding} text. {remedy} If it is no text at all, give it the "
            "extension of its format."
        ) from error


def _read(text: TextIO, options: ReadOptions) -> pd.DataFrame:
    dialect = _dialect(text, options)
    delimiter = dialect["delimiter"]
    header = find_header(_records(text, options.skip_rows or 0, dialect), options)
    if dialect["quotechar"] == "'":  # OpenML's files have double quotes in the header alone
        header = header._replace(names=[re.sub('^"(.*)"$', r"\1", n) for n in header.names])
    line, width = header.last_line, len(header.names)
    _check_length(_below(text, line))
    data = _below(text, line).read().encode()
    _check_no_nul(b"\0" in data)
    body = (
        None if dialect["escapechar"] else _plain_body(data, width, delimiter, dialect["quotechar"])
    )
    if body is not None:
        return typed_table(header, body, line + 1 + np.arange(len(body[0])), options, delimiter)
    rows = list(_records(text, line, dialect))
    lines = [line for line, _ in rows]
    return typed_table(header, _transpose(rows, width), lines, options, delimiter)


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
    quote = options.quote or _quote(sample, delimiter)
    # R's write.table escapes a quote with a backslash.
    escape = "\\" if found and found.escapechar == "\\" and f"\\{quote}" in sample else None
    return {
        "delimiter": delimiter,
        "quotechar": quote,
        "escapechar": escape,
        "skipinitialspace": True,
    }


def _quote(sample: str, delimiter: str) -> str:
    """Single quotes must enclose a whole cell, as `'90s` and `O'Brien` are text."""
    edge = rf"[{re.escape(delimiter)}\r\n]"
    lines = f"\n{sample}\n"
    has_single = re.search(rf"{edge} *'[^'\r\n]*' *{edge}", lines)
    has_double = re.search(rf'{edge} *"', re.sub(r"^[^\r\n]*", "", sample))
    return "'" if has_single and not has_double else '"'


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
    mark = "\ufeff"
    # A small compressed file can hold a line that does not fit in memory.
    while line := text.readline(MAX_LINE_CHARACTERS + 1):
        check_limit("Characters read of one line", len(line), MAX_LINE_CHARACTERS, "Is it a table?")
        yield line.removeprefix(mark)
        mark = ""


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
        quote = dialect["quotechar"]
        raise InputError(
            f"The row on line {line + 1} has an unmatched quote ({error}). Write {quote} in a "
            f"cell as {quote * 2}, or pass --quote."
        ) from error


def _plain_body(data: bytes, width: int, delimiter: str, quote: str) -> list[pa.Array] | None:
    """The columns by the fast reader, or None unless each line is one row of `width` cells."""
    late = f" {quote}".encode()
    spaced = (b"  " if delimiter == " " else delimiter.encode() + late, b"\n" + late)
    if data.startswith(late) or any(spelling in data for spelling in spaced):
        return None
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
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
                f"{listing(cells, 4)}. Correct the line, or pass --delimiter, --quote or "
                "--skip-rows."
            )
    return [pa.array([cells[i] for _, cells in rows], pa.string()) for i in range(width)]
