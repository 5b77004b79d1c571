"""Apley and Zhu's accumulated local effects, with the grid values as the edges of the bins."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.grids import Groups
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer

COMPARED_QUANTILES = np.linspace(0, 1, 100)


@dataclass(frozen=True, eq=False)
class _Steps:
    """How one group's curve of one variable is built, from each row's step across its bin."""

    sweep: Sweep
    edges: Array
    """The points of the grid that bound the bins, in the order of accumulation."""
    rows: Array
    bins: Array
    edge_weights: Array
    """For centring."""


def local_effects(scorer: Scorer, query: Query, groups: Groups, bar: Any) -> Array:
    """Members x groups x grid points x outputs, centred on zero; NaN beyond a group's rows."""
    rows = query.rows
    curves = np.full(
        (len(scorer.models), len(groups), query.width, scorer.target.n_outputs), np.nan
    )
    plans = [
        (group, points, steps)
        for sweep, points in query.spans()
        for group, weights in enumerate(groups.weights(rows))
        if (steps := _plan(rows, weights, sweep)) is not None
    ]

    def at_both_edges() -> Iterator[Array]:
        for _, _, steps in plans:
            for edges in (steps.edges[:-1], steps.edges[1:]):
                x = rows.x[steps.rows]
                x[:, steps.sweep.position] = steps.sweep.grid[edges[steps.bins]]
                yield x

    predictions = scorer.predict_each(rows, at_both_edges())
    for group, points, steps in plans:
        lower, upper = next(predictions), next(predictions)
        at_edges = _accumulated(upper - lower, steps, rows.row_weights[steps.rows])
        if rows.columns[steps.sweep.position].is_categorical:
            curves[:, group, points][:, steps.edges] = at_edges
        else:
            curves[:, group, points] = _across_empty_bins(at_edges, steps)
        bar.update(len(rows) / len(plans))
    return curves


def _plan(rows: Rows, weights: Array, sweep: Sweep) -> _Steps | None:
    values, grid = rows.x[:, sweep.position], sweep.grid
    if rows.columns[sweep.position].is_categorical:
        return _plan_levels(rows, weights, sweep)
    inside = np.flatnonzero((weights > 0) & (values >= grid[0]) & (values <= grid[-1]))
    if len(inside) == 0 or len(grid) < 2:
        return None
    # An empty bin joins the next, as a zero effect there would flatten the curve.
    uppers, bins = np.unique(
        np.maximum(np.searchsorted(grid, values[inside]), 1), return_inverse=True
    )
    in_bin = np.bincount(bins, weights[inside])
    edge_weights = np.append(in_bin, 0) + np.append(0, in_bin)
    return _Steps(sweep, np.append(uppers[0] - 1, uppers), inside, bins, edge_weights)


def _plan_levels(rows: Rows, weights: Array, sweep: Sweep) -> _Steps | None:
    values = rows.x[:, sweep.position]
    members = [np.flatnonzero((values == code) & (weights > 0)) for code in sweep.grid]
    edges = np.array([point for point in np.argsort(sweep.grid) if len(members[point])])
    if len(edges) < 2:
        return None
    if not rows.columns[sweep.position].is_ordered and len(edges) > 2:
        edges = edges[_by_similarity(rows, sweep.position, [members[point] for point in edges])]
    # The step between two neighbouring levels is averaged over the rows of both.
    pairs = [np.append(members[a], members[b]) for a, b in pairwise(edges)]
    bins = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
    in_level = np.array([weights[members[point]].sum() for point in edges])
    return _Steps(sweep, edges, np.concatenate(pairs), bins, in_level)


def _by_similarity(rows: Rows, own: int, members: list[Array]) -> Array:
    """Levels along the first axis of a scaling of how much their other variables differ."""
    distances = np.zeros((len(members), len(members)))
    for j, column in enumerate(rows.columns):
        values = rows.x[:, j]
        if j == own or np.isnan(values).all():
            continue
        if column.is_categorical:
            codes = np.unique(values, return_inverse=True)[1]
            shares = np.array(
                [np.bincount(codes[m], minlength=codes.max() + 1) / len(m) for m in members]
            )
            distances += [np.abs(shares - level).sum(axis=1) / 2 for level in shares]
        else:
            cuts = np.nanquantile(values, COMPARED_QUANTILES)
            below = np.array(
                [np.searchsorted(np.sort(values[m]), cuts, "right") / len(m) for m in members]
            )
            distances += [np.abs(below - level).max(axis=1) for level in below]
    centring = np.eye(len(members)) - 1 / len(members)
    axis = np.linalg.eigh(-centring @ distances**2 @ centring)[1][:, -1]
    return np.argsort(axis.round(10), kind="stable")


def _accumulated(differences: Array, steps: _Steps, weights: Array) -> Array:
    sums = np.zeros((len(steps.edges), len(differences), differences.shape[2]))
    np.add.at(sums, steps.bins + 1, differences.transpose(1, 0, 2) * weights[:, None, None])
    sums[1:] /= np.bincount(steps.bins, weights)[:, None, None]
    curve = np.cumsum(sums, axis=0)
    return (curve - np.average(curve, axis=0, weights=steps.edge_weights)).transpose(1, 0, 2)


def _across_empty_bins(at_edges: Array, steps: _Steps) -> Array:
    grid = steps.sweep.grid
    place = np.interp(grid, grid[steps.edges], np.arange(len(steps.edges)), np.nan, np.nan)
    below = np.minimum(np.nan_to_num(place).astype(int), len(steps.edges) - 2)
    share = (place - below)[:, None]
    return at_edges[:, below] * (1 - share) + at_edges[:, below + 1] * share
