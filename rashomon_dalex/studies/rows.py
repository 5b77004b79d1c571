"""The experiments of the Stata Blog post "Training or testing?" on the choice of rows."""

from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.errors import check_count
from rashomon_dalex.presentation.figures.studies import rows_figure
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table
from rashomon_dalex.studies.journal import Journal
from rashomon_dalex.studies.scenarios import POST

MODELS: dict[str, dict[str, Any]] = {
    "overfitted": {"ntrees": 500, "max_depth": 12, "min_rows": 1, "learn_rate": 0.1},
    # The post does not give its tuned settings, so these are ours.
    "tuned": {
        "ntrees": 300,
        "max_depth": 5,
        "min_rows": 10,
        "learn_rate": 0.05,
        "sample_rate": 0.8,
    },
}
GRIDS = {"x1": np.linspace(-2.8, 2.8, 20), "x4": np.linspace(-1.8, 1.8, 20)}
SHUFFLED_ROWS = 700
SHAP_ROWS = 100


def rows_study(
    out: str | PathLike[str],
    *,
    repeats: int = 10,
    n: int | None = None,
    verbose: bool = True,
    **gbm_options: Any,
) -> dict[str, Table]:
    """The post's Tables 2, 3 and 4 for its overfitted GBM, and that model against a tuned one."""
    journal = Journal(out, {"study": "rows", "n": n, **gbm_options})
    seeds = range(1, check_count("repeats", repeats) + 1)
    runs = journal.run_all(
        {str(seed): partial(_run, seed, n, gbm_options) for seed in seeds}, verbose
    )
    overfitted = runs[runs["model"] == "overfitted"]

    def by_rows(measure: str) -> pd.DataFrame:
        values = overfitted[overfitted["measure"] == measure].pivot(
            index=["variable", "seed"], columns="rows", values="value"
        )
        larger = (values["train"] > values["test"]).groupby("variable").sum()
        return values.groupby("variable").mean().assign(train_larger=larger, runs=repeats)

    errors = overfitted[overfitted["measure"] == "curve_rmse"]
    table_2 = errors.pivot_table("value", ["rows", "n"], "variable", sort=False)
    compared = runs[
        (runs["measure"] == "mse") | ((runs["measure"] == "share") & (runs["variable"] == "x5"))
    ]
    tuning = compared.assign(column=compared["measure"] + "_" + compared["rows"]).pivot_table(
        "value", "model", "column"
    )
    shap = by_rows("shap")
    shap.insert(2, "ratio", shap["train"] / shap["test"])
    rows_figure(table_2, journal.folder / "curve_error.pdf")
    return journal.publish(
        {"table_2": table_2, "table_3": by_rows("share"), "table_4": shap, "tuning": tuning}
    )


def _run(seed: int, n: int | None, options: dict[str, Any]) -> pd.DataFrame:
    from rashomon_dalex.h2o_tools import train_gbm

    data = POST.sample(seed, n)
    train, test = data[: len(data) * 3 // 5], data[len(data) * 4 // 5 :]
    frames = {
        "test quarter": test[: len(test) // 4],
        "test half": test[: len(test) // 2],
        "test": test,
        "train": train,
        "train and validation": data[: len(data) * 4 // 5],
    }
    truth, lines = {"x1": 4 * np.sin(1.5 * GRIDS["x1"]), "x4": 0 * GRIDS["x4"]}, []
    for name, settings in MODELS.items():
        rset = RashomonSet(
            [train_gbm(train, "y", seed=seed, **settings | options)], train, "y", test=test
        )
        for rows, frame in frames.items():
            found = {}
            curves = rset.model_profile(
                data=frame, N=None, variable_splits=GRIDS, verbose=False
            ).to_frame()
            found["curve_rmse"] = {
                v: np.std(c.to_numpy() - truth[v])
                for v, c in curves.groupby("variable")["estimate"]
            }
            if rows in ("train", "test"):
                increases = rset.model_parts(
                    "difference", loss_function="mse", data=rows, N=SHUFFLED_ROWS, verbose=False
                ).summary()["importance"]
                found["share"] = 100 * increases / increases.sum()
                found["mse"] = {"": rset.model_performance(data=rows).result["mse"].item()}
                if name == "overfitted":
                    found["shap"] = rset.model_parts(
                        "shap", data=rows, N=SHAP_ROWS, verbose=False
                    ).summary()["importance"]
            lines += [
                (seed, name, rows, len(frame), measure, variable, value)
                for measure, values in found.items()
                for variable, value in values.items()
            ]
    return pd.DataFrame(
        lines, columns=["seed", "model", "rows", "n", "measure", "variable", "value"]
    )
