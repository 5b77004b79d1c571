"""Compiled walks through a table of trees. They release the GIL; the scorer runs the threads."""

from typing import Any

import numba
import numpy as np

from rashomon_dalex.arrays import Array

NODE = np.dtype(
    [("threshold", "f8"), ("left", "u4"), ("column", "u4"), ("bits", "u4"), ("is_leaf", "u4")]
)
"""The right child follows the left. A leaf is its own left child and never goes right."""

LANES = 64
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@_compiled
def _child(node: Any, bits: Array, value: float, slot: Any) -> Any:
    # One rule for every split: past the threshold, or in a slot whose bit is set.
    in_set = (bits[np.uint64(node.bits + (slot >> 3))] >> (slot & 7)) & 1
    return np.uint32(node.left + (in_set | (value >= node.threshold)))


@_compiled
def predict(
    nodes: Array, bits: Array, leaves: Array, roots: Array, x: Array, slots: Array, sums: Array
) -> None:
    """Add each row's leaves to `sums`. Rows descend side by side, so that no step waits."""
    at = np.empty(LANES, np.uint32)
    for root in roots:
        for start in range(0, len(x), LANES):
            values, places = x[start : start + LANES], slots[start : start + LANES]
            for lane in range(len(values)):
                at[lane] = root
            moved = 1
            while moved:
                moved = 0
                for lane in range(len(values)):
                    node = nodes[at[lane]]
                    moved |= node.is_leaf ^ 1
                    j = node.column
                    at[lane] = _child(node, bits, values[lane, j], places[lane, j])
            for lane in range(len(values)):
                sums[np.uint64(start + lane)] += leaves[at[lane]]


@_compiled
def sweep(
    nodes: Array,
    bits: Array,
    leaves: Array,
    roots: Array,
    x: Array,
    slots: Array,
    spans: Array,
    grid: Array,
    grid_slots: Array,
    is_categorical: Array,
    curves: Array,
) -> None:
    """Write each row's sum of leaves at each grid point into `curves`, which starts at zero.

    A row follows its own path once per tree. Only a variable on that path can change its leaf,
    and only below the first split on it. There the walk forks, each side with its part of the
    grid, and each leaf adds a step to the row's curve. `spans[j]` is column j's part of `grid`.
    """
    own_sums = np.zeros(len(x))
    last_walk = np.zeros(x.shape[1], np.int64)
    forks = np.empty(x.shape[1] + 1, np.uint32)
    pending = np.empty((len(grid) + 1, 2), np.uint32)
    walk = 0
    for root in roots:
        for row in range(len(x)):
            values, places, steps = x[row], slots[row], curves[row]
            walk += 1
            n_forks = 0
            at = np.uint32(root)
            while not nodes[at].is_leaf:
                j = nodes[at].column
                forks[n_forks] = at
                n_forks += (last_walk[j] != walk) & (spans[j, 0] < spans[j, 1])
                last_walk[j] = walk
                at = _child(nodes[at], bits, values[j], places[j])
            own = leaves[at]
            own_sums[row] += own
            for fork in range(n_forks):
                swept = nodes[forks[fork]].column
                low, end = np.uint64(spans[swept, 0]), np.uint64(spans[swept, 1])
                if is_categorical[swept]:
                    for point in range(low, end):
                        at = forks[fork]
                        while not nodes[at].is_leaf:
                            j = nodes[at].column
                            slot = grid_slots[point] if j == swept else places[j]
                            at = _child(nodes[at], bits, values[j], slot)
                        steps[point] += leaves[at] - own
                    continue
                at, high, n_pending, previous = forks[fork], end, 0, own
                while True:
                    node = nodes[at]
                    if node.is_leaf:
                        # Leaves are met in grid order, so each one starts where the last ended.
                        steps[low] += leaves[at] - previous
                        previous = leaves[at]
                        if n_pending == 0:
                            break
                        n_pending -= 1
                        at, low, high = (
                            pending[n_pending, 0],
                            high,
                            np.uint64(pending[n_pending, 1]),
                        )
                    elif node.column != swept:
                        at = _child(node, bits, values[node.column], places[node.column])
                    else:
                        cut, left_over = low, np.uint64(high - low)
                        while left_over > 1:
                            half = np.uint64(left_over >> np.uint64(1))
                            cut += half * np.uint64(not grid[cut + half] >= node.threshold)
                            left_over -= half
                        cut += np.uint64(not grid[cut] >= node.threshold)
                        pending[n_pending, 0], pending[n_pending, 1] = node.left + 1, high
                        n_pending += (low < cut) & (cut < high)
                        at = np.uint32(node.left + (cut == low))
                        high = high if cut == low else cut
    for row in range(len(x)):
        for j in range(len(spans)):
            total = 0.0
            for point in range(spans[j, 0], spans[j, 1]):
                total = curves[row, point] + (0.0 if is_categorical[j] else total)
                curves[row, point] = own_sums[row] + total
