"""Linear models and neural networks: a sum of one term per column, then any dense layers."""

from dataclasses import dataclass, field

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring import kernels
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import FIRST_LEVEL, Crossing, Query, slots

CACHED_VALUES = 50_000


@dataclass(eq=False)
class Terms:
    """What each column adds to each unit of the first layer."""

    bias: Array
    slopes: Array
    """Columns x units; zero for categories."""
    centres: Array
    if_missing: Array
    """Columns x units: what a missing number adds."""
    by_slot: dict[int, Array]
    """For each categorical column, slots x units."""

    def of_column(self, position: int, values: Array) -> Array:
        if (table := self.by_slot.get(position)) is not None:
            return table[slots(values, len(table) - FIRST_LEVEL)]
        terms = np.outer(values - self.centres[position], self.slopes[position])
        terms[np.isnan(values)] = self.if_missing[position]
        return terms

    def total(self, x: Array) -> Array:
        missing = np.isnan(x)
        total = np.where(missing, 0, x - self.centres) @ self.slopes + self.bias
        if missing.any():
            total += missing @ self.if_missing
        for position in self.by_slot:
            total += self.of_column(position, x[:, position])
        return total


@dataclass(eq=False, kw_only=True)
class Network(Formula):
    terms: Terms
    layers: list[tuple[Array, Array]] = field(default_factory=list)
    """The weights (inputs x units) and biases of the layers after the first."""
    is_rectified: bool = True
    """The activation is max(0, x); otherwise it is tanh."""

    def raw(self, query: Query, answers: Answers) -> Array:
        x, terms = query.rows.x, self.terms
        total = terms.total(x)
        n_outputs = len(self.layers[-1][1]) if self.layers else total.shape[1]
        raw = np.empty((len(x), query.width, n_outputs))
        if not query.sweeps:
            self._forward(total, np.zeros((1, total.shape[1])), raw)
        for sweep, span in query.spans():
            j = sweep.position
            others = total - terms.of_column(j, x[:, j])
            if self.layers and self.is_rectified and j not in terms.by_slot:
                self._along_line(
                    others, terms.slopes[j], sweep.grid - terms.centres[j], raw[:, span]
                )
            else:
                self._forward(others, terms.of_column(j, sweep.grid), raw[:, span])
        return raw

    def raw_crossed(self, query: Crossing, answers: Answers) -> Array:
        x, donors, terms = query.rows.x, query.donors.x, self.terms
        total = terms.total(x)
        n_outputs = len(self.layers[-1][1]) if self.layers else total.shape[1]
        raw = np.empty((len(x), len(query.blocks), len(donors), n_outputs))
        for place, block in enumerate(query.blocks):
            own, taken = (
                np.sum([terms.of_column(j, a[:, j]) for j in block], 0) for a in (x, donors)
            )
            self._forward(total - own, taken, raw[:, place])
        return raw.reshape(len(x), query.width, n_outputs)

    def _forward(self, of_rows: Array, of_grid: Array, raw: Array) -> None:
        step = max(1, CACHED_VALUES // of_grid.size)
        for start in range(0, len(raw), step):
            units = of_rows[start : start + step, None] + of_grid
            raw[start : start + step] = self._through(self.layers, units)

    def _along_line(self, of_rows: Array, slopes: Array, grid: Array, raw: Array) -> None:
        weights, biases = self.layers[0]
        step = max(1, CACHED_VALUES // (len(grid) * len(biases)))
        for start in range(0, len(raw), step):
            starts = of_rows[start : start + step]
            units = np.empty((len(starts), len(grid), len(biases)))
            kernels.rectified_layer(starts, slopes, grid, weights, biases, units)
            raw[start : start + step] = self._through(self.layers[1:], units)

    def _through(self, layers: list[tuple[Array, Array]], inputs: Array) -> Array:
        units = inputs.reshape(-1, inputs.shape[-1])
        for weights, biases in layers:
            if self.is_rectified:
                # Against a row of zeros numpy vectorises this; against the scalar it does not.
                np.maximum(units, np.zeros(units.shape[1]), out=units)
            else:
                np.tanh(units, out=units)
            units = units @ weights
            units += biases
        return units.reshape(*inputs.shape[:-1], -1)
