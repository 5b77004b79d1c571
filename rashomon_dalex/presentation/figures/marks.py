"""Curves, points and bands in one panel, each with its entry in the legend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation.figures.legend import Whisker
from rashomon_dalex.presentation.figures.sheet import Sheet
from rashomon_dalex.presentation.figures.themes import RULE, Pen, tint

BAND, INNER_BAND, THIN, BAND_EDGE, BEST, MAIN, TOP = 1.0, 1.2, 1.5, 2.1, 2.2, 2.5, 3.0
"""What lies over what."""
FILL, INNER_FILL, EDGE = 0.2, 0.5, 0.5


@dataclass(frozen=True)
class Panel:
    """Marks stand at `places` and show `values`, which run upwards unless `is_flipped`."""

    sheet: Sheet
    ax: Axes
    is_flipped: bool = False

    @property
    def place_axis(self) -> Axis:
        return self.ax.yaxis if self.is_flipped else self.ax.xaxis

    @property
    def value_axis(self) -> Axis:
        return self.ax.xaxis if self.is_flipped else self.ax.yaxis

    @property
    def scale(self) -> float:
        """Lines and points grow with the font, as on a poster."""
        return max(1, self.sheet.size / 8)

    def line(
        self,
        places: Any,
        values: Any,
        pen: Pen,
        label: str | None,
        weight: float = 1.3,
        **style: Any,
    ) -> None:
        style |= {"color": pen.colour, "linestyle": pen.dash, "linewidth": weight * self.scale}
        self._plot(places, values, label, "line", solid_capstyle="butt", **style)

    def points(
        self,
        places: Any,
        values: Any,
        pen: Pen,
        label: str | None,
        size: float = 3.6,
        *,
        hollow: bool = False,
        **style: Any,
    ) -> None:
        style |= {"marker": pen.marker, "markersize": size * self.scale, "color": pen.colour}
        style |= {"markerfacecolor": "none"} if hollow else {}
        edge = (0.8 if hollow else 0) * self.scale
        self._plot(places, values, label, "point", linestyle="none", markeredgewidth=edge, **style)

    def best_points(self, places: Any, values: Any, label: str | None, colour: str = "") -> None:
        pen = Pen(colour or self.sheet.theme.accent, marker="D")
        self.points(places, values, pen, label, 3.4, hollow=True, zorder=TOP)

    def thin_lines(self, curves: list[tuple[Array, Array]], pen: Pen, label: str | None) -> None:
        style: Any = {"color": pen.colour, "linestyle": pen.dash, "linewidth": 0.5 * self.scale}
        lines = [np.column_stack(self._xy(*curve)) for curve in curves]
        self.ax.add_collection(LineCollection(lines, zorder=THIN, **style))
        self.sheet.legend.add(label, "line", Line2D([], [], **style))

    def band(
        self,
        places: Array,
        low: Array,
        high: Array,
        colour: str,
        label: str | None,
        *,
        overlaps: bool = False,
        outlined: bool = True,
        is_inner: bool = False,
    ) -> None:
        known = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
        runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
        outlines = [
            (np.r_[places[run], places[run][::-1]], np.r_[low[run], high[run][::-1]])
            for run in runs
            if len(run)
        ]
        self._areas(
            outlines, colour, label, overlaps=overlaps, outlined=outlined, is_inner=is_inner
        )

    def intervals(
        self,
        places: Array,
        low: Array,
        high: Array,
        colour: str,
        label: str | None,
        thickness: float,
        *,
        is_inner: bool = False,
    ) -> None:
        """Boxes in the band's own look, so that one legend entry explains both."""
        sides = thickness / 2 * np.array([-1, 1, 1, -1])
        outlines = [
            (place + sides, np.array([a, a, b, b]))
            for place, a, b in zip(places, low, high, strict=True)
            if np.isfinite(a + b)
        ]
        self._areas(outlines, colour, label, is_inner=is_inner)

    def explain_band(
        self, label: str | None, colour: str = "#555555", *, is_inner: bool = False
    ) -> None:
        """By default in grey, which stands for bands of every colour."""
        fill = tint(colour, INNER_FILL if is_inner else FILL)
        patch = Patch(facecolor=fill, edgecolor=tint(colour, EDGE), linewidth=0.3)
        self.sheet.legend.add(label, "area", patch)

    def reference(self, value: float, label: str | None = None, dash: Any = "-") -> None:
        draw = self.ax.axvline if self.is_flipped else self.ax.axhline
        colour = tint(self.sheet.theme.ink, 0.45)
        line = draw(value, color=colour, linewidth=RULE, linestyle=dash, zorder=BAND_EDGE)
        self.sheet.legend.add(label, "line", line)

    def whiskers(self, places: Array, low: Any, high: Any, label: str | None) -> None:
        pen, gaps = Pen(self.sheet.theme.ink), np.full(len(places), np.nan)
        ends = np.column_stack([low, high, gaps]).ravel()
        caps: Any = {
            "marker": "|",
            "markersize": 3 * self.scale,
            "markeredgewidth": 0.7 * self.scale,
        }
        self.line(np.repeat(places, 3), ends, pen, None, 0.7, zorder=THIN, gid="whiskers", **caps)
        self.sheet.legend.add(
            label, "line", Whisker([], [], color=pen.colour, linewidth=0.7, **caps)
        )

    def crosses(self, places: Array, colour: str, label: str) -> None:
        """On the axis, for places that have no value."""
        style: Any = {"marker": "x", "markersize": 3 * self.scale, "linestyle": "none"}
        style |= {"markeredgewidth": 0.6 * self.scale}
        along = self.ax.get_yaxis_transform() if self.is_flipped else self.ax.get_xaxis_transform()
        at = self._xy(places, np.zeros(len(places)))
        self.ax.plot(*at, transform=along, color=colour, clip_on=False, zorder=TOP, **style)
        self.sheet.legend.add(label, "point", Line2D([], [], color=self.sheet.theme.ink, **style))

    def rug(self, places: Array, label: str | None = None, colour: str | None = None) -> None:
        """Marks are taller where values repeat, or whole numbers would all look equally common."""
        places, counts = np.unique(places, return_counts=True)
        if len(places) == 0:
            return
        heights = 0.015 + 0.045 * counts / counts.max(initial=4)
        style: Any = {"color": colour or tint(self.sheet.theme.ink, 0.65), "linewidth": 0.4}
        self.ax.plot(
            np.repeat(places, 3),
            np.outer(heights, [0, 1, np.nan]).ravel(),
            transform=self.ax.get_xaxis_transform(),
            solid_capstyle="butt",
            zorder=THIN,
            gid="rug",
            **style,
        )
        self.sheet.legend.add(label, "point", Line2D([], [], marker="|", linestyle="none", **style))

    def _xy(self, places: Any, values: Any) -> tuple[Array, Array]:
        places, values = np.asarray(places, dtype=float), np.asarray(values, dtype=float)
        return (values, places) if self.is_flipped else (places, values)

    def _plot(self, places: Any, values: Any, label: str | None, shape: str, **style: Any) -> None:
        style.setdefault("zorder", MAIN)
        (line,) = self.ax.plot(*self._xy(places, values), **style)
        line.set_label(label)
        self.sheet.legend.add(label, shape, line)

    def _areas(
        self,
        outlines: list[tuple[Array, Array]],
        colour: str,
        label: str | None,
        *,
        overlaps: bool = False,
        outlined: bool = True,
        is_inner: bool = False,
    ) -> None:
        if not outlines:
            return
        shapes = [np.column_stack(self._xy(*outline)) for outline in outlines]
        fill, layer = (INNER_FILL, INNER_BAND) if is_inner else (FILL, BAND)
        area = PolyCollection(
            shapes, facecolor=tint(colour, fill), linewidth=0, zorder=layer, gid="band"
        )
        if overlaps:
            area.set(facecolor=tint(colour, 1.35 * fill), alpha=0.55)
        self.ax.add_collection(area)
        if outlined and not is_inner:
            edge: Any = {"edgecolor": tint(colour, EDGE), "linewidth": 0.3, "zorder": BAND_EDGE}
            self.ax.add_collection(PolyCollection(shapes, facecolor="none", **edge))
        self.explain_band(label, colour, is_inner=is_inner)
