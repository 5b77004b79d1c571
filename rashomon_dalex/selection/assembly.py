"""Users' models and data, joined into checked models over one dataset."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from rashomon_dalex.backends.interface import Adapter
from rashomon_dalex.backends.registry import as_table, backend
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import Labelled, find_name
from rashomon_dalex.data.repeats import with_repeats_settled
from rashomon_dalex.data.suspects import counts_rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.candidates import Candidate, check_explainer, gather
from rashomon_dalex.selection.class_matching import match_classes
from rashomon_dalex.selection.metrics import choose_metric
from rashomon_dalex.selection.pool import Pool
from rashomon_dalex.selection.ranking import rank

OWN_WEIGHTS = "_weights_"
"""The column for the weights that Explainers carry."""


def rank_fitted(
    models: Any, data: Any, y: Any, *, metric: Any, check_calibration: bool, **table_options: Any
) -> Pool:
    bound, dataset, notes = assemble(models, data, y, **table_options)
    chosen = choose_metric(metric, dataset.target, weighted=dataset.weights_name is not None)
    return rank(bound, dataset, chosen, notes=notes, check_calibration=check_calibration)


def assemble(
    models: Any,
    data: Any,
    y: Any,
    *,
    test: Any = None,
    weights: Hashable | None = None,
    task: str | None = None,
    positive_class: Any = None,
) -> tuple[list[Model], Dataset, list[str]]:
    """The models, their data, and notes on how the two fit."""
    candidates, repeats = gather(models)
    data, y = as_table((data, y))
    train, held = _tables(candidates, data, y, as_table(test), weights or OWN_WEIGHTS)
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

    adapters = [candidate.adapter for candidate in candidates]
    inputs = {c.label: c.inputs(available, first.y.name) for c in candidates}
    categorical = {name for c in candidates for name in c.categorical(inputs[c.label])}
    unexplained = {
        n: why for adapter in adapters for n, why in adapter.unexplained_inputs().items()
    }
    task = task or next(filter(None, (adapter.task for adapter in adapters)), None)
    used = {name for names in inputs.values() for name in names}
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
    roles = {name: unexplained[str(name)] for name in available if str(name) in unexplained}
    dataset = _checked(replace(dataset, left_out=dataset.left_out | unused | roles))
    bound, notes = _bind(candidates, dataset, inputs)
    return bound, dataset, [*repeats, *dataset.findings, *notes]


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


def _bind(
    candidates: list[Candidate], dataset: Dataset, inputs: dict[str, list[Hashable]]
) -> tuple[list[Model], list[str]]:
    models, notes = dict[str, Model](), list[str]()
    for name in dict.fromkeys(candidate.adapter.backend for candidate in candidates):
        adapters = {c.label: c.adapter for c in candidates if c.adapter.backend == name}
        bound, more = backend(name).bind(adapters, inputs, dataset)
        models |= {model.label: model for model in bound}
        notes += more
    for candidate in candidates:
        match_classes(models[candidate.label], dataset)
        if candidate.explainer is not None:
            check_explainer(candidate, models[candidate.label], dataset)
            models[candidate.label].given_explainer = candidate.explainer
    return [models[candidate.label] for candidate in candidates], notes


def _tables(
    candidates: list[Candidate], data: Any, y: Any, test: Any, weights: Hashable
) -> tuple[Labelled | None, Labelled | None]:
    """The training and the test rows."""
    adapters = [candidate.adapter for candidate in candidates]
    explained = [c for c in candidates if c.explainer is not None and c.explainer.data is not None]
    if isinstance(test, str):
        if test != "own":
            raise InputError(f'test must be a frame, an (X, y) pair or "own", not {test!r}.')
        held = _own_rows(explained, weights)
        return None if data is None else _labelled(data, y, adapters), held
    if data is None and explained:
        first = explained[0].explainer
        if first.y is None:
            raise InputError(f"Pass data= and y=: the Explainer {explained[0].label} has no y.")
        named = y is not None and np.ndim(y) == 0
        train = Labelled.of(_weighted_rows(first, weights), first.y if y is None or named else y)
        train = replace(train, y=train.y.rename(y)) if named else train
    else:
        train = _labelled(_training_data(adapters) if data is None else data, y, adapters)
    if test is None:
        return train, None
    held = Labelled.of_test(test, train.y.name, is_computed=train.is_computed)
    if data is None and explained and _same_rows(train, held):
        # The Explainers hold the test rows, as is usual in dalex.
        return None, replace(train, frame=held.frame.drop(columns=[train.y.name], errors="ignore"))
    return train, held


def _training_data(adapters: list[Adapter]) -> Any:
    for adapter in adapters:
        if (data := adapter.training_data()) is not None:
            return data
    raise InputError("Pass the training rows as data= and their target as y=.")


def _labelled(data: Any, y: Any, adapters: list[Adapter]) -> Labelled:
    if y is None:
        y = next(filter(None, (adapter.target_name() for adapter in adapters)), None)
    if y is None:
        raise InputError("Pass y=, the target's column name or its values.")
    return Labelled.of(data, y)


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
