"""Ensembles: weighted means of models, with weights from rows that those models did not see."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.layout import Arrays

SHRINKAGE = 5.0
"""Draws the weights towards equal ones, by about as much as this many rows say."""
LEAST_SHARE = 0.01


def stacks(
    predictions: Mapping[str, Array], families: Mapping[str, str], outcomes: Array, weights: Array
) -> dict[str, Arrays]:
    """By name: an ensemble of all the models and, if it differs, one of each family's best."""
    root = np.sqrt(weights / weights.mean())[:, None]
    errors = {label: ((own - outcomes) * root).ravel() for label, own in predictions.items()}
    worst_first = sorted(errors, key=lambda label: -(errors[label] @ errors[label]))
    best = {families[label]: label for label in worst_first}
    choices = {"AllModels": list(errors)} if len(errors) > 1 else {}
    if 1 < len(best) < len(errors):
        choices["BestOfFamily"] = list(best.values())
    return {
        name: _stack(labels, np.array([errors[label] for label in labels]), len(weights))
        for name, labels in choices.items()
    }


def _stack(labels: list[str], errors: Array, n_rows: int) -> Arrays:
    """The shares, none negative and summing to 1, with the least penalised squared error."""
    products = errors @ errors.T
    products /= products.diagonal().min() + 1e-12 * products.diagonal().max() + 1e-300
    products += np.diag(SHRINKAGE / n_rows + 1e-9 * products.diagonal())
    # With a row that asks for a sum of 1, the solution is a multiple of the constrained one.
    system = np.vstack([np.linalg.cholesky(products).T, np.ones(len(labels))])
    shares = nnls(system, np.append(np.zeros(len(labels)), 1), maxiter=100 * len(labels))[0]
    kept = shares >= LEAST_SHARE * shares.max()
    return {
        "kind": "stack",
        "bases": np.array(labels)[kept],
        "shares": shares[kept] / shares[kept].sum(),
    }
