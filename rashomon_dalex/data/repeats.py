"""Keep copies of a row from passing for new evidence, in the ranking and in variances."""

from collections.abc import Collection, Hashable
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.ties import Ties
from rashomon_dalex.errors import InputError

COMMON = 10
"""A row that repeats this many times as often as the usual copied row is a natural tie."""


def with_repeats_settled(dataset: Dataset, ignored: Collection[Hashable] = ()) -> Dataset:
    """Refuse test rows that overlap the training rows, and make the copies of a row one unit.

    Rows are compared in the target and the explained columns, but for those `ignored`.
    """
    rows, n_train, explained = dataset.rows, dataset.n_train, dataset.positions(None)
    assert rows.y is not None
    compared = [j for j in explained if rows.names[j] not in ignored] or explained
    ties, n_test = Ties(rows.x, compared, rows.y), len(rows) - n_train
    kinds = ties.copies()
    if n_train and n_test and ties.test_overlaps(n_train, kinds is not None):
        raise _overlap(ties.n_shared(n_train), n_test)
    if kinds is None:
        return dataset
    found = f"{len(rows) - kinds.max() - 1:,} of {len(rows):,} rows repeat another, beyond chance."
    if dataset.full_frames:
        return dataset.noting(
            f"In a sample from the cluster, {found} There they count as new rows, which flatters "
            "the scores. Remove the copies, or name what they share in split_by=."
        )
    kinds = _without_common(kinds)
    units = kinds if dataset.units is None else _joined(kinds, dataset.units)
    dataset = replace(dataset, units=units).noting(
        f"{found} Copies stay together in any split or fold made here, and count once in a "
        "variance."
    )
    is_seen = np.isin(kinds[n_train:], kinds[:n_train])
    if 2 * is_seen.sum() > n_test:
        raise _overlap(int(is_seen.sum()), n_test)
    if not is_seen.any():
        return dataset
    kept = np.append(np.ones(n_train, dtype=bool), ~is_seen)
    return replace(dataset, rows=rows[kept], units=units[kept]).noting(
        f"Test rows left out as copies of training rows: {is_seen.sum():,} of {n_test:,}."
    )


def _without_common(kinds: Array) -> Array:
    """Each row's kind, or a code of its own where the kind is too common to be one row's copies."""
    sizes = np.bincount(kinds)
    is_common = sizes > COMMON * np.median(sizes[sizes > 1])
    return np.where(is_common[kinds], len(sizes) + np.arange(len(kinds)), kinds)


def _joined(kinds: Array, units: Array) -> Array:
    """Units that share a kind of row become one."""
    ends = (units, units.max() + 1 + kinds)
    links = coo_array((np.ones(len(units)), ends), shape=(ends[1].max() + 1,) * 2)
    return connected_components(links, directed=False)[1][units]


def _overlap(n_shared: int, n_test: int) -> InputError:
    return InputError(
        f"The test and training data hold the same rows, beyond chance: {n_shared:,} of the "
        f"{n_test:,} test rows. Ranking on them would crown the most overfitted model. Test on "
        "rows that the models were not trained on, with all copies of a row on one side."
    )
