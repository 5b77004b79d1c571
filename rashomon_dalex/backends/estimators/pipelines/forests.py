"""Trees that split on a Pipeline's features, rewritten to split on the user's columns."""

from dataclasses import replace

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.pipelines.feature_map import FeatureMap
from rashomon_dalex.backends.estimators.pipelines.steps import Feature
from rashomon_dalex.data.columns import Column
from rashomon_dalex.scoring.forest import Forest, Trees, TreeTable
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.query import MISSING, level_counts, slots

MOST_LEVEL_CHOICES = 500_000_000
LARGEST = np.finfo(np.float64).max


def read_forest(last: EstimatorAdapter, received: FeatureMap) -> Forest:
    # To the last step's reader, a feature of a categorical column is categorical too.
    described = [
        Column.describe(values, categorical=True).encode(values)
        if received.columns[j].is_categorical
        else (Column(values.name, "numeric", np.dtype(np.float64)), values.to_numpy(np.float64))
        for j, values in zip(received.positions, received.by_slot, strict=True)
    ]
    forest = last.read(tuple(column for column, _ in described), list(range(len(described))))
    if not isinstance(forest, Forest):
        raise Unsupported(f"the engine does not read {last.family} after other steps")
    if forest.missing_range:
        raise Unsupported("its last step takes some numbers for missing values")
    table, n_levels = forest.trees, level_counts(received.columns)
    trees = _as_trees(table, len(forest.offset))
    feature_of = np.where(trees.left < 0, -1, trees.column)
    trees.column = np.array(received.positions)[trees.column]
    if n_levels[trees.column[feature_of >= 0]].sum() > MOST_LEVEL_CHOICES:
        raise Unsupported("its trees split too often on columns with many levels")
    for k, (column, values) in enumerate(described):
        nodes = np.flatnonzero(feature_of == k)
        if not len(nodes):
            continue
        go_right = _go_right(table, nodes, values, len(column.levels))
        if column.is_categorical:
            trees.level_splits.append((nodes, go_right))
            continue
        feature, source = received.features[k], received.columns[received.positions[k]]
        if feature.operations and feature.slope and source.dtype in (np.float32, np.float16):
            # Rounding then decides on which side of a split a value falls.
            raise Unsupported(f"it scales {source.name!r} in {source.dtype}, not float64")
        trees.missing_right[nodes] = go_right[:, MISSING]
        trees.threshold[nodes] = _least_reaching(feature, trees.threshold[nodes])
        if received.zero_is_missing:
            _divert_zeros(trees, nodes, feature, _go_right(table, nodes, np.full(1, np.nan), 0))
    return replace(forest, trees=TreeTable(trees, n_levels), n_levels=n_levels)


def _as_trees(table: TreeTable, n_outputs: int) -> Trees:
    """The table's nodes, without their rules for levels and missing values."""
    nodes, roots = table.nodes, [table.of_output(output)[-1] for output in range(n_outputs)]
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64))
    return Trees(
        left=left,
        right=left + 1,
        column=nodes["column"].astype(np.int64),
        threshold=nodes["threshold"].copy(),
        missing_right=np.zeros(len(nodes), dtype=bool),
        value=table.leaves,
        roots=np.concatenate(roots),
        outputs=np.repeat(np.arange(n_outputs), list(map(len, roots))),
    )


def _go_right(table: TreeTable, nodes: Array, values: Array, n_levels: int) -> Array:
    """Nodes x values: whether the node sends the value right."""
    distinct, which = np.unique(values, return_inverse=True)
    splits, slot = table.nodes[nodes, None], slots(distinct, n_levels)
    in_set = (table.bits[splits["bits"] + (slot >> 3)] >> (slot & 7)) & 1
    return (in_set.astype(bool) | (distinct >= splits["threshold"]))[:, which]


def _least_reaching(feature: Feature, thresholds: Array) -> Array:
    """The least double whose feature is at least each threshold; NaN if there is none.

    Undoing the arithmetic would round differently, and send values at a split the wrong way.
    The arithmetic never descends, so bisection over the doubles finds the exact place.
    """
    if not feature.operations:
        return thresholds
    distinct, which = np.unique(thresholds, return_inverse=True)
    with np.errstate(over="ignore", invalid="ignore"):
        at_ends = feature.of(np.array([-LARGEST, LARGEST]))
        # The bits of a double, read as an integer, ascend with its size.
        is_negative = feature.of(np.zeros(1)) >= distinct
        sign = np.where(is_negative, -1.0, 1.0)
        size = np.zeros(len(distinct), dtype=np.int64)
        for bit in range(62, -1, -1):
            further = size | (1 << bit)
            value = feature.of(further.view(np.float64) * sign)
            is_on_zeros_side = np.where(is_negative, value >= distinct, value < distinct)
            size = np.where(is_on_zeros_side, further, size)
        least = (size + ~is_negative).view(np.float64) * sign
    return np.select([at_ends[0] >= distinct, at_ends[1] >= distinct], [-np.inf, least], np.nan)[
        which
    ]


def _divert_zeros(trees: Trees, nodes: Array, feature: Feature, zero_right: Array) -> None:
    """Put two splits before each node, which send the feature's zeros to the side given.

    The node becomes "from the first zero on?", followed by "past the last zero?". Both lead to a
    copy of the old node for all other values.
    """
    first, past = _least_reaching(feature, np.array([0, np.nextafter(0, 1)]))
    copies = len(trees.left) + np.arange(len(nodes))
    seconds = copies + len(nodes)
    for field in ("left", "right", "column", "threshold", "missing_right", "value"):
        old = getattr(trees, field)
        setattr(trees, field, np.concatenate([old, old[nodes], old[nodes]]))
    trees.left[seconds] = np.where(zero_right[:, 0], trees.right[nodes], trees.left[nodes])
    trees.right[seconds], trees.threshold[seconds] = copies, past
    trees.left[nodes], trees.right[nodes], trees.threshold[nodes] = copies, seconds, first
    trees.missing_right[nodes] = False
