"""What every verb records, and the keys of its tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import MS_PER_DAY, Column
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import listing
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results.base import RANGE, frame_of
from rashomon_dalex.results.curves import variable_facts
from rashomon_dalex.results.facts import BandFacts, Facts, PresentCounts, VariableFacts, band_facts
from rashomon_dalex.selection.pool import Entry, Selection


def describe[F: Facts](
    facts_type: type[F],
    selection: Selection,
    rows: Sequence[UsedRows],
    columns: Iterable[Column],
    *,
    band: Band = RANGE,
    notes: Sequence[str] = (),
    random_state: int | None = None,
    members: Sequence[Entry] | None = None,
    grids: Sequence[Grid] = (),
    **more: Any,
) -> F:
    """The facts that every result has, and `more` of its own kind."""
    members = selection.members if members is None else members
    variables = {str(column.name): _variable(column) for column in columns}
    for grid in grids:
        column = selection.dataset.columns[grid.position]
        on_grid = value_keys([column], [grid.grid[grid.is_code(grid.grid)]])
        name, codes = str(column.name), on_grid["x"].tolist()
        variables[name] = replace(variables[name], codes=codes, two_valued=grid.is_two_valued)
    return facts_type(
        set=selection.facts(),
        best=selection.members[0].label,
        labels=[entry.label for entry in members],
        families={entry.label: entry.family for entry in members},
        response=selection.dataset.target.response,
        rows=[used_rows.facts() for used_rows in rows],
        variables=variables,
        notes=[*selection.notes(), *_new_levels(selection, rows), *_held_only(rows), *notes],
        random_state=random_state,
        **band_facts(band, len(members)),
        **more,
    )


def with_intervals[F: Facts](facts: F, level: float, why_not: str | None) -> F:
    """The facts of a result whose `conf_low` and `conf_high` are confidence intervals, if any."""
    if why_not:
        return replace(facts, why_no_confidence=why_not)
    name = f"{100 * level:.4g}% confidence interval"
    band = BandFacts("corrected", level, shows_members=True, name=name)
    return replace(facts, band=band, band_has_test_rows_only=facts.rows[0].source == "test")


def present_counts(rows: Rows, positions: Iterable[int]) -> PresentCounts:
    counts = {str(rows.names[j]): int((~np.isnan(rows.x[:, j])).sum()) for j in positions}
    return PresentCounts(len(rows), {name: n for name, n in counts.items() if n < len(rows)})


def _new_levels(selection: Selection, rows: Sequence[UsedRows]) -> list[str]:
    return [
        f"The set's own rows lack these levels of {given.name!r}: {listing(new, 5)}."
        for used_rows in rows
        for given, known in zip(used_rows.rows.columns, selection.dataset.columns, strict=True)
        if (new := given.texts[len(known.levels) :])
    ]


def _held_only(rows: Sequence[UsedRows]) -> list[str]:
    return [
        f"Python holds {len(used_rows.held):,} of the H2OFrame's {used_rows.n_available:,} rows, "
        "and this result uses no others."
        for used_rows in rows
        if used_rows.is_sampled and used_rows.n_used == len(used_rows.held)
    ]


def _variable(column: Column) -> VariableFacts:
    zone = getattr(column.dtype, "tz", None)
    facts = variable_facts(column.name, column.kind, ordered=column.is_ordered, zone=zone)
    return replace(facts, label=column.label)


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
    return frame_of(slow | {name: np.tile(inner[name].to_numpy(), len(outer)) for name in inner})


def with_classes(keys: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Keys for values whose last axis holds the shown outputs."""
    classes = selection.dataset.target.shown_classes
    return crossed(keys, pd.DataFrame({"class": classes})) if classes else keys
