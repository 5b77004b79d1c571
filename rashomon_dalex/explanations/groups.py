"""The groups of rows that get a curve each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.limits import MAX_GROUPS, check_limit

MISSING_GROUP = "(missing)"
CHECKED_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str] | None = None
    """None without `groups=`."""
    variables: list[str] | None = None
    positions: list[int] = field(default_factory=list)
    values: Array = field(default_factory=lambda: np.empty((1, 0)))
    """Groups x the columns at `positions`, with inf for a missing value."""

    @classmethod
    def of(cls, dataset: Dataset, used_rows: UsedRows, groups: Any) -> "Groups":
        if groups is None:
            return cls()
        positions = dataset.positions(groups)
        found = _distinct([used_rows.rows.x[:, positions]])
        if used_rows.uses_cluster:
            found = _distinct(part.distinct(positions) for part in used_rows.parts)
        columns = [used_rows.rows.columns[j] for j in positions]
        names = ["_".join(map(_group_text, columns, values)) for values in found]
        if len(set(names)) < len(names):
            names = [" / ".join(map(_group_text, columns, values)) for values in found]
        return cls(names, [str(column.name) for column in columns], positions, found)

    def __len__(self) -> int:
        return len(self.values)

    def holds(self, rows: Rows) -> Array:
        """Groups x rows: whether the row is in the group."""
        x = np.nan_to_num(rows.x[:, self.positions], nan=np.inf)
        return (x == self.values[:, None]).all(axis=2)

    def weights(self, rows: Rows) -> Array:
        """Groups x rows: a row's weight in its own group, and 0 in the others."""
        return self.holds(rows) * rows.row_weights


def check_groups(dataset: Dataset, partitions: Iterable[Partition], groups: Any) -> None:
    if groups is not None:
        positions = dataset.positions(groups)
        _distinct(
            partition.rows.sample(CHECKED_ROWS, 0).x[:, positions] for partition in partitions
        )


def _distinct(tables: Iterable[Array]) -> Array:
    found = np.unique(np.nan_to_num(np.vstack(list(tables)), nan=np.inf), axis=0)
    check_limit("Groups", len(found), MAX_GROUPS, "Group by a column with few values.")
    return found


def _group_text(column: Column, value: float) -> str:
    return MISSING_GROUP if np.isinf(value) else level_text(column.decode(np.array([value]))[0])
