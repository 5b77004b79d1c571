"""How many rows of a large table the quick plan trains on."""

from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError

ALL_ROWS_UP_TO = 50_000
GROWTH = 1 / 3
ROWS_OF_RAREST_CLASS = 2_000


def training_positions(
    dataset: Dataset, folds: Array, max_rows: Any, seed: int
) -> tuple[Array | None, list[str]]:
    """Positions among the training rows, or None for all; and a note if some are left out.

    Every row has the same chance, so the models' level and class shares stay those of the table.
    """
    n_rows = dataset.n_train
    if max_rows is None or "train" in dataset.full_frames:
        return None, []
    assert dataset.train.y is not None
    classes = dataset.train.y.astype(int) if dataset.target.classes else np.zeros(n_rows, int)
    size = _enough(classes, dataset.train.row_weights) if max_rows == "auto" else max_rows
    if size >= n_rows:
        return None, []
    # Even steps through the rows in this order give each class and fold its share.
    order = np.lexsort([np.random.default_rng(seed).random(n_rows), folds, classes])
    positions = np.sort(order[((np.arange(size) + 0.5) * n_rows / size).astype(int)])
    cells = classes * (folds.max() + 1) + folds
    if len(np.unique(cells[positions])) < len(np.unique(cells)):
        raise InputError(f"max_rows={max_rows} is too few to give each fold its classes. Raise it.")
    return positions, [
        f"The models were trained on a random {size:,} of the {n_rows:,} training rows, to save "
        "time. max_rows=None takes all."
    ]


def _enough(classes: Array, weights: Array) -> int:
    """It grows with the cube root of the rows. Rare classes and uneven weights need more."""
    n_rows = len(classes)
    effective = weights.sum() ** 2 / (weights**2).sum()
    counts = np.bincount(classes[weights > 0])
    share = (ALL_ROWS_UP_TO / effective) ** (1 - GROWTH)
    return round(n_rows * max(share, ROWS_OF_RAREST_CLASS / counts[counts > 0].min()))
