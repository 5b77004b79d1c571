"""`model_profile` for pairs of variables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.averages import over_batches, partial_dependence
from rashomon_dalex.explanations.context import crossed, value_keys
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import combine
from rashomon_dalex.results.surface import SurfaceData
from rashomon_dalex.scoring.query import Query

DEFAULT_POINTS_PER_AXIS = 25


def surface(request: Request) -> SurfaceData:
    pairs = request.options.pairs
    selection, rows, groups = request.selection, request.used_rows.rows, request.groups
    rule = replace(
        request.options.rule, points=request.options.rule.points or DEFAULT_POINTS_PER_AXIS
    )
    positions = list(dict.fromkeys(j for pair in pairs for j in pair))
    sweeps, notes = rule.sweeps(selection.dataset, request.used_rows.for_grids, positions)
    sweep_of = dict(zip(positions, sweeps, strict=True))
    request.check_size(sum(len(sweep_of[a].grid) * len(sweep_of[b].grid) for a, b in pairs), 2)

    points = []
    for pair in pairs:
        first, second = (value_keys([rows.columns[j]], [sweep_of[j].grid]) for j in pair)
        points.append(crossed(first, second.add_suffix("2")))

    def means(batch: Rows) -> Array:
        slices = []
        for first, second in pairs:
            fixed = replace(batch, x=batch.x.copy())
            for value in sweep_of[first].grid:
                fixed.x[:, first] = value
                query = Query(fixed, (sweep_of[second],))
                found = partial_dependence(selection.scorer, query, groups, bar, unchanged=batch)
                slices.append(found.curves)
        return np.concatenate(slices, axis=2)

    n_passes = sum(len(sweep_of[a].grid) for a, _ in pairs)
    with progress_bar(
        "Profiling", n_passes * request.used_rows.n_used, request.options.verbose
    ) as bar:
        surfaces = over_batches(request.used_rows.batches(), groups, means)
    keys, values = request.cells(pd.concat(points, ignore_index=True), surfaces)
    tables = combine(keys, values, selection.scorer.labels, request.band)
    tables["estimates"]["spread"] = np.ptp(values, axis=0)
    return SurfaceData(tables, request.facts(sweeps, notes, type="partial"))
