"""The groups of rows that get a curve or a contrast each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.limits import MAX_GROUPS, check_limit
from rashomon_dalex.results.curves import exact_texts

MISSING_GROUP = "(missing)"
CHECKED_ROWS = 10_000

Cuts = dict[int, Array | None]
"""By a grouping column's position, its sorted cut points; None makes each value a group."""


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str] | None = None
    """None without `groups=`. If a column is cut, they name their columns: "age < 50"."""
    variables: list[str] | None = None
    cuts: Cuts = field(default_factory=dict)
    values: Array = field(default_factory=lambda: np.empty((1, 0)))
    """Groups x columns: a value, or the number of an interval; inf for a missing value."""

    @classmethod
    def of(cls, dataset: Dataset, used_rows: UsedRows, groups: Any) -> Groups:
        if groups is None:
            return cls()
        cuts = _checked_cuts(dataset, used_rows.parts, groups)
        positions = list(cuts)
        tables: Iterable[Array] = (rows.x[:, positions] for rows in used_rows.batches())
        # Of a column that is cut, the cluster's distinct values could be as many as its rows.
        if used_rows.uses_cluster and not _is_any_cut(cuts):
            tables = (part.distinct(positions) for part in used_rows.parts)
        found, columns = _distinct(tables, cuts), [used_rows.rows.columns[j] for j in positions]
        return cls(_names(columns, cuts, found), [str(c.name) for c in columns], cuts, found)

    @property
    def positions(self) -> list[int]:
        return list(self.cuts)

    @property
    def are_cut(self) -> bool:
        return _is_any_cut(self.cuts)

    def __len__(self) -> int:
        return len(self.values)

    def holds(self, rows: Rows) -> Array:
        """Groups x rows: whether the row is in the group."""
        keys = _keys(rows.x[:, self.positions], self.cuts)
        return (keys == self.values[:, None]).all(axis=2)

    def weights(self, rows: Rows) -> Array:
        """Groups x rows: a row's weight in its own group, and 0 in the others."""
        return self.holds(rows) * rows.row_weights


def check_groups(dataset: Dataset, partitions: Sequence[Partition], groups: Any) -> None:
    if groups is not None:
        cuts = _checked_cuts(dataset, partitions, groups)
        _distinct((part.rows.sample(CHECKED_ROWS, 0).x[:, list(cuts)] for part in partitions), cuts)


def grouping_positions(dataset: Dataset, groups: Any) -> list[int]:
    return [] if groups is None else dataset.positions([name for name, _ in _entries(groups)])


def _entries(groups: Any) -> list[tuple[Any, Any]]:
    """Each grouping column's name, with its cut points or None."""
    entries: list[tuple[Any, Any]] = []
    for entry in groups if pd.api.types.is_list_like(groups) and not _is_dict(groups) else [groups]:
        entries += entry.items() if _is_dict(entry) else [(entry, None)]
    if not entries:
        raise InputError("groups is empty. Name a column, or pass None for no groups.")
    if any(pd.api.types.is_list_like(name) for name, _ in entries):
        raise InputError("groups takes columns, or cut points as in groups={'age': [50]}.")
    return entries


def _is_dict(value: Any) -> bool:
    return isinstance(value, Mapping)


def _checked_cuts(dataset: Dataset, parts: Sequence[Partition], groups: Any) -> Cuts:
    cuts: Cuts = {}
    for name, points in _entries(groups):
        (j,) = dataset.positions([name])
        if points is None:
            cuts.setdefault(j, None)
        elif cuts.get(j) is not None:
            raise InputError(f"groups cuts {name!r} twice. Give its cut points in one list.")
        else:
            cuts[j] = _cut_points(dataset.columns[j], points, _known_values(parts, j))
    return cuts


def _known_values(parts: Sequence[Partition], position: int) -> Array:
    ends = [part.full_frame.ends for part in parts if part.full_frame]
    values = np.concatenate([x[:, position] for x in (*(part.rows.x for part in parts), *ends)])
    return values[~np.isnan(values)]


def _cut_points(column: Column, given: Any, values: Array) -> Array:
    name = column.name
    if column.is_categorical:
        raise InputError(f"groups cannot cut {name!r}, which has levels. Give its name alone.")
    try:
        listed = list(given) if pd.api.types.is_list_like(given) else [given]
        points = np.unique(column.at_own_precision(column.encode(pd.Series(listed))[1]))
    except InputError:
        points = np.empty(0)
    if len(points) == 0 or np.isnan(points).any():
        kind = "dates" if column.kind == "date" else "finite numbers"
        raise InputError(f"The cut points of {name!r} in groups must be {kind}, not {given!r}.")
    sizes = np.bincount(np.searchsorted(points, values, "right"), minlength=len(points) + 1)
    if not sizes.all():
        empty = _interval_name(column, points, sizes.argmin())
        raise InputError(f"No row has {empty}. Change the cut points in groups.")
    return points


def _is_any_cut(cuts: Cuts) -> bool:
    return any(points is not None for points in cuts.values())


def _keys(x: Array, cuts: Cuts) -> Array:
    """The grouping columns `x` in the form of `Groups.values`."""
    keys = x.copy()
    for i, points in enumerate(cuts.values()):
        if points is not None:
            keys[:, i] = np.searchsorted(points, x[:, i], "right")
    return np.where(np.isnan(x), np.inf, keys)


def _distinct(tables: Iterable[Array], cuts: Cuts) -> Array:
    found = np.unique(np.vstack([np.unique(_keys(x, cuts), axis=0) for x in tables]), axis=0)
    remedy = "Group by a column with few values, or cut a number, as in groups={'age': [50]}."
    check_limit("Groups", len(found), MAX_GROUPS, remedy)
    return found


def _names(columns: list[Column], cuts: Cuts, found: Array) -> list[str]:
    if _is_any_cut(cuts):
        return [
            ", ".join(map(_condition, columns, cuts.values(), keys, strict=True)) for keys in found
        ]
    names = ["_".join(map(_value_name, columns, keys, strict=True)) for keys in found]
    if len(set(names)) < len(names):
        return [" / ".join(map(_value_name, columns, keys, strict=True)) for keys in found]
    return names


def _condition(column: Column, points: Array | None, key: float) -> str:
    if points is None or np.isinf(key):
        return f"{column.name} = {_value_name(column, key)}"
    return _interval_name(column, points, int(key))


def _interval_name(column: Column, points: Array, number: int | np.integer) -> str:
    ends = exact_texts(column.decode(points))
    if number == len(points):
        return f"{column.name} ≥ {ends[-1]}"
    return f"{ends[number - 1]} ≤ " * bool(number) + f"{column.name} < {ends[number]}"


def _value_name(column: Column, value: float) -> str:
    return MISSING_GROUP if np.isinf(value) else level_text(column.decode(np.array([value]))[0])
