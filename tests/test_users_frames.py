"""A model sees what the user's frame held, so that the set predicts as the model itself does."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBRegressor

import rashomon_dalex as rd
from rashomon_dalex.data.column_records import from_record, to_record
from rashomon_dalex.data.columns import Column

DAYS = pd.Series(pd.to_datetime(["2021-03-01", None, "1960-01-02"]))
SERIES = [
    *(pd.Series(["b", gap, "a"]) for gap in (None, np.nan, pd.NA)),
    pd.Series(["b", None, np.nan, pd.NA, None]),
    DAYS.astype(object),
    *(pd.Series(["b", None, "a"], dtype=t) for t in ("string", "string[pyarrow]", "category")),
    pd.Series(["b", None, "a"], dtype=pd.StringDtype(na_value=np.nan)),
    pd.Series(["b", None, "a"], dtype=pd.ArrowDtype(pa.string())),
    pd.Series(["b", None, "a"], dtype=pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
    pd.Series(["b", None, "a"], dtype="string").astype("category"),
    pd.Series(pd.Categorical(["b", None, "a"], ["z", "b", "a"], ordered=True)),
    pd.Series(pd.Categorical([3, None, 1], [3, 1])),
    pd.Series(pd.cut([1, np.nan, 7], [0, 2.5, 9])),
    DAYS.astype("category"),
    *(pd.Series([1, None, 3], dtype=t) for t in ("Int8", "int64[pyarrow]", "float64", object)),
    *(pd.Series([0.1, None], dtype=t) for t in ("float32", "Float32", "float[pyarrow]", object)),
    *(pd.Series([True, None, False], dtype=t) for t in ("boolean", "bool[pyarrow]", object)),
    pd.Series([True, False]),
    pd.Series([1, 200], dtype="uint8"),
    pd.Series([Decimal("0.1"), None]),
    DAYS.astype("datetime64[s]"),
    DAYS.dt.tz_localize("Asia/Tokyo").dt.as_unit("us"),
    DAYS.dt.date,
    DAYS.astype("timestamp[ms][pyarrow]"),
    DAYS.astype("date32[pyarrow]"),
]


@pytest.mark.parametrize("as_category", [False, True])
@pytest.mark.parametrize("values", SERIES, ids=lambda values: str(values.dtype))
def test_a_column_comes_back_as_it_was_also_from_its_record(values, as_category):
    column, numbers = Column.describe(values, categorical=as_category).encode(values)
    for one in (column, from_record(json.loads(json.dumps(to_record(column))))):
        back = one.as_given(numbers)
        pd.testing.assert_series_equal(back, values, check_exact=True)
        assert list(map(type, back)) == list(map(type, values))


@pytest.mark.parametrize("dtype", ["int8", "Int8", "int8[pyarrow]", "float32", "Float32"])
def test_a_number_that_the_dtype_cannot_hold_is_not_rounded(dtype):
    column = Column.describe(pd.Series([1, 2], dtype=dtype))
    for number in (0.1, 2.0**40 + 1):
        assert column.as_given(np.array([number]))[0] == number


def one_hot(last):
    return make_pipeline(
        make_column_transformer(
            (SimpleImputer(), ["a", "n"]),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["kind", "flag"]),
        ),
        last,
    )


def frame(rng, text, number, whole, flag, gaps):
    n = 150
    kind = pd.Series(rng.choice(["p", "q", "r", "gap"], n), dtype=object)
    data = pd.DataFrame(
        {"a": rng.normal(size=n), "n": rng.integers(5, size=n), "flag": rng.random(n) < 0.5}
    )
    y = data["a"] + data["n"] / 2 + data["flag"] + kind.map({"p": 0, "q": 2, "r": -1, "gap": 5})
    if gaps:
        data["a"] = data["a"].mask(rng.random(n) < 0.1)
        kind = pd.Series([gaps[rng.integers(len(gaps))] if k == "gap" else k for k in kind])
    if text == "category":
        text = pd.CategoricalDtype(rng.permutation(kind.dropna().unique()))
    data = data.assign(kind=kind).astype({"a": number, "n": whole, "flag": flag, "kind": text})
    return data.assign(unused=rng.normal(size=n), y=y + rng.normal(size=n) / 4)


ALL, NUMBERS = ["a", "n", "flag", "kind"], ["a", "n", "flag"]
TEXTS = [object, "string", "string[pyarrow]", pd.ArrowDtype(pa.string()), "category"]
NUMPY = [("float64", "int64", "bool"), ("float32", "int8", "bool")]
NULLABLE = [*NUMPY, ("Float64", "Int64", "boolean"), ("Float32", "Int16", "bool")]
ARROW = [*NULLABLE, ("double[pyarrow]", "int32[pyarrow]", "bool[pyarrow]")]
GAPS = [[None], [np.nan], [None, np.nan]]
# The learner and its columns; then the text dtypes, other dtypes and missing values that it takes.
LIBRARIES = {
    "forest": (lambda: RandomForestRegressor(4, random_state=0), NUMBERS, TEXTS, ARROW, GAPS),
    "histograms": (lambda: HistGradientBoostingRegressor(max_iter=4), ALL, TEXTS[4:], ARROW, GAPS),
    "linear pipeline": (lambda: one_hot(Ridge()), ALL, [object], ARROW, GAPS),
    "forest pipeline": (
        lambda: one_hot(RandomForestRegressor(4, random_state=0)),
        *(ALL, [object, "category"], NULLABLE, GAPS),
    ),
    "pipeline of strings": (lambda: one_hot(Ridge()), ALL, TEXTS, ARROW, [[]]),
    "lightgbm": (
        lambda: LGBMRegressor(n_estimators=6, min_data_per_group=5, verbose=-1, n_jobs=1),
        *(ALL, TEXTS[4:], NULLABLE, GAPS),
    ),
    "xgboost": (
        lambda: XGBRegressor(n_estimators=6, enable_categorical=True, n_jobs=1),
        *(ALL, TEXTS[4:], ARROW, GAPS),
    ),
    "catboost": (
        lambda: CatBoostRegressor(
            6, cat_features=["kind", "n"], verbose=0, thread_count=1, allow_writing_files=False
        ),
        *(ALL, [object, "string", "category"], NULLABLE, [[]]),
    ),
    "statsmodels": (None, ALL, [object, "category"], NUMPY, [[]]),
}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("library", LIBRARIES)
def test_the_set_predicts_as_the_model_does_on_the_users_frame(library, seed, tmp_path):
    rng = np.random.default_rng([seed, list(LIBRARIES).index(library)])
    learner, used, texts, dtypes, gaps = LIBRARIES[library]
    text, others = texts[seed % len(texts)], dtypes[seed % len(dtypes)]
    train, test, new = (frame(rng, text, *others, gaps[rng.integers(len(gaps))]) for _ in range(3))
    if learner is None:  # patsy itself refuses categories in another order
        test, new = (
            p.assign(kind=p["kind"].astype(object).astype(train["kind"].dtype)) for p in (test, new)
        )
    used = list(rng.permutation(used).tolist())
    if learner is None:
        model = smf.ols("y ~ a + C(n) + flag + kind", train).fit()
    else:
        model = learner().fit(train[used], train["y"])
    train, test, new = (part[rng.permutation(part.columns)] for part in (train, test, new))

    rset = rd.RashomonSet([model], train, "y", test=test)
    errors = model.predict(test[used]) - test["y"]
    assert rset.leaderboard["score"][0] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-9)
    loaded = rd.load(rset.save(tmp_path / "set"), trust=True)
    pd.testing.assert_frame_equal(loaded.rows(), rset.rows())
    for one in (rset, rset.with_engine("predict"), loaded):
        for given, rows in ((new, new), (one.rows("test"), test)):
            found = one.predict(given).to_frame("models")["estimate"]
            np.testing.assert_allclose(found, model.predict(rows[used]), rtol=1e-5, atol=1e-5)


def test_a_profile_keeps_each_rows_own_missing_value():
    rng = np.random.default_rng(0)
    train, test = (frame(rng, object, *NUMPY[0], gaps) for gaps in ([None], [None, np.nan]))
    model = one_hot(Ridge()).fit(train[ALL], train["y"])
    rset = rd.RashomonSet([model], train, "y", test=test)
    profile = rset.model_profile(variable_splits={"a": [0, 1]}, data="test", N=None)
    expected = [model.predict(test[ALL].assign(a=a)).mean() for a in (0, 1)]
    np.testing.assert_allclose(profile.to_frame("models")["estimate"], expected)
    explainer = rset.explainers[rset.best]
    np.testing.assert_allclose(explainer.y_hat, model.predict(test[ALL]))


@pytest.mark.parametrize("kind", ["datetime64[s]", object])
def test_a_date_that_stands_for_never_is_refused_by_name(kind):
    days = np.array(["2020-01-01", "NaT", "9999-12-31"] * 20, "datetime64[D]").astype(kind)
    with pytest.raises(rd.InputError, match="'end' has the date '9999-12-31'"):
        rd.plan_automl(pd.DataFrame({"end": days, "y": np.arange(60.0)}), "y")
