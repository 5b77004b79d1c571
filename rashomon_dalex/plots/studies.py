"""The figures of the studies. Each is written as PDF and PNG."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rashomon_dalex.plots.figure import PrintFigure, write
from rashomon_dalex.plots.themes import fonts

INCHES = 183 / 25.4
TEXT: dict[str, Any] = {"fontsize": 8, "parse_math": False}
MARKS = [("#D55E00", "s"), ("#0072B2", "o"), ("#009E73", "^")]


def _panels(n_rows: int, n_columns: int, height: float, **sharing: Any) -> tuple[Figure, Any]:
    figure = PrintFigure(figsize=(INCHES, height), layout="constrained")
    axes = figure.subplots(n_rows, n_columns, squeeze=False, **sharing)
    for ax in axes.ravel():
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=7, labelfontfamily=fonts())
    return figure, axes


def _save(figure: Figure, path: Path) -> None:
    for suffix in (".pdf", ".png"):
        write(figure, path.with_suffix(suffix), 150)


def _legend(figure: Figure, ax: Any) -> None:
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=4, frameon=False, fontsize=7)


def coverage_figure(by_scenario: pd.DataFrame, path: Path) -> None:
    titles = {
        "holds": "Grid values where the\npointwise band holds the truth",
        "width": "Width, relative to\nthe total band",
        "distance": "Distance to the truth, relative\nto the Rashomon profile",
    }
    scenarios = by_scenario.index.unique("scenario")
    figure, (axes,) = _panels(1, 3, 1.2 + 0.3 * len(scenarios), sharey=True)
    for ax, (measure, title), mark in zip(axes, titles.items(), (0.95, 1, 1), strict=True):
        ax.axvline(mark, color="0.8", linewidth=0.8)
        for i, (method, rows) in enumerate(by_scenario.groupby("method", sort=False)):
            colour, marker = MARKS[i]
            places, errors = np.arange(len(rows)) + 0.22 * (i - 1), rows[f"{measure}_se"]
            ax.errorbar(
                rows[measure],
                places,
                xerr=errors,
                fmt=marker,
                color=colour,
                ms=3,
                lw=0.8,
                label=method,
            )
        ax.set_xlim(left=0)
        ax.set_xlabel(title, **TEXT)
    axes[0].set_yticks(range(len(scenarios)), scenarios.str.replace("_", " "))
    axes[0].invert_yaxis()
    _legend(figure, axes[0])
    _save(figure, path)


def noise_figure(profiles: Mapping[str, Any], truths: Sequence[Any], path: Path) -> None:
    """A row of panels for each profile, with its true curves."""
    n_variables = len(next(iter(profiles.values())).info["variables"])
    figure, axes = _panels(len(profiles), n_variables, 0.3 + 1.4 * len(profiles))
    for row, (title, profile), truth in zip(axes, profiles.items(), truths, strict=True):
        table = profile.to_frame().assign(truth=profile.truth_on_grid(truth))
        for ax, (name, curve) in zip(row, table.groupby("variable", sort=False), strict=True):
            ax.fill_between(
                curve["x"],
                curve["conf_low"],
                curve["conf_high"],
                color="#0072B2",
                alpha=0.25,
                lw=0,
                label="Pointwise 95% bootstrap band",
            )
            ax.plot(curve["x"], curve["estimate"], color="#0072B2", lw=1, label="Rashomon profile")
            ax.plot(curve["x"], curve["best"], "--", color="#D55E00", lw=0.8, label="Best model")
            ax.plot(curve["x"], curve["truth"], ":", color="black", lw=1, label="True curve")
            ax.set_xlabel(name, **TEXT)
        row[0].set_ylabel(f"{title}\n{profile.info['response']}", **TEXT)
    _legend(figure, axes[0, 0])
    _save(figure, path)


def ratio_figure(runs: pd.DataFrame, path: Path) -> None:
    runs = runs[runs["MWCI"] > 0]
    figure, ((ax,),) = _panels(1, 1, 3.5)
    dots = ax.scatter(
        np.log10(runs["MWCI"]), runs["CR"], c=runs["RR"], vmin=0, vmax=1, cmap="cividis"
    )
    for name, run in runs.iterrows():
        ax.annotate(
            Path(str(name)).stem,
            (np.log10(run["MWCI"]), run["CR"]),
            (4, 4),
            textcoords="offset points",
            **TEXT,
        )
    ax.margins(0.12)
    ax.set_xlabel("log₁₀ of the band's mean width", **TEXT)
    ax.set_ylabel("Coverage rate", **TEXT)
    figure.colorbar(dots).set_label("Rashomon ratio", **TEXT)
    _save(figure, path)


def rows_figure(errors: pd.DataFrame, path: Path) -> None:
    figure, ((ax,),) = _panels(1, 1, 2.8)
    for name, (colour, marker) in zip(errors, MARKS, strict=False):
        ax.plot(errors[name].to_numpy(), marker=marker, color=colour, label=name)
    ax.set_xticks(range(len(errors)), [f"{rows}\n{n:,} rows" for rows, n in errors.index])
    ax.set_ylim(bottom=0)
    ax.set_ylabel("RMSE of the centred curve", **TEXT)
    _legend(figure, ax)
    _save(figure, path)
