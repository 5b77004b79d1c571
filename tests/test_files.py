import os
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rashomon_dalex.data.files import ReadOptions, read_table
from rashomon_dalex.errors import InputError, RashomonWarning

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "x,n,city\n1.5,1,New York\n,2,\n-2.25,3000,Köln\n"
TABLE = pd.DataFrame(
    {"x": [1.5, np.nan, -2.25], "n": [1, 2, 3000], "city": ["New York", np.nan, "Köln"]}
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content.to_parquet(path := tmp_path / "data.PARQUET")
        elif isinstance(content, dict):
            book = openpyxl.Workbook()
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path := tmp_path / "data.XLSX")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadOptions(**options))

    return read


def column(*cells):
    return "id;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n,,\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",2,", "?,2,."),
        "x;n;city\n1,5;1;New York\nNA;2;NA\n-2,25;3.000;Köln\n",
        'x, n, city\n+1.5, 1, "New York"\n., 2, NA\n−2.25, "3,000", "Köln"\n',
        '"","x","n","city"\n"1",1.5,1,"New York"\n"2",NA,2,NA\n"3",-2.25,3000,"Köln"\n',
        '"x" "n" "city"\n"1" 1.5 1 "New York"\n"2" NA 2 NA\n"3" -2.25 3000 "Köln"\n',
        "x\tn\tcity\n1\t1.5\t1\tNew York\n2\tNA\t2\tNA\n3\t-2.25\t3000\tKöln\n",
        TABLE.to_csv(),
    ],
)
def test_spellings_give_the_clean_table(read, text):
    assert_frame_equal(read(text, "DATA.CSV"), TABLE, check_exact=True)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Prices\n\n" + CLEAN, "line 3.*'Prices'"),
        ("Prices,,\n,,\n" + CLEAN, "line 3"),
        (CLEAN.replace("York\n", "York\n\n,,\n"), "line 3"),
        (TABLE.set_axis(["a", "b", "c"]).to_csv(), "row labels"),
        (TABLE.set_axis([7, 2, 2]).to_csv(), "row labels"),
    ],
)
def test_what_is_left_out_is_reported(read, text, warning):
    with pytest.warns(RashomonWarning, match=warning):
        assert_frame_equal(read(text), TABLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one row"),
        ("a,b,a\n1,2,3\n", "named 'a'"),
        ("a,b\n1,2\n3,4,5\n6,7,8\n", "Line 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 has an unmatched quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "line 2 has an unmatched quote"),
        ("1,2\n3,4\n5,6\n", "looks like data.*--skip-rows"),
        ("a,,c\n1,2,3\n", "Column 2 has values"),
        ("a,b\nx,y\na,b\nz,w\n", "Line 3 repeats"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "Line 4 starts with 'Total'"),
        ("a:b\n1:2\n", "--delimiter"),
        ("a;b\n1.5;2,5\n", "'a' has decimal points but 'b'"),
        (CLEAN.encode("cp1252"), "--encoding"),
        (column(1, 2, "oops"), "'v' has 'oops' on line 4.*--missing"),
        (column("-", "-", "-", "-", 1, 2), "'-' on line 2"),
        (column("a", "b", "#REF!"), "'#REF!' on line 4, a spreadsheet's error"),
        (column("12%", "15%"), "'12%' on line 2"),
        (column("1.234", "12.500"), "'1.234' on line 2.*--decimal"),
        (column(7, "1,234"), "'1,234' on line 3.*--decimal"),
        (column("1.5", "2.5", "3,5"), "'3,5' on line 4"),
        (column(2**53 + 1, "NA"), "too many digits"),
        (column("01/01/2024", "01/02/2024"), "'01/02/2024' on line 3.*--date-format"),
        (column("13/01/24", "14/01/24"), "--date-format"),
        (column("13/01/2024", "14/01/2024", "01/15/2024"), "'01/15/2024' on line 4"),
        (column("2024-01-02", "2024-02-30"), "'2024-02-30' on line 3"),
        (column("2024-01-02", "2024-01-03", "today"), "'today' on line 4"),
        (column("2024-01-02T10:00+01:00", "2024-01-02T10:00"), "line 3"),
    ],
)
def test_errors_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message) as error:
        read(text)
    assert "\n" not in str(error.value)


DAYS = [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-03-15")]


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1.234", "2.500"], {"decimal": "."}, [1.234, 2.5]),
        (["1.234", "2.500"], {"decimal": ","}, [1234, 2500]),
        (["1.234", "0.500"], {}, [1.234, 0.5]),
        (["1 234,5", "1,5E-3"], {}, [1234.5, 0.0015]),
        ([2**53 + 1, -1], {}, [2**53 + 1, -1]),
        (["TRUE", "false"], {}, [True, False]),
        (["TRUE", "NA", "true"], {}, ["True", np.nan, "True"]),
        ([1, "-999", "gone"], {"missing": ["-999", "gone"]}, [1, np.nan, np.nan]),
        (["1.5", "-999.0", "-999.5"], {"missing": ["-999"]}, [1.5, np.nan, -999.5]),
        (["1,5", "99,90"], {"missing": ["99,9"]}, [1.5, np.nan]),
        (["#1", "#FF0000", "#N/A"], {}, ["#1", "#FF0000", np.nan]),
        (["NA", "None", "?"], {"not_missing": ["NA"]}, ["NA", "None", np.nan]),
        (["2024-02-01", "2024-03-15"], {"date_format": "%d/%m/%Y"}, DAYS),
        (["2024-02-01T01:00+01:00", "2024-03-15T00:00Z"], {}, pd.to_datetime(DAYS, utc=True)),
        (["01.02.2024", "15.03.2024"], {}, DAYS),
        (["2/1/2024 12:00 AM", "3/15/2024 12:00 AM"], {}, DAYS),
        (["1-Feb-2024", "15-Mar-2024"], {}, DAYS),
        (["February 1, 2024", "March 15, 2024"], {}, DAYS),
        (["01/02/24", "15/03/24"], {"date_format": "%d/%m/%y"}, DAYS),
        (["20240201", "20240315"], {"date_format": "%Y%m%d"}, DAYS),
    ],
)
def test_cell_values(read, cells, options, values):
    assert_frame_equal(
        read(column(*cells), **options)[["v"]], pd.DataFrame({"v": values}), check_exact=True
    )


def test_layout_options(read):
    text = "a:b:c\n" + CLEAN.replace(",", ":")
    assert_frame_equal(
        read(text.encode("cp1252"), delimiter=":", skip_rows=1, encoding="cp1252"), TABLE
    )
    assert list(read("2023,2024\n1,2\n", skip_rows=0)) == ["2023", "2024"]


def test_codes_stay_apart(read):
    codes = ["01", "1", "10", "2"]
    with pytest.warns(RashomonWarning, match="'01'.*--categorical"):
        assert read(column(*codes))["v"].tolist() == codes
    assert read(column(*codes), categorical=["v"])["v"].cat.categories.tolist() == codes
    with pytest.raises(InputError, match="Did you mean 'v'"):
        read(column(*codes), categorical=["V"])


def test_numbers_with_units_are_reported(read):
    with pytest.warns(RashomonWarning, match="'12 kg'"):
        read(column("12 kg", "3 kg"))


def test_quoted_cells(read):
    assert read('"a" "b"\n"1" 1 "x \\"y\\" z"\n"2" 2 "w"\n')["b"].tolist() == ['x "y" z', "w"]
    with pytest.warns(RashomonWarning) as caught:
        assert read('a,b\n1,w\n2,"x\ny"\n3,#z\n')["b"].tolist() == ["w", "x\ny", "#z"]
    assert all("Lines 3 to 4" in str(warning.message) for warning in caught)


def test_row_of_missing_values_is_kept(read):
    assert len(read("a,b\n1,2\nNA,NA\n3,4\n")) == 3


def test_floats_round_trip(read):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(500, 2)), columns=["a", "b"])
    table["b"] *= 10.0 ** random.integers(-300, 300, 500)
    for style in ({}, {"sep": ";", "decimal": ","}):
        assert_frame_equal(read(table.to_csv(index=False, **style)), table, check_exact=True)


def test_names_are_unchanged_in_the_c_locale(tmp_path):
    names = ["m2.price", "größe (m²)", "$ spent", "A", "a"]
    path = tmp_path / "data.csv"
    path.write_text(",".join(names) + "\n1,2,3,4,5\n", encoding="utf-8")
    code = (
        "import pathlib, sys; from rashomon_dalex.data.files import read_table; "
        f"assert list(read_table(pathlib.Path(sys.argv[1]))) == {names!a}"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code, path], env=env, check=True)


def test_excel(read):
    rows = [["x", "n", "city"], [1.5, 1, "New York "], ["NA", "2", None], ["-2,25", 3000, "Köln"]]
    with pytest.warns(RashomonWarning, match="line 3"):
        assert_frame_equal(read({"A": [["Title"], [], *rows]}), TABLE)
    assert_frame_equal(read({"A": [["Notes"]], "B": rows}, sheet="B"), TABLE)
    with pytest.raises(InputError, match="'A', 'B'.*--sheet"):
        read({"A": rows, "B": rows})


def test_excel_cells_keep_their_value_under_any_decimal_mark(read):
    rows = [
        ["x", "day", "ok"],
        [1.234, date(2024, 2, 1), True],
        [-1.5e-7, date(2024, 3, 15), False],
    ]
    expected = pd.DataFrame({"x": [1.234, -1.5e-7], "day": DAYS, "ok": [True, False]})
    assert_frame_equal(read({"A": rows}, decimal=","), expected, check_exact=True)


def test_parquet(read):
    size = pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)
    same = {"size": size, "grade": pd.Categorical([3, 1]), "text": ["NA", np.nan]}
    saved = {
        "n": pd.array([1, None], "Int8"),
        "cost": [Decimal("0.10"), Decimal("2.35")],
        "day": [day.date() for day in DAYS],
        "code": [1, 10],
    }
    wanted = {
        "n": [1, np.nan],
        "cost": [0.1, 2.35],
        "day": DAYS,
        "code": pd.Categorical(["1", "10"]),
    }
    table = read(pd.DataFrame(same | saved, index=[5, 2]), categorical=["code"])
    assert_frame_equal(table, pd.DataFrame(same | wanted), check_exact=True)
    with pytest.warns(RashomonWarning, match="stored as text"):
        read(pd.DataFrame({"a": ["1.5", "2"], "b": [1, 2]}))


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet"])
def test_damaged_and_absent_files(read, tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / name)
    with pytest.raises(InputError, match="Cannot read"):
        read(CLEAN, name)


def test_excel_cell_merged_downwards_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["site", "y"], ["north", 1], [None, 2], ["south", 3]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(path := tmp_path / "data.xlsx")
    assert read_table(path)["site"].tolist() == ["north", "north", "south"]


def test_excel_error_cells_are_named_unless_declared_missing(read):
    rows = [["x", "city"], [1.5, "a"], ["#DIV/0!", "#N/A"], [-99.5, "#REF!"]]
    with pytest.raises(InputError, match="'x' has '#DIV/0!' on line 3.*--missing"):
        read({"A": rows})
    with pytest.raises(InputError, match="'city' has '#REF!' on line 4"):
        read({"A": rows}, missing=["#DIV/0!"], categorical=["city"])
    expected = pd.DataFrame({"x": [1.5, np.nan, np.nan], "city": ["a", np.nan, np.nan]})
    assert_frame_equal(read({"A": rows}, missing=["#DIV/0!", "#REF!", "-99.5"]), expected)


def test_an_xls_workbook():
    """The first site is merged over two rows, and the last dose is an error cell."""
    path = Path(__file__).with_name("files") / "doses.xls"
    with pytest.raises(InputError, match="'dose' has '#DIV/0!' on line 4"):
        read_table(path)
    expected = {
        "site": ["Köln", "Köln", "Bonn"],
        "dose": [1.234, 2, np.nan],
        "day": [*DAYS, pd.NaT],
        "ok": [True, False, True],
    }
    assert_frame_equal(read_table(path, ReadOptions(missing=["#DIV/0!"])), pd.DataFrame(expected))


@pytest.mark.parametrize("name", ["data.ods", "data.XLSB"])
def test_other_workbooks_are_refused(read, name):
    with pytest.raises(InputError, match="Save .* as .xlsx"):
        read(CLEAN, name)


def test_parquet_keeps_a_time_zone_and_says_what_it_cannot_do(read):
    table = pd.DataFrame({"day": pd.DatetimeIndex(DAYS, tz="Asia/Tokyo"), "n": [1, -999]})
    with pytest.warns(RashomonWarning, match="--missing does not apply"):
        assert_frame_equal(read(table, missing=["-999"]), table)
    with pytest.raises(InputError, match="Column 'day'"):
        read(table.assign(day=date(9999, 12, 31)))


def test_a_pipe_is_read():
    out, into = os.pipe()
    os.write(into, CLEAN.encode())
    os.close(into)
    assert_frame_equal(read_table(Path(f"/dev/fd/{out}")), TABLE)
    os.close(out)


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("x,u,1 y,u,2 Sum,,3", 4),
        ("1,u,1 2,u,2 SUM:,,3", 4),
        ("a,u,1 a,v,2 a_Total,,3 b,u,4 b,v,5", 4),
        ("a,u,1 a_Total,, b,u,4 b_Total,, c,u,2", 3),
        ("a,u,1 a,v,2 ,Subtotal,3 b,u,4 b,v,5 ,Subtotal,9", 4),
        ("a,u,1 a,v,2 Total_for_a,,3 b,u,4", 4),
        ("a,u,1 b,v,2 c,v,6 Average,,3", 5),
        (" ".join(f"r{k},u,{k}" for k in range(1, 10)) + " All,,45", 11),
    ],
)
def test_totals_and_subtotals_are_refused(read, rows, line):
    cells = [row.replace("_", " ").split(",") for row in ["group,kind,n", *rows.split()]]
    for content in ("\n".join(map(",".join, cells)), {"sheet": cells}):
        with pytest.raises(InputError, match=rf"(?i)line {line}\b.*remove"):
            read(content)


def test_names_with_the_word_total_are_data(read):
    names = ["Shell", "Total", "Colgate", "Colgate Total", "Sum 41", "BP", "Total", "average"]
    text = "name,n\n" + "".join(f"{name},{k * k}\n" for k, name in enumerate(names))
    assert read(text)["name"].tolist() == names


def test_a_rating_called_average_is_data(read):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        counts = pd.DataFrame(rng.integers(4, size=(40, 12))).add_prefix("n")
        table = counts.assign(rating=rng.choice(["poor", "average", "good"], 40))
        assert_frame_equal(read(table.to_csv(index=False)), table)


def test_text_that_looks_the_same_is_one_level(read):
    cities = ["New York", "New\xa0York", "\u200bNew\u202fYork\xa0", "Köln", "Ko\u0308ln"]
    rows = [["home\xa0city", "n"], *([city, "1\xa0000"] for city in cities)]
    for content in ("\n".join(map(",".join, rows)), {"sheet": rows}):
        expected = {"home city": ["New York"] * 3 + ["Köln"] * 2, "n": [1000] * 5}
        assert read(content).to_dict("list") == expected
