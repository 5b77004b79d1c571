"""Labels, axes, the methods paragraph, the new commands, and the docs of every public call."""

import inspect
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import rashomon_dalex as rd
from rashomon_dalex.cli import main
from rashomon_dalex.presentation.figures.text import wrap
from rashomon_dalex.studies import inference_study

QUIET = {"verbose": False}
LABELS = {"age": "Age (years)", "sex": {"sex": "Sex", "m": "Men"}, "f": "Women", "died": "Death"}
DOCS = Path(__file__).parents[1] / "docs"
MAKE_API = runpy.run_path(str(DOCS / "make_api.py"))


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.uniform(20, 80, 400), "sex": rng.choice(["f", "m"], 400)})
    data["ward"] = rng.integers(40, size=400)
    return data.assign(died=(rng.random(400) < data["age"] / 150 + 0.3 * (data["sex"] == "m")))


@pytest.fixture(scope="module")
def rset(patients):
    options = {"max_models": 3, "nfolds": 3, "epsilon": 0.5, "random_state": 7, "split_by": "ward"}
    return rd.automl(patients, "died", "fast", **options, **QUIET)


def texts(figure):
    found = (one.get_text() for one in figure.findobj(lambda a: hasattr(a, "get_text")))
    return {" ".join(text.split()) for text in found}


def test_one_labels_names_variables_levels_and_groups_everywhere(rset, tmp_path):
    profile = rset.model_profile(groups="sex", **QUIET)
    shown = texts(profile.plot(labels=LABELS, path=tmp_path / "f.pdf"))
    assert {"Age (years)", "Sex", "Men", "Women", "Sex = Men", "P(Death = True)"} <= shown
    assert ("Age (years)", "Women") in profile.summary(labels=LABELS).index
    assert "P(Death = True), by Sex" in profile.caption(labels=LABELS)
    contrast = rset.model_contrast("sex", groups={"age": [50]}, **QUIET).with_labels(LABELS)
    assert re.search(r"Age \(years\) < 50, P\(Death = True\).* Sex = Men", contrast.sentences()[0])
    assert "Sex & Women & Men" in contrast.summary().to_latex()
    assert set(rset.model_parts(**QUIET).summary(labels=LABELS).index) == {"Sex", "Age (years)"}
    assert profile.to_frame()["group"].unique().tolist() == ["f", "m"]
    with pytest.raises(rd.InputError, match="two levels the same name"):
        profile.with_labels({"f": "Any", "m": "Any"})


def test_a_percent_axis_with_its_own_ends_and_a_title(rset, tmp_path):
    profile, path = rset.model_profile(variables="age", **QUIET), tmp_path / "f.pdf"
    figure = profile.plot(percent=True, ylim=(0, 1), title="$Risk$", path=path)
    assert figure.axes[0].get_ylim() == (0, 1) and {"0%", "100%", "$Risk$"} <= texts(figure)
    assert rset.model_parts(**QUIET).plot(ylim=(None, 2), path=path).axes[0].get_xlim()[1] == 2
    for options in ({"percent": True}, {"ylim": (0, 3)}, {"ylim": (3, 1)}, {"ylim": 3}):
        with pytest.raises(rd.InputError, match=next(iter(options))):
            profile.relative_to({"age": 50}, "ratio").plot(**options)
    assert wrap("Glucose (mg/dL)", 50, 8) == "Glucose\n(mg/dL)"
    with pytest.raises(rd.InputError, match="'ncol', 'dpi'"):
        profile.plot(colour="red")


def test_the_methods_paragraph_says_only_what_the_run_did(rset, patients):
    text, n_test = rset.methods(), len(rset.rows("test"))
    for part in ("2 predictors, with 400 rows", f"A random {n_test} rows", "one ward stayed"):
        assert part in text
    for part in ("formed 3 folds", "seed was 7.", "ε = 50%", rd.__version__, "s10796-026-10698-3"):
        assert part in text
    assert not re.search("H2O|weighted|Hsu|Popescu", text)
    assert "Hsu (1984), doi" in rset.with_epsilon("auto").methods()
    text = rset.methods(rset.model_profile(band="range", N=50, **QUIET), rset.model_interactions())
    assert "a sample of 50 of 400" in text and "Popescu (2008), doi" in text
    assert "onfidence band" not in text

    train, test = patients[:300][["sex", "died"]], patients[300:][["sex", "died"]]
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(train[["sex"]], train["died"])
    other = rd.RashomonSet([model], train, "died", test=test)
    assert "fitted beforehand" in other.methods() and not re.search("fold|seed", other.methods())
    with pytest.raises(rd.InputError, match="of this set"):
        other.methods(rset.model_performance())


def test_the_commands_write_pythons_tables(rset, tmp_path, capsys):
    saved = str(rset.save(tmp_path / "set"))
    expected = {
        "importance": (["--type", "conditional"], rset.model_parts("conditional", **QUIET)),
        "interactions": (["-N", "30"], rset.model_interactions(N=30, **QUIET)),
        "diagnostics": (["--bins", "4", "--percent"], rset.model_diagnostics(bins=4)),
    }
    for name, (flags, result) in expected.items():
        assert main([name, saved, "--out", str(tmp_path), "--label", "age", "Years", *flags]) == 0
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / f"{name}.csv"), result.to_frame())
        assert "Methods: We modelled" in (tmp_path / f"{name}.txt").read_text("utf-8")
    assert "Years &" in (tmp_path / "importance.tex").read_text("utf-8")
    assert "Brier score &" in (tmp_path / "performance.tex").read_text("utf-8")
    wrong = ["--target", "survived", "--out", str(tmp_path / "new"), "--variables", "agee"]
    assert main(["interactions", "titanic", *wrong]) == 2 and not (tmp_path / "new").exists()
    assert "Did you mean 'age'" in capsys.readouterr().err


def test_the_study_of_inference_goes_on_from_its_runs(tmp_path):
    options = {"repeats": 1, "max_models": 2, "nfolds": 2, **QUIET}
    options["scenarios"] = ["categories", "curved"]
    first, by_scenario = map(inference_study(tmp_path, **options).get, ["overall", "by_scenario"])
    runs = pd.concat(map(pd.read_parquet, (tmp_path / "runs").glob("*.parquet")))
    for (measure, scenario), values in runs.groupby(["measure", "scenario"])["value"]:
        assert by_scenario[scenario][measure] == pytest.approx(values.mean())
    assert first["mean"]["pair_first"] == 1 and first["mean"].between(0, 1).all()
    pd.testing.assert_frame_equal(inference_study(tmp_path, **options)["overall"], first)


def test_every_public_call_explains_each_of_its_arguments():
    lacking = [
        f"{name}({one})"
        for calls in MAKE_API["SECTIONS"].values()
        for name, call in calls.items()
        if callable(call)
        for one in inspect.signature(call).parameters
        if one != "self" and not re.search(rf"\b{one}\b", inspect.getdoc(call) or "")
    ]
    assert lacking == []


def test_the_api_page_is_that_of_the_docstrings_and_lacks_no_call():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    assert page == MAKE_API["page"](), "Run python docs/make_api.py"
    assert all(f"rd.{name}" in page for name in rd.__all__)
    assert all(f"rset.{name}" in page for name in dir(rd.RashomonSet) if name[0] != "_")
