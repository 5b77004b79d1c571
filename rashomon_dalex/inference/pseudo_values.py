"""Scores that are no mean over rows, as values whose mean is the score and has its error.

Each is the score plus the row's influence on it. They take the target, predictions and weights.
"""

import numpy as np

from rashomon_dalex.arrays import Array


def of_rmse(y: Array, y_hat: Array, weights: Array) -> Array:
    squares = (y - y_hat) ** 2
    rmse = np.sqrt(np.average(squares, weights=weights))
    return (rmse + squares / rmse) / 2 if rmse else squares


def of_r2(y: Array, y_hat: Array, weights: Array) -> Array:
    errors, spread = (y - y_hat) ** 2, (y - np.average(y, weights=weights)) ** 2
    variance = np.average(spread, weights=weights)
    unexplained = np.average(errors, weights=weights) / variance
    return 1 - unexplained - (errors - unexplained * spread) / variance


def of_auc(y: Array, y_hat: Array, weights: Array) -> Array:
    """DeLong's: from the share of the other class that each row is ordered rightly against."""
    tie, positive, negative = _by_prediction(y, y_hat, weights)
    negative_below = 1 - (negative.cumsum() - negative / 2) / negative.sum()
    positive_above = (positive.cumsum() - positive / 2) / positive.sum()
    auc, share = positive @ negative_below / positive.sum(), positive.sum()
    return auc + np.where(
        y, (negative_below[tie] - auc) / share, (positive_above[tie] - auc) / negative.sum()
    )


def of_average_precision(y: Array, y_hat: Array, weights: Array) -> Array:
    """A row counts through its own precision, and through that of each positive row below it."""
    tie, positive, negative = _by_prediction(y, y_hat, weights)
    above = np.maximum((positive + negative).cumsum(), np.finfo(float).tiny)
    precision = positive.cumsum() / above
    score = positive @ precision / positive.sum()
    gain, loss = ((positive * part / above)[::-1].cumsum()[::-1][tie] for part in (1, precision))
    return score + (y * (precision[tie] - score + gain) - loss) / positive.sum()


def _by_prediction(y: Array, y_hat: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each row's place among the predictions, highest first, and each class's weight there."""
    tie, shares = np.unique(-y_hat, return_inverse=True)[1], weights / weights.sum()
    return tie, np.bincount(tie, shares * y), np.bincount(tie, shares * (1 - y))
