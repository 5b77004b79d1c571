"""Curves of single rows."""

from typing import Any

import pandas as pd

from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.curve_panels import (
    Lane,
    Scale,
    close_panels,
    open_panels,
)
from rashomon_dalex.presentation.figures.marks import TOP
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import Pen, tint
from rashomon_dalex.presentation.panels import in_panel_order, names_each_row, points_as_levels
from rashomon_dalex.results.ice import IceData


def draw(sheet: Sheet, ice: IceData, *, variables: Any = None, scales: str = "shared") -> None:
    ice = points_as_levels(ice)
    facts, table, shared = ice.facts, ice.tables["estimates"], is_shared(scales)
    cells = [
        (title, Scale.of(name, facts.variables[name], curves), curves, keys)
        for title, keys, part in wording.facets(facts, table, "class")
        for name in in_panel_order(variables, table, facts.variables)
        for curves in [part[part["variable"] == name]]
    ]
    n_rows, observed = table["row"].nunique(), ice.tables["observed"]
    are_named = names_each_row(ice)
    n_lanes = n_rows if are_named else 1
    panels = open_panels(sheet, [(title, scale) for title, scale, *_ in cells], n_lanes)
    for panel, (_, scale, curves, keys) in zip(panels, cells, strict=True):
        own = observed[(observed[["variable", *keys]] == [scale.name, *keys.values()]).all(axis=1)]
        if not are_named:
            label = wording.many_rows_name(ice)
            Lane(panel, scale).thin(curves, "row", Pen(tint(sheet.theme.main.colour, 0.55)), label)
            if not scale.is_pointwise:
                _observed(Lane(panel, scale), own, 2.2)
            continue
        lanes = [Lane(panel, scale, number, n_rows) for number in range(n_rows)]
        by_row = list(zip(lanes, curves.groupby("row", sort=False), strict=True))
        for lane, (row, curve) in by_row:
            lane.estimate(curve, sheet.theme.pen(lane.number), wording.part_name(facts, "row", row))
        for lane, (row, curve) in by_row:
            lane.bands(curve, sheet.theme.pen(lane.number).colour, wording.legend_bands(facts))
            if n_rows == 1 and len(facts.labels) > 1:
                lane.best(curve, sheet.theme.best, wording.best_name(facts))
            _observed(lane, own[own["row"] == row], 5.5)
    close_panels(sheet, panels, sheet.options.response(wording.value_axis(facts)), shared=shared)


def _observed(lane: Lane, rows: pd.DataFrame, size: float) -> None:
    """A row's own value may lie beyond the grid, and then the axis grows to show it."""
    places = lane.places(rows)
    pen = Pen(lane.panel.sheet.theme.ink)
    lane.panel.points(
        places, rows["estimate"], pen, wording.LABELS.observed, size, hollow=True, zorder=TOP
    )
