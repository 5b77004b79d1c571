"""The package's functions."""

from collections.abc import Hashable
from os import PathLike
from pathlib import Path
from typing import Any

from rashomon_dalex.errors import InputError
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.results import Result
from rashomon_dalex.results.migration import from_format_1
from rashomon_dalex.selection.assembly import assemble
from rashomon_dalex.selection.candidates import gather
from rashomon_dalex.selection.explainers import explainer
from rashomon_dalex.selection.pool import Selection, check_epsilon, scorer_of
from rashomon_dalex.selection.ranking import check_meaning
from rashomon_dalex.selection.training import train_pool
from rashomon_dalex.storage import folder, sets


def automl(
    data: Any,
    y: Any,
    *,
    test: Any = None,
    test_size: float = 0.2,
    split_by: Hashable | None = None,
    weights: Hashable | None = None,
    keep: Any = None,
    max_models: int = 20,
    max_runtime_secs: int | None = 360,
    reproducible: bool = False,
    metric: Any = None,
    epsilon: float = 0.05,
    epsilon_type: str = "relative",
    check_calibration: bool = True,
    task: str | None = None,
    positive_class: Any = None,
    random_state: int | None = None,
    verbose: bool = True,
    **h2o_automl_options: Any,
) -> RashomonSet:
    """Train H2O AutoML on `data`, rank its models on test rows, and keep the near-best.

    `y` is a column name or a vector. Without `test`, a share `test_size` of the rows is held out.
    `keep` names columns to use though they look like IDs, such as a year that counts the rows.
    `reproducible=True` drops deep learning and the time limits, so that a seed repeats the run.
    """
    check_epsilon(epsilon, epsilon_type)
    pool = train_pool(
        data,
        y,
        test=test,
        table_options={
            "test_size": test_size,
            "split_by": split_by,
            "weights": weights,
            "keep": keep,
            "task": task,
            "positive_class": positive_class,
        },
        budget={
            "max_models": max_models,
            "max_runtime_secs": max_runtime_secs,
            "reproducible": reproducible,
        },
        h2o_options=h2o_automl_options,
        metric=metric,
        check_calibration=check_calibration,
        random_state=random_state,
        verbose=verbose,
    )
    return RashomonSet._of(Selection(pool, epsilon, epsilon_type))


def explain(
    model: Any, data: Any, y: Any, *, label: str | None = None, positive_class: Any = None
) -> Any:
    """One H2O model as a `dalex.Explainer` that holds `data` and predicts as a set's members do."""
    candidates = gather([model] if label is None else {label: model})
    models, dataset, _ = assemble(
        candidates, data, y, test=None, weights=None, task=None, positive_class=positive_class
    )
    scorer = scorer_of(models, dataset, in_process=True)
    if models[0].class_is_assumed:
        check_meaning(models[0], scorer.predict(dataset.rows)[0], dataset.rows, dataset.target)
    return explainer(scorer, dataset)


def load(path: str | PathLike[str]) -> Any:
    """Open what `.save(path)` wrote: a set or a result. H2O starts only when a model is needed."""
    location = Path(path).expanduser()
    saved = folder.read(location)
    kind, info, tables = saved.kind, saved.info, saved.tables
    if kind == sets.KIND:
        return RashomonSet._of(sets.restore(location, info, tables))
    if kind not in Result.kinds:
        raise InputError(f"{path} holds a {kind!r}, which this version does not know. Upgrade.")
    if saved.format_version == 1:
        return from_format_1(kind, tables, info)
    return Result.kinds[kind](tables, info)
