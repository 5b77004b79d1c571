"""Grids, summaries and figures describe the curve, whatever the values look like."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import rashomon_dalex as rd
from rashomon_dalex.data.codes import far_codes
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.direction import moves
from rashomon_dalex.results.facts import band_facts

X = np.linspace(-2, 2.1, 42)


def profile_of(x, curve, half_width=None):
    tables = [
        pd.DataFrame({"_vname_": "v", "_label_": label, "_x_": x, "_yhat_": np.add(curve, shift)})
        for label, shift in {"a": 0.01, "b": -0.01}.items()
    ]
    profile = rd.RashomonProfile.from_profiles(tables)
    if half_width is None:
        return profile
    table = profile.to_frame()
    table = table.assign(
        conf_low=table["estimate"] - half_width, conf_high=table["estimate"] + half_width
    )
    facts = replace(profile.facts, **band_facts(Band("total"), 2))
    return rd.RashomonProfile(profile.tables | {"estimates": table}, facts)


@pytest.mark.parametrize(
    ("curve", "half_width", "direction", "is_shared"),
    [
        (X**2, None, "trough", True),
        (-(X**2), 0.1, "peak", True),
        (np.sin(3 * X), None, "mixed", True),
        (np.exp(X), None, "rising", True),
        (-X, 1.9, "falling", True),
        (-X, 2.1, "unclear", False),
        (X + 0.6 * np.sin(5 * X), 1, "mostly rising", True),
        (0 * X, None, "flat", True),
    ],
)
def test_the_direction_is_true_of_the_curve_and_its_band(curve, half_width, direction, is_shared):
    row = profile_of(X, curve, half_width).summary().loc["v"]
    assert (row["direction"], row["same_direction"]) == (direction, is_shared)


def test_no_order_of_levels_is_claimed_that_the_band_does_not_support():
    directions = [
        profile_of(["A", "B"], [0.3, 0.2], w).summary()["direction"].item() for w in (0.04, 0.06)
    ]
    assert directions == ["A > B", "unclear"]


def test_the_direction_is_that_of_the_corrected_curve():
    members = profile_of(["A", "B"], [0.3, 0.1], 0.02)
    table = members.to_frame().assign(estimate=0.189, conf_low=0.17, conf_high=0.21)
    row = members.with_tables(estimates=table).summary().loc["v"]
    assert (row["range"], row["direction"], row["same_direction"]) == (0, "unclear", False)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=12), st.integers(0, 3))
def test_moves_alternate_and_leave_the_band_no_way_out(values, width):
    low = np.array(values, float)
    found = moves(low, low + width)
    changes = np.array([low[end] - low[start] for start, end in found])
    assert (np.abs(changes) > width).all() and (changes[1:] * changes[:-1] < 0).all()
    assert bool(found) == (np.ptp(low) > width)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([-999, -999, 0.1, 0.5, 2], [-999]),
        ([1, 2, 3, 4, 5, 98, 98, 99, 99], [98, 99]),
        ([-99, -99, 0, 1, 999, 999], [-99, 999]),
        ([0.1, 0.5, 2, 999], []),
        ([0, 1, 10, 100, 1000] * 2, []),
        ([0, 0, 0, 1000, 1400, 2000], []),
        ([0, 0, 500, 500], []),
    ],
)
def test_codes_are_repeated_and_far(values, codes):
    assert far_codes(*np.unique(values, return_counts=True)).tolist() == codes


def test_ordinary_columns_have_no_codes(titanic):
    for _, values in titanic.select_dtypes("number").items():
        assert len(far_codes(*np.unique(values, return_counts=True))) == 0


def test_a_code_is_a_point_apart_from_the_curve():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.normal(size=800), "b": rng.normal(size=800)})
    data["y"] = 2 * data["a"] + rng.normal(size=800)
    data.loc[::20, "a"] = -999
    options = {"include_algos": ["GBM"], "max_models": 1, "nfolds": 2, "verbose": False}
    rset = rd.automl(data, "y", random_state=1, **options)
    for estimator in ("rashomon", "corrected"):
        profile = rset.model_profile(estimator=estimator)
        table = profile.to_frame().query("variable == 'a'")
        code, rest = table.iloc[0], table.iloc[1:]
        assert code["x"] == -999 and code["conf_low"] < 0 < code["conf_high"]
        assert len(rest) == 101 and rest["x"].between(-3, 3).all()
        assert profile.summary().loc["a", "direction"] == "rising"
        assert any("'a' is -999 in 40 rows" in note for note in profile.notes)
    assert (rest["estimate"] - 2 * rest["x"]).abs().mean() < 0.4  # of the corrected curve
    line, point = profile.plot(variables="a", labels={"a": "Dose"}).axes
    assert line.get_xlim()[0] > -4 and point.get_xlabel() == "Dose (values apart)"
    assert profile.centered().to_frame()["estimate"][1:102].mean() == pytest.approx(0)
    assert rset.model_profile("accumulated").to_frame()["x"].min() > -4


@pytest.fixture(scope="module")
def flagged(formula_set):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"flag": rng.integers(2, size=400), "dose": rng.normal(size=400)})
    data = data.assign(y=data["flag"] + rng.normal(0, 0.1, 400), dose=data["dose"][:83])
    return formula_set({"one": lambda d: d["flag"], "two": lambda d: 1.1 * d["flag"]}, data)


def test_a_flag_is_two_points(flagged):
    for result in (flagged.model_profile(), flagged.predict_profile(flagged.rows()[:1])):
        (ax,) = result.plot(variables="flag").axes
        assert [tick.get_text() for tick in ax.get_xticklabels()] == ["0", "1"]
        assert all(line.get_linestyle() == "None" for line in ax.lines)
        assert result.result["_x_"][:2].tolist() == [0, 1]


def test_the_number_of_present_values_is_given(flagged):
    profile = flagged.model_profile()
    assert profile.summary()["n_present"].to_dict() == {"flag": 400, "dose": 83}
    assert "dose in 83 of the 400 rows" in profile.caption()
    assert "dose in 83 of the 400 rows" in flagged.model_parts(data="all", B=1).caption()
    by_flag = flagged.model_profile(variables="dose", groups="flag").summary()["n_present"]
    assert by_flag.tolist() == flagged.rows().groupby("flag")["dose"].count().tolist()


def test_a_pair_gets_the_grid_that_was_asked_for(post_set):
    sizes = [
        len(post_set.model_profile(variables=[("x1", "x2")], N=2, **options).result)
        for options in ({}, {"grid_points": 60})
    ]
    assert sizes == [25**2, 60**2]


def test_results_do_not_depend_on_the_order_of_their_tables(post_set):
    profile = post_set.model_profile(N=30, grid_points=5, groups="g")
    summary, shuffled = profile.summary(), profile.to_frame("models").sample(frac=1, random_state=0)
    for table in profile.tables.values():
        table.sort_values(table.columns[-1], inplace=True)
    rebuilt = profile.with_tables(models=shuffled)
    assert profile.summary().equals(summary) and rebuilt.summary().equals(summary)


def test_split_importance_names_the_sets_best_model_and_those_it_shows():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    y = (data["a"] + data["b"]).rename("y")
    models = {"line": LinearRegression(), "forest": RandomForestRegressor(5, random_state=0)}
    for model in models.values():
        model.fit(data[:100], y[:100])
    rset = rd.RashomonSet(models, data[:100], y[:100], test=(data[100:], y[100:]), epsilon=np.inf)
    header = rset.model_parts("impurity").summary().header
    assert header[2].startswith("Best: line,")
    assert header[3] == "Shown: 1 of the members, of which forest is the best"
