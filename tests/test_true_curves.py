"""The total band and the corrected profile, through the public calls."""

import h2o
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

import rashomon_dalex as rd
from rashomon_dalex.selection.held_out import fold_scorers
from rashomon_dalex.studies.bands import SCENARIOS
from rashomon_dalex.studies.scenarios import POST


def fitted(data, learner=LinearRegression, **options):
    return rd.fit([learner()], data, "y", nfolds=3, random_state=0, verbose=False, **options)


def holds(profile, truth):
    table = profile.to_frame().assign(true=profile.truth_on_grid(truth)).dropna(subset="conf_low")
    return table["true"].between(table["conf_low"], table["conf_high"]).mean()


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


@pytest.mark.parametrize("type", ["partial", "accumulated"])
def test_a_variable_that_follows_a_cause_in_a_curve_gets_no_effect(type):
    """A line gives `t` all of the effect of `u`."""
    held, rejected = [], []
    for seed in range(20):
        rset = fitted(SCENARIOS["dev_curved"].sample(seed, 800).drop(columns="flag"))
        profile = rset.model_profile(type, variables="t", estimator="corrected", grid_points=15)
        held.append(holds(profile, {"t": 3 * np.exp(-(1.5**2) / 2)}))
        rejected.append(profile.summary()["p_flat"].item() < 0.05)
    assert np.mean(held) > 0.88 and np.mean(rejected) <= 0.15


def test_skewed_outcomes_keep_their_level():
    levels = []
    for seed in range(20):
        data = SCENARIOS["dev_lognormal"].sample(seed)[["t", "u", "v", "y"]]
        curve = fitted(data).model_profile(variables="v", estimator="corrected", grid_points=9)
        levels.append(curve.to_frame()["estimate"].mean() / data["y"].mean())
    assert np.mean(levels) == pytest.approx(1, abs=0.02)


def test_repeating_each_units_row_does_not_narrow_the_band():
    ratios = []
    for seed in range(6):
        once = POST.sample(seed, 300)[["x2", "x3", "x6", "y"]].rename_axis("unit").reset_index()
        single, repeated = (
            fitted(pd.concat([once] * k), split_by="unit").model_profile(grid_points=9).summary()
            for k in (1, 9)
        )
        ratios.append(repeated["conf_width"] / single["conf_width"])
    # As independent rows, they would give a third.
    np.testing.assert_allclose(np.mean(ratios, axis=0), 1, atol=0.15)


def test_the_correction_finds_a_curve_that_a_linear_model_misses():
    true = {"x1": lambda x: 4 * np.sin(1.5 * x), "x2": lambda x: 2 * x, "x6": 0}
    distances, held = [], []
    for seed in range(8):
        rset = fitted(POST.sample(seed, 3000)[["x1", "x2", "x6", "y"]])
        total = rset.model_profile(grid_points=25)
        corrected = rset.model_profile(grid_points=25, estimator="corrected")
        assert total.distance_to(true).loc["x1", "rashomon"] > 2
        distances.append(corrected.distance_to(true)["rashomon"])
        held.append([holds(total, true), holds(corrected, true)])
    assert np.mean(distances, axis=0).max() < 0.35
    assert np.mean(held, axis=0).min() > 0.9


def test_ale_and_partial_dependence_each_get_their_own_truth():
    """For y = ab with correlation r, the first is r(a² + 1) / 2 and the second is flat at 0."""
    held = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        a, own, noise = rng.normal(size=(3, 1500))
        data = pd.DataFrame({"a": a, "b": 0.6 * a + 0.8 * own})
        rset = fitted(data.assign(y=a * data["b"] + noise), lambda: KNeighborsRegressor(15))
        options = {"variables": "a", "estimator": "corrected", "grid_points": 21}
        local, partial = (rset.model_profile(t, **options) for t in ("accumulated", "partial"))
        truths = [(local, lambda x: 0.3 * (x**2 + 1)), (partial, 0), (local, 0)]
        held.append([holds(profile, {"a": true}) for profile, true in truths])
    local, partial, swapped = np.mean(held, axis=0)
    assert min(local, partial) > 0.85 and swapped < 0.1


def test_a_rare_class_has_risks_and_limits_strictly_between_0_and_1():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.uniform(20, 80, 800), "b": rng.normal(size=800)})
    data["y"] = (rng.random(800) < (data["age"] > 55) * 0.2).astype(int)
    table = fitted(data, LogisticRegression).model_profile(estimator="corrected").to_frame()
    values = table[["conf_low", "estimate", "conf_high"]].to_numpy()
    assert (values > 0).all() and (values < 1).all() and (np.diff(values) >= 0).all()


def test_more_columns_than_rows_give_levels_within_the_outcomes_range():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(2, size=(50, 123))).add_prefix("v")
    data["y"] = data["v0"] + rng.normal(size=50)
    profile = fitted(data).model_profile(variables=["v0", "v1", "v2"], estimator="corrected")
    assert profile.to_frame()["estimate"].between(data["y"].min(), data["y"].max()).all()


def test_a_variable_that_the_others_determine_has_no_band():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "free"])
    data = data.assign(total=data["a"] + data["b"], y=data["a"] + rng.normal(size=400))
    profile = fitted(data).model_profile(variables=["total", "free"], grid_points=5)
    has_band = profile.to_frame().groupby("variable")["conf_low"].count()
    assert has_band.to_dict() == {"free": 5, "total": 0}
    assert any("all but determine" in note for note in profile.notes)


def test_a_relative_curve_is_the_ratio_by_hand_and_agrees_with_the_contrast(tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.integers(20, 61, 900), "male": rng.integers(2, size=900)})
    data["y"] = (rng.random(900) < data["age"] / 100 + 0.1 * data["male"]).astype(int)
    rset = fitted(data, LogisticRegression)
    profile = rd.load(rset.model_profile(estimator="corrected").save(tmp_path / "p"))
    for scale in ("difference", "ratio", "odds_ratio"):
        table = profile.relative_to({"age": 30}, scale).to_frame().set_index("x")
        contrast = rset.model_contrast(values={"age": (30, 50)}, scale=scale).to_frame()
        columns = ["estimate", "conf_low", "conf_high"]
        np.testing.assert_allclose(
            table.loc[50, columns].astype(float), contrast[columns].iloc[0], rtol=1e-4
        )
        assert (table.loc[30, columns] == (scale != "difference")).all()
    plain = rset.model_profile(variables="age")
    risks = plain.to_frame().set_index("x")["estimate"]
    pointwise = plain.relative_to({"age": 30.5}, "ratio")
    np.testing.assert_allclose(pointwise.to_frame()["estimate"], risks / risks[[30, 31]].mean())
    whole = pointwise.with_band(simultaneous=True)
    assert whole.summary()["conf_width"].item() > pointwise.summary()["conf_width"].item()
    for reference, message in (
        ({"age": 99}, "beyond"),
        ({"age": "old"}, "a number"),
        ({"x": 1}, "'x'"),
    ):
        with pytest.raises(rd.InputError, match=message):
            plain.relative_to(reference)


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
