"""The user's say in how a file is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rashomon_dalex.errors import InputError, check_choice, check_count

MISSING = ("NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", ".")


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
