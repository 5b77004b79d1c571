"""On many rows, forests' mean curves come from their leaves, and equal those of single rows."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRegressor

import rashomon_dalex as rd
from rashomon_dalex.scoring import means


def table(seed, n):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "a": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "b": rng.integers(-2, 3, n) * 1.0,
            "kind": pd.Categorical(rng.choice(list("pqrst"), n)),
            "c": rng.random(n),
        }
    )
    signal = x["a"].fillna(2) * x["b"] + 3 * x["kind"].isin(["q", "t"]) * x["c"]
    return x.assign(y=signal + rng.normal(size=n), w=rng.random(n) + 0.1)


@pytest.fixture
def direct(monkeypatch):
    """The labels of the models whose mean was taken directly."""
    labels, weigh = [], means.direct_mean

    def recorded(model, *more):
        labels.append(model.label)
        return weigh(model, *more)

    monkeypatch.setattr("rashomon_dalex.explanations.averages.direct_mean", recorded)
    return labels


def assert_same_curves(rset, tolerance, **options):
    options |= {"N": None, "grid_points": 5, "band": "range"}
    ours, theirs = (s.model_profile(**options) for s in (rset, rset.with_engine("predict")))
    for name in ours.tables.keys() & {"models", "ice"}:
        pd.testing.assert_frame_equal(
            ours.tables[name], theirs.tables[name], rtol=0, atol=tolerance
        )


@pytest.mark.parametrize(
    ("seed", "options"), [(0, {}), (1, {"groups": "kind"}), (2, {"variables": [("a", "kind")]})]
)
def test_means_from_leaves_equal_each_librarys_own_predict(direct, seed, options):
    data = table(seed, 4500)
    train, test = data[:4000], data[4000:]
    x, numbers, y = train[["a", "b", "kind", "c"]], train[["a", "b", "c"]], train["y"]
    small = {"n_estimators": 6, "n_jobs": 1}
    models = {
        "lightgbm": LGBMRegressor(verbose=-1, **small).fit(x, y),
        "zeros": LGBMRegressor(verbose=-1, zero_as_missing=True, **small).fit(x, y),
        "xgboost": XGBRegressor(**small).fit(numbers, y),
        "shallow": RandomForestRegressor(max_depth=5, random_state=0, **small).fit(numbers, y),
        "deep": RandomForestRegressor(random_state=0, **small).fit(numbers, y),
    }
    rset = rd.RashomonSet(models, train, "y", test=test, weights="w", epsilon=np.inf)
    assert_same_curves(rset, 1e-5, **options)  # XGBoost sums in float32
    assert set(direct) == set(models) - {"deep"}


def test_an_ensemble_is_the_sum_of_its_bases_means(direct):
    options = {"include_algos": ["GBM", "GLM", "StackedEnsemble"], "max_models": 2, "nfolds": 2}
    rset = rd.automl(table(3, 4200), "y", epsilon=np.inf, random_state=1, verbose=False, **options)
    assert "StackedEnsemble" in rset.info["families"]
    assert_same_curves(rset, 1e-9, variables=["a", "kind"])
    assert direct == ["GBM_1"]


def test_h2os_xgboost_whose_splits_have_no_value(direct):
    options = {"include_algos": ["XGBoost"], "max_models": 1, "nfolds": 2, "verbose": False}
    rset = rd.automl(table(3, 4200), "y", random_state=1, **options)
    assert_same_curves(rset, 1e-5, variables=["a", "kind"])  # XGBoost sums in float32
    assert direct == ["XGBoost_1"]
