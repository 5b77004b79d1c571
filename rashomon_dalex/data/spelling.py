"""How the user's frame holds a column's values, so that a model is given them in the same way.

A one-hot coder takes None and NaN for two categories. Among the doubles, NaN stands for the
column's usual missing value, and any other is a NaN whose lowest bits say which it is. Those bits
travel with the cell through every copy, shuffle and sweep.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array

MISSING: dict[str, Any] = {"NaN": np.nan, "None": None, "NA": pd.NA, "NaT": pd.NaT}
_NAN_BITS = np.array(np.nan).view(np.uint64)
_MARK_BITS = np.uint64(7)
_OBJECTS: dict[str, Any] = {
    "integer": lambda number: int(number) if float(number).is_integer() else number,
    "decimal": lambda number: Decimal(str(number)),
    "date": pd.Timestamp.date,
}


@dataclass(frozen=True)
class Spelling:
    dtype: Any = None
    """A nullable, Arrow or object dtype. None if the column's plain dtype says it all."""
    objects: str = ""
    """What an object column holds, in the words of pandas' `infer_dtype`."""
    missing: str = "NaN"
    """The usual missing value, as a key of `MISSING`."""

    @classmethod
    def of(cls, values: pd.Series) -> Spelling:
        dtype = values.dtype
        is_plain = isinstance(dtype, np.dtype | pd.CategoricalDtype | pd.DatetimeTZDtype)
        if (is_plain and not _is_object(dtype)) or isinstance(dtype, pd.SparseDtype):
            return cls()
        if not _is_object(dtype):
            return cls(dtype, missing=list(MISSING)[_place(dtype.na_value)])
        usual = np.bincount(_places(values), minlength=1).argmax()
        return cls(dtype, pd.api.types.infer_dtype(values, skipna=True), list(MISSING)[usual])

    def marked(self, numbers: Array, values: pd.Series) -> Array:
        """The `numbers` of `values`, with a mark on each missing value that is not the usual."""
        if self.dtype is None or not pd.api.types.is_string_dtype(self.dtype):
            return numbers  # such a dtype has one way to be missing
        marks, places = np.zeros(len(values), np.uint8), _places(values)
        marks[values.isna()] = np.where(places == list(MISSING).index(self.missing), 0, places + 1)
        return with_marks(numbers, marks)

    def restore(self, values: pd.Series, numbers: Array) -> pd.Series:
        """`values`, decoded from `numbers`, as the user held them, if that dtype can hold them."""
        if self.dtype is None:
            return values
        marks = marks_of(numbers)
        if not (_is_object(self.dtype) or marks.any()):
            return _cast(values, self.dtype)
        if self.objects in _OBJECTS and not _is_object(values.dtype):
            convert = _OBJECTS[self.objects]
            objects = np.array([v if pd.isna(v) else convert(v) for v in values], dtype=object)
        else:
            objects = values.to_numpy(object, copy=True)
        missing = np.isnan(numbers)
        objects[missing] = np.array([MISSING[self.missing], *MISSING.values()])[marks[missing]]
        return pd.Series(objects, dtype=object)


def marks_of(numbers: Array) -> Array:
    """0, except where a missing value is spelled in another way than is usual in its column."""
    marks, missing = np.zeros(numbers.shape, np.uint8), np.isnan(numbers)
    marks[missing] = numbers[missing].view(np.uint64) & _MARK_BITS
    return marks


def with_marks(numbers: Array, marks: Array) -> Array:
    return np.where(marks > 0, (_NAN_BITS | marks).view(np.float64), numbers)


def _is_object(dtype: Any) -> bool:
    return pd.api.types.is_object_dtype(dtype)


def _place(missing: Any) -> int:
    return next((k for k, known in enumerate(MISSING.values()) if missing is known), 0)


def _places(values: pd.Series) -> Array:
    """For each missing value, its place in `MISSING`."""
    return np.array([_place(value) for value in values[values.isna()]], dtype=np.int64)


def _cast(values: pd.Series, dtype: Any) -> pd.Series:
    """Numbers that the dtype would change, such as a grid's fractions, stay as they are."""
    import pyarrow as pa

    try:
        if isinstance(dtype, pd.ArrowDtype):
            cast = pa.array(values).cast(dtype.pyarrow_dtype, safe=values.dtype.kind != "M")
            cast = pd.Series(pd.arrays.ArrowExtensionArray(cast))
        else:
            cast = values.astype(dtype)
    except TypeError, ValueError, NotImplementedError:
        return values
    is_changed = values.dtype.kind == "f" and not np.array_equal(
        cast.to_numpy(np.float64, na_value=np.nan), values, equal_nan=True
    )
    return values if is_changed else cast
