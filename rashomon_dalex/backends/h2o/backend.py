"""H2O behind the interface of the back ends."""

from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import automl, quick_plan, rest, saving, server
from rashomon_dalex.backends.h2o.cluster_losses import Outcomes
from rashomon_dalex.backends.h2o.cross_validation import cross_validation_scores
from rashomon_dalex.backends.h2o.frames import named, to_pandas
from rashomon_dalex.backends.h2o.inputs import H2OAdapter, adopt, models_of, short_label
from rashomon_dalex.backends.h2o.large_frames import LargeFrame, open_frame
from rashomon_dalex.backends.h2o.options import ENSEMBLES, training_options
from rashomon_dalex.backends.interface import Adapter, Backend, Trainer, distinct_labels
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.labelled import determines, free_target_name
from rashomon_dalex.data.partitions import Partition
from rashomon_dalex.data.remote import Remote
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring import kernels
from rashomon_dalex.scoring.model import Model


class H2OBackend(Backend):
    name = "h2o"

    def members_of(self, thing: Any) -> Sequence[Any] | None:
        return models_of(thing)

    def adapt(self, original: Any) -> Adapter:
        return H2OAdapter(original)

    def bind(
        self, adapters: Mapping[str, Any], inputs: Mapping[str, list[Hashable]], dataset: Dataset
    ) -> tuple[list[Model], list[str]]:
        return adopt({label: adapter.original for label, adapter in adapters.items()}, dataset)

    def save(self, models: Sequence[Any], folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
        return saving.save_models([model.original for model in models], folder), {}

    def load(
        self,
        record: dict[str, Any],
        folder: Path,
        model_ids: Mapping[str, str],
        dataset: Dataset,
        *,
        trust: bool,
    ) -> list[Model]:
        originals = saving.load_models(list(model_ids.values()), record, folder)
        return adopt(dict(zip(model_ids, originals, strict=True)), dataset)[0]

    def recorded_scores(self, models: Sequence[Any], metric: str, target: Target) -> Array:
        return cross_validation_scores(models, metric, target)

    def open_frame(self, frame: Any, *, may_stay_remote: bool) -> Any:
        if not may_stay_remote:
            return to_pandas(frame.frame_id)
        # H2O removes a temporary frame with its expression, which editing the H2OFrame replaces.
        return open_frame(frame.frame_id, keeper=frame._ex)

    def with_target(self, frame: Remote, y: Any) -> tuple[Remote, str]:
        """A column that only shares the target's name, such as H2O's default C1, stays."""
        replaced, own = frame.with_target(y.frame_id)
        if own not in frame.names:
            return replaced, own
        column = LargeFrame(y.frame_id).columns(own)
        renamed = LargeFrame.made(named(column, [free_target_name(frame.names)]))
        joined, name = frame.with_target(renamed.key)
        sample = joined.sample()
        return (replaced, own) if determines(sample[own], sample[name]) else (joined, name)

    def cluster_outcomes(self, partition: Partition, target: Target) -> Outcomes:
        return Outcomes(partition, target)


class AutoMLTrainer(Trainer):
    def __init__(self, given: dict[str, Any], **budget: Any) -> None:
        self._options = training_options(given, **budget)
        self._plan = self._options.pop("plan")
        is_unlimited = self._plan == "quick" and not self._options["max_runtime_secs"]
        self._is_reproducible = bool(budget["reproducible"]) or is_unlimited
        self.n_folds, self.seed = self._options["nfolds"], self._options["seed"]

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "plan": self._plan,
            "reproducible": self._is_reproducible,
            "h2o_options": {name: value for name, value in self._options.items() if name != "seed"},
        }

    def check(self, dataset: Dataset) -> None:
        if self._options.get("balance_classes") and not dataset.target.classes:
            raise InputError(
                f"balance_classes needs classes, but {dataset.target.name!r} is a number."
            )

    def train(
        self, dataset: Dataset, folds: Array, *, verbose: bool
    ) -> tuple[list[Model], list[str]]:
        train = quick_plan.train if self._plan == "quick" else automl.train
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(kernels.load)  # Python only waits while H2O trains
            server.working_connection()
            options, lacking = _within_reach(self._options)
            trained, missed = train(dataset, folds, options, verbose=verbose)
        labels = distinct_labels([short_label(model.model_id) for model in trained])
        models, notes = adopt(dict(zip(labels, trained, strict=True)), dataset)
        return models, [*lacking, *missed, *notes]


def _within_reach(options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Without XGBoost, and with a note, if the server lacks it."""
    if "XGBoost" not in options["include_algos"] or rest.has_xgboost():
        return options, []
    others = [name for name in options["include_algos"] if name != "XGBoost"]
    if set(others) <= {ENSEMBLES}:
        raise InputError(f"{rest.NO_XGBOOST} Add another algorithm to include_algos.")
    return options | {"include_algos": others}, [f"{rest.NO_XGBOOST} No such model was trained."]
