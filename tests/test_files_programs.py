"""Stata, SPSS, SAS and R files. R wrote those in `files/`, with `files/make.R`."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import rashomon_dalex as rd
from rashomon_dalex.cli import main
from rashomon_dalex.cli.sources import read_test
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.files import r_data, statistical
from rashomon_dalex.data.rows import Rows

pytestmark = pytest.mark.filterwarnings("error", "ignore:Only some values have a label")

FILES = Path(__file__).with_name("files")
SURVEYS = ["sav", "zsav", "dta", "xpt", "sas7bdat", "rds", "RData"]
LABELS = {"answer": "Do you agree?", "age": "Age", "weight": "Körpergewicht (kg)"}


def times(*texts):
    return pd.Series(texts, dtype="datetime64[us]")


@pytest.mark.parametrize("extension", SURVEYS)
def test_every_program_gives_the_same_table(extension):
    expected = pd.DataFrame(
        {
            "answer": pd.Categorical(["yes", "no", None, "maybe"], ["no", "maybe", "yes"]),
            "age": [34, np.nan, 51, np.nan],
            "ends": [1.0, 2, 3, 5],
            "weight": [70.25, np.nan, 0.1, 81],
            "city": ["Köln", "NA", np.nan, "01"],
            "day": times("2024-02-01", None, "1959-12-31", "2024-03-15"),
            "seen": times("2024-02-01 10:30", "2024-02-01 10:30:01", None, "2024-02-02 10:30"),
        }
    )
    if extension in ("xpt", "sas7bdat"):  # they hold no value labels
        expected["answer"] = [5, 1, np.nan, 2]
    if extension in ("rds", "RData"):
        expected["seen"] = expected["seen"].dt.tz_localize("UTC")
        expected.loc[2, "city"] = ""
    table = rd.read(f"{FILES}/survey.{extension}")
    assert_frame_equal(table, expected, check_exact=True)
    assert table.attrs == {"variable_labels": LABELS}


@pytest.mark.parametrize("name", ["codes.sav", "codes.rds"])
def test_codes_stay_apart_and_an_undeclared_one_is_named(name):
    with pytest.warns(rd.RashomonWarning, match=r"'income' \(-9 = 'refused'\).*--missing"):
        table = rd.read(FILES / name)
    expected = {
        "twice": pd.Categorical(
            ["other (1)", "other (2)", "3", None], ["other (1)", "other (2)", "3"]
        ),
        "sex": pd.Categorical(["man", "woman", None, "woman"], ["woman", "man"]),
        "income": [10.0, 20, -9, 30],
        "spell": [60, 3600, 30 * 3600, np.nan],
    }
    assert_frame_equal(table, pd.DataFrame(expected))
    for missing in (-9, "-9.0", "refused"):
        income = rd.read(FILES / name, missing=missing)["income"]
        assert_series_equal(income, pd.Series([10, 20, np.nan, 30], name="income"))


def test_options_apply_to_labelled_columns():
    table = rd.read(FILES / "survey.dta", categorical=["ends", "city"], missing=["maybe", "NA"])
    assert table["ends"].cat.categories.tolist() == ["never", "2", "3", "always"]
    assert table["answer"].cat.categories.tolist() == ["no", "yes"]
    assert table["city"].cat.categories.tolist() == ["01", "Köln"]
    assert rd.read(FILES / "survey.sav", missing="1959-12-31")["day"].count() == 2


def test_codes_and_labels_name_the_same_levels_in_other_rows():
    data = rd.read(FILES / "survey.sav")
    columns = (Column.describe(data["answer"]),)
    for name in ("survey.dta", "survey.xpt"):
        codes = Rows.encode(rd.read(FILES / name), columns).x[:, 0]
        np.testing.assert_array_equal(codes, [2, 0, np.nan, 1])
        codes = Rows.encode(read_test(str(FILES / name), {}, data), columns).x[:, 0]
        np.testing.assert_array_equal(codes, [2, 0, np.nan, 1])


def test_stata_files_of_pandas_with_integers_and_any_date_format(tmp_path):
    table = pd.DataFrame({"n": np.int8([1, 2]), "day": times("2024-02-01", "9999-12-31")})
    days = (table["day"].to_numpy() - np.datetime64("1960-01-01")) // np.timedelta64(1, "D")
    labels = {"n": {1: "één", 2: "twee"}}
    table.assign(day=days).to_stata(
        path := tmp_path / "A.DTA", write_index=False, value_labels=labels
    )
    path.write_bytes(path.read_bytes().replace(b"%12.0g\0\0\0\0\0\0\0", b"%tdDD/NN/CCYY"))
    with pytest.raises(rd.InputError, match="'day' has the date '9999-12-31'.*--missing"):
        rd.read(path)
    expected = {
        "n": pd.Categorical(["één", "twee"], ["één", "twee"]),
        "day": times("2024-02-01", None),
    }
    assert_frame_equal(rd.read(path, missing="9999-12-31"), pd.DataFrame(expected))


def test_r_types():
    expected = {
        "count": [1, 2, 3],
        "falling": [3, 2, 1],
        "some": [1, np.nan, 3],
        "flag": [True, False, True],
        "unsure": ["True", np.nan, "False"],
        "size": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
        "kind": pd.Categorical(["b", None, "a"], ["b", "a"]),
        "text": ["Köln", np.nan, "NA"],
        "digits": ["1e+05", np.nan, "2.5"],
        "code": ["100000", np.nan, "7"],
        "scaled": [-1.0, 0, 1],
        "long": [5, np.nan, -7],
        "local": times(*(f"2024-07-01 12:00:0{k}" for k in range(3))).dt.tz_localize(
            "America/New_York"
        ),
    }
    assert_frame_equal(rd.read(FILES / "types.rds"), pd.DataFrame(expected), check_exact=True)


def test_one_frame_of_a_workspace_is_chosen():
    assert rd.read(FILES / "several.rda", sheet="plain").to_dict("list") == {
        "x": [1, 2],
        "y": [0.5, 1],
    }


@pytest.mark.parametrize(
    ("name", "sheet", "message"),
    [
        ("several.rda", None, "'nested', 'censored', 'twins', 'plain'. Pass --sheet"),
        ("several.rda", "model", "Unknown --sheet 'model'"),
        ("several.rda", "nested", "'parts' is a list"),
        ("several.rda", "censored", "'outcome' is a censored outcome"),
        ("several.rda", "twins", "More than one column is named 'x'"),
        ("matrix.rds", None, "not a data frame"),
    ],
)
def test_what_is_no_table_is_named(name, sheet, message):
    with pytest.raises(rd.InputError, match=message):
        rd.read(FILES / name, sheet=sheet)


@pytest.mark.parametrize("extension", SURVEYS)
def test_cut_and_misnamed_files_are_refused(tmp_path, extension):
    path, whole = tmp_path / f"data.{extension}", (FILES / f"survey.{extension}").read_bytes()
    for content in (b"", b"a,b\n1,2\n", whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(rd.InputError, match="Cannot read"):
            rd.read(path)


def test_a_transport_file_must_be_one_whole_data_set(tmp_path):
    path, whole = tmp_path / "data.xpt", (FILES / "survey.xpt").read_bytes()
    for content, message in ((whole[:-90], "cut short"), (whole + whole[240:], "several data")):
        path.write_bytes(content)
        with pytest.raises(rd.InputError, match=message):
            rd.read(path)


@pytest.mark.parametrize("extension", ["sav", "dta", "xpt", "sas7bdat"])
def test_too_many_rows_are_refused_from_the_header(monkeypatch, extension):
    function = statistical.FORMATS[f".{extension}"].function
    reader = getattr(pyreadstat, function)

    def header_only(*arguments, metadataonly, **options):
        return reader(*arguments, metadataonly=metadataonly, **options)

    monkeypatch.setattr(pyreadstat, function, header_only)
    monkeypatch.setattr(statistical, "MAX_ROWS", 3)
    with pytest.raises(rd.InputError, match="past the limit of 3"):
        rd.read(FILES / f"survey.{extension}")


def test_an_r_file_is_unpacked_no_further_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(r_data, "MAX_R_FILE_BYTES", 10**6)
    (path := tmp_path / "large.rds").write_bytes(gzip.compress(bytes(10**6)) * 3 + b"damaged")
    with pytest.raises(rd.InputError, match="limit of 1 MB for R files"):
        rd.read(path)


def test_variable_labels_survive_parquet_and_show_in_inspect(tmp_path, capsys):
    rd.read(FILES / "survey.sav").to_parquet(path := tmp_path / "survey.parquet")
    assert rd.read(path).attrs == {"variable_labels": LABELS}
    assert main(["inspect", str(FILES / "survey.dta"), "--missing", "5"]) == 0
    (line,) = [line for line in capsys.readouterr().out.splitlines() if "Do you agree?" in line]
    assert line.startswith("answer") and "'no', 'maybe'" in line and "yes" not in line
