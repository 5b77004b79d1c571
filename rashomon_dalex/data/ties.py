"""Equal rows: the natural ties of discrete data, told apart from copies.

Rows are compared by 64-bit hashes, and equal rows are said to be of one kind.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from rashomon_dalex.arrays import Array

P_VALUE = 1e-6
SECOND_P_VALUE = 1e-3
"""For a question that is asked only once the ties are known to be beyond chance."""
TIMES_CHANCE = 2
"""In a large table a slight shift between training and test rows is significant too."""
LEAST_OVERLAP = 0.01
"""A share of the test rows."""
LEAST_COPIES = 0.02
"""A share of all rows. Fewer move even a memorising model's RMSE by under a third of ε = 0.05."""
RARE = 0.1
"""A row is rare if chance would give it fewer twins than this."""
FEWEST_REPEATED = 6
"""So few rows may well tie by chance."""
MOST_MIXED = 0.1
"""The share of repeated rare rows that may differ in the target. Copies never do."""


class Ties:
    def __init__(self, x: Array, positions: list[int], y: Array) -> None:
        """Only the columns of `x` at `positions` are compared."""
        self._x, self._positions = x, positions
        hashes = np.zeros(len(x), dtype=np.uint64)
        for j in positions:
            hashes += _hashes(x[:, j], j)
        self.kinds, self._kind_hashes = pd.factorize(hashes)
        """A code for each row's predictors."""
        self._kinds_with_y = pd.factorize(hashes + _hashes(y, x.shape[1]))[0]
        self.sizes = np.bincount(self.kinds)
        kind_of = np.empty(self._kinds_with_y.max() + 1, dtype=np.int64)
        kind_of[self._kinds_with_y] = self.kinds
        self._is_mixed = np.bincount(kind_of) > 1
        """For each kind, whether its rows differ in the target."""

    def n_shared(self, n_train: int) -> int:
        """How many test rows equal a training row, target included."""
        train, test = _counts(self._kinds_with_y, n_train)
        return int(test[train > 0].sum())

    def test_overlaps(self, n_train: int, has_copies: bool) -> bool:
        """Whether the rows after the first `n_train` copy some of those.

        If the test rows are new, a row that occurs twice is split between the two parts, rather
        than twice in the training rows, with odds of 2 n_test : n_train.
        """
        train, test = _counts(self._kinds_with_y, n_train)
        if n_train > FEWEST_REPEATED and (train == test).all():
            return True
        odds = 2 * test.sum() / n_train
        if ((train == 1) & (test == 1)).sum() < LEAST_OVERLAP * test.sum():
            return False
        if not _often_split(train, test, odds, SECOND_P_VALUE if has_copies else P_VALUE):
            return False
        # A design that is run again repeats the predictors too, but with new outcomes.
        train, test = _counts(self.kinds, n_train)
        return not _often_split(train[self._is_mixed], test[self._is_mixed], odds, SECOND_P_VALUE)

    def has_copies(self) -> bool:
        """Whether rows that are too rare to tie by chance repeat, and with the same target."""
        is_copied = (self.sizes > 1) & ~self._is_mixed
        if not self._are_many(is_copied):
            return False
        expected = self._expected_twins(is_copied)
        is_rare = expected < RARE
        found = (is_rare & is_copied).sum()
        return bool(
            self._are_many(is_rare & is_copied)
            and found > FEWEST_REPEATED + TIMES_CHANCE * expected[is_rare].sum()
            and (is_rare & self._is_mixed).sum() <= MOST_MIXED * found
        )

    def _are_many(self, kinds: Array) -> bool:
        n_copies = (self.sizes[kinds] - 1).sum()
        return bool(kinds.sum() > FEWEST_REPEATED and n_copies >= LEAST_COPIES * len(self.kinds))

    def _expected_twins(self, is_copied: Array) -> Array:
        """For each kind, the twins that chance would give it, judged by the other kinds alone.

        That is the kinds that differ in one column only, times the chance of a match in that
        column; or, if more, the twins that independent columns would give.
        """
        n_kinds = len(self.sizes)
        one_of_each = np.empty(n_kinds, dtype=np.int64)
        one_of_each[self.kinds] = np.arange(len(self.kinds))
        by_neighbours, if_independent = np.zeros(n_kinds), np.full(n_kinds, float(n_kinds))
        for j in self._positions:
            hashes = _hashes(self._x[one_of_each, j], j)
            share = _n_others(hashes) / n_kinds
            if_independent *= share
            if share.any():
                neighbours = _n_others(self._kind_hashes - hashes)
                by_neighbours = np.maximum(by_neighbours, neighbours * share)
            if not self._are_many(is_copied & (by_neighbours < RARE)):
                break  # further columns could only explain more of the ties
        else:
            return np.maximum(by_neighbours, if_independent)
        return by_neighbours


def _hashes(values: Array, salt: int) -> Array:
    """Fractions count to single precision, so a copy that went through a file is still one."""
    with np.errstate(over="ignore"):
        short = np.where(values == np.round(values), values, values.astype(np.float32))
    bits = np.where(np.isnan(values), np.nan, short + 0.0).view(np.uint64)
    return pd.util.hash_array(pd.util.hash_array(bits) + np.uint64(salt))


def _n_others(hashes: Array) -> Array:
    codes = pd.factorize(hashes)[0]
    return np.bincount(codes)[codes] - 1


def _counts(kinds: Array, n_train: int) -> tuple[Array, Array]:
    """How often each kind occurs among the training rows, and among the test rows."""
    train, test = (np.bincount(k, minlength=kinds.max() + 1) for k in np.split(kinds, [n_train]))
    return train, test


def _often_split(train: Array, test: Array, odds: float, p_value: float) -> bool:
    """A binomial test of the kinds that occur twice: one in each part, against two in training."""
    split, together = ((train == 1) & (test == 1)).sum(), ((train == 2) & (test == 0)).sum()
    is_significant = bdtrc(split - 1, split + together, odds / (1 + odds)) < p_value
    return bool(split > TIMES_CHANCE * odds * together and is_significant)
