"""Small versions of the studies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rashomon_dalex as rd
from rashomon_dalex import studies
from rashomon_dalex.cli import main
from rashomon_dalex.studies import bands
from rashomon_dalex.studies.journal import CONFIGURATIONS
from rashomon_dalex.studies.scenarios import POST, paper_scenario

SMALL = {"max_models": 2, "nfolds": 2, "include_algos": ["GLM", "GBM"], "verbose": False}


def test_true_curves_by_hand():
    true, grid = paper_scenario(1, 1, "regression").truth(), np.array([-1.0, 0, 2])
    assert np.diff(true["X1"](grid)) == pytest.approx(np.diff(2.9 * grid + 0.8 * grid**2))
    assert np.diff(true["X3"](grid)) == pytest.approx(np.diff(0.45 * grid), abs=0.01)
    assert np.diff(true["X6"](["A", "B", "C"])) == pytest.approx([2, -3])
    assert POST.truth()["x4"](grid) == pytest.approx(0, abs=0.03)
    assert [tuple(CONFIGURATIONS[name].values()) for name in "ABEP"] == [
        (20, 360),
        (20, 720),
        (40, 360),
        (160, 2880),
    ]


def test_simulations(tmp_path):
    tables = studies.simulation_study(
        tmp_path, tasks=["regression"], setups=[3], variances=[1, 9], n=400, **SMALL
    )
    table = tables["table_3"]
    assert table["BMP"].iloc[1] > table["BMP"].iloc[0] > 1
    wilcoxon = tables["tests"].query("test == 'Wilcoxon'")["p"]
    assert wilcoxon.tolist() in (
        [],
        [stats.wilcoxon(table["rashomon"], table["best"], method="exact").pvalue],
    )
    assert (tmp_path / "figure_3.pdf").read_bytes().startswith(b"%PDF")


def test_the_band_study_goes_on_after_an_interruption(tmp_path, monkeypatch):
    options = {"scenarios": ["small"], **SMALL}
    studies.band_study(tmp_path, repeats=1, **options)
    seeds, run = [], bands._run
    monkeypatch.setattr(bands, "_run", lambda *a: seeds.append(a[1]) or run(*a))
    overall = studies.band_study(tmp_path, repeats=2, **options)["overall"]
    assert seeds == [2]
    assert overall["runs"].tolist() == [2, 2, 2]
    assert overall.loc["total", "holds"] > 0.8
    with pytest.raises(rd.InputError, match="other settings"):
        studies.band_study(tmp_path, **options | {"max_models": 3})


def test_real_data_from_the_command_line(tmp_path, titanic, capsys):
    titanic[::8].to_csv(tmp_path / "ship.csv", index=False)
    out = tmp_path / "out"
    assert (
        main(
            [
                "study",
                "real-data",
                "--source",
                str(tmp_path),
                "--out",
                str(out),
                "--max-models",
                "2",
            ]
        )
        == 0
    )
    row = pd.read_csv(out / "table_6.csv").iloc[0]
    assert (row["data"], row["RR"]) == ("ship.csv", row["RSS"] / row["MSS"])
    assert "ship.csv" in capsys.readouterr().out


def test_rows(tmp_path):
    tables = studies.rows_study(tmp_path, repeats=1, n=600, ntrees=15, verbose=False)
    assert tables["table_3"][["train", "test"]].sum().tolist() == pytest.approx([100, 100])
    assert tables["table_4"]["train"].idxmax() == "x1"
    assert tables["table_2"].index.get_level_values("n").tolist() == [30, 60, 120, 360, 480]
    assert (
        tables["tuning"].loc["overfitted", "mse_train"] < tables["tuning"].loc["tuned", "mse_train"]
    )
