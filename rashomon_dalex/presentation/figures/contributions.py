"""SHAP values of single rows, with the members' agreement on each sign."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.errors import InputError, check_choice
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.marks import Panel
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.rows import bars, close_rows, open_rows, ranges
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import DASHED, Pen
from rashomon_dalex.presentation.panels import as_texts, chosen_variables
from rashomon_dalex.results.contributions import ContributionsData
from rashomon_dalex.results.facts import Facts

MOST_PANELS = 24


def draw(
    sheet: Sheet,
    contributions: ContributionsData,
    *,
    variables: Any = None,
    scales: str = "shared",
    rows: Any = None,
) -> None:
    facts, table, shared = contributions.facts, contributions.tables["estimates"], is_shared(scales)
    table = table[table["variable"].isin(chosen_variables(variables, table["variable"]))]
    if rows is not None:
        ids = table["row"].map(str)
        for row in as_texts(rows) or [""]:
            check_choice("row", row, list(ids.unique()))
        table = table[ids.isin(as_texts(rows))]
    elif (n_rows := table["row"].nunique()) > MOST_PANELS:
        raise InputError(
            f"Each of the {n_rows:,} rows would get a panel. Choose some with rows=, or draw them "
            "all with model_parts(type='shap').plot(geom='beeswarm')."
        )
    by_size = table.sort_values("estimate", key=lambda values: -values.abs(), kind="stable")
    facets = wording.facets(facts, table, "row", "class")
    parts = [by_size[by_size.index.isin(part.index)] for *_, part in facets]
    cells = [
        (title, list(part["variable"].map(facts.label) + " = " + part["value"]))
        for (title, *_), part in zip(facets, parts, strict=True)
    ]
    panels = open_rows(sheet, cells)
    for panel, part in zip(panels, parts, strict=True):
        _contributions(panel, part, facts)
    close_rows(sheet, panels, wording.value_axis(facts), shared=shared)


def _contributions(panel: Panel, table: pd.DataFrame, facts: Facts) -> None:
    places, size, sheet = np.arange(len(table)), len(facts.labels), panel.sheet
    agreed, mean = table["sign_agreement"].to_numpy() == 1, wording.main_name(facts)
    kinds = [
        (agreed, sheet.theme.main, f"{mean}, all of one sign" if size > 1 else mean),
        (~agreed, Pen(sheet.theme.palette[1], DASHED), f"{mean}, whose signs differ"),
    ]
    for kept, pen, label in kinds:
        bars(panel, places[kept], 0, table["estimate"][kept], pen, label, 0.72)
    ranges(panel, places, table, facts)
    panel.reference(0)
    if size > 1:
        counts = [f"{round(share * size)}/{size}" for share in table["sign_agreement"]]
        side: Any = panel.ax.secondary_yaxis("right")
        sheet.theme.dress_ticks(side, sheet.small)
        side.spines["right"].set_visible(False)
        side.tick_params(length=0)
        side.set_yticks(places, counts)
        sheet.label(side.yaxis, "Models with the mean's sign", along=panel.ax.yaxis)
