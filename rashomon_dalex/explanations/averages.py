"""Curves that average single rows' curves: partial dependence, and dalex's kernel profiles."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, distinct_rows
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.scoring.means import direct_mean, from_summands, has_direct_mean, summands
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.scorer import Scorer

ROWS_COMPARED = 20_000
NO_ROWS = np.empty(0, dtype=int)


@dataclass(frozen=True, eq=False)
class Averages:
    curves: Array
    """Members x groups x grid points x outputs; NaN where a group has no rows to average."""
    ice: Array
    """The members' mean curve of each kept row: rows x grid points x outputs."""


def partial_dependence(
    scorer: Scorer,
    query: Query,
    groups: Groups,
    bar: Any,
    kept: Array = NO_ROWS,
    unchanged: Rows | None = None,
) -> Averages:
    """If the query's rows were changed, their `unchanged` form decides their groups."""
    unchanged = query.rows if unchanged is None else unchanged
    if scorer.in_process:
        scorer.engines()
        needed = dict.fromkeys(one for model in scorer.models for one in summands(model, query))
        if direct := [model for model in needed if has_direct_mean(model, query)]:
            others = replace(scorer, models=[model for model in needed if model not in direct])
            found = _row_by_row(others, query, groups, bar, NO_ROWS, unchanged).curves
            curves = dict(zip(others.models, found, strict=True))
            weights = groups.weights(unchanged)
            for model in direct:
                curves[model] = np.array([direct_mean(model, query, w) for w in weights])
            of_members = [from_summands(model, query, curves) for model in scorer.models]
            return Averages(np.array(of_members), mean_ice(scorer, query, kept))
    return _row_by_row(scorer, query, groups, bar, kept, unchanged)


def mean_ice(scorer: Scorer, query: Query, kept: Array) -> Array:
    batches = scorer.answer(Query(query.rows[kept], query.sweeps))
    none = np.empty((0, query.width, scorer.target.n_outputs))
    return np.concatenate([none, *(batch.mean(axis=0) for _, batch in batches)])


def _row_by_row(
    scorer: Scorer, query: Query, groups: Groups, bar: Any, kept: Array, unchanged: Rows
) -> Averages:
    shape = (len(scorer.models), len(groups), query.width, scorer.target.n_outputs)
    sums, totals = np.zeros(shape), np.zeros(len(groups))
    ice = np.empty((len(kept), *shape[2:]))
    if not scorer.models:
        bar.update(len(query.rows))
        return Averages(sums, ice)
    for start in range(0, len(query.rows), ROWS_COMPARED):
        chunk = slice(start, start + ROWS_COMPARED)
        # Tables of few, discrete columns repeat many rows, which need scoring only once.
        firsts, kinds = distinct_rows(query.rows.x[chunk])
        weights = np.array([np.bincount(kinds, w) for w in groups.weights(unchanged[chunk])])
        totals += weights.sum(axis=1)
        kept_here = np.flatnonzero((kept >= chunk.start) & (kept < chunk.stop))
        kept_kinds = kinds[kept[kept_here] - start]
        for part, batch in scorer.answer(Query(query.rows[start + firsts], query.sweeps)):
            sums += (weights[:, part] @ batch.reshape(*batch.shape[:2], -1)).reshape(shape)
            inside = (kept_kinds >= part.start) & (kept_kinds < part.stop)
            rows = kept_kinds[inside] - part.start
            ice[kept_here[inside]] = sum(member[rows] for member in batch) / len(batch)
            bar.update((part.stop - part.start) * len(kinds) / len(firsts))
    with np.errstate(invalid="ignore"):
        return Averages(sums / totals[:, None, None], ice)


def over_batches(batches: Iterable[Rows], groups: Groups, means: Callable[[Rows], Array]) -> Array:
    """Members x groups x points x outputs over all rows, from such `means` of each batch."""
    sums, totals = np.zeros(()), np.zeros((len(groups), 1, 1))
    for rows in batches:
        weights = groups.weights(rows).sum(axis=1)[:, None, None]
        sums, totals = sums + np.nan_to_num(means(rows)) * weights, totals + weights
    with np.errstate(invalid="ignore"):
        return sums / totals


def kernel_profile(
    scorer: Scorer,
    query: Query,
    batches: Iterable[Rows],
    groups: Groups,
    bar: Any,
    *,
    span: float,
    accumulate: bool,
) -> Array:
    """dalex's conditional profile or, if `accumulate`, its accumulated one before centring."""
    shape = (len(scorer.models), len(groups), query.width, scorer.target.n_outputs)
    sums, totals = np.zeros(shape), np.zeros((len(groups), query.width))
    answers = (
        (rows[part], batch)
        for rows in batches
        for part, batch in scorer.answer(Query(rows, query.sweeps))
    )
    for rows, batch in answers:
        weights, nearness = groups.weights(rows), _nearness(Query(rows, query.sweeps), span)
        totals += weights @ nearness
        for member, curves in enumerate(batch):
            if accumulate:
                curves = np.diff(curves, axis=1, prepend=0)
                curves[:, query.edges[:-1]] = 0
            weighted = (curves * nearness[..., None]).reshape(len(curves), -1)
            sums[member] += (weights @ weighted).reshape(shape[1:])
        bar.update(len(rows))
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
