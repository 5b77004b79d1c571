"""The default run: a fixed list of models, then ensembles, through H2O's documented builders."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, NamedTuple

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import recipes, rest, transport
from rashomon_dalex.backends.h2o.description import Description
from rashomon_dalex.backends.h2o.failures import failure_note
from rashomon_dalex.backends.h2o.options import ENSEMBLES
from rashomon_dalex.backends.h2o.ownership import Owner
from rashomon_dalex.backends.h2o.training_frame import role_names, training_frame
from rashomon_dalex.backends.h2o.training_rows import training_positions
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import ServerError
from rashomon_dalex.progress import progress_bar, training_title

MOST_AT_ONCE = 8
OVERHEAD = 2
"""Of a run's time over that of its fits, for the estimate: Java compiles, and cores idle."""
SEED_RANGE = 2**31


class Build(NamedTuple):
    algo: str
    parameters: dict[str, Any]
    seconds: float
    """Expected, on one core."""


def train(
    dataset: Dataset, folds: Array, options: dict[str, Any], *, verbose: bool
) -> tuple[list[Any], list[str]]:
    """The run's models, which leave the server when nothing refers to them, and notes on others."""
    positions, notes = training_positions(dataset, folds, options["max_rows"], options["seed"])
    size = recipes.Size.of(dataset, positions)
    planned = recipes.planned(options["include_algos"], options["max_models"])
    n_fits = options["nfolds"] + 1
    builds = {
        label: Build(one.algo, one.parameters(size), n_fits * one.seconds(size))
        for label, one in planned.items()
    }
    cores = sum(node["nthreads"] for node in rest.get("/3/Cloud")["nodes"])
    # Small models leave cores idle, and large ones must not fill the memory.
    at_once = min(cores + 1, MOST_AT_ONCE) if size.rows <= recipes.ONE_THREAD_ROWS else 2
    limit, wants_ensembles = options["max_runtime_secs"], ENSEMBLES in options["include_algos"]
    each_ensemble = n_fits * recipes.ensemble_seconds(size) * wants_ensembles
    work = sum(build.seconds for build in builds.values()) + 2 * each_ensemble
    title = training_title(len(builds), OVERHEAD * work / min(cores, MOST_AT_ONCE), limit)
    # H2O counts a leaf's rows by their weights, so these must average 1.
    weight_unit = float(dataset.train.row_weights.mean())
    with (
        training_frame(dataset, folds, positions, weight_unit) as frame,
        progress_bar(title, work, verbose) as bar,
    ):
        run = _Run(frame, role_names(dataset), options["seed"], at_once, bar)
        try:
            built = run.build_all(builds, limit)
            if not built:
                raise ServerError(f"H2O built no model. {run.failures()}")
            if len(built) + len(run.failed) < len(builds):
                notes.append(
                    f"max_runtime_secs={limit} ended the training after {len(built)} of "
                    f"{len(builds)} models, so the same seed may not repeat this run."
                )
            if wants_ensembles:
                families = {label: planned[label].family for label in built}
                built += run.build_all(run.ensembles(families, size, each_ensemble))
            models = [rest.model(run.model_id(label)) for label in built]
        except transport.Unreachable as error:
            raise ServerError(f"{error} {run.way_back()}".strip()) from None
        except BaseException:
            with transport.tidying():
                Owner([run.mark]).release()
            raise
        bar.update(work - bar.n)
    return list(map(Owner([run.mark]).hold, models)), [*notes, *filter(None, [run.failures()])]


class _Run:
    def __init__(
        self, frame: str, roles: dict[str, str], seed: int, at_once: int, bar: Any
    ) -> None:
        self.mark = rest.new_key()
        self.failed: dict[str, str] = {}
        self._frame, self._roles, self._at_once, self._bar = frame, roles, at_once, bar
        self._seeds = np.random.default_rng(seed)
        self._finished: list[str] = []
        self._is_abandoned = threading.Event()

    def model_id(self, label: str) -> str:
        return f"{label}_{self.mark}"

    def build_all(self, builds: Mapping[str, Build], limit_secs: float = 0) -> list[str]:
        """The labels of those that finished. The time limit waits for the first of them."""
        deadline = time.monotonic() + (limit_secs or np.inf)

        def must_stop() -> bool:
            is_late = bool(self._finished) and time.monotonic() > deadline
            return is_late or self._is_abandoned.is_set()

        seeds = {label: int(self._seeds.integers(SEED_RANGE)) for label in builds}
        with ThreadPoolExecutor(self._at_once) as pool:
            try:
                jobs = [pool.submit(self._build, k, builds[k], seeds[k], must_stop) for k in builds]
                for job in as_completed(jobs):
                    job.result()
            except BaseException:
                self._is_abandoned.set()
                raise
        return [label for label in builds if label in self._finished]

    def _build(self, label: str, build: Build, seed: int, must_stop: Callable[[], bool]) -> None:
        if must_stop():
            return
        shown = 0.0

        def show(share: float) -> None:
            nonlocal shown
            self._bar.update(max(share - shown, 0) * build.seconds)
            shown = max(share, shown)

        given = {"model_id": self.model_id(label), "training_frame": self._frame, "seed": seed}
        given |= self._role_parameters(build.algo) | build.parameters
        try:
            if not rest.await_job(rest.start_model(build.algo, given), show, must_stop):
                self._finished.append(label)
        except transport.Refused as error:
            self.failed[label] = str(error).partition("\n")[0]
        show(1)

    def _role_parameters(self, algo: str) -> dict[str, Any]:
        if algo == "stackedensemble":
            return {k.replace("fold_", "metalearner_fold_"): v for k, v in self._roles.items()}
        kept = {"keep_cross_validation_models": True, "keep_cross_validation_predictions": True}
        return self._roles | kept

    def ensembles(
        self, families: Mapping[str, str], size: recipes.Size, seconds: float
    ) -> dict[str, Build]:
        """Of all models, and of each family's best, where those are at least two."""
        ranked = sorted(families, key=self._cross_validated_loss)
        best = {families[label]: label for label in reversed(ranked)}.values()
        chosen = {"Ensemble_All": list(families)}
        if len(best) < len(families):
            chosen["Ensemble_Best"] = [label for label in families if label in best]
        return {
            name: Build("stackedensemble", self._stack(labels, size), seconds)
            for name, labels in chosen.items()
            if len(labels) > 1
        }

    def _stack(self, labels: Sequence[str], size: recipes.Size) -> dict[str, Any]:
        return {"base_models": list(map(self.model_id, labels)), **recipes.ensemble(size)}

    def _cross_validated_loss(self, label: str) -> float:
        scores = Description.fetch(self.model_id(label)).output["cross_validation_metrics"]
        return float(scores.get("logloss", scores["MSE"]))

    def failures(self) -> str:
        """Which models failed and why most did, or nothing."""
        return failure_note(dict(sorted(self.failed.items())))

    def way_back(self) -> str:
        """How to get the models of a run that we lost touch with, if it has any."""
        ids = list(map(self.model_id, self._finished))
        return (
            "The run's models stay on the server: once it answers, pass "
            f"list(map(h2o.get_model, {ids})) to rd.RashomonSet, with your data."
        ) * bool(ids)
