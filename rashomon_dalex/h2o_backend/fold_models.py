"""A model as it was without one fold of the training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import ModelError
from rashomon_dalex.h2o_backend.model import H2OModel
from rashomon_dalex.scoring.answers import own_answers
from rashomon_dalex.scoring.model import Formula, Model, Unsupported
from rashomon_dalex.scoring.query import Query


def without_fold(model: H2OModel, fold: int) -> Model:
    if fold not in model.fold_models:
        description = model.description
        if description.algo == "stackedensemble":
            found: Model = FoldEnsemble(model, fold)
        else:
            found = model.related(description.output["cross_validation_models"][fold]["name"])
        found.label, found.class_order = f"{model.label} (fold {fold + 1})", model.class_order
        model.fold_models[fold] = found
    return model.fold_models[fold]


class FoldEnsemble(Model):
    """An ensemble's metalearner over its base models' fold models. H2O has no such model."""

    knows_unseen_levels = True

    def __init__(self, ensemble: H2OModel, fold: int) -> None:
        super().__init__(
            None, ensemble.columns, ensemble.positions, ensemble.model_id, ensemble.family
        )
        try:
            whole = ensemble.formula or ensemble.read_ensemble()
        except Unsupported as reason:
            raise ModelError(f"{ensemble.label} has no fold models, as {reason}.") from None
        bases = [without_fold(base, fold) for base in whole.bases if isinstance(base, H2OModel)]
        self.formula = self._stack = replace(whole, bases=bases)

    @classmethod
    def predict_together(cls, models: Sequence["FoldEnsemble"], rows: Rows) -> list[Array]:
        query = Query(rows)
        answers = [
            m._stack.answer(query, own_answers(m._stack.bases, query).__getitem__) for m in models
        ]
        return [np.squeeze(answer, axis=1) for answer in answers]

    def read(self, sample: Rows) -> Formula:
        return self._stack
