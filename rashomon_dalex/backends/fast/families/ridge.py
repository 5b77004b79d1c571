"""Penalised linear and logistic regression that chooses its own penalties.

Each group of weights has the penalty that makes the data most likely, by MacKay's update:
penalty = noise variance × the group's degrees of freedom / its sum of squared weights.
So it needs no validation rows, and a group that explains nothing shrinks to zero.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit, logit

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.sample import Sample

UPDATES = 10
NEWTON_STEPS = 7
ROWS_PER_BLOCK = 4096
MOST_PENALTY = 1e9
LEAST_PENALTY = {"numbers": 1e-6, "classes": 1e-3}
"""Classes that a curve separates would otherwise get infinite weights."""


class Ridge(NamedTuple):
    intercept: Array
    weights: Array
    """Features x outputs."""
    penalties: Array
    """Features x outputs."""
    residuals: Array


def ridge(features: Array, groups: Array, sample: Sample) -> Ridge:
    """Of three or more classes, each is fitted against the rest."""
    groups = np.unique(groups, return_inverse=True)[1]
    solve = _logistic if sample.target.classes else _linear
    fits = [solve(features, groups, y, sample.weights) for y in sample.outcomes.T]
    intercept, *others = (np.array(part).T for part in zip(*fits, strict=True))
    return Ridge(intercept, *others)


def _linear(x: Array, groups: Array, y: Array, w: Array) -> tuple[float, Array, Array, Array]:
    gram, moments, means, level = _centred_products(x, y, w)
    total, penalties = w @ (y - level) ** 2, np.ones(len(groups))
    for _ in range(UPDATES):
        weights, freedom = _solved(gram, moments, penalties)
        unexplained = np.maximum(total - weights @ (moments + penalties * weights), 1e-12 * len(y))
        noise = unexplained / max(len(y) - 1 - freedom.sum(), 1)
        penalties = _updated(groups, weights, noise * freedom, LEAST_PENALTY["numbers"])
    weights = _solved(gram, moments, penalties)[0]
    intercept = level - means @ weights
    return intercept, weights, penalties, y - intercept - x @ weights


def _logistic(x: Array, groups: Array, y: Array, w: Array) -> tuple[float, Array, Array, Array]:
    intercept = logit((w @ y + 0.5) / (len(y) + 1))
    weights, penalties = np.zeros(len(groups)), np.ones(len(groups))
    raw = np.full(len(y), intercept)

    def loss(raw: Array, weights: Array) -> float:
        return w @ (np.logaddexp(0, raw) - y * raw) + penalties @ weights**2 / 2

    for step in range(NEWTON_STEPS if np.ptp(y) else 0):
        p = expit(raw)
        spread = np.maximum(p * (1 - p), 1e-6)
        gram, moments, means, level = _centred_products(x, raw + (y - p) / spread, w * spread)
        if 0 < step < NEWTON_STEPS - 1:
            penalties = _updated(
                groups, *_solved(gram, moments, penalties), LEAST_PENALTY["classes"]
            )
        aim = _solved(gram, moments, penalties)[0]
        aimed_intercept = level - means @ aim
        change, before, share = aimed_intercept + x @ aim - raw, loss(raw, weights), 1.0
        while (
            share > 1e-3 and loss(raw + share * change, weights + share * (aim - weights)) > before
        ):
            share /= 2
        raw, weights = raw + share * change, weights + share * (aim - weights)
        intercept += share * (aimed_intercept - intercept)
    return intercept, weights, penalties, y - expit(raw)


def _centred_products(x: Array, y: Array, w: Array) -> tuple[Array, Array, Array, float]:
    """X'WX and X'Wy about the weighted means, and those means."""
    means, level = w @ x / w.sum(), w @ y / w.sum()
    gram = np.zeros((x.shape[1], x.shape[1]))
    for start in range(0, len(x), ROWS_PER_BLOCK):
        block = x[start : start + ROWS_PER_BLOCK] - means
        block *= np.sqrt(w[start : start + ROWS_PER_BLOCK, None])
        gram += block.T @ block
    return gram, (w * (y - level)) @ x, means, level


def _solved(gram: Array, moments: Array, penalties: Array) -> tuple[Array, Array]:
    """The weights, and each one's degrees of freedom."""
    penalties = penalties + 1e-12 * gram.diagonal()  # so that rounding leaves it positive definite
    inverse_root = lapack.dtrtri(np.linalg.cholesky(gram + np.diag(penalties)).T)[0]
    variances = np.einsum("ij,ij->i", inverse_root, inverse_root)
    return inverse_root @ (moments @ inverse_root), np.maximum(1 - penalties * variances, 1e-12)


def _updated(groups: Array, weights: Array, freedom: Array, least: float) -> Array:
    penalties = np.bincount(groups, freedom) / (np.bincount(groups, weights**2) + 1e-100)
    return np.clip(penalties, least, MOST_PENALTY)[groups]
