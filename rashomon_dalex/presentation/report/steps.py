"""The sets that the report's ε control reaches, each with its profile."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context, Decimal
from itertools import groupby
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.errors import ModelError
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.results import RashomonProfile
from rashomon_dalex.results.base import STATISTICS, combine

MOST_STEPS = 40
FEWEST_STEPS = 5
MOST_POINTS = 200_000
"""Over all steps. It bounds the time of the bootstraps and the size of the page."""


@dataclass(frozen=True, eq=False)
class Step:
    rset: Any
    profile: RashomonProfile
    source: RashomonProfile
    """The profile whose leading members these are. Steps share it, and so does the page."""


def ladder(
    rset: Any, own: RashomonProfile, options: dict[str, Any]
) -> tuple[list[Step], list[str]]:
    """The steps from the smallest set to the largest, and notes on those that are left out.

    `own` is `rset.model_profile(**options)`, and each step is what that call gives at its ε.
    """
    sets, notes = _distinct_sets(rset), []
    most = int(np.clip(MOST_POINTS // len(own.tables["estimates"]), FEWEST_STEPS, MOST_STEPS))
    if len(sets) > most:
        kept = {*np.linspace(0, len(sets) - 1, most).round(), sets.index(rset)}
        notes.append(f"The ε control stops at {len(kept)} of the {len(sets)} distinct sets.")
        sets = [other for i, other in enumerate(sets) if i in kept]
    try:
        return _steps(sets, rset, own, options), notes
    except ModelError as error:
        notes.append(f"The ε control ends at this set, as a model outside it failed: {error}")
        return _steps(sets[: sets.index(rset) + 1], rset, own, options), notes


def needed_epsilons(rset: Any) -> list[float]:
    """For each model that is not excluded, a short ε that admits it and no worse one."""
    pool = rset._selection.pool
    gaps = pool.gaps(rset.info["epsilon_type"])[: pool.n_eligible] + 0.0

    def shortest(gap: float) -> float:
        size = len(rset.with_epsilon(gap))
        for digits in range(2, 17):
            rounded = float(Context(digits, ROUND_CEILING).create_decimal(Decimal(repr(gap))))
            if len(rset.with_epsilon(rounded)) == size:
                return rounded
        return gap

    return [shortest(gap) for gap in gaps.tolist()]


def _distinct_sets(rset: Any) -> list[Any]:
    by_size = {len(other): other for other in map(rset.with_epsilon, needed_epsilons(rset))}
    by_size[len(rset)] = rset
    return [by_size[size] for size in sorted(by_size)]


def _steps(sets: list[Any], rset: Any, own: RashomonProfile, options: dict[str, Any]) -> list[Step]:
    used, available = (own.info["rows"][0][count] for count in ("used", "available"))

    def n_rows(other: Any) -> int:
        """N="auto" takes fewer rows once a member is slow to score."""
        return min(other._selection.sample_size(options.get("N", "auto")) or available, available)

    steps = []
    for count, group in groupby(sets, n_rows):
        *smaller, largest = group
        if count == used:
            source = _extended(own, largest, options | {"N": used})
        else:
            source = largest.model_profile(**options)
        for other in (*smaller, largest):
            profile = own if other is rset else _of_values(source, other, source._member_values())
            steps.append(Step(other, profile, source))
    return steps


def _extended(own: RashomonProfile, rset: Any, options: dict[str, Any]) -> RashomonProfile:
    """The profile of a set that may be larger, scoring only the members that `own` lacks."""
    rest, pool = slice(len(own.info["labels"]), len(rset)), rset._selection.pool
    if rest.start == rest.stop:
        return own
    pool = replace(pool, entries=pool.entries[rest], scores=pool.scores[rest])
    others = rset._of(replace(rset._selection, pool=pool, epsilon=np.inf)).model_profile(**options)
    return _of_values(own, rset, np.vstack([own._member_values(), others._member_values()]))


def _of_values(like: RashomonProfile, rset: Any, values: Array) -> RashomonProfile:
    """The profile of `rset`, whose members' curves are the first rows of `values`."""
    labels = list(rset.leaderboard["label"][: len(rset)])
    band = Band.of_record(like.info["band"])
    keys = like.tables["estimates"].drop(columns=STATISTICS, errors="ignore")
    info = {"set": rset.info, "labels": labels, "notes": [], **band.records(len(rset))}
    tables = like.tables | combine(keys, values[: len(rset)], labels, band)
    return RashomonProfile(tables, like.info | info)
