"""Signs that a partial dependence curve misleads."""

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array

CANCELLED_SHARE = 0.15
"""The average keeps less than this share of the individual curves' variance."""
MATERIAL_SHARE = 0.25
"""The individual curves move by at least this share of the predictions' standard deviation."""
EXPLAINED_SHARE = 0.25
STRONG_CORRELATION = 0.7
FEWEST_ROWS = 30


def cancels_out(ice: Array, prediction_sd: float) -> bool:
    """Whether sizeable individual curves (rows x grid points) all but vanish in their average."""
    centred = ice - ice.mean(axis=1, keepdims=True)
    individual, kept = np.mean(centred**2), np.mean(centred.mean(axis=0) ** 2)
    material = np.sqrt(individual) > MATERIAL_SHARE * prediction_sd > 0
    return bool(len(ice) >= FEWEST_ROWS and material and kept < CANCELLED_SHARE * individual)


def best_splitter(
    ice: Array, x: Array, is_categorical: list[bool], own: int
) -> tuple[int, float, float] | None:
    """The column whose one cut best separates the curves' shapes, and its values on either side."""
    centred = ice - ice.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    shape = np.linalg.svd(centred, full_matrices=False)[0][:, 0]
    explained, sides = np.zeros(x.shape[1]), {}
    for j in set(range(x.shape[1])) - {own}:
        values, codes = np.unique(x[:, j], return_inverse=True)
        counts, sums = np.bincount(codes), np.bincount(codes, shape)
        if is_categorical[j] and len(counts) > len(x) / 10:
            continue  # that many levels can separate anything
        order = np.argsort(sums / counts) if is_categorical[j] else np.arange(len(counts))
        left, total = np.cumsum(counts[order])[:-1], np.cumsum(sums[order])[:-1]
        if len(gains := total**2 * len(x) / (left * (len(x) - left))):
            explained[j], sides[j] = gains.max(), values[order][gains.argmax() :][:2]
    best = int(explained.argmax())
    return (best, sides[best][0], sides[best][1]) if explained[best] >= EXPLAINED_SHARE else None


def strong_partners(x: Array) -> dict[int, tuple[int, float]]:
    """For each column with a strong rank correlation, its closest partner and that correlation."""
    if len(x) < FEWEST_ROWS or x.shape[1] < 2:
        return {}
    ranks = pd.DataFrame(x).rank()
    if np.isnan(x).any():
        correlations = ranks.corr(min_periods=FEWEST_ROWS).to_numpy()
    else:
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = np.corrcoef(ranks.to_numpy(), rowvar=False)
    correlations = np.nan_to_num(correlations) * (1 - np.eye(x.shape[1]))
    closest = np.abs(correlations).argmax(axis=1)
    return {
        j: (int(k), float(correlations[j, k]))
        for j, k in enumerate(closest)
        if abs(correlations[j, k]) >= STRONG_CORRELATION
    }
