"""A model of the fast pool behind the scoring seam."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.layout import Arrays, formula_of, predictions, stack_of
from rashomon_dalex.data.labelled import as_frame
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.data.target import Target
from rashomon_dalex.scoring.model import Formula, Model
from rashomon_dalex.scoring.query import Query, level_counts
from rashomon_dalex.scoring.threads import in_threads


class Fitted(NamedTuple):
    family: str
    whole: Arrays
    of_folds: Sequence[Arrays] = ()
    """The same learner, trained without each fold."""

    @property
    def base_labels(self) -> list[str]:
        fits = (self.whole, *self.of_folds)
        return sorted({str(label) for arrays in fits for label in arrays.get("bases", ())})


class FastModel(Model):
    """Its arrays are all there is to it, so its own predictions come from its formula too."""

    backend = "fast"
    knows_unseen_levels = True

    def __init__(
        self,
        label: str,
        fitted: Fitted,
        columns: Schema,
        target: Target,
        bases: Mapping[str, FastModel],
    ) -> None:
        super().__init__(None, columns, list(range(len(columns))), label, fitted.family)
        self.fitted, self.target = fitted, target
        self.bases = {name: bases[name] for name in fitted.base_labels}
        self.class_order = list(range(len(target.classes)))
        self.formula = self._formula()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.formula = self._formula()

    @property
    def batch_key(self) -> Hashable:
        return self.backend

    @classmethod
    def predict_together(cls, models: Sequence[FastModel], rows: Rows) -> list[Array]:
        formulas = {model: model.read(rows) for model in models}
        needed = {
            base: base.read(rows)
            for model, own in formulas.items()
            for base in own.bases or [model]
        }
        found = in_threads(lambda formula: predictions(formula, rows), list(needed.values()))
        answers = {model: own[:, None] for model, own in zip(needed, found, strict=True)}
        return [
            (own.answer(Query(rows), answers.__getitem__) if own.bases else answers[model])[:, 0]
            for model, own in formulas.items()
        ]

    def read(self, sample: Rows) -> Formula:
        return self.formula or self._formula()

    def for_explainer(self) -> Any:
        return Classifier(self) if self.target.classes else Regressor(self)

    def split_importance(self) -> dict[Hashable, float] | None:
        if (gains := self.fitted.whole.get("gains")) is None:
            return None
        return {column.name: float(gain) for column, gain in zip(self.columns, gains, strict=True)}

    def _without_fold(self, fold: int) -> Model:
        fitted = Fitted(self.family, self.fitted.of_folds[fold])
        bases: Any = {name: self.bases[name].without_fold(fold) for name in fitted.base_labels}
        return FastModel(self.model_id, fitted, self.columns, self.target, bases)

    def _formula(self) -> Formula:
        arrays = self.fitted.whole
        if "bases" not in arrays:
            return formula_of(arrays, level_counts(self.columns))
        return stack_of(
            arrays, [self.bases[name] for name in arrays["bases"]], self.target.n_outputs
        )


def models_of(fits: Mapping[str, Fitted], columns: Schema, target: Target) -> dict[str, FastModel]:
    models: dict[str, FastModel] = {}
    for label in sorted(fits, key=lambda label: bool(fits[label].base_labels)):
        models[label] = FastModel(label, fits[label], columns, target, models)
    return models


class _Predictor:
    """The `model` of a member's Explainer. It takes frames, as a fitted estimator does."""

    def __init__(self, model: FastModel) -> None:
        self._model, self.rashomon_family = model, model.family
        self.feature_names_in_ = [column.name for column in model.columns]

    def _outputs(self, data: Any) -> Array:
        rows = Rows.encode(as_frame(data, self.feature_names_in_), self._model.columns)
        return self._model.predict_together([self._model], rows)[0]


class Regressor(_Predictor):
    def predict(self, data: Any) -> Array:
        return self._outputs(data)[:, 0]


class Classifier(_Predictor):
    @property
    def classes_(self) -> Array:
        return np.array(self._model.target.classes)

    def predict_proba(self, data: Any) -> Array:
        outputs = self._outputs(data)
        return outputs if outputs.shape[1] > 1 else np.hstack([1 - outputs, outputs])

    def predict(self, data: Any) -> Array:
        return self.classes_[self.predict_proba(data).argmax(axis=1)]
