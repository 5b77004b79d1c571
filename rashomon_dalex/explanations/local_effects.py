"""Apley and Zhu's accumulated local effects, with the grid values as the edges of the bins."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.explanations.groups import Groups
from rashomon_dalex.scoring.query import Query, Sweep
from rashomon_dalex.scoring.scorer import Scorer

COMPARED_QUANTILES = np.linspace(0, 1, 100)


@dataclass(eq=False)
class _Curve:
    """One group's curve of one variable, built from each row's step across its bin."""

    group: int
    sweep: Sweep
    points: slice
    edges: Array
    """The points of the grid that bound the bins, in the order of accumulation."""
    is_categorical: bool
    sums: Array
    """Bins x members x outputs."""
    bin_weights: Array
    edge_weights: Array
    """For centring."""

    def place(self, rows: Rows, weights: Array) -> tuple[Array, Array]:
        """The rows that take a step, and their bins."""
        values, edges = rows.x[:, self.sweep.position], self.sweep.grid[self.edges]
        if self.is_categorical:
            # The step between two neighbouring levels is averaged over the rows of both.
            members = [np.flatnonzero((values == code) & (weights > 0)) for code in edges]
            pairs = [np.append(*pair) for pair in pairwise(members)]
            self.edge_weights += [weights[rows].sum() for rows in members]
            return np.concatenate(pairs), np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
        inside, uppers = _binned(values, weights, edges)
        in_bin = np.bincount(uppers - 1, weights[inside], len(edges) - 1)
        self.edge_weights += np.append(in_bin, 0) + np.append(0, in_bin)
        return inside, uppers - 1

    def add(self, steps: Array, bins: Array, weights: Array) -> None:
        np.add.at(self.sums, bins, steps.transpose(1, 0, 2) * weights[:, None, None])
        self.bin_weights += np.bincount(bins, weights, len(self.sums))

    def on_grid(self) -> Array:
        """Members x the sweep's points x outputs."""
        steps = self.sums / self.bin_weights[:, None, None]
        at_edges = np.cumsum([np.zeros_like(steps[0]), *steps], axis=0)
        at_edges -= np.average(at_edges, axis=0, weights=self.edge_weights)
        grid, order = self.sweep.grid, np.arange(len(self.edges))
        if self.is_categorical:
            values = np.full((len(grid), *at_edges.shape[1:]), np.nan)
            values[self.edges] = at_edges
        else:
            place = np.interp(grid, grid[self.edges], order, np.nan, np.nan)
            below = np.minimum(np.nan_to_num(place).astype(int), len(order) - 2)
            share = (place - below)[:, None, None]
            values = at_edges[below] * (1 - share) + at_edges[below + 1] * share
        return values.transpose(1, 0, 2)


def local_effects(
    scorer: Scorer, query: Query, batches: Iterable[Rows], groups: Groups, bar: Any
) -> Array:
    """Members x groups x grid points x outputs, centred on zero; NaN beyond a group's rows.

    The rows of `query` set the bins, and those of `batches` the effects.
    """
    n_members, n_outputs = len(scorer.models), scorer.target.n_outputs
    curves = [
        _Curve(
            group,
            sweep,
            points,
            edges,
            query.rows.columns[sweep.position].is_categorical,
            np.zeros((len(edges) - 1, n_members, n_outputs)),
            np.zeros(len(edges) - 1),
            np.zeros(len(edges)),
        )
        for group, weights in enumerate(groups.weights(query.rows))
        for sweep, points in query.spans()
        if len(edges := _edges(query.rows, weights, sweep)) > 1
    ]
    for rows in batches:
        _add_steps(scorer, rows, groups.weights(rows), curves, bar)
    result = np.full((n_members, len(groups), query.width, n_outputs), np.nan)
    for curve in curves:
        result[:, curve.group, curve.points] = curve.on_grid()
    return result


def _add_steps(scorer: Scorer, rows: Rows, weights: Array, curves: list[_Curve], bar: Any) -> None:
    placed = [(curve, *curve.place(rows, weights[curve.group])) for curve in curves]
    placed = [entry for entry in placed if len(entry[1])]

    def at_both_edges() -> Iterator[Array]:
        for curve, which, bins in placed:
            for edges in (curve.edges[:-1], curve.edges[1:]):
                x = rows.x[which]
                x[:, curve.sweep.position] = curve.sweep.grid[edges[bins]]
                yield x

    predictions = scorer.predict_each(rows, at_both_edges())
    for curve, which, bins in placed:
        lower, upper = next(predictions), next(predictions)
        curve.add(upper - lower, bins, rows.row_weights[which])
        bar.update(len(rows) / len(placed))


def _binned(values: Array, weights: Array, edges: Array) -> tuple[Array, Array]:
    """The rows within the edges, and the upper edge of each one's bin."""
    inside = np.flatnonzero((weights > 0) & (values >= edges[0]) & (values <= edges[-1]))
    return inside, np.maximum(np.searchsorted(edges, values[inside]), 1)


def _edges(rows: Rows, weights: Array, sweep: Sweep) -> Array:
    values, column = rows.x[:, sweep.position], rows.columns[sweep.position]
    if not column.is_categorical:
        # An empty bin joins the next, as a zero effect there would flatten the curve.
        uppers = np.unique(_binned(values, weights, sweep.grid)[1])
        return np.append(uppers[:1] - 1, uppers[uppers < len(sweep.grid)])
    members = [np.flatnonzero((values == code) & (weights > 0)) for code in sweep.grid]
    edges = np.array([point for point in np.argsort(sweep.grid) if len(members[point])])
    if column.is_ordered or len(edges) <= 2:
        return edges
    return edges[_by_similarity(rows, sweep.position, [members[point] for point in edges])]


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
