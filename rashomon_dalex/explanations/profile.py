"""`model_profile` for single variables."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.explanations import profile_notes
from rashomon_dalex.explanations.averages import (
    Averages,
    kernel_profile,
    over_batches,
    partial_dependence,
)
from rashomon_dalex.explanations.context import (
    RANGE,
    crossed,
    value_keys,
    with_classes,
)
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.explanations.local_effects import local_effects
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.explanations.true_curves import with_true_band
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results import RashomonProfile
from rashomon_dalex.results.base import combine
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import one_blas_thread

DALEX_SPAN = 0.25
DIAGNOSED_ROWS = 200
TRUE_BAND_ROWS = 500
DRAWN_ROWS = 50
RUG_ROWS = 300


def profile(
    request: Request, positions: list[int], type: str, span: float | None
) -> RashomonProfile:
    selection, chosen, groups = request.selection, request.chosen, request.groups
    rows = chosen.rows
    sweeps, notes = request.rule.sweeps(selection.dataset, chosen.for_grids, positions)
    query, scorer = Query(rows, sweeps), selection.scorer
    request.check_size(query.width)
    points = value_keys([rows.columns[j] for j in positions], [sweep.grid for sweep in sweeps])
    extra = {"rug": _rug(query)}
    with one_blas_thread(), progress_bar("Profiling", chosen.n_used, request.verbose) as bar:
        if type == "partial":
            n_kept = TRUE_BAND_ROWS if request.band.is_for_truth else DIAGNOSED_ROWS
            kept = sample_positions(len(rows), n_kept, request.band.random_state)
            averages = _partial(request, query, kept, bar)
            curves, ice = averages.curves, averages.ice[..., selection.dataset.target.shown]
            extra["ice"] = _drawn_ice(request, points, kept, ice)
            if groups.names is None:
                notes += profile_notes.cancelling(query, kept, ice)
            notes += profile_notes.correlated(query)
            if request.band.is_for_truth:
                curves = np.concatenate(
                    [with_true_band(request, query, averages, kept, bar), curves]
                )
        else:
            curves = _local(request, query, type, span, bar)
    keys, values = request.cells(points, curves)
    if absent := points["variable"][~points["variable"].isin(keys["variable"])].unique().tolist():
        notes.append(
            f"Too few of the rows have values of {', '.join(map(repr, absent))} for a curve."
        )
    is_corrected = request.band.type == "corrected"
    if is_corrected and len(keys) < curves[0, ..., selection.dataset.target.shown].size:
        notes.append("The corrected profile leaves out grid values that too few rows reach.")
    info = request.info(
        positions,
        notes,
        type=type,
        span=span,
        estimator="corrected" if is_corrected else "rashomon",
    )
    if not request.band.is_for_truth:
        return RashomonProfile(combine(keys, values, scorer.labels, request.band) | extra, info)
    tables = combine(keys, values[3:], scorer.labels, RANGE)
    tables["estimates"][["estimate", "conf_low", "conf_high"]] = values[:3].T
    return RashomonProfile(tables | extra, info)


def _partial(request: Request, query: Query, kept: Array, bar: Any) -> Averages:
    scorer, groups = request.selection.scorer, request.groups
    if not request.chosen.uses_cluster:
        return partial_dependence(scorer, query, groups, bar, kept)

    def means(rows: Rows) -> Array:
        return partial_dependence(scorer, Query(rows, query.sweeps), groups, bar).curves

    of_kept = scorer.answer(Query(query.rows[kept], query.sweeps))
    ice = np.concatenate([batch.mean(axis=0) for _, batch in of_kept])
    return Averages(over_batches(request.chosen.batches(), groups, means), ice)


def _local(request: Request, query: Query, type: str, span: float | None, bar: Any) -> Array:
    """The profiles that use each row only near its own value."""
    scorer, groups = request.selection.scorer, request.groups
    work = (scorer, query, request.chosen.batches(), groups, bar)
    if type == "conditional":
        return kernel_profile(*work, span=span or DALEX_SPAN, accumulate=False)
    if span is None:
        return local_effects(*work) + _mean_predictions(request, groups)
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

    return over_batches(request.chosen.batches(), groups, means)


def _rug(query: Query) -> pd.DataFrame:
    rows = query.rows.sample(RUG_ROWS, 0)
    values = []
    for sweep in query.sweeps:
        x = (
            rows.x[:0, 0]
            if rows.columns[sweep.position].is_categorical
            else rows.x[:, sweep.position]
        )
        values.append(x[(x >= sweep.grid.min()) & (x <= sweep.grid.max())])
    return value_keys([rows.columns[sweep.position] for sweep in query.sweeps], values)[
        ["variable", "x"]
    ]


def _drawn_ice(request: Request, points: pd.DataFrame, kept: Array, ice: Array) -> pd.DataFrame:
    drawn = sample_positions(len(kept), DRAWN_ROWS, 0)
    rows = pd.DataFrame({"row": kept[drawn]})
    if request.groups.names is not None:
        of_rows = request.groups.holds(request.chosen.rows[kept[drawn]]).argmax(axis=0)
        rows["group"] = np.array(request.groups.names, dtype=object)[of_rows]
    return with_classes(crossed(rows, points), request.selection).assign(
        estimate=ice[drawn].ravel()
    )
