"""A surface of two variables, and beside it where the members disagree."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.colours import colour_bar, norm_of
from rashomon_dalex.presentation.figures.curve_panels import Scale
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.panels import chosen_variables
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.results.surface import SurfaceData


def draw(
    sheet: Sheet, surface: SurfaceData, *, variables: Any = None, scales: str = "shared"
) -> None:
    facts, table, shared = surface.facts, surface.tables["estimates"], is_shared(scales)
    names = chosen_variables(variables, facts.variables)
    table = table[table["variable"].isin(names) | table["variable2"].isin(names)]
    mean = wording.capital(wording.mean_name(facts))
    shown = {"estimate": (mean, sheet.options.response(wording.shown_response(facts)))}
    if len(facts.labels) > 1:
        shown["spread"] = ("Disagreement", wording.LABELS.spread)
    cells = [
        (facet, part, _scales(facts, pair), column)
        for _, pair in table.groupby(["variable", "variable2"], sort=False)
        for facet, _, part in wording.facets(facts, pair, "group", "class")
        for column in shown
    ]
    sheet.plan(len(cells), least=24, per_row=len(shown))
    slots = [Slot(height=_height(sheet, up)) for _, _, (_, up), _ in cells]
    for ax, (facet, part, (across, up), column) in zip(sheet.open(slots), cells, strict=True):
        values = (table if shared else part)[column].to_numpy()
        is_signed = facts.is_interaction_only and column == "estimate"
        norm = norm_of(
            np.r_[values, -values] if is_signed else values, from_zero=column == "spread"
        )
        ramp = sheet.theme.ramp(
            "signs" if is_signed else "spreads" if column == "spread" else "levels"
        )
        if sheet.options.ylim and column == "estimate":
            norm = norm_of(np.array(sheet.options.limits(norm.vmin, norm.vmax)))
        mesh = _mesh(ax, part, across, up, column, norm=norm, cmap=ramp)
        across.mark(sheet, ax.xaxis)
        up.mark(sheet, ax.yaxis)
        ax.grid(False)
        sheet.title(ax, ": ".join(filter(None, [facet, shown[column][0]])))
        sheet.show_percent(colour_bar(sheet, ax, mesh, shown[column][1]).yaxis)


def _scales(facts: Facts, pair: pd.DataFrame) -> list[Scale]:
    names = {suffix: pair[f"variable{suffix}"].iloc[0] for suffix in ("", "2")}
    scales = [Scale.of(name, facts.variables[name], pair, suffix) for suffix, name in names.items()]
    # Names read best down the side.
    return sorted(scales, key=lambda scale: scale.has_levels * len(scale.grid))


def _height(sheet: Sheet, up: Scale) -> float:
    return max(0.62 * sheet.room(1), sheet.rows_height(list(up.grid)) if up.has_levels else 0)


def _mesh(ax: Axes, part: pd.DataFrame, across: Scale, up: Scale, column: str, **style: Any) -> Any:
    """One cell for each grid point: smoothing would show values that were never computed."""
    positions, edges = [], []
    for scale in (up, across):
        suffix = "" if scale.name == part["variable"].iloc[0] else "2"
        centres = np.arange(len(scale.grid)) if scale.has_levels else scale.grid
        positions.append(np.searchsorted(centres, scale.places(part, suffix)))
        is_discrete = len(centres) == 1 or scale.has_levels or (np.diff(centres) == 1).any()
        # The outer cells stop where the grid does.
        edges.append(_edges(centres) if is_discrete else _edges(centres).clip(*centres[[0, -1]]))
    values = np.full((len(up.grid), len(across.grid)), np.nan)
    values[tuple(positions)] = part[column]
    # Edges in the cells' own colour hide the seams that PDF viewers draw between them.
    return ax.pcolormesh(edges[1], edges[0], values, edgecolors="face", linewidth=0.2, **style)


def _edges(centres: Array) -> Array:
    halves = np.diff(centres) / 2 if len(centres) > 1 else np.array([0.5])
    return np.r_[
        centres[0] - halves[0], centres[:-1] + halves[: len(centres) - 1], centres[-1] + halves[-1]
    ]
