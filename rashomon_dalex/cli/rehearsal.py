"""Run the package's own checks up to the point where the costly work would begin."""

import contextlib
import inspect
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from rashomon_dalex.api import automl
from rashomon_dalex.data.training import prepare
from rashomon_dalex.errors import InputError
from rashomon_dalex.h2o_backend.options import automl_options
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.selection.metrics import choose_metric
from rashomon_dalex.selection.pool import Entry, Pool, Selection
from rashomon_dalex.selection.ranking import null_score
from rashomon_dalex.storage.folder import new_file, new_folder

MADE_UP_ROWS = 100
FREE_OF_VALUES = ("random_state", "split_by", "weights", "keep", "epsilon", "epsilon_type")
"""The options of `automl` that a made-up table can check."""


class _Passed(Exception):
    """The checks are over: the next step would need a model, or leave a file."""


def check_run(data: Any, target: str, training: dict[str, Any], profiling: dict[str, Any]) -> None:
    """Of a frame on a cluster only the names are used, so that none of its rows is fetched."""
    test = training.get("test")
    if not isinstance(test, pd.DataFrame):
        training = training | {"test": None}
    if not isinstance(data, pd.DataFrame):
        data = _made_up_table(data.columns, training.get("split_by"))
        training = {name: training[name] for name in FREE_OF_VALUES if name in training}
        splits = profiling.get("variable_splits", ())
        profiling = profiling | {"variable_splits": dict.fromkeys(splits, 1)}
    rset = _untrained_set(data, target, training)
    if test is not None:
        for name in [target, *rset._selection.dataset.rows.names]:
            if name not in test.columns:
                raise InputError(f"--test lacks the column {name!r}.")
    check_profile(rset, profiling)


def _made_up_table(names: list[str], split_by: str | None) -> pd.DataFrame:
    rows = np.arange(MADE_UP_ROWS)
    return pd.DataFrame({name: rows if name == split_by else rows % 3 for name in names})


def _untrained_set(data: Any, target: str, training: dict[str, Any]) -> RashomonSet:
    """What `automl` would return for these arguments, but for the models."""
    call = inspect.signature(automl).bind(data, target, **training)
    call.apply_defaults()

    def taken(*names: str) -> dict[str, Any]:
        return {name: call.arguments[name] for name in names}

    seed = training["random_state"]
    budget = taken("max_models", "max_runtime_secs", "reproducible")
    options = automl_options(call.arguments["h2o_automl_options"], seed=seed, **budget)
    table = taken("test", "test_size", "split_by", "weights", "keep", "task", "positive_class")
    dataset, folds = prepare(data, target, n_folds=options["nfolds"], seed=seed, **table)
    metric = choose_metric(
        call.arguments["metric"], dataset.target, weighted=dataset.weights_name is not None
    )
    entries, null = [Entry(label, label, label) for label in "ab"], null_score(dataset, metric)
    pool = Pool(dataset, entries, _stop, np.ones(len(entries)), metric, null, "test", folds=folds)
    return RashomonSet._of(Selection(pool, **taken("epsilon", "epsilon_type")))


def check_profile(rset: RashomonSet, options: dict[str, Any]) -> None:
    selection = replace(rset._selection, pool=replace(rset._selection.pool, open=_stop))
    if options.get("N", "auto") == "auto":  # which would ask the models before the last checks
        options = options | {"N": None}
    with contextlib.suppress(_Passed):
        RashomonSet._of(selection).model_profile(**options)


def check_writable(files: Sequence[Path], folder: Path | None, *, overwrite: bool) -> None:
    for file in files:
        if file.is_dir():
            raise InputError(f"{file} is a folder, so it is not replaced. Choose another --out.")
        with contextlib.suppress(_Passed), new_file(file, overwrite=overwrite) as draft:
            draft.touch()
            _stop()
    if folder is not None:
        with contextlib.suppress(_Passed), new_folder(folder, overwrite=overwrite):
            _stop()


def _stop(*_: Any) -> NoReturn:
    raise _Passed
