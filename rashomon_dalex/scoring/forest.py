"""The one table that holds any library's trees."""

from dataclasses import dataclass, field

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring import kernels
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import FIRST_LEVEL, MISSING, Crossing, Query, slots


@dataclass(eq=False)
class Trees:
    """Trees as a reader finds them: one entry per node, in any order."""

    left: Array
    """The child's place in these arrays, or -1 in a leaf."""
    right: Array
    column: Array
    threshold: Array
    """A number goes right when it is at least this. NaN sends none right."""
    missing_right: Array
    value: Array
    roots: Array
    outputs: Array
    """The output to which each tree adds."""
    level_splits: list[tuple[Array, Array]] = field(default_factory=list)
    """Nodes that split on categories, and for each a row that says which slots go right."""


@dataclass(eq=False, kw_only=True)
class Forest(Formula):
    trees: TreeTable
    n_levels: Array
    offset: Array
    """One per output."""
    scale: float = 1.0
    missing_range: tuple[float, float] | None = None
    """The least and the greatest number that the model takes for missing."""

    def raw(self, query: Query, answers: Answers) -> Array:
        if not query.sweeps:
            return self._predict(query.rows.x)[:, None, :]
        raw = self._sweep(query)
        for sweep, span in query.spans() if self.missing_range else ():
            if (
                not self.n_levels[sweep.position]
                and (missing := within(sweep.grid, self.missing_range)).any()
            ):
                x = query.rows.x.copy()
                x[:, sweep.position] = np.nan
                raw[:, span][:, missing] = self._predict(x)[:, None, :]
        return raw

    def raw_crossed(self, query: Crossing, answers: Answers) -> Array:
        inputs = (*self.inputs(query.rows.x), *self.inputs(query.donors.x))
        sums = np.zeros((len(self.offset), len(query.blocks), len(query.rows), len(query.donors)))
        for place, block in enumerate(query.blocks):
            is_taken = np.zeros(len(self.n_levels), bool)
            is_taken[block] = True
            for output, table in enumerate(sums[:, place]):
                kernels.cross(*self.trees.of_output(output), *inputs, is_taken, table)
        by_row = sums.transpose(2, 1, 3, 0).reshape(len(query.rows), query.width, -1)
        return by_row * self.scale + self.offset

    def split_points(self) -> tuple[Array, Array]:
        nodes = self.trees.nodes[::-1]
        # LightGBM splits at ±1e-35 to single out 0. It takes that very number for 0 in a dense
        # table but not in a sparse one, and no data holds it.
        size = np.abs(nodes["threshold"])
        nodes = nodes[np.isfinite(size) & ((size == 0) | (size > 1e-30))]
        return nodes["column"], nodes["threshold"]

    def grid_inputs(self, query: Query) -> tuple[Array, Array, Array]:
        """Each column's part of the grid; the grid, with NaN for what is missing; its slots."""
        positions = [sweep.position for sweep in query.sweeps]
        spans = np.zeros((len(self.n_levels), 2), dtype=np.int64)
        spans[positions] = np.column_stack([query.edges[:-1], query.edges[1:]])
        n_levels = np.repeat(self.n_levels[positions], np.diff(query.edges))
        grid = np.where(
            within(query.grid, self.missing_range) & (n_levels == 0), np.nan, query.grid
        )
        return spans, grid, slots(grid, n_levels)

    def inputs(self, x: Array) -> tuple[Array, Array]:
        if self.missing_range:
            x = np.where(within(x, self.missing_range) & (self.n_levels == 0), np.nan, x)
        x = np.ascontiguousarray(x)
        return x, slots(x, self.n_levels)

    def _predict(self, x: Array) -> Array:
        inputs = self.inputs(x)
        sums = np.zeros((len(self.offset), len(x)))
        for output, row_sums in enumerate(sums):
            kernels.predict(*self.trees.of_output(output), *inputs, row_sums)
        return sums.T * self.scale + self.offset

    def _sweep(self, query: Query) -> Array:
        spans, _, grid_slots = self.grid_inputs(query)  # the walk needs the grid in order
        inputs = (*self.inputs(query.rows.x), spans, query.grid, grid_slots, self.n_levels > 0)
        sums = np.zeros((len(self.offset), len(query.rows), query.width))
        for output, curves in enumerate(sums):
            kernels.sweep(*self.trees.of_output(output), *inputs, curves)
            if self.scale != 1:
                curves *= self.scale
            curves += self.offset[output]
        return sums.transpose(1, 2, 0)


class TreeTable:
    """`Trees` in the kernels' layout: the roots, then each pair of children side by side."""

    def __init__(self, trees: Trees, n_levels: Array) -> None:
        splits = np.flatnonzero(trees.left >= 0)
        pairs = np.column_stack([trees.left[splits], trees.right[splits]])
        order = np.concatenate([trees.roots, pairs.ravel()])
        left = np.zeros(len(trees.left), dtype=np.int64)
        left[splits] = len(trees.roots) + 2 * np.arange(len(splits))

        # Byte 0 sends no slot right, and byte 1 sends a missing number right.
        bits = [np.array([0, 1 << MISSING], dtype=np.uint8)]
        first_byte = trees.missing_right.astype(np.int64)
        threshold = trees.threshold.astype(np.float64)
        for members, go_right in trees.level_splits:
            packed = np.packbits(go_right, axis=1, bitorder="little")
            first_byte[members] = sum(map(len, bits)) + packed.shape[1] * np.arange(len(members))
            threshold[members] = np.nan
            bits.append(packed.ravel())
        no_bits = sum(map(len, bits))  # a leaf looks up a slot like any node, and finds none set
        bits.append(np.zeros((n_levels.max() + FIRST_LEVEL) // 8 + 1, dtype=np.uint8))
        is_leaf = trees.left[order] < 0

        self.nodes = np.empty(len(order), dtype=kernels.NODE)
        self.nodes["is_leaf"] = is_leaf
        self.nodes["left"] = np.where(is_leaf, np.arange(len(order)), left[order])
        self.nodes["threshold"] = np.where(is_leaf, np.nan, threshold[order])
        self.nodes["column"] = np.where(is_leaf, 0, trees.column[order])
        self.nodes["bits"] = np.where(is_leaf, no_bits, first_byte[order])
        self.bits = np.concatenate(bits)
        # H2O's XGBoost gives its splits the value NaN, which would spoil a sum over all nodes.
        self.leaves = np.where(is_leaf, trees.value[order], 0).astype(np.float64)
        self._outputs = trees.outputs

    def of_output(self, output: int) -> tuple[Array, Array, Array, Array]:
        return self.nodes, self.bits, self.leaves, np.flatnonzero(self._outputs == output)


def within(values: Array, ends: tuple[float, float] | None) -> Array:
    low, high = ends or (np.inf, -np.inf)
    return (low <= values) & (values <= high)


def threshold_on_doubles(threshold: Array, *, strict: bool, float32: bool) -> Array:
    """The least double that goes right of a split.

    The model sends a value right when it is at least `threshold` (above it, if `strict`), after
    rounding the value to float32 if `float32`.
    """
    least = np.nextafter(threshold, np.inf) if strict else threshold
    if not float32:
        return least
    with np.errstate(over="ignore", invalid="ignore"):
        upper = least.astype(np.float32)
        upper = np.where(upper < least, np.nextafter(upper, np.float32(np.inf)), upper)
        lower = np.nextafter(upper, np.float32(-np.inf))
        middle = (lower.astype(np.float64) + upper) / 2
        return np.where(middle.astype(np.float32) == upper, middle, np.nextafter(middle, np.inf))
