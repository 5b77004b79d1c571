"""Mean curves that need no single row's curve: of shallow forests, and of sums of models."""

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring import leaf_kernels, links
from rashomon_dalex.scoring.forest import Forest
from rashomon_dalex.scoring.leaf_kernels import BLOCK
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.stack import Stack
from rashomon_dalex.scoring.threads import CORES, in_threads

FEWEST_ROWS = 2 * BLOCK
MOST_NODES_PER_TREE = 512
"""Every row meets every split here, so in larger trees it is cheaper to walk each row's path."""


def summands(model: Model, query: Query) -> list[Model]:
    """The models whose mean curves give this one's: an ensemble's bases if it only sums them."""
    if not _is_sum(model, query):
        return [model]
    assert model.formula is not None
    return [one for base in model.formula.bases for one in summands(base, query)]


def from_summands(model: Model, query: Query, means: dict[Model, Array]) -> Array:
    if not _is_sum(model, query):
        return means[model]
    stack = model.formula
    assert isinstance(stack, Stack)
    terms = (
        from_summands(base, query, means) @ weights
        for base, weights in zip(stack.bases, stack.weights, strict=True)
    )
    return sum(terms, stack.intercept)


def _is_sum(model: Model, query: Query) -> bool:
    stack = model.formula
    return (
        isinstance(stack, Stack)
        and stack.link is stack.transform is links.identity
        and bool(stack.bases)
        and not model.class_order
        and model.formula_covers(query.rows)
    )


def has_direct_mean(model: Model, query: Query) -> bool:
    forest = model.formula
    return (
        len(query.rows) >= FEWEST_ROWS
        and type(forest) is Forest
        and forest.link is links.identity
        and not model.class_order
        and len(forest.trees.nodes) <= MOST_NODES_PER_TREE * len(forest.trees.of_output(0)[-1])
        and model.formula_covers(query.rows)
    )


def direct_mean(model: Model, query: Query, weights: Array) -> Array:
    """Grid points x 1: the weighted mean curve of a model that `has_direct_mean`."""
    forest = model.formula
    assert isinstance(forest, Forest)
    nodes, bits, leaves, roots = forest.trees.of_output(0)
    parents, depth = _parents_and_depth(nodes, roots)
    counted = np.flatnonzero(weights)

    def weigh(blocks: Array) -> tuple[Array, Array]:
        freed, totals = (
            np.zeros((len(nodes), depth + 1), np.int64),
            np.zeros((len(nodes), depth + 1)),
        )
        for start in blocks:
            which = counted[start : start + BLOCK]
            filled = np.resize(which, BLOCK)  # the rows that fill up the last block weigh nothing
            x, slots = (np.ascontiguousarray(a.T) for a in forest.inputs(query.rows.x[filled]))
            has_slots = np.asarray(slots.any(axis=1))
            own = np.pad(weights[which], (0, BLOCK - len(which)))
            leaf_kernels.weigh_leaves(nodes, bits, roots, x, slots, has_slots, own, freed, totals)
        return freed, totals

    if len(counted) == 0:
        return np.full((query.width, 1), np.nan)
    starts = np.arange(0, len(counted), BLOCK)
    freed, totals = zip(
        *in_threads(weigh, np.array_split(starts, min(CORES, len(starts)))), strict=True
    )
    total, changes = np.sum(totals, axis=0), np.zeros(query.width)
    leaf_kernels.add_changes(
        nodes, bits, leaves, parents, freed[0], total, *forest.grid_inputs(query), changes
    )
    sums = leaves @ total[:, 0] + changes
    return (sums / weights.sum() * forest.scale + forest.offset)[:, None]


def _parents_and_depth(nodes: Array, roots: Array) -> tuple[Array, int]:
    parents, level, depth = np.full(len(nodes), -1), roots, 0
    while len(splits := level[nodes["is_leaf"][level] == 0]):
        left = nodes["left"][splits].astype(np.int64)
        level, depth = np.append(left, left + 1), depth + 1
        parents[level] = np.tile(splits, 2)
    return parents, depth
