"""The total band and the corrected profile."""

import h2o
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import norm

import rashomon_dalex as rd
from rashomon_dalex.explanations.cross_fitting import fold_scorers
from rashomon_dalex.inference import truth
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.basis import Basis
from rashomon_dalex.inference.dependence import Predictors
from rashomon_dalex.inference.smoothing import Clustered, smooth
from rashomon_dalex.studies.scenarios import POST


def test_fold_models_give_h2os_holdout_predictions(titanic_set):
    selection = titanic_set._selection
    train, folds = selection.dataset.train, selection.pool.folds
    ours = np.empty((len(titanic_set), len(train)))
    for fold, scorer in enumerate(fold_scorers(selection.scorer, 3)):
        ours[:, folds == fold] = scorer.predict(train[folds == fold])[..., 0]
    for predictions, (label, explainer) in zip(ours, titanic_set.explainers.items(), strict=True):
        model = explainer.model
        if label.startswith("Ensemble"):
            bases = [h2o.get_model(name) for name in model.base_models]
            coefficients, margin = model.metalearner().coef(), 0
            for base in bases:
                p = holdout(base).clip(1e-9, 1 - 1e-9)
                margin += coefficients[base.model_id] * np.log(p / (1 - p)).clip(-19)
            expected = 1 / (1 + np.exp(-margin - coefficients["Intercept"]))
        else:
            expected = holdout(model)
        np.testing.assert_allclose(predictions, expected, atol=5e-5, err_msg=label)


def holdout(model):
    return model.cross_validation_holdout_predictions().as_data_frame()["p1"].to_numpy()


@pytest.mark.parametrize(
    ("corrected", "its_error", "variance"),
    [
        (2.0, 1.0, 2 + (2 / 3) * 2 + 4 / 8),  # members, jackknife and averaging
        (5.0, 2.0, 9 - 4 + 4 / 8),  # the gap's square, less the corrected curve's variance
        (2.0, 3.0, 9),
    ],
)
def test_the_total_variance_by_hand(corrected, its_error, variance):
    members, folds = np.array([[1.0], [3.0]]), np.array([[1.0], [2.0], [3.0]])
    averaging = truth.of_averaging(np.array([[0.0], [4.0]]), np.ones(2), n_rows=8)
    check = truth.Estimate(np.array([corrected]), np.array([[its_error]]))
    estimate = truth.total(members, folds, averaging, check)
    assert np.ravel(estimate.limits(Band("total"))) == pytest.approx(
        norm.interval(0.95, 2, variance**0.5)
    )


def test_a_simultaneous_band_over_independent_points_is_sidaks():
    estimate = truth.Estimate(np.zeros(10), np.eye(10))
    _, upper = estimate.limits(Band("total", B=50_000, simultaneous=True))
    assert upper == pytest.approx(norm.ppf((1 + 0.95**0.1) / 2), abs=0.02)


def test_adjusted_level_means_equal_statsmodels():
    rng = np.random.default_rng(0)
    levels, covariate, y = (
        rng.integers(3, size=50) * 1.0,
        rng.normal(size=(50, 1)),
        rng.normal(size=50),
    )
    basis, precisions = (
        Basis.levels(levels, np.arange(3.0))[0].adjusted_for(covariate),
        rng.random(50),
    )
    curves, factors = smooth([basis], y[None], precisions)
    fit = sm.WLS(y, basis.at_rows, precisions).fit()
    np.testing.assert_allclose(curves[0], fit.params[:3], atol=1e-7)
    np.testing.assert_allclose(factors.T @ factors, fit.normalized_cov_params[:3, :3], atol=1e-7)


@pytest.mark.parametrize(
    ("curve", "widest"),
    [
        (lambda x: np.sin(2 * x), 0.8),
        (lambda x: 3 * np.sin(9 * x), 1.3),
        (lambda x: 0.1 * x, 0.5),  # a slope of two standard errors
        (lambda x: 3.0 * (x > 0.3) - x, 0.6),
        (lambda x: np.tanh(8 * x), 0.6),
    ],
)
def test_the_splines_band_holds_a_known_curve(curve, widest):
    rng, grid, inside, widths = np.random.default_rng(0), np.linspace(-1.9, 1.9, 30), [], []
    for _ in range(100):
        x = rng.uniform(-2, 2, 400)
        y = 1e6 + curve(x) + rng.normal(size=400)
        curves, factors = smooth(Basis.splines(x, grid), y[None], np.ones(400))
        lower, upper = truth.Estimate(curves[0] - 1e6, factors).limits(Band("corrected"))
        inside.append((lower <= curve(grid)) & (curve(grid) <= upper))
        widths.append(np.mean(upper - lower))
    assert 0.92 < np.mean(inside) < 0.99
    assert np.mean(widths) < widest
    assert max(widths) < max(widest, 0.8)


def test_the_band_holds_in_long_tails():
    rng, grid, inside = np.random.default_rng(0), np.linspace(-20, 20, 30), []
    for _ in range(40):
        x = rng.standard_cauchy(1000)
        y = np.tanh(x) + rng.normal(size=1000)
        curves, factors = smooth(Basis.splines(x, grid), y[None], np.ones(1000))
        lower, upper = truth.Estimate(curves[0], factors).limits(Band("corrected"))
        inside.append((lower <= np.tanh(grid)) & (np.tanh(grid) <= upper))
    assert np.mean(inside) > 0.88


def test_a_clear_jump_on_a_line_gets_statsmodels_fit():
    rng, grid = np.random.default_rng(0), np.array([2, 11, 11.5, 12, 28])
    x, covariate = rng.integers(30, size=2000) * 1.0, rng.normal(size=(2000, 1))
    y = 5 * (x >= 12) + 0.4 * x + covariate[:, 0] + rng.normal(size=2000)
    curves, factors = smooth(
        [b.adjusted_for(covariate) for b in Basis.splines(x, grid)], y[None], np.ones(2000)
    )
    fit = sm.OLS(y, np.column_stack([x**0, x, x >= 12, covariate - covariate.mean()])).fit()
    expected = fit.get_prediction(np.column_stack([grid**0, grid, [0, 0, 0.5, 1, 1], 0 * grid]))
    errors, observed = np.sqrt((factors**2).sum(axis=0)), grid != 11.5
    np.testing.assert_allclose(curves[0], expected.predicted_mean, atol=0.03)
    np.testing.assert_allclose(errors[observed], expected.se_mean[observed], rtol=0.3)
    assert errors[2] == pytest.approx(2.5, abs=0.1)  # no row tells on which side 11.5 lies


@pytest.mark.parametrize("x", [np.arange(20.0), np.append(np.zeros(500), np.arange(6.0))])
def test_a_constant_outcome_stays_flat_with_no_room_for_a_jump(x):
    curves, factors = smooth(Basis.splines(x, np.arange(5.0)), np.full((2, len(x)), 7.0), x**0)
    np.testing.assert_allclose(curves, 7)
    assert np.isfinite(factors).all()


def test_clustered_level_means_equal_statsmodels():
    rng, units = np.random.default_rng(0), np.arange(90) // 6
    levels, y = rng.integers(3, size=90) * 1.0, rng.normal(size=15)[units] + rng.normal(size=90)
    (basis,) = Basis.levels(levels, np.arange(3.0))
    robust = {"groups": units, "use_correction": False}
    fit = sm.OLS(y, basis.at_rows).fit(cov_type="cluster", cov_kwds=robust)
    _, factors = smooth([basis], y[None], np.ones(90), Clustered(units, fit.resid))
    np.testing.assert_allclose(factors.T @ factors, fit.cov_params(), atol=1e-7)


def test_repeating_each_units_row_does_not_narrow_the_bands(tmp_path):
    once = POST.sample(n=400)[["x2", "x3", "x6", "y"]].rename_axis("unit").reset_index()
    options = {"include_algos": ["GLM"], "max_models": 1, "random_state": 1, "verbose": False}
    rsets = [rd.automl(pd.concat([once] * k), "y", split_by="unit", **options) for k in (1, 9)]
    rsets[1] = rd.load(rsets[1].save(tmp_path / "set"))
    for asked in ({"band": "total"}, {"estimator": "corrected"}):
        single, repeated = (r.model_profile(**asked).summary()["conf_width"] for r in rsets)
        assert (repeated > 0.85 * single).all()  # as independent rows, they would give a third
        assert repeated["x6"] < 1.3 * single["x6"]


def test_density_ratios_equal_the_normal_formula():
    a, own = np.random.default_rng(0).normal(size=(2, 20_000))
    b = 0.4 * a + np.sqrt(0.84) * own
    found = Predictors(np.column_stack([a, np.exp(b)]), [False, False]).dependence(
        1, np.ones(len(a), bool)
    )
    expected = norm.pdf(b) / norm.pdf(b, 0.4 * a, np.sqrt(0.84))
    assert np.median(np.abs(found.ratios / expected - 1)) < 0.01


def test_the_correction_finds_a_curve_that_a_linear_model_misses():
    data = POST.sample(seed=2, n=3000)[["x1", "x2", "x6", "y"]]
    data = data.assign(
        x6=data["x6"].map({0: "u", 1: "v"}), x2=data["x2"].mask(data.index % 50 == 0)
    )
    rset = rd.automl(data, "y", include_algos=["GLM"], max_models=1, random_state=1, verbose=False)
    true = {"x1": lambda x: 4 * np.sin(1.5 * x), "x2": lambda x: 2 * x, "x6": 0}
    plain, corrected = rset.model_profile(), rset.model_profile(estimator="corrected")
    assert plain.distance_to(true).loc["x1", "rashomon"] > 2
    assert (corrected.distance_to(true)["rashomon"] < 0.35).all()
    total = rset.model_profile(band="total")
    assert total.result["_yhat_"].tolist() == pytest.approx(plain.result["_yhat_"].tolist())
    for profile in (total, rset.model_profile(estimator="corrected", simultaneous=True)):
        values, table = pd.Series(profile.truth_on_grid(true)), profile.to_frame()
        assert values.between(table["conf_low"], table["conf_high"]).mean() > 0.95
        assert "for the true curve" in repr(profile)


def test_probabilities_stay_within_their_range_in_groups(titanic_set):
    table = titanic_set.model_profile(
        estimator="corrected", variables=["age", "class"], groups="gender"
    ).to_frame()
    assert table[["conf_low", "conf_high"]].stack().between(0, 1).all()
    means = table.groupby(["variable", "group"])["estimate"].mean()
    assert means["age", "female"] > means["age", "male"] + 0.3


def test_rows_without_a_confidence_band_say_how_to_get_one(titanic_set, titanic):
    with pytest.raises(rd.InputError, match="data='all', 'train' or 'test'"):
        titanic_set.model_profile(estimator="corrected", data=titanic)
    with pytest.raises(rd.InputError, match="needs a confidence band"):
        titanic_set.model_profile(band="range", simultaneous=True)
