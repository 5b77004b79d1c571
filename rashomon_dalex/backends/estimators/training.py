"""The user's learners, each trained on all training rows and once without each fold."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter, columns_for
from rashomon_dalex.backends.estimators.learners import (
    EstimatorLearner,
    Learner,
    Learners,
    fitted,
    spelled,
)
from rashomon_dalex.backends.estimators.libraries import adapter_for
from rashomon_dalex.backends.estimators.model import EstimatorModel
from rashomon_dalex.backends.interface import Trainer
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError, ModelError, check_count
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.threads import CORES, one_blas_thread

MOST_FOLDS = 100
CLEARLY_CLOSER = 0.7
SAW_TEST_ROWS = (
    "The search {how} the test rows when it was fitted. Its candidates were trained again without "
    "them, but if its results shaped which candidates there are, the scores are optimistic."
)


class LearnerTrainer(Trainer):
    takes_constant_columns = True

    def __init__(self, learners: Any, *, nfolds: Any, seed: int) -> None:
        self._learners = Learners.of(learners)
        self.n_folds, self.seed = check_count("nfolds", nfolds, 2, MOST_FOLDS), seed

    @property
    def task(self) -> str | None:
        tasks = {learner.task for learner in self._learners.by_label.values()} - {None}
        return tasks.pop() if len(tasks) == 1 else None

    @property
    def settings(self) -> dict[str, Any]:
        candidates = {
            label: {name: repr(value) for name, value in parameters.items()}
            for label, parameters in self._learners.parameters.items()
        }
        return {"reproducible": True, "nfolds": self.n_folds, "candidates": candidates}

    def check(self, dataset: Dataset) -> None:
        if dataset.full_frames:
            raise InputError("Learners need all their rows in Python. Pass a pandas frame.")

    def train(
        self, dataset: Dataset, folds: Array, *, verbose: bool
    ) -> tuple[list[Model], list[str]]:
        learners, train = self._learners.by_label, dataset.train
        subsets = [np.ones(len(train), bool), *(folds != fold for fold in range(self.n_folds))]
        models: list[Model] = []
        notes, pool = [], ThreadPoolExecutor(CORES)
        with (
            one_blas_thread(),
            progress_bar("Training", len(learners) * len(subsets), verbose) as bar,
        ):

            def fit(learner: Learner, subset: Array) -> EstimatorAdapter:
                with threadpool_limits(1, "openmp"):  # OpenMP's limit holds for one thread only
                    adapter = self._fit(learner, train[subset], dataset)
                bar.update()
                return adapter

            def started(learner: Learner, subset: Array) -> Callable[[], EstimatorAdapter]:
                work = partial(fit, learner, subset)
                return pool.submit(work).result if learner.is_thread_safe else work

            try:
                fits = {k: [started(one, rows) for rows in subsets] for k, one in learners.items()}
                for label in sorted(fits, key=lambda label: learners[label].is_thread_safe):
                    try:
                        adapters = [result() for result in fits[label]]
                        models.append(_tried(label, learners[label], adapters, dataset, folds))
                    except Exception as error:  # a learner's own code may raise anything
                        notes.append(f"{label} failed and was left out: {_reason(error)}")
            finally:
                pool.shutdown(cancel_futures=True)
        models.sort(key=lambda model: list(learners).index(model.label))
        seen = (self._on_test_rows_seen(search, dataset) for search in self._learners.searches)
        return models, [*notes, *dict.fromkeys(filter(None, [*seen, *self._counted(dataset)]))]

    def _counted(self, dataset: Dataset) -> Iterator[str]:
        """Notes on the searches that kept their rows, and so know which test rows they saw."""
        for count in filter(None, (one.count_seen for one in self._learners.by_label.values())):
            train, test = (
                (rows.to_frame(), spelled(np.asarray(rows.y), dataset.target))
                for rows in (dataset.train, dataset.test)
            )
            if n_seen := count(train, test):
                yield SAW_TEST_ROWS.format(how=f"saw {n_seen:,} of")

    def _fit(self, learner: Learner, rows: Rows, dataset: Dataset) -> EstimatorAdapter:
        assert rows.y is not None
        return fitted(learner, rows.to_frame(), rows.y, rows.weights, dataset.target, self.seed)

    def _on_test_rows_seen(self, search: Any, dataset: Dataset) -> str | None:
        """A search does not keep its rows, so its winner is set against two new fits of itself.

        If it saw the test rows, it predicts them more like the fit that saw them too.
        """
        try:
            winner, test = EstimatorLearner(search.best_estimator_), dataset.test.to_frame()
            theirs = np.asarray(adapter_for(search.best_estimator_).predict(test), float)
            with_them, without = (
                np.abs(self._fit(winner, rows, dataset).predict(test) - theirs).mean()
                for rows in (dataset.rows, dataset.train)
            )
        except Exception:  # it kept no winner, or one that takes other columns
            return SAW_TEST_ROWS.format(how="may have seen")
        if without <= CLEARLY_CLOSER * with_them:
            return None
        return SAW_TEST_ROWS.format(
            how="saw" if with_them < CLEARLY_CLOSER * without else "may have seen"
        )


def _tried(
    label: str, learner: Learner, adapters: list[EstimatorAdapter], dataset: Dataset, folds: Array
) -> Model:
    """The model, once it and its fold models have predicted rows that they never saw."""
    whole, *of_folds = adapters
    inputs = columns_for(label, whole, dataset.rows.names)
    model = EstimatorModel.bound(label, whole, inputs, dataset, of_folds)
    if isinstance(learner, EstimatorLearner):
        model.is_meaning_known = learner.task is not None
        if learner.trains_on_class_codes:
            model.class_order = list(range(len(dataset.target.classes)))
    held_out = [(model.without_fold(k), dataset.train[folds == k]) for k in range(len(of_folds))]
    for one, rows in [(model, dataset.test), *held_out]:
        if not np.isfinite(one.predict_together([one], rows)[0]).all():
            raise ModelError("it predicts NaN or inf for some rows")
    return model


def _reason(error: Exception) -> str:
    text = " ".join(str(error).split())[:300].rstrip(".")
    is_ours = isinstance(error, InputError | ModelError)
    return f"{text}." if is_ours else f"{type(error).__name__}: {text}."
