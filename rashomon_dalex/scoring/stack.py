"""A stacked ensemble: a linear model of its base models' outputs."""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.links import Link
from rashomon_dalex.scoring.model import Answers, Formula
from rashomon_dalex.scoring.query import Query


@dataclass(eq=False, kw_only=True)
class Stack(Formula):
    weights: list[Array]
    """For each base, its outputs x the ensemble's outputs."""
    intercept: Array
    transform: Link

    def raw(self, query: Query, answers: Answers) -> Array:
        raw = np.full((len(query.rows), query.width, len(self.intercept)), self.intercept)
        for base, weights in zip(self.bases, self.weights, strict=True):
            inputs = self.transform(answers(base))
            raw += inputs * weights.item() if weights.size == 1 else inputs @ weights
        return raw

    raw_crossed = raw
