"""The variable whose curve is estimated, and what the other variables say of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.dependence import Predictors, frequent_levels, normal_scores

N_BINS = 8


@dataclass(frozen=True, eq=False)
class Variable:
    """One variable in the rows that have it, and then at the points where its curve is wanted."""

    used: Array
    """The mask of those rows among all."""
    values: Array
    on_line: Array
    """False for levels and for codes such as −999."""

    @property
    def n_rows(self) -> int:
        return int(self.used.sum())

    @cached_property
    def levels(self) -> Array:
        """The most frequent ones, whose probabilities are modelled. Of two, one is enough."""
        levels = frequent_levels(self.values[: self.n_rows][~self.on_line[: self.n_rows]])
        return levels[:1] if len(levels) == 2 and not self.on_line.any() else levels

    @cached_property
    def responses(self) -> Array:
        """What the other variables may predict: place and spread on the line, and each level."""
        columns = [self.values[:, None] == self.levels]
        if self.on_line.any():
            observed = np.sort(self.values[: self.n_rows][self.on_line[: self.n_rows]])
            scores = np.interp(self.values, observed, normal_scores(observed)) * self.on_line
            columns.insert(0, np.column_stack([scores, (scores**2 - self.on_line) / np.sqrt(2)]))
        responses = np.hstack(columns).astype(float)
        return responses - responses[: self.n_rows].mean(axis=0)

    def expected(self, predictors: Predictors, position: int | list[int]) -> Array:
        """All rows x `responses`."""
        responses = self.responses[: self.n_rows]
        # Place, spread and levels are searched apart, so that each gets only the terms it needs.
        parts = np.split(responses, [1, 2], axis=1) if self.on_line.any() else [responses]
        return np.hstack([predictors.expected(position, p, self.used) for p in parts if p.size])

    def unexplained(self, expected: Array) -> Array:
        """For each point, the share of its response's variance that the other variables leave."""
        responses, points = self.responses[: self.n_rows], self.values[self.n_rows :]
        shares = (responses - expected[self.used]).var(axis=0) / np.maximum(
            responses.var(axis=0), 1e-300
        )
        shares[responses.var(axis=0) == 0] = 1
        by_level = dict(zip(self.levels, shares[len(shares) - len(self.levels) :], strict=True))
        return np.array([by_level.get(point, shares[0]) for point in points])

    def bins(self) -> Array:
        """Centred indicators of levels, or of stretches of the line, in the rows."""
        values = self.values[: self.n_rows]
        if self.on_line.any():
            values = np.digitize(values, np.quantile(values, np.arange(1, N_BINS) / N_BINS))
        indicators = values[:, None] == frequent_levels(values)
        return indicators - indicators.mean(axis=0)
