"""Read a data file into a data frame, or say what stands in the way."""

import io
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from rashomon_dalex.data.files import compressed, statistical
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.files.parquet import read_parquet
from rashomon_dalex.data.files.r_data import read_r_data
from rashomon_dalex.data.files.text import read_text
from rashomon_dalex.data.files.workbook import read_workbook
from rashomon_dalex.errors import InputError

__all__ = ["ReadOptions", "read_table"]

_READERS = {
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], read_workbook),
    **dict.fromkeys([".rds", ".rdata", ".rda"], read_r_data),
    **{suffix: program.read for suffix, program in statistical.FORMATS.items()},
}
_UNSUPPORTED = {
    "Apple Numbers": ".numbers",
    "ARFF": ".arff",
    "Arrow IPC": ".arrow .feather .ipc",
    "Avro": ".avro",
    "binary Excel": ".xlsb",
    "database": ".accdb .db .dbf .duckdb .mdb .sqlite .sqlite3",
    "fst": ".fst",
    "HDF5": ".h5 .hdf5",
    "HTML": ".htm .html",
    "JSON": ".json .jsonl .ndjson",
    "MATLAB": ".mat",
    "NetCDF": ".nc",
    "NumPy": ".npy .npz",
    "OpenDocument": ".ods",
    "ORC": ".orc",
    "PDF": ".pdf",
    "pickle": ".joblib .pickle .pkl",
    "qs": ".qs .qs2",
    "SAS catalog": ".sas7bcat",
    "SPSS portable": ".por",
    "Word": ".doc .docx",
    "XML": ".xml",
}
_OTHER_ARCHIVES = (".7z", ".lz4", ".rar", ".tar", ".tgz", ".zst")


def read_table(path: str | PathLike[str], options: ReadOptions | None = None) -> pd.DataFrame:
    """The file's table. Raises InputError where the file has no reading, or more than one."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must name a file, not be a {type(path).__name__}.")
    path = Path(path).expanduser()
    _check_supported(path)
    try:
        with path.open("rb") as file:
            # The readers look at a file's size before they load it, and a pipe cannot go back.
            source = file if file.seekable() else io.BytesIO(file.read())
            return _read(source, path, options or ReadOptions())
    except (OSError, *compressed.ERRORS) as error:
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"Cannot read {str(path)!r}: {reason.rstrip('.')}.") from error


def _read(file: BinaryIO, path: Path, options: ReadOptions) -> pd.DataFrame:
    suffix = path.suffix.lower()
    if suffix not in compressed.SUFFIXES:
        return _READERS.get(suffix, read_text)(file, options)
    inner, content = compressed.unpacked(file, path)
    with content:
        _check_supported(inner)
        if inner.suffix.lower() in (*_READERS, *compressed.SUFFIXES):
            raise InputError(f"Only text is read while compressed. Unpack {path.name!r} first.")
        return read_text(content, options)


def _check_supported(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in _OTHER_ARCHIVES:
        raise InputError(f"{suffix} archives are not read. Unpack {path.name!r} first.")
    for name, suffixes in _UNSUPPORTED.items():
        if suffix in suffixes.split():
            raise InputError(
                f"{suffix} files ({name}) are not read. "
                f"Save the table in {path.name!r} as .xlsx, .csv or .parquet."
            )
