"""A figure in the making: its panels, their labels and the legend."""

import math
import string
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from rashomon_dalex.errors import InputError, RashomonWarning
from rashomon_dalex.presentation.figures import text, ticks
from rashomon_dalex.presentation.figures.figure import close, new_figure, write
from rashomon_dalex.presentation.figures.layout import EDGE, Grid, Slot, margins_of
from rashomon_dalex.presentation.figures.legend import Legend
from rashomon_dalex.presentation.figures.options import POINTS_PER_MM, WIDTHS, Options
from rashomon_dalex.presentation.figures.themes import fonts

SMALL = 0.875
"""Tick labels and the legend, as a share of the font size."""
SMALLEST_FONT = 4.0
SLANT_PITCH = 1.55
"""The room that a label at 45° takes along its axis, in font sizes."""
MOST_PASSES = 4
MANY_PANELS = 24


def compose(options: Options, fill: Callable[[Sheet], None]) -> Figure:
    """Let `fill` draw on a sheet, then lay it out and write any file."""
    # Before the style context, which would undo what a notebook's backend sets as it starts.
    figure: Any = (
        options.axes[0].figure.figure if options.axes else new_figure(for_screen=not options.path)
    )
    try:
        with matplotlib.style.context(
            ["default", {"font.family": fonts(), "text.parse_math": False}]
        ):
            sheet = Sheet(figure, options)
            fill(sheet)
            sheet.finish()
    except BaseException:
        if options.axes is None:
            close(figure)
        raise
    if options.path:
        write(figure, options.path, options.dpi)
    return figure


class Sheet:
    def __init__(self, figure: Figure, options: Options) -> None:
        self.figure, self.options, self.theme = figure, options, options.theme
        self.size, self.small = options.font_size, SMALL * options.font_size
        self.font: dict[str, Any] = {
            "color": self.theme.ink,
            "fontfamily": fonts(),
            "parse_math": False,
            "usetex": False,
        }
        self.legend = Legend(self.small, self.font, is_shown=options.legend)
        self.axes: list[Axes] = []
        self._fitters: list[Callable[[], Any]] = []
        self._is_crowded = False

    def plan(
        self, n_panels: int, *, least: float = 13, per_row: int = 1, is_wide: bool = False
    ) -> None:
        """Settle the width and the columns, which are about `least` font sizes wide."""
        default = POINTS_PER_MM * WIDTHS["single" if n_panels == 1 and not is_wide else "double"]
        self.width = self.options.width or default
        narrowest = least * self.size * (0.8 if n_panels > MANY_PANELS else 1)
        most = max(1, int((self.width - 3 * self.size) / narrowest))
        together = per_row if per_row > 1 else n_panels
        balanced = math.ceil(together / math.ceil(together / most))
        self.ncol = min(self.options.ncol or balanced, n_panels)
        if self.options.axes:
            self.width = ticks.length(self.options.axes[0].xaxis) + 5 * self.size
            self.ncol = 1

    def room(self, span: int) -> float:
        """About how wide a panel over `span` columns will be."""
        return (self.width - 4 * self.size) * span / self.ncol - 1.5 * self.size

    def open(self, slots: Sequence[Slot]) -> list[Axes]:
        given = self.options.axes
        if given is not None and len(given) < len(slots):
            raise InputError(
                f"The figure has {len(slots)} panels, and ax has {len(given)}. "
                "Pass more axes, or choose fewer variables."
            )
        self.grid = Grid(slots, self.ncol, self.width, self.size)
        self.axes = (
            given[: len(slots)] if given else [self.figure.add_axes((0, 0, 1, 1)) for _ in slots]
        )
        for ax, letter in zip(self.axes, self._letters(len(slots)), strict=True):
            self.dress(ax)
            if letter:
                bold = {"fontweight": "bold", "fontfamily": fonts()[0]}  # fallbacks may lack bold
                self._title(ax, letter, loc="left", fontsize=1.125 * self.size, **bold)
        return self.axes

    def dress(self, ax: Axes) -> None:
        self.theme.dress(ax, self.small)
        ticks.fit(ax.xaxis, self.small)
        ticks.fit(ax.yaxis, self.small)

    def starts_row(self, ax: Axes) -> bool:
        return self.grid.columns[self.axes.index(ax)] == 0

    def when_placed(self, fitter: Callable[[], Any]) -> None:
        """Call `fitter` whenever the panels have got a new size."""
        self._fitters.append(fitter)

    def label(self, axis: Axis, words: str, *, along: Axis | None = None) -> None:
        def fit() -> None:
            room = max(ticks.length(along or axis) + 0.5 * self.size, 7 * self.size)
            axis.set_label_text(text.wrap(words, room, self.size), fontsize=self.size, **self.font)

        axis.labelpad = 3
        self.when_placed(fit)

    def title(self, ax: Axes, words: str) -> None:
        def fit() -> None:
            room = ticks.length(ax.xaxis) - (3 * self.size if self.options.letters else 0)
            self._title(ax, text.wrap(words, room, self.size), fontsize=self.size)

        self.when_placed(fit)

    def name_ticks(self, axis: Any, names: Sequence[str], *, apart: bool = False) -> None:
        """Names at 0, 1, 2 and so on: from the left, or from the top."""
        axis.set_ticks(range(len(names)))
        axis.grid(False)
        if axis.axis_name == "x":
            axis.axes.set_xlim(-0.5, len(names) - 0.5)
            self.when_placed(partial(self._fit_columns, axis, names))
        else:
            axis.axes.set_ylim(len(names) - 0.5, -0.5)
            self.when_placed(partial(self._fit_rows, axis, self._row_names(names, apart)))

    def rows_height(self, names: Sequence[str], marks: float = 1, *, apart: bool = False) -> float:
        """The height of a panel with a row for each name, and `marks` marks in each row."""
        lines = text.lines_between(self._row_names(names, apart))
        pitch = self.small * max(text.LINE * lines + (0.9 if len(names) < 16 else 0.3), marks + 0.6)
        return max(len(names) * pitch, 4 * self.size)

    def level_names(self, names: Sequence[str], room: float) -> list[str] | None:
        """The names wrapped to stand side by side in `room`, if they can."""
        each = room / len(names) - 0.5 * self.small
        wrapped = [text.wrap(name, each, self.small, split_words=False) for name in names]
        fits = max(text.width(name, self.small) for name in wrapped) <= each
        return wrapped if fits and text.count_lines(wrapped) <= 3 else None

    def scale(self, axes: Sequence[Any], *, shared: bool = True, log: bool = False) -> None:
        """Limits that hold the data. A shared scale is linked, so `set_ylim` moves all panels."""
        for axis in axes if log else ():
            ticks.fit_log(axis, self.small)
        for axis in axes:
            self.show_percent(axis)
        for together in [axes] if shared else [[axis] for axis in axes]:
            ends = np.array([axis.get_data_interval() for axis in together])
            low, high = ends[:, 0].min(), ends[:, 1].max()
            low, high = np.log([low, high]) if log else (low, high)
            # A curve that is flat but for rounding must look flat.
            size = 1 if log else abs(high)
            is_flat = high - low <= 1e-9 * size
            pad = (0.05 * size or 0.05) if is_flat else 0.08 * (high - low)
            limits: Any = np.exp([low - pad, high + pad]) if log else (low - pad, high + pad)
            limits = self.options.limits(*limits)
            if log and limits[0] <= 0:
                raise InputError("The axis of ratios is logarithmic, so ylim must be above 0.")
            for name in ("x", "y"):
                panels = [axis.axes for axis in together if axis.axis_name == name]
                n_unlinked = len(panels) if self.options.axes else 1
                for ax in panels[n_unlinked:]:
                    getattr(ax, f"share{name}")(panels[0])
                for ax in panels[:n_unlinked]:
                    getattr(ax, f"set_{name}lim")(*limits)

    def show_percent(self, axis: Axis) -> None:
        """If that was asked for."""
        if self.options.percent:
            ticks.fit(axis, self.small, labels=ticks.Percents())

    def finish(self) -> None:
        if self.options.axes is None:
            self._arrange()
        else:
            self._fit()
            self.legend.inside(self.axes[0])
        if self._is_crowded:
            message = "Some names overlap, as the panel is too small for them. Enlarge the figure."
            warnings.warn(message, RashomonWarning, stacklevel=5)

    def _arrange(self) -> None:
        """Labels wrap to their panels and panels make room for labels, until both are at rest."""
        renderer = RendererAgg(1, 1, self.figure.dpi)
        room = 0.98 * self.width - 2 * EDGE
        above = self.legend.above(self.figure, room, renderer, self._heading(room))
        margins = np.zeros((len(self.axes), 4))
        self._place(margins, above)
        for attempt in range(MOST_PASSES):
            self._fit()
            measured = np.array([margins_of(ax, renderer) for ax in self.axes])
            if attempt and (measured <= margins + 1).all():
                break
            margins = np.maximum(margins, measured) if attempt > 1 else measured
            self._place(margins, above)

    def _heading(self, room: float) -> float:
        """Draw any title along the figure's top, and return the height taken."""
        if not self.options.title:
            return 0
        size, down = (
            1.125 * self.size,
            ScaledTranslation(0, -EDGE / 72, self.figure.dpi_scale_trans),
        )
        words = text.wrap(self.options.title, room, size)
        place: Any = {"ha": "center", "va": "top", "transform": self.figure.transFigure + down}
        self.figure.text(0.5, 1, words, fontsize=size, **place, **self.font)
        return size * (text.LINE * text.count_lines([words]) + 0.4)

    def _place(self, margins: Any, above: float) -> None:
        boxes, height = self.grid.boxes(margins, above, self.options.height)
        self.figure.set_size_inches(self.width / 72, height / 72)
        for ax, box in zip(self.axes, boxes / ([self.width, height] * 2), strict=True):
            ax.set_position(box)

    def _fit(self) -> None:
        self._is_crowded = False
        for fitter in self._fitters:
            fitter()

    def _fit_columns(self, axis: Axis, names: Sequence[str]) -> None:
        room = ticks.length(axis)
        if level := self.level_names(names, room):
            self._name(axis, level, self.small, rotation=0, ha="center", va="top")
            return
        pitch, names = room / len(names), [" ".join(name.split()) for name in names]
        if pitch >= SLANT_PITCH * self.small:
            self._name(axis, names, self.small, rotation=45, ha="right", va="center_baseline")
        else:
            self._name(axis, names, pitch / 1.1, rotation=90, ha="right", va="center")

    def _row_names(self, names: Sequence[str], apart: bool) -> list[str]:
        room = 0.45 * self.room(self.ncol if apart else 1)
        return [text.wrap(name, room, self.small) for name in names]

    def _fit_rows(self, axis: Axis, names: list[str]) -> None:
        self._name(
            axis, names, ticks.length(axis) / len(names) / text.lines_between(names) / text.LINE
        )

    def _name(self, axis: Axis, names: list[str], size: float, **style: Any) -> None:
        self._is_crowded |= size < min(SMALLEST_FONT, self.small)
        size = min(max(size, SMALLEST_FONT), self.small)
        mode = "anchor" if style.get("rotation") else "default"
        axis.set_ticklabels(names, fontsize=size, rotation_mode=mode, **style, **self.font)

    def _title(self, ax: Axes, words: str, **style: Any) -> None:
        ax.set_title(words, y=1, pad=4, **(self.font | style))

    def _letters(self, count: int) -> list[str]:
        letters = self.options.letters
        if isinstance(letters, bool):
            alphabet = string.ascii_lowercase
            return [alphabet[i % 26] * (1 + i // 26) * letters for i in range(count)]
        if len(letters) < count:
            raise InputError(f"letters must be True, or have one for each of the {count} panels.")
        return letters[:count]
