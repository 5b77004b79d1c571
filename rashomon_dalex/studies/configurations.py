"""The paper's AutoML configurations, and tests of their effects."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from scipy import stats

from rashomon_dalex.errors import check_choice

BUDGET = ["max_models", "max_runtime_secs"]
TEST_COLUMNS = ["task", "test", "outcome", "by", "runs", "statistic", "p"]
CONFIGURATIONS = {
    name: {"max_models": 20 * 2 ** (i // 4), "max_runtime_secs": 360 * 2 ** (i % 4)}
    for i, name in enumerate("ABCDEFGHIJKLMNOP")
}


def configuration(name: str) -> dict[str, Any]:
    """Its options for `automl`. The paper admits models by their score alone."""
    check_choice("configuration", name, list(CONFIGURATIONS))
    return CONFIGURATIONS[name] | {"check_calibration": False}


def kruskal_wallis(runs: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> list[tuple[Any, ...]]:
    """For each outcome and factor that vary, a row of `TEST_COLUMNS` without the task."""
    budgets = pd.DataFrame(map(configuration, runs["configuration"]), runs.index)
    lines = []
    for outcome, factor in pairs:
        known = pd.concat([runs, budgets], axis=1)[[outcome, factor]].dropna()
        if (known.nunique() > 1).all():
            test = stats.kruskal(*(values for _, values in known.groupby(factor)[outcome]))
            lines.append(("Kruskal-Wallis", outcome, factor, len(known), *test))
    return lines
