"""From a pool and the user's ε, which may be "auto", to the set."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import sample_positions
from rashomon_dalex.errors import InputError, ModelError, check_choice, check_number
from rashomon_dalex.inference.model_confidence import could_be_best
from rashomon_dalex.selection.held_out import MOST_ROWS, HeldOut
from rashomon_dalex.selection.metrics import Metric
from rashomon_dalex.selection.pool import Pool, Selection, scorer_of

AUTO_LEVEL = 0.95


def is_auto(epsilon: Any) -> bool:
    return isinstance(epsilon, str) and epsilon == "auto"


def check_epsilon(epsilon: Any, epsilon_type: Any) -> None:
    if isinstance(epsilon, str) and not is_auto(epsilon):
        raise InputError(f"epsilon must be a number of at least 0, or 'auto', not {epsilon!r}.")
    if not is_auto(epsilon):
        check_number("epsilon", epsilon, 0)
    check_choice("epsilon_type", epsilon_type, ["relative", "absolute"])


def check_auto(dataset: Dataset, metric: Metric) -> None:
    if metric.is_custom:
        raise InputError("epsilon='auto' needs a named metric, whose sampling error is known.")
    if not len(dataset.test):
        raise InputError("epsilon='auto' needs held-out rows. Pass them as test=.")


def select(pool: Pool, epsilon: Any, epsilon_type: str, engine: str = "auto") -> Selection:
    check_epsilon(epsilon, epsilon_type)
    if not is_auto(epsilon):
        return Selection(pool, epsilon, epsilon_type, engine)
    check_auto(pool.dataset, pool.metric)
    gaps = pool.gaps(epsilon_type)[: pool.n_eligible] + 0.0  # no −0.0
    found = Selection(pool, float(gaps[_could_be_best(pool)].max()), epsilon_type, engine)
    return replace(found, epsilon_is_auto=True)


def _could_be_best(pool: Pool) -> Any:
    """For each model that is not excluded, by its out-of-fold and test rows."""
    dataset, held_out = pool.dataset, None
    # One pass over each model costs less than reading it.
    scorer = scorer_of(pool.open(pool.entries[: pool.n_eligible]), dataset, in_process=False)
    if pool.folds is not None:
        with suppress(ModelError):  # an ensemble may have no fold models
            positions = sample_positions(len(dataset.rows), MOST_ROWS, 0)
            held_out = HeldOut.at(dataset, positions, scorer, pool.folds)
    if held_out is None:
        held_out = HeldOut.at(dataset, np.arange(dataset.n_train, len(dataset.rows)), scorer, None)
    metric, units = pool.metric, held_out.units
    losses = metric.as_loss(metric.row_scores(dataset.target, held_out.rows, held_out.predict()))
    # Near-equal models differ by what they fitted to noise, which ties the folds together.
    covariance = units.covariance(losses) * (1 + held_out.cross_fitted)
    return could_be_best(losses @ units.shares, covariance * units.student(AUTO_LEVEL), AUTO_LEVEL)
