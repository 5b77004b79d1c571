"""Users' models and data, joined into checked models over one dataset."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import Labelled, find_name
from rashomon_dalex.data.repeats import with_repeats_settled
from rashomon_dalex.data.suspects import counts_rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, listing
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.candidates import Candidate, check_explainer, function_model
from rashomon_dalex.selection.h2o_frames import opened

OWN_WEIGHTS = "_weights_"
"""The column for the weights that Explainers carry."""


def assemble(
    candidates: list[Candidate],
    data: Any,
    y: Any,
    *,
    test: Any,
    weights: Hashable | None,
    task: str | None,
    positive_class: Any,
) -> tuple[list[Model], Dataset, list[str]]:
    """The models, their data, and notes on how the two fit."""
    data, y = opened((data, y))
    train, held = _tables(candidates, data, y, opened(test), weights or OWN_WEIGHTS)
    first = train or held
    assert first is not None
    available = list(first.frame.columns)
    if any(weighted := [OWN_WEIGHTS in table.frame for table in (train, held) if table]):
        if not all(weighted):
            raise InputError(
                "The Explainers' rows have weights and the other rows have none. "
                "Give those a column of weights, and name it in weights=."
            )
        weights = OWN_WEIGHTS
    weights = None if weights is None else find_name(available, weights, "weights column")
    available = [name for name in available if name != weights]
    train, held = train and train.weighted(weights), held and held.weighted(weights, "Test rows")
    first = train or held
    assert first is not None

    inputs, categorical = [], set()
    for candidate in candidates:
        if candidate.is_h2o:
            from rashomon_dalex.h2o_backend.inputs import describe, task_of

            description = describe(candidate.original)
            names = _found(description.features, available, candidate.label)
            categorical |= {name for name in names if description.domains.get(str(name))}
            task = task or task_of(candidate.original)
        else:
            names = _found(candidate.input_names(available), available, candidate.label)
            task = task or ("classification" if candidate.classes else None)
        inputs.append(names)
    used = {name for names in inputs for name in names}
    if not used:
        raise InputError("The data has no column to predict from.")
    dataset = Dataset.build(
        train,
        held,
        Target.describe(first.target_values(), task, positive_class),
        names=[name for name in available if name in used],
        weights=weights,
        categorical=categorical,
        is_fitted=True,
    )
    unused = {name: "no model uses it" for name in available if name not in used}
    dataset = _checked(replace(dataset, left_out=dataset.left_out | unused))
    models, notes = wrap(candidates, dataset, inputs)
    return models, dataset, [*dataset.findings, *notes]


def _checked(dataset: Dataset) -> Dataset:
    rows = dataset.train if dataset.n_train else dataset.test
    counters = [c.name for j, c in enumerate(rows.columns) if counts_rows(c, rows.x[:, j])]
    dataset = dataset.noting(
        *(
            f"Column {name!r} counts the rows, as an ID does, and the models were given it. "
            "Unless it measures something, such as time, train them without it."
            for name in counters
        )
    )
    dataset = with_repeats_settled(dataset, ignored=counters)
    if dataset.units is not None and not len(dataset.test):
        dataset = dataset.noting(
            "Unless the models' own folds kept the copies together, their cross-validation "
            "favours those that overfit. Pass new rows as test=."
        )
    return dataset.with_columns_checked()


def wrap(
    candidates: list[Candidate], dataset: Dataset, inputs: list[list[Hashable]]
) -> tuple[list[Model], list[str]]:
    of_h2o: list[Any] = []
    notes: list[str] = []
    if originals := [candidate.original for candidate in candidates if candidate.is_h2o]:
        from rashomon_dalex.h2o_backend.inputs import adopt

        of_h2o, notes = adopt(originals, dataset)
    models = []
    for i, candidate in enumerate(candidates):
        model = of_h2o.pop(0) if candidate.is_h2o else function_model(candidate, dataset, inputs[i])
        model.label = candidate.label
        if candidate.explainer is not None:
            check_explainer(candidate, model.class_order, dataset)
            model.given_explainer = None if candidate.is_h2o else candidate.explainer
        models.append(model)
    return models, notes


def _found(needed: list[Any], available: list[Hashable], label: str) -> list[Hashable]:
    by_text = {str(name): name for name in available}
    if absent := [name for name in needed if str(name) not in by_text]:
        raise InputError(
            f"{label} needs the columns {listing(absent)}, which are not predictors in the data."
        )
    return [by_text[str(name)] for name in needed]


def _tables(
    candidates: list[Candidate], data: Any, y: Any, test: Any, weights: Hashable
) -> tuple[Labelled | None, Labelled | None]:
    """The training and the test rows."""
    h2o_models = [candidate.original for candidate in candidates if candidate.is_h2o]
    explained = [c for c in candidates if c.explainer is not None and c.explainer.data is not None]
    if isinstance(test, str):
        if test != "own":
            raise InputError(f'test must be a frame, an (X, y) pair or "own", not {test!r}.')
        held = _own_rows(explained, weights)
        return None if data is None else _labelled(data, y, h2o_models), held
    if data is None and explained:
        first = explained[0].explainer
        if first.y is None:
            raise InputError(f"Pass data= and y=: the Explainer {explained[0].label} has no y.")
        named = y is not None and np.ndim(y) == 0
        train = Labelled.of(_weighted_rows(first, weights), first.y if y is None or named else y)
        train = replace(train, y=train.y.rename(y)) if named else train
    elif data is None and h2o_models:
        from rashomon_dalex.h2o_backend.inputs import training_data

        train = _labelled(training_data(h2o_models[0]), y, h2o_models)
    elif data is None:
        raise InputError("Pass the training rows as data= and their target as y=.")
    else:
        train = _labelled(data, y, h2o_models)
    if test is None:
        return train, None
    held = Labelled.of_test(test, train.y.name, is_computed=train.is_computed)
    if data is None and explained and _same_rows(train, held):
        # The Explainers hold the test rows, as is usual in dalex.
        return None, replace(train, frame=held.frame.drop(columns=[train.y.name], errors="ignore"))
    return train, held


def _labelled(data: Any, y: Any, h2o_models: list[Any]) -> Labelled:
    if y is None and not h2o_models:
        raise InputError("Pass y=, the target's column name or its values.")
    return Labelled.of(data, h2o_models[0]._model_json["response_column_name"] if y is None else y)


def _weighted_rows(explainer: Any, name: Hashable) -> Any:
    if explainer.weights is None or name in explainer.data:
        return explainer.data
    rows = explainer.data.copy(deep=False)
    rows[name] = np.asarray(explainer.weights)
    return rows


def _own_rows(explained: list[Candidate], weights: Hashable) -> Labelled:
    if not explained or any(c.explainer.y is None for c in explained):
        raise InputError(
            'test="own" needs Explainers that have data and y. Otherwise pass test=frame.'
        )
    tables = [Labelled.of(_weighted_rows(c.explainer, weights), c.explainer.y) for c in explained]
    joined = tables[0]
    for candidate, table in zip(explained, tables, strict=True):
        if not _same_rows(joined, table):
            raise InputError(
                f"{candidate.label} and {explained[0].label} hold different rows, targets or "
                "weights, so their scores do not compare. Pass common held-out rows as test=(X, y)."
            )
        extra = table.frame.drop(columns=joined.frame.columns, errors="ignore")
        joined = replace(joined, frame=joined.frame.join(extra.set_axis(joined.frame.index)))
    return joined


def _same_rows(one: Labelled, other: Labelled) -> bool:
    if len(one.y) != len(other.y) or (one.y.to_numpy() != other.y.to_numpy()).any():
        return False
    shared = one.frame.columns.intersection(other.frame.columns)
    frames = [table.frame[shared].reset_index(drop=True).astype(object) for table in (one, other)]
    return bool(frames[0].equals(frames[1]))
