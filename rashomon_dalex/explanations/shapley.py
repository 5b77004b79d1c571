"""Interventional SHAP values of all members at once, on the response scale.

These are the shap package's two model-agnostic algorithms: exact enumeration of the coalitions,
and antithetic permutations. Both add up to the prediction less the background's mean prediction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy.special import comb

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, distinct_rows
from rashomon_dalex.scoring.scorer import Scorer

MOST_ENUMERATED = 8
VALUES_PER_CHUNK = 5_000_000
FEWEST_ORDERS = 100
TOLERANCE = 0.01
"""The standard error to reach, as a share of the row's largest value."""
MOST_EXTRA_PREDICTIONS = 1_000_000
ROWS_PER_CHECKED_ROW = 20
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class ShapValues:
    values: Array
    """Members x rows x variables x outputs."""
    errors: Array
    """The standard error that the random orders leave in the members' mean; NaN if not measured."""
    algorithm: str

    @property
    def relative_errors(self) -> Array:
        """Each row's largest error, as a share of its largest value."""
        sizes = np.abs(self.values.mean(axis=0)).max(axis=(1, 2))
        return self.errors.max(axis=(1, 2)) / np.where(sizes, sizes, 1)


def shap_values(
    scorer: Scorer, rows: Rows, background: Rows, seed: int, bar: Any, *, refine: bool
) -> ShapValues:
    """With `refine`, orders are added until each row's error is within `TOLERANCE`."""
    background = background[background.row_weights > 0]
    if len(rows.columns) <= MOST_ENUMERATED:
        values = _exact(scorer, rows, background, bar)
        return ShapValues(values, np.zeros(values.shape[1:]), "exact")
    rng = np.random.default_rng(seed)
    background = _copies(background, max(1, FEWEST_ORDERS // len(background)))
    if refine:
        return _refined(scorer, rows, background, rng, bar)
    values, errors = _sampled(scorer, rows, background, rng, bar, n_rounds=1)
    # Measuring an error takes two rounds, so only the rows with the largest values get them.
    sizes = np.abs(values.mean(axis=0)).max(axis=(1, 2))
    checked = np.argsort(-sizes)[: -(-len(rows) // ROWS_PER_CHECKED_ROW)]
    bar.total += 2 * len(checked)
    errors[checked] = _sampled(scorer, rows[checked], background, rng, bar, n_rounds=2)[1] * 2**0.5
    return ShapValues(values, errors, "sampled")


def _refined(
    scorer: Scorer, rows: Rows, background: Rows, rng: np.random.Generator, bar: Any
) -> ShapValues:
    """Doubles the orders of the rows that need more, or enumerates once that is cheaper."""
    bar.total += len(rows)
    found = ShapValues(*_sampled(scorer, rows, background, rng, bar, n_rounds=2), "sampled")
    values, errors, p = found.values, found.errors, len(rows.columns)
    n_copies, allowed = 1, MOST_EXTRA_PREDICTIONS // len(background)
    while len(rough := np.flatnonzero(found.relative_errors > TOLERANCE)):
        # Costs are predictions for each background row.
        doubling, enumeration = len(rough) * n_copies * 4 * (p - 1), len(rough) * 2**p
        needed = doubling * np.mean((found.relative_errors[rough] / TOLERANCE) ** 2)
        if enumeration <= min(allowed, int(needed)):
            bar.total += len(rough)
            values[:, rough], errors[rough] = _exact(scorer, rows[rough], background, bar), 0
            return ShapValues(values, errors, "exact" if len(rough) == len(rows) else "sampled")
        if doubling > allowed:
            break
        bar.total += 2 * len(rough)
        more, their_errors = _sampled(
            scorer, rows[rough], _copies(background, n_copies), rng, bar, n_rounds=2
        )
        values[:, rough] = (values[:, rough] + more) / 2
        errors[rough] = np.hypot(errors[rough], their_errors) / 2
        n_copies, allowed = 2 * n_copies, allowed - doubling
    return found


def _copies(rows: Rows, times: int) -> Rows:
    return rows[np.tile(np.arange(len(rows)), times)]


def _chunks(scorer: Scorer, rows: Rows, background: Rows, n_kept: int = 0) -> list[slice]:
    """Rows that fit in memory together, if `n_kept` predictions are kept for each."""
    p, n_members = len(rows.columns), len(scorer.models)
    per_row = (2 * len(background) * (p + n_members) + n_kept * n_members) * scorer.target.n_outputs
    step = max(1, VALUES_PER_CHUNK // per_row)
    return [slice(start, start + step) for start in range(0, len(rows), step)]


def _exact(scorer: Scorer, rows: Rows, background: Rows, bar: Any) -> Array:
    shares = background.row_weights / background.row_weights.sum()
    values = np.empty((len(scorer.models), *rows.x.shape, scorer.target.n_outputs))
    for part in _chunks(scorer, rows, background, n_kept=2 ** len(rows.columns)):
        values[:, part] = _enumerated(scorer, rows[part], background.x, shares, bar)
    return values


def _enumerated(scorer: Scorer, rows: Rows, background: Array, shares: Array, bar: Any) -> Array:
    p = len(rows.columns)
    coalitions = (np.arange(2**p)[:, None] >> np.arange(p)) & 1 == 1
    # Rows that are equal within a coalition, or background rows outside it, are scored once.
    plans = [
        (taken, distinct_rows(rows.x[:, taken]), distinct_rows(background[:, ~taken]))
        for taken in coalitions
    ]

    def mixtures() -> Iterator[Array]:
        for taken, (own, _), (others, _) in plans:
            yield np.where(taken, rows.x[own, None], background[others]).reshape(-1, len(taken))

    worths = []
    for (_, (own, of_rows), (others, of_background)), predictions in zip(
        plans, scorer.predict_each(rows, mixtures()), strict=True
    ):
        predictions = predictions.reshape(len(predictions), len(own), len(others), -1)
        worths.append((np.bincount(of_background, shares) @ predictions)[:, of_rows])
        bar.update(len(rows) / len(plans))
    without = coalitions.sum(axis=1, keepdims=True) - coalitions
    weights = np.where(coalitions, 1, -1) / (p * comb(p - 1, without))
    values = np.einsum("cj,cmrk->mrjk", weights, np.array(worths), optimize=True)
    return _without_rounding(values, worths[-1])


def _sampled(
    scorer: Scorer,
    rows: Rows,
    background: Rows,
    rng: np.random.Generator,
    bar: Any,
    *,
    n_rounds: int,
) -> tuple[Array, Array]:
    """Values and errors. In each of one or two rounds, each background row has its own order.

    The error of two rounds is sqrt(sum of (share * difference)^2) / 2 over the background rows,
    where `difference` is that between the two rounds' values against the background row.
    """
    shares = background.row_weights / background.row_weights.sum()
    in_order = np.broadcast_to(np.arange(len(rows.columns)), (n_rounds, *background.x.shape))
    rounds, at_start = rng.permuted(in_order, axis=2), scorer.predict(background)
    values = np.empty((len(scorer.models), *rows.x.shape, scorer.target.n_outputs))
    errors = np.full(values.shape[1:], np.nan)
    for part in _chunks(scorer, rows, background):
        at_end = scorer.predict(rows[part])
        ends = at_start[:, None], at_end[:, :, None]
        of_members, of_background = zip(
            *(
                _walk(scorer, rows[part], background.x, shares, turns, ends, bar)
                for turns in rounds
            ),
            strict=True,
        )
        scale = np.append(at_start, at_end)
        values[:, part] = _without_rounding(np.mean(of_members, axis=0), scale)
        if n_rounds == 2:
            differences = (of_background[0] - of_background[1]) * shares[:, None, None]
            errors[part] = _without_rounding(np.linalg.norm(differences, axis=1) / 2, scale)
    return values, errors


def _walk(
    scorer: Scorer,
    rows: Rows,
    background: Array,
    shares: Array,
    turns: Array,
    ends: tuple[Array, Array],
    bar: Any,
) -> tuple[Array, Array]:
    """Change each background row into each row, in the order `turns` and in its reverse.

    Gives each member's values, and the members' mean as rows x background x variables x outputs.
    """
    n, p = background.shape
    both_ways = np.stack([turns, p - 1 - turns])
    mixtures = (
        np.where(both_ways < n_taken, rows.x[:, None, None], background).reshape(-1, p)
        for n_taken in range(1, p)
    )
    shape = (len(scorer.models), len(rows), 2, n, scorer.target.n_outputs)
    between = (predictions.reshape(shape) for predictions in scorer.predict_each(rows, mixtures))
    first, last = (np.broadcast_to(end[:, :, None], shape) for end in ends)
    of_members = np.zeros((*shape[:2], p, shape[-1]))
    of_background = np.zeros((len(rows), n, p, shape[-1]))
    for turn, (before, after) in enumerate(pairwise(chain([first], between, [last]))):
        for way, is_changed in enumerate(both_ways == turn):
            gains = (after[:, :, way] - before[:, :, way]) / 2
            of_members += (is_changed.T * shares) @ gains
            of_background[:, np.arange(n), is_changed.argmax(axis=1)] += gains.mean(axis=0)
        bar.update(len(rows) / p)
    return of_members, of_background


def _without_rounding(values: Array, predictions: Array) -> Array:
    """A variable that a member ignores must get no sign from rounding."""
    return np.where(np.abs(values) < ROUNDING * np.abs(predictions).max(), 0, values)
