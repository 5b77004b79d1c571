"""Numbers such as −999, which stand for something else than a measurement."""

from itertools import product

import numpy as np

from rashomon_dalex.arrays import Array

MOST_PER_SIDE = 3
FAR_IN_RANGES = 3
FAR_IN_STEPS = 20
"""So that the doses 1, 10, 100 and 1000 are all measurements."""


def far_codes(distinct: Array, counts: Array) -> Array:
    """The repeated values at either end that lie far from all others. `distinct` ascends."""
    steps, n = np.diff(distinct), len(distinct)
    repeated_at_ends = (
        int(np.cumprod(side[:MOST_PER_SIDE] > 1).sum()) for side in (counts, counts[::-1])
    )
    choices = product(*(range(count + 1) for count in repeated_at_ends))
    for n_low, n_high in sorted(choices, key=sum, reverse=True):
        first, last = n_low, n - 1 - n_high
        if last <= first or not n_low + n_high:
            continue
        gaps = steps[[first - 1] * bool(n_low) + [last] * bool(n_high)]
        far = max(
            FAR_IN_RANGES * (distinct[last] - distinct[first]),
            FAR_IN_STEPS * steps[first:last].max(),
        )
        if gaps.min() > far:
            return np.append(distinct[:first], distinct[last + 1 :])
    return distinct[:0]
