"""`model_performance`: every model's metrics, and the set's size by ε."""

from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.explanations.context import RANGE, crossed, describe
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.results.base import combine
from rashomon_dalex.results.facts import PerformanceFacts
from rashomon_dalex.results.performance import PerformanceData
from rashomon_dalex.selection.cluster_scores import cluster_can_score, cluster_scores
from rashomon_dalex.selection.metrics import METRICS, TASK_METRICS
from rashomon_dalex.selection.pool import Selection, scorer_of

NOTES = {
    "test": "These rows chose the set, so these are selection scores, and optimistic.",
    "train": "Scores on training rows flatter the most overfitted models.",
}


def performance(selection: Selection, data: Any) -> PerformanceData:
    pool, target = selection.pool, selection.dataset.target
    used_rows = UsedRows.of(selection, data, None, 0, labelled=True)
    metrics = {name: METRICS[name] for name in TASK_METRICS[target.task]}
    if pool.metric.function is not None:
        metrics = {pool.metric.name: pool.metric} | {
            n: m for n, m in metrics.items() if n != pool.metric.name
        }
    models = pool.open(pool.entries)
    if len(used_rows.parts) == 1 and cluster_can_score(
        models, used_rows.parts[0], list(metrics.values())
    ):
        used_rows = used_rows.on_cluster_if_asked(None)
    if used_rows.uses_cluster:
        scores = cluster_scores(models, used_rows.parts[0], target, list(metrics.values()))
    else:
        # One pass over each model costs less than reading those outside the set.
        predictions = scorer_of(models, pool.dataset, in_process=False).predict(used_rows.rows)
        scores = np.column_stack(
            [metric.scores(target, used_rows.rows, predictions) for metric in metrics.values()]
        )

    keys, size = pd.DataFrame({"metric": list(metrics)}), len(selection.members)
    tables = combine(keys, scores[:size], [entry.label for entry in selection.members], RANGE)
    board = selection.leaderboard().rename(columns={"label": "model"})
    cells = crossed(board[["model", "family", "in_set"]], keys).assign(estimate=scores.ravel())
    tables["models"] = cells[["metric", "model", "family", "in_set", "estimate"]]
    gaps = selection.entry_epsilons()
    sizes = np.searchsorted(gaps, gaps, side="right")
    tables["epsilon"] = board[["model"]].assign(
        epsilon=pd.Series(gaps),  # missing for excluded models, which no ε admits
        size=np.pad(sizes, (0, len(board) - len(gaps)), mode="edge"),
        ratio=lambda table: table["size"] / len(board),
    )
    note = NOTES.get("train" if used_rows.source == "all" else used_rows.source)
    titles = {name: metric.title for name, metric in metrics.items()}
    return PerformanceData(
        tables,
        describe(
            PerformanceFacts,
            selection,
            [used_rows],
            [],
            notes=[note] if note else [],
            metrics=titles,
        ),
    )
