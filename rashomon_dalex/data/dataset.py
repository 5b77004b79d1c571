"""The user's training and test data, checked and encoded once."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data import suspects
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.labelled import Labelled, as_frame, find_name, has_weight, with_weight
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.remote import FullFrame, Remote
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_choice

COMPUTED_FROM = "the target was computed from it"


@dataclass(frozen=True, eq=False)
class Dataset:
    target: Target
    rows: Rows
    """The training rows, then the test rows."""
    n_train: int
    weights_name: Hashable | None = None
    left_out: dict[Hashable, str] = field(default_factory=dict)
    """Columns that are not explained, each with the reason."""
    n_unlabelled: int = 0
    full_frames: dict[str, FullFrame] = field(default_factory=dict)
    """Under "train" or "test", if `rows` holds only a sample of those."""
    units: Array | None = None
    """A code for each row, shared by the rows of one `split_by` unit and by copies of a row."""
    findings: tuple[str, ...] = ()
    """Notes from the checks of the data, which the pool takes over and stores."""

    @classmethod
    def build(
        cls,
        train: Labelled | None,
        test: Labelled | None,
        target: Target,
        *,
        names: list[Hashable],
        weights: Hashable | None,
        categorical: Collection[Hashable] = (),
        keep: Collection[Hashable] = (),
        is_fitted: bool = False,
    ) -> Dataset:
        """Columns in `keep` are never taken for IDs. `is_fitted`: the models exist already."""
        tables = {name: table for name, table in (("train", train), ("test", test)) if table}
        first = next(iter(tables.values()))
        described = (Column.describe(first.frame[n], categorical=n in categorical) for n in names)
        columns = tuple(replace(c, label=first.labels.get(str(c.name))) for c in described)
        parts = {}
        for name, table in tables.items():
            parts[name] = Partition.of_labelled(table, target, columns, weights)
            columns = parts[name].rows.columns
        held = seen = next(iter(parts.values())).rows
        if first.remote is not None:
            seen = Rows.concat([held, Rows.encode(first.remote.extremes(), held.columns)])
        reasons = {first.y.name: COMPUTED_FROM} if first.is_computed else {}
        for j, column in enumerate(held.columns):
            reason = suspects.why_useless(seen.x[:, j])
            if reason is None and column.name not in keep:
                reason = _why_an_id(column, held.x[:, j], is_fitted)
            if reason:
                reasons[column.name] = reason
        return cls(
            replace(target, label=first.labels.get(target.name)),
            Rows.concat([part.rows for part in parts.values()]),
            0 if train is None else len(train.y),
            weights,
            reasons,
            sum(table.n_unlabelled for table in tables.values()),
            {name: part.full_frame for name, part in parts.items() if part.full_frame},
            findings=tuple(note for table in tables.values() for note in table.notes),
        )

    def noting(self, *findings: str) -> Dataset:
        return replace(self, findings=(*self.findings, *findings))

    def with_columns_checked(self) -> Dataset:
        """With notes on explained columns that may mislead, but that only the user can judge."""
        explained, test = self.positions(None), self.test
        rows = self.train if self.n_train else test
        return self.noting(
            *suspects.leak_notes(rows, explained, has_classes=bool(self.target.classes)),
            *suspects.spelling_notes([self.columns[j] for j in explained]),
            *(
                f"Column {test.names[j]!r} is missing in every test row, so the ranking is blind "
                "to it."
                for j in explained
                if len(test) and np.isnan(test.x[:, j]).all()
            ),
        )

    @property
    def columns(self) -> Schema:
        return self.rows.columns

    @property
    def train(self) -> Rows:
        return self.rows[: self.n_train]

    @property
    def test(self) -> Rows:
        return self.rows[self.n_train :]

    def partition(self, name: str) -> Partition:
        rows = {"train": self.train, "test": self.test}[name]
        return Partition(rows, self.weights_name, self.full_frames.get(name))

    def select(self, data: Any, *, labelled: bool = False) -> tuple[str, list[Partition]]:
        """The rows that a verb's `data=` names or holds, and a word for where they are from."""
        if not isinstance(data, str):
            return "given", [self._given(data, labelled)]
        check_choice("data", data, ["train", "test", "all"])
        names = [n for n in ("train", "test") if data in (n, "all") and self.partition(n).n_rows]
        if not names:
            other = "train" if data == "test" else "test"
            raise InputError(
                f"This set has no {data} rows. Pass a frame of such rows as data=, "
                f"or say data={other!r} to use the rows it has."
            )
        return names[0] if len(names) == 1 else data, [self.partition(name) for name in names]

    def positions(self, variables: Any) -> list[int]:
        """Where the named variables stand; by default, all that can be explained."""
        names = self.rows.names
        if variables is None:
            return [j for j, name in enumerate(names) if name not in self.left_out]
        asked = [variables] if np.ndim(variables) == 0 else list(variables)
        if not asked:
            raise InputError("variables is empty. Name at least one, or pass None for all.")
        known = list(dict.fromkeys([*names, *self.left_out]))
        found = list(dict.fromkeys(find_name(known, name, "variable") for name in asked))
        for name in found:
            if name in self.left_out:
                raise InputError(f"Column {name!r} cannot be explained: {self.left_out[name]}.")
        return [names.index(name) for name in found]

    def class_counts(self) -> Array:
        n_classes = len(self.target.classes)
        return np.sum([part.class_counts(n_classes) for part in self.select("all")[1]], axis=0)

    def notes(self) -> list[str]:
        notes = [f"Column {n!r} was left out: {why}." for n, why in self.left_out.items()]
        if self.n_unlabelled:
            notes.append(f"Rows left out for a missing target: {self.n_unlabelled:,}.")
        return notes

    def _given(self, data: Any, labelled: bool) -> Partition:
        def weights(names: Collection[Hashable]) -> Hashable | None:
            return self.weights_name if self.weights_name in names else None

        if labelled:
            name = self.target.name
            is_computed = COMPUTED_FROM in self.left_out.values()
            table = Labelled.of_test(data, name, is_computed=is_computed)
            column = weights(table.frame.columns)
            return Partition.of_labelled(table.weighted(column), self.target, self.columns, column)
        remote = with_weight(data, weights(data.names)) if isinstance(data, Remote) else None
        frame = as_frame(data if remote is None else remote.sample(), self.rows.names)
        column = weights(frame.columns)
        frame = frame if column is None else frame[has_weight(frame, column)]
        return Partition.of(frame, remote, self.columns, column)


def _why_an_id(column: Column, values: Array, is_fitted: bool) -> str | None:
    remedy = "" if is_fitted else " (name it in keep= or --keep to use it)"
    if suspects.is_text_id(column, values):
        return f"nearly every row has its own text, as in an ID{remedy}"
    # What fitted models have learnt from a counter must show in their explanations.
    if not is_fitted and suspects.counts_rows(column, values):
        return f"it counts the rows, as an ID does{remedy}"
    return None
