"""The types of the verbs' arguments, and a call's arguments as a dict."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

type Frame = Any
"""A pandas, polars or Arrow frame, or an H2OFrame. Those libraries share no type."""
type Target = Hashable | Sequence[Any] | ArrayLike
type Names = Hashable | Sequence[Hashable]
type Groups = Names | Mapping[Hashable, Any] | Sequence[Hashable | Mapping[Hashable, Any]]
type SampleSize = int | Literal["auto"] | None
type Loss = str | Callable[..., float]
type Epsilon = float | Literal["auto"]
type EpsilonType = Literal["relative", "absolute"]
type Task = Literal["regression", "classification"]


def with_defaults(function: Callable[..., Any], *positional: Any, **named: Any) -> dict[str, Any]:
    """The arguments that `function` would get from this call."""
    call = inspect.signature(function).bind(*positional, **named)
    call.apply_defaults()
    return arguments_of(call.arguments)


def arguments_of(variables: dict[str, Any]) -> dict[str, Any]:
    """From a method's `locals()`."""
    return {name: value for name, value in variables.items() if name != "self"}
