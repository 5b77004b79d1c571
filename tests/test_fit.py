"""`rd.fit`: the user's own learners, trained on shared folds."""

import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import rashomon_dalex as rd

QUIET = {"epsilon": np.inf, "random_state": 1, "verbose": False, "nfolds": 3}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.uniform(-2, 2, 400), "b": rng.normal(size=400)})
    return frame.assign(y=frame["a"] ** 2 + frame["b"] + rng.normal(0, 0.5, 400))


def formula(x, y):
    return smf.ols("y ~ I(a ** 2) + b", x.assign(y=y)).fit()


def notes(rset):
    return " ".join(rset.summary().notes)


def test_each_kind_of_learner_equals_its_own_fit_on_the_training_rows(data):
    given = Ridge(alpha=3)
    rset = rd.fit([make_pipeline(StandardScaler(), given), formula], data, "y", **QUIET)
    train, test = rset.rows("train"), rset.rows("test")
    x = train[["a", "b"]]
    expected = {
        "formula": formula(x, train["y"]).predict(test),
        "Ridge": make_pipeline(StandardScaler(), Ridge(3))
        .fit(x, train["y"])
        .predict(test[["a", "b"]]),
    }
    found = rset.predict("test").to_frame("models").groupby("model")["estimate"]
    for label, values in expected.items():
        np.testing.assert_allclose(found.get_group(label), values)
    assert rset.best == "formula" and rset.has_fold_models and not hasattr(given, "coef_")


def test_the_confidence_band_holds_the_truth_over_seeds():
    held = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"a": rng.uniform(-2, 2, 300), "b": rng.normal(size=300)})
        frame["y"] = frame["a"] ** 2 + frame["b"] + rng.normal(size=300)
        rset = rd.fit([KNeighborsRegressor(15), Ridge()], frame, "y", **QUIET)
        table = rset.model_profile(variables="a", grid_points=7).to_frame()
        held.append((table["x"] ** 2).between(table["conf_low"], table["conf_high"]).mean())
    assert np.mean(held) > 0.9


def test_fold_models_never_see_their_own_rows_or_units(data):
    seen = []

    def spy(x, y):
        seen.append(set(x["a"]))
        assert list(x) == ["a", "b"]
        return LinearRegression().fit(x, y)

    units = data.assign(unit=np.arange(400) // 8)
    rset = rd.fit([spy], units, "y", split_by="unit", **QUIET)
    whole, *without = seen
    assert whole == set(rset.rows("train")["a"]) and len(without) == 3
    left_out = [whole - rows for rows in without]
    assert sum(map(len, left_out)) == len(whole) == len(set().union(*left_out))
    for rows in [whole, *left_out]:
        assert (units["a"].isin(rows).groupby(units["unit"]).nunique() == 1).all()


def test_weights_reach_the_last_step_and_functions_that_take_them(data):
    weighted = data.assign(w=np.where(data["a"] > 0, 9.0, 1.0))
    learners = {
        "pipeline": make_pipeline(StandardScaler(), LinearRegression()),
        "function": lambda x, y, sample_weight: LinearRegression().fit(x, y, sample_weight),
        "deaf": formula,
        "neighbours": KNeighborsRegressor(),
    }
    rset = rd.fit(learners, weighted, "y", weights="w", **QUIET)
    train, test = rset.rows("train"), rset.rows("test")
    line = LinearRegression().fit(train[["a", "b"]], train["y"], train["w"])
    table = rset.predict("test").to_frame()
    for end in ("members_low", "members_high"):
        np.testing.assert_allclose(table[end], line.predict(test[["a", "b"]]))
    assert "deaf failed and was left out: with weights" in notes(rset)
    assert "neighbours failed" in notes(rset)


def test_a_learner_that_fails_is_named_and_the_rest_go_on(data):
    learners = {
        "good": Ridge(),
        "broken": lambda x, y: 1 / 0,
        "far": lambda x, y: Ridge().fit(x, y + 100),
        "classifier": LogisticRegression(),
    }
    with pytest.warns(rd.RashomonWarning) as caught:
        rset = rd.fit(learners, data, "y", **QUIET | {"verbose": True})
    assert rset.leaderboard["label"].tolist() == ["good"] and len(caught) == 3
    for words in ("broken failed and was left out: ZeroDivisionError", "far predicts on another"):
        assert words in notes(rset)
    with pytest.raises(rd.ModelError, match="No model could be trained. broken failed"):
        rd.fit({"broken": learners["broken"]}, data, "y", **QUIET)


@pytest.mark.parametrize(
    ("learners", "message"),
    [([], "is empty"), ([Ridge], r"Ridge\(\)"), (["ridge"], "cannot be trained")],
)
def test_what_is_no_learner_is_refused(data, learners, message):
    with pytest.raises(rd.InputError, match=message):
        rd.fit(learners, data, "y")


def test_a_seed_repeats_the_run_and_leaves_the_global_generator_alone(data):
    def noisy(x, y):
        return Ridge().fit(x, y + np.random.normal(size=len(y)))

    before = np.random.get_state()[1].copy()
    one, same, other = (
        rd.fit([RandomForestRegressor(5), noisy], data, "y", **QUIET | {"random_state": seed})
        .model_profile(grid_points=3)
        .to_frame()
        for seed in (1, 1, 2)
    )
    assert one.equals(same) and not one.equals(other)
    assert (np.random.get_state()[1] == before).all()


class Together(RegressorMixin, BaseEstimator):
    """Fits only while another fit is running."""

    barrier = threading.Barrier(2)

    def fit(self, x, y):
        self.barrier.wait(60)
        self.line_ = Ridge().fit(x, y)

    def predict(self, x):
        return self.line_.predict(x)


def test_estimators_are_fitted_side_by_side(data, monkeypatch):
    monkeypatch.setattr("rashomon_dalex.backends.estimators.training.CORES", 2)
    assert len(rd.fit([Together()], data, "y", **QUIET)) == 1


@pytest.mark.parametrize("classes", [["none", "mild", "severe"], [2, 1, 0], [False, True]])
def test_classes_keep_their_names_and_order(data, classes):
    grade = pd.qcut(data["y"], len(classes), labels=classes)
    frame = data.assign(y=grade, site=np.resize(["p", "q"], 400), same=1)
    coding = make_column_transformer(
        (OneHotEncoder(), ["site"]), ("passthrough", ["a", "b", "same"])
    )
    learners = [
        make_pipeline(coding, XGBClassifier(n_estimators=20, max_depth=3)),
        make_pipeline(coding, RandomForestClassifier(30, min_samples_leaf=5)),
    ]
    rset = rd.fit(learners, frame, "y", metric="logloss", **QUIET)
    codes, train = rset.rows("test")["y"].cat.codes, rset.rows("train")
    booster = learners[0].fit(train.drop(columns="y"), train["y"].cat.codes)
    expected = log_loss(codes, booster.predict_proba(rset.rows("test").drop(columns="y")))
    scores = rset.leaderboard.set_index("label")["score"]
    assert scores["XGBClassifier"] == pytest.approx(expected, rel=1e-5)
    assert scores["RandomForestClassifier"] < 0.7 * rset.info["null_score"]
    assert "same" not in rset.model_profile(grid_points=3).summary().index


@pytest.mark.parametrize(
    ("search", "n_candidates"),
    [
        (GridSearchCV(Ridge(), {"alpha": [0.1, 1, 10]}, cv=2), 3),
        (
            RandomizedSearchCV(
                KNeighborsRegressor(), {"n_neighbors": range(3, 30)}, n_iter=2, cv=2
            ),
            2,
        ),
        (
            HalvingGridSearchCV(
                RandomForestRegressor(random_state=0),
                {"max_depth": [4, 6, 9]},
                resource="n_estimators",
                min_resources=4,
                max_resources=12,
                cv=2,
            ),
            3,
        ),
    ],
)
def test_a_search_stands_for_its_candidates_and_says_if_it_saw_the_test_rows(
    data, search, n_candidates
):
    train, test = data[:300], data[300:]
    search.fit(train[["a", "b"]], train["y"])
    rset = rd.fit(search, train, "y", test=test, **QUIET)
    assert len(rset.leaderboard) == len(rset.info["training"]["candidates"]) == n_candidates
    assert "search" not in notes(rset)
    assert "The search saw the test rows" in notes(rd.fit(search, train, "y", **QUIET))
    search.fit(data[["a", "b"]], data["y"])
    assert "The search saw the test rows" in notes(rd.fit(search, train, "y", test=test, **QUIET))
