"""Explain every near-best model at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rashomon_dalex.errors import InputError, ModelError, RashomonWarning, ServerError
from rashomon_dalex.version import __version__ as __version__

if TYPE_CHECKING:
    from rashomon_dalex.api import automl, explain, fit, load, plan_automl
    from rashomon_dalex.data.files.public import read
    from rashomon_dalex.presentation.results import RashomonProfile
    from rashomon_dalex.rashomon_set import RashomonSet

# Imported on first use: pandas, dalex and h2o together take seconds.
_HOMES = {
    "RashomonSet": "rashomon_set",
    "automl": "api",
    "explain": "api",
    "fit": "api",
    "load": "api",
    "plan_automl": "api",
    "read": "data.files.public",
    "RashomonProfile": "presentation.results",
}

__all__ = [
    "InputError",
    "ModelError",
    "RashomonProfile",
    "RashomonSet",
    "RashomonWarning",
    "ServerError",
    "automl",
    "explain",
    "fit",
    "load",
    "plan_automl",
    "read",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
