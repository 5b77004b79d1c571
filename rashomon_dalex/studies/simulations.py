"""The simulations of Cavus, van Rijn and Biecek: their Tables 3 and 4, figures and tests."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.interpolate import make_interp_spline

from rashomon_dalex.api import automl, load
from rashomon_dalex.errors import check_choice, check_count
from rashomon_dalex.presentation.figures.studies import noise_figure
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.configurations import (
    BUDGET,
    TEST_COLUMNS,
    configuration,
    kruskal_wallis,
)
from rashomon_dalex.studies.journal import Journal
from rashomon_dalex.studies.scenarios import Population, paper_scenario

CONTINUOUS = ["X1", "X3", "X4", "X5", "X7", "X9"]
TASKS = {"regression": 3, "classification": 4}
"""The numbers of each task's table and figure in the paper."""
TRUTH_NODES = 151
RUN = ["task", "configuration", "setup", "variance"]


def simulation_study(
    out: str | PathLike[str],
    *,
    configurations: Sequence[str] = ("A",),
    tasks: Sequence[str] = tuple(TASKS),
    setups: Sequence[int] = (1, 2, 3),
    variances: Sequence[float] = (1, 4, 9),
    repeats: int = 1,
    n: int | None = None,
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """Distances to the true curves of the continuous variables, over their full ranges.

    Each cell is a mean over `repeats` data sets, and the tests take every data set as one run.
    """
    for name, given, valid in (("task", tasks, list(TASKS)), ("set-up", setups, [1, 2, 3])):
        for value in given:
            check_choice(name, value, valid)
    budgets = {name: configuration(name, automl_options) for name in configurations}
    journal = Journal(out, {"study": "simulations", "n": n, **automl_options})
    runs = journal.run_all(
        {
            _name(*run, seed): partial(_run, run, seed, budgets[run[1]], n, journal.folder)
            for seed in range(1, check_count("repeats", repeats) + 1)
            for run in product(tasks, configurations, setups, variances)
        },
        verbose,
    )
    runs["seed"] = runs.reindex(columns=["seed"]).fillna(1)  # a folder's first runs may lack it
    groups = runs.groupby([*RUN, "seed"], sort=False)
    distances = groups[["best", "rashomon"]].agg(["mean", "std"])
    distances.columns = ["best", "best_sd", "rashomon", "rashomon_sd"]
    by_run = groups[["BMP", "MSS", "RSS", "RR"]].first().join(distances)
    by_run["gain"] = by_run["best"] - by_run["rashomon"]
    cells = by_run.groupby(RUN, sort=False)
    table = cells.mean().assign(gain_se=cells["gain"].sem())
    for task in tasks:
        names = {
            f"Noise variance {v:g}": _name(task, configurations[0], setups[-1], v)
            for v in variances
        }
        profiles = {
            title: load(journal.folder / "profiles" / name) for title, name in names.items()
        }
        truths = [_truth(setups[-1], v, task) for v in variances]
        noise_figure(profiles, truths, journal.folder / f"figure_{TASKS[task]}.pdf")
    tables = {f"table_{TASKS[task]}": table.loc[task] for task in tasks}
    return journal.publish(tables | {"tests": _tests(by_run.reset_index())})


def _name(task: str, name: str, setup: int, variance: float, seed: int = 1) -> str:
    return f"{task}_{name}_setup{setup}_var{variance:g}" + f"_{seed}" * (seed > 1)


@cache
def _truth(setup: int, variance: float, task: str) -> dict[str, Any]:
    """Interpolated, since each data set has its own grid and the exact curves are slow."""
    population, curves = Population(paper_scenario(setup, variance, task)), {}
    for name in CONTINUOUS:
        values = population.rows[name]
        nodes = np.linspace(values.min(), values.max(), TRUTH_NODES)
        curves[name] = make_interp_spline(nodes, population.partial_dependence(name, nodes), k=1)
    return curves


def _run(
    run: tuple[Any, ...], seed: int, options: dict[str, Any], n: int | None, folder: Path
) -> pd.DataFrame:
    task, _, setup, variance = run
    scenario = paper_scenario(setup, variance, task)
    rset = automl(
        scenario.sample(seed, n), "y", task=task, random_state=seed, verbose=False, **options
    )
    profile = rset.model_profile(variables=CONTINUOUS, trim=0, band="bootstrap", verbose=False)
    if seed == 1:
        profile.save(folder / "profiles" / _name(*run), overwrite=True)
    sizes = profile.summary("paper").iloc[0][["BMP", "MSS", "RSS", "RR"]]
    distances = profile.distance_to(_truth(setup, variance, task)).reset_index()
    return distances.assign(**dict(zip(RUN, run, strict=True)), seed=seed, **sizes)


def _tests(table: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's test within each configuration, and Kruskal and Wallis's across all runs."""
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
