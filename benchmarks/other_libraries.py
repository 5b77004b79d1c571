"""`model_profile(N=1000)` against scikit-learn's brute-force partial dependence, on its models.

python benchmarks/other_libraries.py titanic|regression|wide|FILE.csv [K] [--models KIND ...]

A file's last column is its target. The baseline is timed on the first K variables, and scaled.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from common import TABLES, grids_of, timed, typical
from sklearn import ensemble, linear_model, neural_network
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rashomon_dalex as rd

KINDS = ["bare-trees", "trees", "linear", "networks"]
"""All but the first are Pipelines that impute, scale and one-hot code."""


def learners(kind: str, has_classes: bool) -> list[Any]:
    task = "Classifier" if has_classes else "Regressor"
    if kind == "linear" and has_classes:
        return [linear_model.LogisticRegression(C=c) for c in (0.01, 0.1, 1, 10)]
    if kind == "linear":
        return [linear_model.Ridge(alpha) for alpha in (0.1, 1, 10, 100)]
    if kind == "networks":
        network = getattr(neural_network, f"MLP{task}")
        sizes = [(100,), (50,), (64, 32), (32, 32)]
        return [network(hidden_layer_sizes=s, max_iter=30, random_state=0) for s in sizes]
    families = ["RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"]
    return [getattr(ensemble, family + task)(random_state=0) for family in families]


def in_pipeline(learner: Any) -> Any:
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(columns, learner)


def compare(data: pd.DataFrame, kind: str, n_variables: int | None) -> None:
    is_bare = kind == "bare-trees"
    if is_bare:
        data = data.apply(lambda c: pd.Categorical(c).codes if c.dtype == object else c)
    data = data.astype(dict.fromkeys(data.select_dtypes("number"), float))
    train = data.sample(frac=0.8, random_state=0)
    x, y = train.iloc[:, :-1], train.iloc[:, -1]
    models = [
        (m if is_bare else in_pipeline(m)).fit(x, y) for m in learners(kind, y.nunique() == 2)
    ]
    rset = rd.RashomonSet(models, train, y.name, test=data.drop(train.index), epsilon=np.inf)

    first, profile = timed(lambda: rset.model_profile(N=1000, band="bootstrap", verbose=False))
    later = typical(lambda: rset.model_profile(N=1000, band="bootstrap", verbose=False))
    rows, grids = rset.rows(N=1000).iloc[:, :-1], grids_of(profile)
    n_points = sum(map(len, grids.values()))
    grids = dict(list(grids.items())[:n_variables])
    seconds, curves = timed(
        lambda: [
            partial_dependence(e.model, rows, [n], custom_values={n: g}, method="brute")["average"]
            for e in rset.explainers.values()
            for n, g in grids.items()
        ]
    )
    scale = n_points / sum(map(len, grids.values()))
    ours = profile.profiles.loc[profile.profiles["_vname_"].isin(grids), "_yhat_"]
    seconds, gap = seconds * scale, np.abs(ours - np.hstack(curves)[0]).max()
    print(f"{kind}, {set(rset.engines['engine'])}: first call {first:.2f} s, later {later:.3f} s")
    print(
        f"  scikit-learn: {seconds:.1f} s (measured x {scale:.2f}), {seconds / first:.0f} times "
        f"the first call, {seconds / later:.0f} times later ones; largest gap {gap:.0e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("k", nargs="?", type=int)
    parser.add_argument("--models", nargs="+", choices=KINDS, default=KINDS)
    given = parser.parse_args()
    data = TABLES[given.table]()[0] if given.table in TABLES else pd.read_csv(given.table)
    for kind in given.models:
        compare(data, kind, given.k)


if __name__ == "__main__":
    main()
