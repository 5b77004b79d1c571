"""`rd.read`."""

import re
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from typing import Literal

import pandas as pd

from rashomon_dalex.data.files import ReadOptions, read_table
from rashomon_dalex.errors import InputError

_KEYWORDS = {f"--{f.name}".replace("_", "-"): f"{f.name}=" for f in fields(ReadOptions)}
_KEYWORDS["--no-header"] = "header=False"


def read(
    path: str | PathLike[str],
    *,
    delimiter: str | None = None,
    quote: Literal['"', "'"] | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
    header: bool = True,
    header_rows: int | None = None,
    encoding: str | None = None,
    categorical: str | Sequence[str] = (),
    missing: str | float | Sequence[str | float] = (),
    not_missing: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Read a data file as the command line does.

    The extension tells the format: Stata (.dta), SPSS (.sav, .zsav), SAS (.sas7bdat, .xpt),
    R (.rds, .RData, .rda), Excel (.xlsx, .xlsm, .xls), Parquet, or delimited text, which may be
    compressed (.gz, .bz2, .xz, .zip). Codes that the file declares missing become NaN, and a
    column becomes a category if each of its values has a label.

    Args:
        path: The file.
        delimiter, quote: The characters between and around the cells of a text file. By default
            they are detected.
        decimal: The decimal mark. By default the file's numbers tell.
        date_format: A `strptime` format, such as "%d/%m/%Y". By default each column's dates tell.
        sheet: The sheet of a workbook, or the data frame of an .RData file, if there are several.
        skip_rows: The number of lines above the header. By default a title is detected.
        header: False if the first row is data. The columns are then called V1, V2 and so on.
        header_rows: The rows that the header takes. The first holds the names, the second the
            variable labels, and any others are left out.
        encoding: Such as "cp1252". By default the one that the file declares, or else UTF-8.
        categorical: Columns to read as categories, though they hold numbers.
        missing: More values that mean missing, such as -999, or their value labels.
        not_missing: Words to keep as text that would mean missing in a text file, such as "NA" for
            Namibia.

    Returns:
        A pandas frame, with any variable labels in `attrs["variable_labels"]`. Figures take them
        as their default titles. If the file can be read in more than one way, an `InputError` names
        the cause and the option that settles it.

    Example:
        data = rashomon_dalex.read("survey.sav", missing=["Don't know"])
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    try:
        return read_table(path, ReadOptions(**options))
    except InputError as error:
        flags = [flag for flag in re.findall(r"--[a-z-]+", str(error)) if flag in _KEYWORDS]
        if flags:
            pairs = (f"{flag} is {_KEYWORDS[flag]}" for flag in dict.fromkeys(flags))
            error.add_note(f"In rd.read, {', '.join(pairs)}")
        raise
