"""`rd.automl(backend="fast")` as users meet it."""

import itertools
import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd
from rashomon_dalex.api import plan_automl
from rashomon_dalex.backends.fast import backend, training
from rashomon_dalex.errors import InputError

SAVED = Path(__file__).parent / "saved" / "fast_layout_1"
SMALL = {"max_models": 6, "nfolds": 2}


def table(n, seed=0):
    rng = np.random.default_rng(seed)
    a, b, day, town = *rng.normal(size=(2, n)), rng.integers(900, size=n), rng.integers(12, size=n)
    return pd.DataFrame(
        {
            "a": a,
            "b": np.where(rng.random(n) < 0.1, np.nan, b),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "town": [f"town {k}" for k in town],
            "y": a**2 + b + day / 450 + town % 2 + rng.normal(0, 0.5, n),
        }
    )


def with_classes(data, n_classes):
    if not n_classes:
        return data
    return data.assign(y=pd.qcut(data["y"], n_classes, list("pqr"[:n_classes])).astype(str))


def fast(data, **options):
    defaults = {"backend": "fast", "random_state": 1, "verbose": False, "epsilon": np.inf}
    return rd.automl(data, "y", **defaults | options)


def outputs(rset, data):
    selection = rset._selection
    rows = selection.dataset.rows.encode(data, selection.dataset.columns)
    return dict(zip(selection.scorer.labels, selection.scorer.predict(rows), strict=True))


def assert_same(one, other, **tolerance):
    assert list(one) == list(other)
    for label in one:
        np.testing.assert_allclose(one[label], other[label], **{"rtol": 0} | tolerance)


@pytest.fixture(scope="module")
def default_set():
    return fast(table(600))


def test_the_default_pool_is_diverse_and_scored_in_process(default_set):
    board = default_set.leaderboard
    assert len(board) == 22
    assert board["family"].nunique() == 7
    assert set(default_set.engines["engine"]) == {"in-process"}
    assert default_set.info["training"]["max_runtime_secs"] == 0
    assert board["score"].min() < 0.7  # the noise and the missing values alone give 0.59


def test_the_profile_follows_the_truth_and_has_a_confidence_band(default_set):
    curve = default_set.with_epsilon(0.1).model_profile(variables="a", verbose=False).to_frame()
    gap = curve["estimate"] - curve["x"] ** 2
    assert gap.std() < 0.15
    assert (curve["conf_low"] < curve["conf_high"]).all()


def test_both_engines_agree_on_unseen_levels_and_missing_values(default_set):
    new = table(30, 1).assign(town=["nowhere", None, "town 1"] * 10)
    new.loc[:5, "a"], new.loc[3:8, "day"] = np.nan, pd.NaT
    plain = outputs(default_set.with_engine("predict"), new)
    assert_same(outputs(default_set, new), plain, atol=1e-9)


def test_trees_give_their_total_gain(default_set):
    for model in default_set._selection.scorer.models:
        gains = model.split_importance()
        assert (gains is not None) == (model.family in ("GBM", "Forest"))
        assert gains is None or max(gains, key=gains.get) == "a"


@pytest.mark.parametrize(("n_classes", "nfolds"), [(0, 5), (2, 4), (3, 2)])
def test_a_fold_model_owes_nothing_to_its_fold(n_classes, nfolds):
    data = with_classes(table(200), n_classes).assign(w=np.arange(200) % 3 + 1)
    options = {"max_models": 7, "nfolds": nfolds, "weights": "w", "random_state": 1}
    plan = plan_automl(data, "y", backend="fast", **options)._plan
    rows, inside = plan.dataset.rows, np.flatnonzero(plan.folds == 0)
    x, y, weights = rows.x.copy(), rows.y.copy(), rows.weights.copy()
    x[inside, 0], y[inside], weights[inside] = 9 * x[inside, 0], y[inside[::-1]], 7
    spoilt = replace(plan.dataset, rows=replace(rows, x=x, y=y, weights=weights))
    runs = [plan.trainer.train(one, plan.folds, verbose=False)[0] for one in (plan.dataset, spoilt)]
    assert len(runs[0]) == 9
    for fold, is_same in ((0, True), (1, False)):
        one, other = (
            run[0].predict_together([model.without_fold(fold) for model in run], plan.dataset.test)
            for run in runs
        )
        assert list(map(np.array_equal, one, other, strict=False)) == [is_same] * 9


def test_a_seed_repeats_the_run_on_any_number_of_cores(monkeypatch):
    data, found = table(150), []
    for cores in (1, 3):
        monkeypatch.setattr(training, "CORES", cores)
        found.append(outputs(fast(data, **SMALL), data))
    assert_same(*found)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_thirty_rows_train_every_family(n_classes):
    rset = fast(with_classes(table(30), n_classes), max_models=7, check_calibration=False)
    assert len(rset.leaderboard) == 9


@pytest.mark.parametrize("common", ["p", "pq"])
def test_a_class_so_rare_that_some_fits_lack_it_trains_every_family(common):
    data = table(120).assign(y=["rare"] * 3 + (list(common) * 120)[3:120])
    assert len(fast(data, max_models=6).leaderboard) == 7


def test_the_positive_class_is_the_one_shown():
    data = with_classes(table(200), 2)
    for label, found in outputs(fast(data, positive_class="p", **SMALL), data).items():
        assert found[data["y"] == "p"].mean() > found[data["y"] == "q"].mean(), label


def test_every_family_obeys_weights():
    heavy = np.arange(400) % 2
    data = table(400).assign(y=lambda d: 0.1 * d["y"] + 10 * heavy, w=1 + 8 * heavy)
    for label, found in outputs(fast(data, weights="w", **SMALL), table(200, 1)).items():
        assert found.mean() > 7, label  # 9.2 by weight, 5.2 without


def test_units_and_many_levels_train_every_family():
    rng = np.random.default_rng(0)
    code = rng.integers(400, size=1500)
    data = table(1500).assign(code=[f"c{k}" for k in code], unit=np.arange(1500) // 5)
    assert len(fast(data, split_by="unit", **SMALL).leaderboard) == 7


def test_boosters_learn_from_the_levels_of_a_small_table():
    data = table(120).assign(y=lambda d: d["town"].str[5:].astype(int) % 3 + 0.01 * d["y"])
    rset = fast(data, include_algos="GBM", max_models=1, nfolds=2)
    assert rset.info["best_score"] < 0.5 * rset.info["null_score"]


def test_families_can_be_chosen():
    chosen = fast(table(100), include_algos=["gam", "GBM"], exclude_algos="GBM", **SMALL)
    assert list(chosen.leaderboard["family"]) == ["GAM"] * 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"balance_classes": True}, "no option 'balance_classes'"),
        ({"include_algos": ["XGBoost"]}, "'XGBoost'.*Choose from 'GAM'"),
        ({"include_algos": "StackedEnsemble"}, "No algorithm is left"),
        ({"nfolds": 1}, "nfolds must be"),
        ({"reproducible": True, "max_runtime_secs": 5}, "Drop max_runtime_secs"),
        ({"backend": "fats"}, "Did you mean 'fast'"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        fast(table(50), **options)


def test_a_time_limit_that_binds_keeps_the_first_model_and_says_so(monkeypatch):
    clock = SimpleNamespace(monotonic=itertools.count(step=1000).__next__)
    monkeypatch.setattr(training, "time", clock)
    cut = fast(table(100), max_runtime_secs=360, **SMALL)
    assert list(cut.leaderboard["label"]) == ["GAM_1"]
    assert any("after 1 of 6 models" in n and "not repeat" in n for n in cut._selection.notes())
    assert len(fast(table(100), **SMALL).leaderboard) == 7


def test_a_set_survives_saving_and_pickling(default_set, tmp_path):
    default_set.save(tmp_path / "set")
    expected = default_set.model_profile(variables="town", verbose=False).to_frame()
    for copy in (rd.load(tmp_path / "set"), pickle.loads(pickle.dumps(default_set))):
        assert_same(outputs(copy, table(20, 1)), outputs(default_set, table(20, 1)), atol=1e-12)
        found = copy.model_profile(variables="town", verbose=False).to_frame()
        pd.testing.assert_frame_equal(found, expected)


def test_the_stored_layout_keeps_its_predictions():
    stored = json.loads((SAVED / "predictions.json").read_text())
    new = pd.DataFrame(stored["rows"]).astype({"day": "datetime64[ns]", "b": float})
    rset = rd.load(SAVED / "set")
    assert_same(outputs(rset, new), stored["predictions"], atol=1e-8)


def test_a_later_layout_asks_for_an_upgrade(monkeypatch):
    monkeypatch.setattr(backend, "VERSION", 0)
    with pytest.raises(InputError, match="Upgrade"):
        rd.load(SAVED / "set").predict(table(3))


@pytest.mark.parametrize("n_classes", [0, 2])
def test_explainers_predict_and_can_form_a_set_again(n_classes):
    data, test = with_classes(table(150), n_classes), with_classes(table(60, 1), n_classes)
    rset = fast(data, test=test, max_models=3, nfolds=2)
    expected = outputs(rset, test)
    for label, explainer in rset.explainers.items():
        np.testing.assert_allclose(explainer.predict(test.drop(columns="y")), expected[label][:, 0])
    again = rd.RashomonSet(rset.explainers, data, "y", test=test, epsilon=np.inf)
    assert_same(outputs(again, test), expected, atol=1e-9)


def test_the_command_line_needs_neither_h2o_nor_dalex(tmp_path):
    table(100).to_csv(tmp_path / "data.csv", index=False)
    words = "explain data.csv --target y --out out --backend fast --max-models 2 --variables a"
    script = (
        "import sys; from rashomon_dalex.cli import main;"
        f"print(main({[*words.split(), '--quiet']}), {{'h2o', 'dalex'}} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == "0 set()", done.stderr
    assert rd.load(tmp_path / "out" / "set").info["training"]["backend"] == "fast"
