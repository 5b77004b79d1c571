"""Which models the quick plan trains. Their budgets are counts of trees and rows, never time.

`seconds` is the rough time of one fit on one core. It serves the progress bar alone.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice
from typing import Any, NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset

TREES_PER_CHECK = 20
"""On a small table, a check for early stopping takes as long as ten trees."""
ONE_THREAD_ROWS = 200_000
TYPICAL_ROWS, TYPICAL_COLUMNS = 2_000, 10
FEWEST_EPOCHS, MOST_EPOCHS = 2, 30
CHECKED_ROWS, WIDEST_IN_QUARTILE_RANGES = 100_000, 50
NO_LIFT_TABLE = {"gainslift_bins": 0}


class Size(NamedTuple):
    rows: int
    columns: int
    classes: int
    has_far_values: bool = False
    """Such as a code of −999, which would leave all other values in one or two even bins."""

    @classmethod
    def of(cls, dataset: Dataset, positions: Array | None) -> Size:
        rows = dataset.partition("train").n_rows if positions is None else len(positions)
        has_far_values = any(map(_has_far_values, dataset.train.sample(CHECKED_ROWS, 0).x.T))
        return cls(rows, len(dataset.columns), len(dataset.target.classes), has_far_values)

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1

    def leaf_rows(self, wanted: int) -> int:
        """H2O refuses leaves that a fold's rows cannot fill twice."""
        return max(1, min(wanted, self.rows // 40))


@dataclass(frozen=True)
class Boosting:
    depth: int
    rate: float
    trees: int
    leaf_rows: int
    column_share: float = 0.8

    def parameters(self, size: Size) -> dict[str, Any]:
        return {
            "ntrees": self.trees,
            "max_depth": self.depth,
            "learn_rate": self.rate,
            "min_rows": size.leaf_rows(self.leaf_rows),
            "sample_rate": 0.8,
            "col_sample_rate": self.column_share,
            "score_tree_interval": TREES_PER_CHECK,
            "stopping_rounds": 1,
            "stopping_tolerance": 1e-3,
            **NO_LIFT_TABLE,
        }


@dataclass(frozen=True)
class XGBoost(Boosting):
    family = option = "XGBoost"
    algo = "xgboost"

    def parameters(self, size: Size) -> dict[str, Any]:
        threads = 1 if size.rows <= ONE_THREAD_ROWS else -1
        own = {"nthread": threads, "backend": "cpu", "tree_method": "hist"}
        if size.classes:  # a leaf's least size counts p(1 - p) for each row
            own["min_rows"] = size.leaf_rows(self.leaf_rows) / 5
        return super().parameters(size) | own

    def seconds(self, size: Size) -> float:
        return self.trees * size.outputs * (2e-3 + 4e-9 * self.depth * size.rows * size.columns)


@dataclass(frozen=True)
class GBM(Boosting):
    random_splits: bool = False
    family = option = "GBM"
    algo = "gbm"

    def parameters(self, size: Size) -> dict[str, Any]:
        return super().parameters(size) | _histograms(
            size, self.random_splits and not size.has_far_values
        )

    def seconds(self, size: Size) -> float:
        return self.trees * size.outputs * self.depth * (8e-4 + 1e-8 * size.rows * size.columns)


@dataclass(frozen=True)
class Forest:
    family: str
    trees: int = 24
    depth: int = 12
    option = "DRF"
    algo = "drf"

    def parameters(self, size: Size) -> dict[str, Any]:
        return {
            "ntrees": self.trees,
            "max_depth": self.depth,
            "min_rows": size.leaf_rows(5),
            "mtries": (size.columns + 1) // 2 if size.columns < 30 else -1,
            "score_tree_interval": self.trees,
            **_histograms(size, self.family == "XRT"),
            **NO_LIFT_TABLE,
        }

    def seconds(self, size: Size) -> float:
        return self.trees * size.outputs * self.depth * (1e-3 + 1e-8 * size.rows * size.columns)


@dataclass(frozen=True)
class Linear:
    family = option = "GLM"
    algo = "glm"

    def parameters(self, size: Size) -> dict[str, Any]:
        # AutoML starts with a ridge, whose first penalty grows with the target's unit. For large
        # numbers its first steps then gain nothing, and it stops. A lasso's path has no unit.
        return {"alpha": [1.0], "lambda_search": True, "nlambdas": 30, **NO_LIFT_TABLE}

    def seconds(self, size: Size) -> float:
        return size.outputs * (0.2 + 1e-6 * size.rows * size.columns)


@dataclass(frozen=True)
class Network:
    units: tuple[int, ...]
    activation: str
    penalty: float
    samples: int = 35_000
    """How many rows it sees while it trains on a table of typical length."""
    family = option = "DeepLearning"
    algo = "deeplearning"

    def parameters(self, size: Size) -> dict[str, Any]:
        epochs = self._epochs(size)
        return {
            "hidden": list(self.units),
            "activation": self.activation,
            "l2": self.penalty * min(1, TYPICAL_ROWS / size.rows),
            "epochs": epochs,
            # A step that shrinks to a tenth ends closer to the optimum than H2O's adaptive one.
            "adaptive_rate": False,
            "rate": 0.02 * min(1, TYPICAL_COLUMNS / size.columns) ** 0.5,
            "rate_annealing": 10 / (epochs * size.rows),
            "max_w2": 10,
            # H2O scores by the clock, so neither stopping nor the final weights may depend on it.
            "reproducible": True,
            "stopping_rounds": 0,
            "classification_stop": -1,
            "regression_stop": -1,
            "overwrite_with_best_model": False,
            "export_weights_and_biases": True,
        }

    def seconds(self, size: Size) -> float:
        weights = np.dot([size.columns, *self.units], [*self.units, size.outputs])
        return self._epochs(size) * size.rows * (6e-6 + 1e-8 * float(weights))

    def _epochs(self, size: Size) -> int:
        samples = self.samples * (size.rows / TYPICAL_ROWS) ** 0.5
        return int(np.clip(round(samples / size.rows), FEWEST_EPOCHS, MOST_EPOCHS))


Recipe = XGBoost | GBM | Forest | Linear | Network

FIRST: list[Recipe] = [
    XGBoost(depth=4, rate=0.12, trees=200, leaf_rows=5),
    Linear(),
    GBM(depth=4, rate=0.12, trees=120, leaf_rows=10),
    Forest("DRF"),
    Network((32,), "Rectifier", penalty=1e-3),
    XGBoost(depth=2, rate=0.25, trees=400, leaf_rows=3),
    GBM(depth=7, rate=0.1, trees=100, leaf_rows=4, column_share=0.5, random_splits=True),
    Forest("XRT"),
    XGBoost(depth=7, rate=0.07, trees=200, leaf_rows=3, column_share=0.5),
    Network((12,), "Tanh", penalty=3e-4),
    GBM(depth=2, rate=0.25, trees=160, leaf_rows=5, random_splits=True),
    XGBoost(depth=3, rate=0.15, trees=300, leaf_rows=10, column_share=0.4),
    Network((24, 12), "Rectifier", penalty=1e-3),
    GBM(depth=3, rate=0.2, trees=120, leaf_rows=15, column_share=0.5, random_splits=True),
    XGBoost(depth=1, rate=0.4, trees=300, leaf_rows=3),
    XGBoost(depth=5, rate=0.1, trees=240, leaf_rows=10, column_share=0.6),
    Network((20,), "Rectifier", penalty=5e-3),
    GBM(depth=5, rate=0.15, trees=80, leaf_rows=20, column_share=0.4),
    XGBoost(depth=10, rate=0.08, trees=140, leaf_rows=2, column_share=0.4),
    XGBoost(depth=6, rate=0.12, trees=160, leaf_rows=1, column_share=0.3),
]
"""In an order in which the first few are already diverse."""


def planned(algorithms: Collection[str], n_models: int) -> dict[str, Recipe]:
    """By label. As in AutoML, there is one GLM and two forests at most."""
    usual = [recipe for recipe in FIRST if recipe.option in algorithms]
    numbers, labelled = Counter[str](), {}
    for recipe in islice(chain(usual, _variations(usual)), n_models):
        numbers[recipe.family] += 1
        labelled[f"{recipe.family}_{numbers[recipe.family]}"] = recipe
    return labelled


def ensemble(size: Size) -> dict[str, Any]:
    glm: dict[str, Any] = {"standardize": False}
    if size.outputs == 1:
        glm |= {"non_negative": True, "alpha": 1, "lambda_search": True, "nlambdas": 15}
    else:  # H2O then allows no bounds on the weights, and a search takes twenty times as long
        glm |= {"alpha": 0, "lambda": 100 / size.rows, "solver": "L_BFGS"}
    return {
        "metalearner_algorithm": "glm",
        "metalearner_params": {name: [value] for name, value in glm.items()},
        "metalearner_transform": "Logit" if size.classes else "NONE",
        "score_training_samples": 100,
    }


def ensemble_seconds(size: Size) -> float:
    return size.outputs * (0.2 + 1e-5 * size.rows)


def _has_far_values(values: Array) -> bool:
    if len(distinct := np.unique(values[~np.isnan(values)])) < 2:
        return False
    middle = np.ptp(np.quantile(distinct, [0.25, 0.75]))
    return bool(np.ptp(distinct) > WIDEST_IN_QUARTILE_RANGES * middle)


def _histograms(size: Size, random_splits: bool) -> dict[str, Any]:
    """H2O's default of 1,024 bins at the root costs more than the rows of a small table."""
    if size.has_far_values:
        return {"histogram_type": "Random" if random_splits else "QuantilesGlobal"}
    kind = "Random" if random_splits else "UniformAdaptive"
    return {"histogram_type": kind, "nbins_top_level": 64 if random_splits else 128}


def _variations(usual: list[Recipe]) -> Iterator[Recipe]:
    rng = np.random.default_rng(0)  # the same for every run, so that a label means one recipe

    def near(value: float, factor: float = 2) -> float:
        return value * factor ** rng.uniform(-1, 1)

    for one in cycle(one for one in usual if isinstance(one, Boosting | Network)):
        if isinstance(one, Network):
            units = (round(near(one.units[0])), *one.units[1:])
            yield replace(one, units=units, penalty=near(one.penalty, 4))
        else:
            yield replace(
                one,
                depth=max(1, round(near(one.depth, 1.5))),
                rate=near(one.rate, 1.5),
                leaf_rows=max(1, round(near(one.leaf_rows))),
                column_share=rng.uniform(0.4, 1),
            )
