"""H² against brute force with the model's own `predict`: `python benchmarks/interactions.py`.

Both get the same 300 rows and 45 pairs. Our time includes the held-out test and reading the model.
"""

from itertools import combinations

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from common import timed
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.neural_network import MLPRegressor

import rashomon_dalex as rd

ROWS = 300
MODELS = {
    "XGBoost": xgboost.XGBRegressor(random_state=0),
    "LightGBM": lightgbm.LGBMRegressor(verbose=-1, random_state=0),
    "forest": RandomForestRegressor(min_samples_leaf=5, n_jobs=-1, random_state=0),
    "network": MLPRegressor(hidden_layer_sizes=(64, 32), early_stopping=True, random_state=0),
}


def brute_force(model, rows: pd.DataFrame) -> pd.Series:
    """Each pair's H². Each variable's own would come from the same predictions."""

    def dependence(*names: str) -> np.ndarray:
        crossed = pd.DataFrame(np.tile(rows, (len(rows), 1)), columns=rows.columns)
        crossed[list(names)] = rows[list(names)].to_numpy().repeat(len(rows), axis=0)
        means = model.predict(crossed).astype(float).reshape(len(rows), -1).mean(axis=1)
        return means - means.mean()

    alone, found = {name: dependence(name) for name in rows}, {}
    for first, second in combinations(rows, 2):
        joint = dependence(first, second)
        found[first, second] = ((joint - alone[first] - alone[second]) ** 2).sum() / (
            joint**2
        ).sum()
    return pd.Series(found)


def main() -> None:
    x, y = make_friedman1(3000, noise=1, random_state=0)
    data, lines = pd.DataFrame(x).add_prefix("x").assign(y=y), {}
    train, test = data[:2400], data[2400:]
    for name, model in MODELS.items():
        model.fit(train.drop(columns="y"), train["y"])
        if not lines:  # loads the libraries and the compiled loops
            rd.RashomonSet([model], train, "y", test=test).model_interactions(N=5, verbose=False)
        rset = rd.RashomonSet([model], train, "y", test=test)
        ours, found = timed(lambda rset=rset: rset.model_interactions(N=ROWS, verbose=False))
        rows = rset.rows(N=ROWS).drop(columns="y")
        theirs, expected = timed(lambda model=model, rows=rows: brute_force(model, rows))
        gap = (
            (
                found.to_frame().set_index(["variable", "other"])["h2"]
                - expected.rename_axis(["variable", "other"])
            )
            .abs()
            .max()
        )
        lines[name] = {
            "ours": ours,
            "brute force": theirs,
            "times faster": theirs / ours,
            "gap": gap,
        }
    print(pd.DataFrame(lines).T.to_string(float_format="%.3g"))


if __name__ == "__main__":
    main()
