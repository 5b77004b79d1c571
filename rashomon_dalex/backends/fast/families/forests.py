"""Random forests and extremely randomised trees by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families.learner import Learner
from rashomon_dalex.backends.fast.layout import Arrays, level_arrays
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.scoring.forest import threshold_on_doubles
from rashomon_dalex.scoring.query import FIRST_LEVEL, slots

MOST_LEAVES = 4_000
"""About; over all outputs. It bounds the memory, and the time of a sweep."""
PRIOR_ROWS = 10
HEAVY_QUANTILE = 0.95
TYPICAL_ROWS = 3_000


@dataclass(frozen=True)
class Bagging(Learner):
    """The mean of trees that each see a share of the rows. Classes are fitted as 0 and 1."""

    family = "Forest"
    row_share = 0.15
    trees: int
    leaf_rows: int
    column_share: float
    random_splits: bool
    rows_per_tree: float = 1.0

    @property
    def cost(self) -> float:
        return self.trees * self.rows_per_tree * (0.6 if self.random_splits else 1.1)

    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        ranks = level_ranks(sample)
        return read_trees(self.grown(sample, as_numbers(sample.rows.x, ranks), seed), sample, ranks)

    def grown(self, sample: Sample, x: Array, seed: int) -> list[Any]:
        rng, trees = np.random.RandomState(seed), []
        # Forests cost the most for each row, and gain the least from many.
        n_trees = round(self.trees * np.clip(TYPICAL_ROWS / len(x), 0.6, 1))
        # A leaf of one row would ignore its weight, so light rows are drawn less often instead.
        heavy = np.quantile(sample.weights, HEAVY_QUANTILE)
        chances = np.minimum(self.rows_per_tree * sample.weights / heavy, 1)
        weights, n_rows = sample.weights / chances, round(chances.sum())
        leaf_rows = min(self.leaf_rows, 1 + n_rows // 15)
        is_complete = not np.isnan(x).any()
        for _ in range(n_trees):
            tree = DecisionTreeRegressor(
                splitter="random" if self.random_splits else "best",
                max_features=int(np.ceil(min(self.column_share * x.shape[1], 20))),
                min_samples_leaf=max(leaf_rows, n_rows * sample.target.n_outputs // MOST_LEAVES),
                random_state=rng,
            )
            draws = rng.random(len(x)) / chances
            own = draws <= max(1, draws.min())
            # The check is also what tells the tree of missing values.
            tree.fit(x[own], sample.outcomes[own], weights[own], check_input=not is_complete)
            trees.append(tree)
        return trees


def level_ranks(sample: Sample) -> dict[int, Array]:
    """For each categorical column, its slots' ranks by their mean outcome."""
    outcome = sample.outcomes[:, sample.outcomes.var(axis=0).argmax()]
    outcome = outcome - np.average(outcome, weights=sample.weights)
    ranks = {}
    for j in np.flatnonzero(sample.n_levels):
        slot = slots(sample.rows.x[:, j], sample.n_levels[j])
        totals, sizes = (
            np.bincount(slot, weights, sample.n_levels[j] + FIRST_LEVEL)
            for weights in (sample.weights * outcome, sample.weights)
        )
        ranks[int(j)] = np.unique(totals / (sizes + PRIOR_ROWS), return_inverse=True)[1]
    return ranks


def as_numbers(x: Array, ranks: dict[int, Array]) -> Array:
    numbers = x.astype(np.float32)
    for j, of_slots in ranks.items():
        numbers[:, j] = of_slots[slots(x[:, j], len(of_slots) - FIRST_LEVEL)]
    return numbers


def read_trees(estimators: list[Any], sample: Sample, ranks: dict[int, Array]) -> Arrays:
    """A tree with several outputs is written once for each."""
    n_outputs, trees = sample.target.n_outputs, [one.tree_ for one in estimators]
    sizes = np.array([tree.node_count for tree in trees] * n_outputs)
    roots = np.cumsum(sizes) - sizes

    def joined(name: str) -> Array:
        return np.concatenate([getattr(tree, name) for tree in trees] * n_outputs)

    def children(name: str) -> Array:
        child = joined(name)
        return np.where(child < 0, -1, child + np.repeat(roots, sizes)).astype(np.int32)

    column, threshold = joined("feature"), joined("threshold")
    values = np.concatenate([tree.value[:, :, 0] for tree in trees]).T.ravel()
    gains = sum(t.compute_feature_importances(False) * t.weighted_n_node_samples[0] for t in trees)
    arrays = {
        "kind": "trees",
        "link": "identity",
        "intercept": np.full(n_outputs, sample.centre),
        "left": children("children_left"),
        "right": children("children_right"),
        "column": np.maximum(column, 0).astype(np.int32),
        "threshold": threshold_on_doubles(threshold, strict=True, float32=True),
        "missing_right": joined("missing_go_to_left") == 0,
        "value": np.where(column < 0, values * sample.scale / len(trees), 0),
        "roots": roots,
        "outputs": np.repeat(np.arange(n_outputs), len(trees)),
        "gains": gains * sample.scale**2,
    }
    for j, of_slots in ranks.items():
        if len(nodes := np.flatnonzero(column == j)):
            arrays |= level_arrays(j, nodes, of_slots > threshold[nodes, None])
    return arrays
