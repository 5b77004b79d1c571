"""The rows that a verb works on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.registry import as_local_table, as_table
from rashomon_dalex.data.labelled import as_frame
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.rows import Rows, balanced_positions, sample_positions
from rashomon_dalex.errors import InputError
from rashomon_dalex.results.facts import RowFacts
from rashomon_dalex.selection.pool import Selection


@dataclass(frozen=True, eq=False)
class UsedRows:
    """The rows that `data=` names, and the sample of them that is used."""

    source: str
    parts: Sequence[Partition]
    held: Rows
    """All that Python holds of the parts, each in proportion to its size."""
    rows: Rows
    positions: Array | None = None
    """Where `rows` stand among the set's own; None for given rows."""
    uses_cluster: bool = False
    """The numbers come from every row, and `rows` serves only to plan and to diagnose."""

    @classmethod
    def of(
        cls, selection: Selection, data: Any, size: int | None, seed: int, *, labelled: bool = False
    ) -> UsedRows:
        dataset = selection.dataset
        source, parts = dataset.select(as_table(data), labelled=labelled)
        held = dataset.rows if source == "all" else parts[0].rows
        positions = np.arange(len(held)) + (dataset.n_train if source == "test" else 0)
        if source == "all" and dataset.full_frames:
            positions = _in_proportion(*parts)
            held = held[positions]
        rows = held
        if size is not None and size < len(held):
            picked = balanced_positions(
                np.zeros(len(held)) if held.y is None else held.y, size, seed
            )
            rows, positions = held[picked], positions[picked]
        if not rows.row_weights.any():
            raise InputError("All the sampled rows have weight 0. Raise N.")
        return cls(source, parts, held, rows, None if source == "given" else positions)

    @classmethod
    def of_partition(cls, source: str, part: Partition) -> UsedRows:
        return cls(source, [part], part.rows, part.rows)

    def on_cluster_if_asked(self, size: int | None) -> UsedRows:
        """On the cluster, if `size` asks for every row and Python holds fewer."""
        asks_all = size is None or size >= self.n_available
        within_reach = all(part.is_within_reach for part in self.parts)
        return replace(self, uses_cluster=self.is_sampled and asks_all and within_reach)

    @property
    def n_available(self) -> int:
        return sum(part.n_rows for part in self.parts)

    @property
    def n_used(self) -> int:
        return self.n_available if self.uses_cluster else len(self.rows)

    @property
    def is_sampled(self) -> bool:
        return len(self.held) < self.n_available

    @property
    def for_grids(self) -> Rows:
        """With the least and greatest values of the rows on a cluster, for their full range."""
        ends = [self.held.with_x(part.full_frame.ends) for part in self.parts if part.full_frame]
        return Rows.concat([self.held, *ends])

    def batches(self) -> Iterator[Rows]:
        """The rows that are used, a bounded number at a time if they come from the cluster."""
        if not self.uses_cluster:
            return iter([self.rows])
        return (batch for part in self.parts for batch in part.batches())

    def facts(self) -> RowFacts:
        return RowFacts(self.source, self.n_used, self.n_available, self.rows.weights is not None)


def single_rows(selection: Selection, data: Any) -> tuple[UsedRows, Array]:
    """Rows that are explained one by one, and their IDs: the index if it tells them apart."""
    if isinstance(data, str):
        used_rows = UsedRows.of(selection, data, None, 0)
        return replace(used_rows, rows=used_rows.rows.with_x(used_rows.rows.x)), np.arange(
            len(used_rows.rows)
        )
    frame = as_frame(as_local_table(data), selection.dataset.rows.names)
    used_rows = UsedRows.of_partition(
        "given", Partition(Rows.encode(frame, selection.dataset.columns))
    )
    ids = frame.index if frame.index.dtype.kind == "i" else pd.Index([str(i) for i in frame.index])
    return used_rows, ids.to_numpy() if ids.is_unique else np.arange(len(ids))


def _in_proportion(train: Partition, test: Partition) -> Array:
    share = min(len(part.rows) / part.n_rows for part in (train, test))
    of_train, of_test = (
        sample_positions(len(part.rows), round(share * part.n_rows), 0) for part in (train, test)
    )
    return np.append(of_train, len(train.rows) + of_test)
