"""One column's type, and its values as doubles and back.

Numbers stay as they are, dates become milliseconds since 1970 (as in H2O), a category becomes
the position of its level, and a missing value becomes NaN.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.spelling import Spelling
from rashomon_dalex.errors import InputError

Kind = Literal["numeric", "date", "categorical"]
MS_PER_DAY = 86_400_000
FIRST_YEAR, LAST_YEAR = 1678, 2261

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float", "decimal", "empty"], "numeric"),
    **dict.fromkeys(["datetime64", "datetime", "date"], "date"),
    **dict.fromkeys(["string", "boolean", "categorical"], "categorical"),
}


class Label(str):
    """A level that stands for a code, as in SPSS and Stata files. Either of the two finds it."""

    code: Any

    @classmethod
    def of(cls, text: str, code: Any) -> Label:
        label = cls(text)
        label.code = code
        return label


def level_text(level: Any) -> str:
    """A level's name. 1 and 1.0 are one level: a missing value turns integers into floats."""
    if isinstance(level, float | np.floating) and float(level).is_integer():
        return str(int(level))
    return str(level)


@dataclass(frozen=True)
class Column:
    name: Hashable
    kind: Kind
    dtype: Any
    """The user's dtype or, for a nullable or Arrow one, its numpy counterpart."""
    levels: tuple[Any, ...] = ()
    spelling: Spelling = field(default_factory=Spelling)
    label: str | None = None
    """What the data calls the variable in words."""

    @classmethod
    def describe(cls, values: pd.Series, *, categorical: bool = False) -> Column:
        spelling, values = Spelling.of(values), plain(values)
        inferred = pd.api.types.infer_dtype(values, skipna=True)
        if inferred not in _KINDS and not categorical:
            raise InputError(
                f"Column {values.name!r} holds {inferred} values. "
                "Make it all numbers, all dates, all text or a category."
            )
        if not categorical and _KINDS[inferred] != "categorical":
            zone = values.dropna().iloc[0].tzinfo if inferred == "datetime" else None
            dtype = values.dtype if zone is None else pd.DatetimeTZDtype(tz=zone)
            return cls(values.name, _KINDS[inferred], dtype, (), spelling)
        levels = pd.Categorical(values).categories
        return cls(values.name, "categorical", values.dtype, tuple(levels.tolist()), spelling)

    @property
    def is_categorical(self) -> bool:
        return self.kind == "categorical"

    @property
    def is_ordered(self) -> bool:
        return bool(getattr(self.dtype, "ordered", False))

    @property
    def zone(self) -> Any:
        return getattr(self.dtype, "tz", None)

    @cached_property
    def texts(self) -> list[str]:
        return [level_text(level) for level in self.levels]

    @cached_property
    def _codes(self) -> dict[Any, int]:
        codes = list(map(_unlabelled, self.levels))
        spellings = (map(level_text, codes), codes, self.levels, self.texts)
        return {key: code for keys in spellings for code, key in enumerate(keys)}

    def code_of(self, value: Any) -> int | None:
        """By name, or else by equality, which lets 1 stand for True."""
        return self._codes.get(level_text(value), self._codes.get(_unlabelled(value)))

    def with_levels(self, values: Iterable[Any]) -> Column:
        """This column with any new levels appended, so that the old codes keep their meaning."""
        new = {level_text(value): value for value in values if self.code_of(value) is None}
        if not new:
            return self
        return replace(self, levels=(*self.levels, *(new[text] for text in sorted(new))))

    def encode(self, values: pd.Series) -> tuple[Column, Array]:
        """The values as doubles, and this column extended by the levels it had not seen."""
        column, numbers = self._encode(plain(values))
        return column, self.spelling.marked(numbers, values)

    def _encode(self, values: pd.Series) -> tuple[Column, Array]:
        if self.is_categorical:
            positions, found = pd.factorize(values)
            column = self.with_levels(found)
            codes = [column.code_of(level) for level in found]
            return column, np.array([*codes, np.nan], dtype=np.float64)[positions]
        if self.kind == "date":
            check_years(self.name, values, "If it is a code, make it missing.")
        try:
            numbers = _milliseconds(values, self.zone) if self.kind == "date" else _doubles(values)
        except (TypeError, ValueError) as error:
            expected = "dates" if self.kind == "date" else "numbers"
            raise InputError(f"Column {self.name!r} must hold {expected}: {error}") from None
        if np.isinf(numbers).any():
            raise InputError(f"Column {self.name!r} holds inf. Replace it with a number or NaN.")
        return self, numbers

    def at_own_precision(self, numbers: Array) -> Array:
        """So that 0.7, as a user types it, equals the 0.699999988 of a single-precision column."""
        is_single = self.kind == "numeric" and self.dtype == np.float32
        return numbers.astype(np.float32).astype(float) if is_single else numbers

    def decode(self, numbers: Array) -> pd.Series:
        """The doubles as dates, levels or numbers, in a plain dtype that can hold them."""
        if self.kind == "date":
            dates = pd.Series(pd.to_datetime(numbers, unit="ms", utc=True))
            return dates.dt.tz_convert(self.zone)
        if not self.is_categorical:
            return _narrowed(numbers, self.dtype, "iu")
        missing = np.isnan(numbers)
        codes = np.where(missing, -1, numbers).astype(np.int64)
        values = pd.Series(pd.Categorical.from_codes(codes, self.levels, self.is_ordered))
        if isinstance(self.dtype, pd.CategoricalDtype):
            if (codes < len(self.dtype.categories)).all():
                return pd.Series(pd.Categorical.from_codes(codes, dtype=self.dtype))
            return values
        types = {type(level) for level in self.levels}
        if pd.api.types.is_any_real_numeric_dtype(self.dtype) and types <= {int, float}:
            if types == {int} and max(map(abs, self.levels)) > 2**53 and not missing.any():
                return values.astype(self.dtype)  # doubles would round such codes
            return _narrowed(np.array([*self.levels, np.nan])[codes], self.dtype, "iuf")
        can_hold = not missing.any() or pd.api.types.is_datetime64_any_dtype(self.dtype)
        return values.astype(self.dtype if len(types) == 1 and can_hold else object)

    def as_given(self, numbers: Array) -> pd.Series:
        """The doubles as the user's frame held them, which is what a model was trained on."""
        values = self.decode(numbers)
        if self.kind == "numeric":
            values = _narrowed(numbers, self.dtype, "iuf")
        elif self.kind == "date" and pd.api.types.is_datetime64_any_dtype(self.dtype):
            values = values.astype(self.dtype)
        return self.spelling.restore(values, numbers)


def _narrowed(numbers: Array, dtype: Any, kinds: str) -> pd.Series:
    """In `dtype`, if it is of one of numpy's `kinds` and holds every number exactly."""
    if pd.api.types.pandas_dtype(dtype).kind in kinds:
        with np.errstate(invalid="ignore", over="ignore"):
            narrow = numbers.astype(dtype)
        if np.array_equal(narrow, numbers, equal_nan=True):
            return pd.Series(narrow)
    return pd.Series(numbers)


def plain(values: pd.Series) -> pd.Series:
    """Nullable and Arrow dtypes as their numpy counterparts."""
    if isinstance(values.dtype, np.dtype | pd.CategoricalDtype | pd.DatetimeTZDtype):
        return values
    if isinstance(values.dtype, pd.SparseDtype):
        return values.sparse.to_dense()
    import pyarrow as pa

    return pa.array(values).to_pandas(date_as_object=False).rename(values.name)


def check_years(name: Hashable, values: pd.Series, remedy: str) -> None:
    """Registers write 9999-12-31 for "not yet", which pandas can hold but not compute with."""
    for date in values.agg(["min", "max"]) if values.dtype.kind == "M" else values.unique():
        if getattr(date, "year", FIRST_YEAR) < FIRST_YEAR or getattr(date, "year", 0) > LAST_YEAR:
            raise InputError(
                f"Column {name!r} has the date {str(date).removesuffix(' 00:00:00')!r}, outside "
                f"the years {FIRST_YEAR} to {LAST_YEAR}. {remedy}"
            )


def _unlabelled(level: Any) -> Any:
    return level.code if isinstance(level, Label) else level


def _doubles(values: pd.Series) -> Array:
    if values.dtype.kind in "mM":
        raise TypeError(f"found {values.dtype}")
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.rename_categories(_unlabelled)
    return pd.to_numeric(values).to_numpy(dtype=np.float64, na_value=np.nan)


def _milliseconds(values: pd.Series, zone: Any) -> Array:
    """Where either the values or their column have no time zone, the clock's reading counts."""
    if values.dtype.kind in "iuf" and values.notna().any():
        raise TypeError("found numbers")
    if values.dtype.kind != "M":  # each text or object may have its own offset, or none
        positions, found = pd.factorize(values.to_numpy(object))
        in_utc = pd.Series(pd.to_datetime(found, utc=True, format="ISO8601"))
        stamps = [pd.Timestamp(value) for value in found]
        clocks = pd.Series(pd.DatetimeIndex([stamp.tz_localize(None) for stamp in stamps]))
        is_instant = [zone is not None and stamp.tz is not None for stamp in stamps]
        numbers = np.where(is_instant, _milliseconds(in_utc, zone), _milliseconds(clocks, zone))
        return np.append(numbers, np.nan)[positions]
    if zone is None:
        values = values.dt.tz_localize(None)
    elif values.dt.tz is None:
        first = np.ones(len(values), dtype=bool)  # of an hour that occurs twice
        values = values.dt.tz_localize(zone, ambiguous=first, nonexistent="shift_forward")
    return np.where(values.isna(), np.nan, values.dt.as_unit("ms").array.asi8)
