"""Results are refused by what they cost, against the memory that the process may use."""

import contextlib
import resource
import tracemalloc

import numpy as np
import pandas as pd
import psutil
import pytest

import rashomon_dalex as rd
from rashomon_dalex import limits


@contextlib.contextmanager
def room_for(n_bytes):
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(
        resource.RLIMIT_AS, (psutil.Process().memory_info().vms + n_bytes, before[1])
    )
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def lines(formula_set, n_members, n_rows):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 3)), columns=list("aby"))
    members = {f"m{k}": lambda d, k=k: k * d["a"] + d["b"] for k in range(n_members)}
    return formula_set(members, data[:200]), data


@pytest.mark.parametrize(
    ("verb", "n_rows"),
    [("predict_profile", 12_000), ("predict_parts", 1_000_000), ("predict", 2_000_000)],
)
def test_a_result_that_does_not_fit_is_refused(formula_set, verb, n_rows):
    rset, data = lines(formula_set, 20, n_rows)
    with room_for(10**9), pytest.raises(rd.InputError, match="GB left. Take fewer rows"):
        getattr(rset, verb)(data)


def test_a_surface_that_does_not_fit_is_refused(formula_set):
    rset, _ = lines(formula_set, 20, 200)
    splits = dict.fromkeys("ab", np.linspace(0, 1, 1500))
    with room_for(10**9), pytest.raises(rd.InputError, match="GB left. Take fewer variables"):
        rset.model_profile(variables=[("a", "b")], variable_splits=splits, N=2, band="range")


@pytest.mark.parametrize("n_members", [1, 10])
@pytest.mark.parametrize(
    ("verb", "n_rows", "n_points", "n_keys"),
    [("predict_profile", 1000, 202_000, 4), ("predict", 400_000, 400_000, 1)],
)
def test_the_estimated_cost_is_near_the_real_one(
    formula_set, monkeypatch, n_members, verb, n_rows, n_points, n_keys
):
    rset, data = lines(formula_set, n_members, n_rows)
    tracemalloc.start()
    getattr(rset, verb)(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(limits, "SCORING_BYTES", 0)
    monkeypatch.setattr(limits, "free_memory", lambda: 1.6 * peak)
    limits.check_result_size(n_members, n_points, n_keys, 0, "")
    monkeypatch.setattr(limits, "free_memory", lambda: 0.95 * peak)
    with pytest.raises(rd.InputError, match="needs about"):
        limits.check_result_size(n_members, n_points, n_keys, 0, "")


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/memory.limit_in_bytes")],
)
def test_the_limit_of_a_container_or_a_batch_job_counts(tmp_path, monkeypatch, line, file):
    files = {"own": line, file: psutil.Process().memory_info().rss + 10**8}
    for name, text in (files | {"job/step/memory.max": "max"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(limits, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    assert limits.free_memory() == pytest.approx(10**8, rel=0.2)
