"""Which rows each fit sees, so that a model without a fold owes nothing to that fold.

Early stopping and stacking need validation rows. A trial leaves out two folds, and each is the
validation part for the other's model. So five folds need three trials, not twenty.
"""

from typing import NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array

FEWEST_FOLDS_TO_PAIR = 4
VALIDATION_PARTS = 4
ALL_ROWS_UP_TO = 20_000
GROWTH = 0.6


class Trial(NamedTuple):
    rows: Array
    """Positions among the training rows."""
    parts: dict[int, Array]
    """For each fold whose model it tunes, the validation rows."""


def trials_of(folds: Array, units: Array, n_folds: int, seed: int) -> list[Trial]:
    trials = []
    if n_folds >= FEWEST_FOLDS_TO_PAIR:
        for fold in range(0, n_folds, 2):
            other = (fold + 1) % n_folds
            parts = {fold: np.flatnonzero(folds == other)}
            if other:  # otherwise the count is odd, and the first fold has its trial already
                parts[other] = np.flatnonzero(folds == fold)
            trials.append(Trial(np.flatnonzero((folds != fold) & (folds != other)), parts))
        return trials
    for fold in range(n_folds):
        rest = np.flatnonzero(folds != fold)
        found, own = np.unique(units[rest], return_inverse=True)
        held = np.random.default_rng(seed).permutation(len(found))[own] % VALIDATION_PARTS == 0
        # A single unit cannot be split, and validates itself.
        trials.append(Trial(rest if held.all() else rest[~held], {fold: rest[held]}))
    return trials


def rows_allowed(n_rows: int, share: float) -> int:
    """The budget of one fit. It grows without end, but more slowly than the table."""
    whole = share * ALL_ROWS_UP_TO
    return min(n_rows, round(whole * (n_rows / whole) ** GROWTH))
