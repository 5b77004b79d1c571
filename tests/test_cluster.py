"""H2OFrames that stay on the cluster."""

import gc
import subprocess
import sys

import h2o
import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2OGradientBoostingEstimator
from sklearn.linear_model import LinearRegression

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import frames, server
from rashomon_dalex.backends.h2o.ownership import all_keys
from rashomon_dalex.data import remote

HELD = 500
QUICK = {"max_models": 2, "nfolds": 2, "include_algos": ["GLM", "GBM"], "random_state": 1}
QUICK |= {"verbose": False, "epsilon": np.inf}
PREDICTORS = ["a", "b", "kind"]


@pytest.fixture(autouse=True)
def few_rows_are_held(monkeypatch):
    monkeypatch.setattr(remote, "FEWEST_HELD_ROWS", HELD)
    monkeypatch.setattr(remote, "MOST_HELD_ROWS", HELD)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    n = 4000
    data = pd.DataFrame(
        {
            "a": rng.integers(-64, 64, n) / 32,
            "b": np.where(rng.random(n) < 0.1, np.nan, rng.integers(8, size=n)),
            "kind": pd.Categorical(rng.choice(["u", "v", "w"], n), ["rare", "u", "v", "w"]),
            "w": rng.integers(4, size=n),
        }
    )
    data.loc[3, ["a", "kind"]] = 9, "rare"
    signal = data["a"] * (data["kind"] == "u") + data["b"].fillna(0) / 4 + rng.normal(size=n)
    data["real"] = np.round(signal * 64) / 64
    data["two"] = pd.Categorical(np.where(signal > 1, "yes", "no"))
    data["three"] = pd.cut(signal, [-99, 0, 1.5, 99], labels=["a", "b", "c"], ordered=False)
    return data


def uploaded(data, **types):
    server.connection()
    return h2o.H2OFrame(data, column_types=types or None)


def sets(table, y, **options):
    """The same two models over H2OFrames, and over those rows in pandas."""
    data = table[[*PREDICTORS, "w", y]]
    train, test = uploaded(data[:3000]), uploaded(data[3000:])
    models = {
        f"depth {depth}": H2OGradientBoostingEstimator(ntrees=8, max_depth=depth, seed=1).train(
            PREDICTORS, y, train
        )
        for depth in (1, 4)
    }
    options |= {"weights": "w", "epsilon": np.inf}
    return (
        rd.RashomonSet(models, train, y, test=test, **options),
        rd.RashomonSet(models, data[:3000], y, test=data[3000:], **options),
    )


@pytest.fixture
def largest_download(monkeypatch):
    sizes, download = [], frames.download

    def counted(*arguments):
        table = download(*arguments)
        sizes.append(len(table) * (table.num_columns > 1))  # one column is a model's predictions
        return table

    monkeypatch.setattr(frames, "download", counted)
    return lambda: max(sizes)


@pytest.mark.parametrize(
    ("y", "options"), [("real", {}), ("two", {}), ("two", {"positive_class": "no"}), ("three", {})]
)
def test_scores_on_the_cluster_equal_those_in_python(table, y, options):
    on_cluster, in_python = sets(table, y, **options)
    for found in (lambda s: s.leaderboard, lambda s: s.model_performance().result):
        pd.testing.assert_frame_equal(found(on_cluster), found(in_python), atol=2e-5, rtol=0)
    assert on_cluster.info["n_ranking_rows"] == (table["w"][3000:] > 0).sum()
    assert on_cluster.info["null_score"] == pytest.approx(in_python.info["null_score"], rel=0.01)


def test_every_row_is_streamed_in_bounded_batches(table, largest_download):
    on_cluster, in_python = sets(table, "real")
    grid = {"variable_splits": {"a": [-2, -1, 0, 1, 2], "b": [0, 3, 7], "kind": ["u", "v"]}}
    for options in (
        {"groups": "kind"},
        {"groups": ["kind", {"a": [0.5]}], "variables": "b", "band": "range"},
        {"type": "accumulated"},
        {"type": "accumulated", "span": 0.25, "data": "test"},
        {"type": "conditional", "groups": "b", "data": "train"},
        {"variables": [("a", "kind")], "groups": "kind"},
    ):
        found, expected = (
            rset.model_profile(N=None, **grid, **options) for rset in (on_cluster, in_python)
        )
        # A confidence band rests on the rows that Python holds.
        assert list(found.to_frame()) == list(expected.to_frame())
        pd.testing.assert_frame_equal(
            *(one.to_frame().filter(regex="^(?!conf_)") for one in (found, expected)), atol=1e-10
        )
        assert found.info["rows"] == expected.info["rows"]
    given = table[:2000].drop(columns="w")
    pd.testing.assert_frame_equal(
        on_cluster.model_profile(data=uploaded(given), N=None, **grid).to_frame(),
        in_python.model_profile(data=given, N=None, **grid).to_frame(),
        atol=1e-10,
    )
    assert largest_download() == HELD


def test_a_sample_is_called_one_and_survives_saving(table, tmp_path):
    rset, _ = sets(table, "real")
    profile = rset.model_profile(trim=0, N=1000)
    used = {"source": "all", "used": 668, "available": 2995, "weighted": True}
    assert profile.info["rows"] == [used]  # 500 training rows, and a third as many test rows
    assert profile.to_frame().query("variable == 'a'")["x"].max() == 9 > rset.rows()["a"].max()
    assert "holds 500 of the H2OFrame's 753 rows" in rset.model_parts(N=None, B=1).notes[-1]
    loaded = rd.load(rset.save(tmp_path / "set"))
    pd.testing.assert_frame_equal(loaded.model_profile(trim=0, N=1000).result, profile.result)
    assert loaded.model_profile(N=None).info["rows"] == [used]


def test_automl_splits_and_trains_on_the_cluster(table, largest_download):
    data = table[PREDICTORS].assign(
        text=np.where(table.index == 5, "seldom", np.where(table.index % 2, "p", "q")),
        name=[f"row {i}" for i in table.index],
        flag=table.index == 7,
        same=1,
        y=(table["real"] > 1).astype(float).mask(table.index < 10),
    )
    data.loc[20, "flag"] = True
    frame = uploaded(data.assign(flag=data["flag"] * 1), text="string", name="string")
    gc.collect()
    before = all_keys()
    rset = rd.automl(frame.drop("y"), frame["y"], **QUICK)

    assert rset.rows().columns.tolist() == [*PREDICTORS, "text", "flag", "y"]
    assert "missing target: 10" in repr(rset) and "'name' was left out" in repr(rset)
    held_out = np.round(0.2 * data["y"].value_counts().sort_index())
    assert rset._selection.dataset.full_frames["test"].class_counts.tolist() == held_out.tolist()
    model = rset.explainers["GBM_1"].model
    assert model.model_performance(xval=True).nobs() == 3990 - held_out.sum()
    assert rset.leaderboard["score"][0] > 0.7
    total = rset.model_profile(band="total", variables="b").to_frame()
    assert total["conf_high"].iloc[0] < total["conf_low"].iloc[-1]
    assert largest_download() <= held_out.sum()  # the bins of the AUC
    del rset, model
    gc.collect()
    assert set(all_keys()) == set(before)
    assert frame["a"].sum() == pytest.approx(data["a"].sum())


@pytest.mark.parametrize("spell", [lambda unit: unit, lambda unit: "1" + unit.astype(str) + "x"])
def test_units_stay_whole_on_the_cluster(table, spell):
    unit = pd.Series(table.index // 10)
    frame = uploaded(pd.DataFrame({"unit": spell(unit), "copy": unit, "y": table["real"]}))
    rset = rd.automl(frame, "y", split_by="unit", **QUICK | {"max_models": 1})
    train, test = (rset._selection.dataset.partition(name).frame for name in ("train", "test"))
    folds = train.counts(["copy", train.names[-1]])[0]
    assert folds["copy"].is_unique
    assert not set(folds["copy"]) & set(test.counts(["copy"])[0]["copy"])
    assert test.n_rows == pytest.approx(800, rel=0.3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"w": -1}, {"weights": "w"}, "must be 0 or more"),
        ({"w": np.nan}, {"split_by": "w"}, "missing in some rows"),
        ({"two": "maybe"}, {}, "Class 'maybe' of 'two' has [01] training rows"),
        ({}, {"metric": lambda y, y_hat: 1.0}, "Pass test= as a pandas frame"),
    ],
)
def test_one_bad_row_outside_the_sample_is_found(table, change, options, message):
    data = table[["a", "w", "two"]].astype({"two": object, "w": float})
    for name, value in change.items():
        data.loc[3, name] = value
    with pytest.raises(rd.InputError, match=message):
        rd.automl(uploaded(data), "two", **QUICK | options)


def test_inf_other_libraries_and_a_removed_frame_are_named(table):
    frame = uploaded(table[["a", "w", "real"]])
    frame["ratio"] = 1 / (frame["a"] - 9)
    with pytest.raises(rd.InputError, match="'ratio' holds inf"):
        rd.automl(frame, "real", **QUICK)
    frame, line = (
        uploaded(table[["a", "real"]]),
        LinearRegression().fit(table[["a"]], table["real"]),
    )
    with pytest.raises(rd.InputError, match="only its own models"):
        rd.RashomonSet([line], table[:100], "real", test=frame)
    rset = rd.RashomonSet([line], frame, "real", test=table[:100][["a", "real"]] + 0.001)
    assert rset.model_profile(N=None).info["rows"][0]["used"] == 4100
    h2o.remove(frame)
    with pytest.raises(rd.InputError, match="no longer on the H2O cluster"):
        rset.model_profile(N=None)


def test_a_frame_larger_than_pythons_memory_on_the_users_own_server(tmp_path):
    own = server.start()
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
import h2o, rashomon_dalex as rd
h2o.connect(url={own.url!r}, auth={own.login!r}, verbose=False)
frame = h2o.create_frame(
    rows=1_500_000, cols=100, randomize=False, value=1, real_fraction=1, missing_fraction=0
)
frame["a"], frame["b"] = frame.runif(1), frame.runif(2)
frame["y"] = 3 * frame["a"] + frame["b"] ** 2
assert 8 * frame.nrow * frame.ncol > 2**30
rset = rd.automl(frame, "y", max_models=1, nfolds=2, include_algos=["GLM"], random_state=1)
profile = rset.model_profile(N=None, variable_splits={{"a": [0, 1]}})
assert profile.info["rows"][0]["used"] == 1_500_000
print(*profile.result["_yhat_"], rset.leaderboard["score"][0])
rset.save({str(tmp_path / "set")!r})
"""
    try:
        done = subprocess.run(
            [sys.executable, "-c", code],
            capture_output=True,
            text=True,
            env={"OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"},
        )
    finally:
        server.stop(own.watchdog)
    assert done.returncode == 0, done.stderr
    *curve, rmse = map(float, done.stdout.splitlines()[-2].split())
    assert curve == pytest.approx([1 / 3, 3 + 1 / 3], abs=0.05)
    assert rmse == pytest.approx(180**-0.5, abs=0.01)  # what a line leaves of b squared
    loaded = rd.load(tmp_path / "set").model_profile(variable_splits={"a": [0, 1]})
    assert loaded.result["_yhat_"].tolist() == pytest.approx(curve, abs=0.02)
