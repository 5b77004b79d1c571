"""R functions that Python calls while R waits for its reply."""

import inspect
import weakref
from collections.abc import Callable
from typing import Any

from r_bridge import values, wire
from rashomon_dalex.errors import ModelError

Transport = Callable[[bytearray], Any]

revivers: dict[str, values.Reviver] = {}
"""By its class in R, what makes the object that a list stands for. `server` fills this."""
dropped_functions: list[str] = []
"""R functions that Python no longer needs, for R to forget."""
_call_r: Transport | None = None


class RError(ModelError):
    """An R function that Python called has failed."""


class RFunction:
    def __init__(self, fields: dict[str, Any]) -> None:
        self._key, self.__name__ = fields["key"], fields["name"]
        if fields["takes_weights"]:
            weights = inspect.Parameter("sample_weight", inspect.Parameter.KEYWORD_ONLY)
            self.__signature__ = inspect.Signature([weights])
        weakref.finalize(self, dropped_functions.append, self._key)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return ask_r(self._key, *arguments, **named)


def connect(call_r: Transport) -> None:
    global _call_r
    _call_r = call_r


def ask_r(key: str, /, *arguments: Any, **named: Any) -> Any:
    """Call the function that the R package has lent under `key`."""
    if _call_r is None:
        raise ModelError(
            "it is an R model, and R is not running. Open the set in R with "
            "rashomon_load(path, trust = TRUE), or start R here with r_bridge.attach()."
        )
    listed = wire.Vector(wire.Type.LIST, [values.encode(value) for value in arguments])
    request = values.encode({"key": key, "arguments": listed, "named": named})
    reply = decode(_call_r(wire.dumps(request)))
    if "interrupted" in reply:
        raise KeyboardInterrupt
    if "error" in reply:
        raise RError(reply["error"])
    return reply["value"]


def decode(message: Any) -> Any:
    return values.decode(wire.loads(message), revivers, first_row=1)
