"""Columns of Stata, SPSS, SAS and R files, whose codes may have labels or be declared missing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Label, check_years, level_text
from rashomon_dalex.data.files.cells import warn
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.data.variable_labels import with_variable_labels
from rashomon_dalex.errors import InputError

MICROSECONDS_LIMIT = 2.0**62


@dataclass(frozen=True)
class CodedColumn:
    name: str
    values: pd.Series
    label: str | None = None
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing_ranges: Sequence[tuple[Any, Any]] = ()
    """The lowest and the highest code of each. A single code is both."""


def coded_table(columns: Sequence[CodedColumn], options: ReadOptions) -> pd.DataFrame:
    typed = {column.name: _typed(column, options) for column in columns}
    partly = [
        f"{column.name!r} ({example})"
        for column in columns
        if (example := _lost_label(column, typed[column.name]))
    ]
    if partly:
        more = f" and {len(partly) - 5} more" if len(partly) > 5 else ""
        warn(
            "Only some values have a label in these columns, so the codes are kept as data: "
            f"{', '.join(partly[:5])}{more}. Pass --missing with a code or label that means "
            "missing, or --categorical for categories."
        )
    return with_variable_labels(pd.DataFrame(typed), {c.name: c.label for c in columns})


def dates(name: str, seconds: Array) -> pd.Series:
    """From seconds since 1970."""
    microseconds = np.round(seconds * 1e6)
    if (np.abs(microseconds) > MICROSECONDS_LIMIT).any():
        raise InputError(f"Column {name!r} holds dates but has an infinite or impossible one.")
    return pd.Series(microseconds.astype("datetime64[us]"))


def without_ranges(values: pd.Series, ranges: Sequence[tuple[Any, Any]]) -> pd.Series:
    for low, high in ranges:
        values = values.mask(values == low if low == high else values.between(low, high))
    return values


def _typed(column: CodedColumn, options: ReadOptions) -> pd.Series:
    """Categories if every value has a label: an age with a label for 99 alone is a number."""
    values = _present(column.values, column, options)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values
    is_asked = column.name in options.categorical
    if values.dtype.kind == "M" and not is_asked:
        check_years(column.name, values, "Pass --missing with that value if it is a code.")
    if not (column.value_labels or is_asked):
        return values
    labelled = pd.Series(list(column.value_labels), dtype=values.dtype)
    codes = set(_present(labelled, column, options).dropna().tolist())
    found = set(values.dropna().unique().tolist())
    if not is_asked and not (codes and found <= codes):
        return values
    in_order = sorted(codes | found)
    names = _level_names(in_order, column.value_labels)
    positions = pd.Index(in_order).get_indexer(values)
    return pd.Series(pd.Categorical.from_codes(positions, pd.Index(names, dtype=object)))


def _present(values: pd.Series, column: CodedColumn, options: ReadOptions) -> pd.Series:
    """NaN for what the file or the user declares missing. The user may name a code's label."""
    values = without_ranges(values, column.missing_ranges)
    if not options.missing:
        return values
    words = list(options.missing)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_categories(values.cat.categories.intersection(words))
    named = [code for code, text in column.value_labels.items() if text in words]
    if values.dtype.kind in "iuf":
        named += pd.to_numeric(pd.Series(words), errors="coerce").dropna().tolist()
    elif values.dtype.kind == "M":
        return values.mask(values.astype(str).isin(words))
    else:
        named += words
    return values.mask(values.isin(named))


def _level_names(codes: list[Any], labels: Mapping[Any, str]) -> list[str]:
    """Codes that share a label stay apart."""
    texts = [labels.get(code) or level_text(code) for code in codes]
    counts = Counter(texts)
    names = []
    for code, text in zip(codes, texts, strict=True):
        name = text if counts[text] == 1 else f"{text} ({level_text(code)})"
        names.append(Label.of(name, code) if labels else name)
    return names


def _lost_label(column: CodedColumn, typed: pd.Series) -> str | None:
    if not column.value_labels or isinstance(typed.dtype, pd.CategoricalDtype):
        return None
    found = typed[typed.isin(list(column.value_labels))].unique().tolist()
    shown = [f"{level_text(code)} = {column.value_labels[code]!r}" for code in sorted(found)]
    return ", ".join(shown if len(shown) < 3 else [shown[0], "…", shown[-1]]) or None
