"""Rows as one matrix of doubles, the form in which every layer passes data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.errors import InputError, listing

Schema = tuple[Column, ...]
OUTCOME_STRATA = 50


@dataclass(frozen=True, eq=False)
class Rows:
    columns: Schema
    x: Array
    y: Array | None = None
    """The target: numbers, or the positions of the classes."""
    weights: Array | None = None

    @classmethod
    def encode(cls, frame: pd.DataFrame, columns: Schema) -> Rows:
        check_unique_names(frame)
        if absent := [column.name for column in columns if column.name not in frame.columns]:
            raise InputError(f"The rows lack the columns {listing(absent)}.")
        x = np.empty((len(frame), len(columns)))
        extended = []
        for j, column in enumerate(columns):
            column, x[:, j] = column.encode(frame[column.name])
            extended.append(column)
        return cls(tuple(extended), x)

    @classmethod
    def concat(cls, parts: Sequence[Rows]) -> Rows:
        """Rows one after another. The last part's columns must know all the levels."""
        if len(parts) == 1:
            return parts[0]

        def joined(field: str) -> Any:
            arrays = [getattr(part, field) for part in parts]
            return None if any(a is None for a in arrays) else np.concatenate(arrays)

        return cls(parts[-1].columns, joined("x"), joined("y"), joined("weights"))

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: Array | slice) -> Rows:
        y, weights = (None if a is None else a[which] for a in (self.y, self.weights))
        return Rows(self.columns, self.x[which], y, weights)

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    @property
    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    def with_x(self, x: Array) -> Rows:
        return Rows(self.columns, x)

    def with_column(self, position: int, column: Column) -> Rows:
        columns = (*self.columns[:position], column, *self.columns[position + 1 :])
        return replace(self, columns=columns)

    def sample(self, size: int | None, seed: int) -> Rows:
        if size is None or size >= len(self):
            return self
        return self[sample_positions(len(self), size, seed)]

    def to_frame(self) -> pd.DataFrame:
        """As the user's frame held them, down to the dtypes and the spelling of missing values."""
        return pd.DataFrame({c.name: c.as_given(self.x[:, j]) for j, c in enumerate(self.columns)})


def sample_positions(total: int, size: int, seed: int) -> Array:
    if size >= total:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, size, replace=False))


def balanced_positions(outcomes: Array, size: int, seed: int) -> Array:
    """A sample with each range of the outcome in proportion. Every row has the same chance.

    Its mean prediction is then nearer to that of all rows, and so is the level of its curves.
    """
    total = len(outcomes)
    if size >= total:
        return np.arange(total)
    rng = np.random.default_rng(seed)
    edges = np.quantile(outcomes, np.linspace(0, 1, OUTCOME_STRATA + 1), method="lower")
    order = np.argsort(np.searchsorted(edges, outcomes) + rng.random(total))
    return np.sort(order[(rng.integers(total) + np.arange(size) * total) // size])


def distinct_rows(x: Array) -> tuple[Array, Array]:
    """The position of one row of each kind, and the kind of each row."""
    if x.shape[1] == 0:
        return np.zeros(1, dtype=int), np.zeros(len(x), dtype=int)
    as_bytes = np.ascontiguousarray(x).view(f"V{x.itemsize * x.shape[1]}")[:, 0]
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]


def check_unique_names(frame: pd.DataFrame) -> None:
    names = pd.Index([str(name) for name in frame.columns])
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise InputError(f"More than one column is named {repeated}. Give each its own name.")
