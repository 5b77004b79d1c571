"""Where members agree and differ. Curves are members x grid points."""

import numpy as np

from rashomon_dalex.arrays import Array

FLAT_SHARE = 0.01
ROUNDING = 1e-12
WIDEST_SHARE = 0.8


def flat_limit(curves: Array) -> float:
    """The largest change that counts as none: 1% of the widest curve's range."""
    return float(max(FLAT_SHARE * np.ptp(curves, axis=1).max(), ROUNDING * np.abs(curves).max()))


def widest_stretch(curves: Array) -> tuple[int, int]:
    """The first and last point of the run around the members' widest range that keeps 80% of it."""
    spread = np.ptp(curves, axis=0)
    peak = int(spread.argmax())
    narrow = np.flatnonzero(spread < WIDEST_SHARE * spread[peak])
    first = narrow[narrow < peak].max(initial=-1) + 1
    return int(first), int(narrow[narrow > peak].min(initial=len(spread)) - 1)


def disparity(curves: Array, x: Array | None) -> Array:
    """For each pair of members, the share of slopes that differ in sign; flat is a third sign.

    Levels without an order (`x` is None) are compared pair by pair.
    """
    if x is None:
        first, second = np.triu_indices(curves.shape[1], 1)
        rises, runs = curves[:, second] - curves[:, first], np.ones(len(first))
    else:
        rises, runs = np.diff(curves), np.diff(x)
    slopes = np.where(np.abs(rises) > ROUNDING * np.abs(curves).max(), rises, 0) / runs
    steepest = np.abs(slopes).max(axis=1, keepdims=True)
    signs = np.sign(slopes) * (np.abs(slopes) >= FLAT_SHARE * steepest)
    return (signs[:, None] != signs).mean(axis=2)


def most_different(distances: Array, start: int, k: int) -> list[int]:
    """From `start`, keep adding the member farthest from its nearest picked one."""
    picked = [start]
    while len(picked) < min(k, len(distances)):
        nearest = distances[picked].min(axis=0)
        nearest[picked] = -1
        picked.append(int(nearest.argmax()))
    return picked


def sign_agreement(values: Array) -> Array:
    """The share of members whose value has the sign of the members' mean."""
    return (np.sign(values) == np.sign(values.mean(axis=0))).mean(axis=0)
