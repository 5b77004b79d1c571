"""The H2O cluster that `--h2o-url` names."""

import os

from h2o.exceptions import H2OError

from rashomon_dalex.errors import ServerError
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
