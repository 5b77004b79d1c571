"""What an H2O model says about itself, set against the columns of the user's data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from h2o.two_dim_table import H2OTwoDimTable

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.h2o_backend import rest
from rashomon_dalex.scoring.query import FIRST_LEVEL, MISSING

NAN_LEVEL = "nan"
"""What `H2OFrame(df)` makes of a missing text."""


@dataclass(frozen=True, eq=False)
class Description:
    json: dict[str, Any]

    @classmethod
    def fetch(cls, model_id: str) -> "Description":
        """Several times quicker than `h2o.get_model`, which builds every table of every metric."""
        json = rest.get(f"/3/Models/{rest.in_path(model_id)}")["models"][0]
        for name in ("model_summary", "coefficients_table"):
            if json["output"].get(name):
                json["output"][name] = H2OTwoDimTable.make(json["output"][name].items())
        return cls(json)

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return Description.fetch, (self.model_id,)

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
    def classes(self) -> list[str]:
        return self.domains.get(self.response) or []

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
        other = self._roles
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

    def takes_missing_as_level(self, name: str, texts: list[str]) -> bool:
        return NAN_LEVEL in (self.domains.get(name) or ()) and NAN_LEVEL not in texts

    def model_levels(self, name: str, texts: list[str]) -> Array:
        """For each slot of a column, the model's level; its number of levels stands for missing."""
        domain = self.domains[name] or []
        index = {level: i for i, level in enumerate(domain)}
        levels = np.full(FIRST_LEVEL + len(texts), len(domain))
        levels[FIRST_LEVEL:] = [index.get(text, len(domain)) for text in texts]
        if self.takes_missing_as_level(name, texts):
            levels[MISSING] = index[NAN_LEVEL]
        return levels
