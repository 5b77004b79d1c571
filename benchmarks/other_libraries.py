"""`model_profile(N=1000)` against scikit-learn's brute-force partial dependence, on its models.

python benchmarks/other_libraries.py titanic|regression|wide|FILE.csv [K variables for the baseline]

A file's last column is its target.
"""

import sys

import numpy as np
import pandas as pd
from common import TABLES, grids_of, timed, typical
from sklearn import ensemble
from sklearn.inspection import partial_dependence

import rashomon_dalex as rd


def main() -> None:
    data = TABLES[sys.argv[1]]()[0] if sys.argv[1] in TABLES else pd.read_csv(sys.argv[1])
    data = data.apply(lambda c: pd.Categorical(c).codes if c.dtype == object else c).astype(float)
    train = data.sample(frac=0.8, random_state=0)
    x, y = train.iloc[:, :-1], train.iloc[:, -1]
    kind = "Classifier" if y.nunique() == 2 else "Regressor"
    families = ["RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"]
    models = [getattr(ensemble, family + kind)(random_state=0).fit(x, y) for family in families]
    rset = rd.RashomonSet(models, train, y.name, test=data.drop(train.index), epsilon=np.inf)

    first, profile = timed(lambda: rset.model_profile(N=1000, band="bootstrap", verbose=False))
    later = typical(lambda: rset.model_profile(N=1000, band="bootstrap", verbose=False))
    rows, grids = rset.rows(N=1000).iloc[:, :-1], grids_of(profile)
    n_points = sum(map(len, grids.values()))
    grids = dict(list(grids.items())[: int(sys.argv[2]) if sys.argv[2:] else None])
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
    print(f"{set(rset.engines['engine'])}: first call {first:.2f} s, later calls {later:.2f} s")
    print(
        f"scikit-learn: {seconds:.1f} s (measured x {scale:.2f}), {seconds / first:.0f} times the "
        f"first call, {seconds / later:.0f} times later ones; largest gap {gap:.0e}"
    )


if __name__ == "__main__":
    main()
