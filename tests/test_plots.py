"""Figures show the numbers of their result, under truthful names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose

import rashomon_dalex as rd
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.presentation.figures.ticks import Dates, Numbers
from rashomon_dalex.results.facts import band_facts

BAND = "Models' disagreement (bootstrap band for the mean of 3 models)"
FEW = {"N": 40, "verbose": False}


def by_hand(offsets, slopes, **options):
    x = np.array([0.0, 1, 2, 3, 4])
    tables = {
        f"m{i}": pd.DataFrame(
            {
                "_vname_": ["x"] * 5 + ["kind"] * 2,
                "_label_": "",
                "_x_": [*x, "a", "b"],
                "_yhat_": offset + slope * np.r_[x, 0, 1],
            }
        )
        for i, (offset, slope) in enumerate(zip(offsets, slopes, strict=True))
    }
    return rd.RashomonProfile.from_profiles(tables, **options)


def legend(figure):
    return [text.get_text().replace("\n", " ") for text in figure.legends[0].get_texts()]


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


def outlines(ax):
    bands = [band for band in ax.collections if band.get_gid() == "band"]
    return [path.vertices for band in bands for path in band.get_paths()]


def names(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def whiskers(ax):
    lines = [line for line in ax.lines if line.get_gid() == "whiskers"]
    return np.vstack([line.get_xdata().reshape(-1, 3)[:, :2] for line in lines])


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")  # other modules may have left some open
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def lines():
    return by_hand([0, 3, 6], [1, 2, 3], band="range")


@pytest.fixture(scope="module")
def profile(post_set):
    return post_set.model_profile(variables=["x1", "x2"], grid_points=15, **FEW)


def test_curve_band_and_best_model_are_the_results(lines):
    figure = lines.plot()
    curve, levels = figure.axes
    assert legend(figure) == [
        "Rashomon profile",
        "Models' disagreement (range of the 3 models)",
        "Best model (m0)",
    ]
    assert_allclose(drawn(curve, "Rashomon profile").T, [range(5), [3, 5, 7, 9, 11]])
    assert_allclose(drawn(curve, "Best model (m0)")[:, 1], range(5))
    assert_allclose(outlines(curve)[0][:10, 1], [0, 1, 2, 3, 4, 18, 15, 12, 9, 6])
    assert names(levels.xaxis) == ["a", "b"]
    assert_allclose(drawn(levels, "Rashomon profile"), [[0, 3], [1, 5]])
    assert [(box[:, 1].min(), box[:, 1].max()) for box in outlines(levels)] == [(0, 6), (1, 9)]


def test_shared_scales_stay_linked_and_free_ones_keep_their_ticks(lines):
    left, right = lines.plot().axes
    left.set_ylim(0, 99)
    assert right.get_ylim() == (0, 99)
    assert names(right.yaxis) == []
    left, right = lines.plot(scales="free").axes
    assert right.get_ylim()[1] < 10 < left.get_ylim()[1]
    assert names(right.yaxis)


def test_labels_letters_and_variables(lines):
    figure = lines.plot(
        variables=["kind", "x"], labels={"x": "Dose (mg)"}, ylabel="Risk", letters="CD"
    )
    assert [ax.get_xlabel() for ax in figure.axes] == ["kind", "Dose (mg)"]
    assert [ax.get_title("left") for ax in figure.axes] == ["C", "D"]
    assert figure.axes[0].get_ylabel() == "Risk"


def test_centring_recomputes_the_band():
    parallel = by_hand([0, 3, 6], [2, 2, 2])
    table = parallel.centered().to_frame()
    for column in ("estimate", "members_low", "members_high", "best"):
        assert_allclose(table[column], [-4, -2, 0, 2, 4, -1, 1], atol=1e-12)
    assert parallel.summary()["mean_width"].min() > 3
    ax = parallel.plot(center=True, truth={"x": lambda x: 50 + x}).axes[0]
    assert ax.get_ylabel() == "Prediction, centred"
    assert_allclose(outlines(ax)[0][:10, 1], [-4, -2, 0, 2, 4, 4, 2, 0, -2, -4], atol=1e-12)
    assert_allclose(drawn(ax, "True curve")[:, 1], [-2, -1, 0, 1, 2])


def test_centred_single_rows_average_zero(profile):
    means = profile.centered().to_frame("ice").groupby(["row", "variable"])["estimate"].mean()
    assert_allclose(means, 0, atol=1e-12)


def test_a_corrected_profile_keeps_its_names():
    alone = by_hand([0], [1])
    assert legend(alone.plot()) == ["Model m0 alone"]
    assert outlines(alone.plot().axes[0]) == []
    name = "pointwise 95% confidence band for the true curve"
    table = alone.to_frame().assign(conf_low=-1.0, conf_high=5.0)
    facts = replace(alone.facts, estimator="corrected", **band_facts(Band("corrected"), 1))
    corrected = rd.RashomonProfile(alone.tables | {"estimates": table}, facts)
    assert legend(corrected.plot()) == ["Corrected profile", name.capitalize(), "Best model (m0)"]
    assert corrected.caption().endswith(f"The band is the {name}.")


def test_overlaid_profiles_each_name_their_own_band(lines):
    figure = lines.plot(by_hand([0, 1], [0, 0]), names=["old", "new"])
    assert legend(figure) == [
        "old",
        "new",
        "old: models' disagreement (range of the 3 models)",
        "new: models' disagreement (bootstrap band for the mean of 2 models)",
    ]
    assert_allclose(drawn(figure.axes[0], "new")[:, 1], 0.5)
    assert len({line.get_linestyle() for line in figure.axes[0].lines} - {"None"}) == 2


def test_overlays_are_named_by_what_differs(post_set, profile):
    ale = post_set.model_profile("accumulated", variables="x1", span=0.25, **FEW)
    assert [entry for entry in legend(profile.plot(ale)) if "Too few" not in entry] == [
        "Partial dependence",
        "Accumulated local effects",
        "Partial dependence: pointwise 95% confidence band for the true curve",
        f"Partial dependence: {BAND.lower()}",
        f"Accumulated local effects: {BAND.lower()}",
    ]
    assert "accumulated local effects" in ale.plot().axes[0].get_ylabel().replace("\n", " ")
    on_test = post_set.model_profile("accumulated", variables="x1", data="test", **FEW)
    assert legend(profile.plot(on_test))[:2] == [
        "Partial dependence, training and test rows",
        "Accumulated local effects, test rows",
    ]
    assert legend(profile.plot(profile))[:2] == ["Profile 1", "Profile 2"]
    with pytest.raises(rd.InputError, match="different things"):
        profile.plot(profile.centered())


def test_members_and_single_rows_are_all_drawn(profile):
    def thin(ax):
        curves = [c for c in ax.collections if hasattr(c, "get_segments")]
        return sorted(segment[0, 1] for c in curves for segment in c.get_segments())

    for option, table in [({"members": True}, "models"), ({"geom": "ice"}, "ice")]:
        rows = profile.to_frame(table).query("variable == 'x1'")
        starts = rows.loc[rows["x"] == rows["x"].min(), "estimate"]
        assert_allclose(thin(profile.plot(variables="x1", **option).axes[0]), sorted(starts))


def test_the_rug_is_taller_where_values_repeat(lines):
    rug = pd.DataFrame({"variable": "x", "x": [1.0, 3, 3, 3]})
    ax = lines.with_tables(rug=rug).plot().axes[0]
    (marks,) = [line.get_xydata()[1::3] for line in ax.lines if line.get_gid() == "rug"]
    assert list(marks[:, 0]) == [1, 3]
    assert marks[0, 1] < marks[1, 1]


def test_each_group_has_its_curve(post_set):
    grouped = post_set.model_profile(variables="x4", groups="g", grid_points=5, **FEW)
    figure = grouped.plot()
    confidence = "Pointwise 95% confidence band for the true curve"
    assert legend(figure)[:4] == ["g = 0", "g = 1", confidence, BAND]
    for group, rows in grouped.to_frame().groupby("group"):
        assert_allclose(drawn(figure.axes[0], f"g = {group}"), rows[["x", "estimate"]])


def test_surface_cells(post_set):
    surface = post_set.model_profile(variables=[("x1", "g")], grid_points=4, **FEW)
    for ax, column in zip(surface.plot().axes, ["estimate", "spread"], strict=True):
        cells = surface.to_frame().pivot(index="x2", columns="x", values=column)
        assert_allclose(ax.collections[0].get_array(), cells)
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("x1", "g")


def test_single_rows_pass_their_observed_value(post_set, post_data):
    row = post_data[1].iloc[[0]]
    ice = post_set.predict_profile(row, variables="x1", grid_points=5)
    ax = ice.plot().axes[0]
    assert_allclose(drawn(ax, f"Row {row.index[0]}"), ice.to_frame()[["x", "estimate"]])
    mean = post_set.predict(row).to_frame()["estimate"].item()
    assert_allclose(drawn(ax, "Observed value"), [[row["x1"].item(), mean]])


def test_importance_shows_the_rise_from_each_samples_own_loss(post_set):
    importance = post_set.model_parts(data="both", variables=["x5", "x1"], B=1, **FEW)
    ax = importance.plot(geom="bars").axes[0]
    assert names(ax.yaxis) == ["x1", "x5"]
    losses = importance.to_frame().pivot(index="data", columns="variable", values="estimate")
    rises = losses[["x1", "x5"]].sub(losses["_full_model_"], axis=0)
    assert_allclose([bar.get_width() for bar in ax.patches], rises.to_numpy().ravel())
    on_test = importance.to_frame("increases").query("data == 'test'")[:2]
    assert_allclose(whiskers(ax), on_test[["conf_low", "conf_high"]])


def test_the_beeswarm_has_each_shap_value_in_its_variables_row(post_set):
    shap = post_set.model_parts("shap", N=6, verbose=False)
    ax = shap.plot(geom="beeswarm").axes[0]
    points = np.vstack([dots.get_offsets() for dots in ax.collections])
    for place, name in enumerate(names(ax.yaxis)):
        values = shap.to_frame("values").set_index("variable").loc[name, "estimate"]
        assert_allclose(sorted(points[points[:, 1].round() == place, 0]), sorted(values))


def test_contributions_count_the_members_of_each_sign(post_set, post_data):
    parts = post_set.predict_parts(post_data[1].iloc[[0]], N=5, verbose=False)
    table = parts.to_frame().sort_values("estimate", key=lambda values: -values.abs())
    ax = parts.plot().axes[0]
    assert names(ax.yaxis) == list(table["variable"] + " = " + table["value"])
    bars = sorted(ax.patches, key=lambda bar: bar.get_y())
    assert_allclose([bar.get_width() for bar in bars], table["estimate"])
    assert [bar.get_hatch() is None for bar in bars] == list(table["sign_agreement"] == 1)
    assert names(ax.child_axes[0].yaxis) == [f"{3 * s:.0f}/3" for s in table["sign_agreement"]]


def test_performance_marks_the_set(post_set):
    best_only = post_set.with_epsilon(0)
    scores, sizes = best_only.model_performance().plot().axes
    board = best_only.leaderboard
    assert names(scores.yaxis) == list(board["label"])
    assert_allclose(drawn(scores, "In the Rashomon set (1)"), [[board["score"][0], 0]])
    assert_allclose(drawn(scores, "Outside the set (2)")[:, 0], board["score"][1:])
    gaps = board["score"] / board["score"][0] - 1
    assert_allclose(sizes.lines[0].get_xydata()[:3].T, [gaps, [1, 2, 3]], atol=1e-12)


def test_predictions_and_disagreement(post_set, post_data, profile):
    few, many = post_set.predict(post_data[1][:3]), post_set.predict("test")
    assert_allclose(whiskers(few.plot().axes[0]), few.to_frame()[["members_low", "members_high"]])
    curve = drawn(many.plot().axes[0], "Mean of 3 models")
    assert_allclose(curve[:, 1], sorted(many.to_frame()["estimate"]))
    disagreement = profile.disagreement()
    assert_allclose(
        disagreement.plot().axes[0].collections[0].get_array().filled(0), disagreement.result
    )


def test_a_surface_that_is_flat_but_for_rounding_has_one_colour(formula_set):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "y"])
    rset = formula_set({"level": lambda x: 0.7 + x["a"] - x["a"]}, data)
    surface = rset.model_profile(variables=[("a", "b")], grid_points=5, verbose=False)
    assert np.ptp(surface.to_frame()["estimate"]) > 0
    mesh = surface.plot().axes[0].collections[0]
    assert len(np.unique(mesh.to_rgba(mesh.get_array().ravel()), axis=0)) == 1


def test_drawing_into_given_axes(lines):
    figure, axes = plt.subplots(1, 3, figsize=(9, 3))
    assert lines.plot(ax=axes[1:]) is figure
    assert [len(ax.lines) > 0 for ax in axes] == [False, True, True]
    assert list(figure.get_size_inches()) == [9, 3]
    assert axes[1].get_ylim() == axes[2].get_ylim()
    assert axes[1].get_legend().get_texts()[0].get_text() == "Rashomon profile"
    with pytest.raises(rd.InputError, match="2 panels, and ax has 1"):
        lines.plot(ax=axes[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"them": "grey"}, "Did you mean 'theme'"),
        ({"theme": "gray"}, "Did you mean 'grey'"),
        ({"width": 7}, "millimetres"),
        ({"path": "figure.jpg"}, "figure format"),
        ({"variables": "kinds"}, "Did you mean 'kind'"),
        ({"geom": "ice"}, "needs a set's own"),
        ({"names": ["a", "b"]}, "one for each profile"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_figure(lines, options, message):
    with pytest.raises(rd.InputError, match=message):
        lines.plot(**options)
    assert plt.get_fignums() == []


def test_tick_labels_are_whole_numbers_and_local_dates():
    assert Numbers().format_ticks([1000.001, 1000.002]) == ["1000.001", "1000.002"]
    assert Numbers().format_ticks([-0.5, -1e-17, 0.25]) == ["−0.50", "0.00", "0.25"]
    assert Numbers().format_ticks([0, 2.5e-7, 5e-7]) == ["0", "2.5e−7", "5.0e−7"]
    assert Dates(None).format_ticks([0, 31]) == ["1970-01", "1970-02"]
    assert Dates("Asia/Tokyo").format_ticks([0, 0.75]) == ["1970-01-01\n09:00", "1970-01-02\n03:00"]
