"""Making a set of trained models: every kind of `models`, ranking, and Explainers."""

import pickle

import dalex as dx
import h2o
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from h2o.automl import H2OAutoML
from h2o.estimators import H2OGeneralizedLinearEstimator, H2OGradientBoostingEstimator
from h2o.grid import H2OGridSearch
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server

NUMBERS = ["age", "fare", "sibsp"]


@pytest.fixture(scope="module")
def parts(titanic):
    """Training rows, test rows, and the first as a user would upload them."""
    server.connection()
    shuffled = titanic.sample(900, random_state=0).reset_index(drop=True)
    frame = h2o.H2OFrame(shuffled[:600])
    frame["survived"], frame["sibsp"] = frame["survived"].asfactor(), frame["sibsp"].asfactor()
    return shuffled[:600], shuffled[600:], frame


@pytest.fixture(scope="module")
def gbm(parts):
    model = H2OGradientBoostingEstimator(ntrees=5, nfolds=2, seed=1)
    return model.train(y="survived", training_frame=parts[2])


def own_predictions(model, rows):
    return model.predict(h2o.H2OFrame(rows)).as_data_frame()["p1"].to_numpy()


def test_automl_ranks_on_stratified_test_rows(titanic_set, titanic):
    board, test = titanic_set.leaderboard, titanic_set.rows("test")
    assert board.columns.tolist() == ["label", "model_id", "family", "score", "in_set", "excluded"]
    assert board["excluded"].isna().all() and titanic_set.info["beats_null"] is True
    assert {"GBM_1", "GLM_1", "Ensemble_All"} <= set(board["label"])
    assert len(test) == pytest.approx(0.2 * len(titanic), abs=1)
    assert (test["survived"] == "1").sum() == round(0.2 * titanic["survived"].sum())
    best = own_predictions(titanic_set.explainers[titanic_set.best].model, test.iloc[:, :-1])
    assert board["score"][0] == pytest.approx(roc_auc_score(test["survived"], best), abs=1e-4)
    narrow = titanic_set.with_epsilon(0.01)
    assert len(narrow) == (board["score"] >= 0.99 * board["score"][0]).sum()
    assert narrow.ratio == len(narrow) / len(board)


def test_a_level_that_the_model_knows_and_the_sets_rows_lack(parts, gbm):
    train, test, _ = parts
    others = test[test["class"] != "3rd"]
    rset = rd.RashomonSet([gbm], train[train["class"] != "3rd"], "survived", test=others)
    found = rset.predict(test).result["prediction"]
    np.testing.assert_allclose(found, own_predictions(gbm, test), atol=1e-12)


@pytest.mark.parametrize(
    ("metric", "epsilon", "epsilon_type", "size"),
    [
        ("rmse", 0.1, "relative", 2),  # 2.2 is exactly 1.1 times 2
        ("rmse", 0.099, "relative", 1),
        ("mae", 1, "absolute", 3),
        ("r2", 0.31, "relative", 2),  # negative scores: -2.2, -2.872 and -6.2
        (lambda y, y_hat: np.abs(y - y_hat).max(), 0.5, "relative", 3),
    ],
)
def test_membership_by_hand(formula_set, metric, epsilon, epsilon_type, size):
    data = pd.DataFrame({"a": [0.0, 1, 2, 3] * 2, "y": [0.0, 1, 2, 3] * 2})
    members = {str(off): lambda d, off=off: d["a"] + off for off in (3, 2, 2.2)}
    rset = formula_set(members, data, metric=metric, epsilon=epsilon, epsilon_type=epsilon_type)
    assert (rset.best, len(rset)) == ("2", size)


def test_a_users_automl_and_grid_are_ranked_by_cross_validation(parts):
    automl = H2OAutoML(
        max_models=2, nfolds=2, seed=1, include_algos=["GLM", "GBM", "StackedEnsemble"]
    )
    automl.train(y="survived", training_frame=parts[2])
    rset = rd.RashomonSet(automl, parts[0], "survived")
    assert rset.leaderboard["score"].tolist() == pytest.approx(
        automl.leaderboard.as_data_frame()["auc"].tolist()
    )
    assert rset.info["beats_null"] is True
    with pytest.raises(rd.InputError, match="no test rows.*data='train'"):
        rset.model_parts()
    assert "memorised" in repr(rset.model_parts(data="train", B=1))

    grid = H2OGridSearch(H2OGradientBoostingEstimator(ntrees=3, nfolds=2), {"max_depth": [1, 3]})
    grid.train(y="survived", training_frame=parts[2])
    scores = rd.RashomonSet(grid).leaderboard["score"]
    assert scores.tolist() == sorted((model.auc(xval=True) for model in grid.models), reverse=True)


def test_models_whose_training_frame_is_gone_are_ranked_by_cross_validation(titanic_set):
    models = [explainer.model for explainer in titanic_set.explainers.values()]
    scores = rd.RashomonSet(models, titanic_set.rows("train")).leaderboard["score"]
    assert scores.tolist() == sorted((model.auc(xval=True) for model in models), reverse=True)


def test_cross_validation_cannot_stand_in_for_a_function_named_like_a_metric(parts, gbm):
    def rmse(y, y_hat):
        return np.abs(y - y_hat).max()

    with pytest.raises(rd.InputError, match="used your function"):
        rd.RashomonSet([gbm], parts[0], "survived", metric=rmse)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_cross_validated_models_of_noise_do_not_beat_the_null(n_classes):
    server.connection()
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "noise"])
    data["signal"] = data["a"] + rng.normal(size=400)
    for y in ("noise", "signal") if n_classes else ():
        data[y] = pd.qcut(data[y], n_classes, labels=list("uvw"[:n_classes])).astype(str)
    frame = h2o.H2OFrame(data)
    for y in ("noise", "signal"):
        models = [
            H2OGradientBoostingEstimator(ntrees=10, max_depth=depth, nfolds=3, seed=1).train(
                ["a", "b"], y, frame
            )
            for depth in (1, 3)
        ]
        assert rd.RashomonSet(models, data, y).info["beats_null"] is (y == "signal")


def test_a_cross_validated_model_with_class_weights_is_named(parts):
    train, _, frame = parts
    weighted = frame.cbind((frame["survived"] == "1").ifelse(6, 1).set_names(["w"]))
    models = {
        name: H2OGeneralizedLinearEstimator(nfolds=2, seed=1).train(
            ["gender", "class"], "survived", weighted, weights_column=column
        )
        for name, column in {"weighted": "w", "plain": None}.items()
    }
    alone = rd.RashomonSet({"weighted": models["weighted"]}, train, "survived")
    assert "members' predictions are far off: 'weighted'" in repr(alone)
    assert "far off" not in repr(rd.RashomonSet([models["plain"]], train, "survived"))


def test_scores_from_different_rows_or_training_rows_are_refused(parts, gbm):
    train, _, frame = parts
    other = H2OGeneralizedLinearEstimator(nfolds=2).train(
        y="survived", training_frame=frame[:500, :]
    )
    logistic = LogisticRegression().fit(train[NUMBERS], train["survived"])
    for models, why in (([gbm, other], "different rows"), ([gbm, logistic], "no cross-validation")):
        with pytest.raises(rd.InputError, match=rf'{why}.*test=frame.*test="own"'):
            rd.RashomonSet(models, train, "survived")
    with pytest.raises(rd.InputError, match="same rows"):
        rd.RashomonSet([gbm], train, "survived", test=train)


def test_mixed_kinds(parts, gbm, tmp_path):
    train, test, _ = parts
    x, y = test.drop(columns="survived"), test["survived"]
    logit = smf.logit("survived ~ age + gender", train).fit(disp=False)
    booster = XGBClassifier(n_estimators=3).fit(train[["age", "fare"]], train["survived"])
    logistic = LogisticRegression().fit(train[["fare", "age"]], train["survived"])
    models = {
        "loaded": h2o.load_model(h2o.save_model(gbm, str(tmp_path))),
        "logit": dx.Explainer(
            logit, x, y, predict_function=lambda m, d: m.predict(d).to_numpy(), verbose=False
        ),
        "xgboost": dx.Explainer(booster, x[["age", "fare"]], y, verbose=False),
        "logistic": logistic,
    }
    expected = {
        "loaded": own_predictions(gbm, x),
        "logit": logit.predict(x),
        "xgboost": booster.predict_proba(x[["age", "fare"]])[:, 1],
        "logistic": logistic.predict_proba(x[["fare", "age"]])[:, 1],
    }
    for rset in (
        rd.RashomonSet(models, train, "survived", test=(x, y), epsilon=1),
        rd.RashomonSet(models, test="own", epsilon=1),
    ):
        for label, explainer in rset.explainers.items():
            assert isinstance(explainer, dx.Explainer)
            np.testing.assert_allclose(explainer.predict(x), expected[label], atol=1e-6)
        scores = rset.leaderboard.set_index("label")["score"]
        assert scores["logit"] == pytest.approx(roc_auc_score(y, expected["logit"]))
    assert rset.explainers["logistic"].model is logistic


def test_dalexs_own_explainer_of_an_h2o_model_with_named_classes(parts):
    train, test, _ = parts
    frame = h2o.H2OFrame(
        train[["gender", "age"]].assign(y=train["survived"].map({0: "no", 1: "yes"}))
    )
    model = H2OGradientBoostingEstimator(ntrees=5).train(y="y", training_frame=frame)
    x, y = test[["gender", "age"]], test["survived"].to_numpy()
    expected = roc_auc_score(y, model.predict(h2o.H2OFrame(x)).as_data_frame()["yes"])
    explainer = dx.Explainer(model, h2o.H2OFrame(x), y, precalculate=False, verbose=False)
    assert rd.RashomonSet([explainer], test="own").leaderboard["score"][0] == pytest.approx(
        expected
    )
    with pytest.raises(rd.InputError, match="predicts the other class"):
        rd.explain(model, x, 1 - y)


def test_explainers_own_rows_keep_their_weights(parts):
    train, test, _ = parts
    line = LinearRegression().fit(train[["age"]], train["fare"])
    weights = test["sibsp"].to_numpy() + 1.0
    explainer = dx.Explainer(line, test[["age"]], test["fare"], weights=weights, verbose=False)
    errors = line.predict(test[["age"]]) - test["fare"]
    for rset in (
        rd.RashomonSet([explainer], test="own"),
        rd.RashomonSet([explainer], train.assign(w=1), "fare", test="own", weights="w"),
    ):
        assert rset.leaderboard["score"][0] ** 2 == pytest.approx(np.average(errors**2, 0, weights))
    with pytest.raises(rd.InputError, match="the other rows have none"):
        rd.RashomonSet([explainer], train, "fare", test="own")


def test_the_first_class_can_be_the_positive_one(parts, gbm):
    train, test, _ = parts
    logistic = LogisticRegression().fit(train[NUMBERS[:2]], train["survived"])
    died, lived = (
        rd.RashomonSet([gbm, logistic], train, "survived", test=test, positive_class=c, epsilon=1)
        for c in (0, 1)
    )
    profiles = died.model_profile(N=20), lived.model_profile(N=20)
    np.testing.assert_allclose(profiles[0].result["_yhat_"], 1 - profiles[1].result["_yhat_"])
    assert "P(survived = 0)" in repr(profiles[0])
    with pytest.raises(rd.InputError, match="predicts the other class"):
        rd.RashomonSet(died.explainers, train, "survived", test=test)


def test_explainers_of_another_class_or_scale_are_refused(parts):
    train, test, _ = parts
    logistic = LogisticRegression().fit(train[NUMBERS], train["survived"])
    logit = smf.logit("survived ~ gender", train).fit(disp=False)
    of_logs = LinearRegression().fit(train[["age"]], np.log1p(train["fare"]))
    cases = [
        ("survived", logistic, NUMBERS, None, {"positive_class": 0}, "other class"),
        (
            "survived",
            logit,
            ["gender"],
            lambda m, d: 1 - m.predict(d).to_numpy(),
            {},
            "other class",
        ),
        ("survived", logistic, NUMBERS, lambda m, d: m.decision_function(d), {}, "another scale"),
        ("survived", logistic, NUMBERS, lambda m, d: m.predict(d), {}, "another scale"),
        ("fare", of_logs, ["age"], None, {}, "another scale"),
    ]
    for y, model, columns, function, options, message in cases:
        own_y = np.log1p(test[y]) if y == "fare" else test[y]
        explainer = dx.Explainer(
            model, test[columns], own_y, predict_function=function, verbose=False
        )
        with pytest.raises(rd.InputError, match=message):
            rd.RashomonSet([explainer], train, y, test=test, **options)


def test_a_model_that_predicts_nan_is_named(formula_set):
    data = pd.DataFrame({"a": [1.0, 2, 3, 4] * 2, "y": [1.0, 2, 3, 4] * 2})
    rset = formula_set(
        {"fine": lambda d: d["a"], "picky": lambda d: d["a"].where(d["a"] > 0)}, data
    )
    with pytest.raises(rd.ModelError, match="picky predicted NaN"):
        rset.model_profile(variable_splits={"a": [-1, 1]})


def test_weak_models_and_rare_classes_are_flagged(formula_set):
    data = pd.DataFrame(
        {"a": np.arange(200) % 2, "y": np.isin(np.arange(200), [0, 1, 100, 102]).astype(int)}
    )
    text = repr(
        formula_set({"coin": lambda d: d["a"] / 4 + 0.1}, data, epsilon=0.05).model_profile()
    )
    assert "A model with no predictors" in text
    assert "Class '1' is rare: 4 of 200" in text


def test_all_of_dalex_works_on_an_h2o_explainer(parts, gbm):
    test = parts[1]
    explainer = rd.explain(gbm, test, "survived", label="mine")
    expected, row = own_predictions(gbm, test), explainer.data[:1]
    assert (explainer.label, explainer.model) == ("mine", gbm)
    np.testing.assert_allclose(explainer.predict(test), expected, atol=1e-12)
    auc = explainer.model_performance().result["auc"].item()
    assert auc == pytest.approx(roc_auc_score(test["survived"], expected), abs=0.01)
    for kind in ("break_down", "break_down_interactions"):
        assert explainer.predict_parts(row, kind).result["cumulative"].iloc[-1] == pytest.approx(
            expected[0]
        )
    shapley = explainer.predict_parts(row, "shap", B=2).result.query("B == 0")["contribution"]
    assert shapley.sum() == pytest.approx(expected[0] - expected.mean())
    assert explainer.model_parts(B=2, random_state=0).result["variable"].iloc[-2] == "gender"
    residuals = explainer.model_diagnostics().result["residuals"]
    np.testing.assert_allclose(residuals, test["survived"] - expected, atol=1e-12)
    of_numbers = H2OGradientBoostingEstimator(ntrees=5).train(NUMBERS[:2], "survived", parts[2])
    surrogate = rd.explain(of_numbers, test, "survived").model_surrogate()
    assert surrogate.feature_names == NUMBERS[:2]
    fairness = explainer.model_fairness(test["gender"].to_numpy(), "male")
    assert fairness.result.index.tolist() == ["female", "male"]
    stored = explainer.dumps()
    assert b"TreeTable" not in stored  # what was read from a model stays in memory
    np.testing.assert_allclose(pickle.loads(stored).predict(test), expected, atol=1e-12)
