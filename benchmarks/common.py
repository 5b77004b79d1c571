"""What the benchmarks share: their data, trained sets and a stopwatch."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dalex as dx
import numpy as np
import pandas as pd

import rashomon_dalex as rd
from rashomon_dalex.scoring import kernels
from rashomon_dalex.studies.scenarios import paper_scenario

warnings.simplefilter("ignore")


def wide_table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(2000, 100))).add_prefix("v")
    signal = np.sin(x.iloc[:, :10]).sum(axis=1) + x["v10"] * x["v11"]
    return x.assign(y=signal + rng.normal(size=len(x)))


TABLES = {
    "titanic": lambda: (dx.datasets.load_titanic(), "survived"),
    "regression": lambda: (paper_scenario(1, 4, "regression").sample(), "y"),
    "wide": lambda: (wide_table(), "y"),
}


def stock_run(source: str) -> rd.RashomonSet:
    """All models of a stock `automl` run: on a table of `TABLES`, or saved in a folder."""
    if Path(source).is_dir():
        kernels.load()  # as `automl` does while it waits for H2O
        return rd.load(source).with_epsilon(np.inf)
    return rd.automl(*TABLES[source](), plan="stock", epsilon=np.inf, random_state=1, verbose=False)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def typical(work: Callable[[], Any], repeats: int = 3) -> float:
    return float(np.median([timed(work)[0] for _ in range(repeats)]))


def plain_explainers(rset: rd.RashomonSet, rows: pd.DataFrame) -> list[dx.Explainer]:
    """Explainers as dalex makes them for H2O models, with its own predict functions."""
    import h2o
    from dalex._explainer import yhat

    h2o.no_progress()
    x, y = rows.iloc[:, :-1], rows.iloc[:, -1]
    is_classes = isinstance(y.dtype, pd.CategoricalDtype)
    explainers = []
    for member in rset.explainers.values():
        member.model._column_types = column_types(x)
        explainers.append(
            dx.Explainer(
                member.model,
                x,
                y.cat.codes.to_numpy() if is_classes else y,
                yhat.yhat_h2o_classification if is_classes else yhat.yhat_h2o_regression,
                model_type="classification" if is_classes else "regression",
                precalculate=False,
                verbose=False,
            )
        )
    return explainers


def column_types(x: pd.DataFrame) -> dict[str, str]:
    return {name: "real" if x[name].dtype.kind in "if" else "enum" for name in x}


def dalex_profiles(explainers: list[dx.Explainer], grids: dict[str, Any], **options: Any) -> None:
    """dalex takes one call for the numeric variables and one for the others."""
    for explainer in explainers:
        for kind, is_text in (("numerical", False), ("categorical", True)):
            if splits := {n: g for n, g in grids.items() if (g.dtype == object) == is_text}:
                explainer.model_profile(
                    N=None,
                    variables=list(splits),
                    variable_splits=splits,
                    variable_type=kind,
                    verbose=False,
                    **options,
                )


def grids_of(profile: Any) -> dict[str, Any]:
    by_variable = profile.result.groupby("_vname_", sort=False)["_x_"]
    return {name: x.infer_objects().to_numpy() for name, x in by_variable}
