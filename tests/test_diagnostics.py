"""Calibration, scores with intervals, and the automatic ε, against independent answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from statsmodels.stats.proportion import proportion_confint

import rashomon_dalex as rd
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.selection.metrics import METRICS, TASK_METRICS


def events(seed, n=1200):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    return x.assign(y=(rng.random(n) < expit(x["a"] - 0.5)).astype(int))


def numbers(seed, n=600):
    x = events(seed, n)
    return x.assign(y=x["a"] + np.random.default_rng([seed, 1]).normal(size=n))


def test_the_calibration_line_and_curve_are_those_of_statsmodels(formula_set):
    data = events(0)
    rset = formula_set({"bold": lambda x: expit(1.5 * x["a"] - 0.4)}, data)
    found, test = rset.model_diagnostics(bins=4), data[600:]
    score = 1.5 * test["a"] - 0.4
    options = {"family": sm.families.Binomial()}
    level = sm.GLM(test["y"], np.ones(600), offset=score, **options).fit(cov_type="HC0")
    slope = sm.GLM(test["y"], sm.add_constant(score), **options).fit(cov_type="HC0")
    line = found.to_frame("calibration").set_index("term")
    for term, fit in (("intercept", level), ("slope", slope)):
        assert line["estimate"][term] == pytest.approx(fit.params.iloc[-1], abs=1e-6)
        ends = line.loc[term, ["conf_low", "conf_high"]].to_numpy(float)
        margin = stats.t.ppf(0.975, test["y"].sum() - 1) * fit.bse.iloc[-1] * np.sqrt(600 / 599)
        np.testing.assert_allclose(ends, fit.params.iloc[-1] + np.array([-margin, margin]), 1e-5)
    bins, curve = test["y"].groupby(pd.qcut(score, 4), observed=True), found.to_frame()
    np.testing.assert_allclose(curve["estimate"], bins.mean())
    wilson = proportion_confint(bins.sum(), bins.size(), method="wilson")
    np.testing.assert_allclose(curve[["conf_low", "conf_high"]].T, wilson, atol=2e-3)
    np.testing.assert_allclose(logit(found.result["y_hat"]), score)


def test_residuals_of_numbers_and_their_figure(formula_set, tmp_path):
    data = numbers(0)
    rset = formula_set({"low": lambda x: 0.4 * x["a"], "high": lambda x: 0.6 * x["a"]}, data)
    found, test = rset.model_diagnostics(), data[300:]
    np.testing.assert_allclose(found.result["residuals"], test["y"] - test["a"] / 2)
    slope, line = np.polyfit(test["a"], test["y"], 1)[0], found.to_frame("calibration").iloc[1]
    expected = [slope / 0.5, slope / 0.6, slope / 0.4]
    assert line[["estimate", "members_low", "members_high"]].tolist() == pytest.approx(expected)
    assert line["p_value"] < 0.001
    residuals, quantiles = found.plot(path=tmp_path / "f.pdf").axes
    (points,) = (one for one in residuals.lines if one.get_label() == "Rows")
    np.testing.assert_allclose(sorted(points.get_ydata()), sorted(found.result["residuals"]))
    assert quantiles.get_xlabel() == "Normal quantile"
    assert repr(rd.load(found.save(tmp_path / "saved"))) == repr(found)


def test_each_of_three_classes_has_its_curve_and_a_perfect_model_no_slope(formula_set, tmp_path):
    data = numbers(0)
    data["y"] = pd.cut(data["y"], [-np.inf, -1, 1, np.inf], labels=["lo", "mid", "up"])
    rset = rd.fit([LogisticRegression()], data, "y", random_state=0, verbose=False)
    found = rset.model_diagnostics()
    shares = (
        found.to_frame()
        .groupby("class")
        .apply(lambda c: c.estimate @ c.n / 600, include_groups=False)
    )
    np.testing.assert_allclose(shares, data["y"].value_counts(normalize=True).sort_index())
    assert len(found.plot(path=tmp_path / "f.pdf").axes) == 3
    sure = formula_set({"f": lambda x: expit(9 * x["a"])}, data.assign(y=data["a"] > 0))
    assert "slope is undefined" in sure.model_diagnostics().caption()
    auc = sure.model_performance().to_frame().iloc[0]
    assert auc["conf_low"] < auc["estimate"] == auc["conf_high"] == 1


@pytest.mark.parametrize("name", [*TASK_METRICS["binary"], "poisson_deviance"])
def test_a_rows_value_is_the_score_plus_its_influence(name):
    rng, metric = np.random.default_rng(0), METRICS[name]
    predicted = rng.integers(1, 20, 80)[None, :, None] / 20  # with ties
    y, weights = 1.0 * (rng.random(80) < predicted.ravel()), rng.uniform(0.5, 2, 80)

    def scored(how, weights):
        return how(Target("y", ("0", "1"), 1), Rows((), np.empty((80, 0)), y, weights), predicted)[
            0
        ]

    score, step = scored(metric.scores, weights), 1e-7 * weights.sum()
    slopes = [(scored(metric.scores, weights + step * row) - score) / 1e-7 for row in np.eye(80)]
    np.testing.assert_allclose(scored(metric.row_scores, weights), np.add(score, slopes), atol=1e-4)


def test_the_new_scores_are_scikit_learns(formula_set):
    data = events(0)
    test, rset = data[600:], formula_set({"f": lambda x: expit(x["a"] - 0.5)}, data)
    brier = metrics.brier_score_loss(test["y"], expit(test["a"] - 0.5))
    assert rset.model_performance().result["brier"][0] == pytest.approx(brier)
    data["y"] = np.random.default_rng(0).poisson(np.exp(data["a"]))
    rset = formula_set({"f": lambda x: np.exp(x["a"])}, data, metric="poisson_deviance")
    deviance = metrics.mean_poisson_deviance(data["y"][600:], np.exp(test["a"]))
    assert rset.leaderboard["score"][0] == pytest.approx(deviance)
    signed = formula_set({"f": lambda x: x["a"]}, numbers(0))
    assert "poisson_deviance" not in signed.model_performance().result
    with pytest.raises(rd.InputError, match="negative values"):
        rd.fit([Ridge()], numbers(0), "y", metric="poisson_deviance")


def test_intervals_of_scores_hold_the_scores_on_new_rows(formula_set):
    functions = {
        "f": lambda x: expit(x["a"] - 0.5),
        "g": lambda x: expit(x["a"] + x["b"] / 2 - 0.5),
    }
    true = formula_set(functions, events(999, 400_000)).model_performance().to_frame()["estimate"]
    holds = []
    for seed in range(100):
        found = formula_set(functions, events(seed, 500)).model_performance().to_frame()
        holds.append(true.between(found["conf_low"], found["conf_high"]))
    assert np.mean(holds, axis=0).min() >= 0.88 and 0.93 <= np.mean(holds) <= 0.98


def test_the_automatic_epsilon_keeps_the_true_best_and_drops_the_clearly_worse(formula_set):
    functions = {f"b{k}": lambda x, k=k: x["a"] + 0.04 * k * x["b"] for k in (-2, -1, 0, 1, 2)}
    functions["poor"] = lambda x: 0.3 * x["a"]
    kept = pd.DataFrame(
        formula_set(functions, numbers(seed), epsilon="auto").leaderboard.set_index("label").in_set
        for seed in range(80)
    ).mean()
    assert kept["b0"] >= 0.95 and kept["poor"] == 0 and kept["b2"] < 1


def test_an_automatic_epsilon_is_kept_named_and_refused_early(tmp_path):
    learners = [LinearRegression(), Ridge(5), Ridge(2000)]
    rset = rd.fit(learners, numbers(0), "y", epsilon="auto", random_state=0, verbose=False)
    assert len(rset) == 2 and rset.epsilon == rset.entry_epsilons.iloc[1]
    loaded = rd.load(rset.save(tmp_path / "set"))
    assert repr(loaded) == repr(rset) and "cannot tell from the best" in " ".join(
        repr(rset).split()
    )
    assert not rset.with_epsilon(0.05).facts.epsilon_is_auto
    with pytest.raises(rd.InputError, match="named metric"):
        rd.plan_automl(numbers(0), "y", epsilon="auto", metric=metrics.max_error)


def test_stability_is_that_of_a_bootstrap_of_the_test_rows(formula_set):
    data, slopes = numbers(0), np.array([1, 0.8, 0.65, 0.2])
    rset = formula_set({f"s{s}": lambda x, s=s: s * x["a"] for s in slopes}, data, epsilon=0.05)
    test = data[300:].to_numpy()[np.random.default_rng(0).integers(300, size=(2000, 300))]
    errors = np.sqrt(((test[..., [2]] - slopes * test[..., [0]]) ** 2).mean(axis=1))
    expected = (errors <= 1.05 * errors.min(axis=1, keepdims=True)).mean(axis=0)
    found = rset.summary()["stability"][[f"s{s}" for s in slopes]]
    np.testing.assert_allclose(found, expected, atol=0.05)
    assert ((expected > 0.05) & (expected < 0.95)).any()
