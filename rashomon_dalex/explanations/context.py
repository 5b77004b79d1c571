"""What every verb starts from and records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import MS_PER_DAY, Column
from rashomon_dalex.data.dataset import as_frame
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.selection.assembly import local
from rashomon_dalex.selection.pool import Entry, Selection

RANGE = Band("range")


@dataclass(frozen=True, eq=False)
class Chosen:
    """The rows that `data=` names, and the sample of them that is used."""

    source: str
    available: Rows
    rows: Rows
    positions: Array | None = None
    """Where the used rows stand among the set's own; None for given rows."""

    @classmethod
    def of(
        cls, selection: Selection, data: Any, size: int | None, seed: int, *, labelled: bool = False
    ) -> "Chosen":
        source, available = selection.dataset.select(local(data), labelled=labelled)
        rows = available.sample(size, seed)
        if not rows.row_weights.any():
            raise InputError("All the sampled rows have weight 0. Raise N.")
        if source == "given":
            return cls(source, available, rows)
        first = selection.dataset.n_train if source == "test" else 0
        return cls(
            source, available, rows, first + sample_positions(len(available), len(rows), seed)
        )

    def record(self) -> dict[str, Any]:
        weighted = self.rows.weights is not None
        return {
            "source": self.source,
            "used": len(self.rows),
            "available": len(self.available),
            "weighted": weighted,
        }


def single_rows(selection: Selection, data: Any) -> tuple[Chosen, Array]:
    """Rows that are explained one by one, and their IDs: the index if it tells them apart."""
    if isinstance(data, str):
        chosen = Chosen.of(selection, data, None, 0)
        return chosen, np.arange(len(chosen.rows))
    frame = as_frame(local(data), selection.dataset.rows.names)
    rows = Rows.encode(frame, selection.dataset.columns)
    ids = frame.index if frame.index.dtype.kind == "i" else pd.Index([str(i) for i in frame.index])
    return Chosen("given", rows, rows), ids.to_numpy() if ids.is_unique else np.arange(len(ids))


def describe(
    selection: Selection,
    rows: Sequence[Chosen],
    columns: Iterable[Column],
    *,
    band: Band = RANGE,
    notes: Sequence[str] = (),
    random_state: int | None = None,
    members: Sequence[Entry] | None = None,
    **more: Any,
) -> dict[str, Any]:
    """A result's `info`."""
    members = selection.members if members is None else members
    return {
        "set": selection.facts(),
        "labels": [entry.label for entry in members],
        "families": {entry.label: entry.family for entry in members},
        "response": selection.dataset.target.response,
        "rows": [chosen.record() for chosen in rows],
        "variables": {str(column.name): _variable(column) for column in columns},
        "band": band.record(len(members)),
        "notes": [*selection.notes(), *_new_levels(selection, rows), *notes],
        "random_state": random_state,
        **more,
    }


def _new_levels(selection: Selection, rows: Sequence[Chosen]) -> list[str]:
    return [
        f"The models have never seen these levels of {given.name!r}: {listing(new, 5)}."
        for chosen in rows
        for given, known in zip(chosen.rows.columns, selection.dataset.columns, strict=True)
        if (new := given.texts[len(known.levels) :])
    ]


def _variable(column: Column) -> dict[str, Any]:
    zone = getattr(column.dtype, "tz", None)
    return {
        "name": int(column.name) if isinstance(column.name, int | np.integer) else str(column.name),
        "kind": column.kind,
        "ordered": column.is_ordered,
        "time_zone": zone and str(zone),
    }


def value_keys(columns: Sequence[Column], values: Sequence[Array]) -> pd.DataFrame:
    """The tidy `variable`, `x` and `level` of each column's encoded values, one after another."""
    xs, levels = [], []
    for column, encoded in zip(columns, values, strict=True):
        if column.is_categorical:
            texts = np.array([*column.texts, None], dtype=object)
            xs.append(np.full(len(encoded), np.nan))
            levels.append(texts[np.nan_to_num(encoded, nan=-1).astype(int)])
        else:
            xs.append(encoded / MS_PER_DAY if column.kind == "date" else encoded)
            levels.append(np.full(len(encoded), None))
    names = np.repeat(np.array([str(c.name) for c in columns], dtype=object), list(map(len, xs)))
    return pd.DataFrame(
        {"variable": names, "x": np.concatenate(xs), "level": np.concatenate(levels)}
    )


def crossed(outer: pd.DataFrame, inner: pd.DataFrame) -> pd.DataFrame:
    """Each row of `outer` with each row of `inner`, in the order of a C array."""
    slow = {name: np.repeat(outer[name].to_numpy(), len(inner)) for name in outer}
    return pd.DataFrame(
        slow | {name: np.tile(inner[name].to_numpy(), len(outer)) for name in inner}
    )


def with_classes(keys: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Keys for values whose last axis holds the shown outputs."""
    classes = selection.dataset.target.shown_classes
    return crossed(keys, pd.DataFrame({"class": classes})) if classes else keys
