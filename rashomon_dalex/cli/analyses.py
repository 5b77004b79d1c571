"""`rashomon-dalex importance`, `interactions` and `diagnostics`: their options."""

import argparse
from functools import partial
from typing import Any

from rashomon_dalex.cli import set_flags
from rashomon_dalex.cli.parser import SEVERAL, Flags, JobFlags


def add_parser(subparsers: Any) -> None:
    commands = [
        (
            "importance",
            "which variables matter, with intervals and tests",
            " --type conditional",
            _importance,
        ),
        ("interactions", "which pairs of variables interact, with tests", "", _interactions),
        ("diagnostics", "calibration, residuals and scores, with intervals", "", _diagnostics),
    ]
    for name, summary, more, own_flags in commands:
        example = f"{name} results/set{more} --out results"
        flags, parser = set_flags.add_command(subparsers, name, summary, example, own_flags)
        parser.set_defaults(run=partial(run, name, flags))


def run(name: str, flags: JobFlags, options: argparse.Namespace) -> int:
    from rashomon_dalex.cli import main_job, outputs

    main_job.run(flags, options, outputs.Analysis.of(name, flags, options))
    return 0


def _importance(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the importance")
    add = flags.add
    add("--type", "TYPE", "difference (default), conditional, ratio, impurity or shap")
    add("--variables", "COLUMN", "to measure (default: all)", **SEVERAL)
    add("--loss", "NAME", "a metric (default: the set's)", dest="loss_function")
    add("--rows", "ROWS", "held_out (default), test, train, all or both", dest="data")
    add("--rounds -B", "N", "shuffles (default: up to 10) or draws (up to 5)", dest="B", type=int)
    add("--level", "LEVEL", "of the intervals (default: 0.95)", type=float)
    _add_sample(flags)
    return flags


def _interactions(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the interactions")
    flags.add("--variables", "COLUMN", "to pair (default: all)", **SEVERAL)
    flags.add("--scale", "SCALE", "for classes: link (default; the log-odds) or response")
    _add_sample(flags)
    return flags


def _diagnostics(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the diagnostics")
    flags.add("--rows", "ROWS", "held_out (default), test, train or all", dest="data")
    flags.add("--bins", "N", "of the calibration curve (default: up to 10)", type=int)
    flags.add("--level", "LEVEL", "of the intervals (default: 0.95)", type=float)
    return flags


def _add_sample(flags: Flags) -> None:
    set_flags.add_sample_size(flags)
    flags.add("--sample-seed", "S", "of that sample (default: 0)", dest="random_state", type=int)
