"""argparse with errors of one line, which name the nearest valid value."""

import argparse
import sys
from typing import Any, NamedTuple, NoReturn

from rashomon_dalex.errors import InputError, check_choice, not_among

PROGRAM = "rashomon-dalex"
SEVERAL = {"nargs": "+", "action": "extend"}
BY_COLUMN = {"nargs": "+", "action": "append"}
"""For options that take a column and its values, and are repeated for more columns."""


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation in a script would change its meaning when an option is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        args = sys.argv[1:] if args is None else list(args)
        # argparse would report a misspelt option as a missing one.
        passes_on = (argparse.PARSER, argparse.REMAINDER)
        if not any(action.nargs in passes_on for action in self._actions):
            known = [flag for flag in self._option_string_actions if flag.startswith("--")]
            for word in args[: args.index("--")] if "--" in args else args:
                flag = word.partition("=")[0]
                if flag.startswith("--") and " " not in flag and flag not in known:
                    raise not_among("option", flag, known)
        return super().parse_known_args(args, namespace)

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None:
            name = action.option_strings[0] if action.option_strings else "command"
            check_choice(name, value, list(action.choices))


class Flags:
    """A group of options in `--help`. Those left out keep the defaults of the Python functions."""

    def __init__(self, parser: argparse.ArgumentParser, title: str) -> None:
        self._group = parser.add_argument_group(title, argument_default=argparse.SUPPRESS)
        self._flags: dict[str, str] = {}

    def add(self, flags: str, metavar: str | None, help: str, **options: Any) -> None:
        """An option without a `metavar` is a switch."""
        options = ({"metavar": metavar} if metavar else {"action": "store_true"}) | options
        action = self._group.add_argument(*flags.split(), help=help, **options)
        self._flags[action.dest] = action.option_strings[0]

    def given(self, options: argparse.Namespace) -> dict[str, Any]:
        return {name: getattr(options, name) for name in self._flags if hasattr(options, name)}

    def flag(self, name: str) -> str:
        return self._flags[name]


class JobFlags(NamedTuple):
    training: Flags
    selection: Flags
    verb: Flags
    figure: Flags
    reading: Flags


def number_or_word(text: str) -> int | float | str:
    """For options that take both. The function that gets the value checks it."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text
