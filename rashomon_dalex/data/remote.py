"""Frames that stay on a cluster, of which Python holds a sample."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from rashomon_dalex.arrays import Array

MOST_HELD_ROWS = 100_000
FEWEST_HELD_ROWS = 10_000
MOST_HELD_VALUES = 4_000_000


def held_rows(n_columns: int) -> int:
    """How many rows of a cluster's frame come to Python at a time."""
    return max(FEWEST_HELD_ROWS, min(MOST_HELD_ROWS, MOST_HELD_VALUES // max(n_columns, 1)))


class Remote(ABC):
    backend: ClassVar[str]
    n_rows: int
    names: list[str]

    @abstractmethod
    def sample(self) -> pd.DataFrame: ...

    @abstractmethod
    def extremes(self) -> pd.DataFrame:
        """Three rows: each column's least value, its greatest, and a missing one if it has any."""

    @abstractmethod
    def counts(self, names: Sequence[str]) -> tuple[pd.DataFrame, Array]:
        """The distinct rows of these columns, and how often each occurs."""

    @abstractmethod
    def batches(self, names: Sequence[str]) -> Iterator[pd.DataFrame]: ...

    @abstractmethod
    def where_present(self, name: str) -> Remote: ...

    @abstractmethod
    def where_positive(self, name: str) -> Remote: ...

    @abstractmethod
    def with_factors(self, names: Sequence[str]) -> Remote:
        """With these text columns as categories, so that a sample knows all their levels."""

    @abstractmethod
    def with_target(self, key: str) -> tuple[Remote, str]:
        """With the one column of the frame `key`, in place of any of that name; and that name."""

    @abstractmethod
    def split(
        self, share: float, *, classes: str | None, units: str | None, seed: int
    ) -> tuple[Remote, Remote]:
        """Training and test rows. Units stay whole; without units, classes are spread evenly."""

    @abstractmethod
    def with_folds(
        self, n_folds: int, *, classes: str | None, units: str | None, seed: int
    ) -> Remote:
        """With each row's fold as the last column."""


@dataclass(frozen=True, eq=False)
class FullFrame:
    """What is known of all the rows that a sample stands for."""

    n_rows: int
    ends: Array
    """Each predictor's least and greatest value, encoded, as two rows."""
    class_counts: Array
    frame: Remote | None = None
    """None in a loaded set."""
    target_name: str | None = None
    """The target's column in `frame`."""
