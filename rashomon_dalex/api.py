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
from rashomon_dalex.verbs.arguments import (
    Epsilon,
    EpsilonType,
    Frame,
    Loss,
    Names,
    Target,
    Task,
    with_defaults,
)


def automl(
    data: Frame,
    y: Target,
    backend: Literal["h2o", "fast"] = "h2o",
    *,
    test: Frame | None = None,
    test_size: float = 0.2,
    split_by: Hashable | None = None,
    weights: Hashable | None = None,
    keep: Names | None = None,
    max_models: int = 20,
    max_runtime_secs: int | Literal["auto"] | None = "auto",
    reproducible: bool = False,
    metric: Loss | None = None,
    epsilon: Epsilon = 0.05,
    epsilon_type: EpsilonType = "relative",
    check_calibration: bool = True,
    task: Task | None = None,
    positive_class: Hashable | None = None,
    random_state: int | None = None,
    verbose: bool = True,
    **h2o_automl_options: Any,
) -> RashomonSet:
    """Train a pool of models, rank them on test rows, and keep the near-best.

    Args:
        data: A pandas, polars or Arrow frame, or an H2OFrame. A large H2OFrame stays on its
            cluster.
        y: The target, as a column's name or a vector.
        backend: "h2o", or "fast" for a pool that trains in seconds, with no Java.
        test: The rows that rank the models: a frame with the target, or `(X, y)`.
        test_size: Without `test`, the share of the rows to hold out, stratified for classes.
        split_by: A column, such as a patient's ID, whose rows stay together in the split and the
            folds. Intervals allow for their dependence. It is no predictor.
        weights: A column of observation weights, for training, ranking and averaging.
        keep: Columns to use though they look like IDs, such as a year that counts the rows.
        max_models: How many models to train, besides two ensembles.
        max_runtime_secs: A time limit. "auto" is none, or 360 seconds for H2O's stock plan.
        reproducible: Drop any time limit, and the stock plan's networks, so that a seed repeats
            the run. With the other defaults it does so anyway.
        metric: What ranks the models. For numbers "rmse" (the default), "mse", "mae", "r2" or
            "poisson_deviance". For two classes "auc" (the default), "aucpr" (average precision),
            "accuracy", "logloss", "brier" or the first four of numbers. For more classes "logloss"
            (the default), "accuracy" or "brier". Or a loss `(y, y_hat) -> float`, which with
            weights must take `sample_weight`.
        epsilon: How far from the best score a member may be. "auto" takes the smallest ε that
            admits every model which held-out rows cannot tell from the best.
        epsilon_type: "relative" to the best score, or "absolute".
        check_calibration: Leave out models whose predictions are grossly off. False is the
            paper's rule, the score alone.
        task: By default, numbers with more than two values are a regression.
        positive_class: The class whose probability is shown; by default the last, in declared order
            or else sorted. With three or more classes, naming one limits results to it.
        random_state: The seed. A drawn one is recorded in `info["training"]`.
        verbose: Show a progress bar, and notes on the data.
        h2o_automl_options: Both back ends take `nfolds` (5), `include_algos` and `exclude_algos`.
            H2O also takes `max_rows` (None trains on every row of a large table) and
            `plan="stock"` for H2O's own AutoML. Any other option of `H2OAutoML` selects that plan,
            but is refused if H2O would ignore it, or if it would give models different rows or
            folds. `monotone_constraints` trains only the algorithms that obey it.

    Returns:
        A `RashomonSet`.

    Example:
        rset = rashomon_dalex.automl(dalex.datasets.load_titanic(), "survived", random_state=1)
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


def plan_automl(data: Frame, y: Target, **options: Any) -> Plan:
    """Make every check of `automl`, and train nothing yet.

    Args:
        data, y, options: Those of `automl`.

    Returns:
        A plan, whose `run()` gives the set. Like a set, it has `check(verb, **options)`.
    """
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
    data: Frame,
    y: Target,
    *,
    test: Frame | None = None,
    test_size: float = 0.2,
    split_by: Hashable | None = None,
    weights: Hashable | None = None,
    keep: Names | None = None,
    nfolds: int = 5,
    metric: Loss | None = None,
    epsilon: Epsilon = 0.05,
    epsilon_type: EpsilonType = "relative",
    check_calibration: bool = True,
    task: Task | None = None,
    positive_class: Hashable | None = None,
    random_state: int | None = None,
    verbose: bool = True,
) -> RashomonSet:
    """Train your own learners on shared folds, rank them on test rows, and keep the near-best.

    Each learner is trained `nfolds` + 1 times, so that intervals can use every row. One that fails,
    or that predicts the wrong scale or class, is named in a note and left out. No H2O is started.

    Args:
        learners: A list or a `{label: learner}` dict, of any of three kinds. An estimator or
            Pipeline with scikit-learn's interface is cloned, and gets the run's seed if it has
            none; these train side by side. A function `(X, y) -> model`, as for a statsmodels
            formula, runs alone, with numpy's global generator seeded and then restored. A fitted
            `GridSearchCV`, `RandomizedSearchCV` or halving search stands for all its candidates,
            whose parameters are then in `info["training"]["candidates"]`.
        data, y, test, test_size, split_by, keep: As in `automl`.
        weights: As in `automl`. They go to `sample_weight` of a function or of the last step.
        nfolds: The number of folds.
        metric, epsilon, epsilon_type, check_calibration: As in `automl`.
        task: By default that of the learners, if all are classifiers or all regressors.
        positive_class, random_state, verbose: As in `automl`.

    Returns:
        A `RashomonSet`. Its summary says if a search saw the test rows. To tell, the search's
        winner is trained again with and without them; where that does not settle it, the summary
        says "may have seen".

    Example:
        rset = rashomon_dalex.fit([Ridge(), RandomForestRegressor()], data, "price", random_state=1)
    """
    return _plan_fit(**locals()).run()


def _plan_fit(*, learners: Any, nfolds: Any, random_state: Any, **shared: Any) -> Plan:
    trainer = learner_trainer(learners, nfolds=nfolds, seed=checked_seed(random_state))
    return Plan(TrainingPlan.checked(trainer, **shared))


def explain(
    model: Any,
    data: Frame,
    y: Target,
    *,
    label: str | None = None,
    positive_class: Hashable | None = None,
) -> Any:
    """One model as a `dalex.Explainer` that predicts as a set's members do.

    dalex's own limits apply: its surrogates need numeric columns, its `predict_parts` takes no
    dates, and with weights its `model_parts` needs a loss that takes `sample_weight`. `dump` stores
    an H2O model's ID, so loading needs that model on the server, and `processes=` cannot reach it.

    Args:
        model: A fitted model of any kind that `RashomonSet` takes.
        data, y: The rows and the target that the Explainer holds.
        label: Its name.
        positive_class: The class whose probability it predicts; by default the last.
    """
    given = [model] if label is None else {label: model}
    models, dataset, _ = assemble(given, data, y, positive_class=positive_class)
    scorer = scorer_of(models, dataset, in_process=True)
    if not models[0].is_meaning_known:
        check_meaning(models[0], scorer.predict(dataset.rows)[0], dataset.rows, dataset.target)
    return explainer(scorer, dataset)


def load(path: str | PathLike[str], trust: bool = False) -> RashomonSet | Result:
    """Open what `.save(path)` wrote: a set or a result. Models open only when they are needed.

    Args:
        path: The folder.
        trust: Open your own models, which are stored as pickles and can run any code. Without it
            the tables work, as do the models of `automl`, and no pickle runs.
    """
    location = Path(path).expanduser()
    saved = folder.read(location)
    kind, info, tables = saved.kind, saved.info, saved.tables
    if kind == storage.KIND:
        return RashomonSet._of(storage.restore(location, info, tables, trust=bool(trust)))
    return restore(kind, tables, info)
