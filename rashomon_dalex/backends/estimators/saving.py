"""Users' models as pickles, with the versions of the libraries that they need.

A pickle holds the user's own objects and none of this package's, so that it outlives our changes.
"""

import pickle
import platform
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from rashomon_dalex.backends.estimators.adapter import FunctionAdapter
from rashomon_dalex.backends.estimators.libraries import adapter_for
from rashomon_dalex.backends.estimators.model import EstimatorModel
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, ModelError, RashomonWarning, listing
from rashomon_dalex.scoring.model import Model

PYTHON = "Python"
OWN_PACKAGES = {"rashomon_dalex", "r_bridge"}


class _Pickler(cloudpickle.Pickler):
    """Also notes the packages that the pickle will import."""

    def __init__(self, file: Any, packages: set[str]) -> None:
        super().__init__(file)
        self._packages = packages

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType):
            self._packages.add(str(value.__module__).partition(".")[0])
        return super().reducer_override(value)


def save_models(
    models: Sequence[EstimatorModel], folder: Path
) -> tuple[dict[str, Any], dict[str, str]]:
    """The record for `load_models` and, by label, why any model could not be stored."""
    folder.mkdir()
    saved, failures, packages = {}, {}, set[str]()
    for number, model in enumerate(models):
        file = folder / f"model_{number}.pkl"
        originals = [adapter.original for adapter in (model.adapter, *model.of_folds)]
        try:
            with file.open("wb") as stream:
                _Pickler(stream, packages).dump((originals, model.adapter.function))
        except OSError:
            raise
        except Exception as error:  # pickling runs the model's own code, which may raise anything
            file.unlink()
            failures[model.label] = f"it cannot be pickled ({error})"
            continue
        saved[model.label] = {
            "file": file.name,
            "inputs": model.positions,
            "class_order": model.class_order,
        }
    names = [PYTHON, *sorted(packages - sys.stdlib_module_names - OWN_PACKAGES - {"__main__"})]
    versions = {name: version for name in names if (version := _version(name))}
    return {"versions": versions, "models": saved}, failures


def load_models(
    labels: Sequence[str], record: dict[str, Any], folder: Path, dataset: Dataset, *, trust: bool
) -> list[Model]:
    if not trust:
        raise InputError(
            f"{listing(labels, 5)} are stored as pickles, which can run any code when opened. "
            "If you trust the folder, load it with trust=True. Its tables work without that."
        )
    mismatch = _mismatch(record["versions"])
    models: list[Model] = []
    for label in labels:
        entry = record["models"][label]
        try:
            originals, function = pickle.loads((folder / entry["file"]).read_bytes())
        except Exception as error:
            raise ModelError(f"{label} could not be opened: {error}. {mismatch}".strip()) from error
        whole, *of_folds = (
            adapter_for(one) if function is None else FunctionAdapter(one, function)
            for one in originals
        )
        model = EstimatorModel(
            whole, dataset.columns, entry["inputs"], dataset.target.n_outputs, of_folds
        )
        model.label, model.class_order = label, entry["class_order"]
        models.append(model)
    if mismatch:
        warnings.warn(f"{mismatch} Their predictions may differ.", RashomonWarning, stacklevel=2)
    return models


def _version(package: str) -> str | None:
    if package == PYTHON:
        return ".".join(platform.python_version_tuple()[:2])
    try:
        version = getattr(import_module(package), "__version__", None)
    except ImportError:
        return None
    return None if version is None else str(version)


def _mismatch(versions: Mapping[str, str]) -> str:
    changed = [
        f"{name} {then} (here: {now or 'not installed'})"
        for name, then in versions.items()
        if (now := _version(name)) != then
    ]
    return f"The models were saved with {', '.join(changed)}." if changed else ""
