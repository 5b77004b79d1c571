"""The values of a variable that a contrast compares."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.codes import far_codes
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError, not_among
from rashomon_dalex.explanations.grids import FEW_VALUES, MOST_LEVELS, Grid
from rashomon_dalex.explanations.true_curves import MOST_POINTS
from rashomon_dalex.limits import check_limit
from rashomon_dalex.results.curves import exact_texts

MOST_VALUES = 100
TAILS = {
    0.25: "quartiles",
    0.1: "10th and 90th percentiles",
    0.01: "1st and 99th percentiles",
    0.0: "least and greatest values",
}
"""Where most rows share a value, as with many zeros, the next pair stands in for the quartiles."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each of a variable's `values` after the first, against the first."""

    column: Column
    values: Array
    grid: Grid
    """Has `values`, and all the other levels, whose rows the estimator needs too."""
    notes: list[str]

    @classmethod
    def of(cls, rows: Rows, position: int, given: Any) -> Comparison | None:
        """`given` is the variable's entry in `values=`. None if there is nothing to compare."""
        column, seen = rows.columns[position], _Seen.of(rows, position)
        if given is not None:
            values, notes = _given_values(column, seen, given), list[str]()
        elif len(seen.values) < 2:
            return None
        else:
            values, notes = (_levels if column.is_categorical else _quartiles)(column, seen)
        if len(values) < 2:
            return None
        others = seen.most_frequent(MOST_POINTS - len(values) - len(seen.codes))
        swept = np.unique(np.r_[values, seen.codes, others if seen.are_levels else []])
        return cls(column, values, Grid(position, swept, seen.codes, False), notes)

    @property
    def texts(self) -> list[str]:
        if self.column.is_categorical:
            return [self.column.texts[int(code)] for code in self.values]
        return exact_texts(self.column.decode(self.values))

    @property
    def places(self) -> Array:
        """Of `values` on the grid."""
        return np.searchsorted(self.grid.grid, self.values)

    @property
    def weights(self) -> Array:
        """Contrasts x grid values."""
        picked = np.eye(len(self.grid.grid))[self.places]
        return picked[1:] - picked[0]


@dataclass(frozen=True, eq=False)
class _Seen:
    """A variable's distinct values in ascending order, apart from codes such as −999."""

    values: Array
    counts: Array
    weights: Array
    codes: Array
    are_levels: bool

    @classmethod
    def of(cls, rows: Rows, position: int) -> _Seen:
        x, is_categorical = rows.x[:, position], rows.columns[position].is_categorical
        values, which, counts = np.unique(x[~np.isnan(x)], return_inverse=True, return_counts=True)
        weights = np.bincount(which, rows.row_weights[~np.isnan(x)])
        codes = values[:0] if is_categorical else far_codes(values, counts)
        kept = ~np.isin(values, codes)
        are_levels = is_categorical or bool(kept.sum() <= FEW_VALUES)
        return cls(values[kept], counts[kept], weights[kept], codes, are_levels)

    def most_frequent(self, n: int) -> Array:
        return np.sort(self.values[np.argsort(-self.counts, kind="stable")[:n]])


def _levels(column: Column, seen: _Seen) -> tuple[Array, list[str]]:
    note = (
        f"{column.name!r} has {len(seen.values):,} levels, and the {MOST_LEVELS} most frequent "
        "are compared. values chooses others."
    )
    return seen.most_frequent(MOST_LEVELS), [note] * (len(seen.values) > MOST_LEVELS)


def _quartiles(column: Column, seen: _Seen) -> tuple[Array, list[str]]:
    """Values that rows have, so that a count is never compared at 2.5."""
    shares = np.cumsum(seen.weights) / seen.weights.sum()
    for tail in TAILS:
        places = np.searchsorted(shares, np.array([tail, 1 - tail]) - 1e-12)
        if places[0] < places[1]:
            break
    else:
        places = np.array([0, -1])
    values, notes = seen.values[places], []
    if tail != 0.25 and len(seen.values) > 2:
        notes.append(f"The quartiles of {column.name!r} are equal, so its {TAILS[tail]} are used.")
    if column.kind == "numeric" and not seen.are_levels:
        # A measurement that no other row shares is rounded, as a paper would quote it.
        short = values.round(2 - int(np.floor(np.log10(np.ptp(values)))))
        is_free = (seen.counts[places] == 1) & (short > seen.values[0]) & (short < seen.values[-1])
        values = np.where(is_free, short + 0.0, values)
    if len(seen.codes):
        codes = " and ".join(exact_texts(column.decode(seen.codes)))
        notes.append(f"The quartiles of {column.name!r} leave out {codes}, far from all the rest.")
    return values, notes


def _given_values(column: Column, seen: _Seen, given: Any) -> Array:
    name = column.name
    if isinstance(given, Set | Mapping):
        raise InputError(f"The values of {name!r} must be a list, with the reference first.")
    listed = pd.Series(list(given) if pd.api.types.is_list_like(given) else [given])
    check_limit(f"Values of {name!r}", len(listed), MOST_VALUES, "Use model_profile for a curve.")
    if listed.empty or listed.isna().any() or listed.map(pd.api.types.is_list_like).any():
        raise InputError(f"The values of {name!r} must be one list with none missing: {given!r}.")
    values = column.at_own_precision(column.encode(listed)[1])
    if column.is_categorical:
        for level in listed[~np.isin(values, seen.values)]:
            texts = [column.texts[int(code)] for code in seen.values]
            raise not_among(f"level of {name!r} in values", level, texts)
    if len(np.unique(values)) < len(values):
        raise InputError(f"The values of {name!r} must differ from each other, not be {given!r}.")
    if len(values) > 1:
        return values
    if not seen.are_levels:
        raise InputError(f"Give {name!r} two or more values: the reference, and then the others.")
    others = seen.most_frequent(MOST_VALUES)
    return np.append(values, others[others != values[0]])
