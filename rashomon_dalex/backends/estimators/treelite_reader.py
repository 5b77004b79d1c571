"""scikit-learn, XGBoost and LightGBM tree ensembles, read through treelite."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.forest import Forest, Trees, TreeTable, threshold_on_doubles
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.query import FIRST_LEVEL, level_counts

LESS_OR_EQUAL = 3
CATEGORICAL_NODE = 2
LINKS: dict[str, links.Link] = {
    "identity": links.identity,
    "identity_multiclass": links.identity,
    "sigmoid": links.logistic,
    "exponential": np.exp,
    "softmax": links.softmax,
}


def read_trees(
    import_with: Callable[[Any], Any],
    columns: Schema,
    positions: list[int],
    *,
    rounds_inputs: bool = False,
    float32: bool = False,
    takes_category_codes: bool = True,
) -> Forest:
    """`import_with` gets the treelite module, and gives its form of the model.

    `positions` says where each of the model's features stands among `columns`. The model
    `rounds_inputs` to float32 before it compares them, and sums its trees in `float32`.
    """
    imported = _imported(import_with)
    header = imported.get_header_accessor().get_field
    if header("postprocessor") not in LINKS or header("num_feature")[0] != len(positions):
        raise Unsupported(f"its output is transformed by {header('postprocessor')}")
    accessors = [imported.get_tree_accessor(t) for t in range(imported.num_tree)]
    sizes = [tree.get_field("num_nodes")[0] for tree in accessors]

    def joined(field: str) -> Array:
        return np.concatenate([tree.get_field(field) for tree in accessors])

    roots = np.cumsum([0, *sizes[:-1]])
    left, shift = joined("cleft"), np.repeat(roots, sizes)
    trees = Trees(
        left=np.where(left < 0, -1, left + shift),
        right=joined("cright") + shift,
        column=np.array(positions)[np.maximum(joined("split_index"), 0)],
        threshold=threshold_on_doubles(
            joined("threshold").astype(np.float64),
            strict=bool((joined("cmp") == LESS_OR_EQUAL).any()),
            float32=rounds_inputs,
        ),
        missing_right=~joined("default_left").astype(bool),
        value=joined("leaf_value"),
        roots=roots,
        outputs=np.maximum(header("class_id"), 0),
    )
    _add_level_splits(trees, accessors, joined("node_type"), columns, by_code=takes_category_codes)
    offset = np.array(header("base_scores"), dtype=np.float64)
    if (n_classes := header("leaf_vector_shape")[1]) > 1:
        trees = _one_tree_per_class(trees, joined("leaf_vector").reshape(-1, n_classes))
        offset = offset[1:] if n_classes == 2 else offset
    return Forest(
        trees=TreeTable(trees, level_counts(columns)),
        n_levels=level_counts(columns),
        offset=offset,
        scale=len(offset) / len(trees.roots) if header("average_tree_output")[0] else 1.0,
        link=LINKS[header("postprocessor")],
        float32=float32,
    )


def _imported(import_with: Callable[[Any], Any]) -> Any:
    try:
        import treelite
    except ImportError:
        raise Unsupported("treelite is not installed; the extra 'trees' brings it") from None
    try:
        return import_with(treelite)
    except (treelite.TreeliteError, NotImplementedError, ValueError) as error:
        raise Unsupported(f"treelite cannot read it: {error}") from None


def _add_level_splits(
    trees: Trees, accessors: list[Any], node_types: Array, columns: Schema, *, by_code: bool
) -> None:
    """Turn each split on a categorical column into the set of levels that go right."""
    is_split = trees.left >= 0
    sets = {}
    for root, tree in zip(trees.roots, accessors, strict=True):
        if tree.get_field("has_categorical_split")[0]:
            listed, begin, end, to_right = (
                tree.get_field(f"category_list{part}")
                for part in ("", "_begin", "_end", "_right_child")
            )
            for node in np.flatnonzero(node_types[root : root + len(begin)] == CATEGORICAL_NODE):
                sets[root + node] = listed[begin[node] : end[node]], bool(to_right[node])
    if any(not columns[trees.column[node]].is_categorical for node in sets):
        raise Unsupported("it treats a numeric column as categories")
    for j, column in enumerate(columns):
        members = np.flatnonzero(is_split & (trees.column == j))
        if column.is_categorical and len(members):
            seen_as = _as_the_model_sees(column, by_code)
            go_right = np.repeat(trees.missing_right[members, None], FIRST_LEVEL + len(seen_as), 1)
            go_right[:, FIRST_LEVEL:] = seen_as >= trees.threshold[members, None]
            for row, node in zip(go_right, members, strict=True):
                if node in sets:
                    row[FIRST_LEVEL:] = np.isin(seen_as, sets[node][0]) == sets[node][1]
            trees.level_splits.append((members, go_right))


def _as_the_model_sees(column: Column, by_code: bool) -> Array:
    if not (by_code and isinstance(column.dtype, pd.CategoricalDtype)):
        numbers = pd.to_numeric(pd.Series(column.levels), errors="coerce").to_numpy(np.float64)
        if not np.isnan(numbers).any():
            return numbers
    return np.arange(len(column.levels), dtype=np.float64)


def _one_tree_per_class(trees: Trees, leaf_vectors: Array) -> Trees:
    """Leaves that hold every class's share, as trees of their own. Two classes need only one."""
    shares = leaf_vectors.T[1:] if leaf_vectors.shape[1] == 2 else leaf_vectors.T
    values = np.zeros((len(shares), len(trees.left)))
    values[:, trees.left < 0] = shares
    shifts = np.arange(len(shares))[:, None] * len(trees.left)
    return Trees(
        left=np.where(trees.left < 0, -1, trees.left + shifts).ravel(),
        right=(trees.right + shifts).ravel(),
        column=np.tile(trees.column, len(shares)),
        threshold=np.tile(trees.threshold, len(shares)),
        missing_right=np.tile(trees.missing_right, len(shares)),
        value=values.ravel(),
        roots=(trees.roots + shifts).ravel(),
        outputs=np.repeat(np.arange(len(shares)), len(trees.roots)),
        level_splits=[(m + shift, g) for shift in shifts for m, g in trees.level_splits],
    )
