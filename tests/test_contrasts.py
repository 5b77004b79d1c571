"""`model_contrast` against regressions of statsmodels, known truths and sums by hand."""

from pathlib import Path

import h2o
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from h2o.estimators import H2OGeneralizedLinearEstimator
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.linear_model import LinearRegression

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server

QUIET = {"verbose": False}
FIT = QUIET | {"epsilon": np.inf, "random_state": 0, "nfolds": 3}


def trial(seed, n=600):
    """`dose` adds 1 among the young and 2 among the old; `arm` adds 0, 1 and 3."""
    rng = np.random.default_rng(seed)
    age = rng.integers(20, 80, n)
    data = pd.DataFrame(
        {
            "age": age,
            "dose": (rng.random(n) < expit((age - 50) / 30)).astype(int),
            "arm": rng.choice(["a", "b", "c"], n),
        }
    )
    arm = data["arm"].map({"a": 0, "b": 1, "c": 3})
    return data.assign(
        y=10 + age / 10 + data["dose"] * (1 + (age >= 50)) + arm + rng.normal(size=n)
    )


def ols(formula):
    return lambda X, y: smf.ols(formula, X.assign(y=y)).fit()


LEARNERS = {"right": ols("y ~ age + dose * I(age >= 50) + arm"), "blind": ols("y ~ age + arm")}


@pytest.fixture(scope="module")
def data():
    return trial(0)


@pytest.fixture(scope="module")
def rset(data):
    return rd.fit(LEARNERS, data, "y", **FIT)


@pytest.fixture(scope="module")
def grouped(rset):
    return rset.model_contrast(groups={"age": [50]}, **QUIET)


def test_defaults_are_quartiles_and_each_level_against_the_first(data, rset):
    table = rset.model_contrast(**QUIET).to_frame()
    low, high = map(str, np.quantile(data["age"], [0.25, 0.75], method="inverted_cdf"))
    assert table[["variable", "reference", "value"]].to_numpy().tolist() == [
        ["age", low, high],
        ["dose", "0", "1"],
        ["arm", "a", "b"],
        ["arm", "a", "c"],
    ]
    assert list(table)[3:] == [
        *("estimate", "std_error", "conf_low", "conf_high", "p_value"),
        *("members_low", "members_high", "best", "reason"),
    ]


def test_levels_and_their_covariance_match_the_right_regression(data, rset):
    contrast = rset.model_contrast("arm", level=0.9, **QUIET)
    fitted = smf.ols("y ~ age + dose * I(age >= 50) + arm", data).fit(cov_type="HC3")
    terms, table = ["arm[T.b]", "arm[T.c]"], contrast.to_frame()
    assert np.allclose(table["estimate"], fitted.params[terms], atol=0.4 * fitted.bse[terms].min())
    assert np.allclose(contrast.covariance, fitted.cov_params().loc[terms, terms], rtol=0.25)
    assert np.allclose(np.diag(contrast.covariance), table["std_error"] ** 2)
    assert np.allclose(table["conf_high"] - table["estimate"], norm.ppf(0.95) * table["std_error"])
    members = contrast.to_frame("models").groupby("value")["estimate"]
    assert np.allclose(table[["members_low", "members_high"]], members.agg(["min", "max"]))


def test_a_reference_changes_only_the_arithmetic(rset):
    against_a = rset.model_contrast("arm", **QUIET)
    (b, c), covariance = against_a.to_frame()["estimate"], against_a.covariance.to_numpy()
    against_c = rset.model_contrast(values={"arm": "c"}, **QUIET).to_frame()
    assert list(against_c["estimate"]) == pytest.approx([-c, b - c])
    pair = rset.model_contrast(values={"arm": ("c", "b")}, **QUIET).to_frame().iloc[0]
    assert pair["estimate"] == pytest.approx(b - c)
    assert pair["std_error"] ** 2 == pytest.approx(np.array([1, -1]) @ covariance @ [1, -1])


@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_a_contrast_is_a_point_of_the_relative_profile(rset, scale):
    table = rset.model_contrast(values={"age": (60, 30, 70)}, scale=scale, **QUIET).to_frame()
    profile = rset.model_profile(variables="age", estimator="corrected", **QUIET)
    curve = profile.relative_to({"age": 60}, scale).to_frame().set_index("x").loc[[30, 70]]
    columns = ["estimate", "conf_low", "conf_high"]
    assert np.allclose(table[columns], curve[columns], atol=0.05 * table["std_error"].min())


def test_intervals_hold_the_truth_though_one_member_is_blind():
    """Over 20 data sets, of three contrasts in each of two groups, and their differences."""
    errors = []
    for seed in range(20):
        rset = rd.fit(LEARNERS, trial(seed, 300), "y", **FIT | {"nfolds": 2})
        contrast = rset.model_contrast(groups={"age": [50]}, **QUIET)
        table = pd.concat([contrast.to_frame(), contrast.to_frame("differences")])
        truth = [1, 2, 1, 3, 1, 3, 1, 0, 0]
        errors.append((table["estimate"] - truth) / table["std_error"])
    assert np.mean(np.abs(errors) < 1.96) > 0.9
    assert 0.75 < np.std(errors) < 1.2 and np.abs(np.mean(errors, axis=0)).max() < 0.75


def test_differences_follow_from_the_groups_contrasts(grouped):
    table, covariance = grouped.to_frame(), grouped.covariance.to_numpy()
    row = grouped.to_frame("differences").iloc[0]
    assert row[["variable", "group", "reference_group"]].tolist() == [
        "dose",
        "age ≥ 50",
        "age < 50",
    ]
    assert row["estimate"] == pytest.approx(table["estimate"][1] - table["estimate"][0])
    assert row["std_error"] ** 2 == pytest.approx(np.array([-1, 1]) @ covariance[:2, :2] @ [-1, 1])
    assert row["p_value"] == pytest.approx(2 * norm.sf(abs(row["estimate"]) / row["std_error"]))


@pytest.mark.parametrize(("scale", "link"), [("ratio", np.log), ("odds_ratio", logit)])
def test_ratios_match_the_two_by_two_table(scale, link):
    rng, n = np.random.default_rng(0), 1500
    data = pd.DataFrame({"dose": rng.integers(2, size=n), "noise": rng.normal(size=n)})
    data["y"] = (rng.random(n) < 0.2 + 0.2 * data["dose"]).astype(int)
    rset = rd.fit([lambda X, y: smf.logit("y ~ dose", X.assign(y=y)).fit(disp=0)], data, "y", **FIT)
    row = rset.model_contrast("dose", scale=scale, **QUIET).to_frame().iloc[0]
    risks, sizes = data.groupby("dose")["y"].agg(["mean", "size"]).T.to_numpy()
    variances = (
        (1 - risks) / risks if scale == "ratio" else 1 / (risks * (1 - risks))
    )  # Katz, Woolf
    error = np.sqrt((variances / sizes).sum())
    assert np.log(row["estimate"]) == pytest.approx(np.diff(link(risks))[0], abs=0.2 * error)
    assert row["std_error"] == pytest.approx(error, rel=0.05)
    assert row["conf_low"] * row["conf_high"] == pytest.approx(row["estimate"] ** 2)


def test_weights_and_clusters_match_weighted_least_squares():
    rng, units = np.random.default_rng(0), np.repeat(np.arange(120), 6)
    data = pd.DataFrame({"clinic": units, "dose": units % 2, "x": rng.normal(size=720)})
    data["w"] = np.where(data["x"] > 0, 4.0, 1.0)
    data["y"] = data["dose"] * (1 + 2 * (data["x"] > 0)) + rng.normal(size=120)[units]
    rset = rd.fit([LinearRegression()], data, "y", weights="w", split_by="clinic", **FIT)
    table = rset.model_contrast(**QUIET).to_frame().set_index("variable")
    model = smf.wls("y ~ dose + x", data, weights=data["w"])
    fitted = model.fit(cov_type="cluster", cov_kwds={"groups": units})
    error = fitted.bse["dose"]
    assert table["estimate"]["dose"] == pytest.approx(fitted.params["dose"], abs=0.5 * error)
    assert table["std_error"]["dose"] == pytest.approx(error, rel=0.2)
    # With four times the weight above 0, the upper quartile is at 1 − 0.25 × 2.5 / 4.
    assert float(table["value"]["x"]) == pytest.approx(norm.ppf(1 - 0.625 / 4), abs=0.15)


def test_classes_and_dates():
    rng, n = np.random.default_rng(0), 500
    days = rng.integers(0, 100, n)
    data = pd.DataFrame(
        {"day": pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + days * pd.Timedelta("1D")}
    )
    data["x"] = rng.normal(size=n)
    data["y"] = np.where(rng.random(n) < 0.1 + days / 200, "late", rng.choice(["u", "v"], n))
    rset = rd.automl(data, "y", "fast", include_algos=["GLM"], max_models=1, **FIT)
    contrast = rset.model_contrast(values={"day": ["2024-01-11", "2024-03-31"]}, **QUIET)
    table = contrast.to_frame().set_index("class")
    assert set(table["value"]) == {"2024-03-31"}
    assert (abs(table["estimate"] - [0.4, -0.2, -0.2]) < 3 * table["std_error"]).all()
    assert "P(y = late) rises by" in contrast.sentences()[0]
    assert [ax.get_title() for ax in contrast.plot().axes] == ["y = late", "y = u", "y = v"]


def test_values_beyond_the_rows_get_a_reason_and_no_numbers(rset):
    contrast = rset.model_contrast(values={"age": (40, 60, 120)}, groups="dose", **QUIET)
    for table in (contrast.to_frame(), contrast.to_frame("differences")):
        numbers = table[["estimate", "std_error", "conf_low", "conf_high", "p_value"]]
        assert numbers.isna().eq(table["value"] == "120", axis=0).all(axis=None)
        assert table["reason"].notna().equals(table["value"] == "120")
    assert (
        "'age: 120 vs 40 (0)', 'age: 120 vs 40 (1)': at 120, the value lies beyond"
        in contrast.notes[-1]
    )
    assert contrast.sentences()[1].startswith("The rows cannot compare mean y at age 120 with")
    nothing = rset.model_contrast(values={"age": (40, 120)}, scale="ratio", **QUIET)
    assert "has no estimate" in nothing.caption() and nothing.plot() and repr(nothing)


def test_without_folds_the_test_rows_alone_count(data):
    train, test = data[:300], data[300:]
    rset = rd.RashomonSet({"a": LEARNERS["right"](train, train["y"])}, train, "y", test=test)
    contrast = rset.model_contrast("arm", **QUIET)
    fitted = smf.ols("y ~ age + dose * I(age >= 50) + arm", test).fit()
    errors = fitted.bse[["arm[T.b]", "arm[T.c]"]]
    assert np.allclose(contrast.to_frame()["std_error"], errors, rtol=0.2)
    assert "Computed on 300 test rows" in contrast.caption()


def test_without_held_out_rows_there_is_only_what_the_models_say(data):
    server.connection()
    frame = h2o.H2OFrame(data, column_types={"arm": "enum"})
    model = H2OGeneralizedLinearEstimator(lambda_=0, nfolds=2, seed=1)
    model.train(y="y", training_frame=frame)
    contrast = rd.RashomonSet([model], data, "y").model_contrast("arm", **QUIET)
    table, fitted = contrast.to_frame(), smf.ols("y ~ age + dose + arm", data).fit()
    assert np.allclose(table["estimate"], fitted.params[["arm[T.b]", "arm[T.c]"]], atol=1e-4)
    assert not {"std_error", "conf_low", "conf_high", "p_value"} & set(table)
    assert "No confidence interval: it needs rows that" in repr(contrast)
    assert contrast.sentences()[0].endswith("(no confidence interval).")
    assert "not corrected" in contrast.caption() and contrast.plot()
    with pytest.raises(rd.InputError, match="no covariance"):
        _ = contrast.covariance


def test_odd_columns_get_sensible_defaults(formula_set):
    rng, n = np.random.default_rng(0), 400
    data = pd.DataFrame(
        {
            "zeros": np.where(np.arange(n) % 5, 0, 1 + np.arange(n) % 3),
            "coded": np.where(np.arange(n) % 3, rng.uniform(0, 1, n), -999),
            "single": rng.choice(np.float32([0.1, 0.2, 0.7]), n),
            "y": rng.normal(size=n),
        }
    )
    rset = formula_set({"flat": lambda x: 0 * x["zeros"]}, data)
    contrast = rset.model_contrast(list(data)[:3], values={"single": (0.1, 0.7)}, **QUIET)
    table = contrast.to_frame().set_index("variable")
    assert table["reason"].isna().all()
    assert table.loc[["zeros", "single"], ["reference", "value"]].T.to_numpy().tolist() == [
        ["0", "0.1"],
        ["2", "0.7"],
    ]
    assert 0.15 < float(table["reference"]["coded"]) < 0.35 and len(table["value"]["coded"]) <= 5
    assert "10th and 90th percentiles" in repr(contrast) and "leave out -999" in repr(contrast)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "odds"}, "Did you mean 'odds_ratio'"),
        ({"scale": "odds_ratio"}, "need probabilities"),
        ({"scale": "ratio"}, "never negative"),
        ({"values": (40, 60)}, "values must map"),
        ({"variables": {"age": (40, 60)}}, "as values="),
        ({"values": {"age": 40}}, "two or more values"),
        ({"values": {"age": (40, 40.0)}}, "must differ"),
        ({"values": {"age": {40, 60}}}, "reference first"),
        ({"values": {"age": (40, None)}}, "none missing"),
        ({"values": {"age": [(40, 60), (50, 70)]}}, "one list"),
        ({"values": {"age": ("young", "old")}}, "must hold numbers"),
        ({"values": {"arm": ("a", "d")}}, "Unknown level of 'arm' in values 'd'"),
        ({"values": {"arm": "a"}, "variables": "age"}, "which variables leaves out"),
        ({"groups": {"age": [500]}}, "No row has"),
        ({"groups": ["arm", "dose", {"age": [50]}]}, "groups' own"),
        ({"level": 95}, "level must be"),
    ],
)
def test_bad_options_are_refused_before_training(data, options, message):
    plan = rd.plan_automl(data.assign(y=data["y"] - 15), "y", backend="fast", random_state=0)
    with pytest.raises(rd.InputError, match=message):
        plan.check_contrast(**options)


def test_a_contrast_is_saved_and_loaded(grouped, tmp_path):
    loaded = rd.load(grouped.save(tmp_path / "contrast"))
    for name, table in grouped.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table)
    assert loaded.sentences() == grouped.sentences() and repr(loaded) == repr(grouped)


def test_format_2_opens():
    contrast = rd.load(Path(__file__).parent / "saved" / "format_2" / "contrast")
    assert np.allclose(np.diag(contrast.covariance), contrast.to_frame()["std_error"] ** 2)
    assert contrast.summary("differences").index[0] == ("dose", "0", "1", "age ≥ 50", "age < 50")
    assert "_lower_" in contrast.result and "95% CI" in contrast.sentences()[0]
