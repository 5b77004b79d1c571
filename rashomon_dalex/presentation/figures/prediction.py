"""The members' predictions for each row."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures import ticks
from rashomon_dalex.presentation.figures.curve_panels import close_panels
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import Panel
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.rows import close_rows, open_rows, ranges
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import Pen
from rashomon_dalex.presentation.panels import names_each_row
from rashomon_dalex.results.facts import Facts
from rashomon_dalex.results.prediction import PredictionData

AMBIGUOUS = "Predicted class depends on the model"


def draw(sheet: Sheet, prediction: PredictionData, *, scales: str = "shared") -> None:
    facts, shared = prediction.facts, is_shared(scales)
    facets = wording.facets(facts, prediction.tables["estimates"], "class")
    parts = [part for *_, part in facets]
    if names_each_row(prediction):
        names = [wording.part_name(facts, "row", row) for row in parts[0]["row"]]
        panels = open_rows(sheet, [(title, names) for title, *_ in facets])
        for panel, part in zip(panels, parts, strict=True):
            _named(panel, part, facts)
        close_rows(sheet, panels, facts.response, shared=shared)
        return
    sheet.plan(len(facets), least=18)
    panels = [Panel(sheet, ax) for ax in sheet.open([Slot()] * len(facets))]
    for panel, (title, _, part) in zip(panels, facets, strict=True):
        _in_order(panel, part.sort_values("estimate"), facts)
        sheet.title(panel.ax, title)
    close_panels(sheet, panels, sheet.options.response(facts.response), shared=shared)


def _named(panel: Panel, table: pd.DataFrame, facts: Facts) -> None:
    places, theme = np.arange(len(table)), panel.sheet.theme
    panel.points(places, table["estimate"], theme.main, wording.main_name(facts), 4)
    ranges(panel, places, table, facts)
    if (unsure := _ambiguous(table)).any():
        pen = Pen(theme.ink, marker="s")
        panel.points(places[unsure], table["estimate"][unsure], pen, AMBIGUOUS, 6.5, hollow=True)


def _in_order(panel: Panel, table: pd.DataFrame, facts: Facts) -> None:
    sheet, places = panel.sheet, np.arange(1, len(table) + 1)
    panel.line(places, table["estimate"], sheet.theme.main, wording.main_name(facts))
    low, high = (np.repeat(table[end].to_numpy(), 2) for end in ("members_low", "members_high"))
    steps = np.column_stack([places - 0.5, places + 0.5]).ravel()
    panel.band(steps, low, high, sheet.theme.main.colour, wording.band_name(facts), outlined=False)
    if (unsure := _ambiguous(table)).any():
        panel.rug(
            places[unsure],
            f"{AMBIGUOUS} ({unsure.sum():,} of {len(table):,} rows)",
            sheet.theme.accent,
        )
    ticks.fit(panel.ax.xaxis, sheet.small, whole=True)
    sheet.label(panel.ax.xaxis, wording.LABELS.sorted_rows)


def _ambiguous(table: pd.DataFrame) -> Any:
    return table["ambiguous"].to_numpy() if "ambiguous" in table else np.zeros(len(table), bool)
