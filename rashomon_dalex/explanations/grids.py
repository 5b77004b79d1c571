"""The values at which a variable is profiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.codes import far_codes
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number, not_among
from rashomon_dalex.limits import MAX_GRID_POINTS, check_limit
from rashomon_dalex.scoring.query import Sweep

DEFAULT_POINTS = 101
FEW_VALUES = 20
MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Grid(Sweep):
    codes: Array
    """Values such as −999 that lie apart from the variable's others, on the grid or not."""
    is_two_valued: bool
    """Its other values are just two, as in a flag, and the grid has nothing between them."""

    def is_code(self, values: Array) -> Array:
        return np.isin(values, self.codes)


@dataclass(frozen=True)
class GridRule:
    points: int | None
    """None for the default."""
    splits: Mapping[Any, Any]
    type: str
    trim: float

    @classmethod
    def checked(cls, points: Any, splits: Any, type: Any, trim: Any) -> GridRule:
        check_choice("variable_splits_type", type, ["uniform", "quantiles"])
        if not isinstance(splits, Mapping | None):
            raise InputError("variable_splits must map each variable to its grid values.")
        points = None if points is None else check_count("grid_points", points, 2, MAX_GRID_POINTS)
        return cls(points, splits or {}, type, check_number("trim", trim, 0, 0.5, ends="[)"))

    def variables(self, dataset: Dataset, variables: Any) -> list[int]:
        """As in dalex, `variable_splits` alone also chooses the variables."""
        return dataset.positions(
            list(self.splits) if variables is None and self.splits else variables
        )

    def given_grids(self, dataset: Dataset, columns: Schema) -> dict[int, Array]:
        """`variable_splits`, encoded and by position."""
        by_position = {dataset.positions([name])[0]: values for name, values in self.splits.items()}
        return {j: _given_grid(columns[j], values) for j, values in by_position.items()}

    def sweeps(
        self, dataset: Dataset, rows: Rows, positions: Sequence[int], *, with_codes: bool = False
    ) -> tuple[tuple[Grid, ...], list[str]]:
        """A grid for each position, made from `rows`, and notes on values left out or set apart.

        `with_codes` gives each code such as −999 a point of its own.
        """
        given = self.given_grids(dataset, rows.columns)
        grids, notes = [], []
        for j in positions:
            column, values = rows.columns[j], _present(rows.x[:, j])
            if len(values) == 0 or values.min() == values.max():
                values = _present(dataset.rows.x[:, j])
            distinct, counts = np.unique(values, return_counts=True)
            codes = distinct[:0] if column.is_categorical else far_codes(distinct, counts)
            is_code = np.isin(distinct, codes)
            if j in given:
                grid = given[j]
            elif column.is_categorical:
                grid = np.sort(distinct[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
                if len(grid) < len(distinct):
                    notes.append(
                        f"{column.name!r} has {len(distinct):,} levels, and the "
                        f"{MOST_LEVELS} most frequent are shown. variable_splits chooses others."
                    )
            else:
                grid = self.numeric_grid(distinct[~is_code], counts[~is_code], column)
                grid = np.union1d(grid, codes) if with_codes else grid
            if len(codes):
                notes.append(_on_codes(column, codes, counts[is_code], codes[0] in grid))
            is_two_valued = (~is_code).sum() == 2 and np.isin(grid, distinct).all()
            grids.append(Grid(j, grid, codes, bool(is_two_valued and column.kind == "numeric")))
        return tuple(grids), notes

    def numeric_grid(self, distinct: Array, counts: Array, column: Column) -> Array:
        points, values = self.points or DEFAULT_POINTS, np.repeat(distinct, counts)
        if len(distinct) <= min(FEW_VALUES, points):
            return distinct

        def quantiles(shares: Array) -> Array:
            return np.interp(shares * (len(values) - 1), np.arange(len(values)), values)

        shares = np.linspace(self.trim, 1 - self.trim, points)
        if np.ptp(quantiles(shares[[0, -1]])) == 0:
            shares = np.linspace(0, 1, points)
        grid = quantiles(shares)
        if self.type == "uniform":
            grid = np.linspace(grid[0], grid[-1], points)
        if (_whole(distinct, column) == distinct).all():
            grid = _whole(grid, column)
        return np.unique(grid) + 0.0  # no -0.0 on an axis


def _on_codes(column: Column, codes: Array, counts: Array, is_on_grid: bool) -> str:
    found = " and ".join(
        f"{level_text(code)} in {count:,} rows"
        for code, count in zip(column.decode(codes), counts, strict=True)
    )
    place = "It is a point of its own, and the curve" if is_on_grid else "The grid"
    return (
        f"{column.name!r} is {found}, far from all its other values. {place} describes the other "
        "values. If it stands for a missing value, make it one and train again."
    )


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
