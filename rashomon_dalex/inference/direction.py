"""The shape of a curve, as the rises and falls that it makes."""

from itertools import pairwise

import numpy as np

from rashomon_dalex.arrays import Array

Move = tuple[int, int]
"""The grid points where a rise or a fall starts and ends."""


def moves(low: Array, high: Array) -> list[Move]:
    """The fewest rises and falls, in turn, that any curve between `low` and `high` must make.

    Points where the two are NaN are passed over.
    """
    known = np.flatnonzero(~np.isnan(low + high)).tolist()
    turns: list[int] = []
    trend, top = 0, known[0] if known else 0
    bottom = top
    for i in known:
        if trend >= 0 and high[i] < low[top]:
            turns, trend, bottom = [*turns, top], -1, i
        elif trend <= 0 and low[i] > high[bottom]:
            turns, trend, top = [*turns, bottom], 1, i
        else:
            top = i if low[i] > low[top] else top
            bottom = i if high[i] < high[bottom] else bottom
    return list(pairwise([*turns, top if trend > 0 else bottom]))


def moves_over(share: float, curve: Array) -> list[Move]:
    """The curve's rises and falls that exceed this share of its range."""
    return moves(curve, curve + share * np.ptp(curve))


def signs(curve: Array, found: list[Move]) -> tuple[int, ...]:
    return tuple(int(np.sign(curve[end] - curve[start])) for start, end in found)
