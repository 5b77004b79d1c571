"""One run: each learner's trials, its fits with and without each fold, then the ensembles.

Every fit runs on one thread with a seed of its own, so the number of cores changes nothing.
"""

import time
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families.learner import Learner, Validation, best_steps
from rashomon_dalex.backends.fast.layout import Arrays, formula_of, predictions
from rashomon_dalex.backends.fast.model import Fitted
from rashomon_dalex.backends.fast.recipes import ENSEMBLE
from rashomon_dalex.backends.fast.sample import Sample, outcomes_of
from rashomon_dalex.backends.fast.splits import rows_allowed, trials_of
from rashomon_dalex.backends.fast.stacking import stacks
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows, sample_positions
from rashomon_dalex.errors import InputError, ModelError
from rashomon_dalex.progress import progress_bar, training_title
from rashomon_dalex.scoring import kernels
from rashomon_dalex.scoring.threads import CORES, in_threads, one_blas_thread

MOST_VALIDATION_ROWS = 15_000
SECONDS_PER_MODEL, SECONDS_PER_WORK = 0.2, 1.8e-6
"""Roughly, on one core and with ten columns. They serve the progress bar alone."""


class OutOfTime(Exception):
    """The user's time limit passed before a fit could start."""


class Subset(NamedTuple):
    positions: Array
    sample: Sample


class Trained(NamedTuple):
    fitted: Fitted
    in_trials: list[Array]
    """For each fold, a trial's predictions for that fold's validation part."""
    out_of_fold: Array


class Run:
    def __init__(
        self, dataset: Dataset, folds: Array, n_folds: int, seed: int, seconds: int
    ) -> None:
        self._deadline = time.monotonic() + (seconds or np.inf)
        self._target, self._seed, self._seconds = dataset.target, seed, seconds
        rows = dataset.train
        units = np.arange(len(rows)) if dataset.units is None else dataset.units[: len(rows)]
        if not (counts := rows.row_weights > 0).all():
            rows, folds, units = rows[counts], folds[counts], units[counts]
        if len(np.unique(folds)) < n_folds:
            raise InputError(f"Too few rows have a weight above 0 for {n_folds} folds.")
        self._rows, self._folds = rows, range(n_folds)
        trials = trials_of(folds, units, n_folds, seed)
        self._parts = [{k: self._some(part) for k, part in t.parts.items()} for t in trials]
        self._held_out = [self._some(np.flatnonzero(folds == k)) for k in self._folds]
        finals = [*(np.flatnonzero(folds != k) for k in self._folds), np.arange(len(rows))]
        subsets = in_threads(self._subset, [*(trial.rows for trial in trials), *finals])
        self._of_trials, self._of_finals = subsets[: len(trials)], subsets[len(trials) :]

    def train(
        self, learners: Mapping[str, Learner], *, stacks: bool, verbose: bool
    ) -> tuple[dict[str, Fitted], list[str]]:
        subsets = [*self._of_trials, *self._of_finals]
        total = sum(_work(learner, subset) for learner in learners.values() for subset in subsets)
        title = self._title(len(learners), total)
        trained, notes, n_late = {}, [], 0
        pool = ThreadPoolExecutor(CORES)
        with one_blas_thread(), progress_bar(title, total, verbose) as bar:
            try:
                for label, fits in self._started(learners, pool, bar).items():
                    try:
                        trained[label] = self._collected(learners[label], *fits)
                    except OutOfTime:
                        n_late += 1
                    except Exception as error:  # one learner must not cost the user the others
                        notes.append(f"{label} failed and was left out: {str(error).rstrip('.')}.")
            finally:
                pool.shutdown(cancel_futures=True)
            ensembles = self._ensembles(trained) if stacks and trained else {}
        if n_late:
            notes.append(
                f"max_runtime_secs={self._seconds} ended the training after {len(trained)} of "
                f"{len(learners)} models, so the same seed may not repeat this run."
            )
        return {label: one.fitted for label, one in trained.items()} | ensembles, notes

    def _title(self, n_models: int, work: float) -> str:
        width = (len(self._rows.columns) / 10) ** 0.5 * self._target.n_outputs
        seconds = (SECONDS_PER_MODEL * n_models + SECONDS_PER_WORK * work) * width / CORES
        return training_title(n_models, seconds, self._seconds)

    def _some(self, positions: Array) -> Rows:
        chosen = sample_positions(len(positions), MOST_VALIDATION_ROWS, self._seed)
        return self._rows[positions[chosen]]

    def _subset(self, positions: Array) -> Subset:
        return Subset(positions, Sample.of(self._rows[positions], self._target, self._seed))

    def _started(
        self, learners: Mapping[str, Learner], pool: ThreadPoolExecutor, bar: Any
    ) -> dict[str, tuple[list[Future], list[Future]]]:
        """Each learner's trials and final fits."""
        labels = list(learners)

        def start(job: Callable[..., Any], label: str, subset: Subset, *more: Any) -> Future:
            def work() -> Any:
                if label != labels[0] and time.monotonic() > self._deadline:
                    raise OutOfTime
                learner, n_rows = learners[label], len(subset.positions)
                seed = zlib.crc32(f"{self._seed} {label}".encode()) // 2
                own = sample_positions(n_rows, rows_allowed(n_rows, learner.row_share), seed)
                sample = subset.sample.with_rows(self._rows[subset.positions[own]])
                done = job(learner, sample, seed, *more)
                bar.update(_work(learner, subset))
                return done

            return pool.submit(work)

        def trials(label: str) -> list[Future]:
            both = zip(self._of_trials, self._parts, strict=True)
            return [start(_trial, label, subset, parts) for subset, parts in both]

        pool.submit(kernels.load)
        started, waiting = {}, trials(labels[0])
        for label, following in zip(labels, [*labels[1:], None], strict=True):
            # The next learner's trials go first, so that no thread waits for this one's.
            own, waiting = waiting, trials(following) if following else []
            both = zip(self._of_finals, [*self._folds, None], strict=True)
            started[label] = own, [start(self._final, label, rows, own, k) for rows, k in both]
        return started

    def _final(
        self, learner: Learner, sample: Sample, seed: int, trials: list[Future], fold: int | None
    ) -> tuple[Arrays, Array | None]:
        """A fit without `fold`, with its predictions there, or else the fit on all folds."""
        validations = _validations(trials)
        if fold is None:
            return learner.fit(sample, best_steps(list(validations.values())), seed), None
        arrays = learner.fit(sample, best_steps([validations[fold]]), seed)
        return arrays, predictions(formula_of(arrays, sample.n_levels), self._held_out[fold])

    def _collected(self, learner: Learner, trials: list[Future], finals: list[Future]) -> Trained:
        validations = _validations(trials)
        fits, held_out = zip(*(final.result() for final in finals), strict=True)
        in_trials = [validations[fold].predictions for fold in self._folds]
        if not all(np.isfinite(own).all() for own in (*in_trials, *held_out[:-1])):
            raise ModelError("it predicts NaN or inf for some rows")
        fitted = Fitted(learner.family, fits[-1], fits[:-1])
        return Trained(fitted, in_trials, np.concatenate(held_out[:-1]))

    def _ensembles(self, trained: Mapping[str, Trained]) -> dict[str, Fitted]:
        families = {label: one.fitted.family for label, one in trained.items()}

        def on(rows: Rows, predicted: Mapping[str, Array]) -> dict[str, Arrays]:
            assert rows.y is not None
            return stacks(predicted, families, outcomes_of(rows.y, self._target), rows.row_weights)

        parts = {fold: rows for own in self._parts for fold, rows in own.items()}
        whole = on(Rows.concat(self._held_out), {k: t.out_of_fold for k, t in trained.items()})
        of_folds = [
            on(parts[fold], {k: t.in_trials[fold] for k, t in trained.items()})
            for fold in self._folds
        ]
        return {
            f"{ENSEMBLE}_{name}": Fitted(ENSEMBLE, arrays, [own[name] for own in of_folds])
            for name, arrays in whole.items()
        }


def _work(learner: Learner, subset: Subset) -> float:
    return learner.cost * rows_allowed(len(subset.positions), learner.row_share)


def _trial(
    learner: Learner, sample: Sample, seed: int, parts: dict[int, Rows]
) -> dict[int, Validation]:
    return dict(zip(parts, learner.trial(sample, list(parts.values()), seed), strict=True))


def _validations(trials: list[Future]) -> dict[int, Validation]:
    return {fold: one for trial in trials for fold, one in trial.result().items()}
