"""Answers the R package's requests. reticulate and rpy2 both only carry bytes to `serve`."""

import inspect
import secrets
import warnings
from pathlib import Path
from typing import Any

import rashomon_dalex as rd
from r_bridge import callbacks, values, wire
from r_bridge.models import RLearner, RModel
from r_bridge.words import in_r_words
from rashomon_dalex.data.variable_labels import ATTRS_KEY
from rashomon_dalex.errors import InputError, RashomonWarning, not_among
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results.table import Table
from rashomon_dalex.storage import folder, manifest

_sets: dict[str, RashomonSet] = {}
"""The sets that R holds, by a random key that no other session can have."""


def serve(request: Any, call_r: callbacks.Transport) -> bytearray:
    """Run one call. Errors, warnings and an interrupt go back as data, for R to signal."""
    callbacks.connect(call_r)
    reply: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RashomonWarning)
        try:
            reply["value"] = encode(_run(**callbacks.decode(request)))
        except KeyboardInterrupt:
            reply["interrupted"] = True
        except Exception as error:
            reply["error"] = {"type": type(error).__name__, "message": in_r_words(str(error))}
    reply["warnings"] = list(dict.fromkeys(str(warning.message) for warning in caught))
    dropped = callbacks.dropped_functions
    reply["dropped"] = [dropped.pop() for _ in range(len(dropped))]
    return wire.dumps(values.encode(reply))


def _run(
    owner: Any,
    name: str,
    arguments: list[Any],
    named: Any,
    dropped: list[str],
    is_quiet: bool = False,
) -> Any:
    for key in dropped:
        _sets.pop(key, None)
    own: dict[str, Any] = {
        "saved_files": _saved_files,
        "read_with_labels": _read_with_labels,
        "table_cells": values.table_cells,
    }
    found = own.get(name) or getattr(rd if owner is None else owner, name)
    parameters = inspect.signature(found).parameters
    if parameters and all(each.kind != each.VAR_KEYWORD for each in parameters.values()):
        for unknown in (key for key in named or () if key not in parameters):
            raise not_among("argument", unknown, list(parameters))
    if is_quiet and ("verbose" in parameters or name == "report"):  # a knitted document has no bars
        named = {"verbose": False} | (named or {})
    value = found(*arguments, **(named or {}))
    if isinstance(value, Table):
        return values.summary_of(value)
    return str(value) if hasattr(value, "__fspath__") else value


def _read_with_labels(path: str, **options: Any) -> dict[str, Any]:
    frame = rd.read(path, **options)
    return {"data": frame, "labels": frame.attrs.get(ATTRS_KEY, {})}


def _saved_files(path: str) -> list[str]:
    """Without any files of the user's own that are in the folder."""
    return [manifest.MANIFEST, *folder.checksums(Path(path))]


def _explainer(fields: dict[str, Any]) -> Any:
    from r_bridge.explainers import RExplainer  # importing dalex takes a second

    return RExplainer(fields)


def _held_set(fields: dict[str, Any]) -> RashomonSet:
    if fields["key"] not in _sets:
        raise InputError(
            "This set was read from a file, and R has not opened it yet. "
            "Use it there first, as in rashomon_rows(rset)."
        )
    return _sets[fields["key"]]


callbacks.revivers.update(
    r_function=callbacks.RFunction,
    r_model=RModel.lent,
    r_learner=RLearner,
    r_explainer=_explainer,
    set_key=_held_set,
)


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
