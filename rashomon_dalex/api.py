"""The package's functions."""

from collections.abc import Hashable
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from rashomon_dalex.backends.registry import automl_trainer, learner_trainer
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.presentation.results import Result, restore
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.selection import storage
from rashomon_dalex.selection.assembly import assemble
from rashomon_dalex.selection.member_explainers import explainer
from rashomon_dalex.selection.plan import TrainingPlan, checked_seed
from rashomon_dalex.selection.pool import scorer_of
from rashomon_dalex.selection.ranking import check_meaning
from rashomon_dalex.storage import folder
from rashomon_dalex.verbs import Checks
from rashomon_dalex.verbs.arguments import with_defaults


def automl(
    data: Any,
    y: Any,
    backend: Literal["h2o", "fast"] = "h2o",
    *,
    test: Any = None,
    test_size: float = 0.2,
    split_by: Hashable | None = None,
    weights: Hashable | None = None,
    keep: Any = None,
    max_models: int = 20,
    max_runtime_secs: int | Literal["auto"] | None = "auto",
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
    """Train a pool of models on `data`, rank them on test rows, and keep the near-best.

    `backend` is "h2o", or "fast" for a pool that trains in process, with no Java. Both take
    `nfolds`, `include_algos` and `exclude_algos`, have no time limit, and repeat with a seed.
    H2O samples a table of over 50,000 training rows, unless `max_rows=None`.
    `plan="stock"`, or any other option of `H2OAutoML`, runs H2O's own AutoML, for 360 seconds.
    `y` is a column name or a vector. Without `test`, a share `test_size` of the rows is held out.
    `keep` names columns to use though they look like IDs, such as a year that counts the rows.
    `reproducible=True` drops the stock plan's networks and time limits, so that a seed repeats it.
    """
    return _plan_automl(**locals()).run()


class Plan(Checks):
    """A training run whose data and options have passed every check."""

    def __init__(self, plan: TrainingPlan) -> None:
        self._plan = plan

    @property
    def _dataset(self) -> Dataset:
        return self._plan.dataset

    def run(self) -> RashomonSet:
        return RashomonSet._of(self._plan.run())


def plan_automl(data: Any, y: Any, **options: Any) -> Plan:
    """What `automl` would do with these arguments, checked but not started."""
    return _plan_automl(**with_defaults(automl, data, y, **options))


def _plan_automl(
    *,
    backend: str,
    max_models: Any,
    max_runtime_secs: Any,
    reproducible: bool,
    random_state: Any,
    h2o_automl_options: dict[str, Any],
    **shared: Any,
) -> Plan:
    trainer = automl_trainer(
        backend,
        h2o_automl_options,
        max_models=max_models,
        max_runtime_secs=max_runtime_secs,
        reproducible=reproducible,
        seed=checked_seed(random_state),
    )
    return Plan(TrainingPlan.checked(trainer, **shared))


def fit(
    learners: Any,
    data: Any,
    y: Any,
    *,
    test: Any = None,
    test_size: float = 0.2,
    split_by: Hashable | None = None,
    weights: Hashable | None = None,
    keep: Any = None,
    nfolds: int = 5,
    metric: Any = None,
    epsilon: float = 0.05,
    epsilon_type: str = "relative",
    check_calibration: bool = True,
    task: str | None = None,
    positive_class: Any = None,
    random_state: int | None = None,
    verbose: bool = True,
) -> RashomonSet:
    """Train your own learners on shared folds, rank them on test rows, and keep the near-best.

    `learners` is a list or a `{label: learner}` dict. A learner is one of:

    - an estimator or Pipeline with scikit-learn's interface, which is cloned;
    - a function `(X, y) -> model`, which with `weights` must also take `sample_weight`;
    - a fitted `GridSearchCV`, `RandomizedSearchCV` or halving search, for all its candidates.

    Each is trained `nfolds` + 1 times, so that confidence bands can use every row. One that fails
    is named and left out. The other arguments are those of `automl`.

    >>> rset = rd.fit([Ridge(), RandomForestRegressor()], data, "price", random_state=1)
    """
    return _plan_fit(**locals()).run()


def _plan_fit(*, learners: Any, nfolds: Any, random_state: Any, **shared: Any) -> Plan:
    trainer = learner_trainer(learners, nfolds=nfolds, seed=checked_seed(random_state))
    return Plan(TrainingPlan.checked(trainer, **shared))


def explain(
    model: Any, data: Any, y: Any, *, label: str | None = None, positive_class: Any = None
) -> Any:
    """One model as a `dalex.Explainer` that holds `data` and predicts as a set's members do."""
    given = [model] if label is None else {label: model}
    models, dataset, _ = assemble(given, data, y, positive_class=positive_class)
    scorer = scorer_of(models, dataset, in_process=True)
    if not models[0].is_meaning_known:
        check_meaning(models[0], scorer.predict(dataset.rows)[0], dataset.rows, dataset.target)
    return explainer(scorer, dataset)


def load(path: str | PathLike[str], trust: bool = False) -> RashomonSet | Result:
    """Open what `.save(path)` wrote: a set or a result. Models open only when they are needed.

    Your own models, other than H2O's, are stored as pickles, which can run any code. They open
    only with `trust=True`; without it, the set's tables work and no pickle runs.
    """
    location = Path(path).expanduser()
    saved = folder.read(location)
    kind, info, tables = saved.kind, saved.info, saved.tables
    if kind == storage.KIND:
        return RashomonSet._of(storage.restore(location, info, tables, trust=bool(trust)))
    return restore(kind, tables, info)
