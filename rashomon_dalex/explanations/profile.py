"""`model_profile` for single variables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.explanations import profile_notes
from rashomon_dalex.explanations.averages import (
    Averages,
    kernel_profile,
    mean_ice,
    over_batches,
    partial_dependence,
)
from rashomon_dalex.explanations.context import (
    crossed,
    value_keys,
    with_classes,
)
from rashomon_dalex.explanations.grids import Grid
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.local_effects import local_effects
from rashomon_dalex.explanations.profile_band import CorrectedCurves
from rashomon_dalex.explanations.request import FEWER_POINTS, Request
from rashomon_dalex.explanations.true_curves import NoConfidenceBand
from rashomon_dalex.limits import check_memory
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import combine
from rashomon_dalex.results.profile import ProfileData
from rashomon_dalex.results.true_curves import confidence_tables
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import one_blas_thread

DALEX_SPAN = 0.25
KEPT_ROWS = 500
"""Whose single curves serve the diagnostics."""
DRAWN_ROWS = 50
RUG_ROWS = 300


def profile(request: Request) -> ProfileData:
    positions, type, span = request.options.positions, request.options.type, request.options.span
    selection, used_rows, groups = request.selection, request.used_rows, request.groups
    rows, shown = used_rows.rows, selection.dataset.target.shown
    grids, notes = request.options.rule.sweeps(
        selection.dataset, used_rows.for_grids, positions, with_codes=type == "partial"
    )
    query = Query(rows, grids)
    request.check_size(query.width)
    points = value_keys([rows.columns[j] for j in positions], [grid.grid for grid in grids])
    tables, corrected = {"rug": _rug(rows, grids)}, CorrectedCurves()
    with (
        one_blas_thread(),
        progress_bar("Profiling", used_rows.n_used, request.options.verbose) as bar,
    ):
        if type == "partial":
            kept = sample_positions(len(rows), KEPT_ROWS, request.band.random_state)
            averages = _partial(request, query, kept, bar)
            curves, ice = averages.curves, averages.ice[..., shown]
            tables["ice"] = _drawn_ice(request, points, kept, ice)
            if groups.names is None:
                notes += profile_notes.cancelling(rows[kept], grids, ice)
            notes += profile_notes.correlated(query)
        else:
            curves = _local(request, query, type, span, bar)
        if request.band.is_confidence:
            try:
                corrected = CorrectedCurves.of(request, grids, bar)
            except NoConfidenceBand as reason:
                # The default band gives way to the members'.
                request = replace(request, options=request.options.without_confidence(str(reason)))
    is_corrected = request.band.type == "corrected"
    numbers = np.arange(curves[0].size).reshape(curves[0].shape)
    is_left_out = np.isnan(curves[0]) | (is_corrected & corrected.are_unknown(numbers.shape))
    keys, values = request.cells(
        points, np.vstack([[np.where(is_left_out, np.nan, numbers)], curves])
    )
    if is_corrected and len(keys) < len(asked := request.cells(points, curves[:1])[0]):
        tables["grid"] = asked  # so that figures show which values are left out
    if absent := points["variable"][~points["variable"].isin(keys["variable"])].unique().tolist():
        notes.append(
            f"Too few of the rows have values of {', '.join(map(repr, absent))} for a curve."
        )
    tables = combine(keys, values[1:], selection.scorer.labels, request.band.of_members) | tables
    facts = request.facts(
        grids,
        notes + corrected.notes,
        type=type,
        span=span,
        estimator="corrected" if is_corrected else "rashomon",
        band_has_test_rows_only=bool(corrected.curves) and selection.pool.folds is None,
    )
    if facts.present.counts:
        tables["present"] = _present_by_curve(request, positions)
    if by_rows := corrected.by_rows(numbers, values[0]):
        if is_corrected:
            for table_rows, estimate in by_rows:
                tables["estimates"].loc[table_rows, "estimate"] = estimate.towards_flat()
        tables |= confidence_tables(tables["estimates"], by_rows, facts)
    return ProfileData(tables, facts)


def _partial(request: Request, query: Query, kept: Array, bar: Any) -> Averages:
    scorer, groups = request.selection.scorer, request.groups
    # The kept rows' curves, and the table of those that are drawn.
    per_row, n_drawn = query.width * scorer.target.n_outputs, min(len(kept), DRAWN_ROWS)
    check_memory(len(kept) * per_row, 8 * per_row * (len(kept) + 16 * n_drawn), FEWER_POINTS)
    if not request.used_rows.uses_cluster:
        return partial_dependence(scorer, query, groups, bar, kept)

    def means(rows: Rows) -> Array:
        return partial_dependence(scorer, Query(rows, query.sweeps), groups, bar).curves

    curves = over_batches(request.used_rows.batches(), groups, means)
    return Averages(curves, mean_ice(scorer, query, kept))


def _local(request: Request, query: Query, type: str, span: float | None, bar: Any) -> Array:
    """The profiles that use each row only near its own value."""
    scorer, groups = request.selection.scorer, request.groups
    work = (scorer, query, request.used_rows.batches(), groups, bar)
    if type == "conditional":
        return kernel_profile(*work, span=span or DALEX_SPAN, accumulate=False)
    if span is None:
        given = [
            request.selection.dataset.positions([name])[0] for name in request.options.rule.splits
        ]
        others = [sweep.position for sweep in query.sweeps if sweep.position not in given]
        return local_effects(*work, wide_bins=others) + _mean_predictions(request, groups)
    curves = kernel_profile(*work, span=span, accumulate=True)
    for _, part in query.spans():
        curves[:, :, part] -= curves[:, :, part].mean(axis=(1, 2), keepdims=True)
    return curves + _mean_predictions(request, Groups())


def _mean_predictions(request: Request, groups: Groups) -> Array:
    def means(rows: Rows) -> Array:
        weights = groups.weights(rows)
        with np.errstate(invalid="ignore"):
            shares = weights / weights.sum(axis=1, keepdims=True)
        return (shares @ request.selection.scorer.predict(rows))[:, :, None]

    return over_batches(request.used_rows.batches(), groups, means)


def _rug(rows: Rows, grids: Sequence[Grid]) -> pd.DataFrame:
    rows, values = rows.sample(RUG_ROWS, 0), []
    for grid in grids:
        x, line = rows.x[:, grid.position], grid.grid[~grid.is_code(grid.grid)]
        has_line = not (rows.columns[grid.position].is_categorical or grid.is_two_valued)
        values.append(
            x[has_line & (x >= line.min(initial=np.inf)) & (x <= line.max(initial=-np.inf))]
        )
    return value_keys([rows.columns[grid.position] for grid in grids], values)[["variable", "x"]]


def _present_by_curve(request: Request, positions: list[int]) -> pd.DataFrame:
    rows, groups = request.used_rows.rows, request.groups
    keys = pd.DataFrame({"variable": [str(rows.names[j]) for j in positions]})
    if groups.names is not None:
        keys = crossed(keys, pd.DataFrame({"group": groups.names}))
    counts = [(groups.holds(rows) & ~np.isnan(rows.x[:, j])).sum(axis=1) for j in positions]
    return keys.assign(n_present=np.concatenate(counts))


def _drawn_ice(request: Request, points: pd.DataFrame, kept: Array, ice: Array) -> pd.DataFrame:
    drawn = sample_positions(len(kept), DRAWN_ROWS, 0)
    rows = pd.DataFrame({"row": kept[drawn]})
    if request.groups.names is not None:
        of_rows = request.groups.holds(request.used_rows.rows[kept[drawn]]).argmax(axis=0)
        rows["group"] = np.array(request.groups.names, dtype=object)[of_rows]
    return with_classes(crossed(rows, points), request.selection).assign(
        estimate=ice[drawn].ravel()
    )
