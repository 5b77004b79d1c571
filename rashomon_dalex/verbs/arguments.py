"""The types of the verbs' arguments, and a call's arguments as a dict."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

Frame: TypeAlias = Any
"""A pandas, polars or Arrow frame, or an H2OFrame. Those libraries share no type."""
Names: TypeAlias = Hashable | Sequence[Hashable]
Groups: TypeAlias = Names | Mapping[Hashable, Any] | Sequence[Hashable | Mapping[Hashable, Any]]
SampleSize: TypeAlias = int | Literal["auto"] | None
Loss: TypeAlias = str | Callable[..., float]
Epsilon: TypeAlias = float | Literal["auto"]
EpsilonType: TypeAlias = Literal["relative", "absolute"]
Task: TypeAlias = Literal["regression", "classification"]


def with_defaults(function: Callable[..., Any], *positional: Any, **named: Any) -> dict[str, Any]:
    """The arguments that `function` would get from this call."""
    call = inspect.signature(function).bind(*positional, **named)
    call.apply_defaults()
    return arguments_of(call.arguments)


def arguments_of(variables: dict[str, Any]) -> dict[str, Any]:
    """From a method's `locals()`."""
    return {name: value for name, value in variables.items() if name != "self"}
