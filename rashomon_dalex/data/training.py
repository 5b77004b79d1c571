"""A table made ready for AutoML: usable columns, test rows and folds."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset, Labelled, find_name
from rashomon_dalex.data.splits import assign_folds, hold_out
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_number
from rashomon_dalex.limits import MAX_LEVELS, check_limit

MIN_ROWS_PER_FOLD = 4


def prepare(
    data: Any,
    y: Any,
    *,
    test: Any,
    test_size: float,
    split_by: Hashable | None,
    weights: Hashable | None,
    task: str | None,
    positive_class: Any,
    n_folds: int,
    seed: int,
) -> tuple[Dataset, Array]:
    """The checked data, and the fold of each training row."""
    test_size = check_number("test_size", test_size, 0, 1, ends="()")
    train = Labelled.of(data, y)
    held = None if test is None else Labelled.of_test(test, train.y.name)
    target = Target.describe(train.y, task, positive_class)
    names = list(train.frame.columns)
    split_by = None if split_by is None else find_name(names, split_by, "split_by column")
    weights = None if weights is None else find_name(names, weights, "weights column")
    names = [name for name in names if name not in (split_by, weights)]
    dataset = _usable(Dataset.build(train, held, target, names=names, weights=weights))

    rng = np.random.default_rng(seed)
    units = _units(train.frame, split_by)
    strata = (target.encode(train.y) if target.classes else np.zeros(len(units))).astype(np.int64)
    if held is None:
        is_test = hold_out(strata, units, test_size, rng)
        rows = dataset.rows[np.argsort(is_test, kind="stable")]
        dataset = replace(dataset, rows=rows, n_train=int((~is_test).sum()))
        strata, units = strata[~is_test], units[~is_test]
    folds = assign_folds(strata, units, n_folds, rng)
    _check_enough_rows(dataset, strata, folds, n_folds)
    return dataset, folds


def _usable(dataset: Dataset) -> Dataset:
    kept = dataset.positions(None)
    if not kept:
        raise InputError(" ".join(["No column is left to predict from.", *dataset.notes()]))
    columns = tuple(dataset.columns[j] for j in kept)
    for column in columns:
        check_limit(f"Levels of {column.name!r}", len(column.levels), MAX_LEVELS, "Merge some.")
    if len(kept) == len(dataset.columns):
        return dataset
    x = dataset.rows.x.take(kept, axis=1)
    return replace(dataset, rows=replace(dataset.rows, columns=columns, x=x))


def _units(frame: pd.DataFrame, split_by: Hashable | None) -> Array:
    if split_by is None:
        return np.arange(len(frame))
    units, _ = pd.factorize(frame[split_by])
    if (units < 0).any():
        raise InputError(f"split_by={split_by!r} is missing in {(units < 0).sum()} rows.")
    return units


def _check_enough_rows(dataset: Dataset, strata: Array, folds: Array, n_folds: int) -> None:
    too_few = dataset.n_train < MIN_ROWS_PER_FOLD * n_folds or len(np.unique(folds)) < n_folds
    if too_few or len(dataset.test) < 2:
        raise InputError(
            f"{dataset.n_train} training rows and {len(dataset.test)} test rows are too few, or "
            f"fall into too few split_by units, for {n_folds}-fold cross-validation and a ranking."
        )
    for code, name in enumerate(dataset.target.classes):
        if len(np.unique(folds[strata == code])) < 2:
            raise InputError(
                f"Class {name!r} of {dataset.target.name!r} has {(strata == code).sum()} training "
                "rows, too few to cross-validate. Merge it with another class or remove its rows."
            )
