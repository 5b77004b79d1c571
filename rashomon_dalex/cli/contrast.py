"""`rashomon-dalex contrast`: its options."""

import argparse
from functools import partial
from typing import Any

from rashomon_dalex.cli import set_flags
from rashomon_dalex.cli.parser import BY_COLUMN, SEVERAL, Flags, JobFlags


def add_parser(subparsers: Any) -> None:
    flags, parser = set_flags.add_command(
        subparsers,
        "contrast",
        "compare the outcome between values of a variable, with confidence intervals",
        "contrast results/set --values age 20 50 --groups gender --out results",
        _contrasts,
    )
    parser.set_defaults(run=partial(run, flags))


def run(flags: JobFlags, options: argparse.Namespace) -> int:
    from rashomon_dalex.cli import main_job, outputs

    main_job.run(flags, options, outputs.Contrasts.of(flags, options))
    return 0


def _contrasts(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the contrasts")
    add = flags.add
    add("--variables", "COLUMN", "to compare (default: those of --values, or all)", **SEVERAL)
    add("--values", "WORD", "a column, its reference, then the values to compare", **BY_COLUMN)
    add("--scale", "SCALE", "difference (default), ratio or odds_ratio")
    set_flags.add_groups(flags, "contrast")
    add("--level", "LEVEL", "of the intervals (default: 0.95)", type=float)
    set_flags.add_sample_size(flags)
    add("--sample-seed", "S", "of that sample (default: 0)", dest="random_state", type=int)
    return flags
