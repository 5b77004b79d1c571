"""LightGBM's Booster and its scikit-learn estimators."""

from collections.abc import Hashable

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring.model import Formula


class LibraryAdapter(EstimatorAdapter):
    def input_names(self) -> list[Hashable] | None:
        return None

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        booster = getattr(self.original, "booster_", self.original)
        return read_trees(
            lambda treelite: treelite.frontend.from_lightgbm(booster), columns, positions
        )
