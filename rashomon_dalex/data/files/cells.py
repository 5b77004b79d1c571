"""Turn columns of text into numbers, booleans, dates or text, without guessing."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, RashomonWarning

# Wider than what parses, so that `12%` or `$5` stops the read instead of becoming a level.
_SIGN = r"[-+−–($€£¥'\s\pZ]*"
NUMBER_LIKE = rf"^{_SIGN}[.,]?\d[\d.,'’\s\pZ]*([eE][-+]?\d+)?[-%)$€£¥\s\pZ]*$"
_WITH_UNIT = r"^(-?\d[\d.,]*\pZ*[\pL°][\pL/²³]*|[A-Z]{3}\pZ-?\d[\d.,]*)$"
_SPREADSHEET_ERROR = r"^#[\p{Lu}/0_]+[!?]$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE_LIKE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})"
    rf"|\d\d?[-/. ]*{_MONTH}[-/., ]*\d{{2,4}}|{_MONTH}[-/. ]+\d\d?[-/., ]+\d{{2,4}})"
    r"([T, ]+\d\d?:.*)?$"
)
_UNSEEN = str.maketrans("\u00a0\u2007\u2009\u202f", "    ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p")


def warn(message: str) -> None:
    warnings.warn(message, RashomonWarning, stacklevel=2)


def plain_text(text: str) -> str:
    """One spelling for what looks the same: no-break spaces, unseen marks, composed accents."""
    return unicodedata.normalize("NFC", text.translate(_UNSEEN)).strip()


def clean(text: pa.Array, missing: Sequence[str]) -> pa.Array:
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        distinct = pc.unique(text).drop_null()
        spelt = pa.array(map(plain_text, distinct.to_pylist()), text.type)
        text = spelt.take(pc.index_in(text, distinct))
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(text, pa.array(["", *map(plain_text, missing)])), None, text)


def as_text(text: pa.Array) -> pd.Series:
    values = text.to_pandas()
    return values.where(values.notna(), np.nan)


def mostly(text: pa.Array, pattern: str) -> bool:
    """Whether half the cells match, or most distinct values, as when one word fills the gaps."""
    counts = pc.value_counts(text.drop_null())
    hits = pc.match_substring_regex(counts.field("values"), pattern).to_numpy(False)
    weights = counts.field("counts").to_numpy()
    return bool(hits.any() and (2 * weights[hits].sum() >= weights.sum() or hits.mean() > 0.5))


def _number_pattern(mark: str) -> str:
    group = "[" + {".": ",", ",": "."}[mark] + r"'’\pZ]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return rf"(?i)^[-+−]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity)$"


@dataclass
class Column:
    """Trimmed cells, null where missing, and the line of the file that each came from."""

    name: str
    text: pa.Array
    lines: np.ndarray

    def __post_init__(self) -> None:
        # The decimal marks under which every cell is a number.
        self.marks = [mark for mark in ".," if self.every(_number_pattern(mark))]

    def matches(self, pattern: str) -> pa.Array:
        return pc.match_substring_regex(self.text, pattern)

    def every(self, pattern: str) -> bool:
        # Most patterns fail within the first cells, which spares a pass over the rest.
        parts = (pc.match_substring_regex(part, pattern) for part in (self.text[:100], self.text))
        return all(pc.all(part, min_count=0).as_py() for part in parts)

    def first(self, where: pa.Array) -> str:
        row = pc.index(where, True).as_py()
        return f"Column {self.name!r} has {self.text[row].as_py()!r} on line {self.lines[row]}"

    def check_no_errors(self) -> None:
        """A formula that failed says nothing on whether the value is missing."""
        if not pc.any(pc.starts_with(self.text, "#")).as_py():
            return
        if pc.any(failed := self.matches(_SPREADSHEET_ERROR)).as_py():
            raise InputError(
                f"{self.first(failed)}, a spreadsheet's error. Correct the formula, or pass "
                "--missing with that value."
            )

    def convert(self, marks: Sequence[str], options: ReadOptions) -> pd.Series:
        """The typed column. `marks` are the decimal marks that the file may be using."""
        if self.text.null_count == len(self.text):
            return pd.Series(np.nan, index=range(len(self.text)))
        keep, date_format = f"--categorical {self.name!r}", options.date_format
        if date_format and (dates := self._dates_as(date_format)) is not None:
            return dates
        zeros = self.text.filter(pc.starts_with(self.text, "0"))
        codes = pc.and_(pc.ascii_is_decimal(zeros), pc.not_equal(zeros, "0"))
        if pc.any(codes).as_py() and self.every(r"^[\pL\d-]+$"):
            zero = self.first(self.matches(r"^0\d+$"))
            warn(f"{zero}, so it is read as text codes. Pass {keep} to confirm.")
            return as_text(self.text)
        if usable := [mark for mark in self.marks if mark in marks]:
            if len(usable) > 1 and pc.any(unclear := self.matches("[.,]")).as_py():
                raise InputError(
                    f"{self.first(unclear)}, where the mark may separate decimals or thousands. "
                    "Pass --decimal . or --decimal , to name the decimal mark."
                )
            return self._numbers_except(options.missing, usable[0])
        if self.every("(?i)^(true|false)$"):
            if self.text.null_count:
                return as_text(pc.utf8_capitalize(self.text))
            return self.matches("(?i)true").to_pandas()
        if mostly(self.text, DATE_LIKE):
            return self._dates(date_format)
        if mostly(self.text, NUMBER_LIKE):
            if pc.any(quoted := self.matches("^['\"]")).as_py():
                raise InputError(
                    f"{self.first(quoted)}, with a quote in a column that looks numeric. Remove "
                    f"it, or pass --quote with the mark that encloses cells, or {keep}."
                )
            fits = {mark: self.matches(_number_pattern(mark)) for mark in marks}
            mark = max(fits, key=lambda mark: pc.sum(fits[mark]).as_py())
            raise InputError(
                f"{self.first(pc.invert(fits[mark]))}, which is not a plain number with decimal "
                f"mark {mark!r}, in a column that looks numeric. Correct it, or pass --missing "
                f"with that value, --decimal or {keep}."
            )
        if mostly(self.text, _WITH_UNIT):
            unit = self.first(self.matches(_WITH_UNIT))
            warn(f"{unit}, so it is read as text. Remove the units, or pass {keep} to confirm.")
        return as_text(self.text)

    def _numbers_except(self, missing: Sequence[str], mark: str) -> pd.Series:
        """`--missing -999` also means `-999.0`, as a column of fractions writes it."""
        numbers, words = self._numbers(mark), pa.array(missing, pa.string())
        words = words.filter(pc.match_substring_regex(words, _number_pattern(mark)))
        if len(words) == 0:
            return numbers
        return numbers.mask(numbers.isin(Column(self.name, words, self.lines)._numbers(mark)))

    def _numbers(self, mark: str) -> pd.Series:
        text = self.text
        if mark == ",":
            text = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
        try:
            numbers = pc.cast(text, pa.float64())
        except pa.ArrowInvalid:
            text = pc.replace_substring_regex(text, r"[,'’\pZ]", "")
            text = pc.replace_substring(text, "−", "-")
            numbers = pc.cast(text, pa.float64())
        digits = pc.utf8_ltrim(text, "+")
        if not pc.all(pc.ascii_is_decimal(pc.utf8_ltrim(digits, "-"))).as_py():
            return numbers.to_pandas()
        size = pc.abs(numbers)
        if pc.any(long := pc.greater_equal(size, 2.0 ** (53 if text.null_count else 63))).as_py():
            raise InputError(
                f"{self.first(long)}, which has too many digits to be held exactly. "
                f"Pass --categorical {self.name!r} if it is a code."
            )
        return pc.cast(digits, pa.int64()).to_pandas()

    def _dates_as(self, date_format: str) -> pd.Series | None:
        """The dates in the user's format, or None when this column is not written in it."""
        if _parse(as_text(self.text.drop_null()[:100]), date_format).notna().mean() <= 0.5:
            return None
        return self._only([_parse(as_text(self.text), date_format)])

    def _dates(self, date_format: str | None) -> pd.Series:
        text = as_text(self.text)
        dated = text.where(self.matches(DATE_LIKE).fill_null(False).to_numpy(False))
        readings = []
        if dated.dropna().str.match(r"\d{4}-\d\d-").all():
            zoned = dated.str.contains(r":.*[-+Z]", na=False)
            # A time without an offset cannot be placed among times that have one.
            reading = _parse(dated.where(zoned) if zoned.any() else dated, "ISO8601")
            readings = [reading.dt.tz_localize("UTC") if zoned.any() else reading]
        if not readings or readings[0].count() < dated.count():
            words = dated.str.replace(r"[-/., ]+", " ", regex=True)
            sample = words.dropna().iloc[:1]
            formats = [day + time for day, time in product(_DAYS, _TIMES)]
            readings += [_parse(words, f) for f in formats if _parse(sample, f).count()]
        if date_format and _parse(text[:100], date_format).count():
            readings = [_parse(text, date_format)]
        return self._only(readings)

    def _only(self, readings: list[pd.Series]) -> pd.Series:
        """The one reading that covers every cell."""
        text = as_text(self.text)
        best = max(readings, key=pd.Series.count, default=pd.Series(pd.NaT, index=text.index))
        if (unread := best.isna() & text.notna()).any():
            raise InputError(
                f"{self.first(pa.array(unread))}, which does not fit one date format with a "
                "four-digit year. Correct it, or pass --date-format (such as %d/%m/%y), "
                f"--missing with that value or --categorical {self.name!r}."
            )
        for other in readings:
            if other.count() == best.count() and not other.equals(best):
                raise InputError(
                    f"{self.first(pa.array(other.ne(best) & text.notna()))}, where the day or the "
                    "month may come first. Pass --date-format, such as %d/%m/%Y or %m/%d/%Y."
                )
        return best


def decimal_marks(columns: Sequence[Column], delimiter: str) -> list[str]:
    """The decimal marks that the file's numbers leave possible."""
    proof = {column.marks[0]: column.name for column in columns if len(column.marks) == 1}
    if len(proof) > 1:
        raise InputError(
            f"Column {proof['.']!r} has decimal points but {proof[',']!r} has decimal commas. "
            "Use one mark, or pass --categorical for a column that holds codes."
        )
    if proof:
        return list(proof)
    if delimiter == "," and all(column.every("^[^,]*$") for column in columns if column.marks):
        return ["."]
    return [".", ","]


def _parse(text: pd.Series, date_format: str) -> pd.Series:
    try:
        dates = pd.to_datetime(text, format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"--date-format {date_format!r} is not valid: {error}.") from error
    return dates if "%z" in date_format.lower() else dates.dt.tz_localize(None)
