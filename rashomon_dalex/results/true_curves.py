"""A profile's table "corrected", from which its confidence band is drawn.

It has a row for each of "estimates": the corrected `estimate`, the allowances `below` and `above`
for steps, and columns `error_0`, `error_1` and so on, which within one curve are factors of the
covariance. For ratios and odds ratios, all are on the log scale.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.estimate import Estimate, unlinked
from rashomon_dalex.results.base import with_confidence
from rashomon_dalex.results.facts import ProfileFacts

LEADING = ["estimate", "below", "above"]


def confidence_tables(
    estimates: pd.DataFrame, curves: list[tuple[Array, Estimate]], facts: ProfileFacts
) -> dict[str, pd.DataFrame]:
    """Both tables, from each curve's rows in `estimates` and its compressed estimate."""
    blocks = [(rows, np.vstack([e.curve, e.below, e.above, e.own]).T) for rows, e in curves]
    values = np.zeros((len(estimates), max(block.shape[1] for _, block in blocks)))
    for rows, block in blocks:
        values[rows, : block.shape[1]] = block
    errors = [f"error_{k}" for k in range(values.shape[1] - len(LEADING))]
    table = pd.DataFrame(values, columns=[*LEADING, *errors])
    limited = with_limits(estimates, table, [rows for rows, _ in curves], facts)
    return {"estimates": limited, "corrected": table}


def corrected_curve(table: pd.DataFrame, rows: Array, facts: ProfileFacts) -> Estimate:
    values = table.to_numpy()[rows].T
    is_probability = facts.set is not None and facts.set.task != "regression"
    is_probability &= facts.type == "partial" and not facts.center and not facts.reference
    estimate = Estimate.of(values[0], values[len(LEADING) :])
    return replace(estimate, below=values[1], above=values[2], is_probability=is_probability)


def with_limits(
    estimates: pd.DataFrame, table: pd.DataFrame, curves: Iterable[Array], facts: ProfileFacts
) -> pd.DataFrame:
    """`estimates` with the confidence limits of the curves, which are given by their rows.

    They are the corrected profile's, widened to hold what the profile draws.
    """
    limits = np.full((2, len(estimates)), np.nan)
    for rows in curves:
        limits[:, rows] = corrected_curve(table, rows, facts).limits(facts.band.rule)
    low, high = unlinked(limits, facts.scale)
    drawn = estimates[["estimate"]]
    if facts.estimator != "corrected":
        drawn = estimates[["estimate", "members_low", "members_high"]]
    low, high = np.minimum(low, drawn.min(axis=1)), np.maximum(high, drawn.max(axis=1))
    return with_confidence(estimates, {"conf_low": low, "conf_high": high})
