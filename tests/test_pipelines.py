"""scikit-learn's Pipelines in the engine, against their own predict and partial_dependence."""

import dalex as dx
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.base import BaseEstimator, clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from xgboost import XGBClassifier, XGBRegressor

import rashomon_dalex as rd
from rashomon_dalex.backends.estimators.libraries import adapter_for
from rashomon_dalex.backends.estimators.pipelines.forests import _least_reaching
from rashomon_dalex.backends.estimators.pipelines.steps import Feature
from rashomon_dalex.errors import InputError, ModelError

pytestmark = pytest.mark.filterwarnings("ignore")
NUMBERS, LEVELS, N_TRAIN = ["a", "count"], ["town", "grade"], 240


def table(seed=0, n_classes=0, missing=True):
    rng, n = np.random.default_rng(seed), 300
    x = pd.DataFrame(
        {
            "town": rng.choice(list("pqrs"), n).astype(object),
            "a": rng.normal(50, 10, n).round(1),
            "unused": rng.normal(size=n),
            "grade": rng.choice([1.0, 2.0, 5.0], n),
            "count": rng.poisson(1.5, n).astype(float),
            "b": rng.normal(size=n).round(0),
        }
    )
    y = x["a"] / 10 + (x["town"] == "q") + (x["grade"] == 2) + (x["count"] == 0) + (x["b"] == 0)
    y += rng.random(n)
    for name in ["a", "count", "town", "grade"] if missing else []:
        is_missing = rng.random(n) < 0.1
        x.loc[is_missing, name] = np.nan
        y += is_missing
    return x, (pd.qcut(y, n_classes, labels=False) if n_classes else y).rename("y")


def set_of(model, x, y):
    return rd.RashomonSet(model, x[:N_TRAIN], y[:N_TRAIN], test=(x[N_TRAIN:], y[N_TRAIN:]))


def fitted(steps, x, y):
    return make_pipeline(*steps).fit(x[:N_TRAIN], y[:N_TRAIN])


def predicted(rset, x):
    return next(iter(rset.explainers.values())).predict(x)


def own(model, x):
    if not hasattr(model, "predict_proba"):
        return model.predict(x)
    return model.predict_proba(x)[:, -1]


def coded(encoder=None, numbers=None):
    return make_column_transformer(
        (numbers or SimpleImputer(add_indicator=True), NUMBERS),
        (encoder or OneHotEncoder(handle_unknown="ignore"), LEVELS),
    )


def random_steps(rng):
    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    output = one_of("sparse", "sparse", "default", "pandas")
    imputer = SimpleImputer(strategy=one_of("mean", "median"), add_indicator=one_of(True, False))
    scaler = one_of(
        StandardScaler(),
        preprocessing.MinMaxScaler(),
        preprocessing.RobustScaler(),
        preprocessing.MaxAbsScaler(),
        "passthrough",
    )
    one_hot = {"handle_unknown": "ignore", "sparse_output": output == "sparse"}
    encoders = [
        OneHotEncoder(**one_hot),
        OneHotEncoder(drop="first", **one_hot),
        OneHotEncoder(max_categories=3, **one_hot),
        OrdinalEncoder(encoded_missing_value=-1),
        TargetEncoder(cv=2, random_state=0),
    ]
    encoder = one_of(*(encoders[:3] if output == "sparse" else encoders))
    filler = one_of("passthrough", SimpleImputer(strategy="most_frequent"))
    columns = make_column_transformer(
        (make_pipeline(*one_of((imputer, scaler), (scaler, imputer))), NUMBERS),
        (make_pipeline(filler, encoder), LEVELS),
        ("drop", ["unused"]),
        (SimpleImputer(), one_of([], ["a"])),
        remainder=one_of("passthrough", "drop"),
        sparse_threshold=float(output == "sparse"),
    )
    after = one_of("passthrough", StandardScaler(with_mean=False), VarianceThreshold())
    steps = make_pipeline(columns, after)
    return steps.set_output(transform="pandas") if output == "pandas" else steps


def mlp(kind, activation):
    options = {"solver": "lbfgs", "max_iter": 25, "random_state": 0}
    return kind(hidden_layer_sizes=(6, 4), activation=activation, **options)


LAST_STEPS = [
    (tree.DecisionTreeRegressor(random_state=0), 0),
    (tree.DecisionTreeClassifier(min_samples_leaf=9, random_state=0), 3),
    (ensemble.RandomForestClassifier(5, min_samples_leaf=4, random_state=0), 2),
    (ensemble.ExtraTreesRegressor(5, random_state=0), 0),
    (ensemble.GradientBoostingClassifier(n_estimators=5, random_state=0), 3),
    (ensemble.HistGradientBoostingRegressor(max_iter=5), 0),
    (LGBMRegressor(n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1), 0),
    (LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1), 2),
    (XGBRegressor(n_estimators=8, n_jobs=1), 0),
    (XGBClassifier(n_estimators=5, n_jobs=1), 3),
    (linear_model.LinearRegression(), 0),
    (Ridge(), 0),
    (linear_model.Lasso(0.01), 0),
    (LogisticRegression(max_iter=20), 2),
    (LogisticRegression(max_iter=20), 3),
    (linear_model.PoissonRegressor(max_iter=20), 0),
    (linear_model.GammaRegressor(max_iter=20), 0),
    (linear_model.TweedieRegressor(power=1.5, max_iter=20), 0),
    (linear_model.TweedieRegressor(power=0, max_iter=20), 0),
    (mlp(MLPRegressor, "relu"), 0),
    (mlp(MLPRegressor, "identity"), 0),
    (mlp(MLPClassifier, "logistic"), 2),
    (mlp(MLPClassifier, "tanh"), 3),
]


def assert_same_as_sklearn(model, x, y):
    rset = set_of(model, x, y)
    assert rset.engines["engine"].item() == "in-process", rset.engines.to_string()
    tolerance = 2e-5 if adapter_for(model).family.startswith("XGB") else 1e-9  # float32
    np.testing.assert_allclose(predicted(rset, x), own(model, x), atol=tolerance)
    if y.nunique() == 3:
        return
    grids = {"count": np.array([-1, 0, 1, 2.5]), "b": np.array([-1.0, 0, 1]), "town": ["p", "q"]}
    grids = {name: grid for name, grid in grids.items() if name in x}
    profile = rset.model_profile(
        variables=list(grids), variable_splits=grids, N=None, band="bootstrap", verbose=False
    ).profiles
    rows = rset.rows(N=None)[x.columns]
    for name, curve in profile.groupby("_vname_"):
        values = {name: curve["_x_"].infer_objects().to_numpy()}
        theirs = partial_dependence(model, rows, [name], custom_values=values, method="brute")
        np.testing.assert_allclose(curve["_yhat_"], theirs["average"][0], atol=tolerance)


@pytest.mark.parametrize("seed", range(2 * len(LAST_STEPS)))
def test_any_combination_of_steps_gives_the_pipelines_own_numbers(seed):
    last, n_classes = LAST_STEPS[seed % len(LAST_STEPS)]
    x, y = table(seed, n_classes)
    steps = random_steps(np.random.default_rng(seed))
    if isinstance(last, ensemble.HistGradientBoostingRegressor):
        steps[0].sparse_threshold = 0  # it takes no sparse matrix
    assert_same_as_sklearn(fitted([steps, make_pipeline(clone(last))], x, y), x, y)


@pytest.mark.parametrize("last", [Ridge(), mlp(MLPRegressor, "relu"), LAST_STEPS[0][0]])
def test_bare_models_are_read(last):
    x, y = table(missing=False)
    x = x.drop(columns="town").assign(flag=x["a"] > 55)
    assert_same_as_sklearn(clone(last).fit(x[:N_TRAIN], y[:N_TRAIN]), x, y)


def test_xgboost_takes_the_zeros_of_a_sparse_matrix_as_missing():
    x, y = table()
    columns = coded(numbers=preprocessing.RobustScaler())  # the median becomes a zero
    columns.set_params(sparse_threshold=1, remainder="passthrough")
    assert_same_as_sklearn(fitted([columns, XGBRegressor(n_estimators=20, n_jobs=1)], x, y), x, y)


def test_a_booster_may_take_ordinal_codes_as_categories():
    x, y = table()
    last = ensemble.HistGradientBoostingRegressor(max_iter=5, categorical_features=[4, 5])
    model = fitted([coded(OrdinalEncoder()), last], x, y)
    assert_same_as_sklearn(model, x, y)
    gains = dict(zip(x, adapter_for(model).split_gains(), strict=True))
    assert max(gains, key=gains.get) == "a"


def test_trees_after_scaling_in_float32_are_left_to_predict():
    x, y = table(missing=False)
    x = x[NUMBERS].astype(np.float32)
    model = fitted([StandardScaler(), XGBRegressor(n_estimators=5, n_jobs=1)], x, y)
    assert "float32" in set_of(model, x, y).engines["reason"].item()


def test_a_last_step_with_its_own_code_for_missing_is_not_misread():
    x, y = table()
    last = XGBRegressor(n_estimators=20, missing=-999, n_jobs=1)
    model = fitted([coded(numbers=SimpleImputer(strategy="constant", fill_value=-999)), last], x, y)
    np.testing.assert_allclose(predicted(set_of(model, x, y), x), model.predict(x), atol=2e-5)


def test_the_fold_models_of_fit_are_read_too():
    x, y = table()
    learners = [make_pipeline(coded(), clone(LAST_STEPS[k][0])) for k in (3, 11)]
    x["grade"] = x["grade"].astype("category")
    rset = rd.fit(learners, x, y, nfolds=3, epsilon=np.inf, random_state=0, verbose=False)
    assert set(rset.engines["engine"]) == {"in-process"}
    ours, plain = (
        one.model_profile(variables=["count", "town"], random_state=0, verbose=False).to_frame()
        for one in (rset, rset.with_engine("predict"))
    )
    pd.testing.assert_frame_equal(ours, plain, atol=1e-7)


def test_thresholds_are_exact_to_the_last_bit():
    rng = np.random.default_rng(0)
    feature = Feature(0, ((np.subtract, 1e3 / 3), (np.divide, 0.7), (np.add, 0.1)))
    thresholds = np.append(rng.normal(0, 1e3, 500), [0, *feature.of(np.zeros(1))])
    least = _least_reaching(feature, thresholds)
    assert (feature.of(least) >= thresholds).all()
    assert (feature.of(np.nextafter(least, -np.inf)) < thresholds).all()


@pytest.mark.parametrize("last", [Ridge(), ensemble.GradientBoostingRegressor(n_estimators=5)])
def test_unseen_levels_and_missing_values_behave_as_in_the_pipeline(last):
    x, y = table(missing=False)
    lenient = fitted([coded(), clone(last)], x, y)
    strict = fitted([coded(OneHotEncoder(), StandardScaler()), clone(last)], x, y)
    lenient_set, strict_set = set_of(lenient, x, y), set_of(strict, x, y)
    assert strict_set.engines["engine"].item() == "in-process"
    for change in ({"town": "new"}, {"grade": 3.0}, {"a": np.nan}, {"grade": np.nan}):
        rows = x[:5].assign(**change)
        np.testing.assert_allclose(predicted(lenient_set, rows), lenient.predict(rows))
        with pytest.raises(ModelError, match="unknown categories|NaN"):
            predicted(strict_set, rows)


def test_missing_values_that_are_imputed_stay_in_the_engine_though_others_are_refused():
    x, y = table()
    model = fitted([coded().set_params(remainder="passthrough"), Ridge()], x, y)
    rset, expected = set_of(model, x, y), model.predict(x)
    with pytest.raises(ModelError, match="NaN"):
        predicted(rset, x.assign(b=np.nan))
    model.predict = None  # so that only the engine can answer
    np.testing.assert_allclose(predicted(rset, x), expected)


def test_a_declared_level_that_the_encoder_refuses_does_not_stop_the_set():
    x, y = table(missing=False)
    x["town"] = pd.Categorical(x["town"], list("pqrsz"))
    model = fitted([coded(OneHotEncoder()), Ridge()], x, y)
    np.testing.assert_allclose(predicted(set_of(model, x, y), x), model.predict(x))


class CappedScaler(StandardScaler):
    def transform(self, x):
        return np.minimum(super().transform(x), 1e3)


class CappedRidge(Ridge):
    def predict(self, x):
        return np.minimum(super().predict(x), 100)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([PCA(2), Ridge()], "PCA"),
        ([KNNImputer(), Ridge()], "KNNImputer"),
        ([preprocessing.Normalizer(), Ridge()], "Normalizer"),
        ([preprocessing.FunctionTransformer(lambda x: x.clip(upper=1e5)), Ridge()], "Function"),
        ([preprocessing.MinMaxScaler(clip=True), Ridge()], "MinMaxScaler"),
        ([SimpleImputer(missing_values=1e6), Ridge()], "SimpleImputer"),
        ([CappedScaler(), Ridge()], "CappedScaler"),
        ([StandardScaler(), CappedRidge()], "CappedRidge"),
        ([StandardScaler(), KNeighborsRegressor()], "KNeighborsRegressor"),
    ],
)
def test_what_is_not_read_is_named_and_left_to_predict(steps, reason):
    x, y = table(missing=False)
    x = x[NUMBERS]
    model = fitted(steps, x, y)
    rset = set_of(model, x, y)
    assert rset.engines["engine"].item() == "predict"
    assert reason in rset.engines["reason"].item()
    far = x[:5].assign(a=1e6)
    np.testing.assert_allclose(predicted(rset, far), model.predict(far))


def test_impurity_is_summed_over_each_columns_features():
    x, y = table()
    numbers = make_pipeline(SimpleImputer(add_indicator=True), preprocessing.PowerTransformer())
    model = fitted([coded(numbers=numbers), LAST_STEPS[3][0]], x, y)
    by_feature = pd.Series(model[-1].feature_importances_, model[0].get_feature_names_out())
    result = set_of(model, x, y).model_parts("impurity").to_frame().set_index("variable")
    for name in x:
        expected = by_feature.filter(regex=f"_{name}(_|$)").sum()
        assert result.loc[name, "estimate"] == pytest.approx(expected)


@pytest.mark.parametrize("kind", [GridSearchCV, RandomizedSearchCV, HalvingGridSearchCV])
def test_a_search_is_refused_unless_an_explainer_wraps_it(kind):
    x, y = table(missing=False)
    x = x[NUMBERS]
    search = kind(Ridge(), {"alpha": [1, 10]}, cv=2).fit(x[:N_TRAIN], y[:N_TRAIN])
    for models in (search, [search.best_estimator_, search], {"tuned": search}):
        with pytest.raises(InputError, match=r"rd\.fit\(search, data, y\).*best_estimator_"):
            set_of(models, x, y)
    rset = set_of(dx.Explainer(search, x, y, verbose=False), x, y)
    assert rset.engines["engine"].item() == "in-process"
    np.testing.assert_allclose(predicted(rset, x), search.predict(x))


@pytest.mark.parametrize(
    "model",
    [Ridge(), LGBMRegressor(), XGBClassifier(), make_pipeline(coded(), XGBRegressor())],
)
def test_an_unfitted_estimator_points_to_fit(model):
    with pytest.raises(InputError, match=r"not fitted.*rd\.fit"):
        set_of(model, *table())


def test_a_users_class_need_not_mark_itself_as_fitted():
    class Rule(BaseEstimator):
        def fit(self, x, y):
            return self

        def predict(self, x):
            return x["b"] + 7

    x, y = table()
    np.testing.assert_allclose(predicted(set_of(Rule(), x, y), x), x["b"] + 7)


def test_names_and_classes_are_those_of_the_first_and_last_steps():
    x, y = table(n_classes=2, missing=False)
    steps = ["passthrough", StandardScaler()]
    model = fitted([*steps, LogisticRegression()], x[["b", "a"]], y.map({0: "no", 1: "yes"}))
    assert adapter_for(model).input_names() == ["b", "a"]
    assert adapter_for(model).classes == ["no", "yes"]
    wrapped = TransformedTargetRegressor(make_pipeline(*steps, Ridge())).fit(x[["b", "a"]], y)
    assert adapter_for(wrapped).input_names() == ["b", "a"]
    assert adapter_for(make_pipeline(coded(), make_pipeline(XGBClassifier()))).trains_on_class_codes
