"""The command line, as a user types it."""

import dataclasses
import os
import shutil
import signal
import subprocess
import sys
import tempfile

import h2o
import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import server
from rashomon_dalex.cli import build_parser, main
from rashomon_dalex.cli.sources import read_source, read_test
from rashomon_dalex.data.files import ReadOptions

RESULTS = {"leaderboard.csv", "profile.csv", "profile.pdf", "profile.png", "report.html"}
RESULTS |= {"profile.txt", "summary.csv", "set"}
SIZE = "größe (m²)"
SMALL = ["--max-models", "2", "--nfolds", "2", "--include-algos", "GLM", "DRF", "--seed", "3"]
COMMAND = [sys.executable, "-m", "rashomon_dalex"]


def flats(n, seed, codes):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({SIZE: rng.uniform(20, 90, n).round(1), "=zone": rng.choice(codes, n)})
    return frame.assign(rent=(3 * frame[SIZE] + 50 * (frame["=zone"] == "1")).round(2))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Files with semicolons and decimal commas. Alone, test.csv's codes would read as numbers."""
    folder = tmp_path_factory.mktemp("cli")
    for name, frame in {
        "flats.csv": flats(200, 0, ["01", "1", "10"]),
        "test.csv": flats(60, 1, ["1", "10"]),
        "summary.csv": flats(60, 2, ["a", "b"]),
    }.items():
        frame.to_csv(folder / name, sep=";", decimal=",", index=False)
    return folder


@pytest.fixture(scope="module")
def on_our_server():
    """The option and environment with which another process uses this one's H2O server."""
    url = server.working_connection().base_url
    return ["--h2o-url", url], os.environ | {"RASHOMON_H2O_LOGIN": ":".join(server._private.login)}


@pytest.fixture(scope="module")
def run(folder, on_our_server):
    option, environment = on_our_server
    arguments = ["explain", "flats.csv", "--target", "rent", "--test", "test.csv", "--out", "out"]
    return subprocess.run(
        [*COMMAND, *arguments, *SMALL, *option, "--reproducible", "--epsilon", "inf"],
        cwd=folder,
        env=environment | {"LC_ALL": "C", "PYTHONUTF8": "0"},
        capture_output=True,
        text=True,
        encoding="ascii",
    )


@pytest.fixture(scope="module")
def rset(folder, run):
    return rd.load(folder / "out/set")


def test_a_file_becomes_every_result_in_an_ascii_locale(folder, run):
    assert run.returncode == 0, run.stderr
    assert {file.name for file in (folder / "out").iterdir()} == RESULTS
    assert "Set: 2 of 2 models" in run.stdout and "on 60 test rows" in run.stdout
    assert "rashomon-dalex: warning: Column '=zone' has '01' on line" in run.stderr
    assert "Traceback" not in run.stderr and ".py:" not in run.stderr
    assert (folder / "out/profile.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "out/profile.png").read_bytes().startswith(b"\x89PNG")
    report = (folder / "out/report.html").read_text(encoding="utf-8")
    assert SIZE in report and "can be repeated exactly: with the seed 3" in report


def test_the_tables_are_those_of_the_saved_set(folder, rset):
    profile, written = rset.model_profile(), pd.read_csv(folder / "out/profile.csv", dtype=str)
    numbers = ["x", "estimate", "conf_low", "conf_high", "best"]
    np.testing.assert_allclose(written[numbers].astype(float), profile.to_frame()[numbers], 1e-12)
    assert list(written["level"].dropna()) == ["01", "1", "10"]
    summary = pd.read_csv(folder / "out/summary.csv")
    assert list(summary["variable"]) == [SIZE, "'=zone"]
    np.testing.assert_allclose(summary["range"], profile.summary()["range"])
    board = pd.read_csv(folder / "out/leaderboard.csv")
    assert list(board["label"]) == list(rset.leaderboard["label"])
    glm = profile.profiles.query("_label_ == 'GLM_1' and _vname_ == @SIZE")
    assert np.polyfit(glm["_x_"].astype(float), glm["_yhat_"], 1)[0] == pytest.approx(3, rel=0.02)


def test_test_rows_keep_the_types_of_the_data(rset):
    assert set(rset.rows("test")["=zone"]) == {"1", "10"}


def test_codes_and_booleans_of_a_test_file_match_the_data(tmp_path):
    (tmp_path / "a.csv").write_text("code,flag,y\nA,TRUE,1\nB,,2\n1.0,FALSE,3\nC,TRUE,4\n")
    (tmp_path / "b.csv").write_text("code,flag,y\n1.0,TRUE,1\n1.0,FALSE,2\n")
    (tmp_path / "c.csv").write_text("cod,flag,y\nA,TRUE,1\n")
    data = read_source(str(tmp_path / "a.csv"), {})
    test = read_test(str(tmp_path / "b.csv"), {}, data)
    assert list(test["code"]) == ["1.0", "1.0"] and list(test["flag"]) == [True, False]
    with pytest.raises(rd.InputError, match="--test .*lacks the column 'code'"):
        read_test(str(tmp_path / "c.csv"), {}, data)


def test_a_saved_set_is_explained_again_in_place(rset, tmp_path, capsys):
    rset.save(tmp_path / "set")
    manifest = (tmp_path / "set/rashomon.json").stat()
    (tmp_path / "profile.csv").write_text("mine")
    arguments = ["explain", str(tmp_path / "set"), "--out", str(tmp_path), "--quiet"]
    assert main(arguments) == 2
    assert "profile.csv exists. Choose another path, or pass --overwrite" in capsys.readouterr().err
    assert (tmp_path / "profile.csv").read_text() == "mine"

    options = ["--variable-splits", SIZE, "30", "60", "--epsilon", "0", "--width", "50"]
    assert main([*arguments, *options, "--overwrite"]) == 0
    assert capsys.readouterr().out == ""
    written = pd.read_csv(tmp_path / "profile.csv")
    assert list(written["x"]) == [30, 60] and written["members_low"].isna().all()
    assert (written["conf_low"] < written["estimate"]).all()
    assert b"/MediaBox [ 0 0 141.73" in (tmp_path / "profile.pdf").read_bytes()
    assert (tmp_path / "set/rashomon.json").stat().st_ino == manifest.st_ino


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-models 3", "--max-models does not apply: the set is trained already"),
        ("--target rnt", "Did you mean 'rent'?"),
    ],
)
def test_a_saved_set_refuses_what_would_be_ignored(folder, run, capsys, options, message):
    assert main(["explain", str(folder / "out/set"), "--out", "unused", *options.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target survivd", "Unknown target column 'survivd'. Did you mean 'survived'?"),
        ("--variables age fair", "Did you mean 'fare'?"),
        ("--groups gendr", "Did you mean 'gender'?"),
        ("--groups fare", "Group by a column with few values"),
        ("--variable-splits class 1rst", "Did you mean '1st'?"),
        ("--split-by clas", "Did you mean 'class'?"),
        ("--bnad range", "Unknown option '--bnad'. Did you mean '--band'?"),
        ("--band bootstap", "Did you mean 'bootstrap'?"),
        ("--estimator corected", "Did you mean 'corrected'?"),
        ("--simultaneous --band range", "needs a confidence band"),
        ("--band total --type conditional", "partial"),
        ("--cut age 200", "No row has age ≥ 200"),
        ("--relative-to age 200", "lies beyond its curve"),
        ("--relative-to class 1rst", "Did you mean '1st'?"),
        ("--relative-to age 30 --variables fare", "Unknown profiled variable 'age'"),
        ("--relative-to age 30 --scale odds", "Did you mean 'odds_ratio'?"),
        ("--scale ratio", "--scale needs --relative-to"),
        ("--type acumulated", "Did you mean 'accumulated'?"),
        ("--span 0.3", "span applies to type='accumulated'"),
        ("--trim 0.7", "trim must be a number in [0, 0.5), not 0.7"),
        ("--rows tset", "Did you mean 'test'?"),
        ("-N many", "N must be a whole number"),
        ("--metric acu", "Did you mean 'auc'?"),
        ("--positive-class yes", "The classes are '0', '1'"),
        ("--epsilon -1", "epsilon must be a number in [0, inf]"),
        ("--max-models few", "--max-models: invalid int value: 'few'"),
        ("--include-algos xgbost", "Did you mean 'XGBoost'?"),
        ("--h2o-option stoping_rounds=2", "Did you mean 'stopping_rounds'?"),
        ("--h2o-option y=age", "--h2o-option cannot set y"),
        ("--seed -1", "--seed must be a whole number"),
        ("--theme gray", "Did you mean 'grey'?"),
        ("--width singel", "Did you mean 'single'?"),
        ("--test apartments", "Unknown target column 'survived'"),
        ("--test h2o:rows", "Pass --h2o-url"),
        ("--sheet One", "options for reading do not apply"),
        ("--out file", "--out file is a file"),
        ("--out file/below", "Cannot write to --out file/below"),
        ("--out taken --overwrite", "is not a saved set or result, so it is not replaced"),
    ],
)
def test_mistakes_fail_in_one_line_and_leave_nothing(
    tmp_path, monkeypatch, capsys, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "taken/set/mine").mkdir(parents=True)
    before = set(tmp_path.rglob("*"))
    assert main(f"explain titanic --target survived --out o --seed 1 {options}".split()) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1 and message in printed.err
    assert set(tmp_path.rglob("*")) == before


def test_checks_come_before_the_server_starts(tmp_path):
    """With no Java, a run that passes the checks is the only one to miss it."""
    script = (
        "import sys; from rashomon_dalex.cli import main\n"
        "for last in 'agee', 'age':\n"
        "    print(main(f'{sys.argv[1]} --variables {last}'.split()))"
    )
    environment = os.environ | {"H2O_JAVA_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script, "explain titanic --target survived --out o --seed 1"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    misspelt, no_java = done.stderr.splitlines()
    assert done.stdout.split() == ["2", "1"]
    assert "Did you mean 'age'?" in misspelt and "H2O_JAVA_HOME" in no_java


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explan x", "Did you mean 'explain'?"),
        ("", "arguments are required: COMMAND"),
        ("explain titanik --target a --out o", "Did you mean 'titanic'?"),
        ("explain titanic --out o", "Pass --target"),
        ("explain . --out o", "is not a saved set"),
        ("explain summary.csv --target rent --out . --overwrite --seed 1", "would be replaced"),
        ("explain h2o:flats --target rent --out o", "Pass --h2o-url"),
        ("inspect h2o:flats", "takes no frame of a cluster"),
        ("inspect flat.csv", "Did you mean 'flats.csv'?"),
    ],
)
def test_a_wrong_command_or_source_is_named(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder)
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err


def test_training_is_kept_when_another_run_has_taken_the_folder(
    folder, run, tmp_path, monkeypatch, capsys
):
    save, out = rd.RashomonSet.save, tmp_path / "out"

    def save_after_the_other_run(*arguments, **options):
        shutil.copytree(folder / "out/set", out / "set", dirs_exist_ok=True)
        return save(*arguments, **options)

    monkeypatch.setattr(rd.RashomonSet, "save", save_after_the_other_run)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    arguments = ["explain", str(folder / "test.csv"), "--target", "rent", "--out", str(out)]
    assert main([*arguments, *SMALL]) == 1
    (spare,) = tmp_path.glob("rashomon-set-*/set")
    assert f"saved in {spare} instead" in capsys.readouterr().err
    assert (len(rd.load(spare).rows()), len(rd.load(out / "set").rows())) == (60, 260)


def test_ctrl_c_ends_training_without_a_traceback(tmp_path, on_our_server):
    option, environment = on_our_server
    arguments = ["explain", "titanic", "--target", "survived", "--out", str(tmp_path), *option]
    arguments += ["--seed", "1"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        env=environment,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        said = b""
        while b"Training" not in said and process.poll() is None:
            said += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        said += process.communicate(timeout=300)[1]
    assert process.returncode == 130 and b"Traceback" not in said
    assert b"error: Interrupted." in said and not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def on_cluster(on_our_server):
    """Frames on the server, by their names on the command line."""
    tables = {"flats": flats(200, 0, ["a", "b"]), "new": flats(60, 1, ["a", "b"])}
    tables = {name: t.set_axis(["size", "zone", "rent"], axis=1) for name, t in tables.items()}
    tables["lacking"] = tables["new"].drop(columns="zone")
    frames = {name: h2o.H2OFrame(table, destination_frame=name) for name, table in tables.items()}
    yield frames
    h2o.remove(list(frames.values()))


@pytest.mark.filterwarnings("ignore:Converting H2O frame")
def test_frames_on_a_cluster_give_pythons_result(on_cluster, on_our_server, tmp_path):
    option, environment = on_our_server
    arguments = ["explain", "h2o:flats", "--test", "h2o:new", "--target", "rent", "--out", tmp_path]
    arguments += ["--reproducible", "--epsilon", "inf", "--variables", "size", "--groups", "zone"]
    before = set(h2o.ls()["key"])
    done = subprocess.run(
        [*COMMAND, *arguments, *SMALL, *option], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert set(on_cluster) <= set(h2o.ls()["key"]) <= before
    training = {"max_models": 2, "nfolds": 2, "include_algos": ["GLM", "DRF"], "random_state": 3}
    training |= {"reproducible": True, "epsilon": np.inf, "verbose": False}
    rset = rd.automl(on_cluster["flats"], "rent", test=on_cluster["new"], **training)
    expected = rset.model_profile(variables="size", groups="zone").to_frame()
    numbers = ["x", "estimate", "conf_low", "conf_high"]
    written = pd.read_csv(tmp_path / "profile.csv")
    np.testing.assert_allclose(written[numbers], expected[numbers], 1e-12)


def test_a_test_file_keeps_the_text_columns_of_a_frame_on_a_cluster(on_cluster, tmp_path):
    (file := tmp_path / "new.csv").write_text("size,zone,rent\n1.5,1.0,2\n")
    test = read_test(str(file), {}, on_cluster["flats"])
    assert test.to_dict("list") == {"size": [1.5], "zone": ["1.0"], "rent": [2]}


def test_frames_on_a_cluster_are_checked_before_any_training(on_cluster, on_our_server, tmp_path):
    """The check of --out is the last, so a case that reaches it has passed the others."""
    cases = {
        "h2o:flat": "no frame 'flat'",
        "h2o:flats --target rnt": "Did you mean 'rent'?",
        "h2o:flats --variables sze": "Did you mean 'size'?",
        "h2o:flats --variable-splits zon a": "Did you mean 'zone'?",
        "h2o:flats --weights sze": "Did you mean 'size'?",
        "h2o:flats --variable-splits zone q": "Unknown level of 'zone'",
        "h2o:flats --band totl": "Did you mean 'total'?",
        "h2o:flats --decimal ,": "options for reading do not apply",
        "h2o:flats --test h2o:lacking": "'zone'",
        "h2o:flats --test new.csv --decimal ,": "--out new.csv is a file",
        "new.csv --test h2o:lacking": "'zone'",
        "new.csv --test h2o:new --decimal ,": "--out new.csv is a file",
        "h2o:flats --split-by size --variable-splits zone a --metric mae": "new.csv is a file",
    }
    table = flats(60, 7, ["a", "b"]).set_axis(["size", "zone", "rent"], axis=1)
    table.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    option, environment = on_our_server
    script = (
        "import logging, sys\n"
        "from rashomon_dalex.cli import main\n"
        "logging.basicConfig(stream=sys.stdout)\n"
        "logging.getLogger('urllib3').setLevel('DEBUG')\n"
        "for case in sys.argv[1:]:\n"
        f"    main([*'explain --target rent --out new.csv --seed 1'.split(), *{option}, "
        "*case.split()])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *cases],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    for message, line in zip(cases.values(), done.stderr.splitlines(), strict=True):
        assert message in line
    assert "GET /3/Frames/flats" in done.stdout
    assert "AutoML" not in done.stdout


def test_inspect_shows_types_ranges_and_missing_values(tmp_path, capsys):
    file = tmp_path / "a.csv"
    file.write_text("day;dose;arm\n03.02.2024;1,5;b\n25.02.2024;-;a\n01.03.2024;0,25;b\n")
    assert main(["inspect", str(file), "--missing", "-"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0].endswith("3 rows, 3 columns")
    assert lines[4:7] == [
        "day date 0 3 2024-02-03 to 2024-03-01",
        "dose numeric 1 2 0.25 to 1.5",
        "arm categorical 0 2 'a', 'b'",
    ]


@pytest.mark.parametrize("command", ["explain", "inspect"])
def test_every_reading_option_has_a_flag(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    text = capsys.readouterr().out
    names = [{"header": "no_header"}.get(f.name, f.name) for f in dataclasses.fields(ReadOptions)]
    assert all(f"--{name.replace('_', '-')} " in text for name in names)


def test_options_after_an_r_script_are_the_scripts():
    options = build_parser().parse_args(["r", "job.R", "--help", "a b"])
    assert (options.script.name, options.arguments) == ("job.R", ["--help", "a b"])


def test_a_machine_without_r_is_told_what_to_install(tmp_path):
    (tmp_path / "job.R").touch()
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    done = subprocess.run(
        [*COMMAND, "r", tmp_path / "job.R"],
        env=environment | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "install" in done.stderr.splitlines()[-1].lower()


def test_help_loads_no_large_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "explain", "--help"],
        capture_output=True,
        text=True,
    )
    assert "--max-models N" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported and not imported & {"numpy", "pandas", "h2o", "dalex"}
