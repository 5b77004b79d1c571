"""Smooth models: a curve for each column, and a surface for some pairs of columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from scipy.interpolate import CubicSpline

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import FIRST_LEVEL, Crossing, Query, Sweep, slots


class Basis(ABC):
    """Some functions of one column."""

    table: Array
    """One column for each function."""

    @abstractmethod
    def __call__(self, values: Array) -> Array:
        """Values x functions."""

    @property
    def size(self) -> int:
        return self.table.shape[1]


class LevelBasis(Basis):
    """`table` has a row for each slot."""

    def __init__(self, table: Array) -> None:
        self.table = table

    def __call__(self, values: Array) -> Array:
        return self.table[slots(values, len(self.table) - FIRST_LEVEL)]


class SplineBasis(Basis):
    """Natural cubic splines, which are straight beyond the outer knots.

    `table` has their values at each knot, and in a last row those for a missing number.
    """

    def __init__(self, knots: Array, table: Array) -> None:
        self.knots, self.table = knots, table
        self._spline = None
        self._end_slopes = np.tile((table[1] - table[0]) / (knots[1] - knots[0]), (2, 1))
        if len(knots) > 2:
            self._spline = CubicSpline(knots, table[:-1], bc_type="natural")
            self._end_slopes = self._spline(knots[[0, -1]], 1)

    def __call__(self, values: Array) -> Array:
        if self._spline is None:
            found = np.outer(values - self.knots[0], self._end_slopes[0]) + self.table[0]
        else:
            inside = np.clip(values, self.knots[0], self.knots[-1])
            found, beyond = self._spline(inside), values - inside
            out = np.flatnonzero(beyond)
            found[out] += beyond[out, None] * self._end_slopes[(beyond[out] > 0).astype(int)]
        found[np.isnan(values)] = self.table[-1]
        return found


@dataclass(eq=False, kw_only=True)
class Splines(Formula):
    intercept: Array
    functions: dict[int, Basis]
    curves: dict[int, Array]
    """For each column that is used, its functions x outputs."""
    surfaces: dict[tuple[int, int], Array]
    """For a pair, the first few functions of one x those of the other x outputs."""
    _at_grids: WeakKeyDictionary[Sweep, Array] = field(default_factory=WeakKeyDictionary)
    """Kept while a sweep lasts, as a wide table comes in many small blocks of rows."""

    def raw(self, query: Query, answers: Answers) -> Array:
        x = query.rows.x
        at_rows = {j: basis(x[:, j]) for j, basis in self.functions.items()}
        raw = np.repeat(self._total(at_rows, len(x))[:, None], query.width, axis=1)
        for sweep, span in query.spans():
            if (j := sweep.position) in self.functions:
                weights = self._weights_of(j, at_rows)
                if sweep not in self._at_grids:
                    self._at_grids[sweep] = self.functions[j](sweep.grid)
                raw[:, span] += self._at_grids[sweep] @ weights - at_rows[j][:, None] @ weights
        return raw

    def raw_crossed(self, query: Crossing, answers: Answers) -> Array:
        n_rows, n_donors = len(query.rows), len(query.donors)
        crossed = {j for block in query.blocks for j in block} & self.functions.keys()
        at_rows = {j: basis(query.rows.x[:, j]) for j, basis in self.functions.items()}
        at_donors = {j: self.functions[j](query.donors.x[:, j]) for j in crossed}
        parts = []
        for block in query.blocks:
            kept = {j: values for j, values in at_rows.items() if j not in block}
            taken = {j: values for j, values in at_donors.items() if j in block}
            raw = self._total(kept, n_rows)[:, None] + self._total(taken, n_donors) - self.intercept
            for pair, surface in self.surfaces.items():
                for (j, k), weights in ((pair, surface), (pair[::-1], surface.swapaxes(0, 1))):
                    if j in taken and k in kept:
                        raw += taken[j][:, : len(weights)] @ _given(kept[k], weights)
            parts.append(raw)
        return np.concatenate(parts, axis=1)

    def _total(self, at_rows: dict[int, Array], n_rows: int) -> Array:
        """The intercept and the terms that need no columns but these."""
        total = np.tile(self.intercept, (n_rows, 1))
        for j, weights in self.curves.items():
            if j in at_rows:
                total += at_rows[j] @ weights
        for (j, k), weights in self.surfaces.items():
            if j in at_rows and k in at_rows:
                total += _weighted(at_rows[j], _given(at_rows[k], weights))
        return total

    def _weights_of(self, column: int, at_rows: dict[int, Array]) -> Array:
        """Rows x functions x outputs: with the other columns fixed, a row's sum is one curve."""
        weights = self.curves[column][None].repeat(len(at_rows[column]), axis=0)
        for (j, k), surface in self.surfaces.items():
            if column == j:
                weights[:, : surface.shape[0]] += _given(at_rows[k], surface)
            elif column == k:
                weights[:, : surface.shape[1]] += _given(at_rows[j], surface.swapaxes(0, 1))
        return weights


def _given(second: Array, surface: Array) -> Array:
    return np.tensordot(second[:, : surface.shape[1]], surface, (1, 1))


def _weighted(functions: Array, weights: Array) -> Array:
    return np.einsum("rf,rfo->ro", functions[:, : weights.shape[1]], weights)
