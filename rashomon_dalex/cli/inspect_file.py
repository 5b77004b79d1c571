"""`rashomon-dalex inspect`: how a file is read."""

import argparse
from functools import partial
from typing import Any

from rashomon_dalex.cli.parser import Flags
from rashomon_dalex.cli.reading import add_reading_flags
from rashomon_dalex.errors import InputError, listing

SHOWN_LEVELS = 5
SHOWN_ROWS = 5


def add_parser(subparsers: Any) -> None:
    summary = "show how a file is read, without starting H2O"
    parser = subparsers.add_parser("inspect", help=summary, description=summary)
    parser.add_argument(
        "file", metavar="FILE", help="a text, Excel, Parquet, Stata, SPSS, SAS or R file"
    )
    parser.set_defaults(run=partial(run, add_reading_flags(parser)))


def run(reading: Flags, options: argparse.Namespace) -> int:
    from tabulate import tabulate

    from rashomon_dalex.cli.sources import ON_CLUSTER, check_reading_applies, read_source
    from rashomon_dalex.data.variable_labels import variable_labels

    if options.file.startswith(ON_CLUSTER):
        raise InputError("inspect shows how a file is read, and takes no frame of a cluster.")
    frame = read_source(options.file, given := reading.given(options))
    check_reading_applies(given, options.file)
    labels, frame.attrs = variable_labels(frame), {}  # pandas would copy them for every column
    columns = [_describe(frame[name]) for name in frame.columns]
    if labels:
        columns = [one | {"label": labels.get(one["column"], "")} for one in columns]
    print(f"{options.file}: {len(frame):,} rows, {frame.shape[1]:,} columns\n")
    print(tabulate(columns, headers="keys", disable_numparse=True), end="\n\n")
    print(frame.head(SHOWN_ROWS).to_string(index=False, max_colwidth=30))
    return 0


def _describe(values: Any) -> dict[str, Any]:
    from rashomon_dalex.data.columns import Column, level_text

    column, present = Column.describe(values), values.dropna()
    if present.empty:
        held = "none"
    elif column.is_categorical:
        held = listing(column.texts, SHOWN_LEVELS)
    else:
        ends = (level_text(end).removesuffix(" 00:00:00") for end in (present.min(), present.max()))
        held = " to ".join(ends)
    return {
        "column": column.name,
        "type": column.kind,
        "missing": len(values) - len(present),
        "distinct": present.nunique(),
        "values": held,
    }
