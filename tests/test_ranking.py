"""Losses that point the wrong way, models that are far off, and sets that have learnt nothing."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from scipy.stats import mannwhitneyu, norm, rankdata
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

import rashomon_dalex as rd
from rashomon_dalex.inference.chance import Sample, covariance_z, follows_outcomes
from rashomon_dalex.selection.ranking import rank


def risks(seed=0, n=2000, intercept=-1.65):
    """By default a fifth of the rows have the outcome."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    return data.assign(y=(rng.random(n) < expit(data["a"] + intercept)).astype(int))


def amounts(seed=0, n=600):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 2)), columns=list("ab"))
    return data.assign(y=np.exp(data["a"] / 2 + rng.normal(size=n)))


def fitted_set(models, data, **options):
    train, test = data[len(data) // 5 :], data[: len(data) // 5]
    for model in models.values():
        model.fit(train.drop(columns="y"), train["y"])
    return rd.RashomonSet(models, train, "y", test=test, **options)


def correlation(y, y_hat):
    return np.corrcoef(y, y_hat)[0, 1] if np.ptp(y_hat) else 0.0


MEAN = {"mean": lambda d: np.exp(d["a"] / 2 + 0.5)}
RISK = {"true": lambda d: expit(d["a"] - 1.65)}


@pytest.mark.parametrize(
    ("models", "data", "score"),
    [
        (MEAN, amounts, metrics.r2_score),
        (MEAN, amounts, correlation),
        (MEAN, amounts, lambda y, y_hat: -metrics.mean_squared_error(y, y_hat)),
        (RISK, risks, metrics.roc_auc_score),
        (RISK, risks, metrics.average_precision_score),
        (RISK, risks, lambda y, y_hat: metrics.f1_score(y, y_hat > 0.5)),
    ],
)
def test_a_score_is_refused_as_a_loss(formula_set, models, data, score):
    with pytest.raises(rd.InputError, match="A loss must fall"):
        formula_set(models, data(), metric=score)
    with pytest.raises(rd.InputError, match="A loss must fall"):
        formula_set(models, data()).model_parts(loss_function=score)
    assert len(formula_set(models, data(), metric=lambda y, p: 1 - score(y, p))) == 1


def test_the_direction_is_checked_with_weights_and_several_classes():
    data = risks().assign(y=lambda d: d["y"] + (d["b"] > 1))
    models = {"logistic": LogisticRegression()}
    with pytest.raises(rd.InputError, match="A loss must fall"):
        fitted_set(models, data, metric=lambda y, p: np.mean(p.argmax(axis=1) == y))
    own, named = (fitted_set(models, data, metric=m) for m in (metrics.log_loss, "logloss"))
    assert own.info["best_score"] == pytest.approx(named.info["best_score"])
    data["w"] = 1 + (data["c"] > 0)
    with pytest.raises(rd.InputError, match="A loss must fall"):
        rd.RashomonSet(
            models, data[400:], "y", test=data[:400], weights="w", metric=metrics.d2_log_loss_score
        )


@pytest.mark.parametrize(
    "loss",
    [
        metrics.mean_gamma_deviance,
        metrics.mean_squared_log_error,
        metrics.max_error,
        lambda y, y_hat: abs(np.mean(y - y_hat)),
        lambda y, y_hat: metrics.mean_pinball_loss(y, y_hat, alpha=0.9),
    ],
)
def test_losses_are_accepted(formula_set, loss):
    test = amounts()[300:]
    found = formula_set(MEAN, amounts(), metric=loss).info["best_score"]
    assert found == pytest.approx(loss(test["y"], MEAN["mean"](test)))


@pytest.mark.parametrize("function", [metrics.accuracy_score, lambda y, y_hat: (y - y_hat) ** 2])
def test_a_function_that_gives_no_number_is_named(formula_set, function):
    with pytest.raises(rd.InputError, match="must take the observed values.*one number"):
        formula_set(RISK, risks(), metric=function)


def test_a_loss_that_works_in_place_leaves_the_rows_alone(formula_set):
    def in_place(y, y_hat):
        y -= y_hat
        return np.mean(y**2)

    assert formula_set(MEAN, amounts(), metric=in_place).rows()["y"].equals(amounts()["y"])


@pytest.fixture(scope="module")
def forests():
    models = {
        f"{weight} {leaf}": RandomForestClassifier(
            30, min_samples_leaf=leaf, class_weight=weight, random_state=0
        )
        for weight in ("balanced", None)
        for leaf in (10, 40)
    }
    return fitted_set(models, risks(), epsilon=np.inf)


def test_forests_with_class_weights_are_no_members_at_any_epsilon(forests, tmp_path):
    board = forests.leaderboard
    assert board["label"].str.startswith("balanced").tolist() == [False, False, True, True]
    assert board["in_set"].tolist() == [True, True, False, False]
    assert board["excluded"][:2].tolist() == [None, None]
    assert board["excluded"][2:].str.match(r"its mean P\(y = 1\) is 0.[34]").all()
    assert "Excluded at any ε" in repr(forests)
    curve = forests.model_profile(variables="b").result["_yhat_"]
    assert curve.mean() == pytest.approx(0.2, abs=0.03)
    sizes = forests.model_performance().to_frame("epsilon")
    assert sizes["size"].tolist() == [1, 2, 2, 2] and sizes["epsilon"][2:].isna().all()
    forests.model_performance().plot()
    forests.report(tmp_path / "report.html", variables="a", N=50, verbose=False)
    loaded = rd.load(forests.save(tmp_path / "set"))
    assert (repr(loaded), loaded.info) == (repr(forests), forests.info)


def test_the_check_can_be_switched_off(forests):
    pool = forests._selection.pool
    kept = rank(pool.open(pool.entries), pool.dataset, pool.metric, check_calibration=False)
    assert (pool.n_eligible, kept.n_eligible) == (2, 4)
    assert kept.scores.tolist() == sorted(pool.scores, reverse=True)


@pytest.mark.parametrize("positive_class", [1, 0])
@pytest.mark.parametrize(
    "distort", [lambda p: p**0.5, lambda p: p / 5, lambda p: 0.18 + p / 10], ids="+-="
)
def test_the_best_is_the_best_of_the_others(formula_set, distort, positive_class):
    def shown(p):
        return p if positive_class else 1 - p

    models = {
        "off": lambda d: shown(distort(RISK["true"](d))),
        "noisy": lambda d: shown(expit(d["a"] + d["b"] / 2 - 1.7)),
    }
    data = risks().assign(y=lambda d: shown(d["y"]))
    rset = formula_set(models, data, epsilon=0)
    assert (rset.best, len(rset)) == ("noisy", 1)
    assert rset.leaderboard["score"][1] > rset.info["best_score"]
    assert "admits a second" not in repr(rset)


def test_if_all_models_are_off_they_stay_and_a_note_says_so(formula_set):
    rset = formula_set({"a": lambda d: expit(d["a"]), "b": lambda d: expit(d["a"] / 2)}, risks())
    assert len(rset) == 2 and rset.leaderboard["excluded"].isna().all()
    assert "members' predictions are far off" in repr(rset)


def test_a_model_is_not_excluded_because_the_test_rows_have_another_rate(formula_set):
    data = pd.concat([risks(0), risks(1, intercept=-0.5)], ignore_index=True)
    rset = formula_set(RISK | {"later": lambda d: expit(d["a"] - 0.5)}, data)
    assert len(rset) == 2 and "far off: 'true'." in repr(rset)


def test_ordinary_forests_and_boosters_are_not_excluded():
    for seed, (n, intercept) in enumerate([(400, -1.65), (400, 0), (2000, -4), (2000, -1)] * 2):
        models = {
            "forest": RandomForestClassifier(20, random_state=0),
            "stumps": RandomForestClassifier(20, max_depth=2, random_state=0),
            "xgboost": XGBClassifier(n_jobs=1),
            "lightgbm": LGBMClassifier(n_jobs=1, verbose=-1),
        }
        assert len(fitted_set(models, risks(seed, n, intercept), epsilon=np.inf)) == 4


def test_a_biased_mean_excludes_only_under_a_loss_that_cannot_see_it(formula_set):
    models = MEAN | {"median": lambda d: np.exp(d["a"] / 2)}
    models["shifted"] = lambda d: MEAN["mean"](d) + 2
    data = amounts(n=4000)
    blind = formula_set(models, data, metric=lambda y, y_hat: 1 - correlation(y, y_hat))
    assert list(blind.explainers) == ["mean"]
    by_mae, by_rmse = (formula_set(models, data, metric=name) for name in ("mae", "rmse"))
    assert (by_mae.best, len(by_mae), len(by_rmse)) == ("median", 3, 3)
    assert "far off: 'median'" in repr(by_mae) and "far off" not in repr(by_rmse)


def test_on_ranks_of_two_classes_the_z_score_is_mann_and_whitneys():
    data = risks(n=300)
    y, p = data["y"].to_numpy(float), (data["a"] + 3 * data["b"]).to_numpy()
    theirs = mannwhitneyu(p[y == 1], p[y == 0], alternative="greater", use_continuity=False)
    z = covariance_z(y[:, None], rankdata(p)[:, None], Sample(np.ones(300)))
    assert z == pytest.approx(norm.isf(theirs.pvalue), rel=0.05)


@pytest.mark.parametrize("kind", ["rows", "weights", "units", "skewed"])
def test_the_best_of_ten_guesses_seldom_passes(kind):
    rng, passed = np.random.default_rng(1), []
    for _ in range(300):
        units = np.arange(120) // (6 if kind == "units" else 1)
        y, guesses = np.split(rng.normal(size=(120, 11))[units], [1], axis=1)
        if kind == "skewed":
            y, guesses = np.exp(y), np.exp(guesses)
        weights = rng.lognormal(size=120) if kind == "weights" else np.ones(120)
        best = np.cov(y.T, guesses.T, aweights=weights)[0, 1:].argmax()
        sample = Sample(weights, units if kind == "units" else None)
        passed.append(follows_outcomes(y, guesses[:, [best]], sample, n_models=10))
    assert np.mean(passed) <= 0.05


def test_boosters_of_a_coin_flip_do_not_beat_the_null():
    verdicts = []
    for seed in range(20):
        data = risks(seed, 400).assign(y=np.random.default_rng([seed, 1]).integers(2, size=400))
        models = {
            str(depth): XGBClassifier(n_estimators=10, max_depth=depth, n_jobs=1)
            for depth in range(1, 11)
        }
        rset = fitted_set(models, data)
        verdicts.append(rset.info["beats_null"])
        assert verdicts[-1] or "allowing for chance" in " ".join(rset.summary().notes)
    assert verdicts.count(False) >= 18


@pytest.mark.parametrize("metric", ["auc", "aucpr", "accuracy", "logloss", "r2", metrics.log_loss])
def test_a_real_signal_beats_the_null(formula_set, metric):
    rset = formula_set({"true": lambda d: expit(d["a"])}, risks(n=400, intercept=0), metric=metric)
    assert rset.info["beats_null"] is True


def test_a_signal_in_a_few_rows_or_in_the_spread_counts(formula_set):
    data = amounts(n=400).assign(b=np.arange(400) % 40 == 0, y=lambda d: d["a"] + 20 * d["b"])
    assert formula_set({"rare": lambda d: 20 * d["b"]}, data).info["beats_null"] is True
    data = amounts().assign(y=lambda d: np.exp(d["a"]) * d["b"])
    rset = formula_set(
        {"quantile": lambda d: 1.28 * np.exp(d["a"])},
        data,
        metric=lambda y, y_hat: metrics.mean_pinball_loss(y, y_hat, alpha=0.9),
    )
    assert rset.info["beats_null"] is True


def test_a_model_that_scores_worse_than_the_null_does_not_beat_it(formula_set):
    rset = formula_set({"wild": lambda d: 1.9 + 9 * d["a"]}, amounts())
    assert rset.info["beats_null"] is False


def test_rows_of_weight_0_are_no_evidence(formula_set):
    data = amounts().assign(w=np.arange(600) % 100 == 0).astype(float)
    data["y"] = data["a"]
    assert (
        formula_set({"close": lambda d: 0.9 * d["a"]}, data, weights="w").info["beats_null"]
        is False
    )
