"""Compressed text, headers that are absent or take several rows, and single quotes."""

import bz2
import gzip
import inspect
import lzma
import zipfile
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rashomon_dalex as rd
from rashomon_dalex.cli import main
from rashomon_dalex.data.files import ReadOptions, read_table, text

pytestmark = pytest.mark.filterwarnings("error")

HEADER, BODY = "x,n,city\n", "1.5,1,New York\n,2,\n-2.25,3000,Köln\n"
TABLE = pd.DataFrame(
    {"x": [1.5, np.nan, -2.25], "n": [1, 2, 3000], "city": ["New York", np.nan, "Köln"]}
)
PACKERS = {"gz": gzip.compress, "BZ2": bz2.compress, "xz": lzma.compress}


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return rd.read(str(tmp_path / name), **options)

    return read


def test_read_has_every_option_and_takes_single_values(read, tmp_path):
    assert list(inspect.signature(rd.read).parameters)[1:] == [f.name for f in fields(ReadOptions)]
    table = read("zip,z,i\n10,-999,1\n20,2,2\n", categorical="zip", missing=-999)
    expected = {"zip": pd.Categorical(["10", "20"]), "z": [np.nan, 2], "i": [1, 2]}
    assert_frame_equal(table, pd.DataFrame(expected))
    assert read_table(str(tmp_path / "data.csv")).shape == (2, 3)
    with pytest.raises(rd.InputError, match="header must be True or False, not 0"):
        read(HEADER + BODY, header=0)
    with pytest.raises(rd.InputError, match="In rd.read, --no-header is header=False"):
        read(BODY)


@pytest.mark.parametrize("extension", PACKERS)
def test_compressed_text(read, extension):
    name, packed = f"data.csv.{extension}", PACKERS[extension]((HEADER + BODY).encode())
    assert_frame_equal(read(packed, name), TABLE)
    for damaged in (packed[:-9], (HEADER + BODY).encode()):
        with pytest.raises(rd.InputError, match="Cannot read"):
            read(damaged, name)


def test_a_zip_archive_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("study")
        archive.writestr("study/data.csv", HEADER + BODY)
        archive.writestr("__MACOSX/study/._data.csv", b"\0")
    assert_frame_equal(rd.read(path), TABLE)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("notes.txt", "")
    with pytest.raises(rd.InputError, match="'study/data.csv', 'notes.txt'"):
        rd.read(path)


@pytest.mark.parametrize(
    ("piece", "message"),
    [(b"1,2\n", "Rows counted so far"), (b"1111", "Characters read of one line")],
)
def test_compressed_text_is_unpacked_no_further_than_a_limit(read, monkeypatch, piece, message):
    monkeypatch.setattr(text, "MAX_ROWS", 10**5)
    packed = gzip.compress(b"a,b\n") + gzip.compress(piece * 10**6) * 250 + b"damaged"
    with pytest.raises(rd.InputError, match=message):
        read(packed, "data.csv.gz")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data.JSON", r"\.json files \(JSON\) are not read"),
        ("data.feather", "Arrow IPC"),
        ("data.por", "SPSS portable"),
        ("data.json.gz", r"\(JSON\)"),
        ("data.tar.gz", r"\.tar archives are not read"),
        ("data.csv.zst", r"\.zst archives are not read"),
        ("data.dta.gz", "Unpack 'data.dta.gz' first"),
        ("data.bin", "extension of its format"),
    ],
)
def test_an_unsupported_format_is_named(read, name, message):
    with pytest.raises(rd.InputError, match=message):
        read(gzip.compress(b""), name)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (BODY, {}),
        ("\ufeff" + BODY.replace("\n", "\r\n"), {}),
        ("\n" + BODY.replace(",", "\t"), {}),
        ("Prices\n" + BODY, {"skip_rows": 1}),
    ],
)
def test_no_header(read, content, options):
    table = read(content, header=False, **options)
    assert_frame_equal(table, TABLE.set_axis(["V1", "V2", "V3"], axis=1))


def test_no_header_in_a_workbook_and_on_the_command_line(tmp_path, capsys):
    TABLE.to_excel(path := tmp_path / "data.xlsx", header=False, index=False)
    assert_frame_equal(rd.read(path, header=False), TABLE.set_axis(["V1", "V2", "V3"], axis=1))
    assert main(["inspect", str(path), "--no-header"]) == 0
    assert "3 rows, 3 columns" in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    [
        "'x','n','city'\n'1.5','1','New York'\n'','2',''\n'-2.25','3,000','Köln'\n",
        "'x'; 'n'; 'city'\r\n'1,5'; 1; 'New York'\r\n; 2;\r\n'-2,25'; 3000; 'Köln'\r\n",
        '"x","n","city"\n' + BODY.replace("New York", "'New York'"),
    ],
)
def test_single_quotes(read, content):
    assert_frame_equal(read(content), TABLE)


def test_apostrophes_are_text(read):
    for cells in (["'90s", "O'Brien", "'t Hooft", "dogs'"], ["'so'", "a, b"], ["5'", "'80s"]):
        table = pd.DataFrame({"n": range(len(cells) + 4), "text": [*cells, *"wxyz"]})
        assert_frame_equal(read(table.to_csv(index=False)), table)
    assert read("n,text\n1,'so'\n2,b\n", quote='"')["text"].tolist() == ["'so'", "b"]
    assert read("n,text\n1,'it\\'s'\n2,'a, b'\n")["text"].tolist() == ["it's", "a, b"]


def test_single_quotes_far_down_are_named(read):
    content = "a,b\n" + "1,2\n" * 100 + "3,'4'\n"
    with pytest.raises(rd.InputError, match="line 102, with a quote.*--quote"):
        read(content)
    assert read(content, quote="'")["b"].iloc[-1] == 4


@pytest.mark.parametrize(
    ("second", "labels"),
    [
        ("How far?,How many?,Where?\n", {"x": "How far?", "n": "How many?", "city": "Where?"}),
        ("km,,\n", {"x": "km"}),
    ],
)
def test_a_second_header_row_is_named_and_then_gives_labels(read, second, labels):
    with pytest.raises(rd.InputError, match="Line 2 looks like a second header.*--header-rows 2"):
        read(HEADER + second + BODY)
    table = read(HEADER + second + BODY, header_rows=2)
    assert_frame_equal(table, TABLE)
    assert table.attrs == {"variable_labels": labels}


def test_a_second_header_row_above_text_alone(read):
    answers = "".join(f"r{k},{'yes' if k % 2 else 'no'},{'abc'[k % 3]}\n" for k in range(30))
    content = "id,Q1,Q2\nRespondent,Do you smoke?,Which brand?\n" + answers
    with pytest.raises(rd.InputError, match="second header row: 'Respondent', 'Do you smoke"):
        read(content)
    assert [len(read(content, header_rows=n)) for n in (1, 2)] == [31, 30]
    assert len(read("id,Q1,Q2\nfirst,unsure,a\n" + answers)) == 31


def test_a_qualtrics_export(read):
    ids = ",".join(f'"{{""ImportId"":""QID{k}""}}"' for k in range(3))
    with pytest.warns(rd.RashomonWarning, match="Lines 1 to 3.*Qualtrics"):
        table = read(f'{HEADER}"How far, in km?",How many?,Where?\n{ids}\n{BODY}')
    assert_frame_equal(table, TABLE)
    assert table.attrs["variable_labels"]["x"] == "How far, in km?"
