"""Tables print in 100 columns and export with their text as text."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from test_plots import by_hand

import rashomon_dalex as rd
from rashomon_dalex.results.table import Table, write_csv


@pytest.fixture
def table():
    frame = pd.DataFrame(
        {"mean_width": [0.012345, -1.5], "a|b": ["<b>&", None], "agree": [True, False]},
        pd.Index([r"[$x_1\%]", "=1+1"], name="variable"),
    )
    return Table.of(frame, ["Set: ε = 0.05"], ["5% of <rows>."])


def test_latex(table):
    assert table.to_latex(caption="95% band", label="tab:a_b", notes=True).splitlines() == [
        r"\begin{table}",
        r"\centering",
        r"\caption{95\% band}",
        r"\label{tab:a_b}",
        r"\begin{tabular}{lrll}",
        r"\toprule",
        r"variable & mean\_width & a\textbar{}b & agree \\",
        r"\midrule",
        r"{[}\$x\_1\textbackslash{}\%{]} & 0.012 & \textless{}b\textgreater{}\& & yes \\",
        r"=1+1 & $-$1.500 & -- & no \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\par\smallskip{\footnotesize\raggedright Set: $\varepsilon$ = 0.05. "
        r"5\% of \textless{}rows\textgreater{}.\par}",
        r"\end{table}",
    ]


def test_html(table):
    rows = ElementTree.fromstring(table.to_html()).iter("tr")
    assert [[cell.text for cell in row] for row in rows] == [
        ["variable", "mean_width", "a|b", "agree"],
        [r"[$x_1\%]", "0.012", "<b>&", "yes"],
        ["=1+1", "−1.500", "–", "no"],
    ]
    assert "5% of &lt;rows&gt;." in table._repr_html_()


def test_markdown(table, tmp_path):
    table.to_markdown(tmp_path / "a.md", digits=6)
    head, rule, first, _ = (tmp_path / "a.md").read_text(encoding="utf-8").splitlines()
    assert head.split()[1::2] == ["variable", "mean_width", r"a\|b", "agree"]
    assert [cell.endswith(":") for cell in rule.split("|")[1:-1]] == [False, True, False, False]
    assert first.split()[1::2] == [r"\[\$x_1\\%\]", "0.01235", "&lt;b>&amp;", "yes"]


def test_pandas_options_apply(table):
    options = {"columns": ["mean_width"], "index": False, "float_format": "%.1f"}
    assert table.to_markdown(**options).split()[-5::3] == ["0.0", "-1.5"]


@pytest.mark.parametrize("export", ["to_csv", "to_latex", "to_html", "to_markdown"])
def test_slices_and_sorted_copies_export_as_the_whole_does(post_set, table, export):
    options = {} if export == "to_csv" else {"notes": True}
    for whole in (post_set.leaderboard, table):
        turned = whole.sort_values(whole.columns[0], ascending=False)
        for copy in (whole.head(), whole[list(whole)], whole.copy(), turned.loc[whole.index]):
            assert getattr(copy, export)(**options) == getattr(whole, export)(**options)


def test_csv_is_that_of_pandas(post_set):
    board = post_set.leaderboard
    for options in ({}, {"index": False}, {"sep": ";", "decimal": ",", "columns": ["score"]}):
        assert board.to_csv(**options) == pd.DataFrame(board).to_csv(**options)


def test_escape_false_leaves_the_users_markup():
    table = Table({r"$\beta$": [-1.5], r"$\beta$_sd": [0.5], "<i>p</i>": [None]})
    latex = table.to_latex(escape=False, caption=r"\emph{A}")
    assert r"$\beta$ & <i>p</i> \\" in latex and r"\caption{\emph{A}}" in latex
    assert r"$-$1.5 $\pm$ 0.5 & -- \\" in latex
    assert "<i>p</i>" in table.to_html(escape=False) and "<i>" not in table.to_html()


@pytest.mark.parametrize(
    ("export", "options", "expected"),
    [
        ("to_latex", {"decimal": ","}, "& 0,012 &"),
        ("to_latex", {"na_rep": "---"}, "& --- &"),
        ("to_latex", {"header": ["w_1", "b", "c"]}, r"variable & w\_1 & b & c \\"),
        ("to_latex", {"formatters": ["{:.0e}".format, str, str]}, "& 1e-02 &"),
        ("to_latex", {"columns": pd.Index(["agree", "a|b"])}, "=1+1 & no & --"),
        ("to_latex", {"bold_rows": True}, r"\textbf{{[}\$x\_1"),
        ("to_latex", {"bold_rows": True, "formatters": {"mean_width": "{:.0e}".format}}, "1e-02"),
        ("to_html", {"justify": "center"}, '<tr style="text-align: center;">'),
        ("to_html", {"justify": "center"}, "&lt;b&gt;&amp;"),
        ("to_markdown", {"floatfmt": ".5f"}, "-1.50000"),
        ("to_markdown", {"floatfmt": ".5f"}, r"a\|b"),
    ],
)
def test_an_explicit_pandas_option_is_honoured(table, export, options, expected):
    assert expected in getattr(table, export)(**options)


def test_files_take_an_encoding_and_a_mode(tmp_path):
    table = Table({"é": [1]})
    table.to_latex(tmp_path / "a.tex", encoding="latin-1")
    assert b"\xe9 " in (tmp_path / "a.tex").read_bytes()
    for _ in range(2):
        table.to_markdown(tmp_path / "a.md", mode="a")
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == 2 * table.to_markdown()


def test_a_workbook_holds_no_formula(table, tmp_path):
    table.tail(1).to_excel(tmp_path / "a.xlsx")
    name, width, *_ = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert (name.data_type, name.value, width.value) == ("s", "'=1+1", -1.5)


def test_reshaped_tables_print_and_export(post_set):
    board = post_set.leaderboard
    by_family = board.groupby("family").agg({"score": ["min", "max"]})
    for frame in (board.T, board.describe(), by_family, board[["score", "score"]], board[:0]):
        for text in (repr(frame), frame._repr_html_(), frame.to_latex(), frame.to_markdown()):
            assert "score" in text


def test_csv_has_numbers_in_full_and_no_formula(table):
    assert table.to_csv().splitlines() == [
        "variable,mean_width,a|b,agree",
        r"[$x_1\%],0.012345,<b>&,True",
        "'=1+1,-1.5,,False",
    ]


def test_write_csv_changes_only_what_would_run(tmp_path):
    running = ["=A1", "+A1", "-A1", "@SUM(A1)", "\tx", " =1", "-1+2"]
    harmless = ["-1", "+2.5", "-1e-3", "a=b", "a\r=1", "é"]
    texts = running + harmless
    frame = pd.DataFrame({"=text": texts, "level": pd.Categorical(texts), "n": -0.1}, texts)
    before = frame.copy()
    path = write_csv(frame.rename_axis("@id"), tmp_path / "a.csv", index=True)
    head, *rows = csv.reader(io.StringIO(path.read_bytes().decode(), newline=""))
    assert head == ["'@id", "'=text", "level", "n"]
    assert rows == [[text] * 3 + ["-0.1"] for text in ["'" + t for t in running] + harmless]
    pd.testing.assert_frame_equal(frame, before)


def test_the_papers_columns(post_set):
    profile = post_set.model_profile(variables=["x1", "x2", "x4"], N=20, verbose=False)
    each, paper = profile.summary(), profile.summary("paper")
    assert paper.loc["y"].to_dict() == pytest.approx(
        {
            "BMP": post_set.leaderboard["score"][0],
            "MSS": 3,
            "RSS": 3,
            "RR": 1,
            "MWCI": np.mean(each["mean_width"]),
            "MWCI_sd": np.std(each["mean_width"], ddof=1),
            "CR": np.mean(each["coverage_rate"]),
            "CR_sd": np.std(each["coverage_rate"], ddof=1),
        }
    )
    with pytest.raises(rd.InputError, match="Did you mean 'paper'"):
        profile.summary("papers")
    assert post_set.leaderboard.to_csv().startswith(",label,model_id,family,score,in_set")


def test_means_and_deviations_share_a_cell():
    # The ranges have mean widths of 10 and 7; a set of one has none.
    pair = [by_hand([0, 3, 6], [1, 2, 3], band="range"), by_hand([0], [1])]
    latex = Table(pd.concat([profile.summary("paper") for profile in pair])).to_latex()
    assert r"target & BMP & MSS & RSS & RR & MWCI & CR \\" in latex
    assert r"Prediction & -- & -- & 3 & -- & 8.500 $\pm$ 2.121 & 1 $\pm$ 0 \\" in latex
    assert r"Prediction & -- & -- & 1 & -- & -- & -- \\" in latex


@pytest.mark.parametrize("n_columns", [2, 30])
def test_printing_keeps_to_100_columns_and_drops_nothing(n_columns):
    numbers = {f"column_{j}": [j + 0.5] for j in range(n_columns)}
    frame = pd.DataFrame(numbers | {"text": ["word " * 40]}, ["q" * 150])
    printed = repr(Table.of(frame, ["head " * 50], ["note " * 50]))
    assert max(map(len, printed.splitlines())) <= 100
    assert printed.count("word") == 40
    assert {f"{j}.5" for j in range(n_columns)} <= set(printed.split())


def test_long_and_empty_tables_print():
    assert repr(Table({"a": range(1000)})).endswith("59\n... 940 more rows")
    assert repr(Table({"a": []})) == "a"
