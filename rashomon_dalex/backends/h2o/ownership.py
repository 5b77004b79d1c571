"""Models that we put on the server leave it when nothing in Python refers to them."""

import atexit
import contextlib
import re
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import h2o

from rashomon_dalex.backends.h2o import rest, server, transport

_owners: weakref.WeakValueDictionary[str, Owner] = weakref.WeakValueDictionary()


class Owner:
    """Owns every key that matches one of the patterns in `marks`."""

    def __init__(self, marks: Sequence[str], keeps: Sequence[Owner] = ()) -> None:
        self._kept_alive = keeps
        remove = server.not_in_forks(_remove)
        self.release = weakref.finalize(self, remove, h2o.connection().base_url, marks)
        self.release.atexit = False
        if not server.is_private():
            atexit.register(self.release)  # registered now, it runs before H2O disconnects

    def hold(self, model: Any) -> Any:
        model._rashomon_owner = _owners[model.model_id] = self
        return model


def owners_of(model_ids: Iterable[str]) -> list[Owner]:
    return list(filter(None, map(_owners.get, model_ids)))


def shared_model(model_id: str) -> Any:
    """Another handle on a model, which keeps it on the server as the first one does."""
    model, owner = rest.model(model_id), _owners.get(model_id)
    return pickled_by_id(model if owner is None else owner.hold(model))


def pickled_by_id(model: Any) -> Any:
    """dalex's `dump` pickles an Explainer's model, which H2O's classes do not survive."""
    model_id = model.model_id
    model.__reduce_ex__ = lambda _protocol: (shared_model, (model_id,))
    return model


def all_keys() -> list[str]:
    with rest.temporary_key() as key:
        rest.post("/99/Rapids", ast=f"(assign {key} (ls))")
        described = rest.get(f"/3/Frames/{key}/light", row_count=0)
    return described["frames"][0]["columns"][0]["domain"] or []


def _remove(url: str, marks: Sequence[str]) -> None:
    current = h2o.connection()
    if not marks or current is None or not current.connected or current.base_url != url:
        return
    marked = re.compile("|".join(marks))
    with transport.tidying():
        # Models go first, as they take most of their metrics and predictions with them.
        for models_only in (True, False):
            for key in all_keys():
                if key.startswith(("modelmetrics", "prediction_")) != models_only and marked.search(
                    key
                ):
                    with contextlib.suppress(transport.Refused):
                        rest.remove(key)
