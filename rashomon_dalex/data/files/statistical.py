"""Stata, SPSS and SAS files."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from rashomon_dalex.data.files.coded import CodedColumn, coded_table, dates, without_ranges
from rashomon_dalex.data.files.layout import check_names
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.limits import MAX_ROWS, check_limit

DAY = 86_400
TRANSPORT_RECORD_BYTES = 80


@dataclass(frozen=True)
class Format:
    name: str
    function: str
    """pyreadstat's reader."""
    first_day: str
    """From which its dates count."""
    date_units: Mapping[str, float]
    """In seconds, by a pattern for the display formats that mark a number as a date."""
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def read(self, file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
        _, header = self._parse(file, options, metadataonly=True)
        check_names(header.column_names, options)
        n_rows = header.number_rows
        if n_rows is None:  # a transport file does not say, but its rows have one width
            n_rows = file.seek(0, io.SEEK_END) // sum(header.variable_storage_width.values())
        check_limit("Rows", n_rows, MAX_ROWS, "Pass a sample.")
        if self.function == "read_xport":
            _check_one_whole_data_set(file)
        # pyreadstat's own dates would turn a duration of 30 hours into 06:00.
        table, header = self._parse(file, options, disable_datetime_conversion=True)
        return coded_table([self._column(table[name], header) for name in table], options)

    def _parse(self, file: BinaryIO, options: ReadOptions, **more: bool) -> Any:
        import pyreadstat

        file.seek(0)
        try:
            reader = getattr(pyreadstat, self.function)
            return reader(file, encoding=options.encoding, **self.arguments, **more)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            is_of_text = re.search("encoding|character set|codec", str(error))
            remedy = ". Pass --encoding, such as cp1252" if is_of_text else ""
            raise OSError(f"it does not open as {self.name} ({error}){remedy}") from error

    def _column(self, values: pd.Series, header: Any) -> CodedColumn:
        name = str(values.name)
        labels = header.variable_value_labels.get(name, {})
        ranges = [(ends["lo"], ends["hi"]) for ends in header.missing_ranges.get(name, ())]
        label = header.column_names_to_labels.get(name)
        if header.readstat_variable_types[name] == "string":
            # These programs have no other way to write that text is missing.
            text = values.astype(object).where(values.notna() & (values != ""), np.nan)
            return CodedColumn(name, text, label, labels, ranges)
        numbers = pd.to_numeric(values)
        for pattern, unit in self.date_units.items():
            if re.fullmatch(pattern, header.original_variable_types[name] or ""):
                start = np.datetime64(self.first_day, "s").astype(np.int64)
                seconds = without_ranges(numbers, ranges).to_numpy(np.float64) * unit + start
                return CodedColumn(name, dates(name, seconds), label)
        # The labels of Stata's missing values .a to .z come under those letters.
        labels = {code: text for code, text in labels.items() if not isinstance(code, str)}
        return CodedColumn(name, numbers, label, labels, ranges)


def _check_one_whole_data_set(file: BinaryIO) -> None:
    """Nothing in a transport file says where its rows end, so pyreadstat takes all that follows."""
    file.seek(0)
    content = file.read()
    if len(content) % TRANSPORT_RECORD_BYTES:
        raise OSError("it is cut short")
    if content.count(b"HEADER RECORD*******MEMB") > 1:
        raise OSError("it holds several data sets. Export the one that you want alone")


_SAS_DATES = {
    r"(?i)(DATETIME|DATEAMPM|MDYAMPM|DTDATE|(B|E|IS)8601D[NTZ])[\d.]*": 1,
    r"(?i)(DATE|(WEEK|WORD)DAT[EX]|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|MONYY|YYMON|(B|E|IS)8601DA)"
    r"[\d.]*": DAY,
}
_SPSS = Format(
    "an SPSS file",
    "read_sav",
    "1582-10-14",
    {r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*": 1},
    {"user_missing": True},  # or it would not tell which labels belong to missing codes
)
FORMATS = {
    ".dta": Format("a Stata file", "read_dta", "1960-01-01", {"%-?t?d.*": DAY, "%-?t[cC].*": 1e-3}),
    ".sav": _SPSS,
    ".zsav": _SPSS,
    ".sas7bdat": Format("a SAS data set", "read_sas7bdat", "1960-01-01", _SAS_DATES),
    ".xpt": Format("a SAS transport file", "read_xport", "1960-01-01", _SAS_DATES),
}
