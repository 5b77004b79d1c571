"""Training, test or given rows: encoded in Python, or sampled from a cluster."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.labelled import Labelled, weights_of
from rashomon_dalex.data.remote import FullFrame, Remote
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.target import Target


@dataclass(frozen=True, eq=False)
class Partition:
    rows: Rows
    weights_name: Hashable | None = None
    full_frame: FullFrame | None = None
    """Where `rows` is a sample."""

    @classmethod
    def of(
        cls, frame: pd.DataFrame, remote: Remote | None, columns: Schema, weights: Hashable | None
    ) -> Partition:
        rows = _encoded(frame, columns, weights)
        if remote is None:
            return cls(rows, weights)
        # The extremes meet every check that the rows themselves would.
        ends = _encoded(remote.extremes(), rows.columns, weights)[:2]
        full_frame = FullFrame(remote.n_rows, ends.x, np.zeros(0), remote)
        return cls(replace(rows, columns=ends.columns), weights, full_frame)

    @classmethod
    def of_labelled(
        cls, table: Labelled, target: Target, columns: Schema, weights: Hashable | None
    ) -> Partition:
        part = cls.of(table.frame, table.remote, columns, weights)
        part = replace(part, rows=replace(part.rows, y=target.encode(table.y)))
        if table.remote is None or part.full_frame is None:
            return part
        name = str(table.y.name)
        class_counts: Array = np.zeros(0)
        target.encode(table.remote.extremes()[name])
        if target.classes:
            values, counts = table.remote.counts([name])
            codes = target.encode(values[name]).astype(int)
            class_counts = np.bincount(codes, counts, len(target.classes))
        return replace(
            part, full_frame=replace(part.full_frame, class_counts=class_counts, target_name=name)
        )

    @property
    def n_rows(self) -> int:
        return len(self.rows) if self.full_frame is None else self.full_frame.n_rows

    @property
    def frame(self) -> Remote | None:
        return self.full_frame.frame if self.full_frame else None

    @property
    def is_within_reach(self) -> bool:
        return self.full_frame is None or self.frame is not None

    def class_counts(self, n_classes: int) -> Array:
        if self.full_frame is not None:
            return self.full_frame.class_counts.astype(np.int64)
        assert self.rows.y is not None
        return np.bincount(self.rows.y.astype(np.int64), minlength=n_classes)

    def batches(self) -> Iterator[Rows]:
        """Every row, a bounded number at a time."""
        if self.frame is None:
            yield self.rows
            return
        names = [*self.rows.names, *([] if self.weights_name is None else [self.weights_name])]
        for batch in self.frame.batches(list(map(str, names))):
            yield _encoded(batch.set_axis(names, axis=1), self.rows.columns, self.weights_name)

    def distinct(self, positions: Sequence[int]) -> Array:
        """These columns of rows among which every combination of their values occurs."""
        if self.frame is None:
            return self.rows.x[:, positions]
        columns = tuple(self.rows.columns[j] for j in positions)
        return Rows.encode(self.frame.counts([str(c.name) for c in columns])[0], columns).x


def _encoded(frame: pd.DataFrame, columns: Schema, weights_name: Hashable | None) -> Rows:
    rows = Rows.encode(frame, columns)
    return rows if weights_name is None else replace(rows, weights=weights_of(frame, weights_name))
