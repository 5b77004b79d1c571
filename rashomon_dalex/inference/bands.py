"""The two kinds of band, and the limits of those that show how far the members differ."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_choice, check_count, check_number
from rashomon_dalex.limits import MAX_DRAWS

MEMBER_BANDS = ["bootstrap", "quantile", "range"]
CONFIDENCE_BANDS = ["total", "corrected"]
VALUES_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class Band:
    type: str = "range"
    level: float = 0.95
    B: int = 2000
    random_state: int = 0
    simultaneous: bool = False
    shows_members: bool = False
    """Figures draw the members' band inside this confidence band."""

    @classmethod
    def checked(cls, type: Any, level: Any, B: Any, random_state: int) -> Band:
        """A band over the members."""
        check_choice("band", type, MEMBER_BANDS)
        level = check_number("level", level, 0, 1, ends="()")
        return cls(type, level, check_count("B", B, 1, MAX_DRAWS), random_state)

    @classmethod
    def of_record(cls, record: dict[str, Any]) -> Band:
        return cls(**{name: value for name, value in record.items() if name != "name"})

    @property
    def is_confidence(self) -> bool:
        return self.type in CONFIDENCE_BANDS

    @property
    def of_members(self) -> Band:
        """The band in `members_low` and `members_high`."""
        if not self.is_confidence:
            return self
        return replace(self, type="bootstrap", simultaneous=False, shows_members=False)

    def records(self, n_members: int) -> dict[str, Any]:
        """A result's facts on its outer band, and on its members' band, which may be the same."""
        return {
            key: {**asdict(band), "name": band.name(n_members)}
            for key, band in (("band", self), ("members_band", self.of_members))
        }

    def name(self, n_members: int) -> str | None:
        percent = f"{100 * self.level:.4g}%"
        if self.is_confidence:
            reach = "simultaneous" if self.simultaneous else "pointwise"
            return f"{reach} {percent} confidence band for the true curve"
        if n_members < 2:
            return None
        how = {
            "bootstrap": "bootstrap band for the mean of",
            "quantile": f"central {percent} of the",
            "range": "range of the",
        }[self.type]
        return f"models' disagreement ({how} {n_members} models)"

    def limits(self, values: Array) -> tuple[Array, Array]:
        """The lower and upper ends, from members x points. One member has no band."""
        if len(values) < 2:
            return np.full(values.shape[1], np.nan), np.full(values.shape[1], np.nan)
        least, most = values.min(axis=0), values.max(axis=0)
        if self.type == "range":
            return least, most
        tails = np.array([1 - self.level, 1 + self.level]) / 2
        if self.type == "quantile":
            ends = np.quantile(values, tails, axis=0)
        else:
            ends = self._bootstrap(values, tails)
        # Rounding must not carry an end past members that all agree.
        lower, upper = np.clip(ends, least, most)
        return lower, upper

    def _bootstrap(self, values: Array, tails: Array) -> Array:
        n = len(values)
        rng = np.random.default_rng(self.random_state)
        shares = rng.multinomial(n, np.full(n, 1 / n), size=self.B).T / n
        places = tails * (self.B - 1)
        below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
        ends, step = [], max(1, VALUES_PER_CHUNK // self.B)
        for start in range(0, values.shape[1], step):
            means = values[:, start : start + step].T @ shares
            means.sort(axis=1)  # several times faster than np.quantile's partition
            ends.append(means[:, below] + (places - below) * (means[:, above] - means[:, below]))
        return np.concatenate(ends).T


def share_inside(curve: Array, lower: Array, upper: Array) -> float:
    """The share of points where `curve` is in the band, ends and rounding included."""
    if np.isnan(lower).any():
        return np.nan
    slack = 1e-12 * np.abs(curve).max()
    return float(np.mean((lower - slack <= curve) & (curve <= upper + slack)))
