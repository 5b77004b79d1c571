"""Models' answers to one query, from their formulas or from their own `predict`."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.query import Query

VALUES_PER_UPLOAD = 4_000_000


def batches(models: Iterable[Model]) -> list[list[Model]]:
    by_key: dict[Hashable, list[Model]] = defaultdict(list)
    for model in models:
        by_key[model.batch_key].append(model)
    return list(by_key.values())


def own_answers(models: Iterable[Model], query: Query) -> dict[Model, Array]:
    answers = {}
    most = max(1, VALUES_PER_UPLOAD // len(query.rows.columns))
    for batch in batches(models):
        parts = [batch[0].predict_together(batch, rows) for rows in query.spelled_out(most)]
        for model, pieces in zip(batch, zip(*parts, strict=True), strict=True):
            answers[model] = np.concatenate(pieces).reshape(len(query.rows), query.width, -1)
    return answers


class FormulaAnswers:
    """Answers by formula for the models not in `known`, each computed once."""

    def __init__(self, query: Query, known: dict[Model, Array]) -> None:
        self._query, self._known = query, dict(known)

    def __call__(self, model: Model) -> Array:
        if model not in self._known:
            assert model.formula is not None
            self._known[model] = model.formula.answer(self._query, self)
        return self._known[model]


def with_bases(models: Iterable[Model], uses_formula: Callable[[Model], bool]) -> list[Model]:
    """The models and all that their formulas need, each after its bases."""
    found: dict[Model, None] = {}
    for model in models:
        if model.formula is not None and uses_formula(model):
            found.update(dict.fromkeys(with_bases(model.formula.bases, uses_formula)))
        found[model] = None
    return list(found)
