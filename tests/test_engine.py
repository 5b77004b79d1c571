"""The in-process engine against each model's own predict."""

import h2o
import numpy as np
import pandas as pd
import pytest
from h2o import estimators
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from xgboost import XGBClassifier, XGBRegressor

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import frames, model, server
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.forest import threshold_on_doubles

GBM = estimators.H2OGradientBoostingEstimator
DRF = estimators.H2ORandomForestEstimator
XGB = estimators.H2OXGBoostEstimator
GLM = estimators.H2OGeneralizedLinearEstimator
NET = estimators.H2ODeepLearningEstimator
STACK = estimators.H2OStackedEnsembleEstimator

TREES = {"ntrees": 8, "max_depth": 7, "min_rows": 2, "seed": 1}
WEIGHTS = {"hidden": [6, 5], "epochs": 2, "export_weights_and_biases": True, "seed": 1}
PREDICTORS = ["a", "zeros", "count", "kind", "many"]


def table(n, seed, kinds="pqrs"):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "a": rng.normal(size=n),
            "zeros": rng.normal(size=n) * (rng.random(n) < 0.2),
            "count": rng.integers(0, 8, n).astype(float),
            "kind": rng.choice(list(kinds), n),
            "many": [f"L{i}" for i in rng.integers(1000, size=n)],
        }
    )
    signal = data["a"] + data["zeros"] + (data["kind"] == "q") + data["count"] / 4
    signal += data["many"].str[1:].astype(int) % 3 + rng.normal(size=n)
    for name in ("a", "kind", "many"):
        data[name] = data[name].mask(rng.random(n) < 0.1)
    return data.assign(
        real=signal,
        positive=np.ceil(np.exp(signal / 3)),
        binary=np.where(signal > 3.5, "yes", "no"),
        three=pd.cut(signal, [-99, 1, 3.5, 99], labels=["-1", "2", "high"]).astype(str),
        w=rng.integers(1, 4, n).astype(float),
    )


@pytest.fixture(scope="module")
def uploaded():
    """Training rows, test rows with an unseen level, and the first on the server."""
    server.connection()
    train, test = table(3000, 0), table(600, 1, "pqrsz")
    rows = Rows.encode(train, tuple(Column.describe(train[name]) for name in train))
    fields = [
        frames.Field(c.name, rows.x[:, j], c.texts or None) for j, c in enumerate(rows.columns)
    ]
    with frames.uploaded(fields) as key:
        yield train, test, h2o.get_frame(key)


def trained(uploaded, y, models, x=PREDICTORS, **more):
    train, test, frame = uploaded
    for estimator in models.values():
        estimator.train(x=x, y=y, training_frame=frame, **more)
    everything = {"epsilon": np.inf, "check_calibration": False}
    return rd.RashomonSet(models, train[[*x, y]], y, test=test, **everything)


def assert_equal_to_own_predict(rset, rows, float32=("XGB", "Stacked")):
    engines = rset.engines
    assert set(engines["engine"]) == {"in-process"}, engines.to_string()
    families = rset.leaderboard.set_index("label")["family"]
    for verb in (lambda s: s.predict(rows), lambda s: s.predict_profile(rows[:25], grid_points=21)):
        ours, theirs = (verb(s).to_frame("models") for s in (rset, rset.with_engine("predict")))
        for label, family in families.items():
            mine, own = (t.loc[t["model"] == label, "estimate"] for t in (ours, theirs))
            tolerance = 5e-5 if family.startswith(float32) else 1e-9
            assert (mine - own).abs().max() <= tolerance * own.abs().max(), label


@pytest.mark.parametrize("y", ["real", "binary", "three"])
def test_every_h2o_family(uploaded, y):
    models = {
        "gbm": GBM(**TREES),
        "gbm, binned levels": GBM(**TREES, nbins_cats=16),
        "drf": DRF(**TREES | {"ntrees": 3, "max_depth": 20, "min_rows": 1}),
        "xrt": DRF(**TREES, histogram_type="Random"),
        "dense": XGB(**TREES, dmatrix_type="dense"),
        "sparse": XGB(**TREES, dmatrix_type="sparse"),
        "dart": XGB(**TREES, booster="dart"),
        "glm": GLM(lambda_=0.001, alpha=0, solver="L_BFGS", max_iterations=10),
        "net": NET(**WEIGHTS, activation="RectifierWithDropout"),
        "tanh": NET(**WEIGHTS, activation="Tanh"),
    }
    assert_equal_to_own_predict(trained(uploaded, y, models), uploaded[1])


@pytest.mark.parametrize("family", ["poisson", "gamma", "tweedie"])
def test_log_links_with_weights(uploaded, family):
    link = {"tweedie_variance_power": 1.5, "tweedie_link_power": 0} if family == "tweedie" else {}
    models = {
        "gbm": GBM(**TREES, distribution=family),
        "xgboost": XGB(**TREES, distribution=family),
        "glm": GLM(family=family, lambda_=0, **link),
        "net": NET(**WEIGHTS, distribution=family),
    }
    rset = trained(uploaded, "positive", models, PREDICTORS[:4], weights_column="w")
    assert_equal_to_own_predict(rset, uploaded[1])


@pytest.mark.parametrize("y", ["binary", "three"])
def test_balanced_classes(uploaded, y):
    models = {
        "gbm": GBM(**TREES, balance_classes=True),
        "drf": DRF(**TREES, balance_classes=True),
        "net": NET(**WEIGHTS, balance_classes=True),
    }
    assert_equal_to_own_predict(trained(uploaded, y, models, PREDICTORS[:4]), uploaded[1])


@pytest.mark.parametrize("y", ["real", "binary", "three"])
def test_ensembles(uploaded, y):
    folds = {"nfolds": 2, "fold_assignment": "Modulo", "keep_cross_validation_predictions": True}
    bases = {"gbm": GBM(**TREES, **folds), "glm": GLM(**folds), "drf": DRF(**TREES, **folds)}
    trained(uploaded, y, bases, PREDICTORS[:4])
    stacks = {
        transform: STACK(base_models=list(bases.values()), metalearner_transform=transform)
        for transform in (["NONE"] if y == "real" else ["NONE", "Logit"])
    }
    assert_equal_to_own_predict(trained(uploaded, y, stacks, PREDICTORS[:4]), uploaded[1], ("-",))


@pytest.mark.parametrize("y", ["real", "binary", "three"])
def test_trees_that_are_one_leaf(uploaded, y):
    models = {
        "xgboost": XGB(ntrees=6, gamma=40.0 if y != "real" else 2000.0, sample_rate=0.5, seed=1),
        "gbm": GBM(ntrees=6, min_split_improvement=0.1, sample_rate=0.5, seed=1),
    }
    assert_equal_to_own_predict(trained(uploaded, y, models, PREDICTORS[:4]), uploaded[1])


def test_what_cannot_be_read_is_scored_by_predict(uploaded):
    folds = {"nfolds": 2, "fold_assignment": "Modulo", "keep_cross_validation_predictions": True}
    net = NET(hidden=[8], epochs=5, seed=1, reproducible=True, **folds)
    stump = GBM(ntrees=1, max_depth=1, **folds)
    models = {
        "net": net,
        "stump": stump,
        "eigen": GBM(**TREES, categorical_encoding="Eigen"),
        "dropped": XGB(**TREES, booster="dart", rate_drop=0.5),
    }
    trained(uploaded, "real", models, PREDICTORS[:4])
    models["stack"] = STACK(base_models=[net, stump])
    models["stack"].train(x=PREDICTORS[:4], y="real", training_frame=uploaded[2])
    rset = rd.RashomonSet(models, uploaded[0], "real", test=uploaded[1], epsilon=np.inf)
    assert rset.engines["engine"].to_dict() == {
        "net": "predict",
        "stump": "in-process",
        "eigen": "predict",
        "dropped": "predict",
        "stack": "mixed",
    }
    assert "export_weights_and_biases" in rset.engines.loc["net", "reason"]
    assert "differed" in rset.engines.loc["dropped", "reason"]
    ours, theirs = (
        s.model_profile(N=30, grid_points=5) for s in (rset, rset.with_engine("predict"))
    )
    np.testing.assert_allclose(ours.profiles["_yhat_"], theirs.profiles["_yhat_"], atol=1e-9)


def test_a_misread_split_rule_is_caught(uploaded, monkeypatch):
    """The formula is right except exactly at the thresholds, where no real row lies."""
    read_forest = model.read_forest

    def misread(*arguments):
        forest = read_forest(*arguments)
        forest.trees.nodes["threshold"] = np.nextafter(forest.trees.nodes["threshold"], np.inf)
        return forest

    monkeypatch.setattr(model, "read_forest", misread)
    rset = trained(uploaded, "real", {"gbm": GBM(**TREES)}, PREDICTORS[:3])
    assert rset.engines.loc["gbm", "engine"] == "predict"


def test_each_model_is_read_once(uploaded, monkeypatch):
    reads, read_forest = [], model.read_forest
    monkeypatch.setattr(model, "read_forest", lambda *a: reads.append(a) or read_forest(*a))
    rset = trained(uploaded, "real", {"gbm": GBM(**TREES), "drf": DRF(**TREES)}, PREDICTORS[:3])
    rset.model_profile(N=10)
    rset.with_epsilon(0).model_parts(B=1)
    assert len(rset.explainers) == len(reads) == 2


def test_an_automl_run_is_served_in_process(titanic_set, titanic):
    assert_equal_to_own_predict(titanic_set, titanic[::10])


@pytest.mark.parametrize("y", ["real", "binary", "three"])
def test_other_libraries(y):
    train, test = (table(500, seed)[["a", "zeros", "count", "kind", y]] for seed in (0, 1))
    for data in (train, test):
        data["kind"] = data["kind"] == "q"
        data[y] = data[y] if y == "real" else pd.Categorical(data[y]).codes
    kind = "Regressor" if y == "real" else "Classifier"
    models = {
        "forest": getattr(ensemble, f"RandomForest{kind}")(5),
        "extra": getattr(ensemble, f"ExtraTrees{kind}")(5),
        "hist": getattr(ensemble, f"HistGradientBoosting{kind}")(max_iter=5),
        "xgboost": (XGBRegressor if y == "real" else XGBClassifier)(n_estimators=5),
        "lightgbm": (LGBMRegressor if y == "real" else LGBMClassifier)(n_estimators=5, verbose=-1),
    }
    for estimator in models.values():
        estimator.set_params(random_state=0).fit(train.drop(columns=y), train[y])
    assert_equal_to_own_predict(rd.RashomonSet(models, train, y, test=test, epsilon=np.inf), test)


def test_native_categories_of_lightgbm():
    data = table(600, 0)[["a", "kind", "real"]].astype({"kind": "category"})
    booster = LGBMRegressor(n_estimators=5, verbose=-1).fit(data[["a", "kind"]], data["real"])
    rset = rd.RashomonSet([booster], data[:400], "real", test=data[400:])
    assert_equal_to_own_predict(rset, data)


def test_a_model_that_refuses_missing_values_gets_no_answer_from_the_engine(post_set, post_data):
    assert post_set.engines.loc["boosting", "engine"] == "in-process"
    with pytest.raises(rd.ModelError, match="boosting failed to predict"):
        post_set.predict(post_data[1][:3].assign(x1=np.nan))


@given(st.floats(-1e30, 1e30), st.booleans())
def test_the_least_double_that_goes_right(threshold, strict):
    least = threshold_on_doubles(np.array([threshold]), strict=strict, float32=True)[0]
    compare = np.greater if strict else np.greater_equal
    assert compare(float(np.float32(least)), threshold)
    assert not compare(float(np.float32(np.nextafter(least, -np.inf))), threshold)
