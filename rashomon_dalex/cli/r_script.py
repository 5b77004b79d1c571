"""`rashomon-dalex r`: an R script that can use the package."""

import argparse
from pathlib import Path
from typing import Any


def add_parser(subparsers: Any) -> None:
    summary = "run an R script that uses the package rashomonDALEX"
    parser = subparsers.add_parser("r", help=summary, description=summary)
    parser.add_argument("script", metavar="SCRIPT", type=Path, help="an R file")
    parser.add_argument(
        "arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="passed on to the script"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from r_bridge import run_script
    from r_bridge.errors import RUnavailableError

    try:
        return run_script(options.script, options.arguments)
    except RUnavailableError as error:
        raise OSError(str(error)) from None  # a fault of the machine: one line, and status 1
