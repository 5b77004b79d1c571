"""The options of every command that trains or opens a set, and writes results from it."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rashomon_dalex.cli.parser import BY_COLUMN, SEVERAL, Flags, JobFlags, number_or_word
from rashomon_dalex.cli.reading import add_reading_flags


def add_command(
    subparsers: Any, name: str, summary: str, example: str, own_flags: Callable[[Any], Flags]
) -> tuple[JobFlags, argparse.ArgumentParser]:
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=summary,
        usage="%(prog)s DATA --target COLUMN --out DIR [options]",
        epilog=f"example: rashomon-dalex {example}",
    )
    add = parser.add_argument
    add("source", metavar="DATA", help="a data file, a saved set, h2o:FRAME_ID, or titanic")
    add("--target", metavar="COLUMN", help="the column to predict; a saved set knows its own")
    add("--out", metavar="DIR", type=Path, required=True, help="the folder for the results")
    add("--overwrite", action="store_true", help="replace results that are in DIR")
    add("--trust", action="store_true", help="open a saved set's pickles, which can run any code")
    add("--quiet", action="store_true", help="print only warnings and errors")
    add("--h2o-url", metavar="URL", help="an H2O cluster to use (default: a private server)")
    flags = JobFlags(
        _training(parser),
        _selection(parser),
        own_flags(parser),
        _figure(parser),
        add_reading_flags(parser),
    )
    return flags, parser


def add_groups(flags: Flags, each_gets: str) -> None:
    flags.add("--groups", "COLUMN", f"one {each_gets} for each of its values", **SEVERAL)
    flags.add("--cut", "WORD", "a column, then the values that cut it into groups", **BY_COLUMN)


def add_sample_size(flags: Flags) -> None:
    help = "a row count, all or auto (default)"
    flags.add("--sample-size -N", "N", help, dest="N", type=_sample_size)


def _training(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "training")
    add = flags.add
    add("--backend", "NAME", "h2o (default), or fast: in process, with no Java")
    add("--test", "FILE", "or h2o:FRAME_ID, which ranks the models (default: split off DATA)")
    add("--test-sheet", "NAME", "the sheet of a --test workbook (default: as --sheet)")
    add("--test-size", "SHARE", "of the rows to split off (default: 0.2)", type=float)
    add("--split-by", "COLUMN", "rows that share its value stay together in splits")
    add("--weights", "COLUMN", "observation weights")
    add("--keep", "COLUMN", "predictors to use though they look like IDs", **SEVERAL)
    add("--task", "TASK", "regression or classification (default: from the target)")
    add("--positive-class", "CLASS", "whose probability is shown (default: the last)")
    add(
        "--metric",
        "NAME",
        "rmse, mse, mae, r2, poisson_deviance, auc, aucpr, accuracy, logloss or brier",
    )
    add("--keep-miscalibrated", None, "let models whose predictions are far off be members")
    add("--max-models", "N", "besides the ensembles (default: 20)", type=int)
    add("--max-runtime-secs", "N", "0 for no limit (default; 360 with plan=stock)", type=int)
    add("--nfolds", "N", "cross-validation folds (default: 5)", type=int)
    algorithms = (
        "GLM GBM StackedEnsemble; for h2o also DRF XGBoost DeepLearning; "
        "for fast also GAM Kernel Network Forest"
    )
    add("--include-algos", "NAME", algorithms, **SEVERAL)
    add("--exclude-algos", "NAME", "algorithms to leave out", **SEVERAL)
    add("--h2o-option", "NAME=VALUE", "plan=stock, or H2OAutoML's", type=_setting, action="append")
    add("--seed", "S", "of the splits and the training (default: drawn and recorded)", type=int)
    add("--reproducible", None, "no time limits, and with plan=stock no deep learning")
    return flags


def _selection(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the Rashomon set")
    about = (
        "how far from the best a member may be (default: 0.05), or auto: as far as chance allows"
    )
    flags.add("--epsilon", "E", about, type=number_or_word)
    flags.add("--epsilon-type", "TYPE", "relative (default) or absolute")
    return flags


def _figure(parser: argparse.ArgumentParser) -> Flags:
    flags = Flags(parser, "the figure")
    flags.add("--width", "WIDTH", "single (89 mm), double (183 mm) or mm", type=number_or_word)
    flags.add("--theme", "THEME", "paper (default), grey or drwhy")
    flags.add("--font-size", "POINTS", "of the text", type=float)
    about = "a variable or level, and its name in figures, tables and captions"
    flags.add("--label", "WORD", about, dest="labels", nargs=2, action="append")
    flags.add("--percent", None, "show the values as percentages")
    flags.add("--ylim", "END", "the two ends of the values' axis", nargs=2, type=float)
    return flags


def _sample_size(text: str) -> Any:
    return None if text == "all" else number_or_word(text)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        return name, value
