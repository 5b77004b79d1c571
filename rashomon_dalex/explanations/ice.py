"""`predict_profile`: the curves of single rows."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.explanations.context import crossed, describe, value_keys, with_classes
from rashomon_dalex.explanations.grids import GridRule
from rashomon_dalex.explanations.used_rows import UsedRows, single_rows
from rashomon_dalex.limits import check_result_size
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.facts import IceFacts
from rashomon_dalex.results.ice import IceData
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.selection.pool import Selection


def ice(
    selection: Selection, new_rows: Any, *, variables: Any, data: Any, rule: GridRule, center: bool
) -> IceData:
    dataset, shown = selection.dataset, selection.dataset.target.shown
    used_rows, ids = single_rows(selection, new_rows)
    rows, positions = used_rows.rows, rule.variables(dataset, variables)
    grid_rows = UsedRows.of(selection, data, None, 0)
    sweeps, notes = rule.sweeps(dataset, grid_rows.for_grids, positions)
    if grid_rows.source == "given":  # both frames may bring new levels, which need distinct codes
        rows = rows.encode(rows.to_frame(), grid_rows.rows.columns)
    query, scorer = Query(rows, sweeps), selection.scorer
    n_members, n_classes = len(scorer.models), len(dataset.target.shown_classes or ())
    remedy = "Take fewer rows, variables or grid points."
    check_result_size(n_members, len(rows) * query.width, 4, n_classes, remedy)

    curves = np.empty((n_members, len(rows), query.width, max(1, n_classes)))
    for part, batch in scorer.answer(query):
        curves[:, part] = batch[..., shown]
    own = np.repeat(scorer.predict(rows)[None, ..., shown].mean(axis=1), len(sweeps), axis=0)
    if center:
        for own_of_variable, (_, points) in zip(own, query.spans(), strict=True):
            start = curves[:, :, [points.start]]
            curves[:, :, points] -= start
            own_of_variable -= start.mean(axis=0)[:, 0]

    columns = [rows.columns[j] for j in positions]
    points = value_keys(columns, [sweep.grid for sweep in sweeps])
    keys = with_classes(crossed(pd.DataFrame({"row": ids}), points), selection)
    tables = combine(keys, curves.reshape(len(curves), -1), scorer.labels, RANGE)
    observed = value_keys(columns, [rows.x[:, j] for j in positions])
    observed.insert(0, "row", np.tile(ids, len(positions)))
    tables["observed"] = with_classes(observed, selection).assign(estimate=own.ravel())
    facts = describe(
        IceFacts,
        selection,
        [used_rows],
        columns,
        notes=notes,
        grids=sweeps,
        center=bool(center),
        grid_rows=grid_rows.facts(),
    )
    return IceData(tables, facts)
