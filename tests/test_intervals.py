"""Only a confidence interval is called one, and the default profile has one where it can."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import rashomon_dalex as rd

FORMAT_1 = Path(__file__).parent / "saved" / "format_1"
CONFIDENCE, MEMBERS = ["conf_low", "conf_high"], ["members_low", "members_high"]
FEW = {"variables": ["age", "class"], "grid_points": 6, "verbose": False}


@pytest.fixture(scope="module")
def default(titanic_set):
    return titanic_set.model_profile(**FEW)


def legend(figure):
    return [" ".join(text.get_text().split()) for text in figure.legends[0].get_texts()]


def test_the_default_has_the_total_band_around_the_papers(titanic_set, default):
    table = default.to_frame()
    total, paper = (titanic_set.model_profile(band=b, **FEW) for b in ("total", "bootstrap"))
    assert table[CONFIDENCE].equals(total.to_frame()[CONFIDENCE])
    assert table.drop(columns=CONFIDENCE).equals(paper.to_frame())
    assert (table["conf_low"] <= table["members_low"]).all()
    assert (table["members_high"] <= table["conf_high"]).all()
    assert (default.result[["_lower_", "_upper_"]].to_numpy() == table[CONFIDENCE]).all(axis=None)
    assert default.summary("paper").equals(paper.summary("paper"))
    assert total.summary()["coverage_rate"].equals(paper.summary()["coverage_rate"])
    assert "it says nothing of the true curve" in " ".join(repr(total).split())


def test_figures_name_the_bands_that_they_draw(titanic_set, default):
    confidence = "Pointwise 95% confidence band for the true curve"
    members = f"Models' disagreement (bootstrap band for the mean of {len(titanic_set)} models)"
    assert legend(default.plot())[1:3] == [confidence, members]
    assert "The outer band is the pointwise 95% confidence" in default.caption()
    named = legend(titanic_set.model_profile(band="total", **FEW).plot())
    assert confidence in named and members not in named


@pytest.mark.parametrize(
    "options",
    [
        {"type": "accumulated", "span": 0.25},
        {"type": "conditional"},
        {"variables": [("age", "class")]},
        {"N": 5},
    ],
    ids=str,
)
def test_without_a_confidence_band_the_members_band_has_its_true_name(titanic_set, options):
    result = titanic_set.model_profile(**FEW | options)
    assert "conf_low" not in result.to_frame() and "members_low" in result.to_frame()
    assert "Band: models' disagreement" in repr(result) and "No confidence band: " in repr(result)
    with pytest.raises(rd.InputError, match="No confidence band is possible"):
        titanic_set.model_profile(**FEW | options, simultaneous=True)


def test_no_other_result_claims_confidence(titanic_set, titanic):
    row = titanic[:1]
    for result in (
        titanic_set.model_profile(data=titanic[:50], **FEW),
        titanic_set.predict(row),
        titanic_set.predict_parts(row, N=3),
        titanic_set.predict_profile(row, variables="age"),
        titanic_set.model_parts("shap", N=2),
    ):
        assert set(MEMBERS) <= set(result.to_frame()) and "conf_low" not in result.to_frame()
        assert "% confidence" not in result.caption() + repr(result)


def test_no_band_is_drawn_where_no_row_informs_it(titanic_set):
    profile = titanic_set.model_profile(variables="class", groups="gender")
    table = profile.to_frame().set_index(["level", "group"])
    lacking = table.index[table["conf_low"].isna()].tolist()
    # Two women were restaurant staff. A fare of 0 marks all the others of the crew as victuallers.
    crews = ["deck crew", "engineering crew", "restaurant staff", "victualling crew"]
    assert lacking == [(crew, "female") for crew in crews]
    assert "Too few rows for a confidence band" in legend(profile.plot())


@pytest.mark.parametrize("options", [{}, {"estimator": "corrected"}])
def test_a_centred_profile_keeps_a_confidence_band(titanic_set, options, tmp_path):
    profile = titanic_set.model_profile(**FEW, **options)
    plain, centred = profile.to_frame(), rd.load(profile.save(tmp_path / "p")).centered().to_frame()
    means = plain.groupby("variable")["estimate"].transform("mean")
    np.testing.assert_allclose(centred["estimate"], plain["estimate"] - means, atol=1e-12)
    assert centred["estimate"].between(centred["conf_low"], centred["conf_high"]).all()
    assert (centred["conf_low"] < centred["conf_high"]).all()


def test_results_of_format_1_open_with_the_true_names():
    def stored(name):
        return pd.read_parquet(FORMAT_1 / name / "estimates.parquet")

    for name in ("profile", "importance"):
        result, old = rd.load(FORMAT_1 / name), stored(name)
        assert result.to_frame().equals(
            old.rename(columns=dict(zip(CONFIDENCE, MEMBERS, strict=True)))
        )
        assert "models' " in repr(result) and "conf_low" not in result.summary()
        assert result.plot().axes and result.caption()
    total, old = rd.load(FORMAT_1 / "total_profile"), stored("total_profile")
    assert total.to_frame()[old.columns].equals(old)
    members = total.to_frame("models")["estimate"].to_numpy().reshape(3, -1)
    np.testing.assert_allclose(total.to_frame()["members_high"], members.max(axis=0))
    assert "95% confidence" in total.caption() and "conf_low" not in total.centered().to_frame()
    assert len(rd.load(FORMAT_1 / "disagreement").summary()) == 3


def test_fitted_models_get_a_valid_band_from_the_test_rows():
    """The line misses the bend, so the band must find the truth without it."""
    held, corrected_errors = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"a": rng.uniform(-2, 2, 600), "b": rng.normal(size=600)})
        data["y"] = data["a"] ** 2 + data["b"] + rng.normal(size=600)
        line = LinearRegression().fit(data[["a", "b"]][:400], data["y"][:400])
        rset = rd.RashomonSet([line], data[:400], "y", test=data[400:])
        for estimator in ("rashomon", "corrected"):
            profile = rset.model_profile(variables="a", grid_points=9, estimator=estimator)
            table = profile.to_frame().dropna(subset="conf_low")
            held.append((table["x"] ** 2).between(table["conf_low"], table["conf_high"]).mean())
        corrected_errors.append((table["estimate"] - table["x"] ** 2).abs().mean())
    assert min(np.mean(held[::2]), np.mean(held[1::2])) > 0.9
    assert np.mean(corrected_errors) < 0.25
    assert "It rests on the test rows alone." in profile.caption()


def test_no_band_crosses_a_wide_gap_in_the_rows(formula_set):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.random(400) + 9 * rng.integers(2, size=400)})
    data["y"] = data["a"] + rng.normal(size=400)
    profile = formula_set({"line": lambda d: d["a"]}, data).model_profile(
        variable_splits={"a": [-1, 0.5, 1.2, 5, 9.5, 11]}
    )
    assert profile.to_frame()["conf_low"].notna().tolist() == [
        False,
        True,
        True,
        False,
        True,
        False,
    ]
