"""`model_performance`: every model's metrics, and the set's size by ε."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.explanations.context import crossed, describe, with_intervals
from rashomon_dalex.explanations.cross_fitting import Judged
from rashomon_dalex.inference.influence import Influence
from rashomon_dalex.results.base import RANGE, combine, with_confidence
from rashomon_dalex.results.facts import PerformanceFacts
from rashomon_dalex.results.performance import PerformanceData
from rashomon_dalex.selection.cluster_scores import cluster_can_score, cluster_scores
from rashomon_dalex.selection.held_out import HeldOut
from rashomon_dalex.selection.metrics import METRICS, POISSON, TASK_METRICS, Metric
from rashomon_dalex.selection.pool import Pool, Selection, scorer_of

NOTES = {
    "test": "These rows chose the set, so these are selection scores, and optimistic.",
    "train": "Scores on training rows flatter the most overfitted models.",
}


def performance(selection: Selection, data: Any, level: float) -> PerformanceData:
    pool, target, size = selection.pool, selection.dataset.target, len(selection.members)
    metrics, models = _metrics(pool), pool.open(pool.entries)
    # One pass over each model costs less than reading those outside the set.
    judged = Judged.of(selection, scorer_of(models, pool.dataset, in_process=False), data, None, 0)
    used_rows, why_no_confidence, limits = judged.used_rows, judged.why_no_confidence, None
    if len(used_rows.parts) == 1 and cluster_can_score(
        models, used_rows.parts[0], list(metrics.values())
    ):
        used_rows = used_rows.on_cluster_if_asked(None)
    if used_rows.uses_cluster:
        scores = cluster_scores(models, used_rows.parts[0], target, list(metrics.values()))
        why_no_confidence = "the rows stay on the cluster"
    else:
        rows, predictions = judged.held_out.rows, judged.held_out.predict()
        scores = np.column_stack([m.scores(target, rows, predictions) for m in metrics.values()])
        if not why_no_confidence:
            limits = np.dstack(
                [_limits(m, judged.held_out, predictions, size, level) for m in metrics.values()]
            )

    keys = pd.DataFrame({"metric": list(metrics)})
    tables = combine(keys, scores[:size], [entry.label for entry in selection.members], RANGE)
    board = selection.leaderboard().rename(columns={"label": "model"})
    cells = crossed(board[["model", "family", "in_set"]], keys).assign(estimate=scores.ravel())
    tables["models"] = cells[["metric", "model", "family", "in_set", "estimate"]]
    if limits is not None:
        of_models = {"conf_low": limits[0, :-1].ravel(), "conf_high": limits[1, :-1].ravel()}
        tables["models"] = tables["models"].assign(**of_models)
        of_mean = {"conf_low": limits[0, -1], "conf_high": limits[1, -1]}
        tables["estimates"] = with_confidence(tables["estimates"], of_mean)
    gaps = selection.entry_epsilons()
    sizes = np.searchsorted(gaps, gaps, side="right")
    tables["epsilon"] = board[["model"]].assign(
        epsilon=pd.Series(gaps),  # missing for excluded models, which no ε admits
        size=np.pad(sizes, (0, len(board) - len(gaps)), mode="edge"),
        ratio=lambda table: table["size"] / len(board),
    )
    note = NOTES.get("train" if used_rows.source == "all" else used_rows.source)
    titles = {name: metric.title for name, metric in metrics.items()}
    notes = [note] if note else []
    facts = describe(PerformanceFacts, selection, [used_rows], [], notes=notes, metrics=titles)
    return PerformanceData(tables, with_intervals(facts, level, why_no_confidence))


def _metrics(pool: Pool) -> dict[str, Metric]:
    """The set's own first. The Poisson deviance needs a target that is never negative."""
    metrics = {name: METRICS[name] for name in TASK_METRICS[pool.dataset.target.task]}
    if pool.dataset.rows.y is not None and pool.dataset.rows.y.min() < 0:
        del metrics[POISSON]
    if pool.metric.function is None:
        return metrics
    return {pool.metric.name: pool.metric} | {
        n: m for n, m in metrics.items() if n != pool.metric.name
    }


def _limits(
    metric: Metric, held_out: HeldOut, predictions: Array, size: int, level: float
) -> Array:
    """Low and high x each model, and then the mean score of the first `size`, the members."""
    if metric.is_custom:
        return np.full((2, len(predictions) + 1), np.nan)
    units = held_out.units
    values = metric.row_scores(held_out.scorers[0].target, held_out.rows, predictions)
    values = np.vstack([values, values[:size].mean(axis=0)])
    found = Influence.of(values @ units.shares, units.terms(values), units)
    if metric.is_share:
        return np.array(found.share_limits(level, units.degrees + 1))
    return np.clip(found.limits(level), *((None, 1) if metric.higher_is_better else (0, None)))
