"""Gradient boosting by LightGBM."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families.learner import Learner, Validation, has_stalled
from rashomon_dalex.backends.fast.layout import Arrays, level_arrays
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.query import FIRST_LEVEL

TREES_PER_STEP = 5
PATIENCE = 4
EXTRA_TREES = 1.15
"""A final fit has more rows than its trial, and so bears more trees."""
TYPICAL_ROWS = 4_000
MANY_COLUMNS = 25
IS_CATEGORICAL, MISSING_GOES_LEFT, SAW_MISSING = 1, 2, 8
"""The bits of LightGBM's decision_type."""


@dataclass(frozen=True)
class Boosting(Learner):
    family = "GBM"
    leaves: int
    rate: float
    trees: int
    """At most, in a trial."""
    leaf_rows: int = 10
    column_share: float = 1.0
    random_splits: bool = False
    penalty: float = 1.0

    @property
    def cost(self) -> float:
        return self.trees * (0.015 + 0.002 * self.leaves)

    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        return read_booster(self.booster(sample, steps, seed), sample)

    def booster(self, sample: Sample, steps: float, seed: int) -> Any:
        options = self._options(sample, seed)
        booster = lightgbm.Booster(options, sample.lightgbm_data(options))
        for _ in range(round(steps * TREES_PER_STEP * EXTRA_TREES)):
            booster.update()
        return booster

    def trial(self, sample: Sample, parts: Sequence[Rows], seed: int) -> list[Validation]:
        options = self._options(sample, seed)
        data = sample.lightgbm_data(options)
        booster = lightgbm.Booster(options, data)
        for number, part in enumerate(parts):
            booster.add_valid(sample.with_rows(part).lightgbm_data(options, data), str(number))
        curves: list[list[float]] = [[] for _ in parts]
        for _ in range(self.trees // TREES_PER_STEP):
            for _ in range(TREES_PER_STEP):
                booster.update()
            for curve, result in zip(curves, booster.eval_valid(), strict=True):
                if not has_stalled(curve, PATIENCE):
                    curve.append(result[2])
            if all(has_stalled(curve, PATIENCE) for curve in curves):
                break
        validations = []
        for part, curve in zip(parts, curves, strict=True):
            best = TREES_PER_STEP * (1 + int(np.argmin(curve)))
            found = booster.predict(part.x, num_iteration=best, num_threads=1)
            found = np.reshape(found, (len(part), -1)) * sample.scale + sample.centre
            validations.append(Validation(curve, found))
        return validations

    def _options(self, sample: Sample, seed: int) -> dict[str, Any]:
        # Few rows make trees cheap, so they can afford smaller steps.
        pace = np.clip((len(sample) / TYPICAL_ROWS) ** 0.25, 0.6, 1.2)
        is_wide = len(sample.n_levels) > MANY_COLUMNS
        bins = 255 if self.random_splits or len(sample) > 5 * TYPICAL_ROWS else 127
        return sample.lightgbm_options(seed) | {
            "num_leaves": self.leaves,
            "learning_rate": self.rate * pace,
            "min_data_in_leaf": min(self.leaf_rows, 1 + len(sample) // 15),
            # Columns drawn for a whole tree save more time than those drawn for each split.
            "feature_fraction" if is_wide else "feature_fraction_bynode": self.column_share,
            "extra_trees": self.random_splits,
            "lambda_l2": self.penalty,
            "max_bin": bins // 2 if is_wide else bins,
        }


def read_booster(booster: Any, sample: Sample) -> Arrays:
    """The trees in LightGBM's text format: all their splits, then all their leaves."""
    text = booster.model_to_string().partition("end of trees")[0]

    def numbers(name: str, dtype: Any = np.int32) -> Array:
        lines = re.findall(f"\n{name}=(.*)", text)
        return np.array(" ".join(lines).split(), dtype=dtype)

    n_leaves = numbers("num_leaves")
    n_splits, n_outputs = n_leaves - 1, sample.target.n_outputs
    first_split = np.cumsum(n_splits) - n_splits
    first_leaf = n_splits.sum() + np.cumsum(n_leaves) - n_leaves
    tree = np.repeat(np.arange(len(n_leaves)), n_splits)

    def with_leaves(of_splits: Array, filler: int) -> Array:
        return np.append(of_splits, np.full(n_leaves.sum(), filler, of_splits.dtype))

    def children(name: str) -> Array:
        child = numbers(name)  # a leaf is written as ~number
        places = np.where(child < 0, first_leaf[tree] + ~child, first_split[tree] + child)
        return with_leaves(places.astype(np.int32), -1)

    column, kind = numbers("split_feature"), numbers("decision_type")
    threshold = numbers("threshold", float)
    # Where training had no missing value, LightGBM would take one for 0. The median is safer.
    missing_right = np.where(
        kind & SAW_MISSING, (kind & MISSING_GOES_LEFT) == 0, sample.medians[column] > threshold
    )
    arrays = {
        "kind": "trees",
        "link": sample.link(),
        "intercept": np.full(n_outputs, sample.centre),
        "left": children("left_child"),
        "right": children("right_child"),
        "column": with_leaves(column, 0),
        "threshold": with_leaves(np.nextafter(threshold, np.inf), 0),
        "missing_right": with_leaves(missing_right, 0),
        "value": np.append(np.zeros(len(tree)), numbers("leaf_value", float) * sample.scale),
        "roots": np.where(n_splits > 0, first_split, first_leaf),
        "outputs": np.arange(len(n_leaves)) % n_outputs,
        "gains": booster.feature_importance("gain") * sample.scale**2,
    }
    # The splits on categories each have a set of bits, in order, for the levels that go left.
    on_levels = np.flatnonzero(kind & IS_CATEGORICAL)
    sizes = np.diff(numbers("cat_boundaries"))
    sizes = sizes[sizes > 0]  # each tree's boundaries start again at 0
    starts, words = np.cumsum(sizes) - sizes, numbers("cat_threshold", np.uint32)
    for j in np.unique(column[on_levels]):
        own = column[on_levels] == j
        word, bit = np.divmod(np.arange(int(sample.n_levels[j]), dtype=np.uint32), 32)
        in_set = words.take(starts[own, None] + word, mode="clip") >> bit & 1
        go_right = np.ones((own.sum(), FIRST_LEVEL + sample.n_levels[j]), bool)
        go_right[:, FIRST_LEVEL:] = (in_set == 0) | (word >= sizes[own, None])
        arrays |= level_arrays(j, on_levels[own], go_right)
    return arrays
