"""Apley and Zhu's accumulated local effects.

Within a bin, the curve follows the mean of the curves of the bin's own rows. So a bin can be wider
than a step of the grid, and a jump or a bend inside it keeps its place.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.grids import FEW_VALUES
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.inference.averaging import Averaging
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer

WIDE_BINS = 16
COMPARED_QUANTILES = np.linspace(0, 1, 100)


@dataclass(eq=False)
class _Curve:
    """One group's curve of one variable."""

    group: int
    sweep: Sweep
    points: slice
    is_categorical: bool
    knots: Array
    """The values at which rows are scored, in the order of accumulation."""
    edges: Array
    """The positions of the knots that bound the bins."""
    sums: Array
    """Steps between knots x members x outputs."""
    step_weights: Array
    knot_weights: Array
    prediction_sums: Array
    """Members x outputs, over the rows that `knot_weights` counts. The two set the level."""

    def place(self, rows: Rows, weights: Array, predictions: Array) -> list[Array]:
        """The rows of each bin. Also counts them, and their predictions, for the level."""
        values, knots = rows.x[:, self.sweep.position], self.knots
        if self.is_categorical:
            # The step between two neighbouring levels is averaged over the rows of both.
            members = [np.flatnonzero((values == code) & (weights > 0)) for code in knots]
            self.knot_weights += [weights[rows].sum() for rows in members]
            self.prediction_sums += (weights * np.isin(values, knots)) @ predictions
            return [np.append(*pair) for pair in pairwise(members)]
        inside, uppers = _binned(values, weights, knots)
        self.prediction_sums += weights[inside] @ predictions[:, inside]
        # A row counts where it lies: the rows of a 0/1 variable are not at 0.5.
        share = (values[inside] - knots[uppers - 1]) / np.diff(knots)[uppers - 1]
        self.knot_weights += np.bincount(uppers, weights[inside] * share, len(knots))
        self.knot_weights += np.bincount(uppers - 1, weights[inside] * (1 - share), len(knots))
        bins = np.searchsorted(self.edges, uppers)
        return [inside[bins == upper] for upper in range(1, len(self.edges))]

    def on_grid(self) -> Array:
        """Members x the sweep's points x outputs."""
        steps = self.sums / self.step_weights[:, None, None]
        at_knots = np.cumsum([np.zeros_like(steps[0]), *steps], axis=0)
        at_knots -= np.average(at_knots, axis=0, weights=self.knot_weights)
        at_knots += self.prediction_sums / self.knot_weights.sum()
        grid, order = self.sweep.grid, np.arange(len(self.knots))
        if self.is_categorical:
            values = np.full((len(grid), *at_knots.shape[1:]), np.nan)
            values[(self.knots[:, None] == grid).argmax(axis=1)] = at_knots
        else:
            place = np.interp(grid, self.knots, order, np.nan, np.nan)
            below = np.minimum(np.nan_to_num(place).astype(int), len(order) - 2)
            share = (place - below)[:, None, None]
            values = at_knots[below] * (1 - share) + at_knots[below + 1] * share
        return values.transpose(1, 0, 2)


def local_effects(
    scorer: Scorer,
    query: Query,
    batches: Iterable[Rows],
    groups: Groups,
    bar: Any,
    *,
    wide_bins: Collection[int] = (),
) -> Array:
    """Members x groups x grid points x outputs, less the group's mean prediction.

    A curve is NaN beyond its group's rows. Its mean over the rows that lie on it is their mean
    prediction, so that rows beyond the grid or without a value do not shift it.

    The rows of `query` set the bins, and those of `batches` the effects. The columns at the
    positions `wide_bins` get bins of their own; for the others, the grid values are the edges.
    """
    n_members, n_outputs = len(scorer.models), scorer.target.n_outputs
    curves = []
    for group, weights in enumerate(groups.weights(query.rows)):
        for sweep, points in query.spans():
            knots = sweep.grid[_reached_points(query.rows, weights, sweep)]
            if len(knots) < 2:
                continue
            is_categorical = query.rows.columns[sweep.position].is_categorical
            edges = np.arange(len(knots))
            if sweep.position in wide_bins and not is_categorical:
                bounds = _wide_edges(query.rows.x[:, sweep.position], weights, knots[[0, -1]])
                knots = np.union1d(knots, bounds)
                edges = np.searchsorted(knots, bounds)
            sums = np.zeros((len(knots) - 1, n_members, n_outputs))
            counts = np.zeros(len(knots) - 1), np.zeros(len(knots)), np.zeros(sums.shape[1:])
            curves.append(_Curve(group, sweep, points, is_categorical, knots, edges, sums, *counts))
    prediction_sums, totals = np.zeros((n_members, len(groups), n_outputs)), np.zeros(len(groups))
    for rows in batches:
        weights, predictions = groups.weights(rows), scorer.predict(rows)
        _add_steps(scorer, rows, weights, predictions, curves, bar)
        prediction_sums += weights @ predictions
        totals += weights.sum(axis=1)
    result = np.full((n_members, len(groups), query.width, n_outputs), np.nan)
    for curve in curves:
        mean = prediction_sums[:, [curve.group]] / totals[curve.group]
        result[:, curve.group, curve.points] = curve.on_grid() - mean
    return result


def accumulation(rows: Rows, weights: Array, sweep: Sweep) -> Averaging | None:
    """The same profile as an averaging of rows' curves. None if no rows lie between the points."""
    values, grid = rows.x[:, sweep.position], sweep.grid
    if len(grid) < 2:
        return None
    if rows.columns[sweep.position].is_categorical:
        order = _reached_points(rows, weights, sweep)
        at_points = (values[:, None] == grid[order]) * weights[:, None]
        return Averaging.accumulated(order, at_points[:, :-1] + at_points[:, 1:], at_points)
    inside, uppers = _binned(values, weights, grid)
    if not len(inside):
        return None
    at_points, in_bins = np.zeros((2, len(values), len(grid)))
    share = (values[inside] - grid[uppers - 1]) / np.diff(grid)[uppers - 1]
    at_points[inside, uppers], at_points[inside, uppers - 1] = weights[inside] * [share, 1 - share]
    in_bins[inside, uppers] = weights[inside]
    filled = np.unique(uppers)  # an empty bin takes the rows of the next
    next_filled = filled[np.searchsorted(filled, np.arange(1, len(grid))).clip(max=len(filled) - 1)]
    return Averaging.accumulated(np.arange(len(grid)), in_bins[:, next_filled], at_points)


def _add_steps(
    scorer: Scorer, rows: Rows, weights: Array, unchanged: Array, curves: list[_Curve], bar: Any
) -> None:
    bins = [
        (curve, which, first, last)
        for curve in curves
        for which, (first, last) in zip(
            curve.place(rows, weights[curve.group], unchanged), pairwise(curve.edges), strict=True
        )
        if len(which)
    ]

    def at_each_knot() -> Iterator[Array]:
        for curve, which, first, last in bins:
            for value in curve.knots[first : last + 1]:
                x = rows.x[which]
                x[:, curve.sweep.position] = value
                yield x

    predictions = scorer.predict_each(rows, at_each_knot())
    for curve, which, first, last in bins:
        own_weights, lower = weights[curve.group, which], next(predictions)
        for step in range(first, last):
            upper = next(predictions)
            curve.sums[step] += own_weights @ (upper - lower)
            lower = upper
        curve.step_weights[first:last] += own_weights.sum()
        bar.update(len(rows) / len(bins))


def _binned(values: Array, weights: Array, edges: Array) -> tuple[Array, Array]:
    """The rows within the edges, and the upper edge of each one's bin."""
    inside = np.flatnonzero((weights > 0) & (values >= edges[0]) & (values <= edges[-1]))
    return inside, np.maximum(np.searchsorted(edges, values[inside]), 1)


def _wide_edges(values: Array, weights: Array, ends: Array) -> Array:
    """Edges at observed values, evenly spaced in the mean of a value's place and its rank.

    A tree splits next to the rows that it was grown on, so a training row's own curve is too steep
    close to the row, and narrow bins would add up just those stretches.
    """
    inside = _binned(values, weights, ends)[0]
    distinct, kinds = np.unique(values[inside], return_inverse=True)
    inner = distinct[:-1]  # each bin holds the rows at its upper edge, so none is empty
    if len(distinct) > FEW_VALUES:
        ranks = np.cumsum(np.bincount(kinds, weights[inside])) / weights[inside].sum()
        scale = (ranks + (distinct - ends[0]) / np.ptp(ends)) / 2
        inner = inner[np.diff(np.ceil(scale * WIDE_BINS).clip(max=WIDE_BINS)) > 0]
    return np.union1d(inner, ends)


def _reached_points(rows: Rows, weights: Array, sweep: Sweep) -> Array:
    """The points of the grid that have rows next to them, in the order of accumulation."""
    values, column = rows.x[:, sweep.position], rows.columns[sweep.position]
    if not column.is_categorical:
        # An empty bin joins the next, as a zero effect there would flatten the curve.
        uppers = np.unique(_binned(values, weights, sweep.grid)[1])
        return np.append(uppers[:1] - 1, uppers[uppers < len(sweep.grid)])
    members = [np.flatnonzero((values == code) & (weights > 0)) for code in sweep.grid]
    points = np.array([point for point in np.argsort(sweep.grid) if len(members[point])], int)
    if column.is_ordered or len(points) <= 2:
        return points
    return points[_by_similarity(rows, sweep.position, [members[point] for point in points])]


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
