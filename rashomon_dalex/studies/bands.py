"""How often the bands and contrasts hold the truth, and how often a true null is rejected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.api import automl
from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import check_choice, check_count
from rashomon_dalex.presentation.figures.studies import coverage_figure
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.development_scenarios import DEVELOPMENT
from rashomon_dalex.studies.journal import Journal
from rashomon_dalex.studies.judging_scenarios import JUDGING
from rashomon_dalex.studies.scenarios import Population, Scenario

SCENARIOS = {scenario.name: scenario for scenario in (*JUDGING, *DEVELOPMENT)}
MEASURES = ["holds", "holds_whole", "rejects_null", "jumps", "width", "distance", "has_interval"]
GRID_POINTS, TRIM, FEWEST_ALE_POINTS, ALE_STRIDE = 101, 0.01, 10, 4
ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Truth:
    """Each variable's true values, on grids that all data sets of a scenario share."""

    curves: dict[str, pd.Series]
    local_effects: dict[str, pd.Series]
    pairs: dict[str, tuple[Any, Any]]
    """The values to contrast: the first two levels, or those of the grid at the quartiles."""


@cache
def truth_of(name: str) -> Truth:
    population, truth = Population(SCENARIOS[name]), Truth({}, {}, {})
    for variable in population.variables:
        values = population.rows[variable].dropna()
        if values.dtype == "category" or values.nunique() < FEWEST_ALE_POINTS:
            grid = np.array(sorted(values.unique()))
            truth.pairs[variable] = tuple(grid[:2].tolist())
        else:
            grid = np.linspace(values.quantile(TRIM), values.quantile(1 - TRIM), GRID_POINTS)
            grid = np.unique(grid.round()) if (values % 1 == 0).all() else grid
            places = np.searchsorted(grid, values.quantile([0.25, 0.75]))
            truth.pairs[variable] = tuple(grid[places].tolist())
            # Edges with rows between them, even where the values are few.
            edges = np.unique(
                values.quantile(np.linspace(TRIM, 1 - TRIM, GRID_POINTS)[::ALE_STRIDE], "lower")
            )
            truth.local_effects[variable] = pd.Series(
                population.local_effects(variable, edges), edges
            )
        truth.curves[variable] = pd.Series(population.partial_dependence(variable, grid), grid)
    return truth


def band_study(
    out: str | PathLike[str],
    *,
    scenarios: Sequence[str] | None = None,
    repeats: int = 50,
    n: int | None = None,
    backend: str = "fast",
    without_folds: bool = False,
    verbose: bool = True,
    **automl_options: Any,
) -> dict[str, Table]:
    """Judge bands and contrasts on scenarios that played no part in their design.

    `without_folds` passes the trained models on as fitted ones, so that the test rows alone serve.
    docs/coverage.md defines the measures.
    """
    for name in scenarios or ():
        check_choice("scenario", name, list(SCENARIOS))
    options = {"backend": backend, **automl_options}
    journal = Journal(out, {"study": "bands", "n": n, "without_folds": without_folds, **options})
    runs = journal.run_all(
        {
            f"{name}_{seed}": partial(_run, SCENARIOS[name], seed, n, without_folds, options)
            for seed in range(1, check_count("repeats", repeats) + 1)
            for name in scenarios or [scenario.name for scenario in JUDGING]
        },
        verbose,
    )
    by_scenario, overall = (means(runs, keys) for keys in (["scenario", "method"], ["method"]))
    coverage_figure(
        by_scenario.query("method not in ['ALE', 'contrast']"), journal.folder / "coverage.pdf"
    )
    return journal.publish({"by_scenario": by_scenario, "overall": overall})


def _run(
    scenario: Scenario, seed: int, n: int | None, without_folds: bool, options: dict[str, Any]
) -> pd.DataFrame:
    settings: dict[str, Any] = {"task": scenario.task, **scenario.roles}
    rset = automl(
        scenario.sample(seed, n), "y", random_state=seed, verbose=False, **settings, **options
    )
    if without_folds:
        rset = RashomonSet(
            rset.explainers, rset.rows("train"), "y", test=rset.rows("test"), task=scenario.task
        )
    lines = pd.DataFrame(list(_judged(rset, truth_of(scenario.name))))
    return lines.assign(scenario=scenario.name, seed=seed)


def _judged(rset: RashomonSet, truth: Truth) -> Iterator[dict[str, Any]]:
    for method, curves, options in (
        ("total", truth.curves, {}),
        ("corrected", truth.curves, {"estimator": "corrected"}),
        ("ALE", truth.local_effects, {"type": "accumulated"}),
    ):
        grids = {name: list(curve.index) for name, curve in curves.items()}
        profile = rset.model_profile(variable_splits=grids, verbose=False, **options)
        table, whole = profile.to_frame(), profile.with_band(simultaneous=True).to_frame()
        p_flat = profile.summary_frame()["p_flat"]
        for name, own in table.groupby("variable", sort=False):
            true = curves[name].loc[own["x" if own["level"].isna().all() else "level"]].to_numpy()
            band, wider = (
                part.loc[own.index, ["conf_low", "conf_high"]].T.to_numpy()
                for part in (table, whole)
            )
            line = judge(true, own["estimate"].to_numpy(), band, wider, p_value=p_flat[name])
            line["has_interval"] *= len(own) / len(curves[name])
            if method != "corrected":  # the others draw the models' own curves
                line.pop("jumps", None)
            yield {"method": method, "variable": name, **line}
            if method == "total":
                ends = (own[end].fillna(own["estimate"]) for end in ("members_low", "members_high"))
                band = np.array(list(ends))  # a set of one has a band of no width
                line = judge(true, own["estimate"].to_numpy(), band, band)
                yield {"method": "bootstrap", "variable": name, **line, "jumps": np.nan}
    for row in rset.model_contrast(values=truth.pairs, verbose=False).to_frame().itertuples():
        true = np.diff(truth.curves[row.variable][list(truth.pairs[row.variable])])
        limits = np.array([[row.conf_low], [row.conf_high]])
        line = judge(true, np.array([row.estimate]), limits, p_value=row.p_value)
        yield {"method": "contrast", "variable": row.variable, **line}


def judge(
    true: Array, estimate: Array, band: Array, whole: Array | None = None, p_value: float = np.nan
) -> dict[str, float]:
    """The measures of one curve or contrast. `whole` is the simultaneous band."""
    if not (known := ~np.isnan(band[0])).any():
        return {"has_interval": 0.0}
    true, errors, (low, high) = true[known], (estimate - true)[known], band[:, known]
    line = {
        "holds": np.mean((low <= true) & (true <= high)),
        "width": np.mean(high - low),
        "distance": np.abs(errors).mean(),
        "has_interval": known.mean(),
    }
    if whole is not None:
        line["holds_whole"] = float(((whole[0, known] <= true) & (true <= whole[1, known])).all())
    if np.abs(true - (true[0] if len(true) > 1 else 0)).max() < 1e-9 and not np.isnan(p_value):
        line["rejects_null"] = float(p_value < ALPHA)
    if len(true) >= FEWEST_ALE_POINTS and _sharpest_turn(true) <= np.ptp(true) / 20 + 1e-9:
        line["jumps"] = float(_sharpest_turn(errors) > np.median(high - low) / 4)
    return line


def _sharpest_turn(curve: Array) -> float:
    """The largest change from one step of the grid to the next, which at a jump is its height."""
    return float(np.abs(np.diff(curve, 2)).max())


def means(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Over the data sets, with standard errors.

    A curve's width is relative to the total band's, and its distance to the Rashomon profile's.
    """
    runs = runs.reindex(columns=["scenario", "seed", "method", *MEASURES])
    by_run = runs.groupby(["scenario", "method", "seed"], sort=False).mean()
    of_total = by_run.xs("total", level="method").groupby("scenario").mean()
    is_curve = ~by_run.index.isin(["ALE", "contrast"], "method")
    for name in ("width", "distance"):
        by_run[name] = by_run[name].div(of_total[name], level="scenario").where(is_curve)
    groups = by_run.groupby(keys, sort=False)
    table = groups.mean().join(groups.sem(), rsuffix="_se")
    return table[[name + end for name in MEASURES for end in ("", "_se")]].assign(
        runs=groups.size()
    )
