"""Python's own models behind the interface of the back ends."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rashomon_dalex.backends.estimators import saving
from rashomon_dalex.backends.estimators.libraries import adapter_class, adapter_for
from rashomon_dalex.backends.estimators.libraries.sklearn import is_fitted
from rashomon_dalex.backends.estimators.model import EstimatorModel
from rashomon_dalex.backends.interface import Adapter, Backend
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Model


class EstimatorBackend(Backend):
    name = "estimators"

    def members_of(self, thing: Any) -> Mapping[str, Any] | None:
        return adapter_class(thing).members_of(thing)

    def adapt(self, original: Any) -> Adapter:
        if is_fitted(original) and (adapter := adapter_for(original)).is_fitted:
            return adapter
        raise InputError(
            f"This {type(original).__name__} model is not fitted. "
            "Fit it first, or let rd.fit(learners, data, y) train it."
        )

    def bind(
        self, adapters: Mapping[str, Any], inputs: Mapping[str, list[Hashable]], dataset: Dataset
    ) -> tuple[list[Model], list[str]]:
        return [
            EstimatorModel.bound(label, adapter, inputs[label], dataset)
            for label, adapter in adapters.items()
        ], []

    def save(self, models: Sequence[Any], folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
        return saving.save_models(models, folder)

    def load(
        self,
        record: dict[str, Any],
        folder: Path,
        model_ids: Mapping[str, str],
        dataset: Dataset,
        *,
        trust: bool,
    ) -> list[Model]:
        return saving.load_models(list(model_ids), record, folder, dataset, trust=trust)
