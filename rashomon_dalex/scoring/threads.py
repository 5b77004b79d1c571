"""Work spread over the machine's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numba
from threadpoolctl import ThreadpoolController

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
MOST_REQUESTS = 8


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> Any:
    """On small matrices, BLAS's threads cost more than they give, and then spin beside ours."""
    return _libraries().limit(limits=1, user_api="blas")


def in_threads[Item, Done](
    work: Callable[[Item], Done], items: Sequence[Item], *, waiting: bool = False
) -> list[Done]:
    """`work` on each item. `waiting` work spends part of its time waiting for a server."""
    if len(items) <= 1:
        return [work(item) for item in items]
    if waiting:
        with ThreadPoolExecutor(min(CORES + 1, MOST_REQUESTS)) as pool:
            return list(pool.map(work, items))
    with one_blas_thread(), ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))
