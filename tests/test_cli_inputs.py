"""Inputs of the kinds that break other tools, as files for the command line."""

import contextlib
import io

import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd
from rashomon_dalex.cli import main

N = 300
ODD_NAMES = ["m2.price", "größe (m²)", "a-b", "$ spent", "_x_", "predict", "7"]
ONE_GLM = ["--max-models", "1", "--nfolds", "2", "--include-algos", "GLM", "--seed", "1"]


def explain(*arguments):
    """The exit status, and all that was printed."""
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        return main(["explain", *map(str, arguments)]), said.getvalue()


def curves(out):
    table = pd.read_csv(
        out / "profile.csv",
        dtype={"variable": str, "group": str},
        converters={"level": str},
        float_precision="round_trip",
    )
    return dict(list(table.groupby("variable", sort=False)))


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.integers(3, size=N) + 0.5 for name in ODD_NAMES})
    data["age"] = np.where(rng.random(N) < 0.2, np.nan, rng.choice([22, 41], N))
    data["deck"] = np.array(["A", None, "NA"])[rng.integers(3, size=N)]
    data["code"] = rng.choice(["01", "1", "10", "2"], N)
    data["sparse"] = np.where(np.arange(N) % 20, np.nan, rng.choice([0.25, 0.75], N))
    data["when"] = pd.Timestamp("2020-01-10") + pd.to_timedelta(rng.integers(9, size=N) * 40, "D")
    data["binary"] = rng.integers(2, size=N)
    data["constant"], data["empty"], data["id"] = 1, np.nan, [f"row {i}" for i in range(N)]
    effects = 2 * data["größe (m²)"] + 4 * (data["code"] == "01")
    data["y"] = (effects + rng.normal(size=N) / 10).mask(data.index < 5)
    return data


@pytest.fixture(scope="module")
def out(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    test = awkward[250:].replace({"deck": {"A": "new"}})
    for name, table in {"train.csv": awkward[:250], "test.csv": test}.items():
        table.to_csv(folder / name, index=False, date_format="%d.%m.%Y")
    options = ["--target", "y", "--test", folder / "test.csv", "--not-missing", "NA", *ONE_GLM]
    status, said = explain(folder / "train.csv", "--out", folder, *options, "--reproducible")
    assert status == 0, said
    (folder / "said.txt").write_text(" ".join(said.split()), encoding="utf-8")
    rset = rd.load(folder / "set")
    assert set(rset.engines["engine"]) == {"in-process"}
    yield folder  # with the set alive, so that its model is loaded once


def test_names_types_and_levels_come_back(out, awkward):
    found = curves(out)
    assert list(found) == list(awkward.columns[:-4])
    assert list(found["age"]["x"]) == [22, 41]
    assert list(found["sparse"]["x"]) == [0.25, 0.75]
    assert list(found["code"]["level"]) == ["01", "1", "10", "2"]
    assert list(found["deck"]["level"]) == ["A", "NA", "new"]
    days = pd.to_datetime(found["when"]["x"], unit="D")
    assert list(days) == sorted(set(awkward["when"]))
    for name, steps in {"größe (m²)": [2, 2], "code": [-4, 0, 0]}.items():
        assert np.diff(found[name]["estimate"]) == pytest.approx(steps, abs=0.5)


def test_what_is_left_out_or_new_is_said(out):
    said = (out / "said.txt").read_text(encoding="utf-8")
    assert "Rows left out for a missing target: 5." in said
    assert "Rows: 295 training and test rows" in said
    assert "Training lacked these levels of 'deck'" in said
    for name in ("constant", "empty", "id"):
        assert f"Column {name!r} was left out" in said
        status, error = explain(out / "set", "--out", out / "unused", "--variables", name)
        assert status == 2 and f"{name!r} cannot be explained" in error


def test_a_new_level_gets_h2os_own_prediction(out):
    by_h2o = rd.load(out / "set").with_engine("predict").model_profile(variables="deck")
    np.testing.assert_allclose(curves(out)["deck"]["estimate"], by_h2o.to_frame()["estimate"])


def test_groups_dates_and_numbered_names_as_options(out):
    splits = ["--variable-splits", "when", "2020-03-01", "2020-04-01", "--variable-splits", "7", 1]
    status, said = explain(out / "set", "--out", out / "again", "--groups", "binary", *splits)
    assert status == 0, said
    found = curves(out / "again")
    assert list(found["7"]["group"]) == ["0", "1"]
    days = pd.to_datetime(found["when"]["x"].unique(), unit="D")
    assert list(days.astype(str)) == ["2020-03-01", "2020-04-01"]


def test_parquet_keeps_what_text_cannot_hold(tmp_path):
    rng, n = np.random.default_rng(1), 4200
    order = ["low", "mid", "high"]
    plain = pd.DataFrame(
        {
            "n": rng.integers(5, size=n),
            "deck": np.array(["A", None, "", "NA"])[rng.integers(4, size=n)],
            "size": pd.Categorical(rng.choice(order, n), order, ordered=True),
            "town": [f"t{i % 2000}" for i in range(n)],
        }
    )
    plain["y"] = np.where(plain["n"] + rng.normal(size=n) > 2, "Good", "Bad")
    stored = plain.convert_dtypes(dtype_backend="pyarrow").set_axis(np.arange(n)[::-1] // 2)
    stored.to_parquet(file := tmp_path / "data.parquet")
    options = ["--target", "y", "--reproducible", "-N", 50, *ONE_GLM]
    status, said = explain(file, "--out", tmp_path, *options)
    assert status == 0, said
    assert "P(y = Good)" in said and "2,000 levels" in said
    found = curves(tmp_path)
    assert list(found["deck"]["level"]) == ["", "A", "NA"]
    assert list(found["size"]["level"]) == order and len(found["town"]) == 30
    assert found["n"]["estimate"].iloc[0] < 0.1 < 0.9 < found["n"]["estimate"].iloc[-1]
    kept = rd.load(tmp_path / "set").rows().astype(str)
    assert sorted(kept.to_numpy().tolist()) == sorted(
        plain.fillna({"deck": "nan"}).astype(str).to_numpy().tolist()
    )

    splits = ["--variable-splits", "town", "t1999", "t7", "-N", 50]
    assert explain(tmp_path / "set", "--out", tmp_path / "again", *splits)[0] == 0
    assert list(curves(tmp_path / "again")["town"]["level"]) == ["t1999", "t7"]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ("0 1", [], "classes are '0', '1'"),
        ("1 2", [], "classes are '1', '2'"),
        ("TRUE FALSE", [], "classes are 'False', 'True'"),
        ("yes no", [], "classes are 'no', 'yes'"),
        ("Good Bad", [], "classes are 'Bad', 'Good'"),
        ("3 4 5 6 7 8 9", [], "is a regression target"),
        ("3 4 5 6 7 8 9", ["--task", "classification"], "classes are '3', '4', '5'"),
    ],
)
def test_the_task_shows_in_the_error_for_an_unknown_class(tmp_path, values, options, message):
    table = pd.DataFrame({"y": values.split() * 20}).reset_index()
    table.to_csv(file := tmp_path / "data.csv", index=False)
    options = ["--target", "y", "--positive-class", "maybe", *options]
    status, said = explain(file, "--out", tmp_path, *options)
    assert status == 2 and message in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,a,y\n1,2,3\n", "More than one column is named 'a'"),
        ("a,y\n1,1\ninf,2\n", "Column 'a' holds inf"),
    ],
)
def test_bad_columns_are_named(tmp_path, text, message):
    (file := tmp_path / "data.csv").write_text(text)
    status, said = explain(file, "--target", "y", "--out", tmp_path)
    assert status == 2 and message in said
