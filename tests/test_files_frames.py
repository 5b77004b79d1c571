"""Variable labels reach the figures, and polars and Arrow frames work as pandas' do."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import rashomon_dalex as rd
from rashomon_dalex.data.labelled import Labelled, as_frame
from rashomon_dalex.data.variable_labels import variable_labels
from rashomon_dalex.presentation.report.provenance import _text

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame({"age": RANDOM.uniform(20, 60, 80), "sex": RANDOM.choice(["m", "f"], 80)})
DATA["kg"] = DATA["age"] + 9 * (DATA["sex"] == "m") + RANDOM.normal(size=80)
LABELS = {"age": "Age (years)", "sex": "Sex at birth", "kg": "Weight (kg)"}
FEW = {"grid_points": 4, "band": "bootstrap", "verbose": False}
MODEL = make_pipeline(
    make_column_transformer((OneHotEncoder(drop="first"), ["sex"]), remainder="passthrough"),
    LinearRegression(),
).fit(DATA[:60].drop(columns="kg"), DATA["kg"][:60])


def labelled(frame, labels=LABELS):
    frame = frame.copy()
    frame.attrs["variable_labels"] = labels
    return frame


def set_of(train, y, test):
    return rd.RashomonSet([MODEL], train, y, test=test)


def titles(figure):
    texts = [label for ax in figure.axes for label in (ax.get_xlabel(), ax.get_ylabel())]
    return {" ".join(text.split()) for text in texts if text}


def test_variable_labels_are_the_default_titles_of_a_stored_set(tmp_path):
    data = labelled(DATA)
    set_of(data[:60], "kg", data[60:]).save(tmp_path / "set")
    assert data.attrs == {"variable_labels": LABELS}
    rd.load(tmp_path / "set", trust=True).model_profile(**FEW).save(tmp_path / "profile")
    profile = rd.load(tmp_path / "profile")
    assert set(profile.to_frame()["variable"]) == {"age", "sex"}
    assert titles(profile.plot()) == {"Age (years)", "Sex at birth", "Predicted Weight (kg)"}
    figure = profile.plot(labels={"age": "Years"}, ylabel="Mass")
    assert titles(figure) == {"Years", "Sex at birth", "Mass"}


def test_a_target_given_as_a_vector_has_no_label():
    data = labelled(DATA)
    assert set(Labelled.of(data, np.log(data["kg"])).labels) == {"age", "sex"}


def test_no_two_variables_get_one_title():
    data = labelled(DATA, {"age": "Item", "sex": " Item\n", "kg": None, "gone": "Gone"})
    assert variable_labels(data) == {"age": "Item (age)", "sex": "Item (sex)"}
    assert variable_labels(labelled(DATA, {"age": "kg"})) == {"age": "kg (age)"}


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_frames_give_the_results_of_pandas(convert):
    train, test, x = convert(DATA[:60]), convert(DATA[60:]), convert(DATA[60:][["age", "sex"]])
    expected, found = set_of(DATA[:60], "kg", DATA[60:]), set_of(train, "kg", (x, test["kg"]))
    assert_frame_equal(found.leaderboard, expected.leaderboard)
    assert_frame_equal(
        found.model_profile(data=test, **FEW).to_frame(),
        expected.model_profile(data=DATA[60:], **FEW).to_frame(),
    )
    assert np.allclose(found.predict(x).to_frame()["estimate"], MODEL.predict(DATA[60:]))
    assert _text(test) == "a frame of 20 rows"


def test_polars_columns_keep_their_types_and_match_by_position():
    frame = pl.DataFrame(
        {
            "kind": pl.Series(["z", None, "b"], dtype=pl.Categorical),
            "size": pl.Series(["low", "high", "low"], dtype=pl.Enum(["low", "mid", "high"])),
            "n": [1, None, 3],
        }
    )
    expected = {
        "kind": pd.Categorical(["z", None, "b"]),
        "size": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"], ordered=True),
        "n": [1, np.nan, 3],
    }
    assert_frame_equal(as_frame(frame), pd.DataFrame(expected))
    y = Labelled.of(pd.DataFrame({"x": [5, 6, 7]}, index=[2, 0, 1]), frame["size"]).y
    assert y.equals(pd.Series(expected["size"])) and y.name == "size"
    with pytest.raises(rd.InputError, match=r"LazyFrame.*collect\(\)"):
        as_frame(frame.lazy())
