"""`model_profile` for single variables."""

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import sample_positions
from rashomon_dalex.explanations import profile_notes
from rashomon_dalex.explanations.averages import kernel_profile, partial_dependence
from rashomon_dalex.explanations.context import (
    RANGE,
    crossed,
    value_keys,
    with_classes,
)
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
    selection, rows, groups = request.selection, request.chosen.rows, request.groups
    sweeps, notes = request.rule.sweeps(selection.dataset, request.chosen.available, positions)
    query, scorer = Query(rows, sweeps), selection.scorer
    request.check_size(query.width)
    points = value_keys([rows.columns[j] for j in positions], [sweep.grid for sweep in sweeps])
    extra = {"rug": _rug(query)}
    with one_blas_thread(), progress_bar("Profiling", len(rows), request.verbose) as bar:
        if type == "partial":
            n_kept = TRUE_BAND_ROWS if request.band.is_for_truth else DIAGNOSED_ROWS
            kept = sample_positions(len(rows), n_kept, request.band.random_state)
            averages = partial_dependence(scorer, query, groups, bar, kept)
            curves, ice = averages.curves, averages.ice[..., selection.dataset.target.shown]
            extra["ice"] = _drawn_ice(request, points, kept, ice)
            if groups.names is None:
                notes += profile_notes.cancelling(query, kept, ice)
            notes += profile_notes.correlated(query)
            if request.band.is_for_truth:
                curves = np.concatenate(
                    [with_true_band(request, query, averages, kept, bar), curves]
                )
        elif type == "conditional":
            curves = kernel_profile(
                scorer, query, groups, bar, span=span or DALEX_SPAN, accumulate=False
            )
        elif span is None:
            curves = local_effects(scorer, query, groups, bar) + _mean_predictions(
                request, by_group=True
            )
        else:
            curves = kernel_profile(scorer, query, groups, bar, span=span, accumulate=True)
            for _, part in query.spans():
                curves[:, :, part] -= curves[:, :, part].mean(axis=(1, 2), keepdims=True)
            curves += _mean_predictions(request, by_group=False)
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


def _mean_predictions(request: Request, *, by_group: bool) -> Array:
    rows = request.chosen.rows
    weights = request.groups.weights(rows) if by_group else rows.row_weights[None]
    with np.errstate(invalid="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
    return (shares @ request.selection.scorer.predict(rows))[:, :, None]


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
        rows["group"] = np.array(request.groups.names, dtype=object)[
            request.groups.of_rows[kept[drawn]]
        ]
    return with_classes(crossed(rows, points), request.selection).assign(
        estimate=ice[drawn].ravel()
    )
