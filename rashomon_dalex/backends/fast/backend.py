"""The fast pool behind the interface of the back ends. Loading needs numpy alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rashomon_dalex.backends.estimators.backend import EstimatorBackend
from rashomon_dalex.backends.fast.layout import VERSION, Arrays
from rashomon_dalex.backends.fast.model import Fitted, models_of
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError
from rashomon_dalex.scoring.model import Model


class FastBackend(EstimatorBackend):
    """Its models reach users as estimators, and come back as such. Only its storage is its own."""

    name = "fast"

    def save(self, models: Sequence[Any], folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
        folder.mkdir()
        records = {}
        with_bases = dict.fromkeys(m for model in models for m in (model, *model.bases.values()))
        for model in with_bases:
            family, whole, of_folds = model.fitted
            arrays = {
                f"{number}/{name}": values
                for number, fit in enumerate([whole, *of_folds])
                for name, values in fit.items()
            }
            file = f"{model.model_id}.npz"
            np.savez_compressed(folder / file, **arrays)
            records[model.model_id] = {"family": family, "file": file}
        return {"layout": VERSION, "models": records}, {}

    def load(
        self,
        record: dict[str, Any],
        folder: Path,
        model_ids: Mapping[str, str],
        dataset: Dataset,
        *,
        trust: bool,
    ) -> list[Model]:
        if record["layout"] > VERSION:
            raise InputError(
                f"The models in {folder} have layout {record['layout']}, and this version reads "
                f"up to {VERSION}. Upgrade rashomon-dalex."
            )
        fits = {
            name: _read(folder / own["file"], own["family"])
            for name, own in record["models"].items()
        }
        models = models_of(fits, dataset.columns, dataset.target)
        for label, model_id in model_ids.items():
            models[model_id].label = label
        return [models[model_id] for model_id in model_ids.values()]


def _read(file: Path, family: str) -> Fitted:
    fits: dict[int, Arrays] = {}
    with np.load(file, allow_pickle=False) as stored:
        for key in stored:
            number, name = key.split("/")
            fits.setdefault(int(number), {})[name] = stored[key]
    whole, *of_folds = (fits[number] for number in sorted(fits))
    return Fitted(family, whole, of_folds)
