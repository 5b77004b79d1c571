"""`model_profile` for single variables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import sample_positions
from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations import profile_notes
from rashomon_dalex.explanations.averages import kernel_profile, partial_dependence
from rashomon_dalex.explanations.context import Chosen, crossed, describe, value_keys, with_classes
from rashomon_dalex.explanations.grids import GridRule, Groups
from rashomon_dalex.explanations.local_effects import local_effects
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.limits import MAX_RESULT_VALUES, check_limit
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results import RashomonProfile
from rashomon_dalex.results.base import combine
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.selection.pool import Selection

DALEX_SPAN = 0.25
DIAGNOSED_ROWS = 200
DRAWN_ROWS = 50
RUG_ROWS = 300


@dataclass(frozen=True, eq=False)
class Request:
    """The checked arguments that all kinds of profile share."""

    selection: Selection
    chosen: Chosen
    rule: GridRule
    groups: Groups
    band: Band
    verbose: bool

    def check_size(self, n_points: int) -> None:
        n_curves = (
            len(self.selection.members) * len(self.groups) * self.selection.dataset.target.n_outputs
        )
        check_limit(
            "Values", n_points * n_curves, MAX_RESULT_VALUES, "Take fewer variables or grid points."
        )

    def cells(self, points: pd.DataFrame, curves: Array) -> tuple[pd.DataFrame, Array]:
        """Keys and members x cells, from members x groups x `points` x outputs.

        Each curve's cells stand together, and cells without a value are left out.
        """
        curves = curves[..., self.selection.dataset.target.shown]
        keys = points
        if self.groups.names is not None:
            keys = crossed(pd.DataFrame({"group": self.groups.names}), points)[[*points, "group"]]
        keys = with_classes(keys, self.selection)
        panel = points.groupby(
            [name for name in points if name.startswith("variable")], sort=False
        ).ngroup()
        group, point, output = np.indices(curves.shape[1:]).reshape(3, -1)
        order = np.lexsort([point, output, group, panel.to_numpy()[point]])
        values = curves.reshape(len(curves), -1)
        order = order[~np.isnan(values[0, order])]
        if len(order) == 0:
            raise InputError(
                "No row lies on the grid, so there is no curve. Widen variable_splits."
            )
        return keys.iloc[order].reset_index(drop=True), values[:, order]

    def info(self, positions: list[int], notes: list[str], **more: Any) -> dict[str, Any]:
        return describe(
            self.selection,
            [self.chosen],
            [self.chosen.rows.columns[j] for j in positions],
            band=self.band,
            notes=notes,
            random_state=self.band.random_state,
            groups=self.groups.variables,
            **more,
        )


def profile(
    request: Request, positions: list[int], type: str, span: float | None
) -> RashomonProfile:
    selection, rows, groups = request.selection, request.chosen.rows, request.groups
    sweeps, notes = request.rule.sweeps(selection.dataset, request.chosen.available, positions)
    query, scorer = Query(rows, sweeps), selection.scorer
    request.check_size(query.width)
    points = value_keys([rows.columns[j] for j in positions], [sweep.grid for sweep in sweeps])
    extra = {"rug": _rug(query)}
    with progress_bar("Profiling", len(rows), request.verbose) as bar:
        if type == "partial":
            kept = sample_positions(len(rows), DIAGNOSED_ROWS, request.band.random_state)
            averages = partial_dependence(scorer, query, groups, bar, kept)
            curves, ice = averages.curves, averages.ice[..., selection.dataset.target.shown]
            extra["ice"] = _drawn_ice(request, points, kept, ice)
            if groups.names is None:
                notes += profile_notes.cancelling(query, kept, ice)
            notes += profile_notes.correlated(query)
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
    info = request.info(positions, notes, type=type, span=span, estimator="rashomon")
    return RashomonProfile(combine(keys, values, scorer.labels, request.band) | extra, info)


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
