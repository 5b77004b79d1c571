"""Ticks that fit their axis, whatever its length when it is drawn."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator

from rashomon_dalex.arrays import Array
from rashomon_dalex.presentation.figures import text

MOST_TICKS = 8
NEARLY_LINEAR = 3
"""A log axis whose ends are within this ratio gets evenly spaced values."""
LOG_STEPS = [(1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)]
SECONDS_PER_DAY = 86_400
DATE_STEPS = {
    "ms": [1, 10, 100, 500],
    "s": [1, 5, 15, 30],
    "m": [1, 5, 15, 30, 60, 180, 360, 720],
    "D": [1, 2, 4, 7, 14],
    "M": [1, 2, 3, 4, 6],
    "Y": [1, 2, 5, 10, 20, 50, 100, 200],
}


def length(axis: Any) -> float:
    """In points."""
    box = axis.axes.bbox
    return (box.width if axis.axis_name == "x" else box.height) * 72 / axis.axes.figure.dpi


class Numbers(Formatter):
    """Each label is the whole number: an offset in a corner is easily missed."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:.6g}"

    def format_ticks(self, values: Any) -> list[str]:
        values = np.asarray(values, dtype=float)
        if len(values) == 0:
            return []
        largest = np.abs(values).max()
        slack = 1e-4 * (np.ptp(values) / len(values) or largest)
        is_extreme = largest >= 1e9 or 0 < largest < 1e-4
        style = "e" if is_extreme else "f"
        for digits in range(17):
            shown = np.array([float(f"{value:.{digits}{style}}") for value in values])
            if np.abs(shown - values).max() <= slack:
                break
        comma = "," if largest >= 1e4 else ""
        labels = [f"{value:z{comma}.{digits}{style}}" for value in values]
        if is_extreme:
            parts = [label.split("e") for label in labels]
            labels = [f"{head}e{int(power)}" if float(head) else "0" for head, power in parts]
        return [label.replace("-", "−") for label in labels]


class Percents(Numbers):
    def format_ticks(self, values: Any) -> list[str]:
        return [f"{label}%" for label in super().format_ticks(100 * np.asarray(values, float))]


class Dates(Formatter):
    """ISO dates of days since 1970, down to the last part in which they differ."""

    def __init__(self, zone: str | None) -> None:
        self.zone = zone

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def clock(self, days: Any) -> Array:
        milliseconds = np.round(np.asarray(days, dtype=float) * SECONDS_PER_DAY * 1000)
        moments = pd.DatetimeIndex(milliseconds.astype("datetime64[ms]"), tz="UTC")
        return moments.tz_convert(self.zone).tz_localize(None).to_numpy()

    def days(self, clock: Array) -> Array:
        moments = pd.DatetimeIndex(clock.astype("datetime64[ms]"))
        moments = moments.tz_localize(self.zone, ambiguous="NaT", nonexistent="NaT").dropna()
        return moments.as_unit("ms").asi8 / (SECONDS_PER_DAY * 1000)

    def format_ticks(self, values: Any) -> list[str]:
        clock = self.clock(values)
        units = list(reversed(DATE_STEPS))[0 if len(clock) > 1 else 2 :]
        unit = next(u for u in units if (clock.astype(f"datetime64[{u}]") == clock).all())
        return [str(moment).replace("T", "\n") for moment in clock.astype(f"datetime64[{unit}]")]


class Fitting(Locator):
    """The most round values whose labels stand clear of each other."""

    def __init__(self, labels: Numbers | Dates, size: float, *, whole: bool) -> None:
        self.labels, self.size, self.whole = labels, size, whole
        self._last: tuple[Any, Any] = (None, None)

    def __call__(self) -> Sequence[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(self.axis.get_view_interval())
        view = (low, high, length(self.axis))
        if view != self._last[0]:  # matplotlib asks many times for each drawing
            self._last = view, self._choose(*view)
        return self._last[1]

    def _choose(self, low: float, high: float, room: float) -> Array:
        slack = 1e-9 * (high - low)
        within = [t[(t >= low - slack) & (t <= high + slack)] for t in self._candidates(low, high)]
        # Where no round step fits, every second or third tick may still give two.
        thinned = [
            ticks[np.argmax(ticks == 0) % step :: step]  # keeping 0
            for ticks in reversed(within)
            if len(ticks)
            for step in (2, 3, 4)
        ]
        for ticks in within + thinned:
            if len(ticks) > 1:
                pitch = (
                    np.diff(self._places(ticks)).min() / np.ptp(self._places([low, high])) * room
                )
                if pitch >= self._needed(ticks, crowded=len(ticks) <= 3):
                    return ticks
        return next((ticks[:1] for ticks in reversed(within) if len(ticks)), np.array([]))

    def _places(self, values: Any) -> Array:
        return np.asarray(values)

    def _needed(self, ticks: Array, *, crowded: bool) -> float:
        labels = self.labels.format_ticks(ticks)
        if getattr(self.axis, "axis_name", "") == "y":
            return self.size * (text.LINE * text.count_lines(labels) + (0.1 if crowded else 0.9))
        widest = max(text.width(label, self.size) for label in labels)
        return widest + self.size * (0.4 if crowded else 1.1)

    def _candidates(self, low: float, high: float) -> Iterator[Array]:
        """From dense to sparse."""
        if isinstance(self.labels, Numbers):
            for bins in range(MOST_TICKS, 0, -1):
                locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self.whole)
                yield np.asarray(locator.tick_values(low, high))
            return
        ends = self.labels.clock([low, high])
        for unit, steps in DATE_STEPS.items():
            first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
            origin = 1970 if unit == "Y" else 0
            for step in steps:
                if (last - first) / step <= MOST_TICKS:
                    counts = np.arange(first - (first + origin) % step, last + 1, step)
                    yield self.labels.days(counts.astype(f"datetime64[{unit}]"))


class Ratios(Numbers):
    """Each label with the digits that it needs itself, as in 0.5, 1 and 2."""

    def format_ticks(self, values: Any) -> list[str]:
        return [f"{value:,.10g}" for value in values]


class FittingLog(Fitting):
    def _places(self, values: Any) -> Array:
        return np.log(values)

    def _candidates(self, low: float, high: float) -> Iterator[Array]:
        if high / low < NEARLY_LINEAR:
            yield from super()._candidates(low, high)
            return
        decades = np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
        for steps in LOG_STEPS:
            yield np.outer(10**decades, steps).ravel()
        for stride in (2, 3, 5, 10):
            yield 10 ** decades[decades % stride == 0]


def fit_log(axis: Any, size: float) -> None:
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(labels := Ratios())
    axis.set_major_locator(FittingLog(labels, size, whole=False))


def fit(
    axis: Axis, size: float, *, labels: Numbers | Dates | None = None, whole: bool = False
) -> None:
    labels = labels or Numbers()
    axis.set_major_formatter(labels)
    axis.set_major_locator(Fitting(labels, size, whole=whole))
