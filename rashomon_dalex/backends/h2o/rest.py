"""Calls to H2O's REST API over the current connection."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import h2o
import orjson

from rashomon_dalex.backends.h2o.transport import Refused, send, through_client, tidying

FIRST_POLL_SECS, POLL_SECS = 0.002, 0.2
BUSY = ("CREATED", "RUNNING", "CANCEL_PENDING")
NO_XGBOOST = "This H2O server has no XGBoost, which H2O lacks on Windows and Apple silicon."


def get(path: str, **parameters: Any) -> Any:
    return orjson.loads(send("GET", path, params=parameters))


def model(model_id: str) -> Any:
    """H2O's own Python object for a model."""
    return through_client(h2o.get_model, model_id)


def has_xgboost() -> bool:
    return any(found["name"] == "XGBoost" for found in get("/3/Capabilities/Core")["capabilities"])


def post(path: str, **parameters: Any) -> Any:
    return orjson.loads(send("POST", path, data=parameters))


def create(path: str, **arguments: Any) -> None:
    """A POST that makes a key. Ctrl-C waits for it, or the key would appear after the clean-up."""
    with ThreadPoolExecutor(1) as worker:
        worker.submit(send, "POST", path, **arguments).result()


def start_model(algo: str, parameters: dict[str, Any]) -> str:
    """The key of the job that trains it."""
    given = {k: literal(v) if isinstance(v, list | dict) else v for k, v in parameters.items()}
    reply = post(f"/{99 if algo == 'stackedensemble' else 3}/ModelBuilders/{algo}", **given)
    if not reply.get("job"):
        errors = [m["message"] for m in reply["messages"] if m["message_type"] == "ERRR"]
        raise Refused(" ".join(errors))
    return reply["job"]["key"]["name"]


def assign(key: str, expression: str) -> None:
    """H2O copies the columns that other frames hold, so removing `key` harms none of them."""
    create("/99/Rapids", data={"ast": f"(assign {key} {expression})"})


def predict(model_id: str, frame: str, key: str, **options: Any) -> None:
    path = f"/3/Predictions/models/{in_path(model_id)}/frames/{frame}"
    create(path, data={"predictions_frame": key, **options})


def in_path(key: str) -> str:
    return quote(key, safe="")


def literal(value: Any) -> str:
    """Text or a list as a literal of H2O's Rapids language, so that it stays text."""
    return orjson.dumps(value).decode()


def new_key() -> str:
    return f"rashomon_{secrets.token_hex(8)}"


def remove(key: str, *, cascade: bool = True) -> None:
    send("DELETE", f"/3/DKV/{in_path(key)}", params={"cascade": cascade})


@contextlib.contextmanager
def temporary_key() -> Iterator[str]:
    key = new_key()
    try:
        yield key
    finally:
        with tidying():
            remove(key)


def job(key: str) -> Any:
    return get(f"/3/Jobs/{in_path(key)}")["jobs"][0]


def await_job(
    key: str, on_progress: Callable[[float], None], stop: Callable[[], bool] = lambda: False
) -> bool:
    """Wait for a job, and say whether `stop` ended it early. Ctrl-C cancels it."""
    pause, cancel, is_stopped = FIRST_POLL_SECS, f"/3/Jobs/{in_path(key)}/cancel", False
    try:
        while (state := job(key))["status"] in BUSY:
            on_progress(state["progress"])
            if not is_stopped and (is_stopped := stop()):
                post(cancel)
            time.sleep(pause)
            pause = min(2 * pause, POLL_SECS)
    except KeyboardInterrupt:
        with tidying():
            post(cancel)
        raise
    if state["status"] != "DONE" and not is_stopped:
        reason = f": {state['exception']}" if state["exception"] else ""
        raise Refused(f"H2O's job ended as {state['status']}{reason}")
    return is_stopped
