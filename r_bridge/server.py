"""Answers the R package's requests. reticulate and rpy2 both only carry bytes to `serve`."""

import inspect
import secrets
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import rashomon_dalex as rd
from r_bridge import values, wire
from rashomon_dalex.errors import InputError, RashomonWarning, not_among
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table

Transport = Callable[[bytearray], Any]

IN_R_WORDS = {
    "rashomon_dalex.automl": "rashomon_automl()",
    "test=(X, y)": "test=list(X, y)",
    "=True": "=TRUE",
    "=False": "=FALSE",
    "=None": "=NULL",
    "pass None": "pass NULL",
}
"""The remedies that errors name, as R spells them."""

_sets: dict[str, RashomonSet] = {}
"""The sets that R holds, by a random key that no other session can have."""
_dropped_functions: list[str] = []
"""R functions that Python no longer needs, for R to forget."""


class RError(RuntimeError):
    """An R function that Python called has failed."""


class RFunction:
    def __init__(self, fields: dict[str, Any], call_r: Transport) -> None:
        self._key, self._call_r = fields["key"], call_r
        self.__name__ = fields["name"]
        if fields["takes_weights"]:
            weights = inspect.Parameter("sample_weight", inspect.Parameter.KEYWORD_ONLY)
            self.__signature__ = inspect.Signature([weights])
        weakref.finalize(self, _dropped_functions.append, self._key)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        listed = wire.Vector(wire.Type.LIST, [values.encode(value) for value in arguments])
        request = values.encode({"key": self._key, "arguments": listed, "named": named})
        reply = _decode(self._call_r(wire.dumps(request)), self._call_r)
        if "interrupted" in reply:
            raise KeyboardInterrupt
        if "error" in reply:
            raise RError(reply["error"])
        return reply["value"]


def serve(request: Any, call_r: Transport) -> bytearray:
    """Run one call. Errors, warnings and an interrupt go back as data, for R to signal."""
    reply: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RashomonWarning)
        try:
            reply["value"] = encode(_run(**_decode(request, call_r)))
        except KeyboardInterrupt:
            reply["interrupted"] = True
        except Exception as error:
            reply["error"] = {"type": type(error).__name__, "message": _in_r_words(str(error))}
    reply["warnings"] = list(dict.fromkeys(str(warning.message) for warning in caught))
    reply["dropped"] = [_dropped_functions.pop() for _ in range(len(_dropped_functions))]
    return wire.dumps(values.encode(reply))


def _run(owner: Any, name: str, arguments: list[Any], named: Any, dropped: list[str]) -> Any:
    for key in dropped:
        _sets.pop(key, None)
    found = getattr(rd if owner is None else owner, name)
    parameters = inspect.signature(found).parameters
    if parameters and all(each.kind != each.VAR_KEYWORD for each in parameters.values()):
        for unknown in (key for key in named or () if key not in parameters):
            raise not_among("argument", unknown, list(parameters))
    value = found(*arguments, **(named or {}))
    if isinstance(value, Table):
        return values.summary_of(value)
    return str(value) if hasattr(value, "__fspath__") else value


def _in_r_words(message: str) -> str:
    for python, r in IN_R_WORDS.items():
        message = message.replace(python, r)
    return message


def _decode(message: Any, call_r: Transport) -> Any:
    revivers: dict[str, values.Reviver] = {
        "r_function": lambda fields: RFunction(fields, call_r),
        "r_explainer": _explainer,
        "set_key": _held_set,
    }
    return values.decode(wire.loads(message), revivers, first_row=1)


def _explainer(fields: dict[str, Any]) -> Any:
    from r_bridge.explainers import RExplainer  # importing dalex takes a second

    return RExplainer(fields)


def _held_set(fields: dict[str, Any]) -> RashomonSet:
    if fields["key"] not in _sets:
        raise InputError(
            "This set's models are gone: saveRDS() and the workspace keep only its leaderboard. "
            "Keep a set with rashomon_save(), and open it with rashomon_load()."
        )
    return _sets[fields["key"]]


def encode(value: Any) -> wire.Vector | None:
    return _hold(value) if isinstance(value, RashomonSet) else values.encode(value)


def _hold(rset: RashomonSet) -> wire.Vector:
    """The R form of a set: its plain facts, and the key under which its models stay here."""
    key = secrets.token_hex(16)
    fields = {
        "key": key,
        "best": rset.best,
        "size": len(rset),
        "ratio": rset.ratio,
        "epsilon": float(rset.epsilon),
        "leaderboard": rset.leaderboard,
        "summary": values.summary_of(rset.summary()),
        "info": rset.info,
    }
    held = values.classed(fields, "rashomon_set")
    _sets[key] = rset
    return held


def revive(message: Any) -> Any:
    """A value that R has made plain, for Python's own use: rows without names count from 0."""
    return values.decode(wire.loads(message), {"set_key": _held_set}, first_row=0)
