"""The compiled inner loops. They release the GIL; the scorer runs the threads."""

from typing import Any

import numba
import numpy as np

from rashomon_dalex.arrays import Array

NODE = np.dtype(
    [("threshold", "f8"), ("left", "u4"), ("column", "u4"), ("bits", "u4"), ("is_leaf", "u4")]
)
"""The right child follows the left. A leaf is its own left child and never goes right."""

LANES = 64
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@compiled
def child(node: Any, bits: Array, value: float, slot: Any) -> Any:
    # One rule for every split: past the threshold, or in a slot whose bit is set.
    in_set = (bits[np.uint64(node.bits + (slot >> 3))] >> (slot & 7)) & 1
    return np.uint32(node.left + (in_set | (value >= node.threshold)))


@compiled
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
                    at[lane] = child(node, bits, values[lane, j], places[lane, j])
            for lane in range(len(values)):
                sums[np.uint64(start + lane)] += leaves[at[lane]]


@compiled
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
                at = child(nodes[at], bits, values[j], places[j])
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
                            at = child(nodes[at], bits, values[j], slot)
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
                        at = child(node, bits, values[node.column], places[node.column])
                    else:
                        cut, left_over = low, np.uint64(high - low)
                        while left_over > 1:
                            half = np.uint64(left_over >> np.uint64(1))
                            cut += half * np.uint64(not grid[cut + half] >= node.threshold)
                            left_over -= half
                        cut += np.uint64(not grid[cut] >= node.threshold)
                        pending[n_pending, 0], pending[n_pending, 1] = node.left + 1, high
                        n_pending += int((low < cut) & (cut < high))
                        at = np.uint32(node.left + (cut == low))
                        high = high if cut == low else cut
    for row in range(len(x)):
        for j in range(len(spans)):
            total = 0.0
            for point in range(spans[j, 0], spans[j, 1]):
                total = curves[row, point] + (0.0 if is_categorical[j] else total)
                curves[row, point] = own_sums[row] + total


@compiled
def cross(
    nodes: Array,
    bits: Array,
    leaves: Array,
    roots: Array,
    x: Array,
    slots: Array,
    donor_x: Array,
    donor_slots: Array,
    is_taken: Array,
    sums: Array,
) -> None:
    """Add to `sums[i, d]` the leaves of row i, with the columns `is_taken` from donor d.

    All rows and donors descend a tree together. A split parts one of the two lists, so a leaf
    gets a run of each, and adds its value to every pair of them.
    """
    rows, donors = np.arange(len(x)), np.arange(len(donor_x))
    for_all_donors = np.zeros(len(x))
    for root in roots:
        pending = [(np.int64(root), 0, len(rows), 0, len(donors))]
        while pending:
            at, first, end, first_donor, end_donor = pending.pop()
            while first < end and first_donor < end_donor and not nodes[at].is_leaf:
                node = nodes[at]
                at = np.int64(node.left)
                if is_taken[node.column]:
                    cut = _part(node, bits, donor_x, donor_slots, donors, first_donor, end_donor)
                    pending.append((at + 1, first, end, cut, end_donor))
                    end_donor = cut
                else:
                    cut = _part(node, bits, x, slots, rows, first, end)
                    pending.append((at + 1, cut, end, first_donor, end_donor))
                    end = cut
            value = leaves[at]
            for i in range(first, end):
                row = np.uint64(rows[i])
                if end_donor - first_donor == len(donors):
                    for_all_donors[row] += value
                else:
                    for d in range(first_donor, end_donor):
                        sums[row, np.uint64(donors[np.uint64(d)])] += value
    for i in range(len(x)):
        sums[i] += for_all_donors[i]


@compiled
def _part(
    node: Any, bits: Array, x: Array, slots: Array, order: Array, first: int, end: int
) -> int:
    """Put those of `order[first:end]` that go left first, and say where the others start."""
    for place in range(first, end):
        i = order[np.uint64(place)]
        order[np.uint64(place)], order[np.uint64(first)] = order[np.uint64(first)], i
        first += child(node, bits, x[i, node.column], slots[i, node.column]) == node.left
    return first


@compiled
def rectified_layer(
    starts: Array, slopes: Array, grid: Array, weights: Array, biases: Array, out: Array
) -> None:
    """`out[row, point] = max(starts[row] + slopes * grid[point], 0) @ weights + biases`.

    Along an ascending grid each unit switches on or off at most once, and between switches the
    result is a straight line. So a row costs one pass over `weights`, not one per grid point.
    """
    n_units, n_out = weights.shape
    intercept, slope = np.empty(n_out), np.empty(n_out)
    first_switch, next_switch = np.empty(len(grid) + 1, np.int64), np.empty(n_units, np.int64)
    for row in range(len(starts)):
        first_switch[:] = -1
        for k in range(n_out):
            intercept[k], slope[k] = biases[k], 0.0
        for unit in range(n_units):
            start, rise = starts[row, unit], slopes[unit]
            is_on = start + rise * grid[0] > 0
            if is_on:
                for k in range(n_out):
                    intercept[k] += start * weights[unit, k]
                    slope[k] += rise * weights[unit, k]
            if is_on != (start + rise * grid[-1] > 0):
                switch = 0
                for point in range(len(grid)):
                    switch += (start + rise * grid[point] > 0) == is_on
                next_switch[unit], first_switch[switch] = first_switch[switch], unit
        for point in range(len(grid)):
            unit = first_switch[point]
            while unit >= 0:
                sign = 1.0 if slopes[unit] > 0 else -1.0
                start, rise = sign * starts[row, unit], sign * slopes[unit]
                for k in range(n_out):
                    intercept[k] += start * weights[unit, k]
                    slope[k] += rise * weights[unit, k]
                unit = next_switch[unit]
            at, units = grid[point], out[row, point]
            for k in range(n_out):
                units[k] = intercept[k] + slope[k] * at


def load() -> None:
    """Compile the kernels, or fetch them from the disk cache, by running them on nothing."""
    table = (np.empty(0, NODE), np.empty(0, np.uint8), np.empty(0), np.empty(0, np.int64))
    x, slots, grid = np.empty((0, 0)), np.empty((0, 0), np.uint32), np.empty(0)
    predict(*table, x, slots, grid)
    spans, grid_slots = np.empty((0, 2), np.int64), np.empty(0, np.uint32)
    sweep(*table, x, slots, spans, grid, grid_slots, np.empty(0, bool), x)
    rectified_layer(x, grid, grid, x, grid, np.empty((0, 0, 0)))
