"""Saved sets and results."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server
from rashomon_dalex.storage import folder, manifest
from rashomon_dalex.storage.folder import MANIFEST

FORMAT_1 = Path(__file__).parent / "saved" / "format_1"
PROFILES = {"plain": {}, "total": {"band": "total"}, "corrected": {"estimator": "corrected"}}


@pytest.fixture(scope="module")
def network_set(titanic):
    algorithms = ["GLM", "DeepLearning", "DRF", "StackedEnsemble"]
    return rd.automl(
        titanic[::4],
        "survived",
        max_models=4,
        nfolds=2,
        include_algos=algorithms,
        epsilon=1,
        random_state=1,
        verbose=False,
    )


@pytest.fixture(scope="module")
def saved_set(network_set, tmp_path_factory):
    return network_set.save(tmp_path_factory.mktemp("saved") / "set")


def test_a_set_gives_the_same_profiles_in_a_new_process(network_set, saved_set, tmp_path):
    code = f"""
import sys, rashomon_dalex as rd
rset = rd.load({str(saved_set)!r})
assert len(rset.leaderboard) == len(rset) and len(rset.rows()) == 552 and "h2o" not in sys.modules
assert set(rset.engines["engine"]) == {{"in-process"}}
for name, options in {PROFILES!r}.items():
    rset.model_profile(**options).save({str(tmp_path)!r} + "/" + name)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert "DeepLearning_1" in network_set.explainers
    for name, options in PROFILES.items():
        expected, loaded = network_set.model_profile(**options), rd.load(tmp_path / name)
        pd.testing.assert_frame_equal(loaded.result, expected.result, atol=1e-12, rtol=0)
        assert loaded.summary().header == expected.summary().header


def test_a_users_own_server_saves_and_loads_without_seeing_the_folder(
    network_set, saved_set, tmp_path
):
    own = server.start()
    code = f"""
import h2o, rashomon_dalex as rd
h2o.connect(url={own.url!r}, auth={own.login!r}, verbose=False)
rset = rd.load({str(saved_set)!r})
rset.save({str(tmp_path / "again")!r})
del rset
h2o.remove_all()
rset = rd.load({str(tmp_path / "again")!r})
rset.model_profile(band="total", variables="gender").save({str(tmp_path / "total")!r})
"""
    try:
        subprocess.run([sys.executable, "-c", code], check=True)
    finally:
        server.stop(own.watchdog)
    expected = network_set.model_profile(band="total", variables="gender", N=1000).result
    pd.testing.assert_frame_equal(rd.load(tmp_path / "total").result, expected, atol=1e-6, rtol=0)


def test_models_that_changed_after_loading_are_refused(network_set, saved_set, tmp_path):
    path = shutil.copytree(saved_set, tmp_path / "set")
    loaded, model = rd.load(path), path / "h2o" / "model_0"
    model.write_bytes(model.read_bytes()[::-1])
    with pytest.raises(rd.InputError, match="changed since it was loaded: h2o/model_0"):
        loaded.model_profile()
    with pytest.raises(rd.InputError, match="is damaged: h2o/model_0"):
        rd.load(path)


def test_a_set_is_saved_over_its_own_folder_and_the_users_files_stay(
    network_set, saved_set, titanic_set, tmp_path
):
    path = shutil.copytree(saved_set, tmp_path / "set")
    (path / "h2o" / "notes.txt").write_text("mine")
    loaded = rd.load(path)
    loaded.save(path, overwrite=True)
    assert len(loaded.predict("test").result) == len(network_set.rows("test"))
    earlier = rd.load(path)
    other = titanic_set.explainers["GLM_1"].model
    rows = {name: titanic_set.rows(name) for name in ("train", "test")}
    rd.RashomonSet([other], rows["train"], test=rows["test"]).save(path, overwrite=True)
    with pytest.raises(rd.InputError, match="changed since it was loaded: h2o/model_"):
        earlier.model_profile()
    ours = {*manifest.read(path)["checksums"], MANIFEST, "h2o"}
    assert {f.relative_to(path).as_posix() for f in path.rglob("*")} == {*ours, "h2o/notes.txt"}


def test_under_another_h2o_version_the_tables_still_open(network_set, saved_set, tmp_path):
    path = shutil.copytree(saved_set, tmp_path / "set")
    saved = folder.read(path)
    saved.info["h2o"]["version"] = "3.46.0.99"
    (path / MANIFEST).unlink()
    folder.write(path, saved.kind, saved.info, saved.tables)
    loaded = rd.load(path)
    pd.testing.assert_frame_equal(loaded.leaderboard, network_set.leaderboard)
    pd.testing.assert_frame_equal(loaded.rows(), network_set.rows())
    with pytest.raises(rd.ServerError, match="pip install h2o==3.46.0.99"):
        loaded.model_profile()


def test_every_result_comes_back(post_set, tmp_path):
    row, profile = post_set.rows()[:2], post_set.model_profile(N=20, groups="g")
    for result in (
        profile,
        profile.disagreement(),
        post_set.model_profile(variables=[("x1", "g")], N=20),
        post_set.model_parts(B=1, data="both"),
        post_set.model_parts("shap", N=2),
        post_set.model_performance(),
        post_set.predict_profile(row),
        post_set.predict_parts(row, N=5),
        post_set.predict(row),
    ):
        loaded = rd.load(result.save(tmp_path / "result", overwrite=True))
        pd.testing.assert_frame_equal(loaded.result, result.result)
        assert (type(loaded), repr(loaded)) == (type(result), repr(result))


def test_format_1_opens():
    profile = rd.load(FORMAT_1 / "profile")
    assert profile.result["_x_"].tolist() == [0, 1, 2, "u", "v"]
    assert profile.result["_yhat_"].tolist() == [0.25, 1.25, 2.25, 1, 1.5]
    assert profile.summary().loc["a", "mean_width"] == 0.5
    assert "Best: exact" in repr(profile)
    rset = rd.load(FORMAT_1 / "set")
    assert rset.leaderboard["label"].tolist() == ["exact", "shifted"]
    assert rset.rows("test")["kind"].tolist() == ["v", "u", "v"]
    assert rset.info["beats_null"] is None
    assert rset.leaderboard["excluded"].tolist() == [None, None]
    assert folder.read(FORMAT_1 / "set").format_version == 1


def test_a_set_whose_models_were_not_stored_can_be_saved_again(tmp_path):
    loaded = rd.load(FORMAT_1 / "set")
    with pytest.raises(rd.ModelError, match="were not stored"):
        loaded.model_profile()
    with pytest.warns(rd.RashomonWarning, match="cannot predict after loading"):
        again = rd.load(loaded.with_epsilon(0).save(tmp_path / "set"))
    assert (len(again), len(again.leaderboard)) == (1, 2)


def test_nothing_is_replaced_unasked_or_left_half_written(post_set, tmp_path):
    small, large = post_set.predict(post_set.rows()[:1]), post_set.model_profile(N=50)
    path = small.save(tmp_path / "result")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        large.save(path)
    with pytest.raises(FileExistsError, match="not a saved set or result"):
        large.save(tmp_path, overwrite=True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            large.save(path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    assert rd.load(path).result.equals(small.result)


def test_a_write_that_fails_in_the_server_names_its_cause(network_set, tmp_path):
    java = psutil.Process(server._private.watchdog.pid).children()[0]
    limits = java.rlimit(psutil.RLIMIT_FSIZE)
    java.rlimit(psutil.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(rd.ServerError, match="could not save.*File too large"):
            network_set.save(tmp_path / "set")
    finally:
        java.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
    assert len(rd.load(network_set.save(tmp_path / "set"))) == len(network_set)


@pytest.mark.parametrize("name", ["models.parquet", MANIFEST])
def test_a_truncated_file_is_named(post_set, tmp_path, name):
    path = post_set.predict("test").save(tmp_path / "result")
    (path / name).write_bytes((path / name).read_bytes()[:100])
    with pytest.raises(rd.InputError, match=f"is damaged: {name}"):
        rd.load(path)
