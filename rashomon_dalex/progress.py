"""The progress bar of long work."""

import threading
from typing import Any

from tqdm import tqdm

ROUND_SECONDS = (2, 5, 10, 15, 20, 30, 45, 60)


class _Bar(tqdm):
    """tqdm's own lock is for processes, and making it would start a helper process."""


_Bar.set_lock(threading.RLock())


def progress_bar(title: str, total: float, verbose: bool) -> Any:
    """A bar that appears only once the work has taken a second."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    # A hair more than the total, as tqdm warns when fractional steps round past it.
    return _Bar(
        desc=title,
        total=total * (1 + 1e-9),
        disable=not verbose,
        delay=1,
        miniters=0,  # so that the clock runs on while the share stands still
        bar_format=layout,
    )


def training_title(n_models: int, expected_secs: float, limit_secs: float = 0) -> str:
    """`limit_secs` is 0 for no limit."""
    seconds = min(expected_secs, limit_secs or expected_secs)
    return f"Training {n_models} model{'s' * (n_models != 1)}, roughly {_rounded(seconds)}"


def _rounded(seconds: float) -> str:
    if seconds < 90:
        return f"{min(ROUND_SECONDS, key=lambda near: abs(near - seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.0f} h"
