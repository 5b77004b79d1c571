"""Partial dependence and its bands, against hand-computed values and dalex."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.inspection import partial_dependence

import rashomon_dalex as rd
from rashomon_dalex.inference import agreement
from rashomon_dalex.inference.bands import Band, share_inside
from rashomon_dalex.scoring import scorer

SMALL = pd.DataFrame(
    {
        "a": [0.0, 1, 2, 3, 0, 1, 2, 3],
        "b": [1.0, 1, 2, 4, 1, 1, 2, 4],
        "kind": list("uvuvvuvu"),
        "w": [1.0, 1, 1, 5, 1, 1, 1, 5],
    }
).assign(y=lambda d: d["a"] * d["b"])
FORMULAS = {
    "exact": lambda d: d["a"] * d["b"],
    "shifted": lambda d: d["a"] * d["b"] + (d["kind"] == "v"),
    "sum": lambda d: d["a"] + d["b"],
}
CURVES = arrays(float, st.tuples(st.integers(2, 7), st.just(5)), elements=st.floats(-1e6, 1e6))


@pytest.fixture(scope="module")
def small_set(formula_set):
    return formula_set(FORMULAS, SMALL.drop(columns="w"))


def curve(profile, variable, column="_yhat_"):
    return profile.result.loc[profile.result["_vname_"] == variable, column].tolist()


def test_curves_by_hand(small_set):
    profile = small_set.model_profile(band="range")
    # The mean of b is 2, so the members' curves are 2a, 2a + 0.5 and a + 2.
    assert curve(profile, "a", "_x_") == [0, 1, 2, 3]
    assert curve(profile, "a") == pytest.approx([(5 * a + 2.5) / 3 for a in range(4)])
    assert curve(profile, "a", "_lower_") == [0, 2, 4, 5]
    assert curve(profile, "a", "_upper_") == [2, 3, 4.5, 6.5]
    assert curve(profile, "a", "_best_") == [0, 2, 4, 6]
    assert curve(profile, "kind", "_x_") == ["u", "v"]
    row = profile.summary().loc["a"]
    assert row["mean_width"] == 1.25
    assert (row["coverage_rate"], row["range"]) == (1, pytest.approx(5))
    assert (row["direction"], row["same_direction"], row["differ_most"]) == ("rising", True, "0")
    assert not profile.summary().loc["kind", "same_direction"]
    gaps = profile.distance_to({"a": lambda a: 2 * a, "kind": {"u": 4.25, "v": 4.25}})
    assert gaps["best"].tolist() == [0, 0]
    assert gaps.loc["a", "rashomon"] == pytest.approx((2.5 + 1.5 + 0.5 + 0.5) / 12)


def test_weights_reach_ranking_and_averaging(formula_set):
    rset = formula_set(FORMULAS, SMALL, weights="w")
    assert rset.leaderboard["score"][2] == pytest.approx(np.sqrt((1 + 1 + 0 + 5 * 25) / 8))
    profile = rset.model_profile()
    assert curve(profile, "a", "_best_") == [0, 3, 6, 9]
    assert "w" not in profile.summary().index
    assert "weighted" in repr(profile)


def test_groups_and_custom_grids(small_set):
    result = small_set.model_profile(variable_splits={"a": [10, 0.5]}, groups="b").result
    assert result["_groups_"].tolist() == ["1", "1", "2", "2", "4", "4"]
    assert result["_best_"].tolist() == [0.5, 10, 1, 20, 2, 40]


def test_the_choice_of_rows_is_used_and_recorded(small_set):
    profile = small_set.model_profile(variables="a", data=SMALL[2:4])
    assert curve(profile, "a", "_best_") == [6, 9]
    assert "2 given rows" in repr(profile)
    sampled = small_set.model_profile(variables="a", N=3, random_state=5)
    assert curve(sampled, "a", "_best_")[1] == small_set.rows(N=3, random_state=5)["b"].mean()
    assert "a sample of 3 of 8 training and test rows" in repr(sampled)


def test_default_grids(post_set, titanic_set, titanic):
    x1 = post_set.rows()["x1"]
    trimmed, full = (post_set.model_profile(variables="x1", N=5, trim=t) for t in (0.01, 0))
    assert curve(trimmed, "x1", "_x_") == pytest.approx(
        np.linspace(*x1.quantile([0.01, 0.99]), 101)
    )
    assert curve(full, "x1", "_x_") == pytest.approx(np.linspace(x1.min(), x1.max(), 101))
    profile = titanic_set.model_profile(N=5)
    assert curve(profile, "sibsp", "_x_") == sorted(titanic["sibsp"].unique())
    assert profile.summary().index.tolist() == titanic.columns[:-1].tolist()


@pytest.mark.parametrize("groups", [None, "gender"])
def test_members_equal_dalex_and_combine_to_the_same_result(titanic_set, groups):
    splits = {"age": np.array([1.0, 20.5, 60]), "class": np.array(["1st", "3rd"], dtype=object)}
    ours = titanic_set.model_profile(
        data="test", N=None, variable_splits=splits, groups=groups, band="bootstrap"
    )
    theirs = [
        explainer.model_profile(
            N=None,
            variables=name,
            variable_type="numerical" if name == "age" else "categorical",
            variable_splits={name: splits[name]},
            groups=groups,
            verbose=False,
        )
        for explainer in reversed(titanic_set.explainers.values())
        for name in splits
    ]
    combined = rd.RashomonProfile.from_profiles(theirs, best=titanic_set.best)
    for table in ("result", "profiles"):
        keys = [k for k in ("_vname_", "_label_", "_groups_") if k in getattr(ours, table)]
        a, b = (getattr(p, table).sort_values(keys, kind="stable") for p in (ours, combined))
        pd.testing.assert_frame_equal(
            a.reset_index(drop=True), b.reset_index(drop=True), atol=1e-9, rtol=0
        )


def test_a_curve_equals_h2o_partial_plot(titanic_set):
    import h2o

    model = titanic_set.explainers["GBM_1"].model
    frame = h2o.H2OFrame(titanic_set.rows("test").drop(columns="survived"))
    table = model.partial_plot(frame, ["fare"], plot=False, user_splits={"fare": [5.0, 80.0]})[0]
    ours = titanic_set.model_profile(data="test", variable_splits={"fare": [5, 80]}).profiles
    assert ours.loc[ours["_label_"] == "GBM_1", "_yhat_"].tolist() == pytest.approx(
        table["mean_response"]
    )


def test_from_profiles_refuses_grids_that_differ(post_set):
    first, second, _ = post_set.explainers.values()
    profiles = [
        e.model_profile(N=5, variables="x1", grid_points=g, verbose=False)
        for e, g in ((first, 4), (second, 5))
    ]
    with pytest.raises(rd.InputError, match=r"grids differ.*'x1'.*variable_splits"):
        rd.RashomonProfile.from_profiles(profiles)
    with pytest.raises(rd.InputError, match="own label"):
        rd.RashomonProfile.from_profiles([profiles[0].result] * 2)


def test_batches_do_not_change_the_result(post_set, monkeypatch):
    whole = post_set.model_profile(N=90, grid_points=5, groups="g")
    monkeypatch.setattr(scorer, "VALUES_PER_BATCH", 600)
    parts = post_set.model_profile(N=90, grid_points=5, groups="g")
    for name, table in whole.tables.items():
        pd.testing.assert_frame_equal(table, parts.tables[name], atol=1e-12)


def test_seeds_repeat_and_the_global_generator_is_left_alone(post_set):
    before = np.random.get_state()[1].copy()
    one, same, other = (post_set.model_profile(N=20, random_state=s).result for s in (1, 1, 2))
    post_set.model_parts(N=20, B=1)
    assert one.equals(same)
    assert not one.equals(other)
    assert (np.random.get_state()[1] == before).all()


def test_the_bootstrap_band_matches_the_exact_bootstrap_distribution():
    values = np.array([0.0, 1, 3, 7, 20])
    means = np.mean(list(itertools.product(values, repeat=5)), axis=1)
    limits = Band("bootstrap", 0.8, 100_000).limits(values[:, None])
    assert np.ravel(limits) == pytest.approx(np.quantile(means, [0.1, 0.9]), abs=0.21)
    assert np.ravel(Band("quantile", 0.5).limits(values[:, None])).tolist() == [1, 7]


@given(CURVES, st.sampled_from(["bootstrap", "quantile", "range"]))
def test_bands_lie_within_the_members(curves, kind):
    lower, upper = Band(kind).limits(curves)
    assert (curves.min(axis=0) <= lower).all()
    assert (lower <= upper).all()
    assert (upper <= curves.max(axis=0)).all()


@given(CURVES)
def test_two_members_always_cover_the_best(curves):
    assert share_inside(curves[0], *Band("bootstrap").limits(curves[:2])) == 1


def test_a_set_of_one_has_no_band_and_names_the_next_epsilon(post_set):
    alone = post_set.with_epsilon(0).model_profile(N=10)
    assert alone.result["_lower_"].isna().all()
    assert alone.result["_yhat_"].equals(alone.result["_best_"])
    assert alone.summary()[["mean_width", "coverage_rate"]].isna().all(axis=None)
    named = float(alone.notes[0].split("ε = ")[1].split()[0])
    assert len(post_set.with_epsilon(named)) == 2
    assert len(post_set.with_epsilon(named * 0.98)) == 1


def test_a_surface_equals_scikit_learn(post_set):
    grids = {"x4": [-1.0, 0.3, 1.5], "x1": [-2.0, 1.0]}
    surface = post_set.model_profile(variables=[("x4", "x1")], variable_splits=grids, data="test")
    forest = post_set.explainers["forest"]
    expected = partial_dependence(
        forest.model, forest.data, list(grids), custom_values=grids, method="brute"
    )
    members = surface.profiles.pivot(index=["_x_", "_x2_"], columns="_label_", values="_yhat_")
    np.testing.assert_allclose(members["forest"], expected["average"].ravel(), atol=1e-9)
    spread = members.max(axis=1) - members.min(axis=1)
    assert surface.summary()["max_spread"].item() == spread.max()


def test_notes_on_the_posts_simulation(post_set):
    notes = post_set.model_profile().notes
    assert any("'x4' cancel out" in note and "'g' splits them best" in note for note in notes)
    assert any("'x2' (with 'x3'" in note and "'x3' (with 'x2'" in note for note in notes)
    assert not any(name in note for note in notes for name in ("'x1'", "'x5'", "'x6'"))


def test_disparity_by_hand(formula_set):
    curves = np.array([[0, 1, 2, 3, 4], [0, 1, 2, 1, 0], [0, 1, 1.001, 2, 3]])
    index = agreement.disparity(curves, np.arange(5.0))
    assert index.tolist() == [[0, 0.5, 0.25], [0.5, 0, 0.75], [0.25, 0.75, 0]]
    members = {
        name: lambda d, c=c: c[d["a"].astype(int)] for name, c in zip("pqr", curves, strict=True)
    }
    data = pd.DataFrame({"a": [0, 1, 2, 3, 4] * 2, "y": [0.0, 1, 2, 3, 4] * 2})
    found = formula_set(members, data).model_profile().disagreement(k=2)
    assert found.most_different == ["p", "q"]
    assert found.result.loc["q", "r"] == 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": ["knd"]}, "Did you mean 'kind'"),
        ({"band": "bootsrap"}, "Did you mean 'bootstrap'"),
        ({"level": 95}, "level must be a number in"),
        ({"N": 0}, "N must be a whole number"),
        ({"grid_points": 10**9}, "grid_points must be"),
        ({"variable_splits": {"kind": ["w"]}}, "Unknown level of 'kind'"),
        ({"variables": ["a", ("a", "b")]}, "mixes"),
        ({"data": SMALL[["a"]]}, "lack the columns 'b', 'kind'"),
    ],
)
def test_bad_options_are_named(small_set, options, message):
    with pytest.raises(rd.InputError, match=message):
        small_set.model_profile(**options)


def test_daily_dates_are_profiled_at_local_midnight(formula_set):
    days = pd.date_range("2021-01-01", periods=400, tz="Europe/Warsaw")
    data = pd.DataFrame({"day": days, "y": days.month * 1.0})
    profile = formula_set({"month": lambda d: d["day"].dt.month}, data).model_profile()
    grid = pd.DatetimeIndex(profile.result["_x_"])
    assert len(grid) == 101 and grid.isin(days).all()
