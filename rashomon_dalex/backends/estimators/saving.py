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


class _ForeignBytecode(pickle.UnpicklingError):
    """The pickle holds a function as the bytecode of another version of Python."""


class _UnpicklerOfOtherPython(pickle.Unpickler):
    """Refuses bytecode, which could crash this Python or compute something else."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("cloudpickle.cloudpickle", "_make_function"):
            raise _ForeignBytecode
        return super().find_class(module, name)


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
    """Leaves out, with a warning, the models that only another version of Python can run."""
    if not trust:
        raise InputError(
            f"{listing(labels, 5)} are stored as pickles, which can run any code when opened. "
            "If you trust the folder, load it with trust=True. Its tables work without that."
        )
    mismatch, notes = _mismatch(record["versions"]), ""
    python = record["versions"][PYTHON]
    unpickler = pickle.Unpickler if python == _version(PYTHON) else _UnpicklerOfOtherPython
    models: list[Model] = []
    for label in labels:
        entry = record["models"][label]
        try:
            with (folder / entry["file"]).open("rb") as stream:
                originals, function = unpickler(stream).load()
        except _ForeignBytecode:
            notes += f" {label} holds a function of your own, which only Python {python} can run."
            continue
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
        message = f"{mismatch} Their predictions may differ.{notes}"
        warnings.warn(message, RashomonWarning, stacklevel=2)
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
