"""The simulations of Cavus, van Rijn and Biecek: their Tables 3 and 4, figures and tests."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import stats

from rashomon_dalex.api import automl, load
from rashomon_dalex.errors import check_choice
from rashomon_dalex.presentation.figures.studies import noise_figure
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.configurations import (
    BUDGET,
    TEST_COLUMNS,
    configuration,
    kruskal_wallis,
)
from rashomon_dalex.studies.journal import Journal
from rashomon_dalex.studies.scenarios import paper_scenario

CONTINUOUS = ["X1", "X3", "X4", "X5", "X7", "X9"]
TASKS = {"regression": 3, "classification": 4}
"""The numbers of each task's table and figure in the paper."""
RUN = ["task", "configuration", "setup", "variance"]


def simulation_study(
    out: str | PathLike[str],
    *,
    configurations: Sequence[str] = ("A",),
    tasks: Sequence[str] = tuple(TASKS),
    setups: Sequence[int] = (1, 2, 3),
    variances: Sequence[float] = (1, 4, 9),
    n: int | None = None,
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """Distances to the true curves of the continuous variables, over their full ranges."""
    for name, given, valid in (("task", tasks, list(TASKS)), ("set-up", setups, [1, 2, 3])):
        for value in given:
            check_choice(name, value, valid)
    budgets = {name: configuration(name) | automl_options for name in configurations}
    journal = Journal(out, {"study": "simulations", "n": n, **automl_options})
    runs = journal.run_all(
        {
            _name(*run): partial(_run, run, budgets[run[1]], n, journal.folder)
            for run in product(tasks, configurations, setups, variances)
        },
        verbose,
    )
    groups = runs.groupby(RUN, sort=False)
    distances = groups[["best", "rashomon"]].agg(["mean", "std"])
    distances.columns = ["best", "best_sd", "rashomon", "rashomon_sd"]
    table = groups[["BMP", "MSS", "RSS", "RR"]].first().join(distances)
    for task in tasks:
        names = {
            f"Noise variance {v:g}": _name(task, configurations[0], setups[-1], v)
            for v in variances
        }
        profiles = {
            title: load(journal.folder / "profiles" / name) for title, name in names.items()
        }
        truths = [paper_scenario(setups[-1], v, task).truth() for v in variances]
        noise_figure(profiles, truths, journal.folder / f"figure_{TASKS[task]}.pdf")
    tables = {f"table_{TASKS[task]}": table.loc[task] for task in tasks}
    return journal.publish(tables | {"tests": _tests(table.reset_index())})


def _name(task: str, name: str, setup: int, variance: float) -> str:
    return f"{task}_{name}_setup{setup}_var{variance:g}"


def _run(
    run: tuple[Any, ...], options: dict[str, Any], n: int | None, folder: Path
) -> pd.DataFrame:
    task, _, setup, variance = run
    scenario = paper_scenario(setup, variance, task)
    rset = automl(scenario.sample(n=n), "y", task=task, random_state=1, verbose=False, **options)
    profile = rset.model_profile(variables=CONTINUOUS, trim=0, band="bootstrap", verbose=False)
    profile.save(folder / "profiles" / _name(*run), overwrite=True)
    sizes = profile.summary("paper").iloc[0][["BMP", "MSS", "RSS", "RR"]]
    distances = profile.distance_to(scenario.truth()).reset_index()
    return distances.assign(**dict(zip(RUN, run, strict=True)), **sizes)


def _tests(table: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's test within each configuration, and Kruskal and Wallis's across all runs."""
    table = table.assign(gain=table["best"] - table["rashomon"])
    lines = []
    for task, runs in table.groupby("task", sort=False):
        for name, own in runs.groupby("configuration"):
            if own["gain"].any():
                test = stats.wilcoxon(own["rashomon"], own["best"], method="exact")
                lines.append(
                    (task, "Wilcoxon", "distance", f"configuration {name}", len(own), *test)
                )
        pairs = [*product(["gain"], [*BUDGET, "variance"]), ("RR", "variance")]
        lines += [(task, *line) for line in kruskal_wallis(runs, pairs)]
    return pd.DataFrame(lines, columns=TEST_COLUMNS)
