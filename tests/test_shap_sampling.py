"""SHAP values of more than eight variables, where the orders of the variables are sampled."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import rashomon_dalex as rd
from rashomon_dalex.explanations import shapley


def product(d):
    return d["v0"] * d["v1"] * d["v2"] * d["v3"]


def case(formula_set, n_variables, member=product):
    """A set, a row of twos, and a background row of zeros: the four factors get 16 / 4 each."""
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, n_variables))).add_prefix("v")
    rset = formula_set({"m": member}, data.assign(y=product(data)))
    return rset, data[:1] * 0 + 2, data[:1] * 0


def test_nine_variables_and_a_four_way_product_are_exact(formula_set):
    rset, row, zeros = case(formula_set, 9)
    parts = rset.predict_parts(row, data=zeros)
    np.testing.assert_allclose(parts.result["contribution"], [4] * 4 + [0] * 5)
    assert (parts.to_frame()["sampling_error"] == 0).all()
    assert parts.title.startswith("SHAP values (exact)")


def test_the_sampling_error_is_small_and_is_the_real_one(formula_set):
    rset, row, zeros = case(formula_set, 16)
    results = [rset.predict_parts(row, data=zeros, random_state=seed) for seed in range(20)]
    values, errors = (
        np.array([parts.result[name] for parts in results])
        for name in ("contribution", "sampling_error")
    )
    assert (errors.max(axis=1) <= 0.01 * values.max(axis=1)).all()
    assert np.sqrt(np.mean(((values[:, :4] - 4) / errors[:, :4]) ** 2)) == pytest.approx(1, abs=0.3)
    assert not values[:, 4:].any() and not errors[:, 4:].any()
    np.testing.assert_allclose(values.sum(axis=1), 16)
    assert not any("limit of work" in note for parts in results for note in parts.notes)


def test_a_note_says_when_the_limit_of_work_stopped_the_sampling(formula_set, monkeypatch):
    monkeypatch.setattr(shapley, "MOST_EXTRA_PREDICTIONS", 10_000)
    rset, row, zeros = case(formula_set, 16)
    parts = rset.predict_parts(pd.concat([row, zeros], ignore_index=True), data=zeros)
    assert "limit of work. In 1 of 2 rows" in parts.notes[-1]
    assert parts.summary()["sampling_error"].max() == parts.info["sampling_error"] > 0.04


def test_importance_reports_an_error_for_about_the_work_of_one_round(formula_set):
    sizes = []

    def counted(d):
        sizes.append(len(d))
        return product(d)

    rset, _, _ = case(formula_set, 12, counted)
    sizes.clear()
    importance = rset.model_parts("shap")
    assert sum(sizes) < 1.05 * 100 * 100 * 2 * (12 + 1)  # rows x background x both ways x steps
    assert 0 < importance.info["sampling_error"] < importance.to_frame("values")["estimate"].max()


def test_sampled_values_of_three_classes_and_weighted_rows_are_near_the_exact_ones(monkeypatch):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(120, 10))).add_prefix("v")
    data = x.assign(y=np.array(list("abc"))[x.iloc[:, :3].to_numpy().argmax(axis=1)])
    models = {str(c): LogisticRegression(C=c).fit(x[:80], data["y"][:80]) for c in (0.3, 1)}
    data["w"] = rng.integers(1, 5, 120)
    rset = rd.RashomonSet(models, data[:80], "y", test=data[80:], weights="w", epsilon=np.inf)
    monkeypatch.setattr(shapley, "MOST_EXTRA_PREDICTIONS", 0)
    sampled = [rset.predict_parts(x[:2], N=None, random_state=seed).result for seed in range(10)]
    monkeypatch.setattr(shapley, "MOST_ENUMERATED", 10)
    exact = rset.predict_parts(x[:2], N=None).result["contribution"]
    scores = [(table["contribution"] - exact) / table["sampling_error"] for table in sampled]
    assert np.sqrt(np.mean(np.square(scores))) == pytest.approx(1, abs=0.2)
