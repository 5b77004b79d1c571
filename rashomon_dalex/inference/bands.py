"""Bands over the members of a set."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number
from rashomon_dalex.limits import MAX_DRAWS

MEMBER_BANDS = ["bootstrap", "quantile", "range"]
VALUES_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class Band:
    type: str = "range"
    level: float = 0.95
    B: int = 2000
    random_state: int = 0
    simultaneous: bool = False

    @classmethod
    def checked(
        cls,
        type: Any,
        level: Any,
        B: Any,
        random_state: int,
        estimator: Any = None,
        simultaneous: Any = False,
    ) -> "Band":
        """Without an `estimator`, only bands over the members are possible."""
        check_choice("band", type, MEMBER_BANDS if estimator is None else [*MEMBER_BANDS, "total"])
        check_choice(
            "estimator", "rashomon" if estimator is None else estimator, ["rashomon", "corrected"]
        )
        if estimator == "corrected":
            if type != "bootstrap":
                raise InputError(
                    f"The corrected profile has its own band. Leave out band={type!r}."
                )
            type = "corrected"
        if simultaneous and type in MEMBER_BANDS:
            raise InputError("simultaneous=True needs band='total' or estimator='corrected'.")
        level = check_number("level", level, 0, 1, ends="()")
        return cls(type, level, check_count("B", B, 1, MAX_DRAWS), random_state, bool(simultaneous))

    @property
    def is_for_truth(self) -> bool:
        return self.type not in MEMBER_BANDS

    def record(self, n_members: int) -> dict[str, Any]:
        return {**asdict(self), "name": self.name(n_members)}

    def name(self, n_members: int) -> str | None:
        percent = f"{100 * self.level:.4g}%"
        if self.is_for_truth:
            reach = "simultaneous" if self.simultaneous else "pointwise"
            kind = "total" if self.type == "total" else "confidence"
            return f"{reach} {percent} {kind} band for the true curve"
        if n_members < 2:
            return None
        return {
            "bootstrap": f"pointwise {percent} bootstrap band for the mean of {n_members} models",
            "quantile": f"pointwise central {percent} of the {n_members} models",
            "range": f"range of the {n_members} models",
        }[self.type]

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
