"""How much H2O's quick plan trains, and how the budgets grow with the table."""

import gc
import itertools
from types import SimpleNamespace

import dalex as dx
import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import quick_plan, recipes
from rashomon_dalex.backends.h2o.options import ALGORITHMS
from rashomon_dalex.backends.h2o.ownership import all_keys
from rashomon_dalex.backends.h2o.training_rows import training_positions
from rashomon_dalex.data.rows import balanced_positions
from rashomon_dalex.progress import training_title
from rashomon_dalex.selection.pool import auto_rows
from rashomon_dalex.studies.configurations import configuration

SMALL = {"nfolds": 2, "random_state": 1, "verbose": False}
ONE_GLM = SMALL | {"include_algos": ["GLM"]}


def line(n):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.normal(size=n)}).assign(y=lambda d: d["a"] + rng.normal(size=n))


def settings(**options):
    return rd.plan_automl(line(100), "y", **options)._plan.settings


def test_the_plan_has_automls_families_and_as_many_models_as_asked():
    families = {recipe.family for recipe in recipes.planned(ALGORITHMS, 20).values()}
    assert families == {"XGBoost", "GLM", "GBM", "DRF", "XRT", "DeepLearning"}
    assert len(set(recipes.planned(ALGORITHMS, 160).values())) == 160
    assert list(recipes.planned(["GLM", "DRF"], 20)) == ["GLM_1", "DRF_1", "XRT_1"]


def test_the_stock_plan_is_asked_for_by_name_by_its_options_and_by_the_papers_studies():
    assert settings()["plan"] == "quick" and settings()["reproducible"]
    assert not settings(max_runtime_secs=60)["reproducible"]
    for options in ({"plan": "stock"}, {"stopping_rounds": 2}, configuration("A", {})):
        found = settings(**options)
        assert found["plan"] == "stock" and not found["reproducible"]
        assert found["h2o_options"]["max_runtime_secs"] == 360
        assert found["h2o_options"]["max_runtime_secs_per_model"] == 14
    assert settings(**configuration("A", {"backend": "fast"}))["backend"] == "fast"


def test_the_glm_learns_a_target_of_large_numbers():
    rset = rd.automl(dx.datasets.load_apartments(), "m2_price", **ONE_GLM)
    assert rset.facts.best_score < 0.4 * rset.facts.null_score


def test_a_time_limit_that_binds_keeps_what_is_finished_and_says_so(monkeypatch, titanic_set):
    gc.collect()
    before = all_keys()
    clock = SimpleNamespace(monotonic=itertools.count(step=1000).__next__)
    monkeypatch.setattr(quick_plan, "time", clock)
    monkeypatch.setattr(quick_plan, "MOST_AT_ONCE", 1)
    rset = rd.automl(line(200), "y", max_runtime_secs=60, **SMALL)
    assert rset.leaderboard["label"].tolist() == ["XGBoost_1"]
    assert any("after 1 of 20 models" in n and "not repeat" in n for n in rset.summary().notes)
    del rset
    gc.collect()
    assert all_keys() == before


def test_a_model_that_h2o_refuses_is_named_and_the_others_are_kept(monkeypatch):
    impossible = recipes.GBM(depth=2, rate=7, trees=5, leaf_rows=5)
    monkeypatch.setattr(recipes, "FIRST", [impossible, recipes.Linear()])
    rset = rd.automl(line(200), "y", max_models=2, **SMALL)
    assert rset.leaderboard["label"].tolist() == ["GLM_1"]
    assert any("failed to train 'GBM_1': learn_rate must" in n for n in rset.summary().notes)


def test_the_unit_of_the_weights_changes_nothing():
    data, options = line(200), SMALL | {"include_algos": ["GBM"], "max_models": 1, "weights": "w"}
    weights = np.resize([1.0, 3.0], len(data))
    one, tiny = (rd.automl(data.assign(w=weights * k), "y", **options) for k in (1, 2**-14))
    assert tiny.facts.best_score == pytest.approx(one.facts.best_score)


def test_a_sample_of_the_rows_is_trained_on_and_reported():
    rset = rd.automl(line(1000), "y", max_rows=300, **ONE_GLM)
    assert rset.explainers["GLM_1"].model.cross_validation_holdout_predictions().nrow == 300
    assert any("300 of the 800 training rows" in note for note in rset.summary().notes)


@pytest.mark.parametrize(("rare", "is_sampled"), [(0.3, True), (0.005, False)])
def test_a_large_table_is_sampled_evenly_unless_a_class_is_rare(rare, is_sampled):
    data = line(100_000)
    data["y"] = data["y"] > data["y"].quantile(1 - rare)
    plan = rd.plan_automl(data, "y", random_state=1)._plan
    positions, _ = training_positions(plan.dataset, plan.folds, "auto", 1)
    assert training_positions(plan.dataset, plan.folds, None, 1) == (None, [])
    assert (positions is not None) == is_sampled
    if is_sampled:
        assert 50_000 < len(set(positions)) == len(positions) < 80_000
        assert plan.dataset.train.y[positions].mean() == pytest.approx(rare, abs=1e-4)


def test_the_rows_of_a_profile_grow_with_a_long_table_and_less_with_a_wide_one():
    sizes = [auto_rows(n, 9) for n in (500, 10_000, 100_000, 1_000_000)]
    assert sizes == [10_000, 10_000, 40_000, 158_000]
    assert auto_rows(1_000_000, 100) == 20_000 and auto_rows(1_000_000, 1_000) == 10_000


def test_the_bar_says_how_long_training_may_take():
    assert training_title(20, 33) == "Training 20 models, roughly 30 s"
    assert training_title(1, 700, limit_secs=300) == "Training 1 model, roughly 5 min"


def test_a_sample_gives_each_row_the_same_chance_and_keeps_the_mean_outcome():
    outcomes = np.random.default_rng(0).exponential(size=1000)
    samples = [balanced_positions(outcomes, 300, seed) for seed in range(400)]
    assert all(len(np.unique(sample)) == 300 for sample in samples)
    chances = np.bincount(np.concatenate(samples)) / len(samples)
    assert chances.std() == pytest.approx(np.sqrt(0.3 * 0.7 / 400), rel=0.1)
    plain_error = outcomes.std() * np.sqrt(0.7 / 300)
    assert np.std([outcomes[sample].mean() for sample in samples]) < plain_error / 3
