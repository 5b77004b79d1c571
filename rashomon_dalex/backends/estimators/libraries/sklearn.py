"""scikit-learn's estimators and Pipelines."""

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.estimators.libraries import adapter_for
from rashomon_dalex.backends.estimators.treelite_reader import read_trees
from rashomon_dalex.data.rows import Schema
from rashomon_dalex.scoring.model import Formula

ENSEMBLES = ("RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting")


class LibraryAdapter(EstimatorAdapter):
    @property
    def family(self) -> str:
        return type(getattr(self.original, "_final_estimator", self.original)).__name__

    @property
    def trains_on_class_codes(self) -> bool:
        last = getattr(self.original, "_final_estimator", None)
        return last is not None and adapter_for(last).trains_on_class_codes

    def read(self, columns: Schema, positions: list[int]) -> Formula:
        name = type(self.original).__name__
        if not name.startswith(ENSEMBLES):
            return super().read(columns, positions)
        return read_trees(
            lambda treelite: treelite.sklearn.import_model(self.original),
            columns,
            positions,
            rounds_inputs=not name.startswith("Hist"),
            takes_category_codes=False,
        )
