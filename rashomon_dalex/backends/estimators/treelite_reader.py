"""scikit-learn, XGBoost and LightGBM tree ensembles, read through treelite."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.columns import Column, level_text
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.forest import Forest, Trees, TreeTable, threshold_on_doubles, within
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.query import FIRST_LEVEL, level_counts

LESS_OR_EQUAL = 3
CATEGORICAL_NODE = 2
LevelSets = dict[int, tuple[Array, bool]]
"""By node: the codes that a split lists, and whether those go right."""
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
    categories: Mapping[int, Sequence[Any]] | None = None,
    missing_range: tuple[float, float] | None = None,
    categories_go_missing: bool = False,
) -> Forest:
    """`import_with` gets the treelite module, and gives its form of the model.

    `positions` says where each of the model's features stands among `columns`. The model
    `rounds_inputs` to float32 before it compares them, and sums its trees in `float32`.
    `categories` holds, by position, a column's levels in the order of the model's codes. Numbers in
    `missing_range` are missing to it; at splits on sets of levels only if `categories_go_missing`.
    """
    imported = _imported(import_with)
    header = imported.get_header_accessor().get_field
    if header("num_feature")[0] != len(positions):
        raise Unsupported("it was fitted on another number of columns")
    if header("postprocessor") not in LINKS:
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
    seen = {
        j: _as_the_model_sees(column, takes_category_codes, (categories or {}).get(j))
        for j, column in enumerate(columns)
        if column.is_categorical
    }
    sets = _level_sets(trees, accessors, joined("node_type"))
    _add_level_splits(trees, sets, seen, missing_range, categories_go_missing)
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
        missing_range=missing_range,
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


def _level_sets(trees: Trees, accessors: list[Any], node_types: Array) -> LevelSets:
    sets: LevelSets = {}
    for root, tree in zip(trees.roots, accessors, strict=True):
        if tree.get_field("has_categorical_split")[0]:
            listed, begin, end, to_right = (
                tree.get_field(f"category_list{part}")
                for part in ("", "_begin", "_end", "_right_child")
            )
            for node in np.flatnonzero(node_types[root : root + len(begin)] == CATEGORICAL_NODE):
                sets[root + node] = listed[begin[node] : end[node]], bool(to_right[node])
    return sets


def _add_level_splits(
    trees: Trees,
    sets: LevelSets,
    seen: Mapping[int, Array],
    missing_range: tuple[float, float] | None,
    categories_go_missing: bool,
) -> None:
    """Turn each split on a categorical column into the set of levels that go right."""
    if any(trees.column[node] not in seen for node in sets):
        raise Unsupported("it treats a numeric column as categories")
    for j, seen_as in seen.items():
        members = np.flatnonzero((trees.left >= 0) & (trees.column == j))
        if len(members) == 0:
            continue
        go_right = np.repeat(trees.missing_right[members, None], FIRST_LEVEL + len(seen_as), 1)
        is_unknown = np.isnan(seen_as)
        is_missing = is_unknown | within(seen_as, missing_range)
        for levels, node in zip(go_right[:, FIRST_LEVEL:], members.tolist(), strict=True):
            if node in sets:
                goes = np.isin(seen_as, sets[node][0]) == sets[node][1]
                present = ~(is_missing if categories_go_missing else is_unknown)
            else:
                goes, present = seen_as >= trees.threshold[node], ~is_missing
            levels[present] = goes[present]
        trees.level_splits.append((members, go_right))


def _as_the_model_sees(column: Column, by_code: bool, known: Sequence[Any] | None) -> Array:
    """A number for each level. NaN for one that the model does not know."""
    is_category = by_code and isinstance(column.dtype, pd.CategoricalDtype)
    if is_category and known is not None:
        codes = {level_text(level): code for code, level in enumerate(known)}
        return np.array([codes.get(text, np.nan) for text in column.texts], dtype=np.float64)
    if not is_category:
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
