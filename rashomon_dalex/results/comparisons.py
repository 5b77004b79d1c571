"""A profile's curves against a baseline of their own: their mean, or a reference value."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import InputError
from rashomon_dalex.inference.estimate import Estimate, linked, unlinked
from rashomon_dalex.results.base import STATISTICS, ResultData, combine
from rashomon_dalex.results.facts import ProfileFacts, band_facts
from rashomon_dalex.results.true_curves import confidence_tables, corrected_curve

BY_VARIABLE = ["rug", "present", "grid"]


def compared(
    profile: ResultData, baselines: list[tuple[Array, Array]], facts: ProfileFacts
) -> tuple[dict[str, pd.DataFrame], ProfileFacts]:
    """Each baseline is a curve's rows and their weights. `facts` are those of the new profile."""
    assert isinstance(profile.facts, ProfileFacts)
    old, values, scale = profile.tables, profile.member_values(), facts.scale
    members = np.hstack([against(values[:, rows], w, scale) for rows, w in baselines])
    if not np.isfinite(members).all():
        needed = "above 0" if scale == "ratio" else "between 0 and 1"
        raise InputError(f"scale={scale!r} needs curves {needed}. Use scale='difference'.")
    kept = old["estimates"].iloc[np.concatenate([rows for rows, _ in baselines])]
    keys = kept.drop(columns=STATISTICS, errors="ignore")
    tables = combine(keys, members, facts.labels, facts.band.rule.of_members)
    for name in (name for name in BY_VARIABLE if name in old):
        is_kept = old[name]["variable"].isin(list(facts.variables))
        tables[name] = old[name][is_kept].reset_index(drop=True)
    if "corrected" not in old:  # a confidence band of format 1 has no errors to carry over
        bands = band_facts(facts.band.rule.of_members, len(facts.labels))
        return tables, replace(facts, estimator="rashomon", **bands)

    curves, lines, drawn = [], list[float](), old["estimates"]["estimate"].to_numpy()
    for rows, weights in baselines:
        curve = _against(corrected_curve(old["corrected"], rows, profile.facts), weights, scale)
        curves.append((len(lines) + np.arange(len(rows)), curve))
        # A comparison with a reference is a contrast, and so is not pulled towards flat.
        lines.extend(
            against(drawn[rows], weights, scale) if facts.center else unlinked(curve.curve, scale)
        )
    if facts.estimator == "corrected":
        tables["estimates"]["estimate"] = lines
    return tables | confidence_tables(tables["estimates"], curves, facts), facts


def against(curves: Array, weights: Array, scale: str) -> Array:
    """Each curve against its own weighted mean. NaN where that scale does not exist."""
    baselines = np.average(curves, axis=-1, weights=weights, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        gaps = linked(curves, scale) - linked(baselines, scale)
    return unlinked(np.where(np.isfinite(gaps), gaps, np.nan), scale)


def _against(curve: Estimate, weights: Array, scale: str) -> Estimate:
    shares, points = weights / weights.sum(), np.eye(len(weights))
    less_baseline = np.column_stack([points, -np.ones(len(weights))])
    less_baseline[shares == 1] = 0  # the reference itself has no error at all
    return curve.mapped(np.vstack([points, shares])).on_scale(scale).mapped(less_baseline)
