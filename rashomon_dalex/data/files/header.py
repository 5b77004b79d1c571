"""Where a file's header is, and what it calls the columns."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from rashomon_dalex.data.files.cells import NUMBER_LIKE, plain_text, warn
from rashomon_dalex.data.files.layout import (
    HEAD_ROWS,
    Header,
    Row,
    cell_text,
    check_row_width,
    check_width,
    filled,
)
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, listing

QUALTRICS_ID = '{"ImportId":'
"""How each cell in the third row of such an export starts."""


def find_header(rows: Iterable[Row], options: ReadOptions) -> Header:
    head = []
    for row in islice(rows, HEAD_ROWS):
        check_row_width(len(filled(row[1])))
        head.append(row)
    if not options.header:
        return _made_up(head, options)
    _check_has_data(head[1:])
    head = head[_title_rows(head, options) :]
    names = _texts(head[0])
    _check_not_data(head[0][0], names, options)
    n_rows = options.header_rows or _known_header_rows(head)
    _check_has_data(head[n_rows:])
    labels = dict(zip(names, _texts(head[1]), strict=False)) if n_rows > 1 else {}
    return Header(head[n_rows - 1][0], _with_unnamed(names, head[n_rows:]), labels)


def _texts(row: Row) -> list[str]:
    return [plain_text(cell_text(cell)) for cell in row[1]]


def _check_has_data(rows: list[Row]) -> None:
    if not rows:
        raise InputError("The file needs a row of column names and at least one row of data.")


def _made_up(head: list[Row], options: ReadOptions) -> Header:
    """The names that R would give."""
    if not head:
        raise InputError("The file needs at least one row of data.")
    names = [f"V{k}" for k in range(1, len(head[0][1]) + 1)]
    return Header(options.skip_rows or 0, names, {})


def _title_rows(head: list[Row], options: ReadOptions) -> int:
    places = [filled(cells) for _, cells in head]
    usual = Counter(map(len, places[1:])).most_common(1)[0][0]
    wide = (i for i, at in enumerate(places[:-1]) if at[-1] > 0 and 2 * len(at) > usual)
    # With two columns, the header of a row-number column and one variable is half filled.
    top = 0 if options.skip_rows is not None or (places[0] == [1] and usual == 2) else next(wide, 0)
    if top:
        title = " ".join(cell_text(cell) for cell in head[0][1]).strip()
        warn(
            f"The column names are taken from line {head[top][0]}, and the text above "
            f"({title[:40]!r}) is left out. Pass --skip-rows to choose the line."
        )
    return top


def _check_not_data(line: int, names: list[str], options: ReadOptions) -> None:
    named = pa.array([name for name in names if name], pa.string())
    check_width(len(named))
    numeric = pc.match_substring_regex(named, NUMBER_LIKE).to_pylist()
    if options.skip_rows is None and 4 * sum(numeric) > len(numeric):
        raise InputError(
            f"Line {line} looks like data, not column names: {listing(names, 4)}. Pass "
            "--no-header if the file has none, or --skip-rows with the number of lines above "
            f"the header ({line - 1} for this line)."
        )


def _known_header_rows(head: list[Row]) -> int:
    if len(head) < 3 or not all(text.startswith(QUALTRICS_ID) for text in _texts(head[2])):
        return 1
    warn(f"Lines {head[0][0]} to {head[2][0]} are read as the header of a Qualtrics export.")
    return 3


def _with_unnamed(names: list[str], below: list[Row]) -> list[str]:
    """With "" for a column that the rows have and the header lacks."""
    if not all(len(cells) == len(names) + 1 for _, cells in below):
        return names
    if not any(filled(cells[-1:]) for _, cells in below):
        return [*names, ""]
    # R's write.table leaves its row names, which are distinct, out of the header.
    labels = {cells[0] for _, cells in below if not re.fullmatch(r"-?\d*[.,]\d+", cells[0])}
    return ["", *names] if len(labels) == len(below) else names
