"""Rows made to expose any difference between a formula and the model it was read from."""

from collections.abc import Sequence

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.model import Formula

ROWS_PER_KIND = 48
ROWS_PER_FORMULA = 16
OFTEN_REACHED = 64
MOST_FREQUENT = 3
UNSEEN_LEVEL = "a level that no model has seen"


def complete_probes(sample: Rows, formulas: Sequence[Formula]) -> Rows:
    """Real rows, every level, zeros, and values at and just below split points; none missing."""
    rng = np.random.default_rng(0)
    filled = _filled(sample.x)
    is_numeric = np.array([not column.is_categorical for column in sample.columns])

    def drawn(size: int) -> Array:
        return filled[rng.integers(len(filled), size=size)]

    with_levels = drawn(max(ROWS_PER_KIND, *(len(column.levels) for column in sample.columns)))
    for j in np.flatnonzero(~is_numeric):
        n_levels = len(sample.columns[j].levels)
        with_levels[:, j] = rng.permutation(len(with_levels)) % n_levels if n_levels else np.nan
    with_zeros = drawn(ROWS_PER_KIND)
    with_zeros[(rng.random(with_zeros.shape) < 0.3) & is_numeric] = 0
    at_splits = [_at_splits(drawn(ROWS_PER_FORMULA), formula, rng) for formula in formulas]
    return sample.with_x(np.vstack([filled[:ROWS_PER_KIND], with_levels, with_zeros, *at_splits]))


def notable_values(rows: Rows) -> Array:
    """Each column's least, greatest and most frequent values, where codes such as −999 are."""
    notable = np.full((2 + MOST_FREQUENT, len(rows.columns)), np.nan)
    for j, values in enumerate(rows.x.T):
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if len(distinct):
            frequent = np.argsort(-counts, kind="stable")[:MOST_FREQUENT]
            notable[:, j] = np.resize(distinct[[0, -1, *frequent]], len(notable))
    return notable


def notable_probes(sample: Rows, notable: Array) -> Rows:
    """Each notable value in many real rows, as only some rows reach the splits where it counts."""
    rng = np.random.default_rng(2)
    values = np.repeat(notable, ROWS_PER_KIND, axis=0)
    x = _filled(sample.x)[rng.integers(len(sample), size=len(values))]
    is_set = (rng.random(x.shape) < 0.4) & ~np.isnan(values)
    return sample.with_x(np.where(is_set, values, x))


def incomplete_probes(sample: Rows, *, unseen_levels: bool) -> Rows:
    """Each column missing somewhere and, if asked, a new level in each categorical column."""
    rng = np.random.default_rng(1)
    x = sample.x[rng.integers(len(sample), size=2 * ROWS_PER_KIND)]
    # Also the rows' own missing values become the usual one, the only one that formulas serve.
    x[np.isnan(x) | (rng.random(x.shape) < np.linspace(0.05, 0.5, len(x))[:, None])] = np.nan
    x[-1] = np.nan
    rows = sample.with_x(x)
    for j, column in enumerate(sample.columns if unseen_levels else ()):
        if column.is_categorical:
            x[:-1][rng.random(len(x) - 1) < 0.2, j] = len(column.levels)
            rows = rows.with_column(j, column.with_levels([UNSEEN_LEVEL]))
    return rows


def _filled(x: Array) -> Array:
    missing = np.isnan(x)
    first_present = x[missing.argmin(axis=0), np.arange(x.shape[1])]
    return np.where(missing, np.nan_to_num(first_present), x)


def _at_splits(x: Array, formula: Formula, rng: np.random.Generator) -> Array:
    columns, thresholds = formula.split_points()
    if len(columns) == 0:
        return x[:0]
    for row in x:
        anywhere = rng.integers(len(columns), size=len(row))
        near_roots = len(columns) - 1 - rng.integers(min(len(columns), OFTEN_REACHED), size=2)
        picked = np.concatenate([anywhere, near_roots])
        at = thresholds[picked]
        row[columns[picked]] = np.where(rng.random(len(at)) < 0.5, at, np.nextafter(at, -np.inf))
    return x
