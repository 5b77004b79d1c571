"""The disparity index of each pair of members."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

from rashomon_dalex.presentation.figures import text, ticks
from rashomon_dalex.presentation.figures.colours import colour_bar, norm_of
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.wording import LABELS
from rashomon_dalex.results.disagreement import DisagreementData

MOST_IN_ONE_COLUMN = 10
LUMINANCE = np.array([0.299, 0.587, 0.114])


def draw(sheet: Sheet, disagreement: DisagreementData) -> None:
    labels, picked = disagreement.facts.labels, disagreement.facts.most_different
    index = disagreement.tables["estimates"]["estimate"].to_numpy().reshape(len(labels), -1)
    sheet.plan(1, is_wide=len(labels) > MOST_IN_ONE_COLUMN)
    names = [f"{label} *" if label in picked else label for label in labels]
    (ax,) = sheet.open([Slot(height=max(sheet.rows_height(names), 0.55 * sheet.room(1)))])
    edges, norm = np.arange(len(labels) + 1) - 0.5, norm_of(index, from_zero=True)
    ramp = sheet.theme.ramp("spreads")
    off_diagonal = np.where(np.eye(len(labels)), np.nan, index)
    mesh = ax.pcolormesh(
        edges, edges, off_diagonal, norm=norm, cmap=ramp, edgecolors="white", linewidth=0.4
    )
    for axis in (ax.xaxis, ax.yaxis):
        sheet.name_ticks(axis, names)
    sheet.label(ax.xaxis, f"Models, best first (* the {len(picked)} most different)")
    colour_bar(sheet, ax, mesh, sheet.options.response(LABELS.disparity))

    numbers = []
    for (row, column), value in np.ndenumerate(off_diagonal if len(labels) <= 20 else []):
        if row != column:
            is_dark = LUMINANCE @ to_rgb(ramp(norm(value))) < 0.5
            font: Any = sheet.font | {
                "color": "white" if is_dark else "black",
                "fontsize": 0.85 * sheet.small,
            }
            numbers.append(
                ax.text(column, row, f"{value:.2f}", ha="center", va="center_baseline", **font)
            )

    def show_numbers_that_fit() -> None:
        cell = np.array([ticks.length(ax.xaxis), ticks.length(ax.yaxis)]) / len(labels)
        for number in numbers:
            number.set_visible(bool((cell >= [text.width("0.00", sheet.small), sheet.small]).all()))

    sheet.when_placed(show_numbers_that_fit)
