"""Variable importance as points with intervals, and SHAP values as a beeswarm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError, check_choice, check_count
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.colours import colour_bar
from rashomon_dalex.presentation.figures.marks import MAIN, Panel
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.rows import (
    bars,
    close_rows,
    estimates_in_clouds,
    open_rows,
)
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import Pen, tint
from rashomon_dalex.presentation.panels import chosen_variables, null_value
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.results.importance import ImportanceData

SWARM_BINS = 60
NO_VALUE = "#a6a6a6"


def draw(
    sheet: Sheet,
    importance: ImportanceData,
    *,
    variables: Any = None,
    max_vars: int | None = None,
    scales: str = "shared",
    geom: str = "points",
) -> None:
    check_choice("geom", geom, ["points", "bars", "beeswarm"])
    if geom == "beeswarm" and "values" not in importance.tables:
        raise InputError("geom='beeswarm' needs SHAP values: model_parts(type='shap').")
    importance, shared = importance.as_increases(), is_shared(scales)
    facts, table, members = (
        importance.facts,
        importance.tables["estimates"],
        importance.member_values(),
    )
    chosen = chosen_variables(variables, table["variable"][table["rank_low"].notna()])
    most = None if max_vars is None else check_count("max_vars", max_vars)
    facets = wording.facets(facts, table.reset_index(drop=True), "class")
    orders = [[n for n in part["variable"].unique() if n in chosen][:most] for *_, part in facets]
    names = {name: facts.label(name) for name in chosen}
    if geom == "beeswarm":
        for name, (low, high) in _two_levels(importance.tables["values"]).items():
            names[name] = f"{facts.label(name)}\n(low: {low}, high: {high})"
    cells = [
        (title, [names[name] for name in order])
        for (title, *_), order in zip(facets, orders, strict=True)
    ]
    panels = open_rows(sheet, cells, 3 if geom == "beeswarm" else 1.7 * max(len(facts.rows), 1))
    for panel, order, (_, keys, part) in zip(panels, orders, facets, strict=True):
        if geom != "beeswarm":
            _estimates(panel, part, members, order, facts, with_bars=geom == "bars")
            continue
        values = importance.tables["values"]
        _swarm(panel, values[values["class"] == keys["class"]] if keys else values, order)
    label = wording.value_axis(facts)
    if geom == "beeswarm":
        label = f"SHAP value, {wording.mean_name(facts)}: {facts.response}"
    close_rows(sheet, panels, label, shared=shared)


def _estimates(
    panel: Panel,
    table: pd.DataFrame,
    members: Array,
    order: list[str],
    facts: Facts,
    *,
    with_bars: bool,
) -> None:
    parts = list(table.groupby("data", sort=False)) if "data" in table else [(None, table)]
    room, null = 1 / len(parts), null_value(facts) or 0
    for number, (source, part) in enumerate(parts):
        part = part.iloc[pd.Index(part["variable"]).get_indexer(order)]
        places = np.arange(len(order)) + (number - (len(parts) - 1) / 2) * room
        label = source and f"{wording.ROW_SOURCES[source]} ({wording.mean_name(facts)})"
        pen = panel.sheet.theme.pen(number)
        if with_bars:
            bars(
                panel, places, null, part["estimate"], Pen(tint(pen.colour, 0.4)), None, 0.8 * room
            )
        estimates_in_clouds(panel, places, part, members[:, part.index], facts, pen, label, room)
    panel.reference(null)


def _swarm(panel: Panel, values: pd.DataFrame, order: list[str]) -> None:
    sheet, by_variable = panel.sheet, dict(list(values.groupby("variable")))
    ramp = sheet.theme.ramp().with_extremes(bad=NO_VALUE)
    bin_width = np.ptp(values["estimate"]) / SWARM_BINS or 1
    pairs = _two_levels(values)
    for place, name in enumerate(order):
        rows = by_variable[name]
        shap, x = rows["estimate"].to_numpy(), rows["x"]
        if name in pairs:
            x = rows["level"].map(dict(zip(pairs[name], (0, 1), strict=True)))
        ranks = x.rank()
        shades = ((ranks - ranks.min()) / (ranks.max() - ranks.min() or 1)).to_numpy()
        heights, known = place + _stacked(np.round(shap / bin_width)), ~np.isnan(shades)
        style: Any = {"s": 5 * panel.scale**2, "zorder": MAIN}
        panel.ax.scatter(
            shap[known], heights[known], color=ramp(shades[known]), linewidths=0, **style
        )
        if not known.all():
            panel.ax.scatter(
                shap[~known], heights[~known], color=NO_VALUE, marker="x", linewidths=0.5, **style
            )
            key = Line2D([], [], color=NO_VALUE, marker="x", markersize=3, linestyle="none")
            sheet.legend.add("Category or missing value", "point", key)
    panel.reference(0)
    if pairs or values["x"].notna().any():
        bar = colour_bar(
            sheet, panel.ax, ScalarMappable(Normalize(0, 1), ramp), "Rank of the variable's value"
        )
        bar.set_yticks([0, 1], ["Low", "High"])


def _two_levels(values: pd.DataFrame) -> dict[str, list[str]]:
    """Variables with two levels, which can take the two ends of the colour scale."""
    levels = values.dropna(subset="level").groupby("variable")["level"].unique()
    return {name: sorted(found) for name, found in levels.items() if len(found) == 2}


def _stacked(bins: Array) -> Array:
    """Offsets within a row: the points of a bin go above and below its middle in turn."""
    turn = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    layers = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return 0.4 * layers / max(np.abs(layers).max(), 5)
