"""Which models' losses cannot be told from the least, and how sure a ranking is."""

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.estimate import covariance_factors

DRAWS = 2000


def loss_errors(covariance: Array) -> Array:
    """Draws x models: how the losses would differ in other samples of rows, if those are normal."""
    factors = covariance_factors(covariance)
    return np.random.default_rng(0).normal(size=(DRAWS, len(factors))) @ factors


def could_be_best(losses: Array, covariance: Array, level: float) -> Array:
    """For each model, whether no other beats it by more than chance allows for the best of all.

    These are Hsu's (1984) comparisons with the best. The truly best model passes with
    probability `level`, as its own test alone can drop it.
    """
    errors, kept = loss_errors(covariance), []
    for own in range(len(losses)):
        gaps = errors[:, [own]] - errors
        spread = np.maximum(gaps.std(axis=0), 1e-12 * np.abs(losses).max() + 1e-300)
        limit = np.quantile((gaps / spread).max(axis=1), level)
        kept.append(((losses[own] - losses) / spread).max() <= limit)
    return np.array(kept)
