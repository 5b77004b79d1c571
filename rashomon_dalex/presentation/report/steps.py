"""The sets that the report's ε control reaches, each with its profile."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context, Decimal
from itertools import groupby
from typing import Any

import numpy as np

from rashomon_dalex.errors import ModelError
from rashomon_dalex.presentation.labels import Labels
from rashomon_dalex.presentation.results import RashomonProfile
from rashomon_dalex.results.base import STATISTICS, combine
from rashomon_dalex.results.facts import band_facts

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


def epsilon_steps(
    rset: Any, own: RashomonProfile, options: dict[str, Any], labels: Labels | None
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
        return _steps(sets, rset, own, options, labels), notes
    except ModelError as error:
        notes.append(f"The ε control ends at this set, as a model outside it failed: {error}")
        return _steps(sets[: sets.index(rset) + 1], rset, own, options, labels), notes


def needed_epsilons(rset: Any) -> list[float]:
    """For each model that is not excluded, a short ε that admits it and no worse one."""

    def shortest(gap: float) -> float:
        size = len(rset.with_epsilon(gap))
        for digits in range(2, 17):
            rounded = float(Context(digits, ROUND_CEILING).create_decimal(Decimal(repr(gap))))
            if len(rset.with_epsilon(rounded)) == size:
                return rounded
        return gap

    return [shortest(gap) for gap in rset.entry_epsilons.tolist()]


def _distinct_sets(rset: Any) -> list[Any]:
    by_size = {len(other): other for other in map(rset.with_epsilon, needed_epsilons(rset))}
    by_size[len(rset)] = rset
    return [by_size[size] for size in sorted(by_size)]


def _steps(
    sets: list[Any], rset: Any, own: RashomonProfile, options: dict[str, Any], labels: Labels | None
) -> list[Step]:
    def is_in_process(other: Any) -> bool:
        """N="auto" takes fewer rows once a member is slow to score, so its profile differs."""
        return bool(other.engines["engine"].eq("in-process").all())

    steps, own = [], own.with_labels(labels)
    for _, group in groupby(sets, is_in_process):
        *smaller, largest = group
        source = own if largest is rset else largest.model_profile(**options).with_labels(labels)
        for other in (*smaller, largest):
            steps.append(Step(other, own if other is rset else _narrowed(source, other), source))
    return steps


def _narrowed(source: RashomonProfile, rset: Any) -> RashomonProfile:
    """The profile of `rset`, whose members are the first of those in `source`."""
    size, band = len(rset), source.facts.band.rule
    labels = source.facts.labels[:size]
    keys = source.tables["estimates"].drop(columns=STATISTICS, errors="ignore")
    tables = source.tables | combine(keys, source.member_values()[:size], labels, band)
    assert source.facts.set is not None
    of_set = replace(rset.facts, target=source.facts.set.target)  # which may be a label
    facts = replace(source.facts, set=of_set, labels=labels, notes=[], **band_facts(band, size))
    return RashomonProfile(tables, facts)
