"""Rows of totals and subtotals, which would pass for observations."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.files.cells import Column
from rashomon_dalex.errors import InputError

_WORD = r"((grand |sub-? ?)?totals?|sums?|summe|gesamt|somme|suma|totale|totaal|average|mean)"
MOST_BLOCKS = 30
FEWEST_ADDENDS = 8
"""With fewer, a row that has no such label may be the sum of those above by chance."""


def check_last_label(first: Column) -> None:
    """Comes before the columns are typed, as the label may stand among numbers or dates."""
    last = first.text[-1].as_py() or ""
    is_once = pc.index(first.text, last).as_py() == len(first.text) - 1
    if is_once and re.fullmatch(r"(?i)((grand )?totals?|sum):?", last):
        raise InputError(f"Line {first.lines[-1]} starts with {last!r}: remove the row of totals.")


def check_no_totals(table: pd.DataFrame, columns: list[Column]) -> None:
    """A word alone proves nothing, as products and companies are called Total too."""
    numbers = [values.to_numpy() for _, values in table.select_dtypes("number").items()]
    for column in columns:
        if table[column.name].dtype.kind != "O":
            continue
        is_labelled = column.matches(rf"(?i)^{_WORD}\b|\b{_WORD}:?$").fill_null(False)
        rows = np.flatnonzero(is_labelled.to_numpy(False))
        # A label on most rows is an ordinary level.
        if 0 < len(rows) <= len(table) / 2 and _are_totals(rows, column, numbers):
            raise InputError(
                f"{column.first(is_labelled)}, which sums up other rows. "
                "Remove the rows of totals and subtotals."
            )
    filled = [values for values in numbers if not np.isnan(values[-1])]
    sums = [v for v in filled if (v[:-1] > 0).sum() >= FEWEST_ADDENDS and _is_sum(v[-1], v[:-1])]
    if sums and 2 * len(sums) >= len(filled) and not any((v < 0).any() for v in sums):
        raise InputError(
            f"Line {columns[0].lines[-1]} holds the sums of the rows above. Remove it."
        )


def _are_totals(rows: Array, column: Column, numbers: list[Array]) -> bool:
    """Whether each follows the group that it names, or adds up the rows since the one before."""
    starts = np.append(0, rows[:-1] + 1)
    blocks = [(start, row) for start, row in zip(starts, rows, strict=True) if row > start]
    if sum(_names_its_group(column, *block) for block in blocks[:3]) >= 2:
        return True
    verdicts = [
        _sums_up(numbers, start, row) for start, row in blocks[:MOST_BLOCKS] if row - start > 1
    ]
    return 2 * sum(verdicts) >= len(verdicts) > 0


def _names_its_group(column: Column, start: int, row: int) -> bool:
    group, label = column.text[start].as_py(), column.text[row].as_py()
    return label != group and re.sub(rf"(?i)\b{_WORD}\b:?", "", label).strip() == group


def _is_sum(value: float, above: Array) -> bool:
    return bool(np.isclose(value, np.nansum(above), rtol=1e-9, atol=0))


def _sums_up(numbers: list[Array], start: int, row: int) -> bool:
    """Whether most of the row's own numbers are sums or means of the rows from `start` to it."""
    verdicts = []
    for values in numbers:
        value, above = values[row], values[start:row][~np.isnan(values[start:row])]
        if len(above) and not np.isnan(value) and value not in above:  # as a group's year is
            verdicts.append(_is_sum(value, above) or _is_sum(value * len(above), above))
    return 2 * sum(verdicts) >= len(verdicts) > 0
