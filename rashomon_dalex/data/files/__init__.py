"""Read a CSV, TSV, Excel or Parquet file into a data frame, or say what stands in the way."""

import io
from pathlib import Path

import pandas as pd

from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.files.parquet import read_parquet
from rashomon_dalex.data.files.text import read_text
from rashomon_dalex.data.files.workbook import read_workbook
from rashomon_dalex.errors import InputError

__all__ = ["ReadOptions", "read_table"]

_READERS = {
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], read_workbook),
}
_OTHER_WORKBOOKS = (".xlsb", ".ods")


def read_table(path: Path, options: ReadOptions | None = None) -> pd.DataFrame:
    """The file's table. Raises InputError where the file has no reading, or more than one."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_WORKBOOKS:
        raise InputError(f"{suffix} workbooks are not read. Save {path.name!r} as .xlsx or .csv.")
    try:
        with path.open("rb") as file:
            # The readers look at a file's size before they load it, and a pipe cannot go back.
            source = file if file.seekable() else io.BytesIO(file.read())
            return _READERS.get(suffix, read_text)(source, options or ReadOptions())
    except OSError as error:
        reason = error.strerror or " ".join(str(error).split())
        raise InputError(f"Cannot read {str(path)!r}: {reason.rstrip('.')}.") from error
