"""Users' H2O models of less usual kinds, against H2O's own predict."""

import h2o
import numpy as np
import pandas as pd
import pytest
from h2o import estimators

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import frames, server
from rashomon_dalex.backends.h2o.model import describe
from rashomon_dalex.data import remote

GBM = estimators.H2OGradientBoostingEstimator
GLM = estimators.H2OGeneralizedLinearEstimator
TREES = {"ntrees": 5, "seed": 1}
FOLDS = {"nfolds": 2, "fold_assignment": "Modulo", "keep_cross_validation_predictions": True}
N_TRAIN = 300


def uploaded(data):
    server.connection()
    return h2o.H2OFrame(data)


def own(model, frame, column):
    chosen = model.predict(frame)[column]
    return frames.to_pandas(chosen.frame_id)[column].to_numpy(float)


def assert_predicts(rset, rows, expected):
    for engine in (rset, rset.with_engine("predict")):
        np.testing.assert_allclose(engine.predict(rows).to_frame()["estimate"], expected, 1e-6)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    n = 400
    data = pd.DataFrame({"a": rng.normal(size=n), "exposure": rng.normal(size=n)})
    data["share"] = 1 / (1 + np.exp(-data["a"] - data["exposure"]))
    data["binary"] = (rng.random(n) < data["share"]).astype(int)
    data["word"] = np.where(data["binary"], "yes", "no")
    data["count"] = rng.poisson(np.exp(data["a"] / 2 + data["exposure"]))
    return data[:N_TRAIN], data[N_TRAIN:], uploaded(data[:N_TRAIN]), uploaded(data[N_TRAIN:])


def with_text(*values):
    """Each of the values has an effect of its own."""
    rng = np.random.default_rng(0)
    codes = rng.integers(len(values), size=400)
    data = pd.DataFrame({"text": np.array(values, dtype=object)[codes], "a": rng.normal(size=400)})
    return data.assign(y=3 * codes + data["a"])


@pytest.mark.parametrize(
    ("in_training", "given"),
    [(m, m) for m in (np.nan, pd.NA, pd.NaT, None)] + [("NA", np.nan), ("None", None)],
)
def test_missing_text_gets_the_level_that_h2o_made_of_it(in_training, given):
    trained_on, data = with_text("u", "v", in_training), with_text("u", "v", given)
    frame, train, test = uploaded(trained_on[:N_TRAIN]), data[:N_TRAIN], data[N_TRAIN:]
    test_frame = uploaded(trained_on[N_TRAIN:])
    for model in (GBM(**TREES), GLM(lambda_=0.01)):
        expected = own(model.train(["text", "a"], "y", frame), test_frame, "predict")
        rset = rd.RashomonSet([model], train, "y", test=test)
        assert rset.engines["engine"].item() == "in-process"
        assert_predicts(rset, test, expected)
        assert_predicts(rset, trained_on[N_TRAIN:], expected)
    if not isinstance(in_training, str):  # either part may come from H2O, with the level spelled
        assert_predicts(rd.RashomonSet([model], test=test), test, expected)
        assert_predicts(rd.RashomonSet([model], train, "y", test=test_frame), test, expected)


@pytest.mark.parametrize("missing", [np.nan, pd.NA, None])
def test_a_real_level_na_stays_apart_from_missing(missing):
    data = with_text("NA", "None", "u", missing)
    model = GBM(**TREES).train(["text", "a"], "y", uploaded(data[:N_TRAIN]))
    test = data[N_TRAIN:]
    rset = rd.RashomonSet([model], data[:N_TRAIN], "y", test=test)
    assert_predicts(rset, test, own(model, uploaded(test), "predict"))


def test_missing_is_not_taken_for_a_real_na_where_training_had_no_missing():
    data = with_text("NA", "u", "v")
    model = GLM(lambda_=0.01).train(["text", "a"], "y", uploaded(data[:N_TRAIN]))
    test = data[N_TRAIN:].assign(text=lambda d: d["text"].mask(d["a"] > 0))
    as_missing = h2o.H2OFrame(test.fillna("?"), na_strings=["?"])
    rset = rd.RashomonSet([model], data[:N_TRAIN], "y", test=test)
    assert_predicts(rset, test, own(model, as_missing, "predict"))


def test_an_ensemble_and_its_saved_copy_know_the_missing_level(tmp_path):
    data = with_text("u", "v", pd.NA)
    frame, test = uploaded(data[:N_TRAIN]), data[N_TRAIN:]
    bases = [m.train(["text", "a"], "y", frame) for m in (GBM(**TREES, **FOLDS), GLM(**FOLDS))]
    stack = estimators.H2OStackedEnsembleEstimator(base_models=bases)
    stack.train(["text", "a"], "y", frame)
    rset = rd.RashomonSet([stack], data[:N_TRAIN], "y", test=test)
    assert rset.engines["engine"].item() == "in-process"
    for copy in (rset, rd.load(rset.save(tmp_path / "set"))):
        assert_predicts(copy, test, own(stack, uploaded(test), "predict"))


def test_two_kinds_of_missing_in_one_column_are_noted():
    data = with_text("u", None, np.nan)
    model = GBM(**TREES).train(["text", "a"], "y", uploaded(data[:N_TRAIN]))
    rset = rd.RashomonSet([model], data[:N_TRAIN], "y", test=data[N_TRAIN:])
    assert "H2O made the levels 'nan', ''" in str(rset.summary())


def test_a_factor_made_from_floats_keeps_its_levels():
    data = with_text(1, 1.5, 2, np.nan).astype({"text": float})
    train, test = data[:N_TRAIN], data[N_TRAIN:]
    server.connection()
    frame, test_frame = (h2o.H2OFrame(d, column_types={"text": "enum"}) for d in (train, test))
    model = GBM(**TREES).train(["text", "a"], "y", frame)
    rset = rd.RashomonSet([model], train, "y", test=test)
    assert rset.engines["engine"].item() == "in-process"
    assert_predicts(rset, test, own(model, test_frame, "predict"))


KINDS = {
    "fractional": (lambda _: GLM(family="fractionalbinomial"), "share", "p1"),
    "fractional on 0 and 1": (lambda _: GLM(family="fractionalbinomial"), "binary", "p1"),
    "quasibinomial": (lambda _: GLM(family="quasibinomial"), "binary", "1.0"),
    "quasibinomial trees": (lambda _: GBM(distribution="quasibinomial", **TREES), "binary", "p1"),
    "binomial on numbers": (lambda _: GLM(family="binomial"), "binary", "p1"),
    "probability with its error": (
        lambda _: GLM(family="binomial", lambda_=0, compute_p_values=True),
        "word",
        "yes",
    ),
    "number with its error": (lambda _: GLM(lambda_=0, compute_p_values=True), "share", "predict"),
    "calibrated": (
        lambda frame: GBM(calibrate_model=True, calibration_frame=frame, **TREES),
        "word",
        "cal_yes",
    ),
    "interactions": (lambda _: GLM(interactions=["a", "exposure"]), "count", "predict"),
    "a pair": (lambda _: GLM(interaction_pairs=[("a", "exposure")]), "count", "predict"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_right_column_of_h2os_predictions_is_used(table, kind, monkeypatch):
    train, test, frame, test_frame = table
    make, y, column = KINDS[kind]
    model = make(frame).train(["a", "exposure"], y, frame)
    expected = own(model, test_frame, column)
    rset = rd.RashomonSet([model], train, y, test=test, metric="mse")
    assert_predicts(rset, test, expected)

    monkeypatch.setattr(remote, "FEWEST_HELD_ROWS", 50)
    monkeypatch.setattr(remote, "MOST_HELD_ROWS", 50)
    on_cluster = rd.RashomonSet([model], frame, y, test=test_frame, metric="mse")
    mse = np.mean((test["binary" if y == "word" else y] - expected) ** 2)
    for found in (rset, on_cluster):
        assert found.leaderboard["score"].item() == pytest.approx(mse, rel=1e-4)


def test_a_fractional_model_serves_as_a_classifier_of_0_and_1(table):
    train, test, frame, test_frame = table
    model = GLM(family="fractionalbinomial").train(["a"], "binary", frame)
    rset = rd.RashomonSet(
        [model], train, "binary", test=test, positive_class=0, task="classification"
    )
    assert_predicts(rset, test, own(model, test_frame, "p0"))


def test_cross_validation_scores_of_other_predictions_do_not_rank(table):
    train, test, frame, test_frame = table
    fractional = GLM(family="fractionalbinomial", **FOLDS).train(["a"], "share", frame)
    with pytest.raises(rd.InputError, match="as if they were classes"):
        rd.RashomonSet([fractional], train, "share")

    model = GBM(**TREES, **FOLDS).train(["a"], "word", frame)
    assert len(rd.RashomonSet([model], train, "word")) == 1
    scores = model.predict(frame)["yes"].cbind(frame["binary"])
    model.calibrate(
        estimators.H2OIsotonicRegressionEstimator(out_of_bounds="clip").train(
            ["yes"], "binary", scores
        )
    )
    with pytest.raises(rd.InputError, match="before its calibration"):
        rd.RashomonSet([model], train, "word")
    rset = rd.RashomonSet([model], train, "word", test=test)
    assert_predicts(rset, test, own(model, test_frame, "cal_yes"))


def test_an_svm_has_no_probabilities(table):
    train, test, frame, _ = table
    model = estimators.H2OSupportVectorMachineEstimator().train(["a"], "word", frame)
    with pytest.raises(rd.InputError, match="labels only"):
        rd.RashomonSet([model], train, "word", test=test)


def test_an_offset_is_passed_to_the_model(table):
    train, test, frame, test_frame = table
    model = GLM(family="poisson").train(["a"], "count", frame, offset_column="exposure")
    assert describe(model).offset == "exposure"
    rset = rd.RashomonSet([model], train, "count", test=test)
    assert set(rset.model_profile().result["_vname_"]) == {"a"}
    assert_predicts(rset, test, own(model, test_frame, "predict"))
