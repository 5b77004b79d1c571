"""Conditional importance against hidimstat's `CFICV` with LightGBM: errors and time.

pip install hidimstat; python benchmarks/importance.py STUDY

STUDY is the folder of `rashomon-dalex study inference`, whose data sets hidimstat gets too. Its
p-values are kept there, so that a stopped benchmark goes on. `--time` times both sides instead.
"""

import argparse
import warnings
from pathlib import Path

import lightgbm
import pandas as pd
from common import timed
from hidimstat import CFICV
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold

import rashomon_dalex as rd
from rashomon_dalex.studies.inference import ALPHA, BY_NAME
from rashomon_dalex.studies.scenarios import Scenario


def fitted(
    scenario: Scenario, seed: int, n: int | None = None
) -> tuple[CFICV, pd.DataFrame, pd.Series]:
    """With its defaults, and its models trained. It takes neither weights nor units."""
    data = scenario.sample(seed, n).drop(columns=list(scenario.roles.values()))
    y = data.pop("y")
    x = data.apply(lambda c: c.astype("category").cat.codes if c.dtype == object else c)
    is_number = scenario.task == "regression"
    learner = lightgbm.LGBMRegressor if is_number else lightgbm.LGBMClassifier
    # Without a shuffle, the rows of a unit stay in one fold.
    folds = KFold(5)
    models = [
        learner(verbose=-1, n_jobs=1, random_state=seed).fit(x.to_numpy(float)[rows], y[rows])
        for rows, _ in folds.split(x)
    ]
    scoring = {} if is_number else {"method": "predict_proba", "loss": log_loss}
    return CFICV(models, folds, random_state=seed, **scoring), x, y


def p_values(test: CFICV, x: pd.DataFrame, y: pd.Series) -> pd.Series:
    test.fit_importance(x.to_numpy(float), y.to_numpy())
    return pd.Series(test.pvalues_, x.columns)


def errors(study: Path, only: list[str] | None) -> pd.DataFrame:
    (kept := study / "hidimstat").mkdir(exist_ok=True)
    lines = []
    for file in sorted((study / "runs").glob("*.parquet")):
        ours = pd.read_parquet(file).query("measure in ['cause_missed', 'null_flagged']")
        name, seed = ours[["scenario", "seed"]].iloc[0]
        if only and name not in only:
            continue
        if not (path := kept / f"{file.stem}.csv").exists():
            p_values(*fitted(BY_NAME[name].scenario, int(seed))).rename("p").to_csv(path)
        is_flagged = ours["of"].map(pd.read_csv(path, index_col=0)["p"] < ALPHA)
        lines.append(ours.assign(hidimstat=is_flagged == (ours["measure"] == "null_flagged")))
    table = pd.concat(lines).rename(columns={"value": "ours"})
    table = pd.concat([table, table.assign(scenario="all")])
    return table.groupby(["measure", "scenario"])[["ours", "hidimstat"]].mean()


def times(n: int | None) -> pd.DataFrame:
    """Both sides have their models already."""
    lines = {}
    for name, case in BY_NAME.items():
        scenario, options = case.scenario, {"random_state": 1, "verbose": False}
        rset = rd.automl(scenario.sample(1, n), "y", "fast", **scenario.roles, **options)
        theirs = fitted(scenario, 1, n)
        lines[name] = {
            "members": len(rset),
            "ours": timed(lambda rset=rset: rset.model_parts("conditional", verbose=False))[0],
            "hidimstat": timed(lambda theirs=theirs: p_values(*theirs))[0],
        }
    return pd.DataFrame(lines).T.eval("times_faster = hidimstat / ours")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, nargs="?")
    parser.add_argument("--scenarios", nargs="+")
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--n", type=int)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    print((times(given.n) if given.time else errors(given.study, given.scenarios)).round(3))
