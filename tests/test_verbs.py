"""The other verbs, against dalex, scikit-learn, shap, H2O and independent loops."""

import itertools

import numpy as np
import pandas as pd
import pytest
import shap
from sklearn import metrics
from sklearn.datasets import load_iris

import rashomon_dalex as rd


def of_member(result, label, **keys):
    table = result.to_frame("models")
    for key, value in ({"model": label} | keys).items():
        table = table[table[key] == value]
    return table["estimate"].to_numpy()


def looped_ale(predict, data, name, edges):
    """Apley and Zhu's estimator, centred so that its mean over the rows is 0."""
    effects = [0.0]
    for k, (low, high) in enumerate(itertools.pairwise(edges)):
        above = data[name] >= low if k == 0 else data[name] > low
        inside = data[above & (data[name] <= high)]
        step = predict(inside.assign(**{name: high})) - predict(inside.assign(**{name: low}))
        effects.append(effects[-1] + step.mean())
    return np.array(effects) - np.interp(data[name], edges, effects).mean()


def test_ale_equals_a_plain_loop(post_set):
    forest = post_set.explainers["forest"]
    edges = forest.data["x2"].quantile(np.linspace(0, 1, 11)).to_numpy()
    ours = post_set.model_profile("accumulated", data="test", variable_splits={"x2": edges})
    expected = looped_ale(forest.model.predict, forest.data, "x2", edges) + forest.y_hat.mean()
    np.testing.assert_allclose(of_member(ours, "forest"), expected, atol=1e-9)


def test_ale_of_a_line_is_that_line_across_empty_bins(formula_set):
    a = np.r_[np.linspace(0, 1, 30), np.linspace(9.1, 10, 30)]
    rset = formula_set({"line": lambda d: 3 * d["a"]}, pd.DataFrame({"a": a, "y": 3 * a}))
    result = rset.model_profile("accumulated", trim=0).result
    assert np.diff(result["_yhat_"]) == pytest.approx(3 * np.diff(result["_x_"]))


def test_categorical_ale_by_hand_and_in_any_row_order(formula_set):
    # b orders the levels as z, x, y. Neighbours differ by the mean of b over both: 0.5, then 1.5.
    data = pd.DataFrame({"kind": list("xyz") * 4, "b": [1.0, 2, 0] * 4, "y": [1.0, 4, 0] * 4})
    rset = formula_set({"m": lambda d: d["b"] * d["kind"].map({"z": 0, "x": 1, "y": 2})}, data)
    for seed in range(3):
        shuffled = data.sample(frac=1, random_state=seed)
        result = rset.model_profile("accumulated", variables="kind", data=shuffled).result
        assert result["_yhat_"].tolist() == pytest.approx(np.array([0.5, 2, 0]) - 2.5 / 3 + 5 / 3)


@pytest.mark.parametrize("kind", ["accumulated", "conditional"])
def test_kernel_profiles_equal_dalex(post_set, kind):
    splits = {"x2": np.linspace(-2, 2, 7), "x4": np.linspace(-1, 1, 4)}
    ours = post_set.model_profile(kind, data="test", span=0.3, variable_splits=splits)
    for name, grid in splits.items():
        theirs = post_set.explainers["forest"].model_profile(
            kind, N=None, variables=name, variable_splits={name: grid}, span=0.3, verbose=False
        )
        np.testing.assert_allclose(
            of_member(ours, "forest", variable=name), theirs.result["_yhat_"], atol=1e-9
        )


def test_conditional_levels_are_the_mean_predictions_of_their_rows(titanic_set):
    explainer = titanic_set.explainers["GLM_1"]
    ours = titanic_set.model_profile("conditional", data="test", variables="class")
    expected = pd.Series(explainer.y_hat).groupby(explainer.data["class"]).mean()
    np.testing.assert_allclose(of_member(ours, "GLM_1"), expected, atol=1e-12)


def test_ice_equals_dalex(titanic_set, titanic):
    rows, splits = titanic.iloc[[7, 3], :-1], {"age": np.array([2.0, 30, 70])}
    ours = titanic_set.predict_profile(rows, variable_splits=splits)
    for label, explainer in titanic_set.explainers.items():
        theirs = explainer.predict_profile(
            rows, variables="age", variable_splits=splits, verbose=False
        )
        np.testing.assert_allclose(of_member(ours, label), theirs.result["_yhat_"], atol=1e-9)
    assert ours.result["_ids_"].tolist() == [7, 7, 7, 3, 3, 3]
    centred = titanic_set.predict_profile(rows, variable_splits=splits, center=True).result
    expected = ours.result["_yhat_"] - ours.result.groupby("_ids_")["_yhat_"].transform("first")
    np.testing.assert_allclose(centred["_yhat_"], expected, atol=1e-12)


@pytest.mark.parametrize("kind", ["variable_importance", "difference", "ratio"])
def test_permutation_importance_is_near_dalex(post_set, kind):
    ours = post_set.model_parts(kind, B=30).to_frame("models").query("model == 'xgboost'")
    theirs = post_set.explainers["xgboost"].model_parts(type=kind, B=30, N=None, random_state=0)
    expected = theirs.result.set_index("variable")["dropout_loss"]
    assert ours["estimate"].tolist() == pytest.approx(expected[ours["variable"]].tolist(), abs=0.15)


def test_members_share_their_shuffles_and_rank_the_variables(formula_set, post_data):
    members = {
        "one": lambda d: 2 * d["x2"],
        "twin": lambda d: 2 * d["x2"],
        "other": lambda d: 2 * d["x3"],
    }
    rset = formula_set(members, post_data[0])
    parts = rset.model_parts("difference")
    assert (of_member(parts, "one") == of_member(parts, "twin")).all()
    summary = parts.summary()
    assert summary.loc["x2", ["rank_low", "rank_high"]].tolist() == [1, 2]
    assert summary.loc["x1", ["lower", "upper"]].tolist() == [0, 0]
    grouped = rset.model_parts("difference", variable_groups={"pair": ["x2", "x3"]})
    assert of_member(grouped, "one", variable="pair") == of_member(parts, "one", variable="x2")


def test_noise_looks_more_important_on_training_rows(post_set):
    summary = post_set.model_parts("ratio", data="both").summary()
    assert (
        summary.loc[("x5", "train"), "importance"]
        > summary.loc[("x5", "test"), "importance"] + 0.05
    )


def test_impurity_equals_h2o_varimp(titanic_set):
    parts = titanic_set.model_parts("impurity")
    table = parts.to_frame("models").set_index(["model", "variable"])["estimate"]
    for label in ("GBM_1", "XGBoost_1"):
        varimp = titanic_set.explainers[label].model.varimp(use_pandas=True)
        expected = varimp.groupby(varimp["variable"].str.split(".").str[0])["percentage"].sum()
        assert table[label][expected.index].tolist() == pytest.approx(expected.tolist())
    assert "GLM_1" in parts.notes[-1]
    with pytest.raises(rd.InputError, match="recorded while the trees grow"):
        titanic_set.model_parts("impurity", data="test")


def test_shap_equals_the_shap_package_and_adds_up(post_set, post_data):
    forest = post_set.explainers["forest"]
    rows, background = forest.data[:3], post_data[0].drop(columns="y")[:20]
    ours = post_set.predict_parts(rows, data=background)
    expected = shap.KernelExplainer(forest.predict, background).shap_values(
        rows, l1_reg=False, silent=True
    )
    np.testing.assert_allclose(of_member(ours, "forest"), expected.ravel(), atol=1e-8)
    ends = ours.to_frame("predictions").set_index(["model", "row"])
    sums = ours.to_frame("models").groupby(["model", "row"])["estimate"].sum()
    np.testing.assert_allclose(sums[ends.index], ends["prediction"] - ends["baseline"], atol=1e-9)


def test_shap_of_many_variables_by_hand(formula_set):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 11))).add_prefix("v")
    members = {
        "m": lambda d: d["v0"] * d["v1"] + d["v2"],
        "n": lambda d: -0.5 * d["v2"],
        "o": lambda d: d["v2"],
    }
    rset = formula_set(members, data.assign(y=members["m"]))
    background = pd.DataFrame(np.zeros((2, 11))).add_prefix("v")
    parts = rset.predict_parts(pd.Series(np.arange(2.0, 13), data.columns), data=background)
    np.testing.assert_allclose(of_member(parts, "m"), [3, 3, 4] + [0] * 8, rtol=1e-13)
    assert (parts.result["sampling_error"] == 0).all()
    assert parts.result["sign_agreement"][:4].tolist() == pytest.approx([1 / 3, 1 / 3, 2 / 3, 1])
    importance = rset.model_parts("shap", data=data[:5])
    expected = (data["v2"][:5] - data["v2"].mean()).abs().mean()
    assert of_member(importance, "o", variable="v2") == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, "w"])
def test_performance_equals_scikit_learn(formula_set, weights):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"p": rng.integers(1, 10, 200) / 10, "w": rng.integers(0, 4, 200)})
    data["y"] = (rng.random(200) < data["p"]).astype(int)
    members = {"good": lambda d: d["p"], "rough": lambda d: 0.4 + 0.2 * (d["p"] > 0.8)}
    rset = formula_set(members, data, weights=weights, epsilon=0.05)
    performance, test = rset.model_performance(), data[100:]
    independent = {
        "auc": metrics.roc_auc_score,
        "aucpr": metrics.average_precision_score,
        "accuracy": lambda y, p, **w: metrics.accuracy_score(y, p >= 0.5, **w),
        "logloss": metrics.log_loss,
        "rmse": metrics.root_mean_squared_error,
        "mse": metrics.mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    table = performance.result.set_index("label")
    for (label, member), (name, score) in itertools.product(members.items(), independent.items()):
        expected = score(test["y"], member(test), sample_weight=weights and test["w"])
        assert table.loc[label, name] == pytest.approx(expected), name
    assert table["in_set"].tolist() == [True, False]
    for epsilon, size in performance.to_frame("epsilon")[["epsilon", "size"]].to_numpy():
        assert len(rset.with_epsilon(epsilon)) == size


def test_predictions_and_ambiguity_by_hand(formula_set):
    data = pd.DataFrame({"p": [0.1, 0.45, 0.6, 0.8] * 2, "y": ["no", "no", "yes", "yes"] * 2})
    rset = formula_set({"a": lambda d: d["p"], "b": lambda d: d["p"] + 0.2}, data)
    predicted = rset.predict(data[:4])
    assert predicted.result["prediction"].tolist() == pytest.approx([0.2, 0.55, 0.7, 0.9])
    assert predicted.result["upper"].tolist() == pytest.approx([0.3, 0.65, 0.8, 1])
    assert predicted.result["label"].tolist() == ["no", "yes", "yes", "yes"]
    assert predicted.ambiguity == 0.25


@pytest.fixture(scope="module")
def iris_set():
    iris = load_iris(as_frame=True)
    species = pd.Categorical(iris.target_names[iris.target], ["virginica", "setosa", "versicolor"])
    return rd.automl(
        iris.data, species, max_models=3, nfolds=2, epsilon=np.inf, random_state=1, verbose=False
    )


def test_multiclass_through_every_verb(iris_set):
    row, classes = iris_set.rows("test")[:1], ["virginica", "setosa", "versicolor"]
    pair = tuple(row.columns[:2])
    for result in (
        iris_set.model_profile(),
        iris_set.model_profile("accumulated"),
        iris_set.model_profile("conditional"),
        iris_set.model_profile(variables=[pair], grid_points=3),
        iris_set.model_profile(band="total"),
        iris_set.predict_profile(row),
        iris_set.predict(row),
    ):
        table = result.to_frame()
        by_class = [table.loc[table["class"] == name, "estimate"].to_numpy() for name in classes]
        np.testing.assert_allclose(sum(by_class), 1, atol=1e-6)
        assert result.result["_class_"].unique().tolist() == classes
    assert iris_set.predict_parts(row).result["contribution"].sum() == pytest.approx(0, abs=1e-6)
    assert iris_set.model_parts("shap").summary().index[0][0].startswith("petal")
    assert iris_set.model_parts().summary().index[0].startswith("petal")
    test = iris_set.rows("test")
    predicted = iris_set.predict(test).result.pivot(index="_ids_", columns="_class_", values="best")
    expected = metrics.log_loss(test["y"].astype(str), predicted, labels=predicted.columns)
    assert iris_set.model_performance().result["logloss"][0] == pytest.approx(expected, abs=1e-5)


def test_multiclass_with_one_class_named(iris_set):
    models = [explainer.model for explainer in iris_set.explainers.values()]
    train, test = iris_set.rows("train"), iris_set.rows("test")
    one = rd.RashomonSet(models, train, "y", test=test, positive_class="setosa", epsilon=np.inf)
    everything = iris_set.model_profile().result.query("_class_ == 'setosa'")
    np.testing.assert_allclose(one.model_profile().result["_yhat_"], everything["_yhat_"])
    np.testing.assert_allclose(one.explainers[one.best].y_hat, one.predict(test).result["best"])
