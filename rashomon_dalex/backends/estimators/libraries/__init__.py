"""One module for each library, named after its package, with a class `LibraryAdapter`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter
from rashomon_dalex.backends.interface import libraries_of

KNOWN = frozenset(module.name for module in iter_modules(__path__))


def adapter_class(model: Any) -> type[EstimatorAdapter]:
    """That of the model's own library or, failing that, of the nearest one that it builds on."""
    for library in libraries_of(model):
        if library in KNOWN:
            return import_module(f"{__name__}.{library}").LibraryAdapter
    return EstimatorAdapter


def adapter_for(model: Any) -> EstimatorAdapter:
    return adapter_class(model)(model)
