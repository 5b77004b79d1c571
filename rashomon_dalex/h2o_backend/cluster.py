"""The H2O cluster that `--h2o-url` names."""

import os
from typing import Any

import h2o
from h2o.exceptions import H2OError

from rashomon_dalex.errors import InputError, ServerError
from rashomon_dalex.h2o_backend.server import connect_quietly

LOGIN_VARIABLE = "RASHOMON_H2O_LOGIN"
"""Holds `user:password`. Other users of a machine can read a command's arguments."""


def connect(url: str) -> None:
    user, _, password = os.environ.get(LOGIN_VARIABLE, "").partition(":")
    try:
        connect_quietly(url, (user, password) if user else None)
    except (H2OError, AssertionError) as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise ServerError(
            f"Cannot use H2O at {url}: {reason} (set {LOGIN_VARIABLE} if it needs a login)."
        ) from None


def frame(frame_id: str) -> Any:
    found = h2o.get_frame(frame_id)
    if found is None:
        raise InputError(f"The H2O cluster has no frame {frame_id!r}.")
    return found
