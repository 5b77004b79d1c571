"""Our intervals beside DoubleML's and mgcv's, on the data sets of a finished band study.

pip install doubleml; R needs mgcv.
python benchmarks/intervals.py STUDY [--repeats R]       the folder of `rashomon-dalex study bands`
python benchmarks/intervals.py --time                    ten contrasts, training included
"""

import argparse
from functools import partial
from pathlib import Path

import r_bridge  # noqa: F401  (before pandas)

# isort: split
import doubleml
import numpy as np
import pandas as pd
from common import timed
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.special import expit

import rashomon_dalex as rd
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.estimate import Estimate
from rashomon_dalex.studies.bands import SCENARIOS, judge, truth_of
from rashomon_dalex.studies.journal import Journal

BOOSTER = {"n_estimators": 100, "learning_rate": 0.05, "num_leaves": 8, "verbose": -1}
"""Gentler than LightGBM's defaults, whose overfitted propensities would be an easy rival."""
GAM = """
function(data, formula, is_binary, grids) {
  family <- if (is_binary) binomial() else gaussian()
  fit <- mgcv::bam(as.formula(formula), family, data, weights = weight)
  terms <- function(rows) predict(fit, rows, type = "lpmatrix", exclude = "s(unit)")
  list(coef(fit), fit$Vp, terms(data), terms(grids))
}
"""


def irm(data, treatment, roles=None):
    """DoubleML's interactive regression model: the second level against the first."""
    roles = roles or {}
    x = pd.get_dummies(data.drop(columns=["y", treatment, *roles.values()]), dtype=float)
    table = x.assign(y=data["y"], d=(data[treatment] == sorted(data[treatment].unique())[1]) * 1)
    options = {"x_cols": list(x), "force_all_x_finite": "allow-nan"}
    if "split_by" in roles:
        table, options["cluster_cols"] = table.assign(unit=data[roles["split_by"]]), "unit"
    weights = data[roles["weights"]].to_numpy() if "weights" in roles else None
    outcome = LGBMClassifier if data["y"].nunique() == 2 else LGBMRegressor
    return doubleml.DoubleMLIRM(
        doubleml.DoubleMLData(table, "y", "d", **options),
        outcome(**BOOSTER),
        LGBMClassifier(**BOOSTER),
        weights=None if weights is None else weights / weights.mean(),
    ).fit()


def two_level_variable(name):
    return next(variable for variable, curve in truth_of(name).curves.items() if len(curve) == 2)


def double_ml(name, seed):
    scenario, variable = SCENARIOS[name], two_level_variable(name)
    np.random.seed(seed)  # DoubleML draws its folds from the global generator
    fit = irm(scenario.sample(seed), variable, scenario.roles)
    true = np.diff(truth_of(name).curves[variable])
    line = judge(true, fit.coef, fit.confint().to_numpy().T, p_value=fit.pval[0])
    return pd.DataFrame([line]).assign(
        method="DoubleML", variable=variable, scenario=name, seed=seed
    )


def gam(name, seed):
    """An additive model with its Bayesian intervals, averaged over the rows as a profile is."""
    from rpy2 import robjects
    from rpy2.robjects import pandas2ri

    scenario, curves = SCENARIOS[name], truth_of(name).curves
    data = scenario.sample(seed).rename(columns={scenario.roles.get("split_by"): "unit"})
    data["weight"] = data.get("weight", 1.0) / np.mean(data.get("weight", 1.0))
    terms = []
    for column in data.columns.drop(["y", "weight", "unit"], errors="ignore"):
        values = data[column]
        if values.dtype.kind not in "if":
            data[column] = values.astype(object).fillna("missing").astype("category")
        elif values.isna().any():
            data[column], data[f"no_{column}"] = values.fillna(values.mean()), values.isna() * 1.0
            terms.append(f"no_{column}")
        is_smooth = column in curves and data[column].nunique() > 10
        terms.append(f"s({column}, bs = 'cr')" if is_smooth else column)
    if "unit" in data:
        data["unit"] = data["unit"].astype(str).astype("category")
        terms.append("s(unit, bs = 're')")
    first = data.iloc[[0]]
    grids = pd.concat(
        [first.loc[[0] * len(curve)].assign(**{v: curve.index}) for v, curve in curves.items()],
        ignore_index=True,
    ).astype(dict(data.select_dtypes("category").dtypes))
    with (robjects.default_converter + pandas2ri.converter).context() as converter:
        arguments = converter.py2rpy(data), converter.py2rpy(grids)
    found = robjects.r(GAM)(
        arguments[0], "y ~ " + " + ".join(terms), scenario.noise is None, arguments[1]
    )
    coefficients, covariance, at_rows, at_grids = map(np.array, found)
    root, shares = np.linalg.cholesky(covariance), data["weight"].to_numpy() / len(data)
    lines, edges = [], np.cumsum([len(curve) for curve in curves.values()])[:-1]
    for (variable, true), at_grid in zip(curves.items(), np.split(at_grids, edges), strict=True):
        is_own = np.ptp(at_grid, axis=0) > 1e-12
        others, own = at_rows * ~is_own, at_grid * is_own
        values = (others @ coefficients)[:, None] + own @ coefficients
        slopes = np.ones(values.shape)
        if scenario.noise is None:
            values = expit(values)
            slopes = values * (1 - values)
        gradient = (slopes.T * shares) @ others + (shares @ slopes)[:, None] * own
        curve = shares @ values
        errors = np.vstack([(gradient @ root).T, shares[:, None] * (values - curve)])
        estimate = Estimate.of(curve, errors)
        band, whole = (np.array(estimate.limits(Band(simultaneous=s))) for s in (False, True))
        lines.append({"variable": variable, **judge(true.to_numpy(), curve, band, whole)})
    return pd.DataFrame(lines).assign(method="GAM", scenario=name, seed=seed)


def beside(ours, theirs):
    """On the same data sets and variables: coverage, and our error and width over theirs."""
    pairs = ours.merge(theirs, on=["scenario", "seed", "variable"], suffixes=("", "_theirs"))
    names = [
        n + end for n in ("holds", "holds_whole", "distance", "width") for end in ("", "_theirs")
    ]
    runs = pairs.reindex(columns=["scenario", "seed", *names]).groupby(["scenario", "seed"]).mean()
    for name in ("distance", "width"):
        of_theirs = runs.pop(f"{name}_theirs")
        scale = of_theirs.groupby("scenario").transform("mean")
        runs[name] = 1 + (runs[name] - of_theirs) / scale
    table = runs.dropna(axis=1, how="all").groupby("scenario").mean()
    table.loc["all"], table.loc["its standard error"] = runs.mean(), runs.sem()
    return table.round(3).to_string()


def compare(study, repeats):
    ours = pd.concat(map(pd.read_parquet, (study / "runs").glob("*.parquet")))
    done = list(ours.groupby(["seed", "scenario"]).groups)
    journal = Journal(study / "rivals", BOOSTER)
    for rival, method in ((double_ml, "contrast"), (gam, "corrected")):
        runs = {f"{rival.__name__}_{n}_{s}": partial(rival, n, s) for s, n in done if s <= repeats}
        print(f"{method} against {rival.__name__}")
        print(beside(ours[ours["method"] == method], journal.run_all(runs, verbose=False)))


def time_ten_contrasts():
    for n in (2_000, 20_000):
        rng = np.random.default_rng(0)
        x = pd.DataFrame(rng.normal(size=(n, 5))).add_prefix("x")
        flags = pd.DataFrame(rng.random((n, 10)) < expit(np.tile(x, 2)), dtype=int).add_prefix(
            "flag"
        )
        y = np.sin(x).sum(axis=1) + flags @ np.linspace(0, 1, 10) + rng.normal(size=n)
        data = x.join(flags).assign(y=y)

        def ours(data=data, names=tuple(flags), **pool):
            rset = rd.automl(data, "y", "fast", random_state=1, verbose=False, **pool)
            return rset.model_contrast(list(names), verbose=False)

        ours(data[:300], max_models=6)  # neither side is timed for loading its code
        irm(data[:300], "flag0")
        theirs = timed(lambda data=data, flags=flags: [irm(data, name) for name in flags])[0]
        for size in (20, 2):
            seconds = timed(partial(ours, max_models=size))[0]
            print(f"{n} rows, {size} models: {seconds:.1f} s, {theirs / seconds:.1f} times sooner")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, nargs="?")
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    time_ten_contrasts() if options.time else compare(options.study, options.repeats)
