"""Whether outcomes depend on a pair of variables beyond an additive model: a score test."""

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.inference.dependence import frequent_levels, normal_scores, standardised
from rashomon_dalex.inference.glm import Glm
from rashomon_dalex.inference.influence import Influence, Units
from rashomon_dalex.inference.support import is_continuous

MOST_COLUMNS, ROWS_PER_COLUMN, MOST_PER_VARIABLE = 300, 8, 8
PENALTY = 0.01
NEGLIGIBLE = 1e-6


def additive_design(x: Array, is_categorical: list[bool], effects: Array) -> Array:
    """Rows x outputs x columns: a spline or the levels of each column of `x`, and `effects`.

    Those are the models' own main effects, rows x outputs x effects. They bring the jumps and
    the rare levels that these few columns would miss.
    """
    n_rows, n_outputs, _ = effects.shape
    room = min(MOST_COLUMNS, n_rows / ROWS_PER_COLUMN) / n_outputs / x.shape[1]
    size = int(np.clip(room, 1, MOST_PER_VARIABLE))
    blocks = [
        _columns(values, kind, size) for values, kind in zip(x.T, is_categorical, strict=True)
    ]
    own = np.column_stack([np.ones(n_rows), standardised(np.hstack(blocks))])
    by_output = np.einsum("rc,ko->rkoc", own, np.eye(n_outputs)).reshape(n_rows, n_outputs, -1)
    shared = standardised(effects.reshape(n_rows * n_outputs, -1)).reshape(effects.shape)
    return np.concatenate([by_output, shared], axis=2)


def p_values(
    design: Array,
    interactions: Array,
    outcomes: Array,
    units: Units,
    *,
    on_log_odds: bool,
    cross_fitted: float,
) -> Array:
    """One-sided, for each of `interactions`, rows x outputs x pairs, added to `design` alone."""
    outcomes = outcomes if on_log_odds else standardised(outcomes)
    fit = Glm.fit(design, outcomes, units.weights, on_log_odds=on_log_odds, penalty=PENALTY)
    added = fit.unexplained(interactions)
    # What the additive model can stand for is no interaction.
    added *= added.std(axis=(0, 1)) > NEGLIGIBLE * interactions.std(axis=(0, 1))
    scores = fit.scores(added).T
    totals = scores.sum(axis=1)
    left = max(1 - design.shape[2] / outcomes.size, 0.25)  # a fit's residuals are too small
    terms = (scores - totals[:, None] * units.shares) / np.sqrt(left)
    return Influence.of(totals, terms, units, cross_fitted).p_above_zero


def _columns(values: Array, is_categorical: bool, size: int) -> Array:
    present = ~np.isnan(values)
    if is_categorical or not is_continuous(values):
        columns = 1.0 * (values[:, None] == frequent_levels(values[present])[: 2 * size])
    else:
        scores = np.zeros(len(values))
        scores[present] = normal_scores(values[present])
        knots = np.linspace(-2, 2, max(size - 1, 0))[1:-1]
        beyond = np.maximum((scores[:, None] - knots) * np.where(knots < 0, -1, 1), 0)
        line = np.where(present, values, values[present].mean())
        columns = np.column_stack([line, scores, scores**2, beyond**2])[:, :size]
    return columns if present.all() else np.column_stack([columns, ~present])
