"""Panels with a variable along one axis: what profiles and ICE curves share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import FixedLocator

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation.figures import text, ticks
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import BEST, TOP, Panel
from rashomon_dalex.presentation.figures.sheet import SLANT_PITCH, Sheet
from rashomon_dalex.presentation.figures.themes import DOTTED, Pen
from rashomon_dalex.presentation.panels import DrawnBand
from rashomon_dalex.presentation.wording import LABELS
from rashomon_dalex.results.facts import VariableFacts

FEW_VALUES = 12
LONGEST_SLANTED = 11
"""In font sizes. Longer names are listed down the side."""
MISSING = "(missing)"


@dataclass(frozen=True)
class Scale:
    """Where a variable's values stand on its axis."""

    name: str
    facts: VariableFacts
    grid: Array
    """The levels, or the sorted numbers."""
    suffix: str = ""
    """Of the axis label."""

    @classmethod
    def of(cls, name: str, facts: VariableFacts, table: pd.DataFrame, suffix: str = "") -> Scale:
        if facts.kind == "categorical":
            return cls(name, facts, table[f"level{suffix}"].fillna(MISSING).unique())
        return cls(name, facts, np.unique(table[f"x{suffix}"].dropna()))

    @property
    def has_levels(self) -> bool:
        return self.facts.kind == "categorical"

    @property
    def is_pointwise(self) -> bool:
        """No line can be drawn."""
        return self.has_levels or len(self.grid) == 1

    def places(self, table: pd.DataFrame, suffix: str = "") -> Array:
        if not self.has_levels:
            return table[f"x{suffix}"].to_numpy(dtype=float)
        found = pd.Index(self.grid).get_indexer(table[f"level{suffix}"].fillna(MISSING))
        return np.where(found < 0, np.nan, found)

    def slot(self, sheet: Sheet, n_series: int) -> Slot:
        """As many columns as the levels need; failing that, a row of its own, on its side."""
        if not self.has_levels:
            return Slot()
        names, marks = list(self.grid), 0.6 * n_series
        can_slant = max(text.width(name, 1) for name in names) <= LONGEST_SLANTED
        for span in range(1, sheet.ncol + 1):
            pitch = sheet.room(span) / len(names) / sheet.small
            is_slanted = can_slant and pitch >= SLANT_PITCH
            is_roomy = pitch >= marks or span == sheet.ncol
            if is_roomy and sheet.level_names(names, 0.9 * sheet.room(span)):
                return Slot(span)
            if is_roomy and is_slanted:
                return Slot(span, crowding=len(names))
        return Slot(height=sheet.rows_height(names, n_series, apart=True), is_apart=True)

    def mark(self, sheet: Sheet, axis: Any, *, apart: bool = False) -> None:
        if self.has_levels:
            sheet.name_ticks(axis, list(self.grid), apart=apart)
        elif self.facts.kind == "date":
            ticks.fit(axis, sheet.small, labels=ticks.Dates(self.facts.time_zone))
        else:
            ticks.fit(axis, sheet.small, whole=bool((self.grid % 1 == 0).all()))
        sheet.label(axis, (self.facts.label or self.name) + self.suffix)


@dataclass(frozen=True)
class Lane:
    """One series' share of a panel: at levels, the series stand side by side."""

    panel: Panel
    scale: Scale
    number: int = 0
    count: int = 1

    @property
    def thickness(self) -> float:
        return min(0.76 / self.count, 0.2 * max(len(self.scale.grid), 2))

    def places(self, table: pd.DataFrame) -> Array:
        shift = (self.number - (self.count - 1) / 2) * self.thickness
        return self.scale.places(table) + shift * self.scale.has_levels

    def estimate(self, table: pd.DataFrame, pen: Pen, label: str | None) -> None:
        places, values = self.places(table), table["estimate"]
        if not self.scale.has_levels:
            self.panel.line(places, values, pen, label)
        if self.scale.is_pointwise or len(table) == 1:
            self.panel.points(places, values, pen, label)
        elif len(self.scale.grid) <= FEW_VALUES:
            self.panel.points(places, values, pen, label, 3)

    def bands(
        self, table: pd.DataFrame, colour: str, bands: Sequence[DrawnBand], *, is_own: bool = False
    ) -> None:
        """Unless their names are the lane's own, several lanes share grey entries in the legend."""
        unknown = table[bands[0].low].isna().to_numpy() if bands else np.zeros(len(table), bool)
        for depth, band in enumerate(bands):
            label, is_inner = band.name, depth > 0
            if self.count > 1 and not is_own:
                self.panel.explain_band(label, is_inner=is_inner)
            # An inner band on its own would look like the surest part of the figure.
            low, high = (table[end].mask(unknown).to_numpy() for end in (band.low, band.high))
            ends = self.places(table), low, high
            if self.scale.is_pointwise or len(table) == 1:
                self.panel.intervals(*ends, colour, label, 0.88 * self.thickness, is_inner=is_inner)
            else:
                self.panel.band(*ends, colour, label, overlaps=self.count > 1, is_inner=is_inner)
        if (is_left_out := table["estimate"].isna().to_numpy()).any():
            self.panel.crosses(self.places(table)[is_left_out], colour, LABELS.left_out)
        if (unknown := unknown & ~is_left_out).any():
            at = self.places(table)[unknown], table["estimate"][unknown]
            size, pen = 7 if self.scale.is_pointwise else 3, Pen(self.panel.sheet.theme.ink)
            self.panel.points(*at, pen, LABELS.no_band, size, hollow=True, zorder=TOP)

    def best(self, table: pd.DataFrame, pen: Pen, label: str) -> None:
        if self.scale.is_pointwise or len(table) == 1:
            beside = self.places(table) + 0.3 * self.thickness * self.scale.has_levels
            self.panel.best_points(beside, table["best"], label, pen.colour)
        else:
            self.panel.line(self.places(table), table["best"], pen, label, 0.8, zorder=BEST)

    def truth(self, table: pd.DataFrame) -> None:
        ink, curve = self.panel.sheet.theme.ink, (self.places(table), table["truth"])
        if self.scale.is_pointwise or len(table) == 1:
            self.panel.points(
                *curve, Pen(ink, marker="x"), LABELS.truth, 4, hollow=True, zorder=TOP
            )
        else:
            self.panel.line(*curve, Pen(ink, DOTTED), LABELS.truth, 1.2, zorder=TOP)

    def thin(self, table: pd.DataFrame, key: str, pen: Pen, label: str | None) -> None:
        """A thin curve for each value of `key`."""
        places, values = self.places(table), table["estimate"].to_numpy()
        curves = list(table.groupby(key, sort=False).indices.values())
        if not self.scale.is_pointwise:
            self.panel.thin_lines([(places[rows], values[rows]) for rows in curves], pen, label)
            return
        for shift, rows in zip(np.linspace(-0.4, 0.4, len(curves) + 2)[1:], curves, strict=False):
            places[rows] += shift * self.thickness * self.scale.has_levels
        self.panel.points(places, values, pen, label, 1.9, zorder=2)


def open_panels(sheet: Sheet, cells: Sequence[tuple[str, Scale]], n_series: int) -> list[Panel]:
    """A panel for each title and scale."""
    sheet.plan(len(cells), per_row=len({scale.name for _, scale in cells}))
    slots = [scale.slot(sheet, n_series) for _, scale in cells]
    panels = []
    for ax, slot, (title, scale) in zip(sheet.open(slots), slots, cells, strict=True):
        panels.append(Panel(sheet, ax, slot.is_apart))
        scale.mark(sheet, panels[-1].place_axis, apart=slot.is_apart)
        if not scale.has_levels:
            ax.update_datalim([(end, 0) for end in scale.grid[[0, -1]]], updatey=False)
            ax.set_xmargin(0.04)
        if scale.is_pointwise and not scale.has_levels:
            ax.update_datalim([(scale.grid[0] + side, 0) for side in (-0.5, 0.5)], updatey=False)
            ax.xaxis.set_major_locator(FixedLocator(scale.grid.tolist()))
        if title:
            sheet.title(ax, title)
    return panels


def close_panels(
    sheet: Sheet, panels: Sequence[Panel], response: str, *, shared: bool, log: bool = False
) -> None:
    sheet.scale([panel.value_axis for panel in panels], shared=shared, log=log)
    for panel in panels:
        panel.ax.autoscale_view(scaley=False)
        if sheet.starts_row(panel.ax):
            sheet.label(panel.value_axis, response)
        elif shared:
            panel.ax.tick_params(labelleft=False)
