"""Data that would give a wrong number without a word: overlap, copies, counters and leaks."""

import dalex as dx
import h2o
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import large_frames, server
from rashomon_dalex.cli import main
from rashomon_dalex.data.training import prepare

QUICK = {"max_models": 1, "include_algos": ["GLM"], "nfolds": 2, "random_state": 1}


def prepared(data, y="y", **options):
    unset = dict.fromkeys(["test", "split_by", "weights", "task", "positive_class"])
    return prepare(data, y, **unset | {"test_size": 0.2, "n_folds": 5, "seed": 0} | options)


def notes(data, y="y", **options):
    dataset, _ = prepared(data, y, **options)
    return [*dataset.notes(), *dataset.findings]


def table(n=400, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"a": rng.normal(size=n), "b": rng.integers(3, size=n)})
    return data.assign(y=data["a"] + rng.normal(size=n))


def set_of(train, test, model=None, **options):
    x = train.drop(columns=["y", "w"], errors="ignore")
    model = (model or LinearRegression()).fit(x, train["y"])
    return rd.RashomonSet([model], train, "y", test=test, **options)


@pytest.mark.parametrize(
    "overlapping",
    [
        lambda train, new: train.reset_index(drop=True),
        lambda train, new: train.sample(frac=1, random_state=0),
        lambda train, new: pd.concat([train, new]),
        lambda train, new: pd.concat([train[:15], new]),
        lambda train, new: train[:8],
        lambda train, new: pd.concat([train[:50]] * 3),
        lambda train, new: train.astype("float32"),
    ],
)
def test_overlapping_test_rows_are_refused(overlapping):
    data = table()
    train, test = data[100:], overlapping(data[100:], data[:100])
    with pytest.raises(rd.InputError, match="same rows"):
        set_of(train, test, DecisionTreeRegressor())
    with pytest.raises(rd.InputError, match="same rows"):
        rd.automl(train, "y", test=test)


def test_overlap_is_refused_for_explainers_on_the_command_line_and_under_new_ids(tmp_path, capsys):
    data = table()
    x = data[["a", "b"]]
    explainer = dx.Explainer(LinearRegression().fit(x, data["y"]), x, data["y"], verbose=False)
    for options in ({"data": data[:300], "test": "own"}, {"test": data[300:]}):
        with pytest.raises(rd.InputError, match="same rows"):
            rd.RashomonSet([explainer], y="y", **options)
    for name, rows in (("train", data), ("test", data[300:])):
        rows.assign(id=range(len(rows))).to_csv(tmp_path / name, index=False)
    files = [tmp_path / "train", "--test", tmp_path / "test", "--out", tmp_path / "out"]
    assert main(["explain", *map(str, files), "--target", "y"]) != 0
    assert "same rows" in capsys.readouterr().err


def test_no_check_fires_on_titanic_and_apartments(titanic):
    apartments = dx.datasets.load_apartments()
    assert notes(apartments, "m2_price", test=dx.datasets.load_apartments_test()) == []
    for data in (titanic, pd.get_dummies(titanic), titanic[["gender", "class", "survived"]]):
        assert prepared(data, "survived")[0].units is None
        for seed in range(10):
            rows = data.sample(frac=1, random_state=seed)
            assert notes(rows[:1500], "survived", test=rows[1500:]) == []
    crew = titanic.query("`class` == 'engineering crew'")[::2]
    assert notes(titanic.drop(crew.index), "survived", test=crew) == []


def test_overlap_is_seen_among_natural_ties(titanic):
    rows = titanic.sample(frac=1, random_state=0)
    for test in (rows, rows[:400], rows[1300:]):
        with pytest.raises(rd.InputError, match="same rows"):
            prepared(rows[:1700], "survived", test=test)


def test_a_design_that_is_run_again_is_no_overlap():
    rng = np.random.default_rng(0)
    design = pd.MultiIndex.from_product([range(7)] * 3, names=list("abc")).to_frame(index=False)
    first, second = (design.assign(y=design["a"] + rng.normal(size=343) > 3) for _ in range(2))
    assert notes(first, test=second) == []


@pytest.mark.parametrize("columns", [["a", "b", "y"], ["a", "y"]])
@pytest.mark.parametrize("has_classes", [False, True])
def test_copies_stay_together_in_the_split_and_the_folds(columns, has_classes):
    data = pd.concat([table(100)[columns]] * 6)
    dataset, folds = prepared(data.assign(y=data["y"] > 0) if has_classes else data)
    rows = dataset.rows.to_frame().assign(
        part=np.append(folds, [-1] * len(dataset.test)), unit=dataset.units
    )
    assert (rows.groupby("a")[["part", "unit"]].nunique() == 1).all(axis=None)
    assert rows["unit"].nunique() == 100
    assert "500 of 600 rows repeat another" in dataset.findings[0]


def test_a_measured_target_shows_copies_among_discrete_predictors():
    dataset, _ = prepared(pd.concat([table(100)[["b", "y"]]] * 6))
    assert len(set(dataset.units)) == 100
    assert not set(dataset.train.y) & set(dataset.test.y)


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
def test_rounded_measurements_tie_by_chance_even_without_noise(columns):
    for seed in range(20):
        data = table(seed=seed)[columns].round(2 + seed % 2)
        assert prepared(data.assign(y=data.sum(axis=1)))[0].units is None


def test_copies_join_the_units_of_split_by():
    data = table(200).assign(person=np.arange(200) // 2)
    again = data[:40].assign(person=lambda d: d["person"] + 100)
    assert len(set(prepared(pd.concat([data, again]), split_by="person")[0].units)) == 100


def test_units_on_both_sides_of_a_given_split_are_noted():
    data = table().assign(person=np.arange(400) % 50)
    (note,) = notes(data[:300], test=data[300:], split_by="person")
    assert "100 of 100 test rows share their 'person'" in note


def test_copies_do_not_narrow_the_band_and_the_note_is_saved(tmp_path):
    data = table(250)
    widths = []
    for times in (1, 6):
        train, test = (pd.concat([rows] * times) for rows in (data[:200], data[200:]))
        rset = rd.automl(train, "y", test=test, verbose=False, **QUICK)
        curve = rset.model_profile(variables="a", estimator="corrected").result
        widths.append((curve["_upper_"] - curve["_lower_"]).mean())
    assert widths[1] / widths[0] > 0.7  # as independent rows they would give 0.41
    rset.save(tmp_path / "set")
    assert "repeat another" in repr(rd.load(tmp_path / "set"))


def test_copies_that_a_users_split_parted_do_not_rank_the_models():
    data = table()
    data = pd.concat([data, data[:80]]).sample(frac=1, random_state=0)
    train, test = data[:360], data[360:]
    tree = DecisionTreeRegressor(random_state=0)
    rset, new = set_of(train, test, tree), test[~test.index.isin(train.index)]
    errors = tree.predict(new[["a", "b"]]) - new["y"]
    assert rset.info["best_score"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert f"copies of training rows: {len(test) - len(new)} of 120" in repr(rset)
    assert len(set(rset._selection.dataset.units)) == 400
    sixfold = pd.concat([table(100)] * 6).sample(frac=1, random_state=0)
    with pytest.raises(rd.InputError, match="same rows"):
        set_of(sixfold[:480], sixfold[480:])


def test_a_predictor_that_only_shares_the_targets_name_stays():
    data = table().rename(columns={"y": "price"})
    x, y = pd.DataFrame(data[["a", "b"]].to_numpy()), pd.DataFrame(data["price"].to_numpy())
    assert prepared(x, y, test=(x + 0.5, y))[0].rows.names == [0, 1]
    dataset, _ = prepared(data, data["price"].shift(-1))
    assert (dataset.rows.names, dataset.target.name) == (["a", "b", "price"], "y")
    assert "'price' has the target's name but other values" in dataset.findings[0]
    with pytest.raises(rd.InputError, match="Unknown target column 'y_'"):
        prepared(table(), table(seed=1)["y"].to_numpy(), test=table(seed=2))


def test_so_it_does_in_a_frame_that_stays_on_the_cluster(monkeypatch):
    monkeypatch.setattr(large_frames, "held_rows", lambda _: 100)
    server.connection()
    data = table()
    x, y = (h2o.H2OFrame(data[names].to_numpy()) for names in (["a", "b"], ["y"]))
    assert list(rd.automl(x, y, verbose=False, **QUICK).rows()) == ["C1", "C2", "y"]
    assert y.names == ["C1"]


@pytest.mark.parametrize(
    "computed",
    [
        np.exp,
        lambda v: -v,
        lambda v: v > 0,
        lambda v: v.clip(0, 1),
        lambda v: v.abs().where(v > -1) > 1,
        lambda v: pd.cut(v, [-9, -1, 1, 9], labels=["low", "mid", "high"]).astype(str),
    ],
)
def test_the_column_that_the_target_was_computed_from_is_no_predictor(computed):
    data, new = table(), table(seed=1)
    assert notes(data, computed(data["y"]), test=(new, computed(new["y"]))) == [
        "Column 'y' was left out: the target was computed from it."
    ]
    with pytest.raises(rd.InputError, match="computed in the same way"):
        prepared(data, computed(data["y"]), test=new)


def test_later_rows_are_not_scored_against_the_column_that_the_target_came_from():
    data, new = table(), table(seed=1)
    model = LinearRegression().fit(data[["a", "b"]], data["y"] / 2)
    rset = rd.RashomonSet([model], data, data["y"] / 2, test=(new, new["y"] / 2))
    with pytest.raises(rd.InputError, match="computed in the same way"):
        rset.model_parts(data=new)


def test_rows_of_weight_0_count_nowhere():
    real = table().assign(w=lambda d: 1 + d["b"])
    void = table(200, seed=1).assign(a=lambda d: d["a"] + 50, b=9, w=0)
    padded = pd.concat([real, void]).sort_index(kind="stable")
    without = set_of(real[:150], real[150:], weights="w")
    model = LinearRegression().fit(real[:150][["a", "b"]], real["y"][:150])
    rset = rd.RashomonSet([model], padded[:300], "y", test=padded[300:], weights="w")
    assert rset.info == without.info
    for data, same in (("all", "all"), (padded, real)):
        got, expected = rset.model_profile(data=data), without.model_profile(data=same)
        pd.testing.assert_frame_equal(got.result, expected.result)
        assert got.info["rows"][0]["available"] == 400
    assert "Rows left out for a weight of 0: 150." in got.notes
    (one, folds), (other, other_folds) = (prepared(d, weights="w") for d in (padded, real))
    np.testing.assert_array_equal(one.rows.x, other.rows.x)
    np.testing.assert_array_equal(folds, other_folds)
    classes = padded.assign(y=np.where(padded["w"] > 0, padded["y"] > 0, "void"))
    assert prepared(classes, weights="w")[0].target.task == "binary"


def test_nor_do_they_on_a_cluster(monkeypatch):
    monkeypatch.setattr(large_frames, "held_rows", lambda _: 100)
    server.connection()
    void = table(200, seed=1).assign(a=50, w=0)
    frame = h2o.H2OFrame(pd.concat([table().assign(w=1), void]))
    rset = rd.automl(frame, "y", weights="w", verbose=False, **QUICK)
    for data in ("all", frame):
        profile = rset.model_profile(variables="a", data=data, trim=0)
        assert profile.info["rows"][0]["available"] == 400
        assert profile.result["_x_"].max() == pytest.approx(table()["a"].max())


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d,
        lambda d: d.sample(frac=0.3, random_state=0),
        lambda d: d.assign(row=1e6 - 100.0 * d["row"]),
    ],
)
def test_a_column_that_counts_the_rows_is_left_out_unless_kept(change):
    data = change(table().sort_values("y").assign(row=range(400)))
    assert prepared(data)[0].rows.names == ["a", "b"]
    assert "'row' was left out: it counts the rows" in notes(data)[0]
    assert prepared(data, keep="row")[0].rows.names == ["a", "b", "row"]
    with pytest.raises(rd.InputError, match="keep 'rows'. Did you mean 'row'"):
        rd.automl(data, "y", keep=["rows"])


def test_distinct_measurements_and_dates_are_no_counters():
    income = np.sort(np.random.default_rng(0).choice(10**6, 400, replace=False))
    assert notes(table().assign(income=income, day=pd.date_range("2020", periods=400))) == []


def test_the_command_line_keeps_a_counter(tmp_path, capsys):
    table().assign(year=range(400)).to_csv(tmp_path / "data.csv", index=False)
    call = ["explain", str(tmp_path / "data.csv"), "--target", "y", "--variables", "year"]
    call += ["--out", str(tmp_path / "data.csv")]  # the last check before the training
    for flags, message in (([], "--keep"), (["--keep", "year"], "is a file")):
        assert main(call + flags) != 0
        assert message in capsys.readouterr().err


def test_a_counter_that_fitted_models_use_is_explained_and_named():
    data = table().assign(row=range(400))
    rset = set_of(data[:300], data[300:])
    assert "row" in rset.model_profile().summary().index
    assert "'row' counts the rows" in repr(rset)


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        (lambda y: y, lambda y, noise: 1.2 * y),
        (lambda y: y, lambda y, noise: np.exp(-y) * (1 + noise / 100)),
        (lambda y: y, lambda y, noise: y.where(noise < 0.5)),
        (lambda y: y, lambda y, noise: pd.qcut(y, 20).astype(str)),
        (lambda y: y > 0, lambda y, noise: y),
        (lambda y: y > 2, lambda y, noise: np.where(y > 2, "dead", "alive")),
        (lambda y: y > 0, lambda y, noise: noise.where(y > 0)),
        (lambda y: pd.qcut(y, 4).astype(str), lambda y, noise: y),
    ],
)
def test_a_leaking_column_is_named(target, leak):
    data = table().sort_values("y")
    data = data.assign(leak=leak(data["y"], table(seed=1)["a"][data.index]), y=target(data["y"]))
    (note,) = notes(data)
    assert "'leak' alone gives the target" in note


def test_parts_of_the_target_are_named_for_fitted_models_too():
    data = table().assign(rest=lambda d: d["y"] - d["a"])
    assert "columns 'a', 'rest' gives the target" in repr(set_of(data[:300], data[300:]))


def test_a_strong_predictor_in_a_sorted_file_is_no_leak():
    data = table().assign(y=lambda d: 5 * d["a"] + d["y"]).sort_values("y")
    assert notes(data) == notes(data.assign(y=data["y"] > 0)) == []


def test_levels_that_look_alike_and_a_column_that_the_test_rows_lack_are_named():
    data = table().assign(city=lambda d: d["b"].map({0: "A B", 1: "A\xa0B", 2: "C"}))
    alike, lacking = notes(data[:300], test=data[300:].assign(b=np.nan))
    assert r"'A B' and 'A\xa0B'" in alike
    assert "'b' is missing in every test row" in lacking


@pytest.mark.parametrize(
    "day", ["2021-06-01", pd.Timestamp("2021-06-01"), "2021-06-01T04:00Z", "2021-06-01 06:00+02:00"]
)
@pytest.mark.parametrize("dtype", ["datetime64[ns, America/New_York]", object])
def test_a_naive_date_takes_its_columns_zone(formula_set, day, dtype):
    days = pd.date_range("2021-05-01", periods=400, freq="5h", tz="America/New_York")
    data = table().assign(day=pd.Series(days).astype(dtype))
    hours = {"m": lambda d: d["day"].map(lambda t: 24 * t.day + t.hour) / 1000}
    rset = formula_set(hours, data, test=data[200:].assign(day=days[200:].tz_localize(None)))
    assert rset.rows()["day"].tolist() == days.tolist()
    profile = rset.model_profile(variable_splits={"day": [day]})
    assert profile.result["_yhat_"].tolist() == pytest.approx([0.024])
    new = pd.DataFrame({"a": 0, "b": 0, "day": [day, "2021-06-02"]})
    assert rset.predict(new).result["best"].tolist() == pytest.approx([0.024, 0.048])


def test_a_column_without_a_zone_reads_the_clock(formula_set):
    data = table().assign(day=pd.date_range("2021-01-01", periods=400))
    rset = formula_set({"m": lambda d: d["day"].dt.day / 100}, data)
    new = data[:1].assign(day=pd.Timestamp("2021-06-01", tz="Asia/Tokyo"))
    assert rset.predict(new).result["best"].tolist() == [0.01]


def test_censored_outcomes_are_refused_in_one_line():
    data = table().assign(event=True)
    pair = data[["y", "event"]]
    model = DummyRegressor().fit(data[["a", "b"]], data["y"])
    for y in (pair, pair.to_numpy(), pair.to_records(index=False), ["y", "event"], ("y", "event")):
        with pytest.raises(rd.InputError, match=r"^Censored outcomes .* not supported"):
            rd.automl(data, y)
        with pytest.raises(rd.InputError, match=r"^Censored outcomes"):
            rd.RashomonSet([model], data, "y", test=(data, y))
