"""Which of a model's probabilities belongs to which class, where it knows them only as codes."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.scoring.answers import own_answers
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.query import Query

CERTAIN_Z = 2.5
MOST_ROWS = 20_000
SMALLEST_PROBABILITY = 1e-4


def match_classes(model: Model, dataset: Dataset) -> None:
    """Replace a guessed `class_order` by the one that the rows show, or refuse the model."""
    if model.is_meaning_known or not model.is_class_order_guessed:
        return
    # Where the held-out rows leave a doubt, a model also shows its codes on the rows it has learnt.
    for rows in (dataset.test, dataset.rows):
        if len(rows := rows.sample(MOST_ROWS, 0)) == 0:
            continue
        assert rows.y is not None
        predicted = own_answers([model], Query(rows))[model][:, 0]
        if predicted.shape[1] == 1:
            predicted = np.hstack([1 - predicted, predicted])
        if predicted[np.isfinite(predicted)].min(initial=0) < 0 or (predicted > 1).any():
            return  # these are no probabilities, for which ranking refuses it
        known = np.isfinite(predicted).all(axis=1)
        order, doubtful = best_match(predicted[known], rows.y[known].astype(np.int64))
        if not doubtful:
            model.class_order[:] = order  # in place, as its fold models share the list
            model.is_class_order_guessed = False
            return
    names = [dataset.target.classes[k] for k in doubtful]
    raise InputError(
        f"{model.label} does not name the classes as {dataset.target.name!r} does, and its "
        f"predictions do not show which is which of {listing(names)}. Pass the target as the model "
        "was trained on it, or a predict_function that returns a frame with a column named after "
        "each class."
    )


def best_match(probabilities: Array, y: Array) -> tuple[list[int], list[int]]:
    """Each class's likeliest column, and the classes for which another fits within chance."""
    logs = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))
    classes, rows = range(logs.shape[1]), np.arange(len(y))
    costs = -np.array([logs[y == k].sum(axis=0) for k in classes])
    best, doubtful = linear_sum_assignment(costs)[1], []
    for k in classes:
        without = costs.copy()
        without[k, best[k]] = np.inf
        rival = linear_sum_assignment(without)[1]
        gains = logs[rows, best[y]] - logs[rows, rival[y]]
        if gains.sum() <= CERTAIN_Z * np.linalg.norm(gains):
            doubtful.append(k)
    return best.tolist(), doubtful
