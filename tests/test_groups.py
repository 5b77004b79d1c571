"""Groups that are cut from a number or a date."""

import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd

MEMBERS_ONLY = {"variable_splits": {"dose": [0, 1]}, "band": "range", "verbose": False}


@pytest.fixture(scope="module")
def people():
    rng, n = np.random.default_rng(0), 200
    data = pd.DataFrame(
        {
            "dose": rng.random(n),
            "age": np.where(rng.random(n) < 0.1, np.nan, 10 * rng.integers(2, 9, n)),
            "sex": rng.choice(["f", "m"], n),
            "day": pd.Timestamp("2021-05-01", tz="America/New_York")
            + pd.to_timedelta(rng.integers(0, 60 * 24, n), "h"),
            "mass": rng.normal(size=n),
        }
    )
    return data.assign(y=data["dose"] * data["mass"] + rng.normal(size=n))


@pytest.fixture(scope="module")
def rset(people, formula_set):
    return formula_set({"product": lambda x: x["dose"] * x["mass"]}, people)


def slopes(profile):
    """By group, the model's slope in `dose`, which is the group's mean `mass`."""
    return profile.to_frame().query("x == 1").set_index("group")["estimate"]


def test_a_cut_point_belongs_to_the_group_above_it(people, rset):
    age = people["age"]
    expected = {
        "age < 40": age < 40,
        "40 ≤ age < 60": age.isin([40, 50]),
        "age ≥ 60": age >= 60,
        "age = (missing)": age.isna(),
    }
    found = slopes(rset.model_profile(groups={"age": [60, 40]}, **MEMBERS_ONLY))
    assert list(found.index) == list(expected)
    assert list(found) == pytest.approx([people["mass"][rows].mean() for rows in expected.values()])


def test_a_cut_point_finds_its_own_rows_in_single_precision(people, formula_set):
    data = people.assign(age=np.where(people["mass"] > 0, 0.7, 0.1).astype(np.float32))
    rset = formula_set({"product": lambda x: x["dose"] * x["mass"]}, data)
    found = slopes(rset.model_profile(groups={"age": [0.7]}, **MEMBERS_ONLY))
    assert found["age ≥ 0.7"] == pytest.approx(people.query("mass > 0")["mass"].mean())


@pytest.mark.parametrize(
    "groups", [["sex", {"day": ["2021-06-01"]}], {"sex": None, "day": pd.Timestamp("2021-06-01")}]
)
def test_cuts_mix_with_columns_and_dates_take_their_columns_zone(people, rset, groups):
    profile = rset.model_profile(groups=groups, **MEMBERS_ONLY)
    expected = people.groupby(["sex", people["day"].dt.month])["mass"].mean()
    assert list(slopes(profile)) == pytest.approx(list(expected))
    legend = [text.get_text() for text in profile.plot().legends[0].get_texts()]
    assert legend == [f"sex = {sex}, day {side} 2021-06-01" for sex in "fm" for side in "<≥"]
    assert "by sex and day" in profile.caption()


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"age": [200]}, "No row has age ≥ 200"),
        ({"age": [41, 49.5]}, "No row has 41 ≤ age < 49.5"),
        ({"age": []}, "must be finite numbers"),
        ({"age": ["old"]}, "must be finite numbers"),
        ({"age": [50, np.nan]}, "must be finite numbers"),
        ({"day": [3]}, "must be dates"),
        ({"sex": ["f"]}, "cannot cut 'sex'"),
        ({"agee": [50]}, "Did you mean 'age'"),
        ([{"age": [40]}, {"age": [60]}], "twice"),
        (["age", [50]], "cut points as in"),
        ({}, "groups is empty"),
        ("mass", "cut a number"),
    ],
)
def test_bad_cuts_are_refused_before_training(people, groups, message):
    plan = rd.plan_automl(people, "y", backend="fast", random_state=0)
    with pytest.raises(rd.InputError, match=message):
        plan.check_profile(groups=groups)
