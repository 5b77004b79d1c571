"""Read each model once, and keep its formula only if it matches the model's own `predict`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import ModelError
from rashomon_dalex.scoring.answers import FormulaAnswers, batches, own_answers, with_bases
from rashomon_dalex.scoring.model import Formula, Model, Unsupported
from rashomon_dalex.scoring.probes import (
    complete_probes,
    incomplete_probes,
    notable_probes,
    notable_values,
)
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import in_threads

SAMPLE_SIZE = 500
TOLERANCE = 1e-9
FLOAT32_TOLERANCE = 5e-5


def read_and_check(models: Iterable[Model], rows: Rows) -> None:
    sample = rows.sample(SAMPLE_SIZE, 0)
    if not (formulas := _read(models, sample)):
        return
    notable = notable_probes(sample, notable_values(rows))
    has_missing = np.asarray(np.isnan(rows.x).any(axis=0))
    for batch in batches(formulas):
        candidates = {model: formulas[model] for model in batch}
        bases = [base for formula in candidates.values() for base in formula.bases]
        probed = list(dict.fromkeys([*batch, *bases]))
        try:
            query, own = _probe(probed, candidates, sample, notable, has_missing)
        except ModelError as error:  # made-up rows may hold what it refuses, such as a new level
            for model in batch:
                model.why_plain = f"its formula could not be checked, as {error}"
            continue
        # Ensembles come last, and are checked on the answers that their bases will give them.
        for model in sorted(batch, key=lambda model: bool(formulas[model].bases)):
            formula = formulas[model]
            plain = {base: own[base] for base in formula.bases if base.formula is None}
            answer = formula.answer(query, FormulaAnswers(query, plain))
            formula.float32 |= any(
                b.formula is not None and b.formula.float32 for b in formula.bases
            )
            # Large answers at the extremes must not hide a gap on the other probes.
            parts = slice(None), slice(len(notable), None)
            gap = np.max([_relative_gap(answer[part], own[model][part]) for part in parts])
            if gap <= (FLOAT32_TOLERANCE if formula.float32 else TOLERANCE):
                model.formula = formula
            else:
                model.why_plain = f"its formula differed from its own predict by {gap:.1e}"


def _read(models: Iterable[Model], sample: Rows) -> dict[Model, Formula]:
    def read(model: Model) -> Formula | None:
        try:
            return model.read(sample)
        except Unsupported as reason:
            model.why_plain = str(reason)
            return None

    formulas: dict[Model, Formula] = {}
    while unread := [
        model
        for model in with_bases(models, lambda _: True)
        if model.formula is None and model.why_plain is None and model not in formulas
    ]:
        read_now = zip(unread, in_threads(read, unread, waiting=True), strict=True)
        formulas |= {model: formula for model, formula in read_now if formula is not None}
        models = [base for formula in formulas.values() for base in formula.bases]
    return formulas


def _probe(
    models: Sequence[Model],
    formulas: dict[Model, Formula],
    sample: Rows,
    notable: Rows,
    has_missing: Array,
) -> tuple[Query, dict[Model, Array]]:
    """Probes with missing values in every column, or else where the data has them, or else none.

    A model must go on refusing the other missing values, rather than get an answer from us.
    """
    complete = Rows.concat([notable, complete_probes(sample, list(formulas.values()))])
    incomplete = incomplete_probes(sample, unseen_levels=models[0].knows_unseen_levels)
    filled = np.resize(complete.x, incomplete.x.shape)
    for may_miss in (np.ones_like(has_missing), has_missing):
        x = np.where(may_miss, incomplete.x, filled)
        query = Query(Rows.concat([complete, incomplete.with_x(x)]))
        with suppress(ModelError):
            own = own_answers(models, query)
            if not any(np.isnan(answer).any() for answer in own.values()):
                break
    else:
        may_miss, query = np.zeros_like(has_missing), Query(complete)
        own = own_answers(models, query)
    for model in models:
        model.refuses_missing = ~may_miss
    return query, own


def _relative_gap(answer: Array, own: Array) -> float:
    if answer.shape != own.shape:
        return np.inf
    gap, scale = np.abs(answer - own).max(), np.abs(own).max()
    return float(gap / scale if scale else gap)
