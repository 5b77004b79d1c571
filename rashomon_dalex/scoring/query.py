"""What is asked of a model: these rows, with each of these variables set to each grid value."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows

UNSEEN, MISSING, FIRST_LEVEL = 0, 1, 2
"""Slots of a categorical value in a formula's tables. A number that is present has slot 0."""


@dataclass(frozen=True, eq=False)
class Sweep:
    position: int
    grid: Array
    """Numbers in ascending order, or level codes in any order."""


@dataclass(frozen=True, eq=False)
class Query:
    """An answer is an array of rows x `width` x outputs, with the sweeps side by side."""

    rows: Rows
    sweeps: tuple[Sweep, ...] = ()

    def __getitem__(self, which: slice) -> Query:
        return replace(self, rows=self.rows[which])

    @property
    def inputs(self) -> Rows:
        """All the rows whose values a model will meet."""
        return self.rows

    @cached_property
    def edges(self) -> Array:
        return np.cumsum([0, *(len(sweep.grid) for sweep in self.sweeps)])

    @cached_property
    def grid(self) -> Array:
        return np.concatenate([sweep.grid for sweep in self.sweeps])

    @property
    def width(self) -> int:
        return int(self.edges[-1]) or 1

    def spans(self) -> Iterator[tuple[Sweep, slice]]:
        for sweep, start, stop in zip(self.sweeps, self.edges, self.edges[1:], strict=False):
            yield sweep, slice(start, stop)

    def spelled_out(self, most: int) -> Iterator[Rows]:
        """Every row at every grid value, in the answer's order, at most `most` at a time."""
        total = len(self.rows) * self.width
        positions = np.repeat([sweep.position for sweep in self.sweeps], np.diff(self.edges))
        for start in range(0, total, most):
            row, point = np.divmod(np.arange(start, min(start + most, total)), self.width)
            x = self.rows.x[row]
            if self.sweeps:
                x[np.arange(len(x)), positions[point]] = self.grid[point]
            yield self.rows.with_x(x)


@dataclass(frozen=True, eq=False)
class Crossing(Query):
    """Each row with a block of its columns taken from each donor, for one block after another."""

    donors: Rows = field(kw_only=True)
    blocks: tuple[list[int], ...] = field(kw_only=True)

    @property
    def inputs(self) -> Rows:
        return Rows.concat([self.rows, self.donors])

    @property
    def width(self) -> int:
        return len(self.blocks) * len(self.donors)

    def spelled_out(self, most: int) -> Iterator[Rows]:
        is_taken = np.array([np.isin(range(len(self.rows.columns)), b) for b in self.blocks])
        shape = (len(self.rows), len(self.blocks), len(self.donors))
        total = len(self.rows) * self.width
        for start in range(0, total, most):
            row, block, donor = np.unravel_index(np.arange(start, min(start + most, total)), shape)
            yield self.rows.with_x(
                np.where(is_taken[block], self.donors.x[donor], self.rows.x[row])
            )


def level_counts(columns: tuple[Column, ...]) -> Array:
    return np.array([len(column.levels) for column in columns])


def slots(values: Array, n_levels: Array | int) -> Array:
    """Each value's slot. `n_levels` is 0 for numbers, and counts the levels a formula knows."""
    known = (values < n_levels) & (np.asarray(n_levels) > 0)
    return np.where(known, values + FIRST_LEVEL, np.isnan(values)).astype(np.uint32)
