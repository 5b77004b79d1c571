"""Training a set with AutoML: the split, the budget, the seed and the options."""

import gc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server
from rashomon_dalex.backends.h2o.inputs import short_label
from rashomon_dalex.backends.h2o.ownership import all_keys
from rashomon_dalex.data.splits import assign_folds, hold_out
from rashomon_dalex.data.training import prepare


def test_automl_keeps_fold_models_and_holdout_predictions(titanic_set):
    model = titanic_set.explainers["GBM_1"].model
    assert len(model.cross_validation_models()) == 3
    assert model.cross_validation_holdout_predictions().nrow == len(titanic_set.rows("train"))


def test_a_run_repeats_from_its_recorded_seed(titanic, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: 2024)  # the seed that is generated
    options = {"max_models": 5, "nfolds": 2, "epsilon": np.inf, "verbose": False}
    first = rd.automl(titanic[::6], "survived", **options)
    second = rd.automl(
        titanic[::6], "survived", random_state=first.info["training"]["random_state"], **options
    )
    assert first.model_profile().result.equals(second.model_profile().result)
    assert {"DeepLearning", "StackedEnsemble"} < set(first.leaderboard["family"])


def test_labels_are_short():
    stamp = "AutoML_1_20270102_161738"
    assert short_label(f"GBM_grid_1_{stamp}_model_2") == "GBM_grid1_2"
    assert short_label("GBM_2_rashomon_0123456789abcdef") == "GBM_2"
    assert short_label(f"StackedEnsemble_BestOfFamily_1_{stamp}") == "Ensemble_Best"


def test_ensembles_are_built_when_one_model_has_used_up_the_time(titanic):
    algorithms = ["GLM", "DeepLearning", "StackedEnsemble"]
    budget = {
        "max_runtime_secs": 8,
        "max_runtime_secs_per_model": 0,
        "nfolds": 2,
        "random_state": 1,
    }
    rset = rd.automl(titanic[::4], "survived", include_algos=algorithms, verbose=False, **budget)
    assert "StackedEnsemble" in set(rset.leaderboard["family"])


def test_models_too_slow_for_the_time_limit_are_cut_short_and_not_lost(titanic_set, titanic):
    gc.collect()
    before = set(all_keys())
    never_stopping = {"stopping_rounds": 0, "include_algos": ["GBM", "StackedEnsemble"]}
    budget = {"max_runtime_secs": 16, "max_models": 4, "nfolds": 2, "random_state": 1}
    with pytest.warns(rd.RashomonWarning, match="were cut short"):
        rset = rd.automl(titanic, "survived", **never_stopping, **budget)
    families = rset.leaderboard["family"].value_counts()
    assert families["GBM"] >= 2 and families["StackedEnsemble"] >= 1
    assert len(rset.model_profile(band="total", variables="gender", N=200).result) == 2
    del rset
    gc.collect()
    assert set(all_keys()) <= before


def test_models_that_fail_to_train_are_named(titanic):
    data = titanic[::8].assign(fare=titanic["fare"] - 10)
    options = {"nfolds": 2, "max_models": 1, "random_state": 1}
    with pytest.warns(rd.RashomonWarning, match="failed to train 'XGBoost_1': Response must be"):
        rset = rd.automl(data, "fare", distribution="gamma", **options)
    assert "failed to train" in repr(rset)
    with pytest.raises(rd.ServerError, match="failed to train .*'GBM_2'.*Response must be"):
        rd.automl(data, "fare", distribution="gamma", include_algos=["GBM"], **options)
    with pytest.raises(rd.InputError, match="stopping_metric cannot be set"):
        rd.automl(data, "fare", stopping_metric="nope", **options)


def test_weights_reach_training():
    a = np.tile([0.0, 1], 100)
    data = pd.DataFrame({"a": a, "y": np.repeat([0.0, 10], 100) + 4 * a})
    data["w"] = np.where(data["y"] > 5, 9.0, 1)
    options = {
        "include_algos": ["GLM", "DRF", "StackedEnsemble"],
        "max_models": 2,
        "nfolds": 2,
        "random_state": 1,
    }
    rset = rd.automl(data, "y", test=data[::3], weights="w", epsilon=9, verbose=False, **options)
    means = rset.model_profile().profiles.groupby("_label_")["_yhat_"].mean()
    assert means.index.str.startswith("Ensemble").any()
    assert means.tolist() == pytest.approx([11] * len(means), abs=0.5)  # unweighted, it is 7


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_splits_keep_units_whole_and_classes_even(seed, unit_size):
    rng = np.random.default_rng(seed)
    units = rng.permutation(np.repeat(np.arange(100), unit_size))
    strata = (units < 20).astype(int)
    held, folds = hold_out(strata, units, 0.25, rng), assign_folds(strata, units, 5, rng)
    assert not set(units[held]) & set(units[~held])
    assert np.bincount(strata[held]).tolist() == [20 * unit_size, 5 * unit_size]
    assert pd.Series(folds).groupby(units).nunique().max() == 1
    assert np.bincount(folds[strata == 1]).tolist() == [4 * unit_size] * 5


def test_split_by_keeps_a_patient_on_one_side_and_is_no_predictor():
    data = pd.DataFrame(
        {"patient": np.arange(200) // 4, "copy": np.arange(200) // 4, "y": np.arange(200.0)}
    )
    options = dict.fromkeys(["test", "weights", "task", "positive_class"])
    dataset, folds = prepare(
        data, "y", test_size=0.2, split_by="patient", n_folds=5, seed=0, **options
    )
    assert dataset.rows.names == ["copy"]
    assert not set(dataset.train.x[:, 0]) & set(dataset.test.x[:, 0])
    assert pd.Series(folds).groupby(dataset.train.x[:, 0]).nunique().max() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": "survive"}, "Did you mean 'survived'"),
        ({"metric": "aucc"}, "Did you mean 'auc'"),
        ({"metric": roc_auc_score}, "A loss must fall"),
        ({"max_model": 3}, "Did you mean 'max_models'"),
        ({"include_algos": ["GMB"]}, "Unknown algorithm"),
        ({"epsilon": -1}, "epsilon must be"),
        ({"test_size": 20}, "test_size must be"),
        ({"weights": "gender"}, "must hold numbers"),
        ({"split_by": "gender"}, "too few"),
    ],
)
def test_bad_options_fail_before_training(titanic, options, message, monkeypatch):
    monkeypatch.setattr(server, "working_connection", lambda: pytest.fail("training began"))
    with pytest.raises(rd.InputError, match=message):
        rd.automl(titanic, **{"y": "survived"} | options)
