"""A user's server behind a network that fails: a loopback proxy before the real H2O."""

import gc
import re
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import h2o
import numpy as np
import pandas as pd
import pytest
import requests
from h2o.estimators import H2OGeneralizedLinearEstimator
from packaging.specifiers import SpecifierSet

import rashomon_dalex as rd
from rashomon_dalex.backends.h2o import cluster, rest, server, transport
from rashomon_dalex.backends.h2o.ownership import all_keys

QUICK = {"max_models": 1, "nfolds": 2, "include_algos": ["GLM"], "random_state": 1}
QUICK |= {"verbose": False}
DROP, HANG = "drop the connection", "never answer"
RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"a": RNG.normal(size=200)}).assign(y=lambda d: d["a"] + RNG.normal(size=200))


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = proxy.fault(self.command, self.path)
        if fault == HANG:
            proxy.is_over.wait()
        if fault in (DROP, HANG):
            return
        if fault:
            self.send_error(fault)
            return
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(
                self.command, proxy.target + self.path, data=body, headers=dict(self.headers)
            )
        content = reply.content
        if proxy.version and self.path == "/3/Cloud":
            content = content.replace(h2o.__version__.encode(), proxy.version.encode())
        self.send_response(reply.status_code)
        self.send_header("Content-Type", reply.headers.get("Content-Type", "text/plain"))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(monkeypatch):
    """H2O is connected through it. `fault(method, path)` may return a status, DROP or HANG."""
    direct = server.working_connection()
    gc.collect()
    monkeypatch.setattr(h2o.h2o, "h2oconn", direct)  # puts the direct connection back afterwards
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.target, proxy.url = direct.base_url, f"http://127.0.0.1:{proxy.server_port}"
        proxy.fault, proxy.version, proxy.is_over = lambda *_: None, None, threading.Event()
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        through = server.connect_quietly(proxy.url, server._private.login)
        yield proxy
        proxy.fault = lambda *_: None
        proxy.is_over.set()
        gc.collect()
        for connection in (through, h2o.connection()):
            connection.close()
        proxy.shutdown()


@pytest.fixture
def no_patience(monkeypatch):
    monkeypatch.setattr(transport, "OUTAGE_SECS", 0)


@pytest.mark.parametrize("fault", [503, DROP])
def test_a_run_survives_a_failure_of_every_kind_of_request(proxy, fault):
    options = QUICK | {"include_algos": ["GBM"], "max_runtime_secs": None}
    failed = set()

    def first_of_each_kind(method, path):
        if (kind := (method, path.split("?")[0].split("/")[2])) not in failed:
            failed.add(kind)
            return fault
        return None

    proxy.fault = first_of_each_kind
    rset = rd.automl(DATA, "y", **options)
    assert rset.engines["engine"].tolist() == ["in-process"]
    assert {("GET", "Jobs"), ("GET", "Models"), ("GET", "Tree"), ("POST", "Predictions")} < failed
    proxy.fault = lambda *_: None
    assert rset.leaderboard["score"].equals(rd.automl(DATA, "y", **options).leaderboard["score"])


def test_polling_outlasts_a_longer_outage(proxy):
    faults = [503, 502, 504, DROP, 429, 503]
    proxy.fault = lambda _, path: "/Jobs/" in path and faults and faults.pop()
    assert len(rd.automl(DATA, "y", **QUICK)) == 1 and not faults


@pytest.mark.parametrize("plan", ["quick", "stock"])
def test_an_outage_without_end_leaves_the_models_and_says_how_to_get_them(proxy, no_patience, plan):
    proxy.fault = lambda _, path: path.startswith("/3/Models/") and 503
    with pytest.raises(rd.ServerError, match="HTTP 503.*models stay on the server") as caught:
        rd.automl(DATA, "y", plan=plan, **QUICK)
    proxy.fault = lambda *_: None
    gc.collect()
    models = eval(re.search(r"pass (.*) to rd.RashomonSet", str(caught.value))[1])
    assert len(rd.RashomonSet(models, DATA, "y")) == 1


def test_a_run_that_another_user_cancels_keeps_its_finished_models(proxy):
    before, cancelled = set(all_keys()), []

    def cancel_once_there_is_a_model(method, path):
        is_poll = method == "GET" and "/Jobs/" in path
        # The second model has begun, so the first is finished.
        if is_poll and not cancelled and any(k.startswith("GBM") for k in set(all_keys()) - before):
            cancelled.append(rest.post(f"{path}/cancel"))

    proxy.fault = cancel_once_there_is_a_model
    options = QUICK | {"max_models": 100, "include_algos": ["GLM", "GBM"]}
    rset = rd.automl(DATA, "y", plan="stock", **options)
    assert "GLM" in set(rset.leaderboard["family"])
    assert "AutoML stopped early" in str(rset.summary())


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (503, "HTTP 503"),
        (401, "HTTP 401.*login"),
        (DROP, "cannot be reached: Remote end closed"),
        (HANG, "did not answer within 0.05 s"),
    ],
)
def test_a_failed_request_names_its_cause(proxy, no_patience, fault, said):
    h2o.connection().timeout_interval = 0.05 if fault == HANG else None
    proxy.fault = lambda *_: fault
    for request in (lambda: rest.get("/3/Cloud"), lambda: [*transport.get_each("/3/Cloud", [{}])]):
        with pytest.raises(rd.ServerError, match=said) as caught:
            request()
        assert "gone" not in str(caught.value)


def test_tls_and_proxy_errors_are_named(proxy, no_patience, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(h2o.connection(), "_base_url", proxy.url.replace("http", "https"))
        with pytest.raises(rd.ServerError, match="TLS connection.*SSL"):
            rest.get("/3/Cloud")
    proxy.fault = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as other:
        other.target, other.fault, other.version = "", lambda *_: None, None
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{other.server_port}"
        h2o.connect(url=proxy.url, auth=server._private.login, proxy=address, verbose=False)
        other.shutdown()
    with pytest.raises(rd.ServerError, match="The proxy for H2O.*refused"):
        rest.get("/3/Cloud")


def test_the_command_line_names_the_cause_too(proxy):
    with pytest.raises(rd.ServerError, match="SSL"):
        cluster.connect(proxy.url.replace("http", "https"))


def test_an_unsupported_version_is_refused_on_every_route(proxy, monkeypatch, tmp_path):
    frame = h2o.H2OFrame(DATA, destination_frame="for_an_old_server")
    glm = H2OGeneralizedLinearEstimator(nfolds=2).train(["a"], "y", frame)
    saved = rd.RashomonSet([glm], DATA, "y").save(tmp_path / "set")
    proxy.version = "3.42.0.2"
    monkeypatch.setenv(cluster.LOGIN_VARIABLE, ":".join(server._private.login))
    for route in (
        lambda: cluster.connect(proxy.url),
        lambda: rd.automl(DATA, "y"),
        lambda: rd.automl(frame, "y"),
        lambda: rd.RashomonSet([glm], DATA, "y"),
        lambda: rd.explain(glm, DATA, "y"),
        lambda: rd.load(saved).predict(DATA),
    ):
        with pytest.raises(rd.ServerError, match=r"has version 3\.42\.0\.2.*3\.46"):
            route()


def test_the_supported_versions_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    (declared,) = [line for line in project["dependencies"] if line.startswith("h2o")]
    supported = SpecifierSet(declared.removeprefix("h2o"))
    assert supported == f">={server.OLDEST_VERSION},<{server.TOO_NEW_VERSION}"
    for version in ("3.46.0.9", "3.46.0.12", "3.46.0.100", "3.47.0.1", "4.0.0.1"):
        if version in supported:
            server._check_version(version)
        else:
            with pytest.raises(rd.ServerError, match=version):
                server._check_version(version)
