"""Calls to H2O's REST API over the current connection.

H2O's own client opens a socket per call, polls every job and builds Python objects for each
reply. Reading thousands of trees needs kept-alive sockets and plain JSON.
"""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

import orjson
import requests
import urllib3
from requests.adapters import HTTPAdapter

from rashomon_dalex.errors import ServerError
from rashomon_dalex.h2o_backend.server import connection

FIRST_POLL_SECS, POLL_SECS = 0.002, 0.2
BUSY = ("CREATED", "RUNNING", "CANCEL_PENDING")
ON_CLOSED_SOCKET = urllib3.Retry(total=3, allowed_methods=None)
"""The server may close a kept-alive socket just as a request sets out on it."""


class Refused(ServerError):
    """The server is alive and answered with an error."""


@lru_cache(maxsize=1)
def _session(current: Any) -> requests.Session:
    session = requests.Session()
    session.mount(current.base_url, HTTPAdapter(max_retries=ON_CLOSED_SOCKET))
    settings = current._request_args()
    session.auth, session.verify = settings["auth"], settings["verify"]
    session.headers.update({name: text for name, text in settings["headers"].items() if text})
    session.headers["Accept-Encoding"] = "identity"
    # Looking up the environment's proxies on each request costs more than the request.
    found = session.merge_environment_settings(
        current.base_url, dict(settings["proxies"] or {}), None, session.verify, None
    )
    session.proxies, session.verify, session.trust_env = found["proxies"], found["verify"], False
    return session


def send(method: str, path: str, **arguments: Any) -> bytes:
    current = connection()
    try:
        reply = _session(current).request(method, current.base_url + path, **arguments)
    except requests.RequestException:
        raise _gone(current) from None
    if not reply.ok:
        is_json = "json" in reply.headers.get("Content-Type", "")
        said = orjson.loads(reply.content).get("msg", "") if is_json else reply.reason
        raise Refused(f"H2O refused {path}: {' '.join(said.split())}")
    return reply.content


def get(path: str, **parameters: Any) -> Any:
    return orjson.loads(send("GET", path, params=parameters))


def get_each(path: str, queries: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """The replies to many small requests, straight on the session's pool of sockets."""
    current = connection()
    session = _session(current)
    request = session.prepare_request(requests.Request("GET", current.base_url + path))
    adapter: Any = session.get_adapter(current.base_url)
    pool = adapter.get_connection_with_tls_context(request, session.verify, session.proxies)
    url, headers = adapter.request_url(request, session.proxies), dict(request.headers)
    for query in queries:
        try:
            reply = pool.urlopen(
                "GET",
                f"{url}?{urlencode(query)}",
                headers=headers,
                retries=ON_CLOSED_SOCKET,
                assert_same_host=False,
            )
        except urllib3.exceptions.HTTPError:
            raise _gone(current) from None
        yield reply.data if reply.status == HTTPStatus.OK else send("GET", path, params=query)


def _gone(current: Any) -> ServerError:
    return ServerError(
        f"The H2O server at {current.base_url} no longer answers: it was stopped or ran out of "
        "memory, and its models are gone. RASHOMON_H2O_MEMORY (such as 16g) sets the memory of a "
        "private server."
    )


def post(path: str, **parameters: Any) -> Any:
    return orjson.loads(send("POST", path, data=parameters))


def create(path: str, **arguments: Any) -> None:
    """A POST that makes a key. Ctrl-C waits for it, or the key would appear after the clean-up."""
    with ThreadPoolExecutor(1) as worker:
        worker.submit(send, "POST", path, **arguments).result()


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
        with contextlib.suppress(ServerError):  # must not hide the error that brought us here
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
        post(cancel)
        raise
    if state["status"] != "DONE" and not is_stopped:
        raise Refused(f"H2O's job ended as {state['status']}: {state['exception']}")
    return is_stopped
