"""Curves of single rows."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from rashomon_dalex.presentation.figures import wording
from rashomon_dalex.presentation.figures.curve_panels import (
    Lane,
    Scale,
    close_panels,
    in_panel_order,
    open_panels,
)
from rashomon_dalex.presentation.figures.marks import TOP
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import Pen, tint

if TYPE_CHECKING:
    from rashomon_dalex.results import RashomonIce


def draw(
    sheet: Sheet, ice: "RashomonIce", *, variables: Any = None, scales: str = "shared"
) -> None:
    ice = ice.for_drawing()
    info, table, shared = ice.info, ice.tables["estimates"], is_shared(scales)
    cells = [
        (title, Scale.of(name, info["variables"][name], curves), curves, keys)
        for title, keys, part in wording.facets(info, table, "class")
        for name in in_panel_order(variables, table, info["variables"])
        for curves in [part[part["variable"] == name]]
    ]
    n_rows, observed = table["row"].nunique(), ice.tables["observed"]
    are_named = n_rows <= wording.MOST_NAMED_CURVES
    n_lanes = n_rows if are_named else 1
    panels = open_panels(sheet, [(title, scale) for title, scale, *_ in cells], n_lanes)
    for panel, (_, scale, curves, keys) in zip(panels, cells, strict=True):
        own = observed[(observed[["variable", *keys]] == [scale.name, *keys.values()]).all(axis=1)]
        if not are_named:
            label = f"{n_rows:,} rows ({wording.mean_name(info, inline=True)})"
            Lane(panel, scale).thin(curves, "row", Pen(tint(sheet.theme.main.colour, 0.55)), label)
            if not scale.is_pointwise:
                _observed(Lane(panel, scale), own, 2.2)
            continue
        lanes = [Lane(panel, scale, number, n_rows) for number in range(n_rows)]
        by_row = list(zip(lanes, curves.groupby("row", sort=False), strict=True))
        for lane, (row, curve) in by_row:
            lane.estimate(curve, sheet.theme.pen(lane.number), wording.part_name(info, "row", row))
        for lane, (row, curve) in by_row:
            lane.bands(curve, sheet.theme.pen(lane.number).colour, wording.legend_bands(info))
            if n_rows == 1 and len(info["labels"]) > 1:
                lane.best(curve, sheet.theme.best, wording.best_name(info))
            _observed(lane, own[own["row"] == row], 5.5)
    response = (
        f"Change in {wording.inline(info['response'])}" if info["center"] else info["response"]
    )
    close_panels(sheet, panels, sheet.options.response(response), shared=shared)


def _observed(lane: Lane, rows: pd.DataFrame, size: float) -> None:
    """A row's own value may lie beyond the grid, and then the axis grows to show it."""
    places = lane.places(rows)
    pen = Pen(lane.panel.sheet.theme.ink)
    lane.panel.points(
        places, rows["estimate"], pen, "Observed value", size, hollow=True, zorder=TOP
    )
