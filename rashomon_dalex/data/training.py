"""A table made ready for training: usable columns, test rows and folds."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import Labelled, find_name
from rashomon_dalex.data.repeats import with_repeats_settled
from rashomon_dalex.data.splits import assign_folds, hold_out
from rashomon_dalex.data.suspects import why_useless
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError, check_number
from rashomon_dalex.limits import MAX_LEVELS, check_limit

MIN_ROWS_PER_FOLD = 4


@dataclass(frozen=True)
class _Recipe:
    target: Target
    names: list[Hashable]
    keep: list[Hashable]
    weights: Hashable | None
    split_by: Hashable | None
    test_size: float
    n_folds: int
    seed: int
    keeps_constants: bool

    def dataset(self, train: Labelled, held: Labelled | None) -> Dataset:
        built = Dataset.build(
            train, held, self.target, names=self.names, weights=self.weights, keep=self.keep
        )
        built = replace(
            _usable(built, self.keeps_constants), units=_units(train, held, self.split_by)
        )
        if built.units is not None:
            in_train, in_test = np.split(built.units, [built.n_train])
            if n_shared := np.isin(in_test, in_train).sum():
                built = built.noting(
                    f"{n_shared:,} of {len(in_test):,} test rows share their {self.split_by!r} "
                    "with training rows, so the scores do not tell how the models do on new units."
                )
        return with_repeats_settled(built).with_columns_checked()

    def strata(self, y: pd.Series) -> Array:
        return (self.target.encode(y) if self.target.classes else np.zeros(len(y))).astype(np.int64)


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
    keep: Any = None,
    keeps_constants: bool = False,
) -> tuple[Dataset, Array]:
    """The checked data, and the fold of each of its training rows."""
    test_size = check_number("test_size", test_size, 0, 1, ends="()")
    train = Labelled.of(data, y)
    names = list(train.frame.columns)
    split_by = None if split_by is None else find_name(names, split_by, "split_by column")
    weights = None if weights is None else find_name(names, weights, "weights column")
    names = [name for name in names if name not in (split_by, weights)]
    asked = [] if keep is None else keep if pd.api.types.is_list_like(keep) else [keep]
    keep = [find_name(names, name, "predictor in keep") for name in asked]
    train, held = train.weighted(weights), None
    if test is not None:
        held = Labelled.of_test(test, train.y.name, is_computed=train.is_computed)
        held = held.weighted(weights, "Test rows")
    target = Target.describe(train.target_values(), task, positive_class)
    if split_by is not None:
        seen = train.frame if train.remote is None else train.remote.extremes()
        if seen[split_by].isna().any():
            raise InputError(f"split_by={split_by!r} is missing in some rows.")
    recipe = _Recipe(
        target, names, keep, weights, split_by, test_size, n_folds, seed, keeps_constants
    )
    return (_in_python if train.remote is None else _on_cluster)(train, held, recipe)


def _in_python(train: Labelled, held: Labelled | None, recipe: _Recipe) -> tuple[Dataset, Array]:
    dataset, rng = recipe.dataset(train, held), np.random.default_rng(recipe.seed)
    strata = recipe.strata(train.y)
    units = np.arange(len(strata)) if dataset.units is None else dataset.units[: len(strata)]
    if held is None:
        is_test = hold_out(strata, units, recipe.test_size, rng)
        order = np.argsort(is_test, kind="stable")
        dataset = replace(
            dataset,
            rows=dataset.rows[order],
            n_train=int((~is_test).sum()),
            units=None if dataset.units is None else units[order],
        )
        strata, units = strata[~is_test], units[~is_test]
    folds = assign_folds(strata, units, recipe.n_folds, rng)
    _check_enough_rows(dataset, strata, folds, 1, recipe.n_folds)
    return dataset, folds


def _on_cluster(train: Labelled, held: Labelled | None, recipe: _Recipe) -> tuple[Dataset, Array]:
    assert train.remote is not None
    y, n_unlabelled = str(train.y.name), train.n_unlabelled
    usable = recipe.dataset(train, held).rows.names  # bad input fails before any copy is made
    frame = train.remote.with_factors([str(n) for n in usable if train.frame[n].dtype == object])
    rule: dict[str, Any] = {
        "classes": y if recipe.target.classes else None,
        "units": recipe.split_by,
        "seed": recipe.seed,
    }
    if held is None:
        frame, test = frame.split(recipe.test_size, **rule)
        if not frame.n_rows or not test.n_rows:
            raise _too_few(frame.n_rows, test.n_rows, recipe.n_folds)
        held = Labelled.of(test, y)
    frame = frame.with_folds(recipe.n_folds, **rule)
    train = replace(Labelled.of(frame, y), n_unlabelled=n_unlabelled, notes=train.notes)
    fold = frame.names[-1]
    dataset = recipe.dataset(train, held)
    cells, counts = frame.counts([fold, y] if recipe.target.classes else [fold])
    strata = recipe.strata(cells.iloc[:, -1])
    _check_enough_rows(dataset, strata, cells[fold].to_numpy(), counts, recipe.n_folds)
    return dataset, train.frame[fold].to_numpy()


def _usable(dataset: Dataset, keeps_constants: bool) -> Dataset:
    kept = dataset.positions(None)
    if not kept:
        raise InputError(" ".join(["No column is left to predict from.", *dataset.notes()]))
    if keeps_constants:
        kept = [j for j, values in enumerate(dataset.train.x.T) if j in kept or why_useless(values)]
    columns = tuple(dataset.columns[j] for j in kept)
    for column in columns:
        check_limit(f"Levels of {column.name!r}", len(column.levels), MAX_LEVELS, "Merge some.")
    if len(kept) == len(dataset.columns):
        return dataset
    return replace(
        dataset,
        rows=replace(dataset.rows, columns=columns, x=dataset.rows.x.take(kept, axis=1)),
        full_frames={
            name: replace(w, ends=w.ends[:, kept]) for name, w in dataset.full_frames.items()
        },
    )


def _units(train: Labelled, held: Labelled | None, split_by: Hashable | None) -> Array | None:
    """A test row that names no unit is one of its own."""
    if split_by is None:
        return None
    columns = [table.frame.reindex(columns=[split_by]) for table in (train, held) if table]
    units, found = pd.factorize(
        np.concatenate([column.to_numpy(object) for column in columns])[:, 0]
    )
    return np.where(units < 0, len(found) + np.cumsum(units < 0) - 1, units)


def _check_enough_rows(
    dataset: Dataset, strata: Array, folds: Array, counts: Any, n_folds: int
) -> None:
    classes = dataset.target.classes
    table = np.zeros((len(classes) or 1, n_folds), dtype=np.int64)
    np.add.at(table, (strata, folds), counts)
    n_train, n_test = int(table.sum()), dataset.partition("test").n_rows
    if n_train < MIN_ROWS_PER_FOLD * n_folds or not table.any(axis=0).all() or n_test < 2:
        raise _too_few(n_train, n_test, n_folds)
    for name, per_fold in zip(classes, table, strict=False):
        if np.count_nonzero(per_fold) < 2:
            raise InputError(
                f"Class {name!r} of {dataset.target.name!r} has {per_fold.sum()} training "
                "rows, too few to cross-validate. Merge it with another class or remove its rows."
            )


def _too_few(n_train: int, n_test: int, n_folds: int) -> InputError:
    return InputError(
        f"{n_train} training rows and {n_test} test rows are too few, or fall into too few "
        f"split_by units, for {n_folds}-fold cross-validation and a ranking."
    )
