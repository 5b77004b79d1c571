"""Panels with a named row for each value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import BAND, TOP, Panel
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import Pen, tint
from rashomon_dalex.presentation.panels import cloud_offsets
from rashomon_dalex.results.facts import Facts


def open_rows(
    sheet: Sheet, cells: Sequence[tuple[str, list[str]]], marks: float = 1
) -> list[Panel]:
    """A panel for each title and its rows' names."""
    sheet.plan(len(cells), least=27)
    slots = [Slot(height=sheet.rows_height(names, marks)) for _, names in cells]
    panels = [Panel(sheet, ax, is_flipped=True) for ax in sheet.open(slots)]
    for panel, (title, names) in zip(panels, cells, strict=True):
        sheet.name_ticks(panel.place_axis, names)
        if title:
            sheet.title(panel.ax, title)
    return panels


def close_rows(sheet: Sheet, panels: Sequence[Panel], label: str, *, shared: bool) -> None:
    sheet.scale([panel.value_axis for panel in panels], shared=shared)
    for panel in panels:
        sheet.label(panel.value_axis, sheet.options.response(label))


def bars(
    panel: Panel,
    places: Array,
    start: Any,
    ends: Any,
    pen: Pen,
    label: str | None,
    thickness: float,
) -> None:
    """`pen.dash` other than solid hatches the bars, so that they differ without colour."""
    drawn = panel.ax.barh(
        places,
        np.asarray(ends) - start,
        thickness,
        start,
        color=tint(pen.colour, 0.45 if pen.dash == "-" else 0.12),
        edgecolor=tint(pen.colour, 0.8),
        linewidth=0.4,
        hatch=None if pen.dash == "-" else "//////",
        zorder=BAND,
    )
    if len(drawn):
        panel.sheet.legend.add(label, "area", drawn[0])


def estimates_in_clouds(
    panel: Panel,
    places: Array,
    table: pd.DataFrame,
    members: Array,
    facts: Facts,
    pen: Pen | None = None,
    label: str | None = None,
    room: float = 1,
) -> None:
    """Each estimate with any confidence interval, and under it a point for each of `members`."""
    pen, has_cloud = pen or panel.sheet.theme.main, len(members) > 1
    line = places - 0.17 * room * has_cloud
    panel.points(line, table["estimate"], pen, label or wording.main_name(facts), 4.2, zorder=TOP)
    if "conf_low" in table and table["conf_low"].notna().any():
        panel.whiskers(line, table["conf_low"], table["conf_high"], wording.band_name(facts))
    if has_cloud:
        heights = places + room * cloud_offsets(len(members))[:, None]
        pale = Pen(tint(pen.colour, 0.5))
        panel.points(heights.ravel(), members.ravel(), pale, wording.LABELS.each_model, 1.9)
        panel.best_points(heights[0], members[0], wording.best_name(facts))


def ranges(panel: Panel, places: Array, table: pd.DataFrame, facts: Facts) -> None:
    """Whiskers for the band, and the best model."""
    if facts.band.name:
        panel.whiskers(
            places, table["members_low"], table["members_high"], wording.band_name(facts)
        )
    if len(facts.labels) > 1:
        panel.best_points(places, table["best"], wording.best_name(facts))
