"""Sizes past which input is refused."""

import os
from pathlib import Path

import psutil

from rashomon_dalex.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_R_FILE_BYTES = 400_000_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_LEVELS = 100_000
MAX_CLASSES = 100
MAX_GROUPS = 30
MAX_GRID_POINTS = 10_000
MAX_CROSSED_ROWS = 2_000
MAX_DRAWS = 100_000
SCORING_BYTES = 400_000_000
OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def check_limit(what: str, count: int, limit: int, remedy: str) -> None:
    if count > limit:
        raise InputError(f"{what}: {count:,} is past the limit of {limit:,}. {remedy}")


def check_result_size(
    n_members: int, n_points: int, n_keys: int, n_classes: int, remedy: str
) -> None:
    """Refuse a result whose tables do not fit. `n_keys` columns tell its points apart.

    Each entry of a table takes 8 bytes. "models" has the keys, the member and its value, and up to
    three copies of the values exist while it is built. The keys are copied twice on the way.
    """
    n_cells, n_keys = n_points * max(1, n_classes), n_keys + (n_classes > 0)
    per_cell = n_members * (n_keys + 5) + 3 * n_keys + 10
    check_memory(n_members * n_cells, 8 * n_cells * per_cell, remedy)


def check_memory(n_values: int, n_bytes: int, remedy: str) -> None:
    # Models are scored in batches, which are no larger than a small result itself.
    needed, free = n_bytes + min(n_bytes, SCORING_BYTES), free_memory()
    if needed > free:
        raise InputError(
            f"A result of {n_values:,} values needs about {needed / 1e9:,.2f} GB of memory, and "
            f"this process has {max(free, 0) / 1e9:,.2f} GB left. {remedy}"
        )


def free_memory() -> int:
    """The bytes that the machine, `ulimit` and any container or batch job still allow."""
    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if psutil.LINUX:
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
        free += [limit - used.rss for limit in _cgroup_limits()]
    return min(free)


def _cgroup_limits() -> list[int]:
    """Those of the process's control groups and their parents, in version 2 or 1."""
    files = []
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if file := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            group = Path(name.lstrip("/"))
            files += [CGROUPS / controller / folder / file for folder in (group, *group.parents)]
    texts = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(text) for text in texts if text != "max"]
