"""Excel workbooks."""

import zipfile
from itertools import islice
from typing import Any, BinaryIO
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from rashomon_dalex.data.files.cells import NUMBER_LIKE, mostly
from rashomon_dalex.data.files.header import find_header
from rashomon_dalex.data.files.layout import (
    HEAD_ROWS,
    Row,
    cell_text,
    check_row_width,
    filled,
    typed_table,
)
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, check_choice, listing


def read_workbook(file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
    try:
        grid = _only_grid(file, options.sheet)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise OSError(f"it does not open as an Excel workbook ({error})") from error
    numbered = islice(enumerate(grid, 1), options.skip_rows, None)
    rows: list[Row] = [(line, cells) for line, cells in numbered if filled(cells)]
    header = find_header(rows, options)
    names, rows = header.names, [row for row in rows if row[0] > header.last_line]
    columns = []
    for name, cells in zip(names, zip(*(cells for _, cells in rows), strict=True), strict=True):
        text = [cell_text(cell) for cell in cells]
        if name not in options.categorical and mostly(pa.array(text), NUMBER_LIKE):
            # A number cell has no decimal mark to get wrong, so it is written without one.
            pairs = zip(cells, text, strict=True)
            text = [_without_mark(t) if isinstance(cell, float) else t for cell, t in pairs]
        columns.append(pa.array(text))
    return typed_table(header, columns, [line for line, _ in rows], options)


def _only_grid(file: BinaryIO, sheet: str | None) -> list[list[Any]]:
    if zipfile.is_zipfile(file):
        _check_widths(zipfile.ZipFile(file), sheet)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    if sheet is not None:
        check_choice("--sheet", sheet, book.sheet_names)
    wanted = book.sheet_names if sheet is None else [sheet]
    grids = {name: _grid(book.get_sheet_by_name(name, load_merged_cells=True)) for name in wanted}
    used = [name for name in wanted if any(map(filled, grids[name]))] or wanted[:1]
    if len(used) > 1:
        raise InputError(f"The workbook has the sheets {listing(used)}. Pass --sheet to pick one.")
    return grids[used[0]]


def _check_widths(archive: zipfile.ZipFile, sheet: str | None) -> None:
    """Look at the first rows, as calamine tells a sheet's width only once it has loaded it all.

    No workbook format can hold too many rows, and .xls cannot hold too many columns.
    """
    for part in _sheet_parts(archive, sheet):
        with archive.open(part) as xml:
            rows = (e for _, e in ElementTree.iterparse(xml) if e.tag.endswith("}row"))
            for row in islice(rows, HEAD_ROWS):
                check_row_width(sum(len(cell) > 0 for cell in row))


def _sheet_parts(archive: zipfile.ZipFile, sheet: str | None) -> list[str]:
    index = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if not set(index) <= set(archive.namelist()):
        return []
    book, links = (ElementTree.fromstring(archive.read(name)) for name in index)
    wanted = [e for e in book.iterfind(".//{*}sheet") if sheet in (None, e.get("name"))]
    ids = {value for e in wanted for key, value in e.items() if key.endswith("}id")}
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
    return [name for name in archive.namelist() if name.endswith(targets)]


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    rows = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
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
