"""Sizes past which input is refused."""

from rashomon_dalex.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_LEVELS = 100_000
MAX_CLASSES = 100
MAX_GROUPS = 30
MAX_GRID_POINTS = 10_000
MAX_DRAWS = 100_000
MAX_RESULT_VALUES = 50_000_000


def check_limit(what: str, count: int, limit: int, remedy: str) -> None:
    if count > limit:
        raise InputError(f"{what}: {count:,} is past the limit of {limit:,}. {remedy}")
