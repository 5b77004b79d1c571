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
TIMES_ROUNDED = 3
"""Rounded values crowd around their middle, where they tie more often than if spread evenly."""
MOST_REPEAT = 0.8
MOST_MIXED = 0.1
"""The share of repeated rare rows that may differ in the target. Copies never do."""


class Ties:
    def __init__(self, x: Array, positions: list[int], y: Array) -> None:
        """Only the columns of `x` at `positions` are compared."""
        self._columns = {j: x[:, j] for j in positions}
        self._with_y = {x.shape[1]: y} | self._columns
        hashes = np.zeros(len(x), dtype=np.uint64)
        for j, values in self._columns.items():
            hashes += _hashes(values, j)
        self._kinds, self._kind_hashes = pd.factorize(hashes)
        self._kinds_with_y, self._hashes_with_y = pd.factorize(hashes + _hashes(y, x.shape[1]))
        kind_of = np.empty(self._kinds_with_y.max() + 1, dtype=np.int64)
        kind_of[self._kinds_with_y] = self._kinds
        self._is_mixed = np.bincount(kind_of) > 1
        """For each kind of predictors, whether its rows differ in the target."""
        self._is_among_mixed = self._is_mixed[kind_of]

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
        train, test = _counts(self._kinds, n_train)
        return not _often_split(train[self._is_mixed], test[self._is_mixed], odds, SECOND_P_VALUE)

    def copies(self) -> Array | None:
        """Each row's kind, if rows that are too rare to tie by chance repeat."""
        is_rare, is_copy = _rare_repeats(
            self._columns, self._kinds, self._kind_hashes, ~self._is_mixed
        )
        if is_copy.any() and (is_rare & self._is_mixed).sum() <= MOST_MIXED * is_copy.sum():
            return self._kinds
        # Where the predictors tie by nature, only a finely measured target can show a copy.
        is_rare, is_copy = _rare_repeats(
            self._with_y, self._kinds_with_y, self._hashes_with_y, self._is_among_mixed
        )
        # Some values of a target are favoured, as list prices are, so most must repeat.
        is_most = is_copy.sum() > MOST_REPEAT * (is_rare & self._is_among_mixed).sum()
        return self._kinds_with_y if is_most else None


def _rare_repeats(
    columns: dict[int, Array], kinds: Array, kind_hashes: Array, is_eligible: Array
) -> tuple[Array, Array]:
    """The rare kinds, and the eligible among them that repeat, if more do than chance allows.

    Chance gives a row as many twins as there are kinds that differ from it in one column only,
    times the chance of a match in that column; or, if more, what independent columns would give.
    """
    sizes, none = np.bincount(kinds), np.zeros(len(kind_hashes), dtype=bool)
    repeats = (sizes > 1) & is_eligible

    def are_many(found: Array) -> bool:
        n_copies = (sizes[found] - 1).sum()
        return bool(found.sum() > FEWEST_REPEATED and n_copies >= LEAST_COPIES * len(kinds))

    one_of_each = np.empty(len(sizes), dtype=np.int64)
    one_of_each[kinds] = np.arange(len(kinds))
    by_neighbours, if_independent = np.zeros(len(sizes)), np.full(len(sizes), float(len(sizes)))
    for j, column in columns.items():
        if not are_many(repeats & (by_neighbours < RARE)):
            return none, none  # further columns could only explain more of the ties
        values = column[one_of_each]
        hashes = _hashes(values, j)
        match = np.maximum(_n_others(hashes) / len(sizes), _least_match(values))
        if_independent *= match
        by_neighbours = np.maximum(by_neighbours, _n_others(kind_hashes - hashes) * match)
    expected = np.maximum(by_neighbours, if_independent)
    is_rare = expected < RARE
    found, by_chance = is_rare & repeats, expected[is_rare].sum()
    is_beyond_chance = are_many(found) and found.sum() > FEWEST_REPEATED + TIMES_ROUNDED * by_chance
    return is_rare, found if is_beyond_chance else none


def _least_match(values: Array) -> float:
    """The chance that two values match if they are spread evenly, in their smallest step."""
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    return float(1 / (1 + steps.sum() / steps.min())) if len(steps) else 0.0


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
