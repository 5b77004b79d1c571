"""Inputs of the kinds that break other tools."""

import h2o
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from h2o.estimators import H2OGradientBoostingEstimator
from hypothesis import given, settings
from hypothesis import strategies as st

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import frames, server
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import Labelled
from rashomon_dalex.data.target import Target

N = 300
QUICK = {
    "max_models": 1,
    "include_algos": ["GLM"],
    "nfolds": 2,
    "reproducible": True,
    "random_state": 1,
    "verbose": False,
}
ODD_NAMES = ["m2.price", "größe (m²)", "a-b", "$ spent", "_x_", "predict", 7, "fold", 'say "hi"\\']


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.normal(size=N) for name in ODD_NAMES})
    data["age"] = np.where(rng.random(N) < 0.2, np.nan, rng.integers(20, 70, N))
    data["deck"] = np.array(["A", np.nan, "", "NA", "é"], dtype=object)[rng.integers(5, size=N)]
    data["size"] = pd.Categorical(
        rng.choice(["low", "mid", "high"], N), ["low", "mid", "high"], True
    )
    data["code"] = rng.choice(["01", "1", "10", "2"], N)
    data["sparse"] = np.where(rng.random(N) < 0.95, np.nan, rng.random(N))
    data["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=N), "D")
    data["flag"] = rng.random(N) < 0.5
    data["binary"] = rng.integers(2, size=N)
    data["constant"], data["empty"], data["id"] = 1, np.nan, [f"row {i}" for i in range(N)]
    deck = data["deck"].map({"A": 0, "": 4, "NA": 8, "é": 12}).fillna(-4)
    data["y"] = deck + 3 * data["size"].cat.codes + 5 * (data["code"] == "01") + rng.normal(size=N)
    data.loc[:4, "y"] = np.nan
    return data


@pytest.fixture(scope="module")
def awkward_set(awkward):
    before = awkward.copy()
    rset = rd.automl(
        awkward,
        "y",
        epsilon=np.inf,
        **QUICK | {"max_models": 3, "include_algos": ["GLM", "GBM", "XGBoost"]},
    )
    pd.testing.assert_frame_equal(awkward, before)
    return rset


def test_names_types_and_levels_come_back(awkward_set, awkward):
    assert set(awkward_set.engines["engine"]) == {"in-process"}
    profile = awkward_set.model_profile()
    grids = profile.result.groupby("_vname_", sort=False)["_x_"].agg(list)
    assert grids.index.tolist() == profile.summary().index.tolist() == awkward.columns[:-4].tolist()
    assert grids["deck"] == ["", "A", "NA", "é"]
    assert grids["size"] == ["low", "mid", "high"]
    assert grids["code"] == ["01", "1", "10", "2"]
    assert grids["flag"] == ["False", "True"]
    assert set(grids["sparse"]) <= set(awkward["sparse"].dropna()) or len(grids["sparse"]) == 101
    assert all(age == int(age) and 20 <= age < 70 for age in grids["age"])
    assert all(day == day.normalize() and 2020 <= day.year <= 2022 for day in grids["when"])
    assert np.diff(profile.result.query("_vname_ == 'deck'")["_yhat_"]) == pytest.approx(
        [-4, 8, 4], abs=1.5
    )
    assert profile.to_frame()["x"].dtype.kind == "f"
    assert profile.info["rows"][0]["used"] == N - 5
    assert "Rows left out for a missing target: 5." in profile.notes


def test_levels_reach_h2o_in_their_order(awkward_set):
    output = awkward_set.explainers["GLM_1"].model._model_json["output"]
    domains = dict(zip(output["names"], output["domains"], strict=True))
    assert (domains["size"], domains["deck"]) == (["low", "mid", "high"], ["", "A", "NA", "é"])
    assert domains["sparse"] is None


def test_explainers_take_the_awkward_frame(awkward_set, awkward):
    expected = awkward_set.predict(awkward).result["best"]
    explainer = awkward_set.explainers[awkward_set.best]
    np.testing.assert_allclose(explainer.predict(awkward), expected)
    flags = explainer.model_profile(variables="flag", variable_type="categorical", verbose=False)
    assert sorted(flags.result["_x_"]) == ["False", "True"]


@pytest.mark.parametrize(
    ("name", "why"), [("constant", "constant"), ("empty", "empty"), ("id", "an ID")]
)
def test_useless_columns_are_left_out(awkward_set, name, why):
    assert any(repr(name) in note and why in note for note in awkward_set.summary().notes)
    with pytest.raises(rd.InputError, match=f"'{name}' cannot be explained.*{why}"):
        awkward_set.model_profile(variables=name)


def test_groups_of_a_zero_one_column_and_of_missing_values(awkward_set):
    for name, expected in (("binary", ["0", "1"]), ("deck", ["", "A", "NA", "é", "(missing)"])):
        profile = awkward_set.model_profile(variables="size", groups=name)
        assert profile.result["_groups_"].unique().tolist() == expected


@pytest.mark.parametrize(
    ("values", "response"),
    [
        ([0, 1], "P(y = 1)"),
        ([1.0, 2.0], "P(y = 2)"),
        ([True, False], "P(y = True)"),
        (["yes", "no"], "P(y = yes)"),
        (["Good", "Bad"], "P(y = Good)"),
        (pd.Categorical(["Good", "Bad"], ["Good", "Bad", "unused"]), "P(y = Bad)"),
        (range(3, 10), "Predicted y"),
    ],
)
def test_the_task_and_positive_class(values, response):
    assert Target.describe(pd.Series(values, name="y"), None, None).response == response


def test_task_and_positive_class_as_asked():
    assert Target.describe(pd.Series(range(3, 10)), "classification", None).task == "multiclass"
    with pytest.raises(rd.InputError, match="classes are 'no', 'yes'"):
        Target.describe(pd.Series(["yes", "no"]), None, "maybe")


@pytest.fixture(scope="module")
def plain():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "a": rng.normal(size=N).round(3),
            "n": rng.integers(9, size=N),
            "kind": rng.choice(["p", "q"], N),
        }
    )
    return data.assign(y=np.where(data["a"] + rng.normal(size=N) > 0, "Good", "Bad"))


def test_other_forms_of_a_frame_give_the_same_result(plain):
    expected = rd.automl(plain, "y", **QUICK).model_profile().result
    assert expected["_yhat_"][100] > 0.8
    odd_index = plain.convert_dtypes().set_axis(np.arange(N)[::-1] // 2)
    arrow = pa.Table.from_pandas(plain).to_pandas(types_mapper=pd.ArrowDtype)
    for data, y in ((odd_index, "y"), (arrow, arrow["y"]), (h2o.H2OFrame(plain), "y")):
        pd.testing.assert_frame_equal(
            rd.automl(data, y, **QUICK).model_profile().result, expected, atol=1e-12
        )


def test_a_users_model_with_h2os_nan_level_and_an_unseen_one(plain):
    server.connection()
    data = plain.assign(kind=plain["kind"].mask(plain["a"] > 1))
    train, test = data[:200], data[200:].replace({"kind": {"q": "new"}})
    model = H2OGradientBoostingEstimator(ntrees=5).train(
        x=["kind", "n"], y="y", training_frame=h2o.H2OFrame(train)
    )
    rset = rd.RashomonSet([model], train, "y", test=test)
    expected = model.predict(h2o.H2OFrame(test)).as_data_frame()["Good"]
    np.testing.assert_allclose(rset.predict(test).result["best"], expected, atol=1e-12)
    assert "Training lacked these levels of 'kind'" in repr(rset)
    with pytest.raises(rd.InputError, match="Spell them as in training"):
        rd.explain(model, train.assign(kind=train["kind"].str.upper()), "y")


def test_many_levels(formula_set):
    names = np.array([f"L{i}" for i in range(2000)], dtype=object)
    data = pd.DataFrame({"kind": np.tile(np.r_[names, np.repeat(names[-30:], 20)], 2)})
    noise = np.random.default_rng(0).normal(size=len(data))
    number = {"m": lambda d: d["kind"].str[1:].astype(int)}
    rset = formula_set(number, data.assign(y=number["m"](data) + noise))
    profile = rset.model_profile(N=5)
    assert profile.result["_yhat_"].tolist() == list(range(1970, 2000))
    assert "2,000 levels, and the 30 most frequent" in profile.notes[-1]
    assert rset.model_profile(N=5, variable_splits={"kind": ["L9", "L3"]}).result[
        "_yhat_"
    ].tolist() == [9, 3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.rename(columns={"n": "a"}), "More than one column is named 'a'"),
        (lambda d: d.assign(a=d["a"].mask(d["n"] == 0, np.inf)), "'a' holds inf"),
        (lambda d: d.assign(a=d["a"].astype(object).mask(d["n"] == 0, "?")), "'a' holds mixed"),
        (lambda d: d.assign(y="Good"), "1 distinct"),
        (lambda d: d[:10], "too few"),
    ],
)
def test_bad_frames_are_named(plain, change, message):
    with pytest.raises(rd.InputError, match=message):
        rd.automl(change(plain), "y")


def test_a_target_in_another_order_than_the_rows_is_refused(plain):
    with pytest.raises(rd.InputError, match="another order"):
        Labelled.of(plain.drop(columns="y"), plain["y"][::-1])
    stacked = pd.concat([plain, plain])
    with pytest.raises(rd.InputError, match="another order"):
        Labelled.of(stacked.drop(columns="y"), stacked["y"].sort_index())


def test_a_target_vector_does_not_stay_among_the_predictors(plain):
    for y in (plain["a"].to_numpy(), np.exp(plain["a"])):
        table = Labelled.of(plain, y)
        assert (table.y.name, list(table.frame)) == ("a", ["n", "kind", "y"])
    assert list(Labelled.of(plain, np.arange(N)).frame) == list(plain)


def test_new_rows_may_spell_booleans_as_numbers_and_unknown_levels_are_noted(awkward_set, awkward):
    rows = awkward[:20]
    expected = awkward_set.predict(rows)
    as_numbers = awkward_set.predict(rows.astype({"flag": int}))
    assert (as_numbers.result.equals(expected.result), as_numbers.notes) == (True, expected.notes)
    assert "levels of 'size': 'Low'" in awkward_set.predict(rows.assign(size="Low")).notes[-1]


def test_a_frame_survives_encoding(awkward):
    table = Labelled.of(awkward.assign(zoned=awkward["when"].dt.tz_localize("Asia/Tokyo")), "y")
    dataset = Dataset.build(table, None, Target("y"), names=list(table.frame), weights=None)
    pd.testing.assert_frame_equal(dataset.rows.to_frame(), table.frame.reset_index(drop=True))


@settings(max_examples=12)
@given(
    st.lists(st.floats(allow_infinity=False, allow_subnormal=False), min_size=1, max_size=20),
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc"])), min_size=1, max_size=5, unique=True
    ),
)
def test_numbers_and_levels_reach_h2o_and_come_back_exactly(numbers, levels):
    codes = np.arange(len(numbers)) % len(levels)
    fields = [frames.Field("x", np.array(numbers)), frames.Field("level", codes * 1.0, levels)]
    with frames.uploaded(fields) as key:
        back = frames.to_pandas(key)
    np.testing.assert_array_equal(back["x"].astype(float), numbers)
    assert back["level"].tolist() == [levels[code] for code in codes]
