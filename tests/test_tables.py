"""Tables print in 100 columns and export with their text as text."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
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
    assert post_set.leaderboard.to_csv().startswith("label,model_id,family,score,in_set")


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
