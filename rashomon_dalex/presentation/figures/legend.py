"""One legend for all panels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerLine2D
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from rashomon_dalex.presentation.figures import text, ticks
from rashomon_dalex.presentation.figures.layout import EDGE

HANDLE, PAD, SPACING = 2.6, 0.6, 1.6
"""In font sizes."""


class Whisker(Line2D):
    """A legend entry with a mark at each end."""


class Legend:
    def __init__(self, size: float, font: dict[str, Any], *, is_shown: bool) -> None:
        self.size, self.font, self.is_shown = size, font, is_shown
        self._entries: dict[str, dict[str, Any]] = {}
        self.second_block: list[str] = []
        """Labels that stand under the others, in columns of their own."""

    def add(self, label: str | None, shape: str, handle: Any) -> None:
        """A label's shapes, such as its line and its point, are drawn over each other."""
        if label is not None and self.is_shown:
            self._entries.setdefault(label, {}).setdefault(shape, handle)

    def above(self, figure: Figure, room: float, renderer: RendererBase, taken: float) -> float:
        """Draw along the figure's top, under what is `taken`, and return the height then taken."""
        for is_second in (False, True):
            names = [name for name in self._entries if (name in self.second_block) == is_second]
            if names:
                down = ScaledTranslation(0, -(EDGE + taken) / 72, figure.dpi_scale_trans)
                place = {"bbox_to_anchor": (0.5, 1), "bbox_transform": figure.transFigure + down}
                legend = self._draw(
                    figure, names, room, len(names), loc="upper center", borderaxespad=0, **place
                )
                taken += legend.get_window_extent(renderer).height * 72 / figure.dpi + self.size / 2
        return taken and taken + self.size / 2

    def inside(self, ax: Axes) -> None:
        if self._entries:
            room = ticks.length(ax.xaxis) - 2 * self.size
            # The frame keeps an entry from passing for data, and being empty it hides none.
            frame = {"frameon": True, "facecolor": "none", "edgecolor": "#999999"}
            legend = self._draw(
                ax, list(self._entries), room, 1, loc="best", borderpad=0.4, **frame
            )
            legend.get_frame().set(linewidth=0.4, alpha=None)

    def _draw(
        self, parent: Any, names: list[str], room: float, most_columns: int, **place: Any
    ) -> Any:
        beside = (HANDLE + PAD) * self.size
        labels = [text.wrap(label, room - beside, self.size) for label in names]
        widths = np.array([text.width(label, self.size) + beside for label in labels])

        def width(ncol: int) -> float:
            columns = np.array_split(widths, ncol)
            return sum(column.max() for column in columns) + (ncol - 1) * SPACING * self.size

        ncol = next((n for n in range(most_columns, 1, -1) if width(n) <= room), 1)
        legend = parent.legend(
            [tuple(handle for _, handle in sorted(self._entries[name].items())) for name in names],
            ["-"] * len(labels),  # matplotlib would drop a label that starts with "_"
            ncols=ncol,
            fontsize=self.size,
            handler_map={Whisker: HandlerLine2D(numpoints=2, marker_pad=0.1)},
            labelspacing=0.35,
            handlelength=HANDLE,
            handletextpad=PAD,
            columnspacing=SPACING,
            **({"frameon": False, "borderpad": 0} | place),
        )
        for entry, label in zip(legend.get_texts(), labels, strict=True):
            entry.set(text=label, **self.font)
        return legend
