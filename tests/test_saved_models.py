"""Sets of Python's own models: saved, reopened with trust, and pickled."""

import json
import pickle
import platform
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
import sklearn
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rashomon_dalex as rd
from rashomon_dalex.cli import main

FORMAT_2 = Path(__file__).parent / "saved" / "format_2"
FEW = {"variables": ["x1", "x4"], "grid_points": 5, "verbose": False}


@pytest.fixture(scope="module")
def trained(post_data):
    learners = [RandomForestRegressor(5, min_samples_leaf=5), Ridge()]
    return rd.fit(learners, post_data[1], "y", nfolds=2, epsilon=1, random_state=1, verbose=False)


def test_a_set_gives_the_same_bands_in_a_new_process_without_h2o(trained, tmp_path):
    code = f"""
import sys, rashomon_dalex as rd
rd.load({str(trained.save(tmp_path / "set"))!r}, trust=True).model_profile(**{FEW}).save("p")
assert "h2o" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)
    assert rd.load(tmp_path / "p").to_frame().equals(trained.model_profile(**FEW).to_frame())


class Trap(Ridge):
    """Leaves a file when it is unpickled."""

    def __reduce__(self):
        return Path.touch, (self.mark,)


def test_without_trust_the_tables_open_and_no_pickle_runs(post_data, tmp_path, capsys):
    train, test = post_data
    model = Trap().fit(train.drop(columns="y"), train["y"])
    model.mark = tmp_path / "ran"
    rset = rd.RashomonSet([model], train, "y", test=test)
    loaded = rd.load(rset.save(tmp_path / "set"))
    assert loaded.leaderboard.equals(rset.leaderboard) and loaded.rows().equals(rset.rows())
    for call in (
        loaded.model_profile,
        loaded.model_performance,
        lambda: loaded.save(tmp_path / "b"),
    ):
        with pytest.raises(rd.InputError, match="trust=True"):
            call()
    assert main(["explain", str(tmp_path / "set"), "--out", str(tmp_path / "out")]) == 2
    assert "--trust" in capsys.readouterr().err and not model.mark.exists()


def test_custom_predict_functions_are_stored_too(formula_set, post_data, tmp_path):
    rset = formula_set({"sine": lambda d: 4 * np.sin(1.5 * d["x1"])}, post_data[1])
    loaded = rd.load(rset.save(tmp_path / "set"), trust=True)
    assert loaded.predict("test").result.equals(rset.predict("test").result)


def test_another_version_of_a_library_is_named(trained, tmp_path, monkeypatch):
    path, version = trained.save(tmp_path / "set"), sklearn.__version__
    versions = json.loads((path / "rashomon.json").read_text())["info"]["estimators"]["versions"]
    assert versions["sklearn"] == version and "numpy" in versions
    monkeypatch.setattr(sklearn, "__version__", "99.0")
    with pytest.warns(rd.RashomonWarning, match=rf"sklearn {version} \(here: 99.0\)"):
        rd.load(path, trust=True).predict("test")


def test_another_pythons_bytecode_never_runs_and_the_other_models_do(
    post_data, tmp_path, monkeypatch
):
    train, test = post_data
    x = train.drop(columns="y")
    models = {
        "plain": Ridge().fit(x, train["y"]),
        "own": make_pipeline(FunctionTransformer(lambda d: d / 1e4), Ridge()).fit(x, train["y"]),
    }
    rset = rd.RashomonSet(models, train, "y", test=test, epsilon=0)
    with monkeypatch.context() as earlier:
        earlier.setattr(platform, "python_version_tuple", lambda: ("3", "11", "7"))
        loaded = rd.load(rset.save(tmp_path / "set"), trust=True)
    with pytest.warns(rd.RashomonWarning, match="own holds a function.*only Python 3.11"):
        assert loaded.predict("test").result.equals(rset.predict("test").result)
        with pytest.raises(rd.ModelError, match="own.* can run only in the Python that saved"):
            loaded.with_epsilon(np.inf).predict("test")


def test_a_model_that_cannot_be_pickled_is_named_and_the_rest_are_stored(post_data, tmp_path):
    train, test = post_data
    models = {a: Ridge(a).fit(train.drop(columns="y"), train["y"]) for a in (1, 1e5)}
    models[1e5].lock = threading.Lock()
    rset = rd.RashomonSet(models, train, "y", test=test, epsilon=0)
    with pytest.warns(rd.RashomonWarning, match="100000.0 is in the saved leaderboard but cannot"):
        loaded = rd.load(rset.save(tmp_path / "set"), trust=True)
    assert loaded.predict("test").result.equals(rset.predict("test").result)
    with pytest.raises(rd.ModelError, match="were not stored"):
        loaded.with_epsilon(np.inf).predict("test")


@pytest.mark.parametrize("name", ["trained", "titanic_set"])
def test_a_set_pickles(name, request):
    rset = request.getfixturevalue(name)
    expected = rset.predict("test").result
    copy = pickle.loads(pickle.dumps(rset))
    assert copy.predict("test").result.equals(expected) and repr(copy) == repr(rset)


def test_the_same_model_given_twice_counts_once(post_data):
    train, test = post_data
    model = Ridge().fit(train.drop(columns="y"), train["y"])
    rset = rd.RashomonSet({"one": model, "again": model}, train, "y", test=test)
    assert len(rset.leaderboard) == 1 and "one was given again as again" in repr(rset)


def test_format_2_opens():
    """Its one model is `SimpleNamespace(predict=itemgetter("a"))`, which any Python unpickles."""
    rset = rd.load(FORMAT_2 / "set", trust=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rd.RashomonWarning)  # on another version of Python
        assert (
            rset.predict("all").result["prediction"].equals(rset.rows()["a"].rename("prediction"))
        )
    assert rset.rows()["kind"][:3].tolist() == ["u", "v", None] and rset.info["beats_null"]
    profile = rd.load(FORMAT_2 / "profile")
    table = profile.to_frame().query("variable == 'a'")
    assert table["estimate"].tolist() == pytest.approx(table["x"].tolist())
    assert (table["conf_low"] < table["x"]).all() and "conf_low" in profile.centered().to_frame()
    assert profile.summary().loc["kind", "n_present"] == 80
