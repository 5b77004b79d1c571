"""The arguments of `model_contrast`, checked against the data alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import InputError, check_choice, check_count, check_number, listing
from rashomon_dalex.explanations.comparisons import Comparison
from rashomon_dalex.explanations.groups import check_groups, grouping_positions
from rashomon_dalex.explanations.profile_options import sampling_seed
from rashomon_dalex.inference.bands import Band
from rashomon_dalex.inference.estimate import SCALES


@dataclass(frozen=True, eq=False)
class ContrastOptions:
    comparisons: list[Comparison]
    scale: str
    groups: Any
    band: Band
    N: Any
    verbose: bool
    notes: list[str]

    @classmethod
    def checked(
        cls,
        dataset: Dataset,
        *,
        variables: Any,
        values: Any,
        scale: Any,
        groups: Any,
        level: Any,
        N: Any,
        random_state: Any,
        verbose: bool,
    ) -> ContrastOptions:
        check_scale(dataset, scale)
        level = check_number("level", level, 0, 1, ends="()")
        band = Band("corrected", level, random_state=sampling_seed(random_state))
        if N is not None and not (isinstance(N, str) and N == "auto"):
            check_count("N", N)
        check_groups(dataset, dataset.select("all")[1], groups)
        comparisons, notes = [], []
        for j, given in _chosen(dataset, variables, values, groups).items():
            if comparison := Comparison.of(dataset.rows, j, given):
                comparisons.append(comparison)
                notes += comparison.notes
            else:
                notes.append(f"{dataset.rows.names[j]!r} has only one value, and so no contrast.")
        if not comparisons:
            raise InputError(" ".join(notes) or "Only the groups' own variables could be compared.")
        return cls(comparisons, scale, groups, band, N, verbose, notes)


def _chosen(dataset: Dataset, variables: Any, values: Any, groups: Any) -> dict[int, Any]:
    """By position, each variable's entry in `values`, or None."""
    if isinstance(variables, Mapping):
        raise InputError("variables takes names. Pass the values to compare as values=.")
    if not isinstance(values, Mapping | None):
        raise InputError("values must map variables to values, as in values={'age': (40, 60)}.")
    given = {dataset.positions([name])[0]: entry for name, entry in (values or {}).items()}
    if variables is not None:
        positions = dataset.positions(variables)
        if unused := [dataset.rows.names[j] for j in given if j not in positions]:
            raise InputError(f"values names {listing(unused)}, which variables leaves out.")
        return {j: given.get(j) for j in positions}
    grouping = grouping_positions(dataset, groups)
    return given or {j: None for j in dataset.positions(None) if j not in grouping}


def check_scale(dataset: Dataset, scale: Any) -> None:
    check_choice("scale", scale, SCALES)
    name, y = dataset.target.name, dataset.rows.y
    if dataset.target.classes or scale == "difference":
        return
    if scale == "odds_ratio":
        raise InputError(
            f"Odds ratios need probabilities, and {name!r} is a regression target. "
            "Use scale='ratio' or 'difference'."
        )
    if y is not None and y.min() < 0:
        raise InputError(
            f"Ratios need a target that is never negative, and {name!r} goes down to {y.min():g}. "
            "Use scale='difference'."
        )
