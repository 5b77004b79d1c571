"""`rashomon-dalex explain`: its options."""

import argparse
from functools import partial
from typing import Any

from rashomon_dalex.cli import set_flags
from rashomon_dalex.cli.parser import BY_COLUMN, SEVERAL, Flags, JobFlags


def add_parser(subparsers: Any) -> None:
    flags, parser = set_flags.add_command(
        subparsers,
        "explain",
        "train a pool of models on a table, and explain the near-best together",
        "explain titanic --target survived --out results --seed 1",
        _profile,
    )
    parser.set_defaults(run=partial(run, flags))


def run(flags: JobFlags, options: argparse.Namespace) -> int:
    from rashomon_dalex.cli import main_job, outputs

    main_job.run(flags, options, outputs.Profiles.of(flags, options))
    return 0


def _profile(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the profile")
    add = flags.add
    add("--variables", "COLUMN", "to profile (default: all)", **SEVERAL)
    add("--type", "TYPE", "partial (default), accumulated or conditional")
    set_flags.add_groups(flags, "curve")
    add("--rows", "ROWS", "to average over: train, test or all (default)", dest="data")
    set_flags.add_sample_size(flags)
    add("--grid-points", "N", "per numeric variable (default: 101)", type=int)
    add("--variable-splits", "WORD", "a column, then its grid values", **BY_COLUMN)
    add("--variable-splits-type", "TYPE", "uniform (default) or quantiles")
    add("--trim", "SHARE", "of the values cut off each end of a grid (default: 0.01)", type=float)
    add("--span", "WIDTH", "of the kernel of accumulated or conditional profiles", type=float)
    add("--band", "BAND", "auto (default), total, bootstrap, quantile or range")
    add("--estimator", "NAME", "rashomon (default) or corrected")
    add("--simultaneous", None, "a band for the whole curve at once, not for each point")
    add("--level", "LEVEL", "of the band (default: 0.95)", type=float)
    add("--draws -B", "N", "of the bootstrap (default: 2000)", dest="B", type=int)
    add("--profile-seed", "S", "of the sample and band (default: 0)", dest="random_state", type=int)
    add(
        "--relative-to",
        "WORD",
        "a column and a value: also write its curve against that reference",
        dest="reference",
        nargs=2,
        action="append",
    )
    add("--scale", "SCALE", "of --relative-to: difference (default), ratio or odds_ratio")
    return flags
