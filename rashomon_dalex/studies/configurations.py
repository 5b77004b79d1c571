"""The paper's AutoML configurations, and tests of their effects."""

from collections.abc import Iterable, Mapping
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


def configuration(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Its options for `automl`, under the user's own.

    The paper runs H2O's stock AutoML, and admits models by their score alone.
    """
    check_choice("configuration", name, list(CONFIGURATIONS))
    plan = {"plan": "stock"} if given.get("backend", "h2o") == "h2o" else {}
    return {**CONFIGURATIONS[name], **plan, "check_calibration": False, **given}


def kruskal_wallis(runs: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> list[tuple[Any, ...]]:
    """For each outcome and factor that vary, a row of `TEST_COLUMNS` without the task."""
    budgets = pd.DataFrame([CONFIGURATIONS[name] for name in runs["configuration"]], runs.index)
    lines = []
    for outcome, factor in pairs:
        known = pd.concat([runs, budgets], axis=1)[[outcome, factor]].dropna()
        if (known.nunique() > 1).all():
            test = stats.kruskal(*(values for _, values in known.groupby(factor)[outcome]))
            lines.append(("Kruskal-Wallis", outcome, factor, len(known), *test))
    return lines
