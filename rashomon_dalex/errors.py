"""The package's errors, and checks that name the argument, its value and the remedy."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Real
from typing import Any

MOST_CHOICES = 60
"""Enough for all the options of any call. Only a list of columns or levels is longer."""


class InputError(ValueError):
    """The data or an option cannot be used as given."""


class ModelError(RuntimeError):
    """A model failed, or gave predictions that cannot be used."""


class ServerError(RuntimeError):
    """The H2O server could not start, stopped, or refused a request."""


class RashomonWarning(UserWarning):
    """Something was left out or changed, and the user should know."""


def listing(values: Iterable[Any], most: int = 12) -> str:
    shown = [repr(value.item() if hasattr(value, "item") else value) for value in values]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def not_among(what: str, value: Any, valid: Collection[Any]) -> InputError:
    """The error for a value outside `valid`, with the nearest valid one."""
    by_text = {str(option).casefold(): option for option in valid}
    nearest = get_close_matches(str(value).casefold(), by_text, n=1, cutoff=0.5)
    hint = f" Did you mean {by_text[nearest[0]]!r}?" if nearest else ""
    return InputError(
        f"Unknown {what} {value!r}.{hint} Choose from {listing(valid, MOST_CHOICES)}."
    )


def check_choice(name: str, value: Any, valid: Collection[Any]) -> None:
    if value not in list(valid):
        raise not_among(name, value, valid)


def check_number(
    name: str, value: Any, low: float, high: float = float("inf"), *, ends: str = "[]"
) -> float:
    """`value` as a float. `ends` says which bounds are allowed, in interval notation."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        above = number >= low if ends[0] == "[" else number > low
        below = number <= high if ends[1] == "]" else number < high
        if above and below:
            return number
    raise InputError(
        f"{name} must be a number in {ends[0]}{low:g}, {high:g}{ends[1]}, not {value!r}."
    )


def check_count(name: str, value: Any, low: int = 1, high: int = 2**63 - 1) -> int:
    """`value` as an int. Whole floats pass, because R writes 20 as a double."""
    whole = isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()
    if whole and low <= value <= high:
        return int(value)
    limit = f"of at least {low:,}" if high == 2**63 - 1 else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {limit}, not {value!r}.")
