"""`model_profile(N=1000)` against hand-written H2O code and a dalex loop, on one grid.

python benchmarks/profiles.py titanic|regression|wide|SAVED_SET [--sample K] [--own-automl]
"""

import argparse
from functools import partial
from typing import Any

import h2o
import numpy as np
import pandas as pd
from common import (
    column_types,
    dalex_profiles,
    grids_of,
    plain_explainers,
    stock_run,
    timed,
    typical,
)
from h2o.automl import H2OAutoML

import rashomon_dalex as rd

N = 1000


def one_upload(models: list[Any], x: pd.DataFrame, grids: dict[str, Any]) -> Any:
    """All grid rows go up once; each model predicts them once, and H2O averages."""
    points = [(name, value) for name, grid in grids.items() for value in grid]
    rows = pd.concat([x.assign(**{n: v, "point": i}) for i, (n, v) in enumerate(points)])
    frame = h2o.H2OFrame(rows, column_types=column_types(rows))
    predictions = frame["point"].cbind([model.predict(frame)[-1] for model in models])
    means = predictions.group_by("point").mean().get_frame().sort("point")
    return means.as_data_frame().to_numpy()[:, 1:].T


def partial_plots(models: list[Any], x: pd.DataFrame, grids: dict[str, Any]) -> None:
    frame = h2o.H2OFrame(x, column_types=column_types(x))
    splits = {name: grid.tolist() for name, grid in grids.items() if grid.dtype != object}
    for model in models:
        model.partial_plot(frame, list(grids), nbins=101, plot=False, user_splits=splits)


def own_automl(rset: rd.RashomonSet) -> rd.RashomonSet:
    """The same rows through a user's own H2OAutoML, whose networks export no weights."""
    from rashomon_dalex.backends.h2o.server import connection

    connection()
    h2o.no_progress()
    train, test = rset.rows("train"), rset.rows("test")
    automl = H2OAutoML(max_models=20, max_runtime_secs_per_model=14, seed=1)
    automl.train(
        y=train.columns[-1], training_frame=h2o.H2OFrame(train, column_types=column_types(train))
    )
    return rd.RashomonSet(automl, train, train.columns[-1], test=test, epsilon=np.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--sample", type=int, help="time baselines on K variables, and scale up")
    parser.add_argument("--whole", nargs="+", default=[], help="baselines that --sample spares")
    parser.add_argument("--own-automl", action="store_true")
    parser.add_argument("--against", nargs="*", default=["one_upload", "dalex", "partial_plot"])
    arguments = parser.parse_args()
    rset = stock_run(arguments.source)
    if arguments.own_automl:
        rset = own_automl(rset)
    rset.model_performance()  # puts a saved set's models on the server, without reading them

    first, profile = timed(lambda: rset.model_profile(N=N, band="bootstrap", verbose=False))
    later = typical(lambda: rset.model_profile(N=N, band="bootstrap", verbose=False))
    default = partial(rset.model_profile, N=N, verbose=False)
    folds_read, default_later = timed(default)[0], typical(default)
    rows, grids = rset.rows(N=N), grids_of(profile)
    n_points = sum(map(len, grids.values()))
    print(f"{len(rset)} models, {len(rows)} rows, {n_points} grid points")
    print(f"engines: {rset.engines['engine'].value_counts().to_dict()}")
    print(f"ours: first call {first:.2f} s, later calls {later:.2f} s, with band='bootstrap'")
    # The default's first call also reads the members, which the call above has done.
    default_first = folds_read + first - later
    print(f"default band: {default_first / first:.1f} and {default_later / later:.1f} times those")

    longest = dict(sorted(grids.items(), key=lambda item: -len(item[1]))[: arguments.sample])
    explainers, x = plain_explainers(rset, rows), rows.iloc[:, :-1]
    models = [explainer.model for explainer in explainers]
    baselines = {
        "one_upload": lambda grids: one_upload(models, x, grids),
        "dalex": lambda grids: dalex_profiles(explainers, grids),
        "partial_plot": lambda grids: partial_plots(models, x, grids),
    }
    for name in arguments.against:
        timed_grids = grids if name in arguments.whole else longest
        seconds, curves = timed(partial(baselines[name], timed_grids))
        scale = n_points / sum(map(len, timed_grids.values()))
        seconds *= scale
        line = f"{name}: {seconds:.1f} s (measured x {scale:.2f}), "
        line += (
            f"{seconds / first:.0f} times the first call, {seconds / later:.0f} times later ones"
        )
        if curves is not None:
            by_variable = profile.profiles.groupby("_vname_")["_yhat_"]
            ours = np.hstack(
                [by_variable.get_group(n).to_numpy().reshape(len(rset), -1) for n in timed_grids]
            )
            line += f"; largest gap {np.abs(ours - curves).max() / np.abs(curves).max():.0e}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
