"""The stock plan: one run of H2O AutoML, and the removal of what it made."""

import re
import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from h2o.automl import H2OAutoML
from h2o.exceptions import H2OError

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest, server, transport
from rashomon_dalex.backends.h2o.failures import failure_note
from rashomon_dalex.backends.h2o.inputs import short_label
from rashomon_dalex.backends.h2o.options import ENSEMBLES
from rashomon_dalex.backends.h2o.ownership import Owner, all_keys
from rashomon_dalex.backends.h2o.training_frame import role_names, training_frame
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, RashomonWarning, ServerError
from rashomon_dalex.progress import progress_bar

NO_TIME_LIMITS = {"max_runtime_secs": 0, "max_runtime_secs_per_model": 0}
CANCEL_WAIT_SECS = 10
LARGEST_SHARE = 0.25
"""Of the time limit, for one model."""


def train(
    dataset: Dataset, folds: Array, options: dict[str, Any], *, verbose: bool
) -> tuple[list[Any], list[str]]:
    """The run's models, which leave the server when nothing refers to them, and notes on others."""
    roles, run = role_names(dataset), _Run(options["max_runtime_secs"])
    if "weights_column" in roles:
        options = _with_weighted_ensembles(options, roles["weights_column"])
    request = _request(run.project, options)
    with training_frame(dataset, folds) as frame:
        request["input_spec"] = {"training_frame": frame, **roles}
        try:
            ids = _build_all(run, request, options, verbose)
            models, notes = list(map(rest.model, ids)), run.all_notes()
            owner = run.tidy()
        except transport.Unreachable as error:
            raise ServerError(f"{error} {run.way_back()}".strip()) from None
        except BaseException:
            with transport.tidying():
                run.tidy().release()
            raise
    return list(map(owner.hold, models)), notes


def _build_all(
    run: _Run, request: dict[str, Any], options: dict[str, Any], verbose: bool
) -> list[str]:
    limits, allowed = request["build_control"]["stopping_criteria"], options["max_runtime_secs"]
    wanted, start, was_cut_short = options["max_models"], time.monotonic(), False
    patience = start + allowed * max(LARGEST_SHARE, 1 / wanted)
    # With max_models, H2O limits the time of its grids' models alone, so one slow model can use
    # up all the time and leave nothing. Without it, H2O shares the time among all.
    had_none = cache(lambda: not run.model_ids())
    ids = run.build(
        request, verbose, lambda: allowed and time.monotonic() > patience and had_none()
    )
    if (run.was_stopped or not ids) and (left := start + allowed - time.monotonic()) > 1:
        limits.update(max_models=0, max_runtime_secs=left)
        limits.update(max_runtime_secs_per_model=LARGEST_SHARE * left)
        algorithms = [name for name in options["include_algos"] if name != ENSEMBLES]
        request["build_models"]["include_algos"] = algorithms
        ids = run.build(request, verbose, lambda: len(run.model_ids()) >= wanted)
        limits.update(max_models=wanted)
        was_cut_short = True
        run.notes.append(
            f"The models were too slow for max_runtime_secs={allowed} and were cut short, which "
            "can flatten their curves and lower the Rashomon ratio, and the same seed may not "
            "repeat this run. Raise it to train them fully."
        )
    if not ids:
        why = run.failures() or "Allow it more time."
        raise ServerError(" ".join(["AutoML built no model.", *run.notes, why]))
    n_built = sum(not name.startswith(ENSEMBLES) for name in ids)
    if allowed and time.monotonic() >= start + allowed and n_built < wanted and not was_cut_short:
        run.notes.append(
            f"Training ran out of time after {n_built} of {wanted} models, so the same seed "
            "may not repeat this run. Raise max_runtime_secs for more."
        )
    if _ensembles_were_crowded_out(ids, options):
        request["build_models"] = {"include_algos": [ENSEMBLES]}
        limits.update(NO_TIME_LIMITS)
        ids = run.build(request, verbose)
    return ids


class _Run:
    def __init__(self, limit_secs: int) -> None:
        self._limit_secs = limit_secs
        self.project = rest.new_key()
        self.was_stopped = False
        self.notes: list[str] = []
        self._job = ""
        self._automl = ""

    def build(
        self, request: dict[str, Any], verbose: bool, stop: Callable[[], bool] = lambda: False
    ) -> list[str]:
        try:
            job = orjson.loads(transport.send("POST", "/99/AutoMLBuilder", json=request))["job"]
        except transport.Refused as error:
            raise InputError(f"An AutoML option cannot be used. {error}") from None
        self._job, self._automl = job["key"]["name"], job["dest"]["name"]
        start, limit = time.monotonic(), self._limit_secs
        with progress_bar(f"AutoML{f', limit {limit} s' * bool(limit)}", 1, verbose) as bar:

            def show(done: float) -> None:
                # H2O's own share stands still during its grids of networks.
                spent = (time.monotonic() - start) / limit if limit else 0
                bar.update(min(max(done, spent), 1) - bar.n)

            try:
                self.was_stopped = rest.await_job(self._job, show, stop)
            except transport.Refused as error:
                if not self.model_ids():
                    raise ServerError(f"AutoML stopped. {self.failures() or error}") from None
                why = str(error).partition("\n")[0]
                self.notes.append(f"AutoML stopped early; its finished models are kept. {why}.")
            bar.update(1 - bar.n)
        return self.model_ids()

    def model_ids(self) -> list[str]:
        return [model["name"] for model in self._state()["leaderboard"]["models"]]

    def all_notes(self) -> list[str]:
        return [*self.notes, *filter(None, [self.failures()])]

    def way_back(self) -> str:
        """How to get the models of a run that we lost touch with, if it had begun."""
        return self._automl and (
            "The run's models stay on the server: once it answers, pass "
            f"h2o.automl.get_automl({self._automl!r}) to rd.RashomonSet, with your data."
        )

    def failures(self) -> str:
        """Which models failed and why most did, or nothing."""
        found = [re.match(r"(\S+) \[.*\] failed: (.*)", message) for message in self._log()]
        return failure_note({short_label(match[1]): match[2] for match in found if match})

    def tidy(self) -> Owner:
        """Remove the run's copies of the data. The owner gets the rest."""
        if not self._job:
            return Owner([])
        # A cancelled job keeps its keys locked until its current model stops.
        deadline = time.monotonic() + CANCEL_WAIT_SECS
        while rest.job(self._job)["status"] in rest.BUSY and time.monotonic() < deadline:
            time.sleep(rest.POLL_SECS)
        stamps = sorted(set(re.findall(r"AutoML_\d+_\d{8}_\d+", " ".join(self._log()))))
        for key in all_keys():
            if "_training_" in key and any(stamp in key for stamp in stamps):
                rest.remove(key)
        # The run's own key must stay too: removing it removes the models of its grids.
        return Owner([self.project, *stamps])

    def _log(self) -> list[str]:
        events = self._state()["event_log"]["events"]
        return [" ".join(event["message"].split()) for event in events]

    def _state(self) -> Any:
        return rest.get(f"/99/AutoML/{rest.in_path(self._automl)}", verbosity="debug")


def _with_weighted_ensembles(options: dict[str, Any], column: str) -> dict[str, Any]:
    """AutoML does not pass its weights on to the ensembles' metalearners."""
    if server.is_private():
        given = options.get("algo_parameters") or {}
        return options | {"algo_parameters": given | {f"{ENSEMBLES}__weights_column": column}}
    if ENSEMBLES in options["include_algos"]:
        warnings.warn(
            "Stacked ensembles are left out: on your own H2O server they would ignore the weights.",
            RashomonWarning,
            stacklevel=5,
        )
    return options | {"include_algos": [a for a in options["include_algos"] if a != ENSEMBLES]}


def _request(project: str, options: dict[str, Any]) -> dict[str, Any]:
    options = {
        **options,
        "keep_cross_validation_models": True,
        "keep_cross_validation_predictions": True,
        "keep_cross_validation_fold_assignment": True,
    }
    if server.is_private():
        # H2O exports weights when it scores, so a network that runs out of time between two
        # scorings would show older weights than it predicts with.
        weights = {
            "DeepLearning__export_weights_and_biases": True,
            "DeepLearning__score_each_iteration": True,
        }
        options["algo_parameters"] = weights | (options.get("algo_parameters") or {})
        if folder := options.get("export_checkpoints_dir"):
            # The server's own working folder is deleted when Python ends.
            is_url = "://" in str(folder)
            options["export_checkpoints_dir"] = folder if is_url else str(Path(folder).absolute())
    try:
        spec = transport.through_client(H2OAutoML, project_name=project, **options)
    except (H2OError, AssertionError) as error:
        raise InputError(f"H2O refused an AutoML option: {error}") from None
    return _without_none({"build_control": spec.build_control, "build_models": spec.build_models})


def _without_none(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: _without_none(inner) for name, inner in value.items() if inner is not None}


def _ensembles_were_crowded_out(ids: list[str], options: dict[str, Any]) -> bool:
    wanted = ENSEMBLES in options["include_algos"] and not options.get("modeling_plan")
    return wanted and len(ids) > 1 and not any(i.startswith(ENSEMBLES) for i in ids)
