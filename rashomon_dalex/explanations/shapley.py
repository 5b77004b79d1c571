"""Interventional SHAP values of all members at once, on the response scale.

These are the shap package's two model-agnostic algorithms: exact enumeration of the coalitions,
and antithetic permutations. Both add up to the prediction less the background's mean prediction.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import comb

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, distinct_rows
from rashomon_dalex.scoring.scorer import Scorer

MOST_ENUMERATED = 8
PAIRS_PER_CHUNK = 50_000


def algorithm(n_variables: int) -> str:
    return "exact" if n_variables <= MOST_ENUMERATED else "sampled"


def shap_values(scorer: Scorer, rows: Rows, background: Rows, seed: int, bar: Any) -> Array:
    """Members x rows x variables x outputs."""
    shares = background.row_weights / background.row_weights.sum()
    step, parts = max(1, PAIRS_PER_CHUNK // len(background)), []
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        if algorithm(len(rows.columns)) == "exact":
            parts.append(_enumerated(scorer, part, background.x, shares, bar))
        else:
            parts.append(_permuted(scorer, part, background.x, shares, seed, bar))
    return np.concatenate(parts, axis=1)


def _enumerated(scorer: Scorer, rows: Rows, background: Array, shares: Array, bar: Any) -> Array:
    p = len(rows.columns)
    coalitions = (np.arange(2**p)[:, None] >> np.arange(p)) & 1 == 1
    # Rows that are equal within a coalition, or background rows outside it, are scored once.
    plans = [
        (taken, distinct_rows(rows.x[:, taken]), distinct_rows(background[:, ~taken]))
        for taken in coalitions
    ]

    def mixtures() -> Iterator[Array]:
        for taken, (own, _), (others, _) in plans:
            yield np.where(taken, rows.x[own, None], background[others]).reshape(-1, len(taken))

    worths = []
    for (_, (own, of_rows), (others, of_background)), predictions in zip(
        plans, scorer.predict_each(rows, mixtures()), strict=True
    ):
        predictions = predictions.reshape(len(predictions), len(own), len(others), -1)
        worths.append((np.bincount(of_background, shares) @ predictions)[:, of_rows])
        bar.update(len(rows) / len(plans))
    without = coalitions.sum(axis=1, keepdims=True) - coalitions
    weights = np.where(coalitions, 1, -1) / (p * comb(p - 1, without))
    values = np.einsum("cj,cmrk->mrjk", weights, np.array(worths), optimize=True)
    # A variable that a member ignores must get no sign from rounding.
    return np.where(np.abs(values) < 1e-13 * np.abs(worths[-1]).max(), 0, values)


def _permuted(
    scorer: Scorer, rows: Rows, background: Array, shares: Array, seed: int, bar: Any
) -> Array:
    """Each background row has its own order of the variables, walked forwards and backwards."""
    p = len(rows.columns)
    turns = np.random.default_rng(seed).permuted(
        np.tile(np.arange(p), (len(background), 1)), axis=1
    )
    turns = np.concatenate([turns, p - 1 - turns])
    starts, shares = np.concatenate([background, background]), np.concatenate([shares, shares]) / 2

    mixtures = (
        np.where(turns < n_taken, rows.x[:, None], starts).reshape(-1, p)
        for n_taken in range(p + 1)
    )
    values, before = 0, None
    for n_taken, predictions in enumerate(scorer.predict_each(rows, mixtures)):
        after = predictions.reshape(len(predictions), len(rows), len(starts), -1)
        if before is not None:
            values = values + ((turns == n_taken - 1).T * shares) @ (after - before)
        before = after
        bar.update(len(rows) / (p + 1))
    return np.asarray(values)
