"""Importance with intervals and tests, against hand-computed values and known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import rashomon_dalex as rd
from rashomon_dalex.inference.influence import Influence, Units, q_values
from rashomon_dalex.inference.redrawing import Redrawing

QUIET = {"verbose": False}


def correlated(seed, n=400):
    """y = a + noise, and b only stands in for a."""
    rng = np.random.default_rng(seed)
    a, c = rng.normal(size=(2, n))
    b = 0.8 * a + 0.6 * rng.normal(size=n)
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": a + rng.normal(size=n)})


def by_variable(result, table="estimates"):
    return result.to_frame(table).set_index("variable")


@pytest.fixture(scope="module")
def fitted():
    return rd.fit([LinearRegression(), Ridge(30)], correlated(0), "y", random_state=0, **QUIET)


def test_held_out_rows_are_scored_by_the_models_that_never_saw_them():
    rset = rd.fit([LinearRegression()], correlated(0), "y", metric="mse", random_state=0, **QUIET)
    train, test = rset.rows("train"), rset.rows("test")
    x, folds = train.drop(columns="y"), PredefinedSplit(rset._selection.pool.folds)
    out_of_fold = cross_val_predict(LinearRegression(), x, train["y"], cv=folds)
    on_test = LinearRegression().fit(x, train["y"]).predict(test.drop(columns="y"))
    errors = np.r_[train["y"] - out_of_fold, test["y"] - on_test]
    found = rset.model_parts(**QUIET)
    assert found.unshuffled_losses == pytest.approx([np.mean(errors**2)])
    assert found.facts.rows[0].source == "held_out"
    assert rset.model_parts(data="test", **QUIET).unshuffled_losses == pytest.approx(
        [rset.leaderboard["score"][0]]
    )


def test_intervals_hold_the_importance_of_a_known_function(formula_set):
    """For f = Σ βx, shuffling x raises the MSE by 2 β cov(x, y - f + βx)."""
    a_alone, b_alone = 2 * (1 - 0.4), 2 * 0.5 * (0.8 - 0.8)
    truths = {
        "difference": {"a": a_alone, "b": b_alone},
        "conditional": {"a": 2 * 0.36, "b": 0},
    }
    holds = []
    for seed in range(60):
        functions = {"f": lambda x: x["a"] + x["b"] / 2}
        rset = formula_set(functions, correlated(seed, 800), metric="mse")
        for kind, true in truths.items():
            found = by_variable(rset.model_parts(kind, variables=["a", "b"], **QUIET))
            holds.append([found.conf_low[v] <= true[v] <= found.conf_high[v] for v in true])
    shares = np.reshape(holds, (60, 4)).mean(axis=0)
    assert shares.min() >= 0.88 and 0.93 <= shares.mean() <= 0.99


def test_only_many_held_out_rows_get_fewer_rounds(formula_set):
    rset = formula_set({"f": lambda x: x["a"]}, correlated(0, 50_000))
    asked = [{"N": 10_000}, {"N": None}, {"N": None, "data": "test"}, {"N": None, "B": 7}]
    found = [rset.model_parts(variables="a", **options, **QUIET).facts.B for options in asked]
    assert found == [10, 4, 10, 7]


def test_a_curved_correlate_is_cleared_though_the_model_leans_on_it(formula_set):
    marginal, conditional = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        a = rng.normal(size=800)
        data = pd.DataFrame({"a": a, "b": a**2 + rng.normal(0, 0.5, 800)})
        data["kind"] = np.where(np.abs(a) + rng.normal(0, 0.3, 800) > 1, "far", "near")
        data["y"] = a**2 + rng.normal(size=800)
        functions = {"f": lambda x: (x["a"] ** 2 + x["b"] + (x["kind"] == "far")) / 2}
        rset = formula_set(functions, data)
        marginal.append(by_variable(rset.model_parts(**QUIET))["p_value"][["a", "b", "kind"]])
        conditional.append(by_variable(rset.model_parts("conditional", **QUIET))["p_value"])
    assert (pd.DataFrame(marginal)["b"] < 0.05).all()
    flagged = (pd.DataFrame(conditional) < 0.05).mean()
    assert flagged["a"] == 1 and flagged[["b", "kind"]].mean() <= 0.1


def test_redrawn_values_keep_their_dependence_their_levels_and_their_gaps():
    rng = np.random.default_rng(0)
    a = rng.normal(size=3000)
    b = np.where(a > 1, np.nan, np.sin(2 * a) + rng.normal(0, 0.2, 3000))
    x = np.column_stack([a, b, np.digitize(a + rng.normal(0, 0.5, 3000), [-1, 0, 1])])
    redrawing = Redrawing(x, [False, False, True], 0)
    (new_b,), (new_kind,) = (list(redrawing.draws([j], 1)) for j in (1, 2))
    assert np.array_equal(new_b[:, 0], a) and np.mean(np.isnan(new_b[:, 1]) == (a > 1)) > 0.97
    assert np.nanstd(new_b[:, 1] - np.sin(2 * a)) == pytest.approx(0.2, rel=0.3)
    assert np.nanstd(new_b[:, 1] - b) > 0.2
    for level in range(4):
        old, new = (a[table[:, 2] == level].mean() for table in (x, new_kind))
        assert new == pytest.approx(old, abs=0.1)


def test_copies_of_a_unit_do_not_narrow_the_interval():
    data = correlated(1, 200).assign(unit=range(200))
    copies = pd.concat([data] * 4, ignore_index=True)
    copies["c"] = np.random.default_rng(0).normal(size=800)
    widths = []
    for rows in (data, copies):
        rset = rd.fit([LinearRegression()], rows, "y", split_by="unit", random_state=0, **QUIET)
        found = by_variable(rset.model_parts("difference", **QUIET)).loc["a"]
        widths.append(found["conf_high"] - found["conf_low"])
    assert widths[1] == pytest.approx(widths[0], rel=0.25)


def test_tests_and_limits_agree_and_every_type_shares_them(fitted):
    losses = fitted.model_parts(**QUIET)
    rises, ratios = (by_variable(fitted.model_parts(k, **QUIET)) for k in ("difference", "ratio"))
    pd.testing.assert_frame_equal(by_variable(losses, "increases"), rises)
    tested = rises.dropna(subset="p_value")
    assert list(tested.index) == ["a", *tested.index[1:]] and len(tested) == 3
    assert ((tested["p_value"] < 0.025) == (tested["conf_low"] > 0)).all()
    np.testing.assert_allclose(tested["q_value"], false_discovery_control(tested["p_value"]))
    np.testing.assert_allclose(ratios["p_value"][tested.index], tested["p_value"])
    assert ratios["conf_low"]["a"] > 1
    assert losses.summary()["importance"]["a"] == pytest.approx(rises["estimate"]["a"])
    assert "mean rise in the loss on new rows" in losses.caption()


def test_without_skew_or_folds_the_interval_is_students():
    values = np.r_[-np.arange(1.0, 9), np.arange(1.0, 9)] + 3
    units = Units(np.ones(16), np.arange(16))
    found = Influence.of(np.array([3.0]), units.terms(values), units)
    margin = 2.1314495456 * values.std(ddof=1) / 4
    np.testing.assert_allclose(np.ravel(found.limits(0.95)), [3 - margin, 3 + margin], 1e-6)
    np.testing.assert_allclose(q_values(np.array([0.01, np.nan, 0.04]), 4), [0.04, np.nan, 0.08])


def test_a_variable_that_no_model_uses_has_no_importance_and_no_evidence(formula_set):
    rset = formula_set({"f": lambda x: x["a"]}, correlated(0))
    for kind in ("difference", "conditional"):
        found = by_variable(rset.model_parts(kind, **QUIET)).loc["c"]
        assert found[["estimate", "conf_low", "conf_high", "p_value"]].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"data": "train"}, "not trained on"),
        ({"data": correlated(0)}, "repeat training rows"),
        ({"loss_function": lambda y, p: np.abs(y - p).max()}, "a named metric"),
        ({"N": 8}, "10 independent units"),
    ],
)
def test_no_interval_is_given_where_none_is_valid(fitted, options, why):
    found = fitted.model_parts(**options, **QUIET)
    assert "conf_low" not in found.to_frame() and why in found.facts.why_no_confidence


def test_classes_weights_and_groups_of_variables():
    data = correlated(2, 600).assign(w=np.random.default_rng(0).uniform(0.5, 2, 600))
    data["y"] = pd.cut(data["y"], [-np.inf, -0.7, 0.7, np.inf], labels=["lo", "mid", "up"])
    rset = rd.fit([LogisticRegression()], data, "y", weights="w", random_state=0, **QUIET)
    groups = {"both": ["a", "b"], "noise": "c"}
    together = by_variable(rset.model_parts("conditional", variable_groups=groups, **QUIET))
    alone = by_variable(rset.model_parts("conditional", **QUIET))
    assert together["conf_low"]["both"] > alone["estimate"]["a"] > alone["conf_low"]["a"] > 0
    with pytest.raises(rd.InputError, match="squared error"):
        rset.model_parts("conditional", loss_function="logloss")


def test_the_figure_shows_the_interval_and_each_member(tmp_path):
    learners = [LinearRegression(), HistGradientBoostingRegressor(max_iter=20)]
    rset = rd.fit(learners, correlated(0), "y", epsilon=1, random_state=0, **QUIET)
    found = rset.model_parts("conditional", **QUIET)
    lines = found.plot(path=tmp_path / "f.pdf").axes[0].lines
    table, drawn = found.to_frame(), {line.get_label(): line.get_xdata() for line in lines}
    assert sorted(drawn["Each model"]) == sorted(found.to_frame("models")["estimate"])
    (whiskers,) = (line.get_xdata() for line in lines if line.get_gid() == "whiskers")
    np.testing.assert_array_equal(whiskers.reshape(-1, 3)[:, :2], table[["conf_low", "conf_high"]])
    assert repr(rd.load(found.save(tmp_path / "saved"))) == repr(found)
