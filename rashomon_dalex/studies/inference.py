"""How often the intervals and tests of importance, interactions, fit and ε are right."""

from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from rashomon_dalex.api import automl
from rashomon_dalex.errors import check_choice, check_count
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.inference_scenarios import CASES, Case
from rashomon_dalex.studies.journal import Journal

BY_NAME = {case.scenario.name: case for case in CASES}
ALPHA = 0.05
NEW_ROWS, NEW_SEED = 20_000, 1_000_000
Measure = tuple[str, str, Any]
"""Its name, what it was taken of, and its value."""


def inference_study(
    out: str | PathLike[str],
    *,
    scenarios: Sequence[str] | None = None,
    repeats: int = 50,
    n: int | None = None,
    backend: str = "fast",
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """Judge importance, interactions, fit and `epsilon="auto"` on simulated data.

    docs/coverage.md defines the measures.

    Args:
        out: The folder for the runs and tables. A stopped study goes on from there.
        scenarios: Their names; by default all six.
        repeats: The number of data sets of each.
        n: The rows of a data set, in place of the scenario's own number.
        backend: That of `automl`.
        verbose: Show a progress bar.
        automl_options: Further options of `automl`.

    Returns:
        The tables "by_scenario" and "overall", which are also written as CSV files.
    """
    for name in scenarios or ():
        check_choice("scenario", name, list(BY_NAME))
    options = {"backend": backend, **automl_options}
    journal = Journal(out, {"study": "inference", "n": n, **options})
    runs = journal.run_all(
        {
            f"{name}_{seed}": partial(_run, BY_NAME[name], seed, n, options)
            for seed in range(1, check_count("repeats", repeats) + 1)
            for name in scenarios or BY_NAME
        },
        verbose,
    )
    by_run = runs.groupby(["measure", "scenario", "seed"], sort=False)["value"].mean()
    by_scenario = by_run.reset_index().pivot_table("value", "measure", "scenario", sort=False)
    overall = by_run.groupby("measure", sort=False).agg(["mean", "sem", "size"])
    return journal.publish({"by_scenario": by_scenario, "overall": overall})


def _run(case: Case, seed: int, n: int | None, options: dict[str, Any]) -> pd.DataFrame:
    scenario = case.scenario
    settings: dict[str, Any] = {"task": scenario.task, **scenario.roles, **options}
    rset = automl(scenario.sample(seed, n), "y", random_state=seed, verbose=False, **settings)
    new = scenario.sample(NEW_SEED + seed, NEW_ROWS)
    measures = [*_importance(rset, case, new), *_pairs(rset, case), *_fit(rset, case, new)]
    table = pd.DataFrame(measures, columns=["measure", "of", "value"]).astype({"value": float})
    return table.assign(scenario=scenario.name, seed=seed)


def _holds(name: str, found: pd.DataFrame, true: pd.DataFrame, key: str) -> Iterator[Measure]:
    for row in found.merge(true[[key, "estimate"]], on=key, suffixes=("", "_true")).itertuples():
        yield name, getattr(row, key), row.conf_low <= row.estimate_true <= row.conf_high


def _importance(rset: RashomonSet, case: Case, new: pd.DataFrame) -> Iterator[Measure]:
    """The true values are those of the members themselves on new rows."""
    kinds: Any = {"difference": 1, "conditional": 2}
    for kind, rounds in kinds.items():
        found = rset.model_parts(kind, verbose=False).to_frame().dropna(subset="p_value")
        true = rset.model_parts(kind, data=new, N=None, B=rounds, verbose=False).to_frame()
        yield from _holds(f"{kind}_holds", found, true, "variable")
    for row in found.itertuples():
        if row.variable in case.causes:
            yield "cause_missed", row.variable, row.p_value >= ALPHA
        else:
            yield "null_flagged", row.variable, row.p_value < ALPHA


def _pairs(rset: RashomonSet, case: Case) -> Iterator[Measure]:
    found = rset.model_interactions(verbose=False).to_frame()
    names = ["".join(sorted(pair)) for pair in found[["variable", "other"]].to_numpy()]
    if case.pair:
        yield "pair_first", case.pair, names[0] == case.pair
        yield "pair_found", case.pair, found["p_value"][names.index(case.pair)] < ALPHA
    else:
        for name, p_value in zip(names, found["p_value"], strict=True):
            yield "additive_pair_flagged", name, p_value < ALPHA


def _fit(rset: RashomonSet, case: Case, new: pd.DataFrame) -> Iterator[Measure]:
    scores = rset.model_performance().to_frame()
    yield from _holds("score_holds", scores, rset.model_performance(data=new).to_frame(), "metric")
    lines = [rset.model_diagnostics(data=d).to_frame("calibration") for d in ("held_out", new)]
    yield from _holds("calibration_holds", lines[0], lines[1], "term")
    chosen = rset.with_epsilon("auto")
    yield (
        "auto_keeps_best",
        "",
        chosen.leaderboard.set_index("label")["in_set"][_best(rset, case, new)],
    )
    yield "auto_ratio", "", chosen.ratio
    yield "default_ratio", "", rset.ratio


def _best(rset: RashomonSet, case: Case, new: pd.DataFrame) -> str:
    """By the expected score on new rows, which the true function gives without their noise."""
    true = np.asarray(case.scenario.mean(new), float)
    weights = new.get(case.scenario.roles.get("weights"), np.ones(len(new)))

    def loss(predicted: pd.Series) -> float:
        if case.scenario.task == "regression":
            return np.average((predicted.to_numpy() - true) ** 2, weights=weights)
        classes, chances = np.repeat([1, 0], len(new)), np.r_[true * weights, (1 - true) * weights]
        return -roc_auc_score(classes, np.tile(predicted, 2), sample_weight=chances)

    predictions = rset.with_epsilon(np.inf).predict(new).to_frame("models")
    return predictions.groupby("model")["estimate"].apply(loss).idxmin()
