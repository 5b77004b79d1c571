"""Colour as a scale."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.transforms import Bbox

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation.figures import ticks
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import RULE

TALLEST_BAR = 22
"""In font sizes."""


def norm_of(values: Array, *, from_zero: bool = False) -> Normalize:
    low, high = 0 if from_zero else np.nanmin(values), np.nanmax(values)
    is_flat = high - low <= 1e-9 * abs(high)  # or rounding would take the whole scale
    return Normalize(low, low + (0.1 * abs(low) or 1) if is_flat else high)


def colour_bar(sheet: Sheet, ax: Axes, mappable: Any, label: str) -> Axes:
    """A bar that follows its panel, in our layout or in the user's."""

    def place(bar: Any, renderer: Any) -> Bbox:
        size, box = sheet.size * ax.figure.dpi / 72, ax.bbox
        height = min(box.height, TALLEST_BAR * size)
        pixels = Bbox.from_bounds(box.x1 + 0.7 * size, box.y1 - height, 0.8 * size, height)
        return pixels.transformed(ax.figure.transSubfigure.inverted())

    bar = ax.inset_axes((1, 0, 0.05, 1))
    bar.set_axes_locator(place)
    drawn: Any = ax.figure.colorbar(mappable, cax=bar)
    drawn.solids.set(rasterized=False, edgecolor="face")
    drawn.outline.set(linewidth=RULE, edgecolor=sheet.theme.ink)
    sheet.theme.dress_ticks(bar, sheet.small)
    ticks.fit(bar.yaxis, sheet.small)
    sheet.label(bar.yaxis, label, along=ax.yaxis)
    return bar
