"""The scenarios that judge importance, interactions, fit and ε. Nothing was tuned on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from rashomon_dalex.studies.scenarios import Rng, Scenario, gaussian

ROWS_PER_UNIT = 5


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    causes: str
    """The variables, a letter each, that the true function depends on."""
    pair: str = ""
    """The two that interact. Empty if the truth is additive: for classes, in the log-odds."""


def _chain(rng: Rng, n: int, correlation: float, names: str = "abcdefgh") -> pd.DataFrame:
    steps = np.abs(np.subtract.outer(*[np.arange(len(names))] * 2))
    x = rng.multivariate_normal(np.zeros(len(names)), correlation**steps, n)
    return pd.DataFrame(x, columns=list(names))


def _curved(rng: Rng, n: int) -> pd.DataFrame:
    x = _chain(rng, n, 0, "acgh")
    return x.assign(
        b=x.a**2 + rng.normal(0, 0.5, n),
        d=np.sin(2 * x.c) + rng.normal(0, 0.3, n),
        e=rng.normal(size=n) * np.exp(0.6 * x.a),
        f=x.a * x.g + rng.normal(0, 0.5, n),
    )


def _categories(rng: Rng, n: int) -> pd.DataFrame:
    age, sex = rng.uniform(20, 80, n), rng.choice(["f", "m"], n)
    job = np.digitize(age + rng.normal(0, 12, n), [32, 44, 56, 68])
    return pd.DataFrame(
        {
            "a": age,
            "b": sex,
            "c": np.array(list("pqrst"))[[2, 0, 4, 1, 3]][job],
            "d": rng.choice(list("uvw"), n, p=[0.6, 0.3, 0.1]),
            "e": np.where(rng.random(n) < 0.8, sex == "m", rng.random(n) < 0.5).astype(int),
            "f": rng.lognormal(age / 60, 0.5),
            "g": rng.poisson(3, n),
        }
    )


def _clustered(rng: Rng, n: int) -> pd.DataFrame:
    unit = np.arange(n) // ROWS_PER_UNIT
    x, shared = _chain(rng, n, 0.5, "abcd"), _chain(rng, int(unit.max()) + 1, 0.5, "efg").loc[unit]
    weights = rng.lognormal(0, 0.5, n)
    return x.join(shared.reset_index(drop=True)).assign(unit=unit, weight=weights)


def _noise_of_units(rng: Rng, x: pd.DataFrame) -> Any:
    return rng.normal(0, 0.6, len(x))[x.unit] + rng.normal(0, 0.8, len(x))


CASES = [
    Case(
        Scenario(
            "correlated",
            800,
            lambda rng, n: _chain(rng, n, 0.7),
            lambda x: 0.3 * x.a + 0.4 * np.sin(2 * x.c) + 0.2 * x.e**2 + 0.4 * x.a * x.h,
            gaussian(1),
        ),
        "aceh",
        "ah",
    ),
    Case(
        Scenario(
            "curved",
            800,
            _curved,
            lambda x: 0.5 * x.a + 0.3 * x.a**2 + 0.6 * np.cos(1.5 * x.c) + 0.25 * x.g + 0.15 * x.h,
            gaussian(1),
        ),
        "acgh",
    ),
    Case(
        Scenario(
            "categories",
            800,
            _categories,
            lambda x: (x.a - 50) / 40 * (1 + 1.5 * (x.b == "m")) + 0.4 * (x.d == "v") + 0.1 * x.g,
            lambda rng, x: rng.standard_t(5, len(x)) * x.a / 65,
        ),
        "abdg",
        "ab",
    ),
    Case(
        Scenario(
            "clusters",
            800,
            _clustered,
            lambda x: 0.25 * x.a + 0.5 * (x.c > 0.5) + 0.45 * np.abs(x.e),
            _noise_of_units,
            {"split_by": "unit", "weights": "weight"},
        ),
        "ace",
    ),
    Case(
        Scenario(
            "classes",
            1000,
            _curved,
            lambda x: expit(-1.3 + 0.9 * x.a + 0.9 * np.sin(1.5 * x.c) + 0.5 * x.g + 0.35 * x.h),
            None,
        ),
        "acgh",
    ),
    Case(
        Scenario(
            "classes_crossed",
            1000,
            lambda rng, n: _chain(rng, n, 0.5),
            lambda x: expit(0.8 * x.a + 0.4 * x.c + 0.8 * x.c * x.f + 0.5 * np.abs(x.h) - 0.5),
            None,
        ),
        "acfh",
        "cf",
    ),
]
