"""Inverse links, from a model's raw sums to its outputs. The last axis holds the outputs."""

from collections.abc import Callable

import numpy as np

from rashomon_dalex.arrays import Array

Link = Callable[[Array], Array]


def identity(raw: Array) -> Array:
    return raw


def logistic(raw: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-raw))


def softmax(raw: Array) -> Array:
    return shares(np.exp(raw - raw.max(axis=-1, keepdims=True)))


def shares(votes: Array) -> Array:
    total = votes.sum(axis=-1, keepdims=True)
    return votes / np.where(total > 0, total, 1)


def in_float32(link: Link) -> Link:
    """The link as XGBoost applies it. An ensemble's logit magnifies this rounding near 1."""
    return lambda raw: link(raw.astype(np.float32)).astype(np.float64)
