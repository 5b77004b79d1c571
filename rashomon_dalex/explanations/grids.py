"""The values at which a variable is profiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number, not_among
from rashomon_dalex.limits import MAX_GRID_POINTS, check_limit
from rashomon_dalex.scoring.query import Sweep

FEW_VALUES = 20
MOST_LEVELS = 30


@dataclass(frozen=True)
class GridRule:
    points: int
    splits: Mapping[Any, Any]
    type: str
    trim: float

    @classmethod
    def checked(cls, points: Any, splits: Any, type: Any, trim: Any) -> "GridRule":
        check_choice("variable_splits_type", type, ["uniform", "quantiles"])
        if not isinstance(splits, Mapping | None):
            raise InputError("variable_splits must map each variable to its grid values.")
        points = check_count("grid_points", points, 2, MAX_GRID_POINTS)
        return cls(points, splits or {}, type, check_number("trim", trim, 0, 0.5, ends="[)"))

    def variables(self, dataset: Dataset, variables: Any) -> list[int]:
        """As in dalex, `variable_splits` alone also chooses the variables."""
        return dataset.positions(
            list(self.splits) if variables is None and self.splits else variables
        )

    def sweeps(
        self, dataset: Dataset, rows: Rows, positions: Sequence[int]
    ) -> tuple[tuple[Sweep, ...], list[str]]:
        """A grid for each position, made from `rows`, and notes on levels left out."""
        given = {dataset.positions([name])[0]: values for name, values in self.splits.items()}
        sweeps, notes = [], []
        for j in positions:
            column, values = rows.columns[j], _present(rows.x[:, j])
            if len(values) == 0 or values.min() == values.max():
                values = _present(dataset.rows.x[:, j])
            if j in given:
                grid = _given_grid(column, given[j])
            elif column.is_categorical:
                counts = np.bincount(values.astype(int))
                frequent = np.argsort(-counts, kind="stable")[
                    : min(MOST_LEVELS, (counts > 0).sum())
                ]
                grid = np.sort(frequent).astype(float)
                if len(grid) < (counts > 0).sum():
                    notes.append(
                        f"{column.name!r} has {(counts > 0).sum():,} levels, and the "
                        f"{MOST_LEVELS} most frequent are shown. variable_splits chooses others."
                    )
            else:
                grid = self._numeric_grid(values, column)
            sweeps.append(Sweep(j, grid))
        return tuple(sweeps), notes

    def _numeric_grid(self, values: Array, column: Column) -> Array:
        values = np.sort(values)
        distinct = values[np.append(True, values[1:] != values[:-1])]
        if len(distinct) <= min(FEW_VALUES, self.points):
            return distinct

        def quantiles(shares: Array) -> Array:
            return np.interp(shares * (len(values) - 1), np.arange(len(values)), values)

        shares = np.linspace(self.trim, 1 - self.trim, self.points)
        if np.ptp(quantiles(shares[[0, -1]])) == 0:
            shares = np.linspace(0, 1, self.points)
        grid = quantiles(shares)
        if self.type == "uniform":
            grid = np.linspace(grid[0], grid[-1], self.points)
        if (_whole(distinct, column) == distinct).all():
            grid = _whole(grid, column)
        return np.unique(grid) + 0.0  # no -0.0 on an axis


def _whole(values: Array, column: Column) -> Array:
    """The nearest integers or, for dates, the nearest midnights of their time zone."""
    if column.kind != "date":
        return np.round(values)
    days = column.decode(values).dt.round(
        "D", ambiguous=np.ones(len(values), bool), nonexistent="shift_forward"
    )
    return column.encode(days)[1]


def _present(values: Array) -> Array:
    return values[~np.isnan(values)]


def _given_grid(column: Column, values: Any) -> Array:
    extended, grid = column.encode(pd.Series(values if np.ndim(values) else [values]).dropna())
    if unknown := extended.texts[len(column.levels) :]:
        raise not_among(f"level of {column.name!r} in variable_splits", unknown[0], column.texts)
    if len(grid) == 0:
        raise InputError(f"variable_splits has no values for {column.name!r}.")
    check_limit(f"Grid of {column.name!r}", len(grid), MAX_GRID_POINTS, "Pass fewer values.")
    return pd.unique(grid) if column.is_categorical else np.unique(grid)
