"""Linear models and neural networks: a sum of one term per column, then any dense layers."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import FIRST_LEVEL, Query, slots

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
    activate: Callable[[Array], object] = lambda units: None
    """Works in place."""

    def raw(self, query: Query, answers: Answers) -> Array:
        x = query.rows.x
        total = self.terms.total(x)
        n_outputs = len(self.layers[-1][1]) if self.layers else total.shape[1]
        raw = np.empty((len(x), query.width, n_outputs))
        if not query.sweeps:
            self._forward(total, np.zeros((1, total.shape[1])), raw)
        for sweep, span in query.spans():
            others = total - self.terms.of_column(sweep.position, x[:, sweep.position])
            self._forward(others, self.terms.of_column(sweep.position, sweep.grid), raw[:, span])
        return raw

    def _forward(self, of_rows: Array, of_grid: Array, raw: Array) -> None:
        step = max(1, CACHED_VALUES // of_grid.size)
        for start in range(0, len(raw), step):
            units = (of_rows[start : start + step, None] + of_grid).reshape(-1, of_grid.shape[1])
            for weights, biases in self.layers:
                self.activate(units)
                units = units @ weights
                units += biases
            raw[start : start + step] = units.reshape(-1, *raw.shape[1:])
