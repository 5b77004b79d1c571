"""The figures of the studies. Each is written as PDF and PNG."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.transforms import Bbox

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation import wording
from rashomon_dalex.presentation.figures import text
from rashomon_dalex.presentation.figures.colours import colour_bar
from rashomon_dalex.presentation.figures.curve_panels import Lane, Scale, close_panels, open_panels
from rashomon_dalex.presentation.figures.figure import write
from rashomon_dalex.presentation.figures.layout import Slot
from rashomon_dalex.presentation.figures.marks import Panel
from rashomon_dalex.presentation.figures.options import Options
from rashomon_dalex.presentation.figures.sheet import Sheet, compose

PNG_DPI = 150
MEASURES = {
    "holds": ("Share of the grid where the pointwise band holds the truth", 0.95),
    "holds_whole": ("Share of curves wholly inside the simultaneous band", 0.95),
    "distance": ("Distance to the truth, relative to the Rashomon profile", 1),
}
"""Each one's axis label and reference line."""
DOT = 5.0
"""A dot's diameter in points."""


def coverage_figure(by_scenario: pd.DataFrame, path: Path) -> None:
    _publish(partial(_coverage, table=by_scenario), path)


def noise_figure(profiles: Mapping[str, Any], truths: Sequence[Any], path: Path) -> None:
    """A row of panels for each profile, with its true curves."""
    n_variables = len(next(iter(profiles.values())).facts.variables)
    fill = partial(_noise, profiles=profiles, truths=truths)
    _publish(fill, path, ncol=n_variables, height=8 + 38 * len(profiles))


def ratio_figure(runs: pd.DataFrame, path: Path) -> None:
    _publish(partial(_ratios, runs=runs), path, width="double", height=110)


def rows_figure(errors: pd.DataFrame, path: Path) -> None:
    _publish(partial(_errors, errors=errors), path, width=120, height=70)


def _publish(fill: Callable[[Sheet], None], path: Path, **options: Any) -> None:
    figure = compose(Options.checked(path=path.with_suffix(".pdf"), **options), fill)
    write(figure, path.with_suffix(".png"), PNG_DPI)


def _coverage(sheet: Sheet, table: pd.DataFrame) -> None:
    scenarios, methods = (table.index.unique(level) for level in ("scenario", "method"))
    names = list(scenarios.str.replace("_", " "))
    sheet.plan(len(MEASURES))
    axes = sheet.open([Slot(height=sheet.rows_height(names, len(methods)))] * len(MEASURES))
    for ax, (measure, (label, mark)) in zip(axes, MEASURES.items(), strict=True):
        panel = Panel(sheet, ax, is_flipped=True)
        sheet.name_ticks(ax.yaxis, names if sheet.starts_row(ax) else [""] * len(names))
        means, errors = (
            table[column].unstack("method").loc[scenarios] for column in (measure, f"{measure}_se")
        )
        places = [np.arange(len(names)) + 0.24 * (i - 1) for i in range(len(methods))]
        for number, method in enumerate(methods):
            pen = sheet.theme.pen(number)
            panel.points(places[number], means[method], pen, wording.capital(method))
        low, high = ((means + side * errors)[methods].to_numpy().T.ravel() for side in (-1, 1))
        if (has_error := high > low).any():
            ends = np.ravel(places)[has_error], low[has_error], high[has_error]
            panel.whiskers(*ends, "± 1 standard error")
        panel.reference(mark)
        sheet.scale([ax.xaxis])
        ax.set_xlim(left=0)
        sheet.label(ax.xaxis, label)


def _noise(sheet: Sheet, profiles: Mapping[str, Any], truths: Sequence[Any]) -> None:
    cells = [
        (title, profile, Scale.of(name, profile.facts.variables[name], curve), curve)
        for (title, profile), truth in zip(profiles.items(), truths, strict=True)
        for table in [profile.tables["estimates"].assign(truth=profile.truth_on_grid(truth))]
        for name, curve in table.groupby("variable", sort=False)
    ]
    panels = open_panels(sheet, [("", scale) for _, _, scale, _ in cells], 1)
    for panel, (title, profile, scale, curve) in zip(panels, cells, strict=True):
        lane, theme = Lane(panel, scale), sheet.theme
        bands = [
            band._replace(name=re.sub(r"of \d+ ", "of the ", band.name))
            for band in wording.legend_bands(profile.facts)
        ]
        lane.estimate(curve, theme.main, profile.estimator_name)
        # The rows' sets differ in size, and share one legend.
        lane.bands(curve, theme.main.colour, bands)
        lane.best(curve, theme.best, "Best model")
        lane.truth(curve)
        close_panels(sheet, [panel], f"{title}\n{profile.facts.response}", shared=False)


def _ratios(sheet: Sheet, runs: pd.DataFrame) -> None:
    shown, norm, ramp = runs[runs["MWCI"] > 0], Normalize(0, 1), sheet.theme.ramp()
    sheet.plan(1)
    (ax,) = sheet.open([Slot()])
    points = np.column_stack([np.log10(shown["MWCI"]), shown["CR"]])
    style: Any = {"s": DOT**2, "edgecolors": sheet.theme.ink, "linewidths": 0.3}
    ax.scatter(*points.T, color=ramp(shown["RR"].to_numpy(dtype=float)), **style)
    ax.set(xmargin=0.1, ylim=(-0.06, 1.06))
    _name_dots(sheet, ax, points, [Path(str(name)).stem for name in shown.index])
    left_out = f" (no band for {len(runs) - len(shown)} of the {len(runs)} data sets)"
    sheet.label(ax.xaxis, "log₁₀ of the band's mean width" + left_out * (len(shown) < len(runs)))
    sheet.label(ax.yaxis, "Coverage rate")
    colour_bar(sheet, ax, ScalarMappable(norm, ramp), "Rashomon ratio")


def _name_dots(sheet: Sheet, ax: Axes, points: Array, names: list[str]) -> None:
    """A name takes the first free corner of its dot. With none free, the table must serve."""
    style: Any = {"textcoords": "offset points", "fontsize": sheet.small, "va": "bottom"}
    style |= sheet.font
    notes = [ax.annotate(name, xy, (0, 0), **style) for name, xy in zip(names, points, strict=True)]

    def place() -> None:
        ax.autoscale_view()
        to_points = ax.figure.dpi_scale_trans.inverted()
        dots = 72 * to_points.transform(ax.transData.transform(points))
        frame = Bbox(72 * to_points.transform(ax.bbox.get_points()))
        taken = [Bbox([dot - DOT / 2, dot + DOT / 2]) for dot in dots]
        for note, dot in zip(notes, dots, strict=True):
            size, gap = np.array([text.width(note.get_text(), sheet.small), sheet.small]), 0.6 * DOT
            note.set_visible(False)
            for offset in product([gap, -gap - size[0]], size[1] * np.array([-0.5, 0.55, -1.55])):
                box = Bbox([dot + offset, dot + offset + size])
                if frame.count_contains(box.get_points()) == 2 and not box.count_overlaps(taken):
                    note.set(position=offset, visible=True)
                    taken.append(box)
                    break

    sheet.when_placed(place)


def _errors(sheet: Sheet, errors: pd.DataFrame) -> None:
    sheet.plan(1)
    (ax,) = sheet.open([Slot()])
    panel, places = Panel(sheet, ax), np.arange(len(errors))
    for number, (name, values) in enumerate(errors.items()):
        panel.line(places, values, sheet.theme.pen(number), str(name))
        panel.points(places, values, sheet.theme.pen(number), str(name))
    sheet.name_ticks(ax.xaxis, [f"{rows}\n{n:,} rows" for rows, n in errors.index])
    close_panels(sheet, [panel], "RMSE of the centred curve", shared=False)
    ax.set_ylim(bottom=0)
