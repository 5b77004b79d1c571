"""Curves that average single rows' curves: partial dependence, and dalex's kernel profiles."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.explanations.grids import Groups
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.scorer import Scorer

NO_ROWS = np.empty(0, dtype=int)


@dataclass(frozen=True, eq=False)
class Averages:
    curves: Array
    """Members x groups x grid points x outputs; NaN where a group has no rows to average."""
    ice: Array
    """The members' mean curve of each kept row: rows x grid points x outputs."""


def partial_dependence(
    scorer: Scorer, query: Query, groups: Groups, bar: Any, kept: Array = NO_ROWS
) -> Averages:
    shape = (len(scorer.models), len(groups), query.width, scorer.target.n_outputs)
    sums, totals, ice = np.zeros(shape), np.zeros(len(groups)), []
    for part, batch in scorer.answer(query):
        weights = groups.weights(query.rows, part)
        sums += (weights @ batch.reshape(*batch.shape[:2], -1)).reshape(shape)
        totals += weights.sum(axis=1)
        rows = kept[(kept >= part.start) & (kept < part.stop)] - part.start
        ice.append(sum(member[rows] for member in batch) / len(batch))
        bar.update(part.stop - part.start)
    with np.errstate(invalid="ignore"):
        return Averages(sums / totals[:, None, None], np.concatenate(ice))


def kernel_profile(
    scorer: Scorer, query: Query, groups: Groups, bar: Any, *, span: float, accumulate: bool
) -> Array:
    """dalex's conditional profile or, if `accumulate`, its accumulated one before centring."""
    shape = (len(scorer.models), len(groups), query.width, scorer.target.n_outputs)
    sums, totals = np.zeros(shape), np.zeros((len(groups), query.width))
    for part, batch in scorer.answer(query):
        weights, nearness = groups.weights(query.rows, part), _nearness(query[part], span)
        totals += weights @ nearness
        for member, curves in enumerate(batch):
            if accumulate:
                curves = np.diff(curves, axis=1, prepend=0)
                curves[:, query.edges[:-1]] = 0
            weighted = (curves * nearness[..., None]).reshape(len(curves), -1)
            sums[member] += (weights @ weighted).reshape(shape[1:])
        bar.update(part.stop - part.start)
    with np.errstate(invalid="ignore"):
        means = sums / totals[..., None]
    if accumulate:
        for _, points in query.spans():
            means[:, :, points] = np.nancumsum(means[:, :, points], axis=2)
    return means


def _nearness(query: Query, span: float) -> Array:
    """Rows x grid points: a Gaussian kernel over numbers, and equality for levels."""
    parts = []
    for sweep in query.sweeps:
        gaps = query.rows.x[:, [sweep.position]] - sweep.grid
        if query.rows.columns[sweep.position].is_categorical:
            parts.append(gaps == 0)
        else:
            parts.append(
                np.nan_to_num(np.exp(-0.5 * (gaps / (np.ptp(sweep.grid) or 1) / span) ** 2))
            )
    return np.hstack(parts).astype(float)
