"""The user's say in how a file is read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError, check_choice, check_count

MOST_HEADER_ROWS = 10
MISSING = ("NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", ".")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is the command-line flag of the same name."""

    delimiter: str | None = None
    quote: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool = True
    """False for --no-header."""
    header_rows: int | None = None
    encoding: str | None = None
    categorical: Sequence[str] = ()
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.delimiter is not None and not re.fullmatch(r"\\t|[\t !#-~]", self.delimiter):
            raise InputError(f"--delimiter must be one character or \\t, not {self.delimiter!r}.")
        if self.quote is not None:
            check_choice("--quote", self.quote, ['"', "'"])
        if self.decimal is not None:
            check_choice("--decimal", self.decimal, [".", ","])
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(f"--date-format must look like %d/%m/%Y, not {self.date_format!r}.")
        if self.skip_rows is not None:
            check_count("--skip-rows", self.skip_rows, low=0)
        if not isinstance(self.header, bool):  # to pandas, 0 means that there is one
            raise InputError(f"header must be True or False, not {self.header!r}.")
        if self.header_rows is not None:
            check_count("--header-rows", self.header_rows, high=MOST_HEADER_ROWS)
            if not self.header:
                raise InputError("--header-rows does not apply with --no-header.")
        for name in ("categorical", "missing", "not_missing"):
            object.__setattr__(self, name, _as_words(getattr(self, name)))

    @property
    def markers(self) -> list[str]:
        return [word for word in (*MISSING, *self.missing) if word not in self.not_missing]


def _as_words(given: Any) -> tuple[str, ...]:
    """One value or several, and numbers as a file would write them."""
    if given is None:
        return ()
    is_single = isinstance(given, str) or not isinstance(given, Iterable)
    return tuple(map(level_text, [given] if is_single else given))
