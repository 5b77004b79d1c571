"""`model_profile` for pairs of variables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rashomon_dalex.errors import InputError
from rashomon_dalex.explanations.averages import partial_dependence
from rashomon_dalex.explanations.context import crossed, value_keys
from rashomon_dalex.explanations.request import Request
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results import RashomonSurface
from rashomon_dalex.results.base import combine
from rashomon_dalex.scoring.query import Query

MOST_POINTS_PER_AXIS = 25


def surface(request: Request, pairs: list[list[int]]) -> RashomonSurface:
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("Each pair in variables must name two different variables.")
    selection, rows = request.selection, request.chosen.rows
    rule = replace(request.rule, points=min(request.rule.points, MOST_POINTS_PER_AXIS))
    positions = list(dict.fromkeys(j for pair in pairs for j in pair))
    sweeps, notes = rule.sweeps(selection.dataset, request.chosen.available, positions)
    sweep_of = dict(zip(positions, sweeps, strict=True))
    request.check_size(sum(len(sweep_of[a].grid) * len(sweep_of[b].grid) for a, b in pairs))

    points, slices = [], []
    n_passes = sum(len(sweep_of[a].grid) for a, _ in pairs)
    with progress_bar("Profiling", n_passes * len(rows), request.verbose) as bar:
        for pair in pairs:
            first, second = (value_keys([rows.columns[j]], [sweep_of[j].grid]) for j in pair)
            points.append(crossed(first, second.add_suffix("2")))
            for value in sweep_of[pair[0]].grid:
                fixed = replace(rows, x=rows.x.copy())
                fixed.x[:, pair[0]] = value
                query = Query(fixed, (sweep_of[pair[1]],))
                slices.append(
                    partial_dependence(selection.scorer, query, request.groups, bar).curves
                )
    keys, values = request.cells(
        pd.concat(points, ignore_index=True), np.concatenate(slices, axis=2)
    )
    tables = combine(keys, values, selection.scorer.labels, request.band)
    tables["estimates"]["spread"] = np.ptp(values, axis=0)
    return RashomonSurface(tables, request.info(positions, notes, type="partial"))
