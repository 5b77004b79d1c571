"""A table's values as the text that a reader sees: rounded, with a mean beside its deviation."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.errors import InputError

SD_SUFFIX = "_sd"
CELL_OPTIONS = ["columns", "index", "digits", "float_format", "formatters", "na_rep", "decimal"]

P_VALUES = ["p_value", "q_value", "p_flat"]

Escape = Callable[[str], str]
Headings = Mapping[str | tuple[str, str], str]
"""By column. A pair of columns shares a cell, as in "0.1 to 0.3", if they stand together."""


def text_cells(
    table: pd.DataFrame,
    headings: Headings | None,
    escape: Escape,
    options: dict[str, Any],
    minus: str = "-",
    plus_minus: str = "±",
) -> tuple[pd.DataFrame, list[bool]]:
    """All text, and which columns hold numbers. Takes its own options out of `options`."""
    own = {name: options.pop(name) for name in CELL_OPTIONS if name in options}
    frame = pd.DataFrame(table)
    if own.get("columns") is not None:
        frame = frame[list(own["columns"])]
    formatters = _by_column("formatters", own.get("formatters"), frame.columns)
    titles = {}
    if pd.api.types.is_list_like(options.get("header")):
        titles = _by_column("header", options.pop("header"), frame.columns)
    frame = frame.set_axis(frame.columns.to_flat_index(), axis=1)
    if own.get("index", any(frame.index.names) or frame.index.dtype.kind != "i"):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    headings = {} if titles else headings or {}
    spans = [key for key in headings if isinstance(key, tuple)]
    # An estimate and its limits get the same decimals.
    ends = [end for span in spans for end in span]
    alike = frame.select_dtypes(float).columns.intersection(
        ["estimate", "importance", "best", *ends]
    )
    columns: list[tuple[Any, list[str], bool]] = []
    for name, values in frame.items():
        mean = str(name).removesuffix(SD_SUFFIX)
        is_number, is_pair = values.dtype.kind in "iuf", {mean, mean + SD_SUFFIX} <= set(frame)
        known = frame[[mean, mean + SD_SUFFIX]].stack() if is_pair else values.dropna()
        if spans and is_number and name in alike:
            known = frame[alike].stack().dropna()
        write = _writer(known, own.get("digits", 4), own.get("float_format"))
        write = formatters.get(name) or (p_text if is_number and name in P_VALUES else write)
        texts = [own.get("na_rep", "–")] * len(values)
        for i in np.flatnonzero(values.notna()):
            text = str(write(values.iloc[i]))
            if is_number and name not in formatters:
                text = text.replace(".", own.get("decimal", "."))
            is_negative = is_number and text.startswith("-")
            texts[i] = minus + escape(text[1:]) if is_negative else escape(text)
        if columns and is_number and name == f"{columns[-1][0]}{SD_SUFFIX}" and not titles:
            means = columns[-1][1]
            for i in np.flatnonzero(values.notna()):
                means[i] += f" {plus_minus} {texts[i]}"
        elif columns and (span := (columns[-1][0], name)) in spans:
            lows, is_known = columns[-1][1], frame[list(span)].notna().any(axis=1)
            both = zip(lows, texts, is_known, strict=True)
            columns[-1] = span, [f"{a} to {b}" if known else a for a, b, known in both], True
        else:
            columns.append((name, texts, is_number))
    cells = pd.DataFrame({i: c[1] for i, c in enumerate(columns)}, dtype=object)
    heads = [escape(str((titles or headings).get(c[0], c[0]))) for c in columns]
    return cells.set_axis(heads, axis=1), [c[2] for c in columns]


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float, name: str = "p") -> str:
    return f"{name} < 0.001" if p < 0.001 else f"{name} = {p:.3f}"


def _by_column(option: str, given: Any, columns: pd.Index) -> dict[Any, Any]:
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    if len(given) != len(columns):
        raise InputError(f"{option} has {len(given)} entries for {len(columns)} columns.")
    return dict(zip(columns, given, strict=True))


def _writer(values: pd.Series, digits: int, float_format: Any) -> Callable[[Any], str]:
    """A column's numbers get the same decimals, so that their points line up."""
    if values.dtype.kind != "f":
        return lambda value: (
            ("no", "yes")[bool(value)] if isinstance(value, bool | np.bool_) else str(value)
        )
    if float_format is not None:
        return float_format if callable(float_format) else float_format.__mod__
    sizes = np.abs(values[np.isfinite(values) & (values != 0)].to_numpy(dtype=float))
    if len(sizes) == 0:
        return "{:z.0f}".format
    largest, typical = np.floor(np.log10([sizes.max(), np.median(sizes)])).astype(int)
    if not -5 < largest < 9:
        return f"{{:z.{digits}g}}".format
    most = max(0, digits - 1 - largest, min(1 - typical, digits + 2))
    decimals = next((d for d in range(most) if np.allclose(sizes.round(d), sizes, 1e-12, 0)), most)
    return f"{{:z.{decimals}f}}".format
