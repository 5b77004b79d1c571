"""What each library's adapter knows, against the model's own predict."""

import pickle
import shutil
from types import SimpleNamespace

import dalex as dx
import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost as xgb
from catboost import CatBoost, CatBoostClassifier, CatBoostRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import LabelEncoder
from statsmodels.miscmodels.ordinal_model import OrderedModel

import rashomon_dalex as rd
from rashomon_dalex.backends.estimators.libraries import xgboost as xgboost_library
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.selection.assembly import assemble
from rashomon_dalex.selection.class_matching import best_match

LGB = {"n_estimators": 8, "verbose": -1, "n_jobs": 1}
NATIVE_LGB = {"verbose": -1, "num_threads": 1}
XGB = {"n_estimators": 8, "n_jobs": 1}
NATIVE_XGB = {"nthread": 1}
CAT = {"iterations": 8, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
GRADES = ["none", "mild", "severe"]
AB = ["a", "b"]


def table(n=600):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    data["code"] = rng.integers(25, size=n) * 4
    data["kind"] = pd.Categorical(rng.choice(list("pqr"), n), list("rpq"))
    data["y"] = 3 * data["a"] + data["b"] + data["code"] % 3 + (data["kind"] == "q")
    data["y"] += rng.normal(size=n)
    return data.assign(grade=pd.qcut(data["y"], 3, GRADES), high=(data["y"] > 1) * 1)


DATA = table()
TRAIN, TEST = DATA[:400], DATA[400:]


def set_of(model, train=TRAIN, test=TEST, y="y", **options):
    return rd.RashomonSet({"model": model}, train, y, test=test, **options)


def predicted(rset, rows, label="model"):
    found = rset.predict(rows).to_frame("models").query("model == @label")
    if "class" not in found:
        return found["estimate"].to_numpy()
    return found.pivot(index="row", columns="class", values="estimate")[GRADES].to_numpy()


def assert_predicts(rset, rows, expected, in_process=False):
    for engine in ("auto", "predict"):
        found = predicted(rset.with_engine(engine), rows)
        np.testing.assert_allclose(found, expected, rtol=2e-5, atol=2e-5)
    if in_process:
        assert rset.engines["engine"].tolist() == ["in-process"], rset.engines.to_string()


FITS = {
    "lightgbm": lambda x, y: lgb.LGBMRegressor(**LGB).fit(x, y),
    "lightgbm booster": lambda x, y: lgb.train(NATIVE_LGB, lgb.Dataset(x, y), 8),
    "xgboost": lambda x, y: xgb.XGBRegressor(**XGB).fit(x, y),
    "xgboost booster": lambda x, y: xgb.train(NATIVE_XGB, xgb.DMatrix(x, y), 8),
    "catboost": lambda x, y: CatBoostRegressor(**CAT).fit(x, y),
    "statsmodels": lambda x, y: sm.OLS(y, sm.add_constant(x)).fit(),
}


def own(library, model, x):
    wrap = {"xgboost booster": xgb.DMatrix, "statsmodels": sm.add_constant}.get(library)
    return model.predict(wrap(x) if wrap else x)


@pytest.mark.parametrize("library", FITS)
def test_columns_go_by_name_and_an_arrays_by_place(library):
    train, test = (part.rename(columns={"a": "dose in mg"}) for part in (TRAIN, TEST))
    used = ["dose in mg", "b"]
    model = FITS[library](train[used], train["y"])
    rset = set_of(model, train[["c", "b", "y", "dose in mg"]], test)
    assert_predicts(rset, test, own(library, model, test[used]))
    with pytest.raises(rd.InputError, match="needs the columns 'b'"):
        set_of(model, train.drop(columns="b"), test)

    model = FITS[library](train[used].to_numpy(), train["y"].to_numpy())
    rset = set_of(model, train[[*used, "y"]], test)
    assert_predicts(rset, test, own(library, model, test[used].to_numpy()))
    for others in (["b"], ["code", "c", *used]):
        with pytest.raises(rd.InputError, match="fitted on 2 columns without names"):
            set_of(model, train[[*others, "y"]], test)


def test_a_wrapper_of_lightgbm_finds_names_with_spaces():
    train, test = (part.rename(columns={"a": "a 1"}) for part in (TRAIN, TEST))
    search = GridSearchCV(lgb.LGBMRegressor(**LGB), {}, cv=2).fit(train[["b", "a 1"]], train["y"])
    explainer = dx.Explainer(search, test[["b", "a 1"]], test["y"], verbose=False)
    assert_predicts(set_of(explainer, train, test), test, search.predict(test[["b", "a 1"]]))


def test_a_formula_gets_the_columns_that_it_names():
    train, test = (part.rename(columns={"b": "b 2", "c": "df"}) for part in (TRAIN, TEST))
    formula = 'y ~ cr(a, df=3) + np.abs(Q("b 2")) + C(code):a + C(kind, Treatment("p"))'
    model = smf.ols(formula, train).fit()
    rset = set_of(model, train, test)
    assert rset.rows().columns.tolist() == ["a", "b 2", "code", "kind", "y"]
    assert_predicts(rset, test, model.predict(test))


def with_rare_code(code):
    data = table(3000)
    rare = np.arange(len(data)) % 301 == 7
    return data.assign(a=data["a"].mask(rare, code), y=data["y"].mask(rare, 30)), rare


@pytest.mark.parametrize("code", [-999, 0.1, 0])
def test_a_number_that_stands_for_missing(code):
    data, rare = with_rare_code(code)
    data.loc[::40, "b"] = np.nan
    models = [xgb.XGBRegressor(**XGB, missing=code)]
    if code == 0:
        models.append(lgb.LGBMRegressor(**LGB, zero_as_missing=True, min_child_samples=2))
    for model in models:
        model.fit(data[AB], data["y"])
        rset = set_of(model, data[:2500], data[2500:])
        assert_predicts(rset, data[rare], model.predict(data.loc[rare, AB]), in_process=True)
        rows, grid = data[:5], sorted([code, -1, 1])
        curves = rset.predict_profile(rows, variable_splits={"a": grid}).to_frame("models")
        expected = np.transpose([model.predict(rows[AB].assign(a=float(a))) for a in grid])
        np.testing.assert_allclose(curves["estimate"], expected.ravel(), atol=1e-4)


def test_probes_meet_a_value_that_one_row_holds(monkeypatch):
    data, rare = with_rare_code(-999)
    model = xgb.XGBRegressor(**XGB, missing=-999).fit(data[AB], data["y"])
    monkeypatch.setattr(xgboost_library, "_rounding_to", lambda _: None)  # a careless reader
    rows = pd.concat([data[~rare], data[rare][:1]])
    models, dataset, _ = assemble(model, rows, "y")
    ((engine, why),) = Scorer(models, dataset.target, dataset.rows).engines()
    assert engine == "predict" and "differed" in why


@pytest.mark.parametrize("ordered", [True, False])
def test_class_codes_are_matched_with_names(ordered):
    train, test = (p if ordered else p.astype({"grade": str}) for p in (TRAIN, TEST))
    x, rows = train[AB], test[AB]
    for codes, order in (
        (LabelEncoder().fit_transform(train["grade"]), [1, 0, 2]),
        ((TRAIN["grade"].cat.codes + 1) % 3, [1, 2, 0]),
    ):
        logistic = LogisticRegression().fit(x, codes)
        booster = lgb.train(
            NATIVE_LGB | {"objective": "multiclass", "num_class": 3}, lgb.Dataset(x, codes), 8
        )
        function = dx.Explainer(
            logistic, rows, predict_function=lambda m, d: m.predict_proba(d), verbose=False
        )
        for model, expected in (
            (logistic, logistic.predict_proba(rows)),
            (function, logistic.predict_proba(rows)),
            (booster, booster.predict(rows)),
        ):
            assert_predicts(set_of(model, train, test, "grade"), test, expected[:, order])


def test_two_class_codes_are_matched_too():
    data = DATA.assign(level=pd.qcut(DATA["y"], 2, ["low", "high"]))
    model = xgb.XGBClassifier(**XGB).fit(data[AB], LabelEncoder().fit_transform(data["level"]))
    both = dx.Explainer(
        model, data[AB], predict_function=lambda m, d: m.predict_proba(d), verbose=False
    )
    for given in (model, both):
        rset = set_of(given, data[:400], data[400:], "level")
        assert_predicts(rset, TEST, model.predict_proba(TEST[AB])[:, 0])


def test_classes_that_the_rows_cannot_tell_apart_are_refused_unless_named():
    def shares(_, frame):
        severe = 1 / (1 + np.exp(1 - 3 * frame["a"].to_numpy()))
        return np.column_stack([severe, (1 - severe) / 2, (1 - severe) / 2])

    def named(model, frame):
        return pd.DataFrame(shares(model, frame), columns=GRADES[::-1])

    plain, framed = (
        dx.Explainer(SimpleNamespace(), TEST[AB], predict_function=function, verbose=False)
        for function in (shares, named)
    )
    with pytest.raises(rd.InputError, match="which is which of 'none', 'mild'. Pass"):
        set_of(plain, y="grade")
    assert_predicts(set_of(framed, y="grade"), TEST, shares(None, TEST)[:, ::-1])


def test_noise_is_rarely_taken_for_a_match():
    rng = np.random.default_rng(0)
    doubts = [
        best_match(rng.dirichlet([5] * 3, 90), rng.integers(3, size=90))[1] for _ in range(300)
    ]
    assert np.mean([not doubtful for doubtful in doubts]) <= 0.01


def test_integer_codes_that_a_model_takes_for_categories():
    x, y, rows = TRAIN[["a", "code"]], TRAIN["y"], TEST[["a", "code"]]
    few = LGB | {"min_data_per_group": 5, "cat_smooth": 1, "min_child_samples": 5}
    kinds = {"feature_types": ["q", "c"], "enable_categorical": True}
    models = [
        lgb.LGBMRegressor(**few).fit(x, y, categorical_feature=["code"]),
        lgb.LGBMRegressor(**few).fit(x.to_numpy(), y, categorical_feature=[1]),
        xgb.XGBRegressor(**XGB, **kinds).fit(x, y),
        CatBoostRegressor(**CAT, cat_features=["code"]).fit(x, y),
        smf.ols("y ~ a + C(code)", TRAIN).fit(),
    ]
    for k, model in enumerate(models):
        rset = set_of(model, x.assign(y=y))
        assert_predicts(rset, rows, model.predict(rows), in_process=k < 3)
        levels = rset.model_profile(variables="code", N=20).to_frame()["level"]
        assert sorted(map(int, levels)) == list(range(0, 100, 4))


def counts():
    rng = np.random.default_rng(1)
    data = DATA[AB].assign(years=rng.uniform(0.1, 2, len(DATA)))
    data["events"] = rng.poisson(data["years"] * np.exp(data["a"] / 2))
    return data.assign(died=np.minimum(data["events"], 1), log_years=np.log(data["years"]))


@pytest.mark.parametrize("y", ["events", "died"])
def test_an_exposure_or_offset_is_passed_on(y, tmp_path):
    data = counts()
    data.loc[3, "b"] = np.nan
    train, test, poisson = data[:400], data[400:], sm.families.Poisson()
    logs = train["log_years"]
    for model in (
        smf.glm(f"{y} ~ a + b", train, family=poisson, exposure=train["years"]).fit(),
        smf.glm(f"{y} ~ a", train.drop(columns="log_years"), family=poisson, offset=logs).fit(),
        smf.poisson(f"{y} ~ a", train.drop(columns="years"), offset=logs).fit(disp=False),
    ):
        rset = set_of(model, train.dropna(), test, y)
        expected = model.predict(test, offset=test["log_years"])
        assert_predicts(rset, test, expected)
        assert "keeps each row's own value" in repr(rset) and rset.info["task"] == "regression"
    model.remove_data()
    assert_predicts(set_of(model, train.dropna(), test, y), test, expected)
    assert_predicts(rd.load(rset.save(tmp_path / "set"), trust=True), test, expected)
    with pytest.raises(rd.InputError, match="expected counts, not probabilities"):
        set_of(model, train, test, "died", task="classification")


def test_an_exposure_without_a_column_is_refused_with_a_remedy_that_works():
    train, test = counts()[:400], counts()[400:]
    exog = sm.add_constant(train[AB])
    model = sm.Poisson(train["events"], exog, exposure=train["years"]).fit(disp=False)
    with pytest.raises(rd.InputError, match="exposure.*predict_function"):
        set_of(model, train, test, "events")

    def function(m, d):
        return m.predict(sm.add_constant(d[AB], has_constant="add"), exposure=d["years"])

    rows = test[[*AB, "years"]]
    explainer = dx.Explainer(model, rows, predict_function=function, verbose=False)
    assert_predicts(set_of(explainer, train, test, "events"), test, function(model, test))


def test_statsmodels_models_of_classes():
    train, test = (p.assign(said=p["high"].map({0: "no", 1: "yes"})) for p in (TRAIN, TEST))
    exog, rows = sm.add_constant(train[AB]), sm.add_constant(test[AB])
    logit = sm.Logit(train["high"], exog).fit(disp=False)
    probit = smf.probit("high ~ a + b", train).fit(disp=False)
    of_text = smf.glm("said ~ a + b", train, family=sm.families.Binomial()).fit()
    of_two = smf.mnlogit("high ~ a + b", train).fit(disp=False)
    named = sm.MNLogit(train["grade"].astype(str), exog).fit(disp=False)
    coded = smf.mnlogit("k ~ a + b", train.assign(k=train["grade"].cat.codes)).fit(disp=False)
    ordinal = OrderedModel(train["grade"], train[AB]).fit(method="bfgs", disp=False)
    for model, y, expected in (
        (logit, "high", logit.predict(rows)),
        (logit, "said", logit.predict(rows)),
        (probit, "high", probit.predict(test)),
        (of_text, "said", logit.predict(rows)),
        (of_two, "high", logit.predict(rows)),
        (named, "grade", named.predict(rows)[[1, 0, 2]]),
        (coded, "grade", coded.predict(test)),
        (ordinal, "grade", ordinal.predict(test[AB])),
    ):
        assert_predicts(set_of(model, train, test, y), test, expected)


def test_catboost_models_of_classes():
    x, rows = TRAIN[["kind", "a"]], TEST[["kind", "a"]]
    options = CAT | {"cat_features": ["kind"]}
    three = CatBoostClassifier(**options).fit(x, TRAIN["grade"].astype(str))
    order = [list(three.classes_).index(grade) for grade in GRADES]
    assert_predicts(set_of(three, y="grade"), TEST, three.predict_proba(rows)[:, order])
    native = CatBoost(options | {"loss_function": "Logloss"}).fit(x, TRAIN["high"])
    assert_predicts(set_of(native, y="high"), TEST, 1 / (1 + np.exp(-native.predict(rows))))


@pytest.mark.parametrize("library", list(FITS)[:5])
def test_impurity_is_total_gain(library):
    x = TRAIN[["c", "a", "b"]]
    model = FITS[library](x, TRAIN["y"])
    if library == "catboost":
        gains = pd.Series(model.feature_importances_, x.columns)
    elif library.startswith("xgboost"):
        booster = model.get_booster() if library == "xgboost" else model
        gains = booster.trees_to_dataframe().groupby("Feature")["Gain"].sum().drop("Leaf")
    else:
        nodes = getattr(model, "booster_", model).trees_to_dataframe()
        gains = nodes.groupby("split_feature")["split_gain"].sum()
    behind_function = dx.Explainer(
        model,
        TEST[["a", "b", "c"]],
        None,
        lambda m, d: own(library, m, d[x.columns]),
        verbose=False,
    )
    for given in (model, behind_function):
        found = set_of(given).model_parts("impurity").to_frame().set_index("variable")["estimate"]
        expected = (gains / gains.sum()).reindex(found.index, fill_value=0)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_boosters_with_categories_in_another_order_than_in_training():
    x, y = TRAIN[["kind", "a"]], TRAIN["y"]
    train, test = (p.astype({"kind": str}).astype({"kind": "category"}) for p in (TRAIN, TEST))
    booster = xgb.train(NATIVE_XGB, xgb.DMatrix(x, y, enable_categorical=True), 8)
    expected = booster.predict(xgb.DMatrix(TEST[x.columns], enable_categorical=True))
    for rset in (set_of(booster), set_of(booster, train, test)):
        assert_predicts(rset, test, expected, in_process=True)
    booster = lgb.train(NATIVE_LGB | {"min_data_per_group": 5}, lgb.Dataset(x, y), 30)
    assert booster.feature_importance()[0] > 0
    assert_predicts(set_of(booster, train, test), test, booster.predict(TEST[x.columns]), True)


def test_a_model_that_refuses_the_probes_is_scored_by_predict():
    class Picky(lgb.LGBMRegressor):
        def predict(self, x):
            if (x == 0).any(axis=None):
                raise ValueError("no zeros")
            return super().predict(x)

    model = Picky(**LGB).fit(TRAIN[AB], TRAIN["y"])
    rset = set_of(model)
    assert_predicts(rset, TEST, model.predict(TEST[AB]))
    assert "no zeros" in rset.engines.to_string()


def test_a_model_that_is_not_fitted_is_named():
    for model in (lgb.LGBMRegressor(), xgb.XGBRegressor(), CatBoost(), smf.ols("y ~ a", TRAIN)):
        with pytest.raises(rd.InputError, match="model is not fitted"):
            set_of(model)


def test_lightgbms_cross_validation_is_no_model():
    with pytest.raises(rd.InputError, match="Pass its .boosters"):
        set_of(lgb.CVBooster())


def test_the_codes_of_a_model_that_a_function_trains_are_matched():
    def learner(x, y):
        return LogisticRegression().fit(x, LabelEncoder().fit_transform(y))

    rset = rd.fit({"model": learner}, TRAIN[[*AB, "grade"]], "grade", test=TEST, verbose=False)
    expected = learner(TRAIN[AB], TRAIN["grade"]).predict_proba(TEST[AB])[:, [1, 0, 2]]
    assert_predicts(rset, TEST, expected)


def test_early_stopping_counts_as_in_the_models_own_predict():
    x, y, held = TRAIN[AB], TRAIN["y"], (TEST[AB], TEST["y"])
    fast = {"learning_rate": 0.9}
    wrapped = xgb.XGBRegressor(n_jobs=1, early_stopping_rounds=5, **fast)
    wrapped.fit(x, y, eval_set=[held], verbose=False)
    native = wrapped.get_booster()
    stop = [lgb.early_stopping(5, verbose=False)]
    light = lgb.train(
        NATIVE_LGB | fast,
        lgb.Dataset(x, y),
        valid_sets=[lgb.Dataset(*held)],
        callbacks=stop,
        keep_training_booster=True,
    )
    assert native.best_iteration + 1 < native.num_boosted_rounds()
    assert light.best_iteration < light.num_trees()
    for model, rows in ((wrapped, held[0]), (native, xgb.DMatrix(held[0])), (light, held[0])):
        assert_predicts(set_of(model), TEST, model.predict(rows), in_process=True)


def test_any_model_with_predict_works_as_in_dalex():
    class Network:
        def predict(self, frame):
            risk = 1 / (1 + np.exp(-2 * np.asarray(frame)[:, 0]))
            return np.column_stack([1 - risk, risk])

    rset = set_of(Network(), TRAIN[[*AB, "high"]], y="high")
    assert_predicts(rset, TEST, Network().predict(TEST[AB])[:, 1])

    line = LinearRegression().fit(TRAIN[AB], TRAIN["y"])
    lists_target = SimpleNamespace(predict=line.predict, feature_names_in_=[*AB, "y"])
    explainer = dx.Explainer(lists_target, TEST[AB], TEST["y"], verbose=False)
    assert_predicts(set_of(explainer), TEST, line.predict(TEST[AB]))


@pytest.mark.parametrize(("y", "n_folds"), [("y", 0), ("grade", 2)])
def test_an_autogluon_predictor_is_a_pool_that_outlives_its_folder(y, n_folds, tmp_path):
    from autogluon.tabular import TabularPredictor

    train = TRAIN[["kind", *AB, y]].astype({y: str} if y == "grade" else {})
    predictor = TabularPredictor(y, path=str(tmp_path / "models"), verbosity=0).fit(
        train,
        hyperparameters={"GBM": {"num_boost_round": 8}, "RF": {"n_estimators": 5}},
        num_bag_folds=n_folds,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        num_cpus=1,
    )
    expected = {
        name: predictor.predict(TEST, name)
        if y == "y"
        else predictor.predict_proba(TEST, name)[GRADES]
        for name in predictor.model_names()
    }
    size = len(pickle.dumps(predictor))
    rset = rd.RashomonSet(predictor, train, test=TEST, epsilon=np.inf, check_calibration=False)
    assert set(rset.leaderboard["family"]) == {"LGB", "RF", "WeightedEnsemble"}
    assert len(pickle.dumps(predictor)) == size  # the user's predictor is as it was
    rset.save(tmp_path / "set")
    shutil.rmtree(tmp_path / "models")
    loaded = rd.load(tmp_path / "set", trust=True)
    for name, values in expected.items():
        np.testing.assert_allclose(predicted(loaded, TEST, name), values, atol=1e-6)
    with pytest.raises(rd.InputError, match="where it is gone"):
        rd.RashomonSet(predictor, train, test=TEST)


def test_fit_finds_lightgbms_names_with_spaces():
    train, test = (p[[*AB, "y"]].rename(columns={"a": "a 1"}) for p in (TRAIN, TEST))
    rset = rd.fit({"model": lgb.LGBMRegressor(**LGB)}, train, "y", test=test, verbose=False)
    model = lgb.LGBMRegressor(**LGB).fit(train[["a 1", "b"]], train["y"])
    assert_predicts(rset, test, model.predict(test[["a 1", "b"]]))
