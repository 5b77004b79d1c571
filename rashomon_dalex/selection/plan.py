"""A training run, checked in full before any of it starts."""

import secrets
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.interface import Trainer
from rashomon_dalex.backends.registry import as_table
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.training import prepare
from rashomon_dalex.errors import InputError, ModelError, RashomonWarning, check_count
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.selection.metrics import Metric, choose_metric
from rashomon_dalex.selection.pool import Selection, scorer_of
from rashomon_dalex.selection.ranking import check_meaning, null_score, rank
from rashomon_dalex.selection.tolerance import check_auto, check_epsilon, is_auto, select
from rashomon_dalex.version import versions

MAX_SEED = 2**31 - 1
MOST_QUOTED = 5
DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def checked_seed(random_state: Any) -> int:
    seed = secrets.randbelow(MAX_SEED) if random_state is None else random_state
    return check_count("random_state", seed, 0, MAX_SEED)


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    trainer: Trainer
    dataset: Dataset
    folds: Array
    metric: Metric
    epsilon: float | str
    epsilon_type: str
    check_calibration: bool
    verbose: bool
    settings: dict[str, Any]

    @classmethod
    def checked(
        cls,
        trainer: Trainer,
        data: Any,
        y: Any,
        *,
        test: Any,
        test_size: float,
        split_by: Hashable | None,
        task: str | None,
        metric: Any,
        epsilon: float | str,
        epsilon_type: str,
        check_calibration: bool,
        verbose: bool,
        **table_options: Any,
    ) -> TrainingPlan:
        check_epsilon(epsilon, epsilon_type)
        dataset, folds = prepare(
            *as_table((data, y)),
            test=as_table(test),
            test_size=test_size,
            split_by=split_by,
            task=task or trainer.task,
            keeps_constants=trainer.takes_constant_columns,
            n_folds=trainer.n_folds,
            seed=trainer.seed,
            **table_options,
        )
        trainer.check(dataset)
        chosen = choose_metric(metric, dataset.target, weighted=dataset.weights_name is not None)
        null_score(dataset, chosen)  # a metric that cannot be computed fails here
        if is_auto(epsilon):
            check_auto(dataset, chosen)
        settings = {
            "random_state": trainer.seed,
            "test_size": test_size if test is None else None,
            "split_by": None if split_by is None else str(split_by),
            **trainer.settings,
        }
        options = (epsilon, epsilon_type, check_calibration, verbose)
        return cls(trainer, dataset, folds, chosen, *options, settings)

    def run(self) -> Selection:
        self._announce([*self.dataset.notes(), *self.dataset.findings])
        models, notes = self.trainer.train(self.dataset, self.folds, verbose=self.verbose)
        refusals = {model: _why_refused(model, self.dataset) for model in models}
        models = [model for model in models if refusals[model] is None]
        notes += [f"{why} It was left out." for why in refusals.values() if why]
        if not models:
            raise ModelError(" ".join(["No model could be trained.", *notes[:MOST_QUOTED]]))
        self._announce(notes)
        pool = rank(
            models,
            self.dataset,
            self.metric,
            check_calibration=self.check_calibration,
            training=self.settings | {"versions": versions(*_libraries(models))},
            folds=self.folds,
            notes=[*self.dataset.findings, *notes],
        )
        return select(pool, self.epsilon, self.epsilon_type)

    def _announce(self, notes: Iterable[str]) -> None:
        for note in notes if self.verbose else ():
            warnings.warn(note, RashomonWarning, stacklevel=5)


def _libraries(models: Iterable[Model]) -> list[str]:
    """The distributions that trained the models."""
    found = set()
    for model in models:
        steps = [step for _, step in getattr(model.original, "steps", ())]  # of a Pipeline
        found |= {type(one).__module__.partition(".")[0] for one in (model.original, *steps)}
        found |= {"lightgbm", "sklearn"} if model.backend == "fast" else set()
    return sorted(DISTRIBUTIONS.get(name, name) for name in found)


def _why_refused(model: Model, dataset: Dataset) -> str | None:
    """One model that predicts the wrong thing must not cost the user all the others."""
    if model.is_meaning_known:
        return None
    predicted = scorer_of([model], dataset, in_process=False).predict(dataset.test)[0]
    try:
        check_meaning(model, predicted, dataset.test, dataset.target)
    except InputError as error:
        return str(error)
    return None
