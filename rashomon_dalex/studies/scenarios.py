"""Simulated data whose true curves are known."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rashomon_dalex.arrays import Array

Rng = np.random.Generator
POPULATION = 200_000
CLASS_CUT = 0.5


@dataclass(frozen=True)
class Scenario:
    name: str
    n: int
    predictors: Callable[[Rng, int], pd.DataFrame]
    mean: Callable[[pd.DataFrame], Any]
    """The true function: the expected target, or the probability of class 1."""
    noise: Callable[[Rng, pd.DataFrame], Any] | None
    """None for classification."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns for `weights` and `split_by`."""
    n_judged: int | None = None
    """How many of the variables, from the first on, are judged. By default all."""

    @property
    def task(self) -> Literal["regression", "classification"]:
        return "classification" if self.noise is None else "regression"

    def sample(self, seed: int = 1, n: int | None = None) -> pd.DataFrame:
        """The predictors and the target `y`. Each scenario and seed has its own draw."""
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        x = self.predictors(rng, n or self.n)
        if self.noise is None:
            return x.assign(y=(rng.random(len(x)) < self.mean(x)).astype(int))
        return x.assign(y=self.mean(x) + self.noise(rng, x))

    def truth(self) -> dict[str, Callable[[Any], Array]]:
        """For each variable, its partial dependence over the population, for `distance_to`."""
        population = Population(self)
        return {name: partial(population.partial_dependence, name) for name in population.variables}


class Population:
    """So many rows of a scenario that their means stand for the truth."""

    def __init__(self, scenario: Scenario) -> None:
        rows, roles = scenario.predictors(np.random.default_rng(0), POPULATION), scenario.roles
        self.rows = rows.astype(dict.fromkeys(rows.select_dtypes(object), "category"))
        self.weights = (
            rows[roles["weights"]].to_numpy() if "weights" in roles else np.ones(len(rows))
        )
        self.variables = [name for name in rows if name not in roles.values()][: scenario.n_judged]
        self._mean = scenario.mean

    def partial_dependence(self, name: str, grid: Any) -> Array:
        return np.array([np.average(self._at(name, x), weights=self.weights) for x in grid])

    def local_effects(self, name: str, grid: Array) -> Array:
        """ALE with the grid's steps as bins, at the mean outcome of the rows within it."""
        values = self.rows[name].to_numpy(float)
        weights = self.weights * ((values >= grid[0]) & (values <= grid[-1]))
        bins = (np.searchsorted(grid, values) - 1).clip(0, len(grid) - 2)
        changes = self._at(name, grid[bins + 1]) - self._at(name, grid[bins])
        steps = np.bincount(bins, weights * changes) / np.bincount(bins, weights)
        curve = np.append(0, steps.cumsum())
        gaps = self._mean(self.rows) - np.interp(np.nan_to_num(values), grid, curve)
        return curve + np.average(gaps, weights=weights)

    def _at(self, name: str, values: Any) -> Array:
        rows = self.rows.copy(deep=False)
        kind = rows[name].dtype if rows[name].dtype == "category" else float
        rows[name] = pd.Series(values, rows.index, kind)
        return np.asarray(self._mean(rows), float)


def gaussian(sd: float) -> Callable[[Rng, pd.DataFrame], Array]:
    return lambda rng, x: rng.normal(0, sd, len(x))


def _paper_predictors(rng: Rng, n: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "X1": rng.normal(size=n),
            "X2": rng.integers(2, size=n),
            "X3": rng.normal(size=n),
            "X4": rng.uniform(-2, 2, n),
            "X5": rng.exponential(size=n),
            "X6": rng.choice(["A", "B", "C"], n),
            "X7": rng.normal(size=n),
            "X8": rng.integers(2, size=n),
            "X9": rng.normal(size=n),
        }
    )


def _setup_1(x: pd.DataFrame) -> Any:
    linear = 2.9 * x.X1 - 3.7 * x.X2 + 1.2 * x.X3 + 1.1 * x.X4 + 0.3 * x.X9
    curved = 0.8 * x.X1**2 - 1.5 * x.X2 * x.X3 - 0.5 * np.log1p(x.X5)
    return linear + curved + 2.0 * (x.X6 == "B") - (x.X6 == "C")


def _setup_2(x: pd.DataFrame) -> Any:
    curved = np.sin(x.X1) + np.log1p(np.abs(x.X3)) + 0.4 * x.X9**2
    crossed = 0.8 * x.X4 * x.X5 - 1.2 * x.X1 * x.X3
    return curved + crossed - 2.0 * (x.X6 == "A") + (x.X6 == "C") + 1.5 * x.X7 + 2 * x.X8


def _setup_3(x: pd.DataFrame) -> Any:
    bent = np.where(x.X1 > 0, np.log1p(np.abs(x.X1)), -np.sqrt(np.abs(x.X1)))
    curved = 0.5 * np.exp(-(x.X3**2)) + 0.7 * np.sin(np.pi * x.X4) + 0.6 * x.X5**0.3
    return bent + curved + 2 * x.X2 + 3.0 * (x.X6 == "C") + 0.9 * x.X7 + 1.2 * x.X9


def paper_scenario(setup: int, variance: float, task: str) -> Scenario:
    """One of the simulations of Cavus, van Rijn and Biecek. Set-up 3 is a reconstruction."""
    signal, sd = {1: _setup_1, 2: _setup_2, 3: _setup_3}[setup], np.sqrt(variance)
    name = f"setup{setup}_var{variance:g}_{task}"
    if task == "regression":
        return Scenario(name, 10_000, _paper_predictors, signal, gaussian(sd))
    return Scenario(
        name, 10_000, _paper_predictors, lambda x: ndtr((signal(x) - CLASS_CUT) / sd), None
    )


def _post_predictors(rng: Rng, n: int) -> pd.DataFrame:
    x2 = rng.normal(size=n)
    return pd.DataFrame(
        {
            "x1": rng.uniform(-3, 3, n),
            "x2": x2,
            "x3": 0.9 * x2 + np.sqrt(1 - 0.9**2) * rng.normal(size=n),
            "x4": rng.uniform(-2, 2, n),
            "g": rng.integers(2, size=n),
            "x5": rng.random(n),
            "x6": rng.integers(2, size=n),
        }
    )


POST = Scenario(
    "post",
    4_000,
    _post_predictors,
    lambda x: 4 * np.sin(1.5 * x.x1) + 2 * x.x2 + 3 * x.x4 * (2 * x.g - 1),
    gaussian(1.5),
)
"""The simulation of the Stata Blog post "Training or testing?"."""
