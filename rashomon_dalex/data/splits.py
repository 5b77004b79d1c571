"""Test rows and cross-validation folds, stratified by class, with units kept whole."""

import numpy as np

from rashomon_dalex.arrays import Array


def hold_out(strata: Array, units: Array, share: float, rng: np.random.Generator) -> Array:
    """A mask of about `share` of the rows of each stratum. Each stratum keeps a training unit."""
    held = np.zeros(units.max() + 1, dtype=bool)
    for members, sizes in _shuffled_units(strata, units, rng):
        taken = np.cumsum(sizes) - sizes / 2 <= share * sizes.sum()
        taken[0], taken[-1] = True, False
        held[members] = taken
    return held[units]


def assign_folds(strata: Array, units: Array, n_folds: int, rng: np.random.Generator) -> Array:
    folds = np.zeros(units.max() + 1, dtype=np.int64)
    dealt = np.concatenate([members for members, _ in _shuffled_units(strata, units, rng)])
    folds[dealt] = np.arange(len(dealt)) % n_folds
    return folds[units]


def _shuffled_units(
    strata: Array, units: Array, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """For each stratum, its units in random order and their sizes.

    A unit of mixed classes counts under its rarest, which is the one that needs spreading.
    """
    sizes = np.bincount(units)
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    unit_strata = np.full(len(sizes), len(rarity))
    np.minimum.at(unit_strata, units, rarity[strata])
    found = np.unique(unit_strata[sizes > 0])
    groups = [rng.permutation(np.flatnonzero(unit_strata == stratum)) for stratum in found]
    return [(members, sizes[members]) for members in groups]
