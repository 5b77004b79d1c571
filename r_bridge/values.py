"""Python values and results as R values, and back."""

import json
from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from r_bridge.frames import (
    LARGEST_EXACT_DOUBLE,
    decode_column,
    decode_frame,
    encode_column,
    encode_frame,
)
from r_bridge.wire import Type, Vector, strings
from r_bridge.words import in_r_words
from rashomon_dalex.errors import InputError
from rashomon_dalex.presentation import ggplot
from rashomon_dalex.presentation.results import Result, restore
from rashomon_dalex.results.cells import text_cells
from rashomon_dalex.results.table import Table

FACTORS = ["variable", "variable2", "other", "level", "level2", "group", "class", "model", "model2"]
"""Keys that become factors, so that a hand-made ggplot keeps their order."""

Reviver = Callable[[Any], Any]


def encode(value: Any) -> Vector | None:
    if value is None or isinstance(value, Vector):
        return value
    if isinstance(value, Result):
        return _result(value)
    if isinstance(value, pd.DataFrame):
        return encode_frame(value)
    if isinstance(value, Mapping):
        items = [encode(item) for item in value.values()]
        return Vector(Type.LIST, items, {"names": strings(*map(str, value))})
    if isinstance(value, np.ndarray) and value.ndim == 2:
        matrix = encode_column(pd.Series(value.ravel(order="F")))
        matrix.attributes["dim"] = Vector(Type.INTEGER, value.shape)
        return matrix
    if isinstance(value, list | tuple):
        if len({type(item) for item in value}) > 1 or not all(map(np.isscalar, value)):
            return Vector(Type.LIST, [encode(item) for item in value])
        return encode_column(pd.Series(value))
    if isinstance(value, np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return encode_column(pd.Series(value))
    if isinstance(value, int) and abs(value) > LARGEST_EXACT_DOUBLE:
        return strings(str(value))
    if pd.api.types.is_scalar(value):
        return encode_column(pd.Series([value]))
    raise InputError(f"A {type(value).__name__} has no R form. Pass a frame or a result.")


def classed(fields: Mapping[str, Any], *classes: str) -> Vector:
    value = encode(fields)
    assert value is not None
    value.attributes["class"] = strings(*classes)
    return value


def summary_of(table: Table) -> Vector:
    summary = encode_frame(table)
    summary.attributes |= {
        "class": strings("rashomon_summary", "data.frame"),
        "header": strings(*table.header),
        "notes": strings(*map(in_r_words, table.notes)),
        "headings": strings(json.dumps(list((table.headings or {}).items()))),
    }
    return summary


def table_cells(frame: pd.DataFrame, headings: str, digits: int) -> dict[str, Any]:
    """A summary as the text of a journal's table. `headings` is from `summary_of`."""
    heads = {
        k if isinstance(k, str) else tuple(k): text for k, text in json.loads(headings or "[]")
    }
    options = {"digits": digits, "index": False}
    cells, is_number = text_cells(frame, heads, str, options, minus="−")
    numbered = cells.set_axis([f"column{j}" for j in range(cells.shape[1])], axis=1)
    return {"cells": numbered, "heads": list(cells), "is_number": is_number}


def _result(result: Result) -> Vector:
    # JSON keeps what R's lists blur, such as a list of one, for the way back.
    info = json.dumps(result.info, default=lambda v: v.item() if hasattr(v, "item") else str(v))
    fields = {
        "kind": result.kind,
        "title": result.title,
        "caption": ggplot.caption(result),
        "tables": {name: _with_factors(table, result) for name, table in result.tables.items()},
        "summary": summary_of(result.summary()),
        "info": json.loads(info),
        "info_json": info,
        "drawing": ggplot.drawing(result),
    }
    return classed(fields, f"rashomon_{result.kind}", "rashomon_result")


def _with_factors(table: pd.DataFrame, result: Result) -> pd.DataFrame:
    main, factors = result.tables["estimates"], {}
    for key in table.columns.intersection(FACTORS):
        first = _level_order(main, key) if key in main else []
        order = list(dict.fromkeys([*first, *table[key].dropna().unique()]))
        factors[key] = pd.Categorical(table[key], pd.Index(order, dtype=object))
    return table.assign(**factors)


def _level_order(table: pd.DataFrame, key: str) -> list[str]:
    """The order of first appearance, or another where variables that share levels need it."""
    seen = list(table[key].dropna().unique())
    if not key.startswith("level"):
        return seen
    owner = key.replace("level", "variable")
    pairs = table[[owner, key]].dropna().drop_duplicates()
    steps = [step for _, own in pairs.groupby(owner)[key] for step in pairwise(own)]
    place = {level: i for i, level in enumerate(seen)}
    if all(place[before] < place[after] for before, after in steps):
        return seen
    sorter = TopologicalSorter[str](dict.fromkeys(seen, ()))
    for before, after in steps:
        sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except CycleError:
        return seen


def _revive_result(fields: dict[str, Any]) -> Result:
    tables = {}
    for name, table in fields["tables"].items():
        keys = table.columns.intersection(FACTORS)
        texts = {key: table[key].astype(object).where(table[key].notna(), None) for key in keys}
        tables[name] = table.assign(**texts).reset_index(drop=True)
    return restore(fields["kind"], tables, json.loads(fields["info_json"]))


def decode(value: Vector | None, revivers: Mapping[str, Reviver], first_row: int) -> Any:
    """What `plain` in R made. `revivers` turn lists of a class into the objects they stand for."""
    if value is None:
        return None
    classes = value.texts("class")
    if "data.frame" in classes:
        return decode_frame(value, first_row)
    if value.type == Type.LIST:
        items: Any = [decode(item, revivers, first_row) for item in value.data]
        if "names" in value.attributes:
            items = dict(zip(value.texts("names"), items, strict=True))
        if not classes:
            return items
        return {"rashomon_result": _revive_result, **revivers}[classes[0]](items)
    array = decode_column(value)
    if "dim" in value.attributes:
        return np.asarray(array).reshape(value.attributes["dim"].data, order="F")
    if len(array) == 1:
        return _scalar(array.tolist()[0])
    return array.tolist() if isinstance(array, np.ndarray) else array


def _scalar(value: Any) -> Any:
    """R writes 20 as a double, and H2O refuses 20.0 as a count."""
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if is_whole and abs(value) <= LARGEST_EXACT_DOUBLE else value
