"""Contrasts and relative profiles as sentences, tables, figures and the command line's files."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge

import rashomon_dalex as rd
from rashomon_dalex.cli import main

QUIET = {"verbose": False}


@pytest.fixture(scope="module")
def data():
    """No row has a `dose` between 1 and 3."""
    rng, n = np.random.default_rng(0), 400
    data = pd.DataFrame(
        {
            "age": rng.integers(20, 80, n),
            "dose": rng.random(n) + 3 * rng.integers(2, size=n),
            "$ward_1": rng.integers(2, size=n),
        }
    )
    return data.assign(cost=10 + data["age"] / 10 + data["dose"] + rng.normal(size=n))


@pytest.fixture(scope="module")
def rset(data):
    learners = [LinearRegression(), Ridge(300)]
    return rd.fit(learners, data, "cost", epsilon=np.inf, nfolds=2, random_state=0, **QUIET)


@pytest.fixture(scope="module")
def contrast(rset):
    return rset.model_contrast(values={"age": (40, 60)}, **QUIET)


def with_numbers(contrast, scale, *numbers):
    names = ["estimate", "conf_low", "conf_high", "p_value", "members_low", "members_high"]
    table = contrast.to_frame().assign(**dict(zip(names, numbers, strict=False)))
    return type(contrast)(
        contrast.tables | {"estimates": table}, replace(contrast.facts, scale=scale)
    )


@pytest.mark.parametrize(
    ("scale", "numbers", "words"),
    [
        (
            "difference",
            (0.1234, 0.0512, 0.1956, 0.0008),
            "rises by 0.123 from age 40 to 60 (95% CI 0.051 to 0.196; p < 0.001).",
        ),
        (
            "difference",
            (-1520.4, -2900.0, -140.8, 0.031),
            "falls by 1,520 from age 40 to 60 (95% CI 141 to 2,900; p = 0.031).",
        ),
        (
            "difference",
            (-0.2, -0.7, 0.3, 0.43),
            "changes by −0.20 from age 40 to 60 (95% CI −0.70 to 0.30; p = 0.430).",
        ),
        (
            "ratio",
            (2.06, 0.0546, 77.46, 0.7),
            "is 2.060 times as high at age 60 as at 40 (95% CI 0.055 to 77.460; p = 0.700).",
        ),
    ],
)
def test_a_sentence_names_a_direction_only_if_the_interval_does(contrast, scale, numbers, words):
    sentences = with_numbers(contrast, scale, *numbers).sentences()
    assert sentences == [f"Adjusted for the other predictors, mean cost {words}"]


def test_the_journal_table(contrast):
    table = with_numbers(contrast, "difference", -0.25, -0.375, -0.125, 2e-5, -0.3, 0.1).summary()
    assert table["conf_low"].tolist() == [-0.375]
    assert table.to_latex().splitlines()[2:5:2] == [
        r"Variable & Reference & Value & Difference & 95\% CI & p & Models' range \\",
        r"age & 40 & 60 & $-$0.250 & $-$0.375 to $-$0.125 & \textless{}0.001 & "
        r"$-$0.300 to 0.100 \\",
    ]
    assert "&lt;0.001" in table.to_html() and "need not be causal" in table.to_html(notes=True)
    assert "95% CI" not in table[["estimate", "conf_low"]].to_markdown()
    assert "2e-05" in table.to_csv()


def test_the_forest_plot_puts_each_number_beside_its_interval(rset):
    contrast = rset.model_contrast(
        values={"age": (40, 60), "dose": (0.5, 2, 3.5)}, groups="$ward_1", scale="ratio", **QUIET
    )
    (ax,) = contrast.plot(variables=["dose", "age"], labels={"age": "Age"}).axes
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["dose: 2 vs 0.5", "dose: 3.5 vs 0.5", "Age: 60 vs 40"]
    assert (ax.get_xscale(), ax.get_xlabel()) == ("log", "Ratio of mean cost")
    assert list(ax.lines[-1].get_xdata()) == [1, 1]
    side = ax.child_axes[0]
    texts = {round(t.get_position()[1], 6): t.get_text() for t in side.get_yticklabels()}
    assert [texts[place] for place in (-0.2, 0.2)] == ["no estimate"] * 2
    (whiskers,) = (line.get_xydata() for line in ax.lines if line.get_gid() == "whiskers")
    table = contrast.to_frame().query("value != '2'").sort_values(["value", "group"])
    drawn = sorted(zip(whiskers[::3, 1], whiskers[::3, 0], whiskers[1::3, 0], strict=True))
    for (place, *ends), row in zip(drawn, table.itertuples(), strict=True):
        assert ends == [row.conf_low, row.conf_high]
        assert float(texts[round(place, 6)].split()[0]) == pytest.approx(row.estimate, abs=0.001)


@pytest.mark.parametrize(
    ("scale", "null", "axis"), [("difference", 0, "linear"), ("ratio", 1, "log")]
)
def test_a_relative_profile_has_a_reference_line(rset, scale, null, axis):
    profile = rset.model_profile(variables="age", **QUIET)
    relative = profile.relative_to({"age": 40}, scale)
    (ax,) = relative.plot(labels={"age": "Age"}).axes
    assert (ax.get_yscale(), ax.get_xlabel()) == (axis, "Age (reference: 40)")
    assert ax.get_ylabel().lower().startswith(scale) and null in ax.get_yticks()
    assert list(ax.lines[-1].get_ydata()) == [null, null]
    assert f"at the reference (age = 40), where it is {null}" in relative.caption()
    assert ("logarithmic" in relative.caption()) == (scale == "ratio")
    for other in (profile, profile.relative_to({"age": 50}, scale)):
        with pytest.raises(rd.InputError, match="same references and scale"):
            relative.plot(other, ylabel="Cost")


@pytest.mark.parametrize("type", ["partial", "accumulated"])
@pytest.mark.parametrize(("estimator", "mark"), [("rashomon", "Rings"), ("corrected", "Crosses")])
def test_no_band_bridges_values_without_rows(rset, type, estimator, mark):
    profile = rset.model_profile(type, variables="dose", estimator=estimator, **QUIET)
    (ax,) = profile.plot().axes
    for band in (area for area in ax.collections if area.get_gid() == "band"):
        assert [np.ptp(path.vertices[:, 0]) < 2 for path in band.get_paths()] == [True, True]
    assert np.isnan(ax.lines[0].get_ydata()).any() == (estimator == "corrected")
    assert f"{mark} " in profile.caption() and "smoothed" in profile.caption()
    assert "<0.001" in repr(profile) and "p_flat: the p-value" in repr(profile)


def test_the_command_line_gives_pythons_contrasts(data, tmp_path, capsys):
    data.to_csv(tmp_path / "costs.csv", index=False)
    out = tmp_path / "out"
    train = [str(tmp_path / "costs.csv"), "--target", "cost", "--backend", "fast", "--seed", "1"]
    train += ["--include-algos", "GLM", "--max-models", "1", "--nfolds", "2", "--out", str(out)]
    asked = "--values age 40 60 --cut dose 2 --groups $ward_1 --scale ratio --level 0.9"
    assert main(["contrast", *train, *asked.split()]) == 0
    assert "Ratio of ratios" in capsys.readouterr().out
    rset = rd.load(out / "set")
    expected = rset.model_contrast(
        values={"age": (40, 60)}, groups=["$ward_1", {"dose": [2]}], scale="ratio", level=0.9
    )
    for name, table in (("contrast", "estimates"), ("differences", "differences")):
        found = pd.read_csv(out / f"{name}.csv")
        assert np.allclose(found["conf_low"], expected.to_frame(table)["conf_low"])
    assert expected.sentences()[-1] in (out / "contrast.txt").read_text(encoding="utf-8")
    assert r"\$ward\_1 = 0, dose $\geq$ 2" in (out / "contrast.tex").read_text(encoding="utf-8")

    # A new set must not stand beside the old one's contrasts.
    relative = "--variables age --relative-to age 40 --scale ratio --overwrite --quiet"
    assert main(["explain", *train, *relative.split()]) == 0
    assert not list(out.glob("contrast.*")) and (out / "relative.pdf").exists()
    curve = rset.model_profile(variables="age").relative_to({"age": 40}, "ratio").to_frame()
    assert np.allclose(pd.read_csv(out / "relative.csv")["conf_low"], curve["conf_low"])
