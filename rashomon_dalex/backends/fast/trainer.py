"""The fast pool's options, checked before any training."""

from typing import Any

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast import recipes
from rashomon_dalex.backends.fast.model import models_of
from rashomon_dalex.backends.fast.training import Run
from rashomon_dalex.backends.interface import Trainer
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, check_choice, check_count, listing
from rashomon_dalex.scoring.model import Model

OPTIONS = ["nfolds", "include_algos", "exclude_algos"]
ALGORITHMS = [*recipes.FAMILIES, recipes.ENSEMBLE]
DEFAULT_FOLDS, MOST_FOLDS, MOST_MODELS = 5, 100, 1_000


class FastTrainer(Trainer):
    def __init__(
        self,
        given: dict[str, Any],
        *,
        max_models: Any,
        max_runtime_secs: Any,
        reproducible: bool,
        seed: int,
    ) -> None:
        if others := [name for name in given if name not in OPTIONS]:
            raise InputError(
                f'backend="fast" has no option {listing(others)}. It takes {listing(OPTIONS)}; '
                'the other options of H2O AutoML need backend="h2o".'
            )
        self.seed = seed
        self.n_folds = check_count("nfolds", given.get("nfolds", DEFAULT_FOLDS), 2, MOST_FOLDS)
        self._max_models = check_count("max_models", max_models, 1, MOST_MODELS)
        is_unlimited = max_runtime_secs in ("auto", None)
        self._seconds = 0 if is_unlimited else check_count("max_runtime_secs", max_runtime_secs, 0)
        if reproducible and self._seconds:
            raise InputError("reproducible=True has no time limit. Drop max_runtime_secs.")
        included, excluded = _named(given, "include_algos"), _named(given, "exclude_algos")
        self._algorithms = [n for n in ALGORITHMS if n in (included or [n]) and n not in excluded]
        if not set(self._algorithms) & set(recipes.FAMILIES):
            raise InputError(
                f"No algorithm is left to train. Allow one of {listing(recipes.FAMILIES)}."
            )

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "backend": "fast",
            "reproducible": not self._seconds,
            "max_models": self._max_models,
            "max_runtime_secs": self._seconds,
            "nfolds": self.n_folds,
            "include_algos": self._algorithms,
        }

    def check(self, dataset: Dataset) -> None:
        if dataset.full_frames:
            raise InputError('backend="fast" needs all its rows in Python. Pass a pandas frame.')

    def train(
        self, dataset: Dataset, folds: Array, *, verbose: bool
    ) -> tuple[list[Model], list[str]]:
        learners = recipes.learners(self._algorithms, self._max_models)
        run = Run(dataset, folds, self.n_folds, self.seed, self._seconds)
        fits, notes = run.train(
            learners, stacks=recipes.ENSEMBLE in self._algorithms, verbose=verbose
        )
        return list(models_of(fits, dataset.columns, dataset.target).values()), notes


def _named(given: dict[str, Any], option: str) -> list[str]:
    spelled, names = {name.lower(): name for name in ALGORITHMS}, given.get(option) or []
    names = [spelled.get(str(n).lower(), n) for n in ([names] if isinstance(names, str) else names)]
    for name in names:
        check_choice(f'algorithm of backend="fast" in {option}', name, ALGORITHMS)
    return names
