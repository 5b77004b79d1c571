"""The `rashomon-dalex` command.

Each command's module has `add_parser(subparsers)`, which sets `run`. The modules import pandas,
dalex and h2o only inside `run`, so that `--help` is quick.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from rashomon_dalex.cli import analyses, contrast, explain, inspect_file, r_script, study
from rashomon_dalex.cli.parser import PROGRAM, Parser
from rashomon_dalex.errors import InputError, ModelError, RashomonWarning, ServerError
from rashomon_dalex.version import __version__

COMMANDS = (explain, contrast, analyses, inspect_file, r_script, study)
FLAGS = {
    "overwrite=True": "--overwrite",
    "trust=True": "--trust",
    "groups={'age': [50]}": "--cut age 50",
    "scale='ratio' or 'difference'": "--scale ratio or difference",
    "scale='difference'": "--scale difference",
    "random_state must": "--seed must",
}
"""The remedies that errors name, as the command line spells them."""
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an ASCII terminal has no ε
    with warnings.catch_warnings():
        _show_warnings_as_lines()
        try:
            options = build_parser().parse_args(arguments)
            return options.run(options) or 0
        except (InputError, FileExistsError) as error:
            return _fail(_in_flags(str(error)), BAD_INPUT)
        except (ModelError, ServerError, OSError) as error:
            return _fail(str(error), FAILED)
        except MemoryError:
            return _fail("Out of memory. Take fewer rows, variables or grid points.", FAILED)
        except KeyboardInterrupt:
            return _fail("Interrupted.", INTERRUPTED)


def build_parser() -> Parser:
    parser = Parser(prog=PROGRAM, description="Explain every near-best AutoML model at once.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(subparsers)
    return parser


def _in_flags(message: str) -> str:
    for python, flag in FLAGS.items():
        message = message.replace(python, flag)
    return message


def _fail(message: str, status: int) -> int:
    _say("error", message)
    return status


def _say(kind: str, message: str) -> None:
    print(f"{PROGRAM}: {kind}: {' '.join(message.splitlines())}", file=sys.stderr)


def _show_warnings_as_lines() -> None:
    show_others, seen = warnings.showwarning, set()

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, RashomonWarning):
            show_others(message, category, *where, **more)
        elif str(message) not in seen:
            seen.add(str(message))
            _say("warning", str(message))

    warnings.simplefilter("always", RashomonWarning)
    warnings.showwarning = show
