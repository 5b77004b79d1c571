"""The rows of one fit, and what every learner wants to know of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import lightgbm
import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.scoring.query import level_counts

SURVEYED_ROWS = 20_000
SURVEY_TREES = 25
LIGHTGBM = {
    "verbosity": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "min_data_in_bin": 1,
    "max_cat_to_onehot": 8,
}


@dataclass(frozen=True, eq=False)
class Sample:
    """Everything here comes from the rows that the fit may see, and from no others."""

    rows: Rows
    target: Target
    centre: float
    scale: float
    """Learners see a numeric target as (y − centre) / scale."""
    surveyed: Rows
    """At most `SURVEYED_ROWS` of the rows, from which scales and knots are taken."""
    relevance: Array
    """Each column's share of the gain of a small booster."""
    memo: dict[Any, Any] = field(default_factory=dict)
    """What was worked out from `surveyed`, for the next learner."""

    @classmethod
    def of(cls, rows: Rows, target: Target, seed: int) -> Sample:
        assert rows.y is not None
        centre, scale = 0.0, 1.0
        if not target.classes:
            centre = float(np.average(rows.y, weights=rows.weights))
            scale = float(np.average((rows.y - centre) ** 2, weights=rows.weights)) ** 0.5 or 1.0
        surveyed = rows.sample(SURVEYED_ROWS, seed)
        sample = cls(surveyed, target, centre, scale, surveyed, np.ones(len(rows.columns)))
        return replace(sample, relevance=_relevance(sample, seed))

    def with_rows(self, rows: Rows) -> Sample:
        return replace(self, rows=rows)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def n_levels(self) -> Array:
        return level_counts(self.rows.columns)

    @cached_property
    def y(self) -> Array:
        """Standardised numbers, or the positions of the classes."""
        assert self.rows.y is not None
        return (self.rows.y - self.centre) / self.scale

    @cached_property
    def outcomes(self) -> Array:
        """Rows x outputs. Of two classes, the output is the second."""
        return outcomes_of(self.y, self.target)

    @cached_property
    def weights(self) -> Array:
        """With a mean of 1, so that their unit does not change a penalty."""
        return self.rows.row_weights / self.rows.row_weights.mean()

    @property
    def medians(self) -> Array:
        if "medians" not in self.memo:
            present = (values[~np.isnan(values)] for values in self.surveyed.x.T)
            self.memo["medians"] = np.array([np.median(v) if len(v) else 0 for v in present])
        return self.memo["medians"]

    def link(self, of_many_classes: str = "softmax") -> str:
        return {"regression": "identity", "binary": "logistic"}.get(
            self.target.task, of_many_classes
        )

    def lightgbm_data(self, options: dict[str, Any], reference: Any = None) -> Any:
        return lightgbm.Dataset(
            self.rows.x,
            self.y,
            weight=None if self.rows.weights is None else self.weights,
            categorical_feature=np.flatnonzero(self.n_levels).tolist(),
            params=options,
            reference=reference,
        )

    def lightgbm_options(self, seed: int) -> dict[str, Any]:
        task = {"objective": self.target.task, "num_class": self.target.n_outputs}
        # LightGBM ignores a level with fewer rows than this, which in a small table is every one.
        level_rows = int(np.clip(len(self) // 100, 1, 10))
        levels = dict.fromkeys(["cat_smooth", "cat_l2", "min_data_per_group"], level_rows)
        return LIGHTGBM | task | levels | {"seed": seed, "feature_pre_filter": False}


def outcomes_of(y: Array, target: Target) -> Array:
    return target.outcomes(y).astype(float) if target.task == "multiclass" else y[:, None]


def _relevance(sample: Sample, seed: int) -> Array:
    options = sample.lightgbm_options(seed) | {
        "num_leaves": 8,
        "learning_rate": 0.2,
        "max_bin": 31,
        "lambda_l2": 1,
        "feature_fraction_bynode": 0.7,
        "min_data_in_leaf": min(20, 1 + len(sample) // 10),
    }
    booster = lightgbm.Booster(options, sample.lightgbm_data(options))
    for _ in range(SURVEY_TREES):
        booster.update()
    gains = booster.feature_importance("gain") + 1e-9
    return gains / gains.sum()
