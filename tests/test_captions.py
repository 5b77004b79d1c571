"""A caption describes the figure that the same arguments draw."""

from dataclasses import replace

import pytest

import rashomon_dalex as rd
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results.facts import band_facts

FEW = {"N": 40, "grid_points": 3, "verbose": False}


@pytest.fixture(scope="module")
def profile(post_set):
    return post_set.model_profile(variables=["x1", "x2"], **FEW)


def test_the_caption_states_the_set_rows_and_band(post_set, profile):
    score = post_set.leaderboard["score"][0]
    assert (
        "The Rashomon set (ε = 0.6, relative) holds 3 of 3 models, ranked by RMSE on 500 test "
        f"rows; the best, {post_set.best}, has a selection score of {score:.4g}. Computed on a "
        "sample of 40 of 2,000 training and test rows. The outer band is the pointwise 95% "
        "confidence band for the true curve."
    ) in profile.caption()
    inner = "The inner band is the models' disagreement (bootstrap band for the mean of 3 models)."
    assert inner in profile.caption()
    assert profile.caption().endswith("and is not a confidence interval.")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"center": True}, "centred at its mean over the grid"),
        ({"members": True}, "Each model's curve is drawn thin"),
        ({"geom": "ice"}, "a sample of single rows"),
        ({"truth": {"x1": 0}}, "known true curve"),
        ({"scales": "free"}, "its own scale"),
    ],
)
def test_options_add_their_sentence(profile, options, words):
    assert words in profile.caption(**options)
    assert words not in profile.caption(**dict.fromkeys(options))


def test_a_rug_is_mentioned_only_where_one_is_drawn(profile):
    rug = profile.tables["rug"].query("variable == 'x1'")
    partly = profile.with_tables(rug=rug)
    cases = [{}, {"rug": False}, {"variables": "x2"}]
    assert ["The rug" in partly.caption(**options) for options in cases] == [True, False, False]


def test_options_are_checked_as_by_plot_and_write_no_file(profile, tmp_path):
    assert profile.caption(path=tmp_path / "a.pdf", theme="grey") == profile.caption()
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(rd.InputError, match="Did you mean 'center'"):
        profile.caption(centre=True)


def test_an_overlay_says_what_differs_and_the_rest_once(post_set):
    train, test = (post_set.model_profile(variables="x1", data=d, **FEW) for d in ("train", "test"))
    text = train.caption(test, names=["A", "B"])
    assert (
        "(A) Computed on a sample of 40 of 1,500 training rows. "
        "(B) Computed on a sample of 40 of 500 test rows. (Both) Rashomon profile"
    ) in text
    assert text.count("The outer band is") == 1
    assert "(Test rows) Computed on" in train.caption(test)
    assert "only their shapes compare" in train.caption(test, center=True)


@pytest.mark.parametrize("kind", ["total", "corrected"])
@pytest.mark.parametrize("simultaneous", [False, True])
def test_bands_for_the_true_curve(profile, kind, simultaneous):
    bands = band_facts(Band(kind, simultaneous=simultaneous), 3)
    estimator = "corrected" if kind == "corrected" else "rashomon"
    facts = replace(profile.facts, estimator=estimator, **bands)
    text = rd.RashomonProfile(profile.tables, facts).caption()
    assert f"The band is the {facts.band.name}." in text and "not a confidence" not in text
    assert ("not for all curves together" in text) == simultaneous
    assert ("single models' curves are uncorrected" in text) == (kind == "corrected")


def test_no_band_is_described_that_is_not_drawn(post_set, post_data, profile):
    rows = post_data[1]
    few, many = (post_set.predict_profile(rows[:n], variables="x1", grid_points=2) for n in (6, 7))
    shap = post_set.model_parts("shap", N=2, verbose=False)
    assert "(range of the 3 models)" in few.caption() and "single models" in shap.caption()
    assert "confidence" not in shap.caption()
    for text in (many.caption(), shap.caption(geom="beeswarm"), profile.disagreement().caption()):
        assert "range" not in text and "band" not in text
    assert shap.caption(geom="beeswarm").startswith("SHAP values: Predicted y. Each point is")
    assert "Each interval is" in post_set.predict(rows[:30]).caption()
    assert "The band is" in post_set.predict(rows[:31]).caption()


def test_a_surface_names_its_groups(post_set):
    surface = post_set.model_profile(variables=[("x1", "x2")], groups="g", **FEW)
    assert "Predicted y, by g." in surface.caption()
