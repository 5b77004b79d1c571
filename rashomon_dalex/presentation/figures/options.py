"""The options that every figure takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rashomon_dalex.errors import InputError, check_choice, check_count, check_number
from rashomon_dalex.presentation.figures.figure import FORMATS
from rashomon_dalex.presentation.figures.themes import THEMES, Theme

POINTS_PER_MM = 72 / 25.4
WIDTHS = {"single": 89, "double": 183}


@dataclass(frozen=True)
class Options:
    """Lengths are in points."""

    path: Path | None
    width: float | None
    height: float | None
    font_size: float
    theme: Theme
    axes: list[Axes] | None
    title: str | None
    ylabel: str | None
    ylim: tuple[float | None, float | None] | None
    percent: bool
    letters: bool | list[str]
    legend: bool
    ncol: int | None
    dpi: float | None

    @classmethod
    def checked(
        cls,
        *,
        path: Any = None,
        width: Any = None,
        height: Any = None,
        font_size: Any = 8,
        theme: Any = "paper",
        ax: Any = None,
        title: Any = None,
        ylabel: Any = None,
        ylim: Any = None,
        percent: Any = False,
        letters: Any = False,
        legend: Any = True,
        ncol: Any = None,
        dpi: Any = None,
    ) -> Options:
        check_choice("theme", theme, list(THEMES))
        if path is not None:
            check_choice("figure format", Path(path).suffix.lower(), list(FORMATS))
        if isinstance(width, str):
            check_choice("width", width, list(WIDTHS))
            width = WIDTHS[width]
        if ax is not None and (width, height, ncol, title) != (None,) * 4:
            raise InputError(
                "With ax=, your figure sets the layout: drop width, height and ncol, and any title."
            )
        return cls(
            path=None if path is None else Path(path),
            width=_points("width", width),
            height=_points("height", height),
            font_size=check_number("font_size", font_size, 4, 40),
            theme=THEMES[theme],
            axes=None if ax is None else _axes(ax),
            ylim=None if ylim is None else _ends(ylim),
            percent=bool(percent),
            title=None if title is None else str(title),
            ylabel=None if ylabel is None else str(ylabel),
            letters=list(map(str, letters)) if isinstance(letters, Iterable) else bool(letters),
            legend=bool(legend),
            ncol=None if ncol is None else check_count("ncol", ncol),
            dpi=None if dpi is None else check_number("dpi", dpi, 30, 2400),
        )

    def limits(self, low: Any, high: Any) -> tuple[float, float]:
        """Those of the values' axis: the user's where given, and otherwise these."""
        given_low, given_high = self.ylim or (None, None)
        return low if given_low is None else given_low, high if given_high is None else given_high

    def response(self, default: str) -> str:
        return default if self.ylabel is None else self.ylabel


def _points(name: str, millimetres: Any) -> float | None:
    if millimetres is None:
        return None
    return POINTS_PER_MM * check_number(f"{name} (in millimetres)", millimetres, 25, 2000)


def _ends(ylim: Any) -> tuple[float | None, float | None]:
    if np.ndim(ylim) != 1 or len(ylim) != 2:
        raise InputError(
            f"ylim must be the two ends of the values' axis, such as (0, 1), not {ylim!r}."
        )
    low, high = (
        None if end is None else check_number("ylim", end, -np.inf, ends="()") for end in ylim
    )
    if low is not None and high is not None and low >= high:
        raise InputError(f"ylim must give the lower end first, not {ylim!r}.")
    return low, high


def _axes(ax: Any) -> list[Axes]:
    axes = list(np.ravel(ax))
    if not axes or not all(isinstance(one, Axes) for one in axes):
        raise InputError(f"ax must be matplotlib Axes, one for each panel, not {ax!r}.")
    return axes


def is_shared(scales: Any) -> bool:
    check_choice("scales", scales, ["shared", "free"])
    return scales == "shared"
