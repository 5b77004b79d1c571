"""A fitted model is a dict of plain arrays, in memory as on disk. This makes it a formula.

docs/backends.md describes the arrays. Users' saved sets hold them, so a name never changes its
meaning: a new layout gets a new `VERSION`, and the old ones stay readable.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.forest import Forest, Trees, TreeTable
from rashomon_dalex.scoring.model import Formula, Model
from rashomon_dalex.scoring.network import Network, Terms
from rashomon_dalex.scoring.query import FIRST_LEVEL, Query
from rashomon_dalex.scoring.radial import Radial
from rashomon_dalex.scoring.splines import Basis, LevelBasis, SplineBasis, Splines
from rashomon_dalex.scoring.stack import Stack

VERSION = 1
Arrays = dict[str, Any]
ROWS_PER_BLOCK = 8192


def logistic_shares(raw: Array) -> Array:
    """Each class against the rest, scaled to sum to 1."""
    return links.softmax(-np.logaddexp(0, -raw))


LINKS: dict[str, links.Link] = {
    "identity": links.identity,
    "logistic": links.logistic,
    "softmax": links.softmax,
    "logistic_shares": logistic_shares,
}


def formula_of(arrays: Arrays, n_levels: Array) -> Formula:
    """Of any kind but a stack. `n_levels` counts each column's levels, and is 0 for numbers."""
    kind, link = str(arrays["kind"]), LINKS[str(arrays["link"])]
    if kind == "trees":
        table = TreeTable(_trees(arrays, n_levels), n_levels)
        return Forest(link=link, trees=table, n_levels=n_levels, offset=arrays["intercept"])
    if kind == "network":
        fields = (arrays[name] for name in ("bias", "slopes", "origins", "if_missing"))
        biases = _numbered(arrays, "biases")
        layers = [(weights, biases[k]) for k, weights in _numbered(arrays, "weights").items()]
        terms = Terms(*fields, by_slot=_numbered(arrays, "table"))  # type: ignore[misc]
        return Network(link=link, terms=terms, layers=layers)
    shared, tables = {"link": link, "intercept": arrays["intercept"]}, _numbered(arrays, "table")
    if kind == "kernel":
        centres, functions = _numbered(arrays, "centres"), _functions(arrays, tables)
        return Radial(**shared, functions=functions, centres=centres, weights=arrays["weights"])
    surfaces = {
        tuple(arrays["pairs"][k].tolist()): weights
        for k, weights in _numbered(arrays, "surface").items()
    }
    curves = _numbered(arrays, "curve")
    for j, weights in curves.items():
        # A curve is itself a spline, so only the surfaces need a column's single functions.
        n_kept = max(
            (s.shape[pair.index(j)] for pair, s in surfaces.items() if j in pair), default=0
        )
        tables[j] = np.hstack([tables[j][:, :n_kept], tables[j] @ weights])
        curves[j] = np.eye(tables[j].shape[1])[:, n_kept:]
    return Splines(**shared, functions=_functions(arrays, tables), curves=curves, surfaces=surfaces)


def stack_of(arrays: Arrays, bases: Sequence[Model], n_outputs: int) -> Formula:
    return Stack(
        link=links.identity,
        transform=links.identity,
        bases=tuple(bases),
        weights=[share * np.eye(n_outputs) for share in arrays["shares"]],
        intercept=np.zeros(n_outputs),
    )


def predictions(formula: Formula, rows: Rows) -> Array:
    """Rows x outputs, of a formula that needs no other model."""
    blocks = (rows[start : start + ROWS_PER_BLOCK] for start in range(0, len(rows), ROWS_PER_BLOCK))
    no_bases: Any = None
    return np.concatenate([formula.answer(Query(block), no_bases)[:, 0] for block in blocks])


def function_arrays(functions: Mapping[int, Basis]) -> Arrays:
    knots = {f"knots.{j}": f.knots for j, f in functions.items() if isinstance(f, SplineBasis)}
    return knots | {f"table.{j}": basis.table for j, basis in functions.items()}


def level_arrays(column: int, nodes: Array, go_right: Array) -> Arrays:
    """`go_right` is these nodes x the column's slots."""
    packed = np.packbits(go_right, axis=1, bitorder="little")
    return {f"level_nodes.{column}": nodes, f"level_bits.{column}": packed}


def _numbered(arrays: Arrays, name: str) -> dict[int, Array]:
    found = (key.partition(".")[2] for key in arrays if key.startswith(f"{name}."))
    return {number: arrays[f"{name}.{number}"] for number in sorted(map(int, found))}


def _functions(arrays: Arrays, tables: dict[int, Array]) -> dict[int, Basis]:
    knots = _numbered(arrays, "knots")
    return {
        j: SplineBasis(knots[j], table) if j in knots else LevelBasis(table)
        for j, table in tables.items()
    }


def _trees(arrays: Arrays, n_levels: Array) -> Trees:
    nodes = _numbered(arrays, "level_nodes")
    level_splits = [
        (nodes[j], np.unpackbits(bits, 1, n_levels[j] + FIRST_LEVEL, "little").astype(bool))
        for j, bits in _numbered(arrays, "level_bits").items()
    ]
    names = ("left", "right", "column", "threshold", "missing_right", "value", "roots", "outputs")
    return Trees(**{name: arrays[name] for name in names}, level_splits=level_splits)
