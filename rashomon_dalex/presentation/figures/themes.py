"""Colours, line styles and fonts."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex, to_rgb

# Journals ask for Arial, and Liberation Sans has its widths. Later fonts supply missing glyphs.
FONTS = ["Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei"]
FONTS += ["Arial Unicode MS", "Droid Sans Fallback"]
DASHED, DOTTED = (0, (3.6, 1.6)), (0, (1, 1.3))
DASHES = ["-", DASHED, (0, (5, 1.3, 1, 1.3)), (0, (2, 1)), (0, (8, 1.6)), (0, (3, 1, 1, 1, 1, 1))]
DASHES += [(0, (5, 1.3, 2, 1.3)), (0, (2.4, 2.8))]
MARKERS = "os^vPX<>p"
RULE = 0.6


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: Any = "-"
    marker: str = "o"


@dataclass(frozen=True)
class Theme:
    ink: str
    palette: tuple[str, ...]
    accent: str
    """The best model's colour."""
    levels: tuple[str, ...]
    spreads: tuple[str, ...]
    has_grid: bool = False

    def pen(self, number: int) -> Pen:
        """Colour, dash and marker all change, so that curves differ in print without colour."""
        colour = self.palette[number % len(self.palette)]
        return Pen(colour, DASHES[number % len(DASHES)], MARKERS[number % len(MARKERS)])

    @property
    def main(self) -> Pen:
        return self.pen(0)

    @property
    def best(self) -> Pen:
        return Pen(self.accent, DASHED, "D")

    @property
    def signs(self) -> tuple[str, ...]:
        """For values around 0, which is white. Greys cannot show a sign, so they run one way."""
        return (
            self.levels if self.palette[0] == self.ink else (self.palette[0], "white", self.accent)
        )

    def ramp(self, of: str = "levels") -> Colormap:
        """Of "levels", "spreads" or "signs"."""
        return LinearSegmentedColormap.from_list("", getattr(self, of))

    def dress(self, ax: Axes, size: float) -> None:
        """Set on the axes, not in rcParams: matplotlib makes ticks as late as it draws them."""
        for side, spine in ax.spines.items():
            is_shown = side in ("left", "bottom") and not self.has_grid
            spine.set(visible=is_shown, linewidth=RULE, color=self.ink)
        self.dress_ticks(ax, size)
        ax.tick_params(top=False, right=False)
        ax.set_axisbelow(True)
        ax.grid(False)
        if self.has_grid:
            ax.grid(True, color="#e6e6ee", linewidth=RULE, linestyle="-")

    def dress_ticks(self, ax: Axes, size: float) -> None:
        ax.tick_params(
            direction="out",
            length=0 if self.has_grid else 2.5,
            width=RULE,
            pad=2.5,
            colors=self.ink,
            labelsize=size,
            labelfontfamily=fonts(),
        )


THEMES = {
    # Okabe and Ito's palette, with a darker yellow.
    "paper": Theme(
        ink="#000000",
        palette=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b4c9a", "#8c7a00"),
        accent="#d55e00",
        levels=("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"),
        spreads=("#fff7ec", "#fdbb84", "#d7301f", "#5f0000"),
    ),
    "grey": Theme(
        ink="#000000",
        palette=("#000000", "#666666", "#333333", "#8c8c8c", "#4d4d4d"),
        accent="#555555",
        levels=("#c8c8c8", "#000000"),
        spreads=("#fafafa", "#000000"),
    ),
    "drwhy": Theme(
        ink="#371ea3",
        palette=("#4378bf", "#46bac2", "#ae2c87", "#ffa58c", "#8bdcbe", "#371ea3", "#c9a227"),
        accent="#f05a71",
        levels=("#c7f5bf", "#8bdcbe", "#46bac2", "#4378bf", "#371ea3"),
        spreads=("#fff5f2", "#ffa58c", "#f05a71", "#ae2c87"),
        has_grid=True,
    ),
}


def tint(colour: str, strength: float) -> str:
    """The colour as it would look at that opacity on white. EPS has no transparency."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))


@cache
def fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in FONTS if name in installed]
