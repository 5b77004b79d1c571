"""Small versions of the studies."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rashomon_dalex as rd
from rashomon_dalex import studies
from rashomon_dalex.cli import main
from rashomon_dalex.studies import bands
from rashomon_dalex.studies.configurations import CONFIGURATIONS, kruskal_wallis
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
        tmp_path, tasks=["regression"], setups=[3], variances=[1, 9], n=400, epsilon=9, **SMALL
    )
    table = tables["table_3"]
    assert table["BMP"].iloc[1] > table["BMP"].iloc[0] > 1
    wilcoxon = tables["tests"].query("test == 'Wilcoxon'")["p"].item()
    assert wilcoxon == stats.wilcoxon(table["rashomon"], table["best"], method="exact").pvalue
    assert (tmp_path / "figure_3.pdf").read_bytes().startswith(b"%PDF")


def test_the_band_study_goes_on_after_an_interruption(tmp_path, monkeypatch):
    options = {"scenarios": ["dev_small"], "max_models": 2, "nfolds": 3, "verbose": False}
    studies.band_study(tmp_path, repeats=1, **options)
    seeds, run = [], bands._run
    monkeypatch.setattr(bands, "_run", lambda *a: seeds.append(a[1]) or run(*a))
    overall = studies.band_study(tmp_path, repeats=2, **options)["overall"]
    assert seeds == [2]
    assert overall["runs"].tolist() == [2] * 5
    assert overall.loc["total", "holds"] > 0.8
    with pytest.raises(rd.InputError, match="other settings"):
        studies.band_study(tmp_path, **options | {"max_models": 3})


def test_real_data_from_the_command_line(tmp_path, titanic, capsys):
    titanic[::8].to_csv(tmp_path / "ship.csv", index=False)
    out = tmp_path / "out"
    options = ["--source", str(tmp_path), "--out", str(out), "--max-models", "2"]
    assert main(["study", "real-data", *options]) == 0
    row = pd.read_csv(out / "table_6.csv").iloc[0]
    assert (row["data"], row["RR"]) == ("ship.csv", row["RSS"] / row["MSS"])
    assert "ship.csv" in capsys.readouterr().out


def test_kruskal_wallis_by_hand():
    runs = pd.DataFrame({"configuration": list("AAEEE"), "RR": [1, 2, 3, 4, np.nan]})
    (line,) = kruskal_wallis(runs, [("RR", "max_models"), ("RR", "max_runtime_secs")])
    statistic = 12 / (4 * 5) * (3**2 / 2 + 7**2 / 2) - 3 * 5
    assert line[:4] == ("Kruskal-Wallis", "RR", "max_models", 4)
    assert line[4:] == pytest.approx((statistic, stats.chi2.sf(statistic, 1)))


def test_an_openml_suite_through_the_real_client(tmp_path, monkeypatch):
    """A loopback server answers as OpenML does: a suite of a binary and a multiclass data set."""
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    import openml

    server = ThreadingHTTPServer(("127.0.0.1", 0), OpenmlPages)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(openml.config, "server", f"http://127.0.0.1:{server.server_port}/xml")
    with server:
        try:
            table = studies.real_data_study(tmp_path / "out", "cc18", **SMALL)["table_6"]
        finally:
            server.shutdown()
    assert table.index.tolist() == [("A", "classes2")]
    assert table["BMP"].item() == 1


class OpenmlPages(BaseHTTPRequestHandler):
    def do_GET(self):
        def tags(**fields):
            return "".join(f"<oml:{name}>{text}</oml:{name}>" for name, text in fields.items())

        def page(root, text):
            return f'<oml:{root} xmlns:oml="http://openml.org/openml">{text}</oml:{root}>'

        def listed(k):
            quality = f'<oml:quality name="NumberOfClasses">{k}</oml:quality>'
            return tags(dataset=tags(did=k, name=f"classes{k}", version=1) + 2 * quality)

        about = dict.fromkeys(["name", "description", "status", "creation_date", "creator"], "x")
        about |= {"data": tags(data_id=2) + tags(data_id=3), "tasks": tags(task_id=1)}
        dataset = {"id": 2, "name": "classes2", "version": 1, "format": "ARFF"}
        dataset |= {"url": f"http://{self.headers['Host']}/arff", "default_target_attribute": "y"}
        rows = "".join(f"{'ab'[i >= 150]},{i % 7},{i // 150 * 9 + i % 3}\n" for i in range(300))
        header = "@relation r\n@attribute y {a,b}\n@attribute u real\n@attribute v real\n@data\n"
        pages = {
            "/xml/study/99": page("study", tags(id=99, main_entity_type="task", **about)),
            "/xml/data/list": page("data", listed(2) + listed(3)),
            "/xml/data/2": page("data_set_description", tags(**dataset)),
            "/arff": header + rows,
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            next(t for path, t in pages.items() if self.path.startswith(path)).encode()
        )


def test_rows(tmp_path):
    tables = studies.rows_study(tmp_path, repeats=1, n=600, ntrees=15, verbose=False)
    assert tables["table_3"][["train", "test"]].sum().tolist() == pytest.approx([100, 100])
    assert tables["table_4"]["train"].idxmax() == "x1"
    assert tables["table_2"].index.get_level_values("n").tolist() == [30, 60, 120, 360, 480]
    assert (
        tables["tuning"].loc["overfitted", "mse_train"] < tables["tuning"].loc["tuned", "mse_train"]
    )
