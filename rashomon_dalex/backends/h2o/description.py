"""What an H2O model says about itself, set against the columns of the user's data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from h2o.two_dim_table import H2OTwoDimTable

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest
from rashomon_dalex.data.columns import Column
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring.query import FIRST_LEVEL, MISSING

TREES = ("gbm", "drf", "xgboost")
UNUSED = "models/output/validation_metrics,models/output/scoring_history"
Spellings = Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Description:
    json: dict[str, Any]
    missing_spellings: Spellings = field(default_factory=dict)
    """By column of the user's data, the levels that would stand for a missing value."""

    @classmethod
    def fetch(cls, model_id: str, missing_spellings: Spellings | None = None) -> Description:
        """Several times quicker than `h2o.get_model`, which builds every table of every metric."""
        json = rest.get(f"/3/Models/{rest.in_path(model_id)}", _exclude_fields=UNUSED)["models"][0]
        for name in ("model_summary", "coefficients_table"):
            if json["output"].get(name):
                json["output"][name] = H2OTwoDimTable.make(json["output"][name].items())
        return cls(json, missing_spellings or {})

    def __reduce__(self) -> tuple[Any, tuple[str, Spellings]]:
        return Description.fetch, (self.model_id, self.missing_spellings)

    @property
    def model_id(self) -> str:
        return self.json["model_id"]["name"]

    @property
    def algo(self) -> str:
        return self.json["algo"]

    @property
    def output(self) -> dict[str, Any]:
        return self.json["output"]

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return {entry["name"]: entry["actual_value"] for entry in self.json["parameters"]}

    @property
    def response(self) -> str:
        return self.json["response_column_name"]

    @cached_property
    def domains(self) -> dict[str, list[str] | None]:
        return dict(zip(self.output["names"], self.output["domains"], strict=True))

    @property
    def is_fractional(self) -> bool:
        """Its target is a share between 0 and 1, which H2O predicts as a probability."""
        return self.parameters.get("family") == "fractionalbinomial"

    @property
    def gives_probabilities(self) -> bool:
        return self.output["model_category"] != "Regression"

    @cached_property
    def classes(self) -> list[str]:
        if self.is_fractional or not self.gives_probabilities:
            return []
        # A binomial model may be trained on numbers, and then only its metrics name the classes.
        names = self.domains.get(self.response) or self.output["training_metrics"]["domain"]
        if self.parameters.get("family") == "quasibinomial":  # which spells 1 as "1.0"
            return [name.removesuffix(".0") for name in names]
        return names

    @property
    def output_columns(self) -> list[int]:
        """Where the outputs stand in H2O's predictions, which begin with a number or a label."""
        if self.output["model_category"] == "Binomial":
            # Trees end with the calibrated probability if they have one; a GLM may add its error.
            return [-1 if self.algo in TREES else 2]
        return list(range(1, len(self.classes) + 1)) or [0]

    @property
    def offset(self) -> str | None:
        """A column among `features` that the model needs, but that is no predictor."""
        return (self.parameters.get("offset_column") or {}).get("column_name")

    @property
    def n_outputs(self) -> int:
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    def _roles(self) -> set[str]:
        """The columns that are no predictors. An ensemble lists its bases' without their role."""
        roles = ("fold_column", "weights_column", "metalearner_fold_column")
        named = {spec["column_name"] for role in roles if (spec := self.parameters.get(role))}
        for base in (self.parameters.get("base_models") or ())[:1]:
            named |= Description.fetch(base["name"])._roles
        return named | {self.response}

    @cached_property
    def features(self) -> list[str]:
        """The columns that the model needs in order to predict."""
        pairs = [*permutations(self.parameters.get("interactions") or (), 2)]
        pairs += [(p["a"], p["b"]) for p in self.parameters.get("interaction_pairs") or ()]
        # A GLM lists the products that it makes among its columns.
        other = self._roles | {f"{a}_{b}" for a, b in pairs}
        names = self.output.get("original_names") or self.output["names"]
        return [name for name in names if name not in other]

    @property
    def family(self) -> str:
        if self.algo == "drf":
            return "XRT" if self.parameters["histogram_type"] == "Random" else "DRF"
        spelled = {
            "xgboost": "XGBoost",
            "deeplearning": "DeepLearning",
            "stackedensemble": "StackedEnsemble",
        }
        return spelled.get(self.algo, self.algo.upper())

    def positions(self, columns: Schema) -> dict[str, int]:
        where = {str(column.name): j for j, column in enumerate(columns)}
        return {name: where[name] for name in self.features}

    def missing_levels(self, name: str) -> list[str]:
        """The model's levels that stand for a missing value. Missing values get the first."""
        domain = self.domains.get(name) or ()
        return [level for level in self.missing_spellings.get(name, ()) if level in domain]

    @cached_property
    def float_factors(self) -> frozenset[str]:
        """Factors that H2O made from floats, whose level 1 it spells "1.0"."""
        return frozenset(
            name
            for name in self.features
            if any(re.fullmatch(r"-?\d+\.0", level) for level in self.domains.get(name) or ())
        )

    def spelled(self, column: Column) -> list[str]:
        """A column's levels as the model would name them."""
        if str(column.name) not in self.float_factors:
            return column.texts
        return [
            text if isinstance(level, str | bool) or not text.lstrip("-").isdigit() else f"{text}.0"
            for level, text in zip(column.levels, column.texts, strict=True)
        ]

    def model_levels(self, name: str, column: Column) -> Array:
        """For each slot of a column, the model's level; its number of levels stands for missing."""
        domain, texts = self.domains[name] or [], self.spelled(column)
        index = {level: i for i, level in enumerate(domain)}
        levels = np.full(FIRST_LEVEL + len(texts), len(domain))
        levels[FIRST_LEVEL:] = [index.get(text, len(domain)) for text in texts]
        if found := self.missing_levels(name):
            levels[MISSING] = index[found[0]]
        return levels
