"""One GBM with given settings, for experiments that need no search."""

from typing import Any

import pandas as pd

from rashomon_dalex.backends.h2o import rest, server
from rashomon_dalex.backends.h2o.frames import Field, uploaded
from rashomon_dalex.backends.h2o.ownership import Owner


def train_gbm(numbers: pd.DataFrame, y: str, **settings: Any) -> Any:
    """It leaves the server when nothing refers to it."""
    server.working_connection()
    key = rest.new_key()
    owner = Owner([key])
    with uploaded([Field(name, numbers[name].to_numpy(float)) for name in numbers]) as frame:
        roles = {"model_id": key, "training_frame": frame, "response_column": y}
        rest.await_job(rest.start_model("gbm", roles | settings), lambda _: None)
    return owner.hold(rest.model(key))
