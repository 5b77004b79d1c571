"""One request to the H2O server: repeated through an outage, or failed with its real cause.

H2O's own client opens a socket per call and builds Python objects for each reply. Reading
thousands of trees needs kept-alive sockets and plain JSON.
"""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

import orjson
import requests
import urllib3
from h2o.exceptions import H2OConnectionError, H2OServerError

from rashomon_dalex.backends.h2o import server
from rashomon_dalex.errors import ServerError

OUTAGE_SECS = 90
"""How long a user's server may be out of reach. H2O's client waits as long for a job."""
QUICK_TRIES = 4
"""Even a healthy server may close a kept-alive socket just as a request sets out on it."""
FIRST_PAUSE_SECS, LONGEST_PAUSE_SECS = 0.02, 3
TRY_LATER = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE)
NO_ENTRY = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.PROXY_AUTHENTICATION_REQUIRED)

_is_tidying = ContextVar("is_tidying", default=False)


class Refused(ServerError):
    """H2O got the request and answered with an error."""


class Unreachable(ServerError):
    """H2O's answer did not arrive. The server and its models may well be there."""


class Outage(Unreachable):
    """A failure that may pass, of a request that is safe to repeat."""


def send(method: str, path: str, **arguments: Any) -> bytes:
    return _repeated(lambda: _send_once(server.connection(), method, path, arguments))


def through_client[Reply](call: Callable[..., Reply], *arguments: Any, **options: Any) -> Reply:
    """A call of H2O's own client that is safe to repeat, with the patience of `send`."""

    def once() -> Reply:
        try:
            return call(*arguments, **options)
        except (H2OConnectionError, H2OServerError) as error:
            said = str(error).partition("\n")[0].rstrip(":")
            passing = tuple(f"HTTP {code:d}" for code in (*TRY_LATER, HTTPStatus.GATEWAY_TIMEOUT))
            if isinstance(error, H2OServerError) and not said.startswith(passing):
                raise  # H2O's own failure
            raise Outage(f"H2O at {server.connection().base_url} failed: {said}.") from None

    return _repeated(once)


def get_each(path: str, queries: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """The replies to many small requests, straight on the session's pool of sockets."""
    current = server.connection()
    session = _session(current, os.getpid())
    request = session.prepare_request(requests.Request("GET", current.base_url + path))
    adapter: Any = session.get_adapter(current.base_url)
    pool = adapter.get_connection_with_tls_context(request, session.verify, session.proxies)
    url, headers = adapter.request_url(request, session.proxies), dict(request.headers)
    for query in queries:
        reply = None
        with contextlib.suppress(urllib3.exceptions.HTTPError):  # `send` deals with any failure
            reply = pool.urlopen(
                "GET",
                f"{url}?{urlencode(query)}",
                headers=headers,
                retries=False,
                timeout=current.timeout_interval,
                assert_same_host=False,
            )
        if reply is not None and reply.status == HTTPStatus.OK:
            yield reply.data
        else:
            yield send("GET", path, params=query)


@contextlib.contextmanager
def tidying() -> Iterator[None]:
    """Clean-up neither waits for an outage to end nor hides the error that led to it."""
    before = _is_tidying.set(True)
    try:
        with contextlib.suppress(ServerError):
            yield
    finally:
        _is_tidying.reset(before)


@lru_cache(maxsize=1)
def _session(current: Any, _process: int) -> requests.Session:
    """One for each process: a fork that shared its parent's sockets would get its replies."""
    session = requests.Session()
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


def _repeated[Reply](attempt: Callable[[], Reply]) -> Reply:
    pause, deadline, tries = FIRST_PAUSE_SECS, None, itertools.count(1)
    while True:
        try:
            return attempt()
        except Outage:
            deadline = deadline or time.monotonic() + OUTAGE_SECS
            if next(tries) >= QUICK_TRIES:
                if server.is_private():  # no network lies in between
                    raise _gone() from None
                if _is_tidying.get() or time.monotonic() >= deadline:
                    raise
        time.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECS)


def _send_once(current: Any, method: str, path: str, arguments: dict[str, Any]) -> bytes:
    url, timeout = current.base_url, current.timeout_interval
    try:
        reply = _session(current, os.getpid()).request(
            method, url + path, timeout=timeout, **arguments
        )
    except requests.RequestException as error:
        raise _explained(error, current, method) from None
    if reply.ok:
        return reply.content
    status = f"HTTP {reply.status_code} {reply.reason}"
    if reply.status_code in NO_ENTRY:
        raise Unreachable(f"{url} answered {status}. Connect again with a valid login.")
    if reply.status_code in (*TRY_LATER, HTTPStatus.GATEWAY_TIMEOUT):
        # After a gateway's timeout, H2O may still be at work on the POST.
        kind = Outage if reply.status_code in TRY_LATER or method != "POST" else Unreachable
        raise kind(f"H2O at {url}, or a proxy before it, answered {status}.")
    is_json = "json" in reply.headers.get("Content-Type", "")
    said = is_json and orjson.loads(reply.content).get("msg")
    raise Refused(f"H2O refused {path}: {' '.join((said or status).split())}")


def _explained(error: requests.RequestException, current: Any, method: str) -> ServerError:
    cause: BaseException = error
    while inner := cause.__cause__ or cause.__context__:
        cause = inner
    url = current.base_url
    if current.local_server and not current.local_server.is_running():  # from h2o.init()
        return _gone()
    if isinstance(error, requests.exceptions.SSLError):
        return Unreachable(f"The TLS connection to H2O at {url} failed: {cause}.")
    if isinstance(error, requests.exceptions.ProxyError):
        return Outage(f"The proxy for H2O at {url} failed: {cause}.")
    if isinstance(cause, TimeoutError) and current.timeout_interval:
        kind = Unreachable if method == "POST" or server.is_private() else Outage
        return kind(
            f"H2O at {url} did not answer within {current.timeout_interval:g} s. "
            "Raise h2o.connection().timeout_interval to wait longer."
        )
    return Outage(f"H2O at {url} cannot be reached: {cause}. Check the server and the network.")


def _gone() -> ServerError:
    return ServerError(
        f"The H2O server at {server.connection().base_url} no longer answers: it was stopped or "
        "ran out of memory, and its models are gone. RASHOMON_H2O_MEMORY (such as 16g) sets the "
        "memory of a private server."
    )
