"""Panels on a grid of an exact width, in points.

matplotlib's layout engines shrink the panels to fit their labels. Here the figure grows instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError

EDGE = 3.0
PAGE_HEIGHT = 700.0
LEFT, BOTTOM, RIGHT, TOP = range(4)


@dataclass(frozen=True)
class Slot:
    span: int = 1
    height: float | None = None
    """Of the plotting area; by default it follows from a column's width."""
    crowding: int = 0
    """In a row with columns to spare, they go to the most crowded panel, if any is."""
    is_apart: bool = False
    """Fills a row, and its wide labels do not indent the other rows."""


class Grid:
    def __init__(self, slots: Sequence[Slot], ncol: int, width: float, size: float) -> None:
        self.slots, self.ncol, self.width, self.size = slots, ncol, width, size
        self.spans = np.array([ncol if s.is_apart else min(s.span, ncol) for s in slots])
        rows, row, used = [], 0, 0
        for span in self.spans:
            row, used = (row + 1, span) if used + span > ncol else (row, used + span)
            rows.append(row)
        self.rows, self.columns = np.array(rows), np.zeros(len(slots), dtype=int)
        for row in set(rows):
            panels = np.flatnonzero(self.rows == row).tolist()
            crowded = max(panels, key=lambda panel: slots[panel].crowding)
            if slots[crowded].crowding:
                self.spans[crowded] += ncol - self.spans[panels].sum()
            self.columns[panels] = np.cumsum(self.spans[panels]) - self.spans[panels]

    def boxes(self, margins: Array, above: float, height: float | None) -> tuple[Array, float]:
        """Each panel's left, bottom, width and height, and the height of the figure.

        `margins` is the room that each panel's labels take, and `above` that of the legend.
        """
        lefts, widths, column_width = self._across(margins)
        in_row = [self.rows == row for row in range(self.rows[-1] + 1)]
        usual = min(0.85 * column_width, 0.4 * column_width + 7 * self.size)
        over, under = (np.array([margins[r, side].max() for r in in_row]) for side in (TOP, BOTTOM))
        over[1:] += self.size
        fixed = 2 * EDGE + above + over.sum() + under.sum()
        on_a_page = (PAGE_HEIGHT - fixed) / len(in_row)
        usual = max(min(usual, on_a_page), 6.5 * self.size)
        wanted = np.array([slot.height or usual for slot in self.slots])
        heights = np.array([wanted[row].max() for row in in_row])
        if height is not None:
            heights *= (height - fixed) / heights.sum()
            if heights.min() < self.size:
                raise InputError("The panels do not fit in that height. Raise it, or leave it out.")
        total = fixed + heights.sum()
        bottoms = total - EDGE - above - np.cumsum(over + heights + under) + under
        return np.column_stack([lefts, bottoms[self.rows], widths, heights[self.rows]]), total

    def _across(self, margins: Array) -> tuple[Array, Array, float]:
        on_grid = np.array([not slot.is_apart for slot in self.slots])
        ends = self.columns + self.spans
        # The room at each column boundary, the figure's two edges included.
        before, after = np.zeros(self.ncol + 1), np.zeros(self.ncol + 1)
        np.maximum.at(before, self.columns[on_grid], margins[on_grid, LEFT])
        np.maximum.at(after, ends[on_grid], margins[on_grid, RIGHT])
        gaps = before + after + self.size
        gaps[[0, -1]] += EDGE - self.size
        column_width = (self.width - gaps.sum()) / self.ncol
        starts = np.cumsum(gaps[:-1]) + column_width * np.arange(self.ncol)
        lefts = np.maximum(starts[self.columns], EDGE + margins[:, LEFT])
        rights = np.minimum(starts[ends - 1] + column_width, self.width - EDGE - margins[:, RIGHT])
        if (rights - lefts).min() < 2 * self.size:
            raise InputError("The panels do not fit in that width. Lower ncol or font_size.")
        return lefts, rights - lefts, column_width


def margins_of(ax: Axes, renderer: RendererBase) -> Array:
    """How far the labels reach past the plotting area, on each side."""
    outer = ax.get_tightbbox(renderer, bbox_extra_artists=ax.child_axes)
    assert outer is not None
    reach = np.subtract(outer.extents, ax.bbox.extents) * [-1, -1, 1, 1]
    return np.maximum(reach, 0) * 72 / ax.figure.dpi
