"""Contrasts as a forest plot."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.transforms import ScaledTranslation

from rashomon_dalex.presentation import contrasts, wording
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import TOP, Panel
from rashomon_dalex.presentation.figures.options import is_shared
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.panels import chosen_variables, null_value
from rashomon_dalex.results.contrast import ContrastData
from rashomon_dalex.results.facts import ContrastFacts

LINE_SHARE = 0.8
"""Of a line's height that its groups share. The rest keeps lines apart."""


def draw(
    sheet: Sheet, contrast: ContrastData, *, variables: Any = None, scales: str = "shared"
) -> None:
    facts, shared = contrast.facts, is_shared(scales)
    table = contrast.tables["estimates"].reset_index(drop=True)
    table = table.join(contrasts.forest_rows(contrast))
    table = pd.concat(
        table[table["variable"] == name] for name in chosen_variables(variables, table["variable"])
    )
    series, parts = list(table["series"].unique()), dict(list(table.groupby("part", sort=False)))
    lines = table[["variable", "compared"]].drop_duplicates()
    names = list(lines["variable"].map(facts.label) + ": " + lines["compared"])
    sheet.plan(len(parts), least=np.inf, is_wide=True)
    height = sheet.rows_height(names, 1.3 * len(series) / LINE_SHARE - 0.4)
    panels = [
        Panel(sheet, ax, is_flipped=True) for ax in sheet.open([Slot(height=height)] * len(parts))
    ]
    for panel, (title, rows) in zip(panels, parts.items(), strict=True):
        shifts = rows["series"].map(series.index) - (len(series) - 1) / 2
        numbers = rows.groupby(["variable", "compared"], sort=False).ngroup()
        rows = rows.assign(place=numbers + shifts * LINE_SHARE / len(series))
        sheet.name_ticks(panel.place_axis, names)
        _marks(panel, rows, series, facts)
        _numbers(panel, rows, contrasts.numbers_heading(facts))
        if title:
            sheet.title(panel.ax, title)
    sheet.scale([p.value_axis for p in panels], shared=shared, log=facts.scale != "difference")
    for panel in panels:
        sheet.label(panel.value_axis, sheet.options.response(wording.value_axis(facts)))


def _marks(panel: Panel, table: pd.DataFrame, series: list[str], facts: ContrastFacts) -> None:
    """The models' range has no box where it would stand alone, and so look like a sure result."""
    known = table[table["estimate"].notna()]
    own = [
        (panel.sheet.theme.pen(number), name, known[known["series"] == name])
        for number, name in enumerate(series)
    ]
    for pen, name, rows in own:
        panel.points(rows["place"], rows["estimate"], pen, name, zorder=TOP)
    if "conf_low" in known:
        places, low, high = known[["place", "conf_low", "conf_high"]].to_numpy().T
        panel.whiskers(places, low, high, wording.band_name(facts))
    if facts.members_band.name:
        label = wording.capital(facts.members_band.name)
        if len(series) > 1:
            panel.explain_band(label)
        for pen, _, rows in own:
            places, low, high = rows[["place", "members_low", "members_high"]].to_numpy().T
            panel.intervals(places, low, high, pen.colour, label, 0.6 / len(series))
    panel.reference(null_value(facts) or 0)


def _numbers(panel: Panel, table: pd.DataFrame, heading: str) -> None:
    sheet = panel.sheet
    side: Any = panel.ax.secondary_yaxis("right")
    sheet.theme.dress_ticks(side, sheet.small)
    side.spines["right"].set_visible(False)
    side.tick_params(length=0, pad=sheet.small)
    side.set_yticks(table["place"], table["numbers"], **sheet.font)
    side.set_ylabel(heading, rotation=0, ha="left", va="bottom", fontsize=sheet.small, **sheet.font)
    beside = ScaledTranslation(sheet.small / 72, 4 / 72, sheet.figure.dpi_scale_trans)
    side.yaxis.set_label_coords(1, 1, transform=panel.ax.transAxes + beside)
