"""The compiled loops for a forest's mean curve, which need no single row's curve.

At a grid value, a row reaches a leaf if it passes the path's splits on all other variables, and the
grid value passes those on the swept one. So a leaf needs only the weight of such rows, once for
each variable on its path. Sets of rows are kept as bits, 64 to a word.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.kernels import child, compiled

WORDS = 32
BLOCK = 64 * WORDS
"""Rows at a time, so that all their sets stay in the processor's cache."""


@compiled
def _going_right(node: Any, bits: Array, values: Array, slots: Array, rows: Array) -> None:
    """`slots` is empty where the column holds only numbers, whose loop then vectorises."""
    for word in range(WORDS):
        found, first = np.uint64(0), 64 * word
        if len(slots) == 0:
            these = values[first : first + 64]
            for bit in range(64):
                found |= np.uint64(these[bit] >= node.threshold) << np.uint64(bit)
        else:
            for bit in range(64):
                side = child(node, bits, values[first + bit], slots[first + bit]) - node.left
                found |= np.uint64(side) << np.uint64(bit)
        rows[word] = found


@compiled
def _weight_of(rows: Array, weights: Array) -> float:
    total = 0.0
    for word in range(WORDS):
        left = rows[word]
        while left:
            total += weights[64 * word + np.int64(trailing_zeros(left))]  # type: ignore[call-arg]
            left &= left - np.uint64(1)
    return total


@compiled
def weigh_leaves(
    nodes: Array,
    bits: Array,
    roots: Array,
    columns: Array,
    slots: Array,
    has_slots: Array,
    weights: Array,
    freed: Array,
    totals: Array,
) -> None:
    """Add one block of rows, given as columns x `BLOCK`, to each leaf's `totals`.

    `totals[leaf, 0]` is the weight of the rows that reach the leaf, and `totals[leaf, k]` of those
    that would if the splits on the column `freed[leaf, k]` were ignored.
    """
    n_sets = totals.shape[1]
    sets = np.empty((n_sets + 1, n_sets, WORDS), np.uint64)
    pending, right = np.empty((n_sets + 1, 2), np.int64), np.empty(WORDS, np.uint64)
    for root in roots:
        top = 0
        pending[0, 0], pending[0, 1] = root, 1
        for word in range(WORDS):
            sets[0, 0, word] = ~np.uint64(0)
        while top >= 0:
            at, count = pending[top, 0], pending[top, 1]
            node = nodes[at]
            if node.is_leaf:
                for k in range(count):
                    totals[at, k] += _weight_of(sets[top, k], weights)
                top -= 1
                continue
            j = node.column
            _going_right(node, bits, columns[j], slots[j, : BLOCK * has_slots[j]], right)
            own = 1
            while own < count and freed[at, own] != j:
                own += 1
            if own == count:
                for word in range(WORDS):
                    sets[top, own, word] = sets[top, 0, word]
                count += 1
            for k in range(count):
                ignored = ~np.uint64(0) if k == own else np.uint64(0)
                for word in range(WORDS):
                    sets[top + 1, k, word] = sets[top, k, word] & (right[word] | ignored)
                    sets[top, k, word] &= ~right[word] | ignored
            for side in range(2):
                for k in range(count):
                    freed[node.left + side, k] = j if k == own else freed[at, k]
                pending[top + side, 0], pending[top + side, 1] = node.left + side, count
            top += 1


@compiled
def add_changes(
    nodes: Array,
    bits: Array,
    leaves: Array,
    parents: Array,
    freed: Array,
    totals: Array,
    spans: Array,
    grid: Array,
    grid_slots: Array,
    changes: Array,
) -> None:
    """Add what each grid point changes in the rows' weighted sum. `spans` is by column."""
    for leaf in range(len(nodes)):
        for k in range(1, totals.shape[1]):
            if totals[leaf, k] == 0:
                continue
            j = freed[leaf, k]
            passes = np.ones(spans[j, 1] - spans[j, 0], np.bool_)
            at = leaf
            while parents[at] >= 0:
                above = nodes[parents[at]]
                for point in range(spans[j, 0], spans[j, 1] if above.column == j else 0):
                    reached = child(above, bits, grid[point], grid_slots[point])
                    passes[point - spans[j, 0]] &= reached == at
                at = parents[at]
            for i in range(len(passes)):
                weight = totals[leaf, k] * passes[i] - totals[leaf, 0]
                changes[spans[j, 0] + i] += leaves[leaf] * weight
