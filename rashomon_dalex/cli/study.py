"""`rashomon-dalex study`: the experiments of `rashomon_dalex.studies`."""

import argparse
from functools import partial
from typing import Any

from rashomon_dalex.cli.parser import Flags

STUDIES = {
    "bands": ("band_study", "how often bands and contrasts hold the truth"),
    "inference": ("inference_study", "how often importance, interactions, fit and ε are right"),
    "simulations": ("simulation_study", "the paper's simulations, in any of its configurations"),
    "real-data": ("real_data_study", "the paper's tables for a folder of files or an OpenML suite"),
    "rows": ("rows_study", "training against test rows, as in the Stata Blog post"),
}


def add_parser(subparsers: Any) -> None:
    summary = "run an experiment, or go on with an interrupted one"
    parser = subparsers.add_parser("study", help=summary, description=summary)
    studies = parser.add_subparsers(title="studies", metavar="STUDY", required=True)
    for name, (function, about) in STUDIES.items():
        study = studies.add_parser(name, help=about, description=about)
        flags = Flags(study, "options")
        flags.add("--out", "DIR", "the folder for the runs, tables and figures", required=True)
        flags.add("--quiet", None, "show no progress")
        _add_own_flags(name, flags)
        study.set_defaults(run=partial(run, function, flags))


def _add_own_flags(name: str, flags: Flags) -> None:
    if name == "real-data":
        flags.add(
            "--source",
            "FOLDER",
            "tables whose last column is the target, ctr23 or cc18",
            required=True,
        )
    else:
        flags.add("--n", "N", "rows per data set, in place of the scenario's", type=int)
    if name in ("simulations", "real-data"):
        flags.add("--configurations", "LETTER", "A to P (default A)", nargs="+")
    if name == "simulations":
        flags.add("--tasks", "TASK", "regression, classification", nargs="+")
        flags.add("--setups", "K", "1, 2, 3", nargs="+", type=int)
        flags.add("--variances", "V", "of the noise (default 1 4 9)", nargs="+", type=float)
    if name in ("bands", "inference"):
        flags.add("--scenarios", "NAME", "default: all those of docs/coverage.md", nargs="+")
    if name == "bands":
        flags.add("--without-folds", None, "judge the band that the test rows alone give")
    if name != "rows":
        flags.add(
            "--backend", "NAME", "h2o or fast (default: h2o, but fast for bands and inference)"
        )
    if name != "real-data":
        flags.add("--repeats", "R", "data sets per scenario", type=int)
    if name != "rows":
        flags.add("--max-models", "N", "AutoML's budget of models", type=int)
        flags.add("--max-runtime-secs", "S", "AutoML's budget of time", type=int)


def run(function: str, flags: Flags, options: argparse.Namespace) -> int:
    from rashomon_dalex import studies

    given = flags.given(options)
    tables = getattr(studies, function)(verbose=not given.pop("quiet", False), **given)
    for name, table in tables.items():
        print(f"{name}.csv\n{table!r}\n")
    return 0
