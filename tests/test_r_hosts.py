"""The R package under Rscript and under rpy2, with a real H2O server."""

import os
import pickletools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

import r_bridge
import rashomon_dalex as rd
from r_bridge import server
from r_bridge.embedded import SOURCE, call
from rashomon_dalex.backends.h2o.ownership import all_keys

SCRIPTS = Path(__file__).with_name("r")
HOSTS = [["Rscript"], [sys.executable, "-m", "rashomon_dalex", "r"]]
AREA = "größe (m²)"


def run(*command, cwd=None, **variables):
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable} | variables
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """R_LIBS with the package installed as the README says."""
    library = tmp_path_factory.mktemp("library")
    run("R", "CMD", "INSTALL", "--no-test-load", "--no-byte-compile", "-l", library, SOURCE)
    return os.pathsep.join(filter(None, [str(library), os.environ.get("R_LIBS")]))


@pytest.fixture(scope="module")
def sales():
    rng, n = np.random.default_rng(0), 300
    area, size = rng.uniform(20, 90, n).round(1), rng.integers(0, 3, n)
    return pd.DataFrame(
        {
            AREA: np.where(rng.random(n) < 0.1, np.nan, area),
            "size": pd.Categorical.from_codes(size, ["low", "mid", "high"], ordered=True),
            "$ town": rng.choice(np.array(["Łódź", "NA", None]), n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, n), "D"),
            "note": rng.random(n),
            "sold": np.where(area / 20 + size + rng.normal(size=n) > 4, "yes", "no"),
        },
        index=range(1, n + 1),
    )


@pytest.fixture(scope="module")
def in_python(sales):
    """What tests/r/pipeline.R computes."""
    options = {"max_models": 2, "nfolds": 2, "include_algos": ["GLM", "GBM"], "stopping_rounds": 2}
    data, rows = sales.drop(columns="note"), sales.loc[[5, 2]]
    rset = rd.automl(data, "sold", reproducible=True, random_state=1, epsilon=1, **options)
    assert len(rset) == 2
    return rset, {
        "profile": rset.model_profile(grid_points=7),
        "grouped": rset.model_profile("accumulated", variables=AREA, groups="size"),
        "total": rset.model_profile(grid_points=7, band="total"),
        "corrected": rset.model_profile(grid_points=7, estimator="corrected", groups="size"),
        "whole": rset.model_profile(grid_points=7, band="total", simultaneous=True, level=0.9),
        "unseen": rset.with_engine("predict").predict(rows.assign(**{"$ town": "Bonn"})),
        "parts": rset.model_parts(B=2),
        "conditional": rset.model_parts("conditional"),
        "interactions": rset.model_interactions(N=20),
        "performance": rset.model_performance(),
        "curves": rset.predict_profile(rows, grid_points=5),
        "shap": rset.predict_parts(rows, N=10),
        "prediction": rset.predict(rows),
        "reloaded": rset.predict(rows),
    }


def with_covariances(table, profile):
    """In place of their factors, which rounding can rotate without changing the covariance."""
    errors = table.filter(like="error_")
    factors = [errors.to_numpy()[rows] for _, rows in profile.curve_rows()]
    return table.drop(columns=errors.columns).join(
        pd.DataFrame(block_diag(*(one @ one.T for one in factors)))
    )


@pytest.mark.parametrize("host", ["Rscript", "rpy2"])
def test_one_script_gives_pythons_tables(host, sales, in_python, libraries, tmp_path, capsys):
    sales.to_csv(tmp_path / "sales.csv", index=False)
    script, arguments = SCRIPTS / "pipeline.R", [str(tmp_path / "sales.csv"), str(tmp_path)]
    if host == "Rscript":
        shown = run("Rscript", script, *arguments, R_LIBS=libraries, LC_ALL="C").stdout
    else:
        assert r_bridge.run_script(script, arguments) == 0
        shown = capsys.readouterr().out
    assert f"reticulate loaded: {str(host == 'Rscript').upper()}" in shown

    def assert_same(theirs, ours):
        pd.testing.assert_frame_equal(theirs, pd.DataFrame(ours), rtol=0, atol=1e-12)

    def read(name):
        return r_bridge.from_r(call("readRDS", str(tmp_path / f"{name}.rds")))

    rset, results = in_python
    leaderboard = rset.leaderboard
    assert_same(read("leaderboard").drop(columns="model_id"), leaderboard.drop(columns="model_id"))
    for name, expected in results.items():
        result = read(name)
        assert result.tables.keys() == expected.tables.keys()
        for key, table in expected.tables.items():
            theirs = result.tables[key]
            if key == "ice":  # R counts the sampled rows from 1
                table = table.assign(row=table["row"] + 1)
            if key == "corrected":
                theirs, table = (with_covariances(one, expected) for one in (theirs, table))
            assert_same(theirs, table)
    legends = {
        "total": ("Rashomon profile", "Pointwise 95% confidence band for the true curve"),
        "corrected": ("size = low", "Pointwise 95% confidence band for the true curve"),
        "whole": ("Rashomon profile", "Simultaneous 90% confidence band for the true curve"),
    }
    for name, legend in legends.items():
        figure, days = read(f"{name}-figure"), results[name].to_frame().query("variable == 'day'")
        assert (figure["curve"], figure["band"]) == legend
        for end in ("low", "high"):
            assert sorted(figure[end]) == pytest.approx(sorted(days[f"conf_{end}"]), abs=1e-12)
    assert "P(sold = yes)" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert b"/FontFile" in (tmp_path / "profile.pdf").read_bytes()
    if host == "Rscript":  # that process and its H2O have ended
        r_bridge.attach()
        code = "function(file) predict(readRDS(file), 'test')"
        reopened = r_bridge.from_r(call(code, str(tmp_path / "narrow-set.rds")))
        table = rset.with_epsilon(0).predict("test").to_frame()
        assert_same(reopened.to_frame(), table.assign(row=table["row"] + 1))


@pytest.fixture(scope="module")
def kept(libraries, tmp_path_factory):
    """The folder that tests/r/keep.Rmd fills when it is first knitted."""
    folder = tmp_path_factory.mktemp("kept")
    shutil.copy(SCRIPTS / "keep.Rmd", folder)
    (folder / "knit.R").write_text('invisible(knitr::knit("keep.Rmd", quiet = TRUE))')
    run("Rscript", "knit.R", cwd=folder, R_LIBS=libraries)
    return folder


@pytest.mark.parametrize("host", HOSTS)
def test_r_models_predict_in_a_new_process_however_they_were_kept(host, kept, libraries):
    (kept / "keep.md").unlink()
    run(*host, "knit.R", cwd=kept, R_LIBS=libraries)
    assert (kept / "runs").read_text() == "trained\n"
    assert "reopened: 3" in (kept / "keep.md").read_text()


def test_stored_r_models_hold_neither_the_workspace_nor_our_classes(kept):
    files = list((kept / "set" / "estimators").iterdir())
    assert len(files) == 5
    assert max(file.stat().st_size for file in files) < 1e6  # the workspace has 8 MB
    for file in files:
        texts = [text for _, text, _ in pickletools.genops(file.read_bytes())]
        ours = [text for text in texts if isinstance(text, str) and "r_bridge" in text]
        assert ours == ["r_bridge.models"] and "stored_model" in texts


def test_python_without_r_opens_the_tables_and_says_what_the_models_need(kept):
    code = """if True:
        import rashomon_dalex as rd
        rset = rd.load("set", trust=True)
        print(len(rset.rows()))
        try:
            rset.predict("test")
        except rd.ModelError as error:
            print(error)
    """
    shown = run(sys.executable, "-c", code, cwd=kept, PATH="").stdout
    assert re.fullmatch(r"200\n.*an R model, and R is not running.*rashomon_load.*\n", shown)
    r_bridge.attach()
    predicted = rd.load(kept / "set", trust=True).predict("test").to_frame()["estimate"]
    assert predicted.tolist() == pytest.approx(list(call("readRDS", str(kept / "expected.rds"))))


def test_r_learners_train_under_rpy2():
    r_bridge.attach()
    code = """function() {
        line <- function(X, y) lm(y ~ ., X)
        rset <- rashomon_fit(line, apartments, m2.price ~ ., test = apartments_test, nfolds = 2)
        errors <- predict(lm(m2.price ~ ., apartments), apartments_test) - apartments_test$m2.price
        c(rset$leaderboard$score, sqrt(mean(errors^2)))
    }"""
    ours, by_hand = call(code)
    assert ours == pytest.approx(by_hand)


def test_fifty_calls_from_r_leave_nothing_behind(in_python):
    rset = in_python[0].with_epsilon(0).with_engine("predict")
    r_bridge.attach()
    code = """function(rset, n) {
        for (i in seq_len(n)) predict(with_epsilon(rset, 0), "test")
        gc()
        rashomon_rows(rset)
    }"""
    in_r = r_bridge.to_r(rset)
    call(code, in_r, 1)
    sets, keys = set(server._sets), set(all_keys())
    call(code, in_r, 50)
    assert set(server._sets) <= sets and set(all_keys()) <= keys


@pytest.mark.parametrize("host", HOSTS)
def test_progress_shows_and_an_interrupt_leaves_the_session_usable(host, libraries):
    done = run(*host, SCRIPTS / "interrupt.R", R_LIBS=libraries)
    assert done.stdout.split(" \n") == [
        "in the script: interrupted",
        "in R: interrupted",
        "in Python: interrupted",
        "then: 21",
        "",
    ]
    assert "Profiling: 100%" in done.stderr


@pytest.mark.parametrize(
    ("code", "status", "out", "err"),
    [
        ("commandArgs(TRUE)", 0, '[1] "--a" "b c"\n', ""),
        ("quit(status = 3); cat('after')", 3, "", ""),
        ("warning('careful'); stop('broken'); cat('after')", 1, "", "careful.*Error: broken"),
        ("1 +* 2", 1, "", "unexpected"),
    ],
)
def test_a_script_behaves_as_under_rscript(code, status, out, err, tmp_path, capsys):
    (tmp_path / "script.R").write_text(code)
    assert r_bridge.run_script(tmp_path / "script.R", ["--a", "b c"]) == status
    shown = capsys.readouterr()
    assert shown.out == out
    assert re.search(err, shown.err, re.DOTALL)


def test_the_python_side_comes_from_the_packages_own_origin(libraries, tmp_path):
    code = """
        own <- asNamespace("rashomonDALEX")
        git <- list(RemoteType = "xgit", RemoteUrl = "git@example.org:a/b.git", RemoteSha = "1f")
        unknown <- own$recorded_origin(list())
        writeLines(c(own$python_requirement(), own$recorded_origin(git), unknown))
    """
    (tmp_path / "origin.R").write_text(code)
    done = run("Rscript", tmp_path / "origin.R", R_LIBS=libraries, R_USER_CACHE_DIR=str(tmp_path))
    bundled, from_git = done.stdout.splitlines()
    folder = Path(bundled.removeprefix("rashomon-dalex @ file://"))
    for name in ("pyproject.toml", "r_bridge/server.py", "rashomon_dalex/api.py"):
        assert (folder / name).read_bytes() == (SOURCE.parents[1] / name).read_bytes()
    assert from_git == "git+ssh://git@example.org/a/b.git@1f"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    run("R", "CMD", "build", SOURCE, cwd=folder)
    return next(folder.glob("*.tar.gz"))


def test_the_tarball_holds_all_the_python_source_and_says_what_it_will_download(archive, tmp_path):
    run("R", "CMD", "INSTALL", "--no-test-load", "--no-byte-compile", "-l", tmp_path, archive)
    code = """own <- loadNamespace("rashomonDALEX", ".")
        cat(own$python_requirement(), "\\n")
        own$announce_download()
        print(citation("rashomonDALEX", "."))"""
    (tmp_path / "origin.R").write_text(code)
    done = run("Rscript", "origin.R", cwd=tmp_path, R_USER_CACHE_DIR=str(tmp_path))
    folder, root = Path(done.stdout.split()[2].removeprefix("file://")), SOURCE.parents[1]
    sources = [*root.glob("r_bridge/*.py"), *root.glob("rashomon_dalex/**/*.[pjhc]*")]
    for file in (one for one in sources if "__pycache__" not in one.parts):
        assert (folder / file.relative_to(root)).read_bytes() == file.read_bytes()
    assert "1.4 GB" in done.stderr and "(2026)" in done.stdout and "????" not in done.stdout


def test_the_help_pages_are_those_that_roxygen_writes(tmp_path):
    copy = shutil.copytree(SOURCE, tmp_path / "package", ignore=shutil.ignore_patterns("tools"))
    run("Rscript", "-e", "roxygen2::roxygenise()", cwd=copy)
    for file in (copy / "NAMESPACE", *copy.glob("man/*")):
        assert file.read_text("utf-8") == (SOURCE / file.relative_to(copy)).read_text("utf-8")


def test_r_cmd_check_passes_with_the_vignette_and_the_testthat_tests(archive, tmp_path):
    # The check would otherwise ask CRAN for its index, and run the vignette a second time.
    (tmp_path / "src" / "contrib").mkdir(parents=True)
    (tmp_path / "src" / "contrib" / "PACKAGES").touch()
    (tmp_path / "profile").write_text(f'options(repos = c(CRAN = "{tmp_path.as_uri()}"))\n')
    check = ["R", "CMD", "check", "--no-manual", "--no-vignettes", archive]
    shown = run(*check, cwd=tmp_path, R_PROFILE_USER=str(tmp_path / "profile")).stdout
    assert "Status: OK" in shown, shown
    assert f"Version: {rd.__version__}" in (SOURCE / "DESCRIPTION").read_text()
