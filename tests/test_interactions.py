"""Interactions, against brute force and known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import rashomon_dalex as rd
from rashomon_dalex.scoring.query import Crossing

QUIET = {"verbose": False}


def table(seed, n, mean):
    rng = np.random.default_rng(seed)
    a, c = rng.normal(size=(2, n))
    x = pd.DataFrame({"a": a, "b": 0.7 * a + 0.7 * rng.normal(size=n), "c": c})
    x["kind"] = rng.choice(["u", "v", "w"], n)
    return x.assign(y=mean(x) + rng.normal(size=n))


def crossed(x):
    return x["a"] + np.sin(2 * x["b"]) + x["c"] * (1 + 1.5 * (x["kind"] == "v"))


@pytest.fixture(scope="module")
def pool():
    data = table(0, 500, crossed).assign(w=np.random.default_rng(1).uniform(0.5, 2, 500))
    data.loc[::17, "b"] = np.nan
    options = {"max_models": 6, "nfolds": 2, "epsilon": np.inf, "random_state": 0}
    return rd.automl(data, "y", "fast", weights="w", **options, **QUIET)


def test_h2_of_every_family_equals_brute_force(pool):
    rows, found = pool.rows(N=30), pool.model_interactions(N=30, **QUIET)
    x, weights = rows.drop(columns=["y", "w"]), rows["w"]

    def centred(values):
        return values - np.average(values, weights=weights)

    def variance(values):
        return np.average(values**2, weights=weights)

    for label, explainer in pool.explainers.items():

        def dependence(*names, predict=explainer.predict):
            tiled = pd.concat([x] * 30, ignore_index=True)
            for name in names:
                tiled[name] = x[name].repeat(30).to_numpy()
            return centred(np.average(predict(tiled).reshape(30, 30), axis=1, weights=weights))

        whole = dependence(*x)
        for row in found.to_frame("models").query(f"model == {label!r}").itertuples():
            joint = dependence(row.variable, row.other)
            beyond = variance(joint - dependence(row.variable) - dependence(row.other))
            expected = beyond / variance(whole), beyond / (variance(joint) or 1)
            assert (row.estimate, row.h2) == pytest.approx(expected, abs=1e-9)
        for row in found.to_frame("variable_models").query(f"model == {label!r}").itertuples():
            rest = dependence(*x.columns.drop(row.variable))
            expected = variance(whole - dependence(row.variable) - rest) / variance(whole)
            assert row.h2 == pytest.approx(expected, abs=1e-9)


def test_the_engine_crosses_h2os_models_as_their_own_predict_does(titanic_set):
    rows = titanic_set._selection.dataset.rows
    query = Crossing(rows[:7], donors=rows[100:109], blocks=([0], [1, 2], [0, 3, 4]))
    ours, theirs = (
        np.concatenate([batch for _, batch in one._selection.scorer.answer(query)], axis=1)
        for one in (titanic_set, titanic_set.with_engine("predict"))
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_planted_pair_comes_first_and_is_confirmed(pool, tmp_path):
    found = pool.model_interactions(**QUIET)
    top = found.to_frame().iloc[0]
    assert {top["variable"], top["other"]} == {"c", "kind"} and top["q_value"] < 0.01
    assert set(found.to_frame("variables")["variable"][:2]) == {"c", "kind"}
    assert set(pool.model_interactions("a", N=20, **QUIET).to_frame()["variable"]) == {"a"}
    names = found.plot(path=tmp_path / "f.pdf", labels={"c": "Dose"}).axes[0].get_yticklabels()
    assert names[0].get_text().startswith("Dose × kind (q")
    assert repr(rd.load(found.save(tmp_path / "saved"))) == repr(found)


def test_a_models_false_interaction_is_not_confirmed_on_additive_data(formula_set):
    """The truth bends and jumps along two correlated variables, which their product could mimic."""

    def additive(x):
        return x["a"] ** 2 + 2 * (x["b"] > 0.5)

    p_values = []
    for seed in range(60):
        functions = {"f": lambda x: additive(x) + 0.3 * x["a"] * x["b"]}
        rset = formula_set(functions, table(seed, 800, additive))
        p_values.append(rset.model_interactions(["a", "b"], N=10, **QUIET).to_frame()["p_value"][0])
    assert np.mean(np.array(p_values) < 0.05) <= 0.1 and 0.35 < np.mean(p_values) < 0.65


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_interact_in_the_log_odds(n_classes):
    data = table(0, 900, crossed).drop(columns="kind")
    shares = softmax(np.outer(data["a"] + data["c"], range(n_classes)), axis=1)
    data["y"] = (np.random.default_rng(1).random((900, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    rset = rd.fit([LogisticRegression(C=0.01)], data, "y", random_state=0, **QUIET)
    on_link, on_response = (
        rset.model_interactions(scale=scale, N=40, **QUIET).to_frame()
        for scale in ("link", "response")
    )
    assert (on_link["estimate"] == 0).all() and (on_link["p_value"] == 1).all()
    assert on_response["estimate"].max() > 1e-3


def test_a_true_interaction_of_classes_is_found(formula_set):
    def chance(x):
        return expit(x["a"] * x["c"])

    data = table(0, 1200, crossed)
    data["y"] = (np.random.default_rng(1).random(1200) < chance(data)).astype(int)
    top = formula_set({"f": chance}, data).model_interactions(N=60, **QUIET).to_frame().iloc[0]
    assert (top["variable"], top["other"]) == ("a", "c") and top["p_value"] < 1e-4


def test_a_surface_can_show_the_interaction_alone(formula_set):
    functions = {"f": lambda x: 5 * x["a"] + x["c"] ** 2 + x["a"] * x["c"]}
    rset, grids = formula_set(functions, table(0, 60, crossed)), {"a": [0, 1, 5], "c": [-1, 3]}
    surface = rset.model_profile(variables=[("a", "c")], variable_splits=grids, **QUIET)
    alone = surface.interaction_only()
    found = alone.to_frame()
    np.testing.assert_allclose(found["estimate"], (found["x"] - 2) * (found["x2"] - 1), atol=1e-12)
    assert "Interaction in predicted y" in alone.caption()


def test_the_note_on_cancelling_curves_gives_the_groups_that_resolve_it(formula_set):
    def flipped(x):
        return x["c"] * np.sign(x["a"] - 0.05)

    rset = formula_set({"f": flipped}, table(0, 600, flipped))
    (note,) = (n for n in rset.model_profile(variables="c", **QUIET).notes if "cancel" in n)
    assert note.endswith("pass groups={'a': [0.05]}.")
    grouped = rset.model_profile(variables="c", groups={"a": [0.05]}, **QUIET)
    assert list(grouped.summary()["direction"]) == ["falling", "rising"]
