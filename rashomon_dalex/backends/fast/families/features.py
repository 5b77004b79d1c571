"""Columns as the centred, scaled functions that smooth models take."""

from typing import NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.scoring.query import FIRST_LEVEL, slots
from rashomon_dalex.scoring.splines import Basis, LevelBasis, SplineBasis

MOST_COLUMNS = 150
MOST_LEVELS = 300
"""Over all columns. Rarer levels count as an average one."""
FEWEST_LEVELS = 10
CURVED_COLUMNS = 20
ROWS_FOR_SHAPES = 2_000


class Feature(NamedTuple):
    basis: Basis
    n_plain: int
    """How many functions, from the first on, are a line, a level or the sign of a missing value."""
    sizes: Array
    """Each function's expected size beside the others: the wigglier, the smaller."""


def features_of(sample: Sample, n_knots: int = 2, stiffness: float = 0) -> dict[int, Feature]:
    """For the most relevant columns that vary. `stiffness` straightens a curve in sparse parts."""
    if (key := (n_knots, stiffness)) not in sample.memo:
        order = np.argsort(-sample.relevance, kind="stable")[:MOST_COLUMNS].tolist()
        found, levels_left = {}, MOST_LEVELS
        for place, j in enumerate(order):
            values = sample.surveyed.x[:, j]
            if sample.n_levels[j]:
                found[j] = _of_levels(values, sample.n_levels[j], max(FEWEST_LEVELS, levels_left))
                levels_left -= found[j].n_plain
            else:
                found[j] = _of_numbers(values, n_knots if place < CURVED_COLUMNS else 2, stiffness)
        sample.memo[key] = dict(sorted(found.items()))
    return sample.memo[key]


def design(functions: dict[int, Basis], x: Array) -> Array:
    return np.hstack([basis(x[:, j]) for j, basis in functions.items()])


def by_column(functions: dict[int, Basis], weights: Array) -> dict[int, Array]:
    """The rows of `weights`, which follow the columns of `design`."""
    edges = np.cumsum([basis.size for basis in functions.values()])
    return dict(zip(functions, np.split(weights, edges), strict=False))


def _of_levels(values: Array, n_levels: int, most: int) -> Feature:
    shares = np.bincount(slots(values, n_levels), minlength=n_levels + FIRST_LEVEL) / len(values)
    kept = np.argsort(-shares, kind="stable")[: min(most, np.count_nonzero(shares))]
    if len(kept) == np.count_nonzero(shares) == 2:
        kept = kept[:1]
    table = (np.arange(len(shares))[:, None] == kept) - shares[kept]
    table[shares == 0] = 0
    return Feature(
        LevelBasis(table * (2 if len(kept) == 1 else 1.5)), len(kept), np.ones(len(kept))
    )


def _of_numbers(values: Array, n_knots: int, stiffness: float) -> Feature:
    present = np.sort(values[~np.isnan(values)])
    if len(present) and present[0] < present[-1]:
        knots = _knots(present, n_knots)
        line = (knots - present.mean()) / present.std()
    else:
        knots, line = np.array([0.0, 1.0]), np.zeros(2)
    table = np.append(line, 0)[:, None]
    if missing := 1 - len(present) / len(values):
        table = np.column_stack([table, 2 * np.append(np.full(len(knots), -missing), 1 - missing)])
    n_plain, sizes = table.shape[1], np.ones(table.shape[1])
    if len(knots) > 2:
        curves, curve_sizes = _curves(present, knots, line, stiffness)
        table = np.hstack([table, np.vstack([curves, np.zeros(len(curve_sizes))])])
        sizes = np.append(sizes, curve_sizes)
    return Feature(SplineBasis(knots, table), n_plain, sizes)


def _knots(ascending: Array, n_knots: int) -> Array:
    """Values that occur, spaced evenly by a mix of their ranks and their sizes."""
    distinct, counts = np.unique(ascending, return_counts=True)
    if len(distinct) <= n_knots:
        return distinct
    ranks = np.cumsum(counts) - counts / 2
    place = 2 * (ranks - ranks[0]) / np.ptp(ranks) + (distinct - distinct[0]) / np.ptp(distinct)
    nearest = np.interp(np.linspace(0, 3, n_knots), place, np.arange(len(distinct))).round()
    return np.unique(distinct[nearest.astype(int)])


def _curves(ascending: Array, knots: Array, line: Array, stiffness: float) -> tuple[Array, Array]:
    """Demmler and Reinsch's basis, at the knots: uncorrelated curves, the smoothest first.

    A curve's slope changes at each knot by a random amount, whose variance is the distance between
    knots to the power 1 − `stiffness`. At 0 that is the usual penalty on the second derivative.
    """
    spacing = (line[2:] - line[:-2]) / 2
    bends = np.maximum(line[:, None] - line[1:-1], 0) * spacing ** ((1 - stiffness) / 2)
    table = np.column_stack([np.ones(len(knots)), line, bends])
    places = np.linspace(0, len(ascending) - 1, min(len(ascending), ROWS_FOR_SHAPES))
    at_rows = SplineBasis(knots, np.vstack([table, table[:1]]))(ascending[places.astype(int)])
    straight = np.linalg.lstsq(at_rows[:, :2], at_rows[:, 2:])[0]
    rest = at_rows[:, 2:] - at_rows[:, :2] @ straight
    variances, turns = np.linalg.eigh(rest.T @ rest / len(rest))
    kept = np.flatnonzero(variances > max(1e-9 * variances[-1], 1e-20))[::-1]
    sizes = np.sqrt(variances[kept])
    return (bends - table[:, :2] @ straight) @ turns[:, kept] / sizes, sizes / sizes.max(initial=0)
