"""The progress bar of long work."""

from typing import Any

from tqdm import tqdm


def progress_bar(title: str, total: float, verbose: bool) -> Any:
    """A bar that appears only once the work has taken a second."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    # A hair more than the total, as tqdm warns when fractional steps round past it.
    return tqdm(
        desc=title, total=total * (1 + 1e-9), disable=not verbose, delay=1, bar_format=layout
    )
