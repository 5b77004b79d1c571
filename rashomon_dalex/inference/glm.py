"""Linear, logistic and multinomial regression on a few columns, with each row's influence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from rashomon_dalex.arrays import Array

SUREST = 1e-4
"""A forest may predict 0 or 1, whose log-odds are infinite."""
MOST_STEPS, LONGEST_STEP, SETTLED = 100, 5.0, 1e-8


def log_odds(probabilities: Array) -> Array:
    """Along the last axis. Of three or more classes: each against their geometric mean."""
    clipped = np.clip(probabilities, SUREST, 1 - SUREST)
    if probabilities.shape[-1] == 1:
        return logit(clipped)
    logs = np.log(clipped)
    return logs - logs.mean(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Glm:
    """A design is rows x outputs x columns, and outcomes and means are rows x outputs."""

    design: Array
    outcomes: Array
    weights: Array
    on_log_odds: bool
    penalty: float
    coefficients: Array
    means: Array

    @classmethod
    def fit(
        cls,
        design: Array,
        outcomes: Array,
        weights: Array,
        *,
        on_log_odds: bool,
        offset: Array | float = 0,
        penalty: float = 0,
    ) -> Glm:
        """By Newton's method. `penalty` is a ridge's, for weights that average 1."""
        coefficients, weights = np.zeros(design.shape[2]), weights / weights.mean()
        for _ in range(MOST_STEPS):
            means = design @ coefficients + offset
            if on_log_odds:
                means = expit(means) if design.shape[1] == 1 else softmax(means, axis=1)
            found = cls(design, outcomes, weights, on_log_odds, penalty, coefficients, means)
            step = found._solve(found.scores(design).sum(axis=0) - penalty * coefficients)
            longest = np.abs(design @ step).max()
            if longest <= SETTLED * np.abs(outcomes).max():
                break
            coefficients = coefficients + step * (
                min(1, LONGEST_STEP / longest) if on_log_odds else 1
            )
        return found

    def scores(self, columns: Array) -> Array:
        """Rows x columns: each row's pull on the coefficient that a column has or would have."""
        return np.einsum(
            "rk,rkc->rc", self.weights[:, None] * (self.outcomes - self.means), columns
        )

    def influences(self) -> Array:
        """Coefficients x rows: each row's part in their errors."""
        return self._solve(self.scores(self.design).T)

    def unexplained(self, columns: Array) -> Array:
        """What is left of further columns after those of the design."""
        return columns - self.design @ self._solve(self._information(columns))

    def _solve(self, gradient: Array) -> Array:
        ridge = self.penalty * np.eye(self.design.shape[2])
        return np.linalg.lstsq(self._information(self.design) + ridge, gradient)[0]

    def _information(self, columns: Array) -> Array:
        if self.on_log_odds:  # times the outcomes' covariance, diag(p) - pp'
            p = self.means[..., None]
            columns = p * (columns - (p * columns).sum(axis=1, keepdims=True))
        return np.tensordot(self.design * self.weights[:, None, None], columns, ((0, 1), (0, 1)))
