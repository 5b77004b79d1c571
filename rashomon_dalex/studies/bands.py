"""How often each band holds the true curve."""

import time
from collections.abc import Sequence
from functools import partial
from os import PathLike
from typing import Any

import pandas as pd

from rashomon_dalex.api import automl
from rashomon_dalex.errors import check_choice, check_count
from rashomon_dalex.presentation.figures.studies import coverage_figure
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.band_scenarios import DEVELOPMENT, JUDGING
from rashomon_dalex.studies.journal import Journal
from rashomon_dalex.studies.scenarios import Scenario

METHODS: dict[str, dict[str, Any]] = {
    "bootstrap": {"band": "bootstrap"},
    "total": {"band": "total"},
    "corrected": {"estimator": "corrected"},
}
MEASURES = ["holds", "holds_whole", "width", "distance", "first_time", "time"]


def band_study(
    out: str | PathLike[str],
    *,
    scenarios: Sequence[str] | None = None,
    repeats: int = 5,
    n: int | None = None,
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """Judge the three bands on scenarios that played no part in their design.

    `holds` is the share of grid values where the pointwise band holds the truth, and
    `holds_whole` the share of curves that lie wholly in the simultaneous band (for the bootstrap,
    which has none, in the pointwise one). Width is relative to the total band's, and distance and
    times to the plain profile's; `first_time` includes reading the models.
    """
    known = {scenario.name: scenario for scenario in (*JUDGING, *DEVELOPMENT)}
    for name in scenarios or ():
        check_choice("scenario", name, list(known))
    journal = Journal(out, {"study": "bands", "n": n, **automl_options})
    runs = journal.run_all(
        {
            f"{name}_{seed}": partial(_run, known[name], seed, n, automl_options)
            for seed in range(1, check_count("repeats", repeats) + 1)
            for name in scenarios or [scenario.name for scenario in JUDGING]
        },
        verbose,
    )
    by_scenario, overall = (_means(runs, keys) for keys in (["scenario", "method"], ["method"]))
    coverage_figure(by_scenario, journal.folder / "coverage.pdf")
    return journal.publish({"by_scenario": by_scenario, "overall": overall})


def _run(scenario: Scenario, seed: int, n: int | None, options: dict[str, Any]) -> pd.DataFrame:
    data = scenario.sample(seed, n)
    rset = automl(data, "y", task=scenario.task, random_state=seed, verbose=False, **options)
    lines, truth = {}, None
    for method, asked in METHODS.items():
        start = time.perf_counter()
        profile = rset.model_profile(verbose=False, **asked)
        middle = time.perf_counter()
        whole = rset.model_profile(
            verbose=False, simultaneous=method != "bootstrap", **asked
        ).result
        end = time.perf_counter()
        table = profile.result
        if truth is None or len(truth) != len(table):
            truth = pd.Series(profile.truth_on_grid(scenario.truth()))
        inside = truth.between(whole["_lower_"], whole["_upper_"])
        lines[method] = {
            "holds": truth.between(table["_lower_"], table["_upper_"]).mean(),
            "holds_whole": inside.groupby(whole["_vname_"]).all().mean(),
            "width": (table["_upper_"] - table["_lower_"]).mean(),
            "distance": (table["_yhat_"] - truth).abs().mean(),
            "first_time": middle - start,
            "time": end - middle,
        }
    run = pd.DataFrame(lines).T.rename_axis("method")
    # The total band's first call read the fold models, which the corrected profile needs too.
    reading = (run["first_time"] - run["time"]).clip(lower=0).cumsum()
    run["first_time"] = run["time"] + reading
    return run.reset_index().assign(scenario=scenario.name, seed=seed, size=len(rset))


def _means(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    runs = runs.copy()
    references = {
        "width": "total",
        "distance": "bootstrap",
        "first_time": "bootstrap",
        "time": "bootstrap",
    }
    for measure, method in references.items():
        reference = runs[measure].where(runs["method"] == method)
        runs[measure] /= reference.groupby([runs["scenario"], runs["seed"]]).transform("max")
    groups = runs.groupby(keys, sort=False)
    table = groups[MEASURES].mean().join(groups[MEASURES].sem(), rsuffix="_se")
    return table[[name + end for name in MEASURES for end in ("", "_se")]].assign(
        runs=groups.size()
    )
