"""The H2O cluster that `--h2o-url` names."""

import os
import re
from typing import Any

import h2o
from h2o.exceptions import H2OError

from rashomon_dalex.backends.h2o import server, transport
from rashomon_dalex.errors import InputError, ServerError

LOGIN_VARIABLE = "RASHOMON_H2O_LOGIN"
"""Holds `user:password`. Other users of a machine can read a command's arguments."""


def connect(url: str) -> None:
    user, _, password = os.environ.get(LOGIN_VARIABLE, "").partition(":")
    try:
        server.connect_quietly(url, (user, password) if user else None)
    except (H2OError, AssertionError) as error:
        # After several tries, the first line only counts them, and the last has the cause.
        reason = re.sub(r"^\[.*?\] \w+: |.*\(Caused by ", "", str(error).strip().splitlines()[-1])
        raise ServerError(
            f"Cannot use H2O at {url}: {reason[:300]} (set {LOGIN_VARIABLE} if it needs a login)."
        ) from None
    server.connection()  # refuses an unsupported version


def frame(frame_id: str) -> Any:
    found = transport.through_client(h2o.get_frame, frame_id)
    if found is None:
        raise InputError(f"The H2O cluster has no frame {frame_id!r}.")
    return found
