"""Notes on partial dependence curves that would mislead."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.inference import diagnostics
from rashomon_dalex.limits import MAX_GROUPS
from rashomon_dalex.scoring.query import Query

CORRELATION_ROWS = 2_000
MOST_NAMED = 8
MOST_UNCUT_VALUES = 4


def cancelling(rows: Rows, grids: Sequence[Grid], ice: Array) -> list[str]:
    """`ice` has the curves of `rows`: rows x grid points x outputs."""
    columns = rows.columns
    is_categorical = [column.is_categorical for column in columns]
    notes = {}
    for curves in ice.transpose(2, 0, 1):
        spread = float(curves.std())
        for grid, (sweep, points) in zip(grids, Query(rows, tuple(grids)).spans(), strict=True):
            own = curves[:, points][:, ~grid.is_code(grid.grid)]
            if own.size and diagnostics.cancels_out(own, spread):
                splitter = diagnostics.best_splitter(own, rows.x, is_categorical, sweep.position)
                remedy = "No single variable splits them."
                if splitter is not None:
                    remedy = _remedy(rows, *splitter)
                notes[sweep.position] = (
                    f"Single rows' curves for {columns[sweep.position].name!r} cancel out in the "
                    f'average, which hides their size; plot(geom="ice") shows them. {remedy}'
                )
    return list(notes.values())


def _remedy(rows: Rows, position: int, below: float, above: float) -> str:
    column, values = rows.columns[position], rows.x[:, position]
    groups = repr(column.name)
    if len(np.unique(values)) > (MAX_GROUPS if column.is_categorical else MOST_UNCUT_VALUES):
        if column.is_categorical:
            return f"{column.name!r} splits them best, but has too many levels for groups."
        above = below if np.isnan(above) else above  # missing values get a group of their own
        groups = f"{{{column.name!r}: [{_cut(column, below, above, np.nanstd(values))!r}]}}"
    return f"{column.name!r} splits them best: pass groups={groups}."


def _cut(column: Column, below: float, above: float, spread: float) -> float | str:
    """A short value between the two, or near them."""
    if column.kind == "date":
        return pd.Timestamp(above, unit="ms").date().isoformat()
    digits = 1 - int(np.floor(np.log10(spread)))
    return float(round((below + above) / 2, digits)) + 0.0


def correlated(query: Query) -> list[str]:
    rows = query.rows.sample(CORRELATION_ROWS, 0)
    ranked = [j for j, c in enumerate(rows.columns) if c.is_ordered or len(c.levels) <= 2]
    partners = diagnostics.strong_partners(np.ascontiguousarray(rows.x[:, ranked]))
    profiled, names = {sweep.position for sweep in query.sweeps}, rows.names
    found = [
        f"{names[ranked[i]]!r} (with {names[ranked[k]]!r}, {correlation:.2f})"
        for i, (k, correlation) in partners.items()
        if ranked[i] in profiled
    ]
    if not found:
        return []
    rest = f" and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
    return [
        f"Strongly correlated, by rank: {', '.join(found[:MOST_NAMED])}{rest}. Partial dependence "
        'scores combinations that hardly occur; ALE (type="accumulated") is safer.'
    ]
